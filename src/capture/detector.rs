//! Finding a face, a person or a palm in a picture, by a network that scores a box at each of many anchors.

use image::RgbImage;

use super::crop::{Border, Crop};
use super::network::{Network, Runtime, Specification, sigmoid};
use crate::error::Error;
use crate::rig::Vec2;

/// Boxes that overlap the best by this share of their union are the same thing.
const SAME_OVERLAP: f32 = 0.3;

/// A box and the two key points that say which way up it is, in the picture's pixels.
#[derive(Clone, Copy)]
pub struct Detection {
    pub centre: Vec2,
    pub side: f32,
    pub points: [Vec2; 2],
}

pub struct Detector {
    network: Network,
    /// The side of each grid's cells in the network's pixels, and the anchors in a cell.
    grids: &'static [(usize, usize)],
    /// The number of the second key point. The first is 0.
    second_point: usize,
    min_logit: f32,
}

impl Detector {
    pub fn of_faces(runtime: &Runtime) -> Self {
        Self::new(figure_models::FACE_DETECTOR, 128, &[(8, 2), (16, 6)], runtime)
    }

    pub fn of_poses(runtime: &Runtime) -> Self {
        Self::new(figure_models::POSE_DETECTOR, 224, &[(8, 2), (16, 2), (32, 6)], runtime)
    }

    /// A hand that lies on keys, with its fingers bent, scores low.
    pub fn of_palms(runtime: &Runtime) -> Self {
        let specification =
            Specification { packed: hand_models::PALM_DETECTOR, side: 192, least: 0.0, border: Border::Black };
        Self {
            network: Network::new(specification, runtime),
            grids: &[(8, 2), (16, 6)],
            second_point: 2,
            min_logit: -0.85,
        }
    }

    fn new(packed: &'static [u8], side: usize, grids: &'static [(usize, usize)], runtime: &Runtime) -> Self {
        let specification = Specification { packed, side, least: -1.0, border: Border::Black };
        Self { network: Network::new(specification, runtime), grids, second_point: 1, min_logit: 0.0 }
    }

    /// The things within a `crop`, each as the mean of the boxes that show it. The likeliest comes first.
    pub fn detect(&mut self, picture: &RgbImage, crop: &Crop) -> Result<Vec<Detection>, Error> {
        let [rows, logits] = self.network.run(picture, crop)?;
        let side = self.network.specification.side;
        let anchors = self.grids.iter().flat_map(|&(cell, count)| {
            let cells = side / cell;
            let centre = move |at: usize| Vec2::new((at % cells) as f32, (at / cells) as f32).add_scalar(0.5);
            (0..cells * cells * count).map(move |index| centre(index / count) * cell as f32)
        });
        // Each has its centre, its size and two key points.
        let found =
            anchors.zip(rows.chunks(rows.len() / logits.len())).zip(&logits).filter(|it| *it.1 > self.min_logit);
        let mut found: Vec<(f32, [Vec2; 4])> = found
            .map(|((anchor, row), &logit)| {
                let [centre, size, first, second] =
                    [0, 2, 4, 4 + 2 * self.second_point].map(|at| Vec2::new(row[at], row[at + 1]));
                (sigmoid(logit), [anchor + centre, size, anchor + first, anchor + second])
            })
            .collect();
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut detections = Vec::new();
        while let Some(&(_, best)) = found.first() {
            let same: Vec<_> =
                found.extract_if(.., |it| it.1 == best || overlap(&best, &it.1) > SAME_OVERLAP).collect();
            let total = side as f32 * same.iter().map(|it| it.0).sum::<f32>();
            let [centre, size, first, second] =
                [0, 1, 2, 3].map(|part| same.iter().map(|(score, own)| own[part] * *score).sum::<Vec2>() / total);
            let points = [crop.place(first), crop.place(second)];
            detections.push(Detection { centre: crop.place(centre), side: size.max() * crop.side, points });
        }
        Ok(detections)
    }
}

/// The area that two boxes share, as a share of their union.
fn overlap([a, a_size, ..]: &[Vec2; 4], [b, b_size, ..]: &[Vec2; 4]) -> f32 {
    let shared = (a + a_size / 2.0).inf(&(b + b_size / 2.0)) - (a - a_size / 2.0).sup(&(b - b_size / 2.0));
    let shared = shared.sup(&Vec2::zeros()).product();
    shared / (a_size.product() + b_size.product() - shared)
}
