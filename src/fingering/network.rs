//! Inference in a small network of dense layers, with ReLU between them.
//!
//! Every layer reads a list of non-zero inputs and adds up their rows of weights. That suits the
//! sparse features, and skips the hidden units that are off. Each sum runs in a fixed order without
//! fused multiplies, so wider instructions change the speed and not the result.

use aligned_vec::AVec;
use multiversion::multiversion;

use super::features::SparseInput;

/// The number of `f32` values in an AVX2 register. Layer widths are multiples of it.
pub const LANES: usize = 8;

/// A layer in which each weight is a signed byte times its row's scale. Bytes keep the rows in the
/// processor's cache, and the cache is what limits the speed.
#[derive(Clone, Debug, PartialEq)]
pub struct QuantisedLayer {
    /// The number of outputs.
    pub width: usize,
    /// One row of `width` weights for each input, then a row of biases. They begin on a cache line.
    weights: AVec<i8>,
    scales: Vec<f32>,
    /// The last row, already scaled.
    bias: Vec<f32>,
}

impl QuantisedLayer {
    /// `scales` must have one value for each row of `weights`, and there must be at least one row.
    pub fn new(width: usize, weights: &[i8], scales: Vec<f32>) -> Self {
        let scale = scales[scales.len() - 1];
        let bias = weights[weights.len() - width..].iter().map(|&weight| f32::from(weight) * scale).collect();
        Self { width, weights: AVec::from_slice(aligned_vec::CACHELINE_ALIGN, weights), scales, bias }
    }

    /// Rounds each row of `weights` to bytes, with its largest magnitude at 127.
    pub fn quantise(width: usize, weights: &[f32]) -> Self {
        let scale = |row: &[f32]| row.iter().fold(1e-12_f32, |max, weight| max.max(weight.abs())) / 127.0;
        let scales: Vec<f32> = weights.chunks(width).map(scale).collect();
        let rows = weights.chunks(width).zip(&scales);
        let bytes: Vec<i8> = rows.flat_map(|(row, scale)| row.iter().map(move |w| (w / scale).round() as i8)).collect();
        Self::new(width, &bytes, scales)
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.scales.len() - 1
    }

    /// The scale and the bytes of each input's row, then those of the biases. A weight is its byte times the scale.
    pub fn rows(&self) -> impl Iterator<Item = (f32, &[i8])> {
        self.scales.iter().copied().zip(self.weights.chunks(self.width))
    }

    /// Adds the rows of `inputs` to `sums`. `scaled` is a scratch buffer.
    fn add(&self, inputs: &[SparseInput], scaled: &mut Vec<SparseInput>, sums: &mut [f32]) {
        let scale = |&SparseInput { index, value }: &SparseInput| SparseInput {
            index,
            value: value * self.scales[index as usize],
        };
        scaled.clear();
        scaled.extend(inputs.iter().map(scale));
        add_rows(&self.weights, scaled, sums);
    }
}

/// A trained network. It has at least one layer, and the last layer has no ReLU.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    pub layers: Vec<QuantisedLayer>,
}

/// Buffers for a network's intermediate values, which are reused from one run to the next.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    active: Vec<SparseInput>,
    scaled: Vec<SparseInput>,
    sums: Vec<f32>,
}

impl Network {
    /// Appends inputs with weights of zero until there are `count`, which must not be fewer than now.
    pub fn with_inputs(mut self, count: usize) -> Self {
        let QuantisedLayer { width, weights, scales, .. } = &self.layers[0];
        let known = scales.len() - 1;
        let added = count - known;
        let weights = [&weights[..known * width], &vec![0; added * width], &weights[known * width..]].concat();
        let scales = [&scales[..known], &vec![0.0; added], &scales[known..]].concat();
        self.layers[0] = QuantisedLayer::new(*width, &weights, scales);
        self
    }

    /// The network's outputs for `inputs`.
    pub fn run<'a>(&self, inputs: &[SparseInput], scratch: &'a mut Scratch) -> &'a [f32] {
        self.run_from(&self.layers[0].bias, inputs, scratch)
    }

    /// Sets `sums` to the first layer's sums for some of the inputs. Runs that share those inputs can
    /// all start from them, with [`Self::run_from`].
    pub fn partial_sums(&self, inputs: &[SparseInput], sums: &mut Vec<f32>, scratch: &mut Scratch) {
        sums.clone_from(&self.layers[0].bias);
        self.layers[0].add(inputs, &mut scratch.scaled, sums);
    }

    /// The network's outputs for the inputs in `partial_sums` together with the `rest`.
    pub fn run_from<'a>(&self, partial_sums: &[f32], rest: &[SparseInput], scratch: &'a mut Scratch) -> &'a [f32] {
        let Scratch { active, scaled, sums } = scratch;
        sums.clear();
        sums.extend_from_slice(partial_sums);
        self.layers[0].add(rest, scaled, sums);
        for layer in &self.layers[1..] {
            relu(sums, active);
            sums.clone_from(&layer.bias);
            layer.add(active, scaled, sums);
        }
        sums
    }
}

/// Sets `active` to the positive `sums`. It has no branch, which would be mispredicted half the time.
pub fn relu(sums: &[f32], active: &mut Vec<SparseInput>) {
    active.resize(sums.len(), SparseInput { index: 0, value: 0.0 });
    let mut count = 0;
    for (index, &value) in (0..).zip(sums) {
        active[count] = SparseInput { index, value };
        count += usize::from(value > 0.0);
    }
    active.truncate(count);
}

/// Adds to `sums` the row of `weights` for each of `inputs`, times its value. Rows are as long as
/// `sums`, and that length must be a multiple of [`LANES`].
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub fn add_rows<W: Copy + Into<f32>>(weights: &[W], inputs: &[SparseInput], sums: &mut [f32]) {
    let mut done = add_columns::<W, 96>(weights, inputs, sums, 0);
    done = add_columns::<W, 64>(weights, inputs, sums, done);
    done = add_columns::<W, 32>(weights, inputs, sums, done);
    add_columns::<W, LANES>(weights, inputs, sums, done);
}

/// Sums as many groups of `N` columns from `start` as fit, and returns the first column that is left.
/// A group stays in registers while all inputs are added to it.
#[inline(always)]
fn add_columns<W: Copy + Into<f32>, const N: usize>(
    weights: &[W],
    inputs: &[SparseInput],
    sums: &mut [f32],
    mut start: usize,
) -> usize {
    let width = sums.len();
    while let Some(group) = sums[start..].first_chunk_mut::<N>() {
        let mut registers = *group;
        for &SparseInput { index, value } in inputs {
            let row = &weights[index as usize * width + start..][..N];
            for lane in 0..N {
                registers[lane] += value * row[lane].into();
            }
        }
        *group = registers;
        start += N;
    }
    start
}
