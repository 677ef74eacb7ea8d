//! A figure that the user poses: joints rotate within their limits, and inverse kinematics follows a drag.

use crate::body::{Body, Figure};
use crate::engine::Frame;
use crate::piano::{Finger, Hand, PerHand};
use crate::rig::{Axis, Bone, HandBone, HandSkeleton, IkSolver, IkTarget, Joint, Limits, Pose, Posture, Vec3, world};

/// A degree of freedom: one way in which a joint rotates. Angles are in degrees.
pub struct Dof {
    pub axis: Axis,
    pub angle: f32,
    pub limits: Limits,
    /// The unit vector that it rotates about, in the joint's own frame.
    pub direction: Vec3,
}

/// The angle of a hand's pose that drives one degree of freedom.
struct HandAngle<'a> {
    radians: &'a mut f32,
    limits: Limits,
    /// How far the bone rotates for each radian of that angle.
    gain: f32,
}

fn hand_angle<'a>(skeleton: &HandSkeleton, pose: &'a mut Pose, bone: Bone, axis: Axis) -> Option<HandAngle<'a>> {
    match bone {
        Bone::Forearm => None,
        Bone::Hand => {
            // A pose has yaw before pitch.
            let slot = [1, 0, 2][axis as usize];
            Some(HandAngle { radians: &mut pose.wrist_angles[slot], limits: skeleton.wrist_limits[slot], gain: 1.0 })
        }
        Bone::Phalanx { finger, index } => {
            let digit = skeleton.digit(finger);
            let slot = match (index, axis) {
                (0, Axis::Yaw) => 0,
                (0, Axis::Pitch) => 1,
                (_, Axis::Pitch) => 2,
                _ => return None,
            };
            let gain = if index == 0 { 1.0 } else { digit.coupling[index - 1] };
            Some(HandAngle { radians: &mut pose.digits[finger.index()][slot], limits: digit.limits[slot], gain })
        }
    }
}

/// The degrees of freedom of `joint`. A forearm has none, since it follows the wrist.
pub fn dofs(figure: &Figure, joint: Joint) -> Vec<Dof> {
    let dof = |axis: Axis| match joint.hand_bone() {
        Some(HandBone { hand, bone }) => {
            let mut pose = figure.hands[hand];
            let HandAngle { radians, limits, gain } = hand_angle(&figure.skeleton.hands[hand], &mut pose, bone, axis)?;
            Some(Dof {
                axis,
                angle: (*radians * gain).to_degrees(),
                limits: limits.map(|limit| (limit * gain).to_degrees()),
                direction: world::direction(hand, [Vec3::x(), Vec3::z(), Vec3::y()][axis as usize]),
            })
        }
        None => {
            let angle = joint.angles(figure.body?.rotations[joint.number()])[axis as usize];
            Some(Dof { axis, angle, limits: figure.skeleton.body.limits(joint, axis)?, direction: joint.axis(axis) })
        }
    };
    Axis::ALL.into_iter().filter_map(dof).collect()
}

/// The user's own figure, which is drawn in place of the one in the frame that they began from.
pub struct ManualPose {
    /// The frame at which the picture stopped, whose keys and pedal are still shown. It is never changed.
    pub(super) base: Frame,
    /// The figure as the user has posed it.
    pub(super) figure: Figure,
    /// What the user has added to the body's posture.
    pub(super) added: Posture,
    /// The hands before the body rotates their forearms to meet its elbows.
    hands: PerHand<Pose>,
}

impl ManualPose {
    /// Starts from the pose in `frame`.
    pub fn new(frame: &Frame) -> Self {
        Self { base: frame.clone(), figure: frame.figure.clone(), added: Posture::default(), hands: frame.figure.hands }
    }

    /// Rotates a joint to `degrees`, or as far as it goes.
    pub fn rotate(&mut self, joint: Joint, axis: Axis, degrees: f32) {
        let Some(now) = dofs(&self.figure, joint).into_iter().find(|dof| dof.axis == axis) else { return };
        let [min, max] = now.limits;
        let degrees = degrees.clamp(min, max);
        if let Some(HandBone { hand, bone }) = joint.hand_bone() {
            let skeleton = &self.figure.skeleton.hands[hand];
            if let Some(angle) = hand_angle(skeleton, &mut self.hands[hand], bone, axis) {
                *angle.radians = degrees.to_radians() / angle.gain;
            }
            self.figure.targets[hand] = self.hands[hand].apply_to(skeleton).pads;
        } else {
            // The reach of the arms can hold a joint back. The added angle must not grow without bound then.
            let max_added = (max - min).min(90.0);
            let added = &mut self.added[joint.number()][axis as usize];
            *added = (*added + degrees - now.angle).clamp(-max_added, max_added);
        }
        self.reseat();
    }

    /// Moves a fingertip's target, or with no finger the wrist, by a step in the world.
    pub fn drag(&mut self, hand: Hand, finger: Option<Finger>, step: Vec3) {
        const IK_STEPS: usize = 30;
        let pose = &mut self.hands[hand];
        let targets = &mut self.figure.targets[hand];
        *finger.map_or(&mut pose.wrist, |finger| &mut targets[finger.index()]) += world::direction_in_hand(hand, step);
        // The wrist stays where the user has it, so that a finger is seen to meet its limits.
        let targets = targets.map(|point| IkTarget { point, anchor: 0.0 });
        IkSolver::default().solve(&self.figure.skeleton.hands[hand], pose, &targets, IK_STEPS);
        self.reseat();
    }

    fn reseat(&mut self) {
        self.figure.hands = self.hands;
        if let Some(body) = &self.base.figure.body {
            let posture = std::array::from_fn(|joint| body.posture[joint] + self.added[joint]);
            let seated = Body::new(&self.figure.skeleton, posture, body.bearing, &mut self.figure.hands);
            self.figure.body = Some(seated);
        }
    }
}
