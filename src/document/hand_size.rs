//! The player that the guesses are for.
//!
//! The host owns the hand size, and a project only hears of it. When a lesson for another size comes
//! into view, the editor asks the host for that size. The answer takes a moment, and meanwhile the
//! lesson must neither be fingered nor be saved for the old size.

use crate::fingering::{CharacterHands, Player};
use crate::piano::HandSpan;

/// How far stored guesses are kept although they were made for another player.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Keep {
    #[default]
    Nothing,
    /// A lesson has just been opened. It shows as it was left, even if it was for other hands.
    SameSpan,
    /// A project has just been loaded, and the host has yet to report the parameters that go with it.
    All,
}

/// The host's player, with a change of size that the host has been asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct HostPlayer {
    reported: Player,
    requested_span: Option<HandSpan>,
    /// The hands of the user's character, which count in place of the host's.
    character: Option<CharacterHands>,
    keep: Keep,
}

impl HostPlayer {
    /// The player as it is, or is about to be.
    pub fn get(&self) -> Player {
        Player { span: self.span(), ..self.reported }.with_hands_of(self.character)
    }

    /// The host's hand size as it is, or is about to be, whatever character plays.
    pub fn span(&self) -> HandSpan {
        self.requested_span.unwrap_or(self.reported.span)
    }

    pub fn set_character(&mut self, character: Option<CharacterHands>) {
        if std::mem::replace(&mut self.character, character) != character {
            self.keep = Keep::Nothing;
        }
    }

    /// Takes the host's current values. Any change of size there ends a request.
    pub fn report(&mut self, player: Player) {
        let before = self.get();
        if player.span != self.reported.span {
            self.requested_span = None;
        }
        self.reported = player;
        if self.get() != before {
            self.keep = Keep::Nothing;
        } else if self.keep == Keep::All {
            self.keep = Keep::SameSpan;
        }
    }

    /// Notes that the host is about to be asked for `span`.
    pub fn request(&mut self, span: HandSpan) {
        self.requested_span = Some(span).filter(|&span| span != self.reported.span);
        self.keep = Keep::SameSpan;
    }

    /// The state after a project has been loaded.
    pub fn after_load(self) -> Self {
        Self { requested_span: None, keep: Keep::All, ..self }
    }

    /// Whether guesses that were made for `player` can stay.
    pub fn accepts(&self, player: Player) -> bool {
        match self.keep {
            Keep::Nothing => player == self.get(),
            Keep::SameSpan => player.span == self.get().span,
            Keep::All => true,
        }
    }
}
