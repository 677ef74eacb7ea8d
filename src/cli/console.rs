//! What the command line prints. A closed pipe is never a panic.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Weak};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use crate::system::progress::Progress;

/// Prints a warning about the file at `path`.
pub fn warn(path: &Path, warning: &str) {
    print_message("warning", &format_args!("{}: {warning}", path.display()));
}

/// Prints one line on stderr. A failure to do so cannot be reported anywhere.
pub fn print_message(kind: &str, message: &dyn Display) {
    let _ = writeln!(io::stderr(), "{kind}: {message}");
}

/// Writes to stdout. A reader that closes the pipe early, as `head` does, is not a failure.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut output = BufWriter::new(io::stdout().lock());
    match write(&mut output).and_then(|()| output.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

/// Runs `job`, with a bar on the terminal if it takes long enough to need one. Ctrl-C cancels it, so
/// that it clears its unfinished files away; a second Ctrl-C does not wait for that.
pub fn with_bar<T>(job: impl FnOnce(&Progress) -> T) -> T {
    const REFRESH: Duration = Duration::from_millis(250);
    /// What shells report for a program that Ctrl-C ended.
    const INTERRUPTED: i32 = 130;
    static RUNNING: Mutex<Weak<Progress>> = Mutex::new(Weak::new());
    let progress = &Arc::new(Progress::default());
    *RUNNING.lock() = Arc::downgrade(progress);
    // Only the first job's handler is set. Without one, Ctrl-C still ends the program and leaves OUT as it was.
    let _ = ctrlc::set_handler(|| match RUNNING.lock().upgrade() {
        Some(progress) if progress.check().is_ok() => progress.cancel(),
        _ => std::process::exit(INTERRUPTED),
    });
    let (running, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left");
            let bar = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            while finished.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout) {
                let (done, total) = progress.steps();
                // A bar of no length would be drawn as full.
                bar.set_length(total.max(1) as u64);
                bar.set_position(done as u64);
            }
            bar.finish_and_clear();
        });
        let _running = running;
        job(progress)
    })
}

/// Prints something about a file that is no fault of it.
pub fn note(path: &Path, words: &str) {
    print_message("note", &format_args!("{}: {words}", path.display()));
}
