//! A thread that looks at devices again and again, since no library tells of their coming on every system.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use parking_lot::Mutex;

use crate::solver::{Notice, NoticeKind, SolverHandle};
use crate::system::panic;
use crate::system::unload::OwnedThread;

const LOOK_EVERY: Duration = Duration::from_millis(500);

/// Puts what is wanted, a `W`, into force, and reports a status `S`. It ends when it is dropped.
pub struct Watcher<W, S> {
    wanted: W,
    status: Arc<Mutex<S>>,
    /// It is dropped first, which tells the thread to end.
    sender: mpsc::Sender<W>,
    _thread: OwnedThread<()>,
}

impl<W: Clone + PartialEq + Send + 'static, S: Clone + Default + Send + 'static> Watcher<W, S> {
    /// `prepare` runs on the new thread, and makes the function that looks. That returns the status, and any
    /// problems. The user is told of each once, and the message goes when its problem does.
    pub fn start<L>(solver: Arc<SolverHandle>, wanted: W, prepare: impl FnOnce() -> L + Send + 'static) -> Self
    where
        L: FnMut(&W) -> (S, Vec<String>),
    {
        let status = Arc::<Mutex<S>>::default();
        let shared = Arc::clone(&status);
        let (sender, changes) = mpsc::channel();
        let mut latest = wanted.clone();
        let thread = std::thread::spawn(move || {
            let mut look = prepare();
            let mut told = Vec::new();
            while let Some((status, problems)) = panic::catch("a device's driver", || look(&latest)) {
                *shared.lock() = status;
                tell(&solver, &mut told, problems);
                match changes.recv_timeout(LOOK_EVERY) {
                    Ok(wanted) => latest = changes.try_iter().last().unwrap_or(wanted),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
            tell(
                &solver,
                &mut told,
                vec!["A fault stopped the MIDI ports or the sound. Start Handoscope again.".into()],
            );
        });
        Self { wanted, status, sender, _thread: OwnedThread::new(thread) }
    }

    pub fn want(&mut self, wanted: W) {
        if wanted != self.wanted {
            // The thread has ended only after a fault, which the user has been told of.
            let _ = self.sender.send(wanted.clone());
            self.wanted = wanted;
        }
    }

    pub fn status(&self) -> S {
        self.status.lock().clone()
    }
}

fn tell(solver: &SolverHandle, told: &mut Vec<String>, problems: Vec<String>) {
    for text in told.iter().filter(|text| !problems.contains(text)) {
        solver.notices.dismiss(&Notice { text: text.clone(), kind: NoticeKind::Problem });
    }
    for text in problems.iter().filter(|text| !told.contains(text)) {
        solver.notices.add(NoticeKind::Problem, text.clone());
    }
    *told = problems;
}
