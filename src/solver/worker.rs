//! The solver thread's loop. Each turn reads the queue, handles one command, advances the engine and
//! publishes a view.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::avatar_driver::AvatarDriver;
use super::command::Command;
use super::controls::{Controls, ModeSetting, NamedGesture};
use super::fingering_jobs::FingeringJobs;
use super::handle::SolverHandle;
use super::inbox::{Pending, Queued, SongState};
use super::notices::NoticeKind;
use super::preview::Previewer;
use super::view::ViewState;
use crate::document::Project;
use crate::engine::Event;
use crate::fingering::Fingerer;
use crate::piano::Input;
use crate::playback::{NoteScheduler, Playback};
use crate::system::panic;

/// The pause between turns while the hands move or playback is running.
const BUSY_PAUSE: Duration = Duration::from_millis(4);
/// The pause while the hands rest in view.
const RESTING_PAUSE: Duration = Duration::from_millis(8);
/// The pause while nobody watches.
const UNWATCHED_PAUSE: Duration = Duration::from_millis(40);
/// Nobody is watching once no view has been fetched for this long.
const WATCH_TIMEOUT: Duration = Duration::from_millis(1500);
/// The engine hears at most this many events in a turn, so that the queue is read often in a bounce.
const MAX_EVENTS_AT_ONCE: usize = 512;

/// All that belongs to the solver's thread alone.
pub struct Worker {
    handle: Arc<SolverHandle>,
    views: triple_buffer::Input<Option<ViewState>>,
    /// When a view was last fetched.
    watched: Option<Instant>,
    /// The time that the engine has been advanced to.
    now_s: f64,
    /// The time of the latest event from the host, which may be a block ahead of that.
    heard_s: f64,
    midi_presses: u64,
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
    pub fn new(handle: Arc<SolverHandle>, views: triple_buffer::Input<Option<ViewState>>) -> Self {
        let controls = Controls::default();
        let fingerer = handle.read(Project::fingerer).with_settings(controls.settings);
        Self {
            handle,
            views,
            watched: None,
            now_s: 0.0,
            heard_s: 0.0,
            midi_presses: 0,
            controls,
            playhead_beat: None,
            fingering_jobs: FingeringJobs::default(),
            previewer: Previewer::default(),
            playback: Playback::new(&fingerer, NoteScheduler::default(), 0.0),
            fingerer,
            avatar: AvatarDriver::default(),
        }
    }

