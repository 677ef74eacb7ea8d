//! Builds a network's input as a sparse vector: a short list of the inputs that are not zero.
//!
//! Inputs come in blocks. Each call appends one block, which takes the same range of indices whether
//! or not it has a value, so the order of the calls is the layout. A model file is tied to that
//! layout: a new model format may append blocks, but never changes the existing ones.

/// One non-zero element of a layer's input.
#[derive(Clone, Copy, Debug)]
pub struct SparseInput {
    pub index: u32,
    pub value: f32,
}

/// Knots for times between notes, on a scale that is about logarithmic.
pub const GAP_KNOTS_S: [f32; 7] = [0.0, 0.07, 0.13, 0.22, 0.4, 0.8, 2.0];
const HORIZON_KNOTS_S: [f32; 4] = [0.03, 0.2, 0.5, 1.0];
/// Room for the usual number of inputs. Live, a list is made for every chord, and growing it would
/// take measurable time.
const INITIAL_CAPACITY: usize = 256;

/// A sparse input vector under construction.
#[derive(Clone, Debug)]
pub struct Features {
    pub inputs: Vec<SparseInput>,
    /// The index at which the next block begins.
    next: u32,
}

impl Default for Features {
    fn default() -> Self {
        Self { inputs: Vec::with_capacity(INITIAL_CAPACITY), next: 0 }
    }
}

impl Features {
    /// Empties the list. The next block begins at `index`.
    pub fn restart(&mut self, index: usize) {
        self.inputs.clear();
        self.next = index as u32;
    }

    /// The index after the last block.
    pub fn end(&self) -> usize {
        self.next as usize
    }

    /// Appends `count` inputs, of which the one for `class` is 1. Higher classes count as the last.
    #[inline]
    pub fn one_hot(&mut self, count: usize, class: Option<usize>) {
        if let Some(class) = class {
            self.inputs.push(SparseInput { index: self.next + class.min(count - 1) as u32, value: 1.0 });
        }
        self.next += count as u32;
    }

    /// Appends one input, which is 1 or 0.
    #[inline]
    pub fn flag(&mut self, on: bool) {
        self.one_hot(1, on.then_some(0));
    }

    /// Appends a one-hot block for a whole number, which is clamped to `-max..=max`.
    #[inline]
    pub fn one_hot_signed(&mut self, max: i32, value: Option<i32>) {
        self.one_hot(2 * max as usize + 1, value.map(|value| (value.max(-max) + max) as usize));
    }

    /// Appends one input for each of the rising `knots`. The two knots around `value` share a weight
    /// of 1 by linear interpolation, so that near values look alike to the network.
    #[inline]
    pub fn interpolated<const N: usize>(&mut self, knots: &[f32; N], value: Option<f32>) {
        if let Some(value) = value {
            let below = knots[1..N - 1].iter().filter(|&&knot| knot <= value).count();
            let share = ((value - knots[below]) / (knots[below + 1] - knots[below])).clamp(0.0, 1.0);
            self.push_unless_zero(below, 1.0 - share);
            self.push_unless_zero(below + 1, share);
        }
        self.next += N as u32;
    }

    /// Appends one input for each of `values`.
    #[inline]
    pub fn values(&mut self, values: &[f32]) {
        for (offset, &value) in values.iter().enumerate() {
            self.push_unless_zero(offset, value);
        }
        self.next += values.len() as u32;
    }

    /// Always pushes, and then removes a zero again, since a branch here would often be mispredicted.
    #[inline(always)]
    fn push_unless_zero(&mut self, offset: usize, value: f32) {
        let kept = self.inputs.len() + usize::from(value.abs() > 0.0);
        self.inputs.push(SparseInput { index: self.next + offset as u32, value });
        self.inputs.truncate(kept);
    }

    /// Appends how far past the note the music is known. With it, the network can tell a rest from
    /// notes that have not been heard yet.
    pub fn horizon(&mut self, horizon_s: f64) {
        self.flag(horizon_s.is_infinite());
        self.interpolated(&HORIZON_KNOTS_S, horizon_s.is_finite().then_some(horizon_s as f32));
    }
}

/// The smallest and the largest of some distances.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub min: i32,
    pub max: i32,
}

impl Bounds {
    pub const ZERO: Self = Self { min: 0, max: 0 };

    /// The bounds of `values`, if there are any.
    #[inline]
    pub fn of(mut values: impl Iterator<Item = i32>) -> Option<Self> {
        let first = values.next()?;
        Some(values.fold(Self { min: first, max: first }, Self::including))
    }

    #[inline]
    pub fn including(self, value: i32) -> Self {
        Self { min: self.min.min(value), max: self.max.max(value) }
    }
}
