//! Lays out finger numbers, note names, falling notes and the pedal sign. A number stands at the far end of its
//! key, which hands seldom cover, and is drawn over them if they do.

use super::badge::{DARK, badge, badge_radius, free_place};
use super::camera::{Camera, Projection};
use super::falling::FallingNote;
use super::look::{WRONG_COLOUR, hand_colour};
use super::scene::Scene;
use super::sprites::{Ink, Overlay};
use crate::engine::Mark;
use crate::piano::{Key, size};
use crate::rig::{Vec2, Vec3};

const PALE: [u8; 3] = [232, 230, 224];

/// The label of one key, in pixels.
struct KeyLabel {
    key: Key,
    mark: Mark,
    middle: Vec2,
    radius: f32,
    opacity: f32,
}

impl Scene {
    /// The key whose finger number is at `pixel`, and the middle of that number.
    pub fn number_at(&self, pixel: Vec2) -> Option<(Key, Vec2)> {
        let is_drawn = self.look.finger_numbers && !self.is_wide();
        let is_hit =
            |label: &KeyLabel| is_drawn && label.opacity == 1.0 && (label.middle - pixel).norm() <= 1.15 * label.radius;
        key_labels(self, &self.camera(), &mut Vec::new())
            .into_iter()
            .rfind(is_hit)
            .map(|label| (label.key, label.middle))
    }
}

/// Everything flat that is drawn on top of `scene`.
pub fn lay_out(scene: &Scene, camera: &Camera) -> Overlay {
    let mut overlay = Overlay::default();
    let mut on_keys = Overlay::default();
    let mut taken = Vec::new();
    // From across the room, numbers would hide the hands.
    if scene.is_wide() {
        return overlay;
    }
    for label in key_labels(scene, camera, &mut taken) {
        draw_label(&mut on_keys, scene, &label);
    }
    falling_notes(&mut overlay, scene, camera, &mut taken);
    overlay.append(on_keys);
    pedal_sign(&mut overlay, scene, scene.size[0].min(scene.size[1]) as f32);
    overlay
}

/// White keys come first: they keep the lower row, and a black key that would overlap moves up.
fn key_labels(scene: &Scene, camera: &Camera, taken: &mut Vec<Vec2>) -> Vec<KeyLabel> {
    let keys = Key::all().filter(|key| !key.is_black()).chain(Key::all().filter(|key| key.is_black()));
    keys.filter_map(|key| key_label(scene, camera, key, taken)).collect()
}

fn key_label(scene: &Scene, camera: &Camera, key: Key, taken: &mut Vec<Vec2>) -> Option<KeyLabel> {
    let state = scene.keys[key.index()];
    let shown = if state.prompt.is_some() { 1.0 } else { state.mark_opacity };
    let mark = state.prompt.or(state.mark).filter(|_| shown > 0.0)?;
    let anchor = Vec3::new(key.centre_mm(), if key.is_black() { 20.0 } else { 8.0 }, 8.0 - size::LENGTH_MM);
    let Projection { pixel, px_per_mm } = camera.project(anchor)?;
    let radius = badge_radius(scene, px_per_mm);
    // A number that is fading gives way in place, so that a run does not make its numbers hop.
    let middle = if shown == 1.0 { free_place(taken, pixel, radius) } else { pixel };
    Some(KeyLabel { key, mark, middle, radius, opacity: (2.5 * shown - 0.8).clamp(0.0, 1.0) })
}

fn draw_label(overlay: &mut Overlay, scene: &Scene, label: &KeyLabel) {
    let &KeyLabel { key, mark, mut middle, radius, opacity } = label;
    let state = scene.keys[key.index()];
    if state.is_wrong && state.prompt.is_none() {
        overlay.plate(middle, Vec2::repeat(radius), 0.25 * radius, Ink::new(WRONG_COLOUR, opacity));
        overlay.text("X", middle, 2.1 * radius, Ink::new(PALE, opacity));
        middle.y -= 1.95 * radius;
    } else if scene.look.finger_numbers {
        badge(overlay, middle, radius, mark, opacity);
        middle.y -= 1.95 * radius;
    }
    if scene.look.note_names {
        overlay.plate(middle, Vec2::new(0.98, 0.72) * radius, 0.3 * radius, Ink::new(DARK, 0.8 * opacity));
        overlay.text(&scene.name_of(key), middle, 1.55 * radius, Ink::new(PALE, opacity));
    }
}

/// Adds the falling notes and their numbers. `taken` holds the places of the numbers that are on the keys.
fn falling_notes(overlay: &mut Overlay, scene: &Scene, camera: &Camera, taken: &mut Vec<Vec2>) {
    let foot = |key: Key| camera.project(Vec3::new(key.centre_mm(), 8.0, -size::LENGTH_MM));
    let transforms =
        scene.falling.iter().flatten().filter_map(|note| foot(note.key).map(|foot| (note, foot.pixel, foot.px_per_mm)));
    for (note, foot, px_per_mm) in transforms.clone() {
        let [bottom, top] = note.heights.map(|height| foot.y * (1.0 - height.max(0.0)));
        let half_mm = if note.key.is_black() { 5.5 } else { 8.0 };
        let shade = if note.key.is_black() { 0.5 } else { 0.72 } * if note.is_dimmed { 0.35 } else { 1.0 };
        let half = Vec2::new(half_mm * px_per_mm, (bottom - top) / 2.0);
        let middle = Vec2::new(foot.x, bottom - half.y);
        let colour = hand_colour(note.mark.hand).map(|channel| (f32::from(channel) * shade) as u8);
        overlay.plate(middle, half.add_scalar(1.0), half.min() * 0.7, Ink::new(DARK, 1.0));
        overlay.plate(middle, half, half.min() * 0.7, Ink::new(colour, 1.0));
    }
    // A note that has arrived keeps its number until its key has one.
    let needs_number = |note: &FallingNote| {
        let key = scene.keys[note.key.index()];
        note.heights[0] > 0.01 || (note.heights[0] > -0.01 && key.mark_opacity < 1.0 && key.prompt.is_none())
    };
    // Numbers come after all bars, so that none is covered. One that would overlap another rides higher.
    for (note, foot, px_per_mm) in transforms.filter(|(note, ..)| needs_number(note) && scene.look.finger_numbers) {
        let radius = badge_radius(scene, px_per_mm);
        let middle = free_place(taken, Vec2::new(foot.x, foot.y * (1.0 - note.heights[0]) - 0.6 * radius), radius);
        badge(overlay, middle, radius, note.mark, if note.is_dimmed { 0.3 } else { 1.0 });
    }
}

fn pedal_sign(overlay: &mut Overlay, scene: &Scene, side_px: f32) {
    let down = scene.pedal;
    let unit = 0.026 * side_px;
    if down > 0.02 {
        let middle = Vec2::new(scene.size[0] as f32 - 3.9 * unit, scene.size[1] as f32 - (2.6 - 0.5 * down) * unit);
        overlay.plate(middle, Vec2::new(2.5, 0.95) * unit, 0.95 * unit, Ink::new([205, 178, 112], down));
        overlay.text("Pedal", middle, 1.7 * unit, Ink::new(DARK, down));
    }
}
