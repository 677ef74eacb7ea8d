//! The finger networks' loss, and its gradient in their scores.
//!
//! The loss is a weighted sum of two negative log likelihoods:
//!
//! - The *joint* loss is that of all labels together, with the unlabelled notes unknown. It teaches which
//!   fingers go together.
//! - The *marginal* loss is that of each label by itself, with no other label seen. That is the task
//!   when a piece is fingered.
//!
//! As in the chain, `a`, `b` and `c` are the finger indices of three notes in a row.

use std::array::from_fn;

use crate::fingering::fingers::OUTPUTS;
use crate::fingering::fingers::chain::{
    self, ADJACENT_SCORES, Normalisation, Pairs, SKIP_SCORES, Transition, UNARY_SCORES, UNIFORM,
};
use crate::piano::Finger;

/// The marginal loss's share of the whole.
const MARGINAL_SHARE: f32 = 0.4;

/// A probability for each choice of fingers on three notes in a row, indexed by `[a][b][c]`.
type Triples = [[[f32; 5]; 5]; 5];

/// For each note, the loss's derivative in each of its scores. `normalisation` must be the one with
/// which the `transitions` were made.
pub fn gradients(
    transitions: &[Transition],
    labels: &[Option<Finger>],
    normalisation: Normalisation,
) -> Vec<[f32; OUTPUTS]> {
    let no_labels = vec![None; transitions.len()];
    let beliefs = chain::forward(&UNIFORM, transitions, &no_labels);
    let messages = chain::backward(transitions, &no_labels);
    let labelled_beliefs = chain::forward(&UNIFORM, transitions, labels);
    let labelled_messages = chain::backward(transitions, labels);

    // The joint loss's derivative in a score is how often all paths use that score, less how often the
    // paths that agree with the labels do. The marginal loss's is minus the covariance of that use with a
    // path's total reward. For each pair of fingers, the total is split into the expected reward of the
    // notes before and that of the notes after.
    let reward = |i: usize| label_reward(labels[i], &chain::posterior(&beliefs[i + 1], &messages[i + 1]));
    let rewards: Vec<[f32; 5]> = (0..transitions.len()).map(reward).collect();
    let mut future_rewards = vec![[[0.0; 5]; 5]; transitions.len() + 1];
    for (i, transition) in transitions.iter().enumerate().rev() {
        let weighted = chain::pairs(|b, c| messages[i + 1][b][c] * (rewards[i][c] + future_rewards[i + 1][b][c]));
        future_rewards[i] =
            divide(&transition.propagate_backward(&weighted), &transition.propagate_backward(&messages[i + 1]));
    }

    let mut past_reward: Pairs = [[0.0; 5]; 5];
    let mut gradients = Vec::with_capacity(transitions.len());
    for (i, transition) in transitions.iter().enumerate() {
        let all = triples(&beliefs[i], transition, &messages[i + 1]);
        let labelled =
            triples(&labelled_beliefs[i], transition, &chain::ending_in(&labelled_messages[i + 1], labels[i]));
        gradients.push(in_scores(transition, normalisation, |a, b, c| {
            let reward = past_reward[a][b] + rewards[i][c] + future_rewards[i + 1][b][c];
            (1.0 - MARGINAL_SHARE) * (all[a][b][c] - labelled[a][b][c]) - MARGINAL_SHARE * all[a][b][c] * reward
        }));

        let weighted = chain::pairs(|a, b| beliefs[i][a][b] * past_reward[a][b]);
        let carried = divide(&transition.propagate_forward(&weighted), &transition.propagate_forward(&beliefs[i]));
        past_reward = chain::pairs(|b, c| carried[b][c] + rewards[i][c]);
    }
    gradients
}

/// The same for the cross entropy of a pupil's paths against its teachers', which needs no labels.
pub fn imitation_gradients(
    pupil: &[Transition],
    teachers: &[Transition],
    normalisation: Normalisation,
) -> Vec<[f32; OUTPUTS]> {
    let no_labels = vec![None; pupil.len()];
    let [own, taught] = [pupil, teachers].map(|transitions| {
        let (beliefs, messages) =
            (chain::forward(&UNIFORM, transitions, &no_labels), chain::backward(transitions, &no_labels));
        (0..pupil.len()).map(|i| triples(&beliefs[i], &transitions[i], &messages[i + 1])).collect::<Vec<_>>()
    });
    (0..pupil.len())
        .map(|i| in_scores(&pupil[i], normalisation, |a, b, c| own[i][a][b][c] - taught[i][a][b][c]))
        .collect()
}

