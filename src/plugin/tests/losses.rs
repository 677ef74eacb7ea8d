//! What loops, jumps, stops and stray keys leave of a take that a person has played.

use std::ops::Range;

use super::host::INSTRUMENT;
use super::song::{Song, Wrapping};
use super::watched::Plugin;
use crate::document::{Direction, Project};
use crate::files::midi;
use crate::piano::{Finger, Piece, PieceNote};
use crate::script::Correction;

const BARS: usize = 8;
const END: f64 = 4.0 * BARS as f64 + 8.0;

/// From bar 2 on, held chords under a tune with all three pedals. Each is up to `spread` beats off its place.
fn played_song(rng: &mut fastrand::Rng, spread: f64) -> Song {
    let mut song = Song { block: 256, ..Song::new(0) };
    for bar in 1..=BARS {
        let (start, root) = (4.0 * bar as f64, 43 + [0, 2, 5, 7][rng.usize(..4)]);
        let chord = [0, 7, 12].map(|step| (start, 3.6, root + step));
        let tune = [0.0, 1.0, 2.0, 3.0].map(|beat| (start + beat, 0.6, 67 + rng.u8(..10)));
        // No note overlaps the next on its key. Most are very close to the beat, where a host's rounding matters.
        let mut off = || spread * (2.0 * rng.f64() - 1.0).powi(3);
        for (beat, length, pitch) in chord.into_iter().chain(tune) {
            song.notes.push((beat + off(), pitch));
            song.lengths.push(length + off());
        }
        let moves =
            [(0.15, 64, 0), (0.3, 64, 40), (0.4, 64, 110), (1.5, 67, 90), (2.0, 66, 127), (2.5, 67, 0), (3.3, 66, 0)];
        song.controls.extend(moves.map(|(beat, number, value)| (start + beat + off(), number, value)));
    }
    song.controls.push((END - 3.0, 64, 0));
    song.controls.sort_by(|a, b| a.0.total_cmp(&b.0));
    song
}

fn recorded(song: &Song) -> Plugin {
    let mut plugin = Plugin::new(INSTRUMENT, 22_050.0);
    song.play(&mut plugin, 0.0..END);
    plugin
}

/// The bar that a note is meant for, from 0.
fn bar_of(beat: f64) -> i64 {
    ((beat + 0.12) / 4.0).floor() as i64
}

fn outside(piece: &Piece, bars: &[i64]) -> (Vec<PieceNote>, Vec<(f64, [u8; 3])>) {
    let notes = piece.notes.iter().copied().filter(|note| !bars.contains(&bar_of(note.onset_beat)));
    // A pedal that is left down in one bar comes up in the next.
    let is_outside = |bar: i64| !bars.contains(&bar) && !bars.contains(&(bar - 1));
    let controls = piece.controls.iter().filter(|control| is_outside(bar_of(control.beat)));
    (notes.collect(), controls.map(|control| (control.beat, control.value.bytes)).collect())
}

/// What only the first has, and what only the second has.
fn difference<T: Copy + PartialEq>(first: &[T], second: &[T]) -> [Vec<T>; 2] {
    [(first, second), (second, first)]
        .map(|(own, other)| own.iter().copied().filter(|it| !other.contains(it)).collect())
}

/// A stretch that begins and ends at bar lines, or anywhere.
fn random_beats(rng: &mut fastrand::Rng) -> Range<f64> {
    let start = 4.0 * rng.usize(..BARS) as f64;
    let end = start + 4.0 * rng.usize(1..4) as f64;
    let mut within_bar = || if rng.bool() { 0.0 } else { 1.5 * rng.f64() };
    start + within_bar()..end - within_bar()
}

#[test]
fn nothing_changes_outside_the_bars_that_were_played_anew() {
    let seeds = std::env::var("SEEDS").map_or(30, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut song = played_song(&mut rng, [0.1, 0.03, 0.0][seed as usize % 3]);
        (song.chases, song.tempos) = (rng.bool(), vec![(0.0, rng.u8(70..170).into())]);
        let mut plugin = recorded(&song);
        let take = plugin.take();
        let indices: Vec<usize> = (0..song.notes.len()).filter(|_| rng.u8(..3) == 0).collect();
        plugin.solver.edit(|project| project.correct(&take, &indices, Correction::Finger(Finger::Index)));
        let whole = plugin.piece();
        assert_eq!(whole.notes.len(), song.notes.len());

        let mut played_anew = Vec::new();
        for step in 0..10 {
            let beats = random_beats(&mut rng);
            let action = rng.u8(..5);
            match action {
                0 => song.play(&mut plugin, beats.clone()),
                1 => {
                    // A host that ends its notes and plays on from the same place has not jumped.
                    let mut others = std::iter::repeat_with(|| random_beats(&mut rng));
                    let next = others.find(|next| (next.start - beats.end).abs() > 0.1).unwrap();
                    song.play_laps(&mut plugin, &[beats.clone(), next], None);
                    song.stand_at(&mut plugin, 0.0);
                }
                2 | 3 => {
                    let wrapping = if action == 2 { Wrapping::AtBlock } else { Wrapping::After(0.03 * rng.f64()) };
                    let until = beats.start + (beats.end - beats.start) * (0.3 + 0.6 * rng.f64());
                    song.play_loop(&mut plugin, beats.start, beats.clone(), until, wrapping);
                }
                _ => {
                    let beat = 4.0 * rng.usize(1..=BARS) as f64 + 0.2 + 2.5 * rng.f64();
                    let stray = Song {
                        notes: vec![(beat, rng.u8(40..90))],
                        lengths: Vec::new(),
                        controls: Vec::new(),
                        ..song.clone()
                    };
                    stray.play(&mut plugin, 0.0..END);
                    played_anew.push(bar_of(beat));
                }
            }
            let ((notes, pedals), (old_notes, old_pedals)) =
                (outside(&plugin.piece(), &played_anew), outside(&whole, &played_anew));
            let what = format!("seed {seed}, step {step}, action {action} on {beats:?}, chasing: {}", song.chases);
            assert!(notes == old_notes, "{what}: {:?}", difference(&notes, &old_notes));
            assert!(pedals == old_pedals, "{what}: {:?}", difference(&pedals, &old_pedals));
        }

        // The clip brings back what the stray keys have replaced, with the corrections.
        song.play(&mut plugin, 0.0..END);
        let facts = |piece: &Piece| {
            piece.notes.iter().map(|note| (note.onset_beat.round(), note.pitch, note.correction)).collect::<Vec<_>>()
        };
        let (now, before) = (facts(&plugin.piece()), facts(&whole));
        assert_eq!((now.len(), difference(&now, &before)), (before.len(), Default::default()), "seed {seed}");
    }
}

