//! A choice among the hands at the keyboard.

use super::hand::Hand;
use super::note::{Note, Performer};

/// Which hands may play.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hands {
    /// Each note goes to whichever hand suits it.
    #[default]
    Both,
    /// This hand plays every note. In a duet it is the primo's.
    Only(Hand),
    /// Both hands of one player of a duet.
    Of(Performer),
}

impl Hands {
    /// Whether `hand` may play.
    pub fn include(self, hand: Hand) -> bool {
        self.only().is_none_or(|only| only == hand)
    }

    /// Whether `note` is theirs, if it is played by `hand`.
    pub fn have(self, note: &Note, hand: Hand) -> bool {
        match self {
            Self::Both => true,
            Self::Only(only) => only == hand && note.performer == Performer::Primo,
            Self::Of(performer) => note.performer == performer,
        }
    }

    /// The one hand that may play, if the other may not.
    pub fn only(self) -> Option<Hand> {
        if let Self::Only(hand) = self { Some(hand) } else { None }
    }
}
