//! The thread that runs the engine. Each plugin instance or app window has one.
//!
//! The audio thread writes to an [`EventProducer`], which never waits. Every other thread has the
//! [`SolverHandle`], for commands one way and a [`ViewState`] the other. The [`SolverThread`] itself
//! only ends the thread when it is dropped.

mod avatar_driver;
mod casting;
mod clock;
mod command;
mod controls;
mod fingering_jobs;
mod handle;
mod inbox;
mod job;
mod loop_wrap;
mod news;
mod notices;
mod octave;
mod preview;
mod queue;
mod senses;
mod view;
mod worker;

pub use avatar_driver::AvatarSettings;
pub use command::Command;
pub use controls::{Controls, NamedGesture};
pub use handle::SolverHandle;
pub use notices::{Notice, NoticeKind};
pub use queue::EventProducer;
pub use senses::{SenseSettings, SensesView};
pub use view::{Preview, ViewState};
pub use worker::SolverThread;

pub use crate::playback::ModeSetting;
