//! The way of a played note from its port to the sound and to the solver.

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::mixer::LiveSender;
use crate::piano::{Input, MidiState};

/// Where the notes of all ports go. The sound has each note first, and neither waits for the solver.
pub struct LiveNotes {
    pub echoes: EchoFilter,
    /// The open stream's queue. Only ports' threads take this lock, never the audio thread.
    mixer: Mutex<Option<LiveSender>>,
    solver: mpsc::Sender<Input>,
}

impl LiveNotes {
    /// Also returns the solver's end.
    pub fn new() -> (Arc<Self>, mpsc::Receiver<Input>) {
        let (solver, receiver) = mpsc::channel();
        (Arc::new(Self { echoes: EchoFilter::default(), mixer: Mutex::new(None), solver }), receiver)
    }

    pub fn set_mixer(&self, mixer: LiveSender) {
        *self.mixer.lock() = Some(mixer);
    }

    fn play(&self, played: Instant, input: Input) {
        if let Some(mixer) = &mut *self.mixer.lock() {
            // The queue is full only when no audio is running.
            let _ = mixer.push((played, input));
        }
        // This fails only while the app is quitting.
        let _ = self.solver.send(input);
    }
}

/// What listens to one port. Its keys and its pedal rise when it is dropped, since a keyboard that is
/// pulled out sends no note-offs.
pub struct Keyboard {
    live: Arc<LiveNotes>,
    midi: MidiState,
    /// The timestamp of the last message, and when that was played.
    last: Option<(u64, Instant)>,
}

impl Keyboard {
    pub fn new(live: Arc<LiveNotes>) -> Self {
        Self { live, midi: MidiState::default(), last: None }
    }

    /// Returns whether the message pressed a key or the pedal.
    pub fn receive(&mut self, stamp_us: u64, bytes: &[u8], arrived: Instant) -> bool {
        let played = self.time_of(stamp_us, arrived);
        let mut has_pressed = false;
        if !self.live.echoes.is_echo(bytes, arrived) {
            self.midi.message(bytes, &mut |input| {
                has_pressed |= input.is_press();
                self.live.play(played, input);
            });
        }
        has_pressed
    }

    /// A message was played as long after the last as their timestamps say, but never after it arrived.
    fn time_of(&mut self, stamp_us: u64, arrived: Instant) -> Instant {
        /// The port's clock may run slower than ours by up to this factor.
        const DRIFT: f64 = 1.001;
        let expected = self.last.and_then(|(last_us, last)| {
            last.checked_add(Duration::from_micros(stamp_us.checked_sub(last_us)?).mul_f64(DRIFT))
        });
        let played = expected.map_or(arrived, |expected| expected.min(arrived));
        self.last = Some((stamp_us, played));
        played
    }
}

impl Drop for Keyboard {
    fn drop(&mut self) {
        self.midi.release_all(&mut |input| self.live.play(Instant::now(), input));
    }
}

/// A round trip over USB takes a few milliseconds, and one over Bluetooth some tens.
const LONGEST_ROUND_TRIP: Duration = Duration::from_millis(100);

/// Recognises the app's own MIDI when a loopback port, or an instrument's MIDI thru, brings it back. It holds the
/// presses of keys and the pedal that have just been sent.
///
/// Releases are never taken for echoes. One for a key that is not down does nothing, whereas losing the
/// player's own would leave a key stuck.
#[derive(Default)]
pub struct EchoFilter(Mutex<VecDeque<(Instant, [u8; 3])>>);

/// The message without its channel, if it presses a key or the pedal.
fn as_press(bytes: &[u8]) -> Option<[u8; 3]> {
    let &[status, number, value] = bytes else { return None };
    let press = [status & 0xF0, number, value];
    matches!(press, [0x90, _, 1..=127] | [0xB0, 64, 64..=127]).then_some(press)
}

impl EchoFilter {
    pub fn note_sent(&self, bytes: &[u8], now: Instant) {
        let mut sent = self.0.lock();
        sent.retain(|&(then, _)| now - then <= LONGEST_ROUND_TRIP);
        sent.extend(as_press(bytes).map(|press| (now, press)));
    }

    pub fn is_echo(&self, bytes: &[u8], now: Instant) -> bool {
        let press = as_press(bytes);
        self.0.lock().iter().any(|&(then, sent)| Some(sent) == press && now - then <= LONGEST_ROUND_TRIP)
    }
}
