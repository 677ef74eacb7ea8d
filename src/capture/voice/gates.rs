//! What is loud and is no voice: a piano, noise and hum. Each has a gate, which is open for a voice.

use std::collections::VecDeque;
use std::ops::Range;

use nalgebra::DVectorView;

use super::spectrum::{BANDS, Resonator};
use crate::motion::ease;

/// The time from one look at the sound to the next.
pub const HOP_S: f32 = 0.016;

/// Tells a voice from the piano beside it. Between its strokes a piano only dies away, while each band of a voice rises
/// about as often as it falls.
#[derive(Default)]
pub struct Sustain {
    /// The bands' powers at the last two hops, the older first.
    earlier: [[f32; BANDS]; 2],
    /// How many bands have lately risen, and how many have changed. A louder hop counts for more, and a stroke for nothing.
    risen: f32,
    changed: f32,
}

impl Sustain {
    /// Takes the `powers` of a hop, and returns from 0 to 1 how much the sound is like a voice.
    pub fn follow(&mut self, powers: [f32; BANDS]) -> f32 {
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
pub struct Periodicity {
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

    pub fn new(sample_rate: f32) -> Self {
        let stride = (sample_rate / Self::RATE).round() as usize;
        let recent = vec![0.0; Self::PERIODS.end + Self::WINDOW].into();
        Self { filter: Resonator::new(500.0, 1000.0, sample_rate), stride, count: 0, last: 0.0, recent }
    }

    pub fn hear(&mut self, sample: f32) {
        let low = self.filter.pass(sample);
        self.count += 1;
        if self.count >= self.stride {
            self.recent.pop_back();
            self.recent.push_front(low - self.last);
            (self.count, self.last) = (0, low);
        }
    }

    /// From 0 for noise to 1 for a sound with a pitch.
    pub fn voicing(&mut self) -> f32 {
        /// Noise correlates with itself by less than the first at any period.
        const CORRELATIONS: [f32; 2] = [0.4, 0.6];
        let recent = &*self.recent.make_contiguous();
        let window = |start: usize| DVectorView::from(&recent[start..start + Self::WINDOW]);
        let (now, norm) = (window(0), window(0).norm());
        let correlation = |period| now.dot(&window(period)) / (norm * window(period).norm()).max(f32::MIN_POSITIVE);
        ease(CORRELATIONS[0], CORRELATIONS[1], Self::PERIODS.map(correlation).fold(0.0, f32::max))
    }
}

/// Finds a hum, which has a pitch as a voice does, but keeps its level as no voice can.
pub struct Hum {
    /// The smoothed level, what that was when it last changed, and how long ago that is.
    level_db: f32,
    steady_db: f32,
    steady_s: f32,
    hum_db: f32,
}

impl Hum {
    pub const NONE: Self = Self { level_db: 0.0, steady_db: 0.0, steady_s: 0.0, hum_db: f32::MIN };

    /// Takes the level of a hop, and returns from 0 to 1 how far it stands out from any hum.
    pub fn follow(&mut self, level_db: f32) -> f32 {
        const SHARE: f32 = 0.15;
        const TOLERANCE_DB: f32 = 0.5;
        const STEADY_S: f32 = 2.5;
        const ABOVE_DB: [f32; 2] = [3.0, 9.0];
        self.level_db += SHARE * (level_db - self.level_db);
        self.steady_s += HOP_S;
        if (self.level_db - self.steady_db).abs() > TOLERANCE_DB {
            (self.steady_db, self.steady_s) = (self.level_db, 0.0);
        }
        self.hum_db = if self.steady_s > STEADY_S { self.level_db } else { self.hum_db.min(self.level_db) };
        ease(ABOVE_DB[0], ABOVE_DB[1], level_db - self.hum_db)
    }
}
