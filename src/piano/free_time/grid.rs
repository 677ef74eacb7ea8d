//! Whether notes keep to their file's beat, and the grid that they get if they do not.

use std::f64::consts::TAU;

use super::bars::find_bars;
use super::beats::{Division, track};
use super::onsets::onsets;
use crate::piano::bar_grid::BarGrid;
use crate::piano::note::Note;
use crate::piano::signature::Metre;
use crate::piano::tempo_map::{AtBeat, TempoMap, Timeline};

/// Fewer chords than this say too little, and more notes than this would take too long.
const MIN_ONSETS: usize = 16;
const MAX_NOTES: usize = 20_000;
/// Nobody plays with a mean wait between chords outside this range.
const WAITS_S: std::ops::Range<f64> = 0.06..3.0;

/// Whether `notes`, which are in order of onset, have no more to do with the beats of `timeline` than chance gives.
pub fn is_in_free_time(notes: &[Note], timeline: &Timeline) -> bool {
    /// A keyboard or a player may be this late or early throughout.
    const LATENCIES_S: [f64; 3] = [0.0, 0.03, -0.03];
    let onsets = if notes.len() <= MAX_NOTES { onsets(notes) } else { Vec::new() };
    let [first, .., last] = onsets[..] else { return false };
    let count = onsets.len() as f64;
    if onsets.len() < MIN_ONSETS || !WAITS_S.contains(&((last.time_s - first.time_s) / count)) {
        return false;
    }
    // It is 1 if every onset is on a step of the beat, and near 0 by chance.
    let fit = |steps: f64, latency_s: f64| {
        onsets.iter().map(|onset| (TAU * steps * timeline.beat(onset.time_s - latency_s)).cos()).sum::<f64>() / count
    };
    let least = (2.2 / count.sqrt()).max(0.25);
    let is_played_to_it =
        LATENCIES_S.iter().any(|&late_s| [1.0, 2.0, 3.0, 4.0].iter().any(|&steps| fit(steps, late_s) > least));
    !is_played_to_it && [6.0, 8.0, 12.0].iter().all(|&steps| fit(steps, 0.0) < least.max(0.6))
}

/// The beats and bars of `notes` that are [in free time](is_in_free_time).
pub fn found_grid(notes: &[Note]) -> BarGrid {
    let onsets = onsets(notes);
    let [simple, compound] = [Division::Simple, Division::Compound].map(|division| track(&onsets, division));
    let is_compound = compound.1 + 0.1 * (onsets.len() as f64) < simple.1;
    let (beats_s, _) = if is_compound { compound } else { simple };
    let (downbeats, usual_count) = find_bars(&onsets, &beats_s, if is_compound { 2 } else { 4 });
    let (quarters, unit, units) = if is_compound { (1.5, 8, 3) } else { (1.0, 4, 1) };
    let tempo = |(beat, pair): (u32, &[f64])| AtBeat {
        beat: quarters * f64::from(beat),
        value: (pair[1] - pair[0]) / quarters,
    };
    let map = TempoMap { tempos: (0..).zip(beats_s.windows(2)).map(tempo).collect(), ..TempoMap::default() };
    let timeline = Timeline::new(&map, -beats_s[0] / map.quarter_s_at(0.0));
    let bar = |beat: usize, count: usize| AtBeat {
        beat: quarters * beat as f64,
        value: Metre { count: units * count as u8, unit },
    };
    let whole = downbeats.windows(2).map(|pair| bar(pair[0], pair[1] - pair[0]));
    let last = bar(downbeats.last().copied().unwrap_or(0), usual_count);
    let mut quarters_s: Vec<f64> = map.tempos.iter().map(|tempo| tempo.value).collect();
    quarters_s.sort_by(f64::total_cmp);
    BarGrid::of_found(timeline, &whole.chain([last]).collect::<Vec<_>>(), quarters_s[quarters_s.len() / 2])
}
