//! Where the scene is seen from.

use nalgebra::{Matrix4, Point3};

use super::look::Look;
use super::standpoint::Standpoint;
use crate::body::room::FLOOR_MM;
use crate::engine::Focus;
use crate::piano::{Hand, Key, size};
use crate::rig::{Vec2, Vec3};

/// Half the field of view across the picture's shorter side. A long lens keeps the hands undistorted.
const HALF_FIELD: f32 = 13_f32.to_radians();

/// Where in the picture the keyboard lies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    Centred,
    /// In the lower part, which leaves room for falling notes.
    Low,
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
pub struct Camera {
    /// Its position in the world.
    pub eye: Vec3,
    /// From the world to clip space.
    pub matrix: Matrix4<f32>,
    size: Vec2,
    /// Pixels for a millimetre at a distance of one.
    focal_px: f32,
}

impl Camera {
    /// A camera that fits the keyboard from `left` to `right` into a picture of `size` pixels.
    pub(super) fn of_keys(look: &Look, [left, right]: [f32; 2], framing: Framing, size: [f32; 2]) -> Self {
        // It sees the labels behind the keys and the wrists, from end to end.
        let yaw = look.angles()[0].to_radians();
        let target = Vec3::new((left + right) / 2.0, 22.0, -18.0 + 30.0 * yaw.sin().abs());
        let corners = [left, right].map(|x| [Vec3::new(x, 35.0, -178.0), Vec3::new(x, 45.0, 135.0)]);
        Self::fitting(look, target, corners.as_flattened(), framing, size)
    }

    /// A camera that sees the figures from the feet up to `top_mm`, and follows them when they rise. If the user has
    /// walked it somewhere, it stands there.
    pub(super) fn of_room(look: &Look, focus: &Focus, top_mm: f32, is_duet: bool, size: [f32; 2]) -> Self {
        /// The camera stays behind when a figure goes further than this into the wings.
        const MAX_FOLLOWED_Z_MM: f32 = 600.0;
        const RISE_MM: f32 = 470.0;
        if let Some(standpoint) = look.standpoint {
            return Self::standing_at(standpoint.limited(), size.into());
        }
        let top_mm = top_mm + RISE_MM * focus.risen + 40.0;
        // Zooming in closes on the hands and the face.
        let seated = Vec3::new(size::MIRROR_MM, top_mm / 2.0 + 30.0, 230.0);
        let whole = Vec3::new(size::MIRROR_MM, top_mm.midpoint(FLOOR_MM) - 40.0, -120.0);
        let standing = Vec3::new(focus.figures.x, whole.y + 30.0, focus.figures.y.min(MAX_FOLLOWED_Z_MM));
        let whole = whole.lerp(&standing, focus.risen);
        let near = seated.lerp(&(standing + Vec3::y() * 450.0), focus.risen);
        let target = near.lerp(&whole, look.orbit.zoom.max(1.0).powi(-2));
        let half_mm = if is_duet { 640.0 + 200.0 * focus.risen } else { 400.0 };
        let corners = [-half_mm, half_mm].map(|x| {
            [(top_mm, 520.0), (FLOOR_MM, -150.0), (FLOOR_MM, 620.0)]
                .map(|(y, z)| Vec3::new(whole.x + x, y, whole.z + z))
        });
        Self::fitting(look, target, corners.as_flattened(), Framing::Centred, size)
    }

    fn standing_at(standpoint: Standpoint, size: Vec2) -> Self {
        /// A wider lens shows where one is walking.
        const WALKING_HALF_FIELD: f32 = 22_f32.to_radians();
        let eye = Vec3::from(standpoint.eye_mm);
        let size = size.map(|side| side.max(1.0));
        let focal_px = size.min() / 2.0 / WALKING_HALF_FIELD.tan();
        let projection =
            Matrix4::new_perspective(size.x / size.y, 2.0 * (size.y / 2.0 / focal_px).atan(), 40.0, 16_000.0);
        let view = Matrix4::look_at_rh(&eye.into(), &(eye + 1000.0 * standpoint.forward()).into(), &Vec3::y());
        Self { eye, matrix: projection * view, size, focal_px }
    }

    /// Looks at `target` from the view's direction, and from as far away as it takes to see all `corners`.
    fn fitting(look: &Look, target: Vec3, corners: &[Vec3], framing: Framing, size: [f32; 2]) -> Self {
        /// The share of the height that holds the keys and the hands when they are framed low.
        const LOWER_SHARE: f32 = 0.6;
        let orbit = look.orbit.limited(look.view);
        let [yaw, pitch] = look.angles().map(f32::to_radians);
        let back = Vec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos());
        let view = |eye: Vec3| Matrix4::look_at_rh(&eye.into(), &target.into(), &Vec3::y());

        let size = Vec2::from(size).map(|side| side.max(1.0));
        let focal_px = size.min() / 2.0 / HALF_FIELD.tan();
        let room = Vec2::new(size.x, size.y * if framing == Framing::Low { LOWER_SHARE } else { 1.0 });
        let needed = corners.iter().map(|&corner| {
            let seen = view(target + back).transform_point(&corner.into());
            (seen.x.abs() / room.x).max(seen.y.abs() / room.y) * 2.0 * focal_px + seen.z
        });
        let distance = needed.fold(300.0, f32::max) / orbit.zoom;
        let eye = target + back * distance;
        let field = 2.0 * (size.y / 2.0 / focal_px).atan();
        let projection = Matrix4::new_perspective(size.x / size.y, field, 0.1 * distance, distance + 9000.0);
        // The lens is shifted and not tilted, so that the hands keep their perspective.
        let keys_share = (2.0 * 150.0 * focal_px / distance / size.y).min(1.0);
        let shift =
            Matrix4::new_translation(&(Vec3::y() * if framing == Framing::Low { keys_share - 1.0 } else { 0.0 }));
        Self { eye, matrix: shift * projection * view(eye), size, focal_px }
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
