//! The pianist for whom fingers are chosen.

use crate::piano::{FingerSet, HandSpan, Hands, Performer, Reach};

/// The pianist for whom fingers are chosen. The default plays with both hands, and has a span of 220 mm.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Player {
    /// The size of both hands. It limits which keys one hand strikes or holds together. A chord
    /// that is too wide is shared between the hands, or rolled.
    pub span: HandSpan,
    /// Which hands may play. A note that comes with a hand keeps it, whatever is set here.
    pub hands: Hands,
    /// The fingers that a character lacks. They are never chosen, not even where they are given.
    pub missing: FingerSet,
}

/// What a character's own hands can do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CharacterHands {
    pub span: HandSpan,
    pub missing: FingerSet,
}

impl Player {
    /// This player with the hands of a `character`, if there is one.
    pub fn with_hands_of(self, character: Option<CharacterHands>) -> Self {
        character.map_or(self, |CharacterHands { span, missing }| Self { span, missing, ..self })
    }

    pub fn reach(self) -> Reach {
        Reach::new(self.span).without(self.missing)
    }

    /// This player as the primo, or their partner as the secondo, who has two whole hands of the same size.
    pub fn as_performer(self, performer: Performer) -> Self {
        if performer == Performer::Primo { self } else { Self { span: self.span, ..Self::default() } }
    }
}
