//! The hand networks' inputs for one note.
//!
//! The recurrent network reads the note and its nearest neighbours. The other reads much of the music around it, and
//! what each hand has played. Distances are in semitones, upward from the note. The order of the blocks is part of the model's format.

use std::ops::Range;

use super::history::HandHistory;
use super::register::{self, PITCH_KNOTS};
use crate::fingering::features::{Bounds, Features, GAP_KNOTS_S};
use crate::fingering::look_ahead::LookAheadWindow;
use crate::fingering::repeats::{self, Repeat};
use crate::fingering::strike::{Strike, chord_around};
use crate::piano::{CHORD_S, Hand, Note};

/// The number of inputs in a model of format 1. The inputs of [`register`] follow them.
pub const FORMAT_1_INPUTS: usize = 1582;
const DISTANCE_KNOTS: [f32; 19] =
    [-40.0, -26.0, -19.0, -15.0, -12.0, -9.0, -6.0, -3.0, -1.5, 0.0, 1.5, 3.0, 6.0, 9.0, 12.0, 15.0, 19.0, 26.0, 40.0];
const VELOCITY_KNOTS: [f32; 4] = [20.0, 50.0, 80.0, 110.0];
/// Knots for how much higher another note's velocity is.
const LOUDER_KNOTS: [f32; 5] = [-35.0, -12.0, 0.0, 12.0, 35.0];
/// Knots for how much later another note ends, or how much longer it lasts.
const LONGER_KNOTS_S: [f32; 7] = [-0.6, -0.15, -0.04, 0.0, 0.04, 0.15, 0.6];
/// Knots for the time between two notes of a chord.
const SPREAD_KNOTS_S: [f32; 3] = [0.0, 0.008, 0.03];
/// The far ends of consecutive periods, before and after the note, that each get a histogram of distances.
const PERIOD_ENDS_S: [f64; 3] = [0.25, 0.8, 2.5];
/// The upper ends of a histogram's bins. One more bin takes the rest.
const BIN_ENDS: [i32; 10] = [-25, -15, -10, -5, -1, 0, 4, 9, 14, 24];
/// How many notes on either side of the chord are looked at.
const MAX_NOTES: usize = 32;

/// Whether the music is as it was played. Training also shows it mirrored, and tells the network so.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Orientation {
    Normal,
    /// High and low are exchanged, and so are the hands.
    Mirrored,
}

/// The number of inputs in the newest format.
pub fn input_count() -> usize {
    let strikes = Strike::sequence(&[Note::new(0.0, 1.0, 60)]);
    let mut features = Features::default();
    features.restart(FORMAT_1_INPUTS);
    register::encode(&strikes, 0, f64::INFINITY, &mut features);
    features.end()
}

/// The number of the recurrent network's inputs.
pub fn nearest_input_count() -> usize {
    let mut features = Features::default();
    let strikes = Strike::sequence(&[Note::new(0.0, 1.0, 60)]);
    encode_nearest(&strikes, 0, LookAheadWindow::WHOLE_PIECE, Orientation::Normal, &mut features);
    features.end()
}

/// Replaces the contents of `out` with the inputs for `strikes[index]` and its chord, whose indices it returns.
fn encode_chord(
    strikes: &[Strike],
    index: usize,
    window: LookAheadWindow,
    orientation: Orientation,
    out: &mut Features,
) -> Range<usize> {
    let note = &strikes[index];
    let encoder = HandEncoder::new(note, window);
    let is_heard = |other: &&Strike| other.onset_s <= encoder.heard_s;

    out.restart(0);
    out.horizon(window.horizon_s(note.onset_s));
    out.flag(orientation == Orientation::Mirrored);
    out.flag(note.key.is_black());
    out.interpolated(&PITCH_KNOTS, Some(f32::from(note.key.pitch())));
    out.interpolated(&VELOCITY_KNOTS, Some(f32::from(note.velocity)));
    out.interpolated(&GAP_KNOTS_S, (note.offset_s <= encoder.heard_s).then_some((note.offset_s - note.onset_s) as f32));

    let chord = chord_around(strikes, index, Strike::same_chord);
    let below = strikes[chord.start..index].iter().rev().filter(is_heard);
    let above = strikes[index + 1..chord.end].iter().filter(is_heard);
    out.one_hot(25, Some(5 * below.clone().count().min(4) + above.clone().count().min(4)));
    encoder.bounds(below.clone().chain(above.clone()), out);
    encoder.chord_side(below, out);
    encoder.chord_side(above, out);
    chord
}

