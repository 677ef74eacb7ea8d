//! Plays one figure's part of a gesture.

use super::footwork::{Footing, Footwork};
use super::gesture::{Gesture, GesturePose};
use super::stance::{Stance, StanceStep};
use crate::motion::ease;
use crate::piano::PerHand;

/// After its last step a gesture's angles fade in this time. The feet stay where they are.
const RETURN_S: f64 = 0.6;

/// A gesture, and how far it has come.
pub struct GestureLayer {
    gesture: Gesture,
    /// If the gesture starts again after its last step, the [`Gesture::laps`] of a dance.
    laps: Option<usize>,
    /// How often it has started again.
    lap: usize,
    /// Where the figure is without a gesture.
    home: Footing,
    /// The current step, one past the last while fading, and when it began.
    step: usize,
    began_s: f64,
    /// The postures at the beginning and the end of the current step.
    ends: [GesturePose; 2],
    legs: StanceStep,
    /// What to add now.
    pub pose: GesturePose,
    /// It is `None` while the figure sits.
    pub stance: Option<Stance>,
    pub is_moving: bool,
}

impl GestureLayer {
    pub fn new(home: Footing) -> Self {
        Self {
            gesture: Gesture::default(),
            laps: None,
            lap: 0,
            home,
            step: 0,
            began_s: f64::MIN,
            ends: Default::default(),
            legs: StanceStep::still(home),
            pose: GesturePose::default(),
            stance: None,
            is_moving: false,
        }
    }

    /// Starts `gesture` from the posture that the last one has reached. An empty gesture fades that out, and
    /// puts the figure back on the bench.
    pub fn begin(&mut self, gesture: Gesture, laps: Option<usize>, time_s: f64) {
        self.legs = StanceStep::still(if gesture.steps_s.is_empty() { self.home } else { self.legs.footings[2] });
        self.ends[1] = self.pose;
        (self.gesture, self.laps, self.lap, self.began_s) = (gesture, laps, 0, time_s);
        self.is_moving = true;
        self.enter(0);
    }

    /// Whether it is in a dance, which no note interrupts.
    pub fn is_dancing(&self) -> bool {
        self.is_moving && self.gesture.is_dance()
    }

    /// Whether its latest gesture is a dance, even one that has ended.
    pub fn stands_after_dance(&self) -> bool {
        self.gesture.is_dance()
    }

    fn following(&self, step: usize) -> usize {
        if self.laps.is_some() { (step + 1) % self.gesture.steps_s.len().max(1) } else { step + 1 }
    }

    fn duration_s(&self, step: usize) -> f64 {
        self.gesture.steps_s.get(step).copied().unwrap_or(RETURN_S)
    }

    fn enter(&mut self, step: usize) {
        self.step = step;
        let goal = if step < self.gesture.steps_s.len() { self.gesture.pose(step) } else { GesturePose::default() };
        self.ends = [self.ends[1], goal];
        let [_, before, from, _] = self.legs.footings;
        let next = self.following(step);
        let [own, coming] = [step, next].map(|step| self.gesture.footwork_in(step));
        let goes_on = self.laps.is_some_and(|laps| !self.lap.is_multiple_of(laps));
        let own = own.filter(|footwork| !(goes_on && matches!(footwork, Footwork::Place(_))));
        let is_cut = |footwork: &Footwork| matches!(footwork, Footwork::Start(_) | Footwork::Place(_));
        let to = from.after(own);
        let after = to.after(coming.filter(|it| !is_cut(it)));
        self.legs = StanceStep {
            footings: if own.is_some_and(|it| is_cut(&it)) { [to, to, to, after] } else { [before, from, to, after] },
            durations_s: [self.legs.durations_s[1], self.duration_s(step) as f32, self.duration_s(next) as f32],
        };
    }

    pub fn step(&mut self, time_s: f64) {
        // Repeats that went by while the engine was skipping are not caught up with.
        if self.laps.is_some() && time_s - self.began_s > 2.0 * self.duration_s(self.step) + 1.0 {
            self.began_s = time_s;
        }
        while self.step < self.gesture.steps_s.len() && self.began_s + self.duration_s(self.step) <= time_s {
            self.began_s += self.duration_s(self.step);
            self.lap += usize::from(self.following(self.step) == 0);
            self.enter(self.following(self.step));
        }
        let share = ((time_s - self.began_s) / self.duration_s(self.step)).clamp(0.0, 1.0) as f32;
        let ([from, to], eased) = (self.ends, ease(0.0, 1.0, share));
        self.pose = GesturePose {
            posture: std::array::from_fn(|joint| from.posture[joint].lerp(&to.posture[joint], eased)),
            arms: PerHand::from_fn(|side| from.arms[side].blend(&to.arms[side], eased)),
        };
        self.stance = self.legs.at(share);
        self.is_moving = self.step < self.gesture.steps_s.len() || share < 1.0;
    }
}
