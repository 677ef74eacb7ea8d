//! The keys that a hand holds: which of them are in a finger's way, and how much it matters to let one go.

use super::anatomy::Touch;
use crate::fingering::strike::Strike;
use crate::piano::{Fit, Reach};

/// A key that stays down for longer than this into the next note is held on purpose.
pub const MAX_OVERLAP_S: f64 = 0.17;
/// The overlap of legato notes is shorter than this, and nobody notices if it is cut.
const LEGATO_OVERLAP_S: f64 = 0.075;
/// Nobody notices either if this share of a long note is cut, up to [`MAX_OVERLAP_S`].
const OVERLAP_SHARE: f64 = 0.15;

// The loss in letting a key go, where that of a key that is known to be held on purpose is 1.

/// An overlap in a melody, where it makes the legato, and at a change of chord.
const MELODY_OVERLAP: f32 = 0.12;
const CHORD_OVERLAP: f32 = 0.03;
/// The pedal holds the key's sound.
const PEDALLED: f32 = 0.2;
/// The key is part of the same chord, which is spread enough for the arm to roll it.
const SPREAD_CHORD: f32 = 2.5;
/// Its release has not been heard. It is in the hand's last chord, and is young or makes way for a chord.
const RECENT: f32 = 0.6;
const RECENT_S: f64 = 0.3;
/// It is any other key of the last chord.
const PREVIOUS: f32 = 1.75;
/// It has already been held over another note, or is expected to stay down.
const SUSTAINED: f32 = 2.75;

/// Why a hand cannot keep the `held` key while it strikes `note` with `touch`, or `None` if it can.
#[inline]
pub fn clash(reach: Reach, held: Touch, touch: Touch, is_one_chord: bool) -> Option<Fit> {
    if held.1 == touch.1 {
        // A key that is struck again has risen, and any finger may take it. A key that is written
        // twice in a chord is a single stroke, and so has one finger.
        return (is_one_chord && held.0 != touch.0).then_some(Fit::Crossed);
    }
    match reach.fit(held, touch) {
        Fit::Easy => None,
        // The thumb can strike two keys at once, but cannot add one to a key that it holds.
        Fit::Shared => (!is_one_chord).then_some(Fit::SameFinger),
        Fit::Passing => is_one_chord.then_some(Fit::Crossed),
        fit => Some(fit),
    }
}

/// What is lost if a key is let go for the next notes.
#[derive(Clone, Copy)]
pub struct Loss {
    pub amount: f32,
    /// Whether the key would probably have stayed down, and been missed.
    pub would_stay: bool,
}

impl Loss {
    /// Live, the release of `held` may not be heard yet. It is then foreseen from its last playing, from whether it
    /// `is_latest` of the hand's chords, and from the share of the hand's overlaps that were short.
    pub fn of(held: &Strike, notes: &[Strike], is_latest: bool, short_overlap_share: f32) -> Self {
        let onset_s = notes[0].onset_s;
        let age_s = onset_s - held.onset_s;
        let is_overlap =
            |until_s: f64| until_s - onset_s < (OVERLAP_SHARE * age_s).clamp(LEGATO_OVERLAP_S, MAX_OVERLAP_S);
        let overlap = if notes.len() > 1 { CHORD_OVERLAP } else { MELODY_OVERLAP };
        let (amount, would_stay) = if held.is_struck_with(&notes[0]) {
            (SPREAD_CHORD, true)
        } else if is_overlap(held.offset_s) {
            (overlap * ((held.offset_s - onset_s) / LEGATO_OVERLAP_S).min(1.0) as f32, false)
        } else if held.is_pedalled {
            (PEDALLED, false)
        } else if held.offset_s.is_finite() {
            (1.0, true)
        // A key that is still down long after its expected release is no longer expected to rise.
        } else if is_overlap(held.expected_offset_s) && onset_s - held.expected_offset_s < age_s / 2.0 {
            (overlap, false)
        } else if !is_latest || held.expected_offset_s.is_finite() {
            (SUSTAINED, true)
        } else {
            let staying = if age_s < RECENT_S || notes.len() > 1 { RECENT } else { PREVIOUS };
            let rise_probability = short_overlap_share.powi(2);
            (staying + rise_probability * (overlap - staying), rise_probability < 0.5)
        };
        Self { amount, would_stay }
    }
}
