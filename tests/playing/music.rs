//! Writing little pieces, and reading their fingering.

use handoscope::internals::engine::Settings;
use handoscope::internals::export::{ExportSource, Mode};
use handoscope::internals::files::text::pitch_from_name;
use handoscope::internals::fingering::{Fingerer, Player};
use handoscope::internals::piano::{Choice, Hand, Note, Piece};
use handoscope::internals::script::{Correction, Lesson};

/// Look-aheads in seconds.
pub const WHOLE: f64 = f64::INFINITY;
pub const LIVE: f64 = 0.03;

/// A word a beat, from one second in; a chord's pitches are joined by `+`, and `-` is a rest.
pub fn beats(text: &str, beat_s: f64) -> Vec<Note> {
    let chords = text.split_whitespace().enumerate().filter(|(_, word)| *word != "-");
    let notes = chords.flat_map(|(beat, word)| {
        word.split('+').map(move |name| (1.0 + beat as f64 * beat_s, pitch_from_name(name).unwrap()))
    });
    notes.map(|(onset_s, pitch)| Note::new(onset_s, onset_s + 0.95 * beat_s, pitch)).collect()
}

pub fn line(pitches: impl IntoIterator<Item = u8>, beat_s: f64) -> Vec<Note> {
    let onsets = (0..).map(|beat| 1.0 + f64::from(beat) * beat_s);
    onsets.zip(pitches).map(|(onset_s, pitch)| Note::new(onset_s, onset_s + 0.95 * beat_s, pitch)).collect()
}

pub fn major_scale(tonic: u8, octaves: u8) -> impl DoubleEndedIterator<Item = u8> + Clone {
    (0..=7 * octaves).map(move |degree| tonic + 12 * (degree / 7) + [0, 2, 4, 5, 7, 9, 11][usize::from(degree % 7)])
}

pub fn by(hand: Hand, notes: Vec<Note>) -> Vec<Note> {
    notes.into_iter().map(|note| Note { hand: Some(hand), ..note }).collect()
}

pub fn choices(notes: &[Note], player: Player, look_ahead_s: f64) -> Vec<Choice> {
    let fingerer = Fingerer::default().with_settings(Settings { player, look_ahead_s });
    let choices = if look_ahead_s == WHOLE { fingerer.finger(notes) } else { fingerer.finger_live(notes) };
    choices.into_iter().map(Option::unwrap).collect()
}

/// The fingers as digits.
pub fn digits(notes: &[Note], look_ahead_s: f64) -> String {
    choices(notes, Player::default(), look_ahead_s).iter().map(|choice| choice.finger.number().to_string()).collect()
}

/// Such as `L51 R135`: a word for each hand of each chord.
pub fn spelled(notes: &[Note], look_ahead_s: f64) -> String {
    let fingered: Vec<_> = notes.iter().zip(choices(notes, Player::default(), look_ahead_s)).collect();
    let words = fingered.chunk_by(|a, b| (a.0.onset_s, a.1.hand) == (b.0.onset_s, b.1.hand)).map(|chord| {
        chord.iter().fold(chord[0].1.hand.name()[..1].to_owned(), |word, (_, choice)| {
            format!("{word}{}", choice.finger.number())
        })
    });
    words.collect::<Vec<_>>().join(" ")
}

pub fn source_of(notes: Vec<Note>, settings: Settings, mode: Mode) -> ExportSource {
    ExportSource::new(&Piece::from_notes(notes), Fingerer::default().with_settings(settings), mode)
}

/// A lesson of these notes, fingered for the default player.
pub fn fingered(notes: Vec<Note>) -> Lesson {
    Lesson::new(String::new(), Piece::from_notes(notes)).fingered(&Fingerer::default())
}

pub fn corrected(lesson: &Lesson, index: usize, correction: Correction) -> Lesson {
    lesson.with_corrections(&lesson.corrected_notes(&[index], correction), &Fingerer::default()).unwrap()
}

/// Two hands that wander, hold, overlap and now and then leap.
pub fn random_playing(seed: u64, count: usize) -> Vec<Note> {
    let (mut rng, mut onset_s, mut places) = (fastrand::Rng::with_seed(seed), 0.5, [48_u8, 72]);
    let note = |_| {
        onset_s += [0.0, 0.011, 0.05, 0.13, 0.3][rng.usize(..5)];
        let (place, widest) = (&mut places[rng.usize(..2)], if rng.u8(..8) == 0 { 19 } else { 5 });
        *place = place.saturating_add_signed(rng.i8(-widest..=widest)).clamp(21, 108);
        Note { velocity: rng.u8(20..=120), ..Note::new(onset_s, onset_s + 0.04 + 1.2 * rng.f64().powi(3), *place) }
    };
    (0..count).map(note).collect()
}
