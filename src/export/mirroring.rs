//! A film that the pianist of an export mirrors. It is tracked as the frames are made, and only as far as they go.

use std::ops::Range;
use std::path::PathBuf;

use crate::body::Tracked;
use crate::capture::Film;
use crate::engine::{BodyEvent, Event, Performance};
use crate::error::Error;
use crate::system::progress::Progress;

/// A film of a player, whose face, body and voice the pianist takes. The hands still come from the notes.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(feature = "unstable-internals"), non_exhaustive)]
pub struct Mirroring {
    /// Any file that ffmpeg finds pictures in.
    pub path: PathBuf,
    /// The time in the piece at which the film begins; negative if it begins before the piece.
    pub offset_s: f64,
    /// Whether the player's left is the pianist's right.
    pub is_mirror_image: bool,
}

impl Mirroring {
    /// The film at `path`, which begins with the piece.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), offset_s: 0.0, is_mirror_image: false }
    }

    /// A warning, if it has nobody to mirror during `span_s` of the piece.
    pub(super) fn warning(&self, span_s: Range<f64>) -> Result<Option<String>, Error> {
        /// A player who is seen this near to the span is mirrored in it.
        const MARGIN_S: f64 = 0.5;
        let mut film = Film::open_at(&self.path, span_s.start - self.offset_s - MARGIN_S)?;
        let (mut frames, mut seen) = (0, 0);
        while seen < 2
            && film.time_s() + self.offset_s < span_s.end + MARGIN_S
            && let Some(frame) = film.next().transpose()?
        {
            (frames, seen) = (frames + 1, seen + usize::from(frame.head.is_some()));
        }
        let cause = match (frames, seen) {
            (_, 2) => return Ok(None),
            (0, _) if self.offset_s > span_s.end => {
                format!("begins at {} s of the piece, after the range", self.offset_s)
            }
            (0, _) => format!("has ended before the range, with its offset of {} s", self.offset_s),
            (_, 0) => "shows nobody during the range".into(),
            _ => "shows somebody in one frame alone, so the pianist mirrors them only for a moment".into(),
        };
        Ok(Some(format!("{} {cause}", self.path.display())))
    }
}

/// A film that is being read, for a performance at `speed` times the piece's tempo.
pub struct MirroredFilm<'a> {
    options: &'a Mirroring,
    speed: f64,
    film: Film,
}

impl<'a> MirroredFilm<'a> {
    /// Opens it for frames from `start_s` on.
    pub fn open(options: &'a Mirroring, speed: f64, start_s: f64) -> Result<Self, Error> {
        /// This much is tracked before the first frame, in which the player's rest and ranges are learnt.
        const BEFORE_S: f64 = 10.0;
        Ok(Self { options, speed, film: Film::open_at(&options.path, start_s * speed - options.offset_s - BEFORE_S)? })
    }

    /// Tells `performance` all that it needs for its frame at `time_s`.
    pub fn feed(&mut self, performance: &mut Performance, time_s: f64, progress: &Progress) -> Result<(), Error> {
        /// A performance hears this far ahead of its frame at most.
        const AHEAD_S: f64 = 1.1;
        loop {
            // A film is known in advance, so the figure need not run behind it.
            let due_s = (self.film.time_s() + self.options.offset_s) / self.speed - Tracked::LAG_S;
            if due_s > time_s + AHEAD_S {
                return Ok(());
            }
            progress.check()?;
            let Some(frame) = self.film.next().transpose()? else { return Ok(()) };
            let tracked = Tracked { time_s: due_s, ..frame.tracked };
            let tracked = if self.options.is_mirror_image { tracked.mirror_image() } else { tracked };
            let events = frame.voice.map(BodyEvent::Voice).into_iter().chain([BodyEvent::Tracked(Box::new(tracked))]);
            for event in events {
                performance.send_for_frame(due_s, Event::Body(event));
            }
        }
    }
}