/// Replaces the contents of `out` with the recurrent network's inputs for `strikes[index]`.
pub fn encode_nearest(
    strikes: &[Strike],
    index: usize,
    window: LookAheadWindow,
    orientation: Orientation,
    out: &mut Features,
) {
    let chord = encode_chord(strikes, index, window, orientation, out);
    let note = &strikes[index];
    let encoder = HandEncoder::new(note, window);
    let earlier = strikes[..chord.start].iter().rev().take(12);
    encoder.listed(earlier.clone(), 4, out);
    encoder.listed(strikes[chord.end..].iter().take_while(|other| other.onset_s <= encoder.heard_s), 2, out);
    let silence_s = earlier.clone().map(|other| note.onset_s - other.offset_s).reduce(f64::min);
    out.interpolated(&GAP_KNOTS_S, silence_s.map(|seconds| seconds as f32));
    // The nearest keys that stay down on either side, and the nearest that has just been played.
    let is_held = |other: &&Strike| other.offset_s > encoder.heard_s.min(note.onset_s + 2.0 * CHORD_S);
    let held = earlier.clone().filter(is_held).map(|other| encoder.semitones(other));
    for nearest in
        [held.clone().filter(|&semitones| semitones < 0).max(), held.filter(|&semitones| semitones > 0).min()]
    {
        out.interpolated(&DISTANCE_KNOTS, nearest.map(|semitones| semitones as f32));
    }
    let nearest = earlier.take(6).min_by_key(|other| encoder.semitones(other).abs());
    encoder.listed(nearest.into_iter(), 1, out);
    out.interpolated(&LOUDER_KNOTS, nearest.map(|other| encoder.louder(other)));
    out.interpolated(&LONGER_KNOTS_S, nearest.and_then(|other| encoder.lasts_longer_s(other)));
}

/// Replaces the contents of `out` with the inputs for the music around `strikes[index]`, and for what each
/// hand has played before it according to `history`.
pub fn encode(
    strikes: &[Strike],
    index: usize,
    history: HandHistory,
    window: LookAheadWindow,
    orientation: Orientation,
    out: &mut Features,
) {
    let chord = encode_chord(strikes, index, window, orientation, out);
    let note = &strikes[index];
    let encoder = HandEncoder::new(note, window);
    let is_heard = |other: &&Strike| other.onset_s <= encoder.heard_s;
    let is_release_heard = note.offset_s <= encoder.heard_s;
    let later = strikes[chord.end..].iter().take(MAX_NOTES).take_while(is_heard);
    encoder.side(strikes[..chord.start].iter().rev().take(MAX_NOTES), 2, out);
    encoder.side(later.clone(), 5, out);
    // The notes that are struck while this one is down must be within its reach, or in the other hand.
    encoder.bounds(later.clone().take_while(|other| other.onset_s + 2.0 * CHORD_S < note.offset_s), out);
    // The nearest note that begins as this one ends is probably in the same hand.
    let successors = later.take(10).filter(|other| (other.onset_s - note.offset_s).abs() < 0.1 && is_release_heard);
    let nearest = successors.map(|other| encoder.distance(other)).min_by(|a, b| a.abs().total_cmp(&b.abs()));
    out.interpolated(&DISTANCE_KNOTS, nearest);

    let past = &strikes[..index];
    for hand in Hand::BOTH {
        encoder.hand(history.notes_of(hand, past).take(12), out);
    }
    out.one_hot(16, (index >= 4).then_some(history.last_four()));

    // Which hand last played this key, and which played this place in each repeat.
    let same_key = past.iter().rev().take(96).enumerate().find(|(_, other)| other.key == note.key);
    let age_class = |other: &Strike| [0.3, 1.0, 3.0].iter().filter(|&&age_s| encoder.gap_s(other) > age_s).count();
    out.one_hot(8, same_key.map(|(back, other)| 2 * age_class(other) + history.bit(back)));
    for repeat in find_repeats(strikes, index) {
        out.one_hot(20, repeat.map(|repeat| 2 * (repeat.length - 1) + history.bit(index - 1 - repeat.index)));
    }
    register::encode(strikes, index, encoder.heard_s, out);
}

