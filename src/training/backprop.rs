//! Backpropagation through a network with sparse inputs, ReLU and dropout.

use std::ops::Range;

use fastrand::Rng;
use multiversion::multiversion;

use super::dense::DenseNetwork;
use crate::fingering::features::SparseInput;
use crate::fingering::network::{LANES, relu};

/// The inputs of each layer in one forward pass, which its backward pass needs.
#[derive(Clone, Default)]
pub struct Activations(Vec<Vec<SparseInput>>);

/// Computes one thread's gradient for one step. It does not change the network.
pub struct Backprop<'a> {
    network: &'a DenseNetwork,
    /// For the first layers, the share of their inputs that is set to zero at random in each forward pass.
    dropout: &'a [f32],
    /// The sum of the gradients so far, with the layout of each layer's weights.
    gradients: &'a mut [Vec<f32>],
    /// The thread's generator, for both the dropout and the choice of examples.
    pub rng: Rng,
    sums: Vec<f32>,
    /// The loss's derivative in each sum of the layer that the backward pass has reached.
    deltas: Vec<f32>,
}

impl<'a> Backprop<'a> {
    /// Each backward pass adds to `gradients`, which must have the layout of the network's weights.
    pub fn new(network: &'a DenseNetwork, dropout: &'a [f32], gradients: &'a mut [Vec<f32>], rng: Rng) -> Self {
        Self { network, dropout, gradients, rng, sums: Vec::new(), deltas: Vec::new() }
    }

    /// Returns the outputs of some `layers` for `inputs`, with dropout, and records the pass in `activations`.
    pub fn forward(&mut self, layers: Range<usize>, inputs: &[SparseInput], activations: &mut Activations) -> &[f32] {
        activations.0.resize(layers.len(), Vec::new());
        for (depth, active) in layers.clone().zip(&mut activations.0) {
            if depth == layers.start {
                active.clear();
                active.extend_from_slice(inputs);
            } else {
                relu(&self.sums, active);
            }
            if let Some(&share) = self.dropout.get(depth).filter(|&&share| share > 0.0) {
                drop_out(active, share, &mut self.rng);
            }
            self.network.layers[depth].apply(active, &mut self.sums);
        }
        &self.sums
    }

    /// Adds one example's gradient. `output_gradient` is the loss's derivative in each output of the forward pass
    /// that `activations` recorded. Unless `layers` begin the network, it returns the derivative in each of their inputs.
    pub fn backward(&mut self, layers: Range<usize>, activations: &Activations, output_gradient: &[f32]) -> &[f32] {
        self.deltas.clear();
        self.deltas.extend_from_slice(output_gradient);
        for (depth, active) in layers.zip(&activations.0).rev() {
            let (layer, gradient) = (&self.network.layers[depth], &mut self.gradients[depth]);
            let bias_input = SparseInput { index: layer.inputs() as u32, value: 1.0 };
            add_outer_product(gradient, active, &self.deltas);
            add_outer_product(gradient, &[bias_input], &self.deltas);
            if depth > 0 {
                let dropout_gain = 1.0 / (1.0 - self.dropout.get(depth).unwrap_or(&0.0));
                self.sums.clear();
                self.sums.resize(layer.inputs(), 0.0);
                backward_through_layer(&layer.weights, active, &self.deltas, dropout_gain, &mut self.sums);
                std::mem::swap(&mut self.sums, &mut self.deltas);
            }
        }
        &self.deltas
    }

    /// All the layers of the network.
    pub fn layers(&self) -> Range<usize> {
        0..self.network.layers.len()
    }
}

/// Removes a random `share` of `inputs`, and scales up the rest to keep the expected sum.
fn drop_out(inputs: &mut Vec<SparseInput>, share: f32, rng: &mut Rng) {
    let mut kept = 0;
    for position in 0..inputs.len() {
        let SparseInput { index, value } = inputs[position];
        inputs[kept] = SparseInput { index, value: value / (1.0 - share) };
        kept += usize::from(rng.f32() >= share);
    }
    inputs.truncate(kept);
}

/// Adds `deltas`, times each input's value, to that input's row of `gradient`.
#[multiversion(targets("x86_64+avx2"))]
fn add_outer_product(gradient: &mut [f32], inputs: &[SparseInput], deltas: &[f32]) {
    for &SparseInput { index, value } in inputs {
        let row = &mut gradient[index as usize * deltas.len()..][..deltas.len()];
        for (sum, delta) in row.iter_mut().zip(deltas) {
            *sum += value * delta;
        }
    }
}

/// Sets `input_deltas` for each of a layer's active `inputs`, from the `deltas` of its sums. The other
/// inputs were cut off by ReLU or dropout, and are left as they are.
#[multiversion(targets("x86_64+avx2"))]
fn backward_through_layer(
    weights: &[f32],
    inputs: &[SparseInput],
    deltas: &[f32],
    gain: f32,
    input_deltas: &mut [f32],
) {
    for &SparseInput { index, .. } in inputs {
        let row = &weights[index as usize * deltas.len()..][..deltas.len()];
        let mut lanes = [0.0; LANES];
        for (weights, deltas) in row.as_chunks::<LANES>().0.iter().zip(deltas.as_chunks::<LANES>().0) {
            for lane in 0..LANES {
                lanes[lane] += weights[lane] * deltas[lane];
            }
        }
        input_deltas[index as usize] = gain * lanes.iter().sum::<f32>();
    }
}
