//! A picture's light on a logarithmic scale, on which keys have the same contrast in a dark room as in a bright one.

use image::{Pixel, RgbImage};

use crate::capture::crop;
use crate::rig::Vec2;

pub struct Shades {
    pub size: Vec2,
    values: Vec<f32>,
}

impl Shades {
    pub fn of(picture: &RgbImage) -> Self {
        /// Differences below this light, of 255, are noise.
        const FLOOR: f32 = 12.0;
        let logs: [f32; 256] = std::array::from_fn(|light| (light as f32 + FLOOR).ln());
        Self {
            size: crop::size(picture),
            values: picture.pixels().map(|it| logs[usize::from(it.to_luma()[0])]).collect(),
        }
    }

    /// The shade at `pixel`, between its four neighbours, or NaN outside the picture.
    pub fn at(&self, pixel: Vec2) -> f32 {
        if !(pixel.x >= 0.0 && pixel.y >= 0.0 && pixel.x < self.size.x - 1.0 && pixel.y < self.size.y - 1.0) {
            return f32::NAN;
        }
        let (column, row, width) = (pixel.x as usize, pixel.y as usize, self.size.x as usize);
        let between = |a: f32, b: f32, share: f32| a + (b - a) * share;
        let in_row = |row: usize| {
            between(self.values[row * width + column], self.values[row * width + column + 1], pixel.x - column as f32)
        };
        between(in_row(row), in_row(row + 1), pixel.y - row as f32)
    }
}
