//! Where a DAW is in its song.

use crate::piano::{Metre, Tempo};

/// A place in the DAW's song, and the tempo there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SongPosition {
    /// In quarter notes from the song's start. It is negative in a pre-roll.
    pub beat: f64,
    /// The same place in the song's own seconds.
    pub song_s: f64,
    /// The length of a quarter note there.
    pub quarter_s: f64,
}

impl SongPosition {
    /// The start of a song at 120 beats a minute.
    pub const START: Self = Self { beat: 0.0, song_s: 0.0, quarter_s: Tempo::DEFAULT_QUARTER_S };

    /// The place that comes `seconds` later at this tempo.
    pub fn after(self, seconds: f64) -> Self {
        Self { beat: self.beat + seconds / self.quarter_s, song_s: self.song_s + seconds, ..self }
    }

    /// How long it takes to reach `beat` at this tempo. It is negative if that has passed.
    pub fn seconds_until(self, beat: f64) -> f64 {
        (beat - self.beat) * self.quarter_s
    }

    /// The beat between the two places at which a step from this tempo to that of `later` gives the
    /// seconds that lie between them. The two tempos must differ.
    pub fn tempo_change_beat(self, later: Self) -> f64 {
        let beats = (later.beat - self.beat).max(0.0);
        let excess_s = later.song_s - self.song_s - beats * later.quarter_s;
        self.beat + (excess_s / (self.quarter_s - later.quarter_s)).clamp(0.0, beats)
    }
}

impl Default for SongPosition {
    fn default() -> Self {
        Self::START
    }
}

/// What a host says about its transport while that rolls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HostTransport {
    pub position: SongPosition,
    pub metre: Metre,
    /// It is `None` if the host does not say, or says something that cannot be.
    pub bar: Option<HostBar>,
    /// It is `None` unless the loop is on.
    pub loop_range: Option<LoopRange>,
}

impl HostTransport {
    /// The transport `seconds` later, or earlier if they are negative.
    pub fn after(self, seconds: f64) -> Self {
        Self { position: self.position.after(seconds), ..self }
    }
}

/// The bar that a host's position lies in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HostBar {
    /// Where it begins.
    pub beat: f64,
    /// How many bars come before it. Only CLAP tells.
    pub index: Option<usize>,
}

/// The beats that a host repeats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LoopRange {
    pub start: f64,
    pub end: f64,
}
