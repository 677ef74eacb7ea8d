//! The arms of everybody at the keyboard: one player, or the two of a duet.

use super::arms::Arms;
use super::rest::Rest;
use super::strokes::{Cue, Strokes};
use crate::fingering::Player;
use crate::piano::{Hand, HandSpan, Handover, Key, Performer};
use crate::rig::{Skeleton, world};

/// How far to the right of the keyboard's middle a performer sits.
pub fn seat_x_mm(performer: Performer, is_duet: bool) -> f32 {
    const DUET_MM: f32 = 315.0;
    if is_duet { DUET_MM * performer.side() } else { 0.0 }
}

/// The motion of all hands. It is given cues, and moves on a tick at a time.
pub struct Motion {
    /// By [`Performer`]. There are one or two.
    players: Vec<Arms>,
}

impl Motion {
    /// A player for each of one or two `skeletons`, with their hands at rest over the keys and sized to `span`.
    pub fn new<'a>(skeletons: impl ExactSizeIterator<Item = &'a Skeleton>, span: HandSpan, time_s: f64) -> Self {
        let is_duet = skeletons.len() > 1;
        let seated = |(skeleton, performer)| Arms::new(skeleton, span, seat_x_mm(performer, is_duet), time_s);
        Self { players: skeletons.zip(Performer::BOTH).map(seated).collect() }
    }

    /// Goes on with the strokes of the players `before`.
    pub fn take_over(&mut self, before: Self) {
        for (arms, before) in self.players.iter_mut().zip(before.players) {
            arms.take_over(before);
        }
    }

    /// The primo's arms, and then any secondo's.
    pub fn players(&self) -> &[Arms] {
        &self.players
    }

    /// A soloist plays both parts.
    pub fn player_mut(&mut self, performer: Performer) -> &mut Arms {
        let index = (performer as usize).min(self.players.len() - 1);
        &mut self.players[index]
    }

    pub fn is_duet(&self) -> bool {
        self.players.len() > 1
    }

    /// Whose `hand`, or with `None` whose either hand, is nearest to `key`.
    pub fn nearest_to(&self, key: Key, hand: Option<Hand>) -> Performer {
        let distance_mm = |arms: &Arms| {
            let hands = Hand::BOTH.into_iter().filter(|&own| hand.is_none_or(|hand| hand == own));
            hands
                .map(|own| (world::point(own, arms.pose(own).wrist).x - key.centre_mm()).abs())
                .fold(f32::MAX, f32::min)
        };
        let is_secondo = matches!(&self.players[..], [primo, secondo] if distance_mm(secondo) < distance_mm(primo));
        Performer::BOTH[usize::from(is_secondo)]
    }

    /// Sets the time without moving the hands.
    pub fn skip_to(&mut self, time_s: f64) {
        for arms in &mut self.players {
            arms.skip_to(time_s);
        }
    }

    /// Adds a stroke, or changes the hand or finger of one that has not landed.
    pub fn cue(&mut self, hand: Hand, cue: Cue) {
        self.player_mut(cue.performer).cue(hand, cue);
    }

    /// Lets another finger take over the key of note `id` while it is down.
    pub fn hand_over(&mut self, id: usize, handover: Handover) {
        for arms in &mut self.players {
            arms.hand_over(id, handover);
        }
    }

    /// Tells a hand of a rest that begins now, or takes back what all have been told.
    pub fn plan_rest(&mut self, rest: Option<Rest>) {
        for (arms, performer) in self.players.iter_mut().zip(Performer::BOTH) {
            if rest.is_none_or(|rest| rest.performer == performer) {
                arms.plan_rest(rest);
            }
        }
    }

    /// Applies `change` to the strokes of every hand.
    pub fn each_hand(&mut self, mut change: impl FnMut(&mut Strokes)) {
        for arms in &mut self.players {
            arms.each_hand(&mut change);
        }
    }

    /// Moves every hand on by one tick, to `time_s`.
    pub fn step(&mut self, time_s: f64, player: Player) {
        let Player { span, hands, .. } = player;
        match &mut self.players[..] {
            [primo, secondo] => {
                let [left, right] = [primo.beside(Hand::Left, secondo), secondo.beside(Hand::Right, primo)];
                primo.step(time_s, span, hands, [left, None]);
                secondo.step(time_s, span, player.as_performer(Performer::Secondo).hands, [None, right]);
            }
            players => players[0].step(time_s, span, hands, [None, None]),
        }
    }
}
