//! Gestures: angles that are added to the body's posture, and moves of its feet, step by step. A [`GestureLayer`] plays
//! one figure's part.

use super::footwork::{Footing, Footwork};
use super::stance::{Stance, StanceStep};
use crate::motion::ease;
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
    fn footwork_in(&self, step: usize) -> Option<Footwork> {
        Some(self.footwork[self.footwork.binary_search_by_key(&step, |moved| moved.step).ok()?].footwork)
    }

    /// The angles at the end of `step`.
    fn posture(&self, step: usize) -> Posture {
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
