//! The take in the song's time: loops, tempos, metres, the playhead, and clips that move.

use super::host::INSTRUMENT;
use super::song::{Song, Wrapping};
use super::watched::{Plugin, eventually};
use crate::document::{self, Project};
use crate::files::{ReadOptions, musicxml};
use crate::piano::{Finger, Hand};
use crate::script::Correction;

fn recorded(song: &Song) -> Plugin {
    let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
    song.play(&mut plugin, song.notes[0].0.min(0.0)..song.notes[song.notes.len() - 1].0 + 1.0);
    plugin
}

fn hundredths(value: f64) -> f64 {
    (100.0 * value).round() / 100.0
}

fn notes(plugin: &Plugin) -> Vec<(f64, u8)> {
    plugin.piece().notes.iter().map(|note| (hundredths(note.onset_beat), note.pitch)).collect()
}

/// Each change of tempo, as a beat and beats a minute.
fn tempos(plugin: &Plugin) -> Vec<(f64, f64)> {
    let piece = plugin.piece();
    let timeline = piece.timeline();
    timeline
        .tempos()
        .iter()
        .map(|tempo| (hundredths(timeline.beat(tempo.time_s)), hundredths(60.0 / tempo.quarter_s)))
        .collect()
}

fn correct(plugin: &Plugin, index: usize, correction: Correction) {
    let take = plugin.take();
    plugin.solver.edit(|project| project.correct(&take, &[index], correction));
}

fn corrected(plugin: &Plugin) -> Vec<(f64, u8)> {
    let notes = plugin.piece().notes;
    notes.iter().filter_map(|note| Some((hundredths(note.onset_beat), note.correction?.finger?.number()))).collect()
}

#[test]
fn a_loop_leaves_the_take_as_it_is_however_the_host_wraps() {
    let wrappings = [Wrapping::AtBlock, Wrapping::After(0.0), Wrapping::After(0.1), Wrapping::After(-0.05)];
    let maps = [vec![(0.0, 120.0)], vec![(0.0, 100.0), (8.0, 141.0), (12.0, 70.0)], vec![(0.0, 90.0), (4.0, 133.0)]];
    for (wrapping, map) in wrappings.into_iter().flat_map(|wrapping| maps.iter().map(move |map| (wrapping, map))) {
        // The last start is a pre-roll.
        for (from, block) in [(4.0, 1024), (7.0, 333), (-2.0, 4096)] {
            let song = Song { tempos: map.clone(), block, ..Song::new(20) };
            let mut plugin = recorded(&song);
            song.play_loop(&mut plugin, from, 4.0..12.0, 5.95, wrapping);
            let case = format!("{wrapping:?}, {map:?}, from {from}");
            let is_same = |(a, b): (&(f64, u8), &(f64, u8))| (a.0 - b.0).abs() < 0.06 && a.1 == b.1;
            assert!(
                notes(&plugin).len() == 20 && notes(&plugin).iter().zip(&song.notes).all(is_same),
                "{case}: {:?}",
                notes(&plugin)
            );
            assert!(plugin.piece().notes.iter().all(|note| note.offset_beat - note.onset_beat > 0.8), "{case}");
            assert_eq!(tempos(&plugin), *map, "{case}");
        }
    }
}

#[test]
fn a_stop_just_after_the_wrap_and_a_loop_shorter_than_a_block_touch_nothing_beyond_the_loop() {
    let song = Song { block: 8192, ..Song::new(16) };
    for (looped, until) in [(4.0..12.0, 4.01), (4.0..4.25, 4.2)] {
        let mut plugin = recorded(&song);
        song.play_loop(&mut plugin, 4.0, looped, until, Wrapping::After(0.0));
        assert_eq!(notes(&plugin), song.notes);
    }
}

