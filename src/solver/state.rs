//! The saved state: one JSON text with a format number, for a DAW's project and the app alike.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Preferences, Shelf};
use crate::files::saved::{SavedError, SavedScript, parse};

const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Saved {
    format: u64,
    #[serde(default)]
    preferences: Preferences,
    take: Option<SavedScript>,
    file: Option<SavedScript>,
}

pub fn encode(shelf: &Shelf, preferences: &Preferences) -> String {
    let [take, file] = [&shelf.take, &shelf.file].map(|script| script.as_deref().map(SavedScript::of));
    serde_json::to_string(&Saved { format: FORMAT, preferences: preferences.clone(), take, file })
        .expect("plain data is valid JSON")
}

pub fn decode(text: &str) -> Result<(Shelf, Preferences), SavedError> {
    let saved: Saved = parse(text, FORMAT)?;
    let restore = |script: Option<SavedScript>| script.map(|script| script.restore().map(Arc::new)).transpose();
    Ok((Shelf { take: restore(saved.take)?, file: restore(saved.file)? }, saved.preferences))
}
