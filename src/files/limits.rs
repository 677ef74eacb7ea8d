//! The limits on input. Each limit lies far above real music, and keeps a damaged or hostile file
//! from taking the machine's time and memory.

use std::fmt::Arguments;
use std::io::Read;
use std::path::Path;

use crate::error::Error;
use crate::piano::{MAX_BARS, Piece};

/// The size of a file, and of what is unpacked from one.
pub const MAX_FILE_BYTES: usize = 128 << 20;
/// The other files of a score's archive, as packed. A lesson holds them in Base64, and must stay within a file's limit.
const MAX_ATTACHMENT_BYTES: u64 = 64 << 20;
const MAX_NOTES: usize = 1_000_000;
pub const MAX_DURATION_S: f64 = 24.0 * 3600.0;
/// The depth to which elements nest. MusicXML needs about ten.
pub const MAX_XML_DEPTH: usize = 64;
/// The attributes of one element. MusicXML has none with more than about twenty.
pub const MAX_XML_ATTRIBUTES: usize = 100;
/// The namespaces in force at one element. The parser copies them all to add one. MusicXML uses one.
pub const MAX_XML_NAMESPACES: usize = 16;
/// The elements and runs of text, which take about 70 bytes of memory each.
pub const MAX_XML_NODES: u32 = 10_000_000;
/// How often one passage is played.
pub const MAX_REPEATS: u32 = 100;
/// How many of a file's parts a message names.
pub const MAX_LISTED_PARTS: usize = 32;

/// A file's bytes, unless it is over the limit.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let read = || {
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        check_bytes(bytes.len()).map(|()| bytes)
    };
    read().map_err(|error| error.in_file(path))
}

/// `cause` says what is over the limit, in the user's words.
fn check(is_over: bool, cause: Arguments) -> Result<(), Error> {
    if is_over { Err(Error::over_limit(cause.to_string())) } else { Ok(()) }
}

pub fn check_bytes(count: usize) -> Result<(), Error> {
    check(count > MAX_FILE_BYTES, format_args!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20))
}

pub fn check_attachments(bytes: u64) -> Result<(), Error> {
    let mebibytes = MAX_ATTACHMENT_BYTES >> 20;
    check(bytes > MAX_ATTACHMENT_BYTES, format_args!("they are larger than the limit of {mebibytes} MiB"))
}

pub fn check_notes(count: usize) -> Result<(), Error> {
    check(count > MAX_NOTES, format_args!("it has more than the limit of {MAX_NOTES} notes"))
}

pub fn check_piece(piece: &Piece) -> Result<(), Error> {
    let is_over = piece.timeline().seconds(piece.end_beat()) > MAX_DURATION_S;
    check(is_over, format_args!("it lasts longer than the limit of {} hours", MAX_DURATION_S / 3600.0))?;
    check_notes(piece.notes.len())
}

pub fn checked_repeats(times: u32) -> Result<u32, Error> {
    check(times > MAX_REPEATS, format_args!("a passage is played more often than the limit of {MAX_REPEATS} times"))?;
    Ok(times)
}

pub fn check_bars(count: usize) -> Result<(), Error> {
    check(count > MAX_BARS, format_args!("with its repeats it has more than the limit of {MAX_BARS} bars"))
}
