//! The meshes of the piano, the hand and the room.
//!
//! They are made without OpenGL, so that the renderer and the glTF export show the same shapes. The hand
//! is skinned to its bones. Everything else is rigid: each vertex moves with one *node*, which is a key
//! or a piece of furniture.

mod bind;
mod complexion;
mod hand;
mod piano;
mod room;
mod solid;
mod subdivide;
mod triangles;

pub use bind::bind_transform;
pub use complexion::{HandVertex, SkinTone, linear};
pub use hand::{Detail, hand};
pub use piano::{CASE_NODE, FALLBOARD_FACE_MM, is_on_fallboard, key_angle, keys, piano};
pub use room::{
    LID_NODE, PEDAL_NODES, PEDAL_RADIANS, ROOM_NODE, ROOM_NODES, STAGE_NODE, TAIL_MM, add_bench, add_grand_piano,
    bench_box_mm, pedal_hinge, room,
};
pub use solid::{Material, SolidVertex};
pub use triangles::{Mesh, strongest_bones};
