//! The moments at which a film's sound suddenly grows.

use crate::capture::reel::SAMPLE_RATE;

pub const HOP_S: f64 = 0.005;
const HOP_SAMPLES: usize = (HOP_S * SAMPLE_RATE) as usize;

#[derive(Default)]
pub struct Attacks {
    /// For each hop, by how much its treble is louder than that of the hops before, as a natural logarithm.
    rises: Vec<f32>,
    last_sample: f32,
    /// The samples of this hop so far, their energy, and the fading greatest energy of the earlier hops.
    count: usize,
    energy: f32,
    peak: f32,
}

impl Attacks {
    pub fn hear(&mut self, samples: &[f32]) {
        const SILENCE: f32 = 1e-6;
        const FADING: f32 = 0.9;
        for &sample in samples.iter().filter(|sample| sample.is_finite()) {
            self.energy += (sample - self.last_sample).powi(2);
            (self.last_sample, self.count) = (sample, self.count + 1);
            if self.count == HOP_SAMPLES {
                self.rises.push(((self.energy + SILENCE) / (self.peak + SILENCE)).ln().clamp(0.0, 1.0));
                (self.peak, self.energy, self.count) = ((FADING * self.peak).max(self.energy), 0.0, 0);
            }
        }
    }

    /// How strong an attack begins at `time_s`.
    pub fn at(&self, time_s: f64) -> f32 {
        const HOPS: usize = 3;
        if time_s < 0.0 { 0.0 } else { self.rises.iter().skip((time_s / HOP_S) as usize).take(HOPS).sum() }
    }
}
