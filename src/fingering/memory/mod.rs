//! The notes that have been played, for finding where the music repeats itself.
//!
//! There is a [`Track`] of all notes, which tells whose a note was, and one for each hand, which finds
//! a hand's pattern again whatever the other plays. With the whole piece known, a note is tied to an
//! earlier one if the music agrees on both sides of them. Live, what has been heard must do, and only
//! notes that have been fingered in hindsight count.

mod expect;
mod patterns;
mod track;

pub use expect::Expectation;
pub use track::{Fingered, PAUSE_S};

use super::strike::{Sight, Strike};
use crate::piano::{Finger, Hand, PerHand};
use track::{Entry, Match, Query, Track};

/// How many of the latest notes are looked through for one that is released.
const MAX_HELD_DISTANCE: usize = 256;
/// Live, a long likeness tells one bar of a loop from another that begins alike.
const WHOLE_QUERY: Query =
    Query { max_score: 10.0, min_exact_score: 4.0, max_places: 96, is_live: false, score: whole_score };
const LIVE_QUERY: Query =
    Query { max_score: 40.0, min_exact_score: 2.0, max_places: 64, is_live: true, score: live_score };
/// The scores at which a match has a weight of 0, and of 1.
const WHOLE_SCORES: [f32; 2] = [2.0, 4.5];
const LIVE_SCORES: [f32; 2] = [1.0, 6.0];

/// Where a note's hand or finger is to be copied from.
#[derive(Clone, Copy, Debug)]
pub enum Source<T> {
    /// An earlier note had this one.
    Known(T),
    /// The note at this index among those being decoded, which is yet to be decided.
    Pending(usize),
}

/// A reason for a note to take the hand or finger of an earlier one.
#[derive(Clone, Copy, Debug)]
pub struct Recall<T> {
    pub source: Source<T>,
    /// From 0 for no reason, to 1 where the passage is surely the same.
    pub weight: f32,
    /// For how long the earlier key was held, at today's tempo.
    pub held_s: f64,
}

/// The lengths of a memory's tracks.
#[derive(Clone, Copy, Default)]
pub struct Lengths {
    pub all: usize,
    pub hands: PerHand<usize>,
}

#[derive(Default)]
pub struct Memory {
    all: Track,
    hands: PerHand<Track>,
}

impl Memory {
    pub fn lengths(&self) -> Lengths {
        Lengths { all: self.all.entries().len(), hands: PerHand::from_fn(|hand| self.hands[hand].entries().len()) }
    }

    pub fn truncate(&mut self, lengths: Lengths) {
        self.all.truncate(lengths.all);
        for hand in Hand::BOTH {
            self.hands[hand].truncate(lengths.hands[hand]);
        }
    }

    pub fn forget_oldest(&mut self) {
        self.all.forget_oldest();
        self.hands.0.iter_mut().for_each(Track::forget_oldest);
    }

    /// For how long no key has been down at `time_s`.
    pub fn pause_s(&self, time_s: f64) -> f64 {
        let latest = self.all.entries().iter().rev().take(8);
        time_s - latest.map(|entry| entry.offset_s).fold(f64::NEG_INFINITY, f64::max)
    }

    /// Adds a note whose hand is still to be [assigned](Self::assign).
    pub fn push(&mut self, strike: &Strike) {
        self.all.push(Entry::new(strike, self.pause_s(strike.onset_s)));
    }

    /// Gives the notes from `first` on their hands, and perhaps fingers, and adds them to their hands' tracks.
    pub fn assign(&mut self, first: usize, choices: impl Iterator<Item = (Hand, Option<Fingered>)>) {
        // A pause counts for the next note of each hand.
        let mut pauses_s = PerHand::from_fn(|hand| {
            let since = self.all.entries()[..first].iter().rev().take(32).take_while(|entry| entry.hand != hand);
            since.map(|entry| entry.pause_s).fold(0.0, f64::max)
        });
        for (entry, (hand, finger)) in self.all.entries_mut()[first..].iter_mut().zip(choices) {
            (entry.hand, entry.fingered) = (hand, finger);
            pauses_s = PerHand(pauses_s.0.map(|pause_s| pause_s.max(entry.pause_s)));
            self.hands[hand].push(Entry { pause_s: std::mem::take(&mut pauses_s[hand]), ..*entry });
        }
    }

