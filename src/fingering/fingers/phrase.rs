//! The finger networks' inputs for a note's phrase, which is the notes from one rest to the next.
//!
//! The thumb's notes in a scale are counted from the scale's ends, and the hand's position for a tune
//! depends on the tune's whole range. Both may lie further off than the nearest notes show.

use crate::fingering::features::{Bounds, Features};
use crate::fingering::strike::{REST_S, Strike, chord_around};

/// How many notes to either side a phrase is followed. It is a little more than a scale over four octaves.
pub const MAX_NOTES: usize = 32;
const COUNT_KNOTS: [f32; 7] = [0.0, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0];

/// Encodes the phrase around `line[index]`. The line must end with the last note that is heard.
pub fn encode(line: &[Strike], index: usize, out: &mut Features) {
    let note = &line[index];
    let has_no_rest = |[first, second]: &&[Strike; 2]| second.onset_s - first.offset_s < REST_S;
    let before = line[..=index].array_windows().rev().take(MAX_NOTES).take_while(has_no_rest).count();
    let after = line[index..].array_windows().take(MAX_NOTES).take_while(has_no_rest).count();
    let earlier = &line[index - before..index];
    let later = &line[index + 1..=index + after];
    encode_side(note, earlier.iter().rev(), out);
    encode_side(note, later.iter(), out);
    encode_range(note, earlier.iter().chain(later), out);

    // Whether the chord before, and the chord after, has the same keys as the note's own.
    let own = chord_around(line, index, Strike::same_chord);
    let has_same_keys = |at: usize| {
        let chord = &line[chord_around(line, at, Strike::same_chord)];
        chord.iter().map(|other| other.spot).eq(line[own.clone()].iter().map(|other| other.spot))
    };
    for neighbour in [own.start.checked_sub(1), (own.end < line.len()).then_some(own.end)] {
        out.one_hot(2, neighbour.filter(|&at| has_same_keys(at)).map(|_| own.len() - 1));
    }
}

/// Encodes the phrase's notes before or after `note`, which come nearest first.
fn encode_side<'a>(note: &Strike, others: impl ExactSizeIterator<Item = &'a Strike> + Clone, out: &mut Features) {
    let length = others.len();
    out.interpolated(&COUNT_KNOTS, Some(length as f32));
    encode_range(note, others.clone(), out);

    // The run is the notes that go on in one direction, by intervals up to a fifth.
    let mut end = note.spot;
    let mut count = 0;
    let mut direction = 0;
    for other in others {
        let interval = other.spot.pitch() - end.pitch();
        if interval == 0 || interval * direction < 0 || interval.abs() > 7 {
            break;
        }
        end = other.spot;
        count += 1;
        direction = interval.signum();
    }
    let semitones = (end.pitch() - note.spot.pitch()).unsigned_abs() as usize;
    let outward = usize::from(direction > 0);
    let is_run = count >= 2;
    out.one_hot(24, is_run.then(|| 12 * outward + end.class()));
    out.one_hot(24, is_run.then(|| 12 * outward + semitones % 12));
    out.one_hot(8, is_run.then(|| 4 * outward + 2 * usize::from(end.is_black()) + usize::from(count == length)));
    // A run's fingering repeats with each octave. Its mean interval, in tenths of a semitone, tells
    // whether an octave has 12 notes (chromatic), 7 (a scale), or 4 or 3 (an arpeggio).
    let mean_interval = 10 * semitones / count.max(1);
    for (period, intervals) in [(12, 0..13), (7, 13..24), (4, 24..34), (3, 34..80)] {
        let is_of_kind = is_run && intervals.contains(&mean_interval);
        out.one_hot(2 * period, is_of_kind.then(|| period * outward + count % period));
    }
}

/// Encodes how many white keys the `others` reach inward and outward from `note`, up to six each way.
fn encode_range<'a>(note: &Strike, others: impl Iterator<Item = &'a Strike>, out: &mut Features) {
    let distances = others.map(|other| other.spot.half_steps() - note.spot.half_steps());
    let bounds = distances.fold(Bounds::ZERO, Bounds::including);
    let white_keys = |half_steps: i32| ((half_steps + 1) / 2).min(6) as usize;
    out.one_hot(49, Some(7 * white_keys(-bounds.min) + white_keys(bounds.max)));
}
