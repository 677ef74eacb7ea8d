//! Video through the user's ffmpeg, which is fed raw frames through a pipe.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use yuv::{YuvChromaSubsampling, YuvPlanarImageMut, YuvRange, YuvStandardMatrix};

use super::clip::Clip;
use super::container;
use super::drawing::with_images;
use super::format::Format;
use super::options::Soundtrack;
use crate::error::Error;
use crate::render::{Background, Image, Look, Quality};
use crate::sound::{Additions, Font, write_wav};
use crate::system::atomic::check_room;
use crate::system::cut_short;
use crate::system::program::{self, RunningProgram};
use crate::system::progress::Progress;

/// The most channels that ffmpeg's AAC encoder takes.
const MAX_CHANNELS: usize = 16;
/// For encoders that have no measure of quality. It is generous for a picture that mostly stands still.
const BITS_PER_PIXEL: f64 = 0.15;
/// Players assume HD colours, and ffmpeg by default converts to those of SD. From 7.1 it takes the file's tags
/// from the frames, and before that from the options.
const COLOURS: &str = "-vf scale=in_color_matrix=bt709:out_color_matrix=bt709:out_range=tv,setparams=color_primaries=bt709:color_trc=bt709 \
                       -colorspace bt709 -color_primaries bt709 -color_trc bt709";

/// An ffmpeg that is known to run and to write one kind of video.
pub struct Ffmpeg {
    path: PathBuf,
    format: Format,
    encoder: &'static str,
}

impl Ffmpeg {
    /// Finds the user's ffmpeg. The error says how to get one.
    pub fn find(format: Format) -> Result<Self, Error> {
        let path = program::ffmpeg("A video")
            .map_err(|error| Error::of_program(format!("{error}. GIF and PNG work without it")))?;
        let unusable = |cause: String| Error::of_program(format!("{} {cause}", path.display()));
        let listing = program::command(&path).arg("-encoders").stdout(Stdio::piped()).output();
        let listing = listing.map_err(|error| unusable(format!("did not start: {error}")).because(error))?.stdout;
        let listing = String::from_utf8_lossy(&listing);
        let (coding, encoders) = encoders(format);
        let encoder = encoders.iter().copied().find(|&name| listing.split_whitespace().any(|word| word == name));
        let encoder = encoder
            .ok_or_else(|| unusable(format!("has no {coding} encoder; install an ffmpeg with {}", encoders[0])))?;
        Ok(Self { path, format, encoder })
    }

    fn command(&self) -> Command {
        let mut command = program::command(&self.path);
        command.args(["-nostdin", "-loglevel", "error"]);
        command
    }

    /// Fails unless ffmpeg finds sound in the file at `path`, and all of it.
    fn check_sound(&self, path: &Path, progress: &Progress) -> Result<(), Error> {
        cut_short::check(path)?;
        let mut command = program::command(&self.path);
        command.args(["-nostdin", "-hide_banner", "-i"]).arg(as_file(path)).args("-map 0:a:0 -f null -".split(' '));
        let mut ffmpeg = RunningProgram::start(&mut command)?;
        let has_sound = ffmpeg.wait(|| progress.check())?.success();
        if !has_sound {
            Err(Error::invalid("ffmpeg finds no sound in it; it is damaged, or is no recording").in_file(path))
        } else if cut_short::ends_early(&ffmpeg.log()) {
            Err(cut_short::error(path))
        } else {
            Ok(())
        }
    }

    /// Writes `clip` to `path` in `format`.
    pub(super) fn write(path: &Path, format: Format, clip: &Clip) -> Result<(), Error> {
        with_images(clip, clip.range, |images| Self::find(format)?.encode(path, clip, images))
    }

