//! Finds the passages that are like a corrected one.

use super::lesson::Lesson;
use crate::piano::{Hand, PieceNote};

/// A note's passage is this many of its hand's notes on each side, of which as many in a row must recur.
const CONTEXT_NOTES: usize = 4;
/// A hand's neighbouring notes are looked for among this many of both hands.
const SEARCHED_NOTES: usize = 48;
/// The rhythm may differ by this many beats, plus this share of the distance from the corrected note.
const RHYTHM_BEATS: f64 = 0.12;
const RHYTHM_SHARE: f64 = 0.08;

impl Lesson {
    /// Each note that has the place of one of the `corrected` notes in a like passage, with its
    /// correction. A passage is alike if it has the same keys in the same rhythm, in any octave of that hand.
    pub(super) fn in_like_passages(&self, corrected: &[(usize, PieceNote)]) -> Vec<(usize, PieceNote)> {
        let notes: Vec<PieceNote> = self.piece.notes.iter().copied().collect();
        let hands: Vec<Option<Hand>> = self.guesses.notes.iter().map(|guess| guess.map(|guess| guess.hand)).collect();
        let mut corrections = vec![None; notes.len()];
        for &(index, model) in corrected {
            let is_own = |other: &usize| hands[*other] == hands[index];
            let before = (0..index).rev().take(SEARCHED_NOTES).filter(is_own).take(CONTEXT_NOTES).collect();
            let after = (index + 1..notes.len()).take(SEARCHED_NOTES).filter(is_own).take(CONTEXT_NOTES).collect();
            let sides: [Vec<usize>; 2] = [before, after];
            let needed = CONTEXT_NOTES.min(sides[0].len() + sides[1].len()).max(1);
            for (other, note) in notes.iter().enumerate() {
                let may_be_alike = note.pitch == model.pitch || (note.pitch % 12 == model.pitch % 12 && is_own(&other));
                // A scale passes through the keys of a slower broken chord, and is no like passage.
                let between = |from: usize, beats: f64| count_between(&notes, &hands, from, beats);
                let is_alike = |&&near: &&usize| {
                    let beats = notes[near].onset_beat - model.onset_beat;
                    recurs(&notes, &notes[near], &model, note) && between(other, beats) <= between(index, beats)
                };
                let recurring = |side: &Vec<usize>| side.iter().take_while(is_alike).count();
                if may_be_alike && sides.iter().map(recurring).sum::<usize>() >= needed {
                    corrections[other] = model.correction;
                }
            }
        }
        for &(index, model) in corrected {
            corrections[index] = model.correction;
        }
        let with_correction = |(index, note): (usize, PieceNote)| {
            Some((index, PieceNote { correction: Some(corrections[index]?), ..note }))
        };
        notes.into_iter().enumerate().filter_map(with_correction).collect()
    }
}

/// Whether one of `notes` is to `other` as `neighbour` is to `model`.
fn recurs(notes: &[PieceNote], neighbour: &PieceNote, model: &PieceNote, other: &PieceNote) -> bool {
    let distance = neighbour.onset_beat - model.onset_beat;
    let tolerance = RHYTHM_BEATS + RHYTHM_SHARE * distance.abs();
    let at = |beats: f64| notes.partition_point(|note| note.onset_beat < other.onset_beat + beats);
    let pitch = i16::from(neighbour.pitch) + i16::from(other.pitch) - i16::from(model.pitch);
    notes[at(distance - tolerance)..at(distance + tolerance)].iter().any(|note| i16::from(note.pitch) == pitch)
}

/// How many notes the hand of the note at `from` plays clearly between that and the place `beats` away.
fn count_between(notes: &[PieceNote], hands: &[Option<Hand>], from: usize, beats: f64) -> usize {
    let at = |beats: f64| notes.partition_point(|note| note.onset_beat < notes[from].onset_beat + beats);
    (at(beats.min(0.0) + RHYTHM_BEATS)..at(beats.max(0.0) - RHYTHM_BEATS))
        .filter(|&it| hands[it] == hands[from])
        .count()
}
