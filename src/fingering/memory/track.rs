//! A sequence of notes that can be searched for an earlier playing of a passage.
//!
//! Two places are compared by walking away from both, backwards and forwards, for as long as the keys
//! agree. The walk forgives notes of a chord that come in another order, and an odd wrong note.

use std::ops::Range;

use crate::fingering::strike::{Strike, chord_around};
use crate::piano::{Finger, Hand, Key};

/// How many notes back a passage is looked for. Between one and two times as many are kept.
const MAX_DISTANCE: usize = 8192;
/// A pause of this length separates two playings, and one of half the length may be the same pause.
pub const PAUSE_S: f64 = 0.6;
/// Notes this close may come in either order.
const TOGETHER_S: f64 = 0.07;
/// What a walk scores, in strikes: for a further note of a chord, for a pause at both places, for
/// coming to where the earlier playing began, and for a note or a pause that only one place has.
const CHORD_NOTE_SCORE: f32 = 0.35;
const PAUSE_SCORE: f32 = 5.0;
const BEGINNING_SCORE: f32 = 2.0;
const MISMATCH_SCORE: f32 = -1.5;
/// A walk gives up when it has fallen this far below its best.
const MAX_DROP: f32 = 3.2;

/// A note's finger, and how likely each of the five was.
#[derive(Clone, Copy, Debug)]
pub struct Fingered {
    pub finger: Finger,
    pub probabilities: [f32; 5],
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub id: usize,
    pub onset_s: f64,
    pub offset_s: f64,
    pub key: Key,
    pub velocity: u8,
    pub hand: Hand,
    /// Known once the note has been fingered with the music that follows it.
    pub fingered: Option<Fingered>,
    /// For how long no key was down before it.
    pub pause_s: f64,
}

impl Entry {
    pub fn new(strike: &Strike, pause_s: f64) -> Self {
        let &Strike { id, onset_s, offset_s, key, velocity, .. } = strike;
        Self { id, onset_s, offset_s, key, velocity, hand: Hand::Right, fingered: None, pause_s }
    }

    pub fn is_with(&self, other: &Self) -> bool {
        (self.onset_s - other.onset_s).abs() < TOGETHER_S
    }
}

/// How far two places agree in one direction.
#[derive(Clone, Copy, Debug, Default)]
pub struct Agreement {
    /// About the number of strikes.
    pub score: f32,
    /// Whether they were seen to part, and did not merely run out of notes.
    pub diverges: bool,
}

/// An earlier place that is like a note's own.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub index: usize,
    pub before: Agreement,
    pub after: Agreement,
}

/// How a search is made and judged.
pub struct Query {
    /// The score at which a walk has seen enough.
    pub max_score: f32,
    /// Until a walk has this score, it forgives no wrong note.
    pub min_exact_score: f32,
    /// How many places are compared at most.
    pub max_places: usize,
    /// Whether more notes will follow the track's last, and only places fingered in hindsight count.
    pub is_live: bool,
    /// How good a match is. No place is better than one that reaches `max_score`.
    pub score: fn(&Match) -> f32,
}

#[derive(Default)]
pub struct Track {
    entries: Vec<Entry>,
    /// Each entry's pitch, in a form that is quick to scan.
    pitches: Vec<u8>,
    /// For each entry, a bit for the pitch of each of the three before. All are set just after a pause.
    contexts: Vec<u64>,
}

impl Track {
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// For changing anything but keys and pauses.
    pub fn entries_mut(&mut self) -> &mut [Entry] {
        &mut self.entries
    }

    pub fn push(&mut self, entry: Entry) {
        let latest = &self.entries[self.entries.len().saturating_sub(3)..];
        let is_opening = latest.iter().skip(1).chain([&entry]).any(|entry| entry.pause_s >= PAUSE_S);
        let context = latest.iter().fold(0, |bits, entry| bits | 1 << (entry.key.pitch() % 64));
        self.contexts.push(if is_opening || latest.len() < 3 { u64::MAX } else { context });
        self.pitches.push(entry.key.pitch());
        self.entries.push(entry);
    }

    pub fn truncate(&mut self, length: usize) {
        self.entries.truncate(length);
        self.pitches.truncate(length);
        self.contexts.truncate(length);
    }

    pub fn forget_oldest(&mut self) {
        if self.entries.len() >= 2 * MAX_DISTANCE {
            let count = self.entries.len() - MAX_DISTANCE;
            self.entries.drain(..count);
            self.pitches.drain(..count);
            self.contexts.drain(..count);
        }
    }

