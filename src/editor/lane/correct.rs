//! Correcting the selected notes: the lane's second row of buttons, and the same at a key's number in the picture.

use egui::{Area, Id, Order, Pos2, Ui, vec2};

use super::notes::Notes;
use crate::document::Direction;
use crate::editor::session::Session;
use crate::editor::{theme, widgets};
use crate::piano::{Finger, Hand, PieceNote};
use crate::script::Correction;
use crate::system::message::counted;

impl Notes {
    pub fn editing_buttons(&self, ui: &mut Ui, cursor_s: f64, session: &mut Session) {
        self.correction_buttons(ui, session);
        self.delete_menu(ui, cursor_s, session);
        for (direction, label, verb) in
            [(Direction::Undo, "Undo", "Take back"), (Direction::Redo, "Redo", "Bring back")]
        {
            let step = session.project(|project| project.next_step(direction));
            if widgets::action(ui, step.is_some(), label, &format!("{verb} {}", step.unwrap_or("the last change"))) {
                session.ask_to_step(direction);
            }
        }
    }

    /// Shows the buttons for the one selected note at `place`. Returns whether they stay, which they do until the
    /// user clicks elsewhere.
    pub fn show_popup(&self, ui: &Ui, place: Pos2, session: &mut Session) -> bool {
        /// The buttons stand clear of the number that has been clicked.
        const ABOVE_POINTS: f32 = 22.0;
        let Some(&index) = self.selected.first().filter(|_| self.selected.len() == 1) else { return false };
        let area = Area::new(Id::unique("correct"))
            .pivot(egui::Align2::CENTER_BOTTOM)
            .fixed_pos(place - vec2(0.0, ABOVE_POINTS));
        let shown = area.order(Order::Foreground).show(ui.ctx(), |ui| {
            theme::card().show(ui, |ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                ui.colored_label(theme::MUTED, self.describe(index));
                ui.horizontal(|ui| self.correction_buttons(ui, session));
            })
        });
        let pressed_at = ui.input(|input| input.pointer.press_origin().filter(|_| input.pointer.any_pressed()));
        pressed_at.is_none_or(|at| shown.response.rect.contains(at))
    }

    pub fn correct(&self, correction: Correction, session: &mut Session) {
        let Some(entry) = &self.entry else { return };
        let indices = self.selected_list();
        if correction == Correction::Spread {
            let is_new =
                |(index, note): &&(usize, PieceNote)| entry.lesson.piece.notes[*index].correction != note.correction;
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

    pub fn delete(&self, indices: Vec<usize>, session: &mut Session) {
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
        let has_selection = !self.selected.is_empty();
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
        let has_correction = self.selected.iter().any(|&index| self.script.is_near_correction(index, 0));
        let tip =
            "Remove your corrections from the selected notes, or else what a film showed. What the file says stays";
        button(Correction::Remove, has_selection, "Reset", tip);
        let tip = "Give the corrections of the selected notes to every passage that is like theirs";
        button(Correction::Spread, has_correction, "All alike", tip);
        if let Some(correction) = clicked {
            self.correct(correction, session);
        }
    }

    fn delete_menu(&self, ui: &mut Ui, cursor_s: f64, session: &mut Session) {
        let items = |ui: &mut Ui| {
            let at = |script_s: f64| self.script.first_note_from(script_s);
            let (bars_s, cursor) = (self.selected_bars_s(cursor_s), at(cursor_s));
            let in_bars = (at(bars_s.start)..at(bars_s.end)).collect();
            let (before, after) = ((0..cursor).collect(), (cursor..self.script.len()).collect());
            let choices = [
                ("Selected notes", "Click a note to select it, or drag over several", self.selected_list()),
                ("Whole bars", "The bars of the selected notes, or the bar at the cursor", in_bars),
                ("All before the cursor", "The notes that begin before the cursor", before),
                ("All from the cursor on", "The notes that begin at or after the cursor", after),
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
