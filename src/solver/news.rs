//! Tells a window that has stopped drawing when there is something new to draw.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use super::handle::{Alarm, SolverHandle};
use super::notices::Notice;
use super::view::ViewState;
use crate::engine::Frame;
use crate::script::Lesson;

/// Counts the changes to what a window shows.
#[derive(Default)]
pub struct News {
    count: u64,
    /// The view, the notices and the current lesson as of the latest change.
    last: Option<(ViewState, Vec<Notice>, Weak<Lesson>)>,
}

impl News {
    /// Counts a change that no view shows.
    pub fn add(&mut self) {
        self.count += 1;
    }

    /// Gives `view` the count, and returns the alarm that is due once it is published.
    pub fn stamp(&mut self, view: &mut ViewState, handle: &SolverHandle) -> Option<Alarm> {
        let notices = handle.notices.list();
        let lesson = handle.read(|project| project.document().current().map(|it| Arc::downgrade(&it.lesson)));
        let lesson = lesson.unwrap_or_default();
        if !self
            .last
            .as_ref()
            .is_some_and(|last| look_alike(&last.0, view) && last.1 == notices && last.2.ptr_eq(&lesson))
        {
            self.last = Some((view.clone(), notices, lesson));
            self.add();
        }
        if handle.has_news.swap(false, Ordering::Relaxed) {
            self.add();
        }
        view.news = self.count;
        handle.alarm.lock().take_if(|(seen, _)| *seen != self.count).map(|(_, alarm)| alarm)
    }
}

/// The clock and the song's position go on without showing.
fn look_alike(one: &ViewState, other: &ViewState) -> bool {
    let status = |view: &ViewState| {
        let playback = &view.playback;
        let playing = (playback.activity, playback.is_idle, playback.position_s, playback.beat, playback.chord);
        let song = (view.midi_presses, view.recorded_notes, view.song_beat.is_some(), view.differs_from_take);
        (playing, playback.flow.as_ref().map(|flow| flow.position_s), song, view.comparison.is_some())
    };
    let Frame { time_s: _, figure, partner, keys, pedal, focus } = &one.frame;
    let frame = &other.frame;
    let is_still = (figure, partner, keys, pedal, focus)
        == (&frame.figure, &frame.partner, &frame.keys, &frame.pedal, &frame.focus);
    is_still && status(one) == status(other) && one.cast == other.cast && one.streams == other.streams
}
