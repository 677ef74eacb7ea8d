//! The bones that move a skin, and how they move it. They are the skeleton's joints, two more in each forearm, and
//! the eyes.

use nalgebra::UnitDualQuaternion;

use super::expressions::FaceRules;
use crate::body::Figure;
use crate::mesh;
use crate::piano::{Finger, Hand};
use crate::rig::{BodyPart, Bone, Joint, Rotation, Transform, Vec3, swing, world};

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
        (0..SKIN_BONES).map(Self::at)
    }

    /// The reverse of [`Self::index`].
    pub fn at(index: usize) -> Self {
        let added = |more: usize| [Self::Untwisted, Self::HalfTwisted, Self::Eye][more / 2](Hand::BOTH[more % 2]);
        Joint::all().nth(index).map_or_else(|| added(index - Joint::COUNT), Self::Joint)
    }

    /// Each bone's `value`, by [`Self::index`].
    pub(super) fn each<T>(value: impl Fn(Self) -> T) -> [T; SKIN_BONES] {
        std::array::from_fn(|index| value(Self::at(index)))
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

    /// VRM 1 begins a name with a small letter, and counts the thumb's bones from its metacarpal.
    pub fn vrm_1_name(self) -> String {
        let mut name = self.name();
        if self.joint().finger() == Some(Finger::Thumb) {
            name = name.replace("Proximal", "Metacarpal").replace("Intermediate", "Proximal");
        }
        name[..1].make_ascii_lowercase();
        name
    }
}

/// A forearm's rotation with no twist, given that of its upper arm and its own. In a T-pose that is palm down.
pub(super) fn untwisted(side: Hand, upper_arm: Rotation, forearm: Rotation) -> Rotation {
    let straight = upper_arm * Rotation::from_scaled_axis(-Vec3::y() * std::f32::consts::FRAC_PI_2 * side.outward());
    swing(straight * -Vec3::z(), forearm * -Vec3::z()) * straight
}

/// Each bone's frame in the world, by [`SkinBone::index`]. `eyes` are where those lie in the head's frame.
pub fn bone_frames(figure: &Figure, eyes: [Vec3; 2], rules: &FaceRules) -> [Transform; SKIN_BONES] {
    let joints = figure.transforms();
    SkinBone::each(|bone| {
        let own = joints[bone.joint().number()];
        let twisted = |side: Hand, share: f32| {
            let upper_arm = joints[Joint::of(BodyPart::UpperArm, side).number()].rotation;
            Transform::from_parts(own.translation, untwisted(side, upper_arm, own.rotation).slerp(&own.rotation, share))
        };
        match bone {
            SkinBone::Joint(_) => own,
            SkinBone::Untwisted(side) => twisted(side, 0.0),
            SkinBone::HalfTwisted(side) => twisted(side, 0.5),
            SkinBone::Eye(side) => {
                let eye = eyes[side as usize];
                let seen = figure
                    .body
                    .map_or(-Vec3::z(), |body| own.inverse_transform_point(&body.bearing.gaze.into()).coords - eye);
                let share = figure.body.map_or(1.0, |body| rules.gaze_share(body.bearing.face));
                own * Transform::new(eye, swing(-Vec3::z(), seen).scaled_axis().cap_magnitude(MAX_GAZE) * share)
            }
        }
    })
}

/// How one bone moves the skin from its mesh into the world: a stretch, and then a rigid motion.
///
/// On and near a finger, a vertex blends its bones' motions as dual quaternions, which keeps the volume of a bent
/// knuckle. Those cannot hold a change of size, so the stretches are blended apart from them. The rest of a character
/// is blended linearly, as its author saw it: a fuller knee or elbow would come through the clothes.
#[derive(Clone, Copy, Debug)]
pub struct Deformation {
    pub motion: UnitDualQuaternion<f32>,
    /// The stretch multiplies a point of the mesh by `scale`, and adds `shift`.
    pub scale: f32,
    pub shift: Vec3,
}

impl Deformation {
    /// A vertex that fingers move by this share or more is blended wholly as a knuckle.
    pub const KNUCKLE_WEIGHT: f32 = 0.25;

    /// The stretch leaves `pivot` where it is.
    pub(super) fn new(motion: Transform, scale: f32, pivot: Vec3) -> Self {
        Self { motion: UnitDualQuaternion::from_isometry(&motion), scale, shift: pivot * (1.0 - scale) }
    }

    /// Where it takes a point of the mesh.
    pub fn moved(&self, point: Vec3) -> Vec3 {
        self.motion.transform_point(&(point * self.scale + self.shift).into()).coords
    }

    /// As the shader reads it.
    pub fn vectors(&self) -> [[f32; 4]; 3] {
        [self.motion.real.coords, self.motion.dual.coords, self.shift.push(self.scale)].map(Into::into)
    }
}

/// The deformations of the built-in hands, from the left forearm on. Each hand's mesh is taken into the world by
/// [`world::point`] first.
pub fn hands_palette(figure: &Figure) -> Vec<Deformation> {
    let frames = figure.transforms();
    let deformation = |hand: Hand, bone: Bone| {
        let scale = figure.hands[hand].scale;
        let bind = world::transform(hand, &mesh::bind_transform(&figure.skeleton.hands[hand], bone, scale));
        let motion = frames[Joint::of_hand(hand, bone).number()] * bind.inverse();
        Deformation::new(motion, scale, world::point(hand, Vec3::zeros()))
    };
    Hand::BOTH.into_iter().flat_map(|hand| Bone::all().map(move |bone| deformation(hand, bone))).collect()
}
