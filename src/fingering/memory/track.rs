//! A list of notes that can be searched for an earlier playing of a passage.
//!
//! Two places are compared by *walking* away from both, backwards and forwards, for as long as the keys
//! agree. A walk scores 1 for each chord or single note that agrees. It tolerates notes of a chord that
//! come in another order, and an occasional wrong note.

use std::ops::Range;

use crate::fingering::strike::{NoteId, QUICK_REPEAT_S, Strike, chord_around};
use crate::piano::{Finger, Hand, Key};

/// How many notes back a passage is looked for. Between one and two times as many are kept.
const MAX_DISTANCE: usize = 8192;
/// A pause of this length separates two playings. It matches a pause of half the length or more.
pub const PAUSE_S: f64 = 0.6;
/// Notes this close count as one chord, and may come in either order.
const TOGETHER_S: f64 = 0.07;
/// The number of notes before a place whose pitches are checked before the place is walked.
const CONTEXT_NOTES: usize = 3;
/// A match with this score on both sides is exact.
pub const EXACT_SCORE: f32 = 6.0;
/// The most places that are looked at, and how many of their contexts are compared to choose which to walk.
const MAX_PLACES: usize = 128;
const MAX_CONTEXTS: usize = 16;
/// The score of each note of a chord after the first.
const CHORD_NOTE_SCORE: f32 = 0.35;
/// The score of the first pause that both places have.
const PAUSE_SCORE: f32 = 5.0;
/// The score of reaching the beginning of the earlier playing.
const BEGINNING_SCORE: f32 = 2.0;
/// The score of a note or a pause that only one place has.
const MISMATCH_SCORE: f32 = -1.5;
/// A walk ends when its score has fallen this far below its best.
const MAX_DROP: f32 = 3.2;

/// A note in a track.
#[derive(Clone, Copy, Debug)]
pub struct TrackNote {
    pub id: NoteId,
    pub onset_s: f64,
    pub offset_s: f64,
    pub key: Key,
    pub velocity: u8,
    /// It is the right hand until a hand has been assigned.
    pub hand: Hand,
    /// The log odds of the right hand, in hindsight and over all playings so far.
    pub right_log_odds: f32,
    /// It is `None` until the note has been fingered in hindsight.
    pub finger: Option<Finger>,
    /// How probable each finger was then.
    pub probabilities: [f32; 5],
    /// For how long no key was down before it.
    pub pause_s: f64,
}

impl TrackNote {
    pub fn new(strike: &Strike, pause_s: f64) -> Self {
        let &Strike { id, onset_s, offset_s, key, velocity, .. } = strike;
        Self {
            id,
            onset_s,
            offset_s,
            key,
            velocity,
            hand: Hand::Right,
            right_log_odds: 0.0,
            finger: None,
            probabilities: [0.0; 5],
            pause_s,
        }
    }

    pub fn is_struck_with(&self, other: &Self) -> bool {
        (self.onset_s - other.onset_s).abs() < TOGETHER_S
    }
}

/// How far two places agree in one direction.
#[derive(Clone, Copy, Debug, Default)]
pub struct Similarity {
    /// About the number of chords and single notes that agree.
    pub score: f32,
    /// Whether the agreement was seen to end. It is false if it may go on past what was compared.
    pub diverges: bool,
}

/// An earlier note, and how well the music around it agrees with that around the note searched for.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub index: usize,
    pub before: Similarity,
    pub after: Similarity,
}

/// The settings of a search.
pub struct MatchQuery {
    /// A walk stops at this score.
    pub max_score: f32,
    /// Until a walk has this score, it tolerates no wrong note.
    pub min_exact_score: f32,
    /// How many of the latest places are walked in any case.
    pub walked_places: usize,
    /// Whether more notes will follow the track's last. If so, only notes with a finger can match.
    pub is_live: bool,
    /// Ranks the matches. The search ends at one that reaches `max_score` backwards and does not
    /// diverge forwards, so that one should rank highest.
    pub score: fn(&Match) -> f32,
}

/// The notes of a track that are struck together.
struct TrackChord {
    /// A bit for each pitch.
    pitches: u128,
    indices: Range<usize>,
}

/// Notes in decoding order, with two indexes that make a search fast.
#[derive(Default)]
pub struct MemoryTrack {
    notes: Vec<TrackNote>,
    /// For each key, the indices of its notes with their contexts.
    places: Vec<Vec<(usize, u64)>>,
    /// For each note, the [`context_bits`] of the notes before it. Just after a pause all bits are
    /// set, since a playing may begin after anything.
    contexts: Vec<u64>,
}

impl MemoryTrack {
    pub fn notes(&self) -> &[TrackNote] {
        &self.notes
    }

    /// The caller must not change a key or a pause, because the indexes are built from those.
    pub fn notes_mut(&mut self) -> &mut [TrackNote] {
        &mut self.notes
    }

