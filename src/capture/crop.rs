//! The turned square of a picture that a network looks at. Places are pixels, to the right and down.

use image::RgbImage;
use nalgebra::Rotation2;

use crate::rig::Vec2;

/// What a crop shows beyond the picture's edges.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Border {
    Black,
    Repeated,
}

#[derive(Clone, Copy, Debug)]
pub struct Crop {
    pub centre: Vec2,
    pub side: f32,
    pub turn: Rotation2<f32>,
    /// The power to which its light is raised. Below 1, that lifts the shadows.
    gamma: f32,
}

impl Crop {
    pub fn upright(centre: Vec2, side: f32) -> Self {
        Self { centre, side, turn: Rotation2::identity(), gamma: 1.0 }
    }

    /// A crop whose rows run along `right`.
    pub fn along(centre: Vec2, side: f32, right: Vec2) -> Self {
        Self { centre, side, turn: Rotation2::new(right.y.atan2(right.x)), gamma: 1.0 }
    }

    /// The least square that holds the whole `picture`.
    pub fn around(picture: &RgbImage) -> Self {
        Self::upright(size(picture) / 2.0, size(picture).max())
    }

    /// The same crop, made lighter if its middle is dark in `picture`.
    pub fn brightened(self, picture: &RgbImage) -> Self {
        const SIDE: usize = 12;
        const DARKEST: f32 = 0.01;
        /// The median light that its middle should have at least.
        const WANTED: f32 = 0.4;
        let mut lights =
            Self { side: self.side / 2.0, gamma: 1.0, ..self }.sample(picture, SIDE, 0.0, Border::Repeated);
        let median = *lights.select_nth_unstable_by(3 * SIDE * SIDE / 2, f32::total_cmp).1;
        Self { gamma: WANTED.ln() / median.clamp(DARKEST, WANTED).ln(), ..self }
    }

    /// The place in the picture of a `point` whose coordinates go from 0 to 1 across the crop.
    pub fn place(&self, point: Vec2) -> Vec2 {
        self.centre + self.turn * point.add_scalar(-0.5) * self.side
    }

    /// The red, the green and the blue plane, each `side` pixels square and sampled bilinearly. Black is `least`, and white is 1.
    ///
    /// Places and values are rounded as in MediaPipe, since a pose's landmarks show even that difference.
    pub fn sample(&self, picture: &RgbImage, side: usize, least: f32, border: Border) -> Vec<f32> {
        /// A pixel has this many steps.
        const STEPS: i32 = 32;
        let (pixels, last) = (picture.as_chunks::<3>().0, size(picture).map(|length| length as i32 - 1));
        // The two pixels on either side of a place along one axis, each with its weight.
        let neighbours = |place: f32, last: i32| {
            let steps = (place * STEPS as f32 + 0.5_f32.copysign(place)) as i32;
            let (first, share) = (steps.div_euclid(STEPS), steps.rem_euclid(STEPS));
            [(first, STEPS - share), (first + 1, share)].map(|(at, weight)| {
                let inside = at.clamp(0, last);
                (inside as usize, if inside != at && border == Border::Black { 0 } else { weight })
            })
        };
        let step = self.turn * Vec2::x() * self.side / side as f32;
        let tones: [f32; 256] =
            std::array::from_fn(|light| least + (1.0 - least) * (light as f32 / 255.0).powf(self.gamma));
        let mut planes = vec![least; 3 * side * side];
        for row in 0..side {
            let start = self.place(Vec2::new(0.0, row as f32 / side as f32));
            for column in 0..side {
                let at = start + step * column as f32;
                let mut sums = [STEPS * STEPS / 2; 3];
                for (y, down) in neighbours(at.y, last.y) {
                    for (x, across) in neighbours(at.x, last.x) {
                        let pixel = pixels[y * picture.width() as usize + x];
                        sums = std::array::from_fn(|channel| sums[channel] + down * across * i32::from(pixel[channel]));
                    }
                }
                for (channel, sum) in sums.into_iter().enumerate() {
                    planes[(channel * side + row) * side + column] = tones[usize::from((sum / (STEPS * STEPS)) as u8)];
                }
            }
        }
        planes
    }
}

/// The width and the height.
pub fn size(picture: &RgbImage) -> Vec2 {
    Vec2::new(picture.width() as f32, picture.height() as f32)
}

/// Whether `point` lies within the `picture`.
pub fn is_inside(picture: &RgbImage, point: Vec2) -> bool {
    point.min() >= 0.0 && (size(picture) - point).min() > 0.0
}