    /// Replaces the hands and fingers of the latest notes. `choices` begin `distance` notes from the end.
    pub fn revise(&mut self, distance: usize, choices: &[(Hand, Fingered)]) {
        let first = self.all.entries().len() - distance;
        let old: Vec<_> = self.all.entries()[first..].iter().map(|entry| (entry.hand, entry.fingered)).collect();
        for hand in Hand::BOTH {
            let kept = self.hands[hand].entries().len() - old.iter().filter(|old| old.0 == hand).count();
            self.hands[hand].truncate(kept);
        }
        let new = choices.iter().map(|&(hand, finger)| (hand, Some(finger)));
        self.assign(first, new.chain(old.into_iter().skip(choices.len())));
    }

    pub fn release(&mut self, id: usize, time_s: f64) {
        for track in self.hands.0.iter_mut().chain([&mut self.all]) {
            if let Some(entry) = track.entries_mut().iter_mut().rev().take(MAX_HELD_DISTANCE).find(|e| e.id == id) {
                entry.offset_s = time_s;
            }
        }
    }

    /// Whose the note at `index` was before. The notes from `first` on are being decoded.
    pub fn recall_hand(&self, index: usize, first: usize, sight: Sight) -> Option<Recall<Hand>> {
        let (found, weight) = search(&self.all, index, sight)?;
        recall(&self.all, index, found, weight, first, |entry| Some(entry.hand))
    }

    /// Which finger had the note at `index` of `hand`'s track, whose notes from `first` on are being decoded.
    pub fn recall_finger(&self, hand: Hand, index: usize, first: usize, sight: Sight) -> Option<Recall<Finger>> {
        let (found, weight) = search(&self.hands[hand], index, sight)?;
        recall(&self.hands[hand], index, found, weight, first, |entry| Some(entry.fingered?.finger))
    }

    /// What figures like the one at `index` of `hand`'s track say for each finger, in nats.
    pub fn votes(&self, hand: Hand, index: usize) -> [f32; 5] {
        patterns::votes(self.hands[hand].entries(), index)
    }
}

/// The best earlier place for a note, and its weight.
fn search(track: &Track, index: usize, sight: Sight) -> Option<(Match, f32)> {
    let (query, [least, most]) =
        if sight.is_whole() { (&WHOLE_QUERY, WHOLE_SCORES) } else { (&LIVE_QUERY, LIVE_SCORES) };
    let found = track.find(index, query)?;
    Some((found, (((query.score)(&found) - least) / (most - least)).clamp(0.0, 1.0)))
}

/// The shorter side counts most, since what leads up to a note and what follows both decide its finger.
fn whole_score(found: &Match) -> f32 {
    let (before, after) = (found.before.score, found.after.score);
    before.min(after) + 0.1 * before.max(after)
}

/// Where the notes in the look-ahead are heard to go another way, what led up to them only breaks ties.
fn live_score(found: &Match) -> f32 {
    let (before, after) = (found.before.score, found.after.score);
    if found.after.diverges { (before + after).min(1.0 + 1.2 * after + 0.01 * before) } else { before + after }
}

fn recall<T>(
    track: &Track,
    index: usize,
    found: Match,
    weight: f32,
    first: usize,
    value: fn(&Entry) -> Option<T>,
) -> Option<Recall<T>> {
    let earlier = &track.entries()[found.index];
    let source = match found.index.checked_sub(first) {
        Some(pending) => Source::Pending(pending),
        None => Source::Known(value(earlier)?),
    };
    let held_s = (earlier.offset_s - earlier.onset_s) * pace(track, index, &found);
    (weight > 0.0).then_some(Recall { source, weight, held_s })
}

/// How much longer the notes up to `index` took than they did at the earlier place.
fn pace(track: &Track, index: usize, found: &Match) -> f64 {
    const MAX_NOTES: usize = 12;
    const MIN_SPAN_S: f64 = 0.1;
    let entries = track.entries();
    let most = (found.before.score as usize).min(MAX_NOTES).min(found.index);
    let is_unbroken = |&back: &usize| [index, found.index].iter().all(|at| entries[at - back].pause_s < PAUSE_S);
    let count = (0..most).take_while(is_unbroken).count();
    let [own_s, earlier_s] = [index, found.index].map(|at| entries[at].onset_s - entries[at - count].onset_s);
    if own_s.min(earlier_s) < MIN_SPAN_S { 1.0 } else { (own_s / earlier_s).clamp(0.4, 2.5) }
}
