//! Music and motion files. A reader is chosen by a file's content and a writer by its extension.

mod atomic;
pub mod bvh;
mod clock;
pub mod gltf;
pub mod lesson;
mod limits;
pub mod midi;
mod musescore;
pub mod musicxml;
mod names;
pub mod pig;
pub mod program;
pub mod saved;
pub mod settings;
pub mod table;
mod text;
pub mod timescript;

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

pub use atomic::{DRAFT_PREFIX, folder_of, replace_atomically, save_atomically, spare_inputs, write_atomically};
pub use text::pitch_from_name;

use crate::piano::{Choice, Hand, Key, Note, Piece};

/// How the names of files that [`open`] reads usually end, for a file dialog.
pub const EXTENSIONS: [&str; 13] =
    [lesson::EXTENSION, "mid", "midi", "rmi", "kar", "musicxml", "xml", "mxl", "mscz", "mscx", "tsv", "csv", "txt"];

/// What is wrong inside a file, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Such as "line 3" or "track 2, byte 90"; empty if the fault is the whole file's.
    pub place: String,
    pub cause: String,
}

impl Fault {
    pub fn at(place: impl Into<String>, cause: impl fmt::Display) -> Self {
        Self { place: place.into(), cause: cause.to_string() }
    }

    pub fn whole(cause: impl fmt::Display) -> Self {
        Self::at("", cause)
    }

    pub fn in_file(self, path: &Path) -> FileError {
        FileError { path: path.to_owned(), fault: self }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.place.is_empty() { f.write_str(&self.cause) } else { write!(f, "{}: {}", self.place, self.cause) }
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::whole(error)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct FileError {
    pub path: PathBuf,
    pub fault: Fault,
}

/// A piece, and what the user should know about how it was read.
#[derive(Clone, Debug, Default)]
pub struct Loaded {
    pub piece: Piece,
    pub warnings: Vec<String>,
    /// All that the file holds, if it is a lesson.
    pub lesson: Option<lesson::Lesson>,
}

/// A file's bytes, unless it is over the limit.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, FileError> {
    let read = || {
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        limits::check_bytes(bytes.len()).map(|()| bytes)
    };
    read().map_err(|fault| fault.in_file(path))
}

pub fn open(path: &Path, options: &midi::Options) -> Result<Loaded, FileError> {
    parse(&read_bytes(path)?, options).map_err(|fault| fault.in_file(path))
}

pub fn parse(bytes: &[u8], options: &midi::Options) -> Result<Loaded, Fault> {
    limits::check_bytes(bytes.len())?;
    let mut loaded = if bytes.is_empty() {
        return Err(Fault::whole("it is empty"));
    } else if midi::is_midi(bytes) {
        midi::read(bytes, options)?
    } else if lesson::is_lesson(bytes) {
        let lesson = lesson::Lesson::read(bytes)?;
        Loaded { piece: lesson.script.piece.clone(), warnings: Vec::new(), lesson: Some(lesson) }
    } else if let Some(extension) = musescore::extension(bytes) {
        musicxml::read(&musescore::convert(bytes, extension)?, options)?
    } else if musicxml::is_score(bytes) {
        musicxml::read(bytes, options)?
    } else {
        let text = text::decode(bytes)?;
        if pig::is_pig(&text) { Loaded { piece: pig::read(&text)?, ..Loaded::default() } } else { table::read(&text)? }
    };
    limits::check_piece(&loaded.piece)?;
    let mut outside = loaded.piece.notes.iter().filter(|note| note.key().is_none());
    if let Some(first) = outside.next() {
        loaded.warnings.push(format!(
            "no finger plays {} outside the 88 keys (the first is pitch {} at {:.3} s)",
            counted(1 + outside.count(), "note"),
            first.pitch,
            first.onset_s
        ));
    }
    Ok(loaded)
}

/// The hand in whose track or staff a note is written. One that nobody plays goes with the nearer.
fn hand_of(note: &Note, choice: Option<Choice>) -> Hand {
    let nearer = if note.pitch < Key::MIDDLE_C.pitch() { Hand::Left } else { Hand::Right };
    choice.map(|choice| choice.hand).or(note.hand).unwrap_or(nearer)
}

/// Such as "1 note" or "3 notes".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
