//! What it costs a hand to let go of the keys that are in a finger's way, in nats.
//!
//! A key that is merely late in rising costs next to nothing, and one that is held on purpose costs
//! about as much as an unlikely finger. Live, a key's release may not be heard yet, so its cost depends
//! on how likely it is to stay down. Only keys that are struck together cannot be let go.

use super::grip::{Grip, Hold, MAX_OVERLAP_S};
use super::strike::Strike;
use crate::piano::{Finger, Fit, Reach};

/// The cost of simultaneous keys that no hand can strike together. The arbiter pays it only when the
/// music leaves nothing else, as in a forearm cluster.
pub const IMPOSSIBLE_COST: f32 = 200.0;
/// The overlap of legato notes is shorter than this, and nobody notices if it is cut.
pub const LEGATO_OVERLAP_S: f64 = 0.075;
/// Nobody notices either if this share of a long note is cut, up to [`MAX_OVERLAP_S`].
const OVERLAP_SHARE: f64 = 0.15;
/// The cost of cutting an overlap in a melody, where it makes the legato.
const MELODY_OVERLAP_COST: f32 = 0.5;
/// The cost of cutting an overlap at a change of chord.
const CHORD_OVERLAP_COST: f32 = 0.1;
/// The cost of leaving a key that is known to be held on purpose.
const HELD_KEY_COST: f32 = 4.0;
/// The cost of leaving a key of the same chord, which is spread enough for the arm to roll it.
const ROLL_COST: f32 = 6.0;
/// The cost of a roll with the fingers out of order. Only the impossible is worse.
const CROSSED_ROLL_COST: f32 = 60.0;

// The remaining costs are for a key whose release has not been heard yet.

/// The key is in the hand's previous chord, and is younger than [`RECENT_KEY_S`] or makes way for a chord.
const RECENT_KEY_COST: f32 = 2.5;
const RECENT_KEY_S: f64 = 0.3;
/// The key is any other in the hand's previous chord.
const PREVIOUS_KEY_COST: f32 = 7.0;
/// The key has already been held over another note, or is expected to stay down.
const SUSTAINED_KEY_COST: f32 = 11.0;

/// What a hand gives up to strike a note with one finger.
#[derive(Clone, Copy, Default)]
pub struct LetGoCost {
    /// The number of held keys that are in the way.
    pub keys: u8,
    pub cost: f32,
    /// Whether the finger holds a key that should stay down, or is on the wrong side of one that does.
    pub is_blocked: bool,
}

/// What the hand gives up to strike `note`, for each finger. It `is_in_chord` if the hand strikes other keys with it.
pub fn costs(reach: Reach, grip: &Grip, note: &Strike, is_in_chord: bool) -> [LetGoCost; 5] {
    let mut totals = [LetGoCost::default(); 5];
    for hold in grip.held(note) {
        let KeyCost { cost, would_stay } = key_cost(grip, hold, note, is_in_chord);
        for (finger, total) in Finger::ALL.into_iter().zip(&mut totals) {
            let Some(fit) = grip.clash(reach, hold, note, finger) else { continue };
            let is_out_of_order = matches!(fit, Fit::SameFinger | Fit::Crossed);
            total.keys += 1;
            total.is_blocked |= is_out_of_order && would_stay;
            total.cost += if hold.is_simultaneous(note) {
                // Of the impossible chords, one that is merely too wide is best, since the arm can roll it.
                IMPOSSIBLE_COST * (1.0 + f32::from(is_out_of_order))
                    + 0.1 * reach.excess_mm(hold.touch(), (finger, note.spot))
            } else if is_out_of_order && hold.is_struck_with(note) {
                CROSSED_ROLL_COST
            } else {
                cost + f32::from(is_out_of_order && would_stay)
            };
        }
    }
    totals
}

/// The cost of letting go of one key.
struct KeyCost {
    cost: f32,
    /// Whether the key would probably have stayed down.
    would_stay: bool,
}

fn key_cost(grip: &Grip, hold: &Hold, note: &Strike, is_in_chord: bool) -> KeyCost {
    let age_s = note.onset_s - hold.onset_s;
    let is_overlap =
        |until_s: f64| until_s - note.onset_s < (OVERLAP_SHARE * age_s).clamp(LEGATO_OVERLAP_S, MAX_OVERLAP_S);
    let overlap_cost = if is_in_chord { CHORD_OVERLAP_COST } else { MELODY_OVERLAP_COST };
    if hold.is_struck_with(note) {
        return KeyCost { cost: ROLL_COST, would_stay: true };
    }
    if hold.until_s.is_finite() {
        if !is_overlap(hold.until_s) {
            return KeyCost { cost: HELD_KEY_COST, would_stay: true };
        }
        let share = ((hold.until_s - note.onset_s) / LEGATO_OVERLAP_S).min(1.0) as f32;
        return KeyCost { cost: share * overlap_cost, would_stay: false };
    }
    // A key that is still down long after its expected release is no longer expected to rise.
    if is_overlap(hold.expected_until_s) && note.onset_s - hold.expected_until_s < age_s / 2.0 {
        return KeyCost { cost: overlap_cost, would_stay: false };
    }
    if !grip.is_in_previous_chord(hold, note) || hold.expected_until_s.is_finite() {
        return KeyCost { cost: SUSTAINED_KEY_COST, would_stay: true };
    }
    let staying_cost = if age_s < RECENT_KEY_S || is_in_chord { RECENT_KEY_COST } else { PREVIOUS_KEY_COST };
    let rise_probability = grip.short_overlap_share.powi(2);
    KeyCost {
        cost: staying_cost + rise_probability * (overlap_cost - staying_cost),
        would_stay: rise_probability < 0.5,
    }
}
