//! The hands as a few tapered capsules, which is all that soft shadows need.

use crate::engine::Frame;
use crate::piano::{Finger, Hand, PerHand};
use crate::rig::{Bone, Skeleton, Vec3, world};

/// The forearm, and for each digit the bone that leads to it and its own three.
const PER_HAND: usize = 21;

/// Both ends of each capsule, in the world: x, y, z and radius.
pub struct Capsules(pub Vec<[[f32; 4]; 2]>);

impl Capsules {
    pub fn new(frame: &Frame, skeletons: &PerHand<Skeleton>) -> Self {
        /// At each digit's three joints and its tip.
        const RADII_MM: [[f32; 4]; 5] = [
            [15.0, 12.0, 9.5, 7.5],
            [12.5, 9.0, 7.8, 6.5],
            [12.5, 9.2, 7.8, 6.5],
            [12.0, 8.6, 7.5, 6.3],
            [11.5, 7.4, 6.4, 5.3],
        ];
        let mut capsules = Vec::with_capacity(2 * PER_HAND);
        for hand in Hand::BOTH {
            let (skeleton, scale) = (&skeletons[hand], frame.hands[hand].scale);
            let end = |point: Vec3, radius_mm: f32| world::point(hand, point).push(radius_mm * scale).into();
            let below = |bone: Bone, offset: Vec3| {
                skeleton.bones[bone.index()].transform_point(&(offset * scale).into()).coords
            };
            capsules.push([end(skeleton.joint(Bone::Forearm), 38.0), end(skeleton.joint(Bone::Hand), 20.0)]);
            for finger in Finger::ALL {
                let radii = RADII_MM[finger.index()];
                let mut chain = skeleton.chain(finger);
                chain[3] = chain[2].lerp(&chain[3], 0.75);
                chain[0] = below(Bone::Hand, Bone::Phalanx(finger, 0).offset() - Vec3::z() * 3.0);
                let root = below(Bone::Hand, Vec3::new(0.35 * Bone::Phalanx(finger, 0).offset().x, 10.0, -4.0));
                capsules.push([end(root, 16.0), end(chain[0], radii[0])]);
                capsules
                    .extend((0..3).map(|rank| [end(chain[rank], radii[rank]), end(chain[rank + 1], radii[rank + 1])]));
            }
        }
        Self(capsules)
    }
}
