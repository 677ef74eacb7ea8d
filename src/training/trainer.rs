//! One training run, from pieces to a model.

use fastrand::Rng;

use super::dense::DenseNetwork;
use super::descent::{self, Schedule};
use super::finger_dataset::FingerDataset;
use super::hand_dataset::HandDataset;
use super::synthetic;
use crate::error::Error;
use crate::fingering::network::LANES;
use crate::fingering::{Model, fingers, hands};
use crate::piano::Note;

/// The number of synthetic pieces is the number of real notes, within these limits.
const MIN_SYNTHETIC_PIECES: usize = 300;
const MAX_SYNTHETIC_PIECES: usize = 16_000;
/// A small collection gets this many steps, or one for each label if it has fewer.
const MIN_STEPS: usize = 200;
/// The factor on the learning rate when a model is adapted.
const ADAPTATION_RATE_FACTOR: f32 = 0.2;

/// The settings of one ensemble and of its training.
struct Hyperparameters {
    networks: usize,
    /// The widths of the hidden layers. Wider ones are slower, and agree with pianists no more often.
    hidden_units: [usize; 2],
    /// The steps grow with the labels, so that a small collection is not seen far more often than a large one.
    labels_per_step: f32,
    max_steps: f32,
    peak_learning_rate: f32,
    weight_decay: f32,
}

/// A second hand network would add nothing.
const HANDS: Hyperparameters = Hyperparameters {
    networks: 1,
    hidden_units: [96, 32],
    labels_per_step: 10.0,
    max_steps: 10000.0,
    peak_learning_rate: 0.003,
    weight_decay: 0.05,
};
/// Two finger networks agree with pianists more often than one does, and more add little.
const FINGERS: Hyperparameters = Hyperparameters {
    networks: 2,
    hidden_units: [320, 96],
    labels_per_step: 3.0,
    max_steps: 7000.0,
    peak_learning_rate: 0.002,
    weight_decay: 0.2,
};

impl Hyperparameters {
    fn random_ensemble(&self, inputs: usize, outputs: usize, rng: &mut Rng) -> Vec<DenseNetwork> {
        let sizes = [inputs, self.hidden_units[0], self.hidden_units[1], outputs];
        (0..self.networks).map(|_| DenseNetwork::random(&sizes, rng)).collect()
    }
}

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

    /// Trains the model. After each step, `report` gets the number of steps done and their total. An
    /// error from it stops the run, and is returned.
    pub fn run<E>(self, mut report: impl FnMut(usize, usize) -> Result<(), E>) -> Result<Model, E> {
        let mut rng = Rng::with_seed(self.seed);
        let mut hand_rng = rng.fork();
        let mut finger_rng = rng.fork();
        let hand_networks = match &self.start {
            Some(model) => model.hands.iter().map(DenseNetwork::dequantise).collect(),
            None => HANDS.random_ensemble(hands::input_count(), LANES, &mut hand_rng),
        };
        let finger_networks = match &self.start {
            Some(model) => model.fingers.iter().map(DenseNetwork::dequantise).collect(),
            None => FINGERS.random_ensemble(fingers::input_count(), fingers::OUTPUTS, &mut finger_rng),
        };
        let hand_schedule = self.schedule(&HANDS, self.hands.as_ref().map_or(0, |hands| hands.label_count));
        let finger_schedule = self.schedule(&FINGERS, self.fingers.label_count());
        let total_steps = hand_networks.len() * hand_schedule.steps + finger_networks.len() * finger_schedule.steps;
        let mut done = 0;
        let mut on_step = || {
            done += 1;
            report(done, total_steps)
        };
        let hands = hand_networks.into_iter().map(|network| match &self.hands {
            Some(dataset) => descent::train(network, dataset, hand_schedule, &mut hand_rng, &mut on_step),
            None => Ok(network.quantise()),
        });
        let hands = hands.collect::<Result<_, E>>()?;
        let train = |network| descent::train(network, &self.fingers, finger_schedule, &mut finger_rng, &mut on_step);
        let fingers = finger_networks.into_iter().map(train).collect::<Result<_, E>>()?;
        Ok(Model::new(hands, fingers))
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
