//! Plays one figure's part of a gesture: a layer of angles on top of its own posture, and its footwork.

use super::footwork::{Footing, Footwork};
use super::gesture::Gesture;
use super::stance::{Stance, StanceStep};
use crate::motion::ease;
use crate::rig::Posture;

/// After its last step a gesture's angles fade in this time. The feet stay where they are.
const RETURN_S: f64 = 0.6;

/// A gesture, and how far it has come.
pub struct GestureLayer {
    gesture: Gesture,
    /// Whether the gesture starts again after its last step.
    repeats: bool,
    /// The current step, one past the last while fading, and when it began.
    step: usize,
    began_s: f64,
    /// The postures at the beginning and the end of the current step.
    ends: [Posture; 2],
    legs: StanceStep,
    /// The angles to add now.
    pub posture: Posture,
    /// It is `None` while the figure sits.
    pub stance: Option<Stance>,
    pub is_moving: bool,
}

impl GestureLayer {
    pub fn new(seated: Footing) -> Self {
        Self {
            gesture: Gesture::default(),
            repeats: false,
            step: 0,
            began_s: f64::MIN,
            ends: [Posture::default(); 2],
            legs: StanceStep::still(seated),
            posture: Posture::default(),
            stance: None,
            is_moving: false,
        }
    }

    /// Starts `gesture` from the posture that the last one has reached. An empty gesture fades that out, and
    /// puts the figure back on the bench.
    pub fn begin(&mut self, gesture: Gesture, repeats: bool, time_s: f64) {
        let footing = self.legs.footings[2];
        self.legs =
            StanceStep::still(Footing { is_standing: footing.is_standing && !gesture.steps_s.is_empty(), ..footing });
        self.ends[1] = self.posture;
        (self.gesture, self.repeats, self.began_s) = (gesture, repeats, time_s);
        self.enter(0);
    }

    fn following(&self, step: usize) -> usize {
        if self.repeats { (step + 1) % self.gesture.steps_s.len().max(1) } else { step + 1 }
    }

    fn duration_s(&self, step: usize) -> f64 {
        self.gesture.steps_s.get(step).copied().unwrap_or(RETURN_S)
    }

    fn enter(&mut self, step: usize) {
        self.step = step;
        let goal = if step < self.gesture.steps_s.len() { self.gesture.posture(step) } else { Posture::default() };
        self.ends = [self.ends[1], goal];
        let [_, before, from, _] = self.legs.footings;
        let next = self.following(step);
        let [own, coming] = [step, next].map(|step| self.gesture.footwork_in(step));
        let is_cut = |footwork: &Footwork| matches!(footwork, Footwork::Start(_));
        let to = from.after(own);
        let after = to.after(coming.filter(|it| !is_cut(it)));
        self.legs = StanceStep {
            footings: if own.is_some_and(|it| is_cut(&it)) { [to, to, to, after] } else { [before, from, to, after] },
            durations_s: [self.legs.durations_s[1], self.duration_s(step) as f32, self.duration_s(next) as f32],
        };
    }

    pub fn step(&mut self, time_s: f64) {
        // Repeats that went by while the engine was skipping are not caught up with.
        if self.repeats && time_s - self.began_s > 2.0 * self.duration_s(self.step) + 1.0 {
            self.began_s = time_s;
        }
        while self.step < self.gesture.steps_s.len() && self.began_s + self.duration_s(self.step) <= time_s {
            self.began_s += self.duration_s(self.step);
            self.enter(self.following(self.step));
        }
        let share = ((time_s - self.began_s) / self.duration_s(self.step)).clamp(0.0, 1.0) as f32;
        self.posture =
            std::array::from_fn(|joint| self.ends[0][joint].lerp(&self.ends[1][joint], ease(0.0, 1.0, share)));
        self.stance = self.legs.at(share);
        self.is_moving = share < 1.0;
    }
}
