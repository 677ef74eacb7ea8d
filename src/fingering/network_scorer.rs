//! Scores notes with a [`Model`]: first the [`hands`] of all, and then the [`fingers`] in each hand's line.

use std::sync::Arc;

use super::fingers::chain::{Belief, UNIFORM};
use super::fingers::{self, LineOptions};
use super::hands::{self, recurrent::State};
use super::look_ahead::LookAheadWindow;
use super::model::Model;
use super::scorer::{Excerpt, FingerScores, LineNote, NoteScores, Scorer};
use super::strike::{NoteId, Strike, forget_oldest, latest};
use crate::piano::{Hand, PerHand};

/// The networks see no key as held that lies further back in its line.
const MAX_HELD_DISTANCE: usize = 40;

/// A model, and the states in which the past notes have left it. Hindsight does not change them.
pub struct NetworkScorer {
    model: Arc<Model>,
    state: State,
    /// Each hand's latest notes as they were played, and the state of its finger chain after them.
    lines: PerHand<Vec<Strike>>,
    beliefs: PerHand<Belief>,
}

/// The states after each pending note.
#[derive(Default)]
pub struct NetworkScoring {
    states: Vec<State>,
    /// Each list begins with the belief before the line's pending notes.
    beliefs: PerHand<Vec<Belief>>,
}

impl NetworkScorer {
    pub fn new(model: Arc<Model>) -> Self {
        Self { model, state: State::default(), lines: PerHand::default(), beliefs: PerHand([UNIFORM; 2]) }
    }
}

impl Scorer for NetworkScorer {
    type Scoring = NetworkScoring;

    fn hands(&self, scoring: &mut NetworkScoring, excerpt: &Excerpt) -> Vec<f32> {
        let odds;
        (odds, scoring.states) = hands::predict(&self.model.recurrent, &self.model.hands, excerpt, self.state);
        odds
    }

    fn fingers(
        &self,
        scoring: &mut NetworkScoring,
        hand: Hand,
        line: &[LineNote],
        window: LookAheadWindow,
    ) -> Vec<FingerScores> {
        let options = LineOptions { hand, window, is_reversed: false };
        let scores;
        (scores, scoring.beliefs[hand]) =
            fingers::score_line(&self.model.fingers, latest(&self.lines[hand]), &self.beliefs[hand], line, options);
        scores
    }

    fn retire(&mut self, scoring: &NetworkScoring, notes: &[NoteScores]) {
        self.state = *scoring.states.get(notes.len().wrapping_sub(1)).unwrap_or(&self.state);
        for hand in Hand::BOTH {
            let line = &mut self.lines[hand];
            let start = line.len();
            let played = notes.iter().filter(|note| note.strike.fixed_hand() == Some(hand));
            line.extend(played.clone().map(|note| note.strike.for_hand(hand)));
            Strike::sort_chords_outward(&mut line[start..]);
            forget_oldest(line);
            if let Some(last) = played.clone().next_back() {
                // The chain has not seen a note that the search has taken from the other hand.
                let scored = notes.iter().filter(|note| note.hand == hand).count();
                self.beliefs[hand] = if last.hand == hand { scoring.beliefs[hand][scored] } else { UNIFORM };
            }
        }
    }

    fn release(&mut self, id: NoteId, time_s: f64) {
        for note in self
            .lines
            .0
            .iter_mut()
            .filter_map(|line| line.iter_mut().rev().take(MAX_HELD_DISTANCE).find(|note| note.id == id))
        {
            note.offset_s = time_s;
        }
    }
}
