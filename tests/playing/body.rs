//! The seated figure, its gestures and its face.

use std::sync::Arc;

use handoscope::internals::animation::timescript;
use handoscope::internals::body::{Expression, Face, Tracked};
use handoscope::internals::engine::{BodyEvent, Event, Frame, Performance, Presence, Settings};
use handoscope::internals::export::Mode;
use handoscope::internals::fingering::Player;
use handoscope::internals::piano::{Hand, HandSpan, Hands, Note, PedalMove, Performer};
use handoscope::internals::rig::{Axis, BodyPart, Bone, Joint, Vec3};

use crate::music::*;

fn seated(notes: Vec<Note>) -> Performance {
    source_of(notes, Settings::default(), Mode::WholePiece)
        .performance()
        .with(f64::MIN, Event::Body(BodyEvent::Presence(Presence::Alive)))
}

fn gesture(text: &str, repeats: bool) -> Event {
    Event::Body(BodyEvent::Gesture { gesture: Arc::new(timescript::read(text.as_bytes()).unwrap()), repeats })
}

fn angle(frame: &Frame, part: BodyPart, side: Hand, axis: Axis) -> f32 {
    let joint = Joint::of(part, side);
    joint.angles(frame.figure.body.unwrap().rotations[joint.number()])[axis as usize]
}

#[test]
fn the_joints_keep_their_numbers_and_hang_from_the_hips() {
    let names: Vec<String> = Joint::all().map(Joint::name).collect();
    assert_eq!(
        [0, 5, 9, 12, 17, 18, 51].map(|number| names[number].as_str()),
        ["Hips", "Head", "RightUpperArm", "LeftFoot", "RightToes", "LeftLowerArm", "RightLittleDistal"]
    );
    assert!(Joint::all().skip(1).all(|joint| joint.parent().unwrap() < joint));
}

#[test]
fn whatever_is_played_and_gestured_the_arms_reach_and_the_hands_do_not_change() {
    let wild =
        "0.7\n0.7\n\n0 0p -90\n0 1p -90\n0 2r 90\n0 7r -70\n0 3y 90\n1 0p 90\n1 1p 90\n1 2r -90\n1 1r -90\n1 9p 90";
    for mm in [150.0, 220.0, 270.0] {
        let settings = Settings {
            player: Player { span: HandSpan::clamped(mm), hands: Hands::Both, ..Player::default() },
            ..Settings::default()
        };
        let far = beats("A0+C8 A0+C8 A0+E2 G6+C8", 1.0).into_iter().map(|n| Note {
            onset_s: n.onset_s + 6.0,
            offset_s: n.offset_s + 6.0,
            ..n
        });
        let source = source_of(random_playing(4, 60).into_iter().chain(far).collect(), settings, Mode::WholePiece);
        let mut plain = source.performance();
        let mut whole = source
            .performance()
            .with(f64::MIN, Event::Body(BodyEvent::Presence(Presence::Alive)))
            .with(0.0, gesture(wild, true));
        for time_s in (0..330).map(|index| f64::from(index) / 30.0) {
            let plain = plain.frame_at(time_s);
            let frame = whole.frame_at(time_s);
            let local = frame.figure.local_transforms();
            let before = plain.figure.transforms();
            let after = frame.figure.transforms();
            for joint in Joint::all().skip(1) {
                let stretch = local[joint.number()].translation.vector
                    - frame.figure.skeleton.offset(joint, frame.figure.hands[Hand::Left].scale);
                assert!(stretch.norm() < 0.1, "{} at {time_s}, {mm} mm: {stretch:?}", joint.name());
                if joint.hand_bone().is_some_and(|own| own.bone != Bone::Forearm) {
                    assert_eq!(before[joint.number()], after[joint.number()]);
                }
                if joint.body_part().is_some_and(|part| part != BodyPart::UpperArm) {
                    let angles = joint.angles(local[joint.number()].rotation);
                    let beyond = frame.figure.skeleton.body.clamp(joint, angles) - angles;
                    // A seated thigh is near a right angle and a knee can pass one, where yaw and roll cannot be told apart.
                    let is_square = joint.body_part() == Some(BodyPart::UpperLeg) || (angles.x - 90.0).abs() < 0.1;
                    assert!(
                        if is_square { beyond.x.abs() < 3.0 } else { beyond.amax() < 0.1 },
                        "{} {angles:?}",
                        joint.name()
                    );
                }
            }
        }
    }
}

#[test]
fn the_trunk_leans_and_the_head_turns_to_far_keys_and_the_right_foot_works_the_pedal() {
    for (text, sign) in [("C5+G5+C7+G7 ", 1.0), ("C1+G1+C3+G3 ", -1.0)] {
        let frame = seated(beats(&text.repeat(8), 0.3)).frame_at(3.0);
        assert!(
            sign * angle(&frame, BodyPart::Spine, Hand::Right, Axis::Roll) > 2.0
                && sign * angle(&frame, BodyPart::Head, Hand::Right, Axis::Yaw) > 5.0
        );
    }
    let mut source = source_of(beats("C4", 2.0), Settings::default(), Mode::WholePiece);
    source.piece.pedal.push(PedalMove::sustain(2.0, true));
    let mut performance = source.performance().with(f64::MIN, Event::Body(BodyEvent::Presence(Presence::Alive)));
    let [up, down] = [1.9, 2.3].map(|time_s| performance.frame_at(time_s).figure.transforms());
    let sinks_mm = Hand::BOTH
        .map(|side| Joint::of(BodyPart::Toes, side).number())
        .map(|toes| up[toes].translation.y - down[toes].translation.y);
    assert!(sinks_mm[0].abs() < 1.0 && sinks_mm[1] > 20.0, "{sinks_mm:?}");
}

