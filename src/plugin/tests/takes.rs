//! The take, and playing it again in Script mode.

use std::sync::Arc;

use crate::document::{Entry, Project};
use crate::fingering::Fingerer;
use crate::piano::{Finger, Hand, Key, Note};
use crate::rig::world;
use crate::script::Correction;

use super::daw::{clip, midi, transport};
use super::host::INSTRUMENT;
use super::watched::Plugin;

fn recorded(clip: &[Note]) -> Plugin {
    let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
    plugin.play_clip(clip, 0.0..25.0);
    plugin
}

/// Each note's place in thousandths of a beat, and its pitch.
fn places(take: &Entry) -> Vec<(i64, u8)> {
    take.lesson.piece.notes.iter().map(|note| ((note.onset_beat * 1e3).round() as i64, note.pitch)).collect()
}

fn places_of(clip: &[Note]) -> Vec<(i64, u8)> {
    clip.iter().map(|note| ((note.onset_s * 2e3).round() as i64, note.pitch)).collect()
}

#[test]
fn a_take_recorded_unwatched_is_replayed_with_whole_piece_fingering_and_hands_that_come_early() {
    let clip = clip();
    let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
    plugin.load(&recorded(&clip).save());
    plugin.set("Mode", c"Script");
    let take = plugin.take();
    let whole = Fingerer::default().finger(&take.lesson.piece.notes());
    let live = Fingerer::default().finger_live(&take.lesson.piece.notes());

    // At notes that the live guess fingers otherwise, play up to just after the onset, and wait there.
    let who = |choice: Option<crate::piano::Choice>| choice.map(|choice| (choice.hand, choice.finger));
    let telling: Vec<usize> = (0..clip.len()).filter(|&i| who(whole[i]) != who(live[i])).step_by(7).take(4).collect();
    assert_eq!(telling.len(), 4);
    for index in telling {
        let note = clip[index];
        let key = clip[index].key().unwrap().index();
        plugin.roll(&clip, 0.0..note.onset_s + 0.02, 120.0);
        // The picture may still be at an earlier note of that key.
        plugin.view(|view| {
            let state = view.frame.keys[key];
            state.depth == 1.0 && state.mark.map(|mark| (mark.hand, mark.finger)) == who(whole[index])
        });
        plugin.stop();
        plugin.holding(&[]);
    }

    // In the rest before bar 3 the right hand is already over the high A, and does not press it.
    let index = clip.iter().position(|note| note.pitch == 81).unwrap();
    let high_a = Key::from_pitch(81).unwrap();
    plugin.roll(&clip, 0.0..clip[index].onset_s - 0.01, 120.0);
    let view = plugin.view(|view| {
        let pad = view.frame.figure.posed_hand(Hand::Right).pads[whole[index].unwrap().finger.index()];
        (world::point(Hand::Right, pad).x - high_a.centre_mm()).abs() < 12.0
    });
    assert_eq!(view.frame.keys[high_a.index()].depth, 0.0);
    assert!(Arc::ptr_eq(&plugin.take().lesson, &take.lesson));
}

#[test]
fn ten_faulty_practice_loops_and_a_silent_one_leave_the_take_alone() {
    let clip = clip();
    let mut rng = fastrand::Rng::with_seed(4);
    let mut plugin = recorded(&clip);
    let take = plugin.take();
    plugin.set("Mode", c"Script");
    for _ in 0..10 {
        let faulty: Vec<Note> =
            clip.iter().map(|note| Note { pitch: note.pitch + u8::from(rng.u8(..8) == 0), ..*note }).collect();
        plugin.roll(&faulty, 4.5..12.5, 120.0);
    }
    plugin.stop();
    plugin.set("Mode", c"Live guess");
    plugin.play_clip(&[], 0.0..25.0);
    assert_eq!(plugin.take(), take);
}

#[test]
fn playing_over_a_range_replaces_that_range_at_any_tempo() {
    let clip = clip();
    let mut plugin = recorded(&clip);
    assert_eq!(places(&plugin.take()), places_of(&clip));
    let is_inside = |note: &Note| (8.5..12.5).contains(&note.onset_s);
    let edited: Vec<Note> =
        clip.iter().map(|note| Note { pitch: note.pitch - if is_inside(note) { 12 } else { 0 }, ..*note }).collect();
    for _ in 0..3 {
        plugin.roll(&edited, 8.5..12.5, 80.0);
    }
    plugin.stop();
    let take = plugin.take();
    assert_eq!(places(&take), places_of(&edited));
    let script = take.lesson.script();
    assert_eq!(script.grid.bars_s[..3], [0.0, 3.0, 6.0]);

    plugin.solver.edit(Project::undo);
    assert_eq!(places(&plugin.take()), places_of(&clip));
}

