//! Shares the work on a long piece between two threads. The result never depends on that.

use std::sync::{Mutex, PoisonError, mpsc};

/// From this many notes on, a thread is worth starting.
const MIN_NOTES: usize = 400;
/// Each thread takes a run of this many indices at a time, since some parts of a piece take longer than others.
pub const RUN: usize = 64;

/// The results of both jobs, which work on `notes` together. If no thread can be started, this one does both.
pub fn join<A: Send, B>(notes: usize, first: impl Fn() -> A + Sync, second: impl FnOnce() -> B) -> (A, B) {
    if notes < MIN_NOTES {
        return (first(), second());
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, &first);
        let second = second();
        let join = |thread: std::thread::ScopedJoinHandle<A>| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        (thread.map_or_else(|_| first(), join), second)
    })
}

/// `work` for each index up to `count`, which gets buffers of its own thread.
pub fn map<S: Default, T: Send>(count: usize, work: impl Fn(&mut S, usize) -> T + Sync) -> Vec<T> {
    let mut results = Vec::with_capacity(count);
    let runs = Mutex::new(results.spare_capacity_mut()[..count].chunks_mut(RUN).zip((0..).step_by(RUN)));
    let next_run = || runs.lock().unwrap_or_else(PoisonError::into_inner).next();
    let take_runs = || {
        let mut buffers = S::default();
        while let Some((slots, first)) = next_run() {
            slots.iter_mut().zip(first..).for_each(|(slot, index)| _ = slot.write(work(&mut buffers, index)));
        }
    };
    if count < MIN_NOTES {
        take_runs()
    } else {
        _ = join(count, take_runs, take_runs)
    }
    // SAFETY: Every run has been taken and filled, since a panic in either thread would have ended this call.
    unsafe { results.set_len(count) };
    results
}

/// Hands `receive` the items of `make`, which another thread keeps a few runs ahead of it.
pub fn ahead<I: Iterator<Item: Send>, T>(
    make: impl FnOnce() -> I + Send,
    receive: impl FnOnce(&mut dyn Iterator<Item = I::Item>) -> T,
) -> T {
    let (sender, runs) = mpsc::sync_channel(2);
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut items = make();
            let runs = std::iter::repeat_with(|| items.by_ref().take(RUN).collect::<Vec<_>>());
            runs.take_while(|run| !run.is_empty()).all(|run| sender.send(run).is_ok())
        });
        receive(&mut runs.into_iter().flatten())
    })
}
