//! Starts and stops the streams' threads as the settings change.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::context::{Shared, StreamContext, StreamState};
use super::settings::{Endpoint, StreamKind, StreamSettings};
use super::{bvh_out, vmc};
use crate::body::{Figure, Tracked};
use crate::engine::Frame;
use crate::system::panic;
use crate::system::unload::OwnedThread;

/// One stream, as the settings have it.
#[derive(Default)]
struct Stream {
    state: Arc<Mutex<StreamState>>,
    /// While it runs, its address and a sender whose drop ends its thread.
    running: Option<(Endpoint, mpsc::Sender<()>)>,
}

/// The streams of one instance. Dropping it ends their threads.
#[derive(Default)]
pub struct Streams {
    shared: Arc<Shared>,
    /// By [`StreamKind`]. They are dropped before the threads, which tells those to end.
    streams: [Stream; 3],
    whole_figure: bool,
    /// These include the threads of stopped streams, which may still be busy looking a name up.
    threads: Vec<OwnedThread<()>>,
}

impl Streams {
    /// Starts and stops streams to match `settings`. One that is not on loopback runs only if it is `allowed`.
    pub fn follow(&mut self, settings: &StreamSettings, allowed: &[(StreamKind, Endpoint)]) {
        self.whole_figure = settings.whole_figure;
        self.threads.retain(|thread| !thread.is_finished());
        for kind in StreamKind::ALL {
            let endpoint = settings.endpoint(kind);
            let may_run =
                || endpoint.is_loopback() || allowed.iter().any(|(own, known)| (*own, known) == (kind, endpoint));
            let stream = &mut self.streams[kind as usize];
            if !(endpoint.is_on && may_run()) {
                // A thread that is ending may still report, so it keeps the old state to itself.
                if stream.running.is_some() {
                    *stream = Stream::default();
                }
                *stream.state.lock() = if endpoint.is_on { StreamState::NeedsConsent } else { StreamState::Off };
            } else if stream.running.as_ref().is_none_or(|(own, _)| own != endpoint) {
                self.streams[kind as usize] = self.start(kind, endpoint.clone());
            }
        }
    }

    fn start(&mut self, kind: StreamKind, endpoint: Endpoint) -> Stream {
        const RETRY_INTERVAL: Duration = Duration::from_millis(500);
        let (sender, stop) = mpsc::channel();
        let state = Arc::new(Mutex::new(StreamState::NoPeer));
        let shared = Arc::clone(&self.shared);
        let mut context =
            StreamContext { endpoint: endpoint.clone(), shared, state: Arc::clone(&state), stop, due: Instant::now() };
        let session = match kind {
            StreamKind::BvhOut => bvh_out::send,
            StreamKind::VmcOut => vmc::send,
            StreamKind::VmcIn => vmc::listen,
        };
        let run = move || {
            loop {
                match panic::catch("a stream", || session(&mut context)) {
                    Some(Ok(())) => {}
                    Some(Err(error)) => context.report(StreamState::Failed(error.to_string())),
                    None => context.report(StreamState::Failed("a fault in Handoscope".into())),
                }
                if !context.wait(RETRY_INTERVAL) {
                    return;
                }
            }
        };
        match std::thread::Builder::new().name("handoscope-stream".into()).spawn(run) {
            Ok(thread) => self.threads.push(OwnedThread::new(thread)),
            Err(error) => *state.lock() = StreamState::Failed(error.to_string()),
        }
        Stream { state, running: Some((endpoint, sender)) }
    }

    /// Whether frames are wanted, even with no window open.
    pub fn is_sending(&self) -> bool {
        [StreamKind::BvhOut, StreamKind::VmcOut].iter().any(|&kind| self.streams[kind as usize].running.is_some())
    }

    /// Whether the frames that are sent should have a body.
    pub fn wants_body(&self) -> bool {
        self.whole_figure && self.is_sending()
    }

    /// Makes `frame` the one that is sent from now on.
    pub fn show(&self, frame: &Frame) {
        let figure = Figure { body: frame.figure.body.filter(|_| self.whole_figure), ..frame.figure.clone() };
        // A body that has just been asked for is waited for, since a BVH stream's hierarchy cannot change.
        if figure.body.is_some() || !self.whole_figure {
            *self.shared.figure.lock() = Some(figure);
        }
    }

    /// What the tracker last saw, if one is sending. `now_s` is the time on the engine's clock.
    pub fn tracked(&self, now_s: f64) -> Option<Tracked> {
        let skeleton = self.shared.figure.lock().as_ref().map(|figure| Arc::clone(&figure.skeleton));
        self.shared.tracker.lock().tracked(now_s, skeleton.as_ref().map_or(&[], |it| &it.avatar_bones))
    }

    /// The state of each stream, by [`StreamKind`].
    pub fn states(&self) -> [StreamState; 3] {
        self.streams.each_ref().map(|stream| stream.state.lock().clone())
    }
}
