//! A fingered piece, and its exports.

use std::fmt;
use std::path::{Path, PathBuf};

use super::engine::Engine;
use super::note::Note;
use crate::error::Error;
use crate::export::{self, ExportSource, Format, FormatKind, Preset};
use crate::piano::{self, Choice};
use crate::render::{Look, Quality};
use crate::system::progress::Progress;

/// A piece with a hand and a finger for each note, as [`Piece::finger`](crate::Piece::finger) returns it.
#[derive(Clone)]
pub struct Fingering {
    source: ExportSource,
    input: Option<PathBuf>,
}

/// How motion and pictures are exported. What is `None` is as on the command line, and a format ignores what
/// means nothing to it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ExportOptions {
    /// Frames a second: from 1 to 1000 for motion, to 240 for a video and to 50 for a GIF.
    pub fps: Option<f64>,
    /// The width and the height of pictures, each from 16 to 8192 pixels.
    pub size: Option<[u32; 2]>,
    /// The time in the piece at which to begin, in seconds. A PNG file shows this moment, or else time 0.
    pub from_s: Option<f64>,
    /// The time in the piece at which to end.
    pub to_s: Option<f64>,
}

impl Fingering {
    pub(super) fn new(source: ExportSource, input: Option<PathBuf>) -> Self {
        source.choices();
        Self { source, input }
    }

    /// The notes of [`Piece::notes`](crate::Piece::notes), each with its hand and finger. A note outside the 88 keys
    /// is left as it was.
    pub fn notes(&self) -> Vec<Note> {
        let fingered = |(&note, choice): (&piano::Note, &Option<Choice>)| match choice {
            Some(choice) => Note { hand: Some(choice.hand), finger: Some(choice.finger), ..Note::from_internal(note) },
            None => Note::from_internal(note),
        };
        let piece = &self.source.piece;
        piece.written_notes().iter().zip(&piece.written_choices(self.source.choices())).map(fingered).collect()
    }

    /// An English sentence for each pair of given fingers that no hand can play together.
    pub fn warnings(&self) -> Vec<String> {
        self.source.conflicts()
    }

    /// An engine that plays this piece. It knows every note in advance, so the hands prepare.
    pub fn engine(&self) -> Engine {
        Engine::playing(self.source.performance())
    }

    /// Writes a file in the format that the extension of `path` names. It replaces an existing file only when it
    /// is complete.
    ///
    /// | Extension | Content |
    /// |---|---|
    /// | `tsv`, `csv`, `txt` | A note table, or PIG text |
    /// | `mid`, `midi` | MIDI with a track for each hand |
    /// | `synthesia` | Finger hints for the MIDI file of that name, which is written too if there is none |
    /// | `musicxml`, `xml`, `mxl` | The score with finger numbers |
    /// | `bvh`, `glb` | The hands' motion |
    /// | `png`, `gif`, `mp4`, `webm`, `mov` | Pictures. They need OpenGL but no display, and the last three need ffmpeg |
    ///
    /// # Errors
    ///
    /// Fails if the extension or an option is wrong, if `path` is the file that the piece came from, or if the file
    /// cannot be written.
    ///
    /// ```
    /// use handoscope::{ExportOptions, Piece, Player};
    ///
    /// let fingering = Piece::from_bytes(b"pitch\nC4\nE4\nG4\n")?.finger(Player::default());
    /// let mut options = ExportOptions::default();
    /// options.fps = Some(60.0);
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("triad.bvh");
    /// fingering.export(&path, &options)?;
    /// assert!(std::fs::read_to_string(&path)?.starts_with("HIERARCHY"));
    /// # Ok::<(), handoscope::Error>(())
    /// ```
    pub fn export(&self, path: impl AsRef<Path>, options: &ExportOptions) -> Result<(), Error> {
        let path = path.as_ref();
        let format = Format::of(path, &[FormatKind::Fingering, FormatKind::Motion, FormatKind::Picture])?;
        let mut all = options.to_internal(format).map_err(|error| error.in_file(path))?;
        all.inputs.extend(self.input.clone());
        export::export(&self.source, path, format, &all, &Progress::default())
    }
}

impl ExportOptions {
    fn to_internal(&self, format: Format) -> Result<export::ExportOptions, Error> {
        let usual = match format {
            Format::Gif => Preset::gif(Default::default()),
            Format::Png | Format::Mp4 | Format::WebM | Format::ProRes => Preset::Hd.apply(Default::default()),
            _ => Default::default(),
        };
        let rates = if format.kind() == FormatKind::Picture { export::PICTURE_FPS } else { export::MOTION_FPS };
        let numbers =
            [("fps", self.fps, rates), ("from_s", self.from_s, export::TIMES_S), ("to_s", self.to_s, export::TIMES_S)];
        for (name, value, range) in numbers {
            if let Some(value) = value.filter(|&value| !range.contains(&(value as f32))) {
                return Err(Error::bad_options(format!(
                    "{name}, {value}, is not from {} to {}",
                    range.start(),
                    range.end()
                )));
            }
        }
        if let Some(side) = self.size.into_iter().flatten().find(|side| !export::SIDE_PIXELS.contains(side)) {
            let (min, max) = export::SIDE_PIXELS.into_inner();
            return Err(Error::bad_options(format!("a side of {side} pixels is not from {min} to {max}")));
        }
        Ok(export::ExportOptions {
            fps: self.fps.unwrap_or(usual.fps),
            size: self.size.unwrap_or(usual.size),
            at_s: self.from_s.unwrap_or(0.0),
            from_s: self.from_s,
            to_s: self.to_s,
            look: Look { quality: Quality::Fine, ..usual.look },
            ..usual
        })
    }
}

impl fmt::Debug for Fingering {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fingering").field("title", &self.source.piece.title).finish_non_exhaustive()
    }
}
