//! An [`Arrangement`] in format 2.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::codes::{damaged, finger_code, given_of, hand_code, hand_of};
use crate::error::Error;
use crate::piano::{Arrangement, MidiSource, Omission, Part, Performer, PlayedBy, UnusedCorrection};

/// The code of a part that is left out is this, and the position of its reason in [`Omission::ALL`].
const FIRST_OMISSION: usize = 3;

/// The fields mean what those of an [`Arrangement`] mean.
#[derive(Serialize, Deserialize)]
pub struct SavedArrangement {
    /// A name, a number of notes, and the code of a hand or an omission.
    parts: Vec<(String, usize, usize)>,
    /// The indices of the parts that the secondo plays.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    secondo: Vec<usize>,
    is_plain: bool,
    skips_repeats: bool,
    remarks: Vec<String>,
    /// In Base64.
    midi: Option<String>,
    synthesia: Option<String>,
    /// In Base64.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    attachments: Option<String>,
    /// A place, a pitch, and the codes of a hand and a finger.
    unused_corrections: Vec<(f64, u8, u8, u8)>,
}

impl SavedArrangement {
    pub fn of(arrangement: &Arrangement) -> Self {
        let code = |played_by: PlayedBy| match played_by {
            PlayedBy::Nobody(omission) => FIRST_OMISSION + omission as usize,
            _ => hand_code(played_by.hand()).into(),
        };
        let correction =
            |one: &UnusedCorrection| (one.place, one.pitch, hand_code(one.given.hand), finger_code(one.given.finger));
        let is_secondo = |&index: &usize| arrangement.parts[index].performer == Performer::Secondo;
        Self {
            parts: arrangement.parts.iter().map(|part| (part.name.clone(), part.notes, code(part.played_by))).collect(),
            secondo: (0..arrangement.parts.len()).filter(is_secondo).collect(),
            is_plain: arrangement.is_plain,
            skips_repeats: arrangement.skips_repeats,
            remarks: arrangement.remarks.clone(),
            midi: arrangement.midi.as_ref().map(|midi| BASE64_STANDARD.encode(&midi.bytes)),
            synthesia: arrangement.midi.as_ref().and_then(|midi| midi.synthesia.as_deref().map(str::to_owned)),
            attachments: arrangement.attachments.as_ref().map(|bytes| BASE64_STANDARD.encode(bytes)),
            unused_corrections: arrangement.unused_corrections.iter().map(correction).collect(),
        }
    }

    pub fn restore(self) -> Result<Arrangement, Error> {
        let played_by = |code: usize| match code.checked_sub(FIRST_OMISSION) {
            Some(position) => PlayedBy::Nobody(Omission::ALL.get(position).copied().unwrap_or(Omission::NotChosen)),
            None => hand_of(code as u8).map_or(PlayedBy::Either, PlayedBy::Hand),
        };
        let decoded = |text: Option<String>, what: &str| {
            let bytes = text.map(|text| BASE64_STANDARD.decode(text).map(Arc::from));
            bytes.transpose().map_err(|error| damaged(format!("its {what}: {error}")))
        };
        let part = |(index, (name, notes, code))| {
            let performer = Performer::BOTH[usize::from(self.secondo.binary_search(&index).is_ok())];
            Part { name, notes, played_by: played_by(code), performer }
        };
        let correction =
            |(place, pitch, hand, finger)| UnusedCorrection { place, pitch, given: given_of(hand, finger) };
        let synthesia = self.synthesia.map(Arc::from);
        Ok(Arrangement {
            parts: self.parts.into_iter().enumerate().map(part).collect(),
            is_plain: self.is_plain,
            skips_repeats: self.skips_repeats,
            remarks: self.remarks,
            midi: decoded(self.midi, "MIDI file")?.map(|bytes| MidiSource { bytes, synthesia }),
            attachments: decoded(self.attachments, "archive")?,
            unused_corrections: self.unused_corrections.into_iter().map(correction).collect(),
        })
    }
}
