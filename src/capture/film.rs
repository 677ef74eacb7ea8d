//! A film or a picture, tracked frame by frame. The same file always gives the same result.

use std::path::Path;

use super::crop;
use super::finder::{Finder, Found, Pace};
use super::mirror::Mirror;
use super::overhead::Overhead;
use super::reel::{Exposure, Reel, SAMPLE_RATE};
use super::voice::Voice;
use crate::body::{Face, Tracked};
use crate::error::Error;
use crate::rig::{Angles, Vec2};

/// A film with more frames a second is thinned to these.
const MAX_FPS: f64 = 60.0;

/// What one frame shows, and what is heard during it.
pub struct FilmFrame {
    pub found: Found,
    /// The hands over the keys or, where a person is seen and no keys are, their wrists.
    pub hands: usize,
    /// The head's pitch, yaw and roll.
    pub head: Option<Angles>,
    /// Its time counts from the film's first frame.
    pub tracked: Tracked,
    /// The mouth that its sound gives, if it has any.
    pub voice: Option<Face>,
    /// The picture's width and height.
    pub size: Vec2,
}

pub struct Film {
    reel: Reel,
    finder: Finder,
    overhead: Option<Overhead>,
    mirror: Mirror,
    voice: Voice,
}

impl Film {
    /// It fails if ffmpeg is missing, or finds no picture in the file.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::open_at(path, 0.0)
    }

    /// The same, without the frames before `start_s`.
    pub fn open_at(path: &Path, start_s: f64) -> Result<Self, Error> {
        Ok(Self {
            reel: Reel::open(path, start_s, MAX_FPS)?,
            finder: Finder::new(Pace::EachFrame),
            overhead: None,
            mirror: Mirror::default(),
            voice: Voice::new(SAMPLE_RATE as f32),
        })
    }

    /// Also looks for keys and hands.
    pub fn with_hands(self) -> Self {
        Self { overhead: Some(Overhead::default()), ..self }
    }

    /// The time of the frame that comes next.
    pub fn time_s(&self) -> f64 {
        self.reel.time_s()
    }

    fn track(&mut self, Exposure { time_s, picture, sound }: Exposure) -> Result<FilmFrame, Error> {
        let found = self.finder.find(&picture, time_s)?;
        let mut hands = found.pose.as_ref().map_or(0, |pose| pose.visible_wrists());
        if let Some(overhead) = &mut self.overhead
            && (overhead.find_keys(&picture, time_s).is_some() || found.pose.is_none())
        {
            hands = overhead.find_hands(&picture, time_s)?.len();
        }
        let tracked = self.mirror.read(&picture, &found, time_s);
        self.voice.hear(sound.iter().copied());
        let voice = (!sound.is_empty()).then(|| self.voice.mouth());
        Ok(FilmFrame {
            found,
            hands,
            head: self.mirror.head_angles(time_s),
            tracked,
            voice,
            size: crop::size(&picture),
        })
    }
}

impl Iterator for Film {
    type Item = Result<FilmFrame, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.reel.next()?.and_then(|exposure| self.track(exposure)))
    }
}
