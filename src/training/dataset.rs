//! What the datasets have in common: their interface to gradient descent, how they read a piece, and the weighted
//! random choice of the notes around which they take excerpts.

use fastrand::Rng;

use super::backprop::Backprop;
use crate::piano::Note;

/// Training examples together with their loss. Several threads draw from one dataset at once.
pub trait Dataset: Sync {
    /// The share of each layer's inputs that is dropped.
    const DROPOUT: &[f32];

    /// Draws one batch of examples with `backprop`'s random generator, and adds the gradient of their
    /// loss. `progress` runs from 0 to 1 over the training.
    fn run_batch(&self, backprop: &mut Backprop, progress: f32);
}

/// The notes of a piece that are on the keyboard and have a hand, in order of time.
pub fn usable_notes(piece: &[Note]) -> Vec<Note> {
    let mut notes: Vec<Note> =
        piece.iter().copied().filter(|note| note.key().is_some() && note.hand.is_some()).collect();
    notes.sort_by(|a, b| a.onset_s.total_cmp(&b.onset_s));
    notes
}

/// Whether the notes were played by a person. A score has one velocity throughout.
pub fn is_performed(notes: &[Note]) -> bool {
    notes.iter().any(|note| note.velocity != notes[0].velocity)
}

/// A note in a pool. Its indices are narrow because a pool may have millions.
struct PoolEntry {
    /// The sum of the weights up to and including this one.
    cumulative_weight: f64,
    /// The index of its list of notes, which is a piece or one hand of a piece.
    list: u32,
    note: u32,
}

/// Notes that are drawn with probabilities in proportion to their weights.
#[derive(Default)]
pub struct NotePool(Vec<PoolEntry>);

impl NotePool {
    pub fn add(&mut self, list: usize, note: usize, weight: f64) {
        self.0.push(PoolEntry {
            cumulative_weight: self.total_weight() + weight,
            list: list as u32,
            note: note as u32,
        });
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    fn total_weight(&self) -> f64 {
        self.0.last().map_or(0.0, |entry| entry.cumulative_weight)
    }

    /// The indices of a random note's list and of the note. The pool must not be empty.
    pub fn draw(&self, rng: &mut Rng) -> (usize, usize) {
        let target = rng.f64() * self.total_weight();
        let entry = &self.0[self.0.partition_point(|entry| entry.cumulative_weight < target)];
        (entry.list as usize, entry.note as usize)
    }
}

/// The index of a random pool that is not empty, with probabilities in proportion to the `shares`.
pub fn choose_pool<const N: usize>(pools: &[NotePool; N], shares: [f32; N], rng: &mut Rng) -> usize {
    let share = |index: usize| if pools[index].0.is_empty() { 0.0 } else { shares[index] };
    let mut remaining = rng.f32() * (0..N).map(share).sum::<f32>();
    let mut chosen = 0;
    for index in (0..N).filter(|&index| share(index) > 0.0) {
        chosen = index;
        remaining -= share(index);
        if remaining < 0.0 {
            break;
        }
    }
    chosen
}
