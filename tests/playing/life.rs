//! The arm's weight, the gestures of technique, and rests.

use std::ops::Range;

use handoscope::internals::engine::{Frame, Settings};
use handoscope::internals::export::Mode;
use handoscope::internals::fingering::Player;
use handoscope::internals::piano::Hand::{Left, Right};
use handoscope::internals::piano::{Finger, Hand, Hands, Key, Note};
use handoscope::internals::rig::Vec3;

use crate::motion::{FPS, at, frames, pad, presses};
use crate::music::*;

fn right(onset_s: f64, length_s: f64, pitches: &[u8], velocity: u8) -> Vec<Note> {
    by(Right, pitches.iter().map(|&pitch| Note { velocity, ..Note::new(onset_s, onset_s + length_s, pitch) }).collect())
}

/// `count` chords or notes, one each `step_s` from second 1.
fn repeated(count: u32, step_s: f64, length_s: f64, velocity: u8, pitches: impl Fn(usize) -> Vec<u8>) -> Vec<Note> {
    (0..count).flat_map(|at| right(1.0 + f64::from(at) * step_s, length_s, &pitches(at as usize), velocity)).collect()
}

fn played(notes: Vec<Note>) -> Vec<Frame> {
    frames(&source_of(notes, Settings::default(), Mode::WholePiece))
}

fn range(frames: &[Frame], span_s: Range<f64>, value: impl Fn(&Frame) -> f32) -> f32 {
    let values = frames[(span_s.start * FPS) as usize..(span_s.end * FPS) as usize].iter().map(value);
    let values: Vec<f32> = values.collect();
    values.iter().copied().fold(f32::MIN, f32::max) - values.iter().copied().fold(f32::MAX, f32::min)
}

fn wrist(frame: &Frame) -> Vec3 {
    frame.figure.hands[Right].wrist
}

fn knuckle_mm(frame: &Frame) -> f32 {
    frame.figure.posed_hand(Right).chain(Finger::Middle)[0].z
}

fn is_in_lap(frame: &Frame, hand: Hand) -> bool {
    frame.figure.hands[hand].wrist.z < -40.0
}

#[test]
fn loud_chords_come_from_the_arm_staccato_from_the_wrist_and_soft_ones_from_the_key() {
    let heights = |notes: Vec<Note>| {
        let frames = played(notes);
        (range(&frames, 2.0..4.0, knuckle_mm), range(&frames, 2.0..4.0, |frame| wrist(frame).z))
    };
    let [soft, loud] = [25, 127].map(|velocity| heights(repeated(8, 0.6, 0.3, velocity, |_| vec![60, 64, 67])));
    assert!(soft.0 < 10.0 && loud.0 > 30.0 && loud.1 > 0.8 * loud.0, "{soft:?} {loud:?}");
    let staccato = heights(repeated(16, 0.25, 0.07, 64, |_| vec![72]));
    assert!(staccato.0 > 8.0 && staccato.1 < staccato.0, "{staccato:?}");
}

/// How far the wrist is bent towards the palm, and towards the little finger.
fn wrist_bend_degrees(frame: &Frame) -> [f32; 2] {
    let along = (frame.figure.posed_hand(Right).chain(Finger::Middle)[0] - wrist(frame)).normalize();
    let forearm = frame.figure.hands[Right].forearm;
    [forearm.z.asin() - along.z.asin(), along.x.atan2(along.y) - forearm.x.atan2(forearm.y)].map(f32::to_degrees)
}

#[test]
fn loud_octaves_bounce_from_the_wrist_with_firm_fingers_well_on_their_keys() {
    for (tonic, step_s) in [(65, 0.16), (72, 0.19)] {
        let octave = |at: usize| [0, 12].map(|up| tonic + [0, 2, 4, 7, 4, 2][at % 6] + up).into();
        let frames = played(repeated(16, step_s, 0.08, 115, octave));
        let [knuckle, wrist_mm] = [knuckle_mm, |frame: &Frame| wrist(frame).z].map(|it| range(&frames, 1.6..3.0, it));
        assert!(knuckle > 15.0 && knuckle > 1.5 * wrist_mm, "{knuckle} {wrist_mm}");
        let frames = &frames[(1.6 * FPS) as usize..(3.0 * FPS) as usize];
        let mut thumb: Vec<f32> = frames.iter().map(|it| -it.figure.hands[Right].digits[0][0].to_degrees()).collect();
        thumb.sort_by(f32::total_cmp);
        // It opens further for a moment in a leap, but never to its limit of 76 degrees.
        assert!(thumb[thumb.len() / 2] < 56.0 && thumb[thumb.len() - 1] < 72.0, "{thumb:?}");
        for frame in frames {
            assert!(-pad(frame, Right, Finger::Little).z > 11.0 && wrist_bend_degrees(frame)[1] < 20.0);
        }
    }
}

