//! Notes to audio: a small piano synth of our own, or the user's SoundFont.
//!
//! Once made, an instrument never allocates, so it can run on an audio thread.

mod click;
mod instrument;
mod mastering;
mod offline;
mod player;
mod reverb;
mod synth;
mod voice;

pub use instrument::{Font, Instrument};
pub use offline::write_wav;
pub use player::{SynthPlayer, SynthSender, Timing};
