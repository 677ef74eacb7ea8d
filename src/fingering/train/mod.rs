//! Training both networks from partly labelled pieces. The same pieces and seed give the same model.

mod descent;
mod excerpt;
mod finger_lessons;
mod finger_loss;
mod hand_lessons;
mod primer;

use fastrand::Rng;

use super::network::{LANES, Network};
use super::{Model, fingers, hands};
use crate::piano::Piece;
use descent::{Schedule, descend, random_network};
use finger_lessons::FingerLessons;
use hand_lessons::HandLessons;

/// The widths of the hidden layers. Wider ones are slower and agree no better.
const HAND_UNITS: [usize; 2] = [96, 32];
const FINGER_UNITS: [usize; 2] = [128, 64];
const RATE: f32 = 0.003;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TrainError {
    #[error("no note has both a hand and a finger, so there is nothing to learn fingering from")]
    NoFingers,
    #[error("no piece has notes for both hands, so there is nothing to learn hands from")]
    NoHands,
}

/// A training run, ready to start.
pub struct Course {
    hands: Option<HandLessons>,
    fingers: FingerLessons,
    start: Option<Model>,
    seed: u64,
    /// A multiple of the usual number of steps.
    effort: f32,
}

impl Course {
    /// With a model to `start` from, the run adapts it gently instead of beginning from nothing.
    pub fn new(pieces: &[Piece], start: Option<Model>, seed: u64, effort: f32) -> Result<Self, TrainError> {
        let fingers = FingerLessons::new(pieces).ok_or(TrainError::NoFingers)?;
        let hands = HandLessons::new(pieces);
        if hands.is_none() && start.is_none() {
            return Err(TrainError::NoHands);
        }
        Ok(Self { hands, fingers, start, seed, effort })
    }

    /// For the hands and the fingers. A small collection is seen no more often than a large one.
    fn schedules(&self) -> [Schedule; 2] {
        let gentleness = if self.start.is_some() { 0.2 } else { 1.0 };
        let schedule = |labels: usize, labels_a_step: f32, most: f32, decay: f32| Schedule {
            steps: ((labels as f32 / labels_a_step).clamp(labels.min(200) as f32, most) * self.effort).ceil() as usize,
            rate: RATE * gentleness,
            decay: if self.start.is_some() { 0.0 } else { decay },
        };
        [
            schedule(self.hands.as_ref().map_or(0, HandLessons::labels), 10.0, 16000.0, 0.05),
            schedule(self.fingers.labels(), 3.0, 8000.0, 0.15),
        ]
    }

    /// `report` hears the steps that are done and all of them, and may stop the run with an error.
    pub fn run<E>(mut self, mut report: impl FnMut(usize, usize) -> Result<(), E>) -> Result<Model, E> {
        let mut rng = Rng::with_seed(self.seed);
        let fresh = |rng: &mut Rng, inputs: usize, hidden: [usize; 2], outputs: usize| -> Network {
            random_network(&[inputs, hidden[0], hidden[1], outputs], rng)
        };
        let mut model = self.start.clone().unwrap_or_else(|| Model {
            hands: fresh(&mut rng, hands::input_count(), HAND_UNITS, LANES),
            fingers: fresh(&mut rng, fingers::input_count(), FINGER_UNITS, fingers::OUTPUTS),
        });
        let [for_hands, for_fingers] = self.schedules();
        let (mut hand_rng, mut finger_rng) = (rng.fork(), rng.fork());
        let for_teacher = Schedule { steps: for_fingers.steps / 2, ..for_fingers };
        let mut done = 0;
        let mut on_step = || {
            done += 1;
            report(done, for_hands.steps + for_teacher.steps + for_fingers.steps)
        };
        if let Some(lessons) = &self.hands {
            descend(&mut model.hands, lessons, for_hands, &mut hand_rng, &mut on_step)?;
        }
        // A first, shorter training gives the teacher of the second.
        let mut teacher = model.fingers.clone();
        descend(&mut teacher, &self.fingers, for_teacher, &mut finger_rng, &mut on_step)?;
        self.fingers.graduate(&teacher);
        descend(&mut model.fingers, &self.fingers, for_fingers, &mut finger_rng, &mut on_step)?;
        Ok(model)
    }
}
