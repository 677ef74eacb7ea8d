//! The four jobs of an export, each with only the options that it has. The library publishes these types as they are.
//!
//! Outside the crate's own tests each struct is `non_exhaustive`, so that it can gain options.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::format::{Format, Job};
use super::mirroring::Mirroring;
use crate::animation::timescript;
use crate::body::{Gesture, Passion};
use crate::capture::LinedUpFilm;
use crate::character::Sex;
use crate::error::Error;
use crate::files::musicxml::Heading;
use crate::files::read_bytes;
use crate::notation::Numbers;
use crate::piano::{ChordNames, Hand};
use crate::render::{Look, Quality, SkinTone, View};
use crate::rig::Rig;

/// What to make of a piece. The file's extension chooses among the job's formats. All times are seconds in the piece at
/// its own tempo, up to 24 hours.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Export {
    /// The notes with their fingers: `tsv`, `csv`, `txt`, `mid`, `synthesia`, `musicxml`, `mxl` or `pdf`.
    Score(ScoreOptions),
    /// The joints' motion: `bvh`, `glb` or `vrma`.
    Motion(MotionOptions),
    /// One picture: `png`.
    Still(StillOptions),
    /// Moving pictures: `gif`, `mp4`, `webm`, `mov`, or `png` for a numbered file of each frame.
    Video(VideoOptions),
}

impl Export {
    /// The format that this job has in a file of this name.
    pub(crate) fn format(&self, path: &Path) -> Result<Format, Error> {
        Ok(match (self, Format::of(path, &[self.job()])?) {
            (Self::Score(score), Format::Midi) if score.has_finger_channels => Format::FingerChannels,
            (_, format) => format,
        })
    }

    pub(super) fn stage(&self) -> Option<&Stage> {
        match self {
            Self::Score(_) => None,
            Self::Motion(motion) => Some(&motion.stage),
            Self::Still(StillOptions { picture, .. }) | Self::Video(VideoOptions { picture, .. }) => {
                Some(&picture.stage)
            }
        }
    }

    /// The times of the piece that it covers.
    pub(crate) fn span_s(&self) -> Range<f64> {
        let passage = match self {
            Self::Score(_) => Passage::default(),
            Self::Still(still) => return still.at_s..still.at_s,
            Self::Motion(MotionOptions { passage, .. }) | Self::Video(VideoOptions { passage, .. }) => *passage,
        };
        passage.from_s.unwrap_or(f64::NEG_INFINITY)..passage.to_s.unwrap_or(f64::INFINITY)
    }

    pub(super) fn job(&self) -> Job {
        match self {
            Self::Score(_) => Job::Score,
            Self::Motion(_) => Job::Motion,
            Self::Still(_) => Job::Still,
            Self::Video(_) => Job::Video,
        }
    }
}

/// The options of [`Export::Score`].
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(not(feature = "unstable-internals"), non_exhaustive)]
pub struct ScoreOptions {
    /// The fingers that MusicXML and a page show.
    pub numbers: Numbers,
    /// The chord names that MusicXML and a page get. A score's own symbols stay if they are off.
    pub chords: ChordNames,
    /// A page's title and composer.
    pub heading: Heading,
    /// Whether a MIDI file has a channel for each finger, and Synthesia's hints beside it.
    pub has_finger_channels: bool,
}

/// The options of [`Export::Motion`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(feature = "unstable-internals"), non_exhaustive)]
pub struct MotionOptions {
    /// Frames a second, from 1 to 1000.
    pub fps: f64,
    /// Without a beginning of its own, motion begins at time 0.
    pub passage: Passage,
    /// The joints that are written.
    pub rig: Rig,
    /// The built-in pianist whose body it is.
    pub pianist: Sex,
    /// The skin's tone in a glTF file.
    pub skin: SkinTone,
    /// It needs [`Rig::Body`].
    pub stage: Stage,
    /// Whether a BVH file rests in a plain T-pose that faces +Z, with straight arms and the palms down.
    pub rests_in_t_pose: bool,
    /// Whether a glTF file holds the bench, and the whole grand piano with its moving pedals.
    pub has_furniture: bool,
    /// The view of a camera in a glTF file, which follows the playing.
    pub camera: Option<View>,
}

impl Default for MotionOptions {
    fn default() -> Self {
        let (passage, pianist, skin, stage) = Default::default();
        let (rests_in_t_pose, has_furniture, camera) = Default::default();
        Self { fps: 24.0, passage, rig: Rig::Hands, pianist, skin, stage, rests_in_t_pose, has_furniture, camera }
    }
}

impl MotionOptions {
    /// Whether the file has the whole figure. glTF holds the user's own character whole, and a VRM animation any pianist, whatever the rig.
    pub(crate) fn has_body(&self, format: Format, has_character: bool) -> bool {
        self.rig == Rig::Body || format == Format::Vrma || format == Format::Gltf && has_character
    }
}

