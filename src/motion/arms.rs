//! The arms of everybody at the keyboard: one player, or the two of a duet. Each arm is moved by itself, and sees
//! its neighbour as that was one tick ago.

use super::arm::{Arm, Neighbour};
use super::path::{self, OtherPath};
use super::rest::Rest;
use super::strokes::{Certainty, Mark, Stroke, Strokes};
use crate::fingering::Player;
use crate::piano::{Hand, HandSpan, Handover, Key, Note, PerHand, Performer};
use crate::rig::{Skeleton, world};

/// How far to the right of the keyboard's middle a performer sits.
pub fn seat_x_mm(performer: Performer, is_duet: bool) -> f32 {
    const DUET_MM: f32 = 315.0;
    if is_duet { DUET_MM * performer.side() } else { 0.0 }
}

/// One player's two arms.
pub struct Arms {
    arms: PerHand<Arm>,
    /// The hand that goes over the other, while they meet.
    upper: Option<Hand>,
}

impl Arms {
    pub fn arm(&self, hand: Hand) -> &Arm {
        &self.arms[hand]
    }

    /// What this player's `hand` must know of the `partner`'s hand beside it, if that is nearer than their own other.
    /// The primo's left hand goes over the secondo's right.
    fn beside(&self, hand: Hand, partner: &Self) -> Option<Neighbour> {
        let own = &self.arms[hand].path;
        let theirs = OtherPath { path: partner.arms[hand.other()].path, way: -1.0 };
        let other = OtherPath { path: self.arms[hand.other()].path, way: 1.0 };
        let is_nearer = own.closest(&theirs).1 < own.closest(&other).1 || other.path.in_lap() > 0.0;
        is_nearer.then(|| partner.arms[hand.other()].as_neighbour(own.meets(&theirs).then_some(Hand::Left), -1.0))
    }

    /// Moves both hands on by one tick, to `time_s`. A hand may have a partner's `beside` it.
    fn step(&mut self, time_s: f64, player: Player, beside: [Option<Neighbour>; 2]) {
        let [left, right] = &mut self.arms.0;
        self.upper = path::upper_hand(self.upper, &left.path, &right.path);
        let others = [&*right, &*left].map(|other| (other.as_neighbour(self.upper, 1.0), other.resting));
        for ((arm, (other, resting)), beside) in [left, right].into_iter().zip(&others).zip(&beside) {
            arm.step(time_s, player.span, player.hands, beside.as_ref().unwrap_or(other), resting);
        }
    }
}

/// The motion of all hands. It is cued with notes, and moves on a tick at a time.
pub struct Motion {
    time_s: f64,
    /// By [`Performer`]. There are one or two.
    players: Vec<Arms>,
}

