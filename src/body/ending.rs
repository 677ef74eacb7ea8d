//! What the body does when the music stops. It springs back from a loud ending, and keeps still over a quiet one.

use super::listener::{Listener, played};
use crate::motion::{Arms, Spring, TICK_S, ease, held_s};
use crate::piano::{Hand, PerHand};
use crate::rig::{HandSkeleton, Pose, Vec3};

/// Each value is from 0 to 1.
#[derive(Default)]
pub struct Ending {
    /// How far the trunk and the head have sprung back.
    pub released: Spring,
    /// How far they stay bowed over the keys.
    pub held: Spring,
    /// How far each hand is thrown up.
    thrown: PerHand<Spring>,
    /// For how long each hand has had nothing to play.
    idle_s: PerHand<f32>,
}

impl Ending {
    pub fn step(&mut self, time_s: f64, arms: &Arms, listener: &Listener) {
        /// The hands stay up until this long after the keys have risen, and the trunk stays back.
        const HANDS_S: f32 = 0.6;
        const TRUNK_S: f32 = 1.3;
        /// A silence that was not foreseen must last this long to count as an ending.
        const DOUBT_S: f32 = 0.45;
        let landing_s = |hand: Hand| {
            played(arms, hand).filter(|it| it.leave_s > time_s - TICK_S).map(|it| it.land_s).reduce(f64::min)
        };
        let has_rest = |hand: Hand| arms.arm(hand).resting.planned.is_some_and(|rest| rest.until_s > time_s + 3.0);
        let is_certain = Hand::BOTH.into_iter().all(has_rest);
        let has_stopped = Hand::BOTH.into_iter().all(|hand| landing_s(hand).is_none());
        let (silent_s, velocity) = (listener.silent_s, listener.last_velocity);
        let loud = ease(78.0, 115.0, f32::from(velocity));
        let is_released = has_stopped && (is_certain || silent_s > DOUBT_S) && silent_s < TRUNK_S;
        self.released.follow(f32::from(is_released) * loud, if is_released || !has_stopped { 0.25 } else { 0.7 });
        let holds_s = held_s(velocity) as f32;
        let is_held = has_stopped && (is_certain || silent_s > DOUBT_S) && silent_s < holds_s;
        self.held.follow(f32::from(is_held) * ease(0.0, 1.5, holds_s), 0.7);
        for hand in Hand::BOTH {
            self.idle_s[hand] = if landing_s(hand).is_some() { 0.0 } else { self.idle_s[hand] + TICK_S as f32 };
            // Only a hand that had a part in the last chord flies up, and only if no note can take it by surprise.
            let is_up = is_released && is_certain && silent_s < HANDS_S && self.idle_s[hand] < silent_s + 0.3;
            match landing_s(hand) {
                Some(landing_s) => self.thrown[hand].arrive(Spring::at(0.0), 0.6 * (landing_s - time_s)),
                None => self.thrown[hand].follow(f32::from(is_up) * loud, if is_up { 0.2 } else { 0.45 }),
            }
        }
    }

    /// Throws a hand up, out and back, to at most `height_mm`. It lets go of its chord's shape as it rises.
    pub fn throw(&self, side: Hand, skeleton: &HandSkeleton, height_mm: f32, pose: &mut Pose) {
        /// The hand's pitch for each millimetre of height, and for each millimetre a second, in radians.
        const PITCHES: [f32; 2] = [0.0016, -0.0001];
        let Spring { value, speed } = self.thrown[side];
        let share = value.max(0.0);
        if share == 0.0 {
            return;
        }
        pose.wrist += Vec3::new(0.3 * share * share, -0.2 * share * share, share) * height_mm;
        // The fingers must be clear of the keys before they may hang.
        pose.wrist_angles.y += height_mm * (PITCHES[0] * share + PITCHES[1] * speed * ease(0.0, 0.4, share));
        pose.digits = pose.blend(&Pose::relaxed(skeleton, pose.scale), ease(0.15, 0.8, share)).digits;
        pose.forearm = (pose.forearm + Vec3::new(-0.1, 0.0, 0.7) * share * height_mm / 250.0).normalize();
    }
}
