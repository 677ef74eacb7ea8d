//! Where a character's shoes meet the ground, for their shadows.

use crate::body::Figure;
use crate::piano::Hand;
use crate::rig::{BodyPart, Joint, Transform, Vec3};

/// The underside of a shoe, as a line with a width.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sole {
    /// The line's ends: the heel's in the frame of the foot, and the other in that of the toes.
    ends: [Vec3; 2],
    half_width_mm: f32,
}

fn joints(side: Hand) -> [usize; 2] {
    [BodyPart::Foot, BodyPart::Toes].map(|part| Joint::of(part, side).number())
}

impl Sole {
    /// It is `None` for a foot that has no skin. Each joint has its vertices in `skins`, and its frame in `binds`.
    pub(super) fn measure(skins: &[Vec<Vec3>], binds: &[Transform], side: Hand) -> Option<Self> {
        let [foot, toes] = joints(side);
        let skin = || skins[foot].iter().chain(&skins[toes]);
        let points = || skin().map(|&point| binds[foot].inverse_transform_point(&point.into()).coords);
        let (least, greatest) = (points().reduce(|a, b| a.inf(&b))?, points().reduce(|a, b| a.sup(&b))?);
        let half_width_mm = 0.45 * (greatest - least).xz().min();
        let [heel, tip] = [greatest.z - 0.4 * half_width_mm, least.z + half_width_mm]
            .map(|z| Vec3::new(least.x.midpoint(greatest.x), least.y, z));
        let tip = binds[toes].inv_mul(&binds[foot]).transform_point(&tip.into()).coords;
        Some(Self { ends: [heel, tip], half_width_mm })
    }

    /// Its ends in the world, each as x, y, z and half its width.
    pub fn posed(&self, figure: &Figure, side: Hand) -> [[f32; 4]; 2] {
        let (frames, joints) = (figure.transforms(), joints(side));
        [0, 1].map(|end| {
            frames[joints[end]].transform_point(&self.ends[end].into()).coords.push(self.half_width_mm).into()
        })
    }
}
