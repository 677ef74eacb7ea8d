//! Deleting notes from the take.

use std::collections::BTreeSet;

use super::lesson::Lesson;
use super::pedalling::Pedalling;
use super::splice::splice;

impl Lesson {
    /// This lesson without the notes at `indices`, which must all exist. The presses of a pedal that
    /// lie wholly among them go too.
    pub fn without(&self, indices: &BTreeSet<usize>) -> Self {
        let mut lesson = self.clone();
        let Some((&first, &last)) = indices.first().zip(indices.last()) else { return lesson };
        let kept: Vec<usize> = (first..=last).filter(|index| !indices.contains(index)).collect();
        splice(&mut lesson.piece.notes, first..last + 1, kept.iter().map(|&index| self.piece.notes[index]));
        lesson.guesses.replace(first..last + 1, kept.len());
        for (position, &index) in kept.iter().enumerate() {
            lesson.guesses.notes[first + position] = self.guesses.notes[index];
        }
        let indices: Vec<usize> = indices.iter().copied().collect();
        for run in indices.chunk_by(|a, b| a + 1 == *b) {
            let end_beat = self.piece.notes.get(run[run.len() - 1] + 1).map_or(f64::INFINITY, |next| next.onset_beat);
            Pedalling::without(&lesson.piece, self.piece.notes[run[0]].onset_beat..end_beat).write(&mut lesson.piece);
        }
        lesson
    }
}
