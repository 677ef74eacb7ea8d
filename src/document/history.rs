//! Undo and redo.
//!
//! A step concerns one slot of the document, and holds what that slot had before. A pass is a step
//! too, but it comes by itself whenever the DAW plays, so it never clears Redo.

use std::collections::VecDeque;

use super::change::Change;
use super::value::{Entry, Revision, Slot};

/// Undo keeps this many steps. It keeps fewer, down to `MIN_STEPS`, if they alone would hold more
/// than `MAX_NOTES` in memory.
const MAX_STEPS: usize = 100;
const MIN_STEPS: usize = 3;
const MAX_NOTES: usize = 150_000;

/// A change, and the other side of it.
pub struct Step {
    pub slot: Slot,
    /// What the slot held before the change or, once the step is undone, after it.
    pub other: Option<Entry>,
    pub change: Change,
    /// About how many notes only this step keeps in memory.
    pub weight: usize,
}

/// A step that has been undone.
pub struct Undone {
    pub step: Step,
    /// What the undo left in the slot. If the slot holds something else now, a pass has come since.
    pub left: Option<Revision>,
}

/// One of the two ways through the history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Undo,
    Redo,
}

/// The steps that can be undone and redone.
#[derive(Default)]
pub struct UndoHistory {
    /// The latest is last.
    pub done: VecDeque<Step>,
    pub undone: Vec<Undone>,
}

impl UndoHistory {
    /// Adds a step that can be undone, and forgets the oldest ones that are over the limits.
    pub fn push(&mut self, step: Step) {
        self.done.push_back(step);
        let weight = |steps: &VecDeque<Step>| steps.iter().map(|step| step.weight).sum::<usize>();
        while self.done.len() > MIN_STEPS && (self.done.len() > MAX_STEPS || weight(&self.done) > MAX_NOTES) {
            self.done.pop_front();
        }
    }

    pub fn push_undone(&mut self, undone: Undone) {
        self.undone.push(undone);
        // Passes and undos in turn would add to the list without end.
        if self.undone.len() > 2 * MAX_STEPS {
            self.undone.remove(0);
        }
    }

    /// The step that would be undone or redone next.
    pub fn next(&self, direction: Direction) -> Option<&Step> {
        match direction {
            Direction::Undo => self.done.back(),
            Direction::Redo => self.undone.last().map(|undone| &undone.step),
        }
    }

    /// Every lesson that undo or redo can bring back.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        let steps = self.done.iter().chain(self.undone.iter().map(|undone| &undone.step));
        steps.filter_map(|step| step.other.as_ref())
    }
}
