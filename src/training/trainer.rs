//! One training run, from pieces to a model.

use fastrand::Rng;

use super::dataset::Dataset;
use super::dense::DenseNetwork;
use super::descent::{self, Schedule};
use super::finger_dataset::{FingerDataset, Imitation};
use super::hand_dataset::HandDataset;
use super::recurrent_dataset::RecurrentDataset;
use super::synthetic;
use crate::error::Error;
use crate::fingering::network::{LANES, Network};
use crate::fingering::{Model, fingers, hands};
use crate::piano::Note;

/// The number of synthetic pieces is the number of real notes, within these limits.
const MIN_SYNTHETIC_PIECES: usize = 300;
const MAX_SYNTHETIC_PIECES: usize = 24_000;
/// A small collection gets this many steps, or one for each label if it has fewer.
const MIN_STEPS: usize = 200;
/// The factor on the learning rate when a model is adapted.
const ADAPTATION_RATE_FACTOR: f32 = 0.2;

/// The settings of one ensemble and of its training.
struct Hyperparameters {
    networks: usize,
    /// The inputs and the width of each layer. Wider ones are slower, and agree with pianists no more often.
    shapes: fn() -> Vec<[usize; 2]>,
    /// The steps grow with the labels, so that a small collection is not seen far more often than a large one.
    labels_per_step: f32,
    max_steps: f32,
    peak_learning_rate: f32,
    weight_decay: f32,
}

/// A second hand network would add nothing.
const HANDS: Hyperparameters = Hyperparameters {
    networks: 1,
    shapes: || vec![[hands::input_count(), 96], [96, 32], [32, LANES]],
    labels_per_step: 10.0,
    max_steps: 10000.0,
    peak_learning_rate: 0.003,
    weight_decay: 0.05,
};
const RECURRENT: Hyperparameters = Hyperparameters {
    shapes: || hands::recurrent::shapes().into(),
    labels_per_step: 20.0,
    max_steps: 12000.0,
    ..HANDS
};
/// Several finger networks agree with pianists more often than one does. They teach the one that is kept.
const TEACHERS: Hyperparameters = Hyperparameters {
    networks: 5,
    shapes: || vec![[fingers::input_count(), 320], [320, 96], [96, fingers::OUTPUTS]],
    labels_per_step: 3.0,
    max_steps: 10000.0,
    peak_learning_rate: 0.002,
    weight_decay: 0.2,
};

const PUPIL: Hyperparameters = Hyperparameters {
    networks: 1,
    shapes: || vec![[fingers::input_count(), 256], [256, 96], [96, fingers::OUTPUTS]],
    labels_per_step: 3.5,
    max_steps: 22000.0,
    peak_learning_rate: 0.002,
    weight_decay: 0.02,
};

/// A training run that is ready to start.
pub struct Trainer {
    /// It is `None` if no piece has both hands. The hand networks of `start` are then kept.
    hands: Option<HandDataset>,
    fingers: FingerDataset,
    start: Option<Model>,
    seed: u64,
    effort: f32,
}

impl Trainer {
    /// Prepares a run. With a model to `start` from, the run adapts it at a low learning rate, and
    /// otherwise begins with random weights. `effort` is a factor on the number of steps.
    ///
    /// # Errors
    ///
    /// The input is invalid if no note has both a hand and a finger. Without `start`, it is also invalid
    /// if no piece has notes for both hands.
    pub fn new(pieces: &[Vec<Note>], start: Option<Model>, seed: u64, effort: f32) -> Result<Self, Error> {
        let notes: usize = pieces.iter().map(|piece| piece.len()).sum();
        let synthetic = synthetic::pieces(notes.clamp(MIN_SYNTHETIC_PIECES, MAX_SYNTHETIC_PIECES));
        let Some(fingers) = FingerDataset::new(pieces, &synthetic) else {
            return Err(Error::invalid(
                "no note has both a hand and a finger, so there is nothing to learn fingering from",
            ));
        };
        let hands = HandDataset::new(pieces, &synthetic);
        if hands.is_none() && start.is_none() {
            return Err(Error::invalid("no piece has notes for both hands, so there is nothing to learn hands from"));
        }
        Ok(Self { hands, fingers, start, seed, effort })
    }

