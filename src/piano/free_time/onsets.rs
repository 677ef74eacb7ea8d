//! The chords of a performance, each with how much it stands out from those around it.

use crate::piano::note::Note;

/// Keys that follow the last within the first time and the chord's first within the second are one chord.
const CHORD_GAP_S: f64 = 0.045;
const CHORD_SPREAD_S: f64 = 0.09;
/// A chord is compared with this many on each side.
const NEIGHBOURS: usize = 6;

/// A note or a chord.
#[derive(Clone, Copy, Debug)]
pub struct Onset {
    pub time_s: f64,
    pub lowest: u8,
    /// How long its longest key is down.
    pub length_s: f64,
    /// A bit for each pitch class.
    pub classes: u16,
    /// It is above 0 for one that is fuller, longer, lower or louder than its neighbours, as those on a beat are.
    pub accent: f64,
}

/// `notes` are in order of onset.
pub fn onsets(notes: &[Note]) -> Vec<Onset> {
    let mut chords: Vec<&[Note]> = Vec::new();
    let mut rest = notes;
    while let Some(first) = rest.first() {
        let joins = |pair: &&[Note]| {
            pair[1].onset_s - pair[0].onset_s < CHORD_GAP_S && pair[1].onset_s - first.onset_s < CHORD_SPREAD_S
        };
        chords.extend(rest.split_off(..1 + rest.windows(2).take_while(joins).count()));
    }
    let onset = |chord: &&[Note]| Onset {
        time_s: chord[chord.len() / 2].onset_s,
        lowest: chord.iter().map(|note| note.pitch).min().unwrap_or(0),
        length_s: chord.iter().map(|note| note.offset_s - note.onset_s).fold(0.05, f64::max).min(4.0),
        classes: chord.iter().fold(0, |classes, note| classes | 1 << (note.pitch % 12)),
        accent: 0.0,
    };
    let mut onsets: Vec<Onset> = chords.iter().map(onset).collect();
    let weight = |(index, onset): (usize, &Onset)| {
        let wait_s = onsets.get(index + 1).map_or(onset.length_s, |next| next.time_s - onset.time_s).clamp(0.05, 2.0);
        let velocity = chords[index].iter().map(|note| note.velocity).max().unwrap_or(0);
        (chords[index].len() as f64).ln() + 0.4 * onset.length_s.ln() + 0.6 * wait_s.ln()
            - 0.05 * f64::from(onset.lowest)
            + 0.015 * f64::from(velocity)
    };
    let weights: Vec<f64> = onsets.iter().enumerate().map(weight).collect();
    for (onset, accent) in onsets.iter_mut().zip(standing_out(&weights, NEIGHBOURS)) {
        onset.accent = accent.clamp(-2.0, 2.0);
    }
    onsets
}

/// Each of `values`, less the mean of those within `distance` of it.
pub fn standing_out(values: &[f64], distance: usize) -> impl Iterator<Item = f64> {
    values.iter().enumerate().map(move |(index, value)| {
        let around = &values[index.saturating_sub(distance)..values.len().min(index + distance + 1)];
        value - around.iter().sum::<f64>() / around.len() as f64
    })
}
