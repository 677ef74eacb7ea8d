//! State format 2, the current one.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::document::file_link::{FileLink, LessonOnDisk};
use crate::document::project::{PieceInfo, Project};
use crate::document::value::{Document, Entry, PieceId, Revision};
use crate::error::Error;
use crate::files::Digest;
use crate::files::saved::format2::SavedLesson;
use crate::files::saved::parse;
use crate::piano::HandSpan;

pub const FORMAT: u64 = 2;

#[derive(Serialize, Deserialize)]
struct SavedState<P> {
    format: u64,
    #[serde(default)]
    preferences: P,
    take: Option<SavedEntry>,
    opened: Option<SavedEntry>,
}

/// Identities and revisions only tell things apart within one run, so they are not stored.
#[derive(Serialize, Deserialize)]
struct SavedEntry {
    file: Option<SavedFile>,
    /// The hand size that the piece had when it was last in view.
    hand_span_mm: Option<f32>,
    lesson: SavedLesson,
}

#[derive(Serialize, Deserialize)]
struct SavedFile {
    path: String,
    /// Whether the file held these very notes and corrections, and this history.
    has_same_notes: bool,
    /// It is absent unless the file is a lesson file.
    lesson: Option<SavedLessonFile>,
}

#[derive(Serialize, Deserialize)]
struct SavedLessonFile {
    digest: Option<Digest>,
    hand_span_mm: f32,
    loop_beats: Option<(f64, f64)>,
}

pub fn encode<P: Serialize>(project: &Project, preferences: &P) -> String {
    let saved_entry = |entry: &Entry| {
        let info = project.pieces.get(&entry.id).cloned().unwrap_or_default();
        SavedEntry {
            file: info.file.map(|file| saved_file(file, entry)),
            hand_span_mm: info.span.map(HandSpan::mm),
            lesson: SavedLesson::of(&entry.lesson),
        }
    };
    let document = project.document();
    let state = SavedState {
        format: FORMAT,
        preferences,
        take: document.take.as_ref().map(saved_entry),
        opened: document.opened.as_ref().map(saved_entry),
    };
    serde_json::to_string(&state).expect("plain data is valid JSON")
}

pub fn decode<P: DeserializeOwned + Default>(text: &str) -> Result<(Project, P), Error> {
    let state: SavedState<P> = parse(text)?;
    let mut pieces = BTreeMap::new();
    let mut restore = |saved: SavedEntry, number: u64| -> Result<Entry, Error> {
        let entry =
            Entry { id: PieceId(number), revision: Revision(number), lesson: Arc::new(saved.lesson.restore()?) };
        let file = saved.file.map(|file| file_link(file, &entry));
        pieces.insert(entry.id, PieceInfo { file, span: saved.hand_span_mm.map(HandSpan::clamped) });
        Ok(entry)
    };
    let take = state.take.map(|saved| restore(saved, 1)).transpose()?;
    let opened = state.opened.map(|saved| restore(saved, 2)).transpose()?;
    Ok((Project::new(Document { take, opened }, pieces, 2), state.preferences))
}

fn saved_file(file: FileLink, entry: &Entry) -> SavedFile {
    let is_saved = file.holds(entry);
    let lesson = file.lesson.map(|lesson| SavedLessonFile {
        digest: lesson.digest,
        hand_span_mm: lesson.span.mm(),
        loop_beats: lesson.loop_beats.map(|beats| (beats.start, beats.end)),
    });
    SavedFile { path: file.path.to_string_lossy().into(), has_same_notes: is_saved, lesson }
}

fn file_link(file: SavedFile, entry: &Entry) -> FileLink {
    let lesson = file.lesson.map(|lesson| LessonOnDisk {
        digest: lesson.digest,
        span: HandSpan::clamped(lesson.hand_span_mm),
        loop_beats: lesson.loop_beats.map(|(start, end)| start..end),
    });
    let revision = file.has_same_notes.then_some(entry.revision);
    FileLink { path: file.path.into(), revision, history: Arc::clone(&entry.lesson.history), lesson }
}
