//! Opinions on the hand for each note.
//!
//! The network judges one note at a time, from the music around it and from what each hand has
//! played so far. A narrow beam keeps the doubtful readings open, so a later note can settle them.

mod surroundings;

pub use surroundings::{History, describe_hands, describe_music, echoes, input_count};

use super::features::Features;
use super::network::{Network, Scratch};
use super::strike::{Sight, Strike};
use crate::piano::{CHORD_S, Finger, Hand, Reach};

/// Readings that agree on this many of the latest notes are one reading from here on.
const MERGE_NOTES: u32 = 10;
/// What it costs a reading to give one hand more than it can strike at once, in nats.
const OVERLOAD_COST: f32 = 9.0;
/// The search keeps this many readings, within this many nats of the best. More gain nothing.
const BEAM_WIDTH: usize = 3;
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
    /// Where its latest opinion is in the trail.
    node: usize,
}

/// An opinion on each of `strikes[first..]`. The notes before have their hands fixed.
pub fn opinions(network: &Network, reach: Reach, strikes: &[Strike], first: usize, sight: Sight) -> Vec<Opinion> {
    let (mut features, mut scratch, mut music) = (Features::default(), Scratch::default(), Vec::new());
    let mut trail: Vec<(usize, Opinion)> = Vec::new();
    let mut beam = vec![Reading { history: History::of(&strikes[..first]), cost: 0.0, node: 0 }];
    let mut offers: Vec<(Reading, Opinion)> = Vec::new();

    for (index, strike) in strikes.iter().enumerate().skip(first) {
        let fixed = strike.fixed_hand();
        // A fixed hand is evidence for or against the open readings, if there are several.
        let asks = fixed.is_none() || beam.len() > 1;
        let echoes = asks.then(|| echoes(strikes, index));
        if asks {
            describe_music(strikes, index, sight, false, &mut features);
            network.layers[0].apply(&features.inputs, &mut music);
        }
        let hands_at = features.end();
        for reading in &beam {
            let mut rightness = 0.0;
            if let Some(echoes) = echoes {
                features.restart(hands_at);
                describe_hands(strikes, index, echoes, reading.history, sight, &mut features);
                rightness = network.resume(&music, &features.inputs, &mut scratch)[0];
            }
            for hand in Hand::BOTH.into_iter().filter(|&hand| fixed.is_none_or(|f| f == hand)) {
                let margin = rightness * hand.outward();
                let overload = asks && is_overloaded(reach, strikes, index, reading.history, hand);
                let cost = reading.cost + softplus(-margin) + f32::from(overload) * OVERLOAD_COST;
                let margin = if fixed.is_some() { f32::INFINITY } else { margin };
                let history = reading.history.then(hand);
                offers.push((Reading { history, cost, ..*reading }, Opinion { hand, margin }));
            }
        }
        offers.sort_by(|a, b| a.0.cost.total_cmp(&b.0.cost));
        let least = offers[0].0.cost;
        beam.clear();
        for (offer, opinion) in offers.drain(..) {
            let is_new = !beam.iter().any(|kept| kept.history.agrees(offer.history, MERGE_NOTES));
            if beam.is_empty() || (is_new && beam.len() < BEAM_WIDTH && offer.cost < least + BEAM_COST) {
                trail.push((offer.node, opinion));
                beam.push(Reading { cost: offer.cost - least, node: trail.len() - 1, ..offer });
            }
        }
    }
    super::arbiter::retrace(&trail, beam[0].node, strikes.len() - first)
}

fn softplus(x: f32) -> f32 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// Whether `hand` could not strike this note together with those that it already has.
fn is_overloaded(reach: Reach, strikes: &[Strike], index: usize, history: History, hand: Hand) -> bool {
    let note = &strikes[index];
    let widest_mm = reach.range_mm(Finger::Thumb, Finger::Little).1;
    let together = history.notes_of(hand, &strikes[..index]).take(6);
    let together = together.filter(|other| (other.onset_s - note.onset_s).abs() <= CHORD_S);
    together
        .enumerate()
        .any(|(count, other)| count >= 5 || (other.key.centre_mm() - note.key.centre_mm()).abs() > widest_mm)
}
