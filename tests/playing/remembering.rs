//! Fingerings that are remembered from one project to the next.

use std::time::Duration;

use handoscope::internals::document::remembered::{KnownPassage, Learning, Shelf};
use handoscope::internals::engine::Event;
use handoscope::internals::export::Mode;
use handoscope::internals::fingering::Fingerer;
use handoscope::internals::instance::Autosave;
use handoscope::internals::piano::{Finger, Hand, Note, Piece};
use handoscope::internals::script::Correction;

use crate::editor::Window;
use crate::lessons::NoKeeper;
use crate::music::*;

const TUNE: &str = "E4 D4 C4 D4 E4 E4 E4 D4 D4 D4 E4 G4";
/// The model would play it with 3, 2 and 1.
const OWN: &str = "432344433345";

fn new_shelf() -> (tempfile::TempDir, Shelf) {
    let folder = tempfile::tempdir().unwrap();
    let shelf = Shelf::in_folder(folder.path().into());
    (folder, shelf)
}

fn finger(digit: u8) -> Finger {
    Finger::from_number(digit - b'0').unwrap()
}

fn with_fingers(notes: Vec<Note>, digits: &str) -> KnownPassage {
    let given = |(note, digit): (Note, u8)| Note { finger: Some(finger(digit)), ..note };
    KnownPassage::whole(&fingered(notes.into_iter().zip(digits.bytes().cycle()).map(given).collect()))
}

fn first_hearing(shelf: &Shelf, notes: &[Note]) -> String {
    let choices = Fingerer::default().with_learnt(shelf.learnt().unwrap()).finger_live(notes);
    choices.iter().flatten().map(|choice| choice.finger.number().to_string()).collect()
}

#[test]
fn a_corrected_tune_has_its_fingers_from_the_fifth_note_in_another_project_until_that_is_switched_off() {
    let (_folder, shelf) = new_shelf();
    let mut first = Window::new();
    let autosave = Autosave::start(first.instance.clone(), NoKeeper, Some(shelf.clone()));
    first.open_piece(Piece::from_notes(beats(TUNE, 0.5)));
    first.until(|window| window.current().lesson.guesses.are_complete());
    // The autosave must have seen the piece as it was opened.
    std::thread::sleep(Duration::from_secs(2));
    for (index, digit) in OWN.bytes().enumerate() {
        let shown = first.current();
        first.instance.solver.edit(|project| project.correct(&shown, &[index], Correction::Finger(finger(digit))));
    }
    first.until_fingers(&OWN.chars().flat_map(|digit| ['R', digit]).collect::<String>());
    drop((autosave, first));
    assert_eq!(shelf.read().unwrap().passages.len(), 1);
    assert_eq!(first_hearing(&shelf, &beats(TUNE, 0.3))[4..], OWN[4..]);

    let mut second = Window::new();
    let _autosave = Autosave::start(second.instance.clone(), NoKeeper, Some(shelf.clone()));
    second.until(|window| window.project(|project| project.fingerer().repertoire.is_some()));
    let mut performance = source_of(beats(TUNE, 0.4), Default::default(), Mode::LiveGuess).performance();
    performance.send(0.0, Event::Learnt(second.project(|project| project.fingerer().learnt())));
    let shown =
        |note: &Note| performance.frame_at(note.onset_s + 0.2).keys[usize::from(note.pitch) - 21].mark.unwrap().finger;
    assert!(beats(TUNE, 0.4).iter().map(shown).skip(4).eq(OWN.bytes().map(finger).skip(4)));

    shelf
        .change(|remembered| {
            remembered.is_off = true;
            Ok(())
        })
        .unwrap();
    assert_eq!(first_hearing(&shelf, &beats(TUNE, 0.3)), digits(&beats(TUNE, 0.3), LIVE));
    assert_ne!(digits(&beats(TUNE, 0.3), LIVE)[4..], OWN[4..]);
}

