//! What is in the picture, and where its numbers stand.

use std::sync::Arc;

use handoscope::internals::character::Sex;
use handoscope::internals::engine::{BodyEvent, Event, Presence, Settings};
use handoscope::internals::export::{self, Cut, Export, Format, Mode, Picture, Preset, Stage, VideoOptions};
use handoscope::internals::piano::{Finger, Hand, Note};
use handoscope::internals::playback::Flow;
use handoscope::internals::render::{
    Background, Image, Keyboard, Look, Offscreen, Orbit, Quality, Scene, Shot, Shown, View,
};
use handoscope::internals::rig::{BodyPart, Joint, Vec3};

use crate::music::*;

/// Leaps to both ends of the keyboard, hands that meet, and one hand alone.
fn leaps() -> Vec<Note> {
    [
        by(Hand::Left, beats("A0+A1 E3+A3 C1+C2 G3+C4 F#3+A#3 B3 - - - - - C2", 0.4)),
        by(Hand::Right, beats("C7+C8 E4+G4 F#6+F#7 D4+F4 C#4 C4+E4 G4 C5 G6 C8 C4 E5", 0.4)),
    ]
    .concat()
}

fn scenes(notes: Vec<Note>, mode: Mode, step_s: f64) -> Vec<(Scene, Flow)> {
    let source = source_of(notes, Settings::default(), mode);
    let (script, mut performance) = (Arc::new(source.script()), source.performance());
    let scene = |step: u32| {
        let time_s = step_s * f64::from(step);
        (Scene::new(&performance.frame_at(time_s), Look::default(), [640, 360]), Flow::new(Arc::clone(&script), time_s))
    };
    (0..(source.piece.end_s() / step_s) as u32).map(scene).collect()
}

#[test]
fn the_playing_fingertips_are_in_the_frame_of_every_view_preset_and_zoom() {
    let presets = [Preset::Hd, Preset::FullHd, Preset::UltraHd, Preset::Vertical];
    let sizes = presets.map(|preset| VideoOptions::default().with_preset(preset).picture.size);
    let mut looks = Vec::new();
    for view in [View::Player, View::Above, View::Side, View::CloseUp, View::Pianist] {
        for (zoom, keyboard) in [(1.0, Keyboard::Follow), (1.5, Keyboard::Follow), (4.0, Keyboard::Keys88)] {
            let orbit = Orbit { zoom, ..Orbit::default() };
            looks.extend([false, true].map(|falling_notes| Look {
                view,
                orbit,
                keyboard,
                falling_notes,
                ..Look::default()
            }));
        }
    }
    let mut checked = 0;
    for (scene, flow) in [Mode::WholePiece, Mode::LiveGuess].into_iter().flat_map(|mode| scenes(leaps(), mode, 0.07)) {
        for (&look, size) in
            looks.iter().flat_map(|look| sizes.into_iter().chain([[1600, 250]]).map(move |size| (look, size)))
        {
            let scene = Scene { look, size, ..scene.clone() }.with_music(flow.script.key_range(), Some(&flow));
            let camera = Shot::of(&scene).camera;
            for (key, mark) in scene.playing() {
                let pixel = camera.project(scene.finger_chain(mark).unwrap()[3]).unwrap().pixel;
                let is_inside = (0..2).all(|axis| (0.005..0.995).contains(&(pixel[axis] / size[axis] as f32)));
                assert!(is_inside, "{key} at {} s in {size:?}, {look:?}", flow.position_s);
                checked += 1;
            }
        }
    }
    assert!(checked > 20_000, "{checked}");
}

#[test]
fn a_close_up_is_closer_and_the_hands_of_an_upright_picture_are_large_and_clear_of_its_captions() {
    let (scene, _) = scenes(beats("C3+G3+E4+C5", 3.0), Mode::WholePiece, 2.0).pop().unwrap();
    let wrist = |view: View, size: [u32; 2]| {
        let camera = Shot::of(&Scene { look: Look { view, ..scene.look }, size, ..scene.clone() }).camera;
        camera.project(Vec3::new(640.0, 50.0, 60.0)).unwrap()
    };
    assert!(wrist(View::CloseUp, [1280, 720]).px_per_mm > 1.2 * wrist(View::Above, [1280, 720]).px_per_mm);
    let upright = wrist(View::Player, [1080, 1920]);
    assert!(upright.px_per_mm > 2.0 && upright.pixel.y < 0.8 * 1920.0, "{upright:?}");
}

