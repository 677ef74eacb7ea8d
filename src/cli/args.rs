//! The commands and their options. These names are a contract: add to them, never change them.
//!
//! The doc comments here are the text of `--help`, so the groups of options have none of their own.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::picture_args::{Camera, Look, Range, Stage, Tutorial};
use super::values::{beat, corners, metre, offset, size, time, within};
use crate::capture::Corners;
use crate::engine::Settings;
use crate::export::limits::{MOTION_FPS, PAUSES_S, VIDEO_FPS};
use crate::export::{MotionOptions, Preset};
use crate::notation::Numbers;
use crate::piano::{ChordNames, HandSpan, Hands, Metre};
use crate::render::{SkinTone, View};
use crate::rig::Rig;

const EXAMPLES: &str = "\
Examples:
  handoscope                                     open the window
  handoscope open piece:ode-to-joy               practise a built-in piece; `pieces` lists them
  handoscope finger song.mid                     print each note's hand and finger
  handoscope finger song.mxl -o fingered.mxl     add finger numbers to a score
  handoscope check song.mid                      list what two hands cannot play
  handoscope animate song.mid -o song.bvh        motion for Blender or Unity
  handoscope render song.mid -o a.png --at 12.5  a picture; needs no display
  handoscope render song.mid -o song.mp4         a video; needs ffmpeg";

const FINGER_EXAMPLES: &str = "\
Examples:
  handoscope finger song.mid --mode live             guessed note by note, as in the plugin
  handoscope finger song.mid -o hands.mid            a track for each hand
  handoscope finger take.mid -o a.mxl --metre 6/8    a score of playing with no click
  handoscope finger song.mid -o song.synthesia       the fingers, for Synthesia
  handoscope finger song.mxl -o fingered.musicxml    the score, with finger numbers
  handoscope finger song.mxl -o song.pdf --numbers needed    pages to hand out; needs MuseScore";

const CHECK_EXAMPLES: &str = "\
Examples:
  handoscope check song.mid --hand-span 190           a line for each problem: place, verdict, reason and mend
  handoscope check song.mid -o playable.mid           the mended part, with a track for each hand
  handoscope check song.mid -o easier.mxl --strain    a score in which the strains are mended too";

const ANIMATE_EXAMPLES: &str = "\
Examples:
  handoscope animate song.mid -o song.bvh --fps 60          the skeleton alone
  handoscope animate song.mid -o song.glb --from 8 --to 20  skinned hands and moving keys
  handoscope animate song.mid -o song.glb --avatar me.vrm   your own character at the keys";

const RENDER_EXAMPLES: &str = "\
Examples:
  handoscope render song.mid -o a.png --at 12.5 --view close-up
  handoscope render song.mid -o a.gif --from 8 --to 12 --size 640x360
  handoscope render song.mid -o frames/hands.png --sequence
  handoscope render song.mid -o song.mp4 --preset 1080p60 --audio song.wav
  handoscope render song.mid -o lesson.mp4 --falling-notes --bars 1-8 --speed 0.6 --only right --count-in
  handoscope render song.mid -o concert.mp4 --camera automatic --walk-on --walk-off --pianist woman
  handoscope render song.mid -o film.mp4 --view above --keys 88 --falling-notes --glow --no-marks
  handoscope render song.mid -o cover.mp4 --avatar me.vrm --shots pianist@1,close-up@5,face@9 --no-marks
  handoscope render take.mid -o own.mp4 --video hands.mp4 --background film --falling-notes
  handoscope render song.mid -o me.mp4 --mirror webcam.mp4 --avatar me.vrm
  handoscope render song.mid -o overlay.webm --background transparent --show keys";

