//! The engine, and the source of its notes: the player, the sequencer, the tutor, or a chord that is held still.

use std::sync::Arc;

use super::hearing::HeardRecording;
use super::held_chord::HeldChord;
use super::options::PlaybackOptions;
use super::play_along::PlayAlong;
use super::recent::RecentNotes;
use super::scheduler::NoteScheduler;
use super::sequencer::{Due, Role, Sequencer};
use super::tutor::Tutor;
use super::view::{Activity, Flow, PlaybackView};
use crate::engine::{Engine, Event, Mark, Prompt, Timed};
use crate::files::demo_piece;
use crate::fingering::{Fingerer, Player};
use crate::motion::PLANNING_HORIZON_S;
use crate::piano::{Choice, Hands, Input, Key, KeyRange, KeySet, Note};
use crate::rig::Skeleton;
use crate::script::{Attempt, Lesson, Script, SongPosition};

/// A piano string is silent long before this. A key that is down longer has lost its note-off.
const MAX_HOLD_S: f64 = 45.0;
/// A key stays among those that are drawn for this long after it was played.
const RECENT_KEY_S: f64 = 60.0;
/// An engine that is further behind than this skips, and does not pose the hands on the way.
const MAX_CATCH_UP_S: f64 = 0.3;
/// A playback ends this long after its last note, so that the key is seen to rise.
const END_DELAY_S: f64 = 0.1;

/// What the hands are doing.
enum State {
    /// They follow the player.
    Listening,
    Holding(HeldChord),
    Playing(Sequencer),
    Demo(Sequencer),
    Practice(Tutor),
    PlayingAlong(PlayAlong),
    Hearing(Sequencer, Arc<HeardRecording>),
}

/// The latest press of a key.
#[derive(Clone, Copy)]
struct Press {
    time_s: f64,
    is_down: bool,
}

/// Drives an engine from the player's input and the user's playback commands.
pub struct Playback {
    engine: Engine,
    pub scheduler: NoteScheduler,
    script: Option<Arc<Script>>,
    /// Whether the player's notes are looked up in the script, as they are in Script mode.
    follows_script: bool,
    /// How many beats an opened file is ahead of the DAW's song, going by the last playing.
    song_offset_beats: f64,
    state: State,
    presses: [Option<Press>; Key::COUNT],
    /// The pitches and choices that the engine was last told to wait for.
    awaited: Vec<(u8, Choice)>,
    /// The last [`Event::Highlight`] that the engine was sent.
    highlight: Option<Event>,
    recent: RecentNotes,
    /// The time that it has been advanced to.
    now_s: f64,
    /// The passes of practice that are over, each with its script. The caller takes them.
    pub attempts: Vec<(Arc<Script>, Attempt)>,
}

impl Playback {
    pub fn new(fingerer: &Fingerer, scheduler: NoteScheduler, now_s: f64) -> Self {
        Self {
            engine: Engine::new(fingerer, now_s - fingerer.chosen.look_ahead_s),
            scheduler,
            script: None,
            follows_script: false,
            song_offset_beats: 0.0,
            state: State::Listening,
            presses: [None; Key::COUNT],
            awaited: Vec::new(),
            highlight: None,
            recent: RecentNotes::default(),
            now_s,
            attempts: Vec::new(),
        }
    }

    /// Passes an event straight to the engine.
    pub fn send(&mut self, time_s: f64, event: Event) {
        self.engine.send(Timed { time_s, event });
    }

    pub fn is_duet(&self) -> bool {
        self.script.as_ref().is_some_and(|script| script.is_duet) && !matches!(self.state, State::Demo(_))
    }

    /// Has these skeletons play from now on. Hands that stand on a chord go back to it.
    pub fn seat(&mut self, skeletons: Vec<Arc<Skeleton>>, now_s: f64) {
        self.engine.seat(&skeletons);
        if let State::Holding(pose) = &self.state {
            self.engine.send(Timed { time_s: now_s, event: Event::Silence });
            for (note, choice) in pose.notes(now_s) {
                self.send(now_s, Event::Schedule(note, choice));
            }
        }
    }

