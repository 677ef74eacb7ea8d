//! Inverse kinematics of the arms and the legs.

use super::room::FLOOR_MM;
use super::stance::FootPose;
use crate::piano::Hand;
use crate::rig::{BodyPart, BodySkeleton, Rotation, Vec3, from_axes};

/// Two-bone inverse kinematics: the directions of two bones that together span `reach`, with their joint
/// towards `pole`. They are never quite straight or folded, so that their plane is always known.
pub fn two_bone_ik(reach: Vec3, [first, second]: [f32; 2], pole: Vec3) -> (Vec3, Vec3) {
    let along = reach.try_normalize(1e-3).unwrap_or(-Vec3::y());
    let length = reach.norm().max(1.01 * (first - second).abs() + 1.0).min(0.999 * (first + second));
    let aside = (pole - along * pole.dot(&along)).try_normalize(1e-3).unwrap_or(Vec3::x());
    let cosine = ((first * first + length * length - second * second) / (2.0 * first * length)).clamp(-1.0, 1.0);
    let upper = along * cosine + aside * (1.0 - cosine * cosine).sqrt();
    (upper, (along * length - upper * first).normalize())
}

/// The rotation in the world of an upper arm that lies along `upper`, with its forearm along `lower`.
pub fn upper_arm_rotation(side: Hand, upper: Vec3, lower: Vec3) -> Rotation {
    let x = upper * side.outward();
    let y = upper.cross(&lower).normalize() * side.outward();
    from_axes([x, y, x.cross(&y)])
}

impl FootPose {
    /// The foot's rotation in the world. Its toes point a little outward.
    fn rotation(self, side: Hand) -> Rotation {
        const TOE_OUT: f32 = 0.07;
        let turned = self.print.rotation() * Rotation::from_scaled_axis(-Vec3::y() * TOE_OUT * side.outward());
        turned * Rotation::from_scaled_axis(-Vec3::x() * self.pitch)
    }

    /// Where the ankle is in the world.
    pub fn ankle(self, skeleton: &BodySkeleton, side: Hand) -> Vec3 {
        let flat = Vec3::new(self.print.at.x, FLOOR_MM + skeleton.ankle.y + self.lift_mm, self.print.at.y);
        let pivot = if self.pitch > 0.0 { skeleton.offset(BodyPart::Toes, side) } else { -skeleton.ankle };
        flat + Self { pitch: 0.0, ..self }.rotation(side) * pivot - self.rotation(side) * pivot
    }

    /// The rotations in the world of the thigh, the shin, the foot and the toes of a leg that begins at `hip`.
    pub fn leg(self, skeleton: &BodySkeleton, side: Hand, hip: Vec3, hips: Rotation) -> [Rotation; 4] {
        let knee = self.print.rotation().slerp(&hips, 0.3) * Vec3::new(0.1 * side.outward(), 0.5, -1.0);
        let (thigh, shin) = two_bone_ik(self.ankle(skeleton, side) - hip, skeleton.leg_mm(side), knee);
        let hinge = shin.cross(&thigh).normalize();
        let along = |bone: Vec3| from_axes([hinge, -bone, bone.cross(&hinge)]);
        // The toes stay flat while the heel rises.
        let toes = Self { pitch: self.pitch.min(0.0), ..self }.rotation(side);
        [along(thigh), along(shin), self.rotation(side), toes]
    }
}