/// Two lifelike hands that play your MIDI. With no command, opens the window.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Choose each note's hand and finger
    #[command(after_help = FINGER_EXAMPLES)]
    Finger(Finger),
    /// List what two hands cannot play, and mend it
    #[command(after_help = CHECK_EXAMPLES)]
    Check(Check),
    /// Write the hands' motion
    #[command(after_help = ANIMATE_EXAMPLES)]
    Animate(Animate),
    /// Draw the hands
    #[command(after_help = RENDER_EXAMPLES)]
    Render(Box<Render>),
    /// Print the face, the body and the voice that are found in each frame of a film
    Track(Track),
    /// List the built-in pieces and exercises; piece:NAME stands for one wherever a file is read
    Pieces,
    /// Open the window with a file as its script
    Open {
        /// A lesson, a built-in piece as piece:NAME, or any other file that `finger` reads
        #[arg(value_name = "IN")]
        path: PathBuf,
    },
    /// Open the window playing the built-in demo, or write that piece to a file
    Demo {
        /// A .mid, .tsv or other file that `finger` writes, to try the other commands on
        #[arg(short, long, value_name = "OUT")]
        output: Option<PathBuf>,
    },
    /// Learn a fingering model from labelled pieces
    Train(Train),
    /// List the fingerings that are remembered, or change them
    Remembered {
        #[command(subcommand)]
        action: Option<Remembering>,
    },
    /// Measure agreement with labelled pieces
    Eval(Eval),
}

#[derive(Subcommand)]
pub enum Remembering {
    /// Remember a whole piece, with the fingers that `finger` gives it
    Keep(Box<Input>),
    /// Adapt the model to them, and use it if that has helped
    Learn,
    /// Go back to the built-in model
    Unlearn,
    /// Forget them all, and what has been learnt
    Clear,
}

#[derive(Args)]
pub struct Finger {
    #[command(flatten)]
    pub input: Input,
    /// A .tsv, .csv, .txt (PIG), .mid, .synthesia, .musicxml, .mxl or .pdf file; without it, a note table goes to stdout
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// In a .mid file, give each finger its channel, and write a .synthesia file beside it
    #[arg(long, requires = "output")]
    pub synthesia: bool,
    /// The fingers that a score or a page shows [default: a lesson's own, or all]
    #[arg(long, value_enum, requires = "output")]
    pub numbers: Option<Numbers>,
    /// Name the chords on a score or a page
    #[arg(long, value_enum, requires = "output")]
    pub chords: Option<ChordNames>,
    /// A page's title [default: the piece's own, or the name of IN]
    #[arg(long, value_name = "TEXT", requires = "output")]
    pub title: Option<String>,
    /// A page's composer [default: the score's own]
    #[arg(long, value_name = "TEXT", requires = "output")]
    pub composer: Option<String>,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub input: Input,
    /// Write the mended part, as a .mid or any other file that `finger` writes
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Mend what can be played with strain too
    #[arg(long, requires = "output")]
    pub strain: bool,
}

