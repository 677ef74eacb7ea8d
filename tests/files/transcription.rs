//! Notation for notes that were only played.

use std::sync::Arc;

use handoscope::internals::files::text::pitch_from_name;
use handoscope::internals::fingering::Fingerer;
use handoscope::internals::notation::{Chord, Clef, DirectionKind, LineKind, Music, Numbers, SheetBar, Sign, Symbol};
use handoscope::internals::piano::{Hand, Note, PedalMove, Piece, TimedPiece};
use handoscope::internals::script::Lesson;

use crate::staff::engraved;

/// Words such as `C4+E4:0.5`, with the quarter notes after the colon and `r` for a rest, at 120 a minute.
fn line(hand: Hand, text: &str) -> Vec<Note> {
    let (mut notes, mut onset_s) = (Vec::new(), 0.0);
    for word in text.split_whitespace() {
        let (names, quarters) = word.split_once(':').unwrap_or((word, "1"));
        let length_s = 0.5 * quarters.parse::<f64>().unwrap();
        let pitches = names.split('+').filter_map(pitch_from_name);
        notes.extend(
            pitches.map(|pitch| Note { hand: Some(hand), ..Note::new(onset_s, onset_s + 0.9 * length_s, pitch) }),
        );
        onset_s += length_s;
    }
    notes
}

fn lesson(notes: Vec<Note>) -> Lesson {
    Lesson::new(String::new(), Piece::from_notes(notes)).fingered(&Fingerer::default())
}

fn bars_of(music: &Music) -> Vec<SheetBar> {
    (0..music.bar_count()).map(|index| music.bar(index).into_owned()).collect()
}

fn bars(notes: Vec<Note>) -> Vec<SheetBar> {
    bars_of(&Music::new(Arc::new(lesson(notes).script()), None))
}

/// A voice as in `C/4. r/8 Bb/2~ | Bb/8t`, where `t` is a tuplet, `~` a tie, `g` a grace note, `{` a roll and `tr` a
/// trill.
fn voice(bars: &[SheetBar], voice: u16) -> String {
    let word = |chord: &Chord| {
        let names: Vec<String> = chord.heads.iter().map(|head| head.spelling.name()).collect();
        format!(
            "{}/{}{}{}{}{}",
            if names.is_empty() { "r".into() } else { names.join("+") },
            1 << chord.value.halvings,
            ".".repeat(chord.value.dots.into()),
            if chord.tuplet.is_some() { "t" } else { "" },
            match chord.signs[..] {
                [Sign::Roll] => "{",
                [Sign::Ornament(Symbol::TRILL)] => "tr",
                [Sign::Ornament(Symbol::TRILL), _] => "tr(altered)",
                _ if chord.is_grace => "g",
                _ => "",
            },
            if chord.heads.iter().any(|head| head.tie_starts) { "~" } else { "" },
        )
    };
    let bar = |bar: &SheetBar| bar.chords.iter().filter(|it| it.voice == voice).map(word).collect::<Vec<_>>().join(" ");
    bars.iter().map(bar).collect::<Vec<_>>().join(" | ")
}

#[test]
fn uneven_playing_gets_the_values_that_were_meant() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut notes =
        line(Hand::Right, "C5:1.5 D5:0.5 E5:0.333 F5:0.333 G5:0.334 r C5:0.25 D5:0.25 E5:0.5 G5:2 C5:3 r:2");
    for note in &mut notes {
        note.onset_s = (note.onset_s + 0.04 * (rng.f64() - 0.5)).max(0.0);
    }
    assert_eq!(voice(&bars(notes), 0), "C/4. D/8 E/8t F/8t G/8t r/4 | C/16 D/16 E/8 G/2 C/4~ | C/2 r/2");
}

#[test]
fn a_note_that_is_held_under_others_is_a_voice_of_its_own() {
    let bars = bars([line(Hand::Right, "G5 A5 G5 F5"), line(Hand::Right, "C5:4")].concat());
    assert_eq!([0, 1, 4].map(|number| voice(&bars, number)), ["G/4 A/4 G/4 F/4", "C/1", "r/1"].map(String::from));
}

