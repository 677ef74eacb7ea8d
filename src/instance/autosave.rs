//! The thread that keeps the user's work safe without being asked. It needs neither a window nor the engine.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::shared::Instance;
use crate::document::Project;
use crate::error::Error;
use crate::script::Attempt;
use crate::solver::{Notice, NoticeKind};
use crate::system::{panic, unload};

/// How often the thread looks for changes.
const LOOK_PERIOD: Duration = Duration::from_millis(200);
/// The least time between two stores. A crash costs this much, and the time that one store takes.
const STORE_PERIOD: Duration = Duration::from_secs(2);

/// Where an instance's work goes: a DAW's project with its recovery copy, or the app's own files.
pub trait Keeper: Send + 'static {
    /// Called at each look.
    fn look(&mut self, _instance: &Instance) {}

    /// Stores whatever has changed since it last succeeded.
    fn store(&mut self, instance: &Instance) -> Result<(), Error>;
}

/// The running thread. Dropping this stores once more, and ends it.
pub struct Autosave {
    stop: Option<mpsc::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl Autosave {
    pub fn start(instance: Arc<Instance>, keeper: impl Keeper) -> Self {
        let (stop, stopped) = mpsc::channel();
        let mut work = Work {
            instance: Arc::clone(&instance),
            keeper,
            stored: Instant::now(),
            failure: None,
            tried_history: None,
        };
        let run = move || {
            loop {
                let is_last = stopped.recv_timeout(LOOK_PERIOD) != Err(RecvTimeoutError::Timeout);
                panic::catch("the storing of the work", || work.run_once(is_last));
                if is_last {
                    return work.instance.release_copy();
                }
            }
        };
        let thread = std::thread::Builder::new().name("handoscope-autosave".into()).spawn(run);
        let thread =
            thread.inspect_err(|error| instance.notify(format!("Your work cannot be stored by itself: {error}")));
        Self { stop: Some(stop), thread: thread.ok() }
    }
}

impl Drop for Autosave {
    fn drop(&mut self) {
        self.stop = None;
        if let Some(thread) = self.thread.take() {
            unload::finish(thread);
        }
    }
}

struct Work<K> {
    instance: Arc<Instance>,
    keeper: K,
    stored: Instant,
    /// What the user has been told, while storing fails.
    failure: Option<Notice>,
    /// The history that could not go into its lesson file. It stays unsaved, and the user is asked about it.
    tried_history: Option<Arc<[Attempt]>>,
}

impl<K: Keeper> Work<K> {
    fn run_once(&mut self, is_last: bool) {
        self.instance.find_offers();
        self.save_history();
        if !is_last {
            self.keeper.look(&self.instance);
        }
        if is_last || self.stored.elapsed() >= STORE_PERIOD {
            self.stored = Instant::now();
            let notices = &self.instance.solver.notices;
            match self.keeper.store(&self.instance) {
                Ok(()) => self.failure.take().iter().for_each(|failure| notices.dismiss(failure)),
                Err(_) if self.failure.is_some() => {}
                Err(error) => {
                    let text = format!("Your work could not be stored: {error}. Handoscope keeps trying.");
                    notices.add(NoticeKind::Problem, text.clone());
                    self.failure = Some(Notice { text, kind: NoticeKind::Problem });
                }
            }
        }
    }

    fn save_history(&mut self) {
        let solver = &self.instance.solver;
        let Some(draft) = solver.read(Project::unsaved_history) else { return };
        if self.tried_history.replace(Arc::clone(draft.history())).is_some_and(|tried| tried == *draft.history()) {
            return;
        }
        match draft.save_history() {
            Ok(Some(file)) => solver.edit(|project| project.set_history_saved(&draft, file)),
            Ok(None) => {}
            Err(error) => {
                solver.notices.add(NoticeKind::FileProblem, format!("Your practice is not in the lesson yet: {error}."))
            }
        }
    }
}
