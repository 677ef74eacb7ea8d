//! Files in and out, through the functions that the command line and the editor call.

mod export;
mod fuzz;
mod lessons;
mod midi;
mod musicxml;
mod round_trip;
mod tables;

use handoscope::internals::files::{self, Loaded, midi::Options};
use handoscope::internals::piano::{Choice, Hand, Note, Piece};

fn load(bytes: impl AsRef<[u8]>) -> Loaded {
    files::parse(bytes.as_ref(), &Options::default()).unwrap()
}

fn read(bytes: impl AsRef<[u8]>) -> Piece {
    load(bytes).piece
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, words: &str) {
    let message = files::parse(bytes.as_ref(), &Options::default()).unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

/// Each note's pitch, and its onset and offset in milliseconds.
fn timed(piece: &Piece) -> Vec<(u8, i64, i64)> {
    let ms = |time_s: f64| (time_s * 1000.0).round() as i64;
    piece.notes.iter().map(|note| (note.pitch, ms(note.onset_s), ms(note.offset_s))).collect()
}

fn pitches(piece: &Piece) -> Vec<u8> {
    piece.notes.iter().map(|note| note.pitch).collect()
}

/// Each note's given hand and finger, such as "R1 L ?".
fn given(piece: &Piece) -> String {
    let label = |note: &Note| {
        let hand = note.hand.map_or("?", |hand| &hand.name()[..1]);
        format!("{hand}{}", note.finger.map(|finger| finger.number().to_string()).unwrap_or_default())
    };
    piece.notes.iter().map(label).collect::<Vec<_>>().join(" ")
}

/// What a solver would choose for notes whose fingers are given.
fn as_given(notes: &[Note]) -> Vec<Option<Choice>> {
    let choice = |note: &Note| {
        let hand = note.hand.unwrap_or(Hand::Right);
        Some(Choice { hand, finger: note.finger?, confidence: 1.0, handover: None, let_go_s: None })
    };
    notes.iter().map(choice).collect()
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(unit).collect()
}
