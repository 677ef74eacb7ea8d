//! A film, read into the fingertips of each frame.

use std::path::Path;

use super::attacks::Attacks;
use crate::capture::overhead::{Fingertips, Overhead};
use crate::capture::reel::Reel;
use crate::error::Error;
use crate::system::progress::Progress;

/// More frames a second than these would tell no more.
const MAX_FPS: f64 = 30.0;

/// All that is kept of a film: under 100 bytes a frame.
pub struct Footage {
    pub fps: f64,
    pub frames: Vec<Fingertips>,
    pub attacks: Attacks,
}

impl Footage {
    /// A film does not say how long it is, so the progress counts towards `expected_s`. It fails without keys or hands.
    pub fn read(path: &Path, expected_s: f64, progress: &Progress) -> Result<Self, Error> {
        let reel = Reel::open(path, 0.0, MAX_FPS)?;
        let mut footage = Self { fps: reel.fps, frames: Vec::new(), attacks: Attacks::default() };
        let (mut overhead, mut has_keys, expected) = (Overhead::default(), false, (expected_s * reel.fps) as usize);
        for exposure in reel {
            progress.report(footage.frames.len().min(expected), expected + 1)?;
            let exposure = exposure?;
            let tips = overhead.fingertips(&exposure.picture, exposure.time_s)?;
            has_keys |= tips.is_some();
            footage.frames.push(tips.unwrap_or_default());
            footage.attacks.hear(&exposure.sound);
        }
        let cause = match footage.frames.iter().any(|tips| tips.0.iter().any(Option::is_some)) {
            true => return Ok(footage),
            false if has_keys => "no hands are found on its keys; the wrists must be in view too",
            false => "no keyboard is found in it; film from above, with at least two octaves of black keys in view",
        };
        Err(Error::invalid(cause).in_file(path))
    }

    pub fn length_s(&self) -> f64 {
        self.frames.len() as f64 / self.fps
    }
}
