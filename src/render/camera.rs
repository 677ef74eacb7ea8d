//! Where the scene is seen from.

use nalgebra::{Matrix4, Point3};

use super::look::Standpoint;
use crate::piano::{Hand, Key, size};
use crate::rig::{Vec2, Vec3};

/// How far a camera sees, which is across the whole stage.
const FAR_MM: f32 = 16_000.0;

/// What a camera must show, and where in the picture.
pub struct Subject {
    pub points: Vec<Vec3>,
    /// The top left and the bottom right of the room that they get, as shares of the picture.
    pub area: [Vec2; 2],
    /// The share of any spare width that goes to their left, and that of any spare height that goes above them.
    pub spare_before: Vec2,
    /// Below 1, they take only this share of the room.
    pub fill: f32,
    /// How far away the camera stands, unless that is too near to see them all.
    pub distance_mm: f32,
}

/// Where a point of the world appears.
#[derive(Clone, Copy, Debug)]
pub struct Projection {
    /// Its position in pixels from the picture's top left.
    pub pixel: Vec2,
    /// The pixels that a millimetre takes at its distance.
    pub px_per_mm: f32,
}

/// A perspective camera for a picture of one size.
#[derive(Clone, Copy)]
pub struct Camera {
    /// Its position in the world.
    pub eye: Vec3,
    /// From the world to clip space.
    pub matrix: Matrix4<f32>,
    /// Whether it sees the world in a mirror, which turns each face round.
    pub is_mirrored: bool,
    size: Vec2,
    /// Pixels for a millimetre at a distance of one.
    pub(super) focal_px: f32,
}

impl Camera {
    /// Looks at `subject` from a yaw and a pitch in degrees, with the lens that fits it into the picture.
    /// The lens is shifted and not tilted, so that the hands keep their perspective.
    pub(super) fn fitting(subject: &Subject, angles: [f32; 2], size: Vec2) -> Self {
        let [yaw, pitch] = angles.map(f32::to_radians);
        let back = Vec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos());
        let points = || subject.points.iter().copied();
        let corner = |pick: fn(&Vec3, &Vec3) -> Vec3| points().reduce(|a, b| pick(&a, &b)).unwrap_or_default();
        let target = corner(Vec3::inf).lerp(&corner(Vec3::sup), 0.5);
        let nearest_mm = points().map(|point| (point - target).dot(&back)).fold(0.0, f32::max);
        let distance_mm = subject.distance_mm.max(1.5 * nearest_mm + 150.0);
        let eye = target + back * distance_mm;
        let view = Matrix4::look_at_rh(&eye.into(), &target.into(), &Vec3::y());

        let seen = points().map(|point| view.transform_point(&point.into())).map(|it| Vec2::new(it.x, -it.y) / -it.z);
        let (low, high) = seen.fold((Vec2::zeros(), Vec2::zeros()), |(low, high), it| (low.inf(&it), high.sup(&it)));
        let [from, to] = subject.area.map(|corner| corner.component_mul(&size));
        let focal_px = subject.fill * (to - from).component_div(&(high - low)).min();
        let spare = to - from - (high - low) * focal_px;
        let axis_px = from + spare.component_mul(&subject.spare_before) - low * focal_px;
        Self::new(eye, view, focal_px, axis_px, 0.1 * distance_mm, size)
    }

    pub(super) fn standing_at(standpoint: Standpoint, size: Vec2) -> Self {
        /// A wide lens shows where one is walking.
        const HALF_FIELD: f32 = 22_f32.to_radians();
        let eye = Vec3::from(standpoint.eye_mm);
        let view = Matrix4::look_at_rh(&eye.into(), &(eye + 1000.0 * standpoint.forward()).into(), &Vec3::y());
        Self::new(eye, view, size.min() / 2.0 / HALF_FIELD.tan(), size / 2.0, 40.0, size)
    }

    /// `axis_px` is the pixel that it looks straight at.
    fn new(eye: Vec3, view: Matrix4<f32>, focal_px: f32, axis_px: Vec2, near_mm: f32, size: Vec2) -> Self {
        let field = 2.0 * (size.y / 2.0 / focal_px).atan();
        let projection = Matrix4::new_perspective(size.x / size.y, field, near_mm, 10.0 * near_mm + FAR_MM);
        let shift = 2.0 * axis_px.component_div(&size) - Vec2::repeat(1.0);
        let matrix = Matrix4::new_translation(&Vec3::new(shift.x, -shift.y, 0.0)) * projection * view;
        Self { eye, matrix, is_mirrored: false, size, focal_px }
    }

    /// What it sees in a mirror through `point` that faces along the unit vector `normal`.
    pub(super) fn mirrored(&self, point: Vec3, normal: Vec3) -> Self {
        let flip = (nalgebra::Matrix3::identity() - 2.0 * normal * normal.transpose()).to_homogeneous();
        let mirror = Matrix4::new_translation(&point) * flip * Matrix4::new_translation(&-point);
        let eye = mirror.transform_point(&self.eye.into()).coords;
        Self { eye, matrix: self.matrix * mirror, is_mirrored: true, ..*self }
    }

    /// Where a point appears. It is `None` for a point behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Projection> {
        let clip = self.matrix * point.push(1.0);
        let unit = Vec2::new(1.0 + clip.x / clip.w, 1.0 - clip.y / clip.w) / 2.0;
        (clip.w > 1.0).then(|| Projection { pixel: unit.component_mul(&self.size), px_per_mm: self.focal_px / clip.w })
    }

    /// The direction from the eye through a pixel.
    pub fn ray(&self, pixel: Vec2) -> Option<Vec3> {
        let unit = pixel.component_div(&self.size) * 2.0;
        let point = self.matrix.try_inverse()?.transform_point(&Point3::new(unit.x - 1.0, 1.0 - unit.y, 0.5));
        (point.coords - self.eye).try_normalize(1e-6)
    }

    /// The key under a pixel.
    pub fn key_at(&self, pixel: Vec2) -> Option<Key> {
        let ray = self.ray(pixel).filter(|ray| ray.y < 0.0)?;
        let is_hit = |key: &Key| {
            let point = self.eye + ray * (key.spot(Hand::Right).top_mm() - self.eye.y) / ray.y;
            let (width, front) =
                if key.is_black() { (size::BLACK_WIDTH_MM, size::HEAD_MM) } else { (size::WHITE_PITCH_MM, 0.0) };
            (point.x - key.centre_mm()).abs() <= width / 2.0 && (front..=size::LENGTH_MM).contains(&-point.z)
        };
        Key::all().filter(is_hit).max_by_key(|key| key.is_black())
    }
}
