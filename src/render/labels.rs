//! Lays out what is drawn over the hands: finger numbers, note names, wrong notes and the pedal sign.

use super::badge::{DARK, badge, badge_radius, hint};
use super::camera::Camera;
use super::numbers::Placer;
use super::palette::WRONG_COLOUR;
use super::scene::Scene;
use super::sprites::{Ink, Overlay};
use crate::engine::Mark;
use crate::piano::{Key, size};
use crate::rig::{Vec2, Vec3};

const PALE: [u8; 3] = [232, 230, 224];

/// Everything flat that is drawn on top of `scene`.
pub fn lay_out(scene: &Scene, camera: &Camera) -> Overlay {
    let mut overlay = Overlay::default();
    if scene.is_wide() {
        return overlay;
    }
    key_labels(&mut overlay, scene, camera);
    if scene.shows_numbers() {
        finger_numbers(&mut overlay, scene, camera);
    }
    if scene.look.pedal_sign && scene.pedal > 0.02 {
        pedal_sign(&mut overlay, scene, camera);
    }
    overlay
}

fn finger_numbers(overlay: &mut Overlay, scene: &Scene, camera: &Camera) {
    let mut placer = Placer::new(scene, camera);
    let numbers = placer.numbers();
    let who = |mark: &Mark| (mark.performer, mark.hand, mark.finger);
    // From the side, fingers lie behind each other and a hint could belong to any.
    let next = scene.next.iter().filter(|_| scene.angles()[1] > 35.0);
    for &mark in next.filter(|next| numbers.iter().all(|number| who(&number.mark) != who(next))) {
        if let Some((middle, radius)) = placer.on_finger(mark) {
            hint(overlay, middle, radius, mark);
        }
    }
    for number in &numbers {
        if let Some(foot) = number.stem {
            overlay.line(
                [foot, number.middle],
                0.08 * number.radius,
                Ink::new(scene.look.palette.colour(number.mark), 0.9),
            );
        }
    }
    for number in numbers {
        badge(overlay, number.middle, number.radius, number.mark, scene.look.palette.colour(number.mark));
    }
}

/// A wrong note's cross and a note's name stand on the fallboard, behind their key.
fn key_labels(overlay: &mut Overlay, scene: &Scene, camera: &Camera) {
    let mut taken: Vec<Vec2> = Vec::new();
    for key in Key::all() {
        let state = scene.keys[key.index()];
        let is_down = state.mark_opacity == 1.0;
        let is_wrong = is_down && state.is_wrong && state.prompt.is_none();
        let is_named = scene.look.note_names && (is_down || state.prompt.is_some());
        let foot = camera.project(Vec3::new(key.centre_mm(), 14.0, -size::LENGTH_MM - 6.0));
        let Some(foot) = foot.filter(|_| is_wrong || is_named) else { continue };
        let radius = 1.15 * badge_radius(scene, foot.px_per_mm);
        let mut free_place = || {
            let mut middle = foot.pixel - Vec2::y() * radius;
            while taken.iter().any(|other| (other - middle).norm() < 1.75 * radius) {
                middle.y -= 0.25 * radius;
            }
            taken.push(middle);
            middle
        };
        if is_wrong {
            let middle = free_place();
            overlay.plate(middle, Vec2::repeat(0.9 * radius), 0.25 * radius, Ink::new(WRONG_COLOUR, 1.0));
            overlay.text("X", middle, 2.0 * radius, Ink::new(PALE, 1.0));
        }
        if is_named {
            let middle = free_place();
            overlay.plate(middle, Vec2::new(0.98, 0.72) * radius, 0.3 * radius, Ink::new(DARK, 0.8));
            overlay.text(&scene.name_of(key), middle, 1.55 * radius, Ink::new(PALE, 1.0));
        }
    }
}

/// It takes the first corner of the picture in which it covers no key.
fn pedal_sign(overlay: &mut Overlay, scene: &Scene, camera: &Camera) {
    let size = Vec2::from(scene.size.map(|side| side as f32));
    let unit = 0.022 * size.min();
    let half = Vec2::new(2.5, 0.95) * unit;
    let [near, far] = [half.add_scalar(1.3 * unit), size - half.add_scalar(1.3 * unit)];
    let is_clear = |middle: &Vec2| {
        let samples =
            (-3..=3).flat_map(|x| [-1.6, 0.0, 1.6].map(|y| Vec2::new(0.4 * x as f32, y).component_mul(&half)));
        samples.into_iter().all(|offset| camera.key_at(middle + offset).is_none())
    };
    let corners = [far, Vec2::new(near.x, far.y), Vec2::new(far.x, near.y), near];
    if let Some(middle) = corners.into_iter().find(is_clear) {
        let middle = middle + Vec2::y() * 0.5 * unit * (scene.pedal - 1.0);
        overlay.plate(middle, half, half.y, Ink::new([205, 178, 112], scene.pedal));
        overlay.text("Pedal", middle, 1.7 * unit, Ink::new(DARK, scene.pedal));
    }
}
