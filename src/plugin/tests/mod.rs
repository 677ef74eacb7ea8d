//! The real CLAP plugin in a real host, with a view of its hands and its take. `tests/plugin` has the host,
//! and the tests that need no such view.
//!
//! Debug assertions arm the framework's allocation guard, so every test here also shows that
//! `process` does not allocate: if it did, the run would abort.

mod audio_unit;
#[path = "../../../tests/plugin/daw.rs"]
mod daw;
#[allow(dead_code, reason = "the tests in `tests/plugin` use the rest")]
#[path = "../../../tests/plugin/host.rs"]
mod host;
mod losses;
mod messages;
mod playing;
mod recovery;
mod saving;
#[cfg(target_os = "linux")]
#[allow(dead_code, reason = "the tests in `tests/plugin` use the rest")]
#[path = "../../../tests/plugin/screen/mod.rs"]
mod screen;
mod soak;
mod song;
mod song_time;
mod takes;
mod watched;

pub use watched::LATEST_INSTANCE;

// The shared modules take the crate's items from here.
use super::clap_entry;
use crate::files::demo_piece;
use crate::piano::{Note, key_moves};
