//! The questions that stand between the user and a loss of work.

use egui::Ui;

use crate::document::Direction;
use crate::editor::widgets::{self, Action};
use crate::error::Error;

/// What to do about unsaved work.
pub enum UnsavedAnswer {
    Save,
    Discard,
    GoBack,
}

pub fn ask_about_unsaved(ui: &Ui, piece_name: &str, is_quitting: bool) -> Option<UnsavedAnswer> {
    widgets::modal(ui.ctx(), "Save your changes as a lesson?", |ui| {
        ui.label(format!("You have changed {piece_name} since it was last opened or saved."));
        if is_quitting {
            ui.label("Either way, the app keeps these changes for its next start.");
        }
        let answers = [
            (UnsavedAnswer::Save, Action::new("Save", "Save, then go on")),
            (UnsavedAnswer::Discard, Action::new("Don't save", "Go on without saving")),
            (UnsavedAnswer::GoBack, Action::new("Go back", "Keep working on it")),
        ];
        widgets::answers(ui, answers)
    })
}

/// Returns whether the window is to close, once the user has answered.
pub fn ask_about_unstored(ui: &Ui, error: &Error) -> Option<bool> {
    widgets::modal(ui.ctx(), "Quit and lose your latest work?", |ui| {
        ui.label(format!("It could not be stored: {error}."));
        ui.label("Go back and make room, or save it elsewhere with File, Save lesson as.");
        let answers = [
            (false, Action::new("Go back", "Handoscope keeps trying to store it")),
            (true, Action::new("Quit", "Try once more, and quit even if that fails")),
        ];
        widgets::answers(ui, answers)
    })
}

/// Returns whether the piece is to be closed, once the user has answered.
pub fn ask_about_closing_step(ui: &Ui, piece_name: &str, direction: Direction) -> Option<bool> {
    widgets::modal(ui.ctx(), "Close the piece?", |ui| {
        ui.label(match direction {
            Direction::Undo => format!("Nothing more in {piece_name} can be undone. The next step closes it."),
            Direction::Redo => format!("The next step to redo closes {piece_name}."),
        });
        let answers = [
            (false, Action::new("Keep it open", "Change nothing")),
            (true, Action::new("Close it", "Bring back what was here in its place")),
        ];
        widgets::answers(ui, answers)
    })
}

/// What to do about a lesson file that has changed on disk.
pub enum ConflictAnswer {
    SaveAs,
    Replace,
    GoBack,
}

pub fn ask_about_conflict(ui: &Ui, file_name: &str) -> Option<ConflictAnswer> {
    widgets::modal(ui.ctx(), "Replace the file?", |ui| {
        ui.label(format!(
            "{file_name} may have changed since you last opened or saved it here. If you replace it, those changes \
             are lost."
        ));
        let answers = [
            (ConflictAnswer::SaveAs, Action::new("Save as…", "Keep both, by saving yours under another name")),
            (ConflictAnswer::Replace, Action::new("Replace", "Write your lesson over the file")),
            (ConflictAnswer::GoBack, Action::new("Go back", "Save nothing")),
        ];
        widgets::answers(ui, answers)
    })
}
