//! The finger networks' inputs for the hand's habits in this piece: which keys it uses, its rhythm, and
//! where it has gone from similar places before. Live, that is the best guide to where it will go now.
//!
//! An *offset* is a past note's distance outward from the current one, in half white keys.

use crate::fingering::features::{Bounds, Features};
use crate::fingering::strike::Strike;

/// How many past notes are searched for similar places.
const MAX_NOTES: usize = 120;
/// How many past notes count towards the use of each key.
const USAGE_NOTES: usize = 48;
/// The largest offset, either way, of a key whose use is counted.
const MAX_OFFSET: i32 = 14;
/// How many notes before an earlier place are compared with those before the current note.
const CONTEXT_NOTES: usize = 4;
/// How many notes after an earlier place count as its continuation.
const CONTINUATION_NOTES: usize = 4;
const RATIO_KNOTS: [f32; 5] = [0.2, 0.35, 0.5, 0.65, 0.8];
const TOTAL_WEIGHT_KNOTS: [f32; 5] = [1.0, 5.0, 20.0, 80.0, 300.0];

/// Encodes the habits that lead up to `line[index]`. If `horizon_s` is infinite, the true continuation
/// is known, and the inputs that guess at it stay zero.
pub fn encode(line: &[Strike], index: usize, horizon_s: f64, out: &mut Features) {
    let note = &line[index];
    let past = &line[index.saturating_sub(if horizon_s.is_finite() { MAX_NOTES } else { USAGE_NOTES })..=index];
    let mut offsets = [0; MAX_NOTES + 1];
    let offsets = &mut offsets[..past.len()];
    for (offset, other) in offsets.iter_mut().zip(past) {
        *offset = other.spot.half_steps() - note.spot.half_steps();
    }
    encode_key_usage(note, past, offsets, out);
    encode_rhythm(past, out);

    let last = offsets.len() - 1;
    let matching_notes = |earlier: usize, are_alike: &dyn Fn(usize, usize) -> bool| {
        (0..=CONTEXT_NOTES.min(earlier)).take_while(|&back| are_alike(earlier - back, last - back)).count()
    };
    let are_same_key = |a: usize, b: usize| offsets[a] == offsets[b];
    let are_reached_alike = |a: usize, b: usize| {
        let interval = |to: usize| offsets[to] - offsets[to - 1];
        let is_in_chord = |to: usize| past[to].same_chord(&past[to - 1]);
        a > 0
            && b > 0
            && is_in_chord(a) == is_in_chord(b)
            && (interval(a) - interval(b)).abs() <= 1
            && interval(a).signum() == interval(b).signum()
    };
    let places = 0..if horizon_s.is_finite() { last } else { 0 };
    encode_continuations(offsets, places.clone().map(|earlier| matching_notes(earlier, &are_same_key)), out);
    encode_continuations(offsets, places.map(|earlier| matching_notes(earlier, &are_reached_alike)), out);
}

/// Encodes how much each near key and each pitch class has been used, with recent notes counting most.
/// `past` and `offsets` end with `note`.
fn encode_key_usage(note: &Strike, past: &[Strike], offsets: &[i32], out: &mut Features) {
    let mut keys = [0.0_f32; 2 * MAX_OFFSET as usize + 1];
    let mut classes = [0.0_f32; 12];
    let mut weight = 0.5;
    for (other, offset) in past.iter().zip(offsets).rev().skip(1).take(USAGE_NOTES) {
        if let Some(key) = keys.get_mut((offset + MAX_OFFSET) as usize) {
            *key += weight * (1.0 - *key);
        }
        let class = &mut classes[(other.spot.class() + 12 - note.spot.class()) % 12];
        *class += weight * (0.7 - *class);
        weight *= 0.97;
    }
    out.values(&keys);
    out.values(&classes);
}

/// Encodes the latest gaps between chords, whatever the tempo: each as a share of itself plus the gap before.
fn encode_rhythm(past: &[Strike], out: &mut Features) {
    let mut onsets_s = past.chunk_by(Strike::same_chord).rev().map(|chord| chord[0].chord_s);
    let onsets_s: [Option<f64>; 5] = std::array::from_fn(|_| onsets_s.next());
    for window in onsets_s.array_windows() {
        let ratio = match *window {
            [Some(last_s), Some(middle_s), Some(first_s)] => Some(((last_s - middle_s) / (last_s - first_s)) as f32),
            _ => None,
        };
        out.interpolated(&RATIO_KNOTS, ratio);
    }
}

/// Encodes what followed the earlier places, as histograms in white keys: the next interval, and how far
/// the continuation reached inward and outward. `matching_notes` has the length of each place's match,
/// and each note more triples the place's weight.
fn encode_continuations(offsets: &[i32], matching_notes: impl Iterator<Item = usize>, out: &mut Features) {
    let mut next = [0.0; 13];
    let mut inward = [0.0; 7];
    let mut outward = [0.0; 7];
    let mut total = 0.0;
    let white_keys = |half_steps: i32| ((half_steps + half_steps.signum()) / 2).clamp(-6, 6);
    for (earlier, length) in matching_notes.enumerate().filter(|&(_, length)| length > 0) {
        let weight = 3_u32.pow(length as u32 - 1) as f32;
        let continuation = offsets[earlier + 1..].iter().take(CONTINUATION_NOTES);
        let bounds =
            continuation.map(|offset| white_keys(offset - offsets[earlier])).fold(Bounds::ZERO, Bounds::including);
        next[(white_keys(offsets[earlier + 1] - offsets[earlier]) + 6) as usize] += weight;
        inward[-bounds.min as usize] += weight;
        outward[bounds.max as usize] += weight;
        total += weight;
    }
    for histogram in [&mut next[..], &mut inward, &mut outward] {
        // Small bins are dropped, since they say little and each non-zero input costs time.
        for bin in histogram.iter_mut() {
            *bin = if *bin > 0.08 * total { 1.5 * *bin / (total + 1.0) } else { 0.0 };
        }
        out.values(histogram);
    }
    out.interpolated(&TOTAL_WEIGHT_KNOTS, (total > 0.0).then_some(total));
}
