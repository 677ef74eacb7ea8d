//! What the hand network is told about a note: the music around it, which all readings share, then
//! what each hand has played in one reading. Distances are in semitones, upward from the note.

use super::{FORMAT_1_INPUTS, register};
use crate::fingering::echo;
use crate::fingering::features::{Features, GAP_KNOTS_S};
use crate::fingering::strike::{Sight, Strike, chord_around};
use crate::piano::{CHORD_S, Hand, Note};

const DISTANCE_KNOTS: [f32; 19] =
    [-40.0, -26.0, -19.0, -15.0, -12.0, -9.0, -6.0, -3.0, -1.5, 0.0, 1.5, 3.0, 6.0, 9.0, 12.0, 15.0, 19.0, 26.0, 40.0];
pub const PITCH_KNOTS: [f32; 10] = [24.0, 40.0, 48.0, 54.0, 59.0, 65.0, 70.0, 76.0, 84.0, 100.0];
const LOUDER_KNOTS: [f32; 5] = [-35.0, -12.0, 0.0, 12.0, 35.0];
const LONGER_KNOTS_S: [f32; 7] = [-0.6, -0.15, -0.04, 0.0, 0.04, 0.15, 0.6];
/// The ends of the spans of time, before and after the note, whose pitches are summed up.
const WINDOWS_S: [f64; 3] = [0.25, 0.8, 2.5];
/// The upper ends of the bands in which those pitches are counted.
const BAND_ENDS: [i32; 10] = [-25, -15, -10, -5, -1, 0, 4, 9, 14, 24];
const FURTHEST: usize = 32;

/// The hands of the latest 128 notes: bit 0 is the latest, and 1 is the right hand.
#[derive(Clone, Copy, Debug, Default)]
pub struct History(u128);

impl History {
    /// Of notes whose hands are fixed.
    pub fn of(strikes: &[Strike]) -> Self {
        let latest = &strikes[strikes.len().saturating_sub(128)..];
        latest.iter().fold(Self(0), |history, s| history.then(s.fixed_hand().unwrap_or(Hand::Right)))
    }

    pub fn then(self, hand: Hand) -> Self {
        Self(self.0 << 1 | hand as u128)
    }

    pub fn agrees(self, other: Self, notes: u32) -> bool {
        (self.0 ^ other.0).trailing_zeros() >= notes
    }

    /// The hand of the note that lies `back` notes before the latest.
    fn hand(self, back: usize) -> usize {
        (self.0 >> back) as usize & 1
    }

    /// The notes of `past` that `hand` played, latest first.
    pub fn notes_of(self, hand: Hand, past: &[Strike]) -> impl Iterator<Item = &Strike> + Clone {
        let mut bits = if hand == Hand::Right { self.0 } else { !self.0 };
        std::iter::from_fn(move || {
            let back = (bits != 0).then_some(bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            past.get(past.len().checked_sub(back + 1)?)
        })
    }
}

pub fn input_count() -> usize {
    let strikes = Strike::sequence(&[Note::new(0.0, 1.0, 60)]);
    let mut features = Features::default();
    features.restart(FORMAT_1_INPUTS);
    register::describe(&strikes, 0, f64::INFINITY, &mut features);
    features.end()
}

struct View<'a> {
    note: &'a Strike,
    heard_s: f64,
}

impl<'a> View<'a> {
    fn new(note: &'a Strike, sight: Sight) -> Self {
        Self { note, heard_s: note.onset_s + sight.horizon_s(note.onset_s) }
    }

    fn distance(&self, other: &Strike) -> f32 {
        f32::from(other.key.pitch()) - f32::from(self.note.key.pitch())
    }

    fn gap_s(&self, other: &Strike) -> f32 {
        (other.onset_s - self.note.onset_s).abs() as f32
    }

    fn louder(&self, other: &Strike) -> f32 {
        f32::from(other.velocity) - f32::from(self.note.velocity)
    }

    /// How much later `other` ends, if either end has been heard. One hand's keys rise together.
    fn longer_s(&self, other: &Strike) -> Option<f32> {
        let (own, its) = (self.note.offset_s, other.offset_s);
        (own.min(its) <= self.heard_s).then_some((its.min(self.heard_s) - own.min(self.heard_s)) as f32)
    }

