//! The solver's thread and its loop. Each turn reads the queue, handles one command, advances the engine and
//! publishes a view.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::avatar_driver::AvatarDriver;
use super::command::Command;
use super::controls::{Controls, NamedGesture};
use super::fingering_jobs::FingeringJobs;
use super::handle::SolverHandle;
use super::inbox::{Inbox, SongState};
use super::news::News;
use super::notices::NoticeKind;
use super::preview::Previewer;
use super::queue::{self, EventProducer, HostEvent};
use super::view::ViewState;
use crate::capture::LiveCapture;
use crate::document::Project;
use crate::engine::{Event, NoteEvent, Timed};
use crate::fingering::Fingerer;
use crate::motion::TICK_S;
use crate::piano::Input;
use crate::playback::{ModeSetting, NoteScheduler, Playback, PlaybackCommand};
use crate::system::panic;

/// The pause between turns while playback is running.
const BUSY_PAUSE: Duration = Duration::from_millis(4);
/// The pause while the hands rest in view. It is shorter than the usual look-ahead.
const RESTING_PAUSE: Duration = Duration::from_millis(12);
/// While they move, it wakes this long after each tick is due.
const AFTER_TICK_S: f64 = 0.000_3;
/// The pause while nobody watches.
const UNWATCHED_PAUSE: Duration = Duration::from_millis(40);
/// Nobody is watching once no view has been fetched for this long.
const WATCH_TIMEOUT: Duration = Duration::from_millis(1500);
/// The engine hears at most this many events in a turn, so that the queue is read often in a bounce.
const MAX_EVENTS_AT_ONCE: usize = 512;

/// The running thread. Dropping this ends it and waits for it.
pub struct SolverThread {
    pub handle: Arc<SolverHandle>,
    thread: Option<JoinHandle<()>>,
}

impl SolverThread {
    /// Starts the thread, and returns it with the audio thread's end of its queue.
    pub fn start() -> (Self, EventProducer) {
        let (producer, consumer) = queue::channel();
        let (sender, commands) = mpsc::channel();
        let (view_input, view_output) = triple_buffer::triple_buffer(&None);
        let handle = Arc::new(SolverHandle::new(sender, view_output, Inbox::new(consumer)));
        let shared = Arc::clone(&handle);
        let run = move || Worker::new(shared, view_input).run(&commands);
        let thread = std::thread::Builder::new().name("handoscope-solver".into()).spawn(run);
        let thread = thread
            .inspect_err(|error| handle.notices.add(NoticeKind::Problem, format!("The hands cannot start: {error}")))
            .ok();
        (Self { handle, thread }, producer)
    }
}

impl Drop for SolverThread {
    fn drop(&mut self) {
        self.handle.send(Command::Quit);
        // The thread catches its own panics, and a host that is unloading has no use for one.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// Who looks at the frames. The hands are posed only for somebody.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Audience {
    Nobody,
    Streams,
    /// The editor draws them, and there may be streams too.
    Editor,
}

/// All that belongs to the solver's thread alone.
struct Worker {
    handle: Arc<SolverHandle>,
    views: triple_buffer::Input<Option<ViewState>>,
    /// When a view was last fetched.
    watched: Option<Instant>,
    /// The time that the engine has been advanced to.
    now_s: f64,
    /// The time of the latest event from the host, which may be a block ahead of that.
    heard_s: f64,
    midi_presses: u64,
    news: News,
    /// The parameters as of the latest event that the engine has heard.
    controls: Controls,
    /// The project's fingerer with their settings, as the engine has it.
    fingerer: Fingerer,
    /// Where the playhead has stopped, until the hands have been sent there.
    playhead_beat: Option<f64>,
    fingering_jobs: FingeringJobs,
    previewer: Previewer,
    playback: Playback,
    avatar: AvatarDriver,
}

impl Worker {
    fn new(handle: Arc<SolverHandle>, views: triple_buffer::Input<Option<ViewState>>) -> Self {
        let controls = Controls::default();
        let fingerer = handle.read(Project::fingerer).with_settings(controls.settings);
        Self {
            handle,
            views,
            watched: None,
            now_s: 0.0,
            heard_s: 0.0,
            midi_presses: 0,
            news: News::default(),
            controls,
            playhead_beat: None,
            fingering_jobs: FingeringJobs::default(),
            previewer: Previewer::default(),
            playback: Playback::new(&fingerer, NoteScheduler::default(), 0.0),
            fingerer,
            avatar: AvatarDriver::default(),
        }
    }