#[test]
fn the_key_is_found_and_spells_its_notes() {
    for (text, fifths, spelled) in [
        ("F4 G4 A4 Bb4 C5 Bb4 A4 G4 F4 E4 F4:2", -1, "F G A Bb C Bb A G F E F"),
        ("B4 C#5 D#5 E5 F#5 G#5 A#5 B5 F#5 D#5 B4:2", 5, "B C# D# E F# G# A# B F# D# B"),
        ("D4 E4 F4 G4 A4 Bb4 A4 F4 D4 C#4 D4:2", -1, "D E F G A Bb A F D C# D"),
    ] {
        let bars = bars(line(Hand::Right, text));
        let names: Vec<String> =
            bars.iter().flat_map(|bar| &bar.chords).flat_map(|it| &it.heads).map(|it| it.spelling.name()).collect();
        assert_eq!((bars[0].signature.fifths, names.join(" ").as_str()), (fifths, spelled));
    }
}

#[test]
fn a_left_hand_that_stays_high_gets_the_treble_clef() {
    let bars = bars(line(Hand::Left, &["C3 E3 G3 E3 ".repeat(2), "G4 B4 D5 B4 ".repeat(3)].concat()));
    let clefs: Vec<Clef> = bars.iter().map(|bar| bar.signature.clefs[1]).collect();
    assert_eq!(clefs, [Clef::BASS, Clef::BASS, Clef::TREBLE, Clef::TREBLE, Clef::TREBLE]);
}

#[test]
fn a_waltz_in_free_time_gets_its_own_bars() {
    let melody = "E5:2 D5 C5:1.5 D5:0.5 E5 F5:2 D5 B4:3 ".repeat(4);
    let bass = "C3 E3+G3 E3+G3 G2 E3+G3 E3+G3 D3 F3+G3 F3+G3 G2 F3+G3 F3+G3 ".repeat(4);
    // About 97 a minute, and now quicker and now slower.
    let freely = |time_s: f64| 0.8 + 1.237 * time_s + 0.2 * (0.5 * time_s).sin();
    let notes = [line(Hand::Right, &melody), line(Hand::Left, &bass)].concat().into_iter();
    let bars =
        bars(notes.map(|it| Note { onset_s: freely(it.onset_s), offset_s: freely(it.offset_s), ..it }).collect());
    assert_eq!(voice(&bars, 0), ["E/2 D/4 | C/4. D/8 E/4 | F/2 D/4 | B/2."; 4].join(" | "));
}

#[test]
fn the_exported_score_has_the_same_notation_as_the_staff() {
    let right = line(Hand::Right, "F4:1.5 G4:0.5 A4:0.333 Bb4:0.333 C5:0.334 F5:3 E5:0.5 r:0.5 F5");
    let played = lesson([right, line(Hand::Left, "F3+A3:4 C3+Bb3:3 F3")].concat());
    let score = crate::score_of(&played.piece.timed(), &played.choices(), Numbers::All, Default::default());
    let [own, read] =
        [played, crate::shorthand::lesson(score.unwrap())].map(|it| bars_of(&engraved(&it, Numbers::All).music));
    let voices = |bars: &[SheetBar]| {
        let mut numbers: Vec<u16> = bars[0].chords.iter().map(|chord| chord.voice).collect();
        numbers.dedup();
        (bars[0].signature.fifths, numbers.into_iter().map(|number| voice(bars, number)).collect::<Vec<_>>())
    };
    assert_eq!(voices(&own), voices(&read));
    assert_eq!(voices(&own).1[1], "F+A/1 | C+Bb/2. F/4");
}

/// Notes of the right hand from their onsets, offsets and names.
fn played(notes: &[(f64, f64, &str)]) -> Vec<Note> {
    let note = |&(onset_s, offset_s, name): &(f64, f64, &str)| Note {
        hand: Some(Hand::Right),
        ..Note::new(onset_s, offset_s, pitch_from_name(name).unwrap())
    };
    notes.iter().map(note).collect()
}

fn exported(lesson: &Lesson) -> Vec<u8> {
    let (piece, choices) = (lesson.piece.timed(), lesson.choices());
    crate::score_of(&piece, &choices, Numbers::All, Default::default()).unwrap()
}

/// The right hand's first voice. Its export must read back as the same, with the same finger on each written note.
#[track_caller]
fn written(notes: Vec<Note>) -> String {
    let played = lesson(notes);
    let read = crate::shorthand::lesson(exported(&played));
    let [own, read] = [played, read].map(|lesson| {
        let music = engraved(&lesson, Numbers::All).music;
        let bars = bars_of(&music);
        let heads = bars.iter().flat_map(|bar| &bar.chords).flat_map(|chord| &chord.heads);
        let struck = heads.filter(|head| head.tied_from.is_none()).flat_map(|head| music.notes_of(head.id));
        (voice(&bars, 0), struck.map(|index| music.script.choice(index).unwrap().finger).collect::<Vec<_>>())
    });
    assert_eq!(own, read);
    own.0
}