/// The options of [`Export::Still`].
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(not(feature = "unstable-internals"), non_exhaustive)]
pub struct StillOptions {
    /// What is seen.
    pub picture: Picture,
    /// The moment that is shown.
    pub at_s: f64,
}

impl StillOptions {
    /// The video that this is one frame of.
    pub(super) fn video(&self) -> VideoOptions {
        VideoOptions { picture: self.picture.clone(), ..VideoOptions::default() }
    }
}

/// The options of [`Export::Video`]. The default has the size and the rate of [`Preset::Hd`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(feature = "unstable-internals"), non_exhaustive)]
pub struct VideoOptions {
    /// What is seen.
    pub picture: Picture,
    /// Frames a second, from 1 to 240, and to 50 in a GIF.
    pub fps: f64,
    /// Without a beginning of its own, a video begins with the lead-in before time 0.
    pub passage: Passage,
    /// An excerpt plays only the notes that begin within the passage, and has the lead-in and the ring-out around them.
    /// Any other video shows exactly the passage's time, with whatever is played in it.
    pub is_excerpt: bool,
    /// How long the hands wait before the music, up to 60 s. It grows to make room for a title and a count-in.
    pub lead_in_s: f64,
    /// Whether the lead-in ends with a bar of clicks and numbers.
    pub has_count_in: bool,
    /// The text that it opens with, unless that is empty. Lines after the first are smaller.
    pub title: String,
    /// How long it takes to fade in, and to fade out, up to 10 s.
    pub fade_s: f64,
    /// How the camera moves.
    pub direction: Direction,
    /// The shot list. From the first of these on, they take the place of the look's view and of the direction.
    pub cuts: Vec<Cut>,
    /// A GIF and a sequence have no sound.
    pub soundtrack: Soundtrack,
}

impl Default for VideoOptions {
    fn default() -> Self {
        Self {
            picture: Picture::default(),
            fps: Preset::Hd.size_and_fps().1,
            passage: Passage::default(),
            is_excerpt: false,
            lead_in_s: 1.0,
            has_count_in: false,
            title: String::new(),
            fade_s: 0.0,
            direction: Direction::Still,
            cuts: Vec::new(),
            soundtrack: Soundtrack::Piano(None),
        }
    }
}

impl VideoOptions {
    /// These options with the size and the frame rate of `preset`.
    pub fn with_preset(mut self, preset: Preset) -> Self {
        (self.picture.size, self.fps) = preset.size_and_fps();
        self
    }

    /// Whether the camera cuts between views.
    pub(crate) fn has_cuts(&self) -> bool {
        self.direction == Direction::Automatic || !self.cuts.is_empty()
    }
}

/// What a still and a video both have.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(feature = "unstable-internals"), non_exhaustive)]
pub struct Picture {
    /// The width and the height, each from 16 to 8192 pixels. They must be even in a video with sound.
    pub size: [u32; 2],
    /// The view, the colours and the marks.
    pub look: Look,
    /// A PNG or JPEG file that takes the place of the look's background.
    pub backdrop: Option<PathBuf>,
    /// A film of the playing, which takes the place of the hands, the piano and the background.
    #[doc(hidden)]
    pub film: Option<Arc<LinedUpFilm>>,
    /// A staff above the hands, with the fingers that it shows.
    pub staff: Option<Numbers>,
    /// The name of the chord above the hands, and the symbols on the staff if there is one.
    pub chords: ChordNames,
    /// The one hand that plays, if the other rests.
    pub only: Option<Hand>,
    /// How many times as fast as its own tempo the piece is played, from 0.25 to 2.
    pub speed: f64,
    /// It is best seen in [`View::Pianist`](crate::View::Pianist).
    pub stage: Stage,
}

impl Default for Picture {
    fn default() -> Self {
        let (size, look) = (Preset::Hd.size_and_fps().0, Look { quality: Quality::Fine, ..Look::default() });
        Self {
            size,
            look,
            backdrop: None,
            film: None,
            staff: None,
            chords: ChordNames::Off,
            only: None,
            speed: 1.0,
            stage: Stage::default(),
        }
    }
}

/// The stretch of a piece that motion or a video covers. The default is all of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "unstable-internals"), non_exhaustive)]
pub struct Passage {
    /// Where it begins, if not with the piece.
    pub from_s: Option<f64>,
    /// Where it ends, if not with the piece.
    pub to_s: Option<f64>,
    /// How long it goes on after the last note of the piece or of an excerpt, up to 60 s, while the hands come to rest.
    pub ring_out_s: f64,
}

impl Default for Passage {
    fn default() -> Self {
        Self { from_s: None, to_s: None, ring_out_s: 1.0 }
    }
}