    /// Keeps the hand networks of the model that it starts from.
    pub fn for_fingers_alone(self) -> Self {
        Self { hands: None, ..self }
    }

    /// Trains the model. After each step, `report` gets the number of steps done and their total. An
    /// error from it stops the run, and is returned.
    pub fn run<E>(self, mut report: impl FnMut(usize, usize) -> Result<(), E>) -> Result<Model, E> {
        let hand_labels = self.hands.as_ref().map_or(0, |hands| hands.label_count);
        let finger_labels = self.fingers.label_count();
        let steps = |settings: &Hyperparameters, labels| settings.networks * self.schedule(settings, labels).steps;
        let total_steps = steps(&HANDS, hand_labels) + steps(&RECURRENT, hand_labels) + steps(&PUPIL, finger_labels);
        let total_steps = total_steps + if self.start.is_some() { 0 } else { steps(&TEACHERS, finger_labels) };
        let mut done = 0;
        let mut on_step = || {
            done += 1;
            report(done, total_steps)
        };
        let mut rng = Rng::with_seed(self.seed);
        let mut rngs = [(); 4].map(|()| rng.fork());
        let start = self.start.as_ref();
        let fingers = match start {
            Some(model) => {
                self.train(&PUPIL, &self.fingers, finger_labels, Some(&model.fingers), &mut rngs[0], &mut on_step)?
            }
            None => {
                let teachers = self.train(&TEACHERS, &self.fingers, finger_labels, None, &mut rngs[0], &mut on_step)?;
                let imitation = Imitation { music: &self.fingers, teachers: &teachers };

                self.train(&PUPIL, &imitation, finger_labels, None, &mut rngs[3], &mut on_step)?
            }
        };
        let Some(dataset) = &self.hands else {
            let (hands, recurrent) = start.map(|it| (it.hands.clone(), it.recurrent.clone())).unwrap_or_default();
            return Ok(Model::new(hands, fingers, recurrent));
        };
        let hands =
            self.train(&HANDS, dataset, hand_labels, start.map(|it| &it.hands[..]), &mut rngs[1], &mut on_step)?;
        let start = start.map(|it| std::slice::from_ref(&it.recurrent));
        let recurrent =
            self.train(&RECURRENT, &RecurrentDataset(dataset), hand_labels, start, &mut rngs[2], &mut on_step)?;
        Ok(Model::new(hands, fingers, recurrent.concat()))
    }

    /// Trains one ensemble, from the networks of `start` or else from random weights.
    fn train<E>(
        &self,
        settings: &Hyperparameters,
        dataset: &impl Dataset,
        labels: usize,
        start: Option<&[Network]>,
        rng: &mut Rng,
        on_step: &mut impl FnMut() -> Result<(), E>,
    ) -> Result<Vec<Network>, E> {
        let train = |index: usize| {
            let network = match start.and_then(|start| start.get(index)) {
                Some(network) => DenseNetwork::dequantise(network),
                None => DenseNetwork::random(&(settings.shapes)(), rng),
            };
            descent::train(network, dataset, self.schedule(settings, labels), rng, on_step)
        };
        (0..settings.networks).map(train).collect()
    }

    fn schedule(&self, settings: &Hyperparameters, labels: usize) -> Schedule {
        let is_adapting = self.start.is_some();
        let steps = (labels as f32 / settings.labels_per_step).clamp(labels.min(MIN_STEPS) as f32, settings.max_steps);
        Schedule {
            steps: (steps * self.effort).ceil() as usize,
            peak_learning_rate: settings.peak_learning_rate * if is_adapting { ADAPTATION_RATE_FACTOR } else { 1.0 },
            weight_decay: if is_adapting { 0.0 } else { settings.weight_decay },
        }
    }
}
