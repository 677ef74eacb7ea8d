//! Looks for the black keys' twos and threes along lines of every direction, at every size.

use std::f32::consts::PI;

use super::shades::Shades;
use super::view::KeyboardView;
use crate::piano::size::OCTAVE_MM;
use crate::rig::Vec2;

/// Behind the white keys' heads, an octave is twelve nearly equal slots. A line has two samples in each.
const SLOT_MM: f32 = OCTAVE_MM / 12.0;
const IS_BLACK_FROM_D: [bool; 12] = [false, true, false, false, true, false, true, false, true, false, false, true];
/// The pattern has this many slots on either side of its middle, which is a D or a G sharp.
const HALF_SLOTS: usize = 9;
const SLOTS: usize = 2 * HALF_SLOTS + 1;
const LINES_APART_MM: f32 = 28.0;
const DIRECTIONS: usize = 12;
/// The picture's longer side holds from this many octaves down to that, in steps of this factor.
const OCTAVES: [f32; 2] = [16.0, 1.7];
const SIZE_STEP: f32 = 1.055;
const MIN_CORRELATION: f32 = 0.6;
/// The variance of a window's shades, below which it is a plain surface.
const MIN_VARIANCE: f32 = 0.005;
const MAX_SEEDS: usize = 16;

/// A place at which the pattern is found.
pub struct Seed {
    pub view: KeyboardView,
    /// The middle of the pattern, along the keys.
    pub middle_mm: f32,
    pixel: Vec2,
    correlation: f32,
}

/// The likeliest places, the best first.
pub fn seeds(shades: &Shades) -> Vec<Seed> {
    let mut found = Vec::new();
    let sizes = std::iter::successors(Some(OCTAVES[0]), |count| Some(count / SIZE_STEP).filter(|&it| it > OCTAVES[1]));
    for octaves in sizes {
        for angle in (0..DIRECTIONS).map(|index| PI * index as f32 / DIRECTIONS as f32) {
            scan(shades, Vec2::new(angle.cos(), angle.sin()) * shades.size.max() / (octaves * OCTAVE_MM), &mut found);
        }
    }
    found.sort_by(|a, b| b.correlation.total_cmp(&a.correlation));
    let mut seeds: Vec<Seed> = Vec::new();
    for seed in found {
        let near = 4.0 * SLOT_MM * seed.view.axes(Vec2::zeros()).column(0).norm();
        if seeds.len() < MAX_SEEDS && seeds.iter().all(|kept| (kept.pixel - seed.pixel).norm() > near) {
            seeds.push(seed);
        }
    }
    seeds
}

/// Adds the places where two neighbouring lines along `right`, which is a millimetre, both have the pattern.
fn scan(shades: &Shades, right: Vec2, found: &mut Vec<Seed>) {
    let (step, across) = (right * SLOT_MM / 2.0, Vec2::new(-right.y, right.x) * LINES_APART_MM);
    let [steps, lines] = [step, across].map(|it| (it.abs().dot(&shades.size) / it.norm_squared() / 2.0) as i32);
    let patterns = [0, 6].map(pattern);
    let (mut samples, mut last) = (Vec::new(), vec![[0.0; 2]; 2 * steps as usize + 1]);
    for line in -lines..=lines {
        let start = shades.size / 2.0 + across * line as f32 - step * steps as f32;
        samples.clear();
        samples.extend((0..=2 * steps).map(|index| shades.at(start + step * index as f32)));
        for (index, window) in samples.windows(2 * SLOTS - 1).enumerate() {
            let now =
                if (window[0] + window[2 * SLOTS - 2]).is_nan() { [0.0; 2] } else { correlations(window, &patterns) };
            let before = std::mem::replace(&mut last[index], now);
            for half in (0..2).filter(|&half| now[half].min(before[half]) > MIN_CORRELATION) {
                let pixel = start + step * (index + 2 * HALF_SLOTS) as f32 - across / 2.0;
                let middle_mm = half as f32 * OCTAVE_MM / 2.0;
                let view = KeyboardView::flat(pixel - right * middle_mm, right);
                found.push(Seed { view, middle_mm, pixel, correlation: now[half].min(before[half]) });
            }
        }
    }
}

type Window = nalgebra::SVector<f32, SLOTS>;

/// The light of the slots around the one that is `middle` above a D, with no mean and at unit length.
fn pattern(middle: usize) -> Window {
    let light = Window::from_fn(|index, _| f32::from(!IS_BLACK_FROM_D[(index + middle + 12 - HALF_SLOTS) % 12]));
    light.add_scalar(-light.mean()).normalize()
}

fn correlations(samples: &[f32], patterns: &[Window; 2]) -> [f32; 2] {
    let window = Window::from_fn(|index, _| samples[2 * index]);
    let spread = window.norm_squared() - window.sum().powi(2) / SLOTS as f32;
    patterns.map(|pattern| pattern.dot(&window) / spread.max(SLOTS as f32 * MIN_VARIANCE).sqrt())
}
