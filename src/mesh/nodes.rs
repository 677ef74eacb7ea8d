//! The pieces of the room that move, or that some views hide.

/// The node of all that stands still.
pub const ROOM_NODE: usize = 0;
/// The node of the lid, its prop and the music desk.
pub const LID_NODE: usize = 1;
/// The node of the floor and the curtain.
pub const STAGE_NODE: usize = 2;
/// The nodes of the three pedals from the left, and then of an extender's three. Each rocks about its origin.
pub const PEDAL_NODES: std::ops::Range<usize> = 3..9;
/// The number of nodes in the room.
pub const ROOM_NODES: usize = PEDAL_NODES.end;
