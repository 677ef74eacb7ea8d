//! The user's ffmpeg as a source of frames. It is given a device or a file, and never an address.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};

use image::codecs::pnm::PnmDecoder;
use image::{ImageDecoder, ImageFormat, RgbImage};

use crate::error::Error;
use crate::system::program::{self, RunningProgram};

/// A larger picture shows the networks no more, and is shrunk to this.
const MAX_SIDE: u32 = 1280;

pub fn find() -> Result<PathBuf, Error> {
    program::ffmpeg("Tracking")
}

pub fn command(ffmpeg: &Path) -> Command {
    let mut command = program::command(ffmpeg);
    command.args(["-nostdin", "-loglevel", "error", "-protocol_whitelist", "file"]).stdout(Stdio::piped());
    command
}

/// The arguments that open the file at `path`. It fails unless that is a plain file that can be read.
pub fn file_input(path: &Path) -> Result<Vec<OsString>, Error> {
    if !std::fs::metadata(path)?.is_file() {
        return Err(Error::invalid("it is not a film or a picture"));
    }
    let mut name = OsString::from("file:");
    name.push(std::path::absolute(path)?);
    // In a picture's name, ffmpeg would take "%d" for the number of a frame.
    let is_pattern = path.to_string_lossy().contains('%')
        && ImageFormat::from_path(path).is_ok_and(|format| format != ImageFormat::Gif);
    let literally = ["-f", "image2", "-pattern_type", "none"].into_iter().filter(|_| is_pattern);
    Ok(literally.chain(["-i"]).map(OsString::from).chain([name]).collect())
}

/// Starts `command`, and returns it with its output.
pub fn start(command: &mut Command) -> Result<(RunningProgram, BufReader<ChildStdout>), Error> {
    let mut program = RunningProgram::start(command)?;
    let output = program.child.stdout.take().ok_or_else(|| Error::of_program("ffmpeg has no output"))?;
    Ok((program, BufReader::new(output)))
}

/// Starts `command`, which has its input, to write frames for [`next_frame`]. They get square pixels.
pub fn start_frames(command: &mut Command) -> Result<(RunningProgram, BufReader<ChildStdout>), Error> {
    let scale =
        format!("scale=iw*sar:ih,scale='min(iw,{MAX_SIDE})':'min(ih,{MAX_SIDE})':force_original_aspect_ratio=decrease");
    start(command.args([
        "-map",
        "0:v:0",
        "-vf",
        &scale,
        "-pix_fmt",
        "rgb24",
        "-c:v",
        "ppm",
        "-f",
        "image2pipe",
        "pipe:1",
    ]))
}

/// The next frame, or `None` at the end.
pub fn next_frame(output: &mut impl BufRead) -> Result<Option<RgbImage>, Error> {
    if output.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let rubbish = || Error::invalid("what came from it is no picture");
    let decoder = PnmDecoder::new(output).map_err(|error| rubbish().because(error))?;
    let (width, height) = decoder.dimensions();
    if ![width, height].iter().all(|side| (1..=MAX_SIDE).contains(side))
        || decoder.color_type() != image::ColorType::Rgb8
    {
        return Err(rubbish());
    }
    let mut picture = RgbImage::new(width, height);
    decoder.read_image(&mut picture).map_err(|error| rubbish().because(error))?;
    Ok(Some(picture))
}
