//! `finger`, `animate` and `render`: read a piece, play it, write the result.

use std::path::Path;
use std::sync::Arc;

use super::{args, console};
use crate::animation::timescript;
use crate::engine::Settings;
use crate::error::Error;
use crate::export::{self, ExportOptions, ExportSource, Format, FormatKind, Mode, Preset, Recording, Soundtrack};
use crate::files::musicxml::Heading;
use crate::files::{demo_piece, read_bytes};
use crate::fingering::Model;
use crate::render::{Look, Orbit, View};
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
        return write(&arguments.input, output, format, options);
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
    let look = Look { skin: arguments.skin, ..Look::default() };
    let options = ExportOptions { fps: arguments.fps, rig: arguments.rig, look, ..arguments.range.options() };
    write(&arguments.input, &arguments.output, format, arguments.stage.added_to(options)?)
}

pub fn render(arguments: &args::Render) -> Result<(), Error> {
    let format = picture_format(arguments)?;
    let mut options = arguments.preset.unwrap_or(Preset::Hd).apply(arguments.range.options());
    if format == Format::Gif && arguments.preset.is_none() {
        options = Preset::gif(options);
    }
    let options = ExportOptions {
        at_s: arguments.at.unwrap_or(options.at_s),
        size: arguments.size.unwrap_or(options.size),
        fps: arguments.fps.unwrap_or(options.fps),
        lead_in_s: arguments.lead_in,
        look: arguments.look.look(if arguments.stage.moves_body() { View::Pianist } else { View::default() }),
        has_staff: arguments.staff,
        numbers: arguments.numbers,
        soundtrack: match arguments.audio.clone() {
            Some(path) => Soundtrack::Recording(Recording { path, offset_s: arguments.audio_offset }),
            None if arguments.no_sound => Soundtrack::Silence,
            None => Soundtrack::Piano(arguments.soundfont.clone()),
        },
        ..options
    };
    write(&arguments.input, &arguments.output, format, arguments.stage.added_to(options)?)
}

pub fn demo(path: &Path) -> Result<(), Error> {
    let source = ExportSource::new(&demo_piece(), Model::built_in(), Settings::default(), Mode::WholePiece);
    export::export(
        &source,
        path,
        Format::of(path, &[FormatKind::Fingering])?,
        &ExportOptions::default(),
        &Default::default(),
    )
}

/// The format that OUT names, unless an option contradicts it.
fn picture_format(arguments: &args::Render) -> Result<Format, Error> {
    let format = Format::of(&arguments.output, &[FormatKind::Picture])?;
    let cause = match (format, arguments.sequence, arguments.at) {
        _ if arguments.audio.is_some() && format != Format::Mp4 => "--audio is for an .mp4 file",
        _ if arguments.soundfont.is_some() && format != Format::Mp4 => "--soundfont is for an .mp4 file",
        (Format::Png, true, _) => return Ok(Format::PngSequence),
        (Format::Png, false, None) => "a picture needs --at SECONDS, or --sequence for one of each frame",
        (Format::Png, false, Some(_)) | (_, false, None) => return Ok(format),
        (_, true, _) => "--sequence is for a .png file",
        (_, false, Some(_)) => "--at is for a .png file; --from and --to choose a range",
    };
    Err(Error::bad_options(cause).in_file(&arguments.output))
}

fn write(input: &args::Input, path: &Path, format: Format, options: ExportOptions) -> Result<(), Error> {
    let source = input.source()?;
    if let Some(avatar) = &input.avatar
        && format == Format::Gltf
        && source.character.as_ref().is_some_and(|character| character.terms.forbids_passing_on)
    {
        console::warn(avatar, "its terms forbid passing it on, and the file that is written holds it");
    }
    let inputs = [&input.path].into_iter().chain(&input.script).chain(&input.player.model).chain(&input.avatar);
    let inputs = inputs.cloned().collect();
    let options = ExportOptions { inputs, ..options };
    console::with_bar(|progress| export::export(&source, path, format, &options, progress))
}

impl args::Range {
    fn options(&self) -> ExportOptions {
        ExportOptions { from_s: self.from, to_s: self.to, ring_out_s: self.ring_out, ..ExportOptions::default() }
    }
}

impl args::Stage {
    fn moves_body(&self) -> bool {
        self.walk_on || self.walk_off || !self.gesture.is_empty()
    }

    fn added_to(&self, mut options: ExportOptions) -> Result<ExportOptions, Error> {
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

impl args::Look {
    fn look(&self, usual_view: View) -> Look {
        let Self { view, zoom, skin, background, see_through, note_names, falling_notes, keys, no_numbers, quality } =
            *self;
        let orbit = Orbit { zoom: zoom as f32, ..Orbit::default() };
        Look {
            view: view.unwrap_or(usual_view),
            orbit,
            skin,
            background,
            see_through,
            finger_numbers: !no_numbers,
            note_names,
            falling_notes,
            keyboard: keys,
            quality,
            ..Look::default()
        }
    }
}
