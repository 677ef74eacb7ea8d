//! Whose guesses a stored lesson has.

use handoscope::internals::document::open_model;
use handoscope::internals::files::lesson::LessonFile;
use handoscope::internals::fingering::Fingerer;
use handoscope::internals::piano::{HandSpan, Note, Piece};
use handoscope::internals::script::Lesson;

#[test]
fn a_lesson_names_the_model_that_made_its_guesses() {
    let model = open_model("tests/fixtures/model-1.model".as_ref()).unwrap();
    let [own, usual] = [Some(model), None].map(|own_model| Fingerer { own_model, ..Fingerer::default() });
    let piece = Piece::from_notes(vec![Note::new(0.0, 1.0, 60)]);
    let reopened = |fingerer: &Fingerer| {
        let lesson = Lesson::new(String::new(), piece.clone()).fingered(fingerer);
        LessonFile::read(&LessonFile { lesson, span: HandSpan::DEFAULT }.to_bytes()).unwrap().lesson
    };
    assert_eq!([&own, &usual].map(|it| reopened(it).guesses.made_by), [Some(own.id()), Some(usual.id())]);
    // A lesson opens as it was left, unless another model is asked for.
    assert!(reopened(&own).is_fingered_for(&own) && reopened(&own).is_fingered_for(&usual));
    assert!(!reopened(&usual).is_fingered_for(&own));
}
