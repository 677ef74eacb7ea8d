//! Tunes: random walks over a key's scale, with the repeats and rhythms of folk and popular song.

use fastrand::Rng;

use super::harmony::Tonality;
use super::method_book;
use super::random::{chance, pick, weighted};
use super::score::{FingeredKey, GeneratedScore, fingered, is_black};
use crate::piano::Hand;

#[derive(Clone, Copy)]
struct TuneNote {
    /// The number of scale degrees above the tune's lowest note.
    degree: i32,
    beats: f64,
}

/// The lengths of the notes in a bar, first for bars of four beats and then for bars of three.
const RHYTHMS: [[&[f64]; 8]; 2] = [
    [
        &[1.0, 1.0, 1.0, 1.0],
        &[1.0, 1.0, 1.0, 1.0],
        &[1.0, 1.0, 2.0],
        &[2.0, 1.0, 1.0],
        &[1.5, 0.5, 1.0, 1.0],
        &[1.0, 0.5, 0.5, 1.0, 1.0],
        &[0.5, 0.5, 0.5, 0.5, 1.0, 1.0],
        &[0.5, 1.0, 0.5, 0.5, 0.5, 1.0],
    ],
    [
        &[1.0, 1.0, 1.0],
        &[1.0, 1.0, 1.0],
        &[2.0, 1.0],
        &[1.0, 2.0],
        &[1.5, 0.5, 1.0],
        &[1.0, 0.5, 0.5, 1.0],
        &[1.0, 0.5, 0.5, 0.5, 0.5],
        &[0.5, 0.5, 0.5, 0.5, 0.5, 0.5],
    ],
];

/// A melody that has no octave or hand yet.
pub struct Tune {
    key: Tonality,
    /// The key's degree on which the tune's lowest note lies.
    lowest: i32,
    /// The number of degrees from the lowest note to the highest.
    width: i32,
    notes: Vec<TuneNote>,
}

impl Tune {
    /// A tune of `bars` with `metre` beats each, 3 or 4. Half of them lie under five fingers.
    pub fn random(key: Tonality, bars: usize, metre: usize, rng: &mut Rng) -> Self {
        let width = weighted(rng, &[(4, 10), (5, 2), (7, 4), (9, 2), (11, 1)]);
        Self::within(key, weighted(rng, &[(0, 7), (-3, 2), (1, 1)]), width, bars, metre, rng)
    }

    /// A tune that uses the degrees from `lowest` to `width` above it.
    pub fn within(key: Tonality, lowest: i32, width: i32, bars: usize, metre: usize, rng: &mut Rng) -> Self {
        loop {
            let notes = random_walk(width, bars, metre, rng);
            if [0, width].iter().all(|end| notes.iter().any(|note| note.degree == *end)) {
                return Self { key, lowest, width, notes };
            }
        }
    }

    /// Writes the tune with its lowest note in the octave from `floor`. If `doubled` is given, a second
    /// voice runs that many degrees below. A single voice has fingers only if it lies under five of them.
    pub fn write(&self, score: &mut GeneratedScore, hand: Hand, floor: i32, doubled: Option<i32>) {
        let shift = 12 * (floor - self.key.pitch(self.lowest) + 11).div_euclid(12);
        let pitch = |degree: i32| self.key.pitch(self.lowest + degree) + shift;
        let thumb = if hand == Hand::Right { 0 } else { self.width };
        let lies_under_hand = self.width == 4 && !is_black(pitch(thumb));
        let mut beat = 0.0;
        for &TuneNote { degree, beats } in &self.notes {
            let finger = if lies_under_hand { 1 + degree.abs_diff(thumb) as u8 } else { 0 };
            let keys: Vec<FingeredKey> = match doubled {
                Some(below) => method_book::chord(hand, &[pitch(degree - below), pitch(degree)]),
                None => vec![fingered(pitch(degree), finger)],
            };
            score.add_chord(hand, beat, beats, &keys);
            beat += beats;
        }
    }
}

/// Notes on the degrees from 0 to `width`. Some bars repeat an earlier one, and the last has long notes.
fn random_walk(width: i32, bars: usize, metre: usize, rng: &mut Rng) -> Vec<TuneNote> {
    let repeat_weight = pick(rng, &[1, 4, 10]);
    let mut degree = weighted(rng, &[(0, 4), (2, 3), (4, 2), (width, 1), (3, 1)]);
    let mut direction = pick(rng, &[-1, 1]);
    let mut written: Vec<Vec<TuneNote>> = Vec::new();
    for bar in 0..bars {
        let is_last = bar + 1 == bars;
        if bar > 0 && !is_last && chance(rng, 0.25) {
            written.push(written[rng.usize(..bar)].clone());
            continue;
        }
        let closing = [[2.0, 2.0], [1.0, 2.0]][4 - metre];
        let rhythm = if is_last { &closing[..] } else { pick(rng, &RHYTHMS[4 - metre]) };
        let mut next_note = |&beats: &f64| {
            let note = TuneNote { degree, beats };
            let step = weighted(rng, &[(0, repeat_weight), (1, 12), (2, 4), (3, 1), (4, 1), (width, 1)]);
            if chance(rng, 0.25) || !(0..=width).contains(&(degree + direction * step)) {
                direction = -direction;
            }
            degree = (degree + direction * step).clamp(0, width);
            note
        };
        written.push(rhythm.iter().map(&mut next_note).collect());
    }
    written.concat()
}
