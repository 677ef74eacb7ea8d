//! Inference in a small network of dense layers, with ReLU between them.
//!
//! Every layer reads a list of non-zero inputs and adds up their rows of weights. That suits the
//! sparse features, and skips the hidden units that are off. The sums are of 16-bit integers, so wider
//! instructions change the speed and not the result.

use aligned_vec::AVec;
use multiversion::multiversion;

use super::features::SparseInput;

/// The number of `f32` values in an AVX2 register. Layer widths are multiples of it.
pub const LANES: usize = 8;
/// Added to a small number, this leaves the nearest integer in its lowest bits.
const ROUNDER: f32 = (3 << 22) as f32;

/// A layer in which each weight is a signed byte times its row's scale. Bytes keep the rows in the
/// processor's cache, and the cache is what limits the speed.
#[derive(Clone, Debug, PartialEq)]
pub struct QuantisedLayer {
    /// The number of outputs.
    pub width: usize,
    /// One row for each input, then a row of biases. They begin on a cache line. Each number is an even weight plus
    /// 256 times the odd weight after it, so that one load brings twice as many.
    pairs: AVec<i16>,
    scales: Vec<f32>,
    /// The last row, already scaled.
    bias: Vec<f32>,
}

impl QuantisedLayer {
    /// `scales` must have one value for each row of `weights`, and there must be at least one row.
    pub fn new(width: usize, weights: &[i8], scales: Vec<f32>) -> Self {
        let scale = scales[scales.len() - 1];
        let bias = weights[weights.len() - width..].iter().map(|&weight| f32::from(weight) * scale).collect();
        let pair = |&[even, odd]: &[i8; 2]| i16::from(even) + 256 * i16::from(odd.max(-i8::MAX));
        let pairs = AVec::from_iter(aligned_vec::CACHELINE_ALIGN, weights.as_chunks().0.iter().map(pair));
        Self { width, pairs, scales, bias }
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
    pub fn rows(&self) -> impl Iterator<Item = (f32, impl Iterator<Item = i8>)> {
        let weights = |&pair: &i16| [pair as i8, ((pair - i16::from(pair as i8)) >> 8) as i8];
        self.scales.iter().copied().zip(self.pairs.chunks(self.width / 2).map(move |row| row.iter().flat_map(weights)))
    }

    /// The layer with each weight changed by `edit`, which gets its column. Rows of zeros are added until
    /// there are `inputs`.
    pub fn edited(&self, inputs: usize, edit: impl Fn(usize, i8) -> i8) -> Self {
        let mut weights: Vec<i8> =
            self.rows().flat_map(|(_, row)| row.enumerate().map(|(column, weight)| edit(column, weight))).collect();
        let mut scales = self.scales.clone();
        let (known, added) = (self.inputs(), inputs - self.inputs());
        weights.splice(known * self.width..known * self.width, vec![0; added * self.width]);
        scales.splice(known..known, vec![0.0; added]);
        Self::new(self.width, &weights, scales)
    }
}

/// Buffers for a network's intermediate values, which are reused from one run to the next.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    active: Vec<SparseInput>,
    factors: Vec<f32>,
    sums: Vec<f32>,
}

/// A trained network's layers.
pub type Network = Vec<QuantisedLayer>;

/// The outputs of `layers` for `inputs`. There must be at least one layer, and the last has no ReLU.
pub fn run<'a>(layers: &[QuantisedLayer], inputs: &[SparseInput], scratch: &'a mut Scratch) -> &'a [f32] {
    let Scratch { active, factors, sums } = scratch;
    apply(&layers[0], inputs, factors, sums);
    for layer in &layers[1..] {
        relu(sums, active);
        apply(layer, active, factors, sums);
    }
    sums
}

/// The mean of the first `N` outputs of an `ensemble`.
pub fn mean<const N: usize>(ensemble: &[Network], inputs: &[SparseInput], scratch: &mut Scratch) -> [f32; N] {
    ensemble.iter().fold([0.0; N], |means, layers| {
        let outputs = &run(layers, inputs, scratch)[..N];
        std::array::from_fn(|index| means[index] + outputs[index] / ensemble.len() as f32)
    })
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

/// Sets `sums` to the outputs of `layer` for `inputs`. `factors` is a scratch buffer.
#[multiversion(targets("x86_64+avx2"))]
fn apply(layer: &QuantisedLayer, inputs: &[SparseInput], factors: &mut Vec<f32>, sums: &mut Vec<f32>) {
    factors.clear();
    factors.extend(inputs.iter().map(|input| input.value * layer.scales[input.index as usize]));
    factors.resize(inputs.len().next_multiple_of(LANES), 0.0);
    let add = |totals: [f32; LANES], lanes: &[f32; LANES]| std::array::from_fn(|lane| totals[lane] + lanes[lane].abs());
    let totals = factors.as_chunks().0.iter().fold([1e-20; LANES], add);
    // The factors share out 16 bits, so that no sum can overflow.
    let gain = 32_000.0 / totals.iter().sum::<f32>();
    factors.iter_mut().for_each(|factor| *factor = *factor * gain + ROUNDER);
    sums.clone_from(&layer.bias);
    let (rows, unit, sums) = (inputs.iter().zip(factors.iter()), 256.0 / gain, sums.as_chunks_mut().0);
    let mut done = add_columns::<80>(&layer.pairs, rows.clone(), unit, sums, 0);
    done = add_columns::<64>(&layer.pairs, rows.clone(), unit, sums, done);
    done = add_columns::<48>(&layer.pairs, rows.clone(), unit, sums, done);
    done = add_columns::<32>(&layer.pairs, rows.clone(), unit, sums, done);
    done = add_columns::<16>(&layer.pairs, rows.clone(), unit, sums, done);
    add_columns::<{ LANES / 2 }>(&layer.pairs, rows, unit, sums, done);
}

/// Sums as many groups of `N` pairs of columns from `start` as fit, and returns the first pair that is left.
/// A group stays in registers while all rows are added to it.
#[inline(always)]
fn add_columns<'a, const N: usize>(
    pairs: &[i16],
    rows: impl ExactSizeIterator<Item = (&'a SparseInput, &'a f32)> + Clone,
    unit: f32,
    sums: &mut [[f32; 2]],
    mut start: usize,
) -> usize {
    let high_half = |a: i16, b: i16| ((i32::from(a) * i32::from(b)) >> 16) as i16;
    // Each product is rounded down, by a half on average.
    let lost = 0.5 * rows.len() as f32;
    let row_length = sums.len();
    while let Some(group) = sums[start..].first_chunk_mut::<N>() {
        let (mut even, mut odd) = ([0_i16; N], [0_i16; N]);
        for (input, factor) in rows.clone() {
            let (row, factor) = (&pairs[input.index as usize * row_length + start..][..N], factor.to_bits() as i16);
            for lane in 0..N {
                even[lane] = even[lane].wrapping_add(high_half(row[lane] << 8, factor));
                // The even weight stays in, where it is less than the odd one's rounding.
                odd[lane] = odd[lane].wrapping_add(high_half(row[lane], factor));
            }
        }
        // Without this, the compiler interleaves the two in the loop above, which takes twice as long.
        let [even, odd] = std::hint::black_box([even, odd]);
        for lane in 0..N {
            group[lane][0] += (f32::from(even[lane]) + lost) * unit;
            group[lane][1] += (f32::from(odd[lane]) + lost) * unit;
        }
        start += N;
    }
    start
}
