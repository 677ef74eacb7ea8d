//! Mistakes that any player sees at once, the reasons for a fingering, and the warning where there is none to be had.

use handoscope::internals::engine::Settings;
use handoscope::internals::export::Mode;
use handoscope::internals::fingering::{Fingerer, Player};
use handoscope::internals::piano::Hand::{Left, Right};
use handoscope::internals::piano::{AtBeat, HandSpan, Note, Piece, Reach};
use handoscope::{Finger, Term};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::music::*;

fn transposed(notes: &[Note], semitones: u8) -> Vec<Note> {
    notes.iter().map(|&note| Note { pitch: note.pitch + semitones, ..note }).collect()
}

#[test]
fn a_tenth_under_a_full_chord_is_rolled_from_the_bass_and_the_arms_stay_apart() {
    for (semitones, look_ahead_s) in (0..12).flat_map(|semitones| [(semitones, WHOLE), (semitones, LIVE)]) {
        let notes = transposed(&beats("Bb1+D3+F3+A3+C4+G4", 1.0), semitones);
        let found = choices(&notes, Player { span: HandSpan::clamped(200.0), ..Player::default() }, look_ahead_s);
        assert!(found.is_sorted_by_key(|choice| choice.hand), "{semitones}: {found:?}");
        assert!(found[0].let_go_s.is_some() && found[5].let_go_s.is_none(), "{semitones}: {found:?}");
    }
}

#[test]
fn a_seventh_and_an_octave_take_the_outer_fingers_while_those_are_free() {
    assert_eq!(digits(&by(Left, beats("G2+F3 C2+Bb2", 1.0)), WHOLE), "5151");
    assert_eq!(digits(&by(Left, beats("D2 D3 D2 D3", 0.3)), WHOLE), "5151");
}

#[test]
fn a_tune_that_ends_within_its_position_does_not_pass_the_thumb_for_the_last_note() {
    for text in ["C5 D5 E5 F5", "G4 A4 B4 C5"] {
        let found = digits(&by(Right, beats(text, 0.8)), WHOLE);
        assert!(["1234", "2345"].contains(&&*found), "{text}: {found}");
    }
}

#[test]
fn at_first_hearing_a_rising_chord_keeps_a_finger_for_its_octave() {
    for text in ["C4 E4 G4 C5", "A3 C4 E4 A4", "G4 B4 D5 G5"] {
        let found = digits(&by(Right, beats(text, 0.3)), LIVE);
        assert!(!found[..3].contains('5'), "{text}: {found}");
    }
}

#[test]
fn a_figure_keeps_its_fingers_from_its_first_repeat() {
    for (text, look_ahead_s) in
        ["D4 A4 F4 A4 ", "B4 A4 G4 A4 ", "C4+E4 G4 "].into_iter().flat_map(|text| [(text, WHOLE), (text, LIVE)])
    {
        let found = digits(&by(Right, beats(&text.repeat(4), 0.25)), look_ahead_s);
        let playings: Vec<&[u8]> = found.as_bytes().chunks(found.len() / 4).map(|playing| &playing[1..]).collect();
        assert!(playings[0] == playings[1] && playings[1] == playings[2], "{text} {look_ahead_s}: {found}");
    }
}

#[test]
fn given_fingers_in_one_position_tell_the_hand() {
    for (text, fingers, hands) in [
        ("D5 E5 F#5 G5 A5", "54321", "LLLLL"),
        ("F2 G2 A2 Bb2", "1234", "RRRR"),
        ("A4+C5+E5", "531", "LLL"),
        ("C4 C5 C4 C5 D4 D5 D4 D5", "15151515", "RRRRRRRR"),
        ("B4 B4 C5 D5 D5 C5 B4 A4", "33211234", "LLLLLLLL"),
        ("G4 A4 B4 C5 D5 C5 B4", "5430000", "LLLLLLL"),
        ("E4 D4 D4 B3 A3 A3 G3 E4", "32223343", "RRRLLLLR"),
    ] {
        let given = |(note, digit): (Note, u8)| Note { finger: Finger::from_number(digit - b'0'), ..note };
        let notes: Vec<Note> = beats(text, 0.6).into_iter().zip(fingers.bytes()).map(given).collect();
        let found = choices(&notes, Player::default(), WHOLE);
        assert_eq!(found.iter().map(|choice| &choice.hand.name()[..1]).collect::<String>(), hands, "{text}");
    }
}

#[test]
fn a_cluster_in_one_hand_is_named_as_a_roll() {
    let notes = by(Left, beats("C3+D3+E3+F3+G3+A3+B3", 1.0));
    let warnings = source_of(notes, Settings::default(), Mode::WholePiece).conflicts(0.0..f64::INFINITY, false);
    assert!(
        warnings.len() == 1 && warnings[0].contains("given hands and fingers cannot hold every note at 1.00 s"),
        "{warnings:?}"
    );
}

