//! The last word on hand and finger: a beam search for the best-liked choices that can be played.

use std::ops::Range;
use std::sync::Arc;

use super::costs::Hearing;
use super::fingers::chain::Pairs;
use super::grip::Grip;
use super::hands;
use super::letting_go::IMPOSSIBLE_COST;
use super::memory::{Recall, Source};
use super::strike::{Sight, Strike};
use super::trail::{Node, Trail};
use crate::piano::{CHORD_S, Finger, Hand, PerHand, Reach};

const USUAL_LIMITS: Limits = Limits { width: 10, cost: 9.0, allows_impossible: true };
const EXHAUSTIVE_LIMITS: Limits = Limits { width: 160, cost: f32::INFINITY, allows_impossible: false };
/// More notes at once than this are a cluster, which no search makes possible.
const MAX_TOGETHER: usize = 16;
/// Overruling the hand network costs this, on top of its own odds up to a limit.
const SWITCH_COST: f32 = 7.0;
const MAX_MARGIN: f32 = 20.0;

/// A note, and what the networks think of it.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub strike: Strike,
    pub hand: hands::Opinion,
    /// For that hand: the probability of each finger of the note `after` with each of this one.
    pub pairs: Pairs,
    pub after: Option<usize>,
    /// The finger that it had when the passage was played before. A pending source is a case's index.
    pub recall: Option<Recall<Finger>>,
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
    fn after(&self, reach: Reach, strike: &Strike, ruling: Ruling) -> Arc<Self> {
        let mut grip = self.grip;
        if let Some((from, to)) = ruling.handover {
            grip.hand_over(from, to);
        }
        grip.strike(reach, &strike.step(ruling.hand), ruling.finger, |_, _, _| ());
        Arc::new(Self { signature: grip.signature(strike.chord_s), grip })
    }
}

#[derive(Clone)]
struct Reading {
    positions: PerHand<Arc<Position>>,
    cost: f32,
    /// Whether it has done, in the notes at hand, what a hand cannot.
    is_impossible: bool,
    node: Node,
}

/// A way to play the note from one position, and where it leads once a reading has taken it.
struct Way {
    ruling: Ruling,
    cost: f32,
    position: Option<Arc<Position>>,
}

struct Offer {
    cost: f32,
    reading: usize,
    way: usize,
}

/// The search keeps `width` readings, and none that costs `cost` more than the best.
#[derive(Clone, Copy)]
struct Limits {
    width: usize,
    cost: f32,
    allows_impossible: bool,
}

pub struct Search {
    done: usize,
    beam: Vec<Reading>,
    trail: Trail<Ruling>,
    next: Vec<Reading>,
    ways: Vec<Way>,
    offers: Vec<Offer>,
    /// For each reading, its ways with the hand at hand.
    spans: Vec<Range<usize>>,
}

impl Search {
    pub fn new(grips: &PerHand<Grip>) -> Self {
        let positions = PerHand::from_fn(|hand| Arc::new(Position { grip: grips[hand], signature: 0 }));
        let beam = vec![Reading { positions, cost: 0.0, is_impossible: false, node: 0 }];
        let (next, ways, offers, spans) = Default::default();
        Self { done: 0, beam, trail: Trail::new(), next, ways, offers, spans }
    }

    /// How many cases have a ruling.
    pub fn done(&self) -> usize {
        self.done
    }

    pub fn rulings(&self) -> impl Iterator<Item = Ruling> {
        self.trail.choices()
    }

    /// Rules on the next cases that are struck together.
    ///
    /// The narrow beam may drop the only possible way to play a chord before its last note shows that
    /// the others fail. The chord is then searched again, through all ways that are possible.
    pub fn step(&mut self, reach: Reach, cases: &[Case], sight: Sight) {
        let together = &cases[self.done..][..struck_together(&cases[self.done..])];
        self.beam.iter_mut().for_each(|reading| reading.is_impossible = false);
        let start = (together.len() > 1).then(|| self.beam.clone());
        self.extend(reach, together, sight, USUAL_LIMITS);
        if let Some(mut start) = start.filter(|_| self.beam[0].is_impossible && together.len() <= MAX_TOGETHER) {
            start.truncate(1);
            let fallback = std::mem::replace(&mut self.beam, start);
            if !self.extend(reach, together, sight, EXHAUSTIVE_LIMITS) {
                self.beam = fallback;
            }
            self.beam.truncate(USUAL_LIMITS.width);
        }
        self.done += together.len();
        self.trail.prefer(self.beam[0].node, self.done);
    }

