//! A network with full-precision weights. Training needs them, since its updates are far smaller than
//! one step of a quantised weight.

use aligned_vec::{AVec, CACHELINE_ALIGN};
use fastrand::Rng;
use multiversion::multiversion;

use crate::fingering::features::SparseInput;
use crate::fingering::network::{LANES, Network, QuantisedLayer};

/// A fully connected layer.
pub struct DenseLayer {
    /// The number of outputs.
    pub width: usize,
    /// One row of `width` weights for each input, then a row of biases.
    pub weights: AVec<f32>,
}

impl DenseLayer {
    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.weights.len() / self.width - 1
    }

    /// Sets `sums` to this layer's outputs for `inputs`, before any ReLU.
    pub fn apply(&self, inputs: &[SparseInput], sums: &mut Vec<f32>) {
        sums.clear();
        sums.extend_from_slice(&self.weights[self.inputs() * self.width..]);
        add_rows(&self.weights, inputs, sums);
    }
}

/// The trainable form of a [`Network`].
pub struct DenseNetwork {
    pub layers: Vec<DenseLayer>,
}

impl DenseNetwork {
    /// A network with uniformly random weights and zero biases. `shapes` are each layer's inputs and width.
    pub fn random(shapes: &[[usize; 2]], rng: &mut Rng) -> Self {
        /// The weights are scaled for the inputs that are not zero, and these are about this many at most.
        const MAX_ACTIVE_INPUTS: usize = 150;
        let layer = |&[inputs, width]: &[usize; 2]| {
            let bound = (3.0 / inputs.min(MAX_ACTIVE_INPUTS) as f32).sqrt() * 0.7;
            let weights = (0..inputs * width).map(|_| bound * (2.0 * rng.f32() - 1.0));
            DenseLayer { width, weights: AVec::from_iter(CACHELINE_ALIGN, weights.chain(vec![0.0; width])) }
        };
        Self { layers: shapes.iter().map(layer).collect() }
    }

    pub fn dequantise(network: &Network) -> Self {
        let dense = |layer: &QuantisedLayer| {
            let weights = layer.rows().flat_map(|(scale, bytes)| bytes.map(move |byte| f32::from(byte) * scale));
            DenseLayer { width: layer.width, weights: AVec::from_iter(CACHELINE_ALIGN, weights) }
        };
        Self { layers: network.iter().map(dense).collect() }
    }

    pub fn quantise(&self) -> Network {
        self.layers.iter().map(|layer| QuantisedLayer::quantise(layer.width, &layer.weights)).collect()
    }
}

/// Adds to `sums` the row of `weights` for each of `inputs`, times its value. Rows are as long as
/// `sums`, and that length must be a multiple of [`LANES`].
#[multiversion(targets("x86_64+avx2"))]
fn add_rows(weights: &[f32], inputs: &[SparseInput], sums: &mut [f32]) {
    let mut done = add_columns::<96>(weights, inputs, sums, 0);
    done = add_columns::<64>(weights, inputs, sums, done);
    done = add_columns::<32>(weights, inputs, sums, done);
    add_columns::<LANES>(weights, inputs, sums, done);
}

/// Sums as many groups of `N` columns from `start` as fit, and returns the first column that is left.
/// A group stays in registers while all inputs are added to it.
#[inline(always)]
fn add_columns<const N: usize>(weights: &[f32], inputs: &[SparseInput], sums: &mut [f32], mut start: usize) -> usize {
    let width = sums.len();
    while let Some(group) = sums[start..].first_chunk_mut::<N>() {
        let mut registers = *group;
        for &SparseInput { index, value } in inputs {
            let row = &weights[index as usize * width + start..][..N];
            for lane in 0..N {
                registers[lane] += value * row[lane];
            }
        }
        *group = registers;
        start += N;
    }
    start
}
