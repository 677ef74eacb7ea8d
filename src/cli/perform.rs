//! `finger`, `animate` and `render`: from their flags to an [`Export`], which checks the values. What is refused or warned
//! of here is a flag that was given in vain, which the export cannot know.

use std::path::{Path, PathBuf};

use super::input::warn_of_conflicts;
use super::values::Backdrop;
use super::{args, console, picture_args};
use crate::character::Sex;
use crate::error::Error;
use crate::export::{
    self, Cut, Direction, Export, ExportSource, Format, Job, Mirroring, Mode, MotionOptions, Passage, Picture, Preset,
    ScoreOptions, Soundtrack, Stage, StillOptions, VideoOptions,
};
use crate::files::demo_piece;
use crate::files::musicxml::Heading;
use crate::fingering::Fingerer;
use crate::parallel;
use crate::piano::Place;
use crate::render::{Background, Look, Orbit, SkinTone, View};

pub fn finger(arguments: &args::Finger) -> Result<(), Error> {
    let args::Finger { input, synthesia, numbers, chords, title, composer, .. } = arguments;
    let Some(output) = &arguments.output else {
        let source = input.source()?;
        warn_of_conflicts(&input.path, source.conflicts(f64::NEG_INFINITY..f64::INFINITY, false));
        return Ok(console::print(|output| source.write_table(output, '\t'))?);
    };
    let has_heading = title.is_some() || composer.is_some();
    let [title, composer] = [title, composer].map(|text| text.clone().unwrap_or_default());
    let heading =
        Heading { title, composer, untitled: input.path.file_stem().unwrap_or_default().display().to_string() };
    let mut export = Export::Score(ScoreOptions {
        numbers: numbers.unwrap_or_default(),
        chords: chords.unwrap_or_default(),
        heading,
        has_finger_channels: *synthesia,
    });
    let format = export.format(output)?;
    let is_for_synthesia = matches!(format, Format::FingerChannels | Format::Synthesia);
    let refusals = [
        (*synthesia && !is_for_synthesia, "--synthesia is for a .mid file"),
        (numbers.is_some() && !format.has_numbers(), "--numbers is for a .musicxml, .mxl or .pdf file"),
        (chords.is_some() && !format.has_numbers(), "--chords is for a .musicxml, .mxl or .pdf file"),
        (has_heading && format != Format::Pdf, "--title and --composer are for a .pdf file"),
    ];
    refuse(output, &refusals)?;
    let source = input.source()?;
    if let Export::Score(score) = &mut export {
        score.numbers = numbers.or(source.numbers).unwrap_or_default();
    }
    write(input, &source, output, &export)
}

pub fn animate(arguments: &args::Animate) -> Result<(), Error> {
    let args::Animate { ref input, ref output, fps, rig, skin, t_pose, furniture, view, ref range, ref stage } =
        *arguments;
    let format = Format::of(output, &[Job::Motion])?;
    let (pianist, stage) = (stage.pianist, stage.read()?);
    let mut motion = MotionOptions { fps, rig, pianist, skin, stage, ..MotionOptions::default() };
    (motion.rests_in_t_pose, motion.has_furniture, motion.camera) = (t_pose, furniture, view);
    let lacks_body = motion.stage.moves_body() && !motion.has_body(format, input.avatar.is_some());
    let has_end = range.to.is_some() || range.bars.is_some();
    let refusals = [
        (motion.stage.has_applause, "--applause is for a video"),
        (t_pose && format != Format::Bvh, "--t-pose is for a .bvh file"),
        ((furniture || view.is_some()) && format != Format::Gltf, "--furniture and --view are for a .glb file"),
        (lacks_body, "--walk-on, --walk-off, --gesture and --mirror need --rig body"),
        (range.ring_out.is_some() && has_end, "--ring-out cannot be used with --to or --bars"),
    ];
    refuse(output, &refusals)?;
    let source = input.source()?;
    motion.passage = range.passage(&source, &input.path)?;
    if let Some(avatar) = &input.avatar
        && format == Format::Gltf
        && let Some(forbidden) = source.character.as_ref().and_then(|character| character.terms.forbidden)
    {
        let warning = format!("its terms forbid {forbidden}, and the file that is written holds a changed copy");
        console::warn(avatar, &warning);
    }
    let first_s = export::first_frame_s(&source, format, &motion);
    if first_s < 0.0 {
        console::note(output, &format!("the piece begins {} s after the first frame", -first_s));
    }
    write(input, &source, output, &Export::Motion(motion))
}