    /// Takes the beam through `cases`, and says whether any reading is left.
    fn extend(&mut self, reach: Reach, cases: &[Case], sight: Sight, limits: Limits) -> bool {
        for case in cases {
            let recalled = case.recall.and_then(|recall| match recall.source {
                Source::Known(finger) => Some((finger, recall.weight)),
                Source::Pending(earlier) => {
                    let ruling = self.trail.choice(earlier).filter(|ruling| ruling.hand == case.hand.hand)?;
                    Some((ruling.finger, recall.weight))
                }
            });
            let least = self.gather(case, &Hearing::new(reach, case, recalled, sight), limits);
            self.offers.sort_by(|a, b| a.cost.total_cmp(&b.cost));
            for offer in self.offers.drain(..).take_while(|offer| offer.cost < least + limits.cost) {
                let (reading, Way { ruling, cost, position }) = (&self.beam[offer.reading], &mut self.ways[offer.way]);
                let own =
                    position.get_or_insert_with(|| reading.positions[ruling.hand].after(reach, &case.strike, *ruling));
                let other = &reading.positions[ruling.hand.other()];
                let is_alike = |kept: &Reading| {
                    kept.positions[ruling.hand].signature == own.signature
                        && kept.positions[ruling.hand.other()].signature == other.signature
                };
                if self.next.iter().any(is_alike) {
                    continue;
                }
                self.next.push(Reading {
                    positions: PerHand::from_fn(|hand| Arc::clone(if hand == ruling.hand { own } else { other })),
                    cost: offer.cost - least,
                    is_impossible: reading.is_impossible || *cost >= IMPOSSIBLE_COST,
                    node: self.trail.push(reading.node, *ruling),
                });
                if self.next.len() == limits.width {
                    break;
                }
            }
            std::mem::swap(&mut self.beam, &mut self.next);
            self.next.clear();
            self.ways.clear();
        }
        !self.beam.is_empty()
    }

    /// Lists the ways on from the beam, offers the cheap ones, and returns the least cost.
    fn gather(&mut self, case: &Case, hearing: &Hearing, limits: Limits) -> f32 {
        let Self { beam, ways, offers, spans, .. } = self;
        let (liked, mut least) = (case.hand.hand, f32::INFINITY);
        let is_fixed = case.strike.fixed_hand().is_some();
        for hand in [liked, liked.other()].into_iter().take(if is_fixed { 1 } else { 2 }) {
            let toll = if hand == liked { 0.0 } else { SWITCH_COST + case.hand.margin.clamp(0.0, MAX_MARGIN) };
            spans.clear();
            for (index, reading) in beam.iter().enumerate() {
                if reading.cost + toll >= least + limits.cost {
                    break;
                }
                let position = &reading.positions[hand];
                let span = match beam[..index].iter().position(|other| Arc::ptr_eq(&other.positions[hand], position)) {
                    Some(twin) => spans[twin].clone(),
                    None => {
                        let start = ways.len();
                        hearing.options(hand, &position.grip, |ruling, cost| {
                            if limits.allows_impossible || cost < IMPOSSIBLE_COST {
                                ways.push(Way { ruling, cost, position: None });
                            }
                        });
                        start..ways.len()
                    }
                };
                let helping = hearing.helping(hand, &reading.positions[hand.other()].grip);
                for way in span.clone().filter(|_| limits.allows_impossible || helping < IMPOSSIBLE_COST) {
                    let cost = reading.cost + toll + helping + ways[way].cost;
                    least = least.min(cost);
                    if cost < least + limits.cost {
                        offers.push(Offer { cost, reading: index, way });
                    }
                }
                spans.push(span);
            }
        }
        least
    }
}

/// How many of the first cases are one chord, with the chords that follow it too closely to be apart.
fn struck_together(cases: &[Case]) -> usize {
    let (mut count, mut latest_s) = (0, f64::INFINITY);
    for chord in cases.chunk_by(|a, b| a.strike.same_chord(&b.strike)) {
        let onsets_s = chord.iter().map(|case| case.strike.onset_s);
        let is_apart = onsets_s.clone().all(|onset_s| onset_s - latest_s > CHORD_S);
        if count > 0 && (is_apart || count + chord.len() > MAX_TOGETHER) {
            break;
        }
        (count, latest_s) = (count + chord.len(), onsets_s.fold(f64::MIN, f64::max));
    }
    count
}