    fn run(mut self, commands: &Receiver<Command>) {
        let mut pause = Duration::ZERO;
        loop {
            let command = match commands.recv_timeout(pause) {
                Ok(Command::Quit) | Err(RecvTimeoutError::Disconnected) => return,
                received => received.ok(),
            };
            pause = panic::catch("the solver", || self.run_once(command)).unwrap_or_else(|| {
                self.restart();
                UNWATCHED_PAUSE
            });
        }
    }

    /// Replaces the engine after a panic. The user's work is not on this thread, and stays as it is.
    fn restart(&mut self) {
        let mut scheduler = std::mem::take(&mut self.playback.scheduler);
        panic::catch("the solver's sound", || scheduler.silence());
        self.playback = Playback::new(&self.fingerer, scheduler, self.now_s);
        self.avatar.reset();
        let notice = "A fault in Handoscope stopped the hands, and they have started again. \
                      Your sound and your take are safe.";
        self.handle.notices.add(NoticeKind::Problem, notice.into());
    }

    /// Returns how long to wait before the next turn.
    fn run_once(&mut self, command: Option<Command>) -> Duration {
        let (events, now_s, backlog_start_s, song) = self.handle.with_inbox(|inbox| {
            (inbox.take_backlog(MAX_EVENTS_AT_ONCE), inbox.clock.now_s, inbox.backlog_start_s(), inbox.song_state())
        });
        // The engine must not pass an event that it has yet to hear.
        self.now_s = backlog_start_s.map_or(now_s, |start_s| start_s.clamp(self.now_s, now_s));
        for event in events {
            self.handle_event(event);
        }
        let audience = self.audience();
        let is_watched = audience != Audience::Nobody;
        self.fingering_jobs.poll(&self.handle, &self.fingerer);
        // Deriving a script costs time in step with the whole take, so it waits until one is needed.
        if is_watched || self.playback.is_running() || self.controls.mode == ModeSetting::Script {
            self.update_script(self.now_s);
        }
        if let Some(command) = command {
            self.handle_command(command);
        }
        self.update_avatar(audience);
        self.see_fingers();
        self.playback.advance(self.now_s, is_watched && backlog_start_s.is_none());
        for (script, attempt) in self.playback.take_attempts() {
            self.handle.add_attempt(&script, attempt);
        }
        if is_watched {
            // The engine must have heard all that came before the stop.
            let has_caught_up = backlog_start_s.is_none() && self.now_s >= self.heard_s;
            if has_caught_up && let Some(beat) = self.playhead_beat.take() {
                self.playback.follow_playhead(beat, self.now_s);
            }
            self.previewer.poll(&self.handle, song.is_pass_written);
            self.publish(song);
        }
        match audience {
            _ if backlog_start_s.is_some() => Duration::ZERO,
            _ if self.playback.is_running() => BUSY_PAUSE,
            Audience::Nobody => UNWATCHED_PAUSE,
            Audience::Streams | Audience::Editor if self.playback.engine.is_at_rest() => RESTING_PAUSE,
            Audience::Streams | Audience::Editor => {
                let due_s = self.playback.engine.next_due_s() - self.now_s;
                Duration::from_secs_f64(due_s.clamp(0.002, TICK_S) + AFTER_TICK_S)
            }
        }
    }

    fn audience(&mut self) -> Audience {
        if self.handle.is_watched.swap(false, Ordering::Relaxed) || self.handle.alarm.lock().is_some() {
            self.watched = Some(Instant::now());
        }
        match self.watched {
            Some(watched) if watched.elapsed() < WATCH_TIMEOUT => Audience::Editor,
            _ if self.avatar.streams.is_sending() => Audience::Streams,
            _ => Audience::Nobody,
        }
    }

    /// Keeps the figure and the streams as the user wants them. A character of their own brings its hands' size.
    fn update_avatar(&mut self, audience: Audience) {
        let is_drawn = audience == Audience::Editor;
        let hands_before = self.avatar.loader.hands();
        self.avatar.update(&mut self.playback, &self.handle.notices, self.fingerer.player().span, is_drawn, self.now_s);
        if self.avatar.loader.hands() != hands_before {
            self.handle.project.lock().set_character(self.avatar.loader.hands());
        }
        self.update_settings(self.now_s);
    }

    fn see_fingers(&mut self) {
        let seen = self.avatar.senses.fingers(self.avatar.settings.senses.corners, self.now_s);
        if !seen.is_empty() {
            self.handle.see(&seen);
            seen.into_iter().for_each(|seen| self.playback.see(seen));
        }
    }

