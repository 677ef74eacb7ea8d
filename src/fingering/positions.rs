//! Reads the hand from given fingers, as a pupil does: a number and its key say where a hand lies, and the right
//! reading is the one in which the hands move least. That counts in a lone line, where the scorer can go only
//! by the register. Where two hands play, the scorer knows better.

use super::scorer::Excerpt;
use super::strike::Strike;
use crate::piano::{Finger, Hand, PerHand};

/// The costs of a reading, in nats. A hand that moves pays for each white key up to a limit, and a little beyond it.
const KEY_COST: f32 = 2.0;
const MAX_KEYS: f32 = 2.5;
const FAR_KEY_COST: f32 = 0.25;
/// Passing the thumb costs this instead. So does the first use of a hand, and going over to the other costs that.
const PASS_COST: f32 = 3.0;
const ENTRY_COST: f32 = 3.0;
const CHANGE_COST: f32 = 1.2;
/// Two fingers stretch by one white key, and with the thumb by three, at this cost for each.
const STRETCH_COST: f32 = 0.3;
/// A hand plays beyond the other.
const CROSSING_COST: f32 = 6.0;
/// A position is forgotten after this many notes without a number.
const MEMORY_NOTES: usize = 8;
/// The scorer's log odds count up to the first. A reading's count as the second.
const MAX_SCORER_LOG_ODDS: f32 = 0.5;
const READ_LOG_ODDS: f32 = 8.0;
const MAX_READINGS: usize = 12;
/// So many past notes are read again.
const PAST_NOTES: usize = 24;

/// A hand's latest numbered note.
#[derive(Clone, Copy, PartialEq)]
struct Position {
    index: usize,
    finger: Finger,
    /// The white key under the thumb, counted outward.
    thumb: f32,
}

impl Position {
    fn of(strikes: &[Strike], index: usize, hand: Hand) -> Option<Self> {
        let finger = strikes[index].finger?;
        Some(Self { index, finger, thumb: white_key(&strikes[index], hand) - finger.index() as f32 })
    }

    fn cost_of_move(self, next: Self) -> f32 {
        // A black key belongs to either of its neighbours.
        let keys = ((next.thumb - self.thumb).abs() - 0.5).max(0.0);
        let [inner, outer] = [self.finger.min(next.finger), self.finger.max(next.finger)];
        let is_stretch = (next.thumb - self.thumb) * (next.finger.index() as f32 - self.finger.index() as f32) > 0.0;
        let stretched = keys.min(if inner == Finger::Thumb { 3.0 } else { 1.0 }) * f32::from(is_stretch);
        let keys = keys - stretched;
        let is_pass =
            !is_stretch && inner == Finger::Thumb && (Finger::Index..=Finger::Ring).contains(&outer) && keys < 5.0;
        let cost = KEY_COST * keys.min(MAX_KEYS) + FAR_KEY_COST * keys + STRETCH_COST * stretched;
        if is_pass { cost.min(PASS_COST) } else { cost }
    }
}

fn white_key(strike: &Strike, hand: Hand) -> f32 {
    strike.key.spot(hand).half_steps() as f32 / 2.0
}

/// One way to share the numbered notes so far.
#[derive(Clone, Copy)]
struct Reading {
    cost: f32,
    positions: PerHand<Option<Position>>,
    /// The hand of the latest, and the place of the reading before it.
    hand: Option<Hand>,
    parent: usize,
}

