//! Which two keys two fingers of one hand can hold at once. Fingering obeys this table and motion
//! relies on it, so a test checks it against the rig.

use super::hand::{Finger, FingerSet, HandSpan};
use super::key::Spot;

/// The widest distance between key centres, for the default hand: row is the finger nearer the
/// thumb, column the other.
const WIDEST_MM: [[f32; 5]; 5] = [
    [0.0, 143.0, 170.0, 190.0, 213.0],
    [0.0, 0.0, 80.0, 104.0, 134.0],
    [0.0, 0.0, 0.0, 58.0, 97.0],
    [0.0, 0.0, 0.0, 0.0, 72.0],
    [0.0; 5],
];
/// How far beyond a finger that stays down the thumb can pass. It does not pass the little finger.
const PASS_MM: [f32; 5] = [0.0, 76.0, 72.0, 50.0, 0.0];
/// Fingers aim at the near edges of two far keys, which gains this much whatever the hand's size.
const EDGES_MM: f32 = 14.0;

/// How two fingers lie on two keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// In their natural order, and within reach.
    Easy,
    /// The thumb lies across two neighbouring keys.
    Shared,
    /// The thumb is under the other finger: possible one after the other, but not in a chord.
    Passing,
    /// In a possible order, but too far apart.
    TooWide,
    /// One finger on two keys.
    SameFinger,
    /// Out of order in a way that no pass of the thumb explains.
    Crossed,
}

/// How far the fingers of a hand of one size can stretch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reach {
    scale: f32,
    missing: FingerSet,
}

impl Reach {
    pub fn new(span: HandSpan) -> Self {
        Self { scale: span.scale(), missing: FingerSet::default() }
    }

    /// The same hand, without the `missing` fingers.
    pub fn without(self, missing: FingerSet) -> Self {
        Self { missing, ..self }
    }

    /// This hand's size as a multiple of the default hand's.
    pub fn scale(self) -> f32 {
        self.scale
    }

    pub fn has(self, finger: Finger) -> bool {
        !self.missing.contains(finger)
    }

    /// The least and greatest distance from `a`'s key outward to `b`'s.
    pub fn range_mm(self, a: Finger, b: Finger) -> (f32, f32) {
        if a == b {
            return (0.0, 0.0);
        }
        let inner = a.min(b).index();
        let outer = a.max(b).index();
        let widest = (WIDEST_MM[inner][outer] - EDGES_MM) * self.scale + EDGES_MM;
        let pass = if inner == 0 { PASS_MM[outer] * self.scale } else { 0.0 };
        if a < b { (-pass, widest) } else { (-widest, pass) }
    }

    /// The greatest distance from the thumb's key to the little finger's.
    pub fn widest_mm(self) -> f32 {
        self.range_mm(Finger::Thumb, Finger::Little).1
    }

    /// How far the hand must travel between these two touches; 0 if it can hold both.
    pub fn excess_mm(self, a: (Finger, Spot), b: (Finger, Spot)) -> f32 {
        let (min_mm, max_mm) = self.range_mm(a.0, b.0);
        let distance = b.1.x_mm() - a.1.x_mm();
        (min_mm - distance).max(distance - max_mm).max(0.0)
    }

    #[inline]
    pub fn fit(self, a: (Finger, Spot), b: (Finger, Spot)) -> Fit {
        let ((inner, inner_spot), (outer, outer_spot)) = if a.0 <= b.0 { (a, b) } else { (b, a) };
        if inner == outer {
            let shared = inner == Finger::Thumb && inner_spot.is_beside(outer_spot);
            return if shared { Fit::Shared } else { Fit::SameFinger };
        }
        let in_order = inner_spot < outer_spot;
        if !in_order && (inner != Finger::Thumb || outer == Finger::Little) {
            Fit::Crossed
        } else if self.excess_mm(a, b) > 0.0 {
            Fit::TooWide
        } else if in_order {
            Fit::Easy
        } else {
            Fit::Passing
        }
    }
}
