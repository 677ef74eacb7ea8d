//! The bones that move a character's skin: the skeleton's joints, two more in each forearm, and the eyes.

use crate::body::Figure;
use crate::piano::Hand;
use crate::rig::{BodyPart, Bone, Joint, Rotation, Transform, Vec3, swing};

/// The number of [`SkinBone`]s.
pub const SKIN_BONES: usize = Joint::COUNT + 6;
/// An eye turns at most this far in its socket, in radians.
const MAX_GAZE: f32 = 0.24;

/// A bone that vertices can be tied to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkinBone {
    Joint(Joint),
    /// A forearm as it would lie with none of its twist against the elbow, or with half. Skin that is shared out along
    /// them keeps its volume when the palm turns down.
    Untwisted(Hand),
    HalfTwisted(Hand),
    Eye(Hand),
}

impl SkinBone {
    pub fn all() -> impl Iterator<Item = Self> {
        let added = [Self::Untwisted, Self::HalfTwisted, Self::Eye].into_iter().flat_map(|kind| Hand::BOTH.map(kind));
        Joint::all().map(Self::Joint).chain(added)
    }

    pub fn at(index: usize) -> Self {
        Self::all().nth(index).unwrap_or(Self::Joint(Joint::of(BodyPart::Hips, Hand::Right)))
    }

    pub fn index(self) -> usize {
        match self {
            Self::Joint(joint) => joint.number(),
            Self::Untwisted(side) => Joint::COUNT + side as usize,
            Self::HalfTwisted(side) => Joint::COUNT + 2 + side as usize,
            Self::Eye(side) => Joint::COUNT + 4 + side as usize,
        }
    }

    /// The joint that it is, or that carries it.
    pub fn joint(self) -> Joint {
        match self {
            Self::Joint(joint) => joint,
            Self::Untwisted(side) | Self::HalfTwisted(side) => Joint::of_hand(side, Bone::Forearm),
            Self::Eye(side) => Joint::of(BodyPart::Head, side),
        }
    }

    pub fn name(self) -> String {
        match self {
            Self::Joint(joint) => joint.name(),
            Self::Untwisted(_) => format!("{}Twist0", self.joint().name()),
            Self::HalfTwisted(_) => format!("{}Twist1", self.joint().name()),
            Self::Eye(side) => format!("{}Eye", side.name()),
        }
    }
}

/// A forearm's rotation with no twist, given that of its upper arm and its own. In a T-pose that is palm down.
pub(super) fn untwisted(side: Hand, upper_arm: Rotation, forearm: Rotation) -> Rotation {
    let straight = upper_arm * Rotation::from_scaled_axis(-Vec3::y() * std::f32::consts::FRAC_PI_2 * side.outward());
    swing(straight * -Vec3::z(), forearm * -Vec3::z()) * straight
}

/// Each bone's frame in the world, by [`SkinBone::index`]. `eyes` are where those lie in the head's frame.
pub fn bone_frames(figure: &Figure, eyes: [Vec3; 2]) -> [Transform; SKIN_BONES] {
    let joints = figure.transforms();
    let mut frames = [Transform::identity(); SKIN_BONES];
    for bone in SkinBone::all() {
        let own = joints[bone.joint().number()];
        let twisted = |side: Hand, share: f32| {
            let upper_arm = joints[Joint::of(BodyPart::UpperArm, side).number()].rotation;
            Transform::from_parts(own.translation, untwisted(side, upper_arm, own.rotation).slerp(&own.rotation, share))
        };
        frames[bone.index()] = match bone {
            SkinBone::Joint(_) => own,
            SkinBone::Untwisted(side) => twisted(side, 0.0),
            SkinBone::HalfTwisted(side) => twisted(side, 0.5),
            SkinBone::Eye(side) => {
                let eye = eyes[side as usize];
                let seen = figure
                    .body
                    .map_or(-Vec3::z(), |body| own.inverse_transform_point(&body.bearing.gaze.into()).coords - eye);
                own * Transform::new(eye, swing(-Vec3::z(), seen).scaled_axis().cap_magnitude(MAX_GAZE))
            }
        };
    }
    frames
}
