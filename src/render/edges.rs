//! Smoothing a finished picture's edges, in the manner of Lottes's FXAA. Without a graphics card, that takes a fraction of the
//! time that multisampling adds.

use super::gl::{Blend, GpuMesh, Pass, Program};
use super::target::RenderTarget;
use crate::error::Error;

pub struct EdgeSmoother {
    program: Program,
    quad: GpuMesh,
}

impl EdgeSmoother {
    pub fn new(gl: &glow::Context) -> Result<Self, Error> {
        let mut quad = GpuMesh::new(gl, &[2])?;
        quad.fill_quads(gl, &[[[-1.0_f32, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]]);
        Ok(Self { program: Program::new(gl, include_str!("shaders/edges.glsl"), &["corner"])?, quad })
    }

    /// Fills `smooth` from the texture of `rough`.
    pub fn draw(&self, gl: &glow::Context, rough: glow::Texture, smooth: &RenderTarget) {
        smooth.begin(gl, None);
        self.program.bind(gl).set("size", &[smooth.size.map(|side| side as f32)]).textures(&[("rough", rough)]);
        self.quad.draw(gl, Pass { blend: Blend::Replace, front: None });
    }
}
