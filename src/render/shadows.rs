//! The hands' shadows on the keys. Each capsule paints its own into a map of the keyboard: sharp
//! where a finger touches and softer the higher it is, which is how the eye reads its height.

use super::capsules::Capsule;
use super::error::driver_error;
use super::gl::{Blend, GpuMesh, Pass, Program};
use super::target::RenderTarget;
use crate::error::Error;
use crate::piano::size;

/// The map's left and far edges, width and depth in the world.
pub const AREA_MM: [f32; 4] = [-90.0, -160.0, size::WIDTH_MM + 180.0, 200.0];
const MAP_SIZE: [u32; 2] = [896, 128];

/// Draws the shadow map.
pub struct ShadowRenderer {
    program: Program,
    quads: GpuMesh,
    map: RenderTarget,
}

impl ShadowRenderer {
    pub fn new(gl: &glow::Context) -> Result<Self, Error> {
        let program = Program::new(gl, include_str!("shaders/shadow.glsl"), &["corner", "from", "to"])?;
        Ok(Self { program, quads: GpuMesh::new(gl, &[4, 4, 4])?, map: RenderTarget::textured(gl, MAP_SIZE)? })
    }

    /// Returns the map. Its red is the light on white keys, its green that on black keys, and its alpha the
    /// ambient light.
    pub fn draw(&mut self, gl: &glow::Context, capsules: &[Capsule]) -> Result<glow::Texture, Error> {
        let corners = [[0.0, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [1.0, 1.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]];
        let quads: Vec<_> = capsules.iter().map(|&[from, to]| corners.map(|corner| [corner, from, to])).collect();
        self.quads.fill_quads(gl, &quads);
        self.map.begin(gl, Some([1.0; 4]));
        self.program.bind(gl).set("area", &[AREA_MM]);
        self.quads.draw(gl, Pass { blend: Blend::Darken, front: None });
        self.map.texture.ok_or_else(|| driver_error("the shadows have no texture"))
    }
}
