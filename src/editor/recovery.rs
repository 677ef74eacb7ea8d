//! The offer to bring back work from a recovery copy.

use egui::Ui;

use super::files::Files;
use super::session::Session;
use super::theme;
use super::widgets::{self, Action};
use crate::document::Entry;
use crate::system::message::{ago, counted};

pub fn offer(ui: &mut Ui, session: &mut Session, files: &mut Files) {
    let Some(offer) = session.instance.offer() else { return };
    let document = offer.project.document();
    let take = document.take.iter().map(|take| format!("a take of {}", counted(take.lesson.piece.notes.len(), "note")));
    let pieces: Vec<String> =
        take.chain(document.opened.iter().map(|opened: &Entry| opened.lesson.name.clone())).collect();
    let when = ago(offer.written.elapsed().unwrap_or_default().as_secs());
    let text = format!(
        "Work from {when} was not saved here, and can take the place of what is showing: {}.",
        pieces.join(", and ")
    );
    let answers = [
        (true, Action::new("Bring it back", "Undo reverses that")),
        (false, Action::new("Leave it", "Go on with what is here")),
    ];
    match widgets::card(ui, &text, theme::TEXT, answers) {
        Some(true) => files.recover(offer, session),
        Some(false) => session.instance.withdraw_offer(&offer),
        None => {}
    }
}
