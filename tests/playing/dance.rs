//! Free arms, and two figures who hold each other.

use handoscope::internals::animation::timescript;
use handoscope::internals::character::Sex;
use handoscope::internals::engine::{BodyEvent, Event, Frame, Settings};
use handoscope::internals::export::Mode;
use handoscope::internals::piano::Hand;
use handoscope::internals::rig::{Bone, Joint};

use crate::editor::Window;
use crate::music::*;
use crate::stage::{assert_planted, at, frames, gesture, hips, staged};

#[test]
fn a_pair_dances_each_figure_hand_in_hand_on_planted_feet_while_a_solo_piece_plays() {
    let source = source_of(beats(&"C4 E4 ".repeat(16), 0.5), Settings::default(), Mode::WholePiece);
    let guest = source.cast(Sex::Man, true).skeletons().pop();
    for (name, _, text) in timescript::TANGO {
        let figure = timescript::read(text.as_bytes()).unwrap();
        assert_eq!(timescript::read(timescript::write(&figure).as_bytes()).unwrap(), figure, "{name}");
        let (start_s, end_s) = (2.0 + figure.steps_s[0], 2.0 + figure.duration_s());
        let with_guest = staged(&source, 0.0).with(f64::MIN, Event::Body(BodyEvent::Guest(guest.clone())));
        let frames = frames(&mut with_guest.with(2.0, gesture(figure)), start_s, end_s);
        assert_planted(&frames);
        for frame in &frames {
            let [lead, follow] = [&frame.figure, frame.partner.as_ref().unwrap()];
            let apart_mm = (hips(lead) - hips(follow)).xz().norm();
            let wrists =
                at(lead, Joint::of_hand(Hand::Left, Bone::Hand)) - at(follow, Joint::of_hand(Hand::Right, Bone::Hand));
            assert!((280.0..700.0).contains(&apart_mm) && wrists.norm() < 130.0, "{name}: {apart_mm} {wrists:?}");
        }
        let way_mm: f32 = frames.array_windows().map(|[a, b]| (hips(&a.figure) - hips(&b.figure)).norm()).sum();
        assert!(way_mm > 300.0 && frames.iter().any(|it| it.keys.iter().any(|key| key.depth == 1.0)), "{name}");
    }
}

#[test]
fn a_timescript_bends_an_elbow_only_while_its_hand_has_nothing_to_play() {
    let wave = timescript::read(b"0.5\n9\n\n0 RightLowerArm p 120\n0 RightHand p -40").unwrap();
    let source = source_of(by(Hand::Right, beats("C5 - - - - E5", 1.0)), Settings::default(), Mode::WholePiece);
    let (mut plain, mut waving) = (staged(&source, 0.0), staged(&source, 0.0).with(0.0, gesture(wave)));
    let raised_mm = [1.2, 4.0, 6.0].map(|time_s| {
        let height = |frame: Frame| at(&frame.figure, Joint::of_hand(Hand::Right, Bone::Hand)).y;
        height(waving.frame_at(time_s)) - height(plain.frame_at(time_s))
    });
    assert!(raised_mm[0].abs() < 1.0 && raised_mm[1] > 100.0 && raised_mm[2].abs() < 1.0, "{raised_mm:?}");
}

#[test]
fn in_the_editor_a_figure_brings_a_partner_who_leaves_when_it_is_stopped() {
    let mut window = Window::new();
    for label in ["Settings", "Avatar tools", "Gestures", "Continuous", "Ochos"] {
        window.click(label);
    }
    let standing = |window: &Window| {
        let frame = window.view().unwrap().frame;
        frame
            .figures()
            .filter(|it| it.body.is_some_and(|body| body.bearing.stance.is_some()) && hips(it).z < 2500.0)
            .count()
    };
    window.until(|window| standing(window) == 2);
    window.click("Stop gesture");
    window.until(|window| standing(window) == 0);
}
