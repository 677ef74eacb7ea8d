//! The map between places on the keys and pixels.

use std::ops::Range;

use nalgebra::{Matrix2, SMatrix, SVector};

use crate::piano::size::{HEAD_MM, LENGTH_MM};
use crate::rig::Vec2;

/// The depth of a black key's middle, and half its length.
pub const BLACK_MIDDLE_MM: f32 = (HEAD_MM + LENGTH_MM) / 2.0;
const BLACK_HALF_MM: f32 = (LENGTH_MM - HEAD_MM) / 2.0;
const HALF_WIDTH_MM: f32 = 600.0;

/// A map from places to pixels. It is cubic along the keys, for perspective and the lens, and straight along each key.
#[derive(Clone, Debug, PartialEq)]
pub struct KeyboardView {
    coefficients: SMatrix<f32, 2, 8>,
    /// The part of the keyboard that is in the picture.
    pub span_mm: Range<f32>,
}

fn terms(place: Vec2) -> SVector<f32, 8> {
    let (along, depth) = (place.x / HALF_WIDTH_MM, (place.y - BLACK_MIDDLE_MM) / BLACK_HALF_MM);
    SVector::from_fn(|index, _| along.powi(index as i32 % 4) * depth.powi(index as i32 / 4))
}

impl KeyboardView {
    /// Keys that are seen from straight above, with the middle of a D between its black keys at `centre`.
    /// A millimetre towards the treble is `right`.
    pub(super) fn flat(centre: Vec2, right: Vec2) -> Self {
        let mut coefficients = SMatrix::<f32, 2, 8>::zeros();
        coefficients.set_column(0, &centre);
        coefficients.set_column(1, &(right * HALF_WIDTH_MM));
        coefficients.set_column(4, &(Vec2::new(right.y, -right.x) * BLACK_HALF_MM));
        Self { coefficients, span_mm: 0.0..0.0 }
    }

    pub fn pixel(&self, place: Vec2) -> Vec2 {
        self.coefficients * terms(place)
    }

    /// The pixels of a millimetre along the keys and of one towards the fallboard, as columns.
    pub fn axes(&self, place: Vec2) -> Matrix2<f32> {
        Matrix2::from_columns(
            &[Vec2::x(), Vec2::y()].map(|step| (self.pixel(place + step) - self.pixel(place - step)) / 2.0),
        )
    }

    pub fn place(&self, pixel: Vec2) -> Vec2 {
        const STEPS: usize = 5;
        let start = Vec2::new(self.span_mm.start.midpoint(self.span_mm.end), BLACK_MIDDLE_MM);
        let nearer =
            |place: Vec2, _| place + self.axes(place).try_inverse().unwrap_or_default() * (pixel - self.pixel(place));
        (0..STEPS).fold(start, nearer)
    }

    /// The same keys, with their front taken for their back.
    pub(super) fn turned_round(mut self) -> Self {
        for index in (0..8).filter(|index| (index % 4 + index / 4) % 2 == 1) {
            self.coefficients.column_mut(index).neg_mut();
        }
        Self { span_mm: -self.span_mm.end..-self.span_mm.start, ..self }
    }

    /// The view that takes these places nearest to their pixels, each with its weight. It bends only as far as they ask.
    pub(super) fn fitted(points: impl Iterator<Item = (Vec2, Vec2, f32)>) -> Option<Self> {
        /// How large each coefficient may be expected to be, in errors of a point.
        const USUAL: [f64; 8] = [1e4, 1e4, 30.0, 10.0, 1e4, 20.0, 4.0, 2.0];
        let mut normal = SMatrix::<f64, 8, 8>::from_diagonal(&USUAL.map(|size| size.powi(-2)).into());
        let mut sums = SMatrix::<f64, 8, 2>::zeros();
        for (place, pixel, weight) in points {
            let terms = terms(place).cast::<f64>();
            normal += terms * terms.transpose() * f64::from(weight);
            sums += terms * pixel.cast::<f64>().transpose() * f64::from(weight);
        }
        Some(Self { coefficients: normal.cholesky()?.solve(&sums).transpose().cast(), span_mm: 0.0..0.0 })
    }
}
