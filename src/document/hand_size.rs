//! The fingerer that a project's guesses are made by.
//!
//! The host owns the hand size, and a project only hears of it. When a lesson for another size comes
//! into view, the editor asks the host for that size. The answer takes a moment, and meanwhile the
//! lesson must neither be fingered nor be saved for the old size.

use crate::fingering::{CharacterHands, Fingerer, FingererId, Learnt, Player};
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

/// The fingerer with the host's player, and a change of size that the host has been asked for.
#[derive(Clone, Debug, Default)]
pub struct HostFingerer {
    reported: Fingerer,
    requested_span: Option<HandSpan>,
    keep: Keep,
}

impl HostFingerer {
    /// The fingerer as it is, or is about to be.
    pub fn get(&self) -> Fingerer {
        self.reported.clone().with_player(Player { span: self.span(), ..self.reported.chosen.player })
    }

    /// The host's hand size as it is, or is about to be, whatever character plays.
    pub fn span(&self) -> HandSpan {
        self.requested_span.unwrap_or(self.reported.chosen.player.span)
    }

    pub fn set_character(&mut self, character: Option<CharacterHands>) {
        if std::mem::replace(&mut self.reported.character, character) != character {
            self.keep = Keep::Nothing;
        }
    }

    pub fn set_learnt(&mut self, learnt: Learnt) {
        self.reported = self.reported.clone().with_learnt(learnt);
    }

    /// Takes the host's current values. Any change of size there ends a request.
    pub fn report(&mut self, player: Player) {
        let before = self.get().id();
        if player.span != self.reported.chosen.player.span {
            self.requested_span = None;
        }
        self.reported.chosen.player = player;
        if self.get().id() != before {
            self.keep = Keep::Nothing;
        } else if self.keep == Keep::All {
            self.keep = Keep::SameSpan;
        }
    }

    /// Notes that the host is about to be asked for `span`.
    pub fn request(&mut self, span: HandSpan) {
        self.requested_span = Some(span).filter(|&span| span != self.reported.chosen.player.span);
        self.keep = Keep::SameSpan;
    }

    /// The state after a project has been loaded.
    pub fn after_load(&self) -> Self {
        Self { requested_span: None, keep: Keep::All, ..self.clone() }
    }

    /// Whether guesses that were `made_by` a fingerer can stay.
    pub fn accepts(&self, made_by: FingererId) -> bool {
        match self.keep {
            Keep::Nothing => made_by == self.get().id(),
            Keep::SameSpan => made_by.player.span == self.get().player().span,
            Keep::All => true,
        }
    }
}
