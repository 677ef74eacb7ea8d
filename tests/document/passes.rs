//! Passes, and how they get along with undo and with the guesses.

use std::sync::Arc;

use handoscope::internals::document::{Direction, Project};
use handoscope::internals::piano::{Finger, Key, Metre};
use handoscope::internals::script::{Correction, HostBar, HostTransport, Recorder, SongPosition};

use crate::{current, finger, pass, tune};

#[test]
fn a_pass_leaves_redo_and_a_redone_correction_leaves_the_pass() {
    let mut project = Project::default();
    project.record(pass(8..12, 0.5, 70, tune));
    finger(&mut project);
    project.correct(&current(&project), &[1], Correction::Finger(Finger::Ring));
    project.undo();
    project.record(pass(0..4, 0.5, 70, tune));
    assert!(project.next_step(Direction::Redo).is_some());
    project.redo();
    let fingers: Vec<_> = current(&project).lesson.piece.notes().iter().map(|note| note.finger).collect();
    assert_eq!(fingers, [None, None, None, None, None, Some(Finger::Ring), None, None]);
}

#[test]
fn guesses_are_no_step_of_undo_and_late_ones_are_dropped() {
    let mut project = Project::default();
    project.record(pass(0..4, 0.5, 70, tune));
    let short = current(&project);
    finger(&mut project);
    let guesses = current(&project).lesson.guesses.clone();
    project.record(pass(4..8, 0.5, 70, tune));
    project.set_guesses(&short, guesses);
    assert_eq!(current(&project).lesson.guesses.notes.len(), 8);
    project.undo();
    project.undo();
    assert!(project.document().take.is_none() && project.next_step(Direction::Undo).is_none());
}

#[test]
fn in_a_long_take_a_pass_changes_only_the_fingers_near_it() {
    let mut project = Project::default();
    project.record(pass(0..4000, 0.25, 70, tune));
    finger(&mut project);
    let before = current(&project).lesson.choices();
    // The second pass lies before the first, and comes before that has been fingered.
    project.record(pass(2020..2030, 0.25, 70, |beat| 72 + tune(beat) % 12));
    project.record(pass(2000..2010, 0.25, 70, |beat| 72 + tune(beat) % 12));
    assert_eq!(current(&project).lesson.guesses.stale, Some(2000..2030));
    finger(&mut project);
    let after = current(&project).lesson.choices();
    assert!(after.iter().all(Option::is_some) && project.needs_guesses().is_none());
    assert!(before[..1900] == after[..1900] && before[2130..] == after[2130..] && before != after);
}

#[test]
fn a_take_has_the_songs_tempos_and_bars_although_the_host_reports_a_change_late() {
    let transport = |beat: f64, song_s: f64, quarter_s: f64, bar: f64, count: u8| HostTransport {
        position: SongPosition { beat, song_s, quarter_s },
        metre: Metre { count, unit: 4 },
        bar: Some(HostBar { beat: bar, index: None }),
        loop_range: None,
    };
    let start = transport(0.0, 0.0, 0.5, 0.0, 3);
    let mut recorder = Recorder::begin(start.position);
    recorder.follow(start);
    // The tempo halves at beat 6, which is 3 s, and the next block begins 10 ms later.
    recorder.follow(transport(6.01, 3.01, 1.0, 6.0, 2));
    recorder.press(9.0, Key::MIDDLE_C, 70);
    let mut project = Project::default();
    project.record(Arc::new(recorder.so_far(10.0, true)));
    let timed = current(&project).lesson.piece.timed();
    assert_eq!((timed.notes[0].onset_s, timed.notes[0].offset_s), (6.0, 7.0));
    assert_eq!(timed.bars_s, [0.0, 1.5, 3.0, 5.0]);
    assert_eq!(
        timed.tempos.iter().map(|tempo| (tempo.time_s, tempo.quarter_s)).collect::<Vec<_>>(),
        [(0.0, 0.5), (3.0, 1.0)]
    );
}

#[test]
fn a_pass_that_starts_after_a_change_of_metre_has_the_songs_bars() {
    // Four bars of 4/4 come before the 3/4. The hosts tell the bar's number, its place alone, and nothing.
    for (index, has_bar, start) in [(Some(5), true, 19.0), (None, true, 19.0), (None, false, 16.0)] {
        let mut project = Project::default();
        project.record(pass(0..8, 0.5, 70, tune));
        let position = SongPosition::START.after(0.5 * start);
        let mut recorder = Recorder::begin(position);
        let bar = has_bar.then_some(HostBar { beat: start, index });
        recorder.follow(HostTransport { position, metre: Metre { count: 3, unit: 4 }, bar, loop_range: None });
        recorder.press(22.0, Key::MIDDLE_C, 70);
        project.record(Arc::new(recorder.so_far(23.0, true)));
        assert_eq!(current(&project).lesson.piece.bar_beats(), [0.0, 4.0, 8.0, 12.0, 16.0, 19.0, 22.0]);
    }
}