#[test]
fn a_note_that_the_host_chases_after_a_seek_is_no_new_stroke() {
    let clip = [Note::new(1.0, 5.0, 48), Note::new(4.0, 4.5, 72)];
    let mut plugin = recorded(&clip);
    plugin.play_clip(&[Note::new(3.0, 5.0, 48), clip[1], Note::new(4.5, 5.0, 74)], 3.0..6.0);
    assert_eq!(places(&plugin.take()), [(2000, 48), (8000, 72), (9000, 74)]);
}

#[test]
fn corrections_survive_quantising_and_the_user_hears_of_one_that_is_lost() {
    let clip = clip();
    let mut rng = fastrand::Rng::with_seed(5);
    let loose: Vec<Note> =
        clip.iter().map(|note| Note { onset_s: note.onset_s + 0.05 * (rng.f64() - 0.5), ..*note }).collect();
    let mut plugin = recorded(&loose);
    let take = plugin.take_script();
    let index = |pitch: u8, onset_s: f64| {
        (0..take.len()).find(|&r| take.note(r).pitch == pitch && (take.note(r).onset_s - onset_s).abs() < 0.05).unwrap()
    };
    let indices = vec![index(67, 1.25), index(79, 2.0), index(84, 6.0)];
    let entry = plugin.take();
    plugin.solver.edit(|project| project.correct(&entry, &indices, Correction::Finger(Finger::Index)));

    let quantised: Vec<Note> = clip.iter().copied().filter(|note| note.onset_s != 6.0 || note.pitch != 84).collect();
    plugin.play_clip(&quantised, 0.0..25.0);
    let corrected: Vec<Note> =
        plugin.take_script().notes().iter().copied().filter(|note| note.finger == Some(Finger::Index)).collect();
    assert_eq!(places_of(&corrected), [(2500, 67), (4000, 79)]);
    assert!(plugin.solver.notices.list()[0].text.contains("1 correction aside"));
}

#[test]
fn record_works_in_script_mode_with_the_transport_stopped_and_clearing_can_be_undone() {
    let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
    plugin.set("Mode", c"Script");
    plugin.solver.set_record(true);
    for pitch in [60, 62, 64] {
        plugin
            .process_events(6000, &midi(&[(100, [0x90, pitch, 70]), (200, [0xB0, 64, 127]), (5000, [0x80, pitch, 0])]));
    }
    plugin.solver.set_record(false);
    assert_eq!((places(&plugin.take()), plugin.take_script().pedal.len()), (vec![(0, 60), (250, 62), (500, 64)], 2));
    plugin.solver.clear_take();
    assert_eq!(plugin.document().take, None);
    plugin.solver.edit(Project::undo);
    assert_eq!(plugin.take_script().len(), 3);
}

#[test]
fn a_host_that_stalls_in_mid_pass_neither_shifts_nor_erases_notes() {
    let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
    plugin.play_clip(&clip(), 0.0..8.0);
    let whole = plugin.take();
    let louder: Vec<_> = clip().into_iter().map(|note| Note { velocity: 99, ..note }).collect();
    plugin.roll(&louder, 0.0..2.0, 120.0);
    // Long enough for the picture's clock to run on by itself.
    let stalled_s = plugin.view(|_| true).frame.time_s;
    std::thread::sleep(std::time::Duration::from_millis(1200));
    plugin.view(|view| view.frame.time_s > stalled_s + 0.5);
    assert_eq!(places(&plugin.document().take.unwrap()).len(), places(&whole).len());
    plugin.play_clip(&louder, 2.0..8.0);
    let places =
        |take: &Entry| take.lesson.piece.notes.iter().map(|note| (note.onset_beat * 96.0).round()).collect::<Vec<_>>();
    assert_eq!(places(&plugin.take()), places(&whole));
}

#[test]
fn a_pedal_that_is_down_when_the_transport_stops_comes_up_in_the_take() {
    let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
    let events = midi(&[(0, [0xB0, 64, 127]), (0, [0x90, 60, 80])]);
    plugin.process([vec![0.0; 8000], vec![0.0; 8000]], &events, Some(&transport(0.0, 120.0, true)));
    plugin.stop();
    assert_eq!(plugin.take_script().pedal.iter().map(|pedal| pedal.down).collect::<Vec<_>>(), [true, false]);
}
