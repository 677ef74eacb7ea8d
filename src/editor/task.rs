//! Reading or writing a file in the background.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use egui::{Label, ProgressBar, Ui};

use super::widgets;
use crate::error::{Error, ErrorKind};
use crate::system::panic;
use crate::system::progress::Progress;
use crate::system::unload::OwnedThread;

/// How many tasks there are, in all windows.
static TASKS: AtomicUsize = AtomicUsize::new(0);

/// Whether any task has yet to give its result.
pub fn is_any_under_way() -> bool {
    TASKS.load(Ordering::Relaxed) > 0
}

/// Work on a file, on a thread of its own. Dropping the task cancels it and waits for it.
pub struct Task<T> {
    /// What the user is told is going on, such as "Saving Sonata".
    label: String,
    progress: Arc<Progress>,
    /// It is `None` if no thread could be started. The thread returns `None` after a panic.
    thread: Option<OwnedThread<Option<Result<T, Error>>>>,
}

impl<T: Send + 'static> Task<T> {
    pub fn start(label: String, work: impl FnOnce(&Progress) -> Result<T, Error> + Send + 'static) -> Self {
        let progress = Arc::<Progress>::default();
        let shared = Arc::clone(&progress);
        let run = move || panic::catch("work on a file", || work(&shared));
        let thread = std::thread::Builder::new().name("handoscope-file".into()).spawn(run).ok().map(OwnedThread::new);
        TASKS.fetch_add(1, Ordering::Relaxed);
        Self { label, progress, thread }
    }

    pub fn is_finished(&self) -> bool {
        self.thread.as_ref().is_none_or(OwnedThread::is_finished)
    }

    /// Waits for the work, and returns its result.
    pub fn result(mut self) -> Result<T, Error> {
        let result = self.thread.take().and_then(OwnedThread::join).flatten();
        let stopped =
            || Error::new(ErrorKind::Internal, format!("{} was stopped by a fault in Handoscope", self.label));
        result.unwrap_or_else(|| Err(stopped()))
    }

    /// Returns whether it has shown anything, which a cancelled task does not.
    pub fn show(&self, ui: &mut Ui) -> bool {
        if self.progress.check().is_err() {
            return false;
        }
        let (done, total) = self.progress.steps();
        ui.add(ProgressBar::new(done as f32 / total.max(1) as f32).desired_width(140.0).desired_height(8.0));
        if widgets::action(ui, true, "Cancel", "Stop, and leave no file behind") {
            self.progress.cancel();
        }
        ui.add(Label::new(&self.label).truncate());
        true
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.progress.cancel();
        TASKS.fetch_sub(1, Ordering::Relaxed);
    }
}