#[derive(Args)]
pub struct Animate {
    #[command(flatten)]
    pub input: Input,
    /// A .bvh, .glb or .vrma file
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Frames a second
    #[arg(long, default_value_t = MotionOptions::default().fps, value_parser = within(MOTION_FPS))]
    pub fps: f64,
    /// The joints to write
    #[arg(long, value_enum, default_value = "hands")]
    pub rig: Rig,
    /// The skin's tone in a .glb file
    #[arg(long, value_enum, default_value_t)]
    pub skin: SkinTone,
    /// Let a .bvh file rest in a plain T-pose, for retargeting
    #[arg(long)]
    pub t_pose: bool,
    /// Put the bench and the whole grand piano, with its moving pedals, into a .glb file
    #[arg(long)]
    pub furniture: bool,
    /// Put a camera with this view into a .glb file
    #[arg(long, value_enum)]
    pub view: Option<View>,
    #[command(flatten)]
    pub range: Range,
    #[command(flatten)]
    pub stage: Stage,
}

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    pub input: Input,
    /// A .png, .gif, .mp4, .webm or .mov file
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// The moment that a .png file shows
    #[arg(long, value_name = "TIME", value_parser = time)]
    #[arg(conflicts_with_all = ["sequence", "from", "to", "bars", "lead_in", "ring_out", "fps"])]
    pub at: Option<f64>,
    /// Write a PNG for each frame: OUT-00000.png and so on
    #[arg(long)]
    pub sequence: bool,
    /// A size and a frame rate
    #[arg(long, value_enum, ignore_case = true)]
    pub preset: Option<Preset>,
    /// In pixels [default: 1280x720, or 640x360 for a GIF]
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Frames a second [default: 30, or 25 for a GIF]
    #[arg(long, value_parser = within(VIDEO_FPS))]
    pub fps: Option<f64>,
    /// Show the music on a staff, above the hands
    #[arg(long)]
    pub staff: bool,
    /// The fingers that the staff shows
    #[arg(long, value_enum, default_value_t, requires = "staff")]
    pub numbers: Numbers,
    /// Name the chord above the hands, and on the staff
    #[arg(long, value_enum, default_value_t)]
    pub chords: ChordNames,
    /// Leave a video silent
    #[arg(long, conflicts_with_all = ["audio", "soundfont"])]
    pub no_sound: bool,
    /// Play a video's piece on this .sf2 or .sf3 file, instead of the built-in piano
    #[arg(long, value_name = "FILE", conflicts_with = "audio")]
    pub soundfont: Option<PathBuf>,
    /// An audio file, as the sound of a video
    #[arg(long, value_name = "FILE")]
    pub audio: Option<PathBuf>,
    /// The time in the piece at which that sound begins; negative if it begins earlier [default: 0, or that of the same film in --mirror or --video]
    #[arg(long, value_name = "TIME", requires = "audio", allow_hyphen_values = true, value_parser = offset)]
    pub audio_offset: Option<f64>,
    /// How long the hands wait before the first note [default: 1]
    #[arg(long, value_name = "SECONDS", value_parser = within(PAUSES_S), help_heading = "The range")]
    pub lead_in: Option<f64>,
    #[command(flatten)]
    pub range: Range,
    #[command(flatten)]
    pub tutorial: Tutorial,
    #[command(flatten)]
    pub filming: Camera,
    #[command(flatten)]
    pub look: Look,
    #[command(flatten)]
    pub stage: Stage,
}

#[derive(Args)]
pub struct Track {
    /// A film or a picture; it needs ffmpeg
    #[arg(value_name = "FILM")]
    pub film: PathBuf,
    /// A .tsv file; without it, the table goes to stdout
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Add each landmark's place, in widths and heights of the picture
    #[arg(long)]
    pub landmarks: bool,
}

#[derive(Args)]
pub struct Train {
    /// Folders of pieces with hands, and with fingers on at least some notes
    #[arg(required = true, value_name = "FOLDER")]
    pub folders: Vec<PathBuf>,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    pub output: PathBuf,
    /// Adapt the built-in model instead of starting from nothing; best for a small collection
    #[arg(long)]
    pub adapt: bool,
    /// The same pieces and seed give the same model
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// Train this many times as long as usual
    #[arg(long, default_value_t = 1.0, value_parser = within(0.01..=100.0))]
    pub effort: f64,
}

#[derive(Args)]
pub struct Eval {
    /// A folder of labelled pieces
    pub folder: PathBuf,
    #[command(flatten)]
    pub player: Player,
}

#[derive(Args)]
pub struct Input {
    /// A MIDI file, a MusicXML or MuseScore score, a lesson, a saved state, a note table or PIG text
    #[arg(value_name = "IN")]
    pub path: PathBuf,
    /// IN is a performance, heard note by note, that follows this file
    #[arg(long, value_name = "FILE", help_heading = "The player")]
    pub script: Option<PathBuf>,
    /// A film of the hands playing IN, from above. The fingers that it surely shows are kept
    #[arg(long, value_name = "FILM", help_heading = "The player")]
    pub video: Option<PathBuf>,
    /// Where that film has its keys, if they are not found: the number of whole octaves from a C to a B, and then the
    /// C's front corner, the B's front, the B's back and the C's back, in percent of the picture from its top left
    #[arg(long, value_name = "N:X,Y:X,Y:X,Y:X,Y", requires = "video", value_parser = corners, help_heading = "The player")]
    pub corners: Option<Corners>,
    /// A VRM or glTF character plays, and its own hands set the span
    #[arg(long, value_name = "FILE", conflicts_with = "hand_span", help_heading = "The player")]
    pub avatar: Option<PathBuf>,
    #[command(flatten)]
    pub player: Player,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub counting: Counting,
}

