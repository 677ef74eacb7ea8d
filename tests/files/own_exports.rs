//! Our own exports opened again, and a file read again with other choices.

use std::io::{Cursor, Read, Write};
use std::path::Path;

use handoscope::internals::document;
use handoscope::internals::export::{self, Export, ExportSource, Format, Job};
use handoscope::internals::files::lesson::LessonFile;
use handoscope::internals::files::{self, ReadOptions};
use handoscope::internals::fingering::{Fingerer, Player};
use handoscope::internals::piano::{
    Arrangement, AtBeat, Control, Finger, Hand, HandSpan, Omission, PieceNote, PlayedBy, key_strokes,
};
use handoscope::internals::script::{Correction, Lesson};
use handoscope::internals::system::progress::Progress;

use crate::shorthand::*;
use crate::{given, open, read, timed};

fn corrected(lesson: &Lesson, index: usize, correction: Correction) -> Lesson {
    lesson.with_corrections(&lesson.corrected_notes(&[index], correction), &Fingerer::default()).unwrap()
}

fn write(lesson: &Lesson, path: &Path) -> Result<(), handoscope::Error> {
    let source = ExportSource::of_lesson(lesson, Fingerer::default());
    let format = Format::of(path, &[Job::Score]).unwrap();
    export::export(&source, path, format, &Export::Score(Default::default()), &[], &Progress::default())
}

pub fn exported(lesson: &Lesson, name: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    write(lesson, &folder.path().join(name)).unwrap();
    std::fs::read(folder.path().join(name)).unwrap()
}

/// For each note, where its finger comes from and which it is.
fn origins(lesson: &Lesson) -> Vec<String> {
    let describe = |(note, choice): (&PieceNote, Option<handoscope::internals::piano::Choice>)| {
        let origin = match (note.correction, note.printed_finger) {
            (Some(given), _) if given.finger.is_some() => "corrected",
            (Some(_), _) => "moved",
            (None, Some(_)) => "printed",
            (None, None) => "guessed",
        };
        format!("{origin} {:?} {}", choice.unwrap().hand, choice.unwrap().finger.number())
    };
    lesson.piece.notes.iter().zip(lesson.choices()).map(describe).collect()
}

/// It is fingered for a small hand, and has every kind of origin.
pub fn marked() -> Lesson {
    let small = Player { span: HandSpan::clamped(160.0), ..Player::default() };
    let lesson = lesson(piano("C4.1 G4 C5.⑤ E4 | G3 C4.2 E4 A4")).fingered(&Fingerer::new(small));
    let corrections = [
        (2, Correction::Finger(Finger::Ring)),
        (3, Correction::Finger(Finger::Index)),
        (4, Correction::Hand(Hand::Left)),
        (5, Correction::Hand(Hand::Left)),
    ];
    corrections.into_iter().fold(lesson, |lesson, (index, correction)| corrected(&lesson, index, correction))
}

#[test]
fn a_score_and_a_table_still_tell_guesses_from_printed_fingers_and_corrections() {
    let original = marked();
    for name in ["a.musicxml", "a.mxl", "a.tsv", "a.csv"] {
        assert_eq!(origins(&lesson(exported(&original, name))), origins(&original), "{name}");
    }
    let once = exported(&original, "a.xml");
    let again = lesson(&once);
    assert_eq!(again.piece.score, original.piece.score);
    assert_eq!(String::from_utf8(exported(&again, "a.xml")), String::from_utf8(once));

    let without_score = lesson(exported(&original, "a.tsv"));
    assert_eq!(origins(&lesson(exported(&without_score, "a.xml"))), origins(&original));
}

#[test]
fn a_guess_that_is_edited_in_a_table_becomes_a_correction() {
    let table = String::from_utf8(exported(&lesson("pitch\nC5\nD5\nE5\n"), "a.csv")).unwrap();
    let row = table.lines().nth(2).unwrap();
    let mut cells: Vec<&str> = row.split(',').collect();
    cells[5] = "5";
    assert_eq!(given(&open(table.replace(row, &cells.join(",")))), "? R5 ?");
}

