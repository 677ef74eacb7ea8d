//! What makes the bare mesh read as a hand: the tone of its skin, knuckles and tendons under it, blood in the
//! joints and fingertips, a paler palm, and the places of nails and wrinkles. It has no textures.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::bind::{MODELLED_HAND, bind_pose};
use crate::motion::ease;
use crate::piano::Finger;
use crate::rig::{Bone, Vec2, Vec3};

/// The colour of the hands. It is saved with a project, by these names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each name says all")]
#[non_exhaustive]
pub enum SkinTone {
    Fair,
    #[default]
    Light,
    Tan,
    Brown,
    Dark,
}

impl SkinTone {
    /// The back of the hand and the palm, in sRGB.
    pub(crate) fn colours(self) -> [[u8; 3]; 2] {
        match self {
            Self::Fair => [[228, 186, 166], [232, 182, 166]],
            Self::Light => [[212, 163, 136], [222, 168, 146]],
            Self::Tan => [[186, 134, 98], [208, 156, 128]],
            Self::Brown => [[140, 92, 64], [190, 138, 110]],
            Self::Dark => [[92, 60, 45], [168, 118, 96]],
        }
    }
}

/// From sRGB to linear light.
pub fn linear(colour: [u8; 3]) -> [f32; 3] {
    colour.map(|channel| (f32::from(channel) / 255.0).powf(2.2))
}

/// A place along the nail that is far outside it, towards the wrist.
pub const NO_NAIL: f32 = -4.0;

/// A vertex of the hand, laid out as the shader reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct HandVertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    /// The four bones that move it most, and their shares.
    pub bones: [f32; 4],
    pub weights: [f32; 4],
    /// Redness, palm, material (0 skin, 1 cuff, 2 sleeve) and the depth of wrinkles.
    pub complexion: [f32; 4],
    /// Across and along the nail, then across and along the nearest knuckle.
    pub marks: [f32; 4],
}

/// A point of the mesh in a bone's frame.
fn in_bone_frame(bone: Bone, position: Vec3) -> Vec3 {
    bind_pose(bone).inverse_transform_point(&position.into()).coords
}

/// The minimum and the maximum corner of each nail, in its bone's frame.
pub struct Nails([[Vec2; 2]; 5]);

impl Nails {
    /// Finds the nails from the corners of the mesh's nail faces.
    pub fn around(corners: impl Iterator<Item = Vec3>) -> Self {
        let mut bounds = [[Vec2::repeat(f32::MAX), Vec2::repeat(f32::MIN)]; 5];
        for corner in corners {
            for (finger, [min, max]) in Finger::ALL.into_iter().zip(&mut bounds) {
                let local = in_bone_frame(Bone::Phalanx { finger, index: 2 }, corner);
                if local.xz().norm() < 11.0 && (0.0..32.0).contains(&local.y) {
                    *min = min.inf(&local.xy());
                    *max = max.sup(&local.xy());
                }
            }
        }
        Self(bounds)
    }
}

/// How near `position` is to each knuckle's crown, from 0 to 1, and how near to a tendon.
fn knuckle_and_tendon(position: Vec3) -> (f32, f32) {
    Finger::ALL[1..].iter().fold((0.0, 0.0), |(knuckle, tendon), &finger| {
        let base = MODELLED_HAND.digit(finger).base.xy();
        let root = Vec2::new(0.3 * base.x, 12.0);
        let along = ((position.xy() - root).dot(&(base - root)) / (base - root).norm_squared()).clamp(0.0, 1.0);
        let near_tendon = ease(5.5, 0.0, (position.xy() - root.lerp(&base, along)).norm()) * ease(0.1, 0.7, along);
        (ease(11.0, 0.0, (position.xy() - base).norm()).max(knuckle), near_tendon.max(tendon))
    })
}

/// How far the skin is raised.
pub fn relief_mm(position: Vec3, normal: Vec3) -> f32 {
    let (knuckle, tendon) = knuckle_and_tendon(position);
    ease(0.2, 0.7, normal.z) * (1.7 * knuckle + 0.6 * tendon)
}

/// A vertex's complexion and marks, given the bone that moves it most.
pub fn paint(position: Vec3, normal: Vec3, bone: Bone, nails: &Nails) -> [[f32; 4]; 2] {
    let back = bind_pose(bone).inverse_transform_vector(&normal).z;
    let palm = ease(0.1, -0.5, back);
    let knuckle_red = 0.5 * knuckle_and_tendon(position).0 * ease(0.0, 0.5, normal.z);
    let Bone::Phalanx { finger, .. } = bone else {
        return [[knuckle_red, palm * ease(-30.0, 10.0, position.y), 0.0, 0.0], [0.0, NO_NAIL, 0.0, -30.0]];
    };
    let [middle, last] = [1, 2].map(|index| in_bone_frame(Bone::Phalanx { finger, index }, position));
    let (joint, depth) = if middle.y.abs() < last.y.abs() { (middle, 1.0) } else { (last, 0.65) };
    let near_joint = ease(8.0, 4.0, joint.y.abs()) * ease(0.2, 0.7, back) * ease(10.0, 5.0, joint.x.abs()) * depth;
    let red = knuckle_red + 0.12 * ease(-30.0, 0.0, middle.y) + 0.4 * near_joint + 0.45 * ease(4.0, 22.0, last.y);

    let [min, max] = nails.0[finger.index()];
    let nail = (2.0 * last.xy() - min - max).component_div(&(max - min)) * 1.04;
    [[red, palm, 0.0, near_joint], [nail.x, nail.y.max(NO_NAIL), joint.x, joint.y]]
}
