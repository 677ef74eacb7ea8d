//! What the solver's thread shares with the editor and with the host's main thread.
//!
//! The audio thread never comes here. No lock is held while the engine runs, and none poisons. A
//! thread that takes both the inbox's lock and the project's takes them in that order.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::UNIX_EPOCH;

use parking_lot::Mutex;

use super::command::Command;
use super::controls::Controls;
use super::inbox::Inbox;
use super::notices::{NoticeKind, Notices};
use super::view::{Preview, ViewState};
use crate::document::Project;
use crate::piano::{Input, SeenPress};
use crate::script::{Attempt, Lesson, Pass, Script, SongPosition};

/// Called once, on the solver's thread.
pub type Alarm = Box<dyn FnOnce() + Send>;

/// A script, and the lesson that it was derived from.
struct Derived {
    lesson: Arc<Lesson>,
    script: Arc<Script>,
}

/// The way to the solver and the project, for every thread but the audio thread.
pub struct SolverHandle {
    commands: mpsc::Sender<Command>,
    views: Mutex<triple_buffer::Output<Option<ViewState>>>,
    /// Set by each call of [`Self::view`] and cleared by the solver, which poses the hands only for a watcher.
    pub(super) is_watched: AtomicBool,
    /// The news that a window has seen, and what wakes it. Such a window is still watching.
    pub(super) alarm: Mutex<Option<(u64, Alarm)>>,
    /// Set by [`Self::add_news`] and cleared by the solver.
    pub(super) has_news: AtomicBool,
    pub(super) preview: Mutex<Option<Preview>>,
    /// Set by each call of [`Self::preview`], and cleared when one is made.
    pub(super) is_preview_wanted: AtomicBool,
    inbox: Mutex<Inbox>,
    pub(super) project: Mutex<Project>,
    /// Only the latest script is kept, so that the undo history holds none.
    derived: Mutex<Option<Derived>>,
    pub notices: Notices,
}

impl SolverHandle {
    pub(super) fn new(
        commands: mpsc::Sender<Command>,
        views: triple_buffer::Output<Option<ViewState>>,
        inbox: Inbox,
    ) -> Self {
        Self {
            commands,
            views: Mutex::new(views),
            is_watched: AtomicBool::new(false),
            alarm: Mutex::new(None),
            has_news: AtomicBool::new(false),
            preview: Mutex::new(None),
            is_preview_wanted: AtomicBool::new(false),
            inbox: Mutex::new(inbox),
            project: Mutex::default(),
            derived: Mutex::new(None),
            notices: Notices::default(),
        }
    }

    pub fn send(&self, command: Command) {
        // Sending fails only once the solver has quit, when there is nothing left to command.
        let _ = self.commands.send(command);
    }

    /// The newest view. It is `None` until the solver has published one.
    pub fn view(&self) -> Option<ViewState> {
        self.is_watched.store(true, Ordering::Relaxed);
        self.views.lock().read().clone()
    }

    /// Has an alarm called once there is more than the given [news](ViewState::news). It replaces any earlier one.
    pub fn set_alarm(&self, alarm: Option<(u64, Alarm)>) {
        *self.alarm.lock() = alarm;
    }

    /// Tells a window to draw again. It neither allocates nor locks, because a host may cause it in the middle of a block.
    pub fn add_news(&self) {
        self.has_news.store(true, Ordering::Relaxed);
    }

    /// The newest preview of the pass that is being written. They are made only while this is called.
    pub fn preview(&self) -> Option<Preview> {
        self.is_preview_wanted.store(true, Ordering::Relaxed);
        self.preview.lock().clone()
    }

    /// Records, shows and sounds a key that the mouse plays now.
    pub fn play(&self, input: Input) {
        self.with_inbox(|inbox| inbox.record_local(input));
        self.send(Command::Click(input));
    }

    /// Records and shows a key or the pedal from a MIDI port, which has its own way to the sound.
    pub fn hear(&self, input: Input) {
        if let Some(input) = self.with_inbox(|inbox| inbox.octave.moved(input).inspect(|&it| inbox.record_local(it))) {
            self.send(Command::Hear(input));
        }
    }

    /// Gives the notes that have been recorded the fingers that were `seen` on them.
    pub(super) fn see(&self, seen: &[SeenPress]) {
        let late: Vec<_> = self.with_inbox(|inbox| seen.iter().filter_map(|&it| inbox.recording.see(it)).collect());
        if !late.is_empty() {
            self.project.lock().see_late(&late);
        }
    }

    /// Parameter values from the editor. They are ignored while the audio thread is sending its own.
    pub fn offer_controls(&self, controls: Controls) {
        self.with_inbox(|inbox| inbox.offer_controls(controls));
        self.send(Command::Wake);
    }

    pub fn is_record_on(&self) -> bool {
        self.inbox.lock().recording.is_record_on()
    }

    /// A number that grows whenever the pass that is being recorded has more for the take.
    pub fn heard_count(&self) -> u64 {
        self.with_inbox(|inbox| inbox.recording.heard_count())
    }

    pub fn set_record(&self, is_on: bool) {
        self.with_inbox(|inbox| inbox.set_record(is_on));
    }

