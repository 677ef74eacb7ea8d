//! A fingered piece, and its exports.

use std::fmt;
use std::path::{Path, PathBuf};

use super::engine::Engine;
use super::note::Note;
use crate::error::Error;
use crate::export::{
    self, Export, ExportSource, Format, Job, MotionOptions, Passage, Preset, StillOptions, VideoOptions, limits,
};
use crate::fingering::{Alternative, Term};
use crate::piano::{self, Choice};
use crate::system::progress::Progress;

/// A piece with a hand and a finger for each note, as [`Piece::finger`](crate::Piece::finger) returns it.
#[derive(Clone)]
pub struct Fingering {
    source: ExportSource,
    input: Option<PathBuf>,
}

/// The few options of [`Fingering::export`]. What is `None` is as on the command line, and a format ignores what means
/// nothing to it. An [`Export`] has all the others.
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

    /// The chord at each of the [notes](Self::notes) in ASCII, such as `Bbmaj7` or `Am9/G`, if it has one. For a
    /// live fingering it is the name that was given as the note was played.
    pub fn chords(&self) -> Vec<Option<String>> {
        self.source.chords().iter().map(|chord| chord.map(|chord| chord.to_string())).collect()
    }

    /// An English sentence that names the bars that two hands cannot play, if there are any, and one for each pair of
    /// given fingers that no hand can play together.
    pub fn warnings(&self) -> Vec<String> {
        self.source.conflicts(f64::NEG_INFINITY..f64::INFINITY, true)
    }

    /// Up to three other fingerings of a `phrase` that really differ, the best first. A phrase is the indices of some
    /// neighbouring [notes](Self::notes), or of one. Hands and given fingers stay, and the nearest notes may change
    /// to make way. They are weighed with the whole piece known, so one may be better than a live guess.
    ///
    /// # Errors
    ///
    /// Fails if the piece has no note at one of the indices.
    ///
    /// ```
    /// use handoscope::{Piece, Player};
    ///
    /// let fingering = Piece::from_bytes(b"pitch\nC4\nD4\nE4\nF4\nG4\n")?.finger(Player::default());
    /// for alternative in fingering.alternatives(&[0, 1, 2, 3, 4])? {
    ///     println!("{:?} costs {:?}", alternative.changes, alternative.costs);
    /// }
    /// # Ok::<(), handoscope::Error>(())
    /// ```
    pub fn alternatives(&self, phrase: &[usize]) -> Result<Vec<Alternative>, Error> {
        const COUNT: usize = 3;
        self.source.alternatives(phrase, COUNT)
    }

    /// The terms in favour of the fingers of a `phrase`, the weightiest first: those that speak against its best
    /// [alternative](Self::alternatives), each with how much. There are none if its fingers are given.
    ///
    /// # Errors
    ///
    /// Fails as [`Self::alternatives`] does.
    pub fn reasons(&self, phrase: &[usize]) -> Result<Vec<(Term, f32)>, Error> {
        let best = self.alternatives(phrase)?.into_iter().next();
        Ok(best.into_iter().flat_map(|best| best.costs).filter(|&(_, cost)| cost > 0.0).collect())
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
    /// | `vrma` | The whole pianist's motion |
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
        let format = Format::of(path.as_ref(), &Job::ALL)?;
        let passage = Passage { from_s: options.from_s, to_s: options.to_s, ..Passage::default() };
        let motion = MotionOptions { passage, ..MotionOptions::default() };
        let mut video = VideoOptions { passage, ..VideoOptions::default() }.with_preset(Preset::usual(format));
        video.picture.size = options.size.unwrap_or(video.picture.size);
        let export = match format.job() {
            Job::Score => Export::Score(Default::default()),
            Job::Motion => Export::Motion(MotionOptions { fps: options.fps.unwrap_or(motion.fps), ..motion }),
            Job::Still => Export::Still(StillOptions { picture: video.picture, at_s: options.from_s.unwrap_or(0.0) }),
            Job::Video => Export::Video(VideoOptions { fps: options.fps.unwrap_or(video.fps), ..video }),
        };
        self.write(path, &export).map(drop)
    }

    /// Like [`Self::export`], with every option that the command line has. Returns an English sentence for each option that
    /// had no effect, or not the one that its name suggests.
    ///
    /// # Errors
    ///
    /// Fails as [`Self::export`] does, and if the extension is none of this job's.
    pub fn write(&self, path: impl AsRef<Path>, export: &Export) -> Result<Vec<String>, Error> {
        let (path, format) = (path.as_ref(), export.format(path.as_ref())?);
        export::export(&self.source, path, format, export, self.input.as_slice(), &Progress::default())?;
        Ok(export::warnings(&self.source, format, export))
    }

    /// The passage of some bars, such as `5-12`, or `5(2)-12(2)` for the second time through them.
    ///
    /// # Errors
    ///
    /// Fails if they are not written so, or if the piece lacks one of them.
    pub fn bars(&self, bars: &str) -> Result<Passage, Error> {
        let span_s = self.source.bars_s(&limits::bars("bars", bars)?)?;
        Ok(Passage { from_s: Some(span_s.start), to_s: Some(span_s.end), ..Passage::default() })
    }
}

impl fmt::Debug for Fingering {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fingering").field("title", &self.source.piece.title).finish_non_exhaustive()
    }
}
