//! Messages for the user. Any thread but the audio thread adds them, and the editor shows them.

use parking_lot::Mutex;

use crate::document::Losses;
use crate::script::{MAX_PEDAL_MOVES, MAX_TAKE_NOTES};
use crate::system::message::counted;

const MAX_NOTICES: usize = 4;

/// How long a message holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoticeKind {
    /// Good news, which the editor shows for a moment. The next replaces it.
    News,
    /// A problem, which stays until it is dismissed.
    Problem,
    /// A problem that also ends when another file has been read or written.
    FileProblem,
    /// A problem that also ends with the next change to the user's work.
    TakeProblem,
}

/// A message for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub text: String,
    pub kind: NoticeKind,
}

/// The latest messages that still hold, oldest first.
#[derive(Default)]
pub struct Notices(Mutex<Vec<Notice>>);

impl Notices {
    /// Adds a message, and writes it to the log unless it is showing already.
    pub fn add(&self, kind: NoticeKind, text: String) {
        let is_new = {
            let mut notices = self.0.lock();
            let is_new = notices.extract_if(.., |old| old.text == text).count() == 0;
            notices.retain(|old| kind != NoticeKind::News || old.kind != kind);
            if notices.len() == MAX_NOTICES {
                notices.remove(0);
            }
            notices.push(Notice { text: text.clone(), kind });
            is_new
        };
        if is_new {
            tracing::info!("told the user: {text:?}");
        }
    }

    /// Tells the user what a pass or a redo could not keep, if anything.
    pub fn add_losses(&self, losses: Losses) {
        if losses.lost_corrections > 0 {
            let lost = counted(losses.lost_corrections, "correction");
            let text = format!(
                "The take has set {lost} aside, for notes that were not played this time. Play those notes again, or \
                 Undo."
            );
            self.add(NoticeKind::TakeProblem, text);
        }
        if losses.has_overflowed {
            let text = format!(
                "The take is full, at {MAX_TAKE_NOTES} notes or {MAX_PEDAL_MOVES} moves of the pedals. What comes now is shown, \
                 but not remembered."
            );
            self.add(NoticeKind::TakeProblem, text);
        }
    }

    pub fn list(&self) -> Vec<Notice> {
        self.0.lock().clone()
    }

    pub fn dismiss(&self, notice: &Notice) {
        self.0.lock().retain(|old| old != notice);
    }

    /// Removes the messages of one kind, because they no longer hold.
    pub fn clear(&self, kind: NoticeKind) {
        self.0.lock().retain(|old| old.kind != kind);
    }
}
