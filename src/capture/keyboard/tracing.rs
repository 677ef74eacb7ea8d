//! Traces one black key after another outward from a seed, and fits the view to their ends.

use super::pattern::Seed;
use super::shades::Shades;
use super::view::{BLACK_MIDDLE_MM, KeyboardView};
use crate::piano::size::{HEAD_MM, LENGTH_MM, OCTAVE_MM, WHITE_PITCH_MM};
use crate::piano::{Hand, Key};
use crate::rig::Vec2;

/// From the middle of a black key to that of the white beside it.
const BESIDE_MM: f32 = 13.5;
const STEP_MM: f32 = 3.0;
/// A black key is darker than its neighbours by this much, in natural logarithms.
const MIN_CONTRAST: f32 = 0.2;
/// An end that lies this near to its place fits the view.
const TOLERANCE_MM: f32 = 4.0;
/// The keys that are traced before the first fit, and the fewest that make a keyboard.
const SEED_KEYS: usize = 8;
const MIN_KEYS: usize = 7;

/// A black key's place along the keyboard, and the pixels of its front and its back.
struct Traced {
    x_mm: f32,
    ends: [Vec2; 2],
    contrast: f32,
}

impl Traced {
    /// Each end's place and pixel.
    fn points(&self) -> [(Vec2, Vec2); 2] {
        [0, 1].map(|end| (Vec2::new(self.x_mm, [HEAD_MM, LENGTH_MM][end]), self.ends[end]))
    }
}

fn error_mm(view: &KeyboardView, (place, pixel): (Vec2, Vec2)) -> f32 {
    (view.pixel(place) - pixel).norm() / view.axes(place).column(0).norm()
}

/// The keyboard that a `seed` is part of, and how clearly the black keys that fit it stand out together.
pub fn grow(shades: &Shades, seed: Seed) -> Option<(KeyboardView, f32)> {
    let octave =
        Key::all().filter(|key| key.is_black() && key.pitch() / 12 == 5).map(|key| key.spot(Hand::Right).x_mm());
    let mut places: Vec<f32> =
        (-7..=7_i8).flat_map(|count| octave.clone().map(move |x_mm| x_mm + f32::from(count) * OCTAVE_MM)).collect();
    places.sort_by(|a, b| (a - seed.middle_mm).abs().total_cmp(&(b - seed.middle_mm).abs()));
    let (mut view, mut keys) = (seed.view, Vec::new());
    for (index, x_mm) in places.into_iter().enumerate() {
        let count = keys.len();
        keys.extend(trace(shades, &view, x_mm));
        if index == SEED_KEYS || index > SEED_KEYS && keys.len() > count {
            view = fit(&keys).filter(|_| 2 * keys.len() > SEED_KEYS)?;
        }
    }
    keys.retain(|key| key.points().into_iter().all(|point| error_mm(&view, point) < TOLERANCE_MM));
    let xs = || keys.iter().map(|key| key.x_mm);
    view.span_mm = xs().reduce(f32::min)? - 2.0 * WHITE_PITCH_MM..xs().reduce(f32::max)? + 2.0 * WHITE_PITCH_MM;
    // The white keys go on in front of the black ones, and end behind them.
    let unlike_white = |beyond_mm: f32| -> f32 {
        let shade = |x_mm: f32, depth_mm: f32| shades.at(view.pixel(Vec2::new(x_mm, depth_mm)));
        let white =
            |x_mm: f32| shade(x_mm + BESIDE_MM, BLACK_MIDDLE_MM).midpoint(shade(x_mm - BESIDE_MM, BLACK_MIDDLE_MM));
        let differences = xs().flat_map(|x_mm| {
            [1.0, 1.15, 1.3].map(|share| (shade(x_mm + 6.0, BLACK_MIDDLE_MM + share * beyond_mm) - white(x_mm)).abs())
        });
        differences.map(|difference| difference.min(1.0)).sum()
    };
    const BEYOND_MM: f32 = 60.0;
    let is_turned = unlike_white(-BEYOND_MM) > unlike_white(BEYOND_MM);
    (keys.len() >= MIN_KEYS)
        .then(|| (if is_turned { view.turned_round() } else { view }, keys.iter().map(|key| key.contrast).sum()))
}

/// Ends that a hand has hidden count less at each round.
fn fit(keys: &[Traced]) -> Option<KeyboardView> {
    let points = || keys.iter().flat_map(Traced::points);
    let plain = KeyboardView::fitted(points().map(|(place, pixel)| (place, pixel, 1.0)));
    [4.0, 2.0, 1.0, 0.7].into_iter().try_fold(plain?, |view, width| {
        let weight = |point| (1.0 + (error_mm(&view, point) / (width * TOLERANCE_MM)).powi(2)).powi(-2);
        KeyboardView::fitted(points().map(|point| (point.0, point.1, weight(point))))
    })
}

/// Follows the black key that the `view` has at `x_mm` to both its ends, if there is one.
fn trace(shades: &Shades, view: &KeyboardView, x_mm: f32) -> Option<Traced> {
    /// How far from its place a key may be found.
    const MAX_SHIFT_MM: f32 = 6.0;
    /// A key ends where this share of its contrast is left.
    const END_SHARE: f32 = 0.4;
    /// A key is seen at least this long, and at most that, however the camera is tilted.
    const LENGTHS_MM: std::ops::Range<f32> = 30.0..160.0;
    let middle = Vec2::new(x_mm, BLACK_MIDDLE_MM);
    let (axes, expected) = (view.axes(middle), view.pixel(middle));
    let [right, back]: [Vec2; 2] = [axes.column(0).into(), axes.column(1).into()];
    // How much darker than its neighbours a key at `pixel` is, and how far to the right its middle lies.
    let look = |pixel: Vec2| {
        let shade = |x_mm: f32| shades.at(pixel + right * x_mm);
        let white = shade(-BESIDE_MM).min(shade(BESIDE_MM));
        let darkness = (-5..=5_i8)
            .map(|step| 2.2 * f32::from(step))
            .map(|x_mm| Vec2::new(x_mm, 1.0) * (white - shade(x_mm)).max(0.0));
        let sum: Vec2 = darkness.sum();
        (white - (shade(-3.0) + shade(0.0) + shade(3.0)) / 3.0, sum.x / sum.y.max(f32::EPSILON))
    };
    let start = (0..3).fold(expected, |pixel, _| pixel + right * look(pixel).1);
    let contrast = look(start).0;
    if !(contrast > MIN_CONTRAST && (start - expected).norm() < MAX_SHIFT_MM * right.norm()) {
        return None;
    }
    let ends = [-1.0, 1.0].map(|way| {
        let step = back * way * STEP_MM;
        let next = |&pixel: &Vec2| {
            let (left, shift_mm) = look(pixel + step);
            (left > END_SHARE * contrast).then(|| pixel + step + right * shift_mm / 2.0)
        };
        std::iter::successors(Some(start), next).take((LENGTHS_MM.end / STEP_MM) as usize).last().unwrap_or(start)
            + step / 2.0
    });
    LENGTHS_MM.contains(&((ends[1] - ends[0]).norm() / right.norm())).then_some(Traced { x_mm, ends, contrast })
}
