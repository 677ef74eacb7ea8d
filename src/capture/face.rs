//! The head's pose and the weights of a face, from its landmarks.

use image::{Pixel, RgbImage};
use nalgebra::{Matrix3, Rotation3};

use super::landmarks::OUTER_CORNERS;
use super::signal::{Range, Scale};
use crate::body::{Expression, Face};
use crate::motion::ease;
use crate::piano::{Hand, PerHand};
use crate::rig::{Rotation, Vec2, Vec3};

/// Landmarks that no expression moves, and their places in centimetres on a head that faces the camera: to its right, up
/// and behind. They are on the forehead, the nose, the eyes' corners and the temples.
const SKULL: [(usize, [f32; 3]); 11] = [
    (10, [0.0, 8.3, -4.5]),
    (168, [0.0, 3.3, -5.2]),
    (1, [0.0, -1.1, -7.5]),
    (33, [4.4, 2.7, -3.2]),
    (263, [-4.4, 2.7, -3.2]),
    (133, [1.9, 2.6, -3.8]),
    (362, [-1.9, 2.6, -3.8]),
    (127, [7.7, 2.4, 2.0]),
    (356, [-7.7, 2.4, 2.0]),
    (234, [7.7, 0.7, 2.4]),
    (454, [-7.7, 0.7, 2.4]),
];
const INNER_CORNERS: PerHand<usize> = PerHand([362, 133]);
const LIDS: PerHand<[usize; 2]> = PerHand([[386, 374], [159, 145]]);
const BROWS: PerHand<usize> = PerHand([334, 105]);
const LIPS: [usize; 2] = [13, 14];
const MOUTH_CORNERS: [usize; 2] = [61, 291];

/// These are measured in the distance between the eyes' outer corners. Lips rest closed, and a smile lasts longer than a pout.
const JAW: Scale = Scale { noise: 0.02, least_width: 0.2, drift_s: [0.3, 120.0], rests: [0.0, 0.07], is_quick: true };
const SMILE: Scale =
    Scale { noise: 0.03, least_width: 0.13, drift_s: [8.0, 60.0], rests: [0.45, 0.64], is_quick: false };
const BROW: Scale =
    Scale { noise: 0.02, least_width: 0.05, drift_s: [15.0; 2], rests: Scale::ANY_REST, is_quick: false };
/// These are measured in an eye's width.
const LID: Scale =
    Scale { noise: 0.05, least_width: 0.09, drift_s: [20.0, 5.0], rests: Scale::ANY_REST, is_quick: true };
const PUPIL_UP: Scale = Scale { noise: 0.025, least_width: 0.12, ..BROW };
const PUPIL_ASIDE: Scale = Scale { rests: [-0.02, 0.02], ..PUPIL_UP };

/// A direction along the picture's axes, along those of a figure that faces the camera.
pub fn facing(direction: Vec3) -> Vec3 {
    Vec3::new(-direction.x, -direction.y, direction.z)
}

/// The rotation that best takes a head which faces the camera to these landmarks.
pub fn head_rotation(points: &[Vec3]) -> Rotation {
    let middle = SKULL.iter().map(|&(index, _)| points[index]).sum::<Vec3>() / SKULL.len() as f32;
    let pairs = SKULL.iter().map(|&(index, usual)| facing(points[index] - middle) * Vec3::from(usual).transpose());
    let covariance: Matrix3<f32> = pairs.sum();
    Rotation3::from_matrix_eps(&covariance.normalize(), 1e-5, 100, Rotation3::identity()).into()
}

/// The ranges of one person's face.
pub struct FaceReader {
    /// Those of the jaw, the smile, the brows, the left and the right lid, and the pupils sideways and upward.
    ranges: [Range; 7],
}

impl Default for FaceReader {
    fn default() -> Self {
        Self { ranges: [JAW, SMILE, BROW, LID, LID, PUPIL_ASIDE, PUPIL_UP].map(Range::new) }
    }
}

impl FaceReader {
    /// Makes the latest face the neutral one.
    pub fn set_neutral(&mut self) {
        self.ranges.iter_mut().for_each(Range::pin);
    }

