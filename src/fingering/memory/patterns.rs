//! Finds a figure again on other keys, by how its notes rise and fall.
//!
//! Such a likeness is weaker than the same keys are, and a short one is common. So no single place
//! decides: all that are alike vote for the fingers that they were given in hindsight.

use super::track::{Agreement, Entry, Match};
use crate::piano::Hand;

/// How many notes back a pattern is looked for, and how many of its notes are compared on each side.
const MAX_DISTANCE: usize = 256;
const MAX_NOTES: usize = 16;
/// A place's weight is multiplied by the first for each note that is alike, and by the second if the
/// music is heard to go another way.
const WEIGHT_A_NOTE: f32 = 1.45;
const DIVERGING_WEIGHT: f32 = 0.3;
/// The votes' greatest say beside the networks', and the total weight at which they have half of it.
const VOTE_NATS: f32 = 1.1;
const HALF_TRUSTED_WEIGHT: f32 = 15.0;

/// An earlier place that is like a note's own.
struct Likeness {
    index: usize,
    /// How many notes have the same shape, up to the note itself and after it.
    before: usize,
    after: usize,
    /// How many of them are on the same keys too.
    same_keys: usize,
    /// Whether a note that has been heard after it is different.
    diverges: bool,
}

/// The earlier places that have been fingered, on a key of the same colour.
fn likenesses(entries: &[Entry], index: usize) -> impl Iterator<Item = Likeness> {
    let first = index.saturating_sub(MAX_DISTANCE + MAX_NOTES);
    let (entries, own) = (&entries[first..], index - first);
    let heard = (entries.len() - 1 - own).min(MAX_NOTES);
    let half_steps = |entry: &Entry| entry.key.spot(Hand::Right).half_steps();
    let step = |[from, to]: &[Entry; 2]| (half_steps(to) - half_steps(from), to.is_with(from));
    // The step that leads to each note but the first.
    let steps: Vec<(i32, bool)> = entries[..=own + heard].array_windows().map(step).collect();
    let compare = move |place: usize| {
        let is_same_key = |a: usize, b: usize| entries[a].key == entries[b].key;
        let is_same_shape = |a: usize, b: usize| {
            let ((a, is_in_chord), (b, is_too)) = (steps[a - 1], steps[b - 1]);
            is_in_chord == is_too && a.signum() == b.signum() && (a - b).abs() <= 1
        };
        let before = (0..MAX_NOTES.min(place)).take_while(|back| is_same_shape(own - back, place - back)).count();
        let after = (1..=heard).take_while(|ahead| is_same_shape(own + ahead, place + ahead)).count();
        let same_before =
            (0..MAX_NOTES.min(place + 1)).take_while(|back| is_same_key(own - back, place - back)).count();
        let same_keys = same_before + if same_before > 0 { after } else { 0 };
        let likeness = Likeness { index: first + place, before, after, same_keys, diverges: after < heard };
        (before + after + same_keys > 0).then_some(likeness)
    };
    let is_eligible = move |place: &usize| {
        entries[*place].fingered.is_some() && entries[*place].key.is_black() == entries[own].key.is_black()
    };
    (own.saturating_sub(MAX_DISTANCE)..own).filter(is_eligible).filter_map(compare)
}

/// What the earlier places say for each finger on the note at `index`, in nats.
pub fn votes(entries: &[Entry], index: usize) -> [f32; 5] {
    let (mut sums, mut total) = ([0.0; 5], f32::MIN_POSITIVE);
    for likeness in likenesses(entries, index) {
        let Some(fingered) = entries[likeness.index].fingered else { continue };
        let recency = 0.3 + 0.7 / (1.0 + (index - likeness.index) as f32 / 70.0);
        let parting = if likeness.diverges { DIVERGING_WEIGHT } else { 1.0 };
        let weight =
            recency * parting * WEIGHT_A_NOTE.powi((likeness.before + likeness.after + likeness.same_keys) as i32);
        sums.iter_mut().zip(fingered.probabilities).for_each(|(sum, probability)| *sum += weight * probability);
        total += weight;
    }
    sums.map(|sum| VOTE_NATS * total / (total + HALF_TRUSTED_WEIGHT) * (sum / total + 0.1).ln())
}

/// The place that is most like the last note's.
pub fn find_last(entries: &[Entry]) -> Option<Match> {
    let best = likenesses(entries, entries.len().checked_sub(1)?).max_by_key(|likeness| likeness.before)?;
    let pairs = entries.array_windows().rev().take(best.before);
    let strikes = pairs.filter(|[earlier, later]| !later.is_with(earlier)).count();
    Some(Match {
        index: best.index,
        before: Agreement { score: strikes as f32, diverges: true },
        after: Agreement::default(),
    })
}