    /// Takes what the player does. Outside practice, a key that they press stops any playback.
    pub fn handle_input(&mut self, input: Input, time_s: f64) {
        let mut event = input.into();
        match input {
            Input::Press(key, velocity) => {
                self.presses[key.index()] = Some(Press { time_s, is_down: true });
                self.recent.press(key, time_s);
                let practised = match &mut self.state {
                    State::Practice(tutor) => Some(tutor.press(key, time_s)),
                    State::PlayingAlong(along) => Some(along.press(key, time_s)),
                    _ => None,
                };
                if let Some(choice) = practised {
                    let hand = choice.map(|choice| choice.hand);
                    event = Event::Press {
                        key,
                        velocity,
                        hand,
                        finger: choice.map(|choice| choice.finger),
                        performer: None,
                    };
                    // The same chord may be awaited again, at another time.
                    self.await_notes(Vec::new(), time_s);
                } else {
                    self.stop(time_s);
                }
            }
            Input::Release(key) => {
                if let Some(press) = &mut self.presses[key.index()] {
                    press.is_down = false;
                }
            }
            Input::ReleaseAll => {
                for press in self.presses.iter_mut().flatten() {
                    press.is_down = false;
                }
            }
            Input::Pedal(..) => {}
        }
        self.send(time_s, event);
        self.run_tutor(time_s);
    }

    /// Takes the current script. Playback and practice go on in it if only its fingering differs.
    pub fn set_script(&mut self, script: Option<Arc<Script>>, follows_script: bool, time_s: f64) {
        let is_same = script.as_ref().map(Arc::as_ptr) == self.script.as_ref().map(Arc::as_ptr);
        if is_same && follows_script == self.follows_script {
            return;
        }
        let both = script.as_ref().zip(self.script.as_ref());
        let has_same_notes = is_same || both.is_some_and(|(new, old)| new.has_notes_of(old));
        match (&mut self.state, &script) {
            (State::Playing(sequencer), Some(script)) if has_same_notes => sequencer.script = Arc::clone(script),
            (State::Practice(tutor), Some(script)) if has_same_notes => tutor.set_script(script, time_s),
            (State::PlayingAlong(along), Some(script)) if has_same_notes => along.sequencer.script = Arc::clone(script),
            (State::Holding(HeldChord { playhead_beat: Some(_), .. }) | State::Demo(_), _) => {}
            _ if !has_same_notes => self.stop(time_s),
            _ => {}
        }
        if !has_same_notes {
            self.song_offset_beats = 0.0;
        }
        self.script = script;
        self.follows_script = follows_script;
        self.send_script(time_s);
        // A pose shows a correction at once.
        match self.state {
            State::Holding(HeldChord { playhead_beat: Some(beat), .. }) => self.pose_at_playhead(beat, time_s),
            State::Holding(HeldChord { script_s, hands, .. }) => self.seek(script_s, hands, time_s),
            _ => {}
        }
    }

    /// Puts the hands on the script's chord at `script_s`.
    pub fn seek(&mut self, script_s: f64, hands: Hands, now_s: f64) {
        if let Some(script) = &self.script {
            self.hold(HeldChord::new(script, script_s, hands), now_s);
        }
    }

    /// Puts the hands where the DAW's playhead stands, unless a key is down or playback is running.
    pub fn follow_playhead(&mut self, beat: f64, now_s: f64) {
        if let Some(offset_beats) = self.engine.take_song_offset_beats() {
            // A clip lies on the grid, and the rest of the difference is the player's timing.
            self.song_offset_beats = (4.0 * offset_beats).round() / 4.0;
        }
        if !self.is_running() && self.presses.iter().flatten().all(|press| !press.is_down) {
            self.pose_at_playhead(beat, now_s);
        }
    }

