//! The keys and the pedal: how far each is down, and the marks on the keys.

use std::collections::VecDeque;

use super::event::Prompt;
use super::frame::{KeyState, Mark};
use crate::motion::{Cue, Motion, Spring, TICK_S, Touch};
use crate::piano::{Hand, Key, KeySet, SustainMove};

/// A key that is let go comes up in this time.
const RETURN_S: f32 = 0.035;
const MARK_FADE_S: f32 = 0.04;
/// A mark goes this long before its finger leaves, which is when the next key of a legato gets its own.
const MARK_EARLY_S: f64 = 0.012;
const RINGING_FADE_S: f32 = 0.2;
/// A key counts as played from this depth.
const PLAYED_DEPTH: f32 = 0.3;

/// The state of the keys and the pedal from tick to tick.
pub struct KeyAnimator {
    states: [KeyState; Key::COUNT],
    /// The keys that have been down since the pedal last was up.
    undamped: KeySet,
    /// Pedal moves that the picture has not reached.
    pedal_moves: VecDeque<SustainMove>,
    pedal_down: bool,
    pedal: Spring,
}

impl Default for KeyAnimator {
    fn default() -> Self {
        Self {
            states: [KeyState::default(); Key::COUNT],
            undamped: KeySet::default(),
            pedal_moves: VecDeque::new(),
            pedal_down: false,
            pedal: Spring::default(),
        }
    }
}

impl KeyAnimator {
    /// Replaces the prompts and the wrong notes of all keys.
    pub fn highlight(&mut self, prompts: &[Prompt], wrong: KeySet) {
        for (key, state) in Key::all().zip(&mut self.states) {
            state.prompt = None;
            state.is_wrong = wrong.contains(key);
        }
        for prompt in prompts {
            self.states[prompt.key.index()].prompt = Some(prompt.mark);
        }
    }

    /// Queues a move of the pedal, which shows when the frames reach its time.
    pub fn move_pedal(&mut self, pedal: SustainMove) {
        self.pedal_moves.push_back(pedal);
    }

    /// Applies the pedal's moves up to `time_s`.
    pub fn follow_pedal(&mut self, time_s: f64) {
        while let Some(SustainMove { down, .. }) = self.pedal_moves.pop_front_if(|pedal| pedal.time_s <= time_s) {
            self.pedal_down = down;
            if !down {
                self.undamped = KeySet::default();
            }
        }
    }

    pub fn step(&mut self, time_s: f64, motion: &Motion) {
        self.follow_pedal(time_s);
        self.pedal.follow(f32::from(self.pedal_down), 0.03);
        let fade = |value: f32, over_s: f32| (value - TICK_S as f32 / over_s).max(0.0);
        for (key, state) in Key::all().zip(&mut self.states) {
            state.depth = fade(state.depth, RETURN_S);
            state.mark_opacity = fade(state.mark_opacity, MARK_FADE_S);
            state.ringing = if self.undamped.contains(key) { 1.0 } else { fade(state.ringing, RINGING_FADE_S) };
        }
        for (arms, hand) in motion.players().iter().flat_map(|arms| Hand::BOTH.map(|hand| (arms, hand))) {
            for Touch { stroke, depth } in arms.touches(hand, time_s) {
                let state = &mut self.states[stroke.cue.key.index()];
                state.depth = state.depth.max(depth);
                if depth >= PLAYED_DEPTH {
                    let Cue { finger, confidence, performer, .. } = stroke.cue;
                    state.mark = Some(Mark { hand, finger, confidence, performer });
                    let is_held = time_s < (stroke.leave_s - MARK_EARLY_S).max(stroke.land_s + MARK_EARLY_S);
                    state.mark_opacity = state.mark_opacity.max(f32::from(is_held));
                    self.undamped.set(stroke.cue.key, self.pedal_down);
                }
            }
        }
    }

    pub fn states(&self) -> [KeyState; Key::COUNT] {
        self.states
    }

    /// How far the pedal is down, from 0 to 1.
    pub fn pedal(&self) -> f32 {
        self.pedal.value
    }
}