#[test]
fn what_two_hands_cannot_hold_is_named_unless_the_pedal_holds_it() {
    let bass = Note { hand: Some(Left), ..Note::new(1.0, 4.0, 36) };
    let notes = [vec![bass], by(Left, beats("- G3+C4+E4 G3+C4+E4", 1.0))].concat();
    let warnings =
        |notes: Vec<Note>| source_of(notes, Settings::default(), Mode::WholePiece).conflicts(0.0..f64::INFINITY, false);
    assert_eq!(
        warnings(notes.clone()),
        [
            "the given hands and fingers cannot hold every note at 1.00 s; there, chords are rolled or keys are let go early"
        ]
    );
    assert!(warnings(beats("C2+C3+E4+G4+C5", 1.0)).is_empty());

    let pedal = [(2.1, true), (8.0, false)].map(|(beat, value)| AtBeat { beat, value });
    let piece = Piece { pedal: pedal.into_iter().collect(), ..Piece::from_notes(notes) };
    let source = handoscope::internals::export::ExportSource::new(&piece, Default::default(), Mode::WholePiece);
    assert!(source.choices()[0].unwrap().let_go_s.is_some() && source.conflicts(0.0..f64::INFINITY, false).is_empty());
    assert!((0..piece.notes.len()).all(|index| source.script().out_of_reach_of(index).is_none()));
}

#[test]
fn a_phrase_has_other_fingerings_that_differ_and_say_what_they_cost() -> Result<(), handoscope::Error> {
    let piece = handoscope::Piece::from_bytes(b"pitch\nC4\nD4\nE4\nF4\nG4\nA4\nB4\nC5\n")?;
    let fingering = piece.finger(handoscope::Player::default());
    let phrase: Vec<usize> = (0..8).collect();
    let alternatives = fingering.alternatives(&phrase)?;
    assert!((2..=3).contains(&alternatives.len()), "{alternatives:?}");
    let totals: Vec<f32> = alternatives.iter().map(|it| it.costs.iter().map(|(_, cost)| cost).sum()).collect();
    assert!(totals[0] > 0.0 && totals.is_sorted(), "{totals:?}");
    for (index, alternative) in alternatives.iter().enumerate() {
        assert!(
            alternative.changes.len() >= 2 && alternatives[..index].iter().all(|it| it.changes != alternative.changes)
        );
        assert!(alternative.changes.iter().all(|&(index, finger)| fingering.notes()[index].finger != Some(finger)));
    }
    assert!(fingering.reasons(&[3])?.iter().any(|&(term, _)| term == Term::Habit));
    assert_eq!(
        fingering.alternatives(&[8]).unwrap_err().to_string(),
        "there is no note at index 8; the piece has 8 notes"
    );

    // With its lower key given, a seventh has only fingers that stretch more.
    let seventh = handoscope::Piece::from_bytes(b"onset\tpitch\thand\tfinger\n0\tC4\tR\t1\n0\tB4\tR\t0\n")?;
    let fingering = seventh.finger(handoscope::Player::default().with_hand_span_mm(195.0)?);
    assert!(fingering.reasons(&[0])?.is_empty());
    let narrower = fingering.alternatives(&[1])?.into_iter().find(|it| it.changes == [(1, Finger::Ring)]).unwrap();
    assert!(narrower.costs.iter().any(|&(term, cost)| term == Term::Stretch && cost > 0.0), "{narrower:?}");
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn however_a_chord_is_spread_or_corrected_no_hand_holds_more_than_it_reaches(
        keys in prop::collection::btree_map(30_u8..95, 0.0..1.0_f64, 2..9),
        spread_s in prop::sample::select(vec![0.0, 0.02, 0.06, 0.3]),
        corrected in prop::option::of((0_usize..2, any::<bool>(), 0_usize..5)),
        mm in 150.0_f32..270.0,
        is_live: bool,
    ) {
        let mut notes: Vec<Note> = keys.iter().map(|(&pitch, share)| Note::new(1.0 + spread_s * share, 3.0, pitch)).collect();
        if let Some((index, is_right, finger)) = corrected {
            notes[index] = Note { hand: Some(if is_right { Right } else { Left }), finger: Some(Finger::ALL[finger]), ..notes[index] };
        }
        let span = HandSpan::clamped(mm);
        let found = choices(&notes, Player { span, ..Player::default() }, if is_live { LIVE } else { WHOLE });
        let held = |index: usize| {
            let choice = found[index];
            let finger = choice.handover.map_or(choice.finger, |handover| handover.to);
            choice.let_go_s.is_none().then(|| (choice.hand, (finger, notes[index].key().unwrap().spot(choice.hand))))
        };
        for ((hand, a), (other, b)) in (0..notes.len()).flat_map(|a| (0..a).filter_map(move |b| held(a).zip(held(b)))) {
            let reach = Reach::new(span);
            let fits = reach.excess_mm(a, b) == 0.0 || a.0 == b.0 && a.1.is_beside(b.1);
            prop_assert!(hand != other || fits, "{a:?} and {b:?} of {found:?}");
        }
    }
}

#[test]
fn a_passage_that_is_given_other_fingers_than_before_is_no_mixture_of_both() {
    let tune = [74, 67, 69, 71, 72, 74, 67, 67, 76, 72, 74, 76, 78, 79, 67, 67, 72, 74, 72, 71, 69, 71, 69, 67];
    let mut notes = by(Right, line(tune.repeat(2), 0.3));
    for (index, number) in (8..).zip([5, 2, 3, 1, 2, 3]).chain((32..).zip([3, 1])) {
        notes[index].finger = Finger::from_number(number);
    }
    let fingers: Vec<u8> = Fingerer::default().finger(&notes).iter().map(|it| it.unwrap().finger.number()).collect();
    assert_eq!(fingers[32..38], [3, 1, 2, 3, 4, 5]);
}
