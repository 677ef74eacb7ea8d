//! A second-order Markov chain over the five fingers, and the forward-backward algorithm on it.
//!
//! The chain's state is the pair of the last two fingers. Throughout, `a`, `b` and `c` are the finger
//! indices of three notes in a row, and `c` is the current note's.

use crate::fingering::look_ahead::LookAheadWindow;
use crate::piano::Finger;

/// A weight for each pair of fingers, indexed by the earlier finger first.
pub type Pairs = [[f32; 5]; 5];
/// The probabilities of the last two fingers, given the notes so far.
pub type Belief = Pairs;

/// All 25 pairs are equally probable.
pub const UNIFORM: Pairs = [[0.04; 5]; 5];

/// The number of a finger network's outputs: the four blocks below, and padding.
pub const OUTPUTS: usize = 64;
/// The first of 25 scores for a finger after the previous one, at `5 * b + c`.
pub const ADJACENT_SCORES: usize = 0;
/// The first of 25 scores for a finger after the one two notes before, at `5 * a + c`.
pub const SKIP_SCORES: usize = 25;
/// The first of 5 scores for a finger by itself.
pub const UNARY_SCORES: usize = 50;
/// The first of 5 regrets that are expected of each finger, where the next notes are not known. The chain ignores them.
pub const REGRETS: usize = 55;
/// Scores are clamped to this many nats either way, so that no path's weight underflows or overflows.
const MAX_SCORE: f32 = 14.0;

/// Over what the chain's weights are scaled to add up to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Normalisation {
    /// Over whole paths, as in a conditional random field. A note far ahead can then decide this one.
    Global,
    /// Over each note's five fingers. The forward pass alone then gives true probabilities, although
    /// the future is missing.
    Local,
}

impl Normalisation {
    /// Global with the whole piece known, and local live.
    pub fn for_window(window: LookAheadWindow) -> Self {
        if window.is_whole_piece() { Self::Global } else { Self::Local }
    }
}

/// One note's weight for each finger after each pair of fingers, stored as three factors.
#[derive(Clone, Copy, Debug)]
pub struct Transition {
    /// Indexed by `[b][c]`. It includes the unary scores.
    adjacent: Pairs,
    /// Indexed by `[a][c]`.
    skip: Pairs,
    /// Indexed by `[a][b]`. It is 1 unless the normalisation is local.
    scale: Pairs,
}

impl Transition {
    /// `scores` are a finger network's outputs. A score that is NaN counts as 0.
    pub fn new(scores: &[f32], normalisation: Normalisation) -> Self {
        let weight = |score: f32| if score.is_nan() { 1.0 } else { score.clamp(-MAX_SCORE, MAX_SCORE).exp() };
        let adjacent = pairs(|b, c| weight(scores[ADJACENT_SCORES + 5 * b + c] + scores[UNARY_SCORES + c]));
        let skip = pairs(|a, c| weight(scores[SKIP_SCORES + 5 * a + c]));
        let total = |a: usize, b: usize| (0..5).map(|c| adjacent[b][c] * skip[a][c]).sum::<f32>();
        let scale = pairs(|a, b| if normalisation == Normalisation::Local { 1.0 / total(a, b) } else { 1.0 });
        Self { adjacent, skip, scale }
    }

    #[inline]
    pub fn weight(&self, a: usize, b: usize, c: usize) -> f32 {
        self.scale[a][b] * self.skip[a][c] * self.adjacent[b][c]
    }

    /// Turns weights of `[a][b]` into weights of `[b][c]`.
    pub fn propagate_forward(&self, before: &Pairs) -> Pairs {
        pairs(|b, c| (0..5).map(|a| before[a][b] * self.weight(a, b, c)).sum())
    }

    /// Turns weights of `[b][c]` into weights of `[a][b]`.
    pub fn propagate_backward(&self, after: &Pairs) -> Pairs {
        pairs(|a, b| (0..5).map(|c| after[b][c] * self.weight(a, b, c)).sum())
    }
}

/// Builds a table from the `value` of each earlier and later finger.
#[inline]
pub fn pairs(mut value: impl FnMut(usize, usize) -> f32) -> Pairs {
    std::array::from_fn(|row| std::array::from_fn(|column| value(row, column)))
}

pub fn total(weights: &Pairs) -> f32 {
    weights.as_flattened().iter().sum()
}

/// The weight of each later finger, summed over the earlier one.
pub fn marginal(weights: &Pairs) -> [f32; 5] {
    std::array::from_fn(|c| weights.iter().map(|row| row[c]).sum())
}

/// Scales the weights to a sum of 1.
fn normalised(weights: &Pairs) -> Pairs {
    /// Without a minimum, given fingers that contradict each other would leave no path at all.
    const MIN_PROBABILITY: f32 = 1e-12;
    let scale = 1.0 / total(weights).max(f32::MIN_POSITIVE);
    pairs(|b, c| (weights[b][c] * scale).max(MIN_PROBABILITY))
}

/// Sets the pairs that do not end in `finger` to zero, if a finger is given.
pub fn ending_in(weights: &Pairs, finger: Option<Finger>) -> Pairs {
    pairs(|b, c| if finger.is_none_or(|finger| finger.index() == c) { weights[b][c] } else { 0.0 })
}

/// The forward pass: `start`, and then the belief after each note. `given` has each note's known finger.
pub fn forward(start: &Belief, transitions: &[Transition], given: &[Option<Finger>]) -> Vec<Belief> {
    let mut beliefs = Vec::with_capacity(transitions.len() + 1);
    beliefs.push(*start);
    for (index, (transition, &finger)) in transitions.iter().zip(given).enumerate() {
        beliefs.push(normalised(&ending_in(&transition.propagate_forward(&beliefs[index]), finger)));
    }
    beliefs
}

/// The backward pass: a message for each belief of [`forward`], which says how well the remaining notes
/// continue from each pair of fingers.
pub fn backward(transitions: &[Transition], given: &[Option<Finger>]) -> Vec<Pairs> {
    let mut messages = vec![UNIFORM; transitions.len() + 1];
    for (index, (transition, &finger)) in transitions.iter().zip(given).enumerate().rev() {
        messages[index] = normalised(&transition.propagate_backward(&ending_in(&messages[index + 1], finger)));
    }
    messages
}

/// The probability of each pair given all notes, from a belief and its backward message.
pub fn posterior(belief: &Belief, message: &Pairs) -> Pairs {
    normalised(&pairs(|b, c| belief[b][c] * message[b][c]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_passes_agree_with_summing_over_every_path() {
        let mut rng = fastrand::Rng::with_seed(1);
        let transitions = [(); 3].map(|()| Transition::new(&[(); 55].map(|()| 3.0 * rng.f32()), Normalisation::Global));
        let given = [None, None, Some(Finger::Ring)];
        let mut sums = [0.0; 5];
        for path in 0..5_usize.pow(4) {
            let f = [path % 5, path / 5 % 5, path / 25 % 5, path / 125, 3];
            sums[f[2]] += (0..3).map(|i| transitions[i].weight(f[i], f[i + 1], f[i + 2])).product::<f32>();
        }
        let beliefs = forward(&UNIFORM, &transitions, &given);
        let messages = backward(&transitions, &given);
        for (found, sum) in marginal(&posterior(&beliefs[1], &messages[1])).iter().zip(sums) {
            assert!((found - sum / sums.iter().sum::<f32>()).abs() < 1e-4);
        }
    }
}