/// What the pianists do besides playing.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    /// Whether they come in, bow and sit down before the piece.
    pub walks_on: bool,
    /// Whether they rise, bow and leave after it.
    pub walks_off: bool,
    /// Whether those walks begin and end beside the piano, and not in the wings.
    pub has_short_walk: bool,
    /// Whether their bows are brief.
    pub has_short_bow: bool,
    /// Whether an audience claps during those walks, in a video with the piano's sound.
    pub has_applause: bool,
    /// How much their bodies and faces show of the music, from 0 for reserved to 100 for passionate. It is 50 at first.
    pub passion_percent: f64,
    /// A film whose player the soloist or the primo mirrors.
    pub mirroring: Option<Mirroring>,
    /// Each gesture comes with the time at which it begins.
    pub(crate) gestures: Vec<(f64, Arc<Gesture>)>,
}

impl Default for Stage {
    fn default() -> Self {
        Self {
            walks_on: false,
            walks_off: false,
            has_short_walk: false,
            has_short_bow: false,
            has_applause: false,
            passion_percent: Passion::DEFAULT.percent().into(),
            mirroring: None,
            gestures: Vec::new(),
        }
    }
}

impl Stage {
    /// Adds a gesture that begins at `time_s`. Its `name` is `nod`, `sway`, `bow`, the path of a timescript, or a figure
    /// of tango: `back-crosses`, `side-left`, `side-right`, `calesita` or `ochos`.
    ///
    /// # Errors
    ///
    /// Fails if the timescript cannot be read.
    pub fn add_gesture(&mut self, name: &str, time_s: f64) -> Result<(), Error> {
        let path = Path::new(name);
        let gesture = match timescript::built_in(&name.to_lowercase()) {
            Some(text) => timescript::read(text.as_bytes())?,
            None if path.extension().is_none() && !path.exists() => {
                let names = timescript::BUILT_IN.map(|it| it.0).into_iter().chain(timescript::TANGO.map(|it| it.0));
                let names = names.collect::<Vec<_>>().join(", ");
                return Err(Error::bad_options(format!("{name:?} is no file, nor one of the gestures {names}")));
            }
            None => timescript::read(&read_bytes(path)?).map_err(|error| error.in_file(path))?,
        };
        self.gestures.push((time_s, Arc::new(gesture)));
        Ok(())
    }

    pub(crate) fn moves_body(&self) -> bool {
        self.walks_on || self.walks_off || self.mirroring.is_some() || !self.gestures.is_empty()
    }
}

/// How a video's camera moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Direction {
    /// It keeps the look's view.
    #[default]
    Still,
    /// It circles slowly from side to side.
    Orbit,
    /// It cuts between views of its own choice, where phrases begin.
    Automatic,
}

/// One entry of a shot list. Its view holds until the next entry.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "unstable-internals"), non_exhaustive)]
pub struct Cut {
    /// The time of the music that the shot begins with. The picture changes a moment earlier.
    pub at_s: f64,
    /// Where the camera stands.
    pub view: View,
    /// How much larger the subject is. It stops at 0.4 and at 4.
    pub zoom: f32,
}

impl Cut {
    /// A cut to `view` with no zoom.
    pub fn new(at_s: f64, view: View) -> Self {
        Self { at_s, view, zoom: 1.0 }
    }
}

/// The sound of a video.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Soundtrack {
    /// The piece, on the SoundFont at this path or else on the built-in piano.
    Piano(Option<PathBuf>),
    /// An audio file of the whole piece.
    AudioFile {
        /// Any file that ffmpeg finds sound in.
        path: PathBuf,
        /// The time in the piece at which the file begins; negative if it begins before the piece.
        offset_s: f64,
    },
    /// The video has no sound.
    Silence,
}

/// A size and a frame rate that video sites expect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// 1280x720, 30 frames a second.
    Hd,
    /// 1920x1080, 60 frames a second.
    FullHd,
    /// 3840x2160, 30 frames a second.
    UltraHd,
    /// 1080x1920, 30 frames a second.
    Vertical,
    /// 640x360, 25 frames a second, since a GIF grows quickly and counts time in hundredths of a second.
    Gif,
}

impl Preset {
    /// The preset that `format` has unless another is chosen.
    pub(crate) fn usual(format: Format) -> Self {
        if format == Format::Gif { Self::Gif } else { Self::Hd }
    }

    fn size_and_fps(self) -> ([u32; 2], f64) {
        match self {
            Self::Hd => ([1280, 720], 30.0),
            Self::FullHd => ([1920, 1080], 60.0),
            Self::UltraHd => ([3840, 2160], 30.0),
            Self::Vertical => ([1080, 1920], 30.0),
            Self::Gif => ([640, 360], 25.0),
        }
    }
}
