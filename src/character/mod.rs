//! A character that can sit at the piano: a built-in pianist, or the user's own VRM or glTF file.
//!
//! Loading finds the humanoid among the file's nodes, measures a [`Skeleton`](crate::rig::Skeleton) from it, and ties
//! every vertex to that skeleton's joints. Of the file's hierarchy, only the spring bones are kept besides. No OpenGL is used
//! here, so the renderer and the glTF export show the same figure.

mod avatar_bones;
mod bone_names;
mod cast;
mod document;
mod drape;
mod expressions;
mod extensions;
mod fit_body;
mod fit_hand;
mod fit_shape;
mod geometry;
mod humanoid;
mod load;
mod maps;
mod materials;
mod model;
mod rest_pose;
mod scene;
mod sharing;
mod skinning;
mod soles;
mod spring_file;
mod springs;
mod sway;
mod terms;

pub use cast::{Build, Cast, Casting, Sex};
#[cfg(feature = "unstable-internals")]
pub use load::parse;
pub use load::{EXTENSIONS, open};
pub use model::{Alpha, Character, Material, Outline, OutlineWidth, Part, Sampler, Shading, SkinVertex, Texture};
pub use skinning::{Deformation, SKIN_BONES, SkinBone, bone_frames, hands_palette};
pub use springs::SpringJoint;
pub use sway::Sway;
