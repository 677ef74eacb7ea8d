//! Scores notes with a [`Model`]: first the [`hands`] of all, and then the [fingers](super::fingers) in each hand's line.

use std::sync::Arc;

use super::decision::Decision;
use super::fingers::LineScorer;
use super::fingers::chain::{self, Belief, UNIFORM};
use super::hands::{self, HandSearch};
use super::memory::{PassageMemory, Recall, RecallSource};
use super::model::Model;
use super::scorer::{Excerpt, HandPrediction, NoteScores, Scorer};
use super::strike::{NoteId, Strike, forget_oldest};
use crate::piano::{CHORD_S, Finger, Hand, PerHand};

/// From this many notes on, a thread for each hand is worth starting.
const MIN_PARALLEL_NOTES: usize = 2000;
/// A key is expected to be held as long as before, if its passage is recalled with this weight.
const MIN_RELEASE_WEIGHT: f32 = 0.5;

/// A model, and each hand's latest notes as they were played. Hindsight does not change them.
pub struct NetworkScorer {
    model: Arc<Model>,
    lines: PerHand<Vec<Strike>>,
    /// The state of each hand's finger chain after its line.
    beliefs: PerHand<Belief>,
}

/// How far the networks have come with an excerpt.
pub struct NetworkScoring {
    hands: HandSearch,
    /// The result of that search for each pending note, in decoding order. It is `None` until the search is done.
    predictions: Option<Vec<HandPrediction>>,
    /// The pending notes' indices in the order of their scores.
    order: Vec<usize>,
    lines: PerHand<PendingLine>,
    /// For each score, the predicted hand and the state of its finger chain after the note.
    beliefs: Vec<(Hand, Belief)>,
}

/// The progress through one hand's pending notes. Its lists are in the line's order.
struct PendingLine {
    scorer: LineScorer,
    /// Each note's index among the pending notes of the hand's track in the memory. The orders differ,
    /// because a track has each chord from the bass up.
    track_indices: Vec<usize>,
    /// What the memory has for each note that has been scored.
    recalls: Vec<Option<Recall<Finger>>>,
}

impl NetworkScorer {
    pub fn new(model: Arc<Model>) -> Self {
        Self { model, lines: PerHand::default(), beliefs: PerHand([UNIFORM; 2]) }
    }
}

impl Scorer for NetworkScorer {
    type Scoring = NetworkScoring;

    fn begin(&self, excerpt: &Excerpt) -> NetworkScoring {
        let line = |hand: Hand| PendingLine {
            scorer: LineScorer::new(hand, self.lines[hand].clone()),
            track_indices: Vec::new(),
            recalls: Vec::new(),
        };
        NetworkScoring {
            hands: HandSearch::new(&excerpt.strikes[..excerpt.first_pending]),
            predictions: None,
            order: Vec::new(),
            lines: PerHand::from_fn(line),
            beliefs: Vec::new(),
        }
    }

    fn advance(
        &self,
        scoring: &mut NetworkScoring,
        excerpt: &Excerpt,
        memory: &mut PassageMemory,
        budget: &mut usize,
    ) -> Option<Vec<NoteScores>> {
        if scoring.predictions.is_none() {
            let predictions = scoring.advance_hands(&self.model, excerpt, memory, budget)?;
            memory.assign_hands(excerpt.memory_lengths.both, predictions.iter().map(|prediction| prediction.hand));
            scoring.split_into_lines(excerpt.pending(), &predictions);
            scoring.predictions = Some(predictions);
        }
        let is_done = scoring.advance_fingers(&self.model, excerpt, memory, budget);
        is_done.then(|| scoring.collect_scores(excerpt.pending(), &self.beliefs))
    }

    fn retire(&mut self, scoring: &NetworkScoring, decisions: &[Decision]) {
        let starts = PerHand::from_fn(|hand| self.lines[hand].len());
        for (decision, &(predicted, belief)) in decisions.iter().zip(&scoring.beliefs) {
            let hand = decision.assignment.hand;
            // The chain has not seen a note that the arbiter has taken from the other hand.
            self.beliefs[hand] = if hand == predicted { belief } else { UNIFORM };
            self.lines[hand].push(decision.strike.for_hand(hand));
        }
        for hand in Hand::BOTH {
            Strike::sort_chords_outward(&mut self.lines[hand][starts[hand]..]);
            forget_oldest(&mut self.lines[hand]);
        }
    }

    fn release(&mut self, id: NoteId, time_s: f64) {
        for note in self.lines.0.iter_mut().filter_map(|line| line.iter_mut().rfind(|note| note.id == id)) {
            note.offset_s = time_s;
        }
    }
}

impl NetworkScoring {
    /// Searches on for the hands, and returns them once every pending note has one.
    fn advance_hands(
        &mut self,
        model: &Model,
        excerpt: &Excerpt,
        memory: &PassageMemory,
        budget: &mut usize,
    ) -> Option<Vec<HandPrediction>> {
        let Excerpt { strikes, window, reach, .. } = excerpt;
        let first_in_track = excerpt.memory_lengths.both;
        while let Some(strike) = excerpt.pending().get(self.hands.done) {
            *budget = budget.checked_sub(1)?;
            let recall = match strike.fixed_hand() {
                Some(_) => None,
                None => memory.recall_hand(first_in_track + self.hands.done, first_in_track, *window),
            };
            self.hands.step(&model.hands, *reach, strikes, recall, *window);
        }
        let mut predictions = self.hands.predictions();
        hands::redistribute(*reach, strikes, &mut predictions);
        Some(predictions)
    }

