//! Correcting the selected notes: the lane's second row of buttons, and the same at a key's number in the picture.

use egui::{Area, Id, Order, Pos2, Ui, vec2};

use super::state::Lane;
use crate::document::Direction;
use crate::editor::session::Session;
use crate::editor::{theme, widgets};
use crate::piano::{CHORD_S, Finger, Hand, Key};
use crate::script::Correction;
use crate::system::message::counted;

impl Lane {
    pub(super) fn editing_buttons(&mut self, ui: &mut Ui, session: &mut Session) {
        self.correction_buttons(ui, session);
        self.delete_menu(ui, session);
        for (direction, label, verb) in
            [(Direction::Undo, "Undo", "Take back"), (Direction::Redo, "Redo", "Bring back")]
        {
            let step = session.project(|project| project.next_step(direction));
            if widgets::action(ui, step.is_some(), label, &format!("{verb} {}", step.unwrap_or("the last change"))) {
                session.ask_to_step(direction);
            }
        }
    }

    /// The script's note that is on `key` at the cursor.
    pub fn note_on(&self, key: Key) -> Option<usize> {
        let cursor_s = self.options.from_s;
        self.script
            .sounding(cursor_s..cursor_s + CHORD_S)
            .filter(|&index| self.script.note(index).pitch == key.pitch())
            .last()
    }

    /// Selects a note whose number has been clicked in the picture, and opens the buttons at `place`.
    pub fn open_popup(&mut self, index: usize, place: Pos2) {
        self.selection = [index].into();
        self.popup = Some(place);
    }

    /// Shows those buttons until the user clicks elsewhere.
    pub fn show_popup(&mut self, ui: &Ui, session: &mut Session) {
        self.popup.take_if(|_| self.selection.len() != 1);
        let Some((place, &index)) = self.popup.zip(self.selection.first()) else { return };
        let area =
            Area::new(Id::unique("correct")).pivot(egui::Align2::CENTER_BOTTOM).fixed_pos(place - vec2(0.0, 22.0));
        let shown = area.order(Order::Foreground).show(ui.ctx(), |ui| {
            theme::card().show(ui, |ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                ui.colored_label(theme::MUTED, self.describe(index));
                ui.horizontal(|ui| self.correction_buttons(ui, session));
            })
        });
        let pressed_at = ui.input(|input| input.pointer.press_origin().filter(|_| input.pointer.any_pressed()));
        if pressed_at.is_some_and(|at| !shown.response.rect.contains(at)) {
            self.popup = None;
        }
    }

    pub(super) fn correct(&self, correction: Correction, session: &mut Session) {
        let Some(entry) = &self.entry else { return };
        let indices: Vec<usize> = self.selection.iter().copied().collect();
        if correction == Correction::Spread {
            let is_new = |(index, note): &&(usize, crate::piano::PieceNote)| {
                entry.lesson.piece.notes[*index].correction != note.correction
            };
            let count = entry.lesson.corrected_notes(&indices, correction).iter().filter(is_new).count();
            let news = if count == 0 {
                "No other passage is like this one".into()
            } else {
                format!("Corrected {}", counted(count, "more note"))
            };
            session.announce(news);
        }
        self.commit_preview(session);
        let missing = session.edit(|project| project.correct(entry, &indices, correction)).lost_corrections;
        if missing > 0 {
            let notes = counted(missing, "note");
            session.instance.notify(format!("The take changed just now, so {notes} could not be corrected."));
        }
    }

    pub(super) fn delete(&self, indices: Vec<usize>, session: &mut Session) {
        if let Some(entry) = self.entry.as_ref().filter(|_| self.script.is_recorded && !indices.is_empty()) {
            self.commit_preview(session);
            session.edit(|project| project.delete(entry, &indices));
            session.announce(format!("Deleted {}", counted(indices.len(), "note")));
        }
    }

    /// Notes that only a preview has must be in the take before they can be changed.
    fn commit_preview(&self, session: &Session) {
        if self.is_preview {
            session.instance.solver.commit_pass();
        }
    }

    fn correction_buttons(&self, ui: &mut Ui, session: &mut Session) {
        let mut clicked = None;
        let mut button = |correction: Correction, is_enabled: bool, label: &str, tip: &str| {
            if widgets::action(ui, is_enabled, label, tip) {
                clicked = Some(correction);
            }
        };
        let has_selection = !self.selection.is_empty();
        for finger in Finger::ALL {
            let number = finger.number();
            let tip =
                format!("Give the selected notes to finger {number}. Click a note to select it, or drag over several");
            button(Correction::Finger(finger), has_selection, &number.to_string(), &tip);
        }
        for hand in Hand::BOTH {
            let tip = format!("Give the selected notes to the {} hand", hand.name().to_lowercase());
            button(Correction::Hand(hand), has_selection, &format!("{}.H.", &hand.name()[..1]), &tip);
        }
        let has_correction = self.selection.iter().any(|&index| self.script.is_near_correction(index, 0));
        let tip = "Remove your corrections from the selected notes. What the file says stays";
        button(Correction::Remove, has_selection, "Reset", tip);
        let tip = "Give the corrections of the selected notes to every passage that is like theirs";
        button(Correction::Spread, has_correction, "All alike", tip);
        if let Some(correction) = clicked {
            self.correct(correction, session);
        }
    }

    fn delete_menu(&self, ui: &mut Ui, session: &mut Session) {
        let items = |ui: &mut Ui| {
            let at = |time_s: f64| self.script.first_note_from(time_s);
            let bars_s = self.selected_bars_s();
            let cursor = at(self.options.from_s);
            let choices: [(&str, &str, Vec<usize>); 4] = [
                (
                    "Selected notes",
                    "Click a note to select it, or drag over several",
                    self.selection.iter().copied().collect(),
                ),
                (
                    "Whole bars",
                    "The bars of the selected notes, or the bar at the cursor",
                    (at(bars_s.start)..at(bars_s.end)).collect(),
                ),
                ("All before the cursor", "The notes that begin before the cursor", (0..cursor).collect()),
                (
                    "All from the cursor on",
                    "The notes that begin at or after the cursor",
                    (cursor..self.script.len()).collect(),
                ),
            ];
            for (label, tip, indices) in choices {
                if widgets::action(ui, !indices.is_empty(), label, tip) {
                    self.delete(indices, session);
                }
            }
        };
        let tip = "Delete notes from the take. The DAW's clip stays as it is";
        ui.add_enabled_ui(self.script.is_recorded, |ui| {
            ui.menu_button("Delete", items).response.on_hover_text(tip).on_disabled_hover_text(tip)
        });
    }
}