    fn bounds(&self, notes: impl Iterator<Item = &'a Strike>, out: &mut Features) {
        let distances = notes.map(|other| self.distance(other));
        let bounds = distances.map(|d| (d, d)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        out.soft(&DISTANCE_KNOTS, bounds.map(|(least, _)| least));
        out.soft(&DISTANCE_KNOTS, bounds.map(|(_, most)| most));
    }

    /// The notes before or after the chord, nearest first.
    fn side(&self, notes: impl Iterator<Item = &'a Strike> + Clone, listed: usize, out: &mut Features) {
        let mut nearest = notes.clone();
        for _ in 0..listed {
            let other = nearest.next();
            out.soft(&DISTANCE_KNOTS, other.map(|other| self.distance(other)));
            out.soft(&GAP_KNOTS_S, other.map(|other| self.gap_s(other)));
        }
        let mut rest = notes.peekable();
        for end_s in WINDOWS_S {
            let mut bands = [0.0_f32; BAND_ENDS.len() + 1];
            let within = std::iter::from_fn(|| rest.next_if(|other| f64::from(self.gap_s(other)) <= end_s));
            let counted = within.inspect(|other| {
                let distance = self.distance(other) as i32;
                let band = &mut bands[BAND_ENDS.iter().filter(|&&end| end < distance).count()];
                *band += 0.5 * (1.2 - *band);
            });
            self.bounds(counted, out);
            out.values(&bands);
        }
    }
}

/// Begins the description of `strikes[index]`. Training also shows music `mirrored`.
pub fn describe_music(strikes: &[Strike], index: usize, sight: Sight, mirrored: bool, out: &mut Features) {
    let note = &strikes[index];
    let view = View::new(note, sight);
    let is_heard = |other: &&Strike| other.onset_s <= view.heard_s;
    let chord = chord_around(strikes, index, Strike::same_chord);
    let below = strikes[chord.start..index].iter().rev().filter(is_heard);
    let above = strikes[index + 1..chord.end].iter().filter(is_heard);

    out.restart(0);
    out.horizon(sight.horizon_s(note.onset_s));
    out.flag(mirrored);
    out.flag(note.key.is_black());
    out.soft(&PITCH_KNOTS, Some(f32::from(note.key.pitch())));
    out.soft(&[20.0, 50.0, 80.0, 110.0], Some(f32::from(note.velocity)));
    out.soft(&GAP_KNOTS_S, (note.offset_s <= view.heard_s).then_some((note.offset_s - note.onset_s) as f32));
    out.class(25, Some(5 * below.clone().count().min(4) + above.clone().count().min(4)));
    view.bounds(below.clone().chain(above.clone()), out);
    for mates in [&mut below.clone() as &mut dyn Iterator<Item = &Strike>, &mut above.clone()] {
        for rank in 0..3 {
            let mate = mates.next();
            out.signed(25, mate.map(|mate| view.distance(mate) as i32));
            out.soft(&LONGER_KNOTS_S, mate.and_then(|mate| view.longer_s(mate)));
            if rank == 0 {
                out.soft(&DISTANCE_KNOTS, mate.map(|mate| view.distance(mate)));
                out.soft(&LOUDER_KNOTS, mate.map(|mate| view.louder(mate)));
                out.soft(&[0.0, 0.008, 0.03], mate.map(|mate| view.gap_s(mate)));
            }
        }
    }
    let later = strikes[chord.end..].iter().take(FURTHEST).take_while(is_heard);
    view.side(strikes[..chord.start].iter().rev().take(FURTHEST), 2, out);
    view.side(later.clone(), 5, out);
    // The notes struck while this one is down must be in its reach, or in the other hand.
    view.bounds(later.clone().take_while(|other| other.onset_s + 2.0 * CHORD_S < note.offset_s), out);
    // The note that takes over when this one ends is likely in the same hand.
    let heirs =
        later.take(10).filter(|other| (other.onset_s - note.offset_s).abs() < 0.1 && note.offset_s <= view.heard_s);
    let heir = heirs.map(|other| view.distance(other)).min_by(|a, b| a.abs().total_cmp(&b.abs()));
    out.soft(&DISTANCE_KNOTS, heir);
    // The inputs that format 2 added lie after those of the hands.
    let hands_at = out.end();
    out.continue_at(FORMAT_1_INPUTS);
    register::describe(strikes, index, view.heard_s, out);
    out.continue_at(hands_at);
}

/// Ends the description with what each hand has played in the reading `history`.
pub fn describe_hands(
    strikes: &[Strike],
    index: usize,
    echoes: Echoes,
    history: History,
    sight: Sight,
    out: &mut Features,
) {
    let (note, past) = (&strikes[index], &strikes[..index]);
    let view = View::new(note, sight);
    for hand in Hand::BOTH {
        let played = history.notes_of(hand, past).take(12);
        let together = played.clone().take_while(|other| other.same_chord(note));
        let earlier = played.clone().skip_while(|other| other.same_chord(note));
        out.class(5, Some(together.clone().count()));
        view.bounds(together, out);
        let held = earlier.clone().filter(|other| other.offset_s > view.heard_s.min(note.onset_s + CHORD_S));
        out.class(4, Some(held.clone().count()));
        view.bounds(held.clone(), out);
        let overlap_s = held.map(|other| other.offset_s.min(view.heard_s) - note.onset_s).reduce(f64::max);
        out.soft(&GAP_KNOTS_S, overlap_s.map(|seconds| seconds as f32));

        let mut latest = earlier.clone();
        for rank in 0..3 {
            let other = latest.next();
            out.soft(&DISTANCE_KNOTS, other.map(|other| view.distance(other)));
            out.soft(&GAP_KNOTS_S, other.map(|other| view.gap_s(other)));
            if rank == 0 {
                let rest_s = other.map(|other| (note.onset_s - other.offset_s.min(note.onset_s)) as f32);
                out.soft(&GAP_KNOTS_S, rest_s);
                out.soft(
                    &LONGER_KNOTS_S,
                    other
                        .filter(|o| o.offset_s.max(note.offset_s) <= view.heard_s)
                        .map(|o| (o.offset_s - o.onset_s - note.offset_s + note.onset_s) as f32),
                );
            }
        }
        view.bounds(earlier.clone(), out);
        let mean = |value: &dyn Fn(&Strike) -> f32| {
            let (sum, count) = played.clone().take(5).fold((0.0, 0.0), |(s, c), o| (s + value(o), c + 1.0));
            (count > 0.0).then(|| sum / count)
        };
        out.soft(&DISTANCE_KNOTS, mean(&|other| view.distance(other)));
        out.soft(&LOUDER_KNOTS, mean(&|other| view.louder(other)));
    }
    out.class(16, (index >= 4).then_some(history.0 as usize & 15));

    let same_key = past.iter().rev().take(96).enumerate().find(|(_, other)| other.key == note.key);
    let age = |other: &Strike| [0.3, 1.0, 3.0].iter().filter(|&&s| view.gap_s(other) > s).count();
    out.class(8, same_key.map(|(back, other)| 2 * age(other) + history.hand(back)));
    for found in echoes {
        out.class(20, found.map(|(earlier, length)| 2 * (length - 1) + history.hand(index - 1 - earlier)));
    }
}

/// Where the keys up to a note were last played, and where their shape was, each with the likeness's length.
pub type Echoes = [Option<(usize, usize)>; 2];

pub fn echoes(strikes: &[Strike], index: usize) -> Echoes {
    let pitches = echo::recent(&strikes[..=index], |strike| i16::from(strike.key.pitch()));
    let chords_s = echo::recent(&strikes[..=index], |strike| strike.chord_s);
    // Twice the interval from the note before, plus one if the two are a chord.
    let (leaps, joints) = (echo::steps(&pitches, |a, b| a - b), echo::steps(&chords_s, |a, b| i16::from(a == b)));
    let shapes = std::array::from_fn(|back| 2 * leaps[back] + joints[back]);
    let same_shape = |a: i16, b: i16| {
        let (same_joint, a, b) = (a & 1 == b & 1, a >> 1, b >> 1);
        same_joint & ((a - b).abs() <= 2 + (a.abs() >> 2)) & ((a > 0) == (b > 0)) & ((a < 0) == (b < 0))
    };
    [echo::find(index, &pitches, |a, b| a == b), echo::find(index, &shapes, same_shape)]
}
