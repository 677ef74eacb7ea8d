//! Contact, limits and smoothness, measured on the final poses.

use handoscope::internals::engine::{Frame, Settings};
use handoscope::internals::export::{ExportSource, Mode};
use handoscope::internals::files::demo_piece;
use handoscope::internals::fingering::Player;
use handoscope::internals::piano::Hand::{Left, Right};
use handoscope::internals::piano::{Finger, Fit, Hand, HandSpan, Hands, Key, Note, Reach, size};
use handoscope::internals::rig::{Vec3, world};

use crate::music::*;

pub const FPS: f64 = 120.0;

pub fn frames(source: &ExportSource) -> Vec<Frame> {
    let mut performance = source.performance();
    (0..((source.piece.end_s() + 1.0) * FPS) as usize).map(|index| performance.frame_at(index as f64 / FPS)).collect()
}

pub fn at(frames: &[Frame], time_s: f64) -> &Frame {
    &frames[(time_s * FPS) as usize]
}

pub fn pad(frame: &Frame, hand: Hand, finger: Finger) -> Vec3 {
    world::point(hand, frame.figure.posed_hand(hand).pads[finger.index()])
}

pub fn presses(pad: Vec3, key: Key) -> bool {
    let (half_mm, front_mm, top_mm) = if key.is_black() {
        (size::BLACK_WIDTH_MM / 2.0, size::HEAD_MM, size::BLACK_TOP_MM)
    } else {
        (size::WHITE_PITCH_MM / 2.0, 0.0, 0.0)
    };
    (pad.x - key.centre_mm()).abs() < half_mm + 1.0
        && (front_mm..size::LENGTH_MM).contains(&-pad.z)
        && (3.0..12.0).contains(&(top_mm - pad.y))
}

pub fn pieces() -> Vec<Vec<Note>> {
    let mut crossing = by(Right, beats(&"C4 E4 G4 E4 ".repeat(4), 0.15));
    crossing.extend(by(Left, beats("C3 - E5 - G2", 0.45)));
    let leaps = by(Right, beats("C4+C5 C5+C6 Eb4+Gb4+Bb4+Eb5 C4+E4+G4 F#5+F#6", 0.45));
    vec![demo_piece().notes(), crossing, leaps, by(Right, beats(&"C5 D5 ".repeat(10), 0.075))]
}

#[test]
fn every_note_is_struck_in_time_by_its_own_finger_and_its_key_goes_down() {
    for (notes, (mode, late_s)) in pieces()
        .into_iter()
        .flat_map(|notes| [(notes.clone(), (Mode::WholePiece, 0.02)), (notes, (Mode::LiveGuess, 0.075))])
    {
        let source = source_of(notes, Settings::default(), mode);
        let frames = frames(&source);
        for (note, choice) in source.piece.notes.iter().zip(source.choices().iter().flatten()) {
            let key = note.key().unwrap();
            let around = &frames[(note.onset_s * FPS) as usize..=((note.onset_s + late_s) * FPS) as usize];
            let is_struck = |frame: &Frame| {
                presses(pad(frame, choice.hand, choice.finger), key) && frame.keys[key.index()].depth > 0.3
            };
            assert!(around.iter().any(is_struck), "{note:?} {choice:?} within {late_s}");
        }
        assert!(frames.last().unwrap().keys.iter().all(|key| key.depth == 0.0));
    }
}

#[test]
fn the_rig_reaches_all_that_the_arbiter_allows() {
    for mm in [165.0, 220.0, 260.0] {
        let player = Player { span: HandSpan::clamped(mm), hands: Hands::Both, ..Player::default() };
        let pairs =
            Finger::ALL.into_iter().flat_map(|a| Finger::ALL.into_iter().filter(move |&b| b > a).map(move |b| (a, b)));
        for ((inner, outer), (home, fit)) in
            pairs.flat_map(|pair| [(72, Fit::Easy), (75, Fit::Easy), (77, Fit::Passing)].map(|case| (pair, case)))
        {
            let touch = |finger: Finger, pitch: u8| (finger, Key::from_pitch(pitch).unwrap().spot(Right));
            let allowed = (home - 8..home + 24)
                .filter(|&pitch| Reach::new(player.span).fit(touch(inner, home), touch(outer, pitch)) == fit);
            let Some(furthest) = allowed.max_by_key(|pitch| pitch.abs_diff(home)) else { continue };
            let held = |finger: Finger, pitch: u8, onset_s: f64| Note {
                hand: Some(Right),
                finger: Some(finger),
                ..Note::new(onset_s, 1.0, pitch)
            };
            let notes = vec![held(outer, furthest, 0.2), held(inner, home, 0.5)];
            let frame = source_of(notes.clone(), Settings { player, ..Settings::default() }, Mode::WholePiece)
                .performance()
                .frame_at(0.85);
            for note in notes {
                let pad = pad(&frame, Right, note.finger.unwrap());
                assert!(
                    presses(pad, note.key().unwrap()),
                    "{mm} mm, {inner:?} {home} and {outer:?} {furthest}: {pad:?} for {}",
                    note.key().unwrap().centre_mm()
                );
            }
        }
    }
}