#[test]
fn a_waltz_is_exported_with_its_title_metre_tempo_and_bar_numbers_from_the_saved_state() {
    let mut song = Song { tempos: vec![(0.0, 84.0)], beats_a_bar: 3, ..Song::new(18) };
    song.notes.drain(..6);
    let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
    plugin.solver.edit(|project| project.set_track_name("Grand & co"));
    song.play(&mut plugin, 6.0..18.0);
    let score = |plugin: &Plugin| {
        let lesson = document::parse(plugin.shared.save().as_bytes(), &ReadOptions::default()).unwrap().lesson;
        musicxml::fingered_text(&lesson.piece.timed(), lesson.script(), Default::default(), Default::default()).unwrap()
    };
    let text = score(&plugin);
    for part in ["<movement-title>Grand &amp; co<", "<beats>3</beats><beat-type>4<", "<per-minute>84<"] {
        assert!(text.contains(part), "{part}");
    }
    let bars = |text: &str| -> Vec<(String, usize)> {
        let bar = |bar: &str| (bar.split('"').next().unwrap().into(), bar.matches("<pitch>").count());
        text.split("<measure number=\"").skip(1).map(bar).collect()
    };
    assert_eq!(bars(&text).iter().map(|bar| bar.1).collect::<Vec<_>>(), [0, 0, 3, 3, 3, 3]);

    // An upbeat in the pre-roll is in bar 0, and moves no other bar.
    song.notes.insert(0, (-1.0, 67));
    song.play(&mut plugin, -3.0..1.0);
    let bars = bars(&score(&plugin));
    assert_eq!((&bars[0], &bars[3]), (&("0".into(), 1), &("3".into(), 3)));
}

#[test]
fn a_changed_tempo_or_metre_is_taken_from_any_playing_and_holds_beyond_it() {
    let mut song = Song::new(32);
    let mut plugin = recorded(&song);
    plugin.set("Mode", c"Script");
    let maps = [
        vec![(0.0, 72.0)],
        vec![(0.0, 72.0), (8.0, 100.0)],
        vec![(0.0, 36.0), (8.0, 50.0)],
        vec![(0.0, 36.0), (8.0, 50.0), (14.0, 60.0)],
    ];
    for map in maps {
        song.tempos = map;
        song.play(&mut plugin, 12.0..16.0);
        assert_eq!((tempos(&plugin), notes(&plugin)), (song.tempos.clone(), song.notes.clone()));
    }
    song.beats_a_bar = 3;
    song.play(&mut plugin, 12.0..14.0);
    assert_eq!(plugin.piece().bar_beats()[..7], [0.0, 3.0, 6.0, 9.0, 12.0, 15.0, 18.0]);
    // None of that was a step of undo.
    plugin.solver.edit(Project::undo);
    assert!(plugin.document().take.is_none());
}

#[test]
fn the_hands_go_to_the_playhead_and_keep_the_chord_that_it_stopped_in() {
    let song = Song { notes: vec![(0.0, 72), (2.0, 60), (2.0, 64), (2.0, 67), (4.0, 74)], ..Song::new(0) };
    for mode in [c"Live guess", c"Script"] {
        let mut plugin = recorded(&song);
        plugin.set("Mode", mode);
        song.play(&mut plugin, 0.0..2.5);
        plugin.holding(&[60, 64, 67]);
        song.stand_at(&mut plugin, 4.2);
        plugin.holding(&[74]);
        assert_eq!(plugin.view(|_| true).playback.position_s.map(hundredths), Some(2.1));
        correct(&plugin, 4, Correction::Hand(Hand::Left));
        eventually("the other hand", || (plugin.holding(&[74])[0].0 == Hand::Left).then_some(()));
        song.stand_at(&mut plugin, 3.5);
        plugin.holding(&[]);
    }
}

