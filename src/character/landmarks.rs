//! What a skeleton is measured from: where a character's joints are at rest, and the skin around each.

use super::humanoid::Humanoid;
use super::model::Part;
use super::rest_pose::{RestPose, origin};
use super::skinning::SKIN_BONES;
use crate::rig::{Joint, Vec3};

/// Both are by the index of a skin bone, in millimetres.
pub struct Landmarks {
    pub joints: [Option<Vec3>; SKIN_BONES],
    /// The vertices that each bone moves more than any other does.
    pub skin: Vec<Vec<Vec3>>,
}

impl Landmarks {
    /// The joints are multiplied by `scale`, which `parts` have already.
    pub fn of(humanoid: &Humanoid, rest: &RestPose, scale: f32, parts: &[Part]) -> Self {
        let mut skin = vec![Vec::new(); SKIN_BONES];
        for vertex in parts.iter().flat_map(|part| &part.mesh.vertices) {
            skin[vertex.bones[0] as usize].push(vertex.position.into());
        }
        Self { joints: humanoid.0.map(|node| Some(origin(&rest.0[node?]) * scale)), skin }
    }

    pub fn find(&self, joint: Joint) -> Option<Vec3> {
        self.joints[joint.number()]
    }

    /// A joint that every humanoid has.
    pub fn at(&self, joint: Joint) -> Vec3 {
        self.find(joint).unwrap_or_default()
    }

    /// The mean distance of the skin of `joint` from the middle of the bone between `from` and `to`.
    pub fn radius_mm(&self, joint: Joint, from: Vec3, to: Vec3) -> Option<f32> {
        let axis = to - from;
        let distance = |point: &Vec3| {
            let share = (point - from).dot(&axis) / axis.norm_squared();
            (0.15..0.85).contains(&share).then(|| (point - from - axis * share).norm())
        };
        let distances: Vec<f32> = self.skin[joint.number()].iter().filter_map(distance).collect();
        (distances.len() > 3).then(|| distances.iter().sum::<f32>() / distances.len() as f32)
    }
}
