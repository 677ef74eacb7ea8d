//! A figure that follows a tracked player's arms and legs.

use handoscope::internals::body::{FreeArm, Standing, Stride, Tracked};
use handoscope::internals::engine::{BodyEvent, Event, Frame, Settings};
use handoscope::internals::export::Mode;
use handoscope::internals::piano::{Hand, Note};
use handoscope::internals::rig::{Bone, Joint, Vec3};

use crate::music::*;
use crate::stage::{assert_planted, at, frames, hips, staged};

/// Thirty frames a second until `end_s`, of a figure that plays `notes` and follows what is `seen` at each time.
fn following(notes: Vec<Note>, end_s: f64, seen: impl Fn(f64) -> Option<Tracked>) -> Vec<Frame> {
    let mut performance = staged(&source_of(notes, Settings::default(), Mode::WholePiece), 0.0);
    for time_s in (0..(end_s * 30.0) as u32).map(|index| f64::from(index) / 30.0) {
        if let Some(tracked) = seen(time_s) {
            performance.send(time_s, Event::Body(BodyEvent::Tracked(Box::new(Tracked { time_s, ..tracked }))));
        }
    }
    frames(&mut performance, 0.0, end_s)
}

#[test]
fn a_raised_arm_is_followed_between_notes_and_the_hand_is_back_for_each() {
    let notes = by(Hand::Right, beats("C5 - - - - E5", 1.0));
    let mut waving = Tracked::default();
    waving.arms[Hand::Right] = FreeArm::new(Vec3::x(), Vec3::y(), Vec3::y(), Vec3::z());
    let [plain, waved] = [None, Some(waving)].map(|seen| following(notes.clone(), 7.0, |_| seen.clone()));
    let raised_mm = |side: Hand, time_s: f64| {
        let [plain, waved] =
            [&plain, &waved].map(|it| at(&it[(30.0 * time_s) as usize].figure, Joint::of_hand(side, Bone::Hand)));
        (waved - plain).norm()
    };
    assert!(raised_mm(Hand::Right, 4.0) > 300.0 && raised_mm(Hand::Left, 4.0) < 5.0);
    for time_s in [1.0, 1.5, 6.0, 6.5] {
        assert!(raised_mm(Hand::Right, time_s) < 1.0, "{} at {time_s}", raised_mm(Hand::Right, time_s));
    }
}

#[test]
fn a_figure_walks_after_a_standing_player_on_planted_feet_and_sits_down_when_they_are_lost() {
    let frames = following(beats("C4", 0.2), 20.0, |time_s| {
        let right_mm = (300.0 * (time_s as f32 - 6.0)).clamp(0.0, 1000.0);
        let way = Stride { forward_mm: 0.0, right_mm, degrees: right_mm / 20.0 };
        (3.0..11.0)
            .contains(&time_s)
            .then(|| Tracked { standing: Some(Standing { way, ..Standing::default() }), ..Tracked::default() })
    });
    assert_planted(&frames[60..]);
    let [seated, away, back] = [60, 325, 599].map(|index| hips(&frames[index].figure));
    assert!((away.x - seated.x - 1000.0).abs() < 120.0 && away.y > seated.y + 250.0, "{seated:?} {away:?}");
    assert!((back - seated).norm() < 40.0, "{seated:?} {back:?}");
}
