//! Bringing a soundtrack to the loudness that video sites expect. One gain serves the whole of it, so that soft and loud
//! keep their distance, and a limiter that looks ahead shaves only the highest attacks.

use ebur128::{EbuR128, Mode};

use crate::error::Error;

const TARGET_LUFS: f64 = -14.0;
/// Lossy coding raises peaks a little, so they are held this far below the limit of -1 dB.
const CEILING_DB: f64 = -1.8;
/// The limiter takes at most this off the highest peak. A piece that would need more stays softer than the target.
const MAX_LIMITING_DB: f64 = 7.0;
const MAX_GAIN_DB: f64 = 30.0;
/// The frames that share one gain.
pub const BLOCK: usize = 240;
/// By how much of itself the gain may change from one block to the next, before a peak and after it.
const ATTACK: f32 = 1.25;
const RELEASE: f32 = 1.03;

/// Measures loudness as EBU R 128 defines it, and the true peak of each block.
pub struct Meter {
    meter: EbuR128,
    peaks: Vec<f32>,
}

impl Meter {
    pub fn new(sample_rate: u32) -> Result<Self, Error> {
        let meter =
            EbuR128::new(2, sample_rate, Mode::I | Mode::TRUE_PEAK | Mode::HISTOGRAM).map_err(Error::of_encoder)?;
        Ok(Self { meter, peaks: Vec::new() })
    }

    /// Takes the next [`BLOCK`] frames, or the last few.
    pub fn add(&mut self, frames: &[[f32; 2]]) -> Result<(), Error> {
        self.meter.add_frames_f32(frames.as_flattened()).map_err(Error::of_encoder)?;
        let [left, right] = [0, 1].map(|channel| self.meter.prev_true_peak(channel).unwrap_or(0.0));
        self.peaks.push(left.max(right) as f32);
        Ok(())
    }

    /// The decibels by which it is softer than the target. It is 0 for silence.
    pub fn shortfall_db(&self) -> f64 {
        self.meter.loudness_global().ok().filter(|lufs| lufs.is_finite()).map_or(0.0, |lufs| TARGET_LUFS - lufs)
    }

    /// The gain at the beginning of each block and at the end of the last, for a sound that is to be `gain_db` louder.
    pub fn gains(&self, gain_db: f64) -> Vec<f32> {
        let ratio = |db: f64| 10_f64.powf(db / 20.0) as f32;
        let highest = self.peaks.iter().copied().fold(1e-9, f32::max);
        let gain = ratio(gain_db.min(MAX_GAIN_DB)).min(ratio(CEILING_DB + MAX_LIMITING_DB) / highest);
        // The meter's filter reports a peak a few samples late, so the block after next counts too.
        let allowed = |edge: usize| {
            let near = self.peaks.iter().skip(edge.saturating_sub(1)).take(3);
            near.fold(gain, |gain, peak| gain.min(ratio(CEILING_DB) / peak.max(1e-9)))
        };
        let mut gains: Vec<f32> = (0..=self.peaks.len()).map(allowed).collect();
        for at in (1..gains.len()).rev() {
            gains[at - 1] = gains[at - 1].min(gains[at] * ATTACK);
        }
        for at in 1..gains.len() {
            gains[at] = gains[at].min(gains[at - 1] * RELEASE);
        }
        gains
    }
}