    /// The best earlier place for the note at `index` on the same keys, and the latest of equals.
    pub fn find(&self, index: usize, query: &Query) -> Option<Match> {
        let (note, first) = (&self.entries[index], index.saturating_sub(MAX_DISTANCE));
        let latest = &self.pitches[index.saturating_sub(3)..index];
        let context = latest.iter().fold(0_u64, |bits, pitch| bits | 1 << (pitch % 64));
        let places = memchr::memrchr_iter(note.key.pitch(), &self.pitches[first..index]).map(|place| first + place);
        let likely = places.filter(|&place| {
            // At most one of the keys before it may be missing.
            let missing = context & !self.contexts[place];
            missing & missing.wrapping_sub(1) == 0 && (missing != context || context == 0)
        });
        let eligible = likely.filter(|&place| {
            !self.entries[place].is_with(note) && (!query.is_live || self.entries[place].fingered.is_some())
        });
        let chord = self.chord(index);
        let mut best: Option<(f32, Match)> = None;
        for place in eligible.take(query.max_places) {
            // The notes of a chord may lie on either side of each other, so equal chords are walked from their ends.
            let (own, its) = (&chord, self.chord(place));
            let is_equal = own.0 == its.0 && own.1.len() == its.1.len() && its.1.end <= own.1.start;
            let (own, its) = if is_equal { (own.1.clone(), its.1) } else { (index..index + 1, place..place + 1) };
            let mut before = self.walk::<false>(own.start, its.start, query);
            before.score += CHORD_NOTE_SCORE * (own.len() - 1) as f32;
            let found = Match { index: place, before, after: self.walk::<true>(own.end - 1, its.end - 1, query) };
            let score = (query.score)(&found);
            if best.is_none_or(|(best_score, _)| score > best_score) {
                best = Some((score, found));
            }
            if before.score >= query.max_score && !found.after.diverges {
                break;
            }
        }
        best.map(|(_, found)| found)
    }

    /// A bit for the key of each note that is struck with the one at `index`, and where those notes are.
    fn chord(&self, index: usize) -> (u128, Range<usize>) {
        let notes = chord_around(&self.entries, index, Entry::is_with);
        (self.pitches[notes.clone()].iter().fold(0, |keys, pitch| keys | 1 << pitch), notes)
    }

    fn walk<const FORWARDS: bool>(&self, own: usize, earlier: usize, query: &Query) -> Agreement {
        /// How many notes at the earlier place may be passed over at once.
        const WINDOW: usize = 4;
        let at = |from: usize, steps: usize| {
            self.entries.get(if FORWARDS { from + steps } else { from.wrapping_sub(steps) })
        };
        // The pause between the notes that are `steps` and one less away.
        let pause_s = |from: usize, steps: usize| match (at(from, steps), at(from, steps - 1)) {
            (Some(further), Some(nearer)) => if FORWARDS { further } else { nearer }.pause_s,
            _ => f64::INFINITY,
        };
        let (mut score, mut best, mut has_paused) = (0.0_f32, 0.0_f32, false);
        // The nearest unmatched note at the earlier place, and a bit for each matched one beyond it.
        let (mut next, mut matched) = (1, 0_u32);
        for steps in 1.. {
            let note = at(own, steps);
            if note.is_none() && FORWARDS && query.is_live {
                return Agreement { score: best, diverges: score < best };
            }
            let (own_pause_s, its_pause_s) = (pause_s(own, steps), pause_s(earlier, next));
            if own_pause_s.max(its_pause_s) >= PAUSE_S && matched == 0 {
                if own_pause_s.min(its_pause_s) >= PAUSE_S / 2.0 {
                    score += if has_paused { 0.0 } else { PAUSE_SCORE };
                    has_paused = true;
                } else if !FORWARDS && its_pause_s >= 2.0 * PAUSE_S {
                    // A loop comes round to its beginning without a pause.
                    return Agreement { score: best.max(score + BEGINNING_SCORE), diverges: true };
                } else {
                    score += MISMATCH_SCORE;
                }
                best = best.max(score);
            }
            let (Some(note), Some(nearest)) = (note, at(earlier, next)) else { break };
            // Passing over notes can bring both walks to one place, which agrees with itself.
            if std::ptr::eq(note, nearest) {
                break;
            }
            let score_before = score;
            let is_free = |&ahead: &usize| matched >> ahead & 1 == 0;
            let same = |&ahead: &usize| {
                at(earlier, next + ahead).is_some_and(|other| other.key == note.key && !std::ptr::eq(other, note))
            };
            match (0..WINDOW).filter(is_free).find(same) {
                Some(ahead) => {
                    if at(earlier, next + ahead).is_some_and(|other| !other.is_with(nearest)) {
                        score += MISMATCH_SCORE * (0..ahead).filter(is_free).count() as f32;
                        matched |= (1 << ahead) - 1;
                    }
                    let is_in_chord = at(own, steps - 1).is_some_and(|nearer| nearer.is_with(note));
                    score += if is_in_chord { CHORD_NOTE_SCORE } else { 1.0 };
                    matched |= 1 << ahead;
                    next += matched.trailing_ones() as usize;
                    matched >>= matched.trailing_ones();
                }
                None => score += MISMATCH_SCORE,
            }
            if score < score_before && best < query.min_exact_score {
                break;
            }
            best = best.max(score);
            if best >= query.max_score {
                return Agreement { score: query.max_score, diverges: false };
            }
            if score < best - MAX_DROP {
                break;
            }
        }
        Agreement { score: best, diverges: true }
    }
}
