//! The frames of an export: who plays, what they do besides, and when it begins and ends. Frames are made one at a time,
//! so length costs no memory.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::mirroring::{MirroredFilm, Mirroring};
use super::options::{Passage, Stage};
use super::source::ExportSource;
use crate::body::{self, Ceremony, Gesture, Passion};
use crate::character::{Cast, Sex, Sway};
use crate::engine::{BodyEvent, Event, Frame, Performance, Presence};
use crate::error::Error;
use crate::motion::held_s;
use crate::system::progress::Progress;

/// The figures sit for this long before time 0, while their hands go from the lap to the keys.
const SETTLING_S: f64 = 3.2;
const SHORT_SETTLING_S: f64 = 1.8;
/// They rise this long after the last note, and later if that is quiet.
const PAUSE_S: f64 = 1.4;
/// A performance begins this long before its first frame, when a figure that walks on is already on its way.
const HEAD_START_S: f64 = 1.0;

/// A piece with its cast and all their gestures.
pub struct Staging<'a> {
    pub source: Cow<'a, ExportSource>,
    /// It is empty if only hands are shown.
    pub cast: Cast,
    /// The times that the export covers.
    pub span_s: Range<f64>,
    /// When the audience claps.
    pub applause_s: Vec<Range<f64>>,
    presence: Presence,
    passion: Passion,
    gestures: Vec<(f64, Arc<Gesture>)>,
    /// When walking on is first seen.
    entrance_s: Option<f64>,
    mirroring: Option<Mirroring>,
    speed: f64,
}

impl<'a> Staging<'a> {
    /// Times are on the clock of `source`, but those of the `stage` on that of the piece, which runs at `speed`.
    /// `lead_in_s` counts if neither the passage nor a walk gives a beginning.
    pub fn new(
        source: Cow<'a, ExportSource>,
        pianist: Sex,
        presence: Presence,
        stage: Stage,
        passage: Passage,
        lead_in_s: f64,
        speed: f64,
    ) -> Self {
        let has_guest = stage.gestures.iter().any(|(_, gesture)| gesture.is_for_two());
        let cast = if presence == Presence::HandsOnly { Cast::default() } else { source.cast(pianist, has_guest) };
        let mut skeletons = cast.skeletons();
        skeletons.truncate(1 + usize::from(source.is_duet()));
        let (mut gestures, mut entrance_s) = (stage.gestures, None);
        let mut applause_s = Vec::new();
        gestures.iter_mut().for_each(|(time_s, _)| *time_s /= speed);
        // A gesture after the last note is seen to its end.
        let ends_s = gestures.iter().map(|(time_s, gesture)| time_s + gesture.duration_s() + PAUSE_S);
        let mut end_s = ends_s.fold(source.piece.end_s() + passage.ring_out_s, f64::max);
        let ceremony = Ceremony { has_short_walk: stage.has_short_walk, has_short_bow: stage.has_short_bow };
        if stage.walks_on && !skeletons.is_empty() {
            let gesture = body::walk_on(&skeletons, ceremony);
            let settling_s = if stage.has_short_walk { SHORT_SETTLING_S } else { SETTLING_S };
            let begins_s = -(gesture.duration_s() + settling_s).ceil();
            entrance_s = Some(begins_s + HEAD_START_S);
            applause_s.push(begins_s..begins_s + gesture.duration_s());
            gestures.push((begins_s, Arc::new(gesture)));
        }
        if stage.walks_off && !skeletons.is_empty() {
            let gesture = body::walk_off(&skeletons, ceremony);
            let last_s = source.piece.end_s();
            let last_chord = source.piece.notes.iter().filter(|note| note.offset_s > last_s - 0.3);
            let begins_s = last_s + PAUSE_S + last_chord.map(|note| note.velocity).max().map_or(0.0, held_s);
            end_s = begins_s + gesture.duration_s();
            applause_s.push(begins_s - 0.5 * PAUSE_S..end_s);
            gestures.push((begins_s, Arc::new(gesture)));
        }
        let span_s = passage.from_s.or(entrance_s).unwrap_or(0.0 - lead_in_s)..passage.to_s.unwrap_or(end_s);
        applause_s.retain(|_| stage.has_applause);
        let (mirroring, passion) = (stage.mirroring, Passion::from_percent(stage.passion_percent as f32));
        Self { source, cast, span_s, applause_s, presence, passion, gestures, entrance_s, mirroring, speed }
    }

