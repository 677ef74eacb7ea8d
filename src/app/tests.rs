//! The app's store in a process that is killed. The window plays no part in storing, so there is none.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::store::Store;
use crate::document;
use crate::instance::{Autosave, Instance};
use crate::piano::{Finger, Input, Piece};
use crate::script::Correction;
use crate::system::settings;

const ACTIVITY: &str = "HANDOSCOPE_TEST_ACTIVITY";
const MAX_LOSS: Duration = Duration::from_secs(5);

/// Records or corrects a note twice a second until it is killed, and prints a line after each.
#[test]
#[ignore = "the other tests run this as their app"]
fn busy_app() {
    let Ok(activity) = std::env::var(ACTIVITY) else { return };
    let running = Instance::start();
    let (instance, solver) = (&running.instance, &running.instance.solver);
    let _autosave = Autosave::start(Arc::clone(instance), Store::load(instance), None);
    if activity == "correcting" {
        let table = settings::path("piece.tsv").unwrap();
        settings::write(&table, &format!("pitch\n{}", "C4\nG4\n".repeat(100))).unwrap();
        solver.edit(|project| project.open(&table, document::open(&table, &Default::default()).unwrap()));
    } else {
        solver.set_record(true);
    }
    for index in 0..200 {
        match solver.read(|project| project.document().opened.clone()) {
            Some(entry) => {
                _ = solver.edit(|project| project.correct(&entry, &[index], Correction::Finger(Finger::Ring)))
            }
            None => [70, 0].into_iter().for_each(|velocity| solver.hear(Input::note(60, velocity).unwrap())),
        }
        println!("made one, with {} problems", solver.notices.list().len());
        std::thread::sleep(Duration::from_millis(500));
    }
}

/// Runs the app and gives `each` its lines, until that returns `false`. Then kills it, and returns the stored piece
/// with the number of things that were made too long ago to be lost.
fn killed(folder: &Path, activity: &str, mut each: impl FnMut(usize, &str) -> bool) -> (Piece, usize) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["app::tests::busy_app", "--exact", "--ignored", "--nocapture"]).stdout(Stdio::piped());
    let mut app = command.env(ACTIVITY, activity).env("HANDOSCOPE_SETTINGS", folder).spawn().unwrap();
    let mut lines =
        BufReader::new(app.stdout.take().unwrap()).lines().map(Result::unwrap).filter(|line| line.contains("made one"));
    let mut made = Vec::new();
    while each(made.len(), &lines.next().unwrap()) {
        made.push(Instant::now());
    }
    app.kill().unwrap();
    let old_count = made.iter().filter(|time| time.elapsed() > MAX_LOSS).count();
    app.wait().unwrap();
    (document::open(&folder.join("state.json"), &Default::default()).unwrap().lesson.piece, old_count)
}

#[test]
fn a_kill_in_a_recording_costs_five_seconds_at_most() {
    let (piece, old_count) = killed(tempfile::tempdir().unwrap().path(), "recording", |count, _| count < 16);
    assert!(old_count >= 4 && piece.notes.len() >= old_count, "{} of {old_count}", piece.notes.len());
}

#[test]
fn a_kill_in_a_run_of_corrections_costs_five_seconds_at_most() {
    let (piece, old_count) = killed(tempfile::tempdir().unwrap().path(), "correcting", |count, _| count < 16);
    let corrected = piece.notes.iter().filter(|note| note.correction.is_some()).count();
    assert!(old_count >= 4 && corrected >= old_count, "{corrected} of {old_count}");
}

#[test]
fn a_store_that_fails_is_reported_and_tried_again() {
    let folder = tempfile::tempdir().unwrap();
    let obstacle = folder.path().join("state.json");
    let mut has_failed = false;
    let (piece, _) = killed(folder.path(), "recording", |count, line| {
        let has_problem = !line.contains("with 0 problems");
        if count == 0 {
            std::fs::create_dir(&obstacle).unwrap();
        } else if has_problem && !std::mem::replace(&mut has_failed, true) {
            std::fs::remove_dir(&obstacle).unwrap();
        }
        has_problem || !has_failed
    });
    assert!(piece.notes.len() >= 4);
}
