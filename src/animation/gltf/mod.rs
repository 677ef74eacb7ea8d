//! Binary glTF: the skinned figures, the piano with a node for each key, and one animation of both.
//! It is the world of the BVH files, with the same bone names, but in metres.

mod animation;
mod builder;
mod character;
mod hands;
mod piano;
mod skeleton;
mod solid;
mod units;
mod writer;

pub use writer::GltfWriter;
