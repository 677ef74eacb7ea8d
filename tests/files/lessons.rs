//! Lessons as files.

use handoscope::internals::document::Project;
use handoscope::internals::files::lesson::LessonFile;
use handoscope::internals::files::{self, ReadOptions};
use handoscope::internals::fingering::{Fingerer, Player};
use handoscope::internals::notation::Numbers;
use handoscope::internals::piano::{Hand, HandSpan, Hands};
use handoscope::internals::script::{AttemptKind, Correction, Lesson, SlipKind};
use handoscope::{ErrorKind, ExportOptions, Finger};

use crate::{assert_refused, open, timed, utf16};

pub const FORMAT_1: &str = include_str!("../fixtures/lesson-1.handoscope");
pub const FORMAT_2: &str = include_str!("../fixtures/lesson-2.handoscope");
/// Format 2 with ornaments and an arrangement.
pub const PERFORMED: &str = include_str!("../fixtures/lesson-2-performed.handoscope");
/// Format 2 with a section and a pass of practice.
pub const ASSIGNED: &str = include_str!("../fixtures/lesson-2-assigned.handoscope");

fn lesson() -> LessonFile {
    let player = Player { span: HandSpan::clamped(185.0), hands: Hands::Both, ..Player::default() };
    let mut project = Project::default();
    let loaded = files::parse(crate::musicxml::sampler().as_bytes(), &ReadOptions::default()).unwrap();
    project.open("Étude.xml".as_ref(), loaded);
    let shown = project.document().current().unwrap().clone();
    project.correct(&shown, &[shown.lesson.piece.notes.len() - 1], Correction::Finger(Finger::Ring));
    project.set_loop(Some(0.5..2.0));
    let lesson = Lesson::clone(&project.document().current().unwrap().lesson);
    LessonFile { lesson: lesson.fingered(&Fingerer::new(player)), span: player.span }
}

fn assert_is_the_lesson(bytes: &[u8]) {
    let lesson = LessonFile::read(bytes).unwrap().lesson;
    let loop_s = lesson.loop_s().unwrap();
    assert_eq!(lesson.name, "Étude");
    assert!((loop_s.start - 0.5).abs() < 1e-9 && (loop_s.end - 2.0).abs() < 1e-9 && lesson.guesses.are_complete());
    let piece = open(bytes);
    assert_eq!((piece.player().hand_span_mm(), piece.notes().last().unwrap().finger), (185.0, Some(Finger::Ring)));
    // The score is still there to take the fingering.
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.musicxml");
    piece.finger(piece.player()).export(&path, &ExportOptions::default()).unwrap();
    let text = std::fs::read_to_string(path).unwrap();
    let fingers = piece.finger(piece.player()).notes().into_iter().map(|note| note.finger);
    assert!(
        text.contains("dalsegno")
            && open(&text).finger(Default::default()).notes().iter().map(|note| note.finger).eq(fingers)
    );
    assert_eq!(timed(&open(&text)), timed(&piece));
}

#[test]
fn a_lesson_survives_a_round_trip() {
    let bytes = lesson().to_bytes();
    assert_is_the_lesson(&bytes);
    assert_eq!(LessonFile::read(&bytes).unwrap().to_bytes(), bytes);
}

#[test]
fn a_lesson_of_each_released_format_opens_however_an_editor_has_saved_it() {
    for text in [FORMAT_1, FORMAT_2, ASSIGNED] {
        for bytes in [text.into(), format!("\u{FEFF}{text}\r\n").into(), utf16(text, u16::to_le_bytes)] {
            assert_is_the_lesson(&bytes);
        }
    }
}

#[test]
fn an_assignment_opens_with_its_sections_and_history() {
    let file = LessonFile::read(ASSIGNED.as_bytes()).unwrap();
    let (section, pass) = (&file.lesson.sections[0], &file.lesson.history[0]);
    assert_eq!((&*section.name, &*section.comment, section.beats.clone()), ("The opening", "Légèrement", 0.0..4.0));
    assert_eq!((section.hands, section.speed, pass.kind), (Hands::Only(Hand::Right), 0.75, AttemptKind::InTime));
    let kinds: Vec<SlipKind> = pass.slips.iter().map(|slip| slip.kind).collect();
    assert_eq!(kinds, [SlipKind::Wrong { played: 61 }, SlipKind::Missed, SlipKind::Late]);
    let again = LessonFile::read(&file.to_bytes()).unwrap().lesson;
    assert_eq!((&again.sections, &again.history), (&file.lesson.sections, &file.lesson.history));
}

#[test]
fn a_lesson_is_known_wherever_its_kind_stands() {
    let kind = r#""kind":"Handoscope lesson""#;
    let fields = FORMAT_2.replacen(&format!("{kind},"), "", 1);
    assert!(!fields.contains(kind));
    let reordered = format!("{},{kind}}}", fields.trim_end().strip_suffix('}').unwrap());
    assert!(files::lesson::is_lesson(reordered.as_bytes()));
    assert!(!files::lesson::is_lesson(br#"{"format":2,"title":"Handoscope lesson"}"#));
}

#[test]
fn a_score_in_a_code_page_that_format_1_stored_is_exported_in_that_code_page() {
    // Format 1 has a character for each byte, here those of "月" in Shift JIS.
    let text = FORMAT_1.replace("?>", " encoding='Shift_JIS'?><!--\u{8C}\u{8E}-->");
    let piece = LessonFile::read(text.as_bytes()).unwrap().lesson.piece.timed();
    assert!(piece.score.as_ref().unwrap().contains("<!--月-->"));
    let bytes = crate::score_of(&piece, &crate::as_given(&piece.notes), Numbers::All, Default::default()).unwrap();
    assert!(bytes.windows(9).any(|window| window == b"<!--\x8C\x8E-->"));
}

#[test]
fn a_cut_off_or_newer_lesson_is_refused_with_the_cause() {
    for length in [3, 20, 40, 200, FORMAT_1.len() - 1] {
        assert_refused(&FORMAT_1.as_bytes()[..length], "this lesson cannot be opened: it is damaged (it is cut short)");
    }
    let newer = FORMAT_2.replace("\"format\":2", "\"format\":3");
    assert_refused(&newer, "saved by a newer Handoscope (format 3)");
    assert_eq!(handoscope::Piece::from_bytes(newer.as_bytes()).unwrap_err().kind(), ErrorKind::NewerFormat);
}
