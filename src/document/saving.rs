//! Saving a lesson. Save writes only to the piece's own file, and looks at the disk first.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file_link::{FileLink, LessonOnDisk};
use super::value::{Entry, PieceId};
use crate::error::Error;
use crate::files::lesson::{self, LessonFile};
use crate::files::{Digest, read_bytes};
use crate::piano::{HandSpan, PieceNote};
use crate::script::{Attempt, Lesson};
use crate::system::atomic::{one_at_a_time, save_atomically};

/// A piece as it is to be saved. It needs no access to the project, so any thread can write it.
#[derive(Clone, Debug)]
pub struct Draft {
    pub(super) entry: Entry,
    pub(super) span: HandSpan,
    pub(super) link: Option<FileLink>,
}

/// What came of saving a piece to its own file.
#[derive(Debug)]
pub enum SaveOutcome {
    Saved(FileLink),
    /// Nothing was written, because the file is no longer as the project last read or wrote it.
    ChangedOnDisk(PathBuf),
    /// Nothing was written, because the piece has no lesson file, or that has gone.
    NeedsName,
}

impl Draft {
    pub fn id(&self) -> PieceId {
        self.entry.id
    }

    pub fn name(&self) -> &str {
        &self.entry.lesson.name
    }

    pub fn history(&self) -> &Arc<[Attempt]> {
        &self.entry.lesson.history
    }

    /// Writes to the piece's own lesson file, if that is as it was left.
    pub fn save(&self) -> Result<SaveOutcome, Error> {
        let _alone = one_at_a_time();
        let Some((link, bytes)) = self.read_own_file()? else { return Ok(SaveOutcome::NeedsName) };
        if link.digest() != Some(Digest::of(&bytes)) {
            return Ok(SaveOutcome::ChangedOnDisk(link.path.clone()));
        }
        self.write(&link.path).map(SaveOutcome::Saved)
    }

    /// Writes to a file that the user has chosen, whatever it holds.
    pub fn save_as(&self, path: &Path) -> Result<FileLink, Error> {
        let _alone = one_at_a_time();
        self.write(path)
    }

    /// Adds the piece's history of practice to its own lesson file, and leaves all else there as it is. Returns the
    /// new link, or `None` if that file has gone or has other notes by now.
    pub fn save_history(&self) -> Result<Option<FileLink>, Error> {
        let _alone = one_at_a_time();
        let Some((link, bytes)) = self.read_own_file()? else { return Ok(None) };
        let mut file = LessonFile::read(&bytes).map_err(|error| error.in_file(&link.path))?;
        let place = |note: &PieceNote| (note.onset_beat, note.pitch);
        if !file.lesson.piece.notes.iter().map(place).eq(self.entry.lesson.piece.notes.iter().map(place)) {
            return Ok(None);
        }
        let history = &self.entry.lesson.history;
        file.lesson.history = file.lesson.history_with(history.iter().filter(|it| !link.history.contains(it)));
        let digest = write_lesson(&link.path, &file)?;
        // If somebody else has changed the file, Save must still ask before it replaces their work.
        let digest = link.digest().map(|known| if known == Digest::of(&bytes) { digest } else { known });
        let lesson = link.lesson.clone().map(|on_disk| LessonOnDisk { digest, ..on_disk });
        Ok(Some(FileLink { history: Arc::clone(history), lesson, ..link.clone() }))
    }

    /// A project can come from anybody and name any path, so nothing but a lesson counts as a piece's own file.
    fn read_own_file(&self) -> Result<Option<(&FileLink, Vec<u8>)>, Error> {
        let Some(link) = self.link.as_ref().filter(|link| link.is_lesson() && link.path.is_file()) else {
            return Ok(None);
        };
        let bytes = read_bytes(&link.path)?;
        Ok(lesson::is_lesson(&bytes).then_some((link, bytes)))
    }

    fn write(&self, path: &Path) -> Result<FileLink, Error> {
        let digest = write_lesson(path, &LessonFile { lesson: Lesson::clone(&self.entry.lesson), span: self.span })?;
        Ok(FileLink::holding(path, &self.entry, Some((self.span, digest))))
    }
}

fn write_lesson(path: &Path, file: &LessonFile) -> Result<Digest, Error> {
    let bytes = file.to_bytes();
    save_atomically(path, |output| Ok(output.write_all(&bytes)?))?;
    Ok(Digest::of(&bytes))
}
