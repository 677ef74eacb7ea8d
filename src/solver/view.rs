//! What the solver publishes for the editor to draw.

use std::sync::Arc;

use super::senses::SensesView;
use crate::character::{Cast, Character};
use crate::document::{Entry, Revision};
use crate::engine::Frame;
use crate::playback::PlaybackView;
use crate::script::Script;
use crate::stream::StreamState;

/// The state of the hands and of the solver's other work at one instant.
#[derive(Clone, Debug)]
pub struct ViewState {
    /// It grows whenever a window would show something else.
    pub news: u64,
    pub frame: Frame,
    pub playback: PlaybackView,
    /// Who plays. It is empty until they are loaded.
    pub cast: Cast,
    /// The user's own character, once it is loaded.
    pub character: Option<Arc<Character>>,
    /// How often MIDI has pressed a key or the pedal.
    pub midi_presses: u64,
    /// The notes in the pass that is being recorded, if there is one.
    pub recorded_notes: Option<usize>,
    /// Where the DAW's song is, while its transport rolls.
    pub song_beat: Option<f64>,
    /// Whether the DAW is playing something other than the take, which is not being written.
    pub differs_from_take: bool,
    /// The state of each stream, by [`StreamKind`](crate::stream::StreamKind).
    pub streams: [StreamState; 3],
    pub senses: SensesView,
    /// Whether the user wants the script compared with the live guess.
    pub is_comparing: bool,
    pub comparison: Option<Comparison>,
}

/// The take as it would be if the pass that is being written ended now.
#[derive(Clone, Debug)]
pub struct Preview {
    /// The revision of the take that the pass was merged into, if there was a take.
    pub base: Option<Revision>,
    pub entry: Entry,
    pub script: Arc<Script>,
}

/// A script compared with the live guess.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub script: Arc<Script>,
    /// For each of its notes, whether the live guess gives it the same hand and finger.
    pub agreement: Arc<[Option<bool>]>,
}
