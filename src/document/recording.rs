//! When the take is being written, and at which place in the song.
//!
//! It is written in Live guess while the transport rolls, and whenever Record is on. With the
//! transport stopped, Record counts time from the first note, which it puts at the cursor. In Script
//! mode a rolling transport makes passes too, which are not written.

use crate::piano::{Input, Key, Pedal};
use crate::script::{HostTransport, Pass, Recorder, SongPosition};

/// What the host said about its transport, and when.
#[derive(Clone, Copy)]
struct Report {
    time_s: f64,
    transport: HostTransport,
}

/// Turns timed input into passes. A method that ends a pass returns it, and the caller gives it to
/// [`Project::record`](super::Project::record).
pub struct Recording {
    is_record_on: bool,
    /// Whether a rolling transport is recorded without Record, as it is in Live guess.
    is_automatic: bool,
    /// Whether the user has asked for the current pass to be written, although it would not be.
    is_kept: bool,
    /// Whether the current pass goes into the take.
    is_written: bool,
    /// It is `None` while the transport is stopped.
    report: Option<Report>,
    /// Where a pass without the transport begins.
    cursor: SongPosition,
    /// When the first note of such a pass came.
    free_since_s: Option<f64>,
    /// The depth of each [`Pedal`], which a pass begins with.
    depths: [u8; 3],
    /// How many keys and pedal moves have been recorded, in all passes.
    heard_count: u64,
    recorder: Option<Recorder>,
}

impl Default for Recording {
    fn default() -> Self {
        Self {
            is_record_on: false,
            is_automatic: true,
            is_kept: false,
            is_written: false,
            report: None,
            cursor: SongPosition::START,
            free_since_s: None,
            depths: [0; 3],
            heard_count: 0,
            recorder: None,
        }
    }
}

impl Recording {
    pub fn is_record_on(&self) -> bool {
        self.is_record_on
    }

    pub fn is_rolling(&self) -> bool {
        self.report.is_some()
    }

    /// A number that grows whenever the current pass would write more into the take.
    pub fn heard_count(&self) -> u64 {
        self.heard_count
    }

    /// The notes that are being written, if there is such a pass or Record waits for its first note.
    pub fn note_count(&self) -> Option<usize> {
        self.is_written.then(|| self.recorder.as_ref().map_or(0, Recorder::note_count))
    }

    /// Whether the current pass goes into the take. It is `None` if there is no pass.
    pub fn is_written(&self) -> Option<bool> {
        self.recorder.as_ref().map(|_| self.is_written)
    }

    /// Has the current pass written into the take, from its beginning to its end.
    pub fn keep(&mut self) {
        self.is_kept = self.recorder.is_some();
        self.is_written |= self.is_kept;
    }

    /// Moves the cursor, unless a pass is under way.
    pub fn set_cursor(&mut self, cursor: SongPosition) {
        if self.note_count().is_none_or(|count| count == 0) {
            self.cursor = cursor;
        }
    }

    pub fn set_record(&mut self, is_on: bool, time_s: f64) -> Option<Pass> {
        self.is_record_on = is_on;
        self.start_or_stop(time_s)
    }

    pub fn set_automatic(&mut self, is_automatic: bool, time_s: f64) -> Option<Pass> {
        self.is_automatic = is_automatic;
        self.start_or_stop(time_s)
    }

    /// Takes a new tempo or position from a transport that is playing on.
    pub fn follow(&mut self, transport: HostTransport, time_s: f64) -> Option<Pass> {
        self.report = Some(Report { time_s, transport });
        self.start_or_stop(time_s)
    }

    /// Takes a transport that has started, stopped or moved. That ends the current pass.
    pub fn jump(&mut self, transport: Option<HostTransport>, time_s: f64) -> Option<Pass> {
        let is_seamless = self.is_rolling() && transport.is_some();
        let ended = self.end(time_s).map(|pass| Pass { ends_in_jump: is_seamless, ..pass });
        self.report = transport.map(|transport| Report { time_s, transport });
        self.start_or_stop(time_s);
        if let Some((recorder, ended)) = self.recorder.as_mut().zip(ended.as_ref()).filter(|_| is_seamless) {
            recorder.set_jumped_from(ended.beats.end);
        }
        ended
    }

    /// Notes that the song stood still for `stalled_s` while the host was not calling. Returns its
    /// position at `time_s`, if the transport rolls.
    pub fn resume(&mut self, stalled_s: f64, time_s: f64) -> Option<SongPosition> {
        self.report.as_mut()?.time_s += stalled_s;
        Some(self.position(time_s))
    }

    /// Ends the current pass, and begins a new one if one is due.
    pub fn restart(&mut self, time_s: f64) -> Option<Pass> {
        let ended = self.end(time_s);
        self.cursor = SongPosition::START;
        self.start_or_stop(time_s);
        ended
    }

    pub fn hear(&mut self, input: Input, time_s: f64) {
        if self.is_record_on && self.recorder.is_none() && matches!(input, Input::Press(..)) {
            self.recorder = Some(self.begin(self.cursor));
            self.free_since_s = Some(time_s);
        }
        match input {
            Input::Pedal(pedal, depth) => self.depths[pedal as usize] = depth,
            Input::ReleaseAll => self.depths = [0; 3],
            Input::Press(..) | Input::Release(_) => {}
        }
        let beat = self.position(time_s).beat;
        let Some(recorder) = &mut self.recorder else { return };
        self.heard_count += u64::from(self.is_written);
        match input {
            Input::Press(key, velocity) => recorder.press(beat, key, velocity),
            Input::Release(key) => recorder.release(beat, key),
            Input::Pedal(pedal, depth) => recorder.pedal(beat, pedal, depth),
            Input::ReleaseAll => {
                for key in Key::all() {
                    recorder.release(beat, key);
                }
            }
        }
    }

    /// The current pass as it would be if it ended at `time_s`.
    pub fn so_far(&self, time_s: f64) -> Option<Pass> {
        let pass = self.recorder.as_ref()?.so_far(self.position(time_s).beat, self.is_rolling());
        Some(Pass { is_written: self.is_written, ..pass })
    }

    pub fn position(&self, time_s: f64) -> SongPosition {
        match self.report {
            Some(report) => report.transport.position.after(time_s - report.time_s),
            None => self.cursor.after(time_s - self.free_since_s.unwrap_or(time_s)),
        }
    }

    fn begin(&self, position: SongPosition) -> Recorder {
        let mut recorder = Recorder::begin(position);
        for (pedal, depth) in Pedal::ALL.into_iter().zip(self.depths).filter(|&(_, depth)| depth > 0) {
            recorder.pedal(position.beat, pedal, depth);
        }
        recorder
    }

    fn end(&mut self, time_s: f64) -> Option<Pass> {
        let pass = self.so_far(time_s);
        self.recorder = None;
        self.is_kept = false;
        self.free_since_s = None;
        pass
    }

    /// Begins or ends a pass, as the switches and the transport now say.
    fn start_or_stop(&mut self, time_s: f64) -> Option<Pass> {
        let is_written = self.is_record_on || self.is_kept || (self.is_automatic && self.is_rolling());
        let ended = if is_written == self.is_written { None } else { self.end(time_s) };
        self.is_written = is_written;
        if let Some(report) = self.report {
            let position = self.position(time_s);
            let mut recorder = self.recorder.take().unwrap_or_else(|| self.begin(position));
            recorder.follow(HostTransport { position, ..report.transport });
            self.recorder = Some(recorder);
        }
        ended
    }
}
