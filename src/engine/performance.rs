//! A piece played through the engine, from its beginning, for a file or a test.

use std::sync::Arc;

use super::event::{Event, NoteEvent, Timed};
use super::frame::Frame;
use super::pipeline::Engine;
use crate::fingering::Fingerer;
use crate::motion::{PLANNING_HORIZON_S, TICK_S, rests};
use crate::piano::{Choice, Given, Input, KeyMove, Performer, TimedPiece, as_played, key_moves};
use crate::rig::Skeleton;

/// The hands get into place for this long before time 0.
const LEAD_IN_S: f64 = 2.0;
/// Hands and camera forget where they came from within this time, so a far frame need not be
/// reached step by step from the start.
const WARM_UP_S: f64 = 20.0;

/// Whether the engine hears a piece as it is played, or knows it in advance.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// Note by note, as the plugin hears it.
    Heard,
    /// In advance, with a choice for each note.
    Scheduled(&'a [Option<Choice>]),
}

/// What the engine is told of a piece, in order of time.
pub fn events(piece: &TimedPiece, source: Source) -> Vec<Timed> {
    let notes = as_played(&piece.notes);
    let is_duet = Performer::of(&notes).len() > 1;
    let mut events = Vec::new();
    let mut add = |time_s: f64, event: Event| events.push(Timed { time_s, event });
    match source {
        Source::Heard => {
            for KeyMove { time_s, index, down } in key_moves(&notes) {
                let note = notes[index];
                let Some(key) = note.key() else { continue };
                let given = Given { hand: note.hand, finger: note.finger };
                let performer = is_duet.then_some(note.performer);
                let press = NoteEvent::Press { key, velocity: note.velocity, given, performer };
                add(time_s, if down { Event::Note(press) } else { Event::Input(Input::Release(key)) });
            }
        }
        Source::Scheduled(choices) => {
            for (note, choice) in notes.iter().zip(choices).filter_map(|(&note, &choice)| Some((note, choice?))) {
                add(note.onset_s - PLANNING_HORIZON_S, Event::Note(NoteEvent::Schedule(note, choice)));
            }
            for rest in rests(&notes, choices) {
                add(rest.from_s.max(f64::MIN), Event::Note(NoteEvent::Rest(rest)));
            }
        }
    }
    for moved in piece.pedal_moves() {
        add(moved.time_s, Event::Input(moved.input()));
    }
    events.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
    events
}

/// An engine with all the events of a piece, which gives the frame at any later time.
pub struct Performance {
    engine: Engine,
    /// The frame before the engine's current one.
    previous: Frame,
}

impl Performance {
    /// `events` are in order of time.
    pub fn new(fingerer: &Fingerer, events: Vec<Timed>) -> Self {
        Self::with_players(fingerer, &[Skeleton::built_in()], events, 0.0)
    }

    /// The same with one or two players of these `skeletons`. No frame before `start_s` will be asked for.
    pub fn with_players(fingerer: &Fingerer, skeletons: &[Arc<Skeleton>], events: Vec<Timed>, start_s: f64) -> Self {
        let mut engine = Engine::with_players(fingerer, skeletons, (start_s - 1.0).min(-LEAD_IN_S));
        events.into_iter().for_each(|timed| engine.send(timed.time_s, timed.event));
        Self { previous: engine.frame(), engine }
    }

    /// Adds an event, at any time that the performance has not reached.
    pub fn send(&mut self, time_s: f64, event: Event) {
        self.engine.send(time_s, event);
    }

    /// The same for an event that should show in the frame of `time_s`. Frames run behind what is heard.
    pub fn send_for_frame(&mut self, time_s: f64, event: Event) {
        self.send(time_s + self.engine.delay_s(), event);
    }

    /// This performance with one more event.
    #[cfg(feature = "unstable-internals")]
    pub fn with(mut self, time_s: f64, event: Event) -> Self {
        self.send(time_s, event);
        self
    }

    /// The frame at `time_s` of the piece. Times are asked for in rising order.
    pub fn frame_at(&mut self, time_s: f64) -> Frame {
        if time_s - WARM_UP_S > self.engine.next_due_s() {
            self.engine.skip_to(time_s - WARM_UP_S);
        }
        while self.engine.time_s() < time_s - 1e-9 {
            if self.engine.time_s() + TICK_S >= time_s - 2e-9 {
                self.previous = self.engine.frame();
            }
            self.engine.step();
        }
        let frame = self.engine.frame();
        let share = (time_s - self.previous.time_s) / TICK_S;
        if share > 1.0 - 1e-6 { frame } else { self.previous.blend(&frame, share.max(0.0) as f32) }
    }
}
