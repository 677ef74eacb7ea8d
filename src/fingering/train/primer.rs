//! Model-labelled exercises, with the fingers that method books give them: block chords in all keys,
//! which editions never mark and pop music is made of, scales and five-finger runs that begin and
//! end, and one hand crossing over the other's accompaniment.

use fastrand::Rng;

use crate::piano::{Finger, Hand, Note, Piece};

const EXERCISES: usize = 700;
const CROSSINGS: usize = 80;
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

/// Each is for one hand. Always the same ones.
pub fn exercises() -> Vec<Piece> {
    let mut rng = Rng::with_seed(1);
    let kinds = [scale, five_fingers, chords, scale, chords, chords, chords];
    (0..EXERCISES).map(|index| kinds[index % kinds.len()](Hand::BOTH[index % 2], &mut rng)).collect()
}

/// Each has both hands, and no fingers. Always the same ones.
pub fn crossings() -> Vec<Piece> {
    let mut rng = Rng::with_seed(2);
    (0..CROSSINGS).map(|_| crossing(&mut rng)).collect()
}

/// The right hand breaks a chord without pause, and the left plays on either side of it.
fn crossing(rng: &mut Rng) -> Piece {
    let (lowest, chord, beat_s) = (rng.u8(55..66), SHAPES[rng.usize(..TRIADS)].0, 0.11 + 0.1 * rng.f64());
    let figure: &[usize] = [&[0, 1, 2, 1][..], &[0, 2, 1, 2], &[0, 1, 2], &[2, 1, 0]][rng.usize(..4)];
    let note = |hand: Hand, beat: usize, beats: f64, pitch: u8| Note {
        hand: Some(hand),
        ..Note::new(beat as f64 * beat_s, (beat as f64 + beats) * beat_s, pitch)
    };
    let (mut notes, length) = (Vec::new(), 1.0 + rng.f64());
    for beat in 0..16 * figure.len() {
        notes.push(note(Hand::Right, beat, 0.95, lowest + chord[figure[beat % figure.len()]]));
        if beat % figure.len() == 0 {
            let octaves = [0, 1, 1, 3, 4][rng.usize(..if beat == 0 { 3 } else { 5 })];
            let rise = if octaves == 4 { 0 } else { chord[rng.usize(..3)] };
            notes.push(note(Hand::Left, beat, length, lowest - 24 + 12 * octaves + rise));
        }
    }
    Piece { notes, ..Piece::default() }
}

/// Five neighbouring keys lie under the hand, and a run that ends on them needs no passing.
fn five_fingers(hand: Hand, rng: &mut Rng) -> Piece {
    let lowest = [0, 2, 5, 7, 9][rng.usize(..5)] + 12 * rng.u8(..2) + if hand == Hand::Right { 60 } else { 36 };
    let (third, beat_s) = (rng.u8(3..=4), 0.1 * 7_f64.powf(rng.f64()));
    let degrees: &[u8] = [&[0, 1, 2, 3, 4][..], &[4, 3, 2, 1, 0], &[0, 1, 2, 3, 4, 3, 2, 1, 0]][rng.usize(..3)];
    let note = |(beat, &degree): (u8, &u8)| {
        let (onset_s, pitch) = (f64::from(beat) * beat_s, lowest + [0, 2, third, 5, 7][usize::from(degree)]);
        let finger = Finger::from_number(if hand == Hand::Right { 1 + degree } else { 5 - degree });
        Note { hand: Some(hand), finger, ..Note::new(onset_s, onset_s + 0.93 * beat_s, pitch) }
    };
    Piece { notes: (0..).zip(degrees).map(note).collect(), ..Piece::default() }
}

fn chords(hand: Hand, rng: &mut Rng) -> Piece {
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

/// For each key from C, the right and the left hand's fingers on the seven degrees of a long scale.
const SCALES: [[&[u8; 7]; 2]; 12] = [
    [b"1231234", b"1432132"],
    [b"2312341", b"3214321"],
    [b"1231234", b"1432132"],
    [b"3123412", b"3214321"],
    [b"1231234", b"1432132"],
    [b"1234123", b"1432132"],
    [b"2341231", b"4321321"],
    [b"1231234", b"1432132"],
    [b"3412312", b"3214321"],
    [b"1231234", b"1432132"],
    [b"4123123", b"3214321"],
    [b"1231234", b"1321432"],
];

fn scale(hand: Hand, rng: &mut Rng) -> Piece {
    let (key, top) = (rng.usize(..12), 7 * rng.usize(1..=3));
    let (lowest, fingers) =
        (key as u8 + if hand == Hand::Right { 60 } else { 36 }, SCALES[key][usize::from(hand == Hand::Left)]);
    let finger = |degree: usize| fingers[degree % 7] - b'0';
    // At the far end the thumb has no reason to pass: the next finger takes the last note.
    let (end, beside) = if hand == Hand::Right { (top, top - 1) } else { (0, 1) };
    let finger = |degree: usize| if degree == end && finger(degree) == 1 { finger(beside) + 1 } else { finger(degree) };
    let degrees: Vec<usize> = match rng.u8(..3) {
        0 => (0..=top).collect(),
        1 => (0..=top).rev().collect(),
        _ => (0..top).chain((0..=top).rev()).collect(),
    };
    let (beat_s, length) = (0.08 * 8_f64.powf(rng.f64()), 0.8 + 0.2 * rng.f64());
    let note = |(beat, &degree): (usize, &usize)| {
        let pitch = lowest + 12 * (degree / 7) as u8 + [0, 2, 4, 5, 7, 9, 11][degree % 7];
        let note = Note::new(beat as f64 * beat_s, (beat as f64 + length) * beat_s, pitch);
        Note { hand: Some(hand), finger: Finger::from_number(finger(degree)), ..note }
    };
    Piece { notes: degrees.iter().enumerate().map(note).collect(), ..Piece::default() }
}
