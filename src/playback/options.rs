//! What is played of a script.

use std::ops::Range;

use crate::piano::Hands;

/// A shorter loop is a slip of the mouse, and would come round many times within one step.
const MIN_LOOP_S: f64 = 0.1;

/// The Mode parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ModeSetting {
    /// Only the notes that have been heard count, and a rolling transport is recorded.
    #[default]
    LiveGuess,
    /// Played notes are looked up in the opened piece or the take.
    Script,
}

/// What is played of a script, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct PlaybackOptions {
    /// The place in the script at which playing begins.
    pub from_s: f64,
    /// A multiple of the script's own tempo.
    pub speed: f64,
    pub loop_s: Option<Range<f64>>,
    /// The hands that are played. In practice they are the pupil's.
    pub hands: Hands,
    /// These count for playing and for playing along.
    pub has_metronome: bool,
    pub has_count_in: bool,
    /// Whether a loop that is played along with gets faster after each clean attempt.
    pub speeds_up: bool,
}

impl Default for PlaybackOptions {
    fn default() -> Self {
        Self {
            from_s: 0.0,
            speed: 1.0,
            loop_s: None,
            hands: Hands::Both,
            has_metronome: false,
            has_count_in: false,
            speeds_up: false,
        }
    }
}

impl PlaybackOptions {
    /// Where in the script a lap ends. It is infinite if there is no loop.
    pub fn end_s(&self) -> f64 {
        self.loop_s.as_ref().map_or(f64::INFINITY, |loop_s| loop_s.end)
    }

    /// These options with the start moved into the loop. A loop that is too short is dropped.
    pub fn within_loop(self) -> Self {
        let loop_s = self.loop_s.filter(|span| span.end - span.start >= MIN_LOOP_S);
        let loop_elsewhere = loop_s.as_ref().filter(|span| !span.contains(&self.from_s));
        Self { from_s: loop_elsewhere.map_or(self.from_s, |span| span.start), loop_s, ..self }
    }
}
