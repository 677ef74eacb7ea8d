//! `finger`, `animate` and `render`: read a piece, play it, write the result.

use std::path::Path;
use std::sync::Arc;

use super::{Failure, args, console};
use crate::engine::{Knowledge, Rendition, Settings};
use crate::export::{self, Format, Kind, Options};
use crate::files::{self, Fault, midi, table};
use crate::fingering::{Model, Player};
use crate::piano::{Hand, HandSpan, Hands, Piece};
use crate::render::{Look, Orbit};
use crate::script::Script;

pub fn finger(arguments: &args::Finger) -> Result<(), Failure> {
    if let Some(output) = &arguments.output {
        return write(&arguments.input, output, Kind::Fingering, &Options::default());
    }
    let rendition = rendition(&arguments.input)?;
    Ok(console::print(|output| {
        table::write(output, &rendition.piece.notes, &rendition.fingering().choices, '\t')
    })?)
}

pub fn animate(arguments: &args::Animate) -> Result<(), Failure> {
    write(
        &arguments.input,
        &arguments.output,
        Kind::Motion,
        &Options { fps: arguments.fps, ..Options::default() },
    )
}

pub fn render(arguments: &args::Render) -> Result<(), Failure> {
    let args::Look { view, zoom, skin, background, see_through, note_names, no_numbers, quality } =
        arguments.look;
    let orbit = Orbit { zoom: zoom as f32, ..Orbit::default() };
    let look = Look {
        view,
        orbit,
        skin,
        background,
        see_through,
        finger_numbers: !no_numbers,
        note_names,
        quality,
    };
    let options = Options { at_s: arguments.at, size: arguments.size, look, ..Options::default() };
    write(&arguments.input, &arguments.output, Kind::Picture, &options)
}

fn write(input: &args::Input, path: &Path, kind: Kind, options: &Options) -> Result<(), Failure> {
    let format = Format::of(path, kind)?;
    let rendition = rendition(input)?;
    Ok(console::with_bar(|progress| export::export(&rendition, path, format, options, progress))?)
}

/// Reads a piece, and passes its warnings on.
pub fn read(path: &Path, options: &midi::Options) -> Result<Piece, Failure> {
    let loaded = files::open(path, options)?;
    loaded.warnings.iter().for_each(|warning| {
        console::tell("warning", &format_args!("{}: {warning}", path.display()))
    });
    Ok(loaded.piece)
}

fn rendition(input: &args::Input) -> Result<Rendition, Failure> {
    const MOST_CONFLICTS: usize = 10;
    let args::Midi { ref tracks, keep_drums, ignore_track_hands, finger_channels } = input.midi;
    let piece = read(
        &input.path,
        &midi::Options { tracks: tracks.clone(), keep_drums, ignore_track_hands, finger_channels },
    )?;
    let (model, settings) = (input.player.model()?, input.player.settings());
    let knowledge = match &input.script {
        Some(_) if input.player.mode == args::Mode::Live => {
            return Err("--script cannot be used with --mode live".into());
        }
        Some(path) => {
            let script = Script::new(String::new(), read(path, &midi::Options::default())?);
            Knowledge::Script(Arc::new(script.planned(&model, settings.player)))
        }
        None => input.player.knowledge(),
    };
    let rendition = Rendition::new(piece, model, settings, knowledge);
    if rendition.piece.notes.iter().any(|note| note.finger.is_some()) {
        let warn = |text: String| {
            console::tell("warning", &format_args!("{}: {text}", input.path.display()))
        };
        let conflicts = &rendition.fingering().conflicts;
        conflicts
            .iter()
            .take(MOST_CONFLICTS)
            .for_each(|conflict| warn(conflict.describe(&rendition.piece.notes)));
        if conflicts.len() > MOST_CONFLICTS {
            warn(format!(
                "and {} more given fingers that contradict each other",
                conflicts.len() - MOST_CONFLICTS
            ));
        }
    }
    Ok(rendition)
}

impl args::Player {
    pub fn model(&self) -> Result<Arc<Model>, Failure> {
        let Some(path) = &self.model else { return Ok(Model::built_in()) };
        Ok(Arc::new(
            Model::from_bytes(&files::read_bytes(path)?)
                .map_err(|error| Fault::whole(error).in_file(path))?,
        ))
    }

    pub fn settings(&self) -> Settings {
        let hands = match self.hands {
            args::Hands::Both => Hands::Both,
            args::Hands::Left => Hands::Only(Hand::Left),
            args::Hands::Right => Hands::Only(Hand::Right),
        };
        Settings {
            player: Player { span: HandSpan::clamped(self.hand_span as f32), hands },
            look_ahead_s: self.look_ahead / 1000.0,
        }
    }

    pub fn knowledge(&self) -> Knowledge {
        match self.mode {
            args::Mode::Script => Knowledge::Whole,
            args::Mode::Live => Knowledge::Nothing,
        }
    }
}