    /// Takes the host's transport. Once that rolls, the hands leave a pose.
    pub fn follow_song(&mut self, position: Option<SongPosition>, jumped: bool, time_s: f64) {
        if position.is_some() && jumped && matches!(self.state, State::Holding(_)) {
            self.stop(time_s);
        }
        self.send(time_s, Event::Song { position, jumped });
    }

    pub fn play(&mut self, options: PlaybackOptions, now_s: f64) {
        if let Some(script) = self.script.clone() {
            self.enter(State::Playing(Sequencer::new(script, options, Role::Soloist, now_s)), now_s);
        }
    }

    pub fn practise(&mut self, options: PlaybackOptions, now_s: f64) {
        if let Some(script) = self.script.clone() {
            self.enter(State::Practice(Tutor::new(script, options, now_s)), now_s);
        }
    }

    pub fn play_along(&mut self, options: PlaybackOptions, now_s: f64) {
        if let Some(script) = self.script.clone() {
            self.enter(State::PlayingAlong(PlayAlong::new(script, options, now_s)), now_s);
        }
    }

    /// Plays a recording from its first note, and shows its place in the script.
    pub fn hear(&mut self, recording: Arc<HeardRecording>, now_s: f64) {
        let from_s = recording.notes.next_chord_s(f64::MIN).unwrap_or(0.0);
        let options = PlaybackOptions { from_s, ..PlaybackOptions::default() };
        let sequencer = Sequencer::new(Arc::clone(&recording.notes), options, Role::Soloist, now_s);
        self.enter(State::Hearing(sequencer, recording), now_s);
    }

    pub fn play_demo(&mut self, fingerer: &Fingerer, now_s: f64) {
        let fingerer = fingerer.exactly_for(Player { hands: Hands::Both, ..fingerer.player() });
        let script = Lesson::new(String::new(), demo_piece()).fingered(&fingerer).script();
        self.enter(
            State::Demo(Sequencer::new(Arc::new(script), PlaybackOptions::default(), Role::Soloist, now_s)),
            now_s,
        );
    }

    /// Ends a playback, a practice or a pose. The player is then expected to go on from that place.
    pub fn stop(&mut self, time_s: f64) {
        if matches!(self.state, State::Listening) {
            return;
        }
        let position_s = self.position_s();
        self.enter(State::Listening, time_s);
        if let Some(position_s) = position_s {
            self.send(time_s, Event::GoTo(position_s));
        }
    }

    /// Whether the script or the demo is playing, or practice is waiting for a key.
    pub fn is_running(&self) -> bool {
        !matches!(self.state, State::Listening | State::Holding(_))
    }

    pub fn are_hands_at_rest(&self) -> bool {
        self.engine.is_at_rest()
    }

    /// Brings the engine up to `now_s`. The hands are posed on the way only if somebody watches.
    pub fn advance(&mut self, now_s: f64, is_watched: bool) {
        for key in Key::all() {
            if self.presses[key.index()].is_some_and(|press| press.is_down && now_s - press.time_s > MAX_HOLD_S) {
                self.handle_input(Input::Release(key), now_s);
            }
        }
        self.now_s = now_s;
        self.run_tutor(now_s);
        let shown_s = self.engine.time_s() - END_DELAY_S;
        let is_over = match &mut self.state {
            State::Playing(sequencer) | State::Demo(sequencer) | State::Hearing(sequencer, _) => {
                let due = sequencer.due(now_s);
                let is_over = sequencer.is_over(shown_s);
                self.perform(due, self.engine.delay_s());
                is_over
            }
            State::PlayingAlong(along) => {
                let attempt = along.finish_lap(now_s);
                let (due, awaited, wrong) = (along.sequencer.due(now_s), along.awaited(now_s), along.wrong);
                let is_over = along.is_over();
                self.keep(attempt);
                // The learner keeps time with the sound, which therefore does not wait for the picture.
                self.perform(due, 0.0);
                self.await_notes(awaited, now_s);
                self.highlight(Vec::new(), wrong, now_s);
                is_over
            }
            State::Practice(tutor) => tutor.is_over(shown_s),
            State::Listening | State::Holding(_) => false,
        };
        if is_over {
            self.enter(State::Listening, now_s);
        }
        self.scheduler.advance(now_s);
        let posed_s = if is_watched && !self.engine.is_at_rest() { MAX_CATCH_UP_S } else { 0.0 };
        self.engine.skip_to(now_s - posed_s);
        while self.engine.next_due_s() <= now_s {
            self.engine.step();
            self.recent.update(&self.engine);
        }
    }

