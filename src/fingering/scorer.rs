//! What the search needs to know of each note, and the interface of whatever works that out.

use super::look_ahead::LookAheadWindow;
use super::memory::Recall;
use super::strike::{NoteId, Strike};
use crate::piano::Hand;

/// Says how likely each hand and finger is. It keeps what it needs of the past notes in a state of its own.
pub trait Scorer {
    /// The work on one excerpt. Several may exist at once, and none changes the scorer until it is retired.
    type Scoring: Default;

    /// For each pending note, the natural log of the odds of the right hand against the left.
    fn hands(&self, scoring: &mut Self::Scoring, excerpt: &Excerpt) -> Vec<f32>;

    /// The scores of the pending notes that are predicted for `hand`, which come in the order of its line.
    fn fingers(
        &self,
        scoring: &mut Self::Scoring,
        hand: Hand,
        line: &[LineNote],
        window: LookAheadWindow,
    ) -> Vec<FingerScores>;

    /// Adds the first `notes` of a complete `scoring` to the past. Each is settled.
    fn retire(&mut self, scoring: &Self::Scoring, notes: &[NoteScores]);

    /// Records that the key of a past note rose at `time_s`.
    fn release(&mut self, id: NoteId, time_s: f64);
}

/// The notes of one decoding.
pub struct Excerpt {
    /// The latest past notes and then the pending ones, in decoding order.
    pub strikes: Vec<Strike>,
    pub first_pending: usize,
    pub window: LookAheadWindow,
}

impl Excerpt {
    pub fn pending(&self) -> &[Strike] {
        &self.strikes[self.first_pending..]
    }
}

/// A pending note of one hand's line, and what the memory adds to it.
pub struct LineNote {
    pub strike: Strike,
    /// A score for each finger, in nats, from figures of the same shape.
    pub votes: [f32; 5],
    /// An earlier one of these notes that has the same music around it.
    pub same_as: Option<usize>,
}

/// What is predicted for a note in one hand's line.
#[derive(Clone, Copy, Debug, Default)]
pub struct FingerScores {
    /// The probability of each finger.
    pub probabilities: [f32; 5],
    /// The negative log of that for each finger that the `previous` note may have, which is the first index.
    pub after_finger: [[f32; 5]; 5],
    pub previous: Option<NoteId>,
    /// The [regret](super::search::regrets) to expect of each finger. It is 0 if the line's next note is known.
    pub regrets: [f32; 5],
}

/// A note, with what the scorer and the memory predict for it.
#[derive(Clone, Copy, Debug)]
pub struct NoteScores {
    pub strike: Strike,
    /// The fixed or else the likelier hand. The fields after the odds say nothing about the other.
    pub hand: Hand,
    pub right_log_odds: f32,
    pub fingers: FingerScores,
    /// The note in an earlier playing of this hand's line. A pending source is an index into the list of scores.
    pub recall: Option<Recall>,
    /// If it is in a figure of that line which is known to come round once more, the figure's number of chords.
    /// A first playing has none.
    pub figure_chords: Option<usize>,
}
