//! The finger networks' inputs for one note of a line.
//!
//! Distances are in half white keys, outward from the note, so both hands look alike. The order of the
//! blocks is part of the model's format.

use super::{habits, phrase};
use crate::fingering::features::{Bounds, Features, GAP_KNOTS_S};
use crate::fingering::look_ahead::LookAheadWindow;
use crate::fingering::repeats::{self, Repeat};
use crate::fingering::strike::{Strike, chord_around};
use crate::piano::{CHORD_S, Hand, Note};

/// The number of inputs in a model of format 1. The inputs of [`phrase`] and [`habits`] follow them.
pub const FORMAT_1_INPUTS: usize = 1315;
/// How many notes on either side are looked at.
const MAX_NOTES: usize = 24;
/// How many of those are encoded one by one, and how many of these in full detail.
const LISTED_NOTES: usize = 6;
const DETAILED_NOTES: usize = 3;
const DISTANCE_KNOTS: [f32; 13] = [-28.0, -18.0, -14.0, -9.0, -5.0, -2.0, 0.0, 2.0, 5.0, 9.0, 14.0, 18.0, 28.0];
/// Knots for how far some notes reach to one side.
const EXTENT_KNOTS: [f32; 9] = [0.0, 2.0, 4.0, 6.0, 8.0, 11.0, 14.0, 19.0, 30.0];
const PITCH_KNOTS: [f32; 6] = [24.0, 48.0, 60.0, 72.0, 84.0, 104.0];
/// Two notes are legato if the first ends within this time of the second's onset, either way.
const LEGATO_TOLERANCE_S: f64 = 0.08;

/// What the networks are told about a whole line.
#[derive(Clone, Copy)]
pub struct LineOptions {
    pub hand: Hand,
    pub window: LookAheadWindow,
    /// Whether the line is played backwards. Training does that, since it nearly keeps the fingering.
    pub is_reversed: bool,
}

/// The number of inputs in the newest format.
pub fn input_count() -> usize {
    let hand = Hand::Right;
    let line = [Strike::sequence(&[Note::new(0.0, 1.0, 60)])[0].for_hand(hand)];
    let window = LookAheadWindow::WHOLE_PIECE;
    let mut features = Features::default();
    encode(&line, 0, LineOptions { hand, window, is_reversed: false }, &mut features);
    features.end()
}

/// Replaces the contents of `out` with the inputs for `line[index]`. Nothing after its horizon is used.
pub fn encode(line: &[Strike], index: usize, options: LineOptions, out: &mut Features) {
    let note = &line[index];
    let horizon_s = options.window.horizon_s(note.onset_s);
    let heard_s = note.onset_s + horizon_s;
    let is_heard = |other: &&Strike| other.onset_s <= heard_s;
    let ahead = line[index + 1..].iter().take(phrase::MAX_NOTES).take_while(is_heard).count();
    let heard = &line[..=index + ahead];
    let line = &line[..=index + ahead.min(MAX_NOTES)];
    let encoder = FingerEncoder { line, index, note, heard_s };

    out.restart(0);
    out.horizon(horizon_s);
    out.flag(options.hand == Hand::Left);
    out.flag(options.is_reversed);
    out.one_hot(12, Some(note.spot.class()));
    out.flag(note.spot.is_black());
    out.interpolated(&PITCH_KNOTS, Some(note.spot.pitch() as f32));
    out.interpolated(&GAP_KNOTS_S, (note.offset_s <= heard_s).then_some((note.offset_s - note.onset_s) as f32));
    encoder.side(line[..index].iter().rev().take(MAX_NOTES), out);
    encoder.side(line[index + 1..].iter(), out);
    encoder.chords(out);
    // With the whole piece known, the true continuation is among the inputs already.
    for repeat in if horizon_s.is_finite() { encoder.find_repeats() } else { [None; 2] } {
        encoder.continuation(repeat, out);
    }
    phrase::encode(heard, index, out);
    habits::encode(heard, index, horizon_s, out);
}

/// How one note is joined to another. The numbers are classes of the networks' input.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Articulation {
    Chord = 0,
    /// The first is held on purpose while the second is struck.
    HeldOver = 1,
    Legato = 2,
    Detached = 3,
}