    pub fn push(&mut self, note: TrackNote) {
        let start = self.notes.len().saturating_sub(CONTEXT_NOTES);
        let latest = &self.notes[start..];
        let follows_pause = latest.iter().skip(1).chain([&note]).any(|note| note.pause_s >= PAUSE_S);
        let has_context = !follows_pause && latest.len() == CONTEXT_NOTES;
        let context = if has_context { context_bits(latest) } else { u64::MAX };
        self.places.resize_with(Key::COUNT, Vec::new);
        self.places[note.key.index()].push((self.notes.len(), context));
        self.contexts.push(context);
        self.notes.push(note);
    }

    pub fn truncate(&mut self, length: usize) {
        for note in self.notes.drain(length..) {
            self.places[note.key.index()].pop();
        }
        self.contexts.truncate(length);
    }

    /// Drops the notes that are too old to be searched, in batches so that the rest are seldom moved.
    pub fn forget_oldest(&mut self) {
        if self.notes.len() >= 2 * MAX_DISTANCE {
            let kept = self.notes[self.notes.len() - MAX_DISTANCE..].to_vec();
            self.truncate(0);
            kept.into_iter().for_each(|note| self.push(note));
        }
    }

    /// The best earlier place on the same keys for the note at `index`. Of equal ones it is the latest.
    /// The search is spared if the music agrees fully at a place that it is `led_to` by the note before.
    pub fn find(&self, index: usize, led_to: Option<usize>, query: &MatchQuery) -> Option<Match> {
        let note = &self.notes[index];
        let chord = self.chord(index);
        // A key that is repeated quickly changes its finger, so the stroke before is no earlier playing.
        let is_earlier = |place: usize| {
            note.onset_s - self.notes[place].onset_s >= if place + 1 == index { QUICK_REPEAT_S } else { TOGETHER_S }
        };
        if let Some(place) = led_to.filter(|&place| self.notes[place].key == note.key && is_earlier(place)) {
            let found = self.compare(index, &chord, place, query);
            if found.before.score.min(found.after.score) >= EXACT_SCORE {
                return Some(found);
            }
        }
        let first = index.saturating_sub(MAX_DISTANCE);
        // One of the pitches beside the note may be missing at the place, unless it is the only one.
        let are_alike = |own: u64, other: u64| {
            let missing = own & !other;
            (missing & missing.wrapping_sub(1) == 0) & ((missing != own) | (own == 0))
        };
        let context = context_bits(&self.notes[index.saturating_sub(CONTEXT_NOTES)..index]);
        let context_after = |index: usize| self.contexts.get(index + 1 + CONTEXT_NOTES).copied().unwrap_or(u64::MAX);
        let after = Some(context_after(index)).filter(|&after| after != u64::MAX && !query.is_live).unwrap_or(0);
        let places = &self.places[note.key.index()];
        let [first, end] = [first, index].map(|index| places.partition_point(|&(place, _)| place < index));
        let likely = places[first..end].iter().rev().filter(|&&(_, before)| are_alike(context, before));
        let eligible = likely.map(|&(place, _)| place).filter(|&place| {
            let earlier = &self.notes[place];
            are_alike(after, context_after(place)) && is_earlier(place) && (!query.is_live || earlier.finger.is_some())
        });
        let mut best = None;
        let mut best_score = f32::NEG_INFINITY;
        // Beyond the latest places, one is walked only if the notes before it agree further back than at any other.
        let mut deepest = 0;
        for (rank, place) in eligible.take(MAX_PLACES).enumerate() {
            let earlier = |end: usize| self.contexts[..=end].iter().rev().step_by(CONTEXT_NOTES).take(MAX_CONTEXTS);
            let depth = earlier(index).zip(earlier(place)).take_while(|(own, other)| own == other).count();
            if depth <= deepest && rank >= query.walked_places {
                continue;
            }
            deepest = deepest.max(depth);
            let found = self.compare(index, &chord, place, query);
            let score = (query.score)(&found);
            if score > best_score {
                best = Some(found);
                best_score = score;
            }
            if found.before.score >= query.max_score && !found.after.diverges {
                break;
            }
        }
        best
    }

    /// The time that the notes up to `index` took, divided by their time at the earlier place. It is
    /// from 0.4 to 2.5, and is 1 if too little has matched to tell.
    pub fn time_ratio(&self, index: usize, found: &Match) -> f64 {
        const MAX_NOTES: usize = 12;
        const MIN_DURATION_S: f64 = 0.1;
        let notes = &self.notes;
        let max_count = (found.before.score as usize).min(MAX_NOTES).min(found.index);
        let has_no_pause = |&back: &usize| [index, found.index].iter().all(|end| notes[end - back].pause_s < PAUSE_S);
        let count = (0..max_count).take_while(has_no_pause).count();
        let duration_s = |end: usize| notes[end].onset_s - notes[end - count].onset_s;
        let own_s = duration_s(index);
        let earlier_s = duration_s(found.index);
        if own_s.min(earlier_s) < MIN_DURATION_S { 1.0 } else { (own_s / earlier_s).clamp(0.4, 2.5) }
    }

