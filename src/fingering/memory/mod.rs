//! The notes that have been played, kept to find where the music repeats itself.
//!
//! - [`passages`] holds the notes, and recalls the hand and finger that a note had before.
//! - [`track`] searches one list of notes for an earlier playing on the same keys.
//! - [`patterns`] finds short figures of the same shape on other keys.
//! - [`expect`] predicts the next notes from what followed last time.
//!
//! With the whole piece known, a note matches an earlier one if the music agrees on both sides of them.
//! Live, only what has been heard can be compared, and only notes that were fingered in hindsight count.

mod expect;
mod passages;
mod patterns;
mod track;

pub use expect::{Expectation, expected_notes};
pub use passages::{HindsightRevision, PassageMemory, Recall, RecallSource, TrackLengths};
pub use track::PAUSE_S;
