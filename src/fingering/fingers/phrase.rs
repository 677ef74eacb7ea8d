//! What the finger network is told about a note's phrase: the notes from one rest to the next.
//!
//! A scale's thumbs are counted from its ends, and a tune's position depends on its whole range.
//! Both may lie further off than the near notes show.

use crate::fingering::features::Features;
use crate::fingering::strike::{REST_S, Step, chord_around};

/// How far to either side a phrase is followed: the length of a scale over four octaves, and a little more.
pub const MAX_NOTES: usize = 32;
const COUNT_KNOTS: [f32; 7] = [0.0, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0];

/// Describes the phrase around `line[index]`. The line has only what is heard.
pub fn describe(line: &[Step], index: usize, out: &mut Features) {
    let note = &line[index];
    let joins = |pair: &&[Step; 2]| pair[1].onset_s - pair[0].offset_s < REST_S;
    let before = line[..=index].array_windows().rev().take(MAX_NOTES).take_while(joins).count();
    let after = line[index..].array_windows().take(MAX_NOTES).take_while(joins).count();
    let (earlier, later) = (&line[index - before..index], &line[index + 1..=index + after]);
    side(note, earlier.iter().rev(), out);
    side(note, later.iter(), out);
    range(note, earlier.iter().chain(later), out);

    let own = chord_around(line, index, Step::same_chord);
    let has_same_keys = |at: usize| {
        let other = &line[chord_around(line, at, Step::same_chord)];
        other.iter().map(|step| step.spot).eq(line[own.clone()].iter().map(|step| step.spot))
    };
    for neighbour in [own.start.checked_sub(1), (own.end < line.len()).then_some(own.end)] {
        out.class(2, neighbour.filter(|&at| has_same_keys(at)).map(|_| own.len() - 1));
    }
}

/// The phrase's notes before or after `note`, nearest first.
fn side<'a>(note: &Step, steps: impl ExactSizeIterator<Item = &'a Step> + Clone, out: &mut Features) {
    let length = steps.len();
    out.soft(&COUNT_KNOTS, Some(length as f32));
    range(note, steps.clone(), out);

    // The run is the notes that go on in one direction.
    let (mut end, mut count, mut direction) = (note.spot, 0, 0);
    for step in steps {
        let interval = step.spot.pitch() - end.pitch();
        if interval == 0 || interval * direction < 0 || interval.abs() > 7 {
            break;
        }
        (end, count, direction) = (step.spot, count + 1, interval.signum());
    }
    let width = (end.pitch() - note.spot.pitch()).unsigned_abs() as usize;
    let outward = usize::from(direction > 0);
    let is_run = count >= 2;
    out.class(24, is_run.then(|| 12 * outward + end.class()));
    out.class(24, is_run.then(|| 12 * outward + width % 12));
    out.class(8, is_run.then(|| 4 * outward + 2 * usize::from(end.is_black()) + usize::from(count == length)));
    // By its mean step, a run has about 12, 7, 4 or 3 notes to the octave.
    let tenths = 10 * width / count.max(1);
    let kinds = [(12, 0..13), (7, 13..24), (4, 24..34), (3, 34..80)];
    for (period, steps) in kinds {
        out.class(2 * period, (is_run && steps.contains(&tenths)).then(|| period * outward + count % period));
    }
}

/// How many white keys some notes reach to either side.
fn range<'a>(note: &Step, steps: impl Iterator<Item = &'a Step>, out: &mut Features) {
    let distances = steps.map(|step| step.spot.half_steps() - note.spot.half_steps());
    let (least, most) = distances.fold((0, 0), |(least, most), distance| (distance.min(least), distance.max(most)));
    let [inward, outward] = [-least, most].map(|half_steps| ((half_steps + 1) / 2).min(6) as usize);
    out.class(49, Some(7 * inward + outward));
}
