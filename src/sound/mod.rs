//! Notes to audio: a sampled grand piano, or the user's SoundFont.
//!
//! Once made, an instrument for an audio thread never allocates, locks or waits.

mod applause;
mod click;
mod font;
mod grand;
mod instrument;
mod mastering;
mod offline;
mod player;
mod reverb;
mod sf3;
mod vorbis;

pub use font::Font;
pub use instrument::Instrument;
pub use offline::{Additions, write_wav};
pub use player::{SynthPlayer, SynthSender, Timing};