/// Turns the `derivative` in the log weight of each three fingers into that in each score.
fn in_scores(
    transition: &Transition,
    normalisation: Normalisation,
    derivative: impl Fn(usize, usize, usize) -> f32,
) -> [f32; OUTPUTS] {
    let mut gradient = [0.0; OUTPUTS];
    for (a, b) in (0..25).map(|pair| (pair / 5, pair % 5)) {
        let mut derivatives: [f32; 5] = from_fn(|c| derivative(a, b, c));
        if normalisation == Normalisation::Local {
            // The chain rule through the softmax over `c`.
            let total: f32 = derivatives.iter().sum();
            derivatives = from_fn(|c| derivatives[c] - total * transition.weight(a, b, c));
        }
        for (c, derivative) in derivatives.into_iter().enumerate() {
            gradient[ADJACENT_SCORES + 5 * b + c] += derivative;
            gradient[SKIP_SCORES + 5 * a + c] += derivative;
            gradient[UNARY_SCORES + c] += derivative;
        }
    }
    gradient
}

/// The reward for each finger on one note. Meeting the `label` earns one over its probability, and the
/// mean reward is subtracted.
fn label_reward(label: Option<Finger>, posterior: &Pairs) -> [f32; 5] {
    let Some(label) = label else { return [0.0; 5] };
    let probability = chain::marginal(posterior)[label.index()];
    from_fn(|c| (f32::from(label.index() == c) - probability) / (probability + 1e-4))
}

fn divide(numerators: &Pairs, denominators: &Pairs) -> Pairs {
    chain::pairs(|b, c| numerators[b][c] / denominators[b][c].max(1e-35))
}

/// The probabilities at one note, from the belief `before` it and the backward message `after` it.
fn triples(before: &Pairs, transition: &Transition, after: &Pairs) -> Triples {
    let weights: Triples = from_fn(|a| chain::pairs(|b, c| before[a][b] * transition.weight(a, b, c) * after[b][c]));
    let scale = 1.0 / weights.iter().map(chain::total).sum::<f32>().max(f32::MIN_POSITIVE);
    weights.map(|pairs| pairs.map(|row| row.map(|weight| weight * scale)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The loss of three notes, computed by listing every path.
    fn loss(scores: &[[f32; OUTPUTS]; 3], labels: &[Option<Finger>; 3], normalisation: Normalisation) -> f64 {
        let transitions = scores.map(|scores| Transition::new(&scores, normalisation));
        let total_weight = |is_seen: &dyn Fn(usize) -> bool| -> f64 {
            let paths = (0..5_usize.pow(5)).map(|path| from_fn::<_, 5, _>(|i| path / 5_usize.pow(i as u32) % 5));
            let agrees =
                |f: &[usize; 5]| (0..3).all(|i| !is_seen(i) || labels[i].is_none_or(|l| l.index() == f[i + 2]));
            let weight = |f: [usize; 5]| {
                (0..3).map(|i| f64::from(transitions[i].weight(f[i], f[i + 1], f[i + 2]))).product::<f64>()
            };
            paths.filter(agrees).map(weight).sum()
        };
        let loss_of = |is_seen: &dyn Fn(usize) -> bool| -(total_weight(is_seen) / total_weight(&|_| false)).ln();
        let joint = loss_of(&|_| true);
        let marginal: f64 = (0..3).map(|only| loss_of(&|i| i == only)).sum();
        f64::from(1.0 - MARGINAL_SHARE) * joint + f64::from(MARGINAL_SHARE) * marginal
    }

    #[test]
    fn the_gradients_match_finite_differences() {
        let mut rng = fastrand::Rng::with_seed(3);
        let scores = [(); 3].map(|()| [(); OUTPUTS].map(|()| 2.0 * rng.f32()));
        let labels = [Some(Finger::Index), None, Some(Finger::Little)];
        for normalisation in [Normalisation::Global, Normalisation::Local] {
            let transitions = scores.map(|scores| Transition::new(&scores, normalisation));
            let found = gradients(&transitions, &labels, normalisation);
            for (note, score) in (0..3).flat_map(|note| (0..55).step_by(3).map(move |score| (note, score))) {
                let nudged = |by: f32| {
                    let mut scores = scores;
                    scores[note][score] += by;
                    loss(&scores, &labels, normalisation)
                };
                let expected = (nudged(0.01) - nudged(-0.01)) / 0.02;
                assert!((f64::from(found[note][score]) - expected).abs() < 2e-3, "{note} {score}");
            }
        }
    }
}
