//! A network's input: a short list of the few inputs that are not zero.
//!
//! Inputs come in blocks. Each call lays one block after the last, and takes the same room whether
//! or not it has anything to say, so the order of the calls is the layout. A model file is tied to
//! that layout: a new model format may append blocks, and never changes the others.

/// An input's index and value.
pub type Input = (u32, f32);

/// Times between notes, on a scale that is about logarithmic.
pub const GAP_KNOTS_S: [f32; 7] = [0.0, 0.07, 0.13, 0.22, 0.4, 0.8, 2.0];
const HORIZON_KNOTS_S: [f32; 4] = [0.03, 0.2, 0.5, 1.0];
/// Live, a list is made for every chord, and growing it step by step would show in the time.
const USUAL_INPUTS: usize = 256;

#[derive(Clone, Debug)]
pub struct Features {
    pub inputs: Vec<Input>,
    next: u32,
}

impl Default for Features {
    fn default() -> Self {
        Self { inputs: Vec::with_capacity(USUAL_INPUTS), next: 0 }
    }
}

impl Features {
    /// Empties the list; the next block begins at `index`.
    pub fn restart(&mut self, index: usize) {
        self.inputs.clear();
        self.next = index as u32;
    }

    /// Keeps the list; the next block begins at `index`.
    pub fn continue_at(&mut self, index: usize) {
        self.next = index as u32;
    }

    /// The index after the last block.
    pub fn end(&self) -> usize {
        self.next as usize
    }

    /// One of `count` classes, or none. Classes beyond the last count as the last.
    #[inline]
    pub fn class(&mut self, count: usize, class: Option<usize>) {
        if let Some(class) = class {
            self.inputs.push((self.next + class.min(count - 1) as u32, 1.0));
        }
        self.next += count as u32;
    }

    #[inline]
    pub fn flag(&mut self, on: bool) {
        self.class(1, on.then_some(0));
    }

    /// A whole number from `-most` to `most`, each its own class.
    #[inline]
    pub fn signed(&mut self, most: i32, value: Option<i32>) {
        self.class(2 * most as usize + 1, value.map(|v| (v.max(-most) + most) as usize));
    }

    /// A quantity, shared between the two knots around it, so that near values look alike.
    #[inline]
    pub fn soft<const N: usize>(&mut self, knots: &[f32; N], value: Option<f32>) {
        if let Some(value) = value {
            let below = knots[1..N - 1].iter().filter(|&&knot| knot <= value).count();
            let share = ((value - knots[below]) / (knots[below + 1] - knots[below])).clamp(0.0, 1.0);
            self.unless_zero(below, 1.0 - share);
            self.unless_zero(below + 1, share);
        }
        self.next += N as u32;
    }

    #[inline]
    pub fn values(&mut self, values: &[f32]) {
        values.iter().enumerate().for_each(|(place, &value)| self.unless_zero(place, value));
        self.next += values.len() as u32;
    }

    /// Adds an input and takes it back, since a branch here would often be guessed wrong.
    #[inline(always)]
    fn unless_zero(&mut self, place: usize, value: f32) {
        let kept = self.inputs.len() + usize::from(value.abs() > 0.0);
        self.inputs.push((self.next + place as u32, value));
        self.inputs.truncate(kept);
    }

    /// How far ahead the note can see, which tells the network what silence there means.
    pub fn horizon(&mut self, horizon_s: f64) {
        self.flag(horizon_s.is_infinite());
        self.soft(&HORIZON_KNOTS_S, horizon_s.is_finite().then_some(horizon_s as f32));
    }
}
