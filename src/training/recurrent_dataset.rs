//! Training examples for the recurrent hand network, and backpropagation through time.

use super::augment;
use super::backprop::{Activations, Backprop};
use super::dataset::Dataset;
use super::hand_dataset::{HandDataset, HandExcerpt, loss_gradient};
use crate::fingering::features::{Features, SparseInput};
use crate::fingering::hands::encode_nearest;
use crate::fingering::hands::recurrent::{
    CELLS, HEAD, READER, READING_UNITS, STATE_UNITS, State, gate, join_inputs, squash,
};
use crate::fingering::network::relu;
use crate::fingering::strike::Strike;

const EXCERPTS_PER_BATCH: usize = 12;
/// This many notes lead up to those that count, and give the state a start.
const NOTES_BEFORE: usize = 12;

/// The same excerpts as the other hand network has, with a loss on every note.
pub struct RecurrentDataset<'a>(pub &'a HandDataset);

/// One note of an excerpt on its way through the network.
#[derive(Clone, Default)]
struct Pass {
    reader: Activations,
    reading: Vec<SparseInput>,
    /// For each direction, the cell's inputs and sums, and its state before and after the note.
    cells: [(Activations, Vec<f32>, [State; 2]); 2],
    /// The loss's derivative in each input of the head.
    deltas: Vec<f32>,
}

impl Dataset for RecurrentDataset<'_> {
    const DROPOUT: &'static [f32] = &[0.08, 0.0, 0.0, 0.1];

    fn run_batch(&self, backprop: &mut Backprop, _progress: f32) {
        let (mut features, mut inputs, mut head): (Features, _, _) = Default::default();
        let mut all_passes: Vec<Pass> = Vec::new();
        for _ in 0..EXCERPTS_PER_BATCH {
            let HandExcerpt { notes, notes_before, orientation } =
                self.0.random_excerpt(NOTES_BEFORE, &mut backprop.rng);
            let (strikes, window) = (Strike::sequence(&notes), augment::random_window(&mut backprop.rng));
            all_passes.resize(all_passes.len().max(strikes.len()), Pass::default());
            let passes = &mut all_passes[..strikes.len()];
            let directions = 1 + usize::from(window.is_whole_piece());
            let in_order = |direction: usize, step: usize| if direction == 0 { step } else { strikes.len() - 1 - step };
            for (index, pass) in passes.iter_mut().enumerate() {
                encode_nearest(&strikes, index, window, orientation, &mut features);
                relu(backprop.forward(READER, &features.inputs, &mut pass.reader), &mut pass.reading);
            }
            for (direction, layers) in CELLS.iter().enumerate().take(directions) {
                let mut state = State::default();
                for step in 0..passes.len() {
                    let Pass { reading, cells, .. } = &mut passes[in_order(direction, step)];
                    let (activations, sums, states) = &mut cells[direction];
                    join_inputs(reading, [&state], &mut inputs);
                    backprop.forward(layers.clone(), &inputs, activations).clone_into(sums);
                    *states = [state, state.after(sums)];
                    state = states[1];
                }
            }
            for (index, (pass, strike)) in passes.iter_mut().zip(&strikes).enumerate() {
                pass.deltas.clear();
                join_inputs(&pass.reading, pass.cells[..directions].iter().map(|cell| &cell.2[1]), &mut inputs);
                let is_counted = index >= notes_before || notes_before < NOTES_BEFORE;
                if is_counted
                    && let Some(gradient) = loss_gradient(backprop.forward(HEAD, &inputs, &mut head)[0], strike)
                {
                    pass.deltas.extend_from_slice(backprop.backward(HEAD, &head, &gradient));
                }
                pass.deltas.resize(READING_UNITS + 2 * STATE_UNITS, 0.0);
            }
            for direction in 0..directions {
                (0..passes.len()).rev().fold([0.0; STATE_UNITS], |later, step| {
                    passes[in_order(direction, step)].back_through_cell(direction, later, backprop)
                });
            }
            for pass in passes {
                backprop.backward(READER, &pass.reader, &pass.deltas[..READING_UNITS]);
            }
        }
    }
}

impl Pass {
    /// Turns the derivative in the state after this note, as the `later` notes see it, into that in the state before.
    fn back_through_cell(
        &mut self,
        direction: usize,
        later: [f32; STATE_UNITS],
        backprop: &mut Backprop,
    ) -> [f32; STATE_UNITS] {
        /// Keeps a derivative that has died away from becoming denormal, which is very slow.
        const MIN_DELTA: f32 = 1e-5;
        let (activations, sums, [before, _]) = &self.cells[direction];
        let from_head = &self.deltas[READING_UNITS + direction * STATE_UNITS..][..STATE_UNITS];
        let slope = |squashed: f32| (1.0 - squashed * squashed).max(0.0).sqrt().powi(3);
        let (mut gradient, mut kept) = ([0.0; 2 * STATE_UNITS], [0.0; STATE_UNITS]);
        for unit in 0..STATE_UNITS {
            let (gate, value) = (gate(sums[unit]), squash(sums[STATE_UNITS + unit]));
            let delta = later[unit] + from_head[unit];
            gradient[unit] = delta * (value - before.0[unit]) * 0.5 * slope(2.0 * gate - 1.0);
            gradient[STATE_UNITS + unit] = delta * gate * slope(value);
            kept[unit] = delta * (1.0 - gate);
        }
        if kept.iter().chain(&gradient).all(|delta| delta.abs() < MIN_DELTA) {
            return [0.0; STATE_UNITS];
        }
        let (to_reading, to_state) =
            backprop.backward(CELLS[direction].clone(), activations, &gradient).split_at(READING_UNITS);
        self.deltas.iter_mut().zip(to_reading).for_each(|(sum, delta)| *sum += delta);
        std::array::from_fn(|unit| kept[unit] + to_state[unit])
    }
}
