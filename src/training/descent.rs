//! Stochastic gradient descent with AdamW.

use fastrand::Rng;
use multiversion::multiversion;

use super::backprop::Backprop;
use super::dataset::Dataset;
use super::dense::DenseNetwork;
use crate::fingering::network::Network;

/// Each step runs this many batches, on a thread each. The number is fixed, so that the result does
/// not depend on the machine.
const THREADS: usize = 2;
/// The learning rate rises linearly over this many steps. That stands in for Adam's bias correction.
const WARM_UP_STEPS: f32 = 100.0;

/// The length and the rates of one network's training.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub steps: usize,
    /// The learning rate falls linearly from this to zero, apart from the warm-up.
    pub peak_learning_rate: f32,
    pub weight_decay: f32,
}

/// Adam's moving averages for each weight of one layer.
struct Moments {
    /// The mean of the gradient.
    means: Vec<f32>,
    /// The mean of its square.
    squares: Vec<f32>,
}

/// Trains `network` on excerpts of its own from `dataset`. `on_step` is called after each step, and an error from it
/// ends the training.
pub fn train<D: Dataset, E>(
    mut network: DenseNetwork,
    dataset: &D,
    schedule: Schedule,
    rng: &mut Rng,
    on_step: &mut impl FnMut() -> Result<(), E>,
) -> Result<Network, E> {
    let zeros: Vec<Vec<f32>> = network.layers.iter().map(|layer| vec![0.0; layer.weights.len()]).collect();
    let mut thread_gradients: [_; THREADS] = std::array::from_fn(|_| zeros.clone());
    let mut moments: Vec<Moments> =
        zeros.into_iter().map(|zeros| Moments { means: zeros.clone(), squares: zeros }).collect();
    for step in 0..schedule.steps {
        let progress = step as f32 / schedule.steps as f32;
        std::thread::scope(|scope| {
            for gradients in &mut thread_gradients {
                let mut backprop = Backprop::new(&network, D::DROPOUT, gradients, rng.fork());
                scope.spawn(move || dataset.run_batch(&mut backprop, progress));
            }
        });
        let warm_up = ((step + 1) as f32 / WARM_UP_STEPS).min(1.0);
        let learning_rate = schedule.peak_learning_rate * (1.0 - progress) * warm_up;
        for (depth, layer) in network.layers.iter_mut().enumerate() {
            let gradients = thread_gradients.each_mut().map(|gradients| &mut gradients[depth][..]);
            adam_step(&mut layer.weights, gradients, &mut moments[depth], learning_rate, schedule.weight_decay);
        }
        on_step()?;
    }
    Ok(network.quantise())
}

/// Updates one layer's `weights` by the sum of the threads' `gradients`, and sets those back to zero.
#[multiversion(targets("x86_64+avx2"))]
fn adam_step(
    weights: &mut [f32],
    gradients: [&mut [f32]; THREADS],
    moments: &mut Moments,
    learning_rate: f32,
    weight_decay: f32,
) {
    /// One minus Adam's beta 1 and beta 2.
    const MEAN_RATE: f32 = 0.1;
    const SQUARE_RATE: f32 = 0.005;
    const EPSILON: f32 = 1e-3;
    /// Keeps the moments of unused weights from becoming denormal, which is very slow.
    const DENORMAL_GUARD: f32 = 1e-15;
    // With slices of one known length, the loop has no bounds checks and is vectorised.
    let count = weights.len();
    let [first, second] = gradients.map(|gradient| &mut gradient[..count]);
    let means = &mut moments.means[..count];
    let squares = &mut moments.squares[..count];
    for i in 0..count {
        let gradient = std::mem::take(&mut first[i]) + std::mem::take(&mut second[i]) + DENORMAL_GUARD;
        means[i] += MEAN_RATE * (gradient - means[i]);
        squares[i] += SQUARE_RATE * (gradient * gradient - squares[i]);
        weights[i] -= learning_rate * (means[i] / (squares[i].sqrt() + EPSILON) + weight_decay * weights[i]);
    }
}