#[derive(Args)]
pub struct Counting {
    /// The time signature, such as 3/4 or 6/8, instead of the one that is found
    #[arg(long, alias = "meter", value_name = "N/N", value_parser = metre, help_heading = "Playing with no click")]
    pub metre: Option<Metre>,
    /// Count half as many beats as are found, or twice as many: quarter, half, found, double or quadruple
    #[arg(long, value_name = "RATE", value_parser = beat, help_heading = "Playing with no click")]
    pub beat: Option<i8>,
    /// A bar begins with the chord at this time, and the bars go on from there
    #[arg(long, value_delimiter = ',', value_name = "TIME,TIME", value_parser = time)]
    #[arg(help_heading = "Playing with no click")]
    pub downbeat: Vec<f64>,
}

#[derive(Args)]
pub struct Player {
    /// What the hands know in advance
    #[arg(long, value_enum, default_value = "script", help_heading = "The player")]
    pub mode: Mode,
    /// How long after its onset a heard note's hand and finger are final
    #[arg(long, value_name = "MS", help_heading = "The player")]
    #[arg(default_value_t = Settings::DEFAULT_LOOK_AHEAD_MS.into(), value_parser = within(Settings::LOOK_AHEAD_MS))]
    pub look_ahead: f64,
    /// From thumb to little finger, stretched [default: a lesson's own, or 220]
    #[arg(long, value_name = "MM", help_heading = "The player", value_parser = within(HandSpan::RANGE_MM))]
    pub hand_span: Option<f64>,
    /// Which hands may take the notes that IN gives to neither [default: a lesson's own, or both]
    #[arg(long, value_enum, help_heading = "The player")]
    pub hands: Option<Hands>,
    /// The right hand plays from this MIDI pitch up, and the left below it. Middle C is 60
    #[arg(long, value_name = "PITCH", conflicts_with = "hands", help_heading = "The player")]
    #[arg(value_parser = clap::value_parser!(u8).range(21..=108))]
    pub split: Option<u8>,
    /// A model from `handoscope train`, instead of the built-in one
    #[arg(long, value_name = "FILE", help_heading = "The player")]
    pub model: Option<PathBuf>,
    /// Use the remembered fingerings for notes that are heard one by one, and the model that was learnt from them
    #[arg(long, help_heading = "The player")]
    pub remembered: bool,
}

#[derive(Args)]
pub struct Reading {
    /// The tracks, or a score's parts, to play, from 1, instead of the piano's
    #[arg(long, value_delimiter = ',', value_name = "N,N", help_heading = "MIDI files and scores")]
    pub tracks: Vec<usize>,
    /// The channels to play, from 1 to 16, instead of the piano's
    #[arg(long, value_delimiter = ',', value_name = "N,N", help_heading = "MIDI files and scores")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=16))]
    pub channels: Vec<u8>,
    /// Play notes on the drum channel too
    #[arg(long, help_heading = "MIDI files and scores")]
    pub keep_drums: bool,
    /// Guess the hands even if each has its own track or staff
    #[arg(long, help_heading = "MIDI files and scores")]
    pub ignore_track_hands: bool,
    /// Channels name fingers, as in what Synthesia sends to a lighted keyboard
    #[arg(long, help_heading = "MIDI files and scores")]
    pub finger_channels: bool,
    /// Play a score without ornaments, articulation, hairpins, fermatas and tempo words
    #[arg(long, help_heading = "MIDI files and scores")]
    pub plain: bool,
    /// Play each repeated passage of a score once, with its last ending
    #[arg(long, help_heading = "MIDI files and scores")]
    pub skip_repeats: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Mode {
    /// The whole piece
    Script,
    /// Nothing: it is heard note by note, as the plugin hears it
    Live,
}