#[test]
fn the_wrist_does_not_fold_before_a_loud_chord() {
    let frames = played(repeated(5, 1.1, 0.5, 125, |at| [62, 65, 69, 74].map(|it| it + 5 * (at % 2) as u8).into()));
    let folds = frames[(1.2 * FPS) as usize..(5.4 * FPS) as usize].iter().map(|frame| wrist_bend_degrees(frame)[0]);
    let fold = folds.fold(0.0, f32::max);
    assert!(fold < 12.0, "{fold}");
}

#[test]
fn in_a_quick_arpeggio_the_hand_stays_up_and_the_index_does_not_flick() {
    let frames = played(repeated(10, 0.13, 0.14, 85, |at| vec![55 + 12 * (at / 3) as u8 + [0, 4, 7][at % 3]]));
    for frame in &frames[(1.1 * FPS) as usize..(2.0 * FPS) as usize] {
        let bend = frame.figure.hands[Right].digits[1][1].to_degrees();
        assert!(knuckle_mm(frame) > 40.0 && bend > -12.0, "{} {bend}", knuckle_mm(frame));
    }
}

#[test]
fn in_quiet_legato_a_finger_starts_from_its_key_and_in_loud_from_high_above() {
    let lift_mm = |velocity: u8| {
        let frames = played(repeated(17, 0.4, 0.38, velocity, |at| vec![60 + [0, 2, 4, 5, 7, 5, 4, 2][at % 8]]));
        range(&frames, 4.75..5.1, |frame| pad(frame, Right, Finger::Middle).y)
    };
    assert!(lift_mm(25) < 14.0 && lift_mm(127) > 28.0, "{} {}", lift_mm(25), lift_mm(127));
}

#[test]
fn the_wrist_sinks_into_a_chord_and_rises_out_of_it_while_the_keys_stay_down() {
    for mode in [Mode::WholePiece, Mode::LiveGuess] {
        let frames = frames(&source_of(right(1.0, 2.0, &[60, 64, 67], 70), Settings::default(), mode));
        let [early, late, after] = [1.2, 2.5, 3.2].map(|time_s| wrist(at(&frames, time_s)).z);
        assert!(early + 6.0 < late && late + 2.0 < after, "{early} {late} {after}");
        assert!(range(&frames, 1.15..2.9, knuckle_mm) < 5.0);
        assert!(range(&frames, 1.15..2.9, |frame| pad(frame, Right, Finger::Thumb).y) < 1.0);
    }
}

#[test]
fn the_forearm_rocks_in_a_tremolo_more_than_in_a_scale_and_the_wrist_circles_in_an_arpeggio() {
    let roll = |notes: Vec<Note>| {
        range(&played(notes), 1.6..2.4, |frame| frame.figure.hands[Right].wrist_angles.z.to_degrees())
    };
    let tremolo = roll(repeated(20, 0.11, 0.1, 80, |at| vec![60 + 12 * (at % 2) as u8]));
    assert!(tremolo > 15.0 && tremolo > 1.5 * roll(by(Right, line(major_scale(60, 2), 0.11))), "{tremolo}");

    let frames =
        played(repeated(25, 0.16, 0.16, 64, |at| vec![60 + [0, 4, 7, 12, 16, 19, 24, 19, 16, 12, 7, 4][at % 12]]));
    // The area of the path, seen from the player, is positive if the wrist goes out low and comes back high.
    let lap = frames[(2.0 * FPS) as usize..(3.92 * FPS) as usize].windows(2);
    let area_mm2: f32 = lap.map(|pair| wrist(&pair[0]).z * (wrist(&pair[0]).x - wrist(&pair[1]).x)).sum();
    assert!(area_mm2 > 1000.0, "{area_mm2}");
}

