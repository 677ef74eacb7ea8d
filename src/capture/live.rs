//! Tracking a camera on a thread of its own. Whatever the camera does, its owner only ever reads the latest result.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use image::{Pixel, RgbImage};
use parking_lot::Mutex;

use super::camera::Source;
use super::feed::{Arrival, Feed};
use super::ffmpeg;
use super::finder::{Finder, Found, Pace};
use super::mirror::Mirror;
use crate::body::Tracked;
use crate::error::Error;
use crate::system::panic;
use crate::system::unload::OwnedThread;

/// The thread looks this often whether it should end.
const POLL: Duration = Duration::from_millis(50);
/// A camera may take this long for its first frame, and for any other.
const START_TIMEOUT: Duration = Duration::from_secs(10);
const STALL_TIMEOUT: Duration = Duration::from_secs(2);
const RETRY_POLLS: usize = 30;
const PREVIEW_SIDE: u32 = 256;
/// A picture is too dark below this mean light, of 255.
const MIN_LIGHT: u32 = 30;

/// How a camera is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Starting,
    Tracking,
    NobodyInView,
    TooDark,
    /// The film that stood in for it has run out.
    Ended,
    /// It gives no frames, for this cause. A camera is tried again.
    Failed(String),
}

/// A small copy of the latest frame.
#[derive(Debug)]
pub struct Preview {
    pub picture: RgbImage,
    /// The landmarks, in pixels of a frame of this width.
    pub found: Found,
    pub width: u32,
    /// The frames that are tracked in a second.
    pub fps: f32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LiveOptions {
    pub source: Source,
    pub tracks_body: bool,
    /// The ffmpeg to run, if not the user's.
    pub ffmpeg: Option<PathBuf>,
}

#[derive(Default)]
struct Latest {
    status: Status,
    preview: Option<Arc<Preview>>,
    /// What has not been taken yet, and when its frame came.
    tracked: Option<(Tracked, Instant)>,
}

#[derive(Default)]
struct Shared {
    latest: Mutex<Latest>,
    tracks_body: AtomicBool,
    wants_neutral: AtomicBool,
    is_stopped: AtomicBool,
}

/// A camera that is on. Dropping this switches it off.
pub struct LiveCapture {
    pub source: Source,
    shared: Arc<Shared>,
    thread: Option<OwnedThread<()>>,
}

impl LiveCapture {
    pub fn start(LiveOptions { source, tracks_body, ffmpeg }: LiveOptions) -> Self {
        let shared = Arc::new(Shared { tracks_body: tracks_body.into(), ..Shared::default() });
        let (own, own_source) = (Arc::clone(&shared), source.clone());
        let run = move || {
            if panic::catch("the camera", || own.run(&own_source, ffmpeg)).is_none() {
                own.report(Status::Failed("a fault in Handoscope stopped the tracking".into()));
            }
        };
        let thread = std::thread::Builder::new().name("handoscope-capture".into()).spawn(run);
        let thread = thread.inspect_err(|error| shared.report(Status::Failed(error.to_string())));
        Self { source, thread: thread.ok().map(OwnedThread::new), shared }
    }

    pub fn track_body(&self, is_on: bool) {
        self.shared.tracks_body.store(is_on, Relaxed);
    }

    /// Makes the player's face and pose in the next frame the neutral ones.
    pub fn set_neutral(&self) {
        self.shared.wants_neutral.store(true, Relaxed);
    }

    /// What has been seen since the last call. `now_s` is the time on the engine's clock.
    pub fn take(&self, now_s: f64) -> Option<Tracked> {
        let (tracked, came) = self.shared.latest.lock().tracked.take()?;
        Some(Tracked { time_s: now_s - came.elapsed().as_secs_f64(), ..tracked })
    }

    pub fn view(&self) -> (Status, Option<Arc<Preview>>) {
        let latest = self.shared.latest.lock();
        (latest.status.clone(), latest.preview.clone())
    }

    /// Switches the camera off without waiting, and returns its thread.
    pub fn stop(mut self) -> Option<OwnedThread<()>> {
        self.thread.take()
    }
}

impl Drop for LiveCapture {
    fn drop(&mut self) {
        self.shared.is_stopped.store(true, Relaxed);
    }
}

impl Shared {
    /// Says that there are no frames, and that the player is lost.
    fn report(&self, status: Status) {
        *self.latest.lock() = Latest { status, preview: None, tracked: Some((Tracked::default(), Instant::now())) };
    }

