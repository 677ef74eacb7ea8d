//! A hosted plugin together with its instance, so that a test can see its hands and its take.

use std::cell::Cell;
use std::ffi::CStr;
use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;

use super::host::ClapHost;
pub use super::host::eventually;
use crate::document::{Document, Entry};
use crate::instance::Instance;
use crate::piano::{Hand, Key, Note, Piece};
use crate::script::Script;
use crate::solver::{SolverHandle, ViewState};

thread_local! {
    /// The instance of the plugin that this thread made last.
    pub static LATEST_INSTANCE: Cell<Option<Arc<Instance>>> = const { Cell::new(None) };
}

pub struct Plugin {
    host: ClapHost,
    pub shared: Arc<Instance>,
    pub solver: Arc<SolverHandle>,
}

impl Plugin {
    pub fn new(id: &CStr, sample_rate: f64) -> Self {
        let host = ClapHost::new(id, sample_rate);
        let shared = LATEST_INSTANCE.take().unwrap();
        Self { host, solver: Arc::clone(&shared.solver), shared }
    }

    /// Plays `span_s` of `clip` at 120 beats a minute, and stops.
    pub fn play_clip(&mut self, clip: &[Note], span_s: Range<f64>) {
        self.roll(clip, span_s, 120.0);
        self.stop();
    }

    /// The first view that `wanted` accepts.
    pub fn view(&self, wanted: impl Fn(&ViewState) -> bool) -> ViewState {
        eventually("the view", || self.solver.view().filter(&wanted))
    }

    /// Waits until exactly these keys are down, and returns who holds each.
    pub fn holding(&self, pitches: &[u8]) -> Vec<(Hand, u8)> {
        let depth = |key: Key| f32::from(pitches.contains(&key.pitch()));
        let frame = self.view(|view| Key::all().all(|key| view.frame.keys[key.index()].depth == depth(key))).frame;
        let marks = pitches.iter().map(|&pitch| frame.keys[usize::from(pitch - 21)].mark.unwrap());
        marks.map(|mark| (mark.hand, mark.finger.number())).collect()
    }

    /// The document, with all that has been heard.
    pub fn document(&self) -> Document {
        self.solver.project_to_save().document().clone()
    }

    /// The take's piece as it is now.
    pub fn piece(&self) -> Piece {
        self.document().take.unwrap().lesson.piece.clone()
    }

    /// The take, once it has been fingered.
    pub fn take(&self) -> Entry {
        eventually("a fingered take", || self.document().take.filter(|take| take.lesson.guesses.are_complete()))
    }

    pub fn take_script(&self) -> Script {
        self.take().lesson.script()
    }
}

impl Deref for Plugin {
    type Target = ClapHost;

    fn deref(&self) -> &ClapHost {
        &self.host
    }
}

impl DerefMut for Plugin {
    fn deref_mut(&mut self) -> &mut ClapHost {
        &mut self.host
    }
}
