//! A beam search over the hand network's scores.
//!
//! The network's inputs include the hands of the earlier notes, so each hypothesis needs a run of its
//! own. The inputs that describe the music are the same for all, and are summed only once.

use super::history::HandHistory;
use super::inputs::{Orientation, encode_hands, encode_music, find_repeats};
use crate::fingering::backpointers::{Backpointers, NodeId};
use crate::fingering::features::Features;
use crate::fingering::look_ahead::LookAheadWindow;
use crate::fingering::memory::{Recall, Recalled};
use crate::fingering::network::{Network, Scratch};
use crate::fingering::scorer::HandPrediction;
use crate::fingering::strike::Strike;
use crate::piano::{CHORD_S, Hand, Reach};

/// Hypotheses that agree on this many of the latest notes are merged into the cheaper one.
const MERGE_NOTES: u32 = 10;
/// The cost of giving one hand more than it can strike at once, in nats.
const OVERLOAD_COST: f32 = 9.0;
/// In a passage that is surely a repeat, the log odds of a note's earlier hand rise by this much.
const RECALL_LOG_ODDS: f32 = 6.0;
/// In such a passage, the network's log odds are reduced by this share.
const RECALL_DISCOUNT: f32 = 0.5;
/// The search keeps this many hypotheses, within this many nats of the best. More gain nothing.
const BEAM_WIDTH: usize = 2;
const BEAM_COST_MARGIN: f32 = 3.0;

/// One choice of hands for the notes so far.
#[derive(Clone, Copy)]
struct HandHypothesis {
    history: HandHistory,
    /// The cost above that of the best hypothesis, in nats.
    cost: f32,
    node: NodeId,
}

/// A hypothesis with one more note, before the beam is pruned.
struct HandExtension {
    history: HandHistory,
    cost: f32,
    parent: NodeId,
    prediction: HandPrediction,
}

/// The search for the hands of the pending notes, which follow past notes whose hands are fixed.
#[derive(Default)]
pub struct HandSearch {
    first_pending: usize,
    /// The number of pending notes that have been searched.
    pub done: usize,
    /// The hypotheses, cheapest first.
    beam: Vec<HandHypothesis>,
    backpointers: Backpointers<HandPrediction>,
    // The remaining fields are buffers for one note, which are kept to save allocations.
    extensions: Vec<HandExtension>,
    features: Features,
    scratch: Scratch,
    /// Each network's first-layer sums for the inputs that describe the music.
    music_sums: Vec<Vec<f32>>,
}

impl HandSearch {
    pub fn new(past: &[Strike]) -> Self {
        let start = HandHypothesis { history: HandHistory::of(past), cost: 0.0, node: 0 };
        Self { first_pending: past.len(), beam: vec![start], ..Self::default() }
    }

    /// The best hypothesis's hand for each note that has been searched.
    pub fn predictions(&self) -> Vec<HandPrediction> {
        self.backpointers.best_choices().collect()
    }

    /// Searches the next pending note. `strikes` are the past notes followed by the pending ones.
    pub fn step(
        &mut self,
        networks: &[Network],
        reach: Reach,
        strikes: &[Strike],
        recall: Option<Recall<Hand>>,
        window: LookAheadWindow,
    ) {
        let index = self.first_pending + self.done;
        let fixed = strikes[index].fixed_hand();
        // Even a fixed hand is scored if there are several hypotheses, since it is evidence between them.
        let needs_networks = fixed.is_none() || self.beam.len() > 1;
        let repeats = needs_networks.then(|| find_repeats(strikes, index));
        if needs_networks {
            encode_music(strikes, index, window, Orientation::Normal, &mut self.features);
            self.music_sums.resize(networks.len(), Vec::new());
            for (network, sums) in networks.iter().zip(&mut self.music_sums) {
                network.partial_sums(&self.features.inputs, sums, &mut self.scratch);
            }
        }
        let first_hand_input = self.features.end();
        let pending_hand = |earlier: usize| Some(self.backpointers.best_choice(earlier)?.hand);
        let recalled = recall.and_then(|recall| recall.resolve(pending_hand));
        for hypothesis in &self.beam {
            let mut right_log_odds = 0.0;
            if let Some(repeats) = repeats {
                self.features.restart(first_hand_input);
                encode_hands(strikes, index, repeats, hypothesis.history, window, &mut self.features);
                for (network, sums) in networks.iter().zip(&self.music_sums) {
                    let outputs = network.run_from(sums, &self.features.inputs, &mut self.scratch);
                    right_log_odds += outputs[0] / networks.len() as f32;
                }
            }
            if let Some(Recalled { choice: hand, weight }) = recalled {
                let weight = weight * weight;
                right_log_odds =
                    right_log_odds * (1.0 - RECALL_DISCOUNT * weight) + weight * RECALL_LOG_ODDS * hand.outward();
            }
            for hand in Hand::BOTH.into_iter().filter(|&hand| fixed.is_none_or(|fixed| fixed == hand)) {
                let log_odds = right_log_odds * hand.outward();
                let is_too_much = needs_networks && is_overloaded(reach, strikes, index, hypothesis.history, hand);
                self.extensions.push(HandExtension {
                    history: hypothesis.history.then(hand),
                    cost: hypothesis.cost + softplus(-log_odds) + f32::from(is_too_much) * OVERLOAD_COST,
                    parent: hypothesis.node,
                    prediction: HandPrediction {
                        hand,
                        log_odds: if fixed.is_some() { f32::INFINITY } else { log_odds },
                    },
                });
            }
        }
        self.keep_best_extensions();
        self.done += 1;
        self.backpointers.set_best(self.beam[0].node, self.done);
    }

    /// Replaces the beam with the cheapest extensions that differ in their latest notes.
    fn keep_best_extensions(&mut self) {
        self.extensions.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let min_cost = self.extensions[0].cost;
        self.beam.clear();
        for HandExtension { history, cost, parent, prediction } in self.extensions.drain(..) {
            let is_new = !self.beam.iter().any(|kept| kept.history.agrees(history, MERGE_NOTES));
            if self.beam.is_empty() || (is_new && self.beam.len() < BEAM_WIDTH && cost < min_cost + BEAM_COST_MARGIN) {
                let node = self.backpointers.push(parent, prediction);
                self.beam.push(HandHypothesis { history, cost: cost - min_cost, node });
            }
        }
    }
}

/// `ln(1 + e^x)`, without overflow. For `x = -log_odds` it is the negative log of the probability.
fn softplus(x: f32) -> f32 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// Whether `strikes[index]` is too far from the keys that `hand` strikes at the same time, or would be
/// its seventh. Six are possible, since the thumb can take two.
fn is_overloaded(reach: Reach, strikes: &[Strike], index: usize, history: HandHistory, hand: Hand) -> bool {
    let note = &strikes[index];
    let widest_mm = reach.widest_mm();
    let latest = history.notes_of(hand, &strikes[..index]).take(6);
    let simultaneous = latest.filter(|other| (other.onset_s - note.onset_s).abs() <= CHORD_S);
    simultaneous
        .enumerate()
        .any(|(count, other)| count >= 5 || (other.key.centre_mm() - note.key.centre_mm()).abs() > widest_mm)
}
