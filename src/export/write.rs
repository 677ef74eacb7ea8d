//! Writing one file in any format.

use std::borrow::Cow;
use std::io::Write;
use std::iter::once;
use std::path::{Path, PathBuf};

use super::clip::Clip;
use super::format::Format;
use super::options::{Export, MotionOptions, ScoreOptions, Soundtrack};
use super::source::ExportSource;
use super::staging::Staging;
use super::video::Ffmpeg;
use super::{drawing, gif, limits, motion_camera, pictures, synthesia};
use crate::animation::bvh::BvhWriter;
use crate::animation::gltf;
use crate::capture::Film;
use crate::engine::Presence;
use crate::error::Error;
use crate::files::midi::{self, Channels};
use crate::files::{MuseScore, musescore_page, musicxml, pig};
use crate::parallel;
use crate::system::atomic::{refuse_to_replace_inputs, replace_atomically, save_atomically};
use crate::system::progress::Progress;

/// Checks the export, and writes the file whole or not at all. It replaces none of the `inputs`, which are the files that
/// the piece came from, nor a file that the options name.
pub fn export(
    source: &ExportSource,
    path: &Path,
    format: Format,
    export: &Export,
    inputs: &[PathBuf],
    progress: &Progress,
) -> Result<(), Error> {
    let in_file = |error: Error| error.or_in_file(path);
    limits::check(export, format).map_err(in_file)?;
    refuse_to_replace_inputs(path, inputs)?;
    let source = &*source.until(export.span_s().end);
    // A film that cannot be read is refused before any work, and by its own name.
    if let Some(film) = export.stage().and_then(|stage| stage.mirroring.as_ref()) {
        refuse_to_replace_inputs(path, [&film.path])?;
        Film::open(&film.path)?;
    }
    let file = |write: &dyn Fn(&mut dyn Write) -> Result<(), Error>| {
        save_atomically(path, |output| write(output).and_then(|()| progress.check()))
    };
    match (export, format) {
        (_, Format::FingerChannels) => synthesia::write_both(source, path, Channels::Fingers, progress),
        (_, Format::Synthesia) => synthesia::write_hints(source, path, progress),
        (Export::Score(score), _) => file(&|output| write_score(output, source, format, score, progress)),
        (Export::Motion(motion), _) => file(&|output| write_motion(output, source, format, motion, progress)),
        (Export::Still(still), _) => {
            refuse_to_replace_inputs(path, &still.picture.backdrop)?;
            let draw = || drawing::still(source, format, still, progress);
            file(&|output| pictures::write_png(output, &draw()?, png::Compression::Balanced))
        }
        (Export::Video(video), _) => {
            let sound = if let Soundtrack::AudioFile { path, .. } = &video.soundtrack { Some(path) } else { None };
            let film = video.picture.film.as_ref().map(|film| &film.path);
            refuse_to_replace_inputs(path, sound.into_iter().chain(&video.picture.backdrop).chain(film))?;
            let clip = Clip::new(source, format, video.clone(), progress).map_err(in_file)?;
            match format {
                Format::PngSequence => pictures::write_sequence(path, &clip).map_err(in_file),
                Format::Gif => file(&|output| gif::write(output, &clip)),
                _ => replace_atomically(path, |draft| Ffmpeg::write(draft, format, &clip)),
            }
        }
    }
}

/// Writes any format of a score that is one file.
fn write_score(
    output: &mut dyn Write,
    source: &ExportSource,
    format: Format,
    options: &ScoreOptions,
    progress: &Progress,
) -> Result<(), Error> {
    let piece = &source.piece;
    let score =
        || musicxml::fingered_text(piece, source.script(), options.numbers, options.chords).map(musicxml::encode);
    match format {
        Format::Pig => pig::write(output, &piece.written_notes(), &piece.written_choices(source.choices()))?,
        Format::Midi => midi::write(output, piece, source.choices(), Channels::Hands)?,
        Format::MusicXml => output.write_all(&score()?)?,
        Format::Mxl => output.write_all(&musicxml::pack_with(&score()?, source.attachments.as_deref())?)?,
        Format::Pdf => {
            progress.check()?;
            let musescore = MuseScore::find()?;
            let text = musicxml::page_text(piece, source.script(), options.numbers, options.chords)?;
            let page = musicxml::for_page(&text, &options.heading)?;
            output.write_all(&musescore.engrave(
                &musicxml::encode(page),
                |own| musescore_page::finished(own, &source.tasks),
                progress,
            )?)?;
        }
        _ => source.write_table(output, if format == Format::Csv { ',' } else { '\t' })?,
    }
    Ok(())
}

fn motion_staging<'a>(source: &'a ExportSource, format: Format, options: &MotionOptions) -> Staging<'a> {
    let has_body = options.has_body(format, source.character.is_some());
    let presence = if has_body { Presence::Alive } else { Presence::HandsOnly };
    Staging::new(Cow::Borrowed(source), options.pianist, presence, options.stage.clone(), options.passage, 0.0, 1.0)
}

/// The time in the piece of the first frame of motion. It is negative if the pianist walks on.
pub fn first_frame_s(source: &ExportSource, format: Format, options: &MotionOptions) -> f64 {
    motion_staging(source, format, options).span_s.start
}

fn write_motion(
    output: &mut dyn Write,
    source: &ExportSource,
    format: Format,
    options: &MotionOptions,
    progress: &Progress,
) -> Result<(), Error> {
    let MotionOptions { fps, skin, rests_in_t_pose, has_furniture, camera, .. } = *options;
    let staging = motion_staging(source, format, options);
    // A frame of motion is an instant, so there is one at each end.
    let mut range = staging.range(fps)?;
    range.count += 1;
    let frames = || staging.frames(range, progress);
    parallel::ahead(frames, |frames| {
        let Some(first) = frames.next().transpose()? else { return Ok(()) };
        let (cast, title) = (&staging.cast, &*source.piece.title);
        if format == Format::Vrma {
            return gltf::write_vrma(output, once(Ok(first)).chain(frames), range.count, fps, cast, title);
        } else if format == Format::Gltf {
            let camera = camera.map(|view| motion_camera::filming(source, view, &first));
            let contents = gltf::Contents { title, cast, skin, has_furniture, camera };
            return gltf::write(output, once(Ok(first)).chain(frames), range.count, fps, &contents);
        }
        let mut writer = BvhWriter::begin(output, first.figures(), range.count, fps, rests_in_t_pose)?;
        once(Ok(first)).chain(frames).try_for_each(|frame| Ok(writer.frame(output, frame?.figures())?))
    })
}
