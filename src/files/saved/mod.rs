//! A lesson as JSON, which a project's state and a lesson file both hold.
//!
//! Each format has types of its own, so that the types that the program works with can change.
//! Only the latest format is written. Every earlier one is still read, and migrated as it is read.

mod arrangement;
mod codes;
pub mod format1;
pub mod format2;
mod header;
mod practice;

pub use header::{format_of, parse};
