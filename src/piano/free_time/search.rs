//! The beat and the bars of music that was played with no click.

use super::bars::{downbeat_weights, downbeats};
use super::beats::{Division, track};
use super::onsets::Onset;

/// What has been found in a performance.
pub struct FoundBars {
    pub division: Division,
    /// There are at least two.
    pub beats_s: Vec<f64>,
    /// The indices of the beats that begin bars. Those before the first are a pickup.
    pub downbeats: Vec<usize>,
    /// The beats of most bars.
    pub count: usize,
}

/// There is at least one onset.
pub fn find_bars(onsets: &[Onset]) -> FoundBars {
    let [simple, compound] = [Division::Simple, Division::Compound].map(|division| track(onsets, division));
    let is_compound = compound.1 + 0.1 * (onsets.len() as f64) < simple.1;
    let (division, beats_s) = if is_compound { (Division::Compound, compound.0) } else { (Division::Simple, simple.0) };
    let weights = downbeat_weights(onsets, &beats_s);
    let fitted = |count: usize| (count, downbeats(&weights, count));
    let [even, triple] = [if is_compound { 2 } else { 4 }, 3].map(fitted);
    let (count, (downbeats, _)) = if triple.1.1 > even.1.1 + 0.01 * weights.len() as f64 { triple } else { even };
    FoundBars { division, beats_s, downbeats, count }
}
