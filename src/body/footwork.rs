//! Where a figure's feet stand, and the moves that change that.

use nalgebra::Rotation2;

use super::room::Place;
use crate::piano::{Hand, PerHand, size};
use crate::rig::{BodyPart, Rotation, Skeleton, Vec2, Vec3};

/// A figure can sit down from this far off the spot where it stood up.
pub const MAX_SITTING_MM: f32 = 250.0;
/// From an ankle to the ball of its foot, and half the stance of a dancer. They are the same for all, so that a pair keeps
/// together whoever dances.
const BALL_MM: f32 = 125.0;
const DANCING_HALF_STANCE_MM: f32 = 72.0;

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

    /// The point on which a foot here pivots.
    pub fn ball(self) -> Vec2 {
        self.at + self.forward() * BALL_MM
    }

    /// The same after a turn to the right about `centre`.
    pub fn around(self, centre: Vec2, radians: f32) -> Self {
        Self { at: centre + Rotation2::new(radians) * (self.at - centre), heading: self.heading + radians }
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
    /// A dance begins this far from the middle of the keys' front edge. No note interrupts it.
    Place(Stride),
    Stand,
    Sit,
    /// One foot goes this far from its place beside the other, which stays planted.
    Step(Hand, Stride),
    /// The figure turns on the ball of one foot by these degrees to the right, and the other foot comes beside it.
    Pivot(Hand, f32),
    /// One foot takes the step that brings the figure round its partner by these degrees. Only a whole gesture knows where
    /// that is, and gives each figure a `Step` for it.
    Turn(Hand, f32),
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

    /// Where the figure would stand if one foot came beside the other.
    pub fn closed(&self, moving: Hand) -> Footprint {
        self.feet[moving.other()].aside(moving.outward() * self.half_stance_mm)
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
            Some(Footwork::Place(stride)) => {
                let keys = Footprint { at: Vec2::x() * size::MIRROR_MM, heading: 0.0 };
                Self { is_standing: true, half_stance_mm: DANCING_HALF_STANCE_MM, ..self }.around(keys.after(stride))
            }
            Some(Footwork::Pivot(side, degrees)) if self.is_standing => {
                self.around(self.closed(side.other()).around(self.feet[side].ball(), degrees.to_radians()))
            }
            Some(Footwork::Stand) if !self.is_standing => Self { is_standing: true, ..self.around(self.spot) },
            Some(Footwork::Sit) if self.can_sit() => Self { is_standing: false, ..self },
            Some(Footwork::Step(side, stride)) if self.is_standing => {
                let mut feet = self.feet;
                feet[side] = self.closed(side).after(stride).aside(side.outward() * self.half_stance_mm);
                Self { feet, ..self }
            }
            _ => self,
        }
    }
}
