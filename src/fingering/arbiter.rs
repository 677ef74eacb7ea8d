//! The last phase of fingering: a beam search for the cheapest hands and fingers that can be played.
//!
//! A hypothesis is one way to play the notes so far, with the grips that it leaves. For each note, every
//! hypothesis is extended by every allowed hand and finger, at the cost that the [`CostModel`] gives.
//! Hypotheses that end in the same grips are merged, and only the cheapest few are kept.

use std::ops::Range;
use std::sync::Arc;

use super::backpointers::{Backpointers, NodeId};
use super::costs::CostModel;
use super::grip::Grip;
use super::letting_go::IMPOSSIBLE_COST;
use super::look_ahead::LookAheadWindow;
use super::scorer::NoteScores;
use super::strike::{Assignment, Strike};
use crate::piano::{CHORD_S, PerHand, Reach};

const NARROW_BEAM: BeamLimits = BeamLimits { width: 10, cost_margin: 9.0, allows_impossible: true };
/// The limits of the second search of a chord, when the first has found no possible way to play it.
const WIDE_BEAM: BeamLimits = BeamLimits { width: 160, cost_margin: f32::INFINITY, allows_impossible: false };
/// More notes at once than this are a cluster, which no search makes possible.
const MAX_TOGETHER: usize = 16;
/// Overruling the hand network costs this, plus the network's log odds up to [`MAX_LOG_ODDS`].
const OVERRULE_COST: f32 = 7.0;
const MAX_LOG_ODDS: f32 = 20.0;

/// How many hypotheses the search keeps.
#[derive(Clone, Copy)]
struct BeamLimits {
    width: usize,
    /// A hypothesis that costs this much more than the best is dropped.
    cost_margin: f32,
    allows_impossible: bool,
}

/// One hand in a hypothesis. Hypotheses that differ only in the other hand share it, so its
/// candidates are computed once.
struct HandState {
    grip: Grip,
    /// The grip's [signature](Grip::signature), by which hypotheses are merged.
    signature: u64,
}

impl HandState {
    /// The state after this hand has played `strike`.
    fn after(&self, reach: Reach, strike: &Strike, assignment: Assignment) -> Arc<Self> {
        let mut grip = self.grip;
        if let Some(substitution) = assignment.substitution {
            grip.substitute(substitution);
        }
        grip.strike(reach, &strike.for_hand(assignment.hand), assignment.finger, |_, _| ());
        Arc::new(Self { signature: grip.signature(strike.chord_s), grip })
    }
}

/// One way to play the notes so far.
#[derive(Clone)]
struct GripHypothesis {
    hands: PerHand<Arc<HandState>>,
    /// The cost above that of the best hypothesis.
    cost: f32,
    /// Whether it plays the current chord in a way that no hand can.
    is_impossible: bool,
    node: NodeId,
}

/// A way to play the current note from one [`HandState`].
struct Candidate {
    assignment: Assignment,
    cost: f32,
    /// The state that it leads to, which is computed when a hypothesis first needs it.
    next_state: Option<Arc<HandState>>,
}

/// A hypothesis of the beam together with one of its candidates, both by index.
struct Extension {
    /// The total cost of both.
    cost: f32,
    hypothesis: usize,
    candidate: usize,
}

/// The beam search over one list of notes.
#[derive(Default)]
pub struct Arbiter {
    /// The number of notes that have been searched.
    pub done: usize,
    /// The hypotheses, cheapest first.
    beam: Vec<GripHypothesis>,
    backpointers: Backpointers<Assignment>,
    // The remaining fields are buffers for one note, which are kept to save allocations.
    next_beam: Vec<GripHypothesis>,
    candidates: Vec<Candidate>,
    extensions: Vec<Extension>,
    /// For each hypothesis, the indices of its candidates for the hand that is being tried.
    candidate_ranges: Vec<Range<usize>>,
}

impl Arbiter {
    /// A search that starts from the `grips` that the past notes have left.
    pub fn new(grips: &PerHand<Grip>) -> Self {
        let hands = PerHand::from_fn(|hand| Arc::new(HandState { grip: grips[hand], signature: 0 }));
        Self { beam: vec![GripHypothesis { hands, cost: 0.0, is_impossible: false, node: 0 }], ..Self::default() }
    }

    /// The best hypothesis's assignment for each note that has been searched.
    pub fn assignments(&self) -> impl Iterator<Item = Assignment> {
        self.backpointers.best_choices()
    }

    /// Searches the next notes that are struck together. Every call must get the same `notes`.
    ///
    /// The narrow beam may drop the only possible way to play a chord before its last note shows that
    /// the others fail. The chord is then searched again, with a wide beam of possible ways only.
    pub fn step(&mut self, reach: Reach, notes: &[NoteScores], window: LookAheadWindow) {
        let remaining = &notes[self.done..];
        let chord = &remaining[..count_struck_together(remaining)];
        for hypothesis in &mut self.beam {
            hypothesis.is_impossible = false;
        }
        let beam_before = (chord.len() > 1).then(|| self.beam.clone());
        self.search(reach, chord, window, NARROW_BEAM);
        if let Some(mut beam_before) = beam_before
            && self.beam[0].is_impossible
            && chord.len() <= MAX_TOGETHER
        {
            beam_before.truncate(1);
            let narrow_result = std::mem::replace(&mut self.beam, beam_before);
            self.search(reach, chord, window, WIDE_BEAM);
            if self.beam.is_empty() {
                self.beam = narrow_result;
            }
            self.beam.truncate(NARROW_BEAM.width);
        }
        self.done += chord.len();
        self.backpointers.set_best(self.beam[0].node, self.done);
    }

