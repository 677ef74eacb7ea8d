//! What is written is read back the same, for pieces drawn from a fixed seed.

use handoscope::internals::files::midi::{self, Channels};
use handoscope::internals::files::{ReadOptions, musicxml, pig, table};
use handoscope::internals::notation::Numbers;
use handoscope::internals::piano::{Finger, Hand, Metre, MetreChange, Note, PedalMove, Tempo, TimedPiece};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{as_given, given, pitches, read, timed};

/// Fingered notes on a grid of `step_s`, by onset and then pitch. No key is struck while it is down.
fn pieces(step_s: f64) -> impl Strategy<Value = TimedPiece> {
    let traits = (1..12_u32, 1..=127_u8, 0..2_usize, 0..5_usize);
    btree_map((0..200_u32, 21..=108_u8), traits, 1..60).prop_map(move |drawn| {
        let note = |(&(start, pitch), &(length, velocity, hand, finger)): (&(u32, u8), &(u32, u8, usize, usize))| {
            let end = (start + 1..start + length)
                .find(|&later| drawn.contains_key(&(later, pitch)))
                .unwrap_or(start + length);
            let [onset_s, offset_s] = [start, end].map(|steps| f64::from(steps) * step_s);
            Note {
                velocity,
                hand: Some(Hand::BOTH[hand]),
                finger: Some(Finger::ALL[finger]),
                ..Note::new(onset_s, offset_s, pitch)
            }
        };
        TimedPiece { notes: drawn.iter().map(note).collect(), ..TimedPiece::default() }
    })
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    bytes
}

/// All that a note says but its times.
fn untimed(piece: &TimedPiece) -> Vec<Note> {
    piece
        .notes
        .iter()
        .map(|&note| Note { onset_s: 0.0, offset_s: 0.0, origin: Default::default(), is_pedalled: false, ..note })
        .collect()
}

fn worst_shift_s(a: &TimedPiece, b: &TimedPiece) -> f64 {
    let notes = a.notes.iter().zip(&b.notes).flat_map(|(a, b)| [a.onset_s - b.onset_s, a.offset_s - b.offset_s]);
    notes.chain(a.pedal.iter().zip(&b.pedal).map(|(a, b)| a.time_s - b.time_s)).map(f64::abs).fold(0.0, f64::max)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn tables_and_pig_text(piece in pieces(0.012_345_6)) {
        let choices = as_given(&piece.notes);
        let tables = ['\t', ','].map(|separator| written(|bytes| table::write(bytes, &piece.notes, &choices, &[], separator)));
        for bytes in tables.into_iter().chain([written(|bytes| pig::write(bytes, &piece.notes, &choices))]) {
            let back = read(bytes);
            prop_assert_eq!(untimed(&back), untimed(&piece));
            prop_assert!(worst_shift_s(&back, &piece) < 1e-6);
        }
    }

    #[test]
    fn midi_with_tempo_meter_and_pedal(mut piece in pieces(0.043_21), paces in vec(0.2..1.5_f64, 1..6), presses in 0..8_u32) {
        piece.tempos = (0..).zip(&paces).map(|(rank, &quarter_s)| Tempo { time_s: 1.3 * f64::from(rank), quarter_s }).collect();
        piece.pedal = (0..presses).map(|rank| PedalMove::sustain(0.77 * f64::from(rank), rank % 2 == 0)).collect();
        piece.metres = vec![MetreChange { time_s: 0.0, metre: Metre { count: 6, unit: 8 } }];
        piece.title = "Für Elise".into();
        for channels in [Channels::Fingers, Channels::Hands] {
            let bytes = written(|bytes| midi::write(bytes, &piece, &as_given(&piece.notes), channels));
            let options = ReadOptions { finger_channels: channels == Channels::Fingers, ..ReadOptions::default() };
            let back = crate::read_with(&bytes, options);
            if channels == Channels::Hands {
                piece.notes.iter_mut().for_each(|note| note.finger = None);
            }
            prop_assert_eq!(untimed(&back), untimed(&piece));
            prop_assert_eq!((&back.title, &back.metres, back.pedal.len()), (&piece.title, &piece.metres, piece.pedal.len()));
            prop_assert_eq!(back.tempos.len(), paces.len());
            prop_assert!(back.tempos.iter().zip(&paces).all(|(tempo, pace)| (tempo.quarter_s - pace).abs() < 1e-6));
            prop_assert!(worst_shift_s(&back, &piece) < 0.001);
        }
    }

    #[test]
    fn a_new_score_and_then_its_fingering(mut piece in pieces(0.25), beats in 1..13_u8, unit in 1..4_u8) {
        piece.metres = vec![MetreChange { time_s: 0.0, metre: Metre { count: beats, unit: 1 << unit } }];
        let bare = read(crate::score_of(&piece, &vec![None; piece.notes.len()], Numbers::All, Default::default()).unwrap());
        // A third voice in one hand is shortened, so only the onsets are sure to stay.
        let onsets = |piece: &TimedPiece| timed(piece).into_iter().map(|note| (note.0, note.1)).collect::<Vec<_>>();
        prop_assert_eq!(onsets(&bare), onsets(&piece));
        let score = crate::score_of(&bare, &as_given(&piece.notes), Numbers::All, Default::default()).unwrap();
        for bytes in [score.clone(), musicxml::pack_with(&score, None).unwrap()] {
            let back = TimedPiece::of_notes(crate::Notes::list(&crate::open(&bytes).finger(Default::default())));
            prop_assert_eq!((timed(&back), given(&back)), (timed(&bare), given(&piece)));
            prop_assert_eq!(&crate::score_of(&read(&bytes), &as_given(&back.notes), Numbers::All, Default::default()).unwrap(), &score);
        }
    }

    #[test]
    fn a_new_score_of_free_playing_keeps_every_note_and_their_order(piece in pieces(0.093_7), beats in 1..13_u8) {
        let piece = TimedPiece { metres: vec![MetreChange { time_s: 0.0, metre: Metre { count: beats, unit: 8 } }], ..piece };
        let [mut before, mut after] = [read(crate::score_of(&piece, &as_given(&piece.notes), Numbers::All, Default::default()).unwrap()), piece];
        for piece in [&mut before, &mut after] {
            piece.notes.sort_by_key(|note| note.pitch);
        }
        prop_assert_eq!((pitches(&before), given(&before)), (pitches(&after), given(&after)));
        let mut onsets: Vec<_> = after.notes.iter().zip(&before.notes).map(|(a, b)| [a.onset_s, b.onset_s]).collect();
        onsets.sort_by(|a, b| a.partial_cmp(b).unwrap());
        prop_assert!(onsets.windows(2).all(|pair| pair[1][0] - pair[0][0] < 0.2 || pair[0][1] <= pair[1][1]));
    }
}
