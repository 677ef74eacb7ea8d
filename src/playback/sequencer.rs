//! The product playing a script by itself: at any speed, in a loop, with one hand or both.

use std::ops::Range;
use std::sync::Arc;

use super::options::PlaybackOptions;
use super::view::{Beat, Flow};
use crate::engine::{Event, Timed};
use crate::motion::{PLANNING_HORIZON_S, Rest, rests};
use crate::piano::{Choice, Handover, Note, Pulse};
use crate::script::Script;

/// The hands get this long to reach the first notes.
const LEAD_IN_S: f64 = 0.35;
/// Ranges are taken this much early, so that a note on a bar line belongs to the bar that it begins,
/// whatever the rounding.
const ROUNDING_S: f64 = 1e-4;

/// What a sequencer plays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The chosen hands, with the pedal.
    Soloist,
    /// The hand that is not chosen, if there is one. The pedal is the pupil's.
    Accompanist,
}

/// What has become due.
#[derive(Default)]
pub struct Due {
    pub events: Vec<Timed>,
    /// The metronome's beats, on the engine's clock and in order.
    pub clicks: Vec<Pulse>,
}

/// Turns a script into events for the engine, a little ahead of their time.
///
/// "Unrolled" time is the script's, counted on through every lap of a loop.
pub struct Sequencer {
    pub script: Arc<Script>,
    options: PlaybackOptions,
    role: Role,
    rests: Vec<Rest>,
    /// The engine's time at which the first place is shown.
    start_s: f64,
    /// The beats before that, in the script's time.
    count_in: Vec<Pulse>,
    /// The unrolled time up to which events have been made. It is `None` at first.
    sent_s: Option<f64>,
    /// Whether the pedal has yet to be set as the script has it where this lap begins.
    is_lap_new: bool,
}

impl Sequencer {
    pub fn new(script: Arc<Script>, options: PlaybackOptions, role: Role, now_s: f64) -> Self {
        let options = options.within_loop();
        let rests = rests(script.notes(), script.choices());
        let count_in = if options.has_count_in { script.grid.count_in(options.from_s) } else { Vec::new() };
        let counted_s = count_in.first().map_or(0.0, |first| (options.from_s - first.time_s) / options.speed);
        Self {
            script,
            rests,
            role,
            start_s: now_s + LEAD_IN_S + counted_s,
            count_in,
            sent_s: None,
            is_lap_new: true,
            options,
        }
    }

    /// Whether it goes round its loop. A loop that may speed up is played once, and begun again by the caller.
    pub fn repeats(&self) -> bool {
        self.options.loop_s.is_some() && !(self.options.speeds_up && self.role == Role::Accompanist)
    }

    /// The place in the script that is shown at the engine's `time_s`.
    pub fn position_s(&self, time_s: f64) -> f64 {
        self.flowing_s(time_s.max(self.start_s)).min(self.end_s())
    }

    /// The same, but moving up to the first place before the start, and on after the end.
    fn flowing_s(&self, time_s: f64) -> f64 {
        self.unrolled_s(time_s) - self.laps_s(self.unrolled_s(time_s))
    }

    /// The notes as they fall at the engine's `time_s`.
    pub fn flow(&self, time_s: f64) -> Flow {
        let lap_s = self.options.loop_s.clone().filter(|_| self.repeats());
        let start_s =
            lap_s.as_ref().filter(|_| self.lap_at(time_s) > 0).map_or(self.options.from_s, |lap_s| lap_s.start);
        let flow = Flow::new(Arc::clone(&self.script), self.flowing_s(time_s));
        Flow { span_s: start_s..self.end_s(), lap_s, hands: self.options.hands, ..flow }
    }

    /// The latest beat at the engine's `time_s`, while there is a metronome or a count-in.
    pub fn beat(&self, time_s: f64) -> Option<Beat> {
        let place_s = self.flowing_s(time_s);
        let has_come = |pulse: &Pulse| pulse.time_s <= place_s;
        let is_count_in = time_s < self.start_s;
        let pulse = if is_count_in {
            self.count_in.iter().copied().rfind(has_come)
        } else {
            self.script.grid.pulses_around(place_s).take_while(has_come).last().filter(|_| self.options.has_metronome)
        };
        pulse.map(|pulse| Beat { count: pulse.count, is_count_in })
    }

    pub fn is_over(&self, time_s: f64) -> bool {
        self.options.loop_s.is_none() && self.script.sounding(self.position_s(time_s)..f64::INFINITY).next().is_none()
    }

    /// What the engine and the sound should know of by `now_s`. Each thing is returned once.
    pub fn due(&mut self, now_s: f64) -> Due {
        let until_s =
            self.unrolled_s(now_s + PLANNING_HORIZON_S).min(if self.repeats() { f64::INFINITY } else { self.end_s() });
        let mut due = Due::default();
        if self.sent_s.is_none() {
            due.clicks.extend(
                self.count_in.iter().map(|&pulse| Pulse { time_s: self.engine_time_s(pulse.time_s, 0.0), ..pulse }),
            );
        }
        let mut sent_s = self.sent_s.unwrap_or(self.options.from_s);
        while sent_s < until_s {
            let laps_s = self.laps_s(sent_s);
            let span_s = sent_s - laps_s - ROUNDING_S..(until_s - laps_s).min(self.end_s()) - ROUNDING_S;
            due.events.extend(self.notes(&span_s, laps_s).map(|event| Timed { time_s: now_s, event }));
            due.events.extend(self.pedal_moves(&span_s, laps_s).into_iter().filter(|_| self.role == Role::Soloist));
            due.events.extend(self.rests(&span_s, laps_s));
            due.clicks.extend(self.clicks(&span_s, laps_s));
            let lap_end_s = self.end_s() + laps_s;
            sent_s = until_s.min(lap_end_s);
            self.is_lap_new = until_s >= lap_end_s;
        }
        self.sent_s = Some(sent_s);
        due
    }

