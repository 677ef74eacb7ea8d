//! What a note's signs mean among the other notes of its chord and its bar.

use std::collections::HashMap;

use super::bar::ScoreNote;
use super::marks::Marks;
use crate::piano::{KeySignature, Ornament, Spelling};

/// Programs put a chord's signs on its first note. This gives them to the notes that they are meant for.
pub fn share_in_chord(chord: &mut [ScoreNote]) {
    let first = chord[0].marks;
    let detached_share = chord.iter().find_map(|note| note.marks.detached_share);
    let accent = chord.iter().map(|note| note.marks.accent).max().unwrap_or(0);
    let tremolo = chord.iter().find_map(|note| note.marks.figure.filter(|figure| figure.kind == Ornament::Tremolo));
    let is_only_on_first = chord[1..].iter().all(|note| note.marks.figure.is_none());
    let roll = first.roll.filter(|_| chord[1..].iter().all(|note| note.marks.roll.is_none()));
    for note in chord.iter_mut() {
        let Marks { figure, roll: own_roll, .. } = note.marks;
        note.marks =
            Marks { detached_share, accent, figure: tremolo.or(figure), roll: own_roll.or(roll), ..note.marks };
    }
    if is_only_on_first && first.figure.is_some_and(|figure| figure.kind.uses_neighbours()) {
        chord[0].marks.figure = None;
        if let Some(top) = chord.iter_mut().max_by_key(|note| note.pitch) {
            top.marks.figure = first.figure;
        }
    }
}

/// Finds the neighbours of one bar's ornamented notes, by the key and by the accidentals earlier in the bar.
pub fn find_neighbours(notes: &mut [ScoreNote], key: Option<KeySignature>) {
    if notes.iter().all(|note| note.marks.figure.is_none()) {
        return;
    }
    let mut by_time: Vec<&mut ScoreNote> = notes.iter_mut().collect();
    by_time.sort_by(|a, b| a.at.total_cmp(&b.at));
    let mut alterations: HashMap<(u8, i32), i8> = HashMap::new();
    for note in by_time {
        let own = note.spelling.degree();
        alterations.insert((note.staff, own), note.spelling.alter);
        let Some(figure) = &mut note.marks.figure else { continue };
        for (side, step) in [-1, 1].into_iter().enumerate() {
            let earlier = alterations.get(&(note.staff, own + step)).copied();
            let alter = figure.accidentals[side]
                .or(earlier)
                .unwrap_or_else(|| key.unwrap_or(KeySignature::C_MAJOR).alteration_of(own + step));
            let semitones = Spelling::natural_pitch(own + step) + i32::from(alter) - note.spelling.pitch();
            figure.neighbours[side] = ((semitones * step).clamp(1, 3) * step) as i8;
        }
    }
}
