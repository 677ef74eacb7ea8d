//! A finger's number on a disc.

use super::scene::Scene;
use super::sprites::{Ink, Overlay};
use crate::engine::Mark;
use crate::rig::Vec2;

/// The colour of outlines, and of text on a coloured ground, in sRGB.
pub const DARK: [u8; 3] = [16, 17, 20];
/// A number's radius in the scene, which is a finger's, and its least and greatest as shares of the picture's shorter side.
const BADGE_MM: f32 = 8.2;
const MIN_BADGE_SHARE: f32 = 0.019;
const MAX_BADGE_SHARE: f32 = 0.036;
/// A finger that the model gives less than this is shown as a ring, not a disc.
const UNSURE_CONFIDENCE: f32 = 0.15;

/// A badge's radius in pixels, where a millimetre takes `px_per_mm`.
pub fn badge_radius(scene: &Scene, px_per_mm: f32) -> f32 {
    let side_px = scene.size[0].min(scene.size[1]) as f32;
    (BADGE_MM * px_per_mm).clamp(MIN_BADGE_SHARE * side_px, MAX_BADGE_SHARE * side_px)
}

/// A finger's number on a disc of its `colour`.
pub fn badge(overlay: &mut Overlay, middle: Vec2, radius: f32, mark: Mark, colour: [u8; 3]) {
    let is_sure = mark.confidence >= UNSURE_CONFIDENCE;
    let mut disc = |share: f32, colour: [u8; 3], alpha: f32| {
        overlay.plate(middle, Vec2::repeat(share * radius), share * radius, Ink::new(colour, alpha))
    };
    disc(1.12, DARK, 0.85);
    disc(1.0, colour, 1.0);
    if !is_sure {
        disc(0.86, DARK, 1.0);
    }
    let ink = if is_sure { DARK } else { colour };
    overlay.text(&mark.finger.number().to_string(), middle, 2.2 * radius, Ink::new(ink, 1.0));
}

/// The number of a finger that plays next: small, faint and with no disc, so that it is never taken for a note.
pub fn hint(overlay: &mut Overlay, middle: Vec2, radius: f32, mark: Mark) {
    overlay.text(&mark.finger.number().to_string(), middle, 1.5 * radius, Ink::new([255; 3], 0.8));
}