#[test]
fn in_a_glissando_the_finger_does_not_lift() {
    let white: Vec<u8> = major_scale(60, 3).collect();
    let frames = played(repeated(22, 0.045, 0.045, 80, |at| vec![white[at]]));
    assert!(range(&frames, 1.05..1.9, |frame| pad(frame, Right, Finger::Middle).y) < 3.0);
    let is_struck = |&pitch: &u8| {
        frames.iter().any(|frame| presses(pad(frame, Right, Finger::Middle), Key::from_pitch(pitch).unwrap()))
    };
    assert!(white.iter().all(is_struck));
}

#[test]
fn in_a_silent_change_both_fingers_are_on_the_key_side_by_side() {
    let with_middle = |note: Note| Note { finger: Some(Finger::Middle), ..note };
    let frames = played(
        [right(1.0, 2.0, &[72], 64), right(2.0, 1.0, &[69], 64)].concat().into_iter().map(with_middle).collect(),
    );
    let key = Key::from_pitch(72).unwrap();
    let pads = |frame: &Frame| [Finger::Middle, Finger::Ring].map(|finger| pad(frame, Right, finger));
    let change = &frames[(1.5 * FPS) as usize..(2.5 * FPS) as usize];
    assert!(
        change
            .iter()
            .all(|frame| pads(frame).into_iter().any(|pad| presses(pad, key)) && frame.keys[key.index()].depth == 1.0)
    );
    let together: Vec<f32> = change
        .iter()
        .map(pads)
        .filter(|pads| pads.iter().all(|&pad| presses(pad, key)))
        .map(|[a, b]| (a - b).norm())
        .collect();
    assert!(!together.is_empty() && together.iter().all(|&mm| mm > 9.0), "{together:?}");
}

#[test]
fn live_a_hand_that_has_been_leaping_sets_out_for_notes_that_it_has_never_heard() {
    let mut rng = fastrand::Rng::with_seed(4);
    let stride = (0..24).map(|at| {
        let onset_s = 1.0 + 0.5 * f64::from(at);
        Note { hand: Some(Right), ..Note::new(onset_s, onset_s + 0.2, 60 + 24 * (at % 2) + rng.u8(..4)) }
    });
    let frames = frames(&source_of(stride.collect(), Settings::default(), Mode::LiveGuess));
    let gone_mm = |onset_s: f64| (wrist(at(&frames, onset_s - 0.05)).x - wrist(at(&frames, onset_s - 0.35)).x).abs();
    assert!(gone_mm(1.5) < 20.0 && (12..24).all(|at| gone_mm(1.0 + 0.5 * f64::from(at)) > 50.0));
}

#[test]
fn a_hand_goes_to_the_lap_in_a_long_rest_and_at_the_end_and_comes_back_in_time() {
    let left =
        |onset_s: f64| Note { hand: Some(Left), finger: Some(Finger::Middle), ..Note::new(onset_s, onset_s + 0.5, 48) };
    let notes =
        [repeated(40, 0.5, 0.4, 64, |at| vec![72 + (at * at % 41 % 13) as u8]), [1.0, 4.0, 19.0].map(left).into()]
            .concat();
    let only_right =
        Settings { player: Player { hands: Hands::Only(Right), ..Player::default() }, ..Settings::default() };
    for (settings, mode) in
        [Settings::default(), only_right].into_iter().flat_map(|it| [(it, Mode::WholePiece), (it, Mode::LiveGuess)])
    {
        let is_live = matches!(mode, Mode::LiveGuess);
        let source = source_of(notes.clone(), settings, mode);
        let frames = frames(&source);
        assert!(
            frames[(1.2 * FPS) as usize..(4.6 * FPS) as usize]
                .iter()
                .all(|frame| frame.figure.hands[Left].wrist.y > -170.0)
        );
        assert_eq!([8.0, 17.0].map(|time_s| is_in_lap(at(&frames, time_s), Left)), [!is_live, true]);
        assert!(presses(
            pad(at(&frames, if is_live { 19.1 } else { 19.02 }), Left, Finger::Middle),
            Key::from_pitch(48).unwrap()
        ));
        let speed_m_s =
            |pair: &[Frame]| (pair[1].figure.hands[Left].wrist - pair[0].figure.hands[Left].wrist).norm() * 0.12;
        assert!(is_live || frames.windows(2).map(speed_m_s).all(|speed| speed < 0.9));
        let end = source.performance().frame_at(if is_live { 35.0 } else { 24.0 });
        assert!(is_in_lap(&end, Left) && is_in_lap(&end, Right));
    }
}
