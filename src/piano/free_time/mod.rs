//! Music that was played in free time, with no click. Its file's bars mean nothing, so they are found in the notes.

mod bars;
mod beats;
mod grid;
mod onsets;

pub use grid::{found_grid, is_in_free_time};
