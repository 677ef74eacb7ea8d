//! Model-labelled exercises for what the editions never mark and pop music is made of: block chords
//! in all keys, with the fingers that method books give them.

use fastrand::Rng;

use crate::piano::{Finger, Hand, Note, Piece};

const EXERCISES: usize = 600;
const CHORDS_AN_EXERCISE: usize = 8;

/// Semitones above the lowest note, and the right and left hands' fingers from the bass up.
const SHAPES: [(&[u8], &[u8], &[u8]); 14] = [
    // Major and minor triads: root position, first inversion, second inversion.
    (&[0, 4, 7], &[1, 3, 5], &[5, 3, 1]),
    (&[0, 3, 7], &[1, 3, 5], &[5, 3, 1]),
    (&[0, 3, 8], &[1, 2, 5], &[5, 3, 1]),
    (&[0, 4, 9], &[1, 2, 5], &[5, 3, 1]),
    (&[0, 5, 9], &[1, 3, 5], &[5, 2, 1]),
    (&[0, 5, 8], &[1, 3, 5], &[5, 2, 1]),
    // Sevenths, and triads that fill the octave.
    (&[0, 4, 7, 10], &[1, 2, 3, 5], &[5, 3, 2, 1]),
    (&[0, 4, 7, 11], &[1, 2, 3, 5], &[5, 3, 2, 1]),
    (&[0, 3, 7, 10], &[1, 2, 3, 5], &[5, 4, 2, 1]),
    (&[0, 4, 7, 12], &[1, 2, 3, 5], &[5, 4, 2, 1]),
    (&[0, 3, 8, 12], &[1, 2, 4, 5], &[5, 4, 2, 1]),
    (&[0, 5, 9, 12], &[1, 2, 4, 5], &[5, 3, 2, 1]),
    // The octave, bare and with its fifth.
    (&[0, 12], &[1, 5], &[5, 1]),
    (&[0, 7, 12], &[1, 3, 5], &[5, 2, 1]),
];
const TRIADS: usize = 6;

/// Progressions of chords, each for one hand. Always the same ones.
pub fn exercises() -> Vec<Piece> {
    let mut rng = Rng::with_seed(1);
    (0..EXERCISES).map(|index| exercise(Hand::BOTH[index % 2], &mut rng)).collect()
}

fn exercise(hand: Hand, rng: &mut Rng) -> Piece {
    let home: u8 = if hand == Hand::Right { rng.u8(58..70) } else { rng.u8(36..50) };
    let (beat_s, length) = (0.4 + 0.9 * rng.f64(), 0.6 + 0.4 * rng.f64());
    let shapes = if rng.bool() { &SHAPES[..TRIADS] } else { &SHAPES[..] };
    let (mut notes, mut onset_s) = (Vec::new(), 0.0);
    for _ in 0..CHORDS_AN_EXERCISE {
        let (lowest, (intervals, right, left)) = (home - 5 + rng.u8(..=10), shapes[rng.usize(..shapes.len())]);
        for _ in 0..[1, 1, 1, 2][rng.usize(..4)] {
            for (interval, &finger) in intervals.iter().zip(if hand == Hand::Right { right } else { left }) {
                let note = Note::new(onset_s, onset_s + beat_s * length, lowest + interval);
                notes.push(Note { hand: Some(hand), finger: Finger::from_number(finger), ..note });
            }
            onset_s += beat_s;
        }
    }
    Piece { notes, ..Piece::default() }
}
