//! The fingerings that the user has settled, in any project. They lie in one file, which all instances share.
//!
//! A [`passage`] is what is remembered, the [`Shelf`] keeps them, and [`learning`] adapts the model to them.

mod learning;
mod passage;
mod shelf;

pub use learning::Learning;
pub use passage::KnownPassage;
pub use shelf::{Remembered, Shelf};
