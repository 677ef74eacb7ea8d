//! From a posture to a body: on the bench with its hands on the keys and its feet at the pedals, or on its feet.

use std::f32::consts::PI;

use super::arms::{ArmBearing, FreeArm};
use super::face::Face;
use super::feet::Pedalling;
use super::footwork::Footprint;
use super::limbs::{two_bone_ik, upper_arm_rotation};
use super::room::{FLOOR_MM, Place};
use super::stance::{FootPose, Stance};
use crate::motion::ease;
use crate::piano::{Hand, PerHand, size};
use crate::rig::{
    Angles, Axis, BodyPart, BodySkeleton, Joint, Pose, Posture, Rotation, Skeleton, Transform, Vec3, world,
};

/// The shortest and the longest reach of an arm, as shares of its length. Beyond them the trunk moves.
const MIN_EXTENSION: f32 = 0.44;
const MAX_EXTENSION: f32 = 0.95;
/// In a duet, the inner elbows keep this far from the middle between the players.
const TUCKED_MM: f32 = 75.0;
/// A standing leg is at most this share of its length.
const LEG_EXTENSION: f32 = 0.993;

/// All that a body is posed from, besides its angles and its hands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bearing {
    pub place: Place,
    /// How far to the right the hips have moved along the bench.
    pub shift_mm: f32,
    pub pedalling: Pedalling,
    /// It is `None` while the figure sits.
    pub stance: Option<Stance>,
    /// The point that the eyes look at.
    pub gaze: Vec3,
    pub face: Face,
    pub arms: PerHand<ArmBearing>,
}

/// The pose of the trunk, the head, the upper arms and the legs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    /// The position of the hips' joint in the world.
    pub hips: Vec3,
    /// Each joint's rotation against its parent, by number.
    pub rotations: [Rotation; Joint::IN_BODY],
    /// The angles from which [`Body::new`] gives this body again for the same hands. More can be added to
    /// them.
    pub posture: Posture,
    pub bearing: Bearing,
}

impl Body {
    /// Poses the body with its wrists at `hands`.
    ///
    /// The trunk's angles in `posture` are kept as far as the arms allow. Those of an upper arm swing its
    /// elbow, and those of a leg are added to its pose on the floor. Of hands at the keys, only the forearms'
    /// directions change. They leave the keys as the figure rises, and as far as its bearing takes them away.
    pub fn new(skeleton: &Skeleton, posture: Posture, bearing: Bearing, hands: &mut PerHand<Pose>) -> Self {
        let hips = bearing.place.seat(&skeleton.seat) + Vec3::new(bearing.shift_mm, skeleton.body.hips_height_mm, 0.0);
        let mut body = Self { hips, rotations: [Rotation::identity(); Joint::IN_BODY], posture, bearing };
        for joint in Joint::in_body() {
            body.set(&skeleton.body, joint, posture[joint.number()]);
        }
        let upright = body;
        body.lean_into_reach(skeleton, hands);
        let mut feet = bearing.pedalling.feet(skeleton, bearing.place);
        if let Some(stance) = bearing.stance {
            body = body.blend(&upright, ease(0.0, 0.3, stance.risen));
            feet = PerHand::from_fn(|side| feet[side].towards(stance.feet[side], stance.tucked[side]));
            body.rise(&skeleton.body, &stance, &feet);
        }
        let transforms = body.transforms(&skeleton.body);
        for side in Hand::BOTH {
            let [collar, shoulder, hip] = [BodyPart::Shoulder, BodyPart::UpperArm, BodyPart::UpperLeg]
                .map(|part| transforms[Joint::of(part, side).number()]);
            body.free_arm(skeleton, side, shoulder.translation.vector, &mut hands[side]);
            body.solve_arm(skeleton, side, collar.rotation, shoulder.translation.vector, &mut hands[side]);
            body.solve_leg(&skeleton.body, side, hip.translation.vector, &posture, feet[side]);
        }
        body
    }

    /// Moves the hips from the bench to over the feet, as high as both legs let them be.
    fn rise(&mut self, skeleton: &BodySkeleton, stance: &Stance, feet: &PerHand<FootPose>) {
        /// The hips go back by this much for each degree that the trunk bows, which keeps the weight over the feet.
        const BALANCE_MM: f32 = 2.6;
        /// The two legs' limits blend over this height, so that the hips do not jolt from one to the other.
        const BLEND_MM: f32 = 14.0;
        let leaning = Joint::of(BodyPart::Hips, Hand::Right).rotation(Angles::x() * 24.0 * (PI * stance.risen).sin());
        self.rotations[0] = stance.hips.rotation() * leaning * self.rotations[0];
        let over = stance.hips.at + stance.hips.forward() * (15.0 - BALANCE_MM * self.posture[0].x);
        let floor = self.hips.xz().lerp(&over, ease(0.0, 0.85, stance.risen));
        let [left, right] = Hand::BOTH.map(|side| {
            let hip = self.rotations[0] * skeleton.offset(BodyPart::UpperLeg, side);
            let ankle = feet[side].ankle(skeleton, side);
            let length_mm = LEG_EXTENSION * skeleton.leg_mm(side).iter().sum::<f32>();
            let apart_mm = (floor + hip.xz() - ankle.xz()).norm().min(0.9 * length_mm);
            ankle.y - hip.y + (length_mm.powi(2) - apart_mm.powi(2)).sqrt()
        });
        let lowest_mm = left.min(right) - (BLEND_MM - (left - right).abs()).max(0.0).powi(2) / (4.0 * BLEND_MM);
        let height_mm = self.hips.y + (lowest_mm - stance.sunk_mm - self.hips.y) * ease(0.05, 1.0, stance.risen);
        self.hips = Vec3::new(floor.x, height_mm.max(FLOOR_MM), floor.y);
    }

