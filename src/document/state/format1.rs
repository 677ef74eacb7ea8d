//! State format 1, which is read and no longer written.
//!
//! It kept the loop and a list of files among the preferences, and found a piece's file by a hash of
//! its pitches. The migration gives both to the piece that was in view. It has no digest of the
//! file, so the first Save asks before it replaces one.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::document::file_link::{FileLink, LessonOnDisk};
use crate::document::project::{PieceInfo, Project};
use crate::document::value::{Document, Entry, PieceId, Revision};
use crate::error::Error;
use crate::files::saved::format1::SavedScript;
use crate::files::saved::parse;

#[derive(Deserialize)]
struct SavedState<P> {
    #[serde(default)]
    preferences: Preferences<P>,
    take: Option<SavedScript>,
    file: Option<SavedScript>,
}

#[derive(Default, Deserialize)]
struct Preferences<P> {
    looped_s: Option<Range<f64>>,
    #[serde(default)]
    origins: Vec<Origin>,
    #[serde(flatten)]
    others: P,
}

/// A file that a script was read from or saved to.
#[derive(Deserialize)]
struct Origin {
    path: String,
    is_lesson: bool,
    /// A hash of its pitches.
    notes: u64,
    /// A hash of its given hands and fingers and, in a lesson file, of its loop and hand size.
    work: u64,
}

pub fn decode<P: DeserializeOwned + Default>(text: &str) -> Result<(Project, P), Error> {
    let state: SavedState<P> = parse(text)?;
    let Preferences { looped_s, origins, others } = state.preferences;
    let migrate = |script: &SavedScript, number: u64, loop_s: Option<Range<f64>>| -> Result<Entry, Error> {
        Ok(Entry { id: PieceId(number), revision: Revision(number), lesson: Arc::new(script.migrate(loop_s)?) })
    };
    let take_loop_s = looped_s.clone().filter(|_| state.file.is_none());
    let document = Document {
        take: state.take.as_ref().map(|script| migrate(script, 1, take_loop_s)).transpose()?,
        opened: state.file.as_ref().map(|script| migrate(script, 2, looped_s.clone())).transpose()?,
    };
    let mut pieces = BTreeMap::new();
    if let Some((script, entry)) = state.file.as_ref().or(state.take.as_ref()).zip(document.current()) {
        pieces.insert(entry.id, PieceInfo { file: file_link(&origins, script, entry, looped_s), span: None });
    }
    Ok((Project::new(document, pieces, 2), others))
}

fn file_link(origins: &[Origin], script: &SavedScript, entry: &Entry, loop_s: Option<Range<f64>>) -> Option<FileLink> {
    let pitches = hash(script.given_codes().map(|[pitch, ..]| pitch.into()));
    let origin = origins.iter().find(|origin| origin.notes == pitches)?;
    let span = entry.lesson.guesses.player().unwrap_or_default().span;
    let given = script.given_codes().map(|[_, hand, finger]| 8 * u64::from(hand) + u64::from(finger));
    let settings = loop_s.iter().flat_map(|span_s| [span_s.start, span_s.end]).chain([span.mm().into()]);
    let settings = settings.filter(|_| origin.is_lesson).map(|value| (100.0 * value).round() as u64);
    let is_saved = hash(given.chain(settings)) == origin.work;
    let on_disk = LessonOnDisk { digest: None, span, loop_beats: entry.lesson.loop_beats.clone() };
    Some(FileLink {
        path: origin.path.clone().into(),
        revision: is_saved.then_some(entry.revision),
        history: Arc::default(),
        lesson: origin.is_lesson.then_some(on_disk),
    })
}

/// The hash that format 1 used: FNV-1a over 64-bit words.
fn hash(words: impl Iterator<Item = u64>) -> u64 {
    words.fold(0xCBF2_9CE4_8422_2325, |hash, word| (hash ^ word).wrapping_mul(0x0100_0000_01B3))
}
