//! What it costs a hand to let go of the keys that are in a finger's way, in nats.
//!
//! A key that is merely late in rising costs next to nothing, and one that is held on purpose about as
//! much as a surprising finger. Live, a key's end is not heard yet, so its cost goes by how likely it is
//! to stay. Only keys that are struck together cannot be let go.

use super::grip::{Grip, Hold, MAX_OVERLAP_S};
use super::strike::Step;
use crate::piano::{Finger, Fit, Reach};

/// Keys struck together that no hand can strike together. It is chosen only when the music leaves
/// nothing else, as in a forearm cluster.
pub const IMPOSSIBLE_COST: f32 = 200.0;
/// Legato overlaps are shorter than this, and nobody misses them.
pub const OVERLAP_S: f64 = 0.075;
/// Nor do they miss this share of a long note, up to [`MAX_OVERLAP_S`].
const OVERLAP_SHARE: f64 = 0.15;
/// Cutting an overlap: in a melody, where it makes the legato, and in a change of chord.
const OVERLAP_COST: f32 = 0.5;
const CHORD_OVERLAP_COST: f32 = 0.1;
const LET_GO_COST: f32 = 4.0;
/// A key of the same chord, which is spread enough for the arm to roll it.
const ROLL_COST: f32 = 6.0;
/// The same with the fingers out of order, which is only better than the impossible.
const TANGLED_ROLL_COST: f32 = 60.0;
/// A key whose end is not heard yet: the hand's latest while it is young or gives way to a chord, its
/// latest otherwise, and one that has already been held over another note.
const YOUNG_S: f64 = 0.3;
const YOUNG_COST: f32 = 2.5;
const LATEST_COST: f32 = 7.0;
const OLD_COST: f32 = 11.0;

/// What a hand gives up to use one finger.
#[derive(Clone, Copy, Default)]
pub struct Loss {
    pub keys: u8,
    pub cost: f32,
    /// Whether the finger holds a key that is to stay down, or is on the wrong side of one that does.
    pub is_tangle: bool,
}

/// The loss for each finger on `step`, which `is_in_chord` if the hand strikes other keys with it.
pub fn losses(reach: Reach, grip: &Grip, step: &Step, is_in_chord: bool) -> [Loss; 5] {
    let mut losses = [Loss::default(); 5];
    for hold in grip.held(step) {
        let (cost, stays) = price(grip, hold, step, is_in_chord);
        for (finger, loss) in Finger::ALL.into_iter().zip(&mut losses) {
            let Some(fit) = grip.clash(reach, hold, step, finger) else { continue };
            let is_tangle = matches!(fit, Fit::SameFinger | Fit::Crossed);
            loss.keys += 1;
            loss.is_tangle |= is_tangle && stays;
            loss.cost += if hold.is_simultaneous(step) {
                // The arm can roll a chord that is too wide, if the fingers are in order.
                IMPOSSIBLE_COST * (1.0 + f32::from(is_tangle))
                    + 0.1 * reach.excess_mm(hold.touch(), (finger, step.spot))
            } else if is_tangle && hold.is_struck_with(step) {
                TANGLED_ROLL_COST
            } else {
                cost + f32::from(is_tangle && stays)
            };
        }
    }
    losses
}

/// The cost of letting go of `hold` for `step`, and whether the key would probably have stayed down.
fn price(grip: &Grip, hold: &Hold, step: &Step, is_in_chord: bool) -> (f32, bool) {
    let age_s = step.onset_s - hold.onset_s;
    let is_overlap = |until_s: f64| until_s - step.onset_s < (OVERLAP_SHARE * age_s).clamp(OVERLAP_S, MAX_OVERLAP_S);
    let overlap_cost = if is_in_chord { CHORD_OVERLAP_COST } else { OVERLAP_COST };
    if hold.is_struck_with(step) {
        return (ROLL_COST, true);
    }
    if hold.until_s.is_finite() {
        let share = ((hold.until_s - step.onset_s) / OVERLAP_S).min(1.0) as f32;
        return if is_overlap(hold.until_s) { (share * overlap_cost, false) } else { (LET_GO_COST, true) };
    }
    // A key that has outstayed its expected end by far is no longer expected to rise.
    if is_overlap(hold.expected_until_s) && step.onset_s - hold.expected_until_s < age_s / 2.0 {
        return (overlap_cost, false);
    }
    if !grip.is_latest_before(hold, step) || hold.expected_until_s.is_finite() {
        return (OLD_COST, true);
    }
    let unsure_cost = if age_s < YOUNG_S || is_in_chord { YOUNG_COST } else { LATEST_COST };
    let rises = grip.overlap_share.powi(2);
    (unsure_cost + rises * (overlap_cost - unsure_cost), rises < 0.5)
}
