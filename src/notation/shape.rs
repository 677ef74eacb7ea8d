//! The few shapes that notation is painted with, and their colours.

use std::sync::Arc;

pub type Point = nalgebra::Vector2<f32>;

/// The colour of the ground, in sRGB.
pub const PAPER: [u8; 3] = [250, 247, 239];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    pub min: Point,
    pub max: Point,
}

impl Bounds {
    pub fn between(a: Point, b: Point) -> Self {
        Self { min: a.inf(&b), max: a.sup(&b) }
    }

    pub fn moved(self, by: Point) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    pub fn scaled(self, scale: f32) -> Self {
        Self { min: self.min * scale, max: self.max * scale }
    }

    pub fn grown(self, by: f32) -> Self {
        Self { min: self.min.add_scalar(-by), max: self.max.add_scalar(by) }
    }

    pub fn middle(self) -> Point {
        (self.min + self.max) / 2.0
    }

    pub fn size(self) -> Point {
        self.max - self.min
    }

    pub fn overlaps(self, other: Self) -> bool {
        (0..2).all(|axis| self.min[axis] < other.max[axis] && other.min[axis] < self.max[axis])
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A code point of the music font, with its origin `at`.
    Glyph {
        character: char,
        at: Point,
        scale: f32,
    },
    Line {
        ends: [Point; 2],
        width: f32,
    },
    /// A convex figure, with its corners clockwise.
    Polygon([Point; 4]),
    /// A tie or a slur: a cubic Bézier curve that is thickest in its middle.
    Curve([Point; 4]),
    /// `at` is the left end of its baseline, and `size` its em.
    Text {
        text: Arc<str>,
        at: Point,
        size: f32,
    },
    /// A box with round corners.
    Frame {
        bounds: Bounds,
        radius: f32,
        is_filled: bool,
    },
}

impl Shape {
    /// The width of a [`Shape::Frame`]'s line.
    pub const FRAME_WIDTH: f32 = 0.16;

    /// The filled box that marks a head or a number from behind.
    pub fn halo(around: Bounds, radius: f32) -> Self {
        const MARGIN: f32 = 0.4;
        Self::Frame { bounds: around.grown(MARGIN), radius, is_filled: true }
    }

    pub fn moved(&self, by: Point) -> Self {
        let mut moved = self.clone();
        match &mut moved {
            Self::Glyph { at, .. } | Self::Text { at, .. } => *at += by,
            Self::Line { ends, .. } => *ends = ends.map(|end| end + by),
            Self::Polygon(points) | Self::Curve(points) => *points = points.map(|point| point + by),
            Self::Frame { bounds, .. } => *bounds = bounds.moved(by),
        }
        moved
    }
}

/// Points along a [`Shape::Curve`], each with the width of the line there.
pub fn curve_points([a, b, c, d]: [Point; 4]) -> impl Iterator<Item = (Point, f32)> {
    const STEPS: usize = 16;
    (0..=STEPS).map(move |step| {
        let t = step as f32 / STEPS as f32;
        let u = 1.0 - t;
        (a * u.powi(3) + b * (3.0 * u * u * t) + c * (3.0 * u * t * t) + d * t.powi(3), 0.07 + 0.6 * u * t)
    })
}

/// What a shape means, which gives its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Print,
    Faint,
    Guess,
    Seen,
    Correction,
    LeftHand,
    RightHand,
    OutOfReach,
    Slip,
    Timing,
    Selection,
    Cursor,
    Loop,
    Paper,
}

impl Ink {
    /// In sRGB, with an alpha that has not been multiplied in.
    pub fn colour(self) -> [u8; 4] {
        match self {
            Self::Print => [22, 22, 26, 255],
            Self::Faint => [112, 110, 108, 255],
            Self::Guess => [31, 95, 168, 255],
            Self::Seen => [20, 115, 60, 255],
            Self::Correction => [179, 38, 30, 255],
            Self::LeftHand => [0, 132, 214, 255],
            Self::RightHand => [232, 126, 0, 255],
            Self::OutOfReach => [255, 200, 40, 170],
            Self::Slip => [222, 26, 40, 255],
            Self::Timing => [150, 60, 200, 255],
            Self::Selection => [60, 190, 110, 150],
            Self::Cursor => [70, 110, 170, 60],
            Self::Loop => [90, 190, 130, 90],
            Self::Paper => [PAPER[0], PAPER[1], PAPER[2], 255],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub shape: Shape,
    pub ink: Ink,
}
