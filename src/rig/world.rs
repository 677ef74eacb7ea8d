//! From hand space to the world of pictures and files, in millimetres: X towards the treble, Y up
//! and Z towards the player, from the front left top corner of A0. The left hand is mirrored here.

use nalgebra::{Matrix4, Quaternion};

use super::math::{Rotation, Transform, Vec3};
use crate::piano::{Hand, size};

/// A direction of hand space in the world.
pub fn direction(hand: Hand, v: Vec3) -> Vec3 {
    Vec3::new(hand.outward() * v.x, v.z, -v.y)
}

/// The inverse of [`direction`].
pub fn direction_in_hand(hand: Hand, v: Vec3) -> Vec3 {
    Vec3::new(hand.outward() * v.x, -v.z, v.y)
}

/// A point of hand space in the world.
pub fn point(hand: Hand, p: Vec3) -> Vec3 {
    direction(hand, p) + Vec3::x() * size::MIRROR_MM
}

/// The inverse of [`point`].
pub fn point_in_hand(hand: Hand, p: Vec3) -> Vec3 {
    direction_in_hand(hand, p - Vec3::x() * size::MIRROR_MM)
}

/// A rotation of hand space in the world. Its axis is mirrored the opposite way to a direction.
pub fn rotation(hand: Hand, rotation: Rotation) -> Rotation {
    Rotation::new_unchecked(Quaternion::from_parts(rotation.w, direction(hand, rotation.imag()) * hand.outward()))
}

/// A bone's frame in the world. Offsets within it are mapped by [`direction`].
pub fn transform(hand: Hand, bone: &Transform) -> Transform {
    Transform::from_parts(point(hand, bone.translation.vector).into(), rotation(hand, bone.rotation))
}

/// [`point`] as a matrix.
pub fn matrix(hand: Hand) -> Matrix4<f32> {
    let [x, y, z] = [Vec3::x(), Vec3::y(), Vec3::z()].map(|axis| direction(hand, axis).push(0.0));
    Matrix4::from_columns(&[x, y, z, point(hand, Vec3::zeros()).push(1.0)])
}

/// A point of one hand's space in the other hand's.
pub fn to_other_hand(p: Vec3) -> Vec3 {
    Vec3::new(-p.x, p.y, p.z)
}
