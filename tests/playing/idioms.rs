//! The fingering that a pianist expects of common figures.

use handoscope::internals::fingering::Player;
use handoscope::internals::piano::Hand::{Left, Right};
use handoscope::internals::piano::{Finger, Note};

use crate::music::*;

#[test]
fn the_c_major_scale_is_fingered_as_every_child_learns_it() {
    for beat_s in [0.12, 0.25, 0.5] {
        assert_eq!(digits(&by(Right, line(major_scale(60, 1), beat_s)), WHOLE), "12312345");
        assert_eq!(digits(&by(Left, line(major_scale(48, 1), beat_s)), WHOLE), "54321321");
    }
}

#[test]
fn all_major_scales_over_two_octaves_get_a_standard_fingering() {
    // A scale's fingering is told by where its thumbs fall. Books differ on the first and last note.
    let (plain_right, plain_left, flat_left) = ("2312341231234", "4321321432132", "2143213214321");
    let standard = [
        (plain_right, plain_left),
        ("3123412312341", flat_left),
        (plain_right, plain_left),
        ("1234123123412", flat_left),
        (plain_right, plain_left),
        ("2341231234123", plain_left),
        ("3412312341231", "3213214321321"),
        (plain_right, plain_left),
        ("3123123412312", flat_left),
        (plain_right, plain_left),
        ("1231234123123", flat_left),
        (plain_right, "3214321321432"),
    ];
    for (key, (right, left)) in (0..).zip(standard) {
        for beat_s in [0.125, 0.3] {
            let found = [(Right, 60), (Left, 36)]
                .map(|(hand, c)| digits(&by(hand, line(major_scale(c + key, 2), beat_s)), WHOLE));
            // A flat major begins 2 3 or 3 4.
            assert_eq!((&found[0][2..14], &found[1][1..14]), (&right[1..], left), "key {key}: {found:?}");
        }
    }
}

#[test]
fn live_a_scale_crosses_only_by_the_thumb_and_never_hops() {
    for (key, beat_s) in (0..12).flat_map(|key| [(key, 0.1), (key, 0.25), (key, 0.5)]) {
        for (hand, c) in [(Right, 60), (Left, 36)] {
            let notes = by(hand, line(major_scale(c + key, 2).chain(major_scale(c + key, 2).rev().skip(1)), beat_s));
            let fingers: Vec<Finger> =
                choices(&notes, Player::default(), LIVE).iter().map(|choice| choice.finger).collect();
            for (pair, notes) in fingers.windows(2).zip(notes.windows(2)) {
                let is_outward = (notes[1].pitch > notes[0].pitch) == (hand == Right);
                let is_in_order = (pair[1] > pair[0]) == is_outward;
                assert!(
                    pair[0] != pair[1] && (is_in_order || pair.contains(&Finger::Thumb)),
                    "{key} {hand:?} {beat_s}: {fingers:?}"
                );
            }
        }
    }
}

#[test]
fn octaves_are_thumb_and_little_finger() {
    for look_ahead_s in [WHOLE, LIVE] {
        assert_eq!(digits(&by(Right, beats("C4+C5 D4+D5 Eb4+Eb5 F4+F5 F#4+F#5", 0.3)), look_ahead_s), "15".repeat(5));
        assert_eq!(digits(&by(Left, beats("C2+C3 B1+B2 Bb1+Bb2 G1+G2", 0.5)), look_ahead_s), "51".repeat(4));
    }
}

#[test]
fn block_triads_and_their_inversions() {
    for look_ahead_s in [WHOLE, LIVE] {
        assert_eq!(spelled(&beats("C4+E4+G4 E4+G4+C5 G4+C5+E5 C5+E5+G5", 0.7), look_ahead_s), "R135 R125 R135 R135");
        assert_eq!(spelled(&beats("C2+E2+G2 E2+G2+C3 G2+C3+E3", 0.7), look_ahead_s), "L531 L531 L521");
    }
}

#[test]
fn an_octave_bass_under_chords() {
    let notes = beats("C2+C3+E4+G4+C5 G1+G2+D4+G4+B4 A1+A2+E4+A4+C5 F1+F2+F4+A4+C5", 0.8);
    for look_ahead_s in [WHOLE, LIVE] {
        // Pianists take a second inversion with 1 2 4 as readily as with 1 3 5.
        assert_eq!(spelled(&notes, look_ahead_s).replace("R124", "R135"), "L51 R125 L51 R135 L51 R135 L51 R135");
    }
}

