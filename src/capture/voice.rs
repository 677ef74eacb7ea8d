//! The mouth's shape from sound. Its mel cepstrum picks among five vowels, and its loudness opens the mouth
//! if it has a pitch and is sustained.

use std::array::from_fn;
use std::collections::VecDeque;
use std::f32::consts::{PI, TAU};
use std::ops::Range;
use std::sync::LazyLock;

use nalgebra::{DVectorView, SVector};

use crate::body::{Expression, Face};
use crate::motion::ease;

const BANDS: usize = 18;
const BAND_HZ: [f32; 2] = [250.0, 3600.0];
const COEFFICIENTS: usize = 9;
/// The first is the tilt, which tells U from I, but says as much of the microphone.
const TILT_WEIGHT: f32 = 0.25;
const HOP_S: f32 = 0.016;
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

type Cepstrum = SVector<f32, COEFFICIENTS>;

/// A filter with two poles.
#[derive(Clone, Copy)]
struct Resonator {
    gain: f32,
    feedback: [f32; 2],
    outputs: [f32; 2],
}

impl Resonator {
    /// It passes `hz` at about its own level.
    fn new(hz: f32, width_hz: f32, sample_rate: f32) -> Self {
        let (radius, angle) = ((-PI * width_hz / sample_rate).exp(), TAU * (hz / sample_rate).min(0.49));
        let feedback = [2.0 * radius * angle.cos(), -radius * radius];
        Self { gain: (1.0 - radius * radius) * angle.sin(), feedback, outputs: [0.0; 2] }
    }

    fn pass(&mut self, input: f32) -> f32 {
        /// It keeps a decay out of the subnormal numbers, which are slow.
        const FLOOR: f32 = 1e-12;
        let output =
            self.gain * input + self.feedback[0] * self.outputs[0] + self.feedback[1] * self.outputs[1] + FLOOR;
        self.outputs = [output, self.outputs[0]];
        output
    }
}

/// The recent power in bands of equal width on the mel scale.
struct Spectrum {
    filters: [[Resonator; 2]; BANDS],
    powers: [f32; BANDS],
    /// The share of the way to a sample's power that each goes.
    share: f32,
}

impl Spectrum {
    fn new(sample_rate: f32) -> Self {
        const KNEE_HZ: f32 = 700.0;
        const MEMORY_S: f32 = 0.014;
        let [low, high] = BAND_HZ.map(|hz| (hz + KNEE_HZ).ln());
        let step = (high - low) / (BANDS - 1) as f32;
        let filter = |band: usize| {
            let shifted_hz = (low + step * band as f32).exp();
            [Resonator::new(shifted_hz - KNEE_HZ, 1.6 * step * shifted_hz, sample_rate); 2]
        };
        Self { filters: from_fn(filter), powers: [0.0; BANDS], share: 1.0 / (MEMORY_S * sample_rate) }
    }

    fn hear(&mut self, sample: f32) {
        for ([first, second], power) in self.filters.iter_mut().zip(&mut self.powers) {
            *power += self.share * (second.pass(first.pass(sample)).powi(2) - *power);
        }
    }

    fn level_db(&self) -> f32 {
        10.0 * self.powers.iter().sum::<f32>().max(f32::MIN_POSITIVE).log10()
    }

    /// The shape of the spectrum, at unit length.
    fn cepstrum(&self) -> Cepstrum {
        let floor = 1e-5 * self.powers.iter().sum::<f32>() + f32::MIN_POSITIVE;
        let logs = self.powers.map(|power| (power + floor).ln());
        let basis = |order: usize, band: usize| (PI * order as f32 * (band as f32 + 0.5) / BANDS as f32).cos();
        let mut cepstrum =
            Cepstrum::from_fn(|index, _| (0..BANDS).map(|band| logs[band] * basis(index + 1, band)).sum());
        cepstrum[0] *= TILT_WEIGHT;
        cepstrum.try_normalize(1e-6).unwrap_or_default()
    }
}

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

