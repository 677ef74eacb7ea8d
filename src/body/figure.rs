//! One posed pianist: all that a picture, a motion file or a stream needs to know of a player.

use std::sync::Arc;

use super::seat::Body;
use crate::piano::{Hand, PerHand};
use crate::rig::{Bone, Joint, Pose, PosedHand, Rig, Rotation, Skeleton, Transform, Vec3, world};

/// A skeleton in a pose.
///
/// The world is in millimetres from the front left top corner of A0, with X towards the treble, Y up
/// and Z towards the player.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// Each hand's position, size and joint angles, in its hand space.
    pub hands: PerHand<Pose>,
    /// Where each pad is meant to be, in hand space. A pad falls short of a target that is out of reach.
    pub targets: PerHand<[Vec3; 5]>,
    /// The rest of the body, if it has been asked for.
    pub body: Option<Body>,
    /// The rotation of each of its character's spring joints. The engine leaves them at rest, for what shows the figure.
    pub sway: Option<Arc<[Rotation]>>,
    // It is compared last, since it is large and seldom differs.
    /// The skeleton for which the pose was solved.
    pub skeleton: Arc<Skeleton>,
}

impl Figure {
    /// The joints that it has.
    pub fn rig(&self) -> Rig {
        if self.body.is_some() { Rig::Body } else { Rig::Hands }
    }

    /// A hand's bones and pads in its hand space.
    pub fn posed_hand(&self, hand: Hand) -> PosedHand {
        self.hands[hand].apply_to(&self.skeleton.hands[hand])
    }

    /// The factor by which the bone at `joint` is sized to the player. It is 1 for the body's joints.
    pub fn scale(&self, joint: Joint) -> f32 {
        joint.hand_bone().map_or(1.0, |own| self.hands[own.hand].scale)
    }

    /// Each joint's frame in the world, by [`Joint::number`]. Those of an absent body are the identity.
    pub fn transforms(&self) -> [Transform; Joint::COUNT] {
        let mut all = [Transform::identity(); Joint::COUNT];
        if let Some(body) = &self.body {
            all[..Joint::IN_BODY].copy_from_slice(&body.transforms(&self.skeleton.body));
        }
        for hand in Hand::BOTH {
            let bones = self.posed_hand(hand).bones.map(|bone| world::transform(hand, &bone));
            all[Joint::of_hand(hand, Bone::Forearm).number()..][..Bone::COUNT].copy_from_slice(&bones);
        }
        all
    }

    /// Each joint's frame in its parent's, or a root's in the world, by [`Joint::number`].
    pub fn local_transforms(&self) -> [Transform; Joint::COUNT] {
        let in_world = self.transforms();
        let mut local = in_world;
        for joint in self.rig().joints() {
            if let Some(parent) = self.rig().parent(joint) {
                local[joint.number()] = in_world[parent.number()].inv_mul(&in_world[joint.number()]);
            }
        }
        local
    }

    /// The figure that lies `share` of the way from this one to `other`, which has the same skeleton.
    /// Its targets are those of the nearer one.
    pub fn blend(&self, other: &Self, share: f32) -> Self {
        Self {
            skeleton: Arc::clone(&other.skeleton),
            hands: PerHand::from_fn(|hand| self.hands[hand].blend(&other.hands[hand], share)),
            targets: if share < 0.5 { self.targets } else { other.targets },
            body: self.body.zip(other.body).map(|(a, b)| a.blend(&b, share)).or(other.body),
            sway: other.sway.clone(),
        }
    }
}
