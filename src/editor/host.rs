//! The DAW or the app, as the editor sees it.

use std::path::PathBuf;

use egui::Ui;

use super::file_request::{FileAnswer, FileRequest};
use crate::solver::Controls;

/// What the editor needs from whatever it is in.
pub trait Host {
    /// The current values of the parameters, which the host owns.
    fn controls(&self) -> Controls;

    /// Called at every frame, with the new values if the user has changed any. While `dragging`,
    /// the changes belong to one gesture.
    fn set_controls(&mut self, controls: Option<Controls>, dragging: bool);

    /// A sentence on how to get notes here, for a window that has had none.
    fn routing_hint(&self) -> String;

    /// Lines on the host and its devices, for a bug report.
    fn diagnostics(&self) -> Vec<String> {
        Vec::new()
    }

    /// Shows the host's own part of the settings menu.
    fn settings(&mut self, _ui: &mut Ui) {}

    /// Opens a file dialog.
    fn choose_file(&mut self, request: FileRequest) -> FileAnswer;

    /// Whether the window has the keyboard to itself. In a DAW, Space is the DAW's.
    fn has_own_keyboard(&self) -> bool {
        false
    }

    /// Asks for a new size of the window, in points. egui is asked too.
    fn request_size(&mut self, _size: [f32; 2]) {}

    /// The SoundFont that the host plays on, which an export then offers too.
    fn soundfont(&self) -> Option<PathBuf> {
        None
    }

    /// Closes the window, after the user has been asked about their unsaved work.
    fn close(&mut self) {}
}
