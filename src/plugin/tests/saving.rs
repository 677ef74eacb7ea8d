//! The state in a DAW's project.

use std::path::Path;

use super::daw::{clip, midi};
use super::host::{EFFECT, INSTRUMENT};
use super::watched::{Plugin, eventually};
use crate::document::Entry;
use crate::files::{self, Digest, Loaded};
use crate::piano::{Finger, Hand, Note, Piece};
use crate::render::{Keyboard, SkinTone, View};
use crate::script::{Correction, Lesson};
use crate::stream::StreamKind;

fn chosen(entry: &Entry) -> Vec<(Hand, Finger)> {
    entry.lesson.guesses.notes.iter().flatten().map(|guess| (guess.hand, guess.finger)).collect()
}

/// A project with something of everything in it.
fn project() -> Plugin {
    let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
    plugin.set("Hand span", c"195");
    plugin.set("Look-ahead", c"250");
    plugin.play_clip(&clip(), 0.0..4.4);
    let take = plugin.take();
    let lesson = Lesson::new(String::new(), Piece::from_notes(files::demo_piece().notes()[..12].to_vec()));
    let loaded = Loaded { lesson, span: None, warnings: Vec::new(), digest: Digest::of(b"") };
    plugin.solver.edit(|project| {
        project.correct(&take, &[1], Correction::Finger(Finger::Ring));
        project.open(Path::new("/music/Sonata \"facile\".mid"), loaded);
        project.set_loop(Some(0.5..2.5));
    });
    eventually("the fingering", || plugin.document().opened?.lesson.guesses.player());
    plugin.set("Mode", c"Script");
    plugin.shared.change_preferences(|preferences| {
        preferences.look.view = View::Side;
        preferences.look.skin = SkinTone::Brown;
        preferences.look.keyboard = Keyboard::Keys61;
        preferences.lane_open = true;
        preferences.set_window([800.0, 500.0]);
        preferences.own_gesture = "1\n\n0 Head p 9\n".into();
        preferences.streams.endpoint_mut(StreamKind::BvhOut).port = 7777;
    });
    plugin
}

fn assert_is_project(plugin: &mut Plugin) {
    assert_eq!(["Mode", "Hand span", "Look-ahead"].map(|name| plugin.shown(name)), ["Script", "195 mm", "250 ms"]);
    let preferences = plugin.shared.preferences();
    let look = preferences.look;
    assert_eq!((look.view, look.skin, look.keyboard), (View::Side, SkinTone::Brown, Keyboard::Keys61));
    assert_eq!((preferences.window(), preferences.lane_open), ([800.0, 500.0], true));
    assert_eq!(preferences.streams.endpoint(StreamKind::BvhOut).port, 7777);
    assert_eq!(preferences.own_gesture, "1\n\n0 Head p 9\n");
    let take = plugin.document().take.unwrap();
    let opened = plugin.document().opened.unwrap();
    let note = take.lesson.piece.notes[1];
    assert_eq!((note.pitch, note.onset_beat, note.correction.unwrap().finger), (72, 1.0, Some(Finger::Ring)));
    assert_eq!((opened.lesson.loop_s(), take.lesson.loop_s()), (Some(0.5..2.5), None));
    assert_eq!(
        (opened.lesson.name.as_str(), chosen(&opened).len(), chosen(&take).len()),
        ("Sonata \"facile\"", 12, 23)
    );
}

#[test]
fn state_survives_save_and_load_also_into_the_other_class() {
    let mut first = project();
    let mut second = Plugin::new(EFFECT, 44_100.0);
    let saved = first.save();
    second.load(&saved);
    assert_is_project(&mut second);
    second.process_events(64, &midi(&[]));
    assert_eq!(chosen(&second.take()), chosen(&first.take()));
    assert_eq!(second.save(), saved);
}

#[test]
fn a_project_of_each_format_opens() {
    for fixture in ["project-1.clap-state", "project-2.clap-state"] {
        let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
        plugin.load(&std::fs::read(Path::new("tests/fixtures").join(fixture)).unwrap());
        assert_is_project(&mut plugin);
    }
}

#[test]
fn saving_in_mid_pass_holds_what_has_been_heard() {
    let mut first = Plugin::new(INSTRUMENT, 48_000.0);
    let mut second = Plugin::new(INSTRUMENT, 48_000.0);
    first.roll(&clip(), 0.0..4.4, 120.0);
    second.load(&first.save());
    assert_eq!(second.take_script().len(), 23);
}

/// The solver's thread is held in a MIDI port's callback from before the first note until after the save.
#[test]
fn a_save_holds_every_pass_while_the_solver_is_stuck() {
    let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
    let (entered, is_stuck) = std::sync::mpsc::channel();
    let (release, released) = std::sync::mpsc::channel::<()>();
    let port = move |_: &[u8]| {
        let _ = entered.send(());
        let _ = released.recv();
    };
    plugin.solver.send(crate::solver::Command::SetMidiOut(Some(Box::new(port))));
    plugin.solver.send(crate::solver::Command::PlayDemo);
    is_stuck.recv().unwrap();
    for span_s in [12.0..25.0, 0.0..6.0, 6.0..12.0] {
        plugin.play_clip(&clip(), span_s);
    }
    let saved = plugin.save();
    drop(release);
    let mut reopened = Plugin::new(INSTRUMENT, 48_000.0);
    reopened.load(&saved);
    assert_eq!(reopened.take_script().len(), clip().len());
}

#[test]
fn a_bounce_of_more_notes_than_the_queue_and_the_backlog_hold_keeps_them_all() {
    let note =
        |index: u32| Note::new(0.01 * f64::from(index), 0.01 * f64::from(index) + 0.005, 40 + (index % 50) as u8);
    let notes: Vec<Note> = (0..90_000).map(note).collect();
    let mut plugin = Plugin::new(INSTRUMENT, 8000.0);
    plugin.play_clip(&notes, 0.0..901.0);
    assert_eq!(plugin.document().take.unwrap().lesson.piece.notes.len(), notes.len());
    assert_eq!(plugin.solver.notices.list(), []);
}

#[test]
fn a_damaged_or_newer_state_is_kept_as_it_is() {
    let good = project().shared.save();
    let damaged = [
        good[..good.len() / 2].to_owned(),
        good.replace("[[1.0,", "[[-9e99,"),
        good.replace("\"format\":2", "\"format\":99"),
        "null".into(),
    ];
    for (text, cause) in damaged.into_iter().zip(["cut short", "out of range", "newer", "damaged"]) {
        let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
        plugin.shared.load(text.clone());
        plugin.roll(&clip(), 0.0..2.0, 120.0);
        let said = plugin.shared.load_error().unwrap().to_string();
        assert!(said.contains(cause), "{said}");
        assert_eq!(plugin.shared.save(), text);
    }
}
