//! Wait for me: the script moves on only when the learner has played its next keys.
//!
//! Between two of the learner's chords time flows at the chosen speed. If the learner takes only one
//! hand, the other is played for them. Of an ornament only the written note is waited for, and its other keys are
//! never wrong.

use std::ops::Range;
use std::sync::Arc;

use super::judge::Judge;
use super::options::PlaybackOptions;
use super::view::Flow;
use crate::piano::{Choice, Hands, Key, KeySet, Note};
use crate::script::{Attempt, AttemptKind, MAX_SLIPS, ORNAMENT_GAP_S, Script, Slip, SlipKind, TOGETHER_S};

/// The written note that follows an ornament is not played before this share of the ornament is over.
const MIN_ORNAMENT_SHARE: f64 = 0.75;

/// Holds a script at each of the learner's chords until they have played it.
pub struct Tutor {
    script: Arc<Script>,
    hands: Hands,
    speed: f64,
    loop_s: Option<Range<f64>>,
    /// The learner's next chord, as indices into the script's required notes.
    chord: Vec<usize>,
    /// The index from which that chord was looked for. All before it have been played or passed.
    first_unplayed: usize,
    /// When a key that may belong to an ornament was last played.
    ornament_s: f64,
    /// An awaited key that came then. It counts unless the ornament goes on.
    undecided: Option<Key>,
    /// The keys that have been played since the previous chord.
    played: KeySet,
    /// The keys that were not asked for when they were last played.
    pub wrong: KeySet,
    /// When the script last moved on.
    resumed_s: f64,
    /// The place in the script from which it moved on then.
    resumed_script_s: f64,
    /// The indices of the other hand's notes that [`Self::accompany`] has yet to return.
    accompaniment: Range<usize>,
    /// Whether notes that `accompany` has returned, and that have not begun, must be dropped. The
    /// caller clears this.
    pub must_withdraw: bool,
    /// The part of the script that the learner has played in this pass, and their wrong keys in it.
    pass_s: Option<Range<f64>>,
    slips: Vec<Slip>,
    has_marked_a_pass: bool,
    /// The passes that are over. The caller takes them.
    pub attempts: Vec<Attempt>,
}

impl Tutor {
    pub fn new(script: Arc<Script>, options: PlaybackOptions, now_s: f64) -> Self {
        let PlaybackOptions { from_s, speed, loop_s, hands, .. } = options.within_loop();
        let mut tutor = Self {
            script,
            hands,
            speed,
            loop_s,
            chord: Vec::new(),
            first_unplayed: 0,
            ornament_s: f64::MIN,
            undecided: None,
            played: KeySet::default(),
            wrong: KeySet::default(),
            resumed_s: now_s,
            resumed_script_s: from_s,
            accompaniment: 0..0,
            must_withdraw: false,
            pass_s: None,
            slips: Vec::new(),
            has_marked_a_pass: false,
            attempts: Vec::new(),
        };
        tutor.begin_at(from_s, now_s);
        tutor
    }

    /// Goes on from the same place in a script with the same notes, and perhaps other hands.
    pub fn set_script(&mut self, script: &Arc<Script>, now_s: f64) {
        if !Arc::ptr_eq(script, &self.script) {
            let position_s = self.position_s(now_s);
            self.script = Arc::clone(script);
            self.must_withdraw = true;
            let first_unplayed = self.first_unplayed;
            self.begin_at(position_s, now_s);
            self.find_chord(self.first_unplayed.max(first_unplayed));
        }
    }

    /// Time stands still until every note has its hand.
    fn is_ready(&self) -> bool {
        self.script.is_fingered
    }

    fn is_learners(&self, script: &Script, index: usize) -> bool {
        script.is_for(index, self.hands)
    }

    fn end_s(&self) -> f64 {
        self.loop_s.as_ref().map_or(f64::INFINITY, |loop_s| loop_s.end - 1e-4)
    }

    fn begin_at(&mut self, script_s: f64, now_s: f64) {
        let first = self.script.first_note_from(script_s);
        self.resumed_s = now_s;
        self.resumed_script_s = script_s;
        self.accompaniment = first..first;
        self.undecided = None;
        self.find_chord(self.script.required().first_note_from(script_s));
    }