#[test]
fn a_correction_on_the_second_pass_of_a_first_release_lesson_is_printed() {
    let score = piano(&format!(r#"C5 D5.trill "Fine" {REPEAT} | E5 "D.C._al_Fine""#));
    for ([first, second], printed) in [([0, 3], ">3</fingering></technical>"), ([4, 5], ">(5)</fingering>")] {
        let pitches = [(72, first), (74, 0), (72, second), (74, 0), (76, 0)];
        let notes: Vec<_> = (0..)
            .zip(pitches)
            .map(|(at, (pitch, finger))| (0.5 * f64::from(at), 0.5 * f64::from(at + 1), pitch, 64, 2, finger))
            .collect();
        let script = serde_json::json!({
            "name": "", "title": "", "notes": notes, "choices": [null, null, null, null, null], "player": null, "pedal": [],
            "bars": [0.0, 1.0, 2.0], "tempos": [], "meters": [], "score": score, "timeline": null,
        });
        let file = serde_json::json!({"kind": "Handoscope lesson", "format": 1, "hand_span_mm": 220.0, "looped": null, "script": script});
        let old = lesson(file.to_string());
        assert_eq!(old.piece.notes.len(), 5);
        let text = String::from_utf8(exported(&old, "a.xml")).unwrap();
        assert!(text.lines().next().unwrap().contains(printed) && text.contains("#B3261E"), "{text}");
    }
}

#[test]
fn a_midi_export_keeps_key_signatures_pedals_and_controllers() {
    let track = "00 FF 59 02 FD 01 00 B0 43 7F 00 B0 07 50 00 90 48 40 60 B0 40 28 60 B0 42 7F 00 B0 40 50 00 E0 00 50 00 D0 10 \
                 60 FF 59 02 02 00 00 90 48 00";
    let file = crate::midi::file(&[track]);
    let (before, after) = (read(&file), read(exported(&lesson(&file), "a.mid")));
    let events = |piece: &handoscope::internals::piano::TimedPiece| {
        let events = piece.controls.iter().map(|timed| ((timed.time_s * 1e3).round() as u32, timed.control.bytes));
        events.filter(|event| event.1[0] != 0xC0).collect::<Vec<_>>()
    };
    assert_eq!((events(&before).len(), before.keys.len()), (7, 2));
    assert_eq!((events(&after), after.keys.len(), after.keys[0]), (events(&before), 2, before.keys[0]));
    let saved = LessonFile { lesson: lesson(&file), span: HandSpan::DEFAULT }.to_bytes();
    assert_eq!(exported(&lesson(saved), "a.mid"), exported(&lesson(&file), "a.mid"));
}

#[test]
fn a_midi_export_keeps_every_quick_strike_of_a_key_and_joins_only_voices_that_begin_together() {
    for (gap_ms, length_ms) in [(25, 20), (25, 25), (25, 40), (8, 4)] {
        let row = |index: u32| {
            format!("{} {} C4 R\n", 1e-3 * f64::from(gap_ms * index), 1e-3 * f64::from(gap_ms * index + length_ms))
        };
        let original = lesson(format!("onset offset pitch hand\n{}", (0..40).map(row).collect::<String>()));
        let notes = original.piece.timed().notes;
        assert_eq!(timed(&read(exported(&original, "a.mid"))).len(), 40, "{gap_ms}, {length_ms}");
        // The sound has each strike of a key that has risen.
        assert!(length_ms >= gap_ms || key_strokes(&notes) == notes, "{gap_ms}, {length_ms}");
    }
    let voices = lesson("onset offset pitch hand\n0 0.5 C4 R\n0 1 C4 L\n");
    assert_eq!(timed(&read(exported(&voices, "a.mid"))), [(60, 0, 1000)]);
    assert_eq!(key_strokes(&voices.piece.timed().notes).iter().map(|note| note.offset_s).collect::<Vec<_>>(), [1.0]);
}

#[test]
fn a_midi_export_of_a_take_has_three_pedals_at_their_depths_and_the_moves_that_have_none() {
    let mut take = lesson("onset offset pitch\n0 4 C4\n");
    let depths = [(2.0, 64, 90), (2.5, 66, 70), (3.0, 67, 30), (4.0, 64, 20)];
    take.piece.is_recorded = true;
    take.piece.pedal = [(0.0, true), (1.0, false), (2.0, true), (4.0, false)]
        .map(|(beat, value)| AtBeat { beat, value })
        .into_iter()
        .collect();
    take.piece.controls =
        depths.map(|(beat, number, depth)| AtBeat { beat, value: Control::controller(number, depth) }).into();
    let controls = lesson(exported(&take, "a.mid")).piece.controls;
    let pedals =
        controls.iter().filter(|it| it.value.is_pedal()).map(|it| (it.beat, it.value.bytes[1], it.value.bytes[2]));
    assert_eq!(pedals.collect::<Vec<_>>(), [&[(0.0, 64, 127), (1.0, 64, 0)][..], &depths].concat());
}

#[test]
fn an_mxl_export_keeps_the_archives_other_files_also_after_a_saved_lesson_and_other_parts() {
    let text = piano("C5 D5 E5 F5 & @2 C3 D3 E3 F3");
    let container = "<container><rootfiles><rootfile full-path='a&amp;b.xml'/><rootfile full-path='a.pdf'/></rootfiles></container>";
    let all = [
        ("a&b.xml", text.as_str()),
        ("images/표지.png", "a picture"),
        ("a.pdf", "pages"),
        ("META-INF/container.xml", container),
    ];
    for entries in [&all[..], &all[..3]] {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in entries {
            archive.start_file(*name, zip::write::SimpleFileOptions::DEFAULT).unwrap();
            archive.write_all(content.as_bytes()).unwrap();
        }
        let opened = lesson(archive.finish().unwrap().into_inner());
        let saved = lesson(LessonFile { lesson: opened.clone(), span: HandSpan::DEFAULT }.to_bytes());
        let rearranged = files::rearranged(&saved, saved.piece.arrangement.as_ref().unwrap()).unwrap();
        let again = lesson(exported(&opened, "a.mxl"));
        for lesson in [opened, saved, rearranged, again] {
            let mut archive = zip::ZipArchive::new(Cursor::new(exported(&lesson, "a.mxl"))).unwrap();
            assert_eq!((archive.len(), archive.index_for_name("mimetype")), (5, Some(0)));
            let mut content = |name: &str| {
                let mut text = String::new();
                archive.by_name(name).unwrap().read_to_string(&mut text).map(|_| text).unwrap()
            };
            assert!(content("a&b.xml").contains("<fingering"));
            entries[1..].iter().for_each(|&(name, original)| assert_eq!(content(name), original));
        }
    }
}

#[test]
fn rewriting_synthesias_hints_keeps_changes_of_finger_and_the_fingers_of_tracks_that_are_left_out() {
    let folder = tempfile::tempdir().unwrap();
    let [path, hints] = ["a.mid", "a.synthesia"].map(|name| folder.path().join(name));
    std::fs::write(&path, song(&[(b"Piano", 0, "C5 D5 E5"), (b"Flute", 73, "E6 F6")])).unwrap();
    let rewrite = || {
        write(&document::open(&path, &ReadOptions::default()).unwrap().lesson, &hints).unwrap();
        std::fs::read_to_string(&hints).unwrap()
    };
    let theirs = "FingerHints=\"t0: 67s68 t1: -9s0\"";
    std::fs::write(
        &hints,
        format!("{}{theirs}/></Songs></SynthesiaMetadata>", rewrite().split("FingerHints").next().unwrap()),
    )
    .unwrap();
    for text in [rewrite(), rewrite()] {
        assert!(text.contains(theirs), "{text}");
    }
}

#[test]
fn synthesias_hints_are_read_from_beside_the_song() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.mid");
    std::fs::write(&path, song(&[(b"", 0, "C5 D5 E5 F5 G5 A5"), (b"", 0, "C3 G3")])).unwrap();
    write(&lesson(std::fs::read(&path).unwrap()), &path.with_extension("synthesia")).unwrap();
    let written = std::fs::read_to_string(path.with_extension("synthesia")).unwrap();
    let id = written.split("UniqueId=\"").nth(1).unwrap().split('"').next().unwrap();
    let with_hints = |id: &str, hints: &str| {
        let text = format!(
            "<SynthesiaMetadata Version='1'><Songs><Song UniqueId='{id}' Rating='80' FingerHints='{hints}'/></Songs></SynthesiaMetadata>"
        );
        std::fs::write(path.with_extension("synthesia"), text).unwrap();
        handoscope::Piece::open(&path).unwrap()
    };
    assert_eq!(given(&with_hints(id, "6 - 8s9 m2: 0 t1: 51")), "L5 R1 L1 R R3 R R5 R");
    assert!(with_hints("0", "6").warnings()[0].contains("for another song"));
    assert!(with_hints(id, "6x").warnings()[0].contains("unknown sign at \"x\""));

    // Writing keeps the song and whatever else the file says.
    let song = std::fs::read(&path).unwrap();
    write(&lesson(&song), &path.with_extension("synthesia")).unwrap();
    let text = std::fs::read_to_string(path.with_extension("synthesia")).unwrap();
    assert!(text.contains("Rating='80' FingerHints=\"t0: ") && text.matches("FingerHints").count() == 1, "{text}");
    assert!(write(&marked(), &path.with_extension("synthesia")).unwrap_err().to_string().contains("other music"));
    assert_eq!(std::fs::read(&path).unwrap(), song);
}

#[test]
fn synthesias_hints_bring_their_song_if_there_is_none_and_keep_the_origins() {
    let folder = tempfile::tempdir().unwrap();
    write(&marked(), &folder.path().join("b.synthesia")).unwrap();
    let again = document::open(&folder.path().join("b.mid"), &ReadOptions::default()).unwrap();
    assert_eq!((origins(&again.lesson), again.warnings), (origins(&marked()), Vec::new()));
}

#[test]
fn other_parts_can_be_chosen_in_a_saved_lesson_and_corrections_outlast_that() {
    let band = song(&[(b"Flute", 73, "E6"), (b"Piano", 0, "C4")]);
    for file in [band, score(&[("Flute", "G", "E6"), ("Piano", "G", "C4")]).into_bytes()] {
        let with = |old: &Lesson, players: [PlayedBy; 2]| {
            let saved = lesson(LessonFile { lesson: old.clone(), span: HandSpan::DEFAULT }.to_bytes());
            let mut wanted = Arrangement::clone(saved.piece.arrangement.as_ref().unwrap());
            wanted.parts.iter_mut().zip(players).for_each(|(part, player)| part.played_by = player);
            files::rearranged(&saved, &wanted).unwrap()
        };
        let first = corrected(&lesson(&file), 0, Correction::Finger(Finger::Ring));
        let flute = with(&first, [PlayedBy::Hand(Hand::Left), PlayedBy::Nobody(Omission::NotChosen)]);
        assert_eq!(given(&flute.piece.timed()), "L");
        assert_eq!(given(&with(&flute, [PlayedBy::Either; 2]).piece.timed()), "R4 ?");
    }
}

#[test]
fn a_performed_score_is_saved_whole() {
    let lesson = lesson(crate::performed::sampler());
    let saved = LessonFile::read(&LessonFile { lesson: lesson.clone(), span: HandSpan::DEFAULT }.to_bytes()).unwrap();
    assert_eq!(saved.lesson.piece, lesson.piece);
    let stored = LessonFile::read(crate::lessons::PERFORMED.as_bytes()).unwrap().lesson;
    assert!(stored.piece.notes.iter().any(|note| note.written.unwrap().is_added) && stored.piece.arrangement.is_some());
    assert_eq!(open(exported(&stored, "a.xml")).notes().len(), stored.piece.timed().written_notes().len());
}