#[test]
fn a_rolled_chord_is_one_chord_whether_it_begins_on_its_beat_or_ends_there() {
    let up = played(&[(0.0, 0.95, "C4"), (0.05, 0.95, "E4"), (0.1, 0.95, "G4"), (0.16, 0.95, "C5")]);
    let down = played(&[(1.36, 1.95, "B4"), (1.43, 1.95, "G4"), (1.5, 1.95, "D4")]);
    assert_eq!(written([up, down].concat()), "C+E+G+C/2{ r/4 D+G+B/4{");
    assert_eq!(written(line(Hand::Right, "C4:0.125 E4:0.125 G4:0.125 C5:0.625")), "C/32 E/32 G/32 C/32~ C/8 r/4 r/2");
}

#[test]
fn a_crushed_note_is_a_grace_note_and_a_measured_one_is_not() {
    let before = played(&[(0.0, 0.4, "E5"), (0.45, 0.51, "F#5"), (0.5, 0.95, "G5")]);
    let on_the_beat = played(&[(1.0, 1.05, "C5"), (1.055, 1.11, "D5"), (1.11, 1.95, "E5")]);
    assert_eq!(written([before, on_the_beat].concat()), "E/4 F#/8g G/4 C/16g D/16g E/2");
    assert_eq!(written(line(Hand::Right, "E5:0.875 F5:0.125 G5:3")), "E/8.~ E/32 F/32 G/2.");
}

#[test]
fn a_trill_is_its_sign_and_measured_sixteenths_are_not() {
    for (trill, wanted) in [("D5:0.125 E5:0.125 ", "D/2tr"), ("Eb5:0.125 D5:0.125 ", "D/2tr(altered)")] {
        let text = format!("C5+E5+G5 {} C5+E5+G5 C5+E5+G5:4", trill.repeat(8));
        assert_eq!(written(line(Hand::Right, &text)), format!("C+E+G/4 {wanted} C+E+G/4 | C+E+G/1"));
    }
    assert!(!written(line(Hand::Right, &"D5:0.25 E5:0.25 ".repeat(4))).contains("tr"));
}

#[test]
fn fives_sevens_and_quick_runs_have_even_values_even_if_unevenly_played() {
    let mut rng = fastrand::Rng::with_seed(2);
    for (count, value) in [(5, "16t"), (7, "16t"), (12, "32t"), (16, "64")] {
        for error_s in [0.0, 0.008] {
            let names = || "C D E F G A B A G F E D C D E F".split(' ').take(count);
            let text: String = names().map(|name| format!("{name}5:{} ", 1.0 / count as f64)).collect();
            let mut notes = line(Hand::Right, &format!("G4 {text} C6:2"));
            notes[2..=count].iter_mut().for_each(|note| note.onset_s += error_s * (rng.f64() - 0.5));
            let wanted: String = names().map(|name| format!("{name}/{value} ")).collect();
            assert_eq!(written(notes), format!("G/4 {wanted}C/2"));
        }
    }
}

#[test]
fn no_strike_of_a_repeated_key_vanishes() {
    for gap_s in [0.004, 0.025, 0.07] {
        let strike = |count: u8| (gap_s * f64::from(count), gap_s * (f64::from(count) + 0.8), "A4");
        let bars = bars(played(&(0..14).map(strike).collect::<Vec<_>>()));
        let heads = bars.iter().flat_map(|bar| &bar.chords).flat_map(|chord| &chord.heads);
        assert_eq!(heads.filter(|head| head.tied_from.is_none()).count(), 14);
    }
}

#[test]
fn swing_is_even_eighths_under_its_word_until_the_playing_is_straight() {
    let text = ["C5:0.64 D5:0.36 ".repeat(8), "C5:0.5 D5:0.5 ".repeat(8)].concat();
    let bars = bars(line(Hand::Right, &text));
    assert_eq!(voice(&bars, 0), ["C/8 D/8 C/8 D/8 C/8 D/8 C/8 D/8"; 4].join(" | "));
    let words: Vec<_> = bars.iter().map(|bar| bar.directions.first().and_then(|it| it.kind.words())).collect();
    assert_eq!(words, [Some("Swing"), None, Some("Straight"), None]);
    assert!(written(line(Hand::Right, &"C5:0.75 G5:0.25 ".repeat(8))).starts_with("C/8. G/16"));
}

