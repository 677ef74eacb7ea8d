//! The app's MIDI ports and audio device, which it follows as they come and go.

mod audio_system;
mod connected;
mod live;
mod microphone;
mod midi_in;
mod midi_out;
mod midi_system;
mod mixer;
mod port;
mod speaker;
#[cfg(test)]
mod tests;
mod watcher;

pub use audio_system::AudioDevice;
pub use connected::{AudioChoice, AudioStatus, Devices, MidiChoice, MidiStatus};
pub use microphone::{Microphone, watch_microphone};
pub use midi_in::{InputChoice, InputState};
pub use port::{Port, labels};
pub use speaker::SpeakerChoice;
