//! The hand's measurements and joint limits, at the size of the mesh. [`scale`] sizes it to a player.
//!
//! The wrist's frame has x towards the little finger, y along the middle finger's metacarpal and z
//! out of the back of the hand. Each bone lies along its own y, and bends towards its own -z.

use super::Vec3;
use crate::piano::{Finger, HandSpan};

/// From thumb tip to little fingertip when this hand is stretched. Its joints' limits allow 2% more,
/// so that a full stretch is not solved against them. A test measures it.
pub const SPAN_MM: f32 = 208.0;
pub const FOREARM_MM: f32 = 238.0;

pub fn scale(span: HandSpan) -> f32 {
    span.mm() / SPAN_MM
}

pub struct DigitAnatomy {
    /// The knuckle, or the thumb's base, in the wrist's frame.
    pub base: Vec3,
    pub lengths_mm: [f32; 2],
    /// The point that touches a key, in the last bone's frame.
    pub pad: Vec3,
    /// The least and greatest spread, bend and curl, in radians.
    pub limits: [[f32; 2]; 3],
    /// The two outer joints' flexion for each radian of curl: one tendon bends them both.
    pub coupling: [f32; 2],
    /// The first bone's twist about itself with no spread, and its change with the spread. The thumb
    /// lies on its side, and turns further as it passes under the palm.
    pub twist: [f32; 2],
}

const fn degrees(least: f32, most: f32) -> [f32; 2] {
    [least.to_radians(), most.to_radians()]
}

const fn finger(base: [f32; 3], lengths_mm: [f32; 2], pad: [f32; 2], spread: [f32; 2]) -> DigitAnatomy {
    DigitAnatomy {
        base: Vec3::new(base[0], base[1], base[2]),
        lengths_mm,
        pad: Vec3::new(0.0, pad[0], pad[1]),
        limits: [degrees(spread[0], spread[1]), degrees(-25.0, 80.0), degrees(4.0, 95.0)],
        coupling: [1.0, 0.55],
        twist: [0.0, 0.0],
    }
}

static DIGITS: [DigitAnatomy; 5] = [
    DigitAnatomy {
        base: Vec3::new(-19.0, 21.0, -8.0),
        lengths_mm: [41.0, 35.5],
        pad: Vec3::new(-6.0, 25.0, -3.0),
        limits: [degrees(-76.0, 16.0), degrees(-16.0, 62.0), degrees(7.0, 62.0)],
        coupling: [0.8, 1.0],
        twist: [-68_f32.to_radians(), -0.22],
    },
    finger([-22.0, 89.0, -5.0], [39.5, 23.0], [24.5, -4.3], [-32.0, 20.0]),
    finger([-1.0, 91.0, -1.0], [43.5, 26.5], [23.8, -4.3], [-24.0, 24.0]),
    finger([19.0, 84.0, -2.0], [40.5, 24.5], [24.5, -4.3], [-18.0, 30.0]),
    finger([34.0, 76.0, -5.0], [34.0, 18.5], [18.7, -3.6], [-14.0, 44.0]),
];

pub fn digit(finger: Finger) -> &'static DigitAnatomy {
    &DIGITS[finger.index()]
}

/// The least and greatest yaw, pitch and roll of the hand against the keyboard, in radians.
pub const TURN_LIMITS: [[f32; 2]; 3] = [degrees(-48.0, 48.0), degrees(-25.0, 30.0), degrees(-25.0, 30.0)];
/// How far the wrist bends towards the thumb and towards the little finger, in radians.
pub const DEVIATION_LIMITS: [f32; 2] = degrees(-18.0, 30.0);
