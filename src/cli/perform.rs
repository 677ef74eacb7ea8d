//! `finger` and `animate`, and what `render` shares with them: read a piece, play it, write the result.

use std::path::Path;
use std::sync::Arc;

use super::picture_args::{Range, Stage};
use super::{args, console};
use crate::animation::timescript;
use crate::error::Error;
use crate::export::{self, ExportOptions, ExportSource, Format, FormatKind, Mode};
use crate::files::musicxml::Heading;
use crate::files::{demo_piece, read_bytes};
use crate::fingering::Fingerer;
use crate::piano::Place;
use crate::render::Look;
use crate::rig::Rig;

pub fn finger(arguments: &args::Finger) -> Result<(), Error> {
    if let Some(output) = &arguments.output {
        let format = match (Format::of(output, &[FormatKind::Fingering])?, arguments.synthesia) {
            (Format::Midi, true) => Format::FingerChannels,
            (Format::Synthesia, _) => Format::Synthesia,
            (_, true) => {
                return Err(Error::bad_options("--synthesia is for a .mid file").in_file(output));
            }
            (format, false) => format,
        };
        let is_score = matches!(format, Format::MusicXml | Format::Mxl | Format::Pdf);
        if arguments.numbers.is_some() && !is_score {
            return Err(Error::bad_options("--numbers is for a .musicxml, .mxl or .pdf file").in_file(output));
        }
        if (arguments.title.is_some() || arguments.composer.is_some()) && format != Format::Pdf {
            return Err(Error::bad_options("--title and --composer are for a .pdf file").in_file(output));
        }
        let [title, composer] = [&arguments.title, &arguments.composer].map(|text| text.clone().unwrap_or_default());
        let numbers = arguments.numbers.unwrap_or_default();
        let untitled = arguments.input.path.file_stem().unwrap_or_default().to_string_lossy().into();
        let options =
            ExportOptions { numbers, heading: Heading { title, composer, untitled }, ..ExportOptions::default() };
        return write(&arguments.input, output, format, options, None);
    }
    let source = arguments.input.source()?;
    Ok(console::print(|output| source.write_table(output, '\t'))?)
}

pub fn animate(arguments: &args::Animate) -> Result<(), Error> {
    let format = Format::of(&arguments.output, &[FormatKind::Motion])?;
    let has_body = arguments.rig == Rig::Body || format == Format::Gltf && arguments.input.avatar.is_some();
    if arguments.stage.moves_body() && !has_body {
        return Err(
            Error::bad_options("--walk-on, --walk-off and --gesture need --rig body").in_file(&arguments.output)
        );
    }
    if arguments.range.ring_out.is_some() && (arguments.range.to.is_some() || arguments.range.bars.is_some()) {
        return Err(Error::bad_options("--ring-out cannot be used with --to or --bars").in_file(&arguments.output));
    }
    let look = Look { skin: arguments.skin, ..Look::default() };
    let options = ExportOptions { fps: arguments.fps, rig: arguments.rig, look, ..arguments.range.options() };
    write(
        &arguments.input,
        &arguments.output,
        format,
        arguments.stage.added_to(options)?,
        arguments.range.bars.as_ref(),
    )
}

pub fn demo(path: &Path) -> Result<(), Error> {
    let source = ExportSource::new(&demo_piece(), Fingerer::default(), Mode::WholePiece);
    export::export(
        &source,
        path,
        Format::of(path, &[FormatKind::Fingering])?,
        &ExportOptions::default(),
        &Default::default(),
    )
}

/// `bars` are the first and the last, if the range is given so.
pub fn write(
    input: &args::Input,
    path: &Path,
    format: Format,
    mut options: ExportOptions,
    bars: Option<&[Place; 2]>,
) -> Result<(), Error> {
    let source = input.source()?;
    if let Some(bars) = bars {
        let span_s = source.bars_s(bars).map_err(|error| error.in_file(&input.path))?;
        (options.from_s, options.to_s) = (Some(span_s.start), Some(span_s.end));
    }
    export::warnings(&source, format, &options).iter().for_each(|warning| console::warn(path, warning));
    if let Some(avatar) = &input.avatar
        && format == Format::Gltf
        && let Some(forbidden) = source.character.as_ref().and_then(|character| character.terms.forbidden)
    {
        console::warn(
            avatar,
            &format!("its terms forbid {forbidden}, and the file that is written holds a changed copy"),
        );
    }
    let inputs = [&input.path].into_iter().chain(&input.script).chain(&input.player.model).chain(&input.avatar);
    let inputs = inputs.cloned().collect();
    let options = ExportOptions { inputs, ..options };
    console::with_bar(|progress| export::export(&source, path, format, &options, progress))
}

impl Range {
    pub fn options(&self) -> ExportOptions {
        let usual = ExportOptions::default();
        ExportOptions {
            from_s: self.from,
            to_s: self.to,
            ring_out_s: self.ring_out.unwrap_or(usual.ring_out_s),
            ..usual
        }
    }
}

impl Stage {
    pub fn moves_body(&self) -> bool {
        self.walk_on || self.walk_off || !self.gesture.is_empty()
    }

    pub fn added_to(&self, mut options: ExportOptions) -> Result<ExportOptions, Error> {
        for (name, time_s) in &self.gesture {
            let path = Path::new(name);
            let gesture = match timescript::BUILT_IN.iter().find(|known| known.0 == name) {
                Some((_, text)) => timescript::read(text.as_bytes())?,
                None => timescript::read(&read_bytes(path)?).map_err(|error| error.in_file(path))?,
            };
            options.gestures.push((*time_s, Arc::new(gesture)));
        }
        let look = Look { pianist: self.pianist, ..options.look };
        Ok(ExportOptions { walks_on: self.walk_on, walks_off: self.walk_off, look, ..options })
    }
}
