//! The saved state: one JSON text with a format number, for a DAW's project and the app alike.
//!
//! It holds the document, each piece's file, and the caller's preferences, which this module stores
//! without looking into them. The undo history is not saved.

mod format1;
mod format2;

pub use format2::encode;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::project::Project;
use crate::error::Error;
use crate::files::saved::format_of;

/// A state that has been read.
pub struct State<P> {
    pub project: Project,
    pub preferences: P,
}

/// Stands for the preferences where only the work is wanted.
#[derive(Default, Deserialize)]
pub struct Unread {}

/// Reads a state of this format or of any earlier one.
pub fn decode<P: DeserializeOwned + Default>(text: &str) -> Result<State<P>, Error> {
    let (project, preferences) =
        if format_of(text, format2::FORMAT)? < 2 { format1::decode(text) } else { format2::decode(text) }?;
    Ok(State { project, preferences })
}