#[test]
fn a_scale_shows_one_number_at_a_time_on_its_finger_and_hints_at_the_next() {
    let scale = by(Hand::Right, beats("C4 D4 E4 F4 G4 A4 B4 C5", 0.2));
    let (mut two, mut shown) = (0, Vec::new());
    for (scene, flow) in scenes(scale, Mode::WholePiece, 0.01) {
        let scene = scene.with_music(flow.script.key_range(), Some(&flow));
        let numbers = Shot::of(&scene).numbers();
        two += usize::from(numbers.len() > 1);
        if let [number] = numbers[..] {
            let tip = Shot::of(&scene).camera.project(scene.finger_chain(number.mark).unwrap()[3]).unwrap();
            assert!((tip.pixel - number.middle).norm() < 75.0 * tip.px_per_mm, "at {}", flow.position_s);
            shown.extend(scene.next.iter().map(|next| [number.mark.finger, next.finger].map(Finger::number)));
        }
    }
    shown.retain(|[now, next]| now != next);
    shown.dedup();
    assert_eq!(shown, [[1, 2], [2, 3], [3, 1], [1, 2], [2, 3], [3, 4], [4, 5]]);
    assert!(two < 15, "{two} hundredths of a second");
}

#[test]
fn no_number_lands_on_the_other_hand() {
    let mut canvas = Offscreen::new().unwrap();
    let plain =
        Look { shown: Shown::Hands, background: Background::Transparent, quality: Quality::Fast, ..Look::default() };
    let mut stems = 0;
    for ((scene, flow), yaw_degrees) in
        scenes(leaps(), Mode::WholePiece, 0.13).into_iter().zip([25.0, 0.0, -20.0].into_iter().cycle())
    {
        let orbit = Orbit { yaw_degrees, pitch_degrees: -15.0, ..Orbit::default() };
        let scene = Scene { look: Look { view: View::Side, orbit, ..plain }, ..scene };
        let bare = Scene { look: Look { finger_numbers: false, ..scene.look }, ..scene.clone() };
        let both = canvas.draw(&bare).unwrap();
        for number in Shot::of(&scene).numbers() {
            // The other hand is made too small to see, which must not move the camera.
            let mut alone = bare.clone();
            alone.figure.hands[number.mark.hand.other()].scale = 1e-3;
            if Shot::of(&alone).camera.matrix != Shot::of(&scene).camera.matrix {
                continue;
            }
            let at = 4 * (number.middle.y as usize * 640 + number.middle.x as usize);
            assert_eq!(canvas.draw(&alone).unwrap().rgba[at..at + 4], both.rgba[at..at + 4], "at {}", flow.position_s);
            stems += usize::from(number.stem.is_some());
        }
    }
    assert!(stems > 0);
}

/// The picture that a video of `notes` has at `share` of its length.
fn frame_of(notes: Vec<Note>, video: VideoOptions, share: f64) -> Image {
    let source = source_of(notes, Settings::default(), Mode::WholePiece);
    export::preview(&source, Format::PngSequence, &Export::Video(video), share, &Default::default()).unwrap()
}

fn draft(look: Look, size: [u32; 2]) -> Picture {
    Picture { look: Look { quality: Quality::Fast, ..look }, size, ..Picture::default() }
}

/// The columns of each row that are as pale as paper or a white key.
fn pale_columns(image: &Image) -> Vec<Vec<usize>> {
    let pale = |row: &[u8]| (0..row.len() / 4).filter(|x| row[4 * x..][..3].iter().all(|&it| it > 185)).collect();
    image.rgba.chunks(4 * image.size[0] as usize).map(pale).collect()
}

#[test]
fn under_a_staff_the_notes_fall_through_half_the_picture_onto_centred_keys() {
    for (view, music) in [(View::Player, "C2 G2 C3 E3"), (View::Above, "C6 E6 G6 C7")] {
        let picture = draft(Look { view, falling_notes: true, ..Look::default() }, [640, 360]);
        let picture = Picture { staff: Some(Default::default()), ..picture };
        let rows = pale_columns(&frame_of(beats(music, 0.5), VideoOptions { picture, ..VideoOptions::default() }, 0.3));
        let pale: Vec<usize> = (0..rows.len()).filter(|&y| rows[y].len() > 100).collect();
        let fall = pale.array_windows().map(|[above, below]| below - above).max().unwrap();
        assert!(fall >= 180, "{view:?}: {fall}");
        let keys = &rows[pale[pale.len() - 12]];
        assert!(keys[0] < 80 && keys[0].abs_diff(639 - keys[keys.len() - 1]) < 8, "{view:?}: {keys:?}");
    }
}