impl Motion {
    /// A player for each of one or two `skeletons`, with their hands at rest over the keys and sized to `span`.
    pub fn new<'a>(skeletons: impl ExactSizeIterator<Item = &'a Skeleton>, span: HandSpan, time_s: f64) -> Self {
        let is_duet = skeletons.len() > 1;
        let seated = |(skeleton, performer)| Arms {
            arms: PerHand::from_fn(|hand| Arm::new(hand, skeleton, span, seat_x_mm(performer, is_duet))),
            upper: None,
        };
        Self { time_s, players: skeletons.zip(Performer::BOTH).map(seated).collect() }
    }

    /// Goes on with the strokes and the rests of the players `before`.
    pub fn take_over(&mut self, before: Self) {
        for (arm, before) in self.arms_mut().zip(before.players.into_iter().flat_map(|player| player.arms.0)) {
            (arm.strokes, arm.resting) = (before.strokes, before.resting);
        }
    }

    /// The primo's arms, and then any secondo's.
    pub fn players(&self) -> &[Arms] {
        &self.players
    }

    /// Every arm of every player.
    pub fn arms(&self) -> impl Iterator<Item = &Arm> {
        self.players.iter().flat_map(|player| &player.arms.0)
    }

    fn arms_mut(&mut self) -> impl Iterator<Item = &mut Arm> {
        self.players.iter_mut().flat_map(|player| &mut player.arms.0)
    }

    /// The recent, current and coming strokes of every arm.
    pub fn strokes(&self) -> impl Iterator<Item = &Stroke> {
        self.arms().flat_map(|arm| arm.strokes.all())
    }

    pub fn is_duet(&self) -> bool {
        self.players.len() > 1
    }

    /// Whose `hand`, or with `None` whose either hand, is nearest to `key`.
    pub fn nearest_to(&self, key: Key, hand: Option<Hand>) -> Performer {
        let distance_mm = |player: &Arms| {
            let arms = player.arms.0.iter().filter(|arm| hand.is_none_or(|hand| hand == arm.hand));
            arms.map(|arm| (world::point(arm.hand, arm.pose.wrist).x - key.centre_mm()).abs()).fold(f32::MAX, f32::min)
        };
        let is_secondo = matches!(&self.players[..], [primo, secondo] if distance_mm(secondo) < distance_mm(primo));
        Performer::BOTH[usize::from(is_secondo)]
    }

    /// Sets the time without moving the hands.
    pub fn skip_to(&mut self, time_s: f64) {
        self.time_s = time_s;
        self.each_hand(|strokes| strokes.forget_ended(time_s));
    }

    /// Adds a stroke for note `id`, or changes the hand or finger of one that has not landed. A soloist plays both
    /// parts of a duet, and nobody plays a note that a piano lacks.
    pub fn cue(&mut self, id: usize, note: &Note, mark: Mark, certainty: Certainty) {
        let Some(stroke) = Stroke::new(id, note, mark, certainty) else { return };
        let index = (mark.performer as usize).min(self.players.len() - 1);
        let arms = &mut self.players[index].arms;
        if arms[mark.hand.other()].strokes.withdraw(id, self.time_s) {
            arms[mark.hand].cue(stroke, self.time_s);
        }
    }

    /// Lets another finger take over the key of note `id` while it is down.
    pub fn hand_over(&mut self, id: usize, handover: Handover) {
        let now_s = self.time_s;
        self.each_hand(|strokes| strokes.hand_over(id, handover, now_s));
    }

    /// Tells a hand of a rest that begins now.
    pub fn plan_rest(&mut self, rest: Rest) {
        if let Some(player) = self.players.get_mut(rest.performer as usize) {
            player.arms[rest.hand].resting.planned = Some(rest);
        }
    }

    /// Drops the notes that would begin after `time_s`, and the rests that have been planned.
    pub fn withdraw_after(&mut self, time_s: f64) {
        for arm in self.arms_mut() {
            arm.strokes.withdraw_after(time_s);
            arm.resting.planned = None;
        }
    }

    /// Sends every hand to the lap, to wait there for its first note.
    pub fn put_down(&mut self) {
        let now_s = self.time_s;
        self.arms_mut().for_each(|arm| arm.resting.put_down(now_s));
    }

    /// Applies `change` to the strokes of every hand.
    pub fn each_hand(&mut self, mut change: impl FnMut(&mut Strokes)) {
        self.arms_mut().for_each(|arm| change(&mut arm.strokes));
    }

    /// Moves every hand on by one tick, to `time_s`.
    pub fn step(&mut self, time_s: f64, player: Player) {
        self.time_s = time_s;
        match &mut self.players[..] {
            [primo, secondo] => {
                let [left, right] = [primo.beside(Hand::Left, secondo), secondo.beside(Hand::Right, primo)];
                primo.step(time_s, player, [left, None]);
                let hands = player.as_performer(Performer::Secondo).hands;
                secondo.step(time_s, Player { hands, ..player }, [None, right]);
            }
            players => players[0].step(time_s, player, [None, None]),
        }
    }
}
