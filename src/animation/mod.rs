//! Motion files. Frames are written as BVH and glTF, and gestures are read from timescripts.

pub mod bvh;
pub mod gltf;
pub mod timescript;