/// Where the notes up to `strikes[index]` were last played: first on the same keys, then with about the same
/// intervals and the same chords on any keys.
fn find_repeats(strikes: &[Strike], index: usize) -> [Option<Repeat>; 2] {
    let pitches = repeats::recent_values(&strikes[..=index], |strike| i16::from(strike.key.pitch()));
    let chords_s = repeats::recent_values(&strikes[..=index], |strike| strike.chord_s);
    let intervals = repeats::differences(&pitches, |a, b| a - b);
    let in_chord = repeats::differences(&chords_s, |a, b| i16::from(a == b));
    // A shape is the interval from the note before, above a lowest bit that is set if the two are a chord.
    let shapes = std::array::from_fn(|back| 2 * intervals[back] + in_chord[back]);
    let is_same_shape = |a: i16, b: i16| {
        let is_same_grouping = a & 1 == b & 1;
        let a = a >> 1;
        let b = b >> 1;
        is_same_grouping & ((a - b).abs() <= 2 + (a.abs() >> 2)) & ((a > 0) == (b > 0)) & ((a < 0) == (b < 0))
    };
    [repeats::find(index, &pitches, |a, b| a == b), repeats::find(index, &shapes, is_same_shape)]
}

/// Encodes other notes relative to one `note`.
struct HandEncoder<'a> {
    note: &'a Strike,
    /// Nothing after this time may be used.
    heard_s: f64,
}

impl<'a> HandEncoder<'a> {
    fn new(note: &'a Strike, window: LookAheadWindow) -> Self {
        Self { note, heard_s: note.onset_s + window.horizon_s(note.onset_s) }
    }

    fn semitones(&self, other: &Strike) -> i32 {
        i32::from(other.key.pitch()) - i32::from(self.note.key.pitch())
    }

    fn distance(&self, other: &Strike) -> f32 {
        self.semitones(other) as f32
    }

    fn gap_s(&self, other: &Strike) -> f32 {
        (other.onset_s - self.note.onset_s).abs() as f32
    }

    fn louder(&self, other: &Strike) -> f32 {
        f32::from(other.velocity) - f32::from(self.note.velocity)
    }

    /// How much later `other` ends, if either end has been heard. One hand's keys tend to rise together.
    fn ends_later_s(&self, other: &Strike) -> Option<f32> {
        let is_heard = self.note.offset_s.min(other.offset_s) <= self.heard_s;
        is_heard.then_some((other.offset_s.min(self.heard_s) - self.note.offset_s.min(self.heard_s)) as f32)
    }

    /// How much longer `other` lasts, if both ends have been heard.
    fn lasts_longer_s(&self, other: &Strike) -> Option<f32> {
        let is_heard = other.offset_s.max(self.note.offset_s) <= self.heard_s;
        is_heard.then_some((other.offset_s - other.onset_s - self.note.offset_s + self.note.onset_s) as f32)
    }

    /// Encodes the distances to the lowest and the highest of `notes`.
    fn bounds(&self, notes: impl Iterator<Item = &'a Strike>, out: &mut Features) {
        let bounds = Bounds::of(notes.map(|other| self.semitones(other)));
        out.interpolated(&DISTANCE_KNOTS, bounds.map(|bounds| bounds.min as f32));
        out.interpolated(&DISTANCE_KNOTS, bounds.map(|bounds| bounds.max as f32));
    }

