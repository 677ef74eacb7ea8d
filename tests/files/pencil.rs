//! The editor's pencil, on the staff and in every file that shows it.

use handoscope::internals::files::lesson::LessonFile;
use handoscope::internals::files::musescore_page::finished_text;
use handoscope::internals::files::musicxml::{BELOW, NEAR_SLUR, fingered_text, page_text};
use handoscope::internals::notation::{Highlights, Ink, Numbers, Position, Shape};
use handoscope::internals::piano::{Finger, Hand, Hands, Pencil};
use handoscope::internals::script::{Correction, Lesson, Section};
use serde_json::Value;

use crate::needed::minuet;
use crate::shorthand::{REPEAT, lesson, piano};
use crate::staff::{assert_staff_is_as_page, corrected, engraved};

/// Format 2 with pencil marks, a seen finger, a rolled chord and a note from the left hand's channel.
const PENCILLED: &str = include_str!("../fixtures/lesson-2-pencilled.handoscope");

fn exported(lesson: &Lesson, numbers: Numbers) -> String {
    fingered_text(&lesson.piece.timed(), lesson.script(), numbers, Default::default()).unwrap()
}

/// The texts of the numbers that MuseScore is given.
fn stacks(lesson: &Lesson, numbers: Numbers) -> Vec<String> {
    let page = page_text(&lesson.piece.timed(), lesson.script(), numbers, Default::default()).unwrap();
    let texts = page.split("<fingering").skip(1).map(|element| element.split(['>', '<']).nth(1).unwrap());
    texts.map(|text| text.replace(BELOW, " below").replace(NEAR_SLUR, " slurred")).collect()
}

fn remarks_on_staff(lesson: &Lesson) -> Vec<String> {
    let picture = engraved(lesson, Numbers::All).picture(Position::default(), 400.0, &Highlights::default());
    let texts = picture.items.iter().filter(|item| item.ink == Ink::Correction).map(|item| &item.shape);
    texts.filter_map(|shape| if let Shape::Text { text, .. } = shape { Some(text.to_string()) } else { None }).collect()
}

#[test]
fn any_one_number_is_shown_or_hidden_in_all_its_passes_and_no_finger_moves() {
    let plain = lesson(piano(&format!("C5.1 D5 E5.3-4 F5 {REPEAT}")));
    let marked =
        corrected(&corrected(&plain, &[4, 2], Correction::Show(Some(false))), &[1], Correction::Show(Some(true)));
    assert_eq!(marked.choices(), plain.choices());
    assert_eq!([0, 5].map(|index| marked.piece.notes[index].pencil.is_shown), [Some(false), Some(true)]);
    assert_eq!(assert_staff_is_as_page(&plain).0[..3], ["1", "2", "34"]);
    assert_eq!(assert_staff_is_as_page(&marked).0[..3], ["", "2", ""]);
    assert_eq!(stacks(&marked, Numbers::Given), ["2"]);
    assert_eq!(corrected(&marked, &[0, 1, 2], Correction::Remove).piece, plain.piece);
}

#[test]
fn a_change_of_finger_is_played_and_the_line_goes_on_from_the_new_finger() {
    let plain = lesson(piano("C5 D5 E5 F5 | G5:2 A5 B5 | C6:4"));
    let struck = corrected(&plain, &[4], Correction::Finger(Finger::Little));
    let changed = corrected(&struck, &[4], Correction::Change(Some(Finger::Index)));
    let choices: Vec<_> = changed.choices().into_iter().flatten().collect();
    let handover = choices[4].handover.unwrap();
    assert!(handover.to == Finger::Index && (2.1..2.9).contains(&handover.time_s), "{handover:?}");
    assert_eq!(choices[4..].iter().map(|choice| choice.finger.number()).collect::<Vec<_>>(), [5, 3, 4, 5]);
    assert_eq!(assert_staff_is_as_page(&changed).0[4], "52");
    assert_eq!(stacks(&changed, Numbers::Given), ["5–2"]);
    for correction in [Correction::Change(None), Correction::Finger(Finger::Index), Correction::Hand(Hand::Left)] {
        assert!(corrected(&changed, &[4], correction).piece.notes[4].pencil.is_empty(), "{correction:?}");
    }
}

