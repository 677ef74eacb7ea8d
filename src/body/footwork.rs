//! Where a figure's feet stand, and the moves that change that.

use super::room::Place;
use crate::piano::{Hand, PerHand};
use crate::rig::{BodyPart, Rotation, Skeleton, Vec2, Vec3};

/// A figure can sit down from this far off the spot where it stood up.
pub const MAX_SITTING_MM: f32 = 250.0;

/// A place on the floor, as the world's X and Z, and a heading in radians to the right of the piano's direction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Footprint {
    pub at: Vec2,
    pub heading: f32,
}

/// A way along the floor as somebody on it sees it, and a turn to the right at its end.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stride {
    pub forward_mm: f32,
    pub right_mm: f32,
    pub degrees: f32,
}

impl Footprint {
    pub fn forward(self) -> Vec2 {
        Vec2::new(self.heading.sin(), -self.heading.cos())
    }

    pub fn right(self) -> Vec2 {
        Vec2::new(self.heading.cos(), self.heading.sin())
    }

    pub fn rotation(self) -> Rotation {
        Rotation::from_scaled_axis(-Vec3::y() * self.heading)
    }

    /// The same, so far to its right.
    pub fn aside(self, right_mm: f32) -> Self {
        Self { at: self.at + self.right() * right_mm, ..self }
    }

    pub fn after(self, stride: Stride) -> Self {
        let at = self.at + self.forward() * stride.forward_mm + self.right() * stride.right_mm;
        Self { at, heading: self.heading + stride.degrees.to_radians() }
    }

    /// The inverse of [`Self::after`].
    pub fn stride_to(self, other: Self) -> Stride {
        let [forward_mm, right_mm] = [self.forward(), self.right()].map(|way| way.dot(&(other.at - self.at)));
        Stride { forward_mm, right_mm, degrees: (other.heading - self.heading).to_degrees() }
    }

    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self { at: self.at.lerp(&other.at, share), heading: self.heading + (other.heading - self.heading) * share }
    }
}

/// What the legs do during one step of a gesture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Footwork {
    /// The figure begins on its feet, this far from where it would stand up.
    Start(Stride),
    Stand,
    Sit,
    /// One foot goes this far from its place beside the other, which stays planted.
    Step(Hand, Stride),
}

/// The place of both feet between two steps of a gesture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footing {
    pub feet: PerHand<Footprint>,
    pub is_standing: bool,
    /// Where the figure stands up and sits down.
    pub spot: Footprint,
    /// Half the distance between two feet that stand side by side.
    pub half_stance_mm: f32,
}

impl Footing {
    pub fn seated(skeleton: &Skeleton, place: Place) -> Self {
        let spot = Footprint { at: place.standing_spot(&skeleton.seat), heading: 0.0 };
        let half_stance_mm = 0.85 * skeleton.body.offset(BodyPart::UpperLeg, Hand::Right).x;
        Self { feet: PerHand::default(), is_standing: false, spot, half_stance_mm }.around(spot)
    }

    fn around(self, middle: Footprint) -> Self {
        Self { feet: PerHand::from_fn(|side| middle.aside(side.outward() * self.half_stance_mm)), ..self }
    }

    pub fn middle(&self) -> Footprint {
        self.feet[Hand::Left].lerp(self.feet[Hand::Right], 0.5)
    }

    /// Whether it stands at the bench, and faces the piano.
    pub fn can_sit(&self) -> bool {
        (self.middle().at - self.spot.at).norm() <= MAX_SITTING_MM && self.middle().heading.cos() > 0.8
    }

    /// The footing after `footwork`. What cannot be done, such as a step while seated, changes nothing.
    pub fn after(self, footwork: Option<Footwork>) -> Self {
        match footwork {
            Some(Footwork::Start(stride)) => Self { is_standing: true, ..self.around(self.spot.after(stride)) },
            Some(Footwork::Stand) if !self.is_standing => Self { is_standing: true, ..self.around(self.spot) },
            Some(Footwork::Sit) if self.can_sit() => Self { is_standing: false, ..self },
            Some(Footwork::Step(side, stride)) if self.is_standing => {
                let mut feet = self.feet;
                let middle = feet[side.other()].aside(side.outward() * self.half_stance_mm).after(stride);
                feet[side] = middle.aside(side.outward() * self.half_stance_mm);
                Self { feet, ..self }
            }
            _ => self,
        }
    }
}
