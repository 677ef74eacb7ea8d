//! Looks at the pass that is under way, a few times a second and in the background: how the take
//! would be with it, or whether it differs from the take.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::handle::SolverHandle;
use super::job::{Job, Poll};
use super::view::Preview;
use crate::document::{Entry, Project};
use crate::script::{Pass, QUICK_NOTES};

const MIN_PAUSE: Duration = Duration::from_millis(100);
/// The pause is at least this many times as long as the last look took.
const IDLE_FACTOR: u32 = 4;

/// What one look has found.
enum Finding {
    Written(Option<Preview>),
    Heard { differs: bool },
}

/// The job, and its latest findings.
#[derive(Default)]
pub struct Previewer {
    job: Job<(), Finding>,
    began: Option<Instant>,
    due: Option<Instant>,
    /// Whether the pass is not being written, and has played something other than the take.
    pub differs: bool,
}

impl Previewer {
    /// `is_written` says whether the pass goes into the take, and is `None` if there is no pass.
    pub fn poll(&mut self, handle: &Arc<SolverHandle>, is_written: Option<bool>) {
        self.differs &= is_written == Some(false);
        let is_due = self.due.is_none_or(|due| due <= Instant::now());
        let is_wanted =
            || is_written.is_some_and(|is_written| !is_written || handle.is_preview_wanted.swap(false, Relaxed));
        if self.began.is_none() && !(is_due && is_wanted()) {
            return;
        }
        let began = *self.began.get_or_insert_with(Instant::now);
        let shared = Arc::clone(handle);
        let look = move || match shared.pass_and_project() {
            (Some(pass), project) if pass.is_written => Finding::Written(preview(pass, project)),
            (pass, project) => {
                Finding::Heard { differs: pass.is_some_and(|pass| project.take_or_empty().findings(&pass).differs) }
            }
        };
        match self.job.poll((), look) {
            Poll::Pending | Poll::Failed => return,
            Poll::Done(Finding::Written(preview)) => *handle.preview.lock() = preview,
            Poll::Done(Finding::Heard { differs }) => self.differs = differs && is_written == Some(false),
        }
        self.began = None;
        self.due = Some(Instant::now() + MIN_PAUSE.max(IDLE_FACTOR * began.elapsed()));
    }
}

/// It is `None` if the pass has changed nothing so far.
fn preview(pass: Pass, mut project: Project) -> Option<Preview> {
    let base = project.document().take.as_ref().map(|take| take.revision);
    project.record(Arc::new(pass));
    let take = project.document().take.clone().filter(|take| Some(take.revision) != base)?;
    let mut lesson = Arc::unwrap_or_clone(take.lesson);
    if lesson.piece.notes.len() <= QUICK_NOTES {
        lesson = lesson.fingered(&project.fingerer());
    }
    Some(Preview {
        base,
        script: Arc::new(lesson.script_in_own_bars()),
        entry: Entry { lesson: Arc::new(lesson), ..take },
    })
}
