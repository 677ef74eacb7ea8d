//! The file that a piece belongs to. It goes with the piece's identity and stays outside undo.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::value::{Entry, Revision};
use crate::files::Digest;
use crate::piano::HandSpan;
use crate::script::Attempt;

/// The file that a piece was last read from or saved to, and what it held then.
#[derive(Clone, Debug, PartialEq)]
pub struct FileLink {
    pub path: PathBuf,
    /// The revision that the file held. It is `None` if that is not known, and so counts as another.
    pub(super) revision: Option<Revision>,
    /// The history of practice that it held.
    pub(super) history: Arc<[Attempt]>,
    /// It is `None` unless the file is a lesson file, which is the only kind that Save writes to.
    pub(super) lesson: Option<LessonOnDisk>,
}

/// What a lesson file held besides its notes and corrections.
#[derive(Clone, Debug, PartialEq)]
pub struct LessonOnDisk {
    /// It is `None` in a project of format 1, which did not keep one.
    pub digest: Option<Digest>,
    pub span: HandSpan,
    pub loop_beats: Option<Range<f64>>,
}

impl FileLink {
    /// The link to a file that holds `entry`. A lesson file has a hand size and a digest too.
    pub(super) fn holding(path: &Path, entry: &Entry, lesson: Option<(HandSpan, Digest)>) -> Self {
        let loop_beats = entry.lesson.loop_beats.clone();
        Self {
            path: path.to_owned(),
            revision: Some(entry.revision),
            history: Arc::clone(&entry.lesson.history),
            lesson: lesson.map(|(span, digest)| LessonOnDisk { digest: Some(digest), span, loop_beats }),
        }
    }

    /// Whether the file holds these very notes and corrections, and this history.
    pub(super) fn holds(&self, entry: &Entry) -> bool {
        self.revision == Some(entry.revision) && self.history == entry.lesson.history
    }

    pub(super) fn digest(&self) -> Option<Digest> {
        self.lesson.as_ref()?.digest
    }

    /// Whether the file is a lesson file.
    pub fn is_lesson(&self) -> bool {
        self.lesson.is_some()
    }

    /// Whether `entry`, for a hand of `span`, has work that the file lacks. Only a lesson file could
    /// have kept the loop, or a size that the host has set, so they count only there.
    pub(super) fn lacks_work_of(&self, entry: &Entry, span: HandSpan) -> bool {
        let has_other_settings =
            |saved: &LessonOnDisk| saved.span != span || saved.loop_beats != entry.lesson.loop_beats;
        !self.holds(entry) || self.lesson.as_ref().is_some_and(has_other_settings)
    }
}
