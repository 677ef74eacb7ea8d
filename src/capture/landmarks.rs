//! The landmarks of a face and of a pose within a crop, and the crop that each gives for the next frame.
//!
//! Landmarks have MediaPipe's numbers. Their depth grows away from the camera.

use std::array::from_fn;

use image::RgbImage;

use super::crop::{self, Border, Crop};
use super::detector::Detection;
use super::network::{Network, Specification, sigmoid};
use super::signal::Smoother;
use crate::error::Error;
use crate::piano::{Hand, PerHand};
use crate::rig::{Vec2, Vec3};

pub const FACE_POINTS: usize = 468;
pub const POSE_POINTS: usize = 33;
pub const FACE_MODEL: Specification =
    Specification { packed: figure_models::FACE_LANDMARKS, side: 192, least: 0.0, border: Border::Repeated };
pub const POSE_MODEL: Specification = Specification { packed: figure_models::POSE_LANDMARKS, side: 256, ..FACE_MODEL };

/// The outer corners of the eyes.
pub const OUTER_CORNERS: PerHand<usize> = PerHand([263, 33]);

/// A pose's landmarks on the player's left. The number of each on the right is one more.
#[derive(Clone, Copy)]
pub enum Part {
    Ear = 7,
    Shoulder = 11,
    Elbow = 13,
    Wrist = 15,
    Little = 17,
    Index = 19,
    Hip = 23,
    Knee = 25,
    Ankle = 27,
}

pub const NOSE: usize = 0;
/// The pairs of a pose's landmarks that a picture of it joins.
pub const BONES: [[usize; 2]; 12] = [
    [11, 12],
    [11, 13],
    [13, 15],
    [12, 14],
    [14, 16],
    [11, 23],
    [12, 24],
    [23, 24],
    [23, 25],
    [25, 27],
    [24, 26],
    [26, 28],
];

#[derive(Clone, Copy, Debug)]
pub struct PosePoint {
    pub pixel: Vec2,
    /// From the middle of the hips, along the picture's axes.
    pub metres: Vec3,
    /// The model also places what is hidden or outside the picture.
    pub is_visible: bool,
}

#[derive(Clone, Debug)]
pub struct PoseLandmarks(pub [PosePoint; POSE_POINTS]);

impl PoseLandmarks {
    pub fn point(&self, part: Part, side: Hand) -> &PosePoint {
        &self.0[part as usize + side as usize]
    }

    pub fn shows_both(&self, part: Part) -> bool {
        Hand::BOTH.into_iter().all(|side| self.point(part, side).is_visible)
    }

    pub fn visible_wrists(&self) -> usize {
        Hand::BOTH.into_iter().filter(|&side| self.point(Part::Wrist, side).is_visible).count()
    }

    /// The middle between the two sides' landmarks.
    pub fn middle(&self, part: Part) -> PosePoint {
        let [left, right] = Hand::BOTH.map(|side| self.point(part, side));
        let (pixel, metres) = (left.pixel.lerp(&right.pixel, 0.5), left.metres.lerp(&right.metres, 0.5));
        PosePoint { pixel, metres, is_visible: self.shows_both(part) }
    }
}

const FACE_MARGIN: f32 = 1.5;

pub fn face_crop(Detection { centre, side, points: [right_eye, left_eye] }: Detection) -> Crop {
    Crop::along(centre, FACE_MARGIN * side, left_eye - right_eye)
}

/// Where to look for a pose. It is known by the middle of its hips, and a point above them on the circle that holds it.
#[derive(Clone, Copy)]
pub struct PoseFrame {
    points: [Vec2; 2],
    /// One for each coordinate of each point. A crop that shakes makes the landmarks shake.
    smoothers: [[Smoother<1>; 2]; 2],
}

impl PoseFrame {
    pub fn new(points: [Vec2; 2]) -> Self {
        Self { points, smoothers: [[Smoother::new(0.01, 1.0); 2]; 2] }
    }

    pub fn crop(&self) -> Crop {
        const MARGIN: f32 = 1.25;
        let [hips, top] = self.points;
        let up = top - hips;
        Crop::along(hips, 2.0 * MARGIN * up.norm(), Vec2::new(-up.y, up.x))
    }