pub fn render(arguments: &args::Render) -> Result<(), Error> {
    let args::Render { input, output, at, sequence, range, tutorial, .. } = arguments;
    let format = Format::of(output, &Job::PICTURES)?;
    let (is_png, is_over_film) = (format == Format::Png, matches!(arguments.look.background, Some(Backdrop::Film)));
    let refusals = [
        (arguments.audio.is_some() && !format.has_sound(), "--audio is for an .mp4, .webm or .mov file"),
        (arguments.soundfont.is_some() && !format.has_sound(), "--soundfont is for an .mp4, .webm or .mov file"),
        (is_png && !sequence && at.is_none(), "a picture needs --at SECONDS, or --sequence for one of each frame"),
        (!is_png && *sequence, "--sequence is for a .png file"),
        (!is_png && at.is_some(), "--at is for a .png file; --from and --to choose a range"),
        (is_over_film && input.video.is_none(), "--background film needs --video"),
    ];
    refuse(output, &refusals)?;
    let usual = VideoOptions::default().with_preset(arguments.preset.unwrap_or(Preset::usual(format)));
    let stage = arguments.stage.read()?;
    let mut picture = Picture {
        size: arguments.size.unwrap_or(usual.picture.size),
        look: look(arguments, stage.moves_body()),
        backdrop: if let Some(Backdrop::Picture(path)) = &arguments.look.background {
            Some(path.clone())
        } else {
            None
        },
        film: None,
        staff: arguments.staff.then_some(arguments.numbers),
        chords: arguments.chords,
        only: tutorial.only,
        speed: tutorial.speed,
        stage,
    };
    idle_options(arguments, &picture.look, format).for_each(|warning| console::warn(output, warning));
    let (source, film) = input.source_and_film()?;
    picture.film = film.clone().filter(|_| is_over_film);
    if let Some(at_s) = *at {
        return write(input, &source, output, &Export::Still(StillOptions { picture, at_s }));
    }
    let title = tutorial.title.join("\n");
    // Bars are an excerpt. So is a range in seconds, if anything is to come before it or after it.
    let has_pause = arguments.lead_in.and(range.from).or(range.ring_out.and(range.to)).is_some();
    let video = VideoOptions {
        picture,
        fps: arguments.fps.unwrap_or(usual.fps),
        passage: range.passage(&source, &input.path)?,
        is_excerpt: range.bars.is_some() || has_pause || tutorial.count_in || !title.is_empty(),
        lead_in_s: arguments.lead_in.unwrap_or(usual.lead_in_s),
        has_count_in: tutorial.count_in,
        title,
        fade_s: tutorial.fade,
        direction: arguments.filming.camera,
        cuts: arguments.filming.cuts(&source, &input.path)?,
        soundtrack: match arguments.audio.clone() {
            Some(path) => {
                let of_film = (arguments.stage.mirror.as_ref() == Some(&path)).then_some(arguments.stage.mirror_offset);
                let of_film = of_film.or(film.filter(|film| film.path == path).map(|film| film.offset_s));
                Soundtrack::AudioFile { path, offset_s: arguments.audio_offset.or(of_film).unwrap_or(0.0) }
            }
            None if arguments.no_sound => Soundtrack::Silence,
            None => Soundtrack::Piano(arguments.soundfont.clone()),
        },
    };
    write(input, &source, output, &Export::Video(video))
}

pub fn demo(path: &Path) -> Result<(), Error> {
    let source = ExportSource::new(&demo_piece(), Fingerer::default(), Mode::WholePiece);
    let score = Export::Score(ScoreOptions::default());
    export::export(&source, path, score.format(path)?, &score, &[], &Default::default())
}

/// Fails with the first of the `refusals` that holds.
fn refuse(output: &Path, refusals: &[(bool, &str)]) -> Result<(), Error> {
    refusals
        .iter()
        .find(|refusal| refusal.0)
        .map_or(Ok(()), |(_, cause)| Err(Error::bad_options(cause).in_file(output)))
}

/// Prints the export's warnings, and writes it with a progress bar.
pub fn write(input: &args::Input, source: &ExportSource, path: &Path, export: &Export) -> Result<(), Error> {
    let (format, span_s) = (export.format(path)?, export.span_s());
    let source = &*source.until(span_s.end);
    export::warnings(source, format, export).iter().for_each(|warning| console::warn(path, warning));
    let inputs = [&input.path]
        .into_iter()
        .chain(&input.script)
        .chain(&input.player.model)
        .chain(&input.avatar)
        .chain(&input.video);
    let inputs: Vec<PathBuf> = inputs.cloned().collect();
    let conflicts =
        || if span_s.is_empty() { Vec::new() } else { source.conflicts(span_s.clone(), format.has_numbers()) };
    let write = || console::with_bar(|progress| export::export(source, path, format, export, &inputs, progress));
    // A video is long in the making, and so is warned of first. Anything else is checked meanwhile.
    if matches!(export, Export::Video(_)) {
        warn_of_conflicts(&input.path, conflicts());
        return write();
    }
    let (conflicts, written) = parallel::join(source.piece.notes.len(), conflicts, write);
    warn_of_conflicts(&input.path, conflicts);
    written
}

