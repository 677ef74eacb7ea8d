//! One voice of a bar to note values. A length that no value shows, or that would hide a beat, is tied.

use super::grid::{GridBar, Placed, QUARTER_STEPS, THIRTY_SECOND};
use crate::notation::sheet::{NoteValue, Tuplet};

/// The lengths in steps that one value shows, longest first.
const LENGTHS: [i64; 11] = [144, 96, 72, 48, 36, 24, 18, 12, 9, 6, 3];

/// A chord or a rest of one value.
pub struct Piece<'a> {
    pub start: i64,
    pub end: i64,
    pub value: NoteValue,
    pub tuplet: Option<Tuplet>,
    /// A rest has none.
    pub notes: &'a [Placed],
}

/// The pieces of the voice that has `notes`, in order. Without `has_rests`, only a tuplet has any.
pub fn pieces<'a>(notes: &'a [Placed], bar: &GridBar, has_rests: bool) -> Vec<Piece<'a>> {
    let mut spans: Vec<(i64, i64, &[Placed])> = Vec::new();
    let mut now = bar.start;
    for chord in notes.chunk_by(|a, b| a.start == b.start) {
        spans.push((now, chord[0].start, &[]));
        now = chord[0].end.min(bar.end);
        spans.push((chord[0].start.max(bar.start), now, chord));
    }
    spans.push((now, bar.end, &[]));
    let is_off_grid = |step: &i64| (step - bar.start) % THIRTY_SECOND != 0;
    let triplets: Vec<[i64; 2]> =
        spans.iter().map(|span| span.1).filter(is_off_grid).map(|step| bar.beat_around(step)).collect();

    let mut pieces = Vec::new();
    for (mut start, end, notes) in spans {
        while start < end {
            let next_triplet = triplets.get(triplets.partition_point(|beat| beat[1] <= start));
            let (length, written, tuplet) = match next_triplet {
                Some(&[first, last]) if first <= start => {
                    let room = end.min(last) - start;
                    let length = [16, 12, 8, 4, 2].into_iter().find(|&length| length <= room).unwrap_or(room);
                    let tuplet = Tuplet { actual: 3, normal: 2, starts: start == first, stops: start + length == last };
                    (length, length * 3 / 2, Some(tuplet))
                }
                _ => {
                    let room = end.min(next_triplet.map_or(end, |beat| beat[0])) - start;
                    let fits = |&length: &i64| length <= room && is_readable(start, length, bar, notes.is_empty());
                    let length = LENGTHS.into_iter().find(fits).unwrap_or(room.min(THIRTY_SECOND));
                    (length, length, None)
                }
            };
            if has_rests || tuplet.is_some() || !notes.is_empty() {
                let value = NoteValue::within(written as f64 / QUARTER_STEPS as f64);
                pieces.push(Piece { start, end: start + length, value, tuplet, notes });
            }
            start += length;
        }
    }
    pieces
}

/// Whether one value of `length` from `start` on lets a reader see the beats.
fn is_readable(start: i64, length: i64, bar: &GridBar, is_rest: bool) -> bool {
    const EIGHTH: i64 = QUARTER_STEPS / 2;
    let beat = bar.beat_steps();
    let at = start - bar.downbeat;
    let is_within_beat = at % beat + length <= beat;
    if beat != QUARTER_STEPS {
        let is_plain = at % EIGHTH == 0 || at % EIGHTH + length <= EIGHTH;
        return is_within_beat && is_plain && (!is_rest || at % length == 0) || at % beat == 0 && length % beat == 0;
    }
    let whole = bar.end - bar.downbeat;
    if is_rest {
        let is_dotted = length % 9 == 0;
        return !is_dotted && at % length == 0 && (length <= beat || whole % length == 0);
    }
    let hides_middle = whole == 4 * beat && at > 0 && at < 2 * beat && at + length > 2 * beat;
    match at % beat {
        _ if is_within_beat => at % 6 == 0 || length <= 9,
        0 => !hides_middle || length >= 2 * beat,
        EIGHTH => !hides_middle && (beat..=beat + EIGHTH).contains(&length),
        _ => false,
    }
}
