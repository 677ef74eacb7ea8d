//! Gestures: angles that are added to the body's posture, and moves of its feet, step by step.

use super::footwork::Footwork;
use crate::piano::Performer;
use crate::rig::{Angles, Axis, Joint, Posture};

/// A movement of the body in timed steps, as a timescript describes it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gesture {
    /// How long each step lasts. Each is more than zero.
    pub steps_s: Vec<f64>,
    /// The angles that the steps set, in order of step.
    pub moves: Vec<Keyframe>,
    /// In order of step, with at most one for each figure in a step.
    pub footwork: Vec<FootMove>,
}

/// What the legs do during a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FootMove {
    pub step: usize,
    /// It is `None` if all figures do it.
    pub performer: Option<Performer>,
    pub footwork: Footwork,
}

/// During a step, a body joint turns to an angle, and it stays there until another step turns it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keyframe {
    pub step: usize,
    /// It is `None` if all figures do it.
    pub performer: Option<Performer>,
    pub joint: Joint,
    pub axis: Axis,
    pub degrees: f32,
}

impl Gesture {
    pub fn duration_s(&self) -> f64 {
        self.steps_s.iter().sum()
    }

    /// Whether a figure begins it away from the bench.
    pub fn enters(&self) -> bool {
        self.footwork.iter().any(|moved| matches!(moved.footwork, Footwork::Start(_)))
    }

    /// What one figure does of it.
    pub fn part_of(&self, performer: Performer) -> Self {
        let is_own = |who: Option<Performer>| who.is_none_or(|who| who == performer);
        Self {
            steps_s: self.steps_s.clone(),
            moves: self.moves.iter().copied().filter(|moved| is_own(moved.performer)).collect(),
            footwork: self.footwork.iter().copied().filter(|moved| is_own(moved.performer)).collect(),
        }
    }

    /// What the legs do in `step` of one figure's part.
    pub fn footwork_in(&self, step: usize) -> Option<Footwork> {
        Some(self.footwork[self.footwork.binary_search_by_key(&step, |moved| moved.step).ok()?].footwork)
    }

    /// The angles at the end of `step`.
    pub(super) fn posture(&self, step: usize) -> Posture {
        let mut posture = [Angles::zeros(); Joint::IN_BODY];
        for keyframe in self.moves.iter().take_while(|keyframe| keyframe.step <= step) {
            posture[keyframe.joint.number()][keyframe.axis as usize] = keyframe.degrees;
        }
        posture
    }

    /// Adds a step that ends in `posture`, to a tenth of a degree.
    pub fn push(&mut self, duration_s: f64, posture: &Posture) {
        let step = self.steps_s.len();
        let before = self.posture(usize::MAX);
        self.steps_s.push(duration_s);
        for (joint, axis) in Joint::in_body().flat_map(|joint| Axis::ALL.map(|axis| (joint, axis))) {
            let degrees = (10.0 * posture[joint.number()][axis as usize]).round() / 10.0;
            if degrees != before[joint.number()][axis as usize] {
                self.moves.push(Keyframe { step, performer: None, joint, axis, degrees });
            }
        }
    }
}
