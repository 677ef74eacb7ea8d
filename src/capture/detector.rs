//! Finding a face or a person in a picture, by a network that scores a box at each of many anchors.

use image::RgbImage;

use super::crop::{Border, Crop};
use super::network::{Network, Runtime, Specification, sigmoid};
use crate::error::Error;
use crate::rig::Vec2;

/// Boxes that overlap the best by this share of their union are the same thing.
const SAME_OVERLAP: f32 = 0.3;

/// A box and its first two key points, in the picture's pixels.
pub struct Detection {
    pub centre: Vec2,
    pub side: f32,
    pub points: [Vec2; 2],
}

pub struct Detector {
    network: Network,
    /// The side of each grid's cells in the network's pixels, and the anchors in a cell.
    grids: &'static [(usize, usize)],
}

impl Detector {
    pub fn of_faces(runtime: &Runtime) -> Self {
        Self::new(figure_models::FACE_DETECTOR, 128, &[(8, 2), (16, 6)], runtime)
    }

    pub fn of_poses(runtime: &Runtime) -> Self {
        Self::new(figure_models::POSE_DETECTOR, 224, &[(8, 2), (16, 2), (32, 6)], runtime)
    }

    fn new(packed: &'static [u8], side: usize, grids: &'static [(usize, usize)], runtime: &Runtime) -> Self {
        let specification = Specification { packed, side, least: -1.0, border: Border::Black };
        Self { network: Network::new(specification, runtime), grids }
    }

    /// The likeliest thing within an upright `crop`, as the mean of the boxes that show it.
    pub fn detect(&mut self, picture: &RgbImage, crop: &Crop) -> Result<Option<Detection>, Error> {
        let [rows, logits] = self.network.run(picture, crop)?;
        let side = self.network.specification.side;
        let anchors = self.grids.iter().flat_map(|&(cell, count)| {
            let cells = side / cell;
            let centre = move |at: usize| Vec2::new((at % cells) as f32, (at / cells) as f32).add_scalar(0.5);
            (0..cells * cells * count).map(move |index| centre(index / count) * cell as f32)
        });
        // Each has its centre, its size and two key points.
        let found = anchors.zip(rows.chunks(rows.len() / logits.len())).zip(&logits).filter(|it| *it.1 > 0.0);
        let found: Vec<(f32, [Vec2; 4])> = found
            .map(|((anchor, row), &logit)| {
                let [centre, size, first, second] = [0, 2, 4, 6].map(|at| Vec2::new(row[at], row[at + 1]));
                (sigmoid(logit), [anchor + centre, size, anchor + first, anchor + second])
            })
            .collect();
        let Some((_, best)) = found.iter().max_by(|a, b| a.0.total_cmp(&b.0)) else { return Ok(None) };
        let same = || found.iter().filter(|(_, other)| overlap(best, other) > SAME_OVERLAP);
        let total = side as f32 * same().map(|it| it.0).sum::<f32>();
        let [centre, size, first, second] =
            [0, 1, 2, 3].map(|part| same().map(|(score, own)| own[part] * *score).sum::<Vec2>() / total);
        let points = [crop.place(first), crop.place(second)];
        Ok((total > 0.0).then(|| Detection { centre: crop.place(centre), side: size.max() * crop.side, points }))
    }
}

/// The area that two boxes share, as a share of their union.
fn overlap([a, a_size, ..]: &[Vec2; 4], [b, b_size, ..]: &[Vec2; 4]) -> f32 {
    let shared = (a + a_size / 2.0).inf(&(b + b_size / 2.0)) - (a - a_size / 2.0).sup(&(b - b_size / 2.0));
    let shared = shared.sup(&Vec2::zeros()).product();
    shared / (a_size.product() + b_size.product() - shared)
}
