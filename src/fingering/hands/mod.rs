//! Predicts the hand for each note.
//!
//! A [`recurrent`] network reads every note. Where it is in doubt, a second network looks closer, at the music around
//! the note and at what each hand has played so far ([`inputs`]), and the two are averaged. A model of an
//! earlier format has only the second.

mod history;
mod inputs;
pub mod recurrent;
mod register;

pub use history::HandHistory;
pub use inputs::{FORMAT_1_INPUTS, Orientation, encode, encode_nearest, input_count};

use super::features::Features;
use super::network::{self, Network, Scratch};
use super::scorer::Excerpt;
use crate::piano::Hand;

/// The recurrent network decides alone from these log odds on.
const SURE_LOG_ODDS: f32 = 4.0;

/// The log odds of the right hand for each pending note, and the recurrent state after each. The past has left `start`.
pub fn predict(
    first: &Network,
    second: &[Network],
    excerpt: &Excerpt,
    start: recurrent::State,
) -> (Vec<f32>, Vec<recurrent::State>) {
    let pending = excerpt.pending();
    let is_recurrent = !first.is_empty() && pending.iter().any(|note| note.hand.is_none());
    let (first_odds, states) = if is_recurrent { recurrent::run(first, excerpt, start) } else { Default::default() };
    let mut history = HandHistory::of(&excerpt.strikes[..excerpt.first_pending]);
    let (mut features, mut scratch): (Features, Scratch) = Default::default();
    let odds = pending.iter().enumerate().map(|(index, note)| {
        let odds = match (first_odds.get(index), note.fixed_hand()) {
            (None, Some(hand)) => hand.outward(),
            (Some(&first), fixed) if fixed.is_some() || first.abs() >= SURE_LOG_ODDS => first,
            (first, _) => {
                let index = excerpt.first_pending + index;
                encode(&excerpt.strikes, index, history, excerpt.window, Orientation::Normal, &mut features);
                let [second] = network::mean(second, &features.inputs, &mut scratch);
                first.map_or(second, |first| (first + second) / 2.0)
            }
        };
        history = history.then(note.fixed_hand().unwrap_or(Hand::by_odds(odds)));
        odds
    });
    (odds.collect(), states)
}
