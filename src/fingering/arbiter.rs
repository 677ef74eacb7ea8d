//! The last word on hand and finger: a beam search for the best-liked choices that can be played.

use super::costs::Hearing;
use super::fingers::chain::Pairs;
use super::grip::Grip;
use super::hands;
use super::strike::{Sight, Strike};
use crate::piano::{Finger, Hand, PerHand, Reach};

/// The search keeps this many readings, and none that costs this much more than the best.
const BEAM_WIDTH: usize = 10;
const BEAM_COST: f32 = 9.0;
/// Overruling the hand network costs this, on top of its own odds.
const SWITCH_COST: f32 = 3.5;

/// A note, and what the networks think of it.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub strike: Strike,
    pub hand: hands::Opinion,
    /// For that hand: the probability of each finger of the note `after` with each of this one.
    pub pairs: Pairs,
    pub after: Option<usize>,
    /// Whether a later note of that hand is struck together with this one.
    pub accompanied: bool,
    /// Whether that hand's next note has been heard.
    pub followed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ruling {
    pub hand: Hand,
    pub finger: Finger,
    /// A silent change, from one finger to another, that comes first.
    pub handover: Option<(Finger, Finger)>,
}

#[derive(Clone, Copy)]
struct Reading {
    grips: PerHand<Grip>,
    signatures: PerHand<u64>,
    cost: f32,
    node: usize,
}

struct Offer {
    cost: f32,
    reading: usize,
    ruling: Ruling,
}

/// A ruling on each case, in order, starting from `grips`.
pub fn decide(reach: Reach, grips: &PerHand<Grip>, cases: &[Case], sight: Sight) -> Vec<Ruling> {
    let mut trail: Vec<(usize, Ruling)> = Vec::new();
    let mut beam = vec![Reading { grips: *grips, signatures: PerHand::default(), cost: 0.0, node: 0 }];
    let (mut next, mut offers) = (Vec::<Reading>::new(), Vec::new());

    for case in cases {
        let hearing = Hearing::new(reach, case, sight);
        let liked = case.hand.hand;
        let switch_cost = SWITCH_COST + case.hand.margin.max(0.0);
        let mut least = f32::INFINITY;
        for (hand, toll) in [(liked, 0.0), (liked.other(), switch_cost)] {
            for (index, reading) in beam.iter().enumerate() {
                if reading.cost + toll < least + BEAM_COST {
                    hearing.options(hand, &reading.grips[hand], |ruling, cost| {
                        let cost = reading.cost + toll + cost;
                        least = least.min(cost);
                        if cost < least + BEAM_COST {
                            offers.push(Offer { cost, reading: index, ruling });
                        }
                    });
                }
            }
        }
        offers.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        for offer in offers.drain(..).take_while(|offer| offer.cost < least + BEAM_COST) {
            let (mut reading, hand) = (beam[offer.reading], offer.ruling.hand);
            let grip = &mut reading.grips[hand];
            if let Some((from, to)) = offer.ruling.handover {
                grip.hand_over(from, to);
            }
            grip.strike(reach, &case.strike.step(hand), offer.ruling.finger, |_, _| ());
            reading.signatures[hand] = grip.signature(case.strike.chord_s);
            if !next.iter().any(|kept| kept.signatures == reading.signatures) {
                trail.push((reading.node, offer.ruling));
                next.push(Reading { cost: offer.cost - least, node: trail.len() - 1, ..reading });
                if next.len() == BEAM_WIDTH {
                    break;
                }
            }
        }
        std::mem::swap(&mut beam, &mut next);
        next.clear();
    }
    retrace(&trail, beam[0].node, cases.len())
}

/// The last `count` values on the way to `node`, in a trail where each names the node before it.
pub fn retrace<T: Copy>(trail: &[(usize, T)], mut node: usize, count: usize) -> Vec<T> {
    let step_back = |_| {
        let (before, value) = trail[node];
        node = before;
        value
    };
    let mut path: Vec<T> = (0..count).map(step_back).collect();
    path.reverse();
    path
}