    /// Extends the beam through `notes`. It may end empty if the `limits` forbid the impossible.
    fn search(&mut self, reach: Reach, notes: &[NoteScores], window: LookAheadWindow, limits: BeamLimits) {
        for scores in notes {
            // A finger is only recalled from a note that has stayed in this note's predicted hand.
            let pending_finger = |earlier: usize| {
                let assignment = self.backpointers.best_choice(earlier)?;
                (assignment.hand == scores.predicted.hand).then_some(assignment.finger)
            };
            let recalled = scores.recall.and_then(|recall| recall.resolve(pending_finger));
            let min_cost = self.list_extensions(scores, &CostModel::new(reach, scores, recalled, window), limits);
            self.keep_best_extensions(reach, &scores.strike, min_cost, limits);
        }
    }

    /// Fills `candidates` and `extensions` for one note, and returns the lowest cost. It skips the
    /// extensions that are already known to be outside the beam.
    fn list_extensions(&mut self, scores: &NoteScores, costs: &CostModel, limits: BeamLimits) -> f32 {
        let Self { beam, candidates, extensions, candidate_ranges, .. } = self;
        let predicted = scores.predicted;
        let hand_count = if scores.strike.fixed_hand().is_some() { 1 } else { 2 };
        let mut min_cost = f32::INFINITY;
        for hand in [predicted.hand, predicted.hand.other()].into_iter().take(hand_count) {
            let overrule_cost =
                if hand == predicted.hand { 0.0 } else { OVERRULE_COST + predicted.log_odds.clamp(0.0, MAX_LOG_ODDS) };
            candidate_ranges.clear();
            for (index, hypothesis) in beam.iter().enumerate() {
                if hypothesis.cost + overrule_cost >= min_cost + limits.cost_margin {
                    break;
                }
                let state = &hypothesis.hands[hand];
                let range = match beam[..index].iter().position(|other| Arc::ptr_eq(&other.hands[hand], state)) {
                    Some(sharer) => candidate_ranges[sharer].clone(),
                    None => {
                        let start = candidates.len();
                        costs.candidates(hand, &state.grip, |assignment, cost| {
                            if limits.allows_impossible || cost < IMPOSSIBLE_COST {
                                candidates.push(Candidate { assignment, cost, next_state: None });
                            }
                        });
                        start..candidates.len()
                    }
                };
                let helping_cost = costs.helping_cost(hand, &hypothesis.hands[hand.other()].grip);
                if limits.allows_impossible || helping_cost < IMPOSSIBLE_COST {
                    for candidate in range.clone() {
                        let cost = hypothesis.cost + overrule_cost + helping_cost + candidates[candidate].cost;
                        min_cost = min_cost.min(cost);
                        if cost < min_cost + limits.cost_margin {
                            extensions.push(Extension { cost, hypothesis: index, candidate });
                        }
                    }
                }
                candidate_ranges.push(range);
            }
        }
        min_cost
    }

    /// Replaces the beam with the cheapest extensions that lead to different grips.
    fn keep_best_extensions(&mut self, reach: Reach, strike: &Strike, min_cost: f32, limits: BeamLimits) {
        self.extensions.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        for extension in self.extensions.drain(..).take_while(|next| next.cost < min_cost + limits.cost_margin) {
            let parent = &self.beam[extension.hypothesis];
            let Candidate { assignment, cost, next_state } = &mut self.candidates[extension.candidate];
            let hand = assignment.hand;
            let playing = next_state.get_or_insert_with(|| parent.hands[hand].after(reach, strike, *assignment));
            let other = &parent.hands[hand.other()];
            let has_same_grips = |kept: &GripHypothesis| {
                kept.hands[hand].signature == playing.signature && kept.hands[hand.other()].signature == other.signature
            };
            if self.next_beam.iter().any(has_same_grips) {
                continue;
            }
            self.next_beam.push(GripHypothesis {
                hands: PerHand::from_fn(|each| Arc::clone(if each == hand { playing } else { other })),
                cost: extension.cost - min_cost,
                is_impossible: parent.is_impossible || *cost >= IMPOSSIBLE_COST,
                node: self.backpointers.push(parent.node, *assignment),
            });
            if self.next_beam.len() == limits.width {
                break;
            }
        }
        std::mem::swap(&mut self.beam, &mut self.next_beam);
        self.next_beam.clear();
        self.candidates.clear();
    }
}

/// The number of notes in the first chord, and in the chords that follow too closely to be struck apart.
fn count_struck_together(notes: &[NoteScores]) -> usize {
    let mut count = 0;
    let mut latest_s = f64::INFINITY;
    for chord in notes.chunk_by(|a, b| a.strike.same_chord(&b.strike)) {
        let onsets_s = chord.iter().map(|scores| scores.strike.onset_s);
        let is_apart = onsets_s.clone().all(|onset_s| onset_s - latest_s > CHORD_S);
        if count > 0 && (is_apart || count + chord.len() > MAX_TOGETHER) {
            break;
        }
        count += chord.len();
        latest_s = onsets_s.fold(f64::MIN, f64::max);
    }
    count
}
