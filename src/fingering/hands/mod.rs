//! The first phase of fingering: predicts the hand for each note.
//!
//! A network scores one note at a time, from the music around it and from what each hand has played so
//! far ([`inputs`]). A narrow beam [`search`] keeps a doubtful choice open, so that a later note can
//! decide it. Last, [`sharing`] moves the notes that the predicted hand could not play.

mod history;
mod inputs;
mod register;
mod search;
mod sharing;

pub use history::HandHistory;
pub use inputs::{FORMAT_1_INPUTS, Orientation, encode_hands, encode_music, find_repeats, input_count};
pub use search::HandSearch;
pub use sharing::redistribute;