    fn clicks(&self, span_s: &Range<f64>, laps_s: f64) -> impl Iterator<Item = Pulse> {
        let last_s = if self.options.loop_s.is_some() { f64::INFINITY } else { self.script.end_s() };
        let is_due = move |pulse: &Pulse| self.options.has_metronome && pulse.time_s < span_s.end.min(last_s);
        let due = self
            .script
            .grid
            .pulses_around(span_s.start)
            .take_while(is_due)
            .filter(|pulse| pulse.time_s >= span_s.start);
        due.map(move |pulse| Pulse { time_s: self.engine_time_s(pulse.time_s, laps_s), ..pulse })
    }

    fn notes(&self, span_s: &Range<f64>, laps_s: f64) -> impl Iterator<Item = Event> {
        let at = move |script_s: f64| self.engine_time_s(script_s, laps_s);
        (self.script.index_at(span_s.start)..self.script.index_at(span_s.end)).filter_map(move |index| {
            let is_played = |_: &Choice| self.script.is_for(index, self.options.hands) == (self.role == Role::Soloist);
            let choice = self.script.choice(index).filter(is_played)?;
            let note = self.script.note(index);
            let note = Note { onset_s: at(note.onset_s), offset_s: at(note.offset_s), ..*note };
            let handover = choice.handover.map(|handover| Handover { time_s: at(handover.time_s), ..handover });
            Some(Event::Schedule(note, Choice { handover, ..choice }))
        })
    }

    fn pedal_moves(&self, span_s: &Range<f64>, laps_s: f64) -> Vec<Timed> {
        let timed = |script_s: f64, down: bool| Timed {
            time_s: self.engine_time_s(script_s, laps_s),
            event: Event::Pedal(down),
        };
        let pedal = &self.script.pedal;
        let (past, coming) = pedal.split_at(pedal.partition_point(|pedal| pedal.time_s < span_s.start));
        let at_start = self.is_lap_new.then(|| timed(span_s.start, past.last().is_some_and(|pedal| pedal.down)));
        let within = coming.iter().take_while(|pedal| pedal.time_s < span_s.end);
        let left = self.script.left_pedals.iter().filter(|moved| span_s.contains(&moved.time_s));
        let left =
            left.map(|moved| Timed { event: Event::LeftPedal(moved.pedal, moved.down), ..timed(moved.time_s, false) });
        at_start.into_iter().chain(within.map(|pedal| timed(pedal.time_s, pedal.down))).chain(left).collect()
    }

    /// The rests that begin within `span_s`, or are under way where a lap begins. None outlasts its lap.
    fn rests(&self, span_s: &Range<f64>, laps_s: f64) -> impl Iterator<Item = Timed> {
        let is_due = |rest: &&Rest| {
            span_s.contains(&rest.from_s) || self.is_lap_new && (rest.from_s..rest.until_s).contains(&span_s.start)
        };
        self.rests.iter().filter(is_due).map(move |&rest| {
            let [from_s, until_s] =
                [rest.from_s.max(span_s.start), rest.until_s].map(|time_s| self.engine_time_s(time_s, laps_s));
            Timed { time_s: from_s, event: Event::Rest(Rest { from_s, until_s, ..rest }) }
        })
    }

    /// Where a lap ends in the script.
    fn end_s(&self) -> f64 {
        self.options.loop_s.as_ref().map_or(f64::INFINITY, |span| span.end)
    }

    /// When `script_s` is shown in the lap that comes after `laps_s`.
    fn engine_time_s(&self, script_s: f64, laps_s: f64) -> f64 {
        self.start_s + (script_s.min(self.end_s()) + laps_s - self.options.from_s) / self.options.speed
    }

    pub fn unrolled_s(&self, time_s: f64) -> f64 {
        self.options.from_s + (time_s - self.start_s) * self.options.speed
    }

    /// How many laps are over at the engine's `time_s`.
    pub fn lap_at(&self, time_s: f64) -> u32 {
        self.laps(self.unrolled_s(time_s)).0 as u32
    }

    /// How much of an unrolled time is whole laps.
    fn laps_s(&self, unrolled_s: f64) -> f64 {
        let (count, lap_s) = self.laps(unrolled_s);
        count * lap_s
    }

    /// The number of whole laps in an unrolled time, and the length of one.
    fn laps(&self, unrolled_s: f64) -> (f64, f64) {
        let Some(lap) = self.options.loop_s.as_ref().filter(|_| self.repeats()) else { return (0.0, 0.0) };
        let lap_s = lap.end - lap.start;
        (((unrolled_s - lap.start) / lap_s + 1e-9).floor().max(0.0), lap_s)
    }
}
