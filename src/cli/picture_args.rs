//! The options of `render`, and those that it shares with `animate`. Like those of `args.rs`, they are a contract.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::values::{Backdrop, backdrop, gesture, offset, palette, shot, time, within};
use crate::body::Passion;
use crate::character::Sex;
use crate::export::Direction;
use crate::export::limits::{FADES_S, PAUSES_S, SPEEDS, bars};
use crate::piano::{Hand, Place};
use crate::render::{DISTANCES_MM, FALL_TIMES_S, Keyboard, Palette, Quality, Shown, SkinTone, View, ZOOMS};

#[derive(Args)]
#[command(next_help_heading = "The pianist", group = ArgGroup::new("walks").args(["walk_on", "walk_off"]).multiple(true))]
pub struct Stage {
    /// The built-in pianist, who is a child below a span of 178 mm. A duet has the other too
    #[arg(long, value_enum, default_value_t)]
    pub pianist: Sex,
    /// How much the body and the face show of the music, from 0 for reserved to 100 for passionate
    #[arg(long, value_name = "PERCENT", default_value_t = Passion::DEFAULT.percent().into(), value_parser = within(Passion::PERCENT))]
    pub passion: f64,
    /// Come in, bow and sit down before the piece
    #[arg(long, conflicts_with_all = ["from", "bars"])]
    pub walk_on: bool,
    /// Rise, bow and leave after the piece
    #[arg(long, conflicts_with_all = ["to", "bars"])]
    pub walk_off: bool,
    /// Begin and end those walks beside the piano, and not in the wings
    #[arg(long, requires = "walks")]
    pub short_walk: bool,
    /// Bow briefly in those walks
    #[arg(long, requires = "walks")]
    pub short_bow: bool,
    /// In a video, let an audience clap during those walks
    #[arg(long, requires = "walks")]
    pub applause: bool,
    /// Begin nod, sway, bow, a timescript file or a figure of tango at this time, as in bow@12.5; it may be repeated.
    /// The figures are back-crosses, side-left, side-right, calesita and ochos
    #[arg(long, value_name = "NAME@SECONDS", value_parser = gesture)]
    pub gesture: Vec<(String, f64)>,
    /// The pianist takes the face, the body and the voice of the player in this film
    #[arg(long, value_name = "FILM")]
    pub mirror: Option<PathBuf>,
    /// The time in the piece at which that film begins; negative if it begins earlier
    #[arg(long, value_name = "TIME", requires = "mirror", allow_hyphen_values = true)]
    #[arg(default_value_t = 0.0, value_parser = offset)]
    pub mirror_offset: f64,
    /// The player's left is the pianist's right
    #[arg(long, requires = "mirror")]
    pub mirror_image: bool,
}

#[derive(Args)]
#[command(next_help_heading = "The range")]
pub struct Range {
    /// Begin here instead of with the piece: seconds, or as in 1:30
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub from: Option<f64>,
    /// End here instead of with the piece
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub to: Option<f64>,
    /// Only these bars, as in 5-12. The second time through bar 5 is 5(2)
    #[arg(long, value_name = "FIRST-LAST", value_parser = |text: &str| bars("it", text), conflicts_with_all = ["from", "to"])]
    pub bars: Option<[Place; 2]>,
    /// How long to go on after the last note [default: 1]
    #[arg(long, value_name = "SECONDS", value_parser = within(PAUSES_S))]
    pub ring_out: Option<f64>,
}

#[derive(Args)]
#[command(next_help_heading = "A tutorial")]
pub struct Tutorial {
    /// Play this many times as fast, as in 0.5. The sound keeps its pitch
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = within(SPEEDS))]
    pub speed: f64,
    /// One hand plays its own notes, and the other rests in silence
    #[arg(long, value_enum, value_name = "HAND")]
    pub only: Option<Hand>,
    /// Count a bar in, with clicks and numbers
    #[arg(long, conflicts_with_all = ["at", "walk_on"])]
    pub count_in: bool,
    /// Show this text before the music. Give it again for a smaller line below
    #[arg(long, value_name = "TEXT", conflicts_with = "at")]
    pub title: Vec<String>,
    /// Fade in and out over this time
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = within(FADES_S), conflicts_with = "at")]
    pub fade: f64,
}

