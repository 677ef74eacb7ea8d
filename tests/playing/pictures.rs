//! What the renderer draws, without a window.

use handoscope::ErrorKind;
use handoscope::internals::engine::Settings;
use handoscope::internals::export::{self, Export, Format, Mode, Picture, StillOptions};
use handoscope::internals::piano::{Hand, Key, PedalMove};
use handoscope::internals::playback::Flow;
use handoscope::internals::render::{
    Background, Image, Keyboard, Look, Offscreen, Palette, Quality, Scene, Shot, Shown, SkinTone, View, hand_colour,
};
use handoscope::internals::rig::Vec3;

use crate::music::*;

fn scene(look: Look) -> Scene {
    let mut source = source_of(beats("C3+G3+Eb4+G4+C5", 1.0), Settings::default(), Mode::WholePiece);
    source.piece.pedal.push(PedalMove::sustain(0.0, true));
    Scene::new(&source.performance().frame_at(1.5), look, [640, 360])
}

fn count(image: &Image, colour: [u8; 3]) -> usize {
    image.rgba.chunks(4).filter(|pixel| pixel[..3] == colour).count()
}

#[test]
fn every_view_shows_each_hands_numbers_in_its_colour() {
    let mut canvas = Offscreen::new().unwrap();
    for view in [View::Player, View::Above, View::Side, View::CloseUp] {
        for quality in [Quality::Fine, Quality::Fast] {
            let image = canvas.draw(&scene(Look { view, quality, ..Look::default() })).unwrap();
            assert!(
                count(&image, hand_colour(Hand::Left)) > 80 && count(&image, hand_colour(Hand::Right)) > 120,
                "{view:?}"
            );
        }
    }
}

#[test]
fn each_option_changes_the_picture_and_the_same_scene_gives_the_same_pixels() {
    let mut canvas = Offscreen::new().unwrap();
    let plain = Look::default();
    let first = canvas.draw(&scene(plain)).unwrap();
    for look in [
        Look { skin: SkinTone::Dark, ..plain },
        Look { see_through: true, ..plain },
        Look { note_names: true, ..plain },
        Look { finger_numbers: false, ..plain },
        Look { finger_tint: false, ..plain },
        Look { key_tint: false, ..plain },
        Look { middle_c: false, ..plain },
        Look { pedal_sign: false, ..plain },
        Look { palette: Palette::Fingers, ..plain },
        Look { shown: Shown::Keys, ..plain },
    ] {
        assert!(canvas.draw(&scene(look)).unwrap() != first, "{look:?}");
    }
    let mut without_pedal = scene(plain);
    without_pedal.pedal = 0.0;
    assert!(canvas.draw(&without_pedal).unwrap() != first);
    assert!(canvas.draw(&scene(plain)).unwrap() == first);
    assert!(
        count(&canvas.draw(&scene(Look { background: Background::Green, ..plain })).unwrap(), [0, 255, 0])
            > 640 * 360 / 10
    );
}

#[test]
fn a_click_finds_the_key_that_is_drawn_there() {
    for view in [View::Player, View::Above, View::CloseUp] {
        let camera = Shot::of(&scene(Look { view, ..Look::default() })).camera;
        for key in (48..=72).filter_map(Key::from_pitch) {
            let top = if key.is_black() {
                Vec3::new(key.centre_mm(), 12.0, -90.0)
            } else {
                Vec3::new(key.centre_mm(), 0.0, -20.0)
            };
            assert_eq!(camera.key_at(camera.project(top).unwrap().pixel), Some(key));
        }
    }
}

#[test]
fn two_canvases_on_one_thread_each_draw_in_their_own_context() {
    let scene = |skin| scene(Look { skin, ..Look::default() });
    let [mut first, mut second] = [(); 2].map(|()| Offscreen::new().unwrap());
    assert!(first.draw(&scene(SkinTone::Fair)).unwrap() == second.draw(&scene(SkinTone::Fair)).unwrap());
    let dark = second.draw(&scene(SkinTone::Dark)).unwrap();
    drop(second);
    assert!(first.draw(&scene(SkinTone::Dark)).unwrap() == dark);
}

#[test]
fn a_size_that_the_driver_cannot_draw_is_an_error() {
    let error = Offscreen::new().unwrap().draw(&Scene { size: [1 << 20, 16], ..scene(Look::default()) }).unwrap_err();
    assert!(error.to_string().contains("pixels a side"), "{error}");
    assert_eq!(error.kind(), ErrorKind::Graphics);
}

