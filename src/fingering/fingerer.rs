//! Who chooses fingers, and for whom.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::model::Model;
use super::repertoire::Repertoire;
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

impl Player {
    pub fn reach(self) -> Reach {
        Reach::new(self.span).without(self.missing)
    }

    /// This player as the primo, or their partner as the secondo, who has two whole hands of the same size.
    pub fn as_performer(self, performer: Performer) -> Self {
        if performer == Performer::Primo { self } else { Self { span: self.span, ..Self::default() } }
    }
}

/// What a character's own hands can do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CharacterHands {
    pub span: HandSpan,
    pub missing: FingerSet,
}

/// The part of a [`Fingerer`] that a host's parameters set. It is plain data, so the audio thread can send it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The player's hand span, and which hands may play.
    pub player: Player,
    /// How long after its onset a heard note's hand and finger are final, and so how far the
    /// picture runs behind the sound.
    pub look_ahead_s: f64,
}

impl Settings {
    /// The look-aheads that are supported, in milliseconds.
    pub const LOOK_AHEAD_MS: RangeInclusive<f32> = 0.0..=1000.0;
    /// The default is long enough to hear a whole chord, and too short to notice.
    pub const DEFAULT_LOOK_AHEAD_MS: f32 = 30.0;
}

impl Default for Settings {
    fn default() -> Self {
        Self { player: Player::default(), look_ahead_s: f64::from(Self::DEFAULT_LOOK_AHEAD_MS) / 1000.0 }
    }
}

/// All that decides a fingering besides the notes. A project, a command or a program makes one and passes it in,
/// so nobody else looks up a model or works out whose hands play. Cloning one is cheap.
#[derive(Clone, Debug, Default)]
pub struct Fingerer {
    /// The settings as the user has chosen them. [`Self::settings`] gives those that count.
    pub chosen: Settings,
    /// The hands of the user's character, which count in place of the chosen ones.
    pub character: Option<CharacterHands>,
    /// A model in place of the built-in one.
    pub own_model: Option<Arc<Model>>,
    /// The passages that the live guess recognises.
    pub repertoire: Option<Arc<Repertoire>>,
}

/// What a fingerer has of its user's own.
#[derive(Clone, Debug, Default)]
pub struct Learnt {
    pub model: Option<Arc<Model>>,
    pub repertoire: Option<Arc<Repertoire>>,
}

/// Equal ones have the same model, and share their repertoire.
impl PartialEq for Learnt {
    fn eq(&self, other: &Self) -> bool {
        let identity = |it: &Self| (it.model.as_deref().map(Model::digest), it.repertoire.as_ref().map(Arc::as_ptr));
        identity(self) == identity(other)
    }
}

/// Names a fingerer, as far as that decides the fingers of a whole piece. Stored guesses keep it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FingererId {
    pub player: Player,
    /// The digest of the user's own model. It is `None` for the built-in one.
    pub own_model: Option<u64>,
}

impl Fingerer {
    /// The built-in model, for `player` and with the default look-ahead.
    pub fn new(player: Player) -> Self {
        Self::default().with_player(player)
    }

    pub fn with_settings(self, chosen: Settings) -> Self {
        Self { chosen, ..self }
    }

    pub fn with_learnt(self, Learnt { model, repertoire }: Learnt) -> Self {
        Self { own_model: model, repertoire, ..self }
    }

    pub fn learnt(&self) -> Learnt {
        Learnt { model: self.own_model.clone(), repertoire: self.repertoire.clone() }
    }

    pub fn with_player(self, player: Player) -> Self {
        Self { chosen: Settings { player, ..self.chosen }, ..self }
    }

    /// The chosen player, with the character's hands if there is one.
    pub fn player(&self) -> Player {
        let chosen = self.chosen.player;
        self.character.map_or(chosen, |CharacterHands { span, missing }| Player { span, missing, ..chosen })
    }

    pub fn settings(&self) -> Settings {
        Settings { player: self.player(), ..self.chosen }
    }

    /// The same model for just this `player`, whatever character plays.
    pub fn exactly_for(&self, player: Player) -> Self {
        Self { character: None, ..self.clone() }.with_player(player)
    }

    /// The fingerer for one player of a duet.
    pub fn as_performer(&self, performer: Performer) -> Self {
        self.exactly_for(self.player().as_performer(performer))
    }

    pub fn model(&self) -> Arc<Model> {
        self.own_model.clone().unwrap_or_else(Model::built_in)
    }

    pub fn id(&self) -> FingererId {
        FingererId { player: self.player(), own_model: self.own_model.as_deref().map(Model::digest) }
    }
}
