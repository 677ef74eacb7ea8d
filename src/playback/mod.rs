//! Playing a script, and practising against it.
//!
//! [`Playback`] owns an engine and decides who leads its hands: the player, a `Sequencer` that plays
//! the script, a `Tutor` that waits for a learner, `PlayAlong` that does not, or a still pose.
//! A [`NoteScheduler`] sounds what
//! the product plays by itself. The caller passes the time in; there is no thread or clock here.

mod hearing;
mod held_chord;
mod judge;
mod options;
mod play_along;
mod recent;
mod scheduler;
mod sequencer;
mod state_machine;
mod tutor;
mod view;

pub use hearing::HeardRecording;
pub use options::PlaybackOptions;
pub use scheduler::{MidiOut, NoteScheduler};
pub use state_machine::Playback;
#[cfg(feature = "unstable-internals")]
pub use tutor::Tutor;
pub use view::{Activity, Flow, PlaybackView};
