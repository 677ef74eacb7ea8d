//! A hand's two voices. A note that is held while others move gets a voice of its own.

use std::ops::Range;

use super::grid::{GridBar, Placed};

/// The notes of one voice in one bar.
pub struct Layer {
    pub notes: Vec<Placed>,
    /// Whether its gaps are written as rests.
    pub has_rests: bool,
}

/// Gives each of one hand's `notes` a voice. Within a voice, notes that begin together end together, and others do
/// not overlap. A note that would need a third voice is shortened.
pub fn assign(notes: &mut [Placed]) {
    // The latest chord of the upper and of the lower voice.
    let mut latest: [Range<usize>; 2] = [0..0, 0..0];
    let mut first = 0;
    while first < notes.len() {
        let start = notes[first].start;
        let chord = first..first + notes[first..].iter().take_while(|note| note.start == start).count();
        first = chord.end;
        let top_end = notes[chord.end - 1].end;
        let split = notes[chord.clone()].iter().rposition(|note| note.end != top_end).map(|at| chord.start + at + 1);
        let parts = match split {
            Some(split) => [split..chord.end, chord.start..split],
            None if is_lower(notes, &chord, &latest) => [0..0, chord],
            None => [chord, 0..0],
        };
        for (voice, part) in parts.into_iter().enumerate().filter(|(_, part)| !part.is_empty()) {
            let end = notes[part.clone()].iter().map(|note| note.end).max().unwrap_or(start);
            for note in &mut notes[part.clone()] {
                note.end = end;
                note.is_lower_voice = voice == 1;
            }
            for held in &mut notes[std::mem::replace(&mut latest[voice], part)] {
                held.end = held.end.min(start);
            }
        }
    }
}

fn is_lower(notes: &[Placed], chord: &Range<usize>, latest: &[Range<usize>; 2]) -> bool {
    let own = notes[chord.start];
    let last = latest.clone().map(|chord| notes[chord].first());
    let distance = |voice: usize| last[voice].map_or(u8::MAX, |last| last.pitch.abs_diff(own.pitch));
    match last.map(|last| last.filter(|last| last.end > own.start)) {
        [Some(_), Some(_)] => distance(1) < distance(0),
        [Some(upper), None] => own.pitch < upper.pitch || upper.end - own.start > own.end - own.start,
        [None, Some(lower)] => own.pitch < lower.pitch && lower.end < own.end,
        [None, None] => match notes.get(chord.end).filter(|next| next.start < own.end) {
            Some(next) => own.pitch < next.pitch,
            None => distance(1) < distance(0),
        },
    }
}

/// The voices of a bar from the top, out of the `notes` that sound in it. Those that never meet there become one.
pub fn in_bar(notes: Vec<Placed>, bar: &GridBar) -> Vec<Layer> {
    let meets = |pair: &[Placed]| pair[0].is_lower_voice != pair[1].is_lower_voice && pair[1].start < pair[0].end;
    if !notes.windows(2).any(meets) {
        return Vec::from_iter((!notes.is_empty()).then_some(Layer { notes, has_rests: true }));
    }
    let (lower, upper): (Vec<Placed>, Vec<Placed>) = notes.into_iter().partition(|note| note.is_lower_voice);
    let height = |notes: &[Placed]| notes.iter().map(|note| f32::from(note.pitch)).sum::<f32>() / notes.len() as f32;
    let voices = if height(&lower) > height(&upper) { [lower, upper] } else { [upper, lower] };
    // A voice that sounds for only a moment would fill the bar with rests.
    let covered = voices.each_ref().map(|notes| {
        let chords = notes.chunk_by(|a, b| a.start == b.start);
        chords.map(|chord| chord[0].end.min(bar.end) - chord[0].start.max(bar.start)).sum::<i64>()
    });
    let has_rests = |voice: usize| {
        covered[voice] + (1 - voice as i64) > covered[1 - voice] || 2 * covered[voice] > bar.end - bar.start
    };
    voices.into_iter().enumerate().map(|(voice, notes)| Layer { notes, has_rests: has_rests(voice) }).collect()
}
