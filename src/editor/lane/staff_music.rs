//! The engraving of the piece that the lane shows, kept up to date as the piece is corrected.

use std::sync::Arc;

use crate::document::Entry;
use crate::editor::session::Session;
use crate::editor::task::Task;
use crate::files::musicxml;
use crate::notation::{Engraving, Music, Sheet};
use crate::script::Script;

/// The reading of a score, for the notes of one script.
struct Reading {
    score: Arc<str>,
    script: Arc<Script>,
    task: Option<Task<Sheet>>,
    /// It stays `None` if the score cannot be read. The notes are then transcribed.
    sheet: Option<Arc<Sheet>>,
}

#[derive(Default)]
pub struct StaffMusic {
    reading: Option<Reading>,
    engraving: Option<Engraving>,
}

impl StaffMusic {
    /// The engraving of `script`, which is `entry`'s and has notes. There is none while a score is being read.
    pub fn engraving(&mut self, entry: &Entry, script: &Arc<Script>, session: &Session) -> Option<&mut Engraving> {
        let numbers = session.preferences.numbers;
        if self.engraving.as_ref().is_some_and(|it| Arc::ptr_eq(&it.music.script, script) && it.numbers == numbers) {
            return self.engraving.as_mut();
        }
        let sheet = match &entry.lesson.piece.score {
            Some(score) => self.read(score, script, session)?.sheet.clone(),
            None => None,
        };
        // The staves stay where they are through a correction, and while a take grows.
        let stays = |old: &&Engraving| old.numbers == numbers && old.music.script.is_fingered;
        let spacing = self.engraving.as_ref().filter(stays).map(|old| old.spacing);
        Some(self.engraving.insert(Engraving::new(Music::new(Arc::clone(script), sheet), numbers, spacing)))
    }

    /// Returns the reading once it is over.
    fn read(&mut self, score: &Arc<str>, script: &Arc<Script>, session: &Session) -> Option<&Reading> {
        self.reading.take_if(|reading| !Arc::ptr_eq(&reading.score, score) || !reading.script.has_notes_of(script));
        let reading = self.reading.get_or_insert_with(|| {
            let (text, notes) = (Arc::clone(score), Arc::clone(script));
            let task = Task::start("Reading the score".into(), move |_| musicxml::read_sheet(&text, &notes));
            self.engraving = None;
            Reading { score: Arc::clone(score), script: Arc::clone(script), task: Some(task), sheet: None }
        });
        match reading.task.take_if(|task| task.is_finished()).map(Task::result) {
            Some(Ok(sheet)) => reading.sheet = Some(Arc::new(sheet)),
            Some(Err(error)) => session.instance.notify(format!("The staff is made from the notes alone: {error}.")),
            None => {}
        }
        reading.task.is_none().then_some(reading)
    }
}
