//! What a picture or a video shows of a piece: which notes, how fast, and what comes before and after them.

use std::ops::Range;

use super::options::{ExportOptions, Soundtrack};
use super::source::ExportSource;
use super::staging::Staging;
use crate::engine::Presence;
use crate::piano::Pulse;
use crate::render::View;

/// A title shows for this long.
pub const TITLE_S: f64 = 3.0;
/// The picture runs for this long before a count-in's first beat.
const BEFORE_COUNT_S: f64 = 0.4;

/// A piece as an export plays it. Its own clock is that of the piece, divided by the speed.
pub struct Clip<'a> {
    /// The piece as it is written, for the staff and the falling notes.
    pub whole: &'a ExportSource,
    /// Only the notes that begin within this are played, in the seconds of the piece.
    pub span_s: Range<f64>,
    /// The notes that are played, and the options, both on the clip's clock. `from_s` and `to_s` take in the lead-in and
    /// the ring-out of an excerpt.
    pub played: ExportSource,
    pub options: ExportOptions,
    pub count_in: Vec<Pulse>,
}

impl<'a> Clip<'a> {
    pub fn new(whole: &'a ExportSource, asked: &ExportOptions) -> Self {
        let speed = asked.speed;
        let is_excerpt = asked.is_excerpt || asked.has_count_in || !asked.title.is_empty();
        let [from_s, to_s] = [asked.from_s, asked.to_s].map(|time_s| time_s.filter(|_| is_excerpt));
        let span_s = from_s.unwrap_or(f64::NEG_INFINITY)..to_s.unwrap_or(f64::INFINITY);
        let first_s = whole.piece.notes.iter().map(|note| note.onset_s).reduce(f64::min).unwrap_or(0.0);
        let mut count_in =
            if asked.has_count_in { whole.counted_bars().count_in(from_s.unwrap_or(first_s)) } else { Vec::new() };
        count_in.iter_mut().for_each(|pulse| pulse.time_s /= speed);

        let begins_s = from_s.unwrap_or(0.0) / speed;
        let counting_s = count_in.first().map_or(0.0, |first| (begins_s - first.time_s + BEFORE_COUNT_S).max(0.0));
        let lead_in_s = asked.lead_in_s.max(counting_s + if asked.title.is_empty() { 0.0 } else { TITLE_S + 0.3 });
        let [before_s, after_s] = if is_excerpt { [lead_in_s, asked.ring_out_s] } else { [0.0; 2] };
        let mut options = ExportOptions {
            at_s: asked.at_s / speed,
            from_s: asked.from_s.map(|from_s| from_s / speed - before_s),
            to_s: asked.to_s.map(|to_s| to_s / speed + after_s),
            lead_in_s,
            ..asked.clone()
        };
        options.gestures.iter_mut().for_each(|(time_s, _)| *time_s /= speed);
        if let Soundtrack::Recording(recording) = &mut options.soundtrack {
            recording.offset_s /= speed;
        }
        let played = whole.performed(&span_s, asked.only, speed);
        // Without an end of its own, one hand's clip is as long as the other's.
        options.ring_out_s += (whole.piece.end_s() / speed - played.piece.end_s()).max(0.0);
        Self { whole, span_s, played, options, count_in }
    }

    pub fn staging(&self) -> Staging {
        let is_seen_whole = self.options.look.view == View::Pianist || self.options.direction.cuts();
        Staging::new(&self.played, &self.options, if is_seen_whole { Presence::Alive } else { Presence::Quiet })
    }
}