    fn publish(&mut self, song: SongState) {
        let mut view = ViewState {
            news: 0,
            frame: self.playback.engine.frame(),
            playback: self.playback.view(),
            cast: self.avatar.loader.cast.clone(),
            character: self.avatar.loader.own().cloned(),
            midi_presses: self.midi_presses,
            recorded_notes: song.recorded_notes,
            song_beat: song.beat,
            differs_from_take: self.previewer.differs,
            streams: self.avatar.streams.states(),
            senses: self.avatar.senses.view(),
            is_comparing: self.fingering_jobs.is_comparing,
            comparison: self.fingering_jobs.comparison(),
        };
        self.avatar.streams.show(&view.frame);
        let alarm = self.news.stamp(&mut view, &self.handle);
        self.views.write(Some(view));
        alarm.into_iter().for_each(|alarm| alarm());
    }

    fn update_script(&mut self, time_s: f64) {
        self.playback.set_script(self.handle.script(), self.controls.mode, time_s);
    }

    fn handle_event(&mut self, Timed { time_s, event }: Timed<HostEvent>) {
        self.heard_s = time_s;
        match event {
            HostEvent::Input(input) => self.handle_midi(input, time_s),
            HostEvent::Playhead(beat) => self.playhead_beat = Some(beat),
            HostEvent::Controls(controls) => self.set_controls(controls, time_s),
            HostEvent::Transport { transport, has_jumped } => {
                self.playhead_beat = None;
                self.playback.follow_song(transport.map(|transport| transport.position), has_jumped, time_s);
            }
            // The inbox has turned a gap into the inputs that put the keys right.
            HostEvent::Gap { .. } => {}
        }
    }

    fn handle_midi(&mut self, input: Input, time_s: f64) {
        self.midi_presses += u64::from(input.is_press());
        if let Some((key, given)) = self.avatar.senses.overhead.as_ref().and_then(|it| it.hear(input, time_s)) {
            self.playback.engine.send(time_s, Event::Note(NoteEvent::Tip(key, given)));
        }
        self.handle_input(input, time_s);
    }

    fn handle_input(&mut self, input: Input, time_s: f64) {
        if matches!(input, Input::Press(..)) {
            self.playhead_beat = None;
        }
        self.playback.handle_input(input, time_s);
    }

    fn set_controls(&mut self, controls: Controls, time_s: f64) {
        let before = std::mem::replace(&mut self.controls, controls);
        self.news.add();
        self.update_settings(time_s);
        self.avatar.passion = controls.passion;
        if controls.gesture != before.gesture {
            self.begin_gesture(controls.gesture, time_s);
        }
        if controls.mode != before.mode {
            self.update_script(time_s);
        }
    }

    fn update_settings(&mut self, time_s: f64) {
        let fingerer = self.handle.read(Project::fingerer).with_settings(self.controls.settings);
        let settings = fingerer.settings();
        if fingerer.learnt() != self.fingerer.learnt() {
            self.playback.engine.send(time_s, Event::Learnt(fingerer.learnt()));
        }
        if std::mem::replace(&mut self.fingerer, fingerer).settings() != settings {
            self.playback.engine.send(time_s, Event::Settings(settings));
        }
    }

    fn begin_gesture(&mut self, name: NamedGesture, time_s: f64) {
        if let Err(error) = self.avatar.begin_gesture(name, &mut self.playback, time_s) {
            self.handle.notices.add(NoticeKind::Problem, format!("The project's gesture cannot be read: {error}."));
        }
    }

    fn handle_command(&mut self, command: Command) {
        let now_s = self.now_s;
        self.news.add();
        match command {
            Command::Hear(input) => self.handle_midi(input, now_s),
            Command::Click(input) => {
                self.handle_input(input, now_s);
                self.playback.scheduler.echo(input);
            }
            Command::Playback(command) => {
                if !matches!(command, PlaybackCommand::Stop) {
                    self.playhead_beat = None;
                    self.update_script(now_s);
                }
                self.playback.obey(command, now_s);
            }
            Command::PlayDemo => self.playback.play_demo(&self.fingerer, now_s),
            Command::SetSynth(synth) => self.playback.scheduler.synth = Some(synth),
            Command::SetMidiOut(midi) => {
                self.playback.scheduler.silence();
                self.playback.scheduler.midi = midi;
            }
            Command::SetLights(channels) => self.playback.scheduler.lights.channels = channels,
            Command::SetAvatar(settings) => self.avatar.settings = *settings,
            Command::SetVoice(listener) => self.avatar.senses.listener = Some(*listener),
            Command::SetNeutral => self.avatar.senses.capture.iter().for_each(LiveCapture::set_neutral),
            Command::WatchAgain => self.avatar.senses.watch_keys(None),
            Command::Gesture(name) => self.begin_gesture(name, now_s),
            Command::Compare { is_on } => self.fingering_jobs.is_comparing = is_on,
            Command::Wake | Command::Quit => {}
        }
    }
}
