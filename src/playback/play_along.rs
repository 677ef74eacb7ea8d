//! Playing along: the script keeps its own time, plays what is not the pupil's, and marks each pass when it is over.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::judge::{Judge, PupilKey, WINDOW_S};
use super::options::PlaybackOptions;
use super::sequencer::{Role, Sequencer};
use crate::piano::{Choice, Key, KeySet, Note};
use crate::script::{Attempt, AttemptKind, Script, TOGETHER_S};

/// After a clean pass, a loop that speeds up gains this share of the piece's own tempo.
const SPEED_STEP: f64 = 0.05;
/// A pass keeps at most this many keys.
const MAX_KEYS: usize = 200_000;

pub struct PlayAlong {
    pub sequencer: Sequencer,
    pub options: PlaybackOptions,
    /// The pupil's keys by lap, for the laps that have yet to be marked.
    presses: BTreeMap<u32, Vec<PupilKey>>,
    /// The first of those laps.
    lap: u32,
    has_marked_a_pass: bool,
    /// The keys that were not asked for when they were last played.
    pub wrong: KeySet,
    is_over: bool,
}

impl PlayAlong {
    /// A loop is begun at its start, so that every pass is a whole one.
    pub fn new(script: Arc<Script>, options: PlaybackOptions, now_s: f64) -> Self {
        let mut options = options.within_loop();
        options.from_s = options.loop_s.as_ref().map_or(options.from_s, |loop_s| loop_s.start);
        Self {
            sequencer: Sequencer::new(script, options.clone(), Role::Accompanist, now_s),
            options,
            presses: BTreeMap::new(),
            lap: 0,
            has_marked_a_pass: false,
            wrong: KeySet::default(),
            is_over: false,
        }
    }

    fn span_s(&self) -> Range<f64> {
        self.options
            .loop_s
            .clone()
            .unwrap_or(self.options.from_s..self.sequencer.script.end_s().max(self.options.from_s) + 1e-3)
    }

    fn judge(&self) -> Judge<'_> {
        let PlaybackOptions { hands, speed, .. } = self.options;
        Judge { script: &self.sequencer.script, span_s: self.span_s(), hands, speed, kind: AttemptKind::InTime }
    }

    /// Where in the script `lap` is at `time_s`. Before that lap it is before its start.
    fn place_in(&self, lap: u32, time_s: f64) -> f64 {
        let span_s = self.span_s();
        self.sequencer.unrolled_s(time_s) - f64::from(lap) * (span_s.end - span_s.start)
    }

    /// Hears a key go down, and returns the script's choice for it.
    pub fn press(&mut self, key: Key, time_s: f64) -> Option<Choice> {
        let judge = self.judge();
        let press_in = |lap: u32| PupilKey { script_s: self.place_in(lap, time_s), key };
        let own_lap = self.sequencer.lap_at(time_s).max(self.lap);
        // Where two laps meet, a key may be late for the one or early for the other.
        let laps = own_lap.saturating_sub(1).max(self.lap)..=own_lap + u32::from(self.sequencer.repeats());
        let matches = laps.filter_map(|lap| Some((lap, judge.nearest(press_in(lap))?)));
        let nearest = matches.min_by(|a, b| a.1.1.total_cmp(&b.1.1));
        let lap = nearest.map_or(own_lap, |nearest| nearest.0);
        let press = press_in(lap);
        // Keys that are tried during the count-in are no part of the pass.
        if nearest.is_none() && press.script_s < judge.span_s.start - WINDOW_S * judge.speed {
            return None;
        }
        let choice = nearest.and_then(|(_, (index, _))| judge.script.required().choice(index));
        let is_wrong = nearest.is_none() && !judge.allows(press);
        self.wrong.set(key, is_wrong);
        let presses = self.presses.entry(lap).or_default();
        presses.extend((presses.len() < MAX_KEYS).then_some(press));
        choice
    }

    /// The pupil's next chord, at its times, so that the hands can get ready for it.
    pub fn awaited(&self, now_s: f64) -> Vec<(Note, Choice)> {
        const SEARCHED_NOTES: usize = 64;
        let required = self.sequencer.script.required();
        let position_s = self.place_in(self.sequencer.lap_at(now_s), now_s);
        let first = required.index_at(position_s - TOGETHER_S / 2.0).max(required.first_note_from(self.span_s().start));
        let timed = |index: usize| {
            let choice = required.choice(index).filter(|_| required.is_for(index, self.options.hands))?;
            let note = required.note(index);
            let [onset_s, offset_s] =
                [note.onset_s, note.offset_s].map(|time_s| now_s + (time_s - position_s) / self.options.speed);
            Some((Note { onset_s, offset_s, ..*note }, Choice { handover: None, ..choice }))
        };
        let mut coming =
            (first..required.first_note_from(self.span_s().end)).take(SEARCHED_NOTES).filter_map(timed).peekable();
        let chord_s = coming.peek().map_or(0.0, |(note, _)| note.onset_s);
        coming.take_while(|(note, _)| note.onset_s <= chord_s + TOGETHER_S).collect()
    }

    /// Marks a lap that is over, unless the pupil only listened to it. A loop that speeds up then begins afresh.
    pub fn finish_lap(&mut self, now_s: f64) -> Option<Attempt> {
        if self.is_over || self.place_in(self.lap, now_s - WINDOW_S) < self.span_s().end {
            return None;
        }
        let attempt = self.presses.remove(&self.lap).map(|presses| self.judge().mark(&presses));
        self.has_marked_a_pass |= attempt.is_some();
        if self.sequencer.repeats() {
            self.lap += 1;
        } else if self.options.loop_s.is_some() {
            if attempt.as_ref().is_some_and(|attempt| attempt.is_clean() && attempt.notes > 0)
                && self.options.speed < 1.0
            {
                self.options.speed = (self.options.speed + SPEED_STEP).min(1.0);
            }
            let options = PlaybackOptions { has_count_in: true, ..self.options.clone() };
            self.sequencer = Sequencer::new(Arc::clone(&self.sequencer.script), options, Role::Accompanist, now_s);
        } else {
            self.is_over = true;
        }
        attempt
    }

    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Marks a pass that is broken off, as far as the pupil played it. A lap that they have only begun on the way to
    /// the Stop button does not count.
    pub fn break_off(&mut self) -> Option<Attempt> {
        let presses = self.presses.remove(&self.lap)?;
        let mut judge = self.judge();
        let last = presses.last()?;
        let last_s =
            judge.nearest(*last).map_or(last.script_s, |(index, _)| judge.script.required().note(index).onset_s);
        let is_whole =
            judge.script.required().next_chord_s(last_s).is_none_or(|next_s| next_s >= judge.span_s.end - 1e-4);
        judge.span_s.end = if is_whole { judge.span_s.end } else { judge.span_s.end.min(last_s + TOGETHER_S) };
        (is_whole || !self.has_marked_a_pass).then(|| judge.mark(&presses))
    }
}