#[test]
fn bars_that_have_become_empty_stay_until_the_user_clears_them() {
    let song = Song::new(24);
    let mut plugin = recorded(&song);
    let emptied = Song {
        notes: song.notes.iter().copied().filter(|note| !(8.0..16.0).contains(&note.0)).collect(),
        ..song.clone()
    };
    let silent_notes = |plugin: &Plugin| {
        let take = plugin.take();
        plugin
            .solver
            .read(Project::silent_bars)
            .iter()
            .flat_map(|beats| take.lesson.notes_within(beats))
            .collect::<Vec<_>>()
    };
    emptied.play(&mut plugin, 0.0..END);
    assert_eq!((plugin.piece().notes.len(), silent_notes(&plugin)), (24, (8..16).collect()));
    song.play(&mut plugin, 12.0..END);
    assert_eq!(silent_notes(&plugin), Vec::from_iter(8..12));
    plugin.solver.edit(Project::clear_silent_bars);
    assert_eq!((plugin.piece().notes.len(), silent_notes(&plugin)), (20, vec![]));
    assert_eq!(plugin.solver.read(|project| project.next_step(Direction::Undo)), Some("the deletion"));
}

#[test]
fn an_edit_at_either_end_of_a_loop_reaches_the_take() {
    let song = Song::new(16);
    let mut plugin = recorded(&song);
    let mut edited = song.clone();
    edited.notes[7] = (7.75, 80);
    edited.notes.remove(4);
    edited.play_loop(&mut plugin, 4.0, 4.0..8.0, 6.0, Wrapping::AtBlock);
    let places =
        plugin.piece().notes.iter().map(|note| ((4.0 * note.onset_beat).round() / 4.0, note.pitch)).collect::<Vec<_>>();
    assert_eq!(places, edited.notes);
}

#[test]
fn updating_the_take_after_a_stop_in_a_chord_keeps_its_lengths() {
    let song = played_song(&mut fastrand::Rng::with_seed(1), 0.03);
    for semitones in [0, 1] {
        let mut plugin = recorded(&song);
        let whole = plugin.piece();
        plugin.set("Mode", c"Script");
        let mut edited = song.clone();
        edited.notes.iter_mut().for_each(|note| note.1 += semitones);
        edited.notes[3].1 = 90;
        edited.play(&mut plugin, 0.0..13.4);
        plugin.solver.update_take();
        let updated = plugin.piece();
        assert!(updated.notes.iter().any(|note| note.pitch == 90));
        let ends = |piece: &Piece| piece.notes.iter().map(|note| note.offset_beat).collect::<Vec<_>>();
        assert!(ends(&updated).iter().zip(ends(&whole)).all(|(a, b)| (a - b).abs() < 0.01), "{:?}", ends(&updated));
    }
}

#[test]
fn a_first_recording_that_pauses_in_a_chord_goes_on_with_the_same_notes() {
    let song = Song { chases: true, ..played_song(&mut fastrand::Rng::with_seed(2), 0.03) };
    let mut plugin = Plugin::new(INSTRUMENT, 22_050.0);
    song.play(&mut plugin, 0.0..9.437);
    song.play(&mut plugin, 9.437..END);
    let tenths = |piece: Piece| {
        piece
            .notes
            .iter()
            .map(|note| [note.onset_beat, note.offset_beat].map(|it| (10.0 * it).round()))
            .collect::<Vec<_>>()
    };
    assert_eq!(tenths(plugin.piece()), tenths(recorded(&song).piece()));
}

#[test]
fn all_three_pedals_keep_their_depths_through_a_project_and_a_midi_file() {
    let song = played_song(&mut fastrand::Rng::with_seed(3), 0.03);
    let mut reopened = Plugin::new(INSTRUMENT, 48_000.0);
    reopened.load(&recorded(&song).save());
    let take = reopened.take().lesson;
    let mut bytes = Vec::new();
    midi::write(&mut bytes, &take.piece.timed(), &take.choices(), midi::Channels::Hands).unwrap();
    let read = crate::files::parse(&bytes, &Default::default()).unwrap().lesson.piece;
    for piece in [&take.piece, &read] {
        let pedals = piece.controls.iter().filter_map(|control| control.value.pedal());
        let mut pedals: Vec<_> = pedals.map(|(pedal, depth)| (pedal.controller(), depth)).collect();
        pedals.dedup();
        // The first lift finds the pedal up already.
        assert_eq!(pedals, song.controls[1..].iter().map(|it| (it.1, it.2)).collect::<Vec<_>>());
    }
    assert_eq!((take.piece.pedal.len(), take.script().pedal.len()), (2 * BARS, 6 * BARS));
}
