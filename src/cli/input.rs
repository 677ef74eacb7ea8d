//! The input of a command: the piece that its arguments name, and the player and the mode that they choose.

use std::path::Path;
use std::sync::Arc;

use super::{args, console};
use crate::capture::{Corners, LinedUpFilm, Seen};
use crate::character::{self, Character};
use crate::document;
use crate::document::remembered::Shelf;
use crate::error::Error;
use crate::export::{ExportSource, Mode};
use crate::files::{Loaded, ReadOptions};
use crate::fingering::{Fingerer, Learnt, Player, Settings};
use crate::piano::{Counting, HandSpan, Hands, Key, Note};
use crate::script::{Lesson, SeenAgreement};
use crate::system::message::listed;

/// Reads a piece, and prints its warnings.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Loaded, Error> {
    let loaded = document::open(path, options)?;
    for warning in &loaded.warnings {
        console::warn(path, warning);
    }
    Ok(loaded)
}

/// A piece, with its fingerer and the files that go with it.
pub struct Opened {
    pub lesson: Lesson,
    pub fingerer: Fingerer,
    character: Option<Arc<Character>>,
    film: Option<Arc<LinedUpFilm>>,
}

impl args::Input {
    /// Reads the piece, any film of it and any character, and prints their warnings.
    pub fn lesson(&self) -> Result<Opened, Error> {
        let mut loaded = read(&self.path, &self.reading.read_options())?;
        self.counting.settle(&self.path, &mut loaded.lesson)?;
        let mut fingerer = self.player.fingerer(loaded.player())?;
        let character = self.avatar.as_deref().map(open_character).transpose()?;
        fingerer.character = character.as_ref().and_then(|character| character.hands);
        let seen = self.video.as_deref().map(|film| seen_in(film, self.corners, &loaded.lesson, &fingerer));
        let (lesson, film) = seen.transpose()?.unzip();
        Ok(Opened { lesson: lesson.unwrap_or(loaded.lesson), fingerer, character, film })
    }

    /// The same with any script, ready for an export.
    pub fn source(&self) -> Result<ExportSource, Error> {
        Ok(self.source_and_film()?.0)
    }

    pub fn source_and_film(&self) -> Result<(ExportSource, Option<Arc<LinedUpFilm>>), Error> {
        if self.script.is_some() && self.player.mode == args::Mode::Live {
            return Err(Error::bad_options("--script cannot be used with --mode live"));
        }
        let Opened { lesson, fingerer, character, film } = self.lesson()?;
        let mode = match &self.script {
            Some(path) => Mode::following(&read(path, &ReadOptions::default())?.lesson, &fingerer),
            None => self.player.mode(),
        };
        let mut source = ExportSource::of_file(&lesson, fingerer, mode);
        source.character = character;
        Ok((source, film))
    }
}

/// The `lesson` with the fingers that the film at `path` shows. It prints how those compare with the guess.
fn seen_in(
    path: &Path,
    corners: Option<Corners>,
    lesson: &Lesson,
    fingerer: &Fingerer,
) -> Result<(Lesson, Arc<LinedUpFilm>), Error> {
    let seen = console::with_bar(|progress| Seen::in_film(path, corners, &lesson.piece, progress))?;
    console::note(path, &seen.to_string());
    let lesson = lesson.with_corrections(&lesson.seen_notes(&seen.sightings), fingerer).unwrap_or(lesson.clone());
    let script = lesson.script();
    let notes = lesson.piece.notes_by_onset(&lesson.piece.timeline());
    let guesses = fingerer.finger(&notes.iter().copied().map(Note::as_heard).collect::<Vec<_>>());
    let agrees = |index: usize| guesses[index].is_some_and(|guess| guess.given() == lesson.piece.notes[index].given());
    let agreement = SeenAgreement::new(&script, agrees);
    let bars = agreement.bars.iter().map(|&(bar, _)| script.grid.bar_name(bar).number);
    let differs =
        if agreement.bars.is_empty() { String::new() } else { format!("; it differs in {}", listed("bar", bars)) };
    console::note(path, &format!("without the film, the guess has {} of those fingers{differs}", agreement.agreed));
    Ok((lesson, seen.film))
}

/// Reads a character, and prints its terms of use and what has been done to it.
fn open_character(path: &Path) -> Result<Arc<Character>, Error> {
    let character = character::open(path)?;
    console::note(path, &format!("terms of use: {}", character.terms.summary()));
    character.remarks.iter().for_each(|remark| console::warn(path, remark));
    Ok(Arc::new(character))
}

pub fn warn_of_conflicts(path: &Path, conflicts: Vec<String>) {
    const MAX_PRINTED: usize = 10;
    let mut conflicts = conflicts.into_iter();
    for conflict in conflicts.by_ref().take(MAX_PRINTED) {
        console::warn(path, &conflict);
    }
    if conflicts.len() > 0 {
        console::warn(path, &format!("and {} more such places", conflicts.len()));
    }
}

impl args::Counting {
    /// Counts the `lesson` from `path` as the arguments say. What they leave open stays as it has it.
    fn settle(&self, path: &Path, lesson: &mut Lesson) -> Result<(), Error> {
        if self.metre.is_none() && self.beat.is_none() && self.downbeat.is_empty() {
            return Ok(());
        }
        let (own, timeline) = (&lesson.piece.counting, lesson.piece.timeline());
        let end_s = timeline.seconds(lesson.piece.end_beat());
        if let Some(late_s) = self.downbeat.iter().find(|&&time_s| time_s > end_s) {
            let file = path.display();
            return Err(Error::bad_options(format!("--downbeat is at {late_s} s, but {file} ends at {end_s:.2} s")));
        }
        let mut downbeats: Vec<f64> = self.downbeat.iter().map(|&time_s| timeline.beat(time_s)).collect();
        downbeats.sort_by(f64::total_cmp);
        lesson.piece.counting = Counting {
            metre: self.metre.or(own.metre),
            doublings: self.beat.unwrap_or(own.doublings),
            downbeats: if downbeats.is_empty() { own.downbeats.clone() } else { downbeats },
        };
        if !lesson.script_in_own_bars().is_in_free_time {
            console::warn(path, "it keeps to its own bars, so --metre, --beat and --downbeat change nothing");
        }
        Ok(())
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
    /// The fingerer that the arguments choose. What they leave open is as for the `usual` player.
    pub fn fingerer(&self, usual: Player) -> Result<Fingerer, Error> {
        let span = self.hand_span.map_or(usual.span, |mm| HandSpan::clamped(mm as f32));
        let split = self.split.and_then(Key::from_pitch).map(Hands::Split);
        let player = Player { span, hands: self.hands.or(split).unwrap_or(usual.hands), ..Player::default() };
        let mut learnt = if self.remembered { shelf()?.learnt()? } else { Learnt::default() };
        learnt.model = self.model.as_deref().map(document::open_model).transpose()?.or(learnt.model);
        Ok(Fingerer::default()
            .with_settings(Settings { player, look_ahead_s: self.look_ahead / 1000.0 })
            .with_learnt(learnt))
    }

    pub fn mode(&self) -> Mode {
        match self.mode {
            args::Mode::Script => Mode::WholePiece,
            args::Mode::Live => Mode::LiveGuess,
        }
    }
}

pub fn shelf() -> Result<Shelf, Error> {
    Shelf::of_user()
        .ok_or_else(|| Error::bad_options("this system has no folder for settings; name one in HANDOSCOPE_SETTINGS"))
}