    fn run(&self, source: &Source, ffmpeg: Option<PathBuf>) {
        let mut tracker = Tracker { finder: Finder::new(Pace::Live), mirror: Mirror::default(), began: Instant::now() };
        while !self.is_stopped.load(Relaxed) {
            let outcome =
                ffmpeg.clone().map_or_else(ffmpeg::find, Ok).and_then(|it| self.watch(source, &it, &mut tracker));
            let is_film = matches!(source, Source::Film(_));
            self.report(match outcome {
                Ok(()) if is_film => Status::Ended,
                Ok(()) => Status::Failed("it has stopped sending".into()),
                Err(error) => Status::Failed(error.cause().into()),
            });
            if is_film {
                return;
            }
            (0..RETRY_POLLS).take_while(|_| !self.is_stopped.load(Relaxed)).for_each(|_| std::thread::sleep(POLL));
        }
    }

    /// Tracks the frames of the first way to open the `source` that gives any, until they end.
    fn watch(&self, source: &Source, ffmpeg: &Path, tracker: &mut Tracker) -> Result<(), Error> {
        let mut outcome = Ok(());
        for input in source.inputs(ffmpeg)? {
            let mut feed = Feed::start(ffmpeg, &input)?;
            let (mut last, mut deadline) = (None, Instant::now() + START_TIMEOUT);
            outcome = loop {
                match feed.next(POLL) {
                    _ if self.is_stopped.load(Relaxed) => return Ok(()),
                    Ok(Arrival::Frame(picture, came)) => {
                        tracker.track(&picture, came, last.replace(came), self)?;
                        deadline = Instant::now() + STALL_TIMEOUT;
                    }
                    Ok(Arrival::Nothing) if Instant::now() < deadline => {}
                    Ok(Arrival::Nothing) => return Err(Error::of_program("it sends no pictures")),
                    Ok(Arrival::End) => break Ok(()),
                    Err(error) => break Err(error),
                }
            };
            if last.is_some() {
                break;
            }
        }
        outcome
    }
}

/// What outlasts a camera's being unplugged, the neutral face among it.
struct Tracker {
    finder: Finder,
    mirror: Mirror,
    began: Instant,
}

impl Tracker {
    /// Tracks a `picture` that `came` after the `last`.
    fn track(
        &mut self,
        picture: &RgbImage,
        came: Instant,
        last: Option<Instant>,
        shared: &Shared,
    ) -> Result<(), Error> {
        let time_s = (came - self.began).as_secs_f64();
        self.finder.pace = if shared.tracks_body.load(Relaxed) { Pace::Live } else { Pace::Never };
        let found = self.finder.find(picture, time_s)?;
        let tracked = self.mirror.read(picture, &found, time_s);
        if shared.wants_neutral.swap(false, Relaxed) {
            self.mirror.set_neutral();
        }
        let (width, height) = picture.dimensions();
        let step = width.max(height).div_ceil(PREVIEW_SIDE);
        let small =
            RgbImage::from_fn(width.div_ceil(step), height.div_ceil(step), |x, y| picture[(step * x, step * y)]);
        let light =
            small.pixels().map(|pixel| u32::from(pixel.to_luma()[0])).sum::<u32>() / small.pixels().len() as u32;
        let status = match self.mirror.head_angles(time_s) {
            Some(_) => Status::Tracking,
            None if light < MIN_LIGHT => Status::TooDark,
            None => Status::NobodyInView,
        };
        let mut latest = shared.latest.lock();
        let period_s = last.map(|last| (came - last).as_secs_f32());
        let fps = match (period_s, latest.preview.as_ref().filter(|preview| preview.fps > 0.0)) {
            (Some(period_s), Some(preview)) => 1.0 / (0.9 / preview.fps + 0.1 * period_s),
            (period_s, _) => period_s.map_or(0.0, f32::recip),
        };
        let preview = Some(Arc::new(Preview { picture: small, found, width, fps }));
        *latest = Latest { status, preview, tracked: Some((tracked, came)) };
        Ok(())
    }
}
