//! A bar as it is written. Times are quarter notes from the bar line.

use std::sync::Arc;

use super::fingers::PrintedFinger;
use super::insertion::InsertionPoint;
use super::marks::Marks;
use super::signs::{Passes, RepeatSigns};
use crate::piano::{Hand, KeySignature, Metre, Performer, Spelling};

/// One voice of the score.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VoiceId {
    /// The index of its part.
    pub part: usize,
    /// Its index among the voices of that part.
    pub index: usize,
}

/// One staff of the score.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct StaffId {
    /// The index of its part.
    pub part: usize,
    /// It is counted from 1 at the top.
    pub number: u8,
}

/// A `<note>` with a pitch.
#[derive(Clone)]
pub struct ScoreNote {
    /// Its onset.
    pub at: f64,
    /// It is 0 for a grace note.
    pub length: f64,
    pub pitch: u8,
    pub spelling: Spelling,
    pub marks: Marks,
    pub passes: Passes,
    /// Where its `<note>` begins in the text, which no other note shares.
    pub byte: usize,
    pub voice: VoiceId,
    /// The staff, counted from 1 at the top.
    pub staff: u8,
    /// Whether it is struck with the note before it.
    pub joins_chord: bool,
    pub grace: Option<Grace>,
    pub tie_starts: bool,
    pub tie_stops: bool,
    pub velocity: Option<u8>,
    /// Whether its stem points up, if the score says.
    pub has_stem_up: Option<bool>,
    pub performer: Performer,
    pub hand: Option<Hand>,
    /// Whether words such as "l.h." give the hand, and not just the staff.
    pub is_hand_named: bool,
    /// The finger numbers that stand on it. Once a chord's numbers are shared out, there is at most one.
    pub printed: Vec<PrintedFinger>,
    /// It is `None` if the note is invisible.
    pub insertion: Option<InsertionPoint>,
}

impl ScoreNote {
    pub fn staff_id(&self) -> StaffId {
        StaffId { part: self.voice.part, number: self.staff }
    }
}

/// A grace note's place in its run, from 0, and how many strikes the run has.
#[derive(Clone, Copy)]
pub struct Grace {
    pub index: usize,
    pub run: usize,
}

/// Something in a bar that is not played.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unplayed {
    Slash,
    Cue,
    /// One that is of no kind that we know.
    Ornament,
    /// A printed finger that was meant for the other hand.
    Finger,
}

/// A direction that changes how the music sounds.
#[derive(Clone, Copy)]
pub enum Direction {
    Tempo(TempoMark),
    Dynamic(DynamicMark),
    Pedal(PedalMark),
}

#[derive(Clone, Copy, PartialEq)]
pub enum TempoMark {
    /// A metronome mark, or a tempo for playback.
    Exact { quarter_s: f64 },
    /// A word such as "Allegro".
    Word { quarter_s: f64 },
    /// "Più mosso" or "meno mosso", with the factor on a quarter note's length.
    Relative(f64),
    /// A ritardando or an accelerando, with the factor that it ends on.
    Gradual(f64),
    /// "A tempo".
    Resume,
    /// "Tempo primo".
    First,
    /// A fermata on a note or a rest of this many quarter notes.
    Fermata { length: f64 },
}

#[derive(Clone, Copy, PartialEq)]
pub enum DynamicMark {
    /// A velocity from here on.
    Level(u8),
    /// A sforzando, on the notes that begin here.
    Accent,
    /// A hairpin opens or closes, or words ask for the same.
    Change {
        rises: bool,
        is_hairpin: bool,
    },
    HairpinEnds,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PedalMark {
    /// The pedal with this controller number goes to this depth, from 0 to 127.
    Depth(u8, u8),
    /// The sustain pedal is lifted and pressed again.
    Change,
}

/// A direction and its place in the bar.
#[derive(Clone, Copy)]
pub struct TimedDirection {
    pub at: f64,
    pub direction: Direction,
    pub staff: StaffId,
    pub passes: Passes,
}

/// One bar of all the parts that are read.
#[derive(Default)]
pub struct WrittenBar {
    /// The furthest that any voice reaches, which in an upbeat is less than the metre says.
    pub length: f64,
    /// The time signature in force.
    pub metre: Option<Metre>,
    /// The key signature in force in the piano's parts.
    pub key: Option<KeySignature>,
    /// Its number as it is printed.
    pub number: Option<Arc<str>>,
    pub notes: Vec<ScoreNote>,
    pub directions: Vec<TimedDirection>,
    pub signs: RepeatSigns,
    /// The staves that have a rest, each with whether that is printed. It is kept only for one part's bar.
    pub rests: Vec<(u8, bool)>,
    /// The staves, with 0 for all, that repeat the bar which lies so many before. It is kept only for one part's bar.
    pub similes: Vec<(u8, usize)>,
    /// What stands in the bar and is not played.
    pub unplayed: Vec<(StaffId, Unplayed)>,
}

impl WrittenBar {
    /// Its length in quarter notes as it is played. One with nothing in it lasts as its metre says.
    pub fn played_length(&self) -> f64 {
        if self.length > 0.0 { self.length } else { self.metre.unwrap_or(Metre::COMMON).bar_beats() }
    }

    /// Such as "bar 12". `index` is its place among the written bars.
    pub fn name(&self, index: usize) -> String {
        self.number.as_ref().map_or_else(|| format!("bar {}", index + 1), |number| format!("bar {number}"))
    }

    /// Adds the same bar of another part.
    pub fn merge(&mut self, other: Self) {
        self.length = self.length.max(other.length);
        self.metre = self.metre.or(other.metre);
        self.key = self.key.or(other.key);
        self.number = self.number.take().or(other.number);
        self.notes.extend(other.notes);
        self.directions.extend(other.directions);
        self.signs.merge(other.signs);
        self.unplayed.extend(other.unplayed);
    }

    /// Puts everything in order of time, with grace notes before the notes that they lead to.
    pub fn sort(&mut self) {
        self.notes.sort_by(|a, b| a.at.total_cmp(&b.at).then(b.grace.is_some().cmp(&a.grace.is_some())));
        self.directions.sort_by(|a, b| a.at.total_cmp(&b.at));
    }
}