#[test]
fn notes_fall_above_the_keys_and_a_smaller_keyboard_grows_to_hold_the_piece() {
    let script = source_of(beats("C3 E4 - A1", 0.4), Settings::default(), Mode::WholePiece).script();
    let flow = Flow::new(script.into(), 0.3);
    let within = |look: Look| scene(look).with_music(flow.script.key_range(), Some(&flow));
    let mut canvas = Offscreen::new().unwrap();
    let mut above = |falling_notes: bool| {
        let mut image = canvas.draw(&within(Look { falling_notes, ..Look::default() })).unwrap();
        image.rgba.truncate(4 * 640 * 60);
        image.rgba.chunks(4).filter(|pixel| pixel[2] > 180 && pixel[0] < 120).count()
    };
    assert!(above(true) > 50 && above(false) == 0);
    let keys = |keyboard: Keyboard| Shot::of(&scene(Look { keyboard, ..Look::default() })).keyboard.keys().count();
    assert_eq!([Keyboard::Keys49, Keyboard::Keys61, Keyboard::Keys76, Keyboard::Keys88].map(keys), [49, 61, 76, 88]);
    assert_eq!(Shot::of(&within(Look { keyboard: Keyboard::Keys49, ..Look::default() })).keyboard.keys().count(), 52);
}

#[test]
fn a_key_is_named_as_the_music_spells_it() {
    let name = |music: &str, pitch: u8| {
        let flow = Flow::new(source_of(beats(music, 0.4), Settings::default(), Mode::WholePiece).script().into(), 1.9);
        let scene =
            scene(Look { note_names: true, ..Look::default() }).with_music(flow.script.key_range(), Some(&flow));
        scene.name_of(Key::from_pitch(pitch).unwrap())
    };
    assert!(name("F4 G4 A4 Bb4 C5 D5 E5 F5 C5 A4 F4", 70).starts_with('B'));
    assert!(name("B3 C#4 D#4 E4 F#4 G#4 A#4 B4 F#4 D#4 B3", 70).starts_with('A'));
}

/// With `NEW_PICTURES` set, it writes the references instead. Look at them before you keep them.
#[test]
fn each_view_is_like_its_reference_picture() {
    let source = source_of(beats("C3+G3+Eb4+G4+C5 F3+A4 G2+D5", 0.6), Settings::default(), Mode::WholePiece);
    let views = [View::Player, View::Above, View::Side, View::CloseUp, View::Pianist].map(|view| (view, false));
    for (view, falling_notes) in views.into_iter().chain([(View::Player, true)]) {
        let look = Look { view, falling_notes, quality: Quality::Fine, ..Look::default() };
        let picture = Picture { look, size: [320, 180], ..Picture::default() };
        let still = Export::Still(StillOptions { picture, at_s: 1.3 });
        // As a frame of a sequence, it has the edges of a video and not the finest.
        let drawn = export::preview(&source, Format::PngSequence, &still, 0.0, &Default::default()).unwrap();
        let name = format!("{view:?}{}", if falling_notes { "-falling" } else { "" }).to_lowercase();
        let path = format!("{}/tests/pictures/{name}.png", env!("CARGO_MANIFEST_DIR"));
        if std::env::var_os("NEW_PICTURES").is_some() {
            image::save_buffer(&path, &drawn.rgba, 320, 180, image::ColorType::Rgba8).unwrap();
        }
        // Drivers differ at edges, and by a little everywhere.
        let reference = image::open(&path).unwrap().into_rgba8().into_raw();
        let differences = || drawn.rgba.iter().zip(&reference).map(|(a, b)| usize::from(a.abs_diff(*b)));
        let (sum, far) = (differences().sum::<usize>(), differences().filter(|&it| it > 60).count());
        assert!(sum < 2 * reference.len() && far < reference.len() / 250, "{name}: {sum}, {far}");
    }
}

#[test]
fn hands_on_green_stay_solid_where_no_key_is_behind_them() {
    let mut canvas = Offscreen::new().unwrap();
    let look = Look { see_through: true, background: Background::Green, quality: Quality::Fast, ..Look::default() };
    let image = canvas.draw(&scene(Look { finger_numbers: false, pedal_sign: false, ..look })).unwrap();
    let is_tinged = |pixel: &&[u8]| pixel[..3] != [0, 255, 0] && pixel[1] > pixel[0].max(pixel[2]).saturating_add(25);
    assert_eq!(image.rgba.chunks(4).filter(is_tinged).count(), 0);
}
