//! The frames of an export. They are made one at a time, so length costs no memory.

use std::ops::Range;

use super::clip::Clip;
use super::options::ExportOptions;
use super::source::ExportSource;
use super::staging::Staging;
use crate::engine::{Frame, Presence};
use crate::error::Error;
use crate::rig::Rig;
use crate::system::progress::Progress;

/// Evenly spaced times in a piece, and the frames at them.
#[derive(Clone)]
pub struct FrameRange<'a> {
    pub source: &'a ExportSource,
    progress: &'a Progress,
    /// The time in the piece of frame 0.
    pub start_s: f64,
    pub fps: f64,
    /// The number of frames, which is at least 1.
    pub count: usize,
    pub staging: Staging,
    /// The times of the whole export, of which these frames may be a sample.
    pub whole_s: Range<f64>,
    /// Whether they are such a sample, which is no progress.
    is_sample: bool,
}

impl<'a> FrameRange<'a> {
    /// Frames that are instants, with one at each end, and with the joints of `rig`.
    pub fn of_motion(
        source: &'a ExportSource,
        options: &ExportOptions,
        rig: Rig,
        progress: &'a Progress,
    ) -> Result<Self, Error> {
        let staging =
            Staging::new(source, options, if rig == Rig::Body { Presence::Alive } else { Presence::HandsOnly });
        let range = Self::new(source, &ExportOptions { lead_in_s: 0.0, ..options.clone() }, staging, progress)?;
        Ok(Self { count: range.count + 1, ..range })
    }

    /// Frames that each last until the next.
    pub fn of_pictures(clip: &'a Clip, progress: &'a Progress) -> Result<Self, Error> {
        Self::new(&clip.played, &clip.options, clip.staging(), progress)
    }

    fn new(
        source: &'a ExportSource,
        options: &ExportOptions,
        staging: Staging,
        progress: &'a Progress,
    ) -> Result<Self, Error> {
        /// In frames, so that a length which is whole but for rounding gains none.
        const ROUNDING: f64 = 1e-6;
        let start_s = options.from_s.or(staging.start_s).unwrap_or(0.0 - options.lead_in_s);
        let end_s = options.to_s.or(staging.end_s).unwrap_or(source.piece.end_s() + options.ring_out_s);
        let count = ((end_s - start_s) * options.fps - ROUNDING).ceil();
        if !(1.0..=f64::from(u32::MAX)).contains(&count) {
            return Err(Error::bad_options(format!("there is nothing to show from {start_s:.3} s to {end_s:.3} s")));
        }
        Ok(Self {
            source,
            progress,
            start_s,
            fps: options.fps,
            count: count as usize,
            staging,
            whole_s: start_s..end_s,
            is_sample: false,
        })
    }

    /// At most `most` of the frames, evenly spread, from the middle of each stretch.
    pub fn thinned(self, most: usize) -> Self {
        let step = self.count.div_ceil(most);
        let start_s = self.start_s + (step / 2) as f64 / self.fps;
        Self { start_s, fps: self.fps / step as f64, count: self.count / step, is_sample: true, ..self }
    }

    pub fn only_at(self, time_s: f64) -> Self {
        Self { start_s: time_s, count: 1, ..self }
    }

    pub fn duration_s(&self) -> f64 {
        self.count as f64 / self.fps
    }

    /// The frames, with an error in place of each once the job is cancelled.
    pub fn frames(self) -> impl Iterator<Item = Result<Frame, Error>> {
        let mut performance = self.staging.performance(self.source, self.start_s);
        (0..self.count).map(move |index| {
            self.progress.report(if self.is_sample { 0 } else { index }, self.count)?;
            Ok(performance.frame_at(self.start_s + index as f64 / self.fps))
        })
    }
}
