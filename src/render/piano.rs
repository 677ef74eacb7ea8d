//! Drawing the keys and the case.

use super::camera::Camera;
use super::gl::{Blend, GpuMesh, Pass, Program, Winding};
use super::look::{WRONG_COLOUR, hand_colour};
use super::scene::Scene;
use super::shadows;
use crate::error::Error;
use crate::mesh::{self, linear};
use crate::piano::{Hand, Key, KeyRange};

/// Draws the keys, tinted by who plays them, and the case.
pub struct PianoRenderer {
    program: Program,
    mesh: GpuMesh,
    /// The keys that the mesh has, once it is filled.
    keyboard: Option<KeyRange>,
}

impl PianoRenderer {
    pub fn new(gl: &glow::Context) -> Result<Self, Error> {
        let program = Program::new(gl, include_str!("shaders/piano.glsl"), &["position", "normal", "nodeAndMaterial"])?;
        Ok(Self { program, mesh: GpuMesh::new(gl, &[3, 3, 2])?, keyboard: None })
    }

    pub fn draw(&mut self, gl: &glow::Context, scene: &Scene, camera: &Camera, shadow_map: Option<glow::Texture>) {
        /// How strongly a key is tinted while the pedal holds it, and while a lesson waits for it.
        const RINGING: f32 = 0.22;
        const PROMPTED: f32 = 0.7;
        let keyboard = scene.keyboard();
        if self.keyboard.replace(keyboard) != Some(keyboard) {
            let geometry = mesh::piano(keyboard);
            self.mesh.fill(gl, &geometry.vertices, &geometry.triangles);
        }
        let tints = [hand_colour(Hand::Left), hand_colour(Hand::Right), WRONG_COLOUR];
        let state = |key: Key| {
            let state = scene.keys[key.index()];
            let (strength, tint) = match (state.prompt, state.mark) {
                (Some(prompt), _) => (PROMPTED, prompt.hand as u8),
                (_, Some(_)) if state.is_wrong => (state.mark_opacity, 2),
                (_, Some(mark)) => (state.mark_opacity.max(RINGING * state.ringing), mark.hand as u8),
                (None, None) => (0.0, 0),
            };
            [mesh::key_angle(key, state.depth), strength, tint.into(), key.centre_mm()]
        };
        self.program
            .bind(gl)
            .matrix("camera", &camera.matrix)
            .set("eye", &[camera.eye.into()])
            .set("keys", &Key::all().map(state).collect::<Vec<_>>())
            .set("tints", &tints.map(linear))
            .set("ends", &[keyboard.edges_mm()])
            .set("area", &[shadows::AREA_MM])
            .set("middleC", &[[Key::MIDDLE_C.centre_mm()]])
            .set("ground", &[if scene.is_wide() { [0.0; 4] } else { scene.look.background.colour() }])
            .texture(shadow_map);
        self.mesh.draw(gl, Pass { blend: Blend::Replace, front: Some(Winding::Plain) });
    }
}
