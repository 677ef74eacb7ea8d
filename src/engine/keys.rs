//! The keys and the pedals: how far each is down, and the marks on the keys.

use std::collections::VecDeque;

use super::event::Highlight;
use super::frame::KeyState;
use crate::motion::{Motion, Spring, TICK_S};
use crate::piano::{Key, KeySet, Pedal, PedalMove};

/// A key that is let go comes up in this time.
const RETURN_S: f32 = 0.035;
const MARK_FADE_S: f32 = 0.04;
/// A mark goes this long before its finger leaves, which is when the next key of a legato gets its own.
const MARK_EARLY_S: f64 = 0.012;
const RINGING_FADE_S: f32 = 0.2;
/// A key counts as played from this depth.
const PLAYED_DEPTH: f32 = 0.3;
/// The lag with which the sustain pedal follows the foot.
const PEDAL_LAG_S: f32 = 0.03;

/// The three pedals, as the picture has them.
#[derive(Default)]
pub struct Pedals {
    /// The moves that the picture has not reached.
    pub coming: VecDeque<PedalMove>,
    /// By [`Pedal`].
    is_down: [bool; 3],
    /// How far the sustain pedal is down, from 0 to 1.
    pub sustain: Spring,
    /// The keys that have been down since the sustain pedal last was up.
    undamped: KeySet,
}

impl Pedals {
    /// Applies the moves up to `time_s`.
    pub fn follow(&mut self, time_s: f64) {
        while let Some(PedalMove { pedal, down, .. }) = self.coming.pop_front_if(|moved| moved.time_s <= time_s) {
            self.is_down[pedal as usize] = down;
            if pedal == Pedal::Sustain && !down {
                self.undamped = KeySet::default();
            }
        }
    }

    /// The pedal that the left foot holds.
    pub fn left(&self) -> Option<Pedal> {
        [Pedal::Sostenuto, Pedal::Soft].into_iter().find(|&pedal| self.is_down[pedal as usize])
    }
}

/// The state of the keys and the pedals from tick to tick.
pub struct KeyAnimator {
    pub states: [KeyState; Key::COUNT],
    pub pedals: Pedals,
}

impl KeyAnimator {
    pub fn new() -> Self {
        Self { states: [KeyState::default(); Key::COUNT], pedals: Pedals::default() }
    }

    /// Replaces the prompts and the wrong notes of all keys.
    pub fn highlight(&mut self, highlight: &Highlight) {
        for (key, state) in Key::all().zip(&mut self.states) {
            state.prompt = highlight.prompts.iter().rfind(|prompt| prompt.0 == key).map(|prompt| prompt.1);
            state.is_wrong = highlight.wrong.contains(key);
        }
    }

    pub fn step(&mut self, time_s: f64, motion: &Motion) {
        let pedals = &mut self.pedals;
        pedals.follow(time_s);
        let is_sustained = pedals.is_down[Pedal::Sustain as usize];
        pedals.sustain.follow(f32::from(is_sustained), PEDAL_LAG_S);
        let fade = |value: f32, over_s: f32| (value - TICK_S as f32 / over_s).max(0.0);
        for (key, state) in Key::all().zip(&mut self.states) {
            state.depth = fade(state.depth, RETURN_S);
            state.mark_opacity = fade(state.mark_opacity, MARK_FADE_S);
            state.ringing = if pedals.undamped.contains(key) { 1.0 } else { fade(state.ringing, RINGING_FADE_S) };
        }
        for stroke in motion.strokes() {
            let state = &mut self.states[stroke.key.index()];
            state.depth = state.depth.max(stroke.depth);
            if stroke.depth >= PLAYED_DEPTH || stroke.is_overdue(time_s) {
                state.mark = Some(stroke.mark);
                let is_held = time_s < (stroke.leave_s - MARK_EARLY_S).max(stroke.land_s + MARK_EARLY_S);
                state.mark_opacity = state.mark_opacity.max(f32::from(is_held));
                pedals.undamped.set(stroke.key, is_sustained);
            }
        }
    }
}
