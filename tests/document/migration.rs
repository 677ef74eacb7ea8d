//! Saved states, as the releases that wrote them left them.

use std::path::Path;

use handoscope::internals::document::{Project, SaveOutcome, state};
use handoscope::internals::fingering::Player;
use handoscope::internals::instance::Preferences;
use handoscope::internals::piano::{Finger, Hand, HandSpan};
use serde_json::Value;

const STATE: &str = include_str!("../fixtures/state-1.json");

fn opened(text: &str) -> Project {
    let mut project = Project::default();
    project.load(state::decode::<Preferences>(text).unwrap().project);
    project.report_player(Player { span: HandSpan::clamped(200.0), ..Player::default() });
    project
}

#[test]
fn every_note_and_guess_is_where_it_was_also_after_saving_again() {
    let old: Value = serde_json::from_str(STATE).unwrap();
    let migrated = opened(STATE);
    for project in [opened(&state::encode(&migrated, &Preferences::default())), migrated] {
        let document = project.document();
        for (entry, old) in [(&document.take, &old["take"]), (&document.opened, &old["file"])] {
            let lesson = &entry.as_ref().unwrap().lesson;
            let timed = lesson.piece.timed();
            let number = |value: &Value| value.as_f64().unwrap();
            let assert_near = |found: Vec<f64>, old: Vec<f64>| {
                assert!(
                    found.len() == old.len() && found.iter().zip(&old).all(|(a, b)| (a - b).abs() < 1e-6),
                    "{found:?} {old:?}"
                );
            };
            let rows = |name: &str, columns: usize| -> Vec<f64> {
                old[name]
                    .as_array()
                    .unwrap()
                    .iter()
                    .flat_map(|row| (0..columns).map(|column| number(&row[column])))
                    .collect()
            };
            let hand = |hand: Option<Hand>| hand.map_or(0.0, |hand| f64::from(hand as u8 + 1));
            let finger = |finger: Option<Finger>| f64::from(finger.map_or(0, Finger::number));
            let notes = timed.notes.iter().flat_map(|note| {
                [
                    note.onset_s,
                    note.offset_s,
                    note.pitch.into(),
                    note.velocity.into(),
                    hand(note.hand),
                    finger(note.finger),
                ]
            });
            assert_near(notes.collect(), rows("notes", 6));
            let choices = lesson.choices().into_iter().flatten();
            let choices = choices
                .flat_map(|choice| [hand(Some(choice.hand)), finger(Some(choice.finger)), choice.confidence.into()]);
            assert_near(choices.collect(), rows("choices", 3));
            // Format 1 timed a pedal move at the tempo of the note before it, which a tempo map cannot always do.
            assert_eq!(timed.pedal.len(), rows("pedal", 1).len());
            assert!(timed.pedal.iter().zip(rows("pedal", 1)).all(|(pedal, old_s)| (pedal.time_s - old_s).abs() < 0.01));
            assert_near(timed.bars_s, old["bars"].as_array().unwrap().iter().map(number).collect());
        }
        let take = &document.take.as_ref().unwrap().lesson;
        assert_eq!(take.song_position(take.script().note(7).onset_s).map(|position| position.beat), Some(10.0));
        assert_eq!(document.opened.as_ref().unwrap().lesson.loop_s(), Some(0.5..1.5));
        assert_eq!(project.file().unwrap().path, Path::new("/music/Sonata.handoscope"));
        assert!(project.has_unsaved_work() && project.needs_guesses().is_none());
    }
}

#[test]
fn work_that_was_saved_is_still_saved() {
    // This takes back the one correction that the fixture has beyond its lesson file.
    let saved = STATE.replace(",72,76,2,2]", ",72,76,2,0]");
    assert!(saved != STATE && !opened(&saved).has_unsaved_work());
}

#[test]
fn its_lesson_file_has_no_digest_so_save_asks_first_and_never_replaces_another_kind_of_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("Sonata.handoscope");
    let project = opened(&STATE.replace("\"/music/Sonata.handoscope\"", &serde_json::to_string(&path).unwrap()));
    let save = || project.draft().unwrap().save().unwrap();
    assert!(matches!(save(), SaveOutcome::NeedsName));
    std::fs::write(&path, "somebody's thesis").unwrap();
    assert!(matches!(save(), SaveOutcome::NeedsName));
    std::fs::copy("tests/fixtures/lesson-1-without-score.handoscope", &path).unwrap();
    assert!(matches!(save(), SaveOutcome::ChangedOnDisk(asked) if asked == path));
}

#[test]
fn a_take_with_the_depths_of_its_pedals_opens_whole() {
    let text = include_str!("../fixtures/state-2-pedals.json");
    let project = opened(text);
    let piece = &project.document().take.as_ref().unwrap().lesson.piece;
    assert_eq!((piece.notes.len(), piece.controls.len(), piece.pedal.len()), (44, 8, 8));
    let take = |text: &str| serde_json::from_str::<Value>(text).unwrap()["take"]["lesson"].take();
    assert_eq!(take(&state::encode(&project, &Preferences::default())), take(text));
}
