//! A character on the graphics card.

use std::sync::Arc;

use super::chunks::{self, Chunk};
use super::gl::{Gl, GpuMesh, Layout, Texture};
use crate::body::Face;
use crate::character::{self, Character, Part};
use crate::error::Error;

pub const LAYOUT: Layout =
    &[("position", 3), ("normal", 3), ("uv", 4), ("colour", 3), ("bones", 4), ("weights", 4), ("springs", 4)];

/// Its parts and its textures are in the character's order.
pub struct Uploaded {
    pub character: Arc<Character>,
    pub parts: Vec<UploadedPart>,
    pub textures: Vec<Texture>,
}

pub struct UploadedPart {
    pub mesh: GpuMesh,
    pub chunks: Vec<Chunk>,
    /// The face that the mesh has.
    face: Face,
}

impl UploadedPart {
    /// Gives the mesh of `part` the expressions of `face`.
    pub fn set_face(&mut self, gl: Gl, part: &Part, face: Face) {
        if part.has_morphs() && std::mem::replace(&mut self.face, face) != face {
            let (first, vertices) = part.with_face(face);
            self.mesh.update(gl, first, &vertices);
        }
    }
}

impl Uploaded {
    pub fn new(gl: Gl, character: &Arc<Character>) -> Result<Self, Error> {
        let part = |part: &Part| {
            let (triangles, chunks) = chunks::of(&part.mesh);
            Ok(UploadedPart {
                mesh: GpuMesh::new(gl, LAYOUT, &part.mesh.vertices, &triangles)?,
                chunks,
                face: Face::default(),
            })
        };
        let texture = |it: &character::Texture| {
            let texture =
                gl.texture(it.pixels.dimensions().into(), glow::RGBA, Some(it.pixels.as_raw()), glow::REPEAT)?;
            gl.set_sampler(texture, it.sampler.wraps, it.sampler.magnification);
            Ok(texture)
        };
        Ok(Self {
            character: Arc::clone(character),
            parts: character.parts.iter().map(part).collect::<Result<_, Error>>()?,
            textures: character.textures.iter().map(texture).collect::<Result<_, Error>>()?,
        })
    }

    pub fn delete(self, gl: Gl) {
        self.parts.into_iter().for_each(|part| part.mesh.delete(gl));
        self.textures.into_iter().for_each(|texture| gl.delete_texture(texture));
    }
}
