//! A small network of dense layers with ReLU between them.
//!
//! Every layer reads a list of non-zero inputs and adds up their rows of weights. That suits the
//! sparse features, and skips the hidden units that are off. Each sum runs in a fixed order without
//! fused multiplies, so wider instructions change the speed and not the result.

use aligned_vec::AVec;
use multiversion::multiversion;

use super::features::Input;

/// Layer widths are multiples of this.
pub const LANES: usize = 8;

/// A weight is a signed byte times its row's scale. Bytes keep the rows in the processor's cache,
/// which is what limits the speed.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub width: usize,
    /// One row of `width` weights for each input, then a row of biases. They begin on a cache line.
    weights: AVec<i8>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

impl Layer {
    /// `scales` has one for each row of `weights`, and there is at least one row.
    pub fn new(width: usize, weights: &[i8], scales: Vec<f32>) -> Self {
        let scale = scales[scales.len() - 1];
        let bias = weights[weights.len() - width..].iter().map(|&weight| f32::from(weight) * scale).collect();
        Self { width, weights: AVec::from_slice(aligned_vec::CACHELINE_ALIGN, weights), scales, bias }
    }

    /// The layer whose weights are nearest to these.
    pub fn quantised(width: usize, weights: &[f32]) -> Self {
        let scale = |row: &[f32]| row.iter().fold(1e-12_f32, |most, weight| most.max(weight.abs())) / 127.0;
        let scales: Vec<f32> = weights.chunks(width).map(scale).collect();
        let rows = weights.chunks(width).zip(&scales);
        let bytes: Vec<i8> = rows.flat_map(|(row, scale)| row.iter().map(move |w| (w / scale).round() as i8)).collect();
        Self::new(width, &bytes, scales)
    }

    pub fn inputs(&self) -> usize {
        self.scales.len() - 1
    }

    /// Each row's scale and bytes.
    pub fn rows(&self) -> impl Iterator<Item = (f32, &[i8])> {
        self.scales.iter().copied().zip(self.weights.chunks(self.width))
    }

    /// Adds the rows of `inputs` to `sums`. `scaled` is room to work in.
    fn add(&self, inputs: &[Input], scaled: &mut Vec<Input>, sums: &mut [f32]) {
        scaled.clear();
        scaled.extend(inputs.iter().map(|&(index, value)| (index, value * self.scales[index as usize])));
        add_rows(&self.weights, scaled, sums);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    pub layers: Vec<Layer>,
}

/// Room for a network's intermediate values.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    active: Vec<Input>,
    scaled: Vec<Input>,
    sums: Vec<f32>,
}

impl Network {
    /// This network with inputs added up to `count`, which it ignores.
    pub fn with_inputs(mut self, count: usize) -> Self {
        let Layer { width, weights, scales, .. } = &self.layers[0];
        let (known, added) = (scales.len() - 1, count - (scales.len() - 1));
        let weights = [&weights[..known * width], &vec![0; added * width], &weights[known * width..]].concat();
        let scales = [&scales[..known], &vec![0.0; added], &scales[known..]].concat();
        self.layers[0] = Layer::new(*width, &weights, scales);
        self
    }

    pub fn run<'a>(&self, inputs: &[Input], scratch: &'a mut Scratch) -> &'a [f32] {
        self.resume(&self.layers[0].bias, inputs, scratch)
    }

    /// Sets `sums` to the first layer's for some of the inputs, for [`Self::resume`] to go on from.
    pub fn begin(&self, inputs: &[Input], sums: &mut Vec<f32>, scratch: &mut Scratch) {
        sums.clone_from(&self.layers[0].bias);
        self.layers[0].add(inputs, &mut scratch.scaled, sums);
    }

    /// Like [`Self::run`], from first-layer sums that already hold some of the inputs.
    pub fn resume<'a>(&self, begun: &[f32], rest: &[Input], scratch: &'a mut Scratch) -> &'a [f32] {
        let Scratch { active, scaled, sums } = scratch;
        sums.clear();
        sums.extend_from_slice(begun);
        self.layers[0].add(rest, scaled, sums);
        for layer in &self.layers[1..] {
            rectify(sums, active);
            sums.clone_from(&layer.bias);
            layer.add(active, scaled, sums);
        }
        sums
    }
}

/// Lists the positive sums, without a branch that the processor would guess wrong half the time.
pub fn rectify(sums: &[f32], active: &mut Vec<Input>) {
    active.resize(sums.len(), (0, 0.0));
    let mut count = 0;
    for (index, &sum) in (0..).zip(sums) {
        active[count] = (index, sum);
        count += usize::from(sum > 0.0);
    }
    active.truncate(count);
}

/// Adds to `sums` the row of `weights` for each of `inputs`, times its value.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub fn add_rows<W: Copy + Into<f32>>(weights: &[W], inputs: &[Input], sums: &mut [f32]) {
    let mut done = add_columns::<W, 96>(weights, inputs, sums, 0);
    done = add_columns::<W, 64>(weights, inputs, sums, done);
    done = add_columns::<W, 32>(weights, inputs, sums, done);
    add_columns::<W, LANES>(weights, inputs, sums, done);
}

/// Does as many groups of `N` columns from `start` as fit, each held in registers.
#[inline(always)]
fn add_columns<W: Copy + Into<f32>, const N: usize>(
    weights: &[W],
    inputs: &[Input],
    sums: &mut [f32],
    mut start: usize,
) -> usize {
    let width = sums.len();
    while let Some(group) = sums[start..].first_chunk_mut::<N>() {
        let mut held = *group;
        for &(index, value) in inputs {
            let row = &weights[index as usize * width + start..][..N];
            for lane in 0..N {
                held[lane] += value * row[lane].into();
            }
        }
        *group = held;
        start += N;
    }
    start
}
