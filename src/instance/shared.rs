//! What the editor and the host's main thread share of an instance.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::preferences::Preferences;
use super::recovery::{CopyWriter, Identity, Offer};
use crate::capture::Source;
use crate::document::{Document, Project, state};
use crate::error::{Error, ErrorKind};
use crate::files::Digest;
use crate::solver::{AvatarSettings, Command, EventProducer, NoticeKind, SenseSettings, SolverHandle, SolverThread};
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

/// The preferences, and what the user has agreed to: streams beyond this machine, a camera and listening. That consent
/// is never saved, since a project can come from anybody.
#[derive(Default)]
struct Choices {
    preferences: Preferences,
    allowed_streams: Vec<(StreamKind, Endpoint)>,
    allowed_source: Option<Source>,
    allowed_overhead: Option<Source>,
    may_listen: bool,
}

impl Choices {
    fn senses(&self) -> SenseSettings {
        let wanted = &self.preferences.senses;
        let source = self.allowed_source.clone().filter(|_| self.allowed_source == wanted.source);
        let overhead = self.allowed_overhead.clone().filter(|_| self.allowed_overhead == wanted.overhead);
        SenseSettings { source, overhead, listens: wanted.listens && self.may_listen, ..*wanted }
    }

    fn for_solver(&self) -> AvatarSettings {
        AvatarSettings {
            shows_figure: self.preferences.look.view.is_of_figure(),
            sex: self.preferences.look.pianist,
            avatar: self.preferences.avatar.clone(),
            streams: self.preferences.streams.clone(),
            allowed: self.allowed_streams.clone(),
            own_gesture: self.preferences.own_gesture.clone(),
            repeats_gestures: self.preferences.repeats_gestures,
            senses: self.senses(),
        }
    }
}

/// What a state holds beside the work.
#[derive(Default, Serialize, Deserialize)]
struct Extras {
    #[serde(flatten)]
    preferences: Preferences,
    /// By this a project finds its recovery copies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    project_id: Option<u64>,
}

/// The project as it was opened.
struct Opening {
    identity: Identity,
    edit_count: u64,
    /// Its work, until its recovery copies have been looked for.
    unchecked: Option<Document>,
    /// The copies that the user has yet to take or decline, the newest last.
    offers: Vec<Arc<Offer>>,
}

/// How far the work has come. If two are equal, nothing has been made between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub edits: u64,
    /// What the pass that is being recorded has heard, which may or may not change the take.
    heard: u64,
}

/// The solver, the user's work and their preferences.
pub struct Instance {
    pub solver: Arc<SolverHandle>,
    choices: Mutex<Choices>,
    unreadable: Mutex<Option<Unreadable>>,
    opening: Mutex<Opening>,
    /// It is `None` until this run has written a recovery copy.
    copy: Mutex<Option<CopyWriter>>,
    /// How many times the user has made something that lies in the preferences, such as a gesture.
    preference_edits: AtomicU64,
}

