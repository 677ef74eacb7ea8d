//! Waits for the answers of file dialogs, and completes the names that they give.

use std::path::PathBuf;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use super::dozing::POLL;
use super::host::{FileAnswer, FileRequest, Host};
use super::widgets::{self, Action};
use crate::instance::Instance;
use crate::solver::NoticeKind;

/// The dialogs that are open, and what the file of each is for.
pub struct Dialog<P> {
    open: Vec<Open<P>>,
    /// A file that exists, and that the dialog has not warned of since the name was typed without its extension.
    unconfirmed: Option<(P, PathBuf)>,
}

struct Open<P> {
    purpose: P,
    answer: FileAnswer,
    since: Instant,
    /// The extensions that the file may have, if it is to be written.
    extensions: Vec<&'static str>,
}

impl<P> Default for Dialog<P> {
    fn default() -> Self {
        Self { open: Vec::new(), unconfirmed: None }
    }
}

impl<P> Dialog<P> {
    /// Opens a dialog. An earlier one may be lost behind the DAW, so it does not hold this one up, and still counts.
    pub fn ask(&mut self, purpose: P, request: FileRequest, host: &mut dyn Host) {
        let extensions = if request.new_name.is_some() { request.extensions.clone() } else { Vec::new() };
        self.open.push(Open { purpose, answer: host.choose_file(request), since: Instant::now(), extensions });
    }

    pub fn is_open(&self) -> bool {
        !self.open.is_empty()
    }

    /// Call this at every frame. It returns a file once, when it has been chosen.
    pub fn poll(&mut self, context: &egui::Context, instance: &Instance) -> Option<(P, PathBuf)> {
        if self.is_open() {
            context.request_repaint_after(POLL);
        }
        if let Some((_, path)) = &self.unconfirmed {
            let replaces = widgets::modal(context, "Replace the file?", |ui| {
                ui.label(format!("{} exists already.", path.display()));
                let replace = Action::new("Replace", "Write over the file");
                widgets::answers(ui, [(true, replace), (false, Action::way_out("Go back", "Write nothing"))])
            })?;
            return self.unconfirmed.take().filter(|_| replaces);
        }
        let (Open { purpose, extensions, .. }, path) = self.next_answer(instance)?;
        let is_own = |extension: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
        let Some(usual) = extensions.first().filter(|_| !extensions.iter().any(is_own)) else {
            return Some((purpose, path));
        };
        let path = path.with_added_extension(usual);
        if path.exists() {
            self.unconfirmed = Some((purpose, path));
            return None;
        }
        Some((purpose, path))
    }

    fn next_answer(&mut self, instance: &Instance) -> Option<(Open<P>, PathBuf)> {
        /// Nobody cancels this fast. Such a quick empty answer is the only sign that no dialog opened.
        const AT_ONCE: Duration = Duration::from_millis(500);
        let context = &mut Context::from_waker(Waker::noop());
        let answered = |(index, open): (usize, &mut Open<P>)| match open.answer.as_mut().poll(context) {
            Poll::Ready(path) => Some((index, path)),
            Poll::Pending => None,
        };
        let (index, path) = self.open.iter_mut().enumerate().find_map(answered)?;
        let open = self.open.remove(index);
        if path.is_none() && open.since.elapsed() < AT_ONCE && cfg!(target_os = "linux") {
            let text = "No file dialog could be opened. Install xdg-desktop-portal or zenity.";
            instance.solver.notices.add(NoticeKind::FileProblem, text.into());
        }
        if path.is_some() {
            instance.solver.notices.clear(NoticeKind::FileProblem);
        }
        Some((open, path?))
    }
}
