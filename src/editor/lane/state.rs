//! What the lane keeps from one frame to the next.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use egui::{Pos2, Ui};

use super::staff_state::StaffView;
use crate::document::Entry;
use crate::editor::session::Session;
use crate::editor::theme;
use crate::instance::Preferences;
use crate::piano::Hands;
use crate::playback::{Activity, PlaybackOptions};
use crate::script::{Attempt, Script, Section};

/// The note lane. Its buttons, its mouse handling and its drawing each have a file of their own.
pub struct Lane {
    /// The piece that is shown.
    pub(super) entry: Option<Entry>,
    /// That piece's script. It is empty if there is no piece.
    pub(super) script: Arc<Script>,
    /// Whether the two are a preview, with the pass that is being recorded.
    pub(super) is_preview: bool,
    /// The indices of the selected notes.
    pub(super) selection: BTreeSet<usize>,
    /// The lowest and highest pitch in view. They move smoothly to fit the notes.
    pub(super) pitches: [f32; 2],
    /// The time at the left edge.
    pub(super) left_s: f64,
    pub(super) points_per_s: f32,
    /// How playback would begin now. Its start is the cursor, and its loop is the section's or the piece's.
    pub(super) options: PlaybackOptions,
    /// The place that the solver last reported. The cursor follows only when that moves.
    reported_s: Option<f64>,
    /// Where the cursor was when the view last followed it.
    pub(super) paged_s: f64,
    /// Where the buttons are that a click on a key's number has opened.
    pub(super) popup: Option<Pos2>,
    /// Where a selecting drag began.
    pub(super) band_from: Option<Pos2>,
    pub(super) staff: StaffView,
    /// The index of the section of the assignment that is being practised.
    pub(super) section: Option<usize>,
    /// The sections in the Assignment window, while that is open.
    pub(super) assigned: Option<Vec<Section>>,
    /// The pass whose slips are marked.
    pub(super) results: Option<Attempt>,
    /// The speed that the solver last reported. A loop may raise it.
    reported_speed: Option<f64>,
}

impl Default for Lane {
    fn default() -> Self {
        Self {
            entry: None,
            script: Arc::default(),
            is_preview: false,
            selection: BTreeSet::new(),
            pitches: [48.0, 84.0],
            left_s: -0.2,
            points_per_s: 130.0,
            options: PlaybackOptions::default(),
            reported_s: None,
            paged_s: 0.0,
            popup: None,
            band_from: None,
            staff: StaffView::default(),
            section: None,
            assigned: None,
            results: None,
            reported_speed: None,
        }
    }
}

