//! Where a correction goes, what it does to its neighbours, and when it cannot be played.

use handoscope::internals::files::{self, ReadOptions};
use handoscope::internals::fingering::Fingerer;
use handoscope::internals::piano::{Finger, Hand, Note, Piece};
use handoscope::internals::script::{Correction, Lesson};

fn fingered(notes: Vec<Note>) -> Lesson {
    Lesson::new(String::new(), Piece::from_notes(notes)).fingered(&Fingerer::default())
}

fn line(pitches: &[u8], step_s: f64, legato: f64, hand: Hand) -> Vec<Note> {
    let note = |(index, &pitch): (usize, &u8)| {
        let onset_s = step_s * index as f64;
        Note { hand: Some(hand), ..Note::new(onset_s, onset_s + legato * step_s, pitch) }
    };
    pitches.iter().enumerate().map(note).collect()
}

fn corrected(lesson: &Lesson, indices: &[usize], correction: Correction) -> Lesson {
    lesson.with_corrections(&lesson.corrected_notes(indices, correction), &Fingerer::default()).unwrap()
}

fn fingers(lesson: &Lesson) -> Vec<u8> {
    lesson.choices().iter().map(|choice| choice.unwrap().finger.number()).collect()
}

#[test]
fn the_neighbours_of_a_correction_neither_hop_nor_cross() {
    for (hand, pitches) in [(Hand::Right, [60, 62, 64, 65]), (Hand::Left, [53, 52, 50, 48])] {
        for (step_s, legato) in [(0.25, 1.0), (0.5, 0.9), (1.0, 0.95)] {
            let lesson = fingered(line(&pitches, step_s, legato, hand));
            for (index, finger) in (0..4).flat_map(|index| Finger::ALL.map(|finger| (index, finger))) {
                let fingers = fingers(&corrected(&lesson, &[index], Correction::Finger(finger)));
                // The line goes outward. After a given little finger, the thumb starts again or that finger hops.
                let is_step = |&[a, b]: &[u8; 2]| match a {
                    5 => finger == Finger::Little && [1, 5].contains(&b),
                    _ => b > a || (b == 1 && a > 1),
                };
                assert!(fingers.array_windows().all(is_step), "{hand:?} at {step_s} s: {fingers:?} for note {index}");
            }
        }
    }
}

#[test]
fn a_correction_that_no_hand_can_play_has_its_reason() {
    let chord = |pitches: &[u8]| fingered(pitches.iter().map(|&pitch| Note::new(0.0, 1.0, pitch)).collect());
    let right = |lesson: &Lesson| corrected(lesson, &[0, 1, 2], Correction::Hand(Hand::Right));
    let triad = right(&chord(&[60, 64, 67]));
    assert_eq!(triad.script().why_unplayable(0), None);
    let reason = |lesson: Lesson| lesson.script().why_unplayable(0).unwrap();
    assert_eq!(
        reason(corrected(&triad, &[0, 1, 2], Correction::Finger(Finger::Middle))),
        "finger 3 cannot hold C4 and E4 at once"
    );
    assert!(reason(right(&chord(&[60, 81]))).starts_with("C4 to A5 is 21 semitones, too wide"));
    let crossed =
        corrected(&corrected(&triad, &[0], Correction::Finger(Finger::Ring)), &[1], Correction::Finger(Finger::Index));
    assert_eq!(reason(crossed), "fingers 4 and 2 would cross on C4 and E4");
}

/// Four bars of a tune over two-note chords. The second bar begins with notes 3 to 5.
fn tune_over(chord: [u8; 2], tune: u8) -> Lesson {
    let bar = |bar: u8| [chord[0], chord[1], tune].map(|pitch| Note::new(bar.into(), f64::from(bar) + 0.9, pitch));
    fingered((0..4).flat_map(bar).collect())
}

