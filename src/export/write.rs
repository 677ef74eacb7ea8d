//! Writing one file in any format.

use std::io::Write;
use std::path::Path;

use super::clip::Clip;
use super::format::Format;
use super::frame_range::FrameRange;
use super::options::{ExportOptions, Soundtrack};
use super::source::ExportSource;
use super::video::Ffmpeg;
use super::{drawing, gif, motion, pictures, synthesia};
use crate::error::Error;
use crate::files::midi::{self, Channels};
use crate::files::{MuseScore, musicxml, pig};
use crate::rig::Rig;
use crate::system::atomic::{refuse_to_replace_inputs, replace_atomically, save_atomically};
use crate::system::progress::Progress;

/// Writes the file whole or not at all.
pub fn export(
    source: &ExportSource,
    path: &Path,
    format: Format,
    options: &ExportOptions,
    progress: &Progress,
) -> Result<(), Error> {
    let in_file = |error: Error| error.in_file(path);
    let audio = if let Soundtrack::Recording(audio) = &options.soundtrack { Some(&audio.path) } else { None };
    refuse_to_replace_inputs(path, options.inputs.iter().chain(audio).chain(&options.backdrop))?;
    let file = |write: &dyn Fn(&mut dyn Write) -> Result<(), Error>| {
        save_atomically(path, |output| write(output).and_then(|()| progress.check()))
    };
    let piece = &source.piece;
    let choices = || source.choices();
    let score = || musicxml::fingered(piece, choices(), options.numbers);
    let motion_range = |rig: Rig| FrameRange::of_motion(source, options, rig, progress);
    // A character is exported whole.
    let gltf_rig = if source.character.is_some() { Rig::Body } else { options.rig };
    match format {
        Format::Table => file(&|output| Ok(source.write_table(output, '\t')?)),
        Format::Csv => file(&|output| Ok(source.write_table(output, ',')?)),
        Format::Pig => {
            file(&|output| Ok(pig::write(output, &piece.written_notes(), &piece.written_choices(choices()))?))
        }
        Format::Midi => file(&|output| Ok(midi::write(output, piece, choices(), Channels::Hands)?)),
        Format::FingerChannels => synthesia::write_both(source, path, Channels::Fingers, progress),
        Format::Synthesia => synthesia::write_hints(source, path, progress),
        Format::MusicXml => file(&|output| Ok(output.write_all(&score()?)?)),
        Format::Mxl => {
            file(&|output| Ok(output.write_all(&musicxml::pack_with(&score()?, source.attachments.as_deref())?)?))
        }
        Format::Pdf => file(&|output| {
            progress.check()?;
            let musescore = MuseScore::find()?;
            let text = musicxml::fingered_text(piece, choices(), options.numbers)?;
            let page = musicxml::for_page(&text, &options.heading)?;
            Ok(output.write_all(&musescore.engrave(&musicxml::encode(page), progress)?)?)
        }),
        Format::Bvh => file(&|output| motion::write_bvh(output, motion_range(options.rig)?)),
        Format::Gltf => {
            file(&|output| motion::write_gltf(output, motion_range(gltf_rig)?, options.look.skin, &piece.title))
        }
        Format::Png | Format::PngSequence | Format::Gif | Format::Mp4 | Format::WebM | Format::ProRes => {
            let clip = Clip::new(source, &format.fitted(options.clone()));
            let range = FrameRange::of_pictures(&clip, progress).map_err(in_file)?;
            match format {
                Format::Png => file(&|output| {
                    let image = drawing::still(&clip, range.clone(), clip.options.at_s)?;
                    pictures::write_png(output, &image, png::Compression::Balanced)
                }),
                Format::PngSequence => pictures::write_sequence(path, &clip, range).map_err(in_file),
                Format::Gif => file(&|output| gif::write(output, &clip, range.clone())),
                _ => replace_atomically(path, |draft| Ffmpeg::find(format)?.write(draft, &clip, range, progress)),
            }
        }
    }
}
