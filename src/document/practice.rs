//! The assignment, and the history of practice.

use std::sync::Arc;

use super::change::Change;
use super::project::Project;
use super::value::Entry;
use crate::script::{Attempt, Lesson, MAX_ATTEMPTS, Section};

impl Project {
    /// Gives the current piece these sections, as one step of undo.
    pub fn assign(&mut self, sections: Arc<[Section]>) {
        if let Some(current) = self.document.current().filter(|current| current.lesson.sections != sections).cloned() {
            let entry = self.with_sections(&current, &sections);
            self.edit(self.document.current_slot(), Some(entry), Change::Assign(sections));
        }
    }

    pub(super) fn with_sections(&mut self, entry: &Entry, sections: &Arc<[Section]>) -> Entry {
        self.new_entry(Some(entry.id), Lesson { sections: Arc::clone(sections), ..Lesson::clone(&entry.lesson) })
    }

    /// Adds a pass to the current piece's history. That is no step of undo, but the piece's file now lacks it.
    pub fn add_attempt(&mut self, attempt: Attempt) {
        let Some(current) = self.document.current().cloned() else { return };
        let earlier = &current.lesson.history;
        let history =
            earlier[(earlier.len() + 1).saturating_sub(MAX_ATTEMPTS)..].iter().cloned().chain([attempt]).collect();
        if let Some(file) = self.pieces.get_mut(&current.id).and_then(|info| info.file.as_mut()) {
            file.revision = None;
        }
        self.document = self.document.with(self.document.current_slot(), Some(current.with_history(&history)));
    }
}