#[test]
fn corrections_follow_their_notes_through_an_intro_a_transposition_and_inserted_bars() {
    let mut song = Song::new(48);
    let mut plugin = recorded(&song);
    for (index, finger) in [(2, Finger::Ring), (20, Finger::Thumb), (45, Finger::Little)] {
        correct(&plugin, index, Correction::Finger(finger));
    }
    let moved = |song: &Song, from: f64, beats: f64, semitones: u8| -> Vec<(f64, u8)> {
        song.notes
            .iter()
            .map(|&(beat, pitch)| (if beat >= from { beat + beats } else { beat }, pitch + semitones))
            .collect()
    };
    // The new version is played in two parts, and the first replaces the place of the second correction.
    song.notes = (0..8).map(|beat| (f64::from(beat), 48 + beat % 3)).chain(moved(&song, 0.0, 8.0, 0)).collect();
    song.play(&mut plugin, 0.0..24.0);
    assert!(plugin.document().take.is_some() && plugin.solver.notices.list()[0].text.contains("1 correction aside"));
    let state = plugin.save();
    plugin.load(&state);
    song.play(&mut plugin, 24.0..56.0);
    assert_eq!(corrected(&plugin), [(10.0, 4), (28.0, 1), (53.0, 5)]);
    assert!(plugin.solver.notices.list().is_empty());

    song.notes = moved(&song, 0.0, 0.0, 2);
    song.play(&mut plugin, 0.0..56.0);
    assert_eq!(corrected(&plugin), [(10.0, 4), (28.0, 1), (53.0, 5)]);
    song.notes = moved(&song, 20.0, 4.0, 0);
    song.play(&mut plugin, 0.0..60.0);
    assert_eq!(corrected(&plugin), [(10.0, 4), (32.0, 1), (57.0, 5)]);
    song.notes = moved(&song, 0.0, 100.5, 5);
    song.play(&mut plugin, 0.0..161.0);
    plugin.solver.edit(Project::clear_silent_bars);
    assert_eq!(corrected(&plugin), [(110.5, 4), (132.5, 1), (157.5, 5)]);
}

#[test]
fn a_correction_stays_with_its_own_verse() {
    let mut song = Song::new(16);
    song.notes = (0..3)
        .flat_map(|verse| song.notes.iter().map(move |&(beat, pitch)| (beat + f64::from(16 * verse), pitch)))
        .collect();
    let mut plugin = recorded(&song);
    correct(&plugin, 20, Correction::Finger(Finger::Ring));
    song.notes[3].1 = 71;
    song.play(&mut plugin, 0.0..16.0);
    assert_eq!(corrected(&plugin), [(20.0, 4)]);
    song.notes = song.notes.iter().map(|&(beat, pitch)| (beat + 16.0, pitch)).collect();
    song.play(&mut plugin, 0.0..64.0);
    assert_eq!(corrected(&plugin), [(36.0, 4)]);
}

#[test]
fn in_script_mode_other_notes_are_noticed_and_written_when_the_user_asks() {
    let mut song = Song::new(24);
    let mut plugin = recorded(&song);
    let original = song.notes.clone();
    correct(&plugin, 5, Correction::Finger(Finger::Ring));
    plugin.set("Mode", c"Script");
    let differs = |plugin: &Plugin| plugin.solver.edit(|project| project.has_unwritten_passes());
    song.play(&mut plugin, 3.0..20.0);
    assert!(!differs(&plugin));
    song.notes = original.iter().map(|&(beat, pitch)| (beat + 12.0, pitch)).collect();
    song.play(&mut plugin, 0.0..36.0);
    assert!(differs(&plugin) && notes(&plugin) == original);
    plugin.solver.update_take();
    assert!(!differs(&plugin));
    plugin.solver.edit(Project::clear_silent_bars);
    assert_eq!((notes(&plugin), corrected(&plugin)), (song.notes, vec![(17.0, 4)]));
}

#[test]
fn a_correction_counts_in_live_guess_on_the_song_and_wherever_its_passage_is_recognised() {
    let song = Song {
        notes: [60, 62, 64, 65, 67, 65, 64, 62]
            .into_iter()
            .zip(0..)
            .map(|(pitch, beat)| (f64::from(beat), pitch))
            .collect(),
        ..Song::new(0)
    };
    let mut plugin = recorded(&song);
    correct(&plugin, 4, Correction::Finger(Finger::Index));
    plugin.take();
    plugin.view(|view| view.playback.position_s.is_some());
    // By hand, with the transport stopped and at another tempo.
    for pitch in [60, 62, 64, 65] {
        plugin.process_events(8000, &super::daw::midi(&[(0, [0x90, pitch, 80]), (7000, [0x80, pitch, 0])]));
    }
    plugin.process_events(8000, &super::daw::midi(&[(0, [0x90, 67, 80])]));
    assert_eq!(plugin.holding(&[67]), [(Hand::Right, 2)]);
    plugin.process_events(8000, &super::daw::midi(&[(0, [0x80, 67, 0])]));
    plugin.holding(&[]);

    plugin.roll(&[crate::piano::Note::new(2.0, 3.0, 67)], 2.0..2.2, 120.0);
    assert_eq!(plugin.holding(&[67]), [(Hand::Right, 2)]);
}