    pub fn run(mut self, commands: &Receiver<Command>) {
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
            (inbox.take_backlog(MAX_EVENTS_AT_ONCE), inbox.now_s(), inbox.backlog_start_s(), inbox.song_state())
        });
        // The engine must not pass an event that it has yet to hear.
        self.now_s = backlog_start_s.map_or(now_s, |start_s| start_s.clamp(self.now_s, now_s));
        for event in events {
            self.handle_event(event);
        }
        if self.handle.take_watched() {
            self.watched = Some(Instant::now());
        }
        let is_drawn = self.watched.is_some_and(|watched| watched.elapsed() < WATCH_TIMEOUT);
        let is_watched = is_drawn || self.avatar.streams.is_sending();
        self.fingering_jobs.poll(&self.handle, &self.fingerer);
        // Deriving a script costs time in step with the whole take, so it waits until one is needed.
        let starts_playback = matches!(
            command,
            Some(
                Command::Seek { .. }
                    | Command::Play(_)
                    | Command::Practise(_)
                    | Command::PlayAlong(_)
                    | Command::PlayRecording(_)
            )
        );
        if is_watched || starts_playback || self.playback.is_running() || self.follows_script() {
            self.update_script(self.now_s);
        }
        self.playhead_beat.take_if(|_| starts_playback);
        if let Some(command) = command {
            self.handle_command(command);
        }
        let hands_before = self.avatar.loader.hands();
        self.avatar.update(&mut self.playback, &self.handle.notices, self.fingerer.player().span, is_drawn, self.now_s);
        if self.avatar.loader.hands() != hands_before {
            self.handle.project.lock().set_character(self.avatar.loader.hands());
        }
        self.update_settings(self.now_s);
        self.playback.advance(self.now_s, is_watched && backlog_start_s.is_none());
        for (script, attempt) in self.playback.attempts.drain(..) {
            self.handle.add_attempt(&script, attempt);
        }
        if is_watched {
            // The engine must have heard all that came before the stop.
            if let Some(beat) = self.playhead_beat.take_if(|_| backlog_start_s.is_none() && self.now_s >= self.heard_s)
            {
                self.playback.follow_playhead(beat, self.now_s);
            }
            self.previewer.poll(&self.handle, song.is_pass_written);
            self.publish(song);
        }

        if backlog_start_s.is_some() {
            Duration::ZERO
        } else if self.playback.is_running() || (is_watched && !self.playback.are_hands_at_rest()) {
            BUSY_PAUSE
        } else if is_watched {
            RESTING_PAUSE
        } else {
            UNWATCHED_PAUSE
        }
    }

    fn publish(&mut self, song: SongState) {
        let view = ViewState {
            playback: self.playback.view(),
            cast: self.avatar.loader.cast.clone(),
            character: self.avatar.loader.own().cloned(),
            midi_presses: self.midi_presses,
            recorded_notes: song.recorded_notes,
            song_beat: song.beat,
            differs_from_take: self.previewer.differs,
            streams: self.avatar.streams.states(),
            is_comparing: self.fingering_jobs.is_comparing,
            comparison: self.fingering_jobs.comparison(),
        };
        self.avatar.streams.show(&view.playback.frame);
        self.views.write(Some(view));
    }

    fn follows_script(&self) -> bool {
        self.controls.mode == ModeSetting::Script
    }

    fn update_script(&mut self, time_s: f64) {
        self.playback.set_script(self.handle.script(), self.follows_script(), time_s);
    }

    fn handle_event(&mut self, Pending { time_s, event }: Pending) {
        self.heard_s = time_s;
        match event {
            Queued::Input(input) => self.handle_midi(input, time_s),
            Queued::Playhead(beat) => self.playhead_beat = Some(beat),
            Queued::Controls(controls) => self.set_controls(controls, time_s),
            Queued::Transport { position, has_jumped } => {
                self.playhead_beat = None;
                self.playback.follow_song(position, has_jumped, time_s);
            }
        }
    }

    fn handle_midi(&mut self, input: Input, time_s: f64) {
        self.midi_presses += u64::from(input.is_press());
        self.handle_input(input, time_s);
    }

    fn handle_input(&mut self, input: Input, time_s: f64) {
        self.playhead_beat.take_if(|_| matches!(input, Input::Press(..)));
        self.playback.handle_input(input, time_s);
    }

    fn set_controls(&mut self, controls: Controls, time_s: f64) {
        let before = std::mem::replace(&mut self.controls, controls);
        self.update_settings(time_s);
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
        if std::mem::replace(&mut self.fingerer, fingerer).settings() != settings {
            self.playback.send(time_s, Event::Settings(settings));
        }
    }

    fn begin_gesture(&mut self, name: NamedGesture, time_s: f64) {
        match self.avatar.gesture(name) {
            Ok(event) => self.playback.send(time_s, event),
            Err(error) => {
                self.handle.notices.add(NoticeKind::Problem, format!("The project's gesture cannot be read: {error}."))
            }
        }
    }

    fn handle_command(&mut self, command: Command) {
        let now_s = self.now_s;
        match command {
            Command::Hear(input) => self.handle_midi(input, now_s),
            Command::Click(input) => {
                self.handle_input(input, now_s);
                self.playback.scheduler.echo(input);
            }
            Command::Seek { script_s, hands } => self.playback.seek(script_s, hands, now_s),
            Command::Play(options) => self.playback.play(options, now_s),
            Command::Practise(options) => self.playback.practise(options, now_s),
            Command::PlayAlong(options) => self.playback.play_along(options, now_s),
            Command::PlayRecording(recording) => self.playback.hear(recording, now_s),
            Command::PlayDemo => self.playback.play_demo(&self.fingerer, now_s),
            Command::Stop => self.playback.stop(now_s),
            Command::SetSynth(synth) => self.playback.scheduler.synth = Some(synth),
            Command::SetMidiOut(midi) => {
                self.playback.scheduler.silence();
                self.playback.scheduler.midi = midi;
            }
            Command::SetAvatar(settings) => self.avatar.settings = *settings,
            Command::Gesture(name) => self.begin_gesture(name, now_s),
            Command::Compare { is_on } => self.fingering_jobs.is_comparing = is_on,
            Command::Wake | Command::Quit => {}
        }
    }
}