/// Tells a voice from the piano beside it. Between its strokes a piano only dies away, while each band of a voice rises
/// about as often as it falls.
#[derive(Default)]
struct Sustain {
    /// The bands' powers at the last two hops, the older first.
    earlier: [[f32; BANDS]; 2],
    /// How many bands have lately risen, and how many have changed. A louder hop counts for more, and a stroke for nothing.
    risen: f32,
    changed: f32,
}

impl Sustain {
    /// Takes the `powers` of a hop, and returns from 0 to 1 how much the sound is like a voice.
    fn follow(&mut self, powers: [f32; BANDS]) -> f32 {
        const MEMORY_S: f32 = 1.0;
        /// A band whose power changes by this factor has been struck or damped.
        const STROKE: f32 = 5.0;
        /// The share of rises below which a sound is a piano, and above which it is a voice.
        const RISES: [f32; 2] = [0.34, 0.39];
        let ratios = powers.iter().zip(self.earlier[0]).map(|(now, before)| now / before);
        let gentle = ratios.filter(|ratio| (STROKE.recip()..STROKE).contains(ratio));
        let (kept, weight) = (1.0 - HOP_S / MEMORY_S, powers.iter().sum::<f32>().sqrt());
        self.risen = kept * self.risen + weight * gentle.clone().filter(|&ratio| ratio > 1.0).count() as f32;
        self.changed = kept * self.changed + weight * gentle.count() as f32;
        self.earlier = [self.earlier[1], powers];
        ease(RISES[0], RISES[1], self.risen / self.changed.max(f32::MIN_POSITIVE))
    }
}

/// Tells a voice from noise. A voice repeats itself after the period of its pitch.
struct Periodicity {
    filter: Resonator,
    /// One sample in this many is kept, and `count` have passed since the last.
    stride: usize,
    count: usize,
    /// The last one kept, and the differences between the latest, which leave a rumble out.
    last: f32,
    recent: VecDeque<f32>,
}

impl Periodicity {
    /// The rest are in samples at about this rate. The periods are those from 730 down to 70 Hz.
    const RATE: f32 = 8000.0;
    const PERIODS: Range<usize> = 11..115;
    const WINDOW: usize = 192;

    fn new(sample_rate: f32) -> Self {
        let stride = (sample_rate / Self::RATE).round() as usize;
        let recent = vec![0.0; Self::PERIODS.end + Self::WINDOW].into();
        Self { filter: Resonator::new(500.0, 1000.0, sample_rate), stride, count: 0, last: 0.0, recent }
    }

    fn hear(&mut self, sample: f32) {
        let low = self.filter.pass(sample);
        self.count += 1;
        if self.count >= self.stride {
            self.recent.pop_back();
            self.recent.push_front(low - self.last);
            (self.count, self.last) = (0, low);
        }
    }

    /// From 0 for noise to 1 for a sound with a pitch.
    fn voicing(&mut self) -> f32 {
        /// Noise correlates with itself by less than the first at any period.
        const CORRELATIONS: [f32; 2] = [0.4, 0.6];
        let recent = &*self.recent.make_contiguous();
        let window = |start: usize| DVectorView::from(&recent[start..start + Self::WINDOW]);
        let (now, norm) = (window(0), window(0).norm());
        let correlation = |period| now.dot(&window(period)) / (norm * window(period).norm()).max(f32::MIN_POSITIVE);
        ease(CORRELATIONS[0], CORRELATIONS[1], Self::PERIODS.map(correlation).fold(0.0, f32::max))
    }
}

/// Listens to one voice.
pub struct Voice {
    spectrum: Spectrum,
    sustain: Sustain,
    periodicity: Periodicity,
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
        let likelihood = self.sustain.follow(self.spectrum.powers) * self.periodicity.voicing();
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