#[test]
fn a_walking_bass_under_voicings_stays_in_the_left_hand_and_is_legato() {
    let notes = beats("D2+C4+F4+A4 F2 A2 Ab2 G2+B3+F4+A4 B2 D3 Db3 C3+B3+E4+G4 G2 E2 Db2", 0.45);
    for look_ahead_s in [WHOLE, LIVE] {
        let found = choices(&notes, Player::default(), look_ahead_s);
        assert!(notes.iter().zip(&found).all(|(note, choice)| (choice.hand == Left) == (note.pitch < 55)));
    }
    let bass: Vec<Finger> =
        choices(&notes, Player::default(), WHOLE).iter().filter(|c| c.hand == Left).map(|c| c.finger).collect();
    assert!(bass[0] == Finger::Little && bass.windows(2).all(|pair| pair[0] != pair[1]), "{bass:?}");
}

#[test]
fn an_alberti_bass_pivots_on_the_thumb() {
    let notes = beats(&"C3 G3 E3 G3 ".repeat(4), 0.2);
    for (look_ahead_s, from) in [(WHOLE, 0), (LIVE, 4)] {
        let found = spelled(&notes, look_ahead_s).replace(' ', "");
        assert!(
            found.as_bytes().chunks(8).skip(from / 4).all(|figure| matches!(figure, b"L5L1L3L1" | b"L5L1L2L1")),
            "{found}"
        );
    }
}

#[test]
fn a_trill_keeps_two_strong_fingers() {
    for look_ahead_s in [WHOLE, LIVE] {
        let found = digits(&beats(&"C5 D5 ".repeat(8), 0.08), look_ahead_s);
        assert!(["23", "13", "12", "24"].iter().any(|pair| found == pair.repeat(8)), "{found}");
    }
}

#[test]
fn a_melody_alone_in_the_bass_is_the_left_hands() {
    let notes = beats("E2 E2 F2 G2 G2 F2 E2 D2 C2 C2 D2 E2 E2 D2 D2", 0.4);
    for look_ahead_s in [WHOLE, LIVE] {
        assert!(!spelled(&notes, look_ahead_s).contains('R'), "{}", spelled(&notes, look_ahead_s));
    }
    assert!(digits(&notes, WHOLE).contains("1123455"));
}

#[test]
fn fast_repeated_notes_change_fingers() {
    for look_ahead_s in [WHOLE, LIVE] {
        let found = digits(&line([72; 12], 0.1), look_ahead_s);
        assert!(found.as_bytes().windows(2).all(|pair| pair[0] != pair[1]), "{found}");
    }
}

#[test]
fn a_first_note_leans_to_its_side_and_at_the_ends_to_the_little_one() {
    for pitch in (21..=52).chain(60..=108) {
        let found = spelled(&[Note::new(0.0, 0.5, pitch)], LIVE);
        let side = if pitch < 60 { 'L' } else { 'R' };
        let fingers = if (22..=107).contains(&pitch) { "12345" } else { "5" };
        assert!(fingers.chars().any(|finger| found == format!("{side}{finger}")), "{pitch}: {found}");
    }
}

#[test]
fn a_hand_that_crosses_over_an_accompaniment_is_followed() {
    let mut notes = beats(&"C4 E4 G4 E4 ".repeat(8), 0.15);
    let accompaniment = notes.len();
    notes.extend(
        beats("C2 G2 C6 G2 C2 G2 C6 G2", 0.6).into_iter().map(|note| Note { offset_s: note.onset_s + 0.2, ..note }),
    );
    let found = choices(&notes, Player::default(), WHOLE);
    assert!(found[..accompaniment].iter().all(|choice| choice.hand == Right));
    assert!(found[accompaniment..].iter().all(|choice| choice.hand == Left), "{:?}", &found[accompaniment..]);
}

/// Long enough for each hand to get a thread of its own.
#[test]
fn a_long_piece_keeps_each_hands_fingering() {
    let scales = |hand, tonic| {
        let scale = by(hand, line(major_scale(tonic, 1), 0.25));
        (0..150).flat_map(move |lap| {
            let later_s = 8.0 * f64::from(lap);
            scale.clone().into_iter().map(move |n| Note {
                onset_s: n.onset_s + later_s,
                offset_s: n.offset_s + later_s,
                ..n
            })
        })
    };
    let notes: Vec<Note> = scales(Right, 60).chain(scales(Left, 48)).collect();
    assert_eq!(digits(&notes, WHOLE), "12312345".repeat(150) + &"54321321".repeat(150));
}

#[test]
fn a_hand_that_crosses_over_for_one_note_does_not_take_the_thumb() {
    for note in ["C5", "E5", "G5", "C6"] {
        let fingers = digits(&by(Left, beats(&format!("C3 {note} C3"), 1.0)), WHOLE);
        assert!(["2", "3"].contains(&&fingers[1..2]), "{note}: {fingers}");
    }
}
