//! Chords in scores, lessons, tables and pictures, and the user's corrections of them.

use std::sync::Arc;

use handoscope::internals::document::{Project, state};
use handoscope::internals::export::{ExportSource, Format, Mode, preview};
use handoscope::internals::files::lesson::LessonFile;
use handoscope::internals::files::musicxml::{fingered_text, read_sheet};
use handoscope::internals::files::{self, ReadOptions};
use handoscope::internals::notation::{Engraving, Highlights, Music, Position};
use handoscope::internals::piano::{Chord, Key, Metre, Piece};
use handoscope::internals::script::{ChordCorrection, ChordOrigin, HostTransport, Lesson, Recorder, SongPosition};
use handoscope::{ChordNames, Export, Numbers, Picture, StillOptions};

use crate::chord_names::played;
use crate::shorthand::{REPEAT, lesson, piano};

/// Format 2 with a corrected chord, and a stretch that has none.
const CORRECTED: &str = include_str!("../fixtures/lesson-2-chords.handoscope");
const CADENCE: &str = "C4+E4+G4:4 & @2 C3:4 | C4+F4+A4:2 B3+F4+G4:2 & @2 F2:2 G2:2 | C4+E4+G4:4 & @2 C3:4";

fn names(lesson: &Lesson) -> String {
    lesson.script().chords().iter().map(|span| span.text(ChordNames::Symbols)).collect::<Vec<_>>().join(" ")
}

fn exported(lesson: &Lesson, names: ChordNames) -> String {
    fingered_text(&lesson.piece.timed(), lesson.script(), Numbers::All, names).unwrap()
}

fn name(text: &str) -> ChordCorrection {
    ChordCorrection::Name(Chord::parse(text).unwrap())
}

fn with_own_symbols() -> Lesson {
    let symbol =
        |step, kind| format!("<harmony><root><root-step>{step}</root-step></root><kind>{kind}</kind></harmony>");
    let (first, second) = (symbol('A', "minor-seventh"), symbol('D', "minor-ninth"));
    lesson(piano(&format!("{first} C4+E4+G4:4 | {second} C4+F4+A4:4 {REPEAT}")))
}

#[test]
fn a_scores_own_symbols_win_through_repeats_and_in_a_lesson_and_are_not_doubled() {
    let own = with_own_symbols();
    assert_eq!(names(&own), "Am7 Dm9 Am7 Dm9");
    assert_eq!(exported(&own, ChordNames::Symbols), exported(&own, ChordNames::Off));
    let numerals = exported(&own, ChordNames::Numerals);
    assert_eq!((numerals.matches("<harmony").count(), names(&lesson(numerals))), (2, names(&own)));
    let corrected = own.with_chord(&(12.0..16.0), name("F6")).unwrap();
    assert_eq!(names(&lesson(exported(&corrected, ChordNames::Symbols))), "Am7 F6 Am7 F6");
    let saved = LessonFile { lesson: corrected, span: Default::default() }.to_bytes();
    assert_eq!(names(&lesson(saved)), "Am7 Dm9 Am7 F6");
}

#[test]
fn found_chords_are_added_to_a_score_and_to_a_transcription() {
    let notes = played("C3+E4+G4 C3+E4+G4 F2+A3+C4 G2+F3+B3 C3+E4+G4 C3+E4+G4", 1.0);
    let transcribed = Lesson::new(String::new(), Piece::from_notes(notes)).fingered(&Default::default());
    for original in [lesson(piano(CADENCE)), transcribed] {
        assert!(!exported(&original, ChordNames::Off).contains("<harmony"));
        let back = lesson(exported(&original, ChordNames::Symbols));
        assert_eq!((&*names(&original), &*names(&back)), ("C F G7 C", "C F G7 C"));
        assert!(back.script().chords().iter().map(|span| span.span_s.start).eq([0.0, 2.0, 3.0, 4.0]));
        assert!(back.script().chords().iter().all(|span| span.origin == ChordOrigin::Score));
    }
}

#[test]
fn any_name_comes_back_from_musicxml() {
    let cadence = lesson(piano(CADENCE));
    for text in "F#m7b5 Bb13b9/Ab G7sus4 G13sus4 C6/9 Cm(maj9) E7alt D7#5 Cmaj9#11 Cmadd9 Edim7 C5 N.C.".split(' ') {
        let corrected = cadence.with_chord(&(1.0..4.0), name(text)).unwrap();
        let back = lesson(exported(&corrected, ChordNames::Symbols)).script();
        assert_eq!(
            (back.chords()[1].span_s.start, back.chords()[1].chord),
            (0.5, Chord::parse(text).unwrap()),
            "{text}"
        );
    }
}

