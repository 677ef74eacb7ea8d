//! Timestamped events in, frames out.
//!
//! The engine has no thread, clock or I/O, and the same events always give the same frames. The
//! plugin, the app, the exports and the tests all drive this one type. A frame is finished when the
//! engine returns it: whatever should show in it is sent as an event.

mod bodies;
mod camera_tracker;
mod event;
mod frame;
mod keys;
mod note_tracker;
mod performance;
mod pipeline;
mod script_tracker;

pub use crate::fingering::Settings;
pub use crate::motion::Mark;
pub use event::{BodyEvent, Event, Highlight, NoteEvent, Presence, ScriptEvent, Timed};
pub use frame::{Focus, Frame, KeyState};
pub use performance::{Performance, Source, events};
pub use pipeline::Engine;