impl Lane {
    /// Takes the current piece and the place in it. Call this at every frame, even while the lane is closed.
    pub fn update(&mut self, session: &mut Session) {
        self.follow_document(session);
        self.follow_preferences(session);
        let speed = session.playback().and_then(|playback| playback.speed);
        if std::mem::replace(&mut self.reported_speed, speed) != speed {
            self.options.speed = speed.unwrap_or(self.options.speed);
        }
        let reported_s = session.place_in(&self.script);
        if std::mem::replace(&mut self.reported_s, reported_s) != reported_s {
            self.options.from_s = reported_s.unwrap_or(self.options.from_s);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        self.show_tools(ui, session);
        if session.preferences.shows_staff {
            self.show_staff(ui, session);
        } else if self.script.is_empty() {
            let text = "No notes yet. Play the song in Live guess, press Record and play, or open a file.";
            ui.centered_and_justified(|ui| ui.colored_label(theme::MUTED, text));
        } else {
            self.show_roll(ui, session);
        }
    }

    /// What is playing takes a change of the metronome at once.
    fn follow_preferences(&mut self, session: &Session) {
        let Preferences { has_metronome, has_count_in, speeds_up, .. } = session.preferences;
        let is_changed = (has_metronome, speeds_up) != (self.options.has_metronome, self.options.speeds_up);
        self.options = PlaybackOptions { has_metronome, has_count_in, speeds_up, ..self.options.clone() };
        if is_changed && matches!(session.activity(), Activity::Playing | Activity::PlayingAlong) {
            self.seek(self.options.from_s, session);
        }
    }

    /// Takes the current piece. The selection stays while the notes do, and the cursor while the piece does.
    fn follow_document(&mut self, session: &mut Session) {
        let preview = session.preview();
        self.is_preview = preview.is_some();
        let entry = preview.as_ref().map(|preview| &preview.entry).or(session.document.current()).cloned();
        let script =
            preview.as_ref().map(|preview| &preview.script).or(session.script.as_ref()).cloned().unwrap_or_default();
        let is_same_lesson =
            entry.as_ref().map(|it| Arc::as_ptr(&it.lesson)) == self.entry.as_ref().map(|it| Arc::as_ptr(&it.lesson));
        if is_same_lesson && (Arc::ptr_eq(&script, &self.script) || entry.is_none()) {
            return;
        }
        let before = std::mem::replace(&mut self.entry, entry);
        let is_same_piece = before.as_ref().map(|entry| entry.id) == self.entry.as_ref().map(|entry| entry.id);
        if !is_same_piece || !script.has_notes_of(&self.script) {
            self.selection.clear();
            self.results = None;
        }
        self.script = script;
        if is_same_piece {
            self.follow_history(before.as_ref());
        } else {
            self.begin_piece(session);
        }
        let loop_s = self.section_s().or_else(|| self.entry.as_ref()?.lesson.loop_s());
        let has_new_loop = std::mem::replace(&mut self.options.loop_s, loop_s) != self.options.loop_s;
        // A loop also changes by Undo, and what is playing must follow it then too.
        let is_running = matches!(session.activity(), Activity::Playing | Activity::Practice | Activity::PlayingAlong);
        if is_same_piece && has_new_loop && is_running {
            self.seek(self.options.from_s, session);
        }
    }

    /// A piece begins at its first note and in its own tempo, or else at the section that is to be practised next.
    fn begin_piece(&mut self, session: &Session) {
        self.options.from_s = self.script.next_chord_s(f64::MIN).unwrap_or(0.0);
        self.options.speed = 1.0;
        if self.section.take().is_some() || matches!(self.options.hands, Hands::Of(_)) {
            self.options.hands = Hands::Both;
        }
        self.staff = StaffView::default();
        self.assigned = None;
        self.reported_s = None;
        self.choose_next_section(session);
        self.left_s = self.options.from_s - 0.5;
    }

    /// Selects one note, and goes there.
    pub fn select_only(&mut self, index: usize, session: &Session) {
        if index < self.script.len() {
            self.selection = [index].into();
            self.show_hands_on(index, session);
        }
    }

    /// Puts the hands on a note, unless they are playing.
    pub(super) fn show_hands_on(&mut self, index: usize, session: &Session) {
        let is_rolling = session.view.as_ref().is_some_and(|view| view.song_beat.is_some());
        if !is_rolling && matches!(session.activity(), Activity::Listening | Activity::Demo) {
            self.seek(self.script.note(index).onset_s, session);
        }
    }

    /// The bars that hold the selection, or else the cursor. Without bars, it is the notes' own times.
    pub(super) fn selected_bars_s(&self) -> Range<f64> {
        const BARLESS_S: f64 = 2.0;
        /// A note that is played this much before a bar line belongs to the bar after it.
        const EARLY_S: f64 = 0.02;
        let first = self.selection.first().map(|&index| self.script.note(index));
        let last = self.selection.last().map(|&index| self.script.note(index));
        let first_s = first.map_or(self.options.from_s, |note| note.onset_s);
        let bars_s = &self.script.grid.bars_s;
        if bars_s.is_empty() {
            return first_s..last.map_or(first_s + BARLESS_S, |note| note.offset_s);
        }
        let next_bar = |time_s: f64| bars_s.partition_point(|&start_s| start_s <= time_s + EARLY_S);
        let start_s = next_bar(first_s).checked_sub(1).map_or(0.0, |bar| bars_s[bar]).min(first_s);
        let last_s = last.map_or(first_s, |note| note.onset_s);
        start_s..bars_s.get(next_bar(last_s)).copied().unwrap_or(self.script.end_s())
    }
}
