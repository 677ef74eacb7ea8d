//! The convolution that filters each channel by itself. In rten it has no SIMD, and would take three quarters of a model's time.

use multiversion::multiversion;
use serde::Deserialize;

/// So many outputs are summed at once, in registers.
const LANES: usize = 32;

/// The geometry of one convolution. Planes and kernels are square.
#[derive(Clone, Copy, Deserialize)]
pub struct Depthwise {
    pub input_side: usize,
    pub output_side: usize,
    pub kernel_side: usize,
    pub stride: usize,
    /// The zeros before the first row, and before the first column.
    pub padding: usize,
}

impl Depthwise {
    /// Filters each plane of `input` with its own kernel in `weights`, and adds its bias.
    ///
    /// A padded plane is dealt out into one grid for each phase of the stride. Each tap then reads a run of neighbours.
    pub fn apply(self, input: &[f32], weights: &[f32], biases: &[f32]) -> Vec<f32> {
        let Self { input_side, output_side, kernel_side, stride, padding } = self;
        let side = (output_side + (kernel_side - 1) / stride).max((input_side + padding).div_ceil(stride));
        let place = |row: usize, column: usize| {
            ((row % stride * stride + column % stride) * side + row / stride) * side + column / stride
        };
        let offsets: Vec<usize> =
            (0..kernel_side.pow(2)).map(|tap| place(tap / kernel_side, tap % kernel_side)).collect();
        let runs: Vec<usize> =
            (0..input_side * stride).map(|at| place(at / stride + padding, at % stride + padding)).collect();
        let mut grids = vec![0.0; (stride * side).pow(2) + side + LANES];
        let mut sums = vec![0.0; (output_side * side).next_multiple_of(LANES)];
        let mut output = Vec::with_capacity(biases.len() * output_side.pow(2));
        for ((plane, kernel), &bias) in input.chunks(input_side.pow(2)).zip(weights.chunks(offsets.len())).zip(biases) {
            for (row, starts) in plane.chunks(input_side).zip(runs.chunks(stride)) {
                match *starts {
                    [start] => grids[start..][..input_side].copy_from_slice(row),
                    _ => {
                        for (phase, &start) in starts.iter().enumerate() {
                            let values = row[phase..].iter().step_by(stride);
                            grids[start..].iter_mut().zip(values).for_each(|(cell, value)| *cell = *value);
                        }
                    }
                }
            }
            sum_taps(&grids, &offsets, kernel, bias, sums.as_chunks_mut().0);
            sums.chunks(side).take(output_side).for_each(|row| output.extend_from_slice(&row[..output_side]));
        }
        output
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn sum_taps(grids: &[f32], offsets: &[usize], kernel: &[f32], bias: f32, sums: &mut [[f32; LANES]]) {
    for (index, chunk) in sums.iter_mut().enumerate() {
        let mut sum = [bias; LANES];
        for (offset, weight) in offsets.iter().zip(kernel) {
            sum.iter_mut()
                .zip(&grids[index * LANES + offset..][..LANES])
                .for_each(|(sum, value)| *sum += weight * value);
        }
        *chunk = sum;
    }
}
