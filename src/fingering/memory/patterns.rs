//! Finds a figure again on other keys, by how its notes rise and fall.
//!
//! The same shape is weaker evidence than the same keys, and short shapes are common. So no single place
//! decides. All places of that shape vote for the fingers that they were given in hindsight.

use super::track::{Match, Similarity, TrackNote};
use crate::piano::Hand;

/// How many notes back a pattern is looked for.
const MAX_DISTANCE: usize = 192;
/// How many notes are compared on each side.
const MAX_NOTES: usize = 16;
/// A vote's weight is multiplied by this for each note of the same shape, and again for each same key.
const WEIGHT_PER_NOTE: f32 = 1.45;
/// A vote's weight is multiplied by this if the music is heard to go another way.
const DIVERGING_WEIGHT: f32 = 0.3;
/// The largest factor on the votes' log probabilities, where the networks' scores have a factor of 1.
const MAX_STRENGTH: f32 = 2.0;
/// The total weight at which the votes have half of [`MAX_STRENGTH`].
const HALF_STRENGTH_WEIGHT: f32 = 15.0;

/// The move from one note to the next.
#[derive(Clone, Copy)]
struct Interval {
    /// The distance upward, in half white keys.
    half_steps: i32,
    is_in_chord: bool,
}

impl Interval {
    fn between([from, to]: &[TrackNote; 2]) -> Self {
        let half_steps = |note: &TrackNote| note.key.spot(Hand::Right).half_steps();
        Self { half_steps: half_steps(to) - half_steps(from), is_in_chord: to.is_struck_with(from) }
    }

    fn is_like(self, other: Self) -> bool {
        self.is_in_chord == other.is_in_chord
            && self.half_steps.signum() == other.half_steps.signum()
            && (self.half_steps - other.half_steps).abs() <= 1
    }
}

/// An earlier place whose shape is like that around a note.
struct PatternMatch {
    index: usize,
    /// How many intervals are alike, up to the note and after it.
    before: usize,
    after: usize,
    /// How many notes are on the same keys too.
    same_keys: usize,
    /// Whether a later note has been heard that breaks the shape.
    diverges: bool,
}

/// The matches for the note at `index`, among the notes that have a finger and a key of the same colour.
fn matches(notes: &[TrackNote], index: usize) -> impl Iterator<Item = PatternMatch> {
    let first = index.saturating_sub(MAX_DISTANCE + MAX_NOTES);
    let notes = &notes[first..];
    let own = index - first;
    let heard_after = (notes.len() - 1 - own).min(MAX_NOTES);
    // The interval that leads to note `i` is at `i - 1`.
    let intervals: Vec<Interval> = notes[..=own + heard_after].array_windows().map(Interval::between).collect();
    let compare = move |place: usize| {
        let is_same_key = |a: usize, b: usize| notes[a].key == notes[b].key;
        let is_same_shape = |a: usize, b: usize| intervals[a - 1].is_like(intervals[b - 1]);
        let before = (0..MAX_NOTES.min(place)).take_while(|back| is_same_shape(own - back, place - back)).count();
        let after = (1..=heard_after).take_while(|ahead| is_same_shape(own + ahead, place + ahead)).count();
        let same_before =
            (0..MAX_NOTES.min(place + 1)).take_while(|back| is_same_key(own - back, place - back)).count();
        let same_keys = same_before + if same_before > 0 { after } else { 0 };
        let found = PatternMatch { index: first + place, before, after, same_keys, diverges: after < heard_after };
        (before + after + same_keys > 0).then_some(found)
    };
    let is_eligible =
        move |&place: &usize| notes[place].finger.is_some() && notes[place].key.is_black() == notes[own].key.is_black();
    (own.saturating_sub(MAX_DISTANCE)..own).filter(is_eligible).filter_map(compare)
}

/// A score for each finger on the note at `index`, in nats. All are about 0 if nothing matches.
pub fn votes(notes: &[TrackNote], index: usize) -> [f32; 5] {
    let mut sums = [0.0; 5];
    let mut total = f32::MIN_POSITIVE;
    for found in matches(notes, index) {
        let recency = 0.3 + 0.7 / (1.0 + (index - found.index) as f32 / 70.0);
        let divergence = if found.diverges { DIVERGING_WEIGHT } else { 1.0 };
        let weight = recency * divergence * WEIGHT_PER_NOTE.powi((found.before + found.after + found.same_keys) as i32);
        for (sum, probability) in sums.iter_mut().zip(notes[found.index].probabilities) {
            *sum += weight * probability;
        }
        total += weight;
    }
    sums.map(|sum| MAX_STRENGTH * total / (total + HALF_STRENGTH_WEIGHT) * (sum / total + 0.1).ln())
}

/// The longest match for the last note. Its score is the number of chords and single notes in it.
pub fn find_last(notes: &[TrackNote]) -> Option<Match> {
    let best = matches(notes, notes.len().checked_sub(1)?).max_by_key(|found| found.before)?;
    let pairs = notes.array_windows().rev().take(best.before);
    let chords = pairs.filter(|[earlier, later]| !later.is_struck_with(earlier)).count();
    Some(Match {
        index: best.index,
        before: Similarity { score: chords as f32, diverges: true },
        after: Similarity::default(),
    })
}
