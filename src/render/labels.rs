//! Finger numbers, note names and the pedal sign. A number stands at the far end of its key, which
//! hands seldom cover, and is drawn over them if they do.

use super::look::WRONG_COLOUR;
use super::sprites::Overlay;
use super::{Camera, Scene, falling, hand_colour};
use crate::engine::Mark;
use crate::piano::{Key, size};
use crate::rig::{Vec2, Vec3};

pub const DARK: [u8; 3] = [16, 17, 20];
const PALE: [u8; 3] = [232, 230, 224];
/// A number's radius in the scene, and its least and greatest as shares of the picture's shorter side.
const BADGE_MM: f32 = 10.5;
const BADGE_SHARES: (f32, f32) = (0.0235, 0.036);
/// A finger that the model gives less than this is shown as a ring, not a disc.
const UNSURE_CONFIDENCE: f32 = 0.15;

pub fn lay_out(scene: &Scene, camera: &Camera) -> Overlay {
    let (mut overlay, mut on_keys, mut taken) = (Overlay::default(), Overlay::default(), Vec::new());
    // From across the room, numbers would hide the hands.
    if scene.body().is_some() {
        return overlay;
    }
    // White keys first: they keep the lower row, and a black key that would overlap moves up.
    for key in Key::all().filter(|key| !key.is_black()).chain(Key::all().filter(|key| key.is_black())) {
        label_key(&mut on_keys, scene, camera, key, &mut taken);
    }
    falling::lay_out(&mut overlay, scene, camera, &mut taken);
    overlay.append(on_keys);
    pedal_sign(&mut overlay, scene, scene.size[0].min(scene.size[1]) as f32);
    overlay
}

fn label_key(overlay: &mut Overlay, scene: &Scene, camera: &Camera, key: Key, taken: &mut Vec<Vec2>) {
    let state = scene.frame.keys[key.index()];
    let (mark, shown) = state.prompt.map_or((state.mark, state.shown), |prompt| (Some(prompt), 1.0));
    let anchor = Vec3::new(key.centre_mm(), if key.is_black() { 20.0 } else { 8.0 }, 8.0 - size::LENGTH_MM);
    let (Some(mark), Some((mut middle, px_per_mm))) = (mark.filter(|_| shown > 0.0), camera.project(anchor)) else {
        return;
    };
    let (radius, opacity) = (badge_radius(scene, px_per_mm), (2.5 * shown - 0.8).clamp(0.0, 1.0));
    // A number that is fading gives way in place, so that a run does not make its numbers hop.
    if shown == 1.0 {
        middle = free_place(taken, middle, radius);
    }
    if state.is_wrong && state.prompt.is_none() {
        overlay.plate(middle, Vec2::repeat(radius), 0.25 * radius, (WRONG_COLOUR, opacity));
        overlay.text("X", middle, 2.1 * radius, (PALE, opacity));
        middle.y -= 1.95 * radius;
    } else if scene.look.finger_numbers {
        badge(overlay, middle, radius, mark, opacity);
        middle.y -= 1.95 * radius;
    }
    if scene.look.note_names {
        let name = key.to_string();
        let letter = name.trim_end_matches(|c: char| c.is_ascii_digit());
        overlay.plate(middle, Vec2::new(0.98, 0.72) * radius, 0.3 * radius, (DARK, 0.8 * opacity));
        overlay.text(letter, middle, 1.55 * radius, (PALE, opacity));
    }
}

pub fn badge_radius(scene: &Scene, px_per_mm: f32) -> f32 {
    let side_px = scene.size[0].min(scene.size[1]) as f32;
    (BADGE_MM * px_per_mm).clamp(BADGE_SHARES.0 * side_px, BADGE_SHARES.1 * side_px)
}

/// The first place at or above `middle` that is not `taken`, which it then is.
pub fn free_place(taken: &mut Vec<Vec2>, mut middle: Vec2, radius: f32) -> Vec2 {
    while taken.iter().any(|other| (other - middle).norm() < 1.75 * radius) {
        middle.y -= 0.25 * radius;
    }
    taken.push(middle);
    middle
}

/// A finger's number on a disc of its hand's colour.
pub fn badge(overlay: &mut Overlay, middle: Vec2, radius: f32, mark: Mark, opacity: f32) {
    let (colour, is_sure) = (hand_colour(mark.hand), mark.confidence >= UNSURE_CONFIDENCE);
    let mut disc = |share: f32, colour: [u8; 3], alpha: f32| {
        overlay.plate(middle, Vec2::repeat(share * radius), share * radius, (colour, alpha * opacity))
    };
    disc(1.12, DARK, 0.75);
    disc(1.0, colour, 1.0);
    if !is_sure {
        disc(0.86, DARK, 1.0);
    }
    let ink = if is_sure { DARK } else { colour };
    overlay.text(&mark.finger.number().to_string(), middle, 2.1 * radius, (ink, opacity));
}

fn pedal_sign(overlay: &mut Overlay, scene: &Scene, side_px: f32) {
    let (down, unit) = (scene.frame.pedal, 0.026 * side_px);
    if down > 0.02 {
        let middle = Vec2::new(scene.size[0] as f32 - 3.9 * unit, scene.size[1] as f32 - (2.6 - 0.5 * down) * unit);
        overlay.plate(middle, Vec2::new(2.5, 0.95) * unit, 0.95 * unit, ([205, 178, 112], down));
        overlay.text("Pedal", middle, 1.7 * unit, (DARK, down));
    }
}
