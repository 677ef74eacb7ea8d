//! Wait for me: the script moves on only when the learner has played its next keys.
//!
//! The learner's chords are gates. Between two gates time flows at the chosen speed, and the other
//! hand, if the learner takes only one, is played for them.

use std::ops::Range;
use std::sync::Arc;

use super::{Script, TOGETHER_S};
use crate::piano::{Choice, Hands, Key, KeySet, Note};

pub struct Tutor {
    script: Arc<Script>,
    hands: Hands,
    speed: f64,
    looped_s: Option<Range<f64>>,
    /// The ranks of the learner's next chord, and those of its keys that have been played.
    gate: Vec<usize>,
    played: KeySet,
    /// Keys that were not asked for when they were last played.
    pub wrong: KeySet,
    /// When the last gate opened, and where it was in the script.
    opened: (f64, f64),
    /// The ranks of the other hand's notes that are yet to be handed out.
    accompaniment: Range<usize>,
    /// What has been handed out and has not begun no longer fits. The caller clears this.
    pub is_overtaken: bool,
}

impl Tutor {
    pub fn new(
        script: Arc<Script>,
        from_s: f64,
        hands: Hands,
        speed: f64,
        looped_s: Option<Range<f64>>,
        now_s: f64,
    ) -> Self {
        let (gate, played, wrong) = Default::default();
        let mut tutor = Self {
            script,
            hands,
            speed,
            looped_s,
            gate,
            played,
            wrong,
            opened: (now_s, from_s),
            accompaniment: 0..0,
            is_overtaken: false,
        };
        tutor.begin_at(from_s, now_s);
        tutor
    }

    /// Goes on from the same place in a script with the same notes, and perhaps other hands.
    pub fn set_script(&mut self, script: &Arc<Script>, now_s: f64) {
        if !Arc::ptr_eq(script, &self.script) {
            let place_s = self.place_s(now_s);
            (self.script, self.is_overtaken) = (Arc::clone(script), true);
            self.begin_at(place_s, now_s);
        }
    }

    /// Time stands still until every note has its hand.
    fn is_ready(&self) -> bool {
        self.script.player.is_some()
    }

    fn is_learners(&self, rank: usize) -> bool {
        self.script.choice(rank).is_some_and(|choice| self.hands.only().is_none_or(|only| only == choice.hand))
    }

    fn end_s(&self) -> f64 {
        self.looped_s.as_ref().map_or(f64::INFINITY, |looped| looped.end - 1e-4)
    }

    fn begin_at(&mut self, script_s: f64, now_s: f64) {
        let first = self.script.rank_at(script_s - 1e-4);
        (self.opened, self.accompaniment) = ((now_s, script_s), first..first);
        self.find_gate(first);
    }

    fn find_gate(&mut self, from: usize) {
        let end = self.script.rank_at(self.end_s());
        let mut ranks = (from..end).filter(|&rank| self.is_learners(rank)).peekable();
        let gate_s = ranks.peek().map(|&rank| self.script.note(rank).onset_s);
        self.gate = ranks.take_while(|&rank| Some(self.script.note(rank).onset_s - TOGETHER_S) <= gate_s).collect();
        self.played = KeySet::default();
        self.accompaniment.end =
            gate_s.map_or(end, |gate_s| self.script.rank_at(gate_s - TOGETHER_S)).max(self.accompaniment.start);
    }

    fn gate_s(&self) -> Option<f64> {
        self.gate.first().map(|&rank| self.script.note(rank).onset_s)
    }

    /// When the script would reach `script_s` if it did not have to wait.
    fn time_s(&self, script_s: f64) -> f64 {
        self.opened.0 + (script_s - self.opened.1) / self.speed
    }

    pub fn place_s(&self, now_s: f64) -> f64 {
        (self.opened.1 + (now_s - self.opened.0).max(0.0) * self.speed * f64::from(self.is_ready()))
            .min(self.gate_s().unwrap_or(self.end_s()))
    }

    pub fn is_over(&self, now_s: f64) -> bool {
        self.gate.is_empty()
            && self.looped_s.is_none()
            && self.script.sounding(self.place_s(now_s)..f64::INFINITY).next().is_none()
    }

    /// The note at `rank`, no earlier than `now_s`.
    fn timed(&self, rank: usize, now_s: f64) -> Option<(Note, Choice)> {
        let note = self.script.note(rank);
        let onset_s = self.time_s(note.onset_s).max(now_s);
        let timed = Note { onset_s, offset_s: onset_s + (note.offset_s - note.onset_s) / self.speed, ..*note };
        Some((timed, Choice { handover: None, ..self.script.choice(rank)? }))
    }

    /// The learner's keys that are still to be played.
    pub fn awaited(&self, now_s: f64) -> impl Iterator<Item = (Note, Choice)> {
        let notes = self.gate.iter().filter_map(move |&rank| self.timed(rank, now_s));
        notes.filter(|(note, _)| note.key().is_some_and(|key| !self.played.contains(key)))
    }

    /// The other hand's notes that wait for the gate with them.
    pub fn poised(&self, now_s: f64) -> impl Iterator<Item = (Note, Choice)> {
        let beside =
            self.gate_s().map_or(0..0, |gate_s| self.accompaniment.end..self.script.rank_at(gate_s + TOGETHER_S));
        beside.filter(|&rank| !self.is_learners(rank)).filter_map(move |rank| self.timed(rank, now_s))
    }

    /// Hears a key go down. Returns its choice if it was awaited, and marks it as wrong if not.
    pub fn press(&mut self, key: Key, now_s: f64) -> Option<Choice> {
        let choice = self
            .gate
            .iter()
            .find(|&&rank| self.script.note(rank).key() == Some(key))
            .and_then(|&rank| self.script.choice(rank));
        self.wrong.set(key, choice.is_none() && self.is_ready());
        self.played.set(key, true);
        let is_open = self.awaited(now_s).next().is_none();
        if let (Some(gate_s), Some(&last), true) = (self.gate_s(), self.gate.last(), is_open) {
            // A learner who is early leaves the other hand's notes before the gate behind.
            (self.opened, self.accompaniment.start) = ((now_s, gate_s), self.accompaniment.end);
            self.is_overtaken = true;
            self.find_gate(last + 1);
        }
        choice
    }

    /// The other hand's notes that are due by `until_s`, each once. Goes round a loop that has ended.
    pub fn accompany(&mut self, now_s: f64, until_s: f64) -> Vec<(Note, Choice)> {
        if !self.is_ready() {
            return Vec::new();
        }
        let due = self.accompaniment.clone().take_while(|&rank| self.time_s(self.script.note(rank).onset_s) <= until_s);
        let notes: Vec<(Note, Choice)> =
            due.clone().filter(|&rank| !self.is_learners(rank)).filter_map(|rank| self.timed(rank, now_s)).collect();
        self.accompaniment.start += due.count();
        notes.iter().filter_map(|(note, _)| note.key()).for_each(|key| self.wrong.set(key, false));
        if let Some(looped) = self.looped_s.clone().filter(|_| self.gate.is_empty() && self.accompaniment.is_empty()) {
            // The next lap's first chord can be played at once; its other hand comes in time.
            let lap_s = self.time_s(looped.end);
            if lap_s <= now_s || self.lap_has_gate(&looped) {
                self.begin_at(looped.start, lap_s);
            }
        }
        notes
    }

    fn lap_has_gate(&self, looped: &Range<f64>) -> bool {
        (self.script.rank_at(looped.start - 1e-4)..self.script.rank_at(self.end_s())).any(|rank| self.is_learners(rank))
    }
}
