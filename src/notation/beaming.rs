//! Beams for music that says nothing of them.

use super::sheet::{Chord, SheetBar};
use crate::piano::Metre;

/// Beams each voice's flagged notes by the beat. Four plain eighths in half a bar of 4/4 share one beam, as do
/// six in 3/4.
pub fn beam_by_pulse(bar: &mut SheetBar) {
    let metre = bar.signature.metre.unwrap_or(Metre::COMMON);
    let pulse = if metre.count == 3 && metre.unit >= 8 { metre.bar_beats() } else { metre.pulse_beats().max(1.0) };
    let wide = match (metre.count, metre.unit) {
        (4, 4) | (_, 2) => Some(2.0),
        (3, 4) => Some(3.0),
        _ => None,
    };
    let pulse = if metre.unit <= 2 { 1.0 } else { pulse };
    // A pickup is the end of a bar.
    let shift = (metre.bar_beats() - bar.length).max(0.0) * f64::from(bar.before.is_none());
    let group_of = |chord: &Chord, length: f64| ((chord.at + shift) / length + 1e-6).floor();
    let follows = |a: &Chord, b: &Chord, length: f64| {
        let is_next = (a.at + a.length - b.at).abs() < 1e-6 && (a.voice, a.is_grace) == (b.voice, b.is_grace);
        is_next && group_of(a, length) == group_of(b, length)
    };
    let is_flagged = |chord: &Chord| chord.rest.is_none() && chord.value.flags() > 0;
    let is_eighth = |chord: &Chord| is_flagged(chord) && chord.length == 0.5;
    let mut number = 0;
    let mut join = |run: &mut [Chord]| {
        number += 1;
        for chord in run {
            chord.beam = Some(number);
        }
    };
    for run in bar.chords.chunk_by_mut(|a, b| is_flagged(a) && is_flagged(b) && follows(a, b, pulse)) {
        if run.len() > 1 {
            join(run);
        }
    }
    let Some(wide) = wide else { return };
    for run in bar.chords.chunk_by_mut(|a, b| is_eighth(a) && is_eighth(b) && follows(a, b, wide)) {
        if run.len() as f64 == 2.0 * wide {
            join(run);
        }
    }
}
