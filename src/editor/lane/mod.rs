//! The note lane: the script as a piano roll, to correct its fingering and to practise from.

mod axes;
mod paint;
mod roll;
mod tools;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use egui::{Pos2, Ui};

use super::{Session, theme};
use crate::script::Script;
use crate::solver::{Audition, Command, Show};

pub struct Lane {
    /// The script as it was at the last frame, which the ranks below refer to.
    script: Arc<Script>,
    selection: BTreeSet<usize>,
    /// The lowest and highest pitch in view, which glide to fit the notes.
    pitches: [f32; 2],
    left_s: f64,
    points_per_s: f32,
    /// Where the cursor is, and how playback goes from there.
    audition: Audition,
    /// The place that the solver last reported. The cursor follows only when that moves.
    reported_s: Option<f64>,
    /// Where a selecting drag began.
    band_from: Option<Pos2>,
}

impl Default for Lane {
    fn default() -> Self {
        let (script, selection, audition) = Default::default();
        Self {
            script,
            selection,
            pitches: [48.0, 84.0],
            left_s: -0.2,
            points_per_s: 130.0,
            audition,
            reported_s: None,
            band_from: None,
        }
    }
}

impl Lane {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let script = session.snapshot.script().cloned().unwrap_or_default();
        if !Arc::ptr_eq(&script, &self.script) && !script.has_notes_of(&self.script) {
            self.selection.clear();
            if script.name != self.script.name {
                self.audition.from_s = script.step_from(f64::MIN, true).unwrap_or(0.0);
                self.left_s = self.audition.from_s - 0.5;
            }
        }
        self.script = script;
        self.audition.looped_s.clone_from(&session.preferences.looped_s);
        self.show_tools(ui, session);
        session.preferences.looped_s.clone_from(&self.audition.looped_s);
        if self.script.is_empty() {
            let text = "No notes yet. Play the song in Live guess, press Record and play, or open a file.";
            ui.centered_and_justified(|ui| ui.colored_label(theme::MUTED, text));
        } else {
            self.show_roll(ui, session);
        }
    }

    /// Moves the cursor, and the hands with it.
    fn seek(&mut self, time_s: f64, session: &Session) {
        self.audition.from_s = time_s.max(0.0);
        session.link.send(Command::Cursor(self.audition.from_s));
        session.link.send(match session.show() {
            Show::Playback => Command::Play(self.audition.clone()),
            Show::Lesson => Command::Practise(self.audition.clone()),
            Show::Player | Show::Demo => Command::Seek(self.audition.from_s, self.audition.hands),
        });
    }

    /// The bars that hold the selection, or else the cursor. Without bars, the notes' own times.
    fn bars_in_hand_s(&self) -> Range<f64> {
        const BARLESS_S: f64 = 2.0;
        let onset_s = |rank: Option<&usize>| rank.map_or(self.audition.from_s, |&rank| self.script.note(rank).onset_s);
        let (first_s, last_s, bars) =
            (onset_s(self.selection.first()), onset_s(self.selection.last()), &self.script.piece.bars_s);
        let after = |time_s: f64| bars.partition_point(|&start_s| start_s <= time_s + 0.02);
        if bars.is_empty() {
            return first_s..self.selection.last().map_or(first_s + BARLESS_S, |&rank| self.script.note(rank).offset_s);
        }
        let start_s = after(first_s).checked_sub(1).map_or(0.0, |bar| bars[bar]).min(first_s);
        start_s..bars.get(after(last_s)).copied().unwrap_or_else(|| self.script.piece.end_s())
    }
}
