//! Ergonomic rules: what a finger costs after another, in points.
//!
//! These are the rules of Parncutt and others (1997), measured on true key distances as Jacobs
//! (2001) proposed. They teach the finger network, and judge a note for which it has no opinion.

use super::fingers::OUTPUTS;
use super::fingers::chain::{ALONE_AT, NEXT_AT, SKIP_AT};
use super::strike::Step;
use crate::piano::{Finger, Fit, Key, Reach, Spot, size};

/// What a point is worth in nats.
pub const NATS_PER_POINT: f32 = 0.6;
const SEMITONE_MM: f32 = size::OCTAVE_MM / 12.0;
/// Semitones from the inner finger to the outer: the least that is comfortable, the least and most
/// that are relaxed, and the most that is comfortable. Rows are 1-2, 1-3, 1-4, 1-5, 2-3 and so on.
const SPANS: [[f32; 4]; 10] = [
    [-3.0, 1.0, 5.0, 8.0],
    [-2.0, 3.0, 7.0, 10.0],
    [-1.0, 5.0, 9.0, 12.0],
    [1.0, 7.0, 10.0, 13.0],
    [1.0, 1.0, 2.0, 3.0],
    [1.0, 3.0, 4.0, 5.0],
    [2.0, 5.0, 6.0, 8.0],
    [1.0, 1.0, 2.0, 2.0],
    [1.0, 3.0, 4.0, 5.0],
    [1.0, 1.0, 2.0, 3.0],
];
/// After this long the hand has had time to move, and the last finger hardly matters.
const FORGOTTEN_S: f64 = 0.8;
const UNPLAYABLE_POINTS: f32 = 20.0;

type Touch = (Finger, Spot);

/// Semitones outside the comfortable range, under the relaxed one, and over it.
fn strain(a: Touch, b: Touch) -> [f32; 3] {
    let (inner, outer) = if a.0 <= b.0 { (a, b) } else { (b, a) };
    let semitones = ((outer.1.x_mm() - inner.1.x_mm()) / SEMITONE_MM).round();
    let (i, o) = (inner.0.index(), outer.0.index());
    let [least, low, high, most] = if i == o { [0.0; 4] } else { SPANS[[0, 4, 7, 9][i] + o - i - 1] };
    [(least - semitones).max(semitones - most), low - semitones, semitones - high].map(|s| s.max(0.0))
}

/// The cost of `b` straight after `a`, or in one chord with it.
pub fn pair_points(reach: Reach, a: Touch, b: Touch, in_chord: bool) -> f32 {
    let fit = reach.fit(a, b);
    let with_thumb = a.0 == Finger::Thumb || b.0 == Finger::Thumb;
    let [stretch, small, large] = strain(a, b);
    let mut points = 2.0 * stretch + small * if with_thumb { 1.0 } else { 2.0 } + large;
    if in_chord {
        return 2.0 * points + if fit == Fit::Easy { 0.0 } else { UNPLAYABLE_POINTS };
    }
    points += f32::from((a.0, b.0) == (Finger::Middle, Finger::Ring));
    for (black, white) in [(a, b), (b, a)] {
        if black.1.is_black() && !white.1.is_black() {
            points += match (black.0, white.0) {
                (Finger::Ring, Finger::Middle) => 1.0,
                (Finger::Thumb, _) if fit == Fit::Passing => 5.0,
                (Finger::Thumb | Finger::Little, _) => 2.0,
                _ => 0.0,
            };
        }
    }
    points += f32::from(fit == Fit::Passing && a.1.is_black() == b.1.is_black());
    let hops_or_crosses = a.1 != b.1 && matches!(fit, Fit::SameFinger | Fit::Shared | Fit::Crossed);
    points + if hops_or_crosses { 6.0 } else { 0.0 }
}

/// The cost of the change of position from `a` to `c`, with one note between them.
fn skip_points(a: Touch, c: Touch) -> f32 {
    if a.1 == c.1 {
        return f32::from(a.0 != c.0);
    }
    let [stretch, ..] = strain(a, c);
    stretch + stretch.min(1.0)
}

pub fn alone_points((finger, spot): Touch) -> f32 {
    f32::from(finger == Finger::Ring) + f32::from(finger == Finger::Thumb && spot.is_black())
}

/// The cost of beginning on `key` when nothing else decides: the long fingers leave room on both
/// sides, except at the keyboard's end, where there is no further side.
pub fn opening_points(finger: Finger, key: Key, spot: Spot) -> f32 {
    const END_KEYS: usize = 5;
    let at_end = key.index().min(Key::COUNT - 1 - key.index()) < END_KEYS && spot.x_mm() > 0.0;
    let points = match (at_end, spot.is_black()) {
        (true, _) => [9.0, 7.0, 6.0, 5.0, 0.0],
        (false, true) => [8.0, 0.0, 0.0, 5.0, 8.0],
        (false, false) => [5.0, 0.0, 0.0, 5.0, 6.0],
    };
    points[finger.index()]
}

/// How much a finger `gap_s` ago still counts, from 1 down.
pub fn memory(gap_s: f64) -> f32 {
    (1.25 - gap_s / FORGOTTEN_S).clamp(0.1, 1.0) as f32
}

/// The rules' scores for `line[index]`, laid out as the finger network's are.
pub fn scores(reach: Reach, line: &[Step], index: usize) -> [f32; OUTPUTS] {
    let note = &line[index];
    let earlier = |back: usize| index.checked_sub(back).map(|index| &line[index]);
    let mut points = [0.0; OUTPUTS];
    for finger in Finger::ALL {
        let touch = (finger, note.spot);
        points[ALONE_AT + finger.index()] = alone_points(touch);
        for before in Finger::ALL {
            let pair = 5 * before.index() + finger.index();
            if let Some(step) = earlier(1) {
                let cost = pair_points(reach, (before, step.spot), touch, step.same_chord(note));
                points[NEXT_AT + pair] = cost * memory(note.onset_s - step.offset_s);
            }
            if let Some(step) = earlier(2) {
                let cost = skip_points((before, step.spot), touch);
                points[SKIP_AT + pair] = cost * memory(note.onset_s - step.offset_s);
            }
        }
    }
    // A leap is dear with every finger: only the differences count.
    for block in points[..ALONE_AT].chunks_mut(25) {
        let least = block.iter().copied().fold(f32::MAX, f32::min);
        block.iter_mut().for_each(|points| *points -= least);
    }
    points.map(|points| -NATS_PER_POINT * points)
}
