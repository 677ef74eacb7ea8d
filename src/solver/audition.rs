//! The product playing a script by itself: at any speed, in a loop, with one hand or both.

use std::ops::Range;
use std::sync::Arc;

use crate::engine::{Event, Timed};
use crate::motion::FORESIGHT_S;
use crate::piano::{Choice, Hand, Handover, Hands, Note};
use crate::script::Script;

/// The hands get this long to reach the first notes.
const LEAD_IN_S: f64 = 0.35;
const SHORTEST_LOOP_S: f64 = 0.1;

#[derive(Clone, Debug, PartialEq)]
pub struct Audition {
    pub from_s: f64,
    /// 1 is the script's own tempo.
    pub speed: f64,
    pub looped_s: Option<Range<f64>>,
    pub hands: Hands,
}

impl Default for Audition {
    fn default() -> Self {
        Self { from_s: 0.0, speed: 1.0, looped_s: None, hands: Hands::Both }
    }
}

impl Audition {
    /// Beginning inside its loop, unless that is too short to be one.
    pub fn within_loop(self) -> Self {
        let looped_s = self.looped_s.filter(|looped| looped.end - looped.start >= SHORTEST_LOOP_S);
        let outside = looped_s.as_ref().filter(|looped| !looped.contains(&self.from_s));
        Self { from_s: outside.map_or(self.from_s, |looped| looped.start), looped_s, ..self }
    }
}

pub struct Playback {
    pub script: Arc<Script>,
    audition: Audition,
    /// The engine's time at which `from_s` is shown.
    start_s: f64,
    /// How far the script has been handed to the engine, counting every lap.
    sent_s: f64,
    /// The pedal is yet to be put as the script has it where this lap begins.
    is_lap_new: bool,
}

impl Playback {
    pub fn new(script: Arc<Script>, audition: Audition, now_s: f64) -> Self {
        let audition = audition.within_loop();
        Self { script, start_s: now_s + LEAD_IN_S, sent_s: audition.from_s, is_lap_new: true, audition }
    }

    /// The time in the script that is shown at `time_s`, counting every lap.
    fn unrolled_s(&self, time_s: f64) -> f64 {
        self.audition.from_s + (time_s - self.start_s).max(0.0) * self.audition.speed
    }

    /// How much of an unrolled time is whole laps.
    fn laps_s(&self, unrolled_s: f64) -> f64 {
        let whole = |lap: &Range<f64>| {
            ((unrolled_s - lap.start) / (lap.end - lap.start) + 1e-9).floor() * (lap.end - lap.start)
        };
        self.audition.looped_s.as_ref().map_or(0.0, whole)
    }

    pub fn place_s(&self, time_s: f64) -> f64 {
        self.unrolled_s(time_s) - self.laps_s(self.unrolled_s(time_s))
    }

    pub fn is_over(&self, time_s: f64) -> bool {
        self.audition.looped_s.is_none() && self.script.sounding(self.place_s(time_s)..f64::INFINITY).next().is_none()
    }

    /// Hands over what the engine should foresee by `now_s`.
    pub fn feed(&mut self, now_s: f64, mut send: impl FnMut(Timed)) {
        /// A note on a bar line belongs to the bar that it begins, whatever the rounding.
        const EARLY_S: f64 = 1e-4;
        let until_s = self.unrolled_s(now_s + FORESIGHT_S);
        while self.sent_s < until_s {
            let laps_s = self.laps_s(self.sent_s);
            let end_s = self.audition.looped_s.as_ref().map_or(f64::INFINITY, |looped| looped.end);
            let span_s = self.sent_s - laps_s - EARLY_S..(until_s - laps_s).min(end_s) - EARLY_S;
            let at = |script_s: f64| {
                self.start_s + (script_s.min(end_s) + laps_s - self.audition.from_s) / self.audition.speed
            };
            for rank in self.script.rank_at(span_s.start)..self.script.rank_at(span_s.end) {
                let (note, plays) =
                    (self.script.note(rank), |hand: Hand| self.audition.hands.only().is_none_or(|only| only == hand));
                if let Some(choice) = self.script.choice(rank).filter(|choice| plays(choice.hand)) {
                    let note = Note { onset_s: at(note.onset_s), offset_s: at(note.offset_s), ..*note };
                    let handover = choice.handover.map(|handover| Handover { time_s: at(handover.time_s), ..handover });
                    send(Timed { time_s: now_s, event: Event::Foresee(note, Choice { handover, ..choice }) });
                }
            }
            let pedal = &self.script.piece.pedal;
            let (past, coming) = pedal.split_at(pedal.partition_point(|pedal| pedal.time_s < span_s.start));
            if std::mem::take(&mut self.is_lap_new) {
                send(Timed {
                    time_s: at(span_s.start),
                    event: Event::Pedal(past.last().is_some_and(|pedal| pedal.down)),
                });
            }
            for pedal in coming.iter().take_while(|pedal| pedal.time_s < span_s.end) {
                send(Timed { time_s: at(pedal.time_s), event: Event::Pedal(pedal.down) });
            }
            (self.sent_s, self.is_lap_new) = (until_s.min(end_s + laps_s), until_s >= end_s + laps_s);
        }
    }
}

/// Events that put the hands on the keys that are down at `script_s`, and leave them there.
pub fn pose(script: &Script, script_s: f64, hands: Hands, now_s: f64) -> impl Iterator<Item = Event> {
    const TRAVEL_S: f64 = 0.16;
    /// Keys that rise this soon are the last chord's, overlapping this one.
    const OVERLAP_S: f64 = 0.08;
    script.sounding(script_s..script_s + crate::piano::CHORD_S).filter_map(move |rank| {
        let (note, choice) = (script.note(rank), script.choice(rank)?);
        let is_new = note.onset_s >= script_s - 1e-6;
        let is_down = is_new || choice.released_s().unwrap_or(note.offset_s) > script_s + OVERLAP_S;
        let held = Note { onset_s: now_s + TRAVEL_S, offset_s: f64::INFINITY, ..*note };
        (is_down && hands.only().is_none_or(|only| only == choice.hand))
            .then_some(Event::Foresee(held, Choice { handover: None, ..choice }))
    })
}
