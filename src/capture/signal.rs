//! From a noisy measure to a steady one, and from that to a weight.

use std::f32::consts::TAU;

use nalgebra::SVector;

/// The 1€ filter of Casiez and others (2012). It smooths much at rest, and lags little in motion.
#[derive(Clone, Copy)]
pub struct Smoother<const N: usize> {
    resting_hz: f32,
    /// The speed, in the value's units a second, that adds one hertz.
    pub speed_per_hz: f32,
    /// The smooth value, its speed, and the last value that came.
    state: Option<[SVector<f32, N>; 3]>,
}

impl<const N: usize> Smoother<N> {
    pub fn new(resting_hz: f32, speed_per_hz: f32) -> Self {
        Self { resting_hz, speed_per_hz, state: None }
    }

    /// Takes the `value` that comes `step_s` after the last.
    pub fn follow(&mut self, value: SVector<f32, N>, step_s: f32) -> SVector<f32, N> {
        const SPEED_HZ: f32 = 1.0;
        let share = |hz: f32| 1.0 - 1.0 / (1.0 + TAU * hz * step_s);
        let [smooth, speed, last] = self.state.get_or_insert([value, SVector::zeros(), value]);
        *speed = speed.lerp(&((value - *last) / step_s.max(f32::EPSILON)), share(SPEED_HZ));
        *smooth = smooth.lerp(&value, share(self.resting_hz + speed.norm() / self.speed_per_hz));
        *last = value;
        *smooth
    }
}

/// How one measure of a face or a body behaves.
#[derive(Clone, Copy)]
pub struct Scale {
    /// So near to its rest, it counts as at rest.
    pub noise: f32,
    /// Its range counts as at least this wide on either side, so that a still face stays still.
    pub least_width: f32,
    /// The times in which its rest may fall, and rise, by that width.
    pub drift_s: [f32; 2],
    /// Everybody's rest lies between these, so somebody who is first seen grinning is seen to grin.
    pub rests: [f32; 2],
    /// Whether it can come and go within one frame. If not, such a peak is a slip of the model.
    pub is_quick: bool,
}

impl Scale {
    pub const ANY_REST: [f32; 2] = [f32::MIN, f32::MAX];
}

/// A measure between its running least and greatest.
pub struct Range {
    scale: Scale,
    /// The last two values that came.
    recent: Option<[f32; 2]>,
    smoother: Smoother<1>,
    /// The least, the rest and the greatest.
    values: Option<[f32; 3]>,
    age_s: f32,
    /// Whether the user has said where the rest is.
    is_pinned: bool,
}

impl Range {
    pub fn new(scale: Scale) -> Self {
        let smoother = Smoother::new(2.5, scale.least_width / 8.0);
        Self { scale, recent: None, smoother, values: None, age_s: 0.0, is_pinned: false }
    }

    /// Makes the latest value the rest, for good.
    pub fn pin(&mut self) {
        self.values = self.smoother.state.map(|[value, ..]| [value.x; 3]);
        self.is_pinned = self.values.is_some();
    }

    /// Where `value` lies: -1 at the least, 0 at the rest and 1 at the greatest.
    pub fn follow(&mut self, value: f32, step_s: f32) -> f32 {
        /// The extremes are forgotten over about this time.
        const MEMORY_S: f32 = 30.0;
        /// Newly found landmarks take this long to settle.
        const SETTLING_S: f32 = 0.3;
        let Scale { noise, least_width, drift_s, rests, is_quick } = self.scale;
        let [before, last] = self.recent.unwrap_or([value; 2]);
        self.recent = Some([last, value]);
        let value = if is_quick { value } else { value.max(before.min(last)).min(before.max(last)) };
        let value = self.smoother.follow([value].into(), step_s).x;
        self.values.take_if(|_| self.age_s < SETTLING_S && !self.is_pinned);
        let [least, rest, greatest] = self.values.get_or_insert([value; 3]);
        self.age_s += step_s;
        if !self.is_pinned {
            // At a limited speed it finds the median, and sooner while little has been seen.
            let [fall, rise] = drift_s.map(|drift_s| least_width * step_s / drift_s.min(1.0 + 4.0 * self.age_s));
            *rest = (*rest + (value - *rest).clamp(-fall, rise)).clamp(rests[0], rests[1]);
        }
        let forgotten = |edge: f32| edge + (*rest - edge) * (step_s / MEMORY_S).min(1.0);
        (*least, *greatest) = (forgotten(*least).min(value), forgotten(*greatest).max(value));
        let width = if value > *rest { *greatest - *rest } else { *rest - *least };
        (((value - *rest).abs() - noise).max(0.0) / (width - noise).max(least_width)).copysign(value - *rest)
    }
}
