//! Keeps the arms out of the trunk and the thighs. An arm is a few spheres, the body is the solids of its own shape, and
//! [`first_clear`] finds how much of a movement it takes to part them.

use crate::piano::{Finger, Hand};
use crate::rig::{BodyPart, BodyShape, Bone, HandSkeleton, Joint, Pose, Solid, Transform, Vec3, world};

/// A centre in the world, and a radius.
pub type Sphere = (Vec3, f32);

/// The trunk and the thighs of a posed body.
pub struct Obstacles<'a> {
    shape: &'a BodyShape,
    /// Each solid, with the way from the world into its frame.
    solids: [(Transform, &'a Solid); 6],
}

impl<'a> Obstacles<'a> {
    /// `joints` are the body's frames in the world.
    pub fn new(shape: &'a BodyShape, joints: &[Transform]) -> Self {
        let solids = std::array::from_fn(|index| match index.checked_sub(shape.trunk.len()).map(|it| Hand::BOTH[it]) {
            None => (joints[index].inverse(), &shape.trunk[index]),
            Some(side) => (joints[Joint::of(BodyPart::UpperLeg, side).number()].inverse(), &shape.thighs[side]),
        });
        Self { shape, solids }
    }

    /// How deep the deepest of `spheres` lies. It is negative if all are clear.
    pub fn depth_mm(&self, spheres: impl IntoIterator<Item = Sphere>) -> f32 {
        /// Depths that are this near to each other are blended, so that the deepest does not change with a jolt.
        const BLEND_MM: f32 = 6.0;
        let depth_mm = |(centre, radius_mm): Sphere| {
            let distances =
                self.solids.iter().map(|(into, it)| it.distance_mm(into.transform_point(&centre.into()).coords));
            radius_mm - distances.fold(f32::MAX, f32::min)
        };
        let deeper = |a: f32, b: f32| a.max(b) + (BLEND_MM - (a - b).abs()).max(0.0).powi(2) / (4.0 * BLEND_MM);
        spheres.into_iter().map(depth_mm).fold(f32::MIN, deeper)
    }

    /// The spheres of an arm. They are thinner towards the armpit, where an arm always presses on the chest.
    pub fn arm(&self, shoulder: Vec3, elbow: Vec3, wrist: Vec3) -> [Sphere; 6] {
        let upper = |share: f32, thickness: f32| (shoulder.lerp(&elbow, share), thickness * self.shape.upper_arm_mm);
        let lower = |share: f32| (elbow.lerp(&wrist, share), 1.1 * self.shape.forearm_mm);
        [upper(0.5, 0.7), upper(0.75, 1.05), upper(1.0, 1.1), lower(0.2), lower(0.4), lower(0.75)]
    }
}

/// The spheres of each digit's three joints and tip.
pub fn digits(skeleton: &HandSkeleton, side: Hand, pose: &Pose) -> [[Sphere; 4]; 5] {
    let posed = pose.apply_to(skeleton);
    Finger::ALL.map(|finger| {
        let mut chain = posed.chain(finger);
        let last = posed.bones[Bone::Phalanx { finger, index: 2 }.index()];
        chain[3] = chain[2] + last.rotation * Vec3::y() * 0.9 * skeleton.digit(finger).pad.y * pose.scale;
        let radii_mm = skeleton.digit(finger).radii_mm;
        std::array::from_fn(|index| (world::point(side, chain[index]), radii_mm[index] * pose.scale))
    })
}

/// The spheres of the heel of a hand, and of its cuff.
pub fn heel(shape: &BodyShape, skeleton: &HandSkeleton, side: Hand, pose: &Pose) -> [Sphere; 2] {
    let heel = pose.hand().transform_point(&(skeleton.heel * pose.scale).into()).coords;
    let cuff = pose.wrist - pose.forearm * 0.25 * skeleton.forearm_mm * pose.scale;
    [
        (world::point(side, heel), 1.25 * skeleton.heel_radius_mm * pose.scale),
        (world::point(side, cuff), 0.85 * shape.forearm_mm),
    ]
}

/// All the spheres of a hand.
pub fn hand(
    shape: &BodyShape,
    skeleton: &HandSkeleton,
    side: Hand,
    pose: &Pose,
) -> impl Iterator<Item = Sphere> + Clone {
    digits(skeleton, side, pose).into_iter().flatten().chain(heel(shape, skeleton, side, pose))
}

/// The least amount of one movement, up to `max`, that brings `depth_mm` to nothing. It is tried in so many `steps`. A
/// large movement is not made for the last few millimetres, and the result changes only gradually with the depths.
pub fn first_clear(max: f32, steps: usize, depth_mm: impl Fn(f32) -> f32) -> f32 {
    /// The depth that is put up with at the movement's end, and the least that the whole of it is taken to gain.
    const TOLERATED_MM: f32 = 6.0;
    const MIN_GAIN_MM: f32 = 28.0;
    let excess_mm = |step: usize| {
        let share = step as f32 / steps as f32;
        depth_mm(max * share) - TOLERATED_MM * share * share
    };
    let (mut before_mm, mut taken) = (excess_mm(0), 0.0);
    for step in 1..=steps {
        if before_mm <= 0.0 {
            break;
        }
        let after_mm = excess_mm(step).min(before_mm - MIN_GAIN_MM / steps as f32);
        taken += (before_mm / (before_mm - after_mm)).min(1.0);
        before_mm = after_mm;
    }
    max * taken / steps as f32
}