    /// Sounds what is `due` so much late, and passes it to the engine.
    fn perform(&mut self, due: Due, delay_s: f64) {
        for timed in due.events {
            self.scheduler.schedule(&timed, delay_s);
            self.engine.send(timed);
        }
        for click in due.clicks {
            self.scheduler.click(click.time_s + delay_s, click.count == 1);
        }
    }

    fn keep(&mut self, attempts: impl IntoIterator<Item = Attempt>) {
        if let Some(script) = &self.script {
            self.attempts.extend(attempts.into_iter().filter(|it| it.notes > 0).map(|it| (Arc::clone(script), it)));
        }
    }

    pub fn view(&self) -> PlaybackView {
        let frame = self.engine.frame();
        let position_s = self.position_s();
        let flow_at = |position_s: Option<f64>| Some(Flow::new(self.script.clone()?, position_s?));
        let in_time =
            |activity, sequencer: &Sequencer, time_s| (activity, Some(sequencer.flow(time_s)), sequencer.beat(time_s));
        let (activity, flow, beat) = match &self.state {
            State::Listening => (Activity::Listening, flow_at(self.engine.smoothed_position_s()), None),
            State::Holding(_) => (Activity::Listening, flow_at(position_s), None),
            State::Playing(sequencer) => in_time(Activity::Playing, sequencer, frame.time_s),
            State::Demo(sequencer) => in_time(Activity::Demo, sequencer, frame.time_s),
            State::PlayingAlong(along) => in_time(Activity::PlayingAlong, &along.sequencer, self.now_s),
            State::Practice(tutor) => (Activity::Practice, Some(tutor.flow(frame.time_s)), None),
            State::Hearing(..) => (Activity::Hearing, flow_at(position_s), None),
        };
        let is_recent =
            |key: &Key| self.presses[key.index()].is_some_and(|press| frame.time_s - press.time_s < RECENT_KEY_S);
        let script = flow.as_ref().map(|flow| &flow.script).or(self.script.as_ref());
        let script_keys = script.map_or(KeyRange::default(), |script| script.key_range());
        PlaybackView {
            activity,
            position_s,
            beat,
            speed: if let State::PlayingAlong(along) = &self.state { Some(along.options.speed) } else { None },
            recent: Arc::clone(&self.recent.notes),
            flow,
            key_range: script_keys.with(Key::all().filter(is_recent)),
            frame,
        }
    }

    fn position_s(&self) -> Option<f64> {
        match &self.state {
            State::Listening => self.engine.position_s(),
            State::Holding(pose) => self.script.as_ref().map(|_| pose.script_s),
            State::Playing(sequencer) => Some(sequencer.position_s(self.engine.time_s())),
            State::Practice(tutor) => Some(tutor.position_s(self.engine.time_s())),
            State::PlayingAlong(along) => Some(along.sequencer.position_s(self.now_s)),
            State::Hearing(sequencer, recording) => Some(recording.place_s(sequencer.position_s(self.engine.time_s()))),
            State::Demo(_) => None,
        }
    }

    fn pose_at_playhead(&mut self, beat: f64, now_s: f64) {
        let script = self.script.clone().unwrap_or_default();
        let offset_beats = if script.is_recorded { 0.0 } else { self.song_offset_beats };
        let mut pose = HeldChord::new(&script, script.song.seconds(beat + offset_beats), Hands::Both);
        pose.playhead_beat = Some(beat);
        self.hold(pose, now_s);
    }