    /// The weights of the face at `points` of the `picture`, whose `head` is so turned from the camera.
    pub fn read(&mut self, picture: &RgbImage, points: &[Vec3], head: Rotation, step_s: f32) -> Face {
        /// Between these angles from the camera the landmarks stop telling the truth.
        const AVERTED_DEGREES: [f32; 2] = [30.0, 50.0];
        /// Lids that differ by less than the first blink together, and from the second on they wink.
        const WINK: [f32; 2] = [0.3, 0.6];
        let distance = |[a, b]: [usize; 2]| (points[a] - points[b]).norm();
        let size = distance(OUTER_CORNERS.0);
        let corners = |side: Hand| [OUTER_CORNERS[side], INNER_CORNERS[side]];
        let brow =
            |side: Hand| (points[BROWS[side]] - points[corners(side)[0]].lerp(&points[corners(side)[1]], 0.5)).norm();
        let [left_lid, right_lid] = Hand::BOTH.map(|side| distance(LIDS[side]) / distance(corners(side)));
        let pupils = Hand::BOTH
            .map(|side| pupil(picture, corners(side).map(|it| points[it].xy()), LIDS[side].map(|it| points[it].xy())));
        let [left, right] = pupils;
        let measures = [
            distance(LIPS) / size,
            distance(MOUTH_CORNERS) / size,
            Hand::BOTH.map(brow).iter().sum::<f32>() / 2.0 / size,
            left_lid,
            right_lid,
            (left.x - right.x) / 2.0,
            (left.y + right.y) / 2.0,
        ];
        let trust = ease(AVERTED_DEGREES[1], AVERTED_DEGREES[0], (head * Vec3::z()).angle(&Vec3::z()).to_degrees());
        let [jaw, smile, brows, left_lid, right_lid, rightward, upward] =
            std::array::from_fn(
                |at| if trust > 0.0 { trust * self.ranges[at].follow(measures[at], step_s) } else { 0.0 },
            );
        let [left_shut, right_shut] = [left_lid, right_lid].map(|lid| (-lid).max(0.0));
        let wink = (left_shut - right_shut) * ease(WINK[0], WINK[1], (left_shut - right_shut).abs());
        let blink = (left_shut + right_shut - wink.abs()) / 2.0;
        let (jaw, pout, sight) = (jaw.max(0.0), (-smile).max(0.0), 1.0 - left_shut.max(right_shut));
        Face::of([
            (Expression::A, jaw * (1.0 - pout)),
            (Expression::O, jaw * pout),
            (Expression::U, 0.7 * (1.0 - jaw) * pout),
            (Expression::Joy, smile),
            (Expression::Surprised, brows),
            (Expression::Anger, -0.6 * brows),
            (Expression::Blink, blink),
            (Expression::BlinkLeft, wink),
            (Expression::BlinkRight, -wink),
            (Expression::LookRight, sight * rightward),
            (Expression::LookLeft, -sight * rightward),
            (Expression::LookUp, sight * upward),
            (Expression::LookDown, -sight * upward),
        ])
    }
}

/// The middle of what is dark between an eye's lids, in the eye's widths from its centre: towards the nose, and up.
fn pupil(picture: &RgbImage, [outer, inner]: [Vec2; 2], [upper, lower]: [Vec2; 2]) -> Vec2 {
    const COLUMNS: i8 = 8;
    const ROWS: i8 = 2;
    let (centre, across) = (outer.lerp(&inner, 0.5), inner - outer);
    let sample = |(column, row): (i8, i8)| {
        let inward = 0.4 * f32::from(column) / f32::from(COLUMNS);
        let between = lower.lerp(&upper, 0.5 + 0.3 * f32::from(row) / f32::from(ROWS)) - centre;
        let offset = across * inward + between * (1.0 - 4.0 * inward * inward);
        let pixel = picture.get_pixel_checked((centre.x + offset.x) as u32, (centre.y + offset.y) as u32)?;
        let place = Vec2::new(offset.dot(&across), -offset.perp(&across) * across.perp(&(upper - lower)).signum());
        Some((place / across.norm_squared(), f32::from(pixel.to_luma()[0])))
    };
    let grid = (-COLUMNS..=COLUMNS).flat_map(|column| (-ROWS..=ROWS).map(move |row| (column, row)));
    let samples: Vec<(Vec2, f32)> = grid.filter_map(sample).collect();
    let mean = samples.iter().map(|it| it.1).sum::<f32>() / samples.len() as f32;
    let sum: Vec3 = samples.iter().map(|(place, light)| place.push(1.0) * (mean - light).max(0.0).powi(2)).sum();
    if sum.z > 0.0 { sum.xy() / sum.z } else { Vec2::zeros() }
}
