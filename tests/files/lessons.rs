//! Lessons as files.

use std::sync::Arc;

use handoscope::internals::files::lesson::Lesson;
use handoscope::internals::files::musicxml;
use handoscope::internals::fingering::{Model, Player};
use handoscope::internals::piano::{Finger, HandSpan, Hands};
use handoscope::internals::script::{Correction, Script};

use crate::{assert_refused, load, read};

pub const FORMAT_1: &str = include_str!("../fixtures/lesson-1.handoscope");

fn lesson() -> Lesson {
    let (model, span) = (Model::built_in(), HandSpan::clamped(185.0));
    let script = Script::new("Étude".into(), read(crate::musicxml::sampler()))
        .planned(&model, Player { span, hands: Hands::Both });
    let script = script.corrected(&[script.len() - 1], Correction::Finger(Finger::Ring), &model);
    Lesson { script: Arc::new(script), span, looped_s: Some(0.5..2.0) }
}

fn written(lesson: &Lesson) -> Vec<u8> {
    let mut bytes = Vec::new();
    lesson.write(&mut bytes).unwrap();
    bytes
}

fn assert_is_the_lesson(found: &Lesson) {
    let script = &found.script;
    assert_eq!((script.name.as_str(), found.span.mm(), found.looped_s.clone()), ("Étude", 185.0, Some(0.5..2.0)));
    assert_eq!(script.note(script.len() - 1).finger, Some(Finger::Ring));
    assert!(script.player.is_some() && script.choices.iter().all(Option::is_some));
    // The score is still there to take the fingering.
    let score = read(musicxml::fingered(&script.piece, &script.choices).unwrap());
    assert!(script.piece.score.is_some() && score.notes.iter().all(|note| note.finger.is_some()));
    assert_eq!(crate::timed(&score), crate::timed(&script.piece));
}

#[test]
fn a_lesson_survives_a_round_trip() {
    let bytes = written(&lesson());
    let found = load(&bytes).lesson.unwrap();
    assert_is_the_lesson(&found);
    assert_eq!(written(&found), bytes);
}

#[test]
fn a_lesson_of_format_1_opens() {
    assert_is_the_lesson(&load(FORMAT_1).lesson.unwrap());
}

#[test]
fn a_cut_off_or_newer_lesson_is_refused_with_the_cause() {
    for length in [3, 20, 40, 200, FORMAT_1.len() - 1] {
        assert_refused(&FORMAT_1.as_bytes()[..length], "this lesson cannot be opened: it is damaged (it is cut short)");
    }
    assert_refused(FORMAT_1.replace("\"format\":1", "\"format\":2"), "saved by a newer Handoscope (format 2)");
}