    /// Sets where a pass without the transport begins: at `script_s` if the lane shows a recording,
    /// and otherwise at the start of the song.
    pub fn set_cursor(&self, script_s: f64) {
        let lesson = self.read(|project| Some(Arc::clone(&project.document().current()?.lesson)));
        let cursor = lesson.and_then(|lesson| lesson.song_position(script_s)).unwrap_or(SongPosition::START);
        self.with_inbox(|inbox| inbox.recording.set_cursor(cursor));
    }

    /// Reads the project. `look` must be quick, since a host's save waits for it.
    pub fn read<T>(&self, look: impl FnOnce(&Project) -> T) -> T {
        look(&self.project.lock())
    }

    /// Changes the project, once every pass that has ended is in it.
    pub fn edit<T>(&self, change: impl FnOnce(&mut Project) -> T) -> T {
        self.with_inbox(|_| {});
        let result = change(&mut self.project.lock());
        self.send(Command::Wake);
        result
    }

    /// Adds a pass through `script` to the current piece's history, unless that piece has other notes by now.
    pub fn add_attempt(&self, script: &Script, attempt: Attempt) {
        if self.script().is_some_and(|current| current.has_notes_of(script)) {
            let unix_s = UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs());
            self.edit(|project| project.add_attempt(Attempt { unix_s, ..attempt }));
        }
    }

    /// Clears the take, together with the pass that is being recorded. Undo brings both back.
    pub fn clear_take(&self) {
        self.with_inbox(|inbox| {
            let pass = inbox.restart_recording();
            inbox.arrivals.passes.extend(pass);
        });
        self.edit(Project::clear_take);
    }

    /// Writes the pass that is being recorded into the take as far as it has come. The pass goes on.
    pub fn commit_pass(&self) {
        self.with_inbox(|inbox| {
            let pass = inbox.pass_so_far();
            inbox.arrivals.passes.extend(pass);
        });
    }

    /// Writes what the DAW has played in Script mode into the take, and the rest of the current pass too.
    pub fn update_take(&self) {
        self.with_inbox(|_| {});
        self.with_inbox(|inbox| {
            inbox.recording.keep();
            let mut passes = self.project.lock().take_unwritten_passes();
            passes.append(&mut inbox.arrivals.passes);
            passes.extend(inbox.pass_so_far());
            inbox.arrivals.passes = passes;
        });
        self.send(Command::Wake);
    }

    /// Replaces the project with one that has been loaded, and drops the pass that is being recorded.
    pub fn load(&self, loaded: Project) {
        self.with_inbox(Inbox::restart_recording);
        self.edit(|project| project.load(loaded));
    }

    /// A copy of the project with all that has been heard so far. This never waits for the engine.
    pub fn project_to_save(&self) -> Project {
        let (pass, mut project) = self.pass_and_project();
        if let Some(pass) = pass {
            project.record(Arc::new(pass));
        }
        project
    }

    /// Whether the pass that is being recorded would change the take if it ended now.
    pub fn is_pass_changing_take(&self) -> bool {
        let (pass, project) = self.pass_and_project();
        pass.is_some_and(|pass| pass.is_written && project.take_or_empty().merged(&pass).is_some())
    }

    /// The script of the current piece, if there is one.
    pub fn script(&self) -> Option<Arc<Script>> {
        let lesson = self.read(|project| Some(Arc::clone(&project.document().current()?.lesson)))?;
        Some(self.script_of(&lesson))
    }

    /// The script of `lesson`. It is derived when it is first asked for.
    pub fn script_of(&self, lesson: &Arc<Lesson>) -> Arc<Script> {
        let mut latest = self.derived.lock();
        let earlier = latest.take_if(|derived| !Arc::ptr_eq(&derived.lesson, lesson)).map(|derived| derived.script);
        let derive =
            || Derived { lesson: Arc::clone(lesson), script: Arc::new(lesson.script_after(earlier.as_deref())) };
        Arc::clone(&latest.get_or_insert_with(derive).script)
    }

    /// The pass so far, and a copy of the project that it has yet to go into.
    pub(super) fn pass_and_project(&self) -> (Option<Pass>, Project) {
        self.with_inbox(|_| {});
        // Under this lock no pass can end between the two copies.
        let inbox = self.inbox.lock();
        (inbox.pass_so_far(), self.read(Project::snapshot))
    }

    /// Reads the queue, calls `work`, and gives the project all that has arrived.
    pub(super) fn with_inbox<T>(&self, work: impl FnOnce(&mut Inbox) -> T) -> T {
        let mut inbox = self.inbox.lock();
        inbox.poll();
        let result = work(&mut inbox);
        let arrivals = std::mem::take(&mut inbox.arrivals);
        if let Some(player) = arrivals.player {
            self.project.lock().report_player(player);
        }
        for pass in arrivals.passes {
            *self.preview.lock() = None;
            let mut project = self.project.lock();
            let note_count = pass.notes.len();
            let revision = |project: &Project| project.document().take.as_ref().map(|take| take.revision);
            let before = revision(&project);
            let losses = project.record(Arc::new(pass));
            if note_count > 0 && revision(&project) != before {
                self.notices.clear(NoticeKind::TakeProblem);
            }
            drop(project);
            self.notices.add_losses(losses);
        }
        if arrivals.has_overflowed {
            self.notices.add(
                NoticeKind::Problem,
                "More MIDI came at once than the hands could follow. The sound was not affected.".into(),
            );
        }
        result
    }
}
