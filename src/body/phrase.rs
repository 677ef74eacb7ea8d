//! The sway of the trunk with a phrase: forward as it unfolds, back as it ends, and aside with its rise and fall.

use std::f32::consts::PI;

use crate::motion::{Spring, TICK_S, ease};
use crate::piano::Hand;
use crate::rig::Angles;

/// With no key down for this long, a phrase has ended.
const BREAK_S: f32 = 0.3;
/// Music that never breaks is taken in phrases of this length.
const USUAL_PHRASE_S: f32 = 6.0;

/// Follows the phrases of what one player plays.
#[derive(Default)]
pub struct Phrase {
    age_s: f32,
    silent_s: f32,
    /// Where the right hand's latest note lay, and where its notes have lain for a while.
    melody_mm: Option<(f32, Spring)>,
    forward: Spring,
    aside: Spring,
}

impl Phrase {
    pub fn hear(&mut self, key_mm: f32, hand: Hand) {
        if hand == Hand::Right {
            self.melody_mm.get_or_insert((key_mm, Spring::at(key_mm))).0 = key_mm;
        }
    }

    /// Moves on by a tick, during which a key is down or not.
    pub fn step(&mut self, is_sounding: bool) {
        self.silent_s = if is_sounding { 0.0 } else { self.silent_s + TICK_S as f32 };
        self.age_s = if self.silent_s > BREAK_S || self.melody_mm.is_none() { 0.0 } else { self.age_s + TICK_S as f32 };
        let rise_mm = self.melody_mm.as_mut().map_or(0.0, |(latest_mm, usual)| {
            usual.follow(*latest_mm, 2.5);
            *latest_mm - usual.value
        });
        self.forward.follow(6.0 * (PI * self.age_s / USUAL_PHRASE_S).sin().powi(2), 0.4);
        self.aside.follow(4.5 * (rise_mm / 70.0).tanh() * ease(0.0, 0.5, self.age_s), 0.6);
    }

    /// What it adds to the trunk's angles.
    pub fn sway(&self) -> Angles {
        Angles::new(self.forward.value, 0.4 * self.aside.value, self.aside.value)
    }
}
