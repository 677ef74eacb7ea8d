//! The hands' shadows on the keys. Each capsule paints its own into a map of the keyboard: sharp
//! where a finger touches and softer the higher it is, which is how the eye reads its height.

use super::RenderError;
use super::capsules::Capsules;
use super::gl::{Blend, Mesh, Pass, Program, Target};
use crate::piano::size;

/// The map's left and far edges, width and depth in the world.
pub const AREA_MM: [f32; 4] = [-90.0, -160.0, size::WIDTH_MM + 180.0, 200.0];
const MAP_SIZE: [u32; 2] = [896, 128];

pub struct Shadows {
    program: Program,
    quads: Mesh,
    map: Target,
}

impl Shadows {
    pub fn new(gl: &glow::Context) -> Result<Self, RenderError> {
        let program = Program::new(gl, include_str!("shaders/shadow.glsl"), &["corner", "from", "to"])?;
        Ok(Self { program, quads: Mesh::new(gl, &[4, 4, 4])?, map: Target::textured(gl, MAP_SIZE)? })
    }

    /// Red is the light on white keys, green that on black keys, and alpha the open sky.
    pub fn draw(&mut self, gl: &glow::Context, capsules: &Capsules) -> Option<glow::Texture> {
        let corners = [[0.0, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [1.0, 1.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]];
        let quads: Vec<_> = capsules.0.iter().map(|&[from, to]| corners.map(|corner| [corner, from, to])).collect();
        self.quads.fill_quads(gl, &quads);
        self.map.begin(gl, Some([1.0; 4]));
        self.program.bind(gl).set("area", &[AREA_MM]);
        self.quads.draw(gl, Pass { blend: Blend::Darken, front: None });
        self.map.texture
    }
}
