//! Synthesia needs two files: a song, and the hints for its fingers.

use std::path::Path;

use super::source::ExportSource;
use crate::error::Error;
use crate::files::midi::{self, Channels, synthesia};
use crate::files::{self, musicxml};
use crate::system::atomic::{fill, replace_atomically, save_atomically, sync};
use crate::system::progress::Progress;

/// Writes the hints for the MIDI file of the same name. If there is none, it is written too.
pub fn write_hints(source: &ExportSource, path: &Path, progress: &Progress) -> Result<(), Error> {
    let songs = ["mid", "midi", "MID"].map(|extension| path.with_extension(extension));
    match songs.iter().find(|song| song.is_file()) {
        Some(song) => {
            let hints = hints_for(source, &files::read_bytes(song)?, path)?;
            progress.check().map_err(|error| error.in_file(path))?;
            save_atomically(path, |output| Ok(output.write_all(&hints)?))
        }
        None => write_both(source, &songs[0], Channels::Hands, progress),
    }
}

/// Writes a MIDI file, and its hints beside it.
pub fn write_both(
    source: &ExportSource,
    song_path: &Path,
    channels: Channels,
    progress: &Progress,
) -> Result<(), Error> {
    let mut song = Vec::new();
    midi::write(&mut song, &source.piece, source.choices(), channels)?;
    let path = song_path.with_extension(synthesia::EXTENSION);
    let hints = hints_for(source, &song, &path)?;
    // Hints fit only their own song, so both are on the disk before either takes its place.
    replace_atomically(song_path, |draft| {
        fill(draft, |output| Ok(output.write_all(&song)?))?;
        sync(draft)?;
        progress.check()?;
        save_atomically(&path, |output| Ok(output.write_all(&hints)?))
    })
}

/// The new content of the file at `path`, which keeps whatever else it holds.
fn hints_for(source: &ExportSource, song: &[u8], path: &Path) -> Result<Vec<u8>, Error> {
    let old = path.is_file().then(|| files::read_bytes(path)).transpose()?;
    let old = old.filter(|bytes| !bytes.is_empty()).map(|bytes| musicxml::decode(&bytes));
    let text = synthesia::write(song, old.as_deref(), &source.piece, source.choices());
    text.map(musicxml::encode).map_err(|error| error.in_file(path))
}
