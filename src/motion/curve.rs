//! The time step of all motion, and values that move smoothly by it, however their goal jumps.

/// The time from one pose to the next.
pub const TICK_S: f64 = 1.0 / 120.0;

/// Smoothstep: 0 at `from`, 1 at `to`, and level at both. `from` may lie above `to`.
pub fn ease(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// A value with its speed per second, which moves a tick at a time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spring {
    pub value: f32,
    pub speed: f32,
}

impl Spring {
    /// At rest at `value`.
    pub fn at(value: f32) -> Self {
        Self { value, speed: 0.0 }
    }

    /// One tick of a critically damped spring, which is most of the way there after `2 * lag_s`.
    pub fn follow(&mut self, goal: f32, lag_s: f32) {
        let rate = 2.0 / lag_s;
        let tick_s = TICK_S as f32;
        let gap = self.value - goal;
        let decay = (-rate * tick_s).exp();
        let push = (self.speed + rate * gap) * tick_s;
        *self = Self { value: goal + (gap + push) * decay, speed: (self.speed - rate * push) * decay };
    }

    /// One tick along the cubic, the curve of least acceleration, that becomes `goal` when
    /// `after_s` have passed since the end of this tick.
    pub fn arrive(&mut self, goal: Self, after_s: f64) {
        let left_s = (after_s.max(0.0) + TICK_S) as f32;
        let t = TICK_S as f32 / left_s;
        let gap = goal.value - self.value;
        let start = self.speed * left_s;
        let end = goal.speed * left_s;
        let square = 3.0 * gap - 2.0 * start - end;
        let cube = start + end - 2.0 * gap;
        self.value += t * (start + t * (square + t * cube));
        self.speed = (start + t * (2.0 * square + 3.0 * t * cube)) / left_s;
    }

    /// Jumps to `value`, with the speed of having moved there during the last tick.
    pub fn jump_to(&mut self, value: f32) {
        *self = Self { value, speed: (value - self.value) / TICK_S as f32 };
    }
}
