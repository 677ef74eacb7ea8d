//! MP4 through the user's ffmpeg, which is fed raw frames through a pipe.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::frame_range::FrameRange;
use super::options::{ExportOptions, Recording, Soundtrack};
use crate::error::Error;
use crate::render::{Background, Look};
use crate::sound::{Font, write_wav};
use crate::system::program::{self, RunningProgram};
use crate::system::progress::Progress;

/// H.264 encoders, best first. Builds of ffmpeg without x264 have one of the others.
const ENCODERS: [&str; 4] = ["libx264", "h264_videotoolbox", "h264_mf", "libopenh264"];
/// For encoders that have no measure of quality. It is generous for a picture that mostly stands still.
const BITS_PER_PIXEL: f64 = 0.15;
/// Players assume HD colours, and ffmpeg by default converts to those of SD. From 7.1 it takes the file's tags
/// from the frames, and before that from the options.
const COLOURS: &str = "-vf scale=out_color_matrix=bt709:out_range=tv,setparams=color_primaries=bt709:color_trc=bt709 \
                       -pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 -color_trc bt709";
/// The most channels that ffmpeg's AAC encoder takes.
const MAX_CHANNELS: usize = 16;
const MISSING: &str = "MP4 needs ffmpeg, which was not found. Install it (Windows: winget install ffmpeg; macOS: brew \
                       install ffmpeg; Linux: the ffmpeg package), or set HANDOSCOPE_FFMPEG to where it is. GIF and \
                       PNG work without it";

/// An ffmpeg that is known to run and to write H.264.
pub struct Ffmpeg {
    path: PathBuf,
    encoder: &'static str,
}

impl Ffmpeg {
    /// Finds the user's ffmpeg. The error says how to get one.
    pub fn find() -> Result<Self, Error> {
        let path = program::find("HANDOSCOPE_FFMPEG", &["ffmpeg"]).ok_or_else(|| Error::of_program(MISSING))?;
        let unusable = |cause: String| Error::of_program(format!("{} {cause}", path.display()));
        let listing = program::command(&path).arg("-encoders").stdout(Stdio::piped()).output();
        let listing = listing.map_err(|error| unusable(format!("did not start: {error}")))?.stdout;
        let listing = String::from_utf8_lossy(&listing);
        let encoder = ENCODERS.into_iter().find(|&name| listing.split_whitespace().any(|word| word == name));
        let encoder = encoder.ok_or_else(|| unusable("has no H.264 encoder; install an ffmpeg with libx264".into()))?;
        Ok(Self { path, encoder })
    }

    fn command(&self) -> Command {
        let mut command = program::command(&self.path);
        command.args(["-nostdin", "-loglevel", "error"]);
        command
    }

    fn check_audio(&self, audio: &Recording, progress: &Progress) -> Result<(), Error> {
        let unreadable = |cause: String| Error::invalid_at(format!("the sound {}", audio.path.display()), cause);
        std::fs::metadata(&audio.path).map_err(|error| unreadable(error.to_string()))?;
        let mut command = self.command();
        command.arg("-i").arg(as_file(&audio.path)).args("-map 0:a:0 -t 0.1 -f null -".split(' '));
        let mut ffmpeg = RunningProgram::start(&mut command)?;
        let is_sound = ffmpeg.wait(|| progress.check())?.success();
        if is_sound {
            Ok(())
        } else {
            Err(unreadable(format!("ffmpeg finds no sound in it ({})", ffmpeg.error_output())))
        }
    }

    pub(super) fn write(
        &self,
        path: &Path,
        range: FrameRange,
        options: &ExportOptions,
        progress: &Progress,
    ) -> Result<(), Error> {
        if options.size.iter().any(|side| side % 2 == 1) {
            return Err(Error::bad_options("the width and height of an MP4 must be even"));
        }
        let wav = tempfile::NamedTempFile::new()?.into_temp_path();
        let audio = match &options.soundtrack {
            Soundtrack::Piano(font) => {
                let font = font.as_deref().map(Font::open).transpose()?;
                let span_s = range.start_s..range.start_s + range.duration_s();
                write_wav(&wav, &range.source.piece, span_s, font.as_ref(), || progress.check())?;
                Some(Recording { path: wav.to_path_buf(), offset_s: range.start_s })
            }
            Soundtrack::Recording(audio) => self.check_audio(audio, progress).map(|()| Some(audio.clone()))?,
            Soundtrack::Silence => None,
        };
        let mut ffmpeg = RunningProgram::start(&mut self.encoding(path, &range, options.size, audio))?;
        let background =
            Some(options.look.background).filter(|&own| own != Background::Transparent).unwrap_or_default();
        let mut is_pipe_broken = false;
        let drawn =
            range.draw(&ExportOptions { look: Look { background, ..options.look }, ..options.clone() }, |_, image| {
                let sent = ffmpeg.child.stdin.as_mut().map_or(Ok(()), |input| input.write_all(&image.rgba));
                is_pipe_broken = sent.is_err();
                Ok(sent?)
            });
        // If ffmpeg stopped listening, its error output says more than the broken pipe does.
        if !is_pipe_broken {
            drawn?;
        }
        let status = ffmpeg.wait(|| progress.check())?;
        if status.success() && !is_pipe_broken {
            Ok(())
        } else {
            Err(Error::of_program(format!("ffmpeg failed ({status}): {}", ffmpeg.error_output())))
        }
    }

    fn encoding(
        &self,
        path: &Path,
        range: &FrameRange,
        [width, height]: [u32; 2],
        audio: Option<Recording>,
    ) -> Command {
        let fps = range.fps;
        let mut command = self.command();
        command.args(
            format!("-f rawvideo -pix_fmt rgba -video_size {width}x{height} -framerate {fps} -i pipe:0").split(' '),
        );
        if let Some(audio) = audio {
            // The sound is cut or padded with silence, at both ends, to the picture's length.
            let late_s = audio.offset_s - range.start_s;
            let cut_s = (0.0 - late_s).max(0.0);
            // ffmpeg 4.2 needs a delay for each channel. All versions ignore those that are left over.
            let delays_ms = vec![format!("{:.3}", 1000.0 * late_s.max(0.0)); MAX_CHANNELS].join("|");
            let end_s = range.duration_s();
            let filter = format!(
                "atrim=start={cut_s:.6},asetpts=PTS-STARTPTS,adelay={delays_ms},asetpts=N/SR/TB,apad,atrim=end={end_s:.6}"
            );
            command.arg("-i").arg(as_file(&audio.path));
            command.args(format!("-map 0:v -map 1:a:0 -af {filter} -c:a aac -b:a 192k -ar 48000").split(' '));
        }
        let bits_a_second = (BITS_PER_PIXEL * f64::from(width) * f64::from(height) * fps).ceil();
        let quality =
            if self.encoder == "libx264" { "-crf 18 -preset fast".into() } else { format!("-b:v {bits_a_second}") };
        let output =
            format!("-c:v {} {quality} {COLOURS} -map_metadata -1 -movflags +faststart -f mp4 -y", self.encoder);
        command.args(output.split(' ')).arg(as_file(path)).stdin(Stdio::piped());
        command
    }
}

/// A path that ffmpeg cannot take for an option or an address.
fn as_file(path: &Path) -> OsString {
    [OsString::from("file:"), path.into()].into_iter().collect()
}
