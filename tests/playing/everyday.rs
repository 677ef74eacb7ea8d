//! The first things that people play, with no hands given: scales, tunes, pop loops and glissandi.

use handoscope::internals::fingering::Player;
use handoscope::internals::piano::Hand::{Left, Right};
use handoscope::internals::piano::{Finger, Note};

use crate::music::*;

#[test]
fn a_scale_up_from_middle_c_is_the_right_hands_at_first_hearing() {
    for beat_s in [0.15, 0.3, 0.6] {
        let notes = line(major_scale(60, 1), beat_s);
        assert_eq!(spelled(&notes, WHOLE), "R1 R2 R3 R1 R2 R3 R4 R5");
        // Live nobody knows that the eighth note is the last, so only the way up to it is judged.
        let live = spelled(&notes, LIVE);
        assert!(live.starts_with("R1 R2 R3 R1 R2 R3 R4 R"), "{live}");
        // Where the scale does go on, the thumb has passed under for the next octave.
        assert!(spelled(&line(major_scale(60, 2), beat_s), LIVE).starts_with("R1 R2 R3 R1 R2 R3 R4 R1 R2 R3"));
    }
}

#[test]
fn a_tune_under_five_fingers_stays_in_its_position_in_the_hand_of_its_register() {
    // Lightly Row.
    let tune = beats("G4 E4 E4 - F4 D4 D4 - C4 D4 E4 F4 G4 G4 G4", 0.45);
    assert_eq!(spelled(&tune, WHOLE).replace(' ', ""), "R5R3R3R4R2R2R1R2R3R4R5R5R5");
    let low: Vec<Note> = tune.iter().map(|&note| Note { pitch: note.pitch - 24, ..note }).collect();
    assert_eq!(spelled(&low, WHOLE).replace(' ', ""), "L1L3L3L2L4L4L5L4L3L2L1L1L1");
}

#[test]
fn a_quantised_scale_in_octaves_is_shared_by_the_hands() {
    let notes = [line(major_scale(50, 2), 0.2), line(major_scale(62, 2), 0.2)].concat();
    for look_ahead_s in [WHOLE, LIVE] {
        let found = choices(&notes, Player::default(), look_ahead_s);
        // Live, the first two could be one hand's octave.
        assert!(
            found[1..15].iter().all(|c| c.hand == Left) && found[16..].iter().all(|c| c.hand == Right),
            "{found:?}"
        );
    }
}

#[test]
fn chords_that_overlap_keep_their_hands_and_fingers() {
    let chords = beats(&"C2+C3+E4+G4+C5 G1+G2+D4+G4+B4 A1+A2+E4+A4+C5 F1+F2+F4+A4+C5 ".repeat(2), 1.0);
    for (overlap_s, look_ahead_s) in
        [0.02, 0.06, 0.12].into_iter().flat_map(|overlap_s| [(overlap_s, WHOLE), (overlap_s, LIVE)])
    {
        let notes: Vec<Note> =
            chords.iter().map(|&note| Note { offset_s: note.onset_s + 1.0 + overlap_s, ..note }).collect();
        // A pianist may join two octaves with the fourth finger.
        let found = spelled(&notes, look_ahead_s).replace("R124", "R135").replace("L41", "L51");
        assert_eq!(found, ["L51 R125 L51 R135 L51 R135 L51 R135"; 2].join(" "), "{overlap_s} {look_ahead_s:?}");
    }
}

#[test]
fn a_stride_bass_stays_in_the_left_hand_under_a_tune() {
    let bass = beats(&"F2 A3+C4+F4 C2 A3+C4+F4 ".repeat(3), 0.4);
    let notes = [bass.clone(), beats(&"A5 - C6 A5 G5 - F5 - ".repeat(3), 0.2)].concat();
    for look_ahead_s in [WHOLE, LIVE] {
        let found = choices(&notes, Player::default(), look_ahead_s);
        assert!(found.iter().enumerate().all(|(index, c)| (c.hand == Left) == (index < bass.len())), "{found:?}");
    }
}

#[test]
fn a_key_that_is_slowly_repeated_keeps_its_finger() {
    for (pitch, look_ahead_s) in [43, 62, 70].into_iter().flat_map(|pitch| [(pitch, WHOLE), (pitch, LIVE)]) {
        let found = digits(&line([pitch; 10], 0.6), look_ahead_s);
        assert_eq!(found, found[..1].repeat(10), "{pitch} {look_ahead_s:?}");
    }
}

#[test]
fn a_glissando_is_one_sliding_finger() {
    let white: Vec<u8> = major_scale(60, 3).collect();
    let black: Vec<u8> = (61..96).filter(|pitch| !white.contains(pitch)).collect();
    for (keys, gap_s) in [(&white, 0.022), (&white, 0.045), (&black, 0.04)] {
        let rising = line(keys.iter().copied(), gap_s);
        let found = choices(&rising, Player::default(), WHOLE);
        assert!(found.iter().all(|choice| (choice.hand, choice.finger) == (Right, Finger::Middle)), "{found:?}");
        assert_eq!(digits(&by(Right, line(keys.iter().rev().copied(), gap_s)), WHOLE), "1".repeat(keys.len()));
        // Live it takes three keys to tell.
        let live = choices(&rising, Player::default(), LIVE);
        assert!(
            live[1..].iter().all(|choice| (choice.hand, choice.finger) == (live[1].hand, live[1].finger)),
            "{live:?}"
        );
    }
}

#[test]
fn a_fast_scale_and_a_spread_cluster_are_no_glissando() {
    assert_eq!(digits(&by(Right, line(major_scale(60, 1), 0.07)), WHOLE), "12312345");
    let cluster: Vec<Note> = line([60, 62, 64], 0.02).into_iter().map(|note| Note { offset_s: 2.0, ..note }).collect();
    for look_ahead_s in [WHOLE, LIVE] {
        assert!(choices(&cluster, Player::default(), look_ahead_s).iter().all(|choice| choice.released_s().is_none()));
    }
}
