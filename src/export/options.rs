//! The choices about an export. A format ignores those that mean nothing to it.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use crate::body::Gesture;
use crate::files::MAX_DURATION_S;
use crate::files::musicxml::Heading;
use crate::notation::Numbers;
use crate::piano::Hand;
use crate::render::Look;
use crate::rig::Rig;

/// The times that an export may begin and end at, which are those within the longest piece that is read.
pub const TIMES_S: RangeInclusive<f32> = 0.0..=MAX_DURATION_S as f32;
/// The frame rates of motion files.
pub const MOTION_FPS: RangeInclusive<f32> = 1.0..=1000.0;
/// The frame rates of moving pictures.
pub const PICTURE_FPS: RangeInclusive<f32> = 1.0..=240.0;
/// How many times as fast as its own tempo a video may play a piece.
pub const SPEEDS: RangeInclusive<f32> = 0.25..=2.0;
/// The widths and heights of pictures.
pub const SIDE_PIXELS: RangeInclusive<u32> = 16..=8192;

/// How a video's camera moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    #[default]
    Still,
    Orbit,
    /// It cuts between views of its own choice.
    Automatic,
}

impl Direction {
    pub(super) fn cuts(self) -> bool {
        self == Self::Automatic
    }
}

/// How a piece is exported. Times are seconds in the piece.
#[derive(Clone, Debug, PartialEq)]
pub struct ExportOptions {
    /// Frames a second.
    pub fps: f64,
    /// The moment of a still picture.
    pub at_s: f64,
    /// Where motion and moving pictures begin and end, if not with the piece.
    pub from_s: Option<f64>,
    pub to_s: Option<f64>,
    /// Without `from_s`, moving pictures begin this long before time 0. Motion begins at time 0.
    pub lead_in_s: f64,
    /// Without `to_s`, they go on for this long after the last note, while the hands come to rest.
    pub ring_out_s: f64,
    /// Whether pictures play only the notes within the range, and have the lead-in and the ring-out around them. A title
    /// or a count-in makes an excerpt too.
    pub is_excerpt: bool,
    pub speed: f64,
    /// The one hand that plays, if the other rests.
    pub only: Option<Hand>,
    pub has_count_in: bool,
    /// The text that a video opens with, unless it is empty.
    pub title: String,
    /// How long a video takes to fade in, and to fade out.
    pub fade_s: f64,
    pub direction: Direction,
    /// A picture that takes the place of the look's background.
    pub backdrop: Option<PathBuf>,
    /// The width and the height of pictures, in pixels.
    pub size: [u32; 2],
    pub look: Look,
    /// Whether a picture has the staff above the hands.
    pub has_staff: bool,
    /// The fingers that a score, a page or the staff shows.
    pub numbers: Numbers,
    /// A page's title and composer.
    pub heading: Heading,
    /// The joints of a motion file.
    pub rig: Rig,
    /// Whether the figures come in before the piece, and leave after it.
    pub walks_on: bool,
    pub walks_off: bool,
    /// The gestures that the figures make, each with the time at which it begins.
    pub gestures: Vec<(f64, Arc<Gesture>)>,
    pub soundtrack: Soundtrack,
    /// The files that the piece came from, which no export may replace.
    pub inputs: Vec<PathBuf>,
}

impl Default for ExportOptions {
    fn default() -> Self {
        Self {
            fps: 24.0,
            at_s: 0.0,
            from_s: None,
            to_s: None,
            lead_in_s: 1.0,
            ring_out_s: 1.0,
            is_excerpt: false,
            speed: 1.0,
            only: None,
            has_count_in: false,
            title: String::new(),
            fade_s: 0.0,
            direction: Direction::Still,
            backdrop: None,
            size: [1280, 720],
            look: Look::default(),
            has_staff: false,
            numbers: Numbers::All,
            heading: Heading::default(),
            rig: Rig::Hands,
            walks_on: false,
            walks_off: false,
            gestures: Vec::new(),
            soundtrack: Soundtrack::Piano(None),
            inputs: Vec::new(),
        }
    }
}

/// The sound of a video.
#[derive(Clone, Debug, PartialEq)]
pub enum Soundtrack {
    /// The piece, on the SoundFont at this path or else on the built-in piano.
    Piano(Option<PathBuf>),
    Recording(Recording),
    Silence,
}

/// A recording that goes with a video.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    /// Any file that ffmpeg finds sound in.
    pub path: PathBuf,
    /// The time in the piece at which the file begins; negative if it begins before the piece.
    pub offset_s: f64,
}

/// A size and a frame rate that video sites expect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preset {
    /// 1280x720, 30 frames a second.
    Hd,
    /// 1920x1080, 60 frames a second.
    FullHd,
    /// 3840x2160, 30 frames a second.
    UltraHd,
    /// 1080x1920, 30 frames a second.
    Vertical,
}

impl Preset {
    pub const ALL: [Self; 4] = [Self::Hd, Self::FullHd, Self::UltraHd, Self::Vertical];

    /// Its name in a menu.
    pub fn label(self) -> &'static str {
        ["720p", "1080p60", "4K", "Vertical"][self as usize]
    }

    /// `options` with the size and the frame rate for a GIF. A GIF grows quickly, and counts time in hundredths
    /// of a second.
    pub fn gif(options: ExportOptions) -> ExportOptions {
        ExportOptions { size: [640, 360], fps: 25.0, ..options }
    }

    /// `options` with this size and frame rate.
    pub fn apply(self, options: ExportOptions) -> ExportOptions {
        let (size, fps) = match self {
            Self::Hd => ([1280, 720], 30.0),
            Self::FullHd => ([1920, 1080], 60.0),
            Self::UltraHd => ([3840, 2160], 30.0),
            Self::Vertical => ([1080, 1920], 30.0),
        };
        ExportOptions { size, fps, ..options }
    }
}
