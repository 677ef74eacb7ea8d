//! The joints of the whole figure and their hierarchy. Their numbers and names appear in users' gestures and in
//! motion files, and never change.

use nalgebra::Unit;

use super::bone::Bone;
use super::math::{Rotation, Vec3};
use crate::piano::{Finger, Hand};

/// Pitch, yaw and roll in degrees. Pitch bends forwards. Yaw turns and roll leans to the right, or
/// on the left side to the left.
pub type Angles = Vec3;
/// Angles for each of the body's joints, by number.
pub type Posture = [Angles; Joint::IN_BODY];

/// One of the three ways in which a joint rotates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// Bending forwards.
    Pitch,
    /// Turning about the upright axis.
    Yaw,
    /// Leaning sideways.
    Roll,
}

impl Axis {
    /// The axes in the order of [`Angles`].
    pub const ALL: [Self; 3] = [Self::Pitch, Self::Yaw, Self::Roll];

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        ["pitch", "yaw", "roll"][self as usize]
    }
}

/// A joint of the body without its side, named as in Unity's humanoid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyPart {
    Hips,
    Spine,
    Chest,
    UpperChest,
    Neck,
    Head,
    Shoulder,
    UpperArm,
    UpperLeg,
    LowerLeg,
    Foot,
    Toes,
}

impl BodyPart {
    /// Every part, each after its parent.
    pub const ALL: [Self; 12] = {
        use BodyPart::*;
        [Hips, Spine, Chest, UpperChest, Neck, Head, Shoulder, UpperArm, UpperLeg, LowerLeg, Foot, Toes]
    };

    fn parent(self) -> Option<Self> {
        match self {
            Self::Hips => None,
            Self::Shoulder => Some(Self::UpperChest),
            Self::UpperLeg => Some(Self::Hips),
            _ => Some(Self::ALL[self as usize - 1]),
        }
    }
}

/// One bone of one hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HandBone {
    /// The hand that has the bone.
    pub hand: Hand,
    /// The bone within that hand.
    pub bone: Bone,
}

/// The joints that a figure or a motion file has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rig {
    /// The forearms and the hands. Each forearm is a root.
    Hands,
    /// The whole seated figure. The hips are its root.
    Body,
}

impl Rig {
    /// Its joints, each after its parent.
    pub(crate) fn joints(self) -> impl DoubleEndedIterator<Item = Joint> + Clone {
        let first = if self == Self::Body { 0 } else { Joint::IN_BODY };
        (first as u8..Joint::COUNT as u8).map(Joint)
    }

    /// The parent of `joint`, if this rig has it.
    pub(crate) fn parent(self, joint: Joint) -> Option<Joint> {
        joint.parent().filter(|parent| self == Self::Body || parent.number() >= Joint::IN_BODY)
    }
}

/// One of the 52 joints of the figure.
///
/// The body's joints are numbered first, from the hips, then the left forearm and hand, then the right. Names
/// follow Unity's humanoid. Names, numbers and parents are the same in every skeleton.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Joint(u8);

impl Joint {
    /// The number of joints that belong to the body. They have the lowest numbers.
    pub const IN_BODY: usize = 18;
    /// The number of joints in the whole figure.
    pub const COUNT: usize = Self::IN_BODY + 2 * Bone::COUNT;

