//! Drawing the keys and the case.

use super::gl::{Blend, Mesh, Pass, Program, Winding};
use super::look::{hand_colour, linear};
use super::{Camera, RenderError, Scene, model, shadows};
use crate::piano::{Hand, Key};

pub struct Piano {
    program: Program,
    mesh: Mesh,
}

impl Piano {
    pub fn new(gl: &glow::Context) -> Result<Self, RenderError> {
        let program = Program::new(gl, include_str!("shaders/piano.glsl"), &["position", "normal", "part"])?;
        let (mut mesh, shape) = (Mesh::new(gl, &[3, 3, 2])?, model::piano());
        mesh.fill(gl, &shape.vertices, &shape.triangles);
        Ok(Self { program, mesh })
    }

    pub fn draw(&self, gl: &glow::Context, scene: &Scene, camera: &Camera, shadow_map: Option<glow::Texture>) {
        let state = |key: Key| {
            let state = scene.frame.keys[key.index()];
            let tint = state.shown.max(0.22 * state.ringing);
            let hand = state.mark.map_or(0.0, |mark| f32::from(mark.hand == Hand::Right));
            [model::key_angle(key, state.depth), if state.mark.is_some() { tint } else { 0.0 }, hand, key.centre_mm()]
        };
        self.program
            .bind(gl)
            .matrix("camera", &camera.matrix)
            .set("eye", &[camera.eye.into()])
            .set("keys", &Key::all().map(state).collect::<Vec<_>>())
            .set("handColours", &Hand::BOTH.map(|hand| linear(hand_colour(hand))))
            .set("area", &[shadows::AREA_MM])
            .set("middleC", &[[Key::MIDDLE_C.centre_mm()]])
            .set("ground", &[scene.look.background.colour()])
            .texture(shadow_map);
        self.mesh.draw(gl, Pass { blend: Blend::Replace, front: Some(Winding::Plain) });
    }
}
