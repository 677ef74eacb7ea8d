//! The public library. Its types wrap the crate's own, so that those can change without breaking a program. Only an
//! export's options are published as they are, since they are plain values.

mod engine;
mod fingerer;
mod fingering;
mod frame;
mod note;
mod piece;
mod player;

pub use engine::Engine;
pub use fingerer::Fingerer;
pub use fingering::{ExportOptions, Fingering};
pub use frame::{Frame, Joint, KeyState};
pub use note::Note;
pub use piece::{Piece, ReadOptions};
pub use player::Player;
