//! What the editor and the host's main thread share of an instance.

use std::sync::Arc;

use parking_lot::Mutex;

use super::preferences::Preferences;
use crate::document::{Project, state};
use crate::error::{Error, ErrorKind};
use crate::render::View;
use crate::solver::{AvatarSettings, Command, EventProducer, NoticeKind, PianistChoice, SolverHandle, SolverThread};
use crate::stream::{Endpoint, StreamKind};
use crate::system::{log, panic};

/// An instance together with its thread, which ends when this is dropped.
pub struct Running {
    pub instance: Arc<Instance>,
    /// The audio thread's end of the solver's queue.
    pub events: EventProducer,
    _thread: SolverThread,
}

/// A saved state that could not be read. It is saved again as it was, until the user gives it up.
struct Unreadable {
    text: String,
    error: Error,
}

/// The preferences, and the streams beyond this machine that the user has agreed to. That consent
/// is never saved, since a project can come from anybody.
#[derive(Default)]
struct Choices {
    preferences: Preferences,
    allowed_streams: Vec<(StreamKind, Endpoint)>,
}

impl Choices {
    fn for_solver(&self) -> AvatarSettings {
        AvatarSettings {
            shows_figure: self.preferences.look.view == View::Pianist,
            pianist: PianistChoice { sex: self.preferences.look.pianist, avatar: self.preferences.avatar.clone() },
            streams: self.preferences.streams.clone(),
            allowed: self.allowed_streams.clone(),
            own_gesture: self.preferences.own_gesture.clone(),
            repeats_gestures: self.preferences.repeats_gestures,
        }
    }
}

/// The solver, the user's work and their preferences.
pub struct Instance {
    pub solver: Arc<SolverHandle>,
    choices: Mutex<Choices>,
    unreadable: Mutex<Option<Unreadable>>,
}

impl Instance {
    pub fn start() -> Running {
        log::start();
        let (thread, events) = SolverThread::start();
        let instance =
            Self { solver: Arc::clone(thread.handle()), choices: Mutex::default(), unreadable: Mutex::new(None) };
        Running { instance: Arc::new(instance), events, _thread: thread }
    }

    /// Tells the user of a problem, until they dismiss it.
    pub fn notify(&self, notice: String) {
        self.solver.notices.add(NoticeKind::Problem, notice);
    }

    pub fn preferences(&self) -> Preferences {
        self.choices.lock().preferences.clone()
    }

    pub fn change_preferences(&self, change: impl FnOnce(&mut Preferences)) {
        self.change_choices(|choices| change(&mut choices.preferences));
    }

    /// Lets a stream reach beyond this machine, until another state is loaded.
    pub fn allow_stream(&self, kind: StreamKind, endpoint: Endpoint) {
        self.change_choices(|choices| choices.allowed_streams.push((kind, endpoint)));
    }

    /// All that a DAW's project keeps, with every note that has been heard so far.
    pub fn save(&self) -> String {
        if let Some(unreadable) = &*self.unreadable.lock() {
            return unreadable.text.clone();
        }
        // If the unfinished pass cannot be merged, all that came before it is still saved.
        let project = panic::catch("saving", || self.solver.project_to_save());
        let project = project.unwrap_or_else(|| self.solver.read(Project::snapshot));
        state::encode(&project, &self.preferences())
    }

    /// Replaces the work and the preferences with a saved state.
    pub fn load(&self, text: String) {
        let state = panic::catch("loading", || state::decode(&text));
        match state.unwrap_or_else(|| Err(Error::new(ErrorKind::Internal, "a fault in Handoscope stopped the reading")))
        {
            Ok(state::State { project, preferences }) => {
                self.change_choices(|choices| *choices = Choices { preferences, allowed_streams: Vec::new() });
                self.solver.load(project);
                *self.unreadable.lock() = None;
            }
            Err(error) => {
                tracing::warn!("a saved state cannot be opened: {:?}", error.to_string());
                *self.unreadable.lock() = Some(Unreadable { text, error });
                self.change_choices(|choices| choices.allowed_streams.clear());
                self.solver.load(Project::default());
            }
        }
    }

    /// Why the saved state could not be read, if that is so.
    pub fn load_error(&self) -> Option<Error> {
        self.unreadable.lock().as_ref().map(|unreadable| unreadable.error.clone())
    }

    /// Gives up a state that could not be read, so that the current work is saved in its place.
    pub fn discard_unreadable_state(&self) {
        *self.unreadable.lock() = None;
    }

    fn change_choices(&self, change: impl FnOnce(&mut Choices)) {
        let mut choices = self.choices.lock();
        let before = choices.for_solver();
        change(&mut choices);
        let after = choices.for_solver();
        if after != before {
            self.solver.send(Command::SetAvatar(Box::new(after)));
        }
    }
}