#[test]
fn a_correction_that_leaves_no_finger_for_the_rest_of_its_chord_is_marked() {
    let little_on_top = corrected(&tune_over([50, 55], 76), &[4], Correction::Finger(Finger::Little));
    assert!(little_on_top.script().why_unplayable(4).unwrap().contains("D3"));
    let tune_in_the_left = corrected(&tune_over([50, 53], 67), &[5], Correction::Hand(Hand::Left));
    assert!(tune_in_the_left.script().why_unplayable(5).unwrap().contains("D3"));
}

#[test]
fn a_left_hand_that_crosses_over_the_right_is_not_marked() {
    let bar = |bar: u8| {
        let pitches = [64, 67, if bar == 1 { 84 } else { 43 }];
        pitches.map(|pitch| Note::new(bar.into(), f64::from(bar) + 0.5, pitch))
    };
    let lesson = fingered((0..4).flat_map(bar).collect());
    let crossed = corrected(&lesson, &[5], Correction::Hand(Hand::Left));
    assert_eq!(crossed.choices()[3].unwrap().hand, Hand::Right);
    assert_eq!(crossed.script().why_unplayable(5), None);
}

#[test]
fn a_correction_goes_to_every_pass_of_a_written_repeat() {
    let note =
        |step: &str| format!("<note><pitch><step>{step}</step><octave>5</octave></pitch><duration>1</duration></note>");
    let score = format!(
        r#"<score-partwise><part-list><score-part id="P"><part-name>Piano</part-name></score-part></part-list><part id="P">
        <measure number="1"><attributes><divisions>1</divisions></attributes>{0}<barline><repeat direction="backward"/></barline></measure>
        <measure number="2">{0}</measure></part></score-partwise>"#,
        ["C", "D", "E", "F"].map(note).concat()
    );
    let lesson = files::parse(score.as_bytes(), &ReadOptions::default()).unwrap().lesson.fingered(&Fingerer::default());
    let changed = corrected(&lesson, &[5], Correction::Finger(Finger::Ring));
    assert_eq!(corrected_indices(&changed), [1, 5]);
    assert_eq!(corrected_indices(&corrected(&changed, &[1], Correction::Remove)), [] as [usize; 0]);
}

#[test]
fn a_correction_is_spread_to_like_passages_in_any_octave_and_to_no_other() {
    let tune = [60, 62, 64, 65, 67, 64];
    let pitches =
        [tune, [67, 65, 64, 62, 60, 62], tune, tune.map(|pitch| pitch + 12), tune.map(|pitch| pitch + 2)].concat();
    let lesson = corrected(&fingered(line(&pitches, 0.5, 0.9, Hand::Right)), &[2], Correction::Finger(Finger::Thumb));
    assert_eq!(corrected_indices(&corrected(&lesson, &[2], Correction::Spread)), [2, 14, 20]);
}

#[test]
fn a_scale_through_the_keys_of_a_slower_figure_is_no_like_passage() {
    let thirds = line(&[60, 64, 67, 71, 74], 0.5, 0.9, Hand::Right);
    let scale = line(&[60, 62, 64, 65, 67, 69, 71, 72, 74], 0.25, 0.9, Hand::Right);
    let later = |notes: &[Note], by_s: f64| -> Vec<Note> {
        notes
            .iter()
            .map(|note| Note { onset_s: note.onset_s + by_s, offset_s: note.offset_s + by_s, ..*note })
            .collect()
    };
    let lesson = fingered([thirds.clone(), later(&scale, 4.0), later(&thirds, 8.0)].concat());
    let lesson = corrected(&lesson, &[2], Correction::Finger(Finger::Thumb));
    assert_eq!(corrected_indices(&corrected(&lesson, &[2], Correction::Spread)), [2, 16]);
}

fn corrected_indices(lesson: &Lesson) -> Vec<usize> {
    lesson.piece.notes.iter().enumerate().filter_map(|(index, note)| note.correction.map(|_| index)).collect()
}
