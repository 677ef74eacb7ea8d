//! Forward kinematics: a hand's joint angles, and where they put the bones of a skeleton.

use super::bone::Bone;
use super::math::{Rotation, Transform, Vec3};
use super::skeleton::{DigitSkeleton, HandSkeleton};
use crate::piano::Finger;

/// A digit's spread towards the little finger, bend towards the palm at its base, and curl of its
/// two outer joints, in radians.
pub type DigitAngles = [f32; 3];

/// The position and the joint angles of one hand, in hand space. It holds no bone lengths.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// This hand's size as a multiple of its skeleton's.
    pub scale: f32,
    /// The wrist's position.
    pub wrist: Vec3,
    /// Yaw outward, pitch up and roll onto the little finger, in radians.
    pub wrist_angles: Vec3,
    /// The unit vector from the elbow towards the wrist.
    pub forearm: Vec3,
    /// The angles of each digit, from the thumb to the little finger.
    pub digits: [DigitAngles; 5],
    /// The frame in which the wrist's angles count. It is the keyboard's, until the arm hangs at the figure's side.
    pub frame: Rotation,
}

/// The result of forward kinematics: a hand's bones and pads in hand space.
#[derive(Clone, Copy, Debug)]
pub struct PosedHand {
    /// Each bone's frame, by [`Bone::index`].
    pub bones: [Transform; Bone::COUNT],
    /// The point of each digit that touches a key, from the thumb to the little finger.
    pub pads: [Vec3; 5],
}

/// One digit's three bones and its pad, in hand space.
pub(super) struct PosedDigit {
    pub bones: [Transform; 3],
    pub pad: Vec3,
}

impl PosedHand {
    /// Where `bone` begins.
    pub fn joint(&self, bone: Bone) -> Vec3 {
        self.bones[bone.index()].translation.vector
    }

    /// A digit's three joints and its pad.
    pub fn chain(&self, finger: Finger) -> [Vec3; 4] {
        let joint = |index: usize| self.joint(Bone::Phalanx { finger, index });
        [joint(0), joint(1), joint(2), self.pads[finger.index()]]
    }
}

/// Rotates by `yaw` outward, then `pitch` up, then `roll` about the new forward direction.
fn yaw_pitch_roll(yaw: f32, pitch: f32, roll: f32) -> Rotation {
    let rotation = Rotation::from_axis_angle(&Vec3::z_axis(), -yaw) * Rotation::from_axis_angle(&Vec3::x_axis(), pitch);
    if roll == 0.0 { rotation } else { rotation * Rotation::from_axis_angle(&Vec3::y_axis(), roll) }
}

/// Each bone's rotation against its parent.
fn digit_rotations(digit: &DigitSkeleton, [spread, bend, curl]: DigitAngles) -> [Rotation; 3] {
    let hinge = |index: usize| Rotation::from_axis_angle(&Vec3::x_axis(), -digit.coupling[index] * curl);
    [yaw_pitch_roll(spread, -bend, digit.twist + digit.twist_per_spread * spread), hinge(0), hinge(1)]
}

impl Pose {
    /// A relaxed hand at the origin, with its fingers curved.
    pub fn relaxed(skeleton: &HandSkeleton, scale: f32) -> Self {
        let digits = skeleton.digits.each_ref().map(|digit| digit.relaxed);
        Self {
            scale,
            wrist: Vec3::zeros(),
            wrist_angles: Vec3::zeros(),
            forearm: Vec3::y(),
            digits,
            frame: Rotation::identity(),
        }
    }

    /// The wrist's frame in hand space.
    pub fn hand(&self) -> Transform {
        Transform::from_parts(
            self.wrist.into(),
            self.frame * yaw_pitch_roll(self.wrist_angles.x, self.wrist_angles.y, self.wrist_angles.z),
        )
    }

    /// One digit's bones and pad. `hand` is [`Self::hand`], which the caller computes once for all five.
    pub(super) fn digit(&self, skeleton: &HandSkeleton, hand: &Transform, finger: Finger) -> PosedDigit {
        let digit = skeleton.digit(finger);
        let rotations = digit_rotations(digit, self.digits[finger.index()]);
        let mut frame = *hand;
        let bones = std::array::from_fn(|index| {
            let offset = skeleton.offset(Bone::Phalanx { finger, index }) * self.scale;
            frame *= Transform::from_parts(offset.into(), rotations[index]);
            frame
        });
        PosedDigit { bones, pad: frame.translation.vector + frame.rotation * digit.pad * self.scale }
    }

    /// Where this pose puts the bones and the pads of `skeleton`.
    pub fn apply_to(&self, skeleton: &HandSkeleton) -> PosedHand {
        /// The share of the hand's roll that the whole forearm takes. The skin twists by the rest.
        const FOREARM_ROLL: f32 = 0.7;
        let hand = self.hand();
        let forearm = self.frame.inverse() * self.forearm;
        let yaw = forearm.x.atan2(forearm.y);
        let pitch = forearm.z.clamp(-1.0, 1.0).asin();
        let rotation = self.frame * yaw_pitch_roll(yaw, pitch, FOREARM_ROLL * self.wrist_angles.z);
        let elbow = self.wrist - rotation * skeleton.offset(Bone::Hand) * self.scale;
        let mut posed = PosedHand { bones: [hand; Bone::COUNT], pads: [Vec3::zeros(); 5] };
        posed.bones[Bone::Forearm.index()] = Transform::from_parts(elbow.into(), rotation);
        for finger in Finger::ALL {
            let PosedDigit { bones, pad } = self.digit(skeleton, &hand, finger);
            posed.bones[Bone::Phalanx { finger, index: 0 }.index()..][..3].copy_from_slice(&bones);
            posed.pads[finger.index()] = pad;
        }
        posed
    }

    /// The pose that lies `share` of the way from this one to `other`.
    pub fn blend(&self, other: &Self, share: f32) -> Self {
        let mix = |a: f32, b: f32| a + (b - a) * share;
        Self {
            scale: mix(self.scale, other.scale),
            wrist: self.wrist.lerp(&other.wrist, share),
            wrist_angles: self.wrist_angles.lerp(&other.wrist_angles, share),
            forearm: self.forearm.lerp(&other.forearm, share).normalize(),
            frame: self.frame.slerp(&other.frame, share),
            digits: std::array::from_fn(|d| std::array::from_fn(|i| mix(self.digits[d][i], other.digits[d][i]))),
        }
    }
}

impl HandSkeleton {
    /// The distance from the thumb's pad to the little finger's, with both at the limits of their spread.
    pub fn widest_mm(&self) -> f32 {
        let mut pose = Pose::relaxed(self, 1.0);
        let limits = |finger: Finger| self.digit(finger).limits;
        pose.digits[0] = [limits(Finger::Thumb)[0][0], 0.2, 0.0];
        pose.digits[4] = [limits(Finger::Little)[0][1], 0.2, limits(Finger::Little)[2][0]];
        let pads = pose.apply_to(self).pads;
        (pads[0] - pads[4]).norm()
    }
}
