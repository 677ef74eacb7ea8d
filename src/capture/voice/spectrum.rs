//! The recent power of a sound in each band, and the shape of that.

use std::array::from_fn;
use std::f32::consts::{PI, TAU};

use nalgebra::SVector;

pub const BANDS: usize = 18;
const BAND_HZ: [f32; 2] = [250.0, 3600.0];
const COEFFICIENTS: usize = 9;
/// The first is the tilt, which tells U from I, but says as much of the microphone.
const TILT_WEIGHT: f32 = 0.25;

pub type Cepstrum = SVector<f32, COEFFICIENTS>;

/// A filter with two poles.
#[derive(Clone, Copy)]
pub struct Resonator {
    gain: f32,
    feedback: [f32; 2],
    outputs: [f32; 2],
}

impl Resonator {
    /// It passes `hz` at about its own level.
    pub fn new(hz: f32, width_hz: f32, sample_rate: f32) -> Self {
        let (radius, angle) = ((-PI * width_hz / sample_rate).exp(), TAU * (hz / sample_rate).min(0.49));
        let feedback = [2.0 * radius * angle.cos(), -radius * radius];
        Self { gain: (1.0 - radius * radius) * angle.sin(), feedback, outputs: [0.0; 2] }
    }

    pub fn pass(&mut self, input: f32) -> f32 {
        /// It keeps a decay out of the subnormal numbers, which are slow.
        const FLOOR: f32 = 1e-12;
        let output =
            self.gain * input + self.feedback[0] * self.outputs[0] + self.feedback[1] * self.outputs[1] + FLOOR;
        self.outputs = [output, self.outputs[0]];
        output
    }
}

/// The recent power in bands of equal width on the mel scale.
pub struct Spectrum {
    filters: [[Resonator; 2]; BANDS],
    /// The latest samples, the newest first.
    recent: [f32; 4],
    pub powers: [f32; BANDS],
    /// The share of the way to a sample's power that each goes.
    share: f32,
}

impl Spectrum {
    pub fn new(sample_rate: f32) -> Self {
        const KNEE_HZ: f32 = 700.0;
        const MEMORY_S: f32 = 0.014;
        let [low, high] = BAND_HZ.map(|hz| (hz + KNEE_HZ).ln());
        let step = (high - low) / (BANDS - 1) as f32;
        let filter = |band: usize| {
            let shifted_hz = (low + step * band as f32).exp();
            let resonator = Resonator::new(shifted_hz - KNEE_HZ, 1.6 * step * shifted_hz, sample_rate);
            [Resonator { gain: (1.0 + resonator.feedback[1]) / 2.0, ..resonator }; 2]
        };
        Self { filters: from_fn(filter), recent: [0.0; 4], powers: [0.0; BANDS], share: 1.0 / (MEMORY_S * sample_rate) }
    }

    pub fn hear(&mut self, sample: f32) {
        // All filters share their zeros, without which a strong low formant would leak into the high bands.
        let [a, b, c, d] = self.recent;
        self.recent = [sample, a, b, c];
        let sample = sample - 2.0 * b + d;
        for ([first, second], power) in self.filters.iter_mut().zip(&mut self.powers) {
            *power += self.share * (second.pass(first.pass(sample)).powi(2) - *power);
        }
    }

    pub fn level_db(&self) -> f32 {
        10.0 * self.powers.iter().sum::<f32>().max(f32::MIN_POSITIVE).log10()
    }

    /// The shape of the spectrum, at unit length.
    pub fn cepstrum(&self) -> Cepstrum {
        let floor = 1e-5 * self.powers.iter().sum::<f32>() + f32::MIN_POSITIVE;
        let logs = self.powers.map(|power| (power + floor).ln());
        let basis = |order: usize, band: usize| (PI * order as f32 * (band as f32 + 0.5) / BANDS as f32).cos();
        let mut cepstrum =
            Cepstrum::from_fn(|index, _| (0..BANDS).map(|band| logs[band] * basis(index + 1, band)).sum());
        cepstrum[0] *= TILT_WEIGHT;
        cepstrum.try_normalize(1e-6).unwrap_or_default()
    }
}
