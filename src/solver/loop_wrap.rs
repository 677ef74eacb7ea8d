//! Puts the jump of a host's loop at the instant when it happened.
//!
//! A host gives one position for each block. With latency behind the plugin a loop wraps inside a
//! block, and some hosts show the jump only some blocks later, or before the loop has ended. So the
//! events around the loop's end wait until the host has said where it went on.

use std::collections::VecDeque;

use super::queue::HostEvent;
use crate::engine::Timed;
use crate::piano::Input;
use crate::script::{HostTransport, LoopRange, SongPosition};

/// A change of tempo in the last block may move the wrap by this much.
const MARGIN_S: f64 = 0.02;
/// Hosts round their positions, so an event this long before the wrap belongs after it.
const TOLERANCE_S: f64 = 0.002;
/// A host that has not jumped this long after the loop's end is playing on.
const MAX_WAIT_S: f64 = 1.0;

/// A transport that is rolling towards the end of its loop.
#[derive(Clone, Copy)]
struct Lap {
    range: LoopRange,
    /// When it will reach the end.
    end_s: f64,
    /// The transport there.
    at_end: HostTransport,
}

impl Lap {
    fn of(transport: HostTransport, time_s: f64) -> Option<Self> {
        let range = transport.loop_range.filter(|range| transport.position.beat < range.end)?;
        let left_s = transport.position.seconds_until(range.end);
        Some(Self { range, end_s: time_s + left_s, at_end: transport.after(left_s) })
    }
}

/// A jump to the start of the loop.
#[derive(Clone, Copy)]
struct Wrap {
    time_s: f64,
    lap: Lap,
    at_start: HostTransport,
}

/// Reorders the audio thread's events, so that each wrap comes at its own time.
#[derive(Default)]
pub struct LoopWrap {
    lap: Option<Lap>,
    /// A wrap that the host has shown before its time.
    announced: Option<Wrap>,
    waiting: VecDeque<Timed<HostEvent>>,
    ready: VecDeque<Timed<HostEvent>>,
}

impl LoopWrap {
    pub fn push(&mut self, timed: Timed<HostEvent>) {
        self.advance(timed.time_s);
        match timed.event {
            HostEvent::Transport { transport, has_jumped: true } => self.jump(transport, timed.time_s),
            HostEvent::Transport { transport: Some(transport), .. } => self.follow(transport, timed),
            HostEvent::Gap { .. } => self.play_on(None, timed),
            _ if self.waits_from_s().is_some_and(|from_s| timed.time_s >= from_s) => self.waiting.push_back(timed),
            _ => self.ready.push_back(timed),
        }
    }

    /// Notes that all events before `time_s` have been pushed.
    pub fn advance(&mut self, time_s: f64) {
        if let Some(wrap) = self.announced.take_if(|wrap| time_s >= wrap.time_s - TOLERANCE_S) {
            self.wrap(wrap);
            self.release(f64::INFINITY);
        }
        if self.lap.take_if(|lap| time_s > lap.end_s + MAX_WAIT_S).is_some() {
            self.release(f64::INFINITY);
        }
    }

    pub fn pop(&mut self) -> Option<Timed<HostEvent>> {
        self.ready.pop_front()
    }

    /// The time from which the song's position is in doubt.
    pub fn waits_from_s(&self) -> Option<f64> {
        self.lap.map(|lap| lap.end_s - MARGIN_S)
    }

    fn follow(&mut self, transport: HostTransport, timed: Timed<HostEvent>) {
        let is_past = |lap: Lap| transport.loop_range == Some(lap.range) && transport.position.beat >= lap.range.end;
        if self.announced.is_some() {
            // Until the announced wrap, the host's positions lie before the loop's start and are ignored.
        } else if self.lap.is_some_and(is_past) {
            self.waiting.push_back(timed);
        } else {
            self.play_on(Some(transport), timed);
        }
    }

    fn jump(&mut self, transport: Option<HostTransport>, time_s: f64) {
        let wrap = self.lap.zip(transport).and_then(|(lap, transport)| {
            let until_start_s = transport.position.seconds_until(lap.range.start);
            let wrap_s = time_s + until_start_s;
            let is_in_time = (lap.end_s - MARGIN_S..=time_s.max(lap.end_s) + MARGIN_S).contains(&wrap_s);
            is_in_time.then(|| Wrap { time_s: wrap_s, lap, at_start: transport.after(until_start_s) })
        });
        match wrap {
            Some(wrap) if wrap.time_s > time_s + TOLERANCE_S => self.announced = Some(wrap),
            Some(wrap) => {
                self.wrap_skipped_laps(wrap);
                self.wrap(wrap);
                self.release(f64::INFINITY);
            }
            None => {
                self.stop_at_loop_end(time_s);
                self.play_on(transport, report(time_s, transport, true));
            }
        }
    }

    /// A loop that is shorter than a block wraps several times for one jump of the host's.
    fn wrap_skipped_laps(&mut self, last: Wrap) {
        let lap_s = last.at_start.position.seconds_until(last.lap.range.end);
        let mut time_s = last.lap.end_s;
        while time_s + lap_s < last.time_s + MARGIN_S {
            self.wrap(Wrap { time_s, ..last });
            time_s += lap_s;
        }
    }

    fn wrap(&mut self, Wrap { time_s, lap, at_start }: Wrap) {
        self.release(time_s - TOLERANCE_S);
        self.waiting.retain(|timed| !matches!(timed.event, HostEvent::Transport { .. }));
        for timed in &mut self.waiting {
            timed.time_s = timed.time_s.max(time_s);
        }
        let at_start =
            HostTransport { position: SongPosition { beat: lap.range.start, ..at_start.position }, ..at_start };
        self.ready.push_back(report(time_s, Some(lap.at_end), false));
        self.ready.push_back(report(time_s, Some(at_start), true));
        self.lap = Lap::of(at_start, time_s);
    }

    /// After a stop or a seek just past the loop's end, nothing says where the last notes belong. The
    /// pass then ends with the loop, and without them.
    fn stop_at_loop_end(&mut self, time_s: f64) {
        let Some(lap) = self.lap.filter(|lap| time_s > lap.end_s) else { return };
        self.release(lap.end_s - TOLERANCE_S);
        self.waiting
            .retain(|timed| !matches!(timed.event, HostEvent::Transport { .. } | HostEvent::Input(Input::Press(..))));
        self.ready.push_back(report(lap.end_s, None, true));
    }

    /// Passes on all that waits and then `timed`, and goes on from `transport`.
    fn play_on(&mut self, transport: Option<HostTransport>, timed: Timed<HostEvent>) {
        self.release(f64::INFINITY);
        self.ready.push_back(timed);
        self.announced = None;
        self.lap = transport.and_then(|transport| Lap::of(transport, timed.time_s));
    }

    fn release(&mut self, before_s: f64) {
        while let Some(timed) = self.waiting.pop_front_if(|timed| timed.time_s < before_s) {
            self.ready.push_back(timed);
        }
    }
}

fn report(time_s: f64, transport: Option<HostTransport>, has_jumped: bool) -> Timed<HostEvent> {
    Timed { time_s, event: HostEvent::Transport { transport, has_jumped } }
}
