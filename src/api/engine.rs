//! Running the engine from a program.

use std::fmt;

use super::frame::Frame;
use super::player::Player;
use crate::engine::{Event, Performance};
use crate::error::Error;
use crate::fingering::Fingerer;
use crate::piano::Input;

/// The latest time that an engine takes. A year is far from where seconds lose their precision.
const MAX_TIME_S: f64 = 366.0 * 86_400.0;

/// Turns key presses into frames of two moving hands, as the plugin does.
///
/// It has no thread or clock: the caller gives every time, in seconds from 0. The same calls always give the same
/// frames. A note's finger is chosen 30 ms after its onset, when the rest of its chord is known. So send the events
/// up to [`Self::LOOK_AHEAD_S`] after a time before asking for the frame at that time. An event that comes later
/// than that shows late. An engine from a [`Fingerer`](crate::Fingerer) with a longer look-ahead needs them that
/// much earlier.
///
/// ```
/// use handoscope::{Engine, Hand, Player};
///
/// let mut engine = Engine::new(Player::default());
/// engine.press(1.0, 72, 80)?;
/// engine.release(2.0, 72)?;
///
/// let key = engine.frame_at(1.5)?.key(72).unwrap();
/// assert_eq!((key.depth, key.hand), (1.0, Some(Hand::Right)));
/// assert_eq!(engine.frame_at(2.5)?.key(72).unwrap().depth, 0.0);
/// # Ok::<(), handoscope::Error>(())
/// ```
pub struct Engine {
    performance: Performance,
    /// The time of the last frame that was asked for.
    shown_s: f64,
}

impl Engine {
    /// How far the events should run ahead of the frames: those 30 ms, and one step of the engine.
    pub const LOOK_AHEAD_S: f64 = 0.04;

    /// An engine that guesses each hand and finger from the notes that it has heard so far.
    /// [`Fingering::engine`](crate::Fingering::engine) gives one that knows a whole piece.
    pub fn new(player: Player) -> Self {
        Self::playing(Performance::new(&Fingerer::new(player.0), Vec::new()))
    }

    pub(super) fn playing(performance: Performance) -> Self {
        Self { performance, shown_s: 0.0 }
    }

    /// A key goes down. As in MIDI, a velocity of 0 lets it go. A pitch that a piano lacks is ignored.
    ///
    /// # Errors
    ///
    /// Fails if `time_s` is not from 0 to a year, or `velocity` is above 127.
    pub fn press(&mut self, time_s: f64, pitch: u8, velocity: u8) -> Result<(), Error> {
        if velocity > 127 {
            return Err(Error::invalid(format!("the velocity, {velocity}, is not from 0 to 127")));
        }
        self.send(time_s, Input::note(pitch, velocity))
    }

    /// A key comes up.
    ///
    /// # Errors
    ///
    /// Fails if `time_s` is not from 0 to a year.
    pub fn release(&mut self, time_s: f64, pitch: u8) -> Result<(), Error> {
        self.press(time_s, pitch, 0)
    }

    /// The sustain pedal goes down or comes up.
    ///
    /// # Errors
    ///
    /// Fails if `time_s` is not from 0 to a year.
    pub fn pedal(&mut self, time_s: f64, is_down: bool) -> Result<(), Error> {
        self.send(time_s, Some(Input::sustain(is_down)))
    }

    /// Moves on to `time_s`, and returns the frame there.
    ///
    /// # Errors
    ///
    /// Fails if `time_s` is not from 0 to a year, or lies before the last frame.
    pub fn frame_at(&mut self, time_s: f64) -> Result<Frame, Error> {
        check_time(time_s)?;
        if time_s < self.shown_s {
            return Err(Error::invalid(format!("the time, {time_s} s, is before the last frame, {} s", self.shown_s)));
        }
        self.shown_s = time_s;
        Ok(Frame(self.performance.frame_at(time_s)))
    }

    fn send(&mut self, time_s: f64, input: Option<Input>) -> Result<(), Error> {
        check_time(time_s)?;
        if let Some(input) = input {
            self.performance.send(time_s, Event::Input(input));
        }
        Ok(())
    }
}

fn check_time(time_s: f64) -> Result<(), Error> {
    if (0.0..=MAX_TIME_S).contains(&time_s) {
        return Ok(());
    }
    Err(Error::invalid(format!("the time, {time_s}, is not a number of seconds from 0 to {MAX_TIME_S}")))
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("time_s", &self.shown_s).finish_non_exhaustive()
    }
}