    fn find_chord(&mut self, from: usize) {
        self.first_unplayed = from;
        let end = self.script.index_at(self.end_s());
        let required = self.script.required();
        let mut indices =
            (from..required.index_at(self.end_s())).filter(|&index| self.is_learners(required, index)).peekable();
        let chord_s = indices.peek().map(|&index| required.note(index).onset_s);
        self.chord = indices.take_while(|&index| Some(required.note(index).onset_s - TOGETHER_S) <= chord_s).collect();
        self.played = KeySet::default();
        self.accompaniment.end =
            chord_s.map_or(end, |chord_s| self.script.index_at(chord_s - TOGETHER_S)).max(self.accompaniment.start);
    }

    fn chord_s(&self) -> Option<f64> {
        self.chord.first().map(|&index| self.script.required().note(index).onset_s)
    }

    /// When the script would reach `script_s` if it did not have to wait.
    fn time_s(&self, script_s: f64) -> f64 {
        self.resumed_s + (script_s - self.resumed_script_s) / self.speed
    }

    /// Where the script has got to at `now_s`.
    pub fn position_s(&self, now_s: f64) -> f64 {
        (self.resumed_script_s + (now_s - self.resumed_s).max(0.0) * self.speed * f64::from(self.is_ready()))
            .min(self.chord_s().unwrap_or(self.end_s()))
    }

    pub fn is_over(&self, now_s: f64) -> bool {
        self.chord.is_empty()
            && self.loop_s.is_none()
            && self.script.sounding(self.position_s(now_s)..f64::INFINITY).next().is_none()
    }

    /// The note at `index` of `script`, no earlier than `now_s`.
    fn timed(&self, script: &Script, index: usize, now_s: f64) -> Option<(Note, Choice)> {
        let note = script.note(index);
        let onset_s = self.time_s(note.onset_s).max(now_s);
        let timed = Note { onset_s, offset_s: onset_s + (note.offset_s - note.onset_s) / self.speed, ..*note };
        Some((timed, Choice { handover: None, ..script.choice(index)? }))
    }

    /// The learner's keys that are still to be played.
    pub fn awaited(&self, now_s: f64) -> impl Iterator<Item = (Note, Choice)> {
        let notes = self.chord.iter().filter_map(move |&index| self.timed(self.script.required(), index, now_s));
        notes.filter(|(note, _)| note.key().is_some_and(|key| !self.played.contains(key)))
    }

    /// The other hand's notes that begin together with the learner's next chord.
    pub fn accompanying(&self, now_s: f64) -> impl Iterator<Item = (Note, Choice)> {
        let beside =
            self.chord_s().map_or(0..0, |chord_s| self.accompaniment.end..self.script.index_at(chord_s + TOGETHER_S));
        beside
            .filter(|&index| !self.is_learners(&self.script, index))
            .filter_map(move |index| self.timed(&self.script, index, now_s))
    }

    /// Hears a key go down. Returns its choice if it was awaited or is an ornament's, and marks it as wrong if not.
    pub fn press(&mut self, key: Key, now_s: f64) -> Option<Choice> {
        let script = Arc::clone(&self.script);
        // The ornament that has begun, and still goes on after the last chord.
        let begun = |tutor: &Self| {
            let stretch_s = tutor.resumed_script_s + 1e-3..tutor.chord_s().unwrap_or(f64::INFINITY) - TOGETHER_S;
            script.ornament_with(key, stretch_s).filter(|free| !free.is_grace)
        };
        let is_quick = now_s - self.ornament_s <= ORNAMENT_GAP_S;
        if let Some(undecided) = self.undecided.take().filter(|_| !is_quick || begun(self).is_none()) {
            self.count(undecided, now_s);
        }
        let required = script.required();
        let awaited = self.chord.iter().find(|&&index| required.note(index).key() == Some(key));
        let choice = awaited.and_then(|&index| required.choice(index));
        let near_s = self.resumed_script_s - TOGETHER_S..self.chord_s().unwrap_or(f64::INFINITY) + TOGETHER_S;
        let free = script.ornament_with(key, near_s);
        self.wrong.set(key, choice.is_none() && free.is_none() && self.is_ready());
        if self.wrong.contains(key) {
            self.add_slip(key);
        }
        self.ornament_s = if free.is_some() { now_s } else { self.ornament_s };
        // Once a part of the chord has been played, its time has come.
        let has_chord_begun = choice.is_some() && self.awaited(now_s).count() < self.chord.len();
        match begun(self).filter(|_| is_quick && !has_chord_begun) {
            Some(free) => {
                let share = (self.position_s(now_s) - free.span_s.start) / (free.span_s.end - free.span_s.start);
                let is_late = share >= MIN_ORNAMENT_SHARE || self.chord_s() == Some(self.position_s(now_s));
                self.undecided = Some(key).filter(|_| choice.is_some() && is_late);
            }
            None => self.count(key, now_s),
        }
        choice.or(free.and_then(|free| free.choice(key)))
    }

