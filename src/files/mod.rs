//! Music and motion files. A reader is chosen by a file's content and a writer by its extension.

mod atomic;
pub mod bvh;
mod limits;
pub mod midi;
pub mod table;
mod text;

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

pub use atomic::write_atomically;
pub use text::pitch_from_name;

use crate::piano::Piece;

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
    let mut loaded = if midi::is_midi(bytes) {
        midi::read(bytes, options)?
    } else {
        Loaded { piece: table::read(&text::decode(bytes)?)?, warnings: Vec::new() }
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

/// Such as "1 note" or "3 notes".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
