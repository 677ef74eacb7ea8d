//! Choosing the user's own character, and showing its terms of use.

use egui::{Label, RichText, Ui};

use crate::character::EXTENSIONS;
use crate::editor::dialog::Dialog;
use crate::editor::file_request::FileRequest;
use crate::editor::session::Session;
use crate::editor::{theme, widgets};

/// The panel's Character tab.
#[derive(Default)]
pub struct CharacterTab {
    dialog: Dialog<()>,
}

impl CharacterTab {
    pub fn ask_for_file(&mut self, session: &mut Session) {
        // The same file may be chosen again, after it has been changed or put back.
        if session.character().is_none() {
            session.preferences.avatar = None;
        }
        self.dialog.ask((), FileRequest::open("Character", &EXTENSIONS), session.host);
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        if let Some(((), path)) = self.dialog.poll(ui.ctx(), session.instance) {
            // A project holds its paths as text.
            match path.to_str() {
                Some(_) => session.preferences.avatar = Some(path),
                None => session.instance.notify(format!("{}: its name is not valid Unicode.", path.display())),
            }
            session.instance.mark_edited();
        }
        ui.horizontal(|ui| {
            if widgets::action(ui, true, "Open…", "A VRM or rigged glTF file, which then plays with its own hands") {
                self.ask_for_file(session);
            }
            if widgets::action(ui, session.preferences.avatar.is_some(), "Remove", "The built-in pianist plays again") {
                session.preferences.avatar = None;
                session.instance.mark_edited();
            }
        });
        let Some(path) = &session.preferences.avatar else {
            ui.colored_label(theme::MUTED, "The built-in pianist is playing.");
            return;
        };
        let Some(character) = session.character() else {
            ui.colored_label(theme::MUTED, format!("{} is not loaded.", path.display()));
            return;
        };
        ui.label(RichText::new(&character.name).size(16.0)).on_hover_text(path.display().to_string());
        for remark in &character.remarks {
            ui.colored_label(theme::MUTED, format!("Note: {remark}."));
        }
        ui.separator();
        ui.label("Its terms of use");
        if character.terms.lines.is_empty() {
            ui.colored_label(theme::MUTED, format!("{}.", character.terms.summary()));
        }
        for (about, said) in &character.terms.lines {
            ui.add(Label::new(RichText::new(format!("{about}: {said}")).color(theme::MUTED)).wrap());
        }
    }
}
