//! The figures that carry the arms, and the owner of every [`BodyEvent`].

use std::sync::Arc;

use super::event::{BodyEvent, Presence};
use crate::body::{Figure, Pianist};
use crate::motion::{Arms, Motion};
use crate::piano::{Pedal, PerHand};
use crate::rig::{Skeleton, Vec3};

/// The one or two pianists, and how much of them the frames have.
pub struct Bodies {
    /// The primo first.
    pub pianists: Vec<Pianist>,
    pub presence: Presence,
}

impl Bodies {
    pub fn new(skeletons: &[Arc<Skeleton>], presence: Presence) -> Self {
        Self { pianists: Pianist::seat_all(skeletons), presence }
    }

    pub fn handle(&mut self, event: BodyEvent, time_s: f64, motion: &mut Motion) {
        match event {
            BodyEvent::Presence(presence) => self.presence = presence,
            BodyEvent::Gesture { gesture, repeats } => {
                self.pianists.iter_mut().for_each(|pianist| pianist.begin(&gesture, repeats, time_s));
                if gesture.enters() {
                    motion.put_down();
                }
            }
            BodyEvent::Tracked(tracked) => self.pianists.iter_mut().for_each(|pianist| pianist.track(&tracked)),
        }
    }

    /// Moves on by one tick, and returns the mean of the figures' places. It is `None` if there are only hands.
    pub fn step(&mut self, time_s: f64, motion: &Motion, left_pedal: Option<Pedal>) -> Option<Vec3> {
        if self.presence == Presence::HandsOnly {
            return None;
        }
        for (pianist, arms) in self.pianists.iter_mut().zip(motion.players()) {
            pianist.left_pedal = left_pedal;
            pianist.step(time_s, arms, self.presence == Presence::Alive);
        }
        Some(self.pianists.iter().map(Pianist::place).sum::<Vec3>() / self.pianists.len() as f32)
    }

    /// The pianist at `index` with their `arms`, while the sustain pedal is down by `pedal`, from 0 to 1.
    pub fn figure(&self, index: usize, arms: &Arms, pedal: f32) -> Figure {
        let pianist = &self.pianists[index];
        let mut hands = PerHand::from_fn(|hand| arms.arm(hand).pose);
        let body = (self.presence != Presence::HandsOnly).then(|| pianist.body(pedal, &mut hands));
        let targets = PerHand::from_fn(|hand| arms.arm(hand).targets());
        Figure { skeleton: Arc::clone(&pianist.skeleton), hands, targets, body }
    }
}
