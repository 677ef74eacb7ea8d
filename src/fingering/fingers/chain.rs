//! A second-order chain over the five fingers, and the forward and backward passes along it.
//!
//! With the whole piece known it is a conditional random field: a choice far ahead can decide this
//! one. Heard live, each link is normalised by itself, so that the forward pass alone gives true
//! probabilities although the future is missing. In the names here, `a`, `b` and `c` are the fingers
//! of three notes in a row.

use crate::piano::Finger;

/// A weight for each pair of fingers, as `[b][c]`.
pub type Pairs = [[f32; 5]; 5];
/// The probabilities of the last two fingers, given the notes so far.
pub type Belief = Pairs;

pub const NO_BELIEF: Belief = [[0.04; 5]; 5];
/// Where the three kinds of score lie among a network's outputs.
pub const NEXT_AT: usize = 0;
pub const SKIP_AT: usize = 25;
pub const ALONE_AT: usize = 50;
/// Scores are clipped to this many nats, so that no path's weight under- or overflows.
const WIDEST_SCORE: f32 = 14.0;

/// How much one note likes each finger after each two.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    next: Pairs,
    skip: Pairs,
    /// By `[a][b]`: 1, or what makes the five weights of `c` add up to 1.
    scale: Pairs,
}

impl Link {
    pub fn new(scores: &[f32], normalised: bool) -> Self {
        let weight = |score: f32| if score.is_nan() { 1.0 } else { score.clamp(-WIDEST_SCORE, WIDEST_SCORE).exp() };
        let next = pairs(|b, c| weight(scores[NEXT_AT + 5 * b + c] + scores[ALONE_AT + c]));
        let skip = pairs(|a, c| weight(scores[SKIP_AT + 5 * a + c]));
        let total = |a: usize, b: usize| (0..5).map(|c| next[b][c] * skip[a][c]).sum::<f32>();
        let scale = pairs(|a, b| if normalised { 1.0 / total(a, b) } else { 1.0 });
        Self { next, skip, scale }
    }

    #[inline]
    pub fn weight(&self, a: usize, b: usize, c: usize) -> f32 {
        self.scale[a][b] * self.skip[a][c] * self.next[b][c]
    }

    /// Carries weights of `[a][b]` on to `[b][c]`.
    pub fn carry(&self, before: &Pairs) -> Pairs {
        pairs(|b, c| (0..5).map(|a| before[a][b] * self.weight(a, b, c)).sum())
    }

    /// Carries weights of `[b][c]` back to `[a][b]`.
    pub fn carry_back(&self, after: &Pairs) -> Pairs {
        pairs(|a, b| (0..5).map(|c| after[b][c] * self.weight(a, b, c)).sum())
    }
}

#[inline]
pub fn pairs(mut value: impl FnMut(usize, usize) -> f32) -> Pairs {
    std::array::from_fn(|row| std::array::from_fn(|column| value(row, column)))
}

pub fn total(weights: &Pairs) -> f32 {
    weights.as_flattened().iter().sum()
}

/// The weight of each `c`, whatever `b`.
pub fn marginal(weights: &Pairs) -> [f32; 5] {
    std::array::from_fn(|c| weights.iter().map(|row| row[c]).sum())
}

/// Scales to a sum of 1. The floor keeps contradictory given fingers from leaving nothing.
fn normalised(weights: &Pairs) -> Pairs {
    const FLOOR: f32 = 1e-12;
    let scale = 1.0 / total(weights).max(f32::MIN_POSITIVE);
    pairs(|b, c| (weights[b][c] * scale).max(FLOOR))
}

/// Keeps the pairs that end in `finger`, if one is given.
pub fn ending_in(weights: &Pairs, finger: Option<Finger>) -> Pairs {
    pairs(|b, c| if finger.is_none_or(|f| f.index() == c) { weights[b][c] } else { 0.0 })
}

/// The belief before each link, and after the last.
pub fn forward(start: &Belief, links: &[Link], given: &[Option<Finger>]) -> Vec<Belief> {
    let mut beliefs = Vec::with_capacity(links.len() + 1);
    beliefs.push(*start);
    for (index, (link, &finger)) in links.iter().zip(given).enumerate() {
        beliefs.push(normalised(&ending_in(&link.carry(&beliefs[index]), finger)));
    }
    beliefs
}

/// For each place that [`forward`] has a belief for, how well the rest goes on from each pair.
pub fn backward(links: &[Link], given: &[Option<Finger>]) -> Vec<Pairs> {
    let mut outlooks = vec![NO_BELIEF; links.len() + 1];
    for (index, (link, &finger)) in links.iter().zip(given).enumerate().rev() {
        outlooks[index] = normalised(&link.carry_back(&ending_in(&outlooks[index + 1], finger)));
    }
    outlooks
}

/// The probability of each pair, given all notes.
pub fn combine(belief: &Belief, outlook: &Pairs) -> Pairs {
    normalised(&pairs(|b, c| belief[b][c] * outlook[b][c]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_passes_agree_with_summing_over_every_path() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut link = || Link::new(&[(); 55].map(|()| 3.0 * rng.f32()), false);
        let links = [link(), link(), link()];
        let given = [None, None, Some(Finger::Ring)];
        let mut sums = [0.0; 5];
        for path in 0..5_usize.pow(4) {
            let f = [path % 5, path / 5 % 5, path / 25 % 5, path / 125, 3];
            sums[f[2]] += (0..3).map(|i| links[i].weight(f[i], f[i + 1], f[i + 2])).product::<f32>();
        }
        let (beliefs, outlooks) = (forward(&NO_BELIEF, &links, &given), backward(&links, &given));
        for (found, sum) in marginal(&combine(&beliefs[1], &outlooks[1])).iter().zip(sums) {
            assert!((found - sum / sums.iter().sum::<f32>()).abs() < 1e-4);
        }
    }
}