    /// Moves towards `points` with MediaPipe's settings, which count each look as a thirtieth of a second.
    fn follow(&mut self, points: [Vec2; 2]) {
        const STEP_S: f32 = 1.0 / 30.0;
        const HZ_PER_SIZE_S: f32 = 10.0;
        let size = 2.0 * (points[1] - points[0]).norm().max(f32::EPSILON);
        self.points = from_fn(|index| {
            Vec2::from_fn(|axis, _| {
                let smoother = &mut self.smoothers[index][axis];
                smoother.speed_per_hz = size / HZ_PER_SIZE_S;
                smoother.follow([points[index][axis]].into(), STEP_S).x
            })
        });
    }
}

/// The face's landmarks in pixels, unless the `crop` shows none.
pub fn face(network: &mut Network, picture: &RgbImage, crop: &Crop) -> Result<Option<(Vec<Vec3>, Crop)>, Error> {
    let [values, presence] = network.run(picture, crop)?;
    let point = |&[x, y, z]: &[f32; 3]| {
        let unit = Vec3::new(x, y, z) / FACE_MODEL.side as f32;
        crop.place(unit.xy()).push(unit.z * crop.side)
    };
    let points: Vec<Vec3> = values.as_chunks().0.iter().map(point).collect();
    let (least, most) = points.iter().fold((points[0], points[0]), |(least, most), it| (least.inf(it), most.sup(it)));
    let eyes = [Hand::Right, Hand::Left].map(|side| points[OUTER_CORNERS[side]].xy());
    let next =
        face_crop(Detection { centre: least.lerp(&most, 0.5).xy(), side: (most - least).xy().max(), points: eyes });
    Ok((presence[0] > 0.0).then_some((points, next)))
}

/// The pose's landmarks, unless the `frame` shows nobody. The frame moves on with them.
pub fn pose(network: &mut Network, picture: &RgbImage, frame: &mut PoseFrame) -> Result<Option<PoseLandmarks>, Error> {
    let crop = frame.crop();
    let [values, presence, heat, metres] = network.run(picture, &crop)?;
    let (values, metres) = (values.as_chunks::<5>().0, metres.as_chunks::<3>().0);
    let pixel = |index: usize| {
        let unit = Vec2::new(values[index][0], values[index][1]) / POSE_MODEL.side as f32;
        crop.place(refined(unit, &heat[index * HEAT_SIDE.pow(2)..]))
    };
    let point = |index: usize| {
        let (pixel, metres) = (pixel(index), Vec3::from(metres[index]));
        let is_visible = values[index][3] > 0.0 && crop::is_inside(picture, pixel);
        PosePoint { pixel, metres: (crop.turn * metres.xy()).push(metres.z), is_visible }
    };
    frame.follow([pixel(POSE_POINTS), pixel(POSE_POINTS + 1)]);
    Ok((presence[0] > 0.5).then(|| PoseLandmarks(from_fn(point))))
}

const HEAT_SIDE: usize = 64;

/// The centre of a landmark's `heat` near `point`, if there is a clear one.
fn refined(point: Vec2, heat: &[f32]) -> Vec2 {
    const RADIUS: usize = 4;
    let cell = point * HEAT_SIDE as f32;
    if cell.min() <= -1.0 || cell.max() >= HEAT_SIDE as f32 {
        return point;
    }
    let near = |at: f32| (at as usize).saturating_sub(RADIUS)..HEAT_SIDE.min(at as usize + RADIUS + 1);
    let cells = near(cell.y).flat_map(|row| near(cell.x).map(move |column| (column, row)));
    let (sum, peak) = cells.fold((Vec3::zeros(), 0.0_f32), |(sum, peak), (column, row)| {
        let weight = sigmoid(heat[row * HEAT_SIDE + column]);
        (sum + Vec3::new(column as f32, row as f32, 1.0) * weight, peak.max(weight))
    });
    if peak >= 0.5 { sum.xy() / sum.z / HEAT_SIDE as f32 } else { point }
}
