//! The last word on hand and finger: a beam search for the best-liked choices that can be played.

use std::ops::Range;
use std::rc::Rc;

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

/// One hand in a reading. Readings that differ only in the other hand share it, and the work on it.
struct Position {
    grip: Grip,
    signature: u64,
}

impl Position {
    fn after(&self, reach: Reach, strike: &Strike, ruling: Ruling) -> Rc<Self> {
        let mut grip = self.grip;
        if let Some((from, to)) = ruling.handover {
            grip.hand_over(from, to);
        }
        grip.strike(reach, &strike.step(ruling.hand), ruling.finger, |_, _| ());
        Rc::new(Self { signature: grip.signature(strike.chord_s), grip })
    }
}

struct Reading {
    positions: PerHand<Rc<Position>>,
    cost: f32,
    node: usize,
}

/// A way to play the note from one position, and where it leads once a reading has taken it.
struct Way {
    ruling: Ruling,
    cost: f32,
    position: Option<Rc<Position>>,
}

struct Offer {
    cost: f32,
    reading: usize,
    way: usize,
}

/// A ruling on each case, in order, starting from `grips`.
pub fn decide(reach: Reach, grips: &PerHand<Grip>, cases: &[Case], sight: Sight) -> Vec<Ruling> {
    let mut trail: Vec<(usize, Ruling)> = Vec::with_capacity(BEAM_WIDTH * cases.len());
    let positions = PerHand::from_fn(|hand| Rc::new(Position { grip: grips[hand], signature: 0 }));
    let mut beam = vec![Reading { positions, cost: 0.0, node: 0 }];
    let (mut next, mut ways, mut offers) = (Vec::<Reading>::with_capacity(BEAM_WIDTH), Vec::new(), Vec::new());

    for case in cases {
        let least = gather(&beam, case, &Hearing::new(reach, case, sight), &mut ways, &mut offers);
        offers.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        for offer in offers.drain(..).take_while(|offer| offer.cost < least + BEAM_COST) {
            let (reading, Way { ruling, position, .. }) = (&beam[offer.reading], &mut ways[offer.way]);
            let mut positions = reading.positions.clone();
            let own = &mut positions[ruling.hand];
            *own = Rc::clone(position.get_or_insert_with(|| own.after(reach, &case.strike, *ruling)));
            let is_alike =
                |kept: &Reading| Hand::BOTH.iter().all(|&h| kept.positions[h].signature == positions[h].signature);
            if !next.iter().any(is_alike) {
                trail.push((reading.node, *ruling));
                next.push(Reading { positions, cost: offer.cost - least, node: trail.len() - 1 });
                if next.len() == BEAM_WIDTH {
                    break;
                }
            }
        }
        std::mem::swap(&mut beam, &mut next);
        next.clear();
        ways.clear();
    }
    retrace(&trail, beam[0].node, cases.len())
}

/// Lists the ways on from a `beam` that is in order of cost, offers the cheap ones, and returns the least cost.
fn gather(beam: &[Reading], case: &Case, hearing: &Hearing, ways: &mut Vec<Way>, offers: &mut Vec<Offer>) -> f32 {
    let (liked, mut least) = (case.hand.hand, f32::INFINITY);
    for (hand, toll) in [(liked, 0.0), (liked.other(), SWITCH_COST + case.hand.margin.max(0.0))] {
        let mut spans: [Range<usize>; BEAM_WIDTH] = Default::default();
        for (index, reading) in beam.iter().enumerate() {
            if reading.cost + toll >= least + BEAM_COST {
                break;
            }
            let position = &reading.positions[hand];
            spans[index] = match beam[..index].iter().position(|other| Rc::ptr_eq(&other.positions[hand], position)) {
                Some(twin) => spans[twin].clone(),
                None => {
                    let start = ways.len();
                    hearing
                        .options(hand, &position.grip, |ruling, cost| ways.push(Way { ruling, cost, position: None }));
                    start..ways.len()
                }
            };
            for way in spans[index].clone() {
                let cost = reading.cost + toll + ways[way].cost;
                least = least.min(cost);
                if cost < least + BEAM_COST {
                    offers.push(Offer { cost, reading: index, way });
                }
            }
        }
    }
    least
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