    fn encode(
        &self,
        path: &Path,
        clip: &Clip,
        mut images: impl Iterator<Item = Result<Image, Error>>,
    ) -> Result<(), Error> {
        let Clip { range, progress, .. } = *clip;
        let wav = tempfile::NamedTempFile::new().map_err(|error| Error::from(error).in_temporary_folder())?;
        let wav = wav.into_temp_path();
        let sound = match &clip.options.soundtrack {
            Soundtrack::Piano(font) => {
                let font = font.as_deref().map(Font::open).transpose()?;
                let span_s = range.start_s..range.start_s + range.duration_s();
                let additions = Additions { clicks: &clip.count_in, applause_s: clip.staging.applause_s.clone() };
                write_wav(&wav, &clip.staging.source.piece, span_s, additions, font.as_ref(), || progress.check())
                    .map_err(Error::in_temporary_folder)?;
                Some(&*wav)
            }
            Soundtrack::AudioFile { path, .. } => self.check_sound(path, progress).map(|()| Some(path.as_path()))?,
            Soundtrack::Silence => None,
        };
        let mut ffmpeg = RunningProgram::start(&mut self.encoding(path, clip, sound))?;
        let mut is_pipe_broken = false;
        let [width, height] = clip.options.picture.size;
        let mut yuv =
            self.takes_yuv(clip).then(|| YuvPlanarImageMut::alloc(width, height, YuvChromaSubsampling::Yuv420));
        let drawn = images.try_for_each(|image| -> Result<(), Error> {
            let image = image?;
            let mut planes = vec![&image.rgba[..]];
            if let Some(yuv) = &mut yuv {
                let (range, matrix) = (YuvRange::Limited, YuvStandardMatrix::Bt709);
                yuv::rgba_to_yuv420(yuv, &image.rgba, 4 * width, range, matrix, Default::default())
                    .map_err(Error::of_encoder)?;
                planes = vec![yuv.y_plane.borrow(), yuv.u_plane.borrow(), yuv.v_plane.borrow()];
            }
            let sent = ffmpeg
                .child
                .stdin
                .iter_mut()
                .try_for_each(|input| planes.iter().try_for_each(|plane| input.write_all(plane)));
            is_pipe_broken = sent.is_err();
            Ok(sent?)
        });
        // If ffmpeg stopped listening, its error output says more than the broken pipe does.
        if !is_pipe_broken {
            drawn?;
        }
        let status = ffmpeg.wait(|| progress.check())?;
        let has_ended_well = status.success() && !is_pipe_broken;
        // A device or a pipe cannot be read back.
        let is_file = path.is_file();
        if has_ended_well && (!is_file || container::is_whole(path, self.format)?) {
            return Ok(());
        }
        if is_file {
            check_room(path)?;
        }
        let what = if has_ended_well { "left the video unfinished".into() } else { format!("failed ({status})") };
        Err(Error::of_program(format!("ffmpeg {what}: {}", ffmpeg.error_output())))
    }

    /// Whether the frames go to ffmpeg as it encodes them. They are then less than half as large, and it converts slowly.
    fn takes_yuv(&self, clip: &Clip) -> bool {
        self.format != Format::ProRes && clip.options.picture.look.background != Background::Transparent
    }

    fn encoding(&self, path: &Path, clip: &Clip, sound: Option<&Path>) -> Command {
        let (fps, [width, height]) = (clip.range.fps, clip.options.picture.size);
        let (mut command, pixels) = (self.command(), if self.takes_yuv(clip) { "yuv420p" } else { "rgba" });
        command.args(
            format!("-f rawvideo -pix_fmt {pixels} -video_size {width}x{height} -framerate {fps} -i pipe:0").split(' '),
        );
        if let Some(sound) = sound {
            let filter = sound_filter(clip);
            command.arg("-i").arg(as_file(sound));
            command.args(format!("-map 0:v -map 1:a:0 -af {filter} {}", sound_options(self.format)).split(' '));
        }
        let output = picture_options(
            self.format,
            self.encoder,
            f64::from(width) * f64::from(height) * fps,
            &clip.options.picture.look,
        );
        command.args(output.split(' ')).arg("-y").arg(as_file(path)).stdin(Stdio::piped());
        command
    }
}

/// The name of the picture's coding in `format`, and the encoders that write it, best first. Builds of ffmpeg without x264
/// have one of the others for H.264.
fn encoders(format: Format) -> (&'static str, &'static [&'static str]) {
    match format {
        Format::WebM => ("VP9", &["libvpx-vp9"]),
        Format::ProRes => ("ProRes", &["prores_ks"]),
        _ => ("H.264", &["libx264", "h264_videotoolbox", "h264_mf", "libopenh264"]),
    }
}

fn sound_options(format: Format) -> &'static str {
    match format {
        Format::WebM => "-c:a libopus -b:a 160k -ar 48000",
        Format::ProRes => "-c:a pcm_s24le -ar 48000",
        _ => "-c:a aac -aac_coder fast -b:a 192k -ar 48000",
    }
}

