//! The metronome's sound: a short tone that dies at once, and is higher on a bar's first beat.

use std::f32::consts::TAU;

/// The pitch in hertz and the level of a bar's first beat, and of its others.
const DOWNBEAT: (f32, f32) = (2100.0, 0.45);
const OTHER_BEAT: (f32, f32) = (1400.0, 0.3);
const DECAY_S: f32 = 0.012;
const INAUDIBLE: f32 = 1e-5;

/// The click that is sounding, if any.
#[derive(Default)]
pub struct Click {
    phase: f32,
    /// What a sample adds to the phase, and multiplies the level by.
    step: f32,
    decay: f32,
    level: f32,
}

impl Click {
    pub fn new(is_downbeat: bool, sample_rate: f32) -> Self {
        let (hz, level) = if is_downbeat { DOWNBEAT } else { OTHER_BEAT };
        let step = TAU * hz / sample_rate;
        Self { phase: step, step, decay: (-1.0 / (DECAY_S * sample_rate)).exp(), level }
    }

    pub fn add_to(&mut self, left: &mut [f32], right: &mut [f32]) {
        for (left, right) in left.iter_mut().zip(right) {
            if self.level < INAUDIBLE {
                return;
            }
            let sample = self.level * self.phase.sin();
            *left += sample;
            *right += sample;
            self.phase += self.step;
            self.level *= self.decay;
        }
    }
}
