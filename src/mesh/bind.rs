//! The bind pose: where the bones lie in the hand's mesh as it was modelled.
//!
//! The mesh has the proportions of the built-in skeleton. These are not MakeHuman's own joints. Its knuckles
//! are 12 mm too far out, its thumb's base too near the thumb, and its finger joints just under the skin.

use std::sync::LazyLock;

use crate::piano::Hand;
use crate::rig::{Bone, HandSkeleton, Skeleton, Transform, Vec3, from_axes};

/// The skeleton that the hand's mesh was modelled around.
pub static MODELLED_HAND: LazyLock<HandSkeleton> = LazyLock::new(|| Skeleton::built_in().hands[Hand::Right]);

const ELBOW: [f32; 3] = [-22.2, -237.3, -11.4];
/// For each digit: its two outer joints, a point on the last bone's axis, and where its nail faces.
const DIGITS: [[[f32; 3]; 4]; 5] = [
    [[-41.0, 49.0, -25.0], [-59.5, 74.0, -42.5], [-68.3, 96.0, -57.6], [-0.96, -0.22, 0.17]],
    [[-29.2, 126.3, -15.2], [-31.3, 146.3, -25.3], [-33.8, 168.7, -39.9], [-0.23, 0.55, 0.8]],
    [[3.5, 132.3, -14.9], [5.6, 157.0, -26.2], [8.2, 180.1, -39.8], [-0.03, 0.44, 0.9]],
    [[27.8, 122.2, -12.2], [33.7, 143.7, -22.0], [40.8, 166.0, -34.7], [0.05, 0.47, 0.88]],
    [[45.7, 103.5, -15.2], [51.0, 116.0, -22.6], [58.4, 131.9, -32.2], [0.18, 0.53, 0.83]],
];

/// The frame that takes the place of a bone of `skeleton` in the mesh, after the mesh is scaled by `scale`.
///
/// Where the skeleton's bones are longer or shorter than the mesh's, the skin stretches at the joints. The
/// forearm's skin stays with the wrist, and a fingertip's with its pad.
pub fn bind_transform(skeleton: &HandSkeleton, bone: Bone, scale: f32) -> Transform {
    let excess = match bone {
        Bone::Forearm => skeleton.offset(Bone::Hand) - MODELLED_HAND.offset(Bone::Hand),
        Bone::Phalanx { finger, index: 2 } => skeleton.digit(finger).pad - MODELLED_HAND.digit(finger).pad,
        _ => Vec3::zeros(),
    };
    let mut bind = bind_pose(bone);
    bind.translation.vector -= bind.rotation * excess;
    bind.translation.vector *= scale;
    bind
}

/// A bone's frame in the mesh, whose origin is the wrist.
pub fn bind_pose(bone: Bone) -> Transform {
    let (from, to, hinge) = match bone {
        Bone::Forearm => (Vec3::from(ELBOW), Vec3::zeros(), Vec3::x()),
        Bone::Hand => return Transform::identity(),
        Bone::Phalanx { finger, index } => {
            let [middle, last, end, nail] = DIGITS[finger.index()].map(Vec3::from);
            let joints = [MODELLED_HAND.digit(finger).base, middle, last, end];
            (joints[index], joints[index + 1], (end - last).cross(&nail))
        }
    };
    let along = (to - from).normalize();
    let back = hinge.cross(&along).normalize();
    Transform::from_parts(from.into(), from_axes([along.cross(&back), along, back]))
}
