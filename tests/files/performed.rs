//! A score's signs in the notes, the fingers, the motion and the sound, and a player who takes them otherwise.

use std::sync::Arc;

use handoscope::internals::export::ExportSource;
use handoscope::internals::files::ReadOptions;
use handoscope::internals::fingering::Fingerer;
use handoscope::internals::piano::{Finger, Hand, Hands, Key, TimedPiece};
use handoscope::internals::playback::{PlaybackOptions, Tutor};
use handoscope::internals::script::Follower;
use handoscope::internals::sound::write_wav;

use crate::shorthand::*;
use crate::{open, pitches, read, read_with, timed};

/// A score with every sign.
pub fn sampler() -> String {
    piano(&format!(
        r#""Adagio" !p !crescendo !segno C5.trill.2 D5.turn.slur E5.mordent.slurred "rit." F5.staccato !stop & @2 C3+G3+C4:4.arpeggiate
        | "a_tempo" !sfz C4:2.from C5:2.to "Fine" & @2 C3:2.repeated C2:2.fermata {REPEAT} | C4.glissando C6.slid "D.S._al_Fine""#
    ))
}

fn plainly(text: &str) -> TimedPiece {
    read_with(text.as_bytes(), ReadOptions { plain: true, ..ReadOptions::default() })
}

#[test]
fn each_ornament_has_its_keys_by_the_signature_the_bar_and_its_own_accidental() {
    let three_flats = "<attributes><key><fifths>-3</fifths></key></attributes>";
    for (bars, played) in [
        ("G5.trill".into(), "G5 A5 G5 A5 G5"),
        (format!("{three_flats} G5.trill"), "G5 Ab5 G5 Ab5 G5"),
        ("E5.sharptrill".into(), "E5 F#5 E5 F#5 E5"),
        ("F#4 G4.mordent | G4.mordent".into(), "F#4 G4 F#4 G4 G4 F4 G4"),
        ("C5.inverted-mordent".into(), "C5 D5 C5"),
        ("C5.turn".into(), "D5 C5 B4 C5"),
        ("C5:2.delayed-turn".into(), "C5 D5 C5 B4 C5"),
        ("C5+E5.mordent".into(), "C5 E5 D5 E5"),
        ("C4+E4.repeated".into(), "C4 E4 C4 E4 C4 E4 C4 E4"),
        ("C4:/2.from C5:/2.to".into(), "C4 C5 C4 C5"),
        ("C4.glissando D5.slid".into(), "C4 D4 E4 F4 G4 A4 B4 C5 D5"),
        ("G5:/8.trill".into(), "G5"),
        ("G5.tie G5.tied.mordent".into(), "G5 F5 G5"),
    ] {
        assert_eq!(pitches(&read(piano(&bars))), keys(played), "{bars}");
    }
    let tied = read(piano("G5.trill.tie | G5.tied A5"));
    assert_eq!((tied.notes.len(), timed(&tied)[11]), (12, (81, 1000, 1500)));
}

#[test]
fn a_roll_staccato_and_a_fermata_change_the_times_unless_the_score_is_played_plainly() {
    let text = piano("C4+E4+G4.arpeggiate C5.staccato D5.fermata E5");
    let performed = [(60, 0, 500), (64, 45, 500), (67, 90, 500), (72, 500, 750), (74, 1000, 2000), (76, 2000, 2500)];
    assert_eq!(timed(&read(&text)), performed);
    assert_eq!(timed(&plainly(&text))[2..], [(67, 0, 500), (72, 500, 1000), (74, 1000, 1500), (76, 1500, 2000)]);
    // Under a long fermata, only the last notes wait.
    assert_eq!(timed(&read(piano("C5 D5 & @2 C3:2.fermata"))), [(48, 0, 1500), (72, 0, 500), (74, 500, 1500)]);
    assert_eq!(plainly(&sampler()).notes.len(), open(sampler()).notes().len());
}

#[test]
fn dynamics_count_without_a_sound_and_hairpins_lead_from_one_to_the_next() {
    let velocities = |piece: TimedPiece| piece.notes.iter().map(|note| note.velocity).collect::<Vec<_>>();
    let text = piano("!pp !crescendo C4 C4 !stop !f C4 !sfz C4 | C4 !diminuendo C4 C4 !stop C4.accent");
    assert_eq!(velocities(read(&text)), [34, 63, 92, 120, 92, 92, 85, 89]);
    assert_eq!(velocities(read(piano("!f C4 <sound_dynamics='-1.11'/> C4 !fp C4 C4"))), [92, 92, 100, 49]);
    assert_eq!(velocities(plainly(&text)), [34, 34, 92, 92, 92, 92, 92, 92]);
    assert_eq!(
        velocities(read(piano(&format!("!p C4 | <barline><repeat_direction='forward'/></barline> C4 !f C4 {REPEAT}")))),
        [49, 49, 92, 49, 92]
    );
}

