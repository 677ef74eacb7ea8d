//! A film or a picture, tracked frame by frame. The same file always gives the same result.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::ChildStdout;

use super::finder::{Finder, Found, Pace};
use super::mirror::Mirror;
use super::voice::Voice;
use super::{crop, ffmpeg};
use crate::body::{Face, Tracked};
use crate::error::Error;
use crate::rig::{Angles, Vec2};
use crate::system::program::RunningProgram;

/// A film with more frames a second is thinned to these.
const MAX_FPS: f64 = 60.0;
const SAMPLE_RATE: f64 = 16_000.0;

/// What one frame shows, and what is heard during it.
pub struct FilmFrame {
    pub found: Found,
    /// The head's pitch, yaw and roll.
    pub head: Option<Angles>,
    /// Its time counts from the film's first frame.
    pub tracked: Tracked,
    /// The mouth that its sound gives, if it has any.
    pub voice: Option<Face>,
    /// The picture's width and height.
    pub size: Vec2,
}

pub struct Film {
    path: PathBuf,
    fps: f64,
    frames_read: usize,
    /// It is `None` after the last frame or an error.
    pictures: Option<(RunningProgram, BufReader<ChildStdout>)>,
    /// It is empty for a silent film.
    sound: (RunningProgram, BufReader<ChildStdout>),
    finder: Finder,
    mirror: Mirror,
    voice: Voice,
}

impl Film {
    /// It fails if ffmpeg is missing, or finds no picture in the file.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::open_at(path, 0.0)
    }

    /// The same, without the frames before `start_s`.
    pub fn open_at(path: &Path, start_s: f64) -> Result<Self, Error> {
        let program = ffmpeg::find()?;
        let open = || {
            let input = ffmpeg::file_input(path)?;
            let command = |start_s: f64| {
                let mut command = ffmpeg::command(&program);
                command.args(["-ss", &format!("{start_s:.6}")].into_iter().filter(|_| start_s > 0.0)).args(&input);
                command
            };
            let first =
                ["-map", "0:v:0", "-frames:v", "1", "-s", "2x2", "-pix_fmt", "gray", "-f", "yuv4mpegpipe", "pipe:1"];
            let fps = frame_rate(ffmpeg::start(command(0.0).args(first))?)?.min(MAX_FPS);
            let frames_read = (start_s * fps) as usize;
            let command = || command(frames_read as f64 / fps);
            // Silence fills any gap before the sound begins, so that it keeps in step.
            let resample = format!("aresample={SAMPLE_RATE}:async=1:first_pts=0");
            let sound = ["-map", "0:a:0", "-af", &resample, "-ac", "1", "-f", "f32le", "pipe:1"];
            Ok(Self {
                path: path.to_owned(),
                fps,
                frames_read,
                pictures: Some(ffmpeg::start_frames(command().args(["-xerror", "-r", &fps.to_string()]))?),
                sound: ffmpeg::start(command().args(sound))?,
                finder: Finder::new(Pace::EachFrame),
                mirror: Mirror::default(),
                voice: Voice::new(SAMPLE_RATE as f32),
            })
        };
        open().map_err(|error: Error| error.in_file(path))
    }

    /// The time of the frame that comes next.
    pub fn time_s(&self) -> f64 {
        self.frames_read as f64 / self.fps
    }

    fn read(&mut self) -> Result<Option<FilmFrame>, Error> {
        let time_s = self.time_s();
        let Some((mut program, mut output)) = self.pictures.take() else { return Ok(None) };
        let Some(picture) = ffmpeg::next_frame(&mut output)? else {
            if program.wait(|| Ok(()))?.success() {
                return Ok(None);
            }
            let cause = format!("it is damaged or cut short; ffmpeg says: {}", program.error_output());
            return Err(Error::invalid_at(format!("near {time_s:.1} s"), cause));
        };
        self.frames_read += 1;
        let found = self.finder.find(&picture, time_s)?;
        let tracked = self.mirror.read(&picture, &found, time_s);
        let [from, to] = [time_s, self.time_s()].map(|time_s| (time_s * SAMPLE_RATE) as u64);
        let mut bytes = Vec::new();
        (&mut self.sound.1).take(size_of::<f32>() as u64 * (to - from)).read_to_end(&mut bytes)?;
        self.voice.hear(bytes.as_chunks().0.iter().map(|&sample| f32::from_le_bytes(sample)));
        let voice = (!bytes.is_empty()).then(|| self.voice.mouth());
        self.pictures = Some((program, output));
        Ok(Some(FilmFrame { found, head: self.mirror.head_angles(time_s), tracked, voice, size: crop::size(&picture) }))
    }
}

impl Iterator for Film {
    type Item = Result<FilmFrame, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().map_err(|error| error.in_file(&self.path)).transpose()
    }
}

/// The rate in the header of a YUV4MPEG stream, which has a word such as `F30000:1001`.
fn frame_rate((mut program, output): (RunningProgram, BufReader<ChildStdout>)) -> Result<f64, Error> {
    let header = output.split(b'\n').next().transpose()?.unwrap_or_default();
    let ratio = |word: &str| {
        let (frames, seconds) = word.strip_prefix('F')?.split_once(':')?;
        Some(frames.parse::<f64>().ok()? / seconds.parse::<f64>().ok()?).filter(|fps| fps.is_normal())
    };
    String::from_utf8_lossy(&header).split(' ').find_map(ratio).ok_or_else(|| {
        let _ = program.wait(|| Ok(()));
        match program.error_output() {
            said if said.contains("matches no streams") || said.is_empty() => Error::invalid("it has no picture"),
            said => Error::invalid(format!("it is no film or picture that can be read; ffmpeg says: {said}")),
        }
    })
}
