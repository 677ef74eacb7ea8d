//! A running camera. A thread drains ffmpeg's pipe and keeps only the newest frame, so that no delay piles up.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use image::RgbImage;
use parking_lot::{Condvar, Mutex};

use super::ffmpeg;
use crate::error::Error;
use crate::system::program::RunningProgram;
use crate::system::unload::OwnedThread;

#[derive(Default)]
struct Slot {
    /// The frame that has not been taken yet, and when it came.
    newest: Option<(RgbImage, Instant)>,
    /// Why no more will come.
    end: Option<Result<(), Error>>,
}

/// What a wait for a frame has brought.
pub enum Arrival {
    Frame(RgbImage, Instant),
    Nothing,
    /// The frames have run out, as those of a film do.
    End,
}

pub struct Feed {
    /// It is ended first, which closes the pipe that the thread reads.
    program: RunningProgram,
    slot: Arc<(Mutex<Slot>, Condvar)>,
    _thread: OwnedThread<()>,
}

impl Feed {
    pub fn start(ffmpeg: &Path, input: &[OsString]) -> Result<Self, Error> {
        let (program, mut output) = ffmpeg::start_frames(ffmpeg::command(ffmpeg).args(input))?;
        let slot = Arc::<(Mutex<Slot>, Condvar)>::default();
        let shared = Arc::clone(&slot);
        let drain = move || {
            let end = loop {
                match ffmpeg::next_frame(&mut output) {
                    Ok(Some(picture)) => shared.0.lock().newest = Some((picture, Instant::now())),
                    other => break other.map(drop),
                }
                shared.1.notify_one();
            };
            shared.0.lock().end = Some(end);
            shared.1.notify_one();
        };
        let thread = std::thread::Builder::new().name("handoscope-frames".into()).spawn(drain)?;
        Ok(Self { program, slot, _thread: OwnedThread::new(thread) })
    }

    /// Waits for a frame for up to `timeout`. An error has the cause in a user's words.
    pub fn next(&mut self, timeout: Duration) -> Result<Arrival, Error> {
        let (slot, arrived) = &*self.slot;
        let mut slot = slot.lock();
        arrived.wait_while_for(&mut slot, |slot| slot.newest.is_none() && slot.end.is_none(), timeout);
        if let Some((picture, time)) = slot.newest.take() {
            return Ok(Arrival::Frame(picture, time));
        }
        match slot.end.clone().transpose()?.map(|()| self.program.child.try_wait()).transpose()? {
            Some(Some(status)) if status.success() => Ok(Arrival::End),
            Some(Some(_)) => Err(explain(&self.program.error_output())),
            Some(None) => {
                std::thread::sleep(timeout);
                Ok(Arrival::Nothing)
            }
            None => Ok(Arrival::Nothing),
        }
    }
}

/// The cause of a failure, from what ffmpeg has `said` on any system.
fn explain(said: &str) -> Error {
    const CAUSES: [(&[&str], &str); 3] = [
        (
            &["permission denied", "not permitted", "not authorized", "access is denied"],
            "Handoscope has no permission to use it; allow that in the system's privacy settings, or on Linux join the group video",
        ),
        (&["busy", "already in use", "could not run graph"], "another program is using it"),
        (&["no such device", "no such file", "could not find video device"], "it is unplugged"),
    ];
    let lower = said.to_lowercase();
    match CAUSES.iter().find(|(signs, _)| signs.iter().any(|sign| lower.contains(sign))) {
        Some((_, cause)) => Error::of_program(cause),
        None => Error::of_program(format!("it gives no picture; ffmpeg says: {said}")),
    }
}
