//! How the user has arranged the window.

use serde::{Deserialize, Serialize};

use crate::render::Look;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub look: Look,
    /// Width and height in points.
    window: [f32; 2],
    pub lane_open: bool,
}

impl Preferences {
    pub const SMALLEST_WINDOW: [f32; 2] = [640.0, 360.0];
    const LARGEST_SIDE: f32 = 8192.0;

    pub fn window(&self) -> [f32; 2] {
        [0, 1].map(|axis| self.window[axis].clamp(Self::SMALLEST_WINDOW[axis], Self::LARGEST_SIDE))
    }

    pub fn set_window(&mut self, size: [f32; 2]) {
        self.window = size;
    }
}

impl Default for Preferences {
    fn default() -> Self {
        Self { look: Look::default(), window: [1000.0, 580.0], lane_open: false }
    }
}