    /// Takes a hand from the keys. Its arm hangs and swings against the leg, unless a gesture or a tracker moves it.
    fn free_arm(&mut self, skeleton: &Skeleton, side: Hand, shoulder: Vec3, pose: &mut Pose) {
        /// In radians, for each millimetre that the other foot is ahead.
        const SWING_PER_MM: f32 = 0.0005;
        /// How much more the fingers of a hanging hand curl, and those of one that waves.
        const CURLS: [f32; 2] = [0.25, -0.35];
        let (ArmBearing { gestured, tracked }, stance) = (self.bearing.arms[side], self.bearing.stance);
        let share = stance.map_or(0.0, |stance| ease(0.0, 0.9, stance.risen)).max(gestured.share);
        if share == 0.0 && tracked.is_none() {
            return;
        }
        let swung = &mut self.rotations[Joint::of(BodyPart::UpperArm, side).number()];
        let hips = stance.map_or(Footprint::default(), |stance| stance.hips);
        let arm_mm = skeleton.body.upper_arm_mm[side] + skeleton.hands[side].forearm_mm * pose.scale;
        let ahead_mm =
            stance.map_or(0.0, |it| (it.feet[side.other()].print.at - it.feet[side].print.at).dot(&hips.forward()));
        let hip_mm = skeleton.body.offset(BodyPart::UpperLeg, side).x.abs() + skeleton.body.radii.thigh_mm[0] + 50.0;
        let outward = ((hip_mm - (shoulder - self.hips).xz().dot(&hips.right()).abs()) / arm_mm).max(0.13);
        let hanging =
            FreeArm::hanging(side, outward, SWING_PER_MM * ahead_mm).bent(side, &gestured).map(|it| *swung * it);
        for (arm, share) in [(hanging, share)].into_iter().chain(tracked) {
            let curl = CURLS[0] + (CURLS[1] - CURLS[0]) * ease(0.0, 0.7, arm.lower.y);
            *pose = pose.blend(&arm.facing(hips).pose(skeleton, side, shoulder, pose, curl), share);
        }
        *swung = swung.powf(1.0 - share);
    }

    /// Solves one arm again, after its hand's `pose` has changed.
    pub(super) fn join_arm(&mut self, skeleton: &Skeleton, side: Hand, pose: &mut Pose) {
        let transforms = self.transforms(&skeleton.body);
        let [collar, shoulder] = [BodyPart::Shoulder, BodyPart::UpperArm].map(|part| Joint::of(part, side).number());
        self.rotations[shoulder] = Rotation::identity();
        self.solve_arm(skeleton, side, transforms[collar].rotation, transforms[shoulder].translation.vector, pose);
    }

    fn set(&mut self, skeleton: &BodySkeleton, joint: Joint, angles: Angles) {
        self.posture[joint.number()] = skeleton.clamp(joint, angles);
        self.rotations[joint.number()] = joint.rotation(self.posture[joint.number()]);
    }

    /// Each joint's frame in the world, by number.
    pub(super) fn transforms(&self, skeleton: &BodySkeleton) -> [Transform; Joint::IN_BODY] {
        let mut all = [Transform::from(self.hips); Joint::IN_BODY];
        for joint in Joint::in_body() {
            let parent = all[joint.parent().map_or(0, Joint::number)];
            all[joint.number()] = parent
                * Transform::from_parts(skeleton.joints[joint.number()].offset.into(), self.rotations[joint.number()]);
        }
        all
    }