#[test]
fn tempo_words_set_slow_and_restore_the_tempo_and_a_metronome_mark_wins() {
    let lengths = |bars: &str| timed(&read(piano(bars))).iter().map(|note| note.2 - note.1).collect::<Vec<_>>();
    assert_eq!(lengths(r#""Largo_assai" C4:4 | "Molto_presto" C4:3 "Tempo_I" C4"#), [4800, 1000, 1200]);
    assert_eq!(lengths(r#""Largo" <sound_tempo='60'/> C4"#), [1000]);
    let slowing = lengths(r#"C4 "poco_rit." C4 C4 C4 | "a_tempo" C4"#);
    assert!(slowing[..4].is_sorted_by(|a, b| a < b) && slowing[4] == 500, "{slowing:?}");
    assert_eq!(lengths(r#""like_a_fast_train" C4"#), [500]);
    assert_eq!(lengths(r#""Non_troppo_lento" C4:4 | "q_=_60" C4:4 | "M.M._30" C4"#), [2927, 4000, 2000]);
}

#[test]
fn repeats_can_be_skipped() {
    let ending = |number: u8, bar: &str| {
        format!(
            "<barline><ending_number='{number}'_type='start'/></barline> {bar} <barline><ending_type='stop'/></barline>"
        )
    };
    let text = piano(&format!(r#"C4 | {} {REPEAT} | {} "Fine" | F4 "D.C.""#, ending(1, "D4"), ending(2, "E4")));
    assert_eq!(pitches(&read(&text)), keys("C4 D4 C4 E4 F4 C4 E4"));
    assert_eq!(
        pitches(&read_with(text.as_bytes(), ReadOptions { skip_repeats: true, ..ReadOptions::default() })),
        keys("C4 E4 F4 C4 E4")
    );
}

#[test]
fn the_fingers_leave_room_for_an_ornament_in_either_hand() {
    for sign in ["trill", "mordent", "inverted-mordent", "turn"] {
        for (staff, hand) in
            [("@1 C5:/2 D5:/2 E5:/2 F5:/2 G5:2", Hand::Right), ("@2 G3:/2 F3:/2 E3:/2 D3:/2 C3:2", Hand::Left)]
        {
            let script = lesson(piano(&format!("{staff}.{sign}"))).script();
            for index in 5..script.len() {
                let [before, after] = [index - 1, index].map(|at| script.choice(at).unwrap().finger.number() as f32);
                let step =
                    (f32::from(script.note(index).pitch) - f32::from(script.note(index - 1).pitch)) * hand.outward();
                assert!((after - before) * step > 0.0 && before + after < 9.0, "{sign} {staff}: {before} then {after}");
            }
        }
    }
}

#[test]
fn a_slur_is_joined_by_the_fingers_however_slow_it_is() {
    let mut rng = fastrand::Rng::with_seed(3);
    let breaks = |text: &str| {
        let script = lesson(piano(text)).script();
        let is_break = |&index: &usize| {
            let [a, b] = [index - 1, index].map(|at| (script.choice(at).unwrap().finger, script.note(at).pitch));
            a.1 != b.1 && (a.0 == b.0 || (a.0 < b.0) != (a.1 < b.1) && a.0.min(b.0) != Finger::Thumb)
        };
        (1..script.len()).filter(is_break).count()
    };
    let names = ["C4", "D4", "Eb4", "F#4", "G4", "Ab4", "Bb4", "C5"];
    let tune: Vec<String> = (0..150).map(|_| format!("{}:2", names[rng.usize(..8)])).collect();
    let tune = tune.join(" | ");
    assert_eq!(breaks(&format!("C4:2.slur | {tune}")), 0);
}

/// The strength of a key's tone in a stretch of sound.
fn strength(samples: &[f64], from_s: f64, length_s: f64, pitch: u8) -> f64 {
    let stretch = &samples[(from_s * 48e3) as usize..][..(length_s * 48e3) as usize];
    let step = std::f64::consts::TAU * 440.0 * ((f64::from(pitch) - 69.0) / 12.0).exp2() / 48e3;
    let sum = |wave: fn(f64) -> f64| {
        stretch.iter().enumerate().map(|(at, value)| value * wave(step * at as f64)).sum::<f64>()
    };
    sum(f64::sin).hypot(sum(f64::cos))
}

#[test]
fn a_trill_a_turn_and_a_roll_are_in_the_motion_and_the_sound_with_a_row_for_each_written_note() {
    let lesson = lesson(piano("r G5:2.trill r | C5.turn r C5+E5+G5:2.arpeggiate"));
    let source = ExportSource::of_lesson(&lesson, Fingerer::default());
    let mut table = Vec::new();
    source.write_table(&mut table, ',').unwrap();
    let rows: Vec<String> = String::from_utf8(table)
        .unwrap()
        .lines()
        .map(|row| row.split(',').take(3).collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(rows[1..], ["0.500 1.500 79", "2.000 2.500 72", "3.000 4.000 72", "3.045 4.000 76", "3.090 4.000 79"]);

    let mut performance = source.performance();
    let (mut struck, mut was_down) = (Vec::new(), [false; 88]);
    for frame in (0..1000).map(|index| performance.frame_at(f64::from(index) / 240.0)) {
        for key in Key::all() {
            let state = frame.keys[key.index()];
            let is_down = state.depth > 0.8;
            if is_down && !was_down[key.index()] {
                let pad = frame.figure.posed_hand(Hand::Right).pads[state.mark.unwrap().finger.index()];
                assert!((pad.x - key.spot(Hand::Right).x_mm()).abs() < 12.0 && pad.z < 0.0, "{key}: {pad}");
                struck.push(key.pitch());
            }
            was_down[key.index()] = is_down;
        }
    }
    assert_eq!(struck, keys(&format!("{} G5  D5 C5 B4 C5  C5 E5 G5", "G5 A5 ".repeat(5))));

    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    write_wav(&path, &source.piece, 0.0..4.5, Default::default(), None, || Ok(())).unwrap();
    let samples = hound::WavReader::open(path).unwrap().into_samples::<i16>().step_by(2);
    let samples: Vec<f64> = samples.map(|sample| f64::from(sample.unwrap())).collect();
    for note in &source.piece.notes {
        let [before, after] = [-0.04, 0.0].map(|shift_s| strength(&samples, note.onset_s + shift_s, 0.04, note.pitch));
        assert!(after > 1.2 * before, "{note:?}: {before} then {after}");
    }
}

const STUDY: &str = "C5 D5 E5:2.trill & @2 C3+G3+C4:2.arpeggiate G3 C3 | F5 E5.mordent D5.turn C5 & @2 F3:2 G3:2 | D5:2.trill C5:2 & @2 G2:2 C3:2";

/// The study's onsets and pitches as it is performed, plainly, and with longer ornaments from the upper note.
fn playings() -> [Vec<(f64, u8)>; 3] {
    let strokes = |piece: TimedPiece| piece.notes.iter().map(|note| (note.onset_s, note.pitch)).collect::<Vec<_>>();
    let other = piano(STUDY)
        .replace("<trill-mark/>", "<trill-mark start-note='upper'/>")
        .replace("<mordent/>", "<inverted-mordent long='yes'/>");
    [strokes(read(piano(STUDY))), strokes(plainly(&piano(STUDY))), strokes(read(other))]
}

#[test]
fn the_follower_keeps_its_place_however_the_ornaments_are_played() {
    let script = Arc::new(lesson(piano(STUDY)).script());
    let written = plainly(&piano(STUDY)).notes;
    for playing in playings() {
        let mut follower = Follower::new(Arc::clone(&script));
        for (time_s, pitch) in playing {
            let choice = follower.hear(Key::from_pitch(pitch).unwrap(), 1.2 * time_s, None);
            let latest_s = written.iter().map(|note| note.onset_s).rfind(|&onset_s| onset_s <= time_s).unwrap();
            let position_s = follower.position_s().unwrap();
            assert!((latest_s - 0.5..=latest_s).contains(&position_s), "{pitch} at {time_s}: {position_s}");
            if written.iter().any(|note| (note.onset_s, note.pitch) == (time_s, pitch)) {
                assert!(choice.is_some() && position_s == time_s, "{pitch} at {time_s}: {position_s}");
            }
        }
    }
}

#[test]
fn wait_for_me_marks_no_ornament_wrong_and_neither_runs_ahead_nor_sticks() {
    let script = Arc::new(lesson(piano(STUDY)).script());
    for playing in playings() {
        let mut tutor = Tutor::new(Arc::clone(&script), PlaybackOptions::default(), 0.0);
        for (time_s, pitch) in playing {
            tutor.step(time_s);
            tutor.press(Key::from_pitch(pitch).unwrap(), time_s);
            assert!(tutor.step(time_s).highlight.wrong.iter().next().is_none(), "{pitch} at {time_s}");
            assert!(tutor.position_s(time_s) <= time_s + 1e-6, "{pitch} at {time_s}");
        }
        tutor.step(20.0);
        assert!(tutor.is_over(30.0));
    }
    let mut tutor = Tutor::new(script, PlaybackOptions::default(), 0.0);
    tutor.press(Key::from_pitch(77).unwrap(), 0.0);
    assert_eq!(tutor.step(0.0).highlight.wrong.iter().count(), 1);
}

#[test]
fn the_other_hand_is_not_withdrawn_again_after_the_end_of_an_ornament_has_moved_the_script_on() {
    let script = Arc::new(lesson(piano(STUDY)).script());
    let mut late_moves = 0;
    let options = PlaybackOptions { hands: Hands::Only(Hand::Right), ..PlaybackOptions::default() };
    let mut playing = playings()[0].clone();
    playing.retain(|&(_, pitch)| pitch >= 72);
    playing.sort_by(|a, b| a.0.total_cmp(&b.0));
    // The pupil pauses after each of their keys in turn. The first trill's upper key is also the next written note.
    for count in 1..playing.len() {
        let mut tutor = Tutor::new(Arc::clone(&script), options.clone(), 0.0);
        for &(time_s, pitch) in &playing[..count] {
            tutor.press(Key::from_pitch(pitch).unwrap(), time_s);
            tutor.step(time_s);
        }
        late_moves += usize::from(tutor.step(30.0).due.replaces_earlier);
        assert!(!tutor.step(30.004).due.replaces_earlier);
    }
    assert!(late_moves > 0);
}