/// Encodes the other notes of a `line` relative to its `note` at `index`.
struct FingerEncoder<'a> {
    line: &'a [Strike],
    index: usize,
    note: &'a Strike,
    /// Nothing after this time may be used.
    heard_s: f64,
}

impl<'a> FingerEncoder<'a> {
    fn distance(&self, other: &Strike) -> i32 {
        other.spot.half_steps() - self.note.spot.half_steps()
    }

    /// How two notes, in either order, are joined as far as has been heard.
    fn articulation(&self, a: &Strike, b: &Strike) -> Articulation {
        let [first, second] = if a.onset_s <= b.onset_s { [a, b] } else { [b, a] };
        let held_s = (second.onset_s + LEGATO_TOLERANCE_S).min(self.heard_s.max(second.onset_s + CHORD_S / 2.0));
        if a.same_chord(b) {
            Articulation::Chord
        } else if first.offset_s > held_s {
            Articulation::HeldOver
        } else if first.offset_s > second.onset_s - LEGATO_TOLERANCE_S {
            Articulation::Legato
        } else {
            Articulation::Detached
        }
    }

    /// Encodes the `notes` before or after this one, which come nearest first.
    fn side(&self, notes: impl Iterator<Item = &'a Strike> + Clone, out: &mut Features) {
        self.neighbours(notes.clone(), out);
        for count in [4, 8, 16] {
            self.extent(notes.clone().take(count), out);
        }
        self.run(notes.clone(), out);
        self.five_finger_position(notes.clone(), out);
        let mut classes = [0.0; 12];
        for other in notes.take(10) {
            classes[other.spot.class()] = 0.5;
        }
        out.values(&classes);
    }

    /// Encodes the nearest `notes` one by one: each one's distance, and how it joins the next nearer one.
    fn neighbours(&self, mut notes: impl Iterator<Item = &'a Strike>, out: &mut Features) {
        let mut nearer = self.note;
        for index in 0..LISTED_NOTES {
            let other = notes.next();
            let distance = other.map(|other| self.distance(other));
            let class =
                |other: &Strike| 2 * self.articulation(other, nearer) as usize + usize::from(other.spot.is_black());
            out.interpolated(&DISTANCE_KNOTS, distance.map(|distance| distance as f32));
            out.one_hot(9, Some(other.map_or(8, class)));
            out.one_hot_signed(if index < DETAILED_NOTES { 17 } else { 1 }, distance);
            if index < DETAILED_NOTES {
                let apart = other.filter(|other| !other.same_chord(nearer));
                out.interpolated(&GAP_KNOTS_S, apart.map(|other| (other.onset_s - nearer.onset_s).abs() as f32));
            }
            if index == 0 {
                out.one_hot_signed(17, distance.filter(|_| other.is_some_and(|other| other.same_chord(nearer))));
            } else {
                let interval = other.map(|other| other.spot.half_steps() - nearer.spot.half_steps());
                out.one_hot_signed(5, interval.map(|interval| (interval + interval.signum()) / 2));
            }
            nearer = other.unwrap_or(nearer);
        }
    }

    /// Encodes how far `notes` reach inward and outward.
    fn extent(&self, notes: impl Iterator<Item = &'a Strike>, out: &mut Features) {
        encode_extent(Bounds::of(notes.map(|other| self.distance(other))), out);
    }

    /// Encodes how many `notes` go on in one direction, and whether the run is seen to end. Passes of
    /// the thumb are counted from the ends of a run.
    fn run(&self, notes: impl Iterator<Item = &'a Strike>, out: &mut Features) {
        // The count is negative for a run inward.
        let mut count = 0_i32;
        let mut last = 0;
        let mut has_ended = false;
        for distance in notes.map(|other| self.distance(other)) {
            let direction = (distance - last).signum();
            has_ended = direction == 0 || direction * count < 0;
            if has_ended {
                break;
            }
            count += direction;
            last = distance;
        }
        out.one_hot_signed(16, Some(count));
        out.flag(has_ended);
    }

