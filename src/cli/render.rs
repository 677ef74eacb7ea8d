//! `render`: from its options to those of an export.

use super::values::{Backdrop, Only};
use super::{args, console, perform};
use crate::character::Sex;
use crate::error::Error;
use crate::export::{Direction, ExportOptions, Format, FormatKind, Preset, Recording, Soundtrack};
use crate::piano::Hand;
use crate::render::{Background, Look, Orbit, SkinTone, View};

pub fn render(arguments: &args::Render) -> Result<(), Error> {
    let args::Render { range, tutorial, .. } = arguments;
    let format = picture_format(arguments)?;
    let mut options = arguments.preset.unwrap_or(Preset::Hd).apply(range.options());
    if format == Format::Gif && arguments.preset.is_none() {
        options = Preset::gif(options);
    }
    let options = ExportOptions {
        at_s: arguments.at.unwrap_or(options.at_s),
        size: arguments.size.unwrap_or(options.size),
        fps: arguments.fps.unwrap_or(options.fps),
        lead_in_s: arguments.lead_in.unwrap_or(options.lead_in_s),
        is_excerpt: range.bars.is_some()
            || arguments.lead_in.and(range.from).or(range.ring_out.and(range.to)).is_some(),
        speed: tutorial.speed,
        only: tutorial.only.map(|only| if matches!(only, Only::Left) { Hand::Left } else { Hand::Right }),
        has_count_in: tutorial.count_in,
        title: tutorial.title.join("\n"),
        fade_s: tutorial.fade,
        direction: arguments.filming.camera,
        look: look(arguments),
        backdrop: if let Some(Backdrop::Picture(path)) = &arguments.look.background {
            Some(path.clone())
        } else {
            None
        },
        has_staff: arguments.staff,
        numbers: arguments.numbers,
        soundtrack: match arguments.audio.clone() {
            Some(path) => Soundtrack::Recording(Recording { path, offset_s: arguments.audio_offset }),
            None if arguments.no_sound => Soundtrack::Silence,
            None => Soundtrack::Piano(arguments.soundfont.clone()),
        },
        ..options
    };
    idle_options(arguments, format, &options.look).for_each(|warning| console::warn(&arguments.output, warning));
    perform::write(&arguments.input, &arguments.output, format, arguments.stage.added_to(options)?, range.bars.as_ref())
}

/// The format that OUT names, unless an option contradicts it.
fn picture_format(arguments: &args::Render) -> Result<Format, Error> {
    let format = Format::of(&arguments.output, &[FormatKind::Picture])?;
    let cause = match (format, arguments.sequence, arguments.at) {
        _ if arguments.audio.is_some() && !format.is_video() => "--audio is for an .mp4, .webm or .mov file",
        _ if arguments.soundfont.is_some() && !format.is_video() => "--soundfont is for an .mp4, .webm or .mov file",
        (Format::Png, true, _) => return Ok(Format::PngSequence),
        (Format::Png, false, None) => "a picture needs --at SECONDS, or --sequence for one of each frame",
        (Format::Png, false, Some(_)) | (_, false, None) => return Ok(format),
        (_, true, _) => "--sequence is for a .png file",
        (_, false, Some(_)) => "--at is for a .png file; --from and --to choose a range",
    };
    Err(Error::bad_options(cause).in_file(&arguments.output))
}

/// A warning for each option that the others leave without effect.
fn idle_options(arguments: &args::Render, format: Format, look: &Look) -> impl Iterator<Item = &'static str> {
    let (camera, has_avatar) = (&arguments.filming, arguments.input.avatar.is_some());
    let is_placed = camera.view.is_some() || look.orbit != Orbit::default();
    let limited = look.orbit.limited(look.view);
    let cases = [
        (arguments.no_sound && !format.is_video(), "--no-sound does nothing here, since this format has no sound"),
        (
            is_placed && camera.camera == Direction::Automatic,
            "--camera automatic chooses its own views, angles and zoom",
        ),
        (limited.yaw_degrees != look.orbit.yaw_degrees, "--turn stops where the camera would be behind the keys"),
        (
            limited.pitch_degrees != look.orbit.pitch_degrees,
            "--tilt stops level with the keys, and straight above them",
        ),
        (
            has_avatar && (look.skin != SkinTone::default() || arguments.stage.pianist != Sex::default()),
            "--skin and --pianist do not change your own character",
        ),
        (arguments.lead_in.is_some() && arguments.stage.walk_on, "--walk-on takes the place of --lead-in"),
        (arguments.range.ring_out.is_some() && arguments.stage.walk_off, "--walk-off takes the place of --ring-out"),
        (format == Format::Png && arguments.tutorial.speed != 1.0, "--speed does little to a single picture"),
    ];
    cases.into_iter().filter(|case| case.0).map(|case| case.1)
}

fn look(arguments: &args::Render) -> Look {
    let (camera, look, usual) = (&arguments.filming, &arguments.look, Look::default());
    Look {
        view: camera.view.unwrap_or(if arguments.stage.moves_body() { View::Pianist } else { usual.view }),
        orbit: Orbit {
            yaw_degrees: camera.turn as f32,
            pitch_degrees: camera.tilt as f32,
            zoom: camera.zoom as f32,
            distance_mm: camera.distance.map(|mm| mm as f32),
        },
        keyboard: camera.keys,
        skin: look.skin,
        background: match look.background {
            Some(Backdrop::Plain(background)) => background,
            None if arguments.sequence => Background::Transparent,
            _ => usual.background,
        },
        shown: look.show,
        palette: look.colours,
        see_through: look.see_through,
        finger_numbers: !look.no_numbers,
        note_names: look.note_names,
        falling_notes: look.falling_notes,
        fall_time_s: look.fall_time.map_or(usual.fall_time_s, |time_s| time_s as f32),
        hints: !look.no_hints,
        finger_tint: !look.no_finger_tint,
        key_tint: !look.no_key_tint,
        middle_c: !look.no_middle_c,
        pedal_sign: !look.no_pedal_sign,
        quality: look.quality,
        ..usual
    }
}
