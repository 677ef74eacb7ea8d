//! The vector types of all geometry.

/// A point or a direction in a plane.
pub type Vec2 = nalgebra::Vector2<f32>;
/// A point or a direction in space.
pub type Vec3 = nalgebra::Vector3<f32>;
/// A rotation, as a unit quaternion.
pub type Rotation = nalgebra::UnitQuaternion<f32>;
/// A rotation followed by a translation.
pub type Transform = nalgebra::Isometry3<f32>;

/// The rotation that takes x, y and z to these three, which are at right angles and of unit length.
pub fn from_axes(axes: [Vec3; 3]) -> Rotation {
    nalgebra::Rotation3::from_matrix_unchecked(nalgebra::Matrix3::from_columns(&axes)).into()
}

/// The least rotation that takes the direction `from` to `to`.
pub fn swing(from: Vec3, to: Vec3) -> Rotation {
    Rotation::rotation_between(&from, &to).unwrap_or_default()
}