#[test]
fn a_gesture_reaches_each_angle_at_its_steps_end_and_fades_or_repeats() {
    for repeats in [false, true] {
        let mut plain = seated(Vec::new());
        let mut moved = seated(Vec::new()).with(1.0, gesture("0.5\n1\n0.5\n\n0 12p 20.0\n2 leftfootP -5", repeats));
        let added = [1.0, 1.5, 2.5, 3.0, 3.5, 4.0].map(|time_s| {
            let [plain, moved] = [plain.frame_at(time_s), moved.frame_at(time_s)]
                .map(|frame| angle(&frame, BodyPart::Foot, Hand::Left, Axis::Pitch));
            (moved - plain).round()
        });
        assert_eq!(
            added,
            if repeats { [0.0, 20.0, 20.0, -5.0, 20.0, 20.0] } else { [0.0, 20.0, 20.0, -5.0, 0.0, 0.0] }
        );
    }
}

#[test]
fn a_bad_timescript_names_its_line_and_cause() {
    for (text, message) in [
        ("0.5\n-1\n\n0 5p 1", "line 2: a step lasts from"),
        ("0.5\n\n1 5p 1", "line 3: there is no step \"1\""),
        ("0.5\n\n0 5x 1", "line 3: the joint must end in p, y or r"),
        ("0.5\n\n0 5é 1", "line 3: the joint must end in p, y or r"),
        ("0.5\n\n0 Tailp 1", "line 3: there is no joint \"Tail\""),
        ("0.5\n\n0 11y 1", "line 3: LeftLowerLeg does not yaw"),
        ("0.5\n\n0 RightIndexProximalp 1", "line 3: RightIndexProximal is moved by the music"),
        ("0.5\n\n0 5p NaN", "line 3: an angle is from"),
        ("0.5\n\n0 5p 1\n0.5", "line 4: a move needs"),
        ("# nothing", "it has no steps"),
    ] {
        let said = timescript::read(text.as_bytes()).unwrap_err().to_string();
        assert!(said.starts_with(message), "{said}");
    }
}

#[test]
fn the_face_follows_loudness_density_and_pauses_and_relaxes_after_the_piece() {
    let passage = |from_s: f64, beat_s: f64, velocity: u8| {
        let notes = beats(&"C5 E5 ".repeat((3.0 / beat_s) as usize), beat_s).into_iter();
        notes.map(move |note| Note {
            onset_s: note.onset_s + from_s,
            offset_s: note.offset_s + from_s,
            velocity,
            ..note
        })
    };
    let mut performance = seated(
        passage(0.0, 0.12, 120)
            .chain(passage(6.0, 0.75, 30))
            .chain(passage(12.0, 0.1, 35))
            .chain(passage(18.0, 0.4, 120))
            .collect(),
    );
    let faces =
        [12.4, 18.6, 24.6, 35.0].map(|time_s| performance.frame_at(time_s).figure.body.unwrap().bearing.face.weights());
    let strongest = |face: &[f32; Expression::COUNT]| {
        (0..3).max_by(|&a, &b| face[a].total_cmp(&face[b])).filter(|&index| face[index] > 0.3)
    };
    assert_eq!(faces.each_ref().map(strongest), [Some(2), Some(0), Some(1), None], "{faces:?}");
}

#[test]
fn a_pianist_follows_the_newest_of_their_own_tracked_poses_until_it_is_stale() {
    let turned = |performer: Performer, time_s: f64, degrees: f32| {
        let head = Joint::of(BodyPart::Head, Hand::Right);
        let mut tracked = Tracked { performer, time_s, ..Tracked::default() };
        tracked.rotations[head.number()] = Some(head.rotation(Vec3::y() * degrees));
        tracked.face.insert(Face::default()).raise(Expression::A, 7.0);
        Event::Body(BodyEvent::Tracked(Box::new(tracked)))
    };
    let mut performance = seated(beats("C4 - - - - - - D4", 0.5))
        .with(0.5, turned(Performer::Primo, 0.5, 30.0))
        .with(0.6, turned(Performer::Primo, 0.4, -30.0))
        .with(0.6, turned(Performer::Secondo, 0.6, -30.0));
    let [(seen, open), (lost, shut)] = [1.3, 3.0].map(|time_s| {
        let frame = performance.frame_at(time_s);
        let face = frame.figure.body.unwrap().bearing.face;
        (angle(&frame, BodyPart::Head, Hand::Right, Axis::Yaw), face[Expression::A])
    });
    assert!((seen - 30.0).abs() < 1.0 && open > 0.99, "{seen} {open}");
    assert!(lost.abs() < 10.0 && shut < 0.2, "{lost} {shut}");
}
