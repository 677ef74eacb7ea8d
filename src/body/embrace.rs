//! Two figures who hold each other. Each is posed alone first, and then its hands go to its partner.

use super::arms::{FreeArm, Hold};
use super::figure::Figure;
use super::limbs::two_bone_ik;
use crate::piano::Hand;
use crate::rig::{BodyPart, Bone, Joint, Transform, Vec3};

/// Joined hands are this far out from between the two shoulders.
const CLASP_OUT_MM: f32 = 240.0;
/// From a wrist to the middle of its palm, along the hand and through it.
const PALM_MM: [f32; 2] = [62.0, 17.0];

/// Where the middle of a palm goes, the directions of the fingers and of the hand's back, and the fingers' curl.
struct Grasp {
    palm: Vec3,
    along: Vec3,
    back: Vec3,
    curl: f32,
}

/// Takes each hand to whatever its bearing says that it holds.
pub fn embrace(mut figures: [&mut Figure; 2]) {
    for hold in Hold::ALL {
        for side in Hand::BOTH {
            for _ in 0..2 {
                let [own, partner] = &mut figures;
                reach(own, partner, side, hold);
                figures.reverse();
            }
        }
    }
}

fn reach(figure: &mut Figure, partner: &Figure, side: Hand, hold: Hold) {
    let Some(mut body) = figure.body else { return };
    let share = body.bearing.arms[side].gestured.holds[hold as usize];
    if share == 0.0 {
        return;
    }
    let joints = figure.transforms();
    let Grasp { palm, along, back, curl } = grasp(hold, side, &joints, partner);
    let (skeleton, pose) = (&figure.skeleton, &mut figure.hands[side]);
    let wrist = palm + (back.normalize() * PALM_MM[1] - along.normalize() * PALM_MM[0]) * pose.scale;
    let shoulder = at(&joints, BodyPart::UpperArm, side);
    // The elbow points down and out, and more out for an arm that lies on the partner's.
    let out = if hold == Hold::Hand { 0.25 } else { 1.2 };
    let pole = joints[BodyPart::UpperChest as usize].rotation * Vec3::new(out * side.outward(), -1.0, 0.0);
    let lengths_mm = [skeleton.body.upper_arm_mm[side], skeleton.hands[side].forearm_mm * pose.scale];
    let (upper, lower) = two_bone_ik(wrist - shoulder, lengths_mm, pole);
    let Some(arm) = FreeArm::new(upper, lower, along, back) else { return };
    *pose = pose.blend(&arm.pose(skeleton, side, shoulder, pose, curl), share);
    body.join_arm(skeleton, side, pose);
    figure.body = Some(body);
}

fn at(joints: &[Transform], part: BodyPart, side: Hand) -> Vec3 {
    joints[Joint::of(part, side).number()].translation.vector
}

/// The grasp of the hand on one `side` of the figure with these `joints`. It faces the partner's other side.
fn grasp(hold: Hold, side: Hand, joints: &[Transform], partner: &Figure) -> Grasp {
    let (theirs, opposite) = (partner.transforms(), side.other());
    let apart = at(&theirs, BodyPart::UpperChest, side) - at(joints, BodyPart::UpperChest, side);
    let ahead = Vec3::new(apart.x, 0.0, apart.z).try_normalize(1.0).unwrap_or(-Vec3::z());
    let out = ahead.cross(&Vec3::y()) * side.outward();
    let shoulder = at(&theirs, BodyPart::UpperArm, opposite);
    match hold {
        Hold::Hand => {
            let palm = shoulder.lerp(&at(joints, BodyPart::UpperArm, side), 0.5) + out * CLASP_OUT_MM;
            // One hand points up and the other out, so that the fingers of each close round the other's edge.
            let rise = if side == Hand::Left { 1.6 } else { 0.45 };
            Grasp { palm, along: out + Vec3::y() * rise, back: -ahead, curl: 0.45 }
        }
        Hold::Back => {
            let chest = theirs[BodyPart::UpperChest as usize];
            let local =
                |aside: f32, up: f32, behind: f32| chest.rotation * Vec3::new(aside * opposite.outward(), up, behind);
            let half_mm = (shoulder - chest.translation.vector).dot(&local(1.0, 0.0, 0.0));
            let palm = chest.translation.vector + local(0.62 * half_mm, -50.0, 0.5 * half_mm);
            Grasp { palm, along: local(-0.8, 0.1, 0.6), back: local(0.6, 0.0, 0.8), curl: -0.2 }
        }
        Hold::Shoulder => {
            let elbow = theirs[Joint::of_hand(opposite, Bone::Forearm).number()].translation.vector;
            let back = (out + Vec3::y()).normalize();
            let palm = shoulder.lerp(&elbow, 0.2) + back * 1.35 * partner.skeleton.body.radii.upper_arm_mm[0];
            Grasp { palm, along: ahead + 0.3 * (Vec3::y() - out), back, curl: 0.0 }
        }
    }
}