    /// Sets the order of the scores, and adds each `pending` note to its predicted hand's line.
    fn split_into_lines(&mut self, pending: &[Strike], predictions: &[HandPrediction]) {
        let hand_of = |index: usize| predictions[index].hand;
        let mut counts = PerHand([0; 2]);
        let mut track_indices = Vec::with_capacity(pending.len());
        for prediction in predictions {
            track_indices.push(counts[prediction.hand]);
            counts[prediction.hand] += 1;
        }
        self.order = (0..pending.len()).collect();
        for chord in self.order.chunk_by_mut(|&a, &b| pending[a].same_chord(&pending[b])) {
            chord.sort_by_key(|&index| (hand_of(index), pending[index].key.spot(hand_of(index))));
        }
        for &index in &self.order {
            let line = &mut self.lines[hand_of(index)];
            line.scorer.notes.push(pending[index].for_hand(hand_of(index)));
            line.track_indices.push(track_indices[index]);
        }
    }

    /// Scores more notes of the lines, and returns whether all are scored.
    fn advance_fingers(
        &mut self,
        model: &Model,
        excerpt: &Excerpt,
        memory: &PassageMemory,
        budget: &mut usize,
    ) -> bool {
        let count = self.order.len();
        let window = excerpt.window;
        // Scores up to `budget` notes of one hand, and returns their number.
        let score = |hand: Hand, line: &mut PendingLine, budget: usize| {
            let first_in_track = excerpt.memory_lengths.hands[hand];
            let steps = budget.min(line.track_indices.len() - line.recalls.len());
            for _ in 0..steps {
                let index = first_in_track + line.track_indices[line.recalls.len()];
                let votes = if window.is_whole_piece() { [0.0; 5] } else { memory.pattern_votes(hand, index) };
                line.scorer.step(&model.fingers, window, votes);
                line.recalls.push(memory.recall_finger(hand, index, first_in_track, window));
            }
            steps
        };
        let [left, right] = &mut self.lines.0;
        if count >= MIN_PARALLEL_NOTES && *budget >= count {
            try_in_parallel(|| score(Hand::Left, left, count), || score(Hand::Right, right, count));
        }
        *budget -= score(Hand::Left, left, *budget);
        *budget -= score(Hand::Right, right, *budget);
        left.recalls.len() + right.recalls.len() == count
    }

    /// Merges both hands' results. `start` has the beliefs that the past notes have left.
    fn collect_scores(&mut self, pending: &[Strike], start: &PerHand<Belief>) -> Vec<NoteScores> {
        let predictions = self.predictions.as_deref().unwrap_or_default();
        let fingers = PerHand::from_fn(|hand| self.lines[hand].scorer.predictions(&start[hand]));
        // For each pending note of a hand's track, the index of its scores.
        let mut score_indices = PerHand::from_fn(|hand| vec![0; fingers[hand].len()]);
        let mut counts = PerHand([0; 2]);
        let mut scores = Vec::with_capacity(pending.len());
        self.beliefs.reserve_exact(pending.len());
        for &index in &self.order {
            let mut strike = pending[index];
            let predicted = predictions[index];
            let hand = predicted.hand;
            let PendingLine { scorer, track_indices, recalls } = &self.lines[hand];
            let place = counts[hand];
            counts[hand] += 1;

            score_indices[hand][track_indices[place]] = scores.len();
            let mut recall = recalls[place];
            if let Some(recall) = &mut recall {
                if let RecallSource::Pending(earlier) = &mut recall.source {
                    *earlier = score_indices[hand][*earlier];
                }
                if recall.weight >= MIN_RELEASE_WEIGHT {
                    strike.expected_offset_s = strike.onset_s + recall.held_s;
                }
            }

            let (pairs, belief) = &fingers[hand][place];
            let totals = pairs.map(|row| row.iter().sum::<f32>());
            let line_index = scorer.notes.len() - track_indices.len() + place;
            let next = scorer.notes.get(line_index + 1);
            scores.push(NoteScores {
                strike,
                predicted,
                probabilities: chain::marginal(pairs),
                after_finger: chain::pairs(|b, c| pairs[b][c] / totals[b]),
                previous: line_index.checked_sub(1).map(|before| scorer.notes[before].id),
                recall,
                chord_continues: next
                    .is_some_and(|next| next.same_chord(&strike) || next.onset_s - strike.onset_s <= CHORD_S),
                has_next: next.is_some(),
            });
            self.beliefs.push((hand, *belief));
        }
        scores
    }
}

/// Runs `first` on a new thread and `second` on this one. If no thread can be started, `first` is not
/// run, and the caller must do its work.
fn try_in_parallel<T: Send>(first: impl FnOnce() -> T + Send, second: impl FnOnce() -> T) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, first);
        second();
        if let Ok(Err(panic)) = thread.map(|thread| thread.join()) {
            std::panic::resume_unwind(panic);
        }
    });
}
