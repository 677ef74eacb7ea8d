//! Gestures: angles that are added to the body's posture, step by step.

use std::sync::Arc;

use super::{Angles, Axis, Joint, Posture};
use crate::motion::ease;

/// After its last step a gesture fades in this time.
const RETURN_S: f64 = 0.6;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gesture {
    /// How long each step lasts; more than zero.
    pub steps_s: Vec<f64>,
    /// In order of step.
    pub moves: Vec<Move>,
}

/// During a step, a body joint turns to an angle, and it stays there until another step turns it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    pub step: usize,
    pub joint: Joint,
    pub axis: Axis,
    pub degrees: f32,
}

impl Gesture {
    /// The angles at the end of `step`.
    fn posture(&self, step: usize) -> Posture {
        let mut posture = [Angles::zeros(); Joint::IN_BODY];
        for turn in self.moves.iter().take_while(|turn| turn.step <= step) {
            posture[turn.joint.number()][turn.axis as usize] = turn.degrees;
        }
        posture
    }

    /// Adds a step that ends in `posture`, to a tenth of a degree.
    pub fn push(&mut self, duration_s: f64, posture: &Posture) {
        let (step, before) = (self.steps_s.len(), self.posture(usize::MAX));
        self.steps_s.push(duration_s);
        for (joint, axis) in Joint::in_body().flat_map(|joint| Axis::ALL.map(|axis| (joint, axis))) {
            let degrees = (10.0 * posture[joint.number()][axis as usize]).round() / 10.0;
            if degrees != before[joint.number()][axis as usize] {
                self.moves.push(Move { step, joint, axis, degrees });
            }
        }
    }
}

/// The gesture that is being made.
#[derive(Default)]
pub struct Layer {
    gesture: Arc<Gesture>,
    repeats: bool,
    /// The current step, one past the last while fading, and when it began.
    step: usize,
    began_s: f64,
    ends: [Posture; 2],
    pub posture: Posture,
}

impl Layer {
    /// Goes on from where the last gesture has got to. An empty one ends it.
    pub fn begin(&mut self, gesture: Arc<Gesture>, repeats: bool, time_s: f64) {
        self.ends = [self.posture, gesture.posture(0)];
        (self.gesture, self.repeats, self.step, self.began_s) = (gesture, repeats, 0, time_s);
    }

    pub fn step(&mut self, time_s: f64) {
        let steps_s = &self.gesture.steps_s;
        // Nobody saw the laps that went by while the hands were not posed.
        if self.repeats && time_s - self.began_s > 2.0 * steps_s.get(self.step).unwrap_or(&RETURN_S) + 1.0 {
            self.began_s = time_s;
        }
        while let Some(duration_s) = steps_s.get(self.step).filter(|&duration_s| self.began_s + duration_s <= time_s) {
            self.step = if self.repeats { (self.step + 1) % steps_s.len() } else { self.step + 1 };
            let goal = if self.step < steps_s.len() { self.gesture.posture(self.step) } else { Posture::default() };
            (self.began_s, self.ends) = (self.began_s + duration_s, [self.ends[1], goal]);
        }
        let share = ease(0.0, 1.0, ((time_s - self.began_s) / steps_s.get(self.step).unwrap_or(&RETURN_S)) as f32);
        self.posture = std::array::from_fn(|joint| self.ends[0][joint].lerp(&self.ends[1][joint], share));
    }
}
