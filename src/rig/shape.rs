//! The room that a body takes up, which its own arms must keep out of.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use super::math::Vec3;
use crate::piano::PerHand;

/// The trunk and the thighs as solids, and the thickness of the arms. Clothes count.
#[derive(Clone, Debug, PartialEq)]
pub struct BodyShape {
    /// From the hips to the upper chest.
    pub trunk: [Solid; 4],
    pub thighs: PerHand<Solid>,
    /// The radius of an upper arm, and that of a forearm.
    pub upper_arm_mm: f32,
    pub forearm_mm: f32,
}

/// A convex outline: how far it reaches along each of [`Solid::normals`].
pub type Section = [f32; Solid::SIDES];

/// The flesh around one bone, in its joint's frame: a stack of convex sections along Y, with a blunt cone at each end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solid {
    /// The Y of the first section and of the last, which is greater. The others lie evenly between.
    pub span_mm: [f32; 2],
    pub sections: [Section; Self::SECTIONS],
}

impl Solid {
    pub const SIDES: usize = 24;
    pub const SECTIONS: usize = 6;

    /// The directions of a section's sides: the X of each, and the Z of each.
    pub fn normals() -> &'static [Section; 2] {
        static NORMALS: LazyLock<[Section; 2]> = LazyLock::new(|| {
            [f32::cos, f32::sin].map(|part| std::array::from_fn(|side| part(TAU * side as f32 / Solid::SIDES as f32)))
        });
        &NORMALS
    }

    /// One with round sections, which has these radii at its two ends.
    pub fn round(span_mm: [f32; 2], [first_mm, last_mm]: [f32; 2]) -> Self {
        let radius_mm = |index: usize| first_mm + (last_mm - first_mm) * index as f32 / (Self::SECTIONS - 1) as f32;
        Self { span_mm, sections: std::array::from_fn(|index| [radius_mm(index); Self::SIDES]) }
    }

    /// About how far `point` is from the surface. It is negative inside, and never jumps.
    pub fn distance_mm(&self, point: Vec3) -> f32 {
        /// Beyond an end, the sections shrink by this much for each millimetre.
        const TAPER: f32 = 1.5;
        let [first_mm, last_mm] = self.span_mm;
        let y_mm = point.y.clamp(first_mm, last_mm);
        let place = (y_mm - first_mm) / (last_mm - first_mm) * (Self::SECTIONS - 1) as f32;
        let index = (place as usize).min(Self::SECTIONS - 2);
        let share = place - index as f32;
        let ([xs, zs], [below, above]) = (Self::normals(), [&self.sections[index], &self.sections[index + 1]]);
        // Four sides at a time compile to vector instructions.
        let mut outside = [f32::MIN; 4];
        for first in (0..Self::SIDES).step_by(4) {
            for (most, side) in outside.iter_mut().zip(first..) {
                let own = xs[side] * point.x + zs[side] * point.z - below[side] - (above[side] - below[side]) * share;
                *most = if own > *most { own } else { *most };
            }
        }
        outside.into_iter().fold(f32::MIN, f32::max) + TAPER * (point.y - y_mm).abs()
    }
}
