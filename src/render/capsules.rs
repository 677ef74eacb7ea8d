//! A figure as a few tapered capsules, which is all that soft shadows need.

use crate::body::Figure;
use crate::character::Cast;
use crate::piano::{Finger, Hand};
use crate::rig::{BodyPart, Bone, DigitSkeleton, Joint, Vec3, world};

/// The two ends of a capsule in the world, each as x, y, z and radius.
pub type Capsule = [[f32; 4]; 2];

/// Each hand has one for its forearm, and for each digit one for the metacarpal and three for its own bones.
pub const HAND_CAPSULES: usize = Hand::BOTH.len() * (1 + 4 * Finger::ALL.len());
/// The trunk and the head have one each, and each side has two for its arm and two for its leg.
const BODY_CAPSULES: usize = 2 + 4 * Hand::BOTH.len();

/// The [`HAND_CAPSULES`] capsules of both hands.
pub fn of_hands(figure: &Figure) -> Vec<Capsule> {
    let mut capsules = Vec::with_capacity(HAND_CAPSULES);
    for hand in Hand::BOTH {
        let skeleton = &figure.skeleton.hands[hand];
        let posed = figure.posed_hand(hand);
        let scale = figure.hands[hand].scale;
        let end = |point: Vec3, radius_mm: f32| world::point(hand, point).push(radius_mm * scale).into();
        let from_wrist =
            |offset: Vec3| posed.bones[Bone::Hand.index()].transform_point(&(offset * scale).into()).coords;
        let [elbow_mm, wrist_mm] = skeleton.forearm_radii_mm;
        capsules.push([end(posed.joint(Bone::Forearm), elbow_mm), end(posed.joint(Bone::Hand), wrist_mm)]);
        for finger in Finger::ALL {
            let DigitSkeleton { base, radii_mm, .. } = *skeleton.digit(finger);
            // The flesh lies below the knuckle, and the tip's round end reaches the pad.
            let mut chain = posed.chain(finger);
            chain[0] = from_wrist(base - Vec3::z() * 3.0);
            chain[3] = chain[2].lerp(&chain[3], 0.75);
            let root = from_wrist(skeleton.heel + Vec3::x() * 0.35 * base.x);
            capsules.push([end(root, skeleton.heel_radius_mm), end(chain[0], radii_mm[0])]);
            capsules.extend((0..3).map(|index| [index, index + 1].map(|index| end(chain[index], radii_mm[index]))));
        }
    }
    debug_assert_eq!(capsules.len(), HAND_CAPSULES);
    capsules
}

/// Whether one hand may shade the other, given the capsules [of both](of_hands).
pub fn are_hands_near(capsules: &[Capsule]) -> bool {
    /// The lamp throws a shadow this far along the keys from the highest that a hand is lifted.
    const REACH_MM: f32 = 70.0;
    let (left, right) = capsules.split_at(capsules.len() / 2);
    // The first end is an elbow.
    let edge =
        |own: &[Capsule], way: f32| own.as_flattened()[1..].iter().map(|end| way * end[0]).fold(f32::MIN, f32::max);
    edge(left, 1.0) + edge(right, -1.0) > -REACH_MM
}

/// The finger whose own bone the capsule at `index` among one hand's is.
pub fn finger_of(index: usize) -> Option<Finger> {
    index.checked_sub(1).filter(|index| index % 4 > 0).map(|index| Finger::ALL[index / 4])
}

/// The sole of each shoe of a figure, as a line with a width.
pub fn of_soles(cast: &Cast, figure: &Figure) -> Vec<Capsule> {
    let posed = |side: Hand| Some(cast.character_of(figure)?.soles[side]?.posed(figure, side));
    Hand::BOTH.into_iter().filter_map(posed).collect()
}

/// The [`BODY_CAPSULES`] capsules of a figure that has a body.
pub fn of_body(figure: &Figure) -> Vec<Capsule> {
    let (skeleton, transforms) = (&figure.skeleton.body, figure.transforms());
    let radii = &skeleton.radii;
    let between = |joints: [Joint; 2], radii_mm: [f32; 2]| -> Capsule {
        [0, 1].map(|end| transforms[joints[end].number()].translation.vector.push(radii_mm[end]).into())
    };
    let [hips, chest, head] =
        [BodyPart::Hips, BodyPart::UpperChest, BodyPart::Head].map(|part| Joint::of(part, Hand::Right));
    let skull = skeleton.skull.map(|end| transforms[head.number()].transform_point(&end.into()).coords);
    let mut capsules = vec![between([hips, chest], radii.trunk_mm), skull.map(|end| end.push(radii.head_mm).into())];
    for side in Hand::BOTH {
        let [shoulder, hip, knee, ankle] = [BodyPart::UpperArm, BodyPart::UpperLeg, BodyPart::LowerLeg, BodyPart::Foot]
            .map(|part| Joint::of(part, side));
        let [elbow, wrist] = [Bone::Forearm, Bone::Hand].map(|bone| Joint::of_hand(side, bone));
        capsules.extend([
            between([shoulder, elbow], radii.upper_arm_mm),
            between([elbow, wrist], radii.forearm_mm),
            between([hip, knee], radii.thigh_mm),
            between([knee, ankle], radii.shin_mm),
        ]);
    }
    debug_assert_eq!(capsules.len(), BODY_CAPSULES);
    capsules
}
