//! The engine, and who is playing it: the user, a playback, or a still pose from the lane.

use std::sync::Arc;

use super::audition::{self, Playback};
use super::{Audition, Input, Mode, Picture, demo_piece};
use crate::engine::{Engine, Event, Settings, Timed};
use crate::fingering::{Model, Player};
use crate::piano::{Hands, Key};
use crate::script::Script;

/// A piano string is silent long before this. A key that is down longer has lost its note-off.
const LONGEST_HOLD_S: f64 = 45.0;
/// The picture never steps through more than this to catch up. It skips.
const MOST_CATCH_UP_S: f64 = 0.3;

/// What the hands do when the user is not playing.
enum Show {
    Nothing,
    Pose(f64),
    Script(Playback),
    Demo(Playback),
}

pub struct Stage {
    engine: Engine,
    script: Option<Arc<Script>>,
    mode: Mode,
    show: Show,
    has_heard: bool,
    /// When each key that is down was pressed.
    pressed_s: [Option<f64>; Key::COUNT],
}

impl Stage {
    pub fn new(settings: Settings, now_s: f64) -> Self {
        let engine = Engine::new(Model::built_in(), settings, now_s - settings.look_ahead_s);
        Self {
            engine,
            script: None,
            mode: Mode::default(),
            show: Show::Nothing,
            has_heard: false,
            pressed_s: [None; Key::COUNT],
        }
    }

    pub fn send(&mut self, time_s: f64, event: Event) {
        self.engine.send(Timed { time_s, event });
    }

    pub fn hear(&mut self, input: Input, time_s: f64) {
        match input {
            Input::Press(key, _) => {
                // The user's own playing always has the hands.
                self.stop(time_s);
                (self.has_heard, self.pressed_s[key.index()]) = (true, Some(time_s));
            }
            Input::Release(key) => self.pressed_s[key.index()] = None,
            Input::ReleaseAll => self.pressed_s = [None; Key::COUNT],
            Input::Pedal(_) => {}
        }
        self.send(time_s, input.event());
    }

    pub fn set_script(&mut self, script: Option<&Arc<Script>>, mode: Mode, time_s: f64) {
        let is_same = script.map(Arc::as_ptr) == self.script.as_ref().map(Arc::as_ptr);
        let has_same_notes =
            is_same || script.zip(self.script.as_ref()).is_some_and(|(new, old)| new.has_notes_of(old));
        match (&mut self.show, script) {
            (Show::Script(playback), Some(script)) if has_same_notes => playback.script = Arc::clone(script),
            (Show::Script(_) | Show::Pose(_), _) if !has_same_notes => self.stop(time_s),
            _ => {}
        }
        if !is_same || mode != self.mode {
            (self.script, self.mode) = (script.cloned(), mode);
            self.send_script(time_s);
        }
    }

    /// The engine follows the script in Script mode, unless a show has the hands.
    fn send_script(&mut self, time_s: f64) {
        let follows = self.mode == Mode::Script && matches!(self.show, Show::Nothing);
        self.send(time_s, Event::Script(self.script.clone().filter(|_| follows)));
    }

    /// Takes the hands from whatever has them.
    fn begin(&mut self, show: Show, now_s: f64) {
        self.engine.forget_pedal_after(now_s);
        self.show = show;
        self.send(now_s, Event::Silence);
        self.send_script(now_s);
    }

    pub fn seek(&mut self, script_s: f64, hands: Hands, now_s: f64) {
        let Some(script) = self.script.clone() else { return };
        self.begin(Show::Pose(script_s), now_s);
        audition::pose(&script, script_s, hands, now_s).for_each(|event| self.send(now_s, event));
    }

    pub fn play(&mut self, audition: Audition, now_s: f64) {
        if let Some(script) = self.script.clone() {
            self.begin(Show::Script(Playback::new(script, audition, now_s)), now_s);
        }
    }

    pub fn play_demo(&mut self, player: Player, now_s: f64) {
        let script = Script::new(String::new(), demo_piece())
            .planned(&Model::built_in(), Player { hands: Hands::Both, ..player });
        self.begin(Show::Demo(Playback::new(Arc::new(script), Audition::default(), now_s)), now_s);
    }

    /// Ends a playback or a pose. The player is then expected where it was.
    pub fn stop(&mut self, time_s: f64) {
        if !matches!(self.show, Show::Nothing) {
            let place_s = self.place_s();
            self.begin(Show::Nothing, time_s);
            place_s.into_iter().for_each(|place_s| self.send(time_s, Event::GoTo(place_s)));
        }
    }

    fn place_s(&self) -> Option<f64> {
        match &self.show {
            Show::Nothing => self.engine.place_s(),
            Show::Pose(script_s) => Some(*script_s),
            Show::Script(playback) => Some(playback.place_s(self.engine.time_s())),
            Show::Demo(_) => None,
        }
    }

    /// Brings the engine up to `now_s`, and says whether the hands are moving.
    pub fn advance(&mut self, now_s: f64, is_watched: bool) -> bool {
        for key in Key::all() {
            if self.pressed_s[key.index()].is_some_and(|pressed_s| now_s - pressed_s > LONGEST_HOLD_S) {
                self.hear(Input::Release(key), now_s);
            }
        }
        if let Show::Script(playback) | Show::Demo(playback) = &mut self.show {
            playback.feed(now_s, |timed| self.engine.send(timed));
            if playback.is_over(self.engine.time_s() - 0.1) {
                self.begin(Show::Nothing, now_s);
            }
        }
        let is_moving = is_watched && !self.engine.is_at_rest();
        self.engine.skip_to(now_s - if is_moving { MOST_CATCH_UP_S } else { 0.0 });
        while self.engine.next_due_s() <= now_s {
            self.engine.step();
        }
        is_moving
    }

    pub fn picture(&self) -> Picture {
        let (is_playing, is_demo) = (matches!(self.show, Show::Script(_)), matches!(self.show, Show::Demo(_)));
        Picture {
            frame: self.engine.frame(),
            has_heard: self.has_heard,
            place_s: self.place_s(),
            is_playing,
            is_demo,
            recorded: None,
        }
    }
}
