//! What an engraver adds to music that does not say it: accidentals and beams.

use std::collections::HashMap;

use super::sheet::{Chord, SAME_QUARTERS, SheetBar};
use crate::piano::{KeySignature, Metre};

impl SheetBar {
    /// Marks the heads whose pitch the key and the bar so far do not give. An accidental holds for its line
    /// or space until the bar ends. Heads that are marked already stay so.
    pub fn add_accidentals(&mut self) {
        let key = KeySignature { fifths: self.signature.fifths, is_minor: false };
        let mut chords: Vec<_> = self.chords.iter_mut().collect();
        chords.sort_by(|a, b| a.at.total_cmp(&b.at).then(b.is_grace.cmp(&a.is_grace)));
        let mut altered = HashMap::new();
        for head in chords.into_iter().flat_map(|chord| &mut chord.heads).filter(|head| head.tied_from.is_none()) {
            let degree = head.spelling.degree();
            let in_force =
                altered.insert((head.staff, degree), head.spelling.alter).unwrap_or(key.alteration_of(degree));
            head.has_accidental |= in_force != head.spelling.alter;
        }
    }

    /// Beams each voice's flagged notes by the beat. Four plain eighths in half a bar of 4/4 share one beam, as do
    /// six in 3/4.
    pub fn beam_by_pulse(&mut self) {
        let metre = self.signature.metre.unwrap_or(Metre::COMMON);
        let pulse = if metre.count == 3 && metre.unit >= 8 { metre.bar_beats() } else { metre.pulse_beats().max(1.0) };
        let wide = match (metre.count, metre.unit) {
            (4, 4) | (_, 2) => Some(2.0),
            (3, 4) => Some(3.0),
            _ => None,
        };
        let pulse = if metre.unit <= 2 { 1.0 } else { pulse };
        // A pickup is the end of a bar.
        let shift = (metre.bar_beats() - self.length).max(0.0) * f64::from(self.before.is_none());
        let group_of = |chord: &Chord, length: f64| ((chord.at + shift) / length + SAME_QUARTERS).floor();
        let follows = |a: &Chord, b: &Chord, length: f64| {
            let is_next =
                (a.at + a.length - b.at).abs() < SAME_QUARTERS && (a.voice, a.is_grace) == (b.voice, b.is_grace);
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
        for run in self.chords.chunk_by_mut(|a, b| is_flagged(a) && is_flagged(b) && follows(a, b, pulse)) {
            if run.len() > 1 {
                join(run);
            }
        }
        let Some(wide) = wide else { return };
        for run in self.chords.chunk_by_mut(|a, b| is_eighth(a) && is_eighth(b) && follows(a, b, wide)) {
            if run.len() as f64 == 2.0 * wide {
                join(run);
            }
        }
    }
}