#[test]
fn a_steady_offset_is_taken_out_and_syncopation_stays() {
    let tune = "C5 D5:0.5 E5:0.5 F5:2 G5 F5:0.5 E5:0.5 C5:2";
    for late in [0.12, 0.3, 0.8] {
        let bars = bars(line(Hand::Right, &format!("r:{late} {tune}")));
        assert_eq!(voice(&bars, 0), "C/4 D/8 E/8 F/2 | G/4 F/8 E/8 C/2", "{late}");
    }
    assert!(voice(&bars(line(Hand::Right, &"r:0.5 C5:0.5 ".repeat(8))), 0).starts_with("r/8 C/8 r/8 C/8"));
}

#[test]
fn a_third_voice_keeps_its_length() {
    let notes = ["G5 A5 G5 F5", "E5:2 D5:2", "C5:4"].map(|text| line(Hand::Right, text));
    let bars = bars(notes.concat());
    assert_eq!([0, 1, 2].map(|number| voice(&bars, number)), ["G/4 A/4 G/4 F/4", "E/2 D/2", "C/1"]);
}

#[test]
fn a_chord_is_spelt_as_one_whether_struck_or_broken() {
    let home = "C4+E4+G4:4 F4+A4+C5:2 G4+B4+D5:2 C4+E4+G4:4 ".repeat(2);
    for (chord, wanted) in [
        ("C4+Eb4+Ab4:4", "C+Eb+Ab/1"),
        ("Db4+F4+Ab4:4", "Db+F+Ab/1"),
        ("B3+D#4+F#4+A4:4", "B+D#+F#+A/1"),
        ("C#4+E4+G4+Bb4:4", "C#+E+G+Bb/1"),
        ("Ab4 C5 Eb5 Ab5", "Ab/4 C/4 Eb/4 Ab/4"),
    ] {
        let bars = bars(line(Hand::Right, &format!("{home} {chord} {home}")));
        assert_eq!(voice(&bars[6..7], 0), wanted);
    }
}

#[test]
fn pedal_and_dynamics_are_written_and_read_back() {
    let mut notes = line(Hand::Right, &"C5 E5 G5 E5 ".repeat(5));
    for (beat, note) in notes.iter_mut().enumerate() {
        note.velocity = 49 + 7 * (beat.clamp(6, 12) as u8 - 6);
    }
    let pedal = [(0.1, true), (2.02, false), (2.15, true), (2.95, false)];
    let pedal = pedal.map(|(time_s, down)| PedalMove::sustain(time_s, down)).into();
    let piece = Piece::from_timed(TimedPiece { pedal, ..TimedPiece::of_notes(notes) });
    let played = Lesson::new(String::new(), piece).fingered(&Fingerer::default());
    for lesson in [crate::shorthand::lesson(exported(&played)), played] {
        let bars = bars_of(&engraved(&lesson, Numbers::All).music);
        let lines = || bars.iter().flat_map(|bar| &bar.lines);
        let pedal = lines().filter(|it| it.kind == LineKind::Pedal).map(|it| (it.from, it.to, it.starts, it.stops));
        let wanted = [(0.0, 4.0, true, false), (0.0, 0.0, false, true), (0.0, 2.0, true, true)];
        assert_eq!(pedal.collect::<Vec<_>>(), wanted);
        assert!(lines().any(|line| line.kind == LineKind::Hairpin { rises: true }));
        let letters = |kind: &DirectionKind| match kind {
            DirectionKind::Symbols(symbols) => symbols.iter().filter_map(|symbol| symbol.dynamic_letter()).collect(),
            _ => String::new(),
        };
        let marks: Vec<String> = bars.iter().flat_map(|bar| &bar.directions).map(|it| letters(&it.kind)).collect();
        assert_eq!([&marks[0], &marks[marks.len() - 1]], ["p", "f"]);
    }
}

#[test]
fn the_pickup_of_a_midi_file_is_bar_0_in_its_export() {
    let score = String::from_utf8(exported(&crate::shorthand::lesson(include_bytes!("pickup.mid")))).unwrap();
    let numbers: Vec<&str> = score.split("<measure number=\"").skip(1).map(|rest| &rest[..1]).collect();
    assert_eq!(numbers, ["0", "1", "2", "3", "4"]);
}
