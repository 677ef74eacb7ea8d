//! Music as the generators write it: in beats, before it is performed.
//!
//! Pitches are MIDI note numbers. They may lie off the keyboard while a score is being written.

use fastrand::Rng;

use super::random::weighted;
use crate::piano::{Finger, Hand, Key};

/// A note of a generated score, with its labels.
#[derive(Clone, Copy, Debug)]
pub struct GeneratedNote {
    pub hand: Hand,
    /// The onset, in beats from the start.
    pub beat: f64,
    /// The length in beats.
    pub beats: f64,
    pub pitch: i32,
    pub finger: Option<Finger>,
}

/// A pitch with the finger that a rule gives it.
#[derive(Clone, Copy, Debug)]
pub struct FingeredKey {
    pub pitch: i32,
    /// From 1 for the thumb to 5, or 0 where no rule gives a finger.
    pub finger: u8,
}

pub fn fingered(pitch: i32, finger: u8) -> FingeredKey {
    FingeredKey { pitch, finger }
}

pub fn unfingered(pitch: i32) -> FingeredKey {
    FingeredKey { pitch, finger: 0 }
}

/// A generated piece.
#[derive(Clone, Debug)]
pub struct GeneratedScore {
    /// The notes in the order in which they were written.
    pub notes: Vec<GeneratedNote>,
    /// The limits of the tempo that suits the music, as the length of a beat.
    pub min_beat_s: f64,
    pub max_beat_s: f64,
    /// How often its chords are spread.
    pub spread_share: f64,
}

impl GeneratedScore {
    pub fn new(min_beat_s: f64, max_beat_s: f64) -> Self {
        Self { notes: Vec::new(), min_beat_s, max_beat_s, spread_share: 0.04 }
    }

    /// Adds `keys` that one hand strikes together at `beat`, and holds for `beats`.
    pub fn add_chord(&mut self, hand: Hand, beat: f64, beats: f64, keys: &[FingeredKey]) {
        for &FingeredKey { pitch, finger } in keys {
            self.notes.push(GeneratedNote { hand, beat, beats, pitch, finger: Finger::from_number(finger) });
        }
    }

    /// Adds `keys` that follow each other from `beat` on, each for `beats`.
    pub fn add_melody(&mut self, hand: Hand, beat: f64, beats: f64, keys: &[FingeredKey]) {
        for (index, key) in keys.iter().enumerate() {
            self.add_chord(hand, beat + index as f64 * beats, beats, &[*key]);
        }
    }

    /// The beat at which the last note ends, or 0 if there is none.
    pub fn end_beat(&self) -> f64 {
        self.notes.iter().map(|note| note.beat + note.beats).fold(0.0, f64::max)
    }

    /// The lowest pitch. The score must not be empty.
    pub fn lowest(&self) -> i32 {
        self.notes.iter().map(|note| note.pitch).fold(i32::MAX, i32::min)
    }

    /// The highest pitch. The score must not be empty.
    pub fn highest(&self) -> i32 {
        self.notes.iter().map(|note| note.pitch).fold(0, i32::max)
    }

    /// Whether there are notes, and all of them are on the piano's keys.
    pub fn fits_keyboard(&self) -> bool {
        !self.notes.is_empty() && key(self.lowest()).is_some() && key(self.highest()).is_some()
    }

    pub fn transpose(&mut self, semitones: i32) {
        for note in &mut self.notes {
            note.pitch += semitones;
        }
    }

    /// Moves one hand's music by octaves to where that hand would play it alone: from about middle C
    /// up for the right hand, and below it for the left.
    pub fn place_alone(&mut self, hand: Hand, rng: &mut Rng) {
        let width = self.highest() - self.lowest();
        let extra_octaves = weighted(rng, &[(0, 6), (1, 3), (2, 1)]) * i32::from(width < 30);
        // A wide line may reach further past middle C before its hand is in doubt.
        let slack = width / 4;
        let octaves = match hand {
            Hand::Right => (59 - slack - self.lowest() + 11).div_euclid(12) + extra_octaves,
            Hand::Left => (59 + slack - self.highest()).div_euclid(12) - extra_octaves,
        };
        self.transpose(12 * octaves);
        // Music that has left the keyboard comes back by an octave.
        self.transpose(12 * (i32::from(key(self.lowest()).is_none()) - i32::from(key(self.highest()).is_none())));
    }
}

fn key(pitch: i32) -> Option<Key> {
    Key::from_pitch(u8::try_from(pitch).ok()?)
}

/// Whether a pitch, which may lie off the keyboard, has a black key's pitch class.
pub fn is_black(pitch: i32) -> bool {
    key(60 + pitch.rem_euclid(12)).is_some_and(Key::is_black)
}