#[test]
fn joints_stay_within_their_limits_and_fingers_out_of_the_keyboard_whatever_is_played() {
    for (seed, mm) in [(1, 150.0), (2, 220.0), (3, 270.0)] {
        let settings = Settings {
            player: Player { span: HandSpan::clamped(mm), hands: Hands::Both, ..Player::default() },
            ..Settings::default()
        };
        for frame in [Mode::WholePiece, Mode::LiveGuess]
            .into_iter()
            .flat_map(|mode| frames(&source_of(random_playing(seed, 150), settings, mode)))
        {
            for (hand, finger) in Hand::BOTH.into_iter().flat_map(|hand| Finger::ALL.map(|finger| (hand, finger))) {
                let pose = &frame.figure.hands[hand];
                let skeleton = &frame.figure.skeleton.hands[hand];
                let limits = skeleton.digit(finger).limits;
                assert!(
                    pose.digits[finger.index()]
                        .iter()
                        .zip(limits)
                        .all(|(angle, [min, max])| (min..=max).contains(angle))
                );
                // Where two hands lie in each other, the lower one's thumb is pressed a little too deep.
                let pad = pose.apply_to(skeleton).pads[finger.index()];
                assert!(
                    (pad.y < 0.0 || pad.z > -size::DIP_MM - 5.0) && pad.y < size::LENGTH_MM + 4.0,
                    "{mm} mm at {}: {pad:?}",
                    frame.time_s
                );
            }
        }
    }
}

#[test]
fn from_a_script_the_wrist_is_smooth_and_does_not_stop_and_go_in_a_run() {
    for tonic in [48, 60, 62] {
        let scale =
            frames(&source_of(by(Right, line(major_scale(tonic, 3), 0.11)), Settings::default(), Mode::WholePiece));
        let x: Vec<f32> = scale.iter().map(|frame| frame.figure.hands[Right].wrist.x).collect();
        // It gains ground during every note.
        assert!(
            x[(1.25 * FPS) as usize..(3.0 * FPS) as usize].windows(13).all(|note| note[12] > note[0] + 3.0),
            "{x:.1?}"
        );
    }
    for frames in pieces().into_iter().map(|notes| frames(&source_of(notes, Settings::default(), Mode::WholePiece))) {
        for (three, hand) in frames.windows(3).flat_map(|three| Hand::BOTH.map(|hand| (three, hand))) {
            let [a, b, c] = [0, 1, 2].map(|i| three[i].figure.hands[hand].wrist);
            let m_s2 = f64::from((a - 2.0 * b + c).norm()) * FPS * FPS / 1000.0;
            assert!(m_s2 < 50.0, "{m_s2} at {}", three[1].time_s);
        }
    }
}

#[test]
fn from_a_script_the_thumb_passes_under_ahead_of_time_and_live_it_cannot() {
    let notes: Vec<Note> = by(Right, beats("C4 D4 E4 F4 G4", 0.4))
        .into_iter()
        .zip([1, 2, 3, 1, 2])
        .map(|(note, f)| Note { finger: Finger::from_number(f), ..note })
        .collect();
    let is_under = |mode| {
        let frame = source_of(notes.clone(), Settings::default(), mode).performance().frame_at(notes[3].onset_s - 0.1);
        pad(&frame, Right, Finger::Thumb).x > pad(&frame, Right, Finger::Middle).x - 5.0
    };
    assert_eq!((is_under(Mode::WholePiece), is_under(Mode::LiveGuess)), (true, false));
}

