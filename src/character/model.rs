//! A loaded character. Lengths are millimetres, and at rest it faces the piano, with its right at +X.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use nalgebra::Matrix4;

use super::expressions::{FaceRules, Morphs};
use super::skinning::{Deformation, SKIN_BONES, SkinBone, bone_frames};
use super::soles::Sole;
use super::springs::{Anchor, SpringBones};
use super::terms::Terms;
use crate::body::{Face, Figure};
use crate::fingering::CharacterHands;
use crate::mesh::{Mesh, strongest_bones};
use crate::piano::PerHand;
use crate::rig::{Skeleton, Transform, Vec3};

/// A skinned figure with its skeleton.
#[derive(Debug)]
pub struct Character {
    pub name: String,
    pub skeleton: Arc<Skeleton>,
    /// It is `None` for a built-in pianist, who wears the built-in hands at any size.
    pub hands: Option<CharacterHands>,
    pub parts: Vec<Part>,
    pub textures: Vec<Texture>,
    /// Each [`SkinBone`]'s frame in the mesh, and the factor that gives its skin the size of the skeleton.
    pub binds: [Transform; SKIN_BONES],
    pub stretches: [f32; SKIN_BONES],
    /// Where the left and the right eye are in the head's frame.
    pub eyes: [Vec3; 2],
    pub face_rules: FaceRules,
    pub springs: SpringBones,
    pub soles: PerHand<Option<Sole>>,
    pub terms: Terms,
    /// What the user should be told, such as that it has been scaled.
    pub remarks: Vec<String>,
}

/// A character is only ever equal to itself.
impl PartialEq for Character {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// A vertex, laid out as the shader reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct SkinVertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    /// Its places in the textures of the base colour and of the emission.
    pub uv: [f32; 2],
    pub emission_uv: [f32; 2],
    /// In linear light.
    pub colour: [f32; 3],
    /// The four [`SkinBone`]s that move it most, from the strongest, and their shares.
    pub bones: [f32; 4],
    pub weights: [f32; 4],
    /// For each of those shares, the spring joint that bends it first, counted from 1, or else 0.
    pub springs: [f32; 4],
}

impl SkinVertex {
    pub fn shares(&self) -> impl Iterator<Item = (usize, f32)> + use<> {
        self.bones.map(|bone| bone as usize).into_iter().zip(self.weights)
    }

    /// The same with the spring joints.
    pub fn ties(&self) -> impl Iterator<Item = (Anchor, f32)> + use<> {
        let springs = self.springs.map(|spring| (spring as usize).checked_sub(1));
        self.shares().zip(springs).map(|((bone, share), spring)| (Anchor { bone, spring }, share))
    }

    /// Ties it to the four strongest of `ties`.
    pub(super) fn tie(&mut self, ties: impl Iterator<Item = (Anchor, f32)>) {
        let number = |anchor: Anchor| anchor.bone + SKIN_BONES * anchor.spring.map_or(0, |spring| spring + 1);
        let (numbers, weights) = strongest_bones(ties.map(|(anchor, share)| (number(anchor), share)));
        self.bones = numbers.map(|number| (number as usize % SKIN_BONES) as f32);
        self.springs = numbers.map(|number| (number as usize / SKIN_BONES) as f32);
        self.weights = weights;
    }
}

/// Triangles of one material.
#[derive(Debug)]
pub struct Part {
    pub mesh: Mesh<SkinVertex>,
    pub material: Material,
    pub morphs: Morphs,
}

impl Part {
    pub fn has_morphs(&self) -> bool {
        self.morphs.iter().any(|moves| !moves.is_empty())
    }

    /// The first vertex that any expression moves, and from there to the last, the vertices with those of `face`.
    pub fn with_face(&self, face: Face) -> (usize, Vec<SkinVertex>) {
        let moved = || self.morphs.iter().flatten().map(|moved| moved.0 as usize);
        let Some((first, last)) = moved().min().zip(moved().max()) else { return (0, Vec::new()) };
        let mut vertices = self.mesh.vertices[first..=last].to_vec();
        for (moves, weight) in self.morphs.iter().zip(face.weights()).filter(|&(_, weight)| weight != 0.0) {
            for (index, offset) in moves {
                let position = &mut vertices[*index as usize - first].position;
                *position = (Vec3::from(*position) + offset * weight).into();
            }
        }
        (first, vertices)
    }
}

/// How a surface looks.
#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    /// In linear light, with alpha.
    pub colour: [f32; 4],
    /// An index into the character's textures.
    pub texture: Option<usize>,
    /// The light that it gives off, and the texture that multiplies that.
    pub emission: [f32; 3],
    pub emission_texture: Option<usize>,
    pub alpha: Alpha,
    pub is_double_sided: bool,
    pub shading: Shading,
    pub outline: Option<Outline>,
}

/// MToon's line around a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline {
    pub width: OutlineWidth,
    /// The texture whose green multiplies the width.
    pub width_texture: Option<usize>,
    /// In linear light.
    pub colour: [f32; 3],
    /// From 0 to 1, how far the lit surface's colour multiplies that.
    pub lighting: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OutlineWidth {
    Millimetres(f32),
    /// A share of the picture's height.
    OfPicture(f32),
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    Opaque,
    /// Nothing is drawn where the alpha is below this.
    CutOut(f32),
    Blended,
}

/// How a material takes light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shading {
    Lit {
        roughness: f32,
    },
    /// A built-in pianist's skin, whose colour is the chosen tone.
    Skin,
    Unlit,
    /// MToon: the `shade` colour blends into the base colour as the cosine to the light goes through `edge`.
    Toon {
        shade: [f32; 3],
        shade_texture: Option<usize>,
        edge: [f32; 2],
    },
}

/// A picture, both as the file has it and decoded.
#[derive(Debug)]
pub struct Texture {
    pub encoded: Vec<u8>,
    pub mime_type: &'static str,
    pub pixels: image::RgbaImage,
    pub sampler: Sampler,
}

/// How a texture is read, in the numbers that glTF and OpenGL share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampler {
    /// What lies beyond its edges, across and down.
    pub wraps: [u32; 2],
    /// Whether its pixels are smoothed when they are enlarged.
    pub magnification: u32,
}

impl Character {
    /// The deformation of each [`SkinBone`]. `figure` must have its skeleton, and a body.
    pub fn palette(&self, figure: &Figure) -> Vec<Deformation> {
        let frames = bone_frames(figure, self.eyes, &self.face_rules);
        let deformation = |bone: SkinBone| {
            let (bind, scale) = (self.binds[bone.index()], self.stretches[bone.index()] * figure.scale(bone.joint()));
            Deformation::new(frames[bone.index()] * bind.inverse(), scale, bind.translation.vector)
        };
        SkinBone::all().map(deformation).collect()
    }

    /// The matrix from the mesh into a bone's frame, with a forearm sized to the hands of `figure`.
    pub fn sized_inverse_bind(&self, bone: SkinBone, figure: &Figure) -> Matrix4<f32> {
        let inverse = self.binds[bone.index()].inverse().to_homogeneous();
        inverse.append_scaling(self.stretches[bone.index()]).append_scaling(figure.scale(bone.joint()))
    }
}
