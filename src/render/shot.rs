//! What all the passes of one picture need.

use super::camera::Camera;
use super::capsules::Capsule;
use super::scene::Scene;
use crate::mesh::Detail;

/// A scene, and how it is being drawn.
pub struct Shot<'a> {
    pub scene: &'a Scene,
    pub camera: &'a Camera,
    /// Those of each figure's hands.
    pub capsules: &'a [Vec<Capsule>],
    pub detail: Detail,
}