fn picture_options(format: Format, encoder: &str, pixels_a_second: f64, look: &Look) -> String {
    let own = match format {
        Format::WebM => {
            let pixels = if look.background == Background::Transparent { "yuva420p" } else { "yuv420p" };
            format!(
                "-crf 22 -b:v 0 -deadline good -cpu-used 5 -auto-alt-ref 0 -pix_fmt {pixels} -fflags +bitexact -f webm"
            )
        }
        Format::ProRes => "-profile:v 4444 -qscale:v 4 -alpha_bits 8 -vendor apl0 -pix_fmt yuva444p10le -f mov".into(),
        _ => {
            let bits_a_second = (BITS_PER_PIXEL * pixels_a_second).ceil();
            let quality = match (encoder, look.quality) {
                ("libx264", Quality::Fast) => "-crf 17 -preset ultrafast".into(),
                // So smooth a picture gains little from a closer search for motion.
                ("libx264", _) => "-crf 16 -preset veryfast -x264-params subme=1:me=dia:weightp=0:bframes=0".into(),
                _ => format!("-b:v {bits_a_second}"),
            };
            format!("{quality} -pix_fmt yuv420p -movflags +faststart -f mp4")
        }
    };
    format!("-c:v {encoder} {COLOURS} -map_metadata -1 {own}")
}

/// Cuts the sound, or pads it with silence, at both ends to the picture's length. The piano's is made for the clip. An
/// audio file has the whole piece in its own tempo, so it is first slowed down with the clip, and is silent around an excerpt.
fn sound_filter(clip: &Clip) -> String {
    /// An excerpt of an audio file begins and ends over these times.
    const EDGES_S: [f64; 2] = [0.03, 0.25];
    let (range, speed, fade_s) = (clip.range, clip.options.picture.speed, clip.options.fade_s);
    let (is_audio_file, offset_s) = match clip.options.soundtrack {
        Soundtrack::AudioFile { offset_s, .. } => (true, offset_s / speed),
        _ => (false, range.start_s),
    };
    // One `atempo` halves the tempo at most.
    let stages = if !is_audio_file || speed == 1.0 { 0 } else { 1 + usize::from(speed < 0.5) };
    // It also puts attacks early: by 37 ms at half speed and 108 ms at a quarter, as measured with decaying tones.
    let early_s = if stages == 0 { 0.0 } else { 0.015 * speed.powf(-1.4) };
    let late_s = offset_s + early_s - range.start_s;
    let cut_s = (0.0 - late_s).max(0.0);
    // ffmpeg 4.2 needs a delay for each channel. All versions ignore those that are left over.
    let delays_ms = vec![format!("{:.3}", 1000.0 * late_s.max(0.0)); MAX_CHANNELS].join("|");
    let end_s = range.duration_s();
    let mut filters = vec![format!("atempo={:.6}", speed.powf(1.0 / stages as f64)); stages];
    filters.push(format!(
        "atrim=start={cut_s:.6},asetpts=PTS-STARTPTS,adelay={delays_ms},asetpts=N/SR/TB,apad,atrim=end={end_s:.6}"
    ));
    let [first_s, last_s] = [clip.played_s.start, clip.played_s.end].map(|time_s| time_s / speed - range.start_s);
    let fades = [
        (is_audio_file && first_s > EDGES_S[0], "in", first_s - EDGES_S[0], EDGES_S[0]),
        (is_audio_file && last_s < end_s, "out", last_s - 0.8 * EDGES_S[1], EDGES_S[1]),
        (fade_s > 0.0, "in", 0.0, fade_s),
        (fade_s > 0.0, "out", end_s - fade_s, fade_s),
    ];
    for (_, kind, start_s, length_s) in fades.into_iter().filter(|fade| fade.0) {
        filters.push(format!("afade=t={kind}:st={:.6}:d={length_s:.6}", start_s.max(0.0)));
    }
    filters.join(",")
}

/// A path that ffmpeg cannot take for an option or an address.
fn as_file(path: &Path) -> OsString {
    [OsString::from("file:"), path.into()].into_iter().collect()
}
