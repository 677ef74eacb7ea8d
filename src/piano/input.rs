//! What a keyboard sends.

use super::key::Key;

/// A pedal that the left foot works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeftPedal {
    Sostenuto,
    Soft,
}

impl LeftPedal {
    pub const BOTH: [Self; 2] = [Self::Sostenuto, Self::Soft];
    const CONTROLLERS: [u8; 2] = [66, 67];

    pub fn of_controller(number: u8) -> Option<Self> {
        Self::BOTH.into_iter().find(|&pedal| Self::CONTROLLERS[pedal as usize] == number)
    }

    /// The one that the foot is on, while those are `down`.
    pub fn held(down: [bool; 2]) -> Option<Self> {
        Self::BOTH.into_iter().find(|&pedal| down[pedal as usize])
    }
}

/// The part of MIDI that moves hands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// A key goes down, with a velocity from 1 to 127.
    Press(Key, u8),
    Release(Key),
    /// The sustain pedal goes down (`true`) or up.
    Pedal(bool),
    /// The left foot holds this pedal down, or none. It moves the figure, and changes no sound.
    LeftPedal(Option<LeftPedal>),
    /// Every key and the pedal come up.
    ReleaseAll,
}

impl Input {
    /// A note-on. With velocity 0 it is a note-off; outside the 88 keys it is nothing.
    pub fn note(pitch: u8, velocity: u8) -> Option<Self> {
        Key::from_pitch(pitch)
            .map(|key| if velocity == 0 { Self::Release(key) } else { Self::Press(key, velocity.min(127)) })
    }

    /// Whether a key or the pedal goes down.
    pub fn is_press(self) -> bool {
        matches!(self, Self::Press(..) | Self::Pedal(true))
    }

    /// As MIDI messages on the first channel.
    pub fn midi(self) -> impl Iterator<Item = [u8; 3]> {
        let first = match self {
            Self::Press(key, velocity) => Some([0x90, key.pitch(), velocity]),
            Self::Release(key) => Some([0x80, key.pitch(), 64]),
            Self::Pedal(down) => Some([0xB0, 64, if down { 127 } else { 0 }]),
            Self::LeftPedal(_) => None,
            Self::ReleaseAll => Some([0xB0, 64, 0]),
        };
        first.into_iter().chain((self == Self::ReleaseAll).then_some([0xB0, 123, 0]))
    }
}
