//! Turns the presses and releases of keys into cues for the hands' motion.
//!
//! Each press gets its hand and finger from the script if the script has that note, and otherwise from
//! the live fingering. The notes that are expected next are cued too, so that the hands get ready.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::event::Event;
use super::script_tracker::ScriptTracker;
use crate::fingering::{Expectation, Fingerer, Live, NoteId, Settings, Update};
use crate::motion::{Cue, Motion, PLANNING_HORIZON_S};
use crate::piano::{CHORD_S, Choice, Key, Note, Performer};
use crate::script::{Followed, Use};

/// A note's cue is kept for this long. Its finger cannot change after the longest look-ahead, which is shorter.
const CUE_LIFETIME_S: f64 = 2.0;

/// A note whose key is down.
struct PressedKey {
    id: NoteId,
    key: Key,
    performer: Performer,
    onset_s: f64,
}

/// Tracks the notes that are played, has them fingered, and passes the results to a [`Motion`].
pub struct NoteTracker {
    /// By [`Performer`].
    live: [Live; 2],
    pub script: ScriptTracker,
    last_id: NoteId,
    /// A key is listed twice if two voices have struck it together.
    pressed: Vec<PressedKey>,
    /// The cues of the latest notes, without their fingers. Each choice of a finger completes a copy.
    recent: BTreeMap<NoteId, Cue>,
    /// The latest time that has been heard. An event with an earlier time is moved to this one.
    heard_s: f64,
}

impl NoteTracker {
    pub fn new(fingerer: &Fingerer) -> Self {
        let live = Performer::BOTH.map(|performer| Live::new(fingerer.as_performer(performer)));
        Self {
            live,
            script: ScriptTracker::default(),
            last_id: 0,
            pressed: Vec::new(),
            recent: BTreeMap::new(),
            heard_s: f64::MIN,
        }
    }

    /// Handles an event at `time_s`. Events that concern neither notes nor the script only advance the time.
    pub fn handle_event(&mut self, time_s: f64, event: &Event, motion: &mut Motion) {
        let time_s = time_s.max(self.heard_s);
        self.advance(time_s, motion);
        match *event {
            Event::Press { key, velocity, hand, finger, performer } => {
                // A key that is struck again must have risen, unless this is a second voice in the same chord.
                self.release(time_s, motion, |pressed| pressed.key == key && time_s - pressed.onset_s > CHORD_S);
                let note = Note { velocity, hand, finger, ..Note::new(time_s, f64::INFINITY, key.pitch()) };
                let Followed { note, index } = self.script.follow_press(note);
                let performer = performer.or(index.map(|_| note.performer)).filter(|_| motion.is_duet());
                let performer = performer.unwrap_or_else(|| motion.nearest_to(key, note.hand));
                let note = Note { performer, ..note };
                let cue = self.new_cue(key, &note);
                let note = if motion.is_duet() { performer.to_solo_register(note) } else { note };
                self.pressed.push(PressedKey { id: cue.id, key, performer, onset_s: time_s });
                self.recent.insert(cue.id, cue);
                self.live[performer as usize]
                    .press(cue.id, &note, &mut |id, update| apply_update(&self.recent, motion, id, update));
            }
            Event::Release(key) => self.release(time_s, motion, |pressed| pressed.key == key),
            Event::Silence => {
                self.release(time_s, motion, |_| true);
                self.live.iter_mut().for_each(Live::stop_expecting);
                motion.each_hand(|strokes| strokes.end_all(time_s));
                motion.plan_rest(None);
            }
            Event::Settings(settings) => {
                for (live, performer) in self.live.iter_mut().zip(Performer::BOTH) {
                    live.configure(Settings { player: settings.player.as_performer(performer), ..settings });
                }
            }
            Event::Schedule(note, choice) => self.cue_in_advance(&note, choice, motion),
            Event::Rest(rest) => motion.plan_rest(Some(rest)),
            Event::Withdraw => {
                motion.each_hand(|strokes| strokes.withdraw_after(time_s));
                motion.plan_rest(None);
            }
            Event::Await(ref notes) => self.script.awaited.clone_from(notes),
            Event::Script(ref script) => self.script.set_script(script.clone(), Use::Everything, time_s),
            Event::Corrections(ref script) => {
                self.script.set_script(Some(Arc::clone(script)), Use::Corrections, time_s)
            }
            Event::Song { position, jumped } => self.script.set_song_position(position, jumped, time_s),
            Event::GoTo(script_s) => self.script.go_to(script_s, time_s),
            Event::Pedal(_)
            | Event::Highlight { .. }
            | Event::LeftPedal(..)
            | Event::Body(_)
            | Event::Gesture { .. }
            | Event::Tracked(_) => {}
        }
    }

