//! Both arms together. Each is moved by itself, and sees the other as it was one tick ago.

use super::arm::{Arm, Neighbour, Touch};
use super::path::{self, OtherPath};
use super::rest::Rest;
use super::strokes::{Cue, Stroke, Strokes};
use crate::piano::{Hand, HandSpan, Handover, Hands, PerHand};
use crate::rig::{Pose, Skeleton, Vec3};

/// The motion of one player's two hands. It is given cues, and moves on a tick at a time.
pub struct Arms {
    time_s: f64,
    arms: PerHand<Arm>,
    /// The hand that goes over the other, while they meet.
    upper: Option<Hand>,
}

impl Arms {
    /// Both hands of `skeleton` at rest over the keys, sized to `span`, before a seat that is `seat_x_mm` to the right.
    pub fn new(skeleton: &Skeleton, span: HandSpan, seat_x_mm: f32, time_s: f64) -> Self {
        Self { time_s, arms: PerHand::from_fn(|hand| Arm::new(hand, skeleton, span, seat_x_mm)), upper: None }
    }

    /// Goes on with the strokes and the rests of the arms `before`.
    pub(super) fn take_over(&mut self, before: Self) {
        for (arm, before) in self.arms.0.iter_mut().zip(before.arms.0) {
            (arm.strokes, arm.resting) = (before.strokes, before.resting);
        }
    }

    /// Sets the time without moving the hands.
    pub fn skip_to(&mut self, time_s: f64) {
        self.time_s = time_s;
        self.each_hand(|strokes| strokes.forget_ended(time_s));
    }

    /// Adds a stroke, or changes the hand or finger of one that has not landed.
    pub fn cue(&mut self, hand: Hand, cue: Cue) {
        if self.arms[hand.other()].strokes.withdraw(cue.id, self.time_s) {
            self.arms[hand].cue(cue, self.time_s);
        }
    }

    /// Lets another finger take over the key of note `id` while it is down.
    pub fn hand_over(&mut self, id: usize, handover: Handover) {
        let now_s = self.time_s;
        self.each_hand(|strokes| strokes.hand_over(id, handover, now_s));
    }

    /// A hand's recent, current and coming strokes, in order of onset.
    pub fn strokes(&self, hand: Hand) -> &[Stroke] {
        self.arms[hand].strokes.all()
    }

    /// Tells a hand of a rest that begins now, or takes back what both have been told.
    pub fn plan_rest(&mut self, rest: Option<Rest>) {
        for hand in Hand::BOTH.into_iter().filter(|&hand| rest.is_none_or(|rest| rest.hand == hand)) {
            self.arms[hand].resting.planned = rest;
        }
    }

    /// Sends both hands to the lap, to wait there for their first notes.
    pub fn put_down(&mut self) {
        for arm in &mut self.arms.0 {
            arm.resting.put_down(self.time_s);
        }
    }

    /// Whether a finger has lately landed or left, or will, or a hand has yet to come to rest.
    pub fn is_moving(&self, time_s: f64) -> bool {
        let mut strokes = Hand::BOTH.into_iter().flat_map(|hand| self.strokes(hand));
        let will_rest = |arm: &Arm| !arm.resting.has_settled() && arm.strokes.all().is_empty();
        strokes.any(|stroke| !stroke.cue.is_expected() && (stroke.land_s > time_s || stroke.leave_s.is_finite()))
            || self.arms.0.iter().any(will_rest)
    }

    /// Whether the hand is at the keys, and not put down in the lap.
    pub fn is_at_keyboard(&self, hand: Hand) -> bool {
        self.arms[hand].path.in_lap() == 0.0
    }

    /// Applies `change` to the strokes of both hands.
    pub fn each_hand(&mut self, mut change: impl FnMut(&mut Strokes)) {
        for arm in &mut self.arms.0 {
            change(&mut arm.strokes);
        }
    }

    /// What this player's `hand` must know of the `partner`'s hand beside it, if that is nearer than their own other.
    /// The primo's left hand goes over the secondo's right.
    pub(super) fn beside(&self, hand: Hand, partner: &Self) -> Option<Neighbour> {
        let own = &self.arms[hand].path;
        let theirs = OtherPath { path: partner.arms[hand.other()].path, way: -1.0 };
        let other = OtherPath { path: self.arms[hand.other()].path, way: 1.0 };
        let is_nearer = own.closest(&theirs).1 < own.closest(&other).1 || other.path.in_lap() > 0.0;
        is_nearer.then(|| partner.arms[hand.other()].as_neighbour(own.meets(&theirs).then_some(Hand::Left), -1.0))
    }

    /// Moves both hands on by one tick, to `time_s`. A hand may have a partner's `beside` it.
    pub(super) fn step(&mut self, time_s: f64, span: HandSpan, hands: Hands, beside: [Option<Neighbour>; 2]) {
        self.time_s = time_s;
        let [left, right] = &mut self.arms.0;
        self.upper = path::upper_hand(self.upper, &left.path, &right.path);
        let others = [&*right, &*left].map(|other| (other.as_neighbour(self.upper, 1.0), other.resting));
        for ((arm, (other, resting)), beside) in [left, right].into_iter().zip(&others).zip(&beside) {
            arm.step(time_s, span, hands, beside.as_ref().unwrap_or(other), resting);
        }
    }

    pub fn pose(&self, hand: Hand) -> &Pose {
        &self.arms[hand].pose
    }

    /// Where inverse kinematics was asked to put a hand's pads, in hand space.
    pub fn targets(&self, hand: Hand) -> [Vec3; 5] {
        self.arms[hand].targets()
    }

    /// How far each stroke of `hand` has its key down.
    pub fn touches(&self, hand: Hand, time_s: f64) -> impl Iterator<Item = Touch<'_>> {
        self.arms[hand].touches(time_s)
    }
}
