//! Ergonomic rules: what a finger costs after another, in points.
//!
//! These are the rules of Parncutt and others (1997), measured on true key distances as Jacobs
//! (2001) proposed. They judge a note on which the finger network has no opinion, and a hand of
//! another size than the one that it has learnt from.

use crate::piano::{Finger, Fit, HandSpan, Key, Reach, Spot, size};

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

type Touch = (Finger, Spot);

/// Semitones outside the comfortable range, under the relaxed one, and over it.
fn strain(a: Touch, b: Touch) -> [f32; 3] {
    let (inner, outer) = if a.0 <= b.0 { (a, b) } else { (b, a) };
    let semitones = ((outer.1.x_mm() - inner.1.x_mm()) / SEMITONE_MM).round();
    let (i, o) = (inner.0.index(), outer.0.index());
    let [least, low, high, most] = if i == o { [0.0; 4] } else { SPANS[[0, 4, 7, 9][i] + o - i - 1] };
    [(least - semitones).max(semitones - most), low - semitones, semitones - high].map(|s| s.max(0.0))
}

/// The cost of `b` straight after `a`.
pub fn pair_points(reach: Reach, a: Touch, b: Touch) -> f32 {
    let fit = reach.fit(a, b);
    let with_thumb = a.0 == Finger::Thumb || b.0 == Finger::Thumb;
    let [stretch, small, large] = strain(a, b);
    let mut points = 2.0 * stretch + small * if with_thumb { 1.0 } else { 2.0 } + large;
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

pub fn alone_points((finger, spot): Touch) -> f32 {
    f32::from(finger == Finger::Ring) + f32::from(finger == Finger::Thumb && spot.is_black())
}

/// How much more a hand of this reach is stretched between two touches than the default hand, from
/// which the network has learnt. It is negative for a larger hand.
pub fn size_points(reach: Reach, a: Touch, b: Touch) -> f32 {
    /// A stretch is felt from this share of the widest, and grows with its square up to the whole.
    const EASY_SHARE: f32 = 0.5;
    const STRETCH_POINTS: f32 = 30.0;
    const MAX_POINTS: f32 = 6.0;
    let usual = Reach::new(HandSpan::DEFAULT);
    let (inner, outer) = if a.0 <= b.0 { (a, b) } else { (b, a) };
    if reach == usual || a.1 == b.1 {
        return 0.0;
    }
    let points = |share: f32| STRETCH_POINTS * (share - EASY_SHARE).max(0.0).powi(2);
    let distance_mm = outer.1.x_mm() - inner.1.x_mm();
    let [own, default] = [reach, usual].map(|reach| {
        match reach.range_mm(inner.0, outer.0) {
            (_, most_mm) if distance_mm > 0.0 && most_mm > 0.0 => distance_mm / most_mm,
            // The thumb's passing under is a stretch too.
            (least_mm, _) if distance_mm < 0.0 && least_mm < 0.0 => distance_mm / least_mm,
            // A hop or a crossing is no way out of a stretch, so it counts as more than the widest.
            _ => 1.1 * usual.widest_mm() / reach.widest_mm(),
        }
    });
    // A larger hand gains nothing from what is beyond the default one.
    (points(own) - points(default)).clamp(if default > 1.0 { 0.0 } else { -MAX_POINTS }, MAX_POINTS)
}

/// The cost of beginning on `key` with nothing else known. At the keyboard's end the music can only go
/// inward, which the little finger leaves most room for.
pub fn opening_points(finger: Finger, key: Key, spot: Spot) -> f32 {
    const END_KEYS: usize = 5;
    let at_end = key.index().min(Key::COUNT - 1 - key.index()) < END_KEYS && spot.x_mm() > 0.0;
    f32::from(at_end && finger != Finger::Little) * 10.0
}

/// How much a finger `gap_s` ago still counts, from 1 down.
pub fn memory(gap_s: f64) -> f32 {
    (1.25 - gap_s / FORGOTTEN_S).clamp(0.1, 1.0) as f32
}
