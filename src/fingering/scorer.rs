//! What the search needs to know of each note, and the interface of whatever works that out.

use super::decision::Decision;
use super::look_ahead::LookAheadWindow;
use super::memory::{PassageMemory, Recall, TrackLengths};
use super::strike::{Assignment, NoteId, Strike};
use crate::piano::{Finger, Hand, Reach};

/// Says how likely each hand and finger is. It keeps what it needs of the past notes in a state of its own.
pub trait Scorer {
    /// The work on one excerpt. Several may exist at once, and none changes the scorer until it is retired.
    type Scoring;

    fn begin(&self, excerpt: &Excerpt) -> Self::Scoring;

    /// Takes steps out of `budget`, each about as long as a network's run, and returns the pending notes' scores
    /// once they are complete. They come chord by chord, the left hand first, and each hand from its thumb outward.
    /// By then the notes have their predicted hands in `memory`.
    fn advance(
        &self,
        scoring: &mut Self::Scoring,
        excerpt: &Excerpt,
        memory: &mut PassageMemory,
        budget: &mut usize,
    ) -> Option<Vec<NoteScores>>;

    /// Adds the first notes of a complete `scoring` to the past. `decisions` are in the order of its scores.
    fn retire(&mut self, scoring: &Self::Scoring, decisions: &[Decision]);

    /// Records that the key of a past note rose at `time_s`.
    fn release(&mut self, id: NoteId, time_s: f64);
}

/// The notes of one decoding, and the hand that they are for.
pub struct Excerpt {
    /// The latest past notes and then the pending ones, in decoding order.
    pub strikes: Vec<Strike>,
    pub first_pending: usize,
    /// The lengths of the memory's tracks without the pending notes.
    pub memory_lengths: TrackLengths,
    pub window: LookAheadWindow,
    pub reach: Reach,
}

impl Excerpt {
    pub fn pending(&self) -> &[Strike] {
        &self.strikes[self.first_pending..]
    }
}

/// The hand that is predicted for a note.
#[derive(Clone, Copy, Debug)]
pub struct HandPrediction {
    pub hand: Hand,
    /// The natural log of the odds of this hand against the other. It is infinite if the hand is fixed,
    /// and negative if later notes have outweighed this note's own score.
    pub log_odds: f32,
}

/// A note, with what the scorer and the memory predict for it. The fields after `predicted`
/// describe the note in the predicted hand's line, and say nothing about the other hand.
#[derive(Clone, Copy, Debug)]
pub struct NoteScores {
    pub strike: Strike,
    pub predicted: HandPrediction,
    /// The probability of each finger.
    pub probabilities: [f32; 5],
    /// The same for each finger that the `previous` note may have, which is the first index.
    pub after_finger: [[f32; 5]; 5],
    /// The note before this one in the line.
    pub previous: Option<NoteId>,
    /// The finger that the note had when the passage was played before. A pending source is an index
    /// into the list of scores.
    pub recall: Option<Recall<Finger>>,
    /// Whether the line's next note is struck together with this one.
    pub chord_continues: bool,
    /// Whether the line's next note has been heard.
    pub has_next: bool,
}

impl NoteScores {
    /// The note with the `assignment` that the search has found, and how likely that is.
    pub fn decided(&self, assignment: Assignment) -> Decision {
        let is_predicted_hand = assignment.hand == self.predicted.hand;
        let log_odds = if is_predicted_hand { self.predicted.log_odds } else { -self.predicted.log_odds };
        let peaked = |share: f32| {
            Finger::ALL.map(|finger| if finger == assignment.finger { share } else { (1.0 - share) / 4.0 })
        };
        let probabilities = match self.strike.finger {
            Some(_) => peaked(1.0),
            None if is_predicted_hand => self.probabilities,
            // The scorer has not seen the note in this hand's line.
            None => peaked(0.5),
        };
        let confidence = (probabilities[assignment.finger.index()] / (1.0 + (-log_odds).exp())).min(1.0);
        Decision { strike: self.strike, assignment, confidence, probabilities }
    }
}