#[test]
fn a_correction_is_one_step_of_undo_and_outlasts_a_new_pass_and_saving() {
    let pass = |pitches: [u8; 3]| {
        let position = SongPosition { beat: 0.0, song_s: 0.0, quarter_s: 0.5 };
        let mut recorder = Recorder::begin(position);
        recorder.follow(HostTransport { position, metre: Metre::COMMON, bar: None, loop_range: None });
        let keys = pitches.map(|pitch| Key::from_pitch(pitch).unwrap());
        keys.iter().for_each(|&key| _ = recorder.press(0.0, key, 80));
        keys.iter().for_each(|&key| recorder.release(7.5, key));
        Arc::new(recorder.so_far(8.0, true))
    };
    let current = |project: &Project| names(&project.document().current().unwrap().lesson);
    let mut project = Project::default();
    project.record(pass([48, 64, 67]));
    project.name_chord(0.0..2.0, name("Am7/C"));
    assert_eq!(current(&project), "Am7/C C");
    project.undo();
    assert_eq!(current(&project), "C");
    project.record(pass([50, 65, 69]));
    project.redo();
    assert_eq!(current(&project), "Am7/C Dm");
    project.record(pass([43, 59, 62]));
    assert_eq!(current(&state::decode::<Option<u8>>(&state::encode(&project, &Some(0))).unwrap().project), "Am7/C G");
    project.name_chord(0.0..1.0, ChordCorrection::Clear);
    assert_eq!(current(&project), "G Am7/C G");
}

#[test]
fn a_lesson_keeps_its_corrected_chords_and_has_no_field_without_them() {
    let script = lesson(CORRECTED).script();
    let corrected = script.chords().iter().filter(|span| span.origin == ChordOrigin::User);
    assert_eq!(corrected.map(|span| span.text(ChordNames::Symbols)).collect::<Vec<_>>(), ["B♭13♯11/A♭", "N.C."]);
    let plain = LessonFile { lesson: lesson(piano(CADENCE)), span: Default::default() }.to_bytes();
    assert!(!String::from_utf8(plain).unwrap().contains("\"chords\""));
    crate::assert_refused(CORRECTED.replace("Bb13", "Q"), "a chord's name is unknown");
}

#[test]
fn the_table_has_the_chord_of_each_note_and_still_reads() {
    let piece = Piece::from_notes(played("F3+A3+C4+E4 F3+A3+B3+E4", 1.0));
    for (mode, first) in [(Mode::WholePiece, "Dm9"), (Mode::LiveGuess, "Fmaj7")] {
        let mut table = Vec::new();
        ExportSource::new(&piece, Default::default(), mode).write_table(&mut table, ',').unwrap();
        let loaded = files::parse(&table, &ReadOptions::default()).unwrap();
        assert_eq!(loaded.lesson.piece.notes.len(), 8);
        let table = String::from_utf8(table).unwrap();
        let cells: Vec<&str> = table.lines().filter_map(|line| line.rsplit(',').next()).collect();
        assert_eq!(cells, [&["chord"][..], &[first; 4], &["G13"; 4]].concat());
    }
}

#[test]
fn symbols_on_the_staff_clear_the_numbers_and_each_other_and_can_be_hit() {
    let high = lesson(piano("C6+E6+G6+C7 C6+F6+A6 B5+F6+G6 C6+E6+G6 & @2 C3 F2 G2 C3"));
    let long = |lesson: Lesson, beat: u8| lesson.with_chord(&(beat.into()..4.0), name("Bb13#11/Ab")).unwrap();
    let lesson = (0..4).fold(high, long);
    let script = Arc::new(lesson.script());
    let sheet = read_sheet(lesson.piece.score.as_ref().unwrap(), &script).unwrap();
    let music = Music::new(script, Some(Arc::new(sheet))).with_chords(ChordNames::Symbols);
    let picture = Engraving::new(music, Numbers::All, None).picture(Position::default(), 200.0, &Highlights::default());
    assert_eq!(picture.chords.len(), 4);
    for chord in &picture.chords {
        assert_eq!(picture.chords.iter().filter(|other| other.bounds.overlaps(chord.bounds)).count(), 1);
        assert!(picture.heads.iter().all(|head| head.label.unwrap().min.y > chord.bounds.max.y));
    }
}

#[test]
fn a_still_has_the_name_above_the_hands_while_its_chord_sounds() {
    let source = ExportSource::new(&Piece::from_notes(played("Bb2+D4+F4", 1.0)), Default::default(), Mode::WholePiece);
    let still = |chords, at_s| {
        let export =
            Export::Still(StillOptions { picture: Picture { size: [320, 180], chords, ..Picture::default() }, at_s });
        preview(&source, Format::Png, &export, 0.0, &Default::default()).unwrap().rgba
    };
    let [plain, named] = [ChordNames::Off, ChordNames::Symbols].map(|chords| still(chords, 0.5));
    let top = plain.len() / 4;
    assert!(plain[..top] != named[..top] && plain[top..] == named[top..]);
    assert!(still(ChordNames::Off, 1.5) == still(ChordNames::Symbols, 1.5));
}