#[test]
fn a_passage_is_recognised_in_one_hand_and_past_a_wrong_note_but_not_in_another_rhythm() {
    let (_folder, shelf) = new_shelf();
    let bass = by(Hand::Left, beats("C3+G3 C3+G3 B2+G3", 2.0));
    let given = |(note, digit): (Note, u8)| Note { finger: Some(finger(digit)), ..note };
    let tune: Vec<Note> = by(Hand::Right, beats(TUNE, 0.5)).into_iter().zip(OWN.bytes()).map(given).collect();
    let lesson = fingered([tune, bass].concat());
    shelf.change(|remembered| remembered.add(KnownPassage::whole(&lesson))).unwrap();

    let mut played = beats(TUNE, 0.7);
    assert_eq!(first_hearing(&shelf, &played)[4..], OWN[4..]);
    played[7].pitch = 61;
    assert_eq!(first_hearing(&shelf, &played)[8..], OWN[8..]);
    let dotted = |(index, note): (usize, Note)| {
        let onset_s = note.onset_s + 0.3 * (index % 2) as f64;
        Note::new(onset_s, onset_s + 0.15, note.pitch)
    };
    let dotted: Vec<Note> = beats(TUNE, 0.5).into_iter().enumerate().map(dotted).collect();
    assert_eq!(first_hearing(&shelf, &dotted), digits(&dotted, LIVE));
}

#[test]
fn instances_add_at_once_and_the_oldest_are_forgotten_beyond_the_limit() {
    let (_folder, shelf) = new_shelf();
    let passage = |pitch: u8, count: usize| with_fingers(line(std::iter::repeat_n(pitch, count), 0.5), "2");
    std::thread::scope(|scope| {
        for pitch in 60..68 {
            let shelf = &shelf;
            scope.spawn(move || shelf.change(|remembered| remembered.add(passage(pitch, 10))).unwrap());
        }
    });
    let mut remembered = shelf.read().unwrap();
    assert_eq!(remembered.passages.len(), 8);
    remembered.add(passage(70, 19_975)).unwrap();
    assert_eq!(remembered.passages.iter().map(KnownPassage::note_count).collect::<Vec<_>>(), [19_975, 10, 10]);
    assert!(remembered.add(passage(71, 20_001)).unwrap_err().to_string().contains("at most 20000"));
}

#[test]
fn the_first_format_opens_and_a_damaged_or_newer_file_is_left_as_it_is() {
    let (folder, shelf) = new_shelf();
    let (path, text) = (folder.path().join("passages.json"), include_str!("../fixtures/remembered-1.json"));
    std::fs::write(&path, text).unwrap();
    assert_eq!(shelf.read().unwrap().list()[0].1, "Tune: 1 passage, 3 chosen fingers");
    assert_eq!(first_hearing(&shelf, &beats("C4 D4 E4 C4 E4 C3", 0.5))[4..], *"54");
    for (bad, words) in [(&text[..90], "damaged"), (&text.replace(":1,", ":2,"), "newer")] {
        std::fs::write(&path, bad).unwrap();
        assert!(shelf.change(|_| Ok(())).unwrap_err().to_string().contains(words));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), bad);
    }
    shelf.clear().unwrap();
    assert!(shelf.read().unwrap().passages.is_empty());
}

#[test]
fn a_habit_is_learnt_if_there_is_enough_of_it_and_can_be_unlearnt() {
    let (_folder, shelf) = new_shelf();
    assert!(Learning::run(&shelf, &Default::default()).unwrap_err().to_string().contains("too little"));
    // This player takes every broken triad with 1, 2 and 4.
    for root in 55..71 {
        let triads = line([0, 4, 7, 4].repeat(6).into_iter().map(|step| root + step), 0.3);
        shelf.change(|remembered| remembered.add(with_fingers(by(Hand::Right, triads), "1242"))).unwrap();
    }
    let learning = Learning::run(&shelf, &Default::default()).unwrap();
    assert!(learning.learnt > learning.built_in && learning.held_out == 96, "{learning}");
    assert!(shelf.learnt().unwrap().model.is_some());
    shelf.set_model(None).unwrap();
    assert!(shelf.learnt().unwrap().model.is_none());
}

#[test]
fn a_later_correction_wins_on_its_own_note_and_its_guessed_neighbours_do_not() {
    let (_folder, shelf) = new_shelf();
    let plain = fingered(beats(TUNE, 0.5));
    let correct = |lesson, (index, digit): (usize, u8)| corrected(&lesson, index, Correction::Finger(finger(digit)));
    let earlier = OWN.bytes().enumerate().skip(1).fold(correct(plain.clone(), (0, b'4')), correct);
    for lesson in [earlier, correct(plain, (11, b'4'))] {
        shelf.change(|remembered| remembered.add(KnownPassage::all_in(&lesson).remove(0))).unwrap();
    }
    assert_eq!(first_hearing(&shelf, &beats(TUNE, 0.5))[4..], *"44433344");
}
