//! Bar lines among beats. A bar mostly begins with an accent, a bass note and a new harmony.

use super::onsets::{Onset, standing_out};

/// What it costs to have one bar with a beat more or less than the others.
const ODD_BAR: f64 = 5.0;

/// The indices of the beats of `beats_s` that begin bars, and the beats of most bars, which are `even_count` or three.
/// The beats before the first bar are a pickup.
pub fn find_bars(onsets: &[Onset], beats_s: &[f64], even_count: usize) -> (Vec<usize>, usize) {
    let weights = downbeat_weights(onsets, beats_s);
    let [(even, even_fit), (triple, triple_fit)] = [even_count, 3].map(|count| downbeats(&weights, count));
    if triple_fit > even_fit + 0.01 * weights.len() as f64 { (triple, 3) } else { (even, even_count) }
}

/// How much each beat of `beats_s` sounds like the first of a bar.
fn downbeat_weights(onsets: &[Onset], beats_s: &[f64]) -> Vec<f64> {
    const SLACK_S: f64 = 0.03;
    let at = |time_s: f64| onsets.partition_point(|onset| onset.time_s < time_s - SLACK_S);
    let within = |from: usize, to: usize| &onsets[at(beats_s[from])..at(beats_s[to.min(beats_s.len() - 1)])];
    let classes = |onsets: &[Onset]| onsets.iter().fold(0, |classes, onset| classes | onset.classes);
    let lowest = |onsets: &[Onset]| onsets.iter().map(|onset| onset.lowest).min();
    let weight = |beat: usize| {
        let own = within(beat, beat + 1);
        let Some(first) = own.first().filter(|first| first.time_s < beats_s[beat] + SLACK_S) else { return -1.0 };
        let before = within(beat.saturating_sub(2), beat);
        let [old, new] = [classes(before), classes(within(beat, beat + 2))];
        let change = f64::from((old ^ new).count_ones()) / f64::from((old | new).count_ones());
        let below = |other: Option<u8>| {
            other.map_or(6.0, |other| (f64::from(other) - f64::from(first.lowest)).clamp(-12.0, 12.0))
        };
        let depth = below(lowest(within(beat.saturating_sub(1), beat))) + below(lowest(within(beat + 1, beat + 2)));
        let length = (first.length_s / (beats_s[beat + 1] - beats_s[beat])).ln();
        0.5 * first.accent + 3.0 * (change - 0.5) + 0.04 * depth + 0.3 * length
    };
    standing_out(&(0..beats_s.len() - 1).map(weight).collect::<Vec<_>>(), 6).collect()
}

/// The indices of the beats that begin bars of mostly `count` beats, and how well those fit the `weights`.
fn downbeats(weights: &[f64], count: usize) -> (Vec<usize>, f64) {
    // For each beat, the best fit of the bars up to one that begins there, and where the bar before that begins.
    let mut best: Vec<(f64, Option<usize>)> = Vec::new();
    for (beat, weight) in weights.iter().enumerate() {
        let after = |length: usize| {
            let before = beat.checked_sub(length)?;
            let middle = if length == 4 { 0.5 * weights[before + 2] } else { 0.0 };
            Some((best[before].0 + middle - if length == count { 0.0 } else { ODD_BAR }, Some(before)))
        };
        // Most pieces begin with a whole bar.
        let first = (beat < count).then_some((if beat == 0 { 1.5 } else { 0.0 }, None));
        let ways = (count.max(3) - 1..=count + 1).filter_map(after).chain(first);
        let (fit, before) = ways.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        best.push((fit + weight, before));
    }
    let last = (best.len().saturating_sub(count)..best.len()).max_by(|&a, &b| best[a].0.total_cmp(&best[b].0));
    let mut beats: Vec<usize> = std::iter::successors(last, |&beat| best[beat].1).collect();
    beats.reverse();
    (beats, last.map_or(0.0, |last| best[last].0))
}
