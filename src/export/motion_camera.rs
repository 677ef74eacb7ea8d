//! The camera of a glTF file. A video's camera zooms and shifts its lens, and glTF can animate neither. So this one keeps its
//! lens, aims at the middle of that picture, and moves along its line of sight to show as much.

use std::sync::Arc;

use super::source::ExportSource;
use crate::animation::gltf::Filming;
use crate::engine::Frame;
use crate::playback::Flow;
use crate::render::{Look, Scene, Shot, View};
use crate::rig::{Transform, Vec2, Vec3};

const SIZE: [u32; 2] = [1920, 1080];

/// The camera that follows the playing of `source` as a video in `view` does. It has the lens that suits the `first` frame.
pub fn filming(source: &ExportSource, view: View, first: &Frame) -> Filming<'static> {
    let (script, played) = (Arc::new(source.script_in_own_bars()), source.piece.key_range());
    // The frame of the video's camera, how far off its subject is, and half the picture's height there.
    let sight = move |frame: &Frame| {
        let flow = Flow::new(Arc::clone(&script), frame.time_s);
        let look = Look { view, ..Look::default() };
        let scene = Scene::new(frame, look, SIZE).with_music(played, Some(&flow)).framed_ahead(&flow);
        let (camera, middle) = (Shot::of(&scene).camera, Vec2::from(SIZE.map(|side| side as f32 / 2.0)));
        let [ahead, top] = [middle, Vec2::x() * middle.x].map(|pixel| camera.ray(pixel).unwrap_or(-Vec3::z()));
        let [left, right] = scene.focus.calm_mm;
        let keys = Vec3::x() * left.midpoint(right);
        let subject =
            if view == View::Pianist { Vec3::new(scene.focus.figures.x, 0.0, scene.focus.figures.y) } else { keys };
        let distance_mm = (subject - camera.eye).dot(&ahead);
        let place =
            Transform::look_at_rh(&camera.eye.into(), &(camera.eye + ahead * distance_mm).into(), &(top - ahead));
        (place.inverse(), distance_mm, distance_mm * ahead.angle(&top).tan())
    };
    let (_, distance_mm, half_mm) = sight(first);
    let slope = half_mm / distance_mm;
    let place = move |frame: &Frame| {
        let (place, distance_mm, half_mm) = sight(frame);
        place * Transform::from(Vec3::z() * (half_mm / slope - distance_mm))
    };
    Filming { field_radians: 2.0 * slope.atan(), aspect: SIZE[0] as f32 / SIZE[1] as f32, place: Box::new(place) }
}