#[test]
fn an_export_opens_with_its_marks_and_a_remark_is_never_read_as_music() {
    let text = piano("C5.1-2 D5.2 E5 F5.4-5 | G5:4 | A5:4 | B5:4 | C6:4 | D6:4");
    let remarks =
        ["l.h.", "D.C. al Fine", "3", "rit.", "<b>f</b> & \"pp\" ?> in a remark of more than one line", "右手"];
    for is_score in [true, false] {
        let mut marked = lesson(&text);
        if !is_score {
            marked.piece.score = None;
            marked.piece.notes.iter_mut().for_each(|note| note.written = None);
        }
        marked = corrected(&marked, &[0], Correction::Show(Some(false)));
        marked = corrected(&marked, &[1, 3], Correction::Change(Some(Finger::Middle)));
        marked =
            corrected(&corrected(&marked, &[2], Correction::Finger(Finger::Ring)), &[2], Correction::Show(Some(false)));
        for (bar, remark) in (0..).zip(remarks) {
            marked = marked.with_remark(&(4.0 * f64::from(bar)..4.0 * f64::from(bar + 1)), remark).unwrap();
        }
        assert_staff_is_as_page(&marked);
        let back = lesson(exported(&marked, Numbers::Needed));
        let marks = |lesson: &Lesson| -> Vec<_> {
            lesson.piece.notes.iter().map(|note| (note.onset_beat, note.correction, note.pencil)).collect()
        };
        assert_eq!((marks(&back), &back.piece.remarks), (marks(&marked), &marked.piece.remarks));
        assert!(!is_score || back.piece.score.as_deref() == Some(&*text));
        assert_eq!(remarks_on_staff(&back)[0], "l.h.");
    }
}

#[test]
fn a_lesson_keeps_its_pencil_marks_and_its_choice_of_numbers() {
    let file = LessonFile::read(PENCILLED.as_bytes()).unwrap();
    let (lesson, notes) = (&file.lesson, &file.lesson.piece.notes);
    assert_eq!((lesson.numbers, notes[2].pencil.changed_to), (Some(Numbers::Needed), Some(Finger::Little)));
    assert_eq!(lesson.set_aside[0][1].pencil, Pencil { is_shown: Some(false), changed_to: None });
    assert!(notes[0].is_on_left_channel && notes[1].is_rolled && notes[4].seen.is_some_and(|seen| seen.is_sure));
    assert_eq!(assert_staff_is_as_page(lesson).0, ["5", "", "45", "4", "3", "2"]);
    assert_eq!(remarks_on_staff(lesson), ["Très <doux> & lié"]);
    let [old, new] = [PENCILLED.as_bytes(), &file.to_bytes()].map(|it| serde_json::from_slice::<Value>(it).unwrap());
    assert_eq!(old, new);
    crate::assert_refused(PENCILLED.replace("[5,[true", "[6,[true"), "a pencil mark is out of range");
}

#[test]
fn on_the_page_a_hands_numbers_are_one_stack_in_the_order_of_their_notes() {
    let voices = lesson(piano("C5:4.1 & G5:2.slur.5 F5:2.slurred.4 & @2 C3+E3+G3:4.5.3.1"));
    assert_eq!(stacks(&voices, Numbers::All), ["5\n1 slurred", "4 slurred", "1\n3\n5 below"]);
    assert_staff_is_as_page(&lesson(minuet()));
}

#[test]
fn musescore_gets_the_assignment_as_text_and_numbers_that_it_keeps_clear_of_slurs() {
    let section = Section {
        name: "<b>Opening".into(),
        beats: 0.0..12.0,
        hands: Hands::Only(Hand::Left),
        speed: 0.5,
        comment: "Light & even\n</text>".into(),
    };
    let tasks = Lesson { sections: [section].into(), ..lesson(minuet()) }.tasks();
    let chord = |text: String| format!("<Chord><Note><Fingering><text>{text}</text></Fingering></Note></Chord>");
    let chords = chord(format!("4{NEAR_SLUR}")) + &chord(format!("2{BELOW}"));
    let [third, fourth] = ["3.01", "4.20"].map(|version| {
        let staff = format!("<Staff><Measure><voice>{chords}</voice></Measure></Staff>");
        finished_text(&format!("<museScore version='{version}'><Score>{staff}</Score></museScore>"), &tasks).unwrap()
    });
    let assignment = "1. &lt;b&gt;Opening: bars 1 to 4, left hand, tempo 60</b>\nLight &amp; even\n&lt;/text&gt;";
    for page in [&third, &fourth] {
        assert!(page.contains(assignment) && page.contains("<placement>below</placement><text>2</text>"), "{page}");
    }
    assert!(third.contains("<text>4</text></Dynamic><Chord><Note></Note>") && !fourth.contains("Dynamic"));
}