impl picture_args::Range {
    /// It fails if the piece, which was read from `path`, lacks one of the bars.
    fn passage(&self, source: &ExportSource, path: &Path) -> Result<Passage, Error> {
        let bars_s = self.bars.as_ref().map(|bars| source.bars_s(bars).map_err(|error| error.in_file(path)));
        let (from_s, to_s) = bars_s.transpose()?.map_or((self.from, self.to), |it| (Some(it.start), Some(it.end)));
        Ok(Passage { from_s, to_s, ring_out_s: self.ring_out.unwrap_or(Passage::default().ring_out_s) })
    }
}

impl picture_args::Camera {
    /// It fails if the piece, which was read from `path`, lacks one of the bars.
    fn cuts(&self, source: &ExportSource, path: &Path) -> Result<Vec<Cut>, Error> {
        let cut = |&(view, zoom, ref bar): &(View, f32, Place)| {
            let bar_s = source.bars_s(&[bar.clone(), bar.clone()]).map_err(|error| error.in_file(path))?;
            Ok(Cut { at_s: bar_s.start, view, zoom })
        };
        self.shots.iter().map(cut).collect()
    }
}

impl picture_args::Stage {
    /// It fails if a gesture's file cannot be read.
    fn read(&self) -> Result<Stage, Error> {
        let mirrored = |path| Mirroring { path, offset_s: self.mirror_offset, is_mirror_image: self.mirror_image };
        let mirroring = self.mirror.clone().map(mirrored);
        let mut stage = Stage {
            walks_on: self.walk_on,
            walks_off: self.walk_off,
            has_short_walk: self.short_walk,
            has_short_bow: self.short_bow,
            has_applause: self.applause,
            passion_percent: self.passion,
            mirroring,
            gestures: Vec::new(),
        };
        self.gesture.iter().try_for_each(|(name, time_s)| stage.add_gesture(name, *time_s))?;
        Ok(stage)
    }
}

/// A warning for each option that the others leave without effect.
fn idle_options(arguments: &args::Render, look: &Look, format: Format) -> impl Iterator<Item = &'static str> {
    let (camera, has_avatar) = (&arguments.filming, arguments.input.avatar.is_some());
    let is_placed = camera.view.is_some() || look.orbit != Orbit::default();
    let limited = look.orbit.limited(look.view);
    let cases = [
        (arguments.no_sound && !format.has_sound(), "--no-sound does nothing here, since this format has no sound"),
        (
            is_placed && camera.camera == Direction::Automatic,
            "--camera automatic chooses its own views, angles and zoom",
        ),
        (
            matches!(arguments.look.background, Some(Backdrop::Film))
                && (camera.view.is_some_and(|view| view != View::Above)
                    || camera.camera != Direction::Still
                    || !camera.shots.is_empty()),
            "--background film is always seen from above, by a still camera",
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
        (arguments.at.is_some() && arguments.tutorial.speed != 1.0, "--speed does little to a single picture"),
    ];
    cases.into_iter().filter(|case| case.0).map(|case| case.1)
}

fn look(arguments: &args::Render, moves_body: bool) -> Look {
    let (camera, look, usual) = (&arguments.filming, &arguments.look, Look::default());
    Look {
        view: camera.view.unwrap_or(if moves_body { View::Pianist } else { usual.view }),
        orbit: Orbit {
            yaw_degrees: camera.turn as f32,
            pitch_degrees: camera.tilt as f32,
            zoom: camera.zoom as f32,
            distance_mm: camera.distance.map(|mm| mm as f32),
        },
        keyboard: camera.keys,
        pianist: arguments.stage.pianist,
        skin: look.skin,
        background: match look.background {
            Some(Backdrop::Plain(background)) => background,
            None if arguments.sequence => Background::Transparent,
            _ => usual.background,
        },
        shown: look.show,
        palette: look.colours,
        see_through: look.see_through,
        finger_numbers: !(look.no_numbers || look.no_marks),
        note_names: look.note_names,
        falling_notes: look.falling_notes,
        glow: look.glow,
        fall_time_s: look.fall_time.map_or(usual.fall_time_s, |time_s| time_s as f32),
        hints: !(look.no_hints || look.no_marks),
        finger_tint: !(look.no_finger_tint || look.no_marks),
        key_tint: !(look.no_key_tint || look.no_marks),
        middle_c: !(look.no_middle_c || look.no_marks),
        pedal_sign: !(look.no_pedal_sign || look.no_marks),
        quality: look.quality,
        ..usual
    }
}
