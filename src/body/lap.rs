//! A hand that lies on its thigh, with the fingers draped over it.

use super::arms::FreeArm;
use super::clearance::{self, Obstacles, first_clear};
use super::limbs::two_bone_ik;
use crate::piano::{Finger, Hand};
use crate::rig::{BodyPart, Joint, Pose, Skeleton, Transform, Vec3};

/// The hand on one `side` at rest, of the size of `like`, on a body whose `joints` have these frames in the world.
pub fn resting(skeleton: &Skeleton, side: Hand, joints: &[Transform], like: &Pose) -> Pose {
    /// How far the hand points inward of the thigh, in radians, and how much straighter its fingers are than at the keys.
    const INWARD: f32 = 0.2;
    const UNCURLED: f32 = 0.12;
    /// The digits keep this share of their spread.
    const CLOSED: f32 = 0.45;
    /// The arch of the palm keeps the knuckles this far off the thigh.
    const ARCH_MM: f32 = 2.0;
    /// A finger that finds nothing to lie on hangs at this angle, in radians.
    const MAX_BEND: f32 = 0.55;
    const ROUNDS: usize = 6;
    let (body, hand) = (&skeleton.body, &skeleton.hands[side]);
    let [thigh, shoulder] = [BodyPart::UpperLeg, BodyPart::UpperArm].map(|it| joints[Joint::of(it, side).number()]);
    let (hip, shoulder) = (thigh.translation.vector, shoulder.translation.vector);
    let [along, out, up] = [-Vec3::y(), Vec3::x() * side.outward(), -Vec3::z()].map(|axis| thigh.rotation * axis);
    let down_mm = skeleton.seat.distance_mm - body.lap_mm(hand, like.scale, skeleton.seat.distance_mm);
    // On a thigh that slopes, the hand lies nearer to the hip.
    let down_mm = down_mm * (0.6 + 0.4 * along.xz().norm_squared());
    let radius_mm = body.radii.thigh_mm[0];
    let mut wrist = hip + along * down_mm + out * 0.3 * radius_mm + up * (radius_mm + hand.heel_radius_mm);

    let obstacles = Obstacles::new(&body.shape, joints);
    let lengths_mm = [body.upper_arm_mm[side], hand.forearm_mm * like.scale];
    let lying = |wrist: Vec3| {
        let (upper, lower) = two_bone_ik(wrist - shoulder, lengths_mm, Vec3::new(0.45 * side.outward(), -0.5, 1.0));
        let arm = FreeArm::new(upper, lower, along - out * INWARD, up + 0.15 * out);
        arm.map_or(*like, |arm| arm.pose(skeleton, side, shoulder, like, -UNCURLED))
    };
    // The heel comes down first, then the knuckles, and then each finger.
    for _ in 0..ROUNDS {
        let depth_mm = obstacles.depth_mm(clearance::heel(&body.shape, hand, side, &lying(wrist)));
        wrist += up * depth_mm.clamp(-0.1 * radius_mm, 0.2 * radius_mm);
    }
    let mut pose = lying(wrist);
    pose.digits.iter_mut().for_each(|angles| angles[0] *= CLOSED);
    for _ in 0..ROUNDS / 2 {
        let knuckles = clearance::digits(hand, side, &pose).into_iter().skip(1).map(|digit| digit[0]);
        let lever_mm = hand.digit(Finger::Middle).base.y * pose.scale;
        let pitch = pose.wrist_angles.y + (obstacles.depth_mm(knuckles) + ARCH_MM) / lever_mm;
        pose.wrist_angles.y = pitch.clamp(-0.4, 0.4);
    }
    for _ in 0..ROUNDS {
        let spheres = clearance::digits(hand, side, &pose);
        for ((angles, digit), spheres) in pose.digits.iter_mut().zip(&hand.digits).zip(spheres) {
            let lever_mm = (spheres[3].0 - spheres[0].0).norm();
            let bend = angles[1] - obstacles.depth_mm(spheres.into_iter().skip(2)) / lever_mm;
            angles[1] = bend.min(MAX_BEND).max(digit.limits[1][0]);
        }
    }
    pose
}

/// How far a hand must move to come out of its thigh, on its way to the lap or from there. It goes over the thigh, and round
/// it as far as the arm is `freed` to hang.
pub fn way_out(skeleton: &Skeleton, side: Hand, joints: &[Transform], pose: &Pose, freed: f32) -> Vec3 {
    let (shape, thigh) = (&skeleton.body.shape, joints[Joint::of(BodyPart::UpperLeg, side).number()]);
    let (obstacles, spheres) =
        (Obstacles::new(shape, joints), clearance::hand(shape, &skeleton.hands[side], side, pose));
    let way = thigh.rotation * Vec3::new(1.5 * freed * side.outward(), 0.0, freed - 1.0).normalize();
    let depth_mm = |way_mm: f32| obstacles.depth_mm(spheres.clone().map(|it| (it.0 + way * way_mm, it.1)));
    way * first_clear(2.0 * skeleton.body.radii.thigh_mm[0], 6, depth_mm)
}
