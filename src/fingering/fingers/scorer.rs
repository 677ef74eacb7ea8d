//! Runs the finger networks along a line.

use super::chain::{self, Belief, Normalisation, OUTPUTS, REGRETS, Transition, UNARY_SCORES};
use super::inputs::{LineOptions, encode};
use crate::fingering::features::Features;
use crate::fingering::network::{self, Network, Scratch};
use crate::fingering::scorer::{FingerScores, LineNote};
use crate::fingering::strike::Strike;
use crate::parallel;

/// This is added to the probability of each finger after another, so that none is ruled out.
const MIN_PROBABILITY: f32 = 1e-3;
/// No training gives a regret near this.
const MAX_REGRET: f32 = 10.0;

/// The scores of the `pending` notes of a line, and the chain's belief after each. The `past` has left `start`.
pub fn score_line(
    networks: &[Network],
    past: &[Strike],
    start: &Belief,
    pending: &[LineNote],
    options: LineOptions,
) -> (Vec<FingerScores>, Vec<Belief>) {
    let line: Vec<Strike> = past.iter().copied().chain(pending.iter().map(|note| note.strike)).collect();
    let are_given = pending.iter().all(|note| note.strike.finger.is_some());
    let run = |(features, scratch): &mut (Features, Scratch), index: usize| {
        if are_given {
            return (Transition::new(&[0.0; OUTPUTS], Normalisation::Global), [0.0; 5]);
        }
        encode(&line, past.len() + index, options, features);
        let mut outputs = network::mean::<OUTPUTS>(networks, &features.inputs, scratch);
        outputs[UNARY_SCORES..].iter_mut().zip(pending[index].votes).for_each(|(score, vote)| *score += vote);
        let is_open = !options.window.is_whole_piece() && index + 1 == pending.len();
        let regrets =
            std::array::from_fn(|finger| if is_open { outputs[REGRETS + finger].clamp(0.0, MAX_REGRET) } else { 0.0 });
        (Transition::new(&outputs, Normalisation::for_window(options.window)), regrets)
    };
    let own =
        parallel::map(pending.len(), |buffers, index| pending[index].same_as.is_none().then(|| run(buffers, index)));
    let mut transitions: Vec<Transition> = Vec::with_capacity(pending.len());
    for (own, note) in own.iter().zip(pending) {
        transitions.push(own.map_or_else(|| transitions[note.same_as.unwrap_or(0)], |own| own.0));
    }
    let given: Vec<_> = pending.iter().map(|note| note.strike.finger).collect();
    let (beliefs, messages) = parallel::join(
        given.len(),
        || chain::forward(start, &transitions, &given),
        || chain::backward(&transitions, &given),
    );
    let scores = parallel::map(pending.len(), |(), index| {
        let pairs = chain::posterior(&beliefs[index + 1], &messages[index + 1]);
        let totals = pairs.map(|row| row.iter().sum::<f32>());
        FingerScores {
            probabilities: chain::marginal(&pairs),
            after_finger: chain::pairs(|b, c| -(pairs[b][c] / totals[b] + MIN_PROBABILITY).min(1.0).ln()),
            previous: (past.len() + index).checked_sub(1).map(|before| line[before].id),
            regrets: own[index].map_or([0.0; 5], |own| own.1),
        }
    });
    (scores, beliefs)
}