/// Corrects the log `odds` of the right hand for the pending notes, where the given fingers say more than the scorer can.
pub fn weigh_given_fingers(odds: &mut [f32], excerpt: &Excerpt) {
    let Excerpt { strikes, first_pending, .. } = excerpt;
    let first = first_pending.saturating_sub(PAST_NOTES);
    if !strikes[first..].iter().any(|note| note.finger.is_some() && note.hand.is_none()) {
        return;
    }
    let scored = |index: usize| index.checked_sub(*first_pending).map(|pending| odds[pending]);
    let hands = read(strikes, first, |index| scored(index).unwrap_or(0.0));
    // A line that goes on within a position stays in its hand, as long as no other note comes between.
    let (mut line, mut length): (Option<(Hand, Position)>, usize) = (None, 0);
    for (index, read) in (first..).zip(hands) {
        let is_within = |&(hand, position): &(Hand, Position)| {
            (0.0..=4.0).contains(&(white_key(&strikes[index], hand) - position.thumb))
        };
        let before = line.map(|line| line.0);
        line = read
            .and_then(|hand| Some((hand, Position::of(strikes, index, hand)?)))
            .or(line.filter(|it| length >= 3 && is_within(it)));
        length = if line.map(|line| line.0) == before { length + 1 } else { 1 };
        if let Some(((hand, _), pending)) = line.zip(index.checked_sub(*first_pending)) {
            // A number that stands alone among notes without one says nothing.
            let near = &strikes[index.saturating_sub(2)..strikes.len().min(index + 3)];
            let is_told = read.is_none() || near.iter().filter(|it| it.finger.is_some()).count() > 2;
            if is_told && is_lone(strikes, index) {
                odds[pending] = hand.outward() * READ_LOG_ODDS.max(odds[pending] * hand.outward());
            }
        }
    }
}

/// Whether the notes around `index` are a single line, or all lie under one hand.
fn is_lone(strikes: &[Strike], index: usize) -> bool {
    const NEIGHBOURS: usize = 8;
    const SIXTH: u8 = 9;
    const OCTAVE: u8 = 12;
    let near = &strikes[index.saturating_sub(NEIGHBOURS)..strikes.len().min(index + NEIGHBOURS + 1)];
    let apart = |a: &Strike, b: &Strike| a.key.pitch().abs_diff(b.key.pitch());
    let is_line =
        near.array_windows().all(|[a, b, c]| !a.same_chord(b) && !a.is_down_at(c.onset_s) && apart(a, b) <= OCTAVE);
    is_line || near.iter().all(|a| near.iter().all(|b| apart(a, b) <= SIXTH))
}

/// The hand of each of `strikes` from `first` on that has a finger, in the cheapest reading.
fn read(strikes: &[Strike], first: usize, odds: impl Fn(usize) -> f32) -> Vec<Option<Hand>> {
    let numbered: Vec<usize> = (first..strikes.len()).filter(|&index| strikes[index].finger.is_some()).collect();
    let mut steps = vec![vec![Reading { cost: 0.0, positions: PerHand([None; 2]), hand: None, parent: 0 }]];
    for (step, &index) in numbered.iter().enumerate() {
        let mut readings = Vec::new();
        for (parent, before) in steps[step].iter().enumerate() {
            for hand in Hand::BOTH.into_iter().filter(|&hand| strikes[index].hand != Some(hand.other())) {
                let mut positions = before.positions;
                positions[hand] = Position::of(strikes, index, hand);
                let is_fresh = |old: &Position| {
                    index - old.index - (step - numbered.partition_point(|&it| it < old.index)) <= MEMORY_NOTES
                };
                let moved = before.positions[hand]
                    .filter(is_fresh)
                    .zip(positions[hand])
                    .map_or(ENTRY_COST, |(old, new)| old.cost_of_move(new));
                let changed = CHANGE_COST * f32::from(before.hand == Some(hand.other()));
                let is_beyond = |other: Position| strikes[other.index].key.spot(hand) > strikes[index].key.spot(hand);
                let crossed =
                    CROSSING_COST * f32::from(positions[hand.other()].filter(is_fresh).is_some_and(is_beyond));
                let doubted = (-odds(index) * hand.outward()).clamp(0.0, MAX_SCORER_LOG_ODDS);
                readings.push(Reading {
                    cost: before.cost + moved + changed + crossed + doubted,
                    positions,
                    hand: Some(hand),
                    parent,
                });
            }
        }
        readings.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let mut kept: Vec<Reading> = Vec::new();
        for reading in &readings {
            if kept.len() < MAX_READINGS && kept.iter().all(|other| other.positions != reading.positions) {
                kept.push(Reading { cost: reading.cost - readings[0].cost, ..*reading });
            }
        }
        steps.push(kept);
    }
    let (mut hands, mut place) = (vec![None; strikes.len() - first], 0);
    for (index, readings) in numbered.iter().zip(&steps[1..]).rev() {
        (hands[index - first], place) = (readings[place].hand, readings[place].parent);
    }
    hands
}
