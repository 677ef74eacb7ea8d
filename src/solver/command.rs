//! What the solver can be told.

use std::sync::Arc;
use std::sync::mpsc::SyncSender;

use super::Audition;
use super::library::Shelf;
use crate::engine::{Event, Settings};
use crate::piano::{Hands, Key};
use crate::script::{Correction, Script};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    LiveGuess,
    Script,
}

/// The values that a host can automate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    pub mode: Mode,
    pub settings: Settings,
}

/// The part of MIDI that moves hands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Press(Key, u8),
    Release(Key),
    Pedal(bool),
    ReleaseAll,
}

impl Input {
    /// A note-on. With velocity 0 it is a note-off; outside the 88 keys it is nothing.
    pub fn note(pitch: u8, velocity: u8) -> Option<Self> {
        Key::from_pitch(pitch)
            .map(|key| if velocity == 0 { Self::Release(key) } else { Self::Press(key, velocity.min(127)) })
    }

    pub fn control(number: u8, value: u8) -> Option<Self> {
        match number {
            64 => Some(Self::Pedal(value >= 64)),
            121 => Some(Self::Pedal(false)),
            // All sound off, all notes off, and the mode changes that imply it.
            120 | 123..=127 => Some(Self::ReleaseAll),
            _ => None,
        }
    }

    pub fn from_midi(bytes: &[u8]) -> Option<Self> {
        match *bytes {
            [0x80..=0x8F, pitch, _] => Self::note(pitch, 0),
            [0x90..=0x9F, pitch, velocity] => Self::note(pitch, velocity),
            [0xB0..=0xBF, number, value] => Self::control(number, value),
            _ => None,
        }
    }

    pub fn event(self) -> Event {
        match self {
            Self::Press(key, velocity) => Event::press(key, velocity),
            Self::Release(key) => Event::Release(key),
            Self::Pedal(down) => Event::Pedal(down),
            Self::ReleaseAll => Event::Silence,
        }
    }
}

pub enum Command {
    /// Played now, on a MIDI port or with the mouse.
    Input(Input),
    /// For when no audio thread brings them. While one does, its word counts.
    Controls(Controls),
    Record(bool),
    Edit(Edit),
    /// Shows the script's chord at a time, and takes the player to be there.
    Seek(f64, Hands),
    Play(Audition),
    PlayDemo,
    Stop,
    /// Asks for what there is to save, once all that has been heard is in it.
    Save(SyncSender<Shelf>),
    /// Panics on the solver's thread, to show that it recovers.
    #[cfg(feature = "unstable-internals")]
    Panic,
    Quit,
}

/// A change to the take or the file.
pub enum Edit {
    /// A file's script takes the place of the take, until it is put away with `None`.
    SetFile(Option<Box<Script>>),
    ClearTake,
    /// Of the script that the ranks refer to.
    Correct {
        script: Arc<Script>,
        ranks: Vec<usize>,
        correction: Correction,
    },
    Undo,
    Redo,
    /// Whether to keep comparing the script with the live guess.
    Compare(bool),
    /// Replaces the take and the file with saved ones.
    Load(Shelf),
}