    /// Goes to `pose`. Hands that stand like that already do not move.
    fn hold(&mut self, pose: HeldChord, now_s: f64) {
        if let State::Holding(held) = &mut self.state
            && held.looks_like(&pose)
        {
            *held = pose;
            return;
        }
        let notes = pose.notes(now_s);
        self.enter(State::Holding(pose), now_s);
        for (note, choice) in notes {
            self.send(now_s, Event::Schedule(note, choice));
        }
    }

    /// Ends all that the old state had begun, and goes to `state`.
    fn enter(&mut self, state: State, now_s: f64) {
        self.engine.forget_pedal_after(now_s);
        self.scheduler.silence();
        self.scheduler.keeps_time = !matches!(state, State::Practice(_));
        match std::mem::replace(&mut self.state, state) {
            State::PlayingAlong(mut along) => self.keep(along.break_off()),
            State::Practice(mut tutor) => {
                tutor.break_off();
                self.keep(tutor.attempts);
            }
            _ => {}
        }
        self.send(now_s, Event::Silence);
        self.await_notes(Vec::new(), now_s);
        self.highlight(Vec::new(), KeySet::default(), now_s);
        self.send_script(now_s);
    }

    /// The engine needs the script only while the notes come from the player, and in Live guess only its corrections.
    fn send_script(&mut self, time_s: f64) {
        let event = match self.script.clone().filter(|_| matches!(self.state, State::Listening)) {
            Some(script) if self.follows_script => Event::Script(Some(script)),
            Some(script) if !script.corrected.is_empty() => Event::Corrections(script),
            _ => Event::Script(None),
        };
        self.send(time_s, event);
    }

    /// In practice, plays the other hand and puts both hands over the keys that come next.
    fn run_tutor(&mut self, now_s: f64) {
        let State::Practice(tutor) = &mut self.state else { return };
        if std::mem::take(&mut tutor.must_withdraw) {
            self.scheduler.withdraw();
            self.engine.send(Timed { time_s: now_s, event: Event::Withdraw });
        }
        for (note, choice) in tutor.accompany(now_s, now_s + PLANNING_HORIZON_S) {
            let timed = Timed { time_s: now_s, event: Event::Schedule(note, choice) };
            // The other hand keeps time with the learner's sound, and not with the picture.
            self.scheduler.schedule(&timed, 0.0);
            self.engine.send(timed);
        }
        // What is due now must not be withdrawn by a next key that comes at once.
        self.scheduler.advance(now_s);
        let notes = tutor.awaited(now_s).chain(tutor.accompanying(now_s)).collect();
        let prompt =
            |(note, choice): (Note, Choice)| Some(Prompt { key: note.key()?, mark: Mark::scripted(&note, choice) });
        let prompts = tutor.awaited(now_s).filter_map(prompt).collect();
        let wrong = tutor.wrong;
        let attempts = std::mem::take(&mut tutor.attempts);
        self.keep(attempts);
        self.await_notes(notes, now_s);
        self.highlight(prompts, wrong, now_s);
    }

    /// Marks the keys that the learner should play, and those that they played by mistake.
    fn highlight(&mut self, prompts: Vec<Prompt>, wrong: KeySet, now_s: f64) {
        let event = Event::Highlight { prompts, wrong };
        if self.highlight.as_ref() != Some(&event) {
            self.highlight = Some(event.clone());
            self.send(now_s, event);
        }
    }

    fn await_notes(&mut self, notes: Vec<(Note, Choice)>, now_s: f64) {
        let awaited: Vec<(u8, Choice)> = notes.iter().map(|&(note, choice)| (note.pitch, choice)).collect();
        if awaited != self.awaited {
            self.awaited = awaited;
            self.send(now_s, Event::Await(notes));
        }
    }
}