    /// Encodes the chord's `notes` below or above this one, which come nearest first.
    fn chord_side(&self, mut notes: impl Iterator<Item = &'a Strike>, out: &mut Features) {
        for index in 0..3 {
            let other = notes.next();
            out.one_hot_signed(25, other.map(|other| self.semitones(other)));
            out.interpolated(&LONGER_KNOTS_S, other.and_then(|other| self.ends_later_s(other)));
            if index == 0 {
                out.interpolated(&DISTANCE_KNOTS, other.map(|other| self.distance(other)));
                out.interpolated(&LOUDER_KNOTS, other.map(|other| self.louder(other)));
                out.interpolated(&SPREAD_KNOTS_S, other.map(|other| self.gap_s(other)));
            }
        }
    }

    /// Encodes the distance in pitch and in time of the first `count` of `notes`.
    fn listed(&self, mut notes: impl Iterator<Item = &'a Strike>, count: usize, out: &mut Features) {
        for _ in 0..count {
            let other = notes.next();
            out.interpolated(&DISTANCE_KNOTS, other.map(|other| self.distance(other)));
            out.interpolated(&GAP_KNOTS_S, other.map(|other| self.gap_s(other)));
        }
    }

    /// Encodes the `notes` before or after the chord, which come nearest first. The first `listed` are
    /// given one by one, and then all are summarised by period.
    fn side(&self, notes: impl Iterator<Item = &'a Strike> + Clone, listed: usize, out: &mut Features) {
        self.listed(notes.clone(), listed, out);
        let mut rest = notes.peekable();
        for end_s in PERIOD_ENDS_S {
            let mut histogram = [0.0_f32; BIN_ENDS.len() + 1];
            let within = std::iter::from_fn(|| rest.next_if(|other| f64::from(self.gap_s(other)) <= end_s));
            // The histogram is filled in the same pass that finds the bounds. A bin saturates at 1.2.
            let counted = within.inspect(|other| {
                let semitones = self.semitones(other);
                let bin = &mut histogram[BIN_ENDS.iter().filter(|&&end| end < semitones).count()];
                *bin += 0.5 * (1.2 - *bin);
            });
            self.bounds(counted, out);
            out.values(&histogram);
        }
    }

    /// Encodes the notes that one hand has `played`, which come latest first.
    fn hand(&self, played: impl Iterator<Item = &'a Strike> + Clone, out: &mut Features) {
        let note = self.note;
        let in_chord = played.clone().take_while(|other| other.same_chord(note));
        out.one_hot(5, Some(in_chord.clone().count()));
        self.bounds(in_chord, out);

        let earlier = played.clone().skip_while(|other| other.same_chord(note));
        let held = earlier.clone().filter(|other| other.offset_s > self.heard_s.min(note.onset_s + CHORD_S));
        out.one_hot(4, Some(held.clone().count()));
        self.bounds(held.clone(), out);
        let overlap_s = held.map(|other| other.offset_s.min(self.heard_s) - note.onset_s).reduce(f64::max);
        out.interpolated(&GAP_KNOTS_S, overlap_s.map(|seconds| seconds as f32));

        let mut latest = earlier.clone();
        for index in 0..3 {
            let other = latest.next();
            out.interpolated(&DISTANCE_KNOTS, other.map(|other| self.distance(other)));
            out.interpolated(&GAP_KNOTS_S, other.map(|other| self.gap_s(other)));
            if index == 0 {
                let rest_s = other.map(|other| (note.onset_s - other.offset_s.min(note.onset_s)) as f32);
                out.interpolated(&GAP_KNOTS_S, rest_s);
                out.interpolated(&LONGER_KNOTS_S, other.and_then(|other| self.lasts_longer_s(other)));
            }
        }
        self.bounds(earlier, out);
        out.interpolated(&DISTANCE_KNOTS, mean(played.clone().take(5).map(|other| self.distance(other))));
        out.interpolated(&LOUDER_KNOTS, mean(played.take(5).map(|other| self.louder(other))));
    }
}

fn mean(values: impl Iterator<Item = f32>) -> Option<f32> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