    /// The frames that cover the export, each lasting until the next. It fails if there is none.
    pub fn range(&self, fps: f64) -> Result<FrameRange, Error> {
        /// In frames, so that a length which is whole but for rounding gains none.
        const ROUNDING: f64 = 1e-6;
        let Range { start: start_s, end: end_s } = self.span_s;
        let count = ((end_s - start_s) * fps - ROUNDING).ceil();
        if !(1.0..=f64::from(u32::MAX)).contains(&count) {
            return Err(Error::bad_options(format!("there is nothing to show from {start_s:.3} s to {end_s:.3} s")));
        }
        Ok(FrameRange { start_s, fps, count: count as usize, is_sample: false })
    }

    /// The frames of `range`, with an error in place of each once the job is cancelled.
    pub fn frames(&self, range: FrameRange, progress: &Progress) -> impl Iterator<Item = Result<Frame, Error>> {
        let mut performance = self.performance(range.start_s);
        let mut film = self.mirroring.as_ref().map(|options| MirroredFilm::open(options, self.speed, range.start_s));
        let mut sway = Sway::of(&self.cast);
        (0..range.count).map(move |index| {
            progress.report(if range.is_sample { 0 } else { index }, range.count)?;
            let time_s = range.start_s + index as f64 / range.fps;
            if let Some(film) = &mut film {
                film.as_mut().map_err(|error| error.clone())?.feed(&mut performance, time_s, progress)?;
            }
            sway.iter_mut().for_each(|sway| sway.catch_up(time_s, |step_s| performance.frame_at(step_s).figure));
            let mut frame = performance.frame_at(time_s);
            sway.iter().for_each(|sway| sway.pose(&mut frame.figure, time_s));
            Ok(frame)
        })
    }

    /// When each gesture is under way, and whether it takes the figures off the bench.
    pub(super) fn gestures_s(&self) -> impl Iterator<Item = (Range<f64>, bool)> {
        self.gestures.iter().map(|(at_s, gesture)| (*at_s..at_s + gesture.duration_s(), !gesture.footwork.is_empty()))
    }

    /// The motion, of which no frame before `start_s` will be asked for.
    pub(super) fn performance(&self, start_s: f64) -> Performance {
        if self.cast.0.is_empty() {
            return self.source.performance();
        }
        let mut skeletons = self.cast.skeletons();
        let guest = skeletons.split_off(1 + usize::from(self.source.is_duet())).pop();
        let mut performance = self.source.performance_of(&skeletons, self.entrance_s.unwrap_or(start_s).min(start_s));
        performance.send(f64::MIN, Event::Body(BodyEvent::Guest(guest)));
        performance.send(f64::MIN, Event::Body(BodyEvent::Presence(self.presence)));
        performance.send(f64::MIN, Event::Body(BodyEvent::Passion(self.passion)));
        for (time_s, gesture) in &self.gestures {
            performance.send(*time_s, Event::Body(BodyEvent::Gesture { gesture: Arc::clone(gesture), repeats: false }));
        }
        performance
    }
}

/// The evenly spaced times of some frames.
#[derive(Clone, Copy)]
pub struct FrameRange {
    /// The time of frame 0.
    pub start_s: f64,
    pub fps: f64,
    /// The number of frames, which is at least 1.
    pub count: usize,
    /// Whether they are only a sample of the export's frames, which is no progress.
    pub is_sample: bool,
}

impl FrameRange {
    /// At most `most` of the frames, evenly spread, from the middle of each stretch.
    pub fn thinned(self, most: usize) -> Self {
        let step = self.count.div_ceil(most);
        let start_s = self.start_s + (step / 2) as f64 / self.fps;
        Self { start_s, fps: self.fps / step as f64, count: self.count / step, is_sample: true }
    }

    pub fn duration_s(self) -> f64 {
        self.count as f64 / self.fps
    }
}
