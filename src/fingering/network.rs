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

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub width: usize,
    /// One row of `width` weights for each input, then a row of biases. They begin on a cache line,
    /// so that no vector straddles two.
    pub weights: AVec<f32>,
}

impl Layer {
    pub fn new(width: usize, weights: &[f32]) -> Self {
        Self { width, weights: AVec::from_slice(aligned_vec::CACHELINE_ALIGN, weights) }
    }

    pub fn inputs(&self) -> usize {
        self.weights.len() / self.width - 1
    }

    pub fn bias(&self) -> &[f32] {
        &self.weights[self.weights.len() - self.width..]
    }

    /// Sets `sums` to this layer's answer to `inputs`, before any ReLU.
    pub fn apply(&self, inputs: &[Input], sums: &mut Vec<f32>) {
        sums.clear();
        sums.extend_from_slice(self.bias());
        add_rows(&self.weights, inputs, sums);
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
    sums: Vec<f32>,
}

impl Network {
    pub fn run<'a>(&self, inputs: &[Input], scratch: &'a mut Scratch) -> &'a [f32] {
        self.resume(self.layers[0].bias(), inputs, scratch)
    }

    /// Like [`Self::run`], from first-layer sums that already hold some of the inputs.
    pub fn resume<'a>(&self, begun: &[f32], rest: &[Input], scratch: &'a mut Scratch) -> &'a [f32] {
        scratch.sums.clear();
        scratch.sums.extend_from_slice(begun);
        add_rows(&self.layers[0].weights, rest, &mut scratch.sums);
        for layer in &self.layers[1..] {
            rectify(&scratch.sums, &mut scratch.active);
            layer.apply(&scratch.active, &mut scratch.sums);
        }
        &scratch.sums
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

#[multiversion(targets("x86_64+avx2"))]
fn add_rows(weights: &[f32], inputs: &[Input], sums: &mut [f32]) {
    let mut done = add_columns::<64>(weights, inputs, sums, 0);
    done = add_columns::<32>(weights, inputs, sums, done);
    add_columns::<LANES>(weights, inputs, sums, done);
}

/// Does as many groups of `N` columns from `start` as fit, each held in registers.
#[inline(always)]
fn add_columns<const N: usize>(weights: &[f32], inputs: &[Input], sums: &mut [f32], mut start: usize) -> usize {
    let width = sums.len();
    while let Some(group) = sums[start..].first_chunk_mut::<N>() {
        let mut held = *group;
        for &(index, value) in inputs {
            let row = &weights[index as usize * width + start..][..N];
            for lane in 0..N {
                held[lane] += value * row[lane];
            }
        }
        *group = held;
        start += N;
    }
    start
}
