//! The mouth's shape from sound. Its mel cepstrum picks among five vowels, and its loudness opens the mouth
//! if it has a pitch and is sustained.

mod gates;
mod spectrum;

use std::sync::LazyLock;

use gates::{HOP_S, Hum, Periodicity, Sustain};
use spectrum::{Cepstrum, Resonator, Spectrum};

use crate::body::{Expression, Face};
use crate::motion::ease;

/// The first three formants of A, I, U, E and O, for a man. They are rounded from Peterson and Barney (1952).
const FORMANTS_HZ: [[f32; 3]; 5] = [
    [730.0, 1150.0, 2500.0],
    [280.0, 2270.0, 3000.0],
    [310.0, 850.0, 2250.0],
    [500.0, 1870.0, 2500.0],
    [520.0, 850.0, 2400.0],
];
/// Voices from a bass to a child's, as a pitch and a factor on the formants.
const VOICES: [(f32, f32); 6] =
    [(100.0, 0.95), (130.0, 1.0), (175.0, 1.08), (215.0, 1.15), (260.0, 1.15), (330.0, 1.22)];
/// Anything quieter than this is the room's noise.
const SILENCE_DB: f32 = -72.0;
/// The mouth is shut, and wide open, this far below the loudest that has lately been heard.
const OPENING_DB: [f32; 2] = [-26.0, -5.0];
const FORGETTING_DB_S: f32 = 1.0;

/// Each vowel in each voice, made by passing a buzz through its formants.
static TEMPLATES: LazyLock<[[Cepstrum; VOICES.len()]; 5]> = LazyLock::new(|| {
    const RATE: f32 = 16_000.0;
    const SAMPLES: usize = 1600;
    FORMANTS_HZ.map(|formants| {
        VOICES.map(|(pitch_hz, size)| {
            let all = [formants[0], formants[1], formants[2], 3500.0];
            let mut tract = all.map(|hz| Resonator::new(hz * size, 60.0 + 0.04 * hz, RATE));
            let mut spectrum = Spectrum::new(RATE);
            for index in 0..SAMPLES {
                let buzz = (index as f32 * pitch_hz / RATE).fract() - 0.5;
                spectrum.hear(tract.iter_mut().fold(buzz, |sound, formant| formant.pass(sound)));
            }
            spectrum.cepstrum()
        })
    })
});

/// Listens to one voice.
pub struct Voice {
    spectrum: Spectrum,
    sustain: Sustain,
    periodicity: Periodicity,
    hum: Hum,
    hop_samples: usize,
    /// The samples since the last hop.
    heard: usize,
    loudest_db: f32,
    /// In the order of [`Expression::VOWELS`].
    weights: [f32; 5],
}

impl Voice {
    pub fn new(sample_rate: f32) -> Self {
        let hop_samples = (HOP_S * sample_rate) as usize;
        Self {
            spectrum: Spectrum::new(sample_rate),
            sustain: Sustain::default(),
            periodicity: Periodicity::new(sample_rate),
            hum: Hum::NONE,
            hop_samples,
            heard: 0,
            loudest_db: f32::MIN,
            weights: [0.0; 5],
        }
    }

    pub fn hear(&mut self, samples: impl Iterator<Item = f32>) {
        for sample in samples {
            let sample = if sample.is_finite() { sample.clamp(-4.0, 4.0) } else { 0.0 };
            self.spectrum.hear(sample);
            self.periodicity.hear(sample);
            self.heard += 1;
            if self.heard >= self.hop_samples {
                self.heard = 0;
                self.hop();
            }
        }
    }

    /// The weights of the five vowels. They add up to the mouth's opening.
    pub fn mouth(&self) -> Face {
        Face::of(Expression::VOWELS.into_iter().zip(self.weights))
    }

    fn hop(&mut self) {
        /// A vowel that is less alike than the best by this much has a third of its weight.
        const SOFTNESS: f32 = 0.05;
        /// The share of the way to their goals that the weights go.
        const SHARE: f32 = 0.5;
        let level_db = self.spectrum.level_db();
        self.loudest_db = (self.loudest_db - FORGETTING_DB_S * HOP_S).max(level_db).max(SILENCE_DB - OPENING_DB[0]);
        let likelihood =
            self.sustain.follow(self.spectrum.powers) * self.periodicity.voicing() * self.hum.follow(level_db);
        let opening = likelihood * ease(OPENING_DB[0], OPENING_DB[1], level_db - self.loudest_db);
        let cepstrum = self.spectrum.cepstrum();
        let likeness = TEMPLATES.map(|voices| voices.iter().map(|voice| voice.dot(&cepstrum)).fold(-1.0, f32::max));
        let best = likeness.into_iter().fold(-1.0, f32::max);
        let shares = likeness.map(|likeness| ((likeness - best) / SOFTNESS).exp());
        let total: f32 = shares.iter().sum();
        for (weight, share) in self.weights.iter_mut().zip(shares) {
            *weight += SHARE * (opening * share / total - *weight);
        }
    }
}
