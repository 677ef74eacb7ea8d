//! Predicts the finger for each note of one hand's line.
//!
//! The networks read the notes around a note, as far ahead as the look-ahead allows ([`inputs`]). They
//! score each finger given the two fingers before it, and the [`chain`] turns the scores of a whole line
//! into probabilities.

pub mod chain;
mod habits;
mod inputs;
mod phrase;
mod scorer;

pub use chain::OUTPUTS;
pub use inputs::{FORMAT_1_INPUTS, LineOptions, encode, input_count};
pub use scorer::score_line;
