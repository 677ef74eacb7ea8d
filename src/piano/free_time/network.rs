//! A recurrent network that says how likely each metre, place in the bar and tempo is for each chord.
//! `xtask/beats/train.py` makes its weights, and has the same layers.

use std::ops::Range;
use std::sync::LazyLock;

use multiversion::multiversion;

use super::onsets::{INPUTS, Onset, inputs};
use crate::parallel;
use crate::piano::signature::Metre;

/// The ticks of a beat.
pub const TICKS: usize = 12;
/// The metres that it knows.
pub const METRES: [Metre; 6] = [
    Metre { count: 2, unit: 4 },
    Metre { count: 3, unit: 4 },
    Metre { count: 4, unit: 4 },
    Metre { count: 6, unit: 8 },
    Metre { count: 9, unit: 8 },
    Metre { count: 12, unit: 8 },
];
/// Each metre has an output for each tick of its bar, and a last one for a chord that is on no tick.
const FIRST_PLACES: [usize; METRES.len() + 1] = [0, 25, 62, 111, 136, 173, 222];
const PLACES: usize = FIRST_PLACES[METRES.len()];
/// Each also has outputs for this many tempos, which are this step apart as logarithms.
pub const TEMPOS: usize = 20;
const TEMPO_STEP: f64 = 0.15;
const MIN_BEAT_S: f64 = 0.22;
const OUTPUTS: usize = PLACES + TEMPOS * METRES.len();

/// The size of the state in each direction, and the number of layers.
const WIDTH: usize = 80;
const LAYERS: usize = 3;
/// It reads this many chords at a time, with this many more on each side, which is about what it was trained on.
const WINDOW: usize = 192;
const MARGIN: usize = 40;
/// Weights are stored as whole numbers of this, and costs as whole numbers of that.
const WEIGHT_UNIT: f32 = 1.0 / 4096.0;
const COST_UNIT: f32 = 0.1;

/// What the network makes of one chord. Costs are negative logarithms of probabilities, and a `metre` is an index of
/// [`METRES`].
pub struct Costs {
    of_metres: [u8; METRES.len()],
    /// Each is the cost once its metre is known.
    outputs: [u8; OUTPUTS],
}

impl Costs {
    fn of(outputs: &[f32]) -> Self {
        let code = |cost: f32| (cost / COST_UNIT + 0.5) as u8;
        let mut costs = Self { of_metres: [0; METRES.len()], outputs: [0; OUTPUTS] };
        let all = log_sum(&outputs[..PLACES]);
        for metre in 0..METRES.len() {
            let places = FIRST_PLACES[metre]..FIRST_PLACES[metre + 1];
            costs.of_metres[metre] = code(all - log_sum(&outputs[places.clone()]));
            for group in [places, PLACES + TEMPOS * metre..PLACES + TEMPOS * (metre + 1)] {
                let sum = log_sum(&outputs[group.clone()]);
                group.for_each(|index| costs.outputs[index] = code(sum - outputs[index]));
            }
        }
        costs
    }

    pub fn of_metre(&self, metre: usize) -> f64 {
        cost(self.of_metres[metre])
    }

    /// The cost of a tick of the bar, or of being on none.
    pub fn of_place(&self, metre: usize, tick: Option<usize>) -> f64 {
        cost(self.outputs[tick.map_or(FIRST_PLACES[metre + 1] - 1, |tick| FIRST_PLACES[metre] + tick)])
    }

    /// The likeliest of the [tempos](tempo_of).
    pub fn tempo(&self, metre: usize) -> f64 {
        tempo_of((0..TEMPOS).min_by_key(|bin| self.outputs[PLACES + TEMPOS * metre + bin]).unwrap_or(0))
    }

    /// `tempo` is the logarithm of the beat's seconds.
    pub fn of_tempo(&self, metre: usize, tempo: f64) -> f64 {
        let bin = ((tempo - tempo_of(0)) * (1.0 / TEMPO_STEP) + 0.5) as usize;
        cost(self.outputs[PLACES + TEMPOS * metre + bin.min(TEMPOS - 1)])
    }
}

/// The logarithm of the beat's seconds at one of the [`TEMPOS`].
pub fn tempo_of(bin: usize) -> f64 {
    MIN_BEAT_S.ln() + TEMPO_STEP * bin as f64
}

fn cost(code: u8) -> f64 {
    f64::from(COST_UNIT) * f64::from(code)
}

fn log_sum(logarithms: &[f32]) -> f32 {
    let most = logarithms.iter().copied().fold(f32::MIN, f32::max);
    most + logarithms.iter().map(|logarithm| exp(logarithm - most)).sum::<f32>().ln()
}

/// The costs of each of `onsets`.
pub fn costs(onsets: &[Onset]) -> Vec<Costs> {
    static NETWORK: LazyLock<Network> = LazyLock::new(Network::built_in);
    let of_window = |start: usize| {
        let read = start.saturating_sub(MARGIN)..onsets.len().min(start + WINDOW + MARGIN);
        let states = NETWORK.states(&inputs(&onsets[read.clone()]));
        let outputs = NETWORK.last.apply(&states[2 * WIDTH * (start - read.start)..]);
        outputs.chunks(OUTPUTS).take(WINDOW).map(Costs::of).collect::<Vec<_>>()
    };
    let within = |span: Range<usize>| span.step_by(WINDOW).flat_map(of_window).collect::<Vec<_>>();
    let half = onsets.len().div_ceil(WINDOW) / 2 * WINDOW;
    let (mut costs, later) = parallel::join(half, || within(0..half), || within(half..onsets.len()));
    costs.extend(later);
    costs
}

