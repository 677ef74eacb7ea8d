//! Where the user has walked the camera to.

use serde::{Deserialize, Serialize};

use crate::rig::Vec3;

/// A place in the room at the height of the eyes, and the direction in which they look. It is saved with a project.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Standpoint {
    pub eye_mm: [f32; 3],
    /// To the right of the direction in which the pianist looks, and up.
    pub yaw_degrees: f32,
    pub pitch_degrees: f32,
}

impl Default for Standpoint {
    fn default() -> Self {
        Self { eye_mm: [3000.0, 750.0, -500.0], yaw_degrees: -106.0, pitch_degrees: -17.0 }
    }
}

impl Standpoint {
    /// The unit vector along which it looks.
    pub(super) fn forward(self) -> Vec3 {
        let [yaw, pitch] = [self.yaw_degrees, self.pitch_degrees].map(f32::to_radians);
        Vec3::new(yaw.sin() * pitch.cos(), pitch.sin(), -yaw.cos() * pitch.cos())
    }

    /// After a walk along the floor, and a turn to the right and up in degrees.
    pub fn moved(self, forward_mm: f32, right_mm: f32, [yaw, pitch]: [f32; 2]) -> Self {
        let forward = Self { pitch_degrees: 0.0, ..self }.forward();
        let eye = Vec3::from(self.eye_mm) + forward * forward_mm + forward.cross(&Vec3::y()) * right_mm;
        Self {
            eye_mm: eye.into(),
            yaw_degrees: (self.yaw_degrees + yaw) % 360.0,
            pitch_degrees: self.pitch_degrees + pitch,
        }
        .limited()
    }

    /// The nearest one that is in the room.
    pub(super) fn limited(self) -> Self {
        Self {
            eye_mm: self.eye_mm.map(|mm| mm.clamp(-4500.0, 5500.0)),
            pitch_degrees: self.pitch_degrees.clamp(-85.0, 85.0),
            ..self
        }
    }
}
