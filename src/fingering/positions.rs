//! Reads the hand from given fingers. Numbers that rise with the keys are a right hand's, and those that fall a left hand's.

use super::scorer::Excerpt;
use super::strike::Strike;
use crate::piano::{Hand, size};

/// The log odds that one position says of each of its notes. The scorer, which reads no fingers, then counts for less than that.
const POSITION_LOG_ODDS: f32 = 6.0;
const MAX_SCORER_LOG_ODDS: f32 = 4.0;
/// In a position, a key is at most this far from the next finger's.
const MAX_STEP_MM: f32 = 2.1 * size::WHITE_PITCH_MM;
/// The notes of a position follow each other within this time.
const MAX_GAP_S: f64 = 3.0;

/// Adds to the log `odds` of the right hand for each pending note what the given fingers around it say.
pub fn weigh_given_fingers(odds: &mut [f32], excerpt: &Excerpt) {
    let Excerpt { strikes, first_pending, .. } = excerpt;
    for (index, odds) in (*first_pending..).zip(odds).filter(|&(index, _)| strikes[index].finger.is_some()) {
        let around = &strikes[index.saturating_sub(2)..strikes.len().min(index + 3)];
        let votes: f32 = around.array_windows().filter_map(hand_in_position).map(Hand::outward).sum();
        if votes != 0.0 {
            *odds = odds.clamp(-MAX_SCORER_LOG_ODDS, MAX_SCORER_LOG_ODDS) + POSITION_LOG_ODDS * votes;
        }
    }
}

/// The hand in which the given fingers of three notes lie side by side. Two alone could be a pass of the thumb, or one in each hand.
fn hand_in_position([a, b, c]: &[Strike; 3]) -> Option<Hand> {
    let lies_in = |hand: Hand, (first, second): (&Strike, &Strike)| {
        let fingers = second.finger?.index() as f32 - first.finger?.index() as f32;
        let step_mm = (second.key.spot(hand).x_mm() - first.key.spot(hand).x_mm()) / fingers;
        let is_free = [first, second].iter().all(|note| note.hand != Some(hand.other()));
        Some(is_free && step_mm > 0.0 && step_mm < MAX_STEP_MM)
    };
    let is_position = |&hand: &Hand| [(a, b), (b, c), (a, c)].into_iter().all(|pair| lies_in(hand, pair) == Some(true));
    Hand::BOTH.into_iter().filter(|_| c.onset_s - a.onset_s < 2.0 * MAX_GAP_S).find(is_position)
}
