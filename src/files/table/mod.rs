//! The note table: one row a note, as programs write it, spreadsheets save it and people type it.

mod layout;
mod read;
mod write;

pub(super) use layout::without_comment;
pub(super) use read::pitch;
pub use read::read;
pub use write::write;
