//! Fingering in other modes, with another model, or for a character.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::engine::Engine;
use super::fingering::Fingering;
use super::piece::Piece;
use super::player::Player;
use crate::character::{self, Character};
use crate::error::Error;
use crate::export::{ExportSource, Mode};
use crate::fingering::{self, Settings};
use crate::{document, piano};

/// All that decides a fingering besides the notes: a player, a model and a look-ahead. The default is the default
/// player, the built-in model and 30 ms. Cloning one is cheap.
///
/// ```
/// use handoscope::{Fingerer, Piece, Player};
///
/// let piece = Piece::from_bytes(b"pitch\nC4\nE4\nG4\n")?;
/// let fingering = Fingerer::new(Player::default()).with_look_ahead_s(0.3)?.finger_live(&piece);
/// assert!(fingering.notes().iter().all(|note| note.finger.is_some()));
/// # Ok::<(), handoscope::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Fingerer {
    fingerer: fingering::Fingerer,
    character: Option<Arc<Character>>,
}

impl Fingerer {
    /// The default fingerer for `player`.
    pub fn new(player: Player) -> Self {
        Self { fingerer: fingering::Fingerer::new(player.0), character: None }
    }

    /// Sets how long after its onset a heard note's hand and finger are final. It fails unless that is from 0 to 1 s.
    pub fn with_look_ahead_s(mut self, look_ahead_s: f64) -> Result<Self, Error> {
        if !Settings::LOOK_AHEAD_MS.contains(&(1000.0 * look_ahead_s as f32)) {
            return Err(Error::bad_options(format!("the look-ahead, {look_ahead_s} s, is not from 0 to 1 s")));
        }
        self.fingerer.chosen.look_ahead_s = look_ahead_s;
        Ok(self)
    }

    /// Uses a model that `handoscope train` has written. It fails if the file cannot be read, or is no such model.
    pub fn with_model(mut self, path: impl AsRef<Path>) -> Result<Self, Error> {
        self.fingerer.own_model = Some(document::open_model(path.as_ref())?);
        Ok(self)
    }

    /// Has a VRM or glTF character play. Its hands count in place of the player's span, and exports show it. It fails
    /// if the file cannot be read, or has no humanoid.
    pub fn with_character(mut self, path: impl AsRef<Path>) -> Result<Self, Error> {
        let character = character::open(path.as_ref())?;
        self.fingerer.character = character.hands;
        Ok(Self { character: Some(Arc::new(character)), ..self })
    }

    /// The character's terms of use, and then what was done to it in reading, as English sentences for the user.
    pub fn character_remarks(&self) -> Vec<String> {
        let Some(character) = &self.character else { return Vec::new() };
        [&[format!("terms of use: {}", character.terms.summary())], &character.remarks[..]].concat()
    }

    /// Fingers `piece` with all of it known, as [`Piece::finger`] does.
    pub fn finger(&self, piece: &Piece) -> Fingering {
        self.fingering(piece, Mode::WholePiece)
    }

    /// Fingers `piece` note by note, as the plugin hears it.
    pub fn finger_live(&self, piece: &Piece) -> Fingering {
        self.fingering(piece, Mode::LiveGuess)
    }

    /// Hears `performance` note by note, and gives each note that is found in `script` the fingers that it has there.
    pub fn follow(&self, performance: &Piece, script: &Piece) -> Fingering {
        self.fingering(performance, Mode::following(&script.lesson, &self.fingerer))
    }

    /// An engine that is sent notes as they are played. With a `script` it follows that, and otherwise it guesses.
    pub fn engine(&self, script: Option<&Piece>) -> Engine {
        let mode = script.map_or(Mode::LiveGuess, |script| Mode::following(&script.lesson, &self.fingerer));
        let mut source = ExportSource::new(&piano::Piece::default(), self.fingerer.clone(), mode);
        source.character.clone_from(&self.character);
        Engine::playing(source.performance())
    }

    fn fingering(&self, piece: &Piece, mode: Mode) -> Fingering {
        let mut source = ExportSource::of_file(&piece.lesson, self.fingerer.clone(), mode);
        source.character.clone_from(&self.character);
        Fingering::new(source, piece.path.clone())
    }
}

impl fmt::Debug for Fingerer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fingerer").field("settings", &self.fingerer.settings()).finish_non_exhaustive()
    }
}