    /// Bends the trunk, and if that is not enough slides along the bench, until both wrists are in reach.
    fn lean_into_reach(&mut self, skeleton: &Skeleton, hands: &PerHand<Pose>) {
        /// The trunk bends in the first rounds, and the hips slide in the rest.
        const BENDING_ROUNDS: usize = 12;
        const ROUNDS: usize = 40;
        for round in 0..ROUNDS {
            let mut is_in_reach = true;
            for side in Hand::BOTH {
                let transforms = self.transforms(&skeleton.body);
                let shoulder = transforms[Joint::of(BodyPart::UpperArm, side).number()].translation.vector;
                let towards = world::point(side, hands[side].wrist) - shoulder;
                let arm_mm = skeleton.body.upper_arm_mm[side] + skeleton.hands[side].forearm_mm * hands[side].scale;
                let shortfall_mm =
                    towards.norm() - towards.norm().clamp(MIN_EXTENSION * arm_mm, MAX_EXTENSION * arm_mm);
                if shortfall_mm.abs() <= 0.1 {
                    continue;
                }
                is_in_reach = false;
                if round >= BENDING_ROUNDS {
                    self.hips += towards.normalize() * shortfall_mm;
                    continue;
                }
                // The least change of all angles that would make up the lack, if they acted linearly.
                let chain =
                    [BodyPart::Hips, BodyPart::Spine, BodyPart::Chest, BodyPart::UpperChest, BodyPart::Shoulder]
                        .map(|part| Joint::of(part, side));
                let gains = chain.map(|joint| {
                    let own = transforms[joint.number()];
                    let lever = (shoulder - own.translation.vector).cross(&towards.normalize());
                    Vec3::from(Axis::ALL.map(|axis| (own.rotation * joint.axis(axis)).dot(&lever).to_radians()))
                });
                let step = shortfall_mm / gains.iter().map(Vec3::norm_squared).sum::<f32>().max(10.0);
                for (joint, gain) in chain.into_iter().zip(gains) {
                    self.set(&skeleton.body, joint, self.posture[joint.number()] + gain * step);
                }
            }
            if is_in_reach {
                return;
            }
        }
    }

    /// Solves one arm, with its elbow as near as it can be to where the hand's pose has it.
    fn solve_arm(&mut self, skeleton: &Skeleton, side: Hand, collar: Rotation, shoulder: Vec3, pose: &mut Pose) {
        let joint = Joint::of(BodyPart::UpperArm, side);
        let upper_arm_mm = skeleton.body.upper_arm_mm[side];
        let forearm_mm = skeleton.hands[side].forearm_mm * pose.scale;
        let (mut wrist, longest_mm) = (world::point(side, pose.wrist), 0.995 * (upper_arm_mm + forearm_mm));
        if (wrist - shoulder).norm() > longest_mm {
            wrist = shoulder + (wrist - shoulder).cap_magnitude(longest_mm);
            pose.wrist = world::point_in_hand(side, wrist);
        }
        let pole = wrist - world::direction(side, pose.forearm) * forearm_mm - shoulder;
        // The pole is biased down and out, so that a hand beside the hips does not flip it.
        let pole = pole + Vec3::new(side.outward() * 0.1, -0.1, 0.1) * (upper_arm_mm - pole.norm()).max(0.0);
        let pole = collar * self.rotations[joint.number()] * collar.inverse() * pole;
        let solve = |pole: Vec3| two_bone_ik(wrist - shoulder, [upper_arm_mm, forearm_mm], pole);
        let (mut upper, mut lower) = solve(pole);
        let Bearing { place, stance, .. } = self.bearing;
        if place.is_duet && stance.is_none() && side.outward() == -place.performer.side() {
            // The elbow between two players is tucked in, to stay on its own side.
            let past_mm = (shoulder.x + upper.x * upper_arm_mm - size::MIRROR_MM) * side.outward();
            let tucked = Vec3::new(-side.outward(), -0.5, 0.0) * 1.5 * (past_mm + TUCKED_MM).max(0.0);
            (upper, lower) = solve(upper * upper_arm_mm + tucked);
        }
        self.rotations[joint.number()] = collar.inverse() * upper_arm_rotation(side, upper, lower);
        self.posture[joint.number()] = Angles::zeros();
        pose.forearm = world::direction_in_hand(side, lower);
    }

    /// Solves one leg for its `foot`. What `posture` adds to a seated leg stops at its joints' limits.
    fn solve_leg(&mut self, skeleton: &BodySkeleton, side: Hand, hip: Vec3, posture: &Posture, foot: FootPose) {
        let joints =
            [BodyPart::UpperLeg, BodyPart::LowerLeg, BodyPart::Foot, BodyPart::Toes].map(|part| Joint::of(part, side));
        let mut parent = self.rotations[0];
        let rotations = foot.leg(skeleton, side, hip, parent);
        for (joint, own) in joints.into_iter().zip(rotations) {
            let (added, local) = (posture[joint.number()], parent.inverse() * own);
            self.rotations[joint.number()] = match self.bearing.stance {
                Some(_) => local * joint.rotation(added),
                None => {
                    // A seated thigh is near a right angle, where yaw and roll cannot be told apart.
                    let pitch = 2.0 * local.imag().dot(&joint.axis(Axis::Pitch)).atan2(local.w).to_degrees();
                    let seated = Angles::x() * ((pitch + 540.0).rem_euclid(360.0) - 180.0);
                    let turned = |angles: Angles| joint.rotation(skeleton.clamp(joint, angles));
                    turned(seated + added) * turned(seated).inverse() * local
                }
            };
            self.posture[joint.number()] = added;
            parent = own;
        }
    }

    /// The body that lies `share` of the way from this one to `other`.
    pub fn blend(&self, other: &Self, share: f32) -> Self {
        let rotations = std::array::from_fn(|joint| self.rotations[joint].slerp(&other.rotations[joint], share));
        Self { hips: self.hips.lerp(&other.hips, share), rotations, ..*other }
    }
}