#[test]
fn an_upright_picture_has_its_keys_low_under_falling_notes() {
    for (scene, flow) in scenes(leaps(), Mode::WholePiece, 1.0) {
        let scene = Scene { look: Look { falling_notes: true, ..scene.look }, size: [1080, 1920], ..scene };
        let scene = scene.with_music(flow.script.key_range(), Some(&flow));
        let front = Shot::of(&scene).camera.project(Vec3::new(600.0, 0.0, 0.0)).unwrap().pixel.y / 1920.0;
        assert!((0.78..0.875).contains(&front), "{front}");
    }
}

#[test]
fn no_key_lies_behind_a_title() {
    for (view, size) in [(View::Player, [320, 180]), (View::Side, [320, 180]), (View::Above, [180, 320])] {
        let (picture, title) = (draft(Look { view, ..Look::default() }, size), ".\n.".into());
        let image = frame_of(beats("C4 E4", 0.5), VideoOptions { picture, title, ..VideoOptions::default() }, 0.2);
        let rows = pale_columns(&image);
        let (band, below) = rows.split_at((0.045 * size[1] as f32 + 0.19 * 180.0) as usize);
        assert!(band.concat().len() < 12 && below.concat().len() > 2000, "{view:?}");
    }
}

#[test]
fn a_camera_that_cuts_has_opened_on_the_whole_figure_as_it_begins_to_rise() {
    let video = |cuts: Vec<Cut>, view: View, walks_off: bool| {
        let mut stage = Stage::default();
        stage.walks_off = walks_off;
        let look = Look { view, background: Background::Transparent, ..Look::default() };
        let mut video =
            VideoOptions { picture: Picture { stage, ..draft(look, [320, 180]) }, cuts, ..Default::default() };
        // The last note ends at 4.5 s, and the figure begins to rise 1.4 s later.
        (video.passage.from_s, video.passage.to_s) = (Some(6.3), Some(6.4));
        let image = frame_of(vec![Note::new(0.5, 4.5, 60)], video, 0.0);
        image.rgba.chunks(4).filter(|pixel| pixel[3] > 0).count()
    };
    let cut = video(vec![Cut::new(0.0, View::Side)], View::Side, true);
    let [opened, seated] = [true, false].map(|walks_off| video(Vec::new(), View::Pianist, walks_off));
    assert!(cut.abs_diff(opened) < opened / 5 && 25 * opened < 24 * seated, "{cut} {opened} {seated}");
}

#[test]
fn the_camera_does_not_leave_for_a_dance_before_the_dancers_do() {
    let seen = |dance_s: f64| {
        let mut picture =
            draft(Look { view: View::Pianist, background: Background::Transparent, ..Look::default() }, [160, 90]);
        picture.stage.add_gesture("calesita", dance_s).unwrap();
        let mut video = VideoOptions { picture, ..VideoOptions::default() };
        (video.passage.from_s, video.passage.to_s) = (Some(1.5), Some(1.6));
        frame_of(beats("C4 D4 E4 F4", 1.0), video, 0.0).rgba.chunks(4).filter(|pixel| pixel[3] > 0).count()
    };
    let [early, plain] = [2.0, 4.0].map(seen);
    assert!(early.abs_diff(plain) < plain / 20, "{early} {plain}");
}

#[test]
fn the_views_of_the_face_and_the_pedals_hold_their_subject_large() {
    let source = source_of(leaps(), Settings::default(), Mode::WholePiece);
    let alive = Event::Body(BodyEvent::Presence(Presence::Alive));
    let mut performance = source.performance_of(&source.cast(Sex::Woman, false).skeletons(), 0.0).with(f64::MIN, alive);
    for frame in (0..25).map(|step| performance.frame_at(0.2 * f64::from(step))) {
        for (view, part) in [(View::Face, BodyPart::Head), (View::Pedals, BodyPart::Toes)] {
            for size in [[1280, 720], [720, 1280]] {
                let camera = Shot::of(&Scene::new(&frame, Look { view, ..Look::default() }, size)).camera;
                let joint = frame.figure.transforms()[Joint::of(part, Hand::Right).number()];
                let seen = camera.project(joint.translation.vector).unwrap();
                let is_inside = (0..2).all(|axis| (0.1..0.9).contains(&(seen.pixel[axis] / size[axis] as f32)));
                assert!(is_inside && seen.px_per_mm > 1.0, "{view:?} at {}: {seen:?}", frame.time_s);
            }
        }
    }
}
