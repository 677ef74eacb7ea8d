//! How a MIDI file or a score was read: which of its parts are played, by which hand, and what was left out.

use std::sync::Arc;

use super::hand::Hand;
use super::note::{Given, Performer};

/// Who plays a part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PlayedBy {
    /// This hand, wherever it can reach.
    Hand(Hand),
    /// The hands are guessed.
    #[default]
    Either,
    Nobody(Omission),
}

impl PlayedBy {
    pub fn hand(self) -> Option<Hand> {
        if let Self::Hand(hand) = self { Some(hand) } else { None }
    }

    pub fn is_played(self) -> bool {
        !matches!(self, Self::Nobody(_))
    }
}

/// Why a part is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Omission {
    NotChosen,
    Drums,
    OtherInstrument,
    /// It has a piano's sound, but the piano's own part is another.
    ExtraPiano,
    OtherPlayer,
    OrganPedal,
    Ossia,
}

impl Omission {
    /// Saved files hold a position in this list, so new kinds go at its end.
    pub const ALL: [Self; 7] = [
        Self::NotChosen,
        Self::Drums,
        Self::OtherInstrument,
        Self::ExtraPiano,
        Self::OtherPlayer,
        Self::OrganPedal,
        Self::Ossia,
    ];

    pub fn reason(self) -> &'static str {
        match self {
            Self::NotChosen => "not chosen",
            Self::Drums => "the drum channel",
            Self::OtherInstrument => "not the piano",
            Self::ExtraPiano => "not the pianist's part",
            Self::OtherPlayer => "another player's part",
            Self::OrganPedal => "the organ's pedals",
            Self::Ossia => "an ossia",
        }
    }
}

/// One staff of a score, or what one track of a MIDI file plays on one channel.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// Such as `track 2 "Bass"`.
    pub name: String,
    pub notes: usize,
    pub played_by: PlayedBy,
    pub performer: Performer,
}

/// A MIDI file as it was opened.
#[derive(Clone, Debug, PartialEq)]
pub struct MidiSource {
    pub bytes: Arc<[u8]>,
    /// The text of the `.synthesia` file beside it.
    pub synthesia: Option<Arc<str>>,
}

/// A correction whose note the arrangement does not play.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnusedCorrection {
    /// The id of its written note, or in a MIDI file its beat.
    pub place: f64,
    pub pitch: u8,
    pub given: Given,
}

/// The choices that a file was read with, and all that is needed to read it again with others.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrangement {
    pub parts: Vec<Part>,
    /// Whether a score's ornaments, articulation, hairpins, fermatas and tempo words are ignored.
    pub is_plain: bool,
    pub skips_repeats: bool,
    /// What else could not be played or followed.
    pub remarks: Vec<String>,
    /// It is `None` for a score, whose text the piece has.
    pub midi: Option<MidiSource>,
    /// The `.mxl` archive with its score left empty, if it holds other files. An export puts the score back.
    pub attachments: Option<Arc<[u8]>>,
    pub unused_corrections: Vec<UnusedCorrection>,
}

impl Arrangement {
    /// The names of the parts that are `played_by` the same, as a list for a message.
    pub fn names_of(&self, played_by: PlayedBy) -> Option<String> {
        const MAX_NAMED: usize = 8;
        let parts = self.parts.iter().filter(|part| part.played_by == played_by);
        let mut names: Vec<String> = parts.clone().take(MAX_NAMED).map(|part| part.name.clone()).collect();
        names.extend(parts.count().checked_sub(MAX_NAMED + 1).map(|more| format!("{} more", more + 1)));
        let last = names.pop()?;
        Some(if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) })
    }

    /// A sentence for each reason that parts are left out for, other than the user's choice, and then the remarks.
    pub fn warnings(&self) -> Vec<String> {
        let described = |omission: Omission| {
            let names = self.names_of(PlayedBy::Nobody(omission))?;
            let remedy = match omission {
                Omission::NotChosen => return None,
                Omission::Drums => "; --keep-drums keeps it",
                Omission::OrganPedal | Omission::Ossia if self.midi.is_none() => "",
                _ if self.midi.is_some() => "; --tracks or --channels chooses",
                _ => "; --tracks chooses",
            };
            Some(format!("left out {names}: {}{remedy}", omission.reason()))
        };
        Omission::ALL.into_iter().filter_map(described).chain(self.remarks.iter().cloned()).collect()
    }
}