    /// Counts `key` as played, and moves on if the chord is complete.
    fn count(&mut self, key: Key, now_s: f64) {
        self.played.set(key, true);
        if self.awaited(now_s).next().is_none()
            && let Some(&last) = self.chord.last()
            && let Some(chord_s) = self.chord_s()
        {
            // A learner who is early skips the other hand's notes before this chord.
            self.resumed_s = now_s;
            self.resumed_script_s = chord_s;
            self.accompaniment.start = self.accompaniment.end;
            self.must_withdraw = true;
            self.find_chord(last + 1);
            self.pass_s = Some(self.pass_s.as_ref().map_or(chord_s, |pass_s| pass_s.start)..chord_s + TOGETHER_S);
            if self.chord.is_empty() {
                self.mark_pass();
            }
        }
    }

    /// A wrong key is marked at the awaited note that is nearest to it.
    fn add_slip(&mut self, key: Key) {
        let required = self.script.required();
        let awaited = self
            .chord
            .iter()
            .filter(|&&index| required.note(index).key().is_some_and(|key| !self.played.contains(key)));
        let meant = awaited.min_by_key(|&&index| required.note(index).pitch.abs_diff(key.pitch()));
        let slip = |&index: &usize| {
            Slip::on_note(SlipKind::Wrong { played: key.pitch() }, &self.script, self.script.index_of_required(index))
        };
        self.slips.extend(meant.filter(|_| self.slips.len() < MAX_SLIPS).map(slip));
    }

    fn mark_pass(&mut self) {
        let Some(span_s) = self.pass_s.take() else { return };
        let judge =
            Judge { script: &self.script, span_s, hands: self.hands, speed: self.speed, kind: AttemptKind::Waiting };
        self.attempts.push(judge.attempt(std::mem::take(&mut self.slips)));
        self.has_marked_a_pass = true;
    }

    /// Marks a pass that is broken off, unless a whole one has come before it.
    pub fn break_off(&mut self) {
        if !self.has_marked_a_pass {
            self.mark_pass();
        }
    }

    /// The notes as they fall at `now_s`.
    pub fn flow(&self, now_s: f64) -> Flow {
        let span_s = self.loop_s.clone().unwrap_or(f64::NEG_INFINITY..f64::INFINITY);
        Flow {
            span_s,
            lap_s: self.loop_s.clone(),
            hands: self.hands,
            ..Flow::new(Arc::clone(&self.script), self.position_s(now_s))
        }
    }

    /// The other hand's notes that are due by `until_s`, each once. Goes round a loop that has ended.
    pub fn accompany(&mut self, now_s: f64, until_s: f64) -> Vec<(Note, Choice)> {
        if !self.is_ready() {
            return Vec::new();
        }
        if let Some(key) = self.undecided.take_if(|_| now_s - self.ornament_s > ORNAMENT_GAP_S) {
            self.count(key, now_s);
        }
        let due =
            self.accompaniment.clone().take_while(|&index| self.time_s(self.script.note(index).onset_s) <= until_s);
        let notes: Vec<(Note, Choice)> = due
            .clone()
            .filter(|&index| !self.is_learners(&self.script, index))
            .filter_map(|index| self.timed(&self.script, index, now_s))
            .collect();
        self.accompaniment.start += due.count();
        for key in notes.iter().filter_map(|(note, _)| note.key()) {
            self.wrong.set(key, false);
        }
        if let Some(loop_s) = self.loop_s.clone().filter(|_| self.chord.is_empty() && self.accompaniment.is_empty()) {
            // The next lap's first chord can be played at once; its other hand comes in time.
            let lap_s = self.time_s(loop_s.end);
            if lap_s <= now_s || self.lap_has_chord(&loop_s) {
                self.begin_at(loop_s.start, lap_s);
            }
        }
        notes
    }

    fn lap_has_chord(&self, loop_s: &Range<f64>) -> bool {
        let required = self.script.required();
        (required.first_note_from(loop_s.start)..required.index_at(self.end_s()))
            .any(|index| self.is_learners(required, index))
    }
}
