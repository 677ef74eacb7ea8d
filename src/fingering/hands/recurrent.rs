//! A recurrent network for the hands, which carries a state along from note to note.
//!
//! A first layer reads each note. One cell runs over those readings forwards and, with the whole piece known, another
//! backwards. Two more layers turn a note's reading and both states into the log odds of the right hand. A cell has
//! one gate, which mixes its old state with a new one.

use std::ops::Range;

use super::inputs::{Orientation, encode_nearest, nearest_input_count};
use crate::fingering::features::{Features, SparseInput};
use crate::fingering::network::{self, LANES, QuantisedLayer, Scratch};
use crate::fingering::scorer::Excerpt;
use crate::parallel;

pub const READING_UNITS: usize = 96;
pub const STATE_UNITS: usize = 64;
const HEAD_UNITS: usize = 64;
/// The layers of each part.
pub const READER: Range<usize> = 0..1;
pub const CELLS: [Range<usize>; 2] = [1..2, 2..3];
pub const HEAD: Range<usize> = 3..5;

/// What a cell remembers. It begins at 0.
#[derive(Clone, Copy)]
pub struct State(pub [f32; STATE_UNITS]);

impl Default for State {
    fn default() -> Self {
        Self([0.0; _])
    }
}

impl State {
    /// The state that follows from a cell's `sums`: first the gates', then those of the new values.
    pub fn after(&self, sums: &[f32]) -> Self {
        let (gates, values) = sums[..2 * STATE_UNITS].split_at(STATE_UNITS);
        let mut next = *self;
        for ((unit, &opening), &value) in next.0.iter_mut().zip(gates).zip(values) {
            *unit += gate(opening) * (squash(value) - *unit);
        }
        next
    }
}

/// Like tanh, but quicker, and the same on every machine.
#[inline]
pub fn squash(sum: f32) -> f32 {
    sum / (1.0 + sum * sum).sqrt()
}

/// How much of a unit is replaced, from 0 to 1. It begins low, so that training starts with a long memory.
#[inline]
pub fn gate(sum: f32) -> f32 {
    0.5 + 0.5 * squash(sum - 0.7)
}

/// The inputs and the width of each layer.
pub fn shapes() -> [[usize; 2]; 5] {
    let cell = [READING_UNITS + STATE_UNITS, 2 * STATE_UNITS];
    [
        [nearest_input_count(), READING_UNITS],
        cell,
        cell,
        [READING_UNITS + 2 * STATE_UNITS, HEAD_UNITS],
        [HEAD_UNITS, LANES],
    ]
}

/// Sets `inputs` to a note's `reading` and some `states` after it.
pub fn join_inputs<'a>(
    reading: &[SparseInput],
    states: impl IntoIterator<Item = &'a State>,
    inputs: &mut Vec<SparseInput>,
) {
    inputs.clear();
    inputs.extend_from_slice(reading);
    for (first, state) in (READING_UNITS as u32..).step_by(STATE_UNITS).zip(states) {
        inputs.extend(
            state.0.iter().zip(first..first + STATE_UNITS as u32).map(|(&value, index)| SparseInput { index, value }),
        );
    }
}

/// The log odds of the right hand for each pending note, and the forward state after each. The past has left `start`.
pub fn run(layers: &[QuantisedLayer], excerpt: &Excerpt, start: State) -> (Vec<f32>, Vec<State>) {
    let count = excerpt.pending().len();
    let readings = parallel::map(count, |(features, scratch, active): &mut (Features, Scratch, Vec<_>), index| {
        encode_nearest(&excerpt.strikes, excerpt.first_pending + index, excerpt.window, Orientation::Normal, features);
        network::relu(network::run(&layers[READER], &features.inputs, scratch), active);
        active.clone()
    });
    let pass = |cell: usize, mut state: State, readings: &mut dyn Iterator<Item = &Vec<SparseInput>>| {
        let (mut inputs, mut scratch) = Default::default();
        let step = |reading: &Vec<SparseInput>| {
            join_inputs(reading, [&state], &mut inputs);
            state = state.after(network::run(&layers[CELLS[cell].clone()], &inputs, &mut scratch));
            state
        };
        readings.map(step).collect::<Vec<State>>()
    };
    let known_ahead = if excerpt.window.is_whole_piece() { count } else { 0 };
    let backwards = || pass(1, State::default(), &mut readings[..known_ahead].iter().rev());
    let (backwards, forwards) = parallel::join(known_ahead, backwards, || pass(0, start, &mut readings.iter()));
    let odds = parallel::map(count, |(inputs, scratch): &mut (Vec<_>, Scratch), index| {
        join_inputs(&readings[index], [&forwards[index]].into_iter().chain(backwards.get(count - 1 - index)), inputs);
        network::run(&layers[HEAD], inputs, scratch)[0]
    });
    (odds, forwards)
}