    /// Every joint in order of number, which puts each after its parent.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        Rig::Body.joints()
    }

    /// The body's joints, which are those that a gesture or a tracker can rotate.
    pub fn in_body() -> impl Iterator<Item = Self> + Clone {
        Self::all().take(Self::IN_BODY)
    }

    /// The joint of a part of the body. For the trunk and the head, `side` makes no difference.
    pub fn of(part: BodyPart, side: Hand) -> Self {
        let index = part as u8;
        let side = side as u8;
        Self(match part {
            BodyPart::Shoulder | BodyPart::UpperArm => index + 2 * side,
            BodyPart::UpperLeg | BodyPart::LowerLeg | BodyPart::Foot | BodyPart::Toes => index + 2 + 4 * side,
            _ => index,
        })
    }

    /// The joint at which a hand's bone begins.
    pub fn of_hand(hand: Hand, bone: Bone) -> Self {
        Self((Self::IN_BODY + hand as usize * Bone::COUNT + bone.index()) as u8)
    }

    /// Its number, below [`Self::COUNT`]. Arrays of joints are indexed by it.
    pub fn number(self) -> usize {
        self.0.into()
    }

    /// Which part of the body it is. It is `None` for a forearm or a hand's bone.
    pub fn body_part(self) -> Option<BodyPart> {
        let index = match self.number() {
            number @ 0..6 => number,
            number @ 6..10 => BodyPart::Shoulder as usize + (number - 6) % 2,
            number @ 10..Self::IN_BODY => BodyPart::UpperLeg as usize + (number - 10) % 4,
            _ => return None,
        };
        Some(BodyPart::ALL[index])
    }

    /// Which hand's bone begins at it. It is `None` for the body's joints.
    pub fn hand_bone(self) -> Option<HandBone> {
        let index = self.number().checked_sub(Self::IN_BODY)?;
        Some(HandBone { hand: Hand::BOTH[index / Bone::COUNT], bone: Bone::at(index % Bone::COUNT) })
    }

    /// The digit that it belongs to, if any.
    pub fn finger(self) -> Option<Finger> {
        if let Bone::Phalanx { finger, .. } = self.hand_bone()?.bone { Some(finger) } else { None }
    }

    /// The side of the figure that it is on. It is `None` for the trunk and the head.
    pub fn side(self) -> Option<Hand> {
        let index = match self.number() {
            0..6 => return None,
            number @ 6..10 => (number - 6) / 2,
            number @ 10..Self::IN_BODY => (number - 10) / 4,
            number => (number - Self::IN_BODY) / Bone::COUNT,
        };
        Some(Hand::BOTH[index])
    }

    /// Its name in Unity's humanoid, such as `Hips` or `RightIndexProximal`.
    pub fn name(self) -> String {
        let own = self.body_part().map(|part| format!("{part:?}")).or_else(|| Some(self.hand_bone()?.bone.name()));
        format!("{}{}", self.side().map_or("", Hand::name), own.unwrap_or_default())
    }

    /// Its parent in the whole figure. Only the hips have none.
    pub fn parent(self) -> Option<Self> {
        match self.hand_bone() {
            Some(HandBone { hand, bone: Bone::Forearm }) => Some(Self::of(BodyPart::UpperArm, hand)),
            Some(HandBone { hand, bone }) => Some(Self::of_hand(hand, bone.parent()?)),
            None => Some(Self::of(self.body_part()?.parent()?, self.side().unwrap_or(Hand::Right))),
        }
    }

    /// The joints whose parent it is, in order of number.
    pub fn children(self) -> impl Iterator<Item = Self> {
        Self::all().filter(move |child| child.parent() == Some(self))
    }

    /// The unit vector about which a body joint rotates as that angle rises, in its parent's frame.
    pub fn axis(self, axis: Axis) -> Vec3 {
        let sign = if axis == Axis::Pitch { 1.0 } else { self.side().map_or(1.0, Hand::outward) };
        Vec3::ith(axis as usize, -sign)
    }

    /// A body joint's rotation for `angles`. It rolls, then pitches, then yaws.
    pub fn rotation(self, angles: Angles) -> Rotation {
        if angles == Angles::zeros() {
            return Rotation::identity();
        }
        let about = |axis: Axis| {
            Rotation::from_axis_angle(&Unit::new_unchecked(self.axis(axis)), angles[axis as usize].to_radians())
        };
        about(Axis::Yaw) * about(Axis::Pitch) * about(Axis::Roll)
    }

    /// The inverse of [`Self::rotation`].
    pub fn angles(self, rotation: Rotation) -> Angles {
        let m = rotation.to_rotation_matrix().into_inner();
        let about = Vec3::new((-m.m23).atan2(m.m21.hypot(m.m22)), m.m13.atan2(m.m33), m.m21.atan2(m.m22));
        // A hip or a knee pitches past a right angle, which reads as half a yaw and half a roll.
        let is_past = about.y.abs() > 2.0 && about.z.abs() > 2.0;
        let half = about.map(|angle| std::f32::consts::PI.copysign(angle));
        let about = if is_past { Vec3::new(half.x - about.x, about.y - half.y, about.z - half.z) } else { about };
        Axis::ALL.map(|axis| about.dot(&self.axis(axis)).to_degrees()).into()
    }
}
