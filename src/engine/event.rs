//! The engine's input: the events that it is sent.

use std::sync::Arc;

use super::frame::Mark;
use crate::body::{Gesture, Tracked};
use crate::fingering::Settings;
use crate::motion::Rest;
use crate::piano::{Choice, Finger, Hand, Input, Key, KeySet, Note, Pedal, Performer};
use crate::script::{Script, SongPosition};

/// Something that an engine is told. Only [`Event::Press`] and [`Event::Schedule`] make a finger press a key.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A key goes down. If it is down already, its last note ends here.
    Press {
        /// The key.
        key: Key,
        /// The MIDI velocity, from 1 to 127. A loud stroke starts higher and falls faster.
        velocity: u8,
        /// The hand that plays it, or `None` for the engine to choose.
        hand: Option<Hand>,
        /// The finger that plays it, or `None` for the engine to choose.
        finger: Option<Finger>,
        /// Who plays it in a duet, or `None` for the script or the nearest hand to say.
        performer: Option<Performer>,
    },
    /// A key comes up. Nothing happens if it is not down.
    Release(Key),
    /// The sustain pedal goes down (`true`) or comes up (`false`).
    Pedal(bool),
    /// The sostenuto or the soft pedal goes down (`true`) or up.
    LeftPedal(Pedal, bool),
    /// Every key and the pedal come up, and foreseen notes that have not begun are dropped.
    Silence,
    /// The settings change. The hands' size and the frames' delay follow gradually.
    Settings(Settings),
    /// A fingered note is sure to come, at its own times. Sent 0.8 s before its onset, it lets the hand prepare
    /// fully.
    Schedule(Note, Choice),
    /// From now on a hand has nothing to play for a while, so it may go to the lap and come back in time.
    Rest(Rest),
    /// Scheduled notes that have not begun will not come after all, nor do rests hold.
    Withdraw,
    /// The notes that a lesson waits for, in place of the last. The hands wait over their keys.
    Await(Vec<(Note, Choice)>),
    /// The script to follow from here on, or none for the live guess.
    Script(Option<Arc<Script>>),
    /// In place of a script to follow, one whose corrections count in the live guess, wherever their passage is
    /// recognised.
    Corrections(Arc<Script>),
    /// The host's transport has moved, started or stopped.
    Song {
        /// The song position at this event's time, or `None` if the transport has stopped.
        position: Option<SongPosition>,
        /// Whether the transport has started or jumped there, rather than rolled.
        jumped: bool,
    },
    /// The player will go on from this time in the script.
    GoTo(f64),
    /// Sets [`KeyState::prompt`](super::frame::KeyState::prompt) and
    /// [`KeyState::is_wrong`](super::frame::KeyState::is_wrong) of every key. It shows in the first frame
    /// after it is heard, without waiting for the look-ahead, and holds until the next such event.
    Highlight {
        /// The keys that should be played now.
        prompts: Vec<Prompt>,
        /// The keys that were last played by mistake.
        wrong: KeySet,
    },
    /// Adds the body to the frames from here on, or takes it away. At first there is none.
    Body(Presence),
    /// A gesture begins, in place of any that is being made. An empty one returns the body to its own posture.
    Gesture {
        /// The angles to add to the body's posture.
        gesture: Arc<Gesture>,
        /// Whether it starts again after its last step.
        repeats: bool,
    },
    /// What a tracker sees of the real player. The trunk, the head and the face follow it until the next.
    Tracked(Box<Tracked>),
}

/// How much of a figure the frames have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Presence {
    #[default]
    HandsOnly,
    /// A body that carries the arms, and comes to rest with the hands.
    Quiet,
    /// A body that goes on breathing and blinking.
    Alive,
}

/// A key that a lesson waits for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prompt {
    /// The key to play.
    pub key: Key,
    /// The hand and the finger to play it with.
    pub mark: Mark,
}

impl From<Input> for Event {
    fn from(input: Input) -> Self {
        match input {
            Input::Press(key, velocity) => Self::Press { key, velocity, hand: None, finger: None, performer: None },
            Input::Release(key) => Self::Release(key),
            Input::Pedal(Pedal::Sustain, depth) => Self::Pedal(Pedal::is_down(depth)),
            Input::Pedal(pedal, depth) => Self::LeftPedal(pedal, Pedal::is_down(depth)),
            Input::ReleaseAll => Self::Silence,
        }
    }
}

/// An event and when it happens.
#[derive(Clone, Debug, PartialEq)]
pub struct Timed {
    /// The time in seconds, on the engine's clock. It must not be NaN.
    pub time_s: f64,
    /// What happens then.
    pub event: Event,
}
