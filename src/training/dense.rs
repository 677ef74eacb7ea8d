//! A network with full-precision weights. Training needs them, since its updates are far smaller than
//! one step of a quantised weight.

use aligned_vec::{AVec, CACHELINE_ALIGN};
use fastrand::Rng;

use crate::fingering::features::SparseInput;
use crate::fingering::network::{Network, QuantisedLayer, add_rows};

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
    /// A network with uniformly random weights and zero biases. `sizes` are the numbers of inputs, of
    /// each hidden layer's units, and of outputs.
    pub fn random(sizes: &[usize], rng: &mut Rng) -> Self {
        /// The weights are scaled for the inputs that are not zero, and these are about this many at most.
        const MAX_ACTIVE_INPUTS: usize = 150;
        let layer = |&[inputs, width]: &[usize; 2]| {
            let bound = (3.0 / inputs.min(MAX_ACTIVE_INPUTS) as f32).sqrt() * 0.7;
            let weights = (0..inputs * width).map(|_| bound * (2.0 * rng.f32() - 1.0));
            DenseLayer { width, weights: AVec::from_iter(CACHELINE_ALIGN, weights.chain(vec![0.0; width])) }
        };
        Self { layers: sizes.array_windows().map(layer).collect() }
    }

    pub fn dequantise(network: &Network) -> Self {
        let dense = |layer: &QuantisedLayer| {
            let weights =
                layer.rows().flat_map(|(scale, bytes)| bytes.iter().map(move |&byte| f32::from(byte) * scale));
            DenseLayer { width: layer.width, weights: AVec::from_iter(CACHELINE_ALIGN, weights) }
        };
        Self { layers: network.layers.iter().map(dense).collect() }
    }

    pub fn quantise(&self) -> Network {
        Network {
            layers: self.layers.iter().map(|layer| QuantisedLayer::quantise(layer.width, &layer.weights)).collect(),
        }
    }
}
