//! Data augmentation: varies an excerpt as performances vary, so that the networks never see the same
//! one twice.

use fastrand::Rng;

use crate::fingering::look_ahead::LookAheadWindow;
use crate::piano::{Hand, Note};

/// The default look-ahead of live fingering.
pub const DEFAULT_LIVE: LookAheadWindow = LookAheadWindow::offline(0.03);

/// The whole piece (40%), the default live look-ahead (30%), none (2%), or a longer one up to about a second.
pub fn random_window(rng: &mut Rng) -> LookAheadWindow {
    match rng.f32() {
        ..0.4 => LookAheadWindow::WHOLE_PIECE,
        ..0.7 => DEFAULT_LIVE,
        ..0.72 => LookAheadWindow::offline(0.0),
        _ => LookAheadWindow::offline(0.05 + rng.f64()),
    }
}

/// Makes the notes faster or slower by a random factor up to `max_factor`.
pub fn change_tempo(notes: &mut [Note], max_factor: f64, rng: &mut Rng) {
    let stretch = max_factor.powf(2.0 * rng.f64() - 1.0);
    for note in notes {
        note.onset_s *= stretch;
        note.offset_s *= stretch;
    }
}

/// Gives a score a player's timing: an uneven pulse, chords that are not quite together, and notes that
/// are either detached or overlapping. The notes must come chord by chord.
pub fn humanise(notes: &mut [Note], rng: &mut Rng) {
    let is_legato = rng.bool();
    let length_factor = if is_legato { 1.0 } else { 0.4 + 0.6 * rng.f64() };
    let overlap_s = if is_legato { 0.07 * rng.f64() } else { 0.0 };
    let spread_s = 0.01 + 0.03 * rng.f64();
    // NaN differs from the first onset, and `min` then gives the longest gap.
    let mut chord_s = f64::NAN;
    let mut late_s = 0.0;
    for note in notes {
        if note.onset_s != chord_s {
            let gap_s = (note.onset_s - chord_s).abs().min(0.2);
            chord_s = note.onset_s;
            late_s = 0.5 * late_s + 0.3 * gap_s * (rng.f64() - 0.5);
        }
        let duration_s = (note.offset_s - note.onset_s) * length_factor + overlap_s + 0.06 * (rng.f64() - 0.5);
        note.onset_s += late_s + spread_s * rng.f64();
        note.offset_s = note.onset_s + duration_s.max(0.03);
    }
}

/// Moves each onset by up to 5 ms, as another performance would.
pub fn jitter(notes: &mut [Note], rng: &mut Rng) {
    for note in notes {
        note.onset_s = (note.onset_s + 0.005 * (rng.f64() - rng.f64())).min(note.offset_s);
    }
}

/// Moves the notes up by `semitones`, unless one of them would leave the keyboard.
pub fn transpose(notes: &mut [Note], semitones: i8) {
    let moved = |note: &Note| Note { pitch: note.pitch.saturating_add_signed(semitones), ..*note };
    if notes.iter().all(|note| moved(note).key().is_some()) {
        for note in notes {
            *note = moved(note);
        }
    }
}

/// Plays the notes backwards in time. The list keeps its order.
pub fn reverse(notes: &mut [Note]) {
    for note in notes {
        *note = Note { onset_s: -note.offset_s, offset_s: -note.onset_s, ..*note };
    }
}

/// Exchanges the hands, and reflects the notes about D4, about which the black and white keys are symmetric.
pub fn mirror(notes: &mut [Note]) {
    const D4: u8 = 62;
    for note in notes {
        note.pitch = 2 * D4 - note.pitch;
        note.hand = note.hand.map(Hand::other);
    }
}