    /// Cues the fingers that have become final by `heard_s`. All events before that time must have been heard.
    pub fn advance(&mut self, heard_s: f64, motion: &mut Motion) {
        self.heard_s = self.heard_s.max(heard_s);
        for live in &mut self.live {
            live.advance(heard_s, &mut |id, update| apply_update(&self.recent, motion, id, update));
        }
        while self.recent.first_key_value().is_some_and(|(_, cue)| cue.onset_s + CUE_LIFETIME_S < heard_s) {
            self.recent.pop_first();
        }
    }

    /// Cues the provisional fingers, so that the hands start without waiting for the final ones. It also
    /// replaces the cues of the expected notes.
    pub fn cue_provisionally(&mut self, heard_s: f64, motion: &mut Motion) {
        motion.each_hand(|strokes| strokes.withdraw_expected());
        for live in &mut self.live {
            live.guess(heard_s, &mut |id, update| apply_update(&self.recent, motion, id, update));
        }
        let is_duet = motion.is_duet();
        let recalled = self.live.iter().zip(Performer::BOTH).flat_map(|(live, performer)| {
            let seated = move |it: Expectation| {
                let note = Note { performer, ..it.note };
                Expectation { note: if is_duet { performer.to_duet_register(note) } else { note }, ..it }
            };
            live.expected(heard_s, PLANNING_HORIZON_S).map(seated)
        });
        self.script.cue_expected(heard_s, recalled, motion);
    }

    /// A cue with a new id, and with no finger chosen yet.
    fn new_cue(&mut self, key: Key, note: &Note) -> Cue {
        self.last_id += 1;
        Cue::new(self.last_id, key, note)
    }

    /// Cues a future note whose hand and finger are known. It does not pass through the live fingering.
    fn cue_in_advance(&mut self, note: &Note, choice: Choice, motion: &mut Motion) {
        let Some(key) = note.key() else { return };
        let cue = Cue { finger: choice.finger, confidence: choice.confidence, ..self.new_cue(key, note) };
        motion.cue(choice.hand, cue);
        if let Some(handover) = choice.handover {
            motion.hand_over(cue.id, handover);
        }
    }

    /// Ends the pressed notes for which `is_released` holds, at `time_s`.
    fn release(&mut self, time_s: f64, motion: &mut Motion, is_released: impl Fn(&PressedKey) -> bool) {
        for PressedKey { id, performer, .. } in self.pressed.extract_if(.., |pressed| is_released(pressed)) {
            if let Some(cue) = self.recent.get_mut(&id) {
                cue.offset_s = time_s;
            }
            motion.each_hand(|strokes| strokes.end(id, time_s));
            self.live[performer as usize]
                .release(id, time_s, &mut |id, update| apply_update(&self.recent, motion, id, update));
        }
    }
}

/// Passes an update of the live fingering on to the motion.
fn apply_update(recent: &BTreeMap<NoteId, Cue>, motion: &mut Motion, id: NoteId, update: Update) {
    match update {
        Update::Chosen { hand, finger, confidence } => {
            if let Some(&cue) = recent.get(&id) {
                motion.cue(hand, Cue { finger, confidence, ..cue });
            }
        }
        Update::Handover(handover) => motion.hand_over(id, handover),
        // The motion works out for itself which keys it must leave, and leaves them in time.
        Update::LetGo { .. } => {}
    }
}
