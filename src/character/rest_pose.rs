//! The pose in which a character was modelled, turned to face the piano.

use nalgebra::{Matrix3, Matrix4};

use super::document::{Document, damaged};
use super::humanoid::Humanoid;
use crate::error::Error;
use crate::piano::Hand;
use crate::rig::{BodyPart, Bone, Joint, Vec3};

const MM_PER_M: f32 = 1000.0;

/// Each node's matrix at rest, into millimetres with the figure's right at +X and its head at +Y.
pub struct RestPose(pub Vec<Matrix4<f32>>);

pub fn origin(matrix: &Matrix4<f32>) -> Vec3 {
    matrix.column(3).xyz()
}

/// The inverse bind matrix of each of a skin's joints.
pub fn inverse_binds(document: &Document, skin: &gltf::Skin) -> Vec<(usize, Matrix4<f32>)> {
    let matrices = skin.reader(|buffer| document.buffer(buffer)).read_inverse_bind_matrices();
    let matrices = matrices.into_iter().flatten().map(Matrix4::from).chain(std::iter::repeat(Matrix4::identity()));
    skin.joints().map(|joint| joint.index()).zip(matrices).collect()
}

impl RestPose {
    pub fn of(document: &Document, humanoid: &Humanoid) -> Result<Self, Error> {
        let saved = Self::placed(document, &vec![None; document.parents.len()]);
        // A VRM's nodes are at rest. Those of other files may have been saved in any pose.
        let bound = saved
            .bound(document, humanoid)
            .filter(|bound| document.vrm().is_none() && bound.has_limbs_of(&saved, humanoid));
        let pose = bound.unwrap_or(saved);
        let at = |part: BodyPart, side: Hand| pose.joint(humanoid, Joint::of(part, side));
        let up = snapped(
            2.0 * at(BodyPart::Head, Hand::Right) - at(BodyPart::Foot, Hand::Left) - at(BodyPart::Foot, Hand::Right),
        );
        let across = at(BodyPart::UpperArm, Hand::Right) - at(BodyPart::UpperArm, Hand::Left);
        let right = snapped(across - up * across.dot(&up));
        let turn = (Matrix3::from_columns(&[right, up, right.cross(&up)]).transpose() * MM_PER_M).to_homogeneous();
        let turned: Vec<Matrix4<f32>> = pose.0.iter().map(|matrix| turn * matrix).collect();
        if turned.iter().any(|matrix| !matrix.sum().is_finite()) {
            return Err(damaged("its head, shoulders and feet do not make a figure"));
        }
        Ok(Self(turned))
    }

    fn joint(&self, humanoid: &Humanoid, joint: Joint) -> Vec3 {
        humanoid.0[joint.number()].map_or(Vec3::zeros(), |node| origin(&self.0[node]))
    }

    /// Each node where `known` has it, or else where it lies in its parent.
    fn placed(document: &Document, known: &[Option<Matrix4<f32>>]) -> Self {
        let mut matrices: Vec<Matrix4<f32>> =
            document.gltf.nodes().map(|node| node.transform().matrix().into()).collect();
        for &node in &document.order {
            let parent = document.parents[node].map_or(Matrix4::identity(), |parent| matrices[parent]);
            matrices[node] = known[node].unwrap_or(parent * matrices[node]);
        }
        Self(matrices)
    }

    /// The bind pose of the skins, at the size that this pose has. Each skin has a space of its own, which is found
    /// from a joint that it shares with an earlier one.
    fn bound(&self, document: &Document, humanoid: &Humanoid) -> Option<Self> {
        let mut skins: Vec<_> = document.gltf.skins().map(|skin| inverse_binds(document, &skin)).collect();
        skins.sort_by_key(|skin| {
            std::cmp::Reverse(skin.iter().filter(|joint| humanoid.0.contains(&Some(joint.0))).count())
        });
        let (node, inverse) = skins.first()?.iter().find(|joint| humanoid.0.contains(&Some(joint.0)))?;
        let scale = (self.0[*node] * inverse).fixed_view::<3, 3>(0, 0).determinant().abs().cbrt();
        let mut known: Vec<Option<Matrix4<f32>>> = vec![None; self.0.len()];
        for (index, skin) in skins.iter().enumerate() {
            let shared = skin.iter().find_map(|(node, inverse)| Some(known[*node]? * inverse));
            let Some(space) = shared.or((index == 0).then(|| Matrix4::new_scaling(scale))) else { continue };
            for (node, inverse) in skin {
                known[*node] = known[*node].or(inverse.try_inverse().map(|bind| space * bind));
            }
        }
        Some(Self::placed(document, &known))
    }

    /// Whether its arms and legs are about as long as those of `other`, as they are unless a skin is at fault.
    fn has_limbs_of(&self, other: &Self, humanoid: &Humanoid) -> bool {
        let ends = |side: Hand| {
            [Joint::of_hand(side, Bone::Forearm), Joint::of_hand(side, Bone::Hand), Joint::of(BodyPart::Foot, side)]
        };
        Hand::BOTH.into_iter().flat_map(ends).all(|end| {
            let length =
                |pose: &Self| (pose.joint(humanoid, end) - pose.joint(humanoid, end.parent().unwrap_or(end))).norm();
            (0.8..1.25).contains(&(length(self) / length(other)))
        })
    }
}

/// The direction of `vector`, or the axis that it is near to.
fn snapped(vector: Vec3) -> Vec3 {
    let (unit, axis) = (vector.normalize(), vector.iamax());
    if unit[axis].abs() > 0.95 { Vec3::ith(axis, unit[axis].signum()) } else { unit }
}
