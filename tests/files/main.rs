//! Files in and out.

mod chord_names;
mod chord_symbols;
mod duets;
mod export;
mod free_time;
#[cfg(unix)]
mod full_disk;
mod fuzz;
mod lessons;
mod midi;
mod misread;
mod musicxml;
mod needed;
mod own_exports;
mod pencil;
mod performed;
mod round_trip;
mod shorthand;
mod staff;
mod systems;
mod tables;
mod transcription;
mod videos;
mod words_and_marks;

use handoscope::internals::files::{self, ReadOptions, musicxml as scores};
use handoscope::internals::piano::{Choice, ChordNames, Hand, HandSpan, Note, Numbers, TimedPiece};
use handoscope::internals::script::Script;

/// Reads a file as a program does.
fn open(bytes: impl AsRef<[u8]>) -> handoscope::Piece {
    handoscope::Piece::from_bytes(bytes.as_ref()).unwrap()
}

/// Reads a file for a test of what the library does not show, such as bars and the pedal.
fn read(bytes: impl AsRef<[u8]>) -> TimedPiece {
    read_with(bytes.as_ref(), ReadOptions::default())
}

fn read_with(bytes: &[u8], options: ReadOptions) -> TimedPiece {
    files::parse(bytes, &options).unwrap().lesson.piece.timed()
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, words: &str) {
    let error = handoscope::Piece::from_bytes(bytes.as_ref()).unwrap_err();
    assert!(error.to_string().contains(words), "{error}");
    assert_eq!(error.kind() == handoscope::ErrorKind::LimitExceeded, error.cause().contains("the limit of"), "{error}");
}

trait Notes {
    fn list(&self) -> Vec<Note>;
}

impl Notes for TimedPiece {
    fn list(&self) -> Vec<Note> {
        self.notes.clone()
    }
}

fn internal(handoscope::Note { onset_s, offset_s, pitch, velocity, hand, finger, .. }: handoscope::Note) -> Note {
    Note { velocity, hand, finger, ..Note::new(onset_s, offset_s, pitch) }
}

impl Notes for handoscope::Piece {
    fn list(&self) -> Vec<Note> {
        self.notes().into_iter().map(internal).collect()
    }
}

impl Notes for handoscope::Fingering {
    fn list(&self) -> Vec<Note> {
        self.notes().into_iter().map(internal).collect()
    }
}

/// Each note's pitch, and its onset and offset in milliseconds.
fn timed(piece: &impl Notes) -> Vec<(u8, i64, i64)> {
    let ms = |time_s: f64| (time_s * 1000.0).round() as i64;
    piece.list().iter().map(|note| (note.pitch, ms(note.onset_s), ms(note.offset_s))).collect()
}

fn pitches(piece: &impl Notes) -> Vec<u8> {
    piece.list().iter().map(|note| note.pitch).collect()
}

/// Each note's given hand and finger, such as "R1 L ?".
fn given(piece: &impl Notes) -> String {
    let label = |note: &Note| {
        let hand = note.hand.map_or("?", |hand| &hand.name()[..1]);
        format!("{hand}{}", note.finger.map(|finger| finger.number().to_string()).unwrap_or_default())
    };
    piece.list().iter().map(label).collect::<Vec<_>>().join(" ")
}

/// What a solver would choose for notes whose fingers are given.
fn as_given(notes: &[Note]) -> Vec<Option<Choice>> {
    let choice = |note: &Note| {
        let hand = note.hand.unwrap_or(Hand::Right);
        Some(Choice { hand, finger: note.finger?, confidence: 1.0, handover: None, let_go_s: None })
    };
    notes.iter().map(choice).collect()
}

/// The file of a piece's score with these `choices`.
fn score_of(
    piece: &TimedPiece,
    choices: &[Option<Choice>],
    numbers: Numbers,
    names: ChordNames,
) -> Result<Vec<u8>, handoscope::Error> {
    let script = Script::of_timed(piece, choices, HandSpan::DEFAULT);
    scores::fingered_text(piece, script, numbers, names).map(scores::encode)
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(unit).collect()
}
