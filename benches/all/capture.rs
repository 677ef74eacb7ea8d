//! Tracking a camera, and hearing a voice.
//!
//! It tracks the film that `FILM` names, or else one of the built-in pianist, in 640 by 480 pixels at 30 frames a second.

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use handoscope::internals::capture::{Finder, Mirror, Pace, Voice};
use image::RgbImage;

use crate::film;

const FPS: f64 = 30.0;
const FRAMES: usize = 300;

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let path = std::env::var_os("FILM").map_or_else(|| film::turning_head(folder.path(), "640x480", 30), PathBuf::from);
    let raw =
        "-vf fps=30,scale=640:480:force_original_aspect_ratio=decrease,pad=640:480:-1:-1 -pix_fmt rgb24 -f rawvideo -";
    let mut decode = Command::new("ffmpeg");
    let decoded =
        decode.arg("-i").arg(path).args(["-frames:v", &FRAMES.to_string()]).args(raw.split(' ')).output().unwrap();
    let picture = |bytes: &[u8]| RgbImage::from_raw(640, 480, bytes.to_vec()).unwrap();
    let player: Vec<RgbImage> = decoded.stdout.chunks(640 * 480 * 3).map(picture).collect();
    let wall = [RgbImage::from_pixel(640, 480, [128; 3].into())];
    for (name, pictures, pace) in [
        ("a face", &player[..], Pace::Never),
        ("a face and a body", &player, Pace::Live),
        ("the same, with the body in each frame", &player, Pace::EachFrame),
        ("nobody in view", &wall, Pace::Live),
    ] {
        let (mut finder, mut mirror, mut found) = (Finder::new(pace), Mirror::default(), [0; 2]);
        let began = Instant::now();
        for (index, picture) in pictures.iter().chain(pictures.iter().rev()).cycle().take(FRAMES).enumerate() {
            let time_s = index as f64 / FPS;
            let seen = finder.find(picture, time_s).unwrap();
            std::hint::black_box(mirror.read(picture, &seen, time_s));
            found = [found[0] + usize::from(seen.face.is_some()), found[1] + usize::from(seen.pose.is_some())];
        }
        let frame_s = began.elapsed().as_secs_f64() / FRAMES as f64;
        let (frame_ms, percent) = (1e3 * frame_s, 100.0 * frame_s * FPS);
        println!(
            "{name}: {frame_ms:.1} ms a frame, {percent:.0}% of a core; faces and bodies in {FRAMES} frames: {found:?}"
        );
    }
    let (mut voice, began) = (Voice::new(48_000.0), Instant::now());
    voice.hear((0..480_000_u32).map(|index| (index % 320) as f32 / 640.0));
    std::hint::black_box(voice.mouth());
    println!("a voice at 48 kHz: {:.2}% of a core", 10.0 * began.elapsed().as_secs_f64());
}
