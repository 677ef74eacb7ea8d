//! A figure as Unity's humanoid has it: metres, left-handed, facing +Z, and each bone's rotation from a T-pose
//! with the palms down and the thumbs 45 degrees forward.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use nalgebra::Quaternion;

use crate::body::Figure;
use crate::body::room::{FLOOR_MM, Place};
use crate::piano::Hand;
use crate::rig::{Bone, Joint, Pose, Rig, Rotation, Skeleton, Transform, Vec3, world};

/// A position, and a quaternion as x, y, z, w.
pub type UnityTransform = [f32; 7];

/// Our pianist faces -Z with the treble at +X, so the two spaces differ by mirroring Z.
fn to_unity(Transform { translation, rotation }: Transform) -> UnityTransform {
    let metres = translation.vector / 1000.0;
    [metres.x, metres.y, -metres.z, -rotation.i, -rotation.j, rotation.k, rotation.w]
}

/// The rotation of a Unity transform in our world. It is `None` if the quaternion is near zero.
pub fn rotation([_, _, _, x, y, z, w]: UnityTransform) -> Option<Rotation> {
    Rotation::try_new(Quaternion::new(w, -x, -y, z), 0.1)
}

/// Each joint against its parent. The hips are measured from the floor below the bench. Without a body the
/// forearms have no parent, and are left out.
pub fn bones(figure: &Figure) -> impl Iterator<Item = (Joint, UnityTransform)> {
    let mut transforms = figure.transforms();
    let t_pose = figure.skeleton.t_pose.unwrap_or_else(|| usual_t_pose(&figure.skeleton));
    for (transform, rest) in transforms.iter_mut().zip(t_pose) {
        transform.rotation *= rest.inverse();
    }
    let seat = figure.body.map_or(Place::default(), |body| body.bearing.place).seat(&figure.skeleton.seat);
    let floor = Transform::from(Vec3::new(seat.x, FLOOR_MM, seat.z));
    let rig = figure.rig();
    rig.joints().filter(move |&joint| rig == Rig::Body || rig.parent(joint).is_some()).map(move |joint| {
        let parent = rig.parent(joint).map_or(floor, |parent| transforms[parent.number()]);
        (joint, to_unity(parent.inv_mul(&transforms[joint.number()])))
    })
}

/// Each joint's rotation in the T-pose. Only a hand's bones have frames that do not lie along the axes there.
fn usual_t_pose(skeleton: &Skeleton) -> [Rotation; Joint::COUNT] {
    let mut rotations = [Rotation::identity(); Joint::COUNT];
    for hand in Hand::BOTH {
        let skeleton = &skeleton.hands[hand];
        let mut flat = Pose { digits: [[0.0; 3]; 5], ..Pose::relaxed(skeleton, 1.0) };
        flat.digits[0][0] = -FRAC_PI_4;
        let sideways = Rotation::from_scaled_axis(-Vec3::y() * FRAC_PI_2 * hand.outward());
        for (bone, flat) in Bone::all().zip(flat.apply_to(skeleton).bones) {
            rotations[Joint::of_hand(hand, bone).number()] = sideways * world::rotation(hand, flat.rotation);
        }
    }
    rotations
}