#[derive(Args)]
#[command(next_help_heading = "The camera")]
pub struct Camera {
    /// Where the camera stands [default: player, or pianist for a walk or a gesture]
    #[arg(long, value_enum)]
    pub view: Option<View>,
    /// Go round the hands from there, towards the treble
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, value_parser = within(-360.0..=360.0), allow_negative_numbers = true)]
    pub turn: f64,
    /// Go higher from there
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, value_parser = within(-90.0..=90.0), allow_negative_numbers = true)]
    pub tilt: f64,
    /// Show the hands this much larger, as far as they stay whole
    #[arg(long, default_value_t = 1.0, value_parser = within(ZOOMS))]
    pub zoom: f64,
    /// Stand this far away. The hands keep their size, so a nearer camera has a stronger perspective
    #[arg(long, value_name = "MM", value_parser = within(DISTANCES_MM))]
    pub distance: Option<f64>,
    /// How the camera moves
    #[arg(long, value_enum, default_value_t, conflicts_with = "at")]
    pub camera: Direction,
    /// Cut to these views at these bars, as in pianist@1,close-up@5,face@9. A zoom follows its view, as in pianist:2@13
    #[arg(long, value_name = "VIEW@BAR,...", value_delimiter = ',', value_parser = shot, conflicts_with = "at")]
    pub shots: Vec<(View, f32, Place)>,
    /// The keyboard's size
    #[arg(long, value_enum, default_value_t)]
    pub keys: Keyboard,
}

#[derive(Args)]
#[command(next_help_heading = "The look")]
pub struct Look {
    /// The skin's tone
    #[arg(long, value_enum, default_value_t)]
    pub skin: SkinTone,
    /// dark, green, transparent, a colour such as '#204080', a PNG or JPEG file, or film for that of --video [default: dark, or transparent for a sequence]
    #[arg(long, value_parser = backdrop)]
    pub background: Option<Backdrop>,
    /// What is drawn with the hands
    #[arg(long, value_enum, default_value_t)]
    pub show: Shown,
    /// Show the keys through the hands
    #[arg(long)]
    pub see_through: bool,
    /// Name each pressed key
    #[arg(long)]
    pub note_names: bool,
    /// Let the coming notes fall onto their keys
    #[arg(long)]
    pub falling_notes: bool,
    /// How long a note takes to fall, in the piece's own tempo [default: 1.8]
    #[arg(long, value_name = "SECONDS", value_parser = within(FALL_TIMES_S), requires = "falling_notes")]
    pub fall_time: Option<f64>,
    /// Dim the lamp, and let the notes glow, throw sparks and light the hands and the keys
    #[arg(long)]
    pub glow: bool,
    /// The colours of the fingers, their keys and their notes: blue-orange, violet-yellow, fingers for one each, or the left
    /// hand's and the right's, as in '#8040ff,#ff4080'. Two more are for a duet's secondo
    #[arg(long, default_value = "blue-orange", value_parser = palette)]
    pub colours: Palette,
    /// Leave out all six of the marks below
    #[arg(long)]
    pub no_marks: bool,
    /// Leave the finger numbers out
    #[arg(long)]
    pub no_numbers: bool,
    /// Leave out the faint numbers of the fingers that play next
    #[arg(long)]
    pub no_hints: bool,
    /// Leave the playing fingers uncoloured
    #[arg(long)]
    pub no_finger_tint: bool,
    /// Leave the pressed keys uncoloured
    #[arg(long)]
    pub no_key_tint: bool,
    /// Leave out the dot on middle C
    #[arg(long)]
    pub no_middle_c: bool,
    /// Leave out the sign of the sustain pedal
    #[arg(long)]
    pub no_pedal_sign: bool,
    /// How carefully to draw
    #[arg(long, value_enum, default_value = "fine")]
    pub quality: Quality,
}
