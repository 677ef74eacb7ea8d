//! The frames of an export. They are made one at a time, so length costs no memory.

use std::sync::Arc;

use super::options::ExportOptions;
use super::source::ExportSource;
use super::staff::StaffBand;
use super::staging::Staging;
use crate::engine::{Frame, Presence};
use crate::error::Error;
use crate::playback::Flow;
use crate::render::{Image, Offscreen, Scene, View};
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
    pub fn of_pictures(
        source: &'a ExportSource,
        options: &ExportOptions,
        progress: &'a Progress,
    ) -> Result<Self, Error> {
        Self::new(source, options, staging_of_pictures(source, options), progress)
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
        Ok(Self { source, progress, start_s, fps: options.fps, count: count as usize, staging })
    }

    /// The one frame of a still picture.
    pub fn still(source: &'a ExportSource, options: &ExportOptions, progress: &'a Progress) -> Self {
        Self {
            source,
            progress,
            start_s: options.at_s,
            fps: 1.0,
            count: 1,
            staging: staging_of_pictures(source, options),
        }
    }

    /// At most `most` of the frames, evenly spread, from the middle of each stretch.
    pub fn thinned(self, most: usize) -> Self {
        let step = self.count.div_ceil(most);
        let start_s = self.start_s + (step / 2) as f64 / self.fps;
        Self { start_s, fps: self.fps / step as f64, count: self.count / step, ..self }
    }

    pub fn duration_s(&self) -> f64 {
        self.count as f64 / self.fps
    }

    /// The frames, with an error in place of each once the job is cancelled.
    pub fn frames(self) -> impl Iterator<Item = Result<Frame, Error>> {
        let mut performance = self.staging.performance(self.source, self.start_s);
        (0..self.count).map(move |index| {
            self.progress.report(index, self.count)?;
            Ok(performance.frame_at(self.start_s + index as f64 / self.fps))
        })
    }

    /// Draws each frame, and hands it to `take` with its index.
    pub fn draw(
        self,
        options: &ExportOptions,
        mut take: impl FnMut(usize, Image) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let ExportOptions { look, size, .. } = *options;
        let mut canvas = Offscreen::new()?;
        let played = self.source.piece.key_range();
        let script =
            (look.falling_notes || look.note_names || options.has_staff).then(|| Arc::new(self.source.script()));
        let staff = script.as_ref().filter(|_| options.has_staff);
        let mut staff =
            staff.map(|script| StaffBand::new(script, self.source.piece.score.as_deref(), options)).transpose()?;
        let scene_size = [size[0], size[1] - staff.as_ref().map_or(0, StaffBand::height)];
        let cast = self.staging.cast.clone();
        for (index, frame) in self.frames().enumerate() {
            let frame = frame?;
            let flow = script.as_ref().map(|script| Flow::new(Arc::clone(script), frame.time_s));
            let scene = Scene::new(&frame, look, scene_size).with_music(played, flow.as_ref());
            let mut image = canvas.draw(&Scene { cast: cast.clone(), ..scene })?;
            if let Some(staff) = &mut staff {
                image = Image { size, rgba: [staff.draw(frame.time_s), image.rgba].concat() };
            }
            take(index, image)?;
        }
        Ok(())
    }
}

fn staging_of_pictures(source: &ExportSource, options: &ExportOptions) -> Staging {
    Staging::new(source, options, if options.look.view == View::Pianist { Presence::Alive } else { Presence::Quiet })
}
