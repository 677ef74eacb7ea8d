//! What the solver's thread can be told to do. Changes to the user's work are no commands: they are
//! made at once, through [`SolverHandle::edit`](super::SolverHandle::edit).

use std::sync::Arc;

use super::avatar_driver::AvatarSettings;
use super::controls::NamedGesture;
use crate::piano::{Hands, Input};
use crate::playback::{HeardRecording, MidiOut, PlaybackOptions};
use crate::sound::SynthSender;

/// A message to the solver's thread.
pub enum Command {
    /// Shows a key or the pedal from a MIDI port. It has been recorded and sounded already.
    Hear(Input),
    /// Shows and sounds a key that the mouse plays. It has been recorded already.
    Click(Input),
    /// Shows the script's chord at `script_s`, and expects the player to go on from there.
    Seek {
        script_s: f64,
        hands: Hands,
    },
    /// Plays the script.
    Play(PlaybackOptions),
    /// Waits at each of the learner's chords until they have played it.
    Practise(PlaybackOptions),
    /// Keeps time, and plays what is not the learner's.
    PlayAlong(PlaybackOptions),
    PlayRecording(Arc<HeardRecording>),
    PlayDemo,
    /// Ends a playback, a practice or a pose.
    Stop,
    /// Sets where the product's own playing is sounded.
    SetSynth(SynthSender),
    /// Sets the MIDI port that the product's own playing is sent to.
    SetMidiOut(Option<MidiOut>),
    SetAvatar(Box<AvatarSettings>),
    /// Begins a gesture.
    Gesture(NamedGesture),
    /// Starts or stops comparing the script with the live guess.
    Compare {
        is_on: bool,
    },
    /// Has the thread look at its inbox and the project now, and not at its next regular turn.
    Wake,
    Quit,
}
