//! Opinions on the hand for each note.
//!
//! The network judges one note at a time, from the music around it and from what each hand has
//! played so far. A narrow beam keeps the doubtful readings open, so a later note can settle them.

mod register;
mod sharing;
mod surroundings;

pub use sharing::share;
pub use surroundings::{History, describe_hands, describe_music, echoes, input_count};

use super::features::Features;
use super::memory::{Recall, Source};
use super::network::{Network, Scratch};
use super::strike::{Sight, Strike};
use super::trail::{Node, Trail};
use crate::piano::{CHORD_S, Hand, Reach};

/// The inputs that a model of format 1 has.
pub const FORMAT_1_INPUTS: usize = 1582;
/// Readings that agree on this many of the latest notes are one reading from here on.
const MERGE_NOTES: u32 = 10;
/// What it costs a reading to give one hand more than it can strike at once, in nats.
const OVERLOAD_COST: f32 = 9.0;
/// In a passage that has surely been played before, the hand that had a note gains this much, and the
/// networks lose this share of their say.
const RECALL_NATS: f32 = 6.0;
const RECALL_DISCOUNT: f32 = 0.5;
/// The search keeps this many readings, within this many nats of the best. More gain nothing.
const BEAM_WIDTH: usize = 2;
const BEAM_COST: f32 = 3.0;

#[derive(Clone, Copy, Debug)]
pub struct Opinion {
    pub hand: Hand,
    /// The log of the odds of this hand against the other. Infinite if the hand is fixed.
    pub margin: f32,
}

#[derive(Clone, Copy)]
struct Reading {
    history: History,
    cost: f32,
    node: Node,
}

/// The search for the hands of the notes that follow some whose hands are fixed.
pub struct Search {
    first: usize,
    done: usize,
    beam: Vec<Reading>,
    trail: Trail<Opinion>,
    offers: Vec<(Reading, Opinion)>,
    features: Features,
    scratch: Scratch,
    /// Each network's first-layer sums for the inputs that all readings share.
    music: Vec<Vec<f32>>,
}

impl Search {
    pub fn new(past: &[Strike]) -> Self {
        let beam = vec![Reading { history: History::of(past), cost: 0.0, node: 0 }];
        let (offers, features, scratch, music) = Default::default();
        Self { first: past.len(), done: 0, beam, trail: Trail::new(), offers, features, scratch, music }
    }

    /// How many notes have been judged.
    pub fn done(&self) -> usize {
        self.done
    }

    pub fn opinions(&self) -> Vec<Opinion> {
        self.trail.choices().collect()
    }

    /// Judges the next note of `strikes`, which begin with the past.
    pub fn step(
        &mut self,
        networks: &[Network],
        reach: Reach,
        strikes: &[Strike],
        recall: Option<Recall<Hand>>,
        sight: Sight,
    ) {
        let index = self.first + self.done;
        let fixed = strikes[index].fixed_hand();
        // A fixed hand is evidence for or against the open readings, if there are several.
        let asks = fixed.is_none() || self.beam.len() > 1;
        let echoes = asks.then(|| echoes(strikes, index));
        if asks {
            describe_music(strikes, index, sight, false, &mut self.features);
            self.music.resize(networks.len(), Vec::new());
            for (network, music) in networks.iter().zip(&mut self.music) {
                network.begin(&self.features.inputs, music, &mut self.scratch);
            }
        }
        let hands_at = self.features.end();
        let recalled = recall.and_then(|recall| match recall.source {
            Source::Known(hand) => Some((hand, recall.weight)),
            Source::Pending(earlier) => Some((self.trail.choice(earlier)?.hand, recall.weight)),
        });
        for reading in &self.beam {
            let mut rightness = 0.0;
            if let Some(echoes) = echoes {
                self.features.restart(hands_at);
                describe_hands(strikes, index, echoes, reading.history, sight, &mut self.features);
                for (network, music) in networks.iter().zip(&self.music) {
                    rightness +=
                        network.resume(music, &self.features.inputs, &mut self.scratch)[0] / networks.len() as f32;
                }
            }
            if let Some((hand, weight)) = recalled {
                let weight = weight * weight;
                rightness = rightness * (1.0 - RECALL_DISCOUNT * weight) + weight * RECALL_NATS * hand.outward();
            }
            for hand in Hand::BOTH.into_iter().filter(|&hand| fixed.is_none_or(|f| f == hand)) {
                let margin = rightness * hand.outward();
                let overload = asks && is_overloaded(reach, strikes, index, reading.history, hand);
                let cost = reading.cost + softplus(-margin) + f32::from(overload) * OVERLOAD_COST;
                let margin = if fixed.is_some() { f32::INFINITY } else { margin };
                let history = reading.history.then(hand);
                self.offers.push((Reading { history, cost, ..*reading }, Opinion { hand, margin }));
            }
        }
        self.keep_best_offers();
    }

    fn keep_best_offers(&mut self) {
        self.offers.sort_by(|a, b| a.0.cost.total_cmp(&b.0.cost));
        let least = self.offers[0].0.cost;
        self.beam.clear();
        for (offer, opinion) in self.offers.drain(..) {
            let is_new = !self.beam.iter().any(|kept| kept.history.agrees(offer.history, MERGE_NOTES));
            if self.beam.is_empty() || (is_new && self.beam.len() < BEAM_WIDTH && offer.cost < least + BEAM_COST) {
                self.beam.push(Reading {
                    cost: offer.cost - least,
                    node: self.trail.push(offer.node, opinion),
                    ..offer
                });
            }
        }
        self.done += 1;
        self.trail.prefer(self.beam[0].node, self.done);
    }
}

fn softplus(x: f32) -> f32 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// Whether `hand` could not strike this note together with those that it already has.
fn is_overloaded(reach: Reach, strikes: &[Strike], index: usize, history: History, hand: Hand) -> bool {
    let note = &strikes[index];
    let widest_mm = reach.widest_mm();
    let together = history.notes_of(hand, &strikes[..index]).take(6);
    let together = together.filter(|other| (other.onset_s - note.onset_s).abs() <= CHORD_S);
    together
        .enumerate()
        .any(|(count, other)| count >= 5 || (other.key.centre_mm() - note.key.centre_mm()).abs() > widest_mm)
}
