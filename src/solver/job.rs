//! Work on a whole piece or file, which takes too long for the solver's own thread.

use crate::system::panic;
use crate::system::unload::OwnedThread;

/// How far a job has come.
pub enum Poll<T> {
    Pending,
    Done(T),
    /// The work panicked, which the log records. It is not tried again for the same key.
    Failed,
}

/// Runs one kind of work in the background, one piece at a time. A key of type `K` names what the
/// work is for, and the result has type `T`.
pub struct Job<K, T> {
    thread: Option<OwnedThread<Option<T>>>,
    /// The key of the work that is running, or that last failed.
    key: Option<K>,
}

impl<K, T> Default for Job<K, T> {
    fn default() -> Self {
        Self { thread: None, key: None }
    }
}

impl<K: PartialEq, T: Send + 'static> Job<K, T> {
    /// Returns the result for `key` once it is there, and starts `work` if nothing is running. A
    /// result for any other key is thrown away.
    pub fn poll(&mut self, key: K, work: impl FnOnce() -> T + Send + 'static) -> Poll<T> {
        let is_current = self.key.as_ref() == Some(&key);
        if let Some(finished) = self.thread.take_if(|thread| thread.is_finished()) {
            let result = finished.join().flatten();
            if is_current {
                let Some(result) = result else { return Poll::Failed };
                self.key = None;
                return Poll::Done(result);
            }
        }
        if self.thread.is_none() && !is_current {
            self.key = Some(key);
            let builder = std::thread::Builder::new().name("handoscope-job".into());
            let thread = builder.spawn(|| panic::catch("a background job", work)).map(OwnedThread::new);
            self.thread = thread.inspect_err(|error| tracing::error!("no thread for a job: {error}")).ok();
        }
        Poll::Pending
    }
}