#[test]
fn a_loud_stroke_starts_higher_than_a_soft_one() {
    let height = |velocity: u8| {
        let note = Note { velocity, hand: Some(Right), finger: Some(Finger::Index), ..Note::new(1.0, 1.3, 72) };
        let frames = frames(&source_of(vec![note], Settings::default(), Mode::WholePiece));
        frames[(0.88 * FPS) as usize..FPS as usize]
            .iter()
            .map(|frame| pad(frame, Right, Finger::Index).y)
            .fold(f32::MIN, f32::max)
    };
    assert!(height(125) > height(25) + 5.0, "{} {}", height(125), height(25));
}

#[test]
fn even_the_shortest_note_is_seen_pressed_at_24_frames_a_second() {
    let mut performance =
        source_of(vec![Note::new(1.01, 1.011, 72)], Settings::default(), Mode::LiveGuess).performance();
    assert!((0..48).any(|index| performance.frame_at(f64::from(index) / 24.0).keys[51].depth == 1.0));
}

#[test]
fn an_idle_hand_stays_put_with_curved_fingers_just_above_the_keys() {
    let frames =
        frames(&source_of(by(Right, beats("C6 D6 E6 F6 G6 F6 E6 D6", 0.4)), Settings::default(), Mode::LiveGuess));
    assert!((at(&frames, 0.5).figure.hands[Left].wrist - at(&frames, 4.0).figure.hands[Left].wrist).norm() < 1.0);
    for finger in Finger::ALL {
        assert!((2.0..20.0).contains(&pad(at(&frames, 4.0), Left, finger).y));
        assert!(
            finger == Finger::Thumb
                || at(&frames, 4.0).figure.hands[Left].digits[finger.index()][2] > 20_f32.to_radians(),
            "{:?}",
            at(&frames, 4.0).figure.hands[Left].digits
        );
    }
}

#[test]
fn a_hand_that_may_not_play_lies_in_the_lap_and_rises_clear_of_the_keyboard_for_a_note_of_its_own() {
    let mut notes = beats("C4 C3 C2 C3 C4 C3 C2 C3", 0.5);
    notes.push(Note { hand: Some(Left), ..Note::new(5.0, 5.5, 43) });
    for (mm, mode) in [(150.0, Mode::WholePiece), (270.0, Mode::WholePiece), (220.0, Mode::LiveGuess)] {
        let player = Player { span: HandSpan::clamped(mm), hands: Hands::Only(Right), ..Player::default() };
        let frames = frames(&source_of(notes.clone(), Settings { player, ..Settings::default() }, mode));
        let [before, under] = [2.0, 3.0].map(|time_s| at(&frames, time_s).figure.hands[Left].wrist);
        assert!(before.z < -40.0 && (before - under).norm() < 1.0, "{before:?} {under:?}");
        let pads = |frame: &Frame| Finger::ALL.map(|finger| pad(frame, Left, finger));
        assert!(frames.iter().flat_map(pads).all(|pad| pad.z > 25.0 || pad.y > -12.0), "{mm} mm");
        assert!(pads(at(&frames, 5.2)).into_iter().any(|pad| presses(pad, Key::from_pitch(43).unwrap())));
    }
}

#[test]
fn crossing_hands_go_one_over_the_other() {
    let frames = frames(&source_of(pieces().swap_remove(1), Settings::default(), Mode::WholePiece));
    let knuckle =
        |frame: &Frame, hand: Hand| world::point(hand, frame.figure.posed_hand(hand).chain(Finger::Middle)[0]);
    let gaps: Vec<Vec3> = frames
        .iter()
        .map(|frame| knuckle(frame, Left) - knuckle(frame, Right))
        .filter(|gap| gap.x.abs() < 40.0)
        .collect();
    assert!(!gaps.is_empty() && gaps.iter().all(|gap| gap.y > 30.0), "{gaps:?}");
}

#[test]
fn the_same_notes_give_the_same_frames_and_the_future_moves_nothing() {
    let notes = random_playing(9, 60);
    let [whole, cut] = [&notes[..], &notes[..40]]
        .map(|notes| frames(&source_of(notes.to_vec(), Settings::default(), Mode::LiveGuess)));
    let known = ((notes[40].onset_s - 0.031) * FPS) as usize;
    assert!(whole[..known] == cut[..known] && whole[known + 30] != cut[known + 30]);
}