impl Instance {
    pub fn start() -> Running {
        log::start();
        let (thread, events) = SolverThread::start();
        let identity = Identity::opening(fastrand::u64(..));
        let instance = Self {
            solver: Arc::clone(&thread.handle),
            choices: Mutex::default(),
            unreadable: Mutex::new(None),
            opening: Mutex::new(Opening { identity, edit_count: 0, unchecked: None, offers: Vec::new() }),
            copy: Mutex::new(None),
            preference_edits: AtomicU64::new(0),
        };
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

    /// Lets a camera or a film be opened, until another state is loaded.
    pub fn allow_camera(&self, source: Option<Source>) {
        self.change_choices(|choices| choices.allowed_source = source);
    }

    /// The same for the one above the keys.
    pub fn allow_overhead(&self, source: Option<Source>) {
        self.change_choices(|choices| choices.allowed_overhead = source);
    }

    /// The same for the microphone or the side chain.
    pub fn allow_listening(&self, may_listen: bool) {
        self.change_choices(|choices| choices.may_listen = may_listen);
    }

    /// What is both wanted and allowed.
    pub fn senses(&self) -> SenseSettings {
        self.choices.lock().senses()
    }

    /// Counts a change of the preferences as work, which is worth saving.
    pub fn mark_edited(&self) {
        self.preference_edits.fetch_add(1, Ordering::Relaxed);
    }

    pub fn progress(&self) -> Progress {
        let heard = self.solver.heard_count();
        Progress { edits: self.solver.read(Project::edit_count) + self.preference_edits.load(Ordering::Relaxed), heard }
    }

    /// All that a DAW's project keeps, with every note that has been heard so far.
    pub fn save(&self) -> String {
        match &*self.unreadable.lock() {
            Some(unreadable) => unreadable.text.clone(),
            None => self.encode(&self.project_to_save()),
        }
    }

    /// Writes the recovery copy, if anything has been made since the project was opened. Returns whether it has.
    pub fn keep_copy(&self) -> Result<bool, Error> {
        let mut copy = self.copy.lock();
        let project = self.project_to_save();
        let Opening { identity, edit_count, .. } = *self.opening.lock();
        if project.edit_count() == edit_count {
            return Ok(false);
        }
        let writer = copy.take().filter(|writer| writer.identity == identity);
        copy.insert(writer.map_or_else(|| CopyWriter::new(identity), Ok)?).write(&self.encode(&project))?;
        Ok(true)
    }

    /// Writes a copy that no project is offered, of work that is about to be replaced. Undo ends with the run, and
    /// this copy does not.
    pub fn keep_replaced_work(&self) {
        let project = self.project_to_save();
        let write = || CopyWriter::new(Identity::opening(fastrand::u64(..)))?.write(&self.encode(&project));
        if let Some(Err(error)) = project.document().current().map(|_| write()) {
            self.notify(format!("Only Undo has what was here, since no copy of it could be kept: {error}."));
        }
    }

    /// Lets another opening of the project offer the recovery copy, since this one has ended.
    pub(super) fn release_copy(&self) {
        *self.copy.lock() = None;
    }

    /// Replaces the work and the preferences with a saved state.
    pub fn load(&self, text: String) {
        self.load_as(None, text);
    }

    /// The same, for a project that is known by `project_id` and not by what its state says.
    pub fn load_as(&self, project_id: Option<u64>, text: String) {
        // A host may load a preset over work that it has not saved. If this fails, the user has been told already.
        let _ = self.keep_copy();
        let state = panic::catch("loading", || state::decode::<Extras>(&text));
        let state =
            state.unwrap_or_else(|| Err(Error::new(ErrorKind::Internal, "a fault in Handoscope stopped the reading")));
        // A state of an earlier release names no project, and neither does a damaged one.
        let project_id = project_id.or_else(|| state.as_ref().ok()?.preferences.project_id);
        let identity = Identity::opening(project_id.unwrap_or_else(|| Digest::of(text.as_bytes()).0));
        // No copy may be written between the two projects, and the old one's is free to be offered.
        let mut copy = self.copy.lock();
        *copy = None;
        match state {
            Ok(state::State { project, preferences: Extras { preferences, .. } }) => {
                self.change_choices(|choices| *choices = Choices { preferences, ..Choices::default() });
                self.solver.load(project);
                *self.unreadable.lock() = None;
            }
            Err(error) => {
                tracing::warn!("a saved state cannot be opened: {:?}", error.to_string());
                *self.unreadable.lock() = Some(Unreadable { text, error });
                self.change_choices(|choices| {
                    *choices = Choices { preferences: choices.preferences.clone(), ..Choices::default() }
                });
                self.solver.load(Project::default());
            }
        }
        let (document, edit_count) = self.solver.read(|project| (project.document().clone(), project.edit_count()));
        *self.opening.lock() = Opening { identity, edit_count, unchecked: Some(document), offers: Vec::new() };
    }

    /// Looks for the recovery copies of a project that has just been opened. This reads files.
    pub fn find_offers(&self) {
        let (identity, unchecked) = {
            let opening = self.opening.lock();
            (opening.identity, opening.unchecked.clone())
        };
        let Some(document) = unchecked else { return };
        let offers = Offer::find(identity, &document).into_iter().map(Arc::new).collect();
        let mut opening = self.opening.lock();
        if opening.identity == identity {
            (opening.offers, opening.unchecked) = (offers, None);
            self.solver.send(Command::Wake);
        }
    }

    /// The newest recovery copy with work that the project lacked when it was opened.
    pub fn offer(&self) -> Option<Arc<Offer>> {
        self.opening.lock().offers.last().cloned()
    }

    /// Offers a copy no longer, because the user has taken or declined it.
    pub fn withdraw_offer(&self, offer: &Arc<Offer>) {
        offer.withdraw();
        self.opening.lock().offers.retain(|other| !Arc::ptr_eq(other, offer));
    }

    /// Why the saved state could not be read, if that is so.
    pub fn load_error(&self) -> Option<Error> {
        self.unreadable.lock().as_ref().map(|unreadable| unreadable.error.clone())
    }

    /// Gives up a state that could not be read, so that the current work is saved in its place.
    pub fn discard_unreadable_state(&self) {
        *self.unreadable.lock() = None;
        self.mark_edited();
    }

    fn project_to_save(&self) -> Project {
        // If the unfinished pass cannot be merged, all that came before it is still saved.
        let project = panic::catch("saving", || self.solver.project_to_save());
        project.unwrap_or_else(|| self.solver.read(Project::snapshot))
    }

    fn encode(&self, project: &Project) -> String {
        let project_id = {
            let Opening { identity, edit_count, unchecked, offers } = &*self.opening.lock();
            // A project keeps its name while it may have a copy that the user has not seen.
            let is_as_opened = project.edit_count() == *edit_count || unchecked.is_some() || !offers.is_empty();
            if is_as_opened { identity.project } else { identity.run }
        };
        state::encode(project, &Extras { preferences: self.preferences(), project_id: Some(project_id) })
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
