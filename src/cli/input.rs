//! The input of a command: the piece that its arguments name, and the player and the mode that they choose.

use std::path::Path;
use std::sync::Arc;

use super::{args, console};
use crate::character::{self, Character};
use crate::document;
use crate::engine::Settings;
use crate::error::Error;
use crate::export::{ExportSource, Mode};
use crate::files::{self, Loaded, ReadOptions};
use crate::fingering::{Model, Player};
use crate::piano::{Hand, HandSpan, Hands};
use crate::script::Lesson;

/// Reads a piece, and prints its warnings.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Loaded, Error> {
    let loaded = document::open(path, options)?;
    for warning in &loaded.warnings {
        console::warn(path, warning);
    }
    Ok(loaded)
}

impl args::Input {
    /// Reads the piece and any script, and prints their warnings.
    pub fn source(&self) -> Result<ExportSource, Error> {
        let loaded = read(&self.path, &self.reading.read_options())?;
        let model = self.player.model()?;
        let character = self.avatar.as_deref().map(open_character).transpose()?;
        let mut settings = self.player.settings(loaded.player());
        settings.player = settings.player.with_hands_of(character.as_ref().and_then(|character| character.hands));
        // A lesson keeps the fingers that it was saved with, unless another player or model is asked for.
        let is_as_saved = |lesson: &Lesson| lesson.is_fingered_for(settings.player) && self.player.model.is_none();
        let mode = match &self.script {
            Some(_) if self.player.mode == args::Mode::Live => {
                return Err(Error::bad_options("--script cannot be used with --mode live"));
            }
            Some(path) => {
                let mut script = read(path, &ReadOptions::default())?.lesson;
                if !is_as_saved(&script) {
                    script = Lesson::new(script.name, script.piece).fingered(&model, settings.player);
                }
                Mode::Script(Arc::new(script.script()))
            }
            None => self.player.mode(),
        };
        let mut source = match mode {
            Mode::WholePiece if is_as_saved(&loaded.lesson) => ExportSource::of_lesson(&loaded.lesson, model, settings),
            mode => ExportSource::new(&loaded.lesson.piece, model, settings, mode),
        };
        source.character = character;
        warn_of_conflicts(&self.path, &source);
        Ok(source)
    }
}

/// Reads a character, and prints its terms of use and what has been done to it.
fn open_character(path: &Path) -> Result<Arc<Character>, Error> {
    let character = character::open(path)?;
    console::note(path, &format!("terms of use: {}", character.terms.summary()));
    character.remarks.iter().for_each(|remark| console::warn(path, remark));
    Ok(Arc::new(character))
}

fn warn_of_conflicts(path: &Path, source: &ExportSource) {
    const MAX_PRINTED: usize = 10;
    if source.piece.notes.iter().all(|note| note.finger.is_none()) {
        return;
    }
    let mut conflicts = source.conflicts();
    for conflict in conflicts.by_ref().take(MAX_PRINTED) {
        console::warn(path, &conflict);
    }
    if conflicts.len() > 0 {
        console::warn(path, &format!("and {} more given fingers that contradict each other", conflicts.len()));
    }
}

impl args::Reading {
    fn read_options(&self) -> ReadOptions {
        ReadOptions {
            tracks: self.tracks.clone(),
            channels: self.channels.clone(),
            keep_drums: self.keep_drums,
            ignore_track_hands: self.ignore_track_hands,
            finger_channels: self.finger_channels,
            plain: self.plain,
            skip_repeats: self.skip_repeats,
            ..ReadOptions::default()
        }
    }
}

impl args::Player {
    pub fn model(&self) -> Result<Arc<Model>, Error> {
        let Some(path) = &self.model else { return Ok(Model::built_in()) };
        Ok(Arc::new(Model::from_bytes(&files::read_bytes(path)?).map_err(|error| error.in_file(path))?))
    }

    /// The settings that the arguments choose. What they leave open is as for the `usual` player.
    pub fn settings(&self, usual: Player) -> Settings {
        let hands = match self.hands {
            None => usual.hands,
            Some(args::Hands::Both) => Hands::Both,
            Some(args::Hands::Left) => Hands::Only(Hand::Left),
            Some(args::Hands::Right) => Hands::Only(Hand::Right),
        };
        Settings {
            player: Player {
                span: self.hand_span.map_or(usual.span, |mm| HandSpan::clamped(mm as f32)),
                hands,
                ..Player::default()
            },
            look_ahead_s: self.look_ahead / 1000.0,
        }
    }

    pub fn mode(&self) -> Mode {
        match self.mode {
            args::Mode::Script => Mode::WholePiece,
            args::Mode::Live => Mode::LiveGuess,
        }
    }
}