    fn chord(&self, index: usize) -> TrackChord {
        let indices = chord_around(&self.notes, index, TrackNote::is_struck_with);
        let pitches = self.notes[indices.clone()].iter().fold(0, |bits, note| bits | 1 << note.key.pitch());
        TrackChord { pitches, indices }
    }

    /// Walks both ways from the note at `index`, which is in `chord`, and from the earlier `place`.
    #[inline]
    fn compare(&self, index: usize, chord: &TrackChord, place: usize, query: &MatchQuery) -> Match {
        // The notes of a chord may come in any order, so equal chords are walked from their ends.
        let earlier_chord = self.chord(place);
        let are_equal = chord.pitches == earlier_chord.pitches
            && chord.indices.len() == earlier_chord.indices.len()
            && earlier_chord.indices.end <= chord.indices.start;
        let own = if are_equal { chord.indices.clone() } else { index..index + 1 };
        let earlier = if are_equal { earlier_chord.indices } else { place..place + 1 };
        let mut before = self.walk::<false>(own.start, earlier.start, query);
        before.score += CHORD_NOTE_SCORE * (own.len() - 1) as f32;
        Match { index: place, before, after: self.walk::<true>(own.end - 1, earlier.end - 1, query) }
    }

    /// Compares the notes on one side of index `own` with those on the same side of `earlier`.
    fn walk<const FORWARDS: bool>(&self, own: usize, earlier: usize, query: &MatchQuery) -> Similarity {
        /// Each note is looked for among this many notes at the earlier place.
        const SEARCHED_NOTES: usize = 4;
        let at =
            |from: usize, steps: usize| self.notes.get(if FORWARDS { from + steps } else { from.wrapping_sub(steps) });
        // The pause between the notes that are `steps` and `steps - 1` away. The track's ends count as pauses.
        let pause_s = |from: usize, steps: usize| match (at(from, steps), at(from, steps - 1)) {
            (Some(further), Some(nearer)) => if FORWARDS { further } else { nearer }.pause_s,
            _ => f64::INFINITY,
        };
        let mut score = 0.0_f32;
        let mut best = 0.0_f32;
        let mut has_paused = false;
        // The steps from `earlier` to its nearest unmatched note.
        let mut next = 1;
        // A bit for each note from that one on, which is set if the note has been matched out of order.
        let mut matched = 0_u32;
        for steps in 1.. {
            let note = at(own, steps);
            if note.is_none() && FORWARDS && query.is_live {
                return Similarity { score: best, diverges: score < best };
            }
            let own_pause_s = pause_s(own, steps);
            let earlier_pause_s = pause_s(earlier, next);
            if own_pause_s.max(earlier_pause_s) >= PAUSE_S && matched == 0 {
                if own_pause_s.min(earlier_pause_s) >= PAUSE_S / 2.0 {
                    score += if has_paused { 0.0 } else { PAUSE_SCORE };
                    has_paused = true;
                } else if !FORWARDS && earlier_pause_s >= 2.0 * PAUSE_S {
                    // A loop comes round to its beginning without the pause that came before its first playing.
                    return Similarity { score: best.max(score + BEGINNING_SCORE), diverges: true };
                } else {
                    score += MISMATCH_SCORE;
                }
                best = best.max(score);
            }
            let Some(note) = note else { break };
            let Some(nearest) = at(earlier, next) else { break };
            // Skipping notes can bring both sides to one note, which would always agree with itself.
            if std::ptr::eq(note, nearest) {
                break;
            }
            let score_before = score;
            let is_unmatched = |&ahead: &usize| matched >> ahead & 1 == 0;
            let is_same_key = |&ahead: &usize| {
                at(earlier, next + ahead).is_some_and(|other| other.key == note.key && !std::ptr::eq(other, note))
            };
            match (0..SEARCHED_NOTES).filter(is_unmatched).find(is_same_key) {
                Some(ahead) => {
                    // If the key is found in another chord, the notes on the way to it were left out.
                    if at(earlier, next + ahead).is_some_and(|other| !other.is_struck_with(nearest)) {
                        score += MISMATCH_SCORE * (0..ahead).filter(is_unmatched).count() as f32;
                        matched |= (1 << ahead) - 1;
                    }
                    let is_in_chord = at(own, steps - 1).is_some_and(|nearer| nearer.is_struck_with(note));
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
                return Similarity { score: query.max_score, diverges: false };
            }
            if score < best - MAX_DROP {
                break;
            }
        }
        Similarity { score: best, diverges: true }
    }
}

/// A bit for the pitch of each of `notes`. Pitches that are 64 apart share a bit, which only costs a needless walk.
#[inline]
fn context_bits(notes: &[TrackNote]) -> u64 {
    notes.iter().fold(0, |bits, note| bits | 1 << (note.key.pitch() % 64))
}