struct Network {
    first: Linear,
    /// Each layer reads forwards and backwards, and adds to what it has read.
    layers: [[Lstm; 2]; LAYERS],
    last: Linear,
}

impl Network {
    /// The file has the parameters in PyTorch's order.
    fn built_in() -> Self {
        let (pairs, _) = include_bytes!("../../../assets/beats.model").as_chunks();
        let mut weights = pairs.iter().map(|&pair| WEIGHT_UNIT * f32::from(i16::from_le_bytes(pair)));
        let mut take = |count: usize| weights.by_ref().take(count).collect::<Vec<f32>>();
        let first = Linear::new(&take(INPUTS * 2 * WIDTH), take(2 * WIDTH));
        let mut lstm = || {
            let [of_input, of_state] = [2 * WIDTH, WIDTH].map(|inputs| take(inputs * 4 * WIDTH));
            Lstm {
                of_input: Linear::new(&of_input, take(4 * WIDTH)),
                of_state: Linear::new(&of_state, take(4 * WIDTH)),
            }
        };
        let layers = std::array::from_fn(|_| [lstm(), lstm()]);
        Self { first, layers, last: Linear::new(&take(2 * WIDTH * OUTPUTS), take(OUTPUTS)) }
    }

    fn states(&self, inputs: &[f32]) -> Vec<f32> {
        let mut states: Vec<f32> = self.first.apply(inputs).into_iter().map(|sum| sum.max(0.0)).collect();
        for [forwards, backwards] in &self.layers {
            let [ahead, back] = [forwards, backwards].map(|lstm| lstm.of_input.apply(&states));
            forwards.read(ahead.chunks(4 * WIDTH).zip(states.chunks_mut(WIDTH).step_by(2)));
            backwards.read(back.chunks(4 * WIDTH).rev().zip(states.chunks_mut(WIDTH).rev().step_by(2)));
        }
        states
    }
}

/// A long short-term memory. Each product has the input gates, the forget gates, the new cells and the output gates.
struct Lstm {
    of_input: Linear,
    of_state: Linear,
}

impl Lstm {
    /// Reads the products of its inputs in turn, and adds its state after each to the sums that come with it.
    fn read<'a>(&self, steps: impl Iterator<Item = (&'a [f32], &'a mut [f32])>) {
        let (mut state, mut cells) = ([0.0; WIDTH], [0.0; WIDTH]);
        for (new, sums) in steps {
            remember(new, &self.of_state.apply(&state), &mut cells, &mut state);
            sums.iter_mut().zip(state).for_each(|(sum, unit)| *sum += unit);
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn remember(new: &[f32], old: &[f32], cells: &mut [f32; WIDTH], state: &mut [f32; WIDTH]) {
    let (new, old) = (&new[..4 * WIDTH], &old[..4 * WIDTH]);
    for index in 0..WIDTH {
        let [input, forget, cell, output] = [index, WIDTH + index, 2 * WIDTH + index, 3 * WIDTH + index];
        let added = sigmoid(new[input] + old[input]) * tanh(new[cell] + old[cell]);
        cells[index] = sigmoid(new[forget] + old[forget]) * cells[index] + added;
        state[index] = sigmoid(new[output] + old[output]) * tanh(cells[index]);
    }
}

#[inline(always)]
fn sigmoid(sum: f32) -> f32 {
    1.0 / (1.0 + exp(-sum))
}

#[inline(always)]
fn tanh(sum: f32) -> f32 {
    2.0 * sigmoid(2.0 * sum) - 1.0
}

/// The exponential to four figures, as the 256th power of its own root. Unlike the system's, it compiles to vector instructions.
#[inline(always)]
fn exp(power: f32) -> f32 {
    let small = power.clamp(-20.0, 20.0) / 256.0;
    (0..8).fold(1.0 + small * (1.0 + small * (0.5 + small / 6.0)), |root, _| root * root)
}

/// A dense layer. It sums this many outputs at a time, which stay in registers.
const GROUP: usize = 80;

struct Linear {
    /// For each group of outputs, a row for each input.
    weights: Vec<[f32; GROUP]>,
    biases: Vec<f32>,
}

impl Linear {
    /// `weights` has a row for each output.
    fn new(weights: &[f32], biases: Vec<f32>) -> Self {
        let inputs = weights.len() / biases.len();
        let row = |group: &[f32], input: usize| {
            std::array::from_fn(|output| *group.get(output * inputs + input).unwrap_or(&0.0))
        };
        let rows = weights.chunks(GROUP * inputs).flat_map(|group| (0..inputs).map(move |input| row(group, input)));
        Self { weights: rows.collect(), biases }
    }

    /// The outputs for each of some vectors of `inputs`. A group's weights stay in the nearest cache meanwhile.
    fn apply(&self, inputs: &[f32]) -> Vec<f32> {
        let outputs = self.biases.len();
        let size = self.weights.len() / outputs.div_ceil(GROUP);
        let mut sums = self.biases.repeat(inputs.len() / size);
        for (group, rows) in self.weights.chunks(size).enumerate() {
            for (start, rows) in (0..).step_by(GROUP).zip(rows.chunks(GROUP)) {
                for (inputs, sums) in inputs.chunks(size).zip(sums.chunks_mut(outputs)) {
                    add_rows(rows, &inputs[start..], &mut sums[GROUP * group..]);
                }
            }
        }
        sums
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_rows(rows: &[[f32; GROUP]], factors: &[f32], sums: &mut [f32]) {
    let mut own = [0.0; GROUP];
    for (row, factor) in rows.iter().zip(factors) {
        for output in 0..GROUP {
            own[output] += factor * row[output];
        }
    }
    sums.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
}
