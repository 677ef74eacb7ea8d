//! What a picture or a video shows of a piece: which notes, how fast, and what comes before and after them.

use std::borrow::Cow;
use std::ops::Range;

use super::format::Format;
use super::options::{Direction, Passage, VideoOptions};
use super::source::ExportSource;
use super::staging::{FrameRange, Staging};
use crate::engine::Presence;
use crate::error::Error;
use crate::piano::Pulse;
use crate::render::{Background, Orbit, Quality, Shown, View};
use crate::system::progress::Progress;

/// A title shows for this long, and the picture is then clear for a moment before anything else begins.
pub const TITLE_S: f64 = 3.0;
const AFTER_TITLE_S: f64 = 0.3;
/// The picture runs for this long before a count-in's first beat.
const BEFORE_COUNT_S: f64 = 0.4;

/// A piece as a picture plays it. The clip's own clock is that of the piece, divided by the speed.
pub struct Clip<'a> {
    /// The piece as it is written, for the staff and the falling notes.
    pub whole: Cow<'a, ExportSource>,
    /// The options, with a look that suits the format. Their times are on the piece's clock.
    pub options: VideoOptions,
    /// Only the notes that begin within this are played. It is on the piece's clock too.
    pub played_s: Range<f64>,
    /// Those notes, their frames and the count-in, all on the clip's clock.
    pub staging: Staging<'a>,
    pub range: FrameRange,
    pub count_in: Vec<Pulse>,
    pub progress: &'a Progress,
}

impl<'a> Clip<'a> {
    /// It fails if the passage is empty.
    pub fn new(
        whole: &'a ExportSource,
        format: Format,
        mut options: VideoOptions,
        progress: &'a Progress,
    ) -> Result<Self, Error> {
        // An MP4 has no alpha, and a single picture has time for the finest edges.
        let look = &mut options.picture.look;
        match format {
            Format::Mp4 if look.background == Background::Transparent => look.background = Background::Dark,
            Format::Png if look.quality == Quality::Fine => look.quality = Quality::Finest,
            _ => {}
        }
        if options.picture.film.is_some() {
            // Only from above does a flat film lie right.
            let look = &mut options.picture.look;
            (look.view, look.shown, look.standpoint) = (View::Above, Shown::Hands, None);
            look.orbit = Orbit { zoom: look.orbit.zoom, ..Orbit::default() };
            options.direction = Direction::Still;
            options.cuts.clear();
        }
        let VideoOptions { ref picture, passage, is_excerpt, has_count_in, .. } = options;
        let speed = picture.speed;
        // The hands that hear a piece choose their own fingers.
        let look = &picture.look;
        let is_marked = look.falling_notes || look.glow || look.hints && whole.is_foreseen();
        let shows_fingers = is_marked || picture.staff.is_some() || picture.only.is_some();
        let whole = whole.until(if shows_fingers { f64::INFINITY } else { f64::NEG_INFINITY });
        let [from_s, to_s] = [passage.from_s, passage.to_s].map(|time_s| time_s.filter(|_| is_excerpt));
        let played_s = from_s.unwrap_or(f64::NEG_INFINITY)..to_s.unwrap_or(f64::INFINITY);
        let played = whole.performed(&played_s, picture.only, speed);

        let first_s = whole.piece.notes.iter().map(|note| note.onset_s).reduce(f64::min).unwrap_or(0.0);
        let is_counted = has_count_in && (is_excerpt || passage.from_s.is_none());
        let mut count_in =
            if is_counted { whole.counted_bars().count_in(from_s.unwrap_or(first_s)) } else { Vec::new() };
        count_in.iter_mut().for_each(|pulse| pulse.time_s /= speed);
        let begins_s = from_s.unwrap_or(0.0) / speed;
        let counting_s = count_in.first().map_or(0.0, |first| (begins_s - first.time_s + BEFORE_COUNT_S).max(0.0));
        let titled_s = if options.title.is_empty() { 0.0 } else { TITLE_S + AFTER_TITLE_S };
        let lead_in_s = options.lead_in_s.max(counting_s + titled_s);

        let [before_s, after_s] = if is_excerpt { [lead_in_s, passage.ring_out_s] } else { [0.0; 2] };
        let passage = Passage {
            from_s: passage.from_s.map(|from_s| from_s / speed - before_s),
            to_s: passage.to_s.map(|to_s| to_s / speed + after_s),
            // Without an end of its own, one hand's clip is as long as the other's.
            ring_out_s: passage.ring_out_s + (whole.piece.end_s() / speed - played.piece.end_s()).max(0.0),
        };
        let stage = picture.stage.clone();
        let is_seen_whole = picture.look.view.is_of_figure() || options.has_cuts();
        let presence = if is_seen_whole { Presence::Alive } else { Presence::Quiet };
        let staging =
            Staging::new(Cow::Owned(played), picture.look.pianist, presence, stage, passage, lead_in_s, speed);
        Ok(Self { whole, played_s, range: staging.range(options.fps)?, staging, count_in, options, progress })
    }
}