    /// Encodes how many `notes` fit under five fingers with this one, and where this one lies among them.
    fn five_finger_position(&self, notes: impl Iterator<Item = &'a Strike>, out: &mut Features) {
        /// Five white keys span 8 half white keys, and a black key at one end adds 1.
        const MAX_WIDTH: i32 = 9;
        let mut bounds = Bounds::ZERO;
        let mut count = 0;
        for other in notes {
            let wider = bounds.including(self.distance(other));
            if wider.max - wider.min > MAX_WIDTH {
                break;
            }
            bounds = wider;
            count += 1;
        }
        out.one_hot(36, Some((6 * ((1 - bounds.min) / 2) + (bounds.max + 1) / 2) as usize));
        out.interpolated(&[0.0, 2.0, 5.0, 10.0, 24.0], Some(count as f32));
    }

    /// Encodes the note's own chord, the chords on either side, and the keys that are down with it.
    fn chords(&self, out: &mut Features) {
        let chord_at = |index: usize| chord_around(self.line, index, Strike::same_chord);
        let distance_at = |index: usize| self.distance(&self.line[index]);
        let own = chord_at(self.index);
        let inner_notes = self.index - own.start;
        let outer_notes = own.end - self.index - 1;
        out.one_hot(16, Some(4 * inner_notes.min(3) + outer_notes.min(3)));
        out.one_hot(20, (inner_notes > 0).then(|| distance_at(own.start).unsigned_abs() as usize));
        out.one_hot(20, (outer_notes > 0).then(|| distance_at(own.end - 1).unsigned_abs() as usize));
        let before = own.start.checked_sub(1).map(chord_at);
        let after = (own.end < self.line.len()).then(|| chord_at(own.end));
        for chord in [before.as_ref(), after.as_ref()] {
            out.one_hot(4, chord.map(|chord| chord.len() - 1));
            out.interpolated(&DISTANCE_KNOTS, chord.map(|chord| distance_at(chord.start) as f32));
            out.interpolated(&DISTANCE_KNOTS, chord.map(|chord| distance_at(chord.end - 1) as f32));
        }
        let earlier = self.line[..own.start].iter().rev().take(12);
        self.extent(earlier.filter(|other| self.articulation(other, self.note) == Articulation::HeldOver), out);
        let later = self.line[own.end..].iter().take(12);
        self.extent(later.filter(|other| self.articulation(self.note, other) == Articulation::HeldOver), out);
    }

    /// Where the notes up to this one were last played: first on the same keys, then with the same contour.
    fn find_repeats(&self) -> [Option<Repeat>; 2] {
        let past = &self.line[..=self.index];
        let pitches = repeats::recent_values(past, |other| other.spot.pitch() as i16);
        let positions = repeats::recent_values(past, |other| other.spot.half_steps() as i16);
        let intervals = repeats::differences(&positions, |a, b| a - b);
        let are_alike = |a: i16, b: i16| ((a - b).abs() <= 1) & ((a > 0) == (b > 0)) & ((a < 0) == (b < 0));
        [repeats::find(self.index, &pitches, |a, b| a == b), repeats::find(self.index, &intervals, are_alike)]
    }

    /// Encodes a repeat's length, and the notes that came next last time.
    fn continuation(&self, repeat: Option<Repeat>, out: &mut Features) {
        out.one_hot(10, repeat.map(|repeat| repeat.length - 1));
        // A figure that is too short to reach this far ahead is assumed to go round again, and to move
        // by the same interval each time.
        let distance_ahead = |ahead: usize| {
            let earlier = repeat.filter(|repeat| repeat.length > 1)?.index;
            let period = self.index - earlier;
            let from_earlier = |index: usize| self.line[index].spot.half_steps() - self.line[earlier].spot.half_steps();
            Some(from_earlier(earlier + ahead % period) + (ahead / period) as i32 * from_earlier(self.index))
        };
        for ahead in 1..=3 {
            out.interpolated(&DISTANCE_KNOTS, distance_ahead(ahead).map(|distance| distance as f32));
        }
        encode_extent(Bounds::of((1..=6).filter_map(distance_ahead)), out);
    }
}

/// Encodes how far some distances reach inward and outward.
#[inline]
fn encode_extent(bounds: Option<Bounds>, out: &mut Features) {
    out.interpolated(&EXTENT_KNOTS, bounds.map(|bounds| -bounds.min as f32));
    out.interpolated(&EXTENT_KNOTS, bounds.map(|bounds| bounds.max as f32));
}
