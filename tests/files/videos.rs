//! Tutorials and overlays: what a video plays, how loud it is, and what lies behind the hands.

use std::path::Path;
use std::process::Command;

use handoscope::internals::export::{
    Export, ExportSource, Format, Mode, MotionOptions, Passage, Picture, VideoOptions, export, preview, warnings,
};
use handoscope::internals::fingering::Fingerer;
use handoscope::internals::piano::{Hand, Note, Piece, Place};
use handoscope::internals::render::{Background, Look, Quality, Shown};
use handoscope::internals::system::progress::Progress;
use tempfile::tempdir;

/// Four bars of 4/4 at 120: the right hand's A5 on each beat, over the left's A2 on each bar.
fn source(velocity: impl Fn(f64) -> u8) -> ExportSource {
    let note = |onset_s: f64, length_s: f64, pitch: u8, hand: Hand| Note {
        hand: Some(hand),
        velocity: velocity(onset_s),
        ..Note::new(onset_s, onset_s + length_s, pitch)
    };
    let right = (0..16).map(|beat| note(0.5 * f64::from(beat), 0.45, 81, Hand::Right));
    let left = (0..4).map(|bar| note(2.0 * f64::from(bar), 1.9, 45, Hand::Left));
    ExportSource::new(&Piece::from_notes(right.chain(left).collect()), Fingerer::default(), Mode::WholePiece)
}

fn small() -> VideoOptions {
    let look = Look { quality: Quality::Fast, ..Look::default() };
    VideoOptions {
        fps: 2.0,
        picture: Picture { size: [96, 64], look, ..Picture::default() },
        ..VideoOptions::default()
    }
}

fn between(from_s: f64, to_s: f64) -> Passage {
    Passage { from_s: Some(from_s), to_s: Some(to_s), ..Passage::default() }
}

/// What ffmpeg writes to stdout, and to stderr.
fn ffmpeg(before: &str, path: &Path, after: &str) -> (Vec<u8>, String) {
    let mut command = Command::new("ffmpeg");
    let output = command.args(before.split_whitespace()).arg("-i").arg(path).args(after.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    (output.stdout, String::from_utf8_lossy(&output.stderr).into())
}

/// The sound of a video at 8 kHz, and what ffmpeg's meter says of it.
fn sound(source: &ExportSource, options: &VideoOptions) -> (Vec<f64>, String) {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.mp4");
    export(source, &path, Format::Mp4, &Export::Video(options.clone()), &[], &Progress::default()).unwrap();
    let (bytes, _) = ffmpeg("", &path, "-ac 1 -ar 8000 -f f64le -");
    let (_, report) = ffmpeg("", &path, "-af ebur128=peak=true -f null -");
    (bytes.as_chunks().0.iter().map(|&sample| f64::from_le_bytes(sample)).collect(), report)
}

/// The amplitude of one frequency over a quarter of a second.
fn level(samples: &[f64], from_s: f64, hz: f64) -> f64 {
    let window = samples[(8000.0 * from_s) as usize..][..2000].iter().zip(0..);
    let part = |wave: fn(f64) -> f64| -> f64 {
        window.clone().map(|(sample, at)| sample * wave(std::f64::consts::TAU * hz * f64::from(at) / 8000.0)).sum()
    };
    part(f64::sin).hypot(part(f64::cos)) / 1000.0
}

#[test]
fn soft_and_loud_pieces_come_out_equally_loud_and_keep_their_dynamics() {
    for usual in [25, 80] {
        let (samples, report) =
            sound(&source(|onset_s| if onset_s < 4.0 { usual } else { usual + usual / 2 }), &small());
        let figure = |name: &str| -> f64 {
            report.rsplit(name).next().unwrap().split_whitespace().next().unwrap().parse().unwrap()
        };
        assert!((figure(" I:") + 14.0).abs() < 1.0 && figure("Peak:") < -1.0, "{} {}", figure(" I:"), figure("Peak:"));
        assert!(level(&samples, 6.1, 880.0) > 1.5 * level(&samples, 2.1, 880.0));
    }
}

#[test]
fn an_audience_claps_for_both_walks_and_is_quiet_before_the_first_note() {
    let mut options = VideoOptions { fps: 1.0, ..small() };
    let stage = &mut options.picture.stage;
    (stage.walks_on, stage.walks_off, stage.has_short_walk, stage.has_short_bow) = (true, true, true, true);
    let levels = |options: &VideoOptions| {
        let (samples, _) = sound(&source(|_| 70), options);
        let seconds: Vec<f64> =
            samples.chunks(8000).map(|it| it.iter().map(|x| x.abs()).sum::<f64>() / 8000.0).collect();
        let last_quiet =
            seconds.len() - 1 - seconds.iter().rev().skip(9).position(|&level| level < 1e-3).map_or(0, |it| it + 9);
        [seconds[2], seconds[seconds.len() - 4], last_quiet as f64]
    };
    let silent = levels(&options);
    options.picture.stage.has_applause = true;
    let [on, off, last_quiet] = levels(&options);
    assert!(silent[0] < 1e-4 && silent[1] < 1e-3 && on > 0.01 && off > 0.01, "{silent:?} {on} {off}");
    assert_eq!(last_quiet, silent[2]);
}

#[test]
fn an_excerpt_of_one_hand_is_counted_in_at_half_speed_and_at_pitch() {
    let source = source(|_| 70);
    let span_s = source.bars_s(&["2", "2"].map(|bar| Place::parse(bar).unwrap())).unwrap();
    assert_eq!(span_s, 2.0..4.0);
    let mut excerpt = VideoOptions { passage: between(2.0, 4.0), is_excerpt: true, ..small() };
    excerpt.picture.speed = 0.5;
    let picture = Picture { only: Some(Hand::Right), ..excerpt.picture.clone() };
    let (samples, _) = sound(&source, &VideoOptions { picture, has_count_in: true, ..excerpt.clone() });
    // Four beats of a second each come after 0.4 s, then the bar's four, and then the ring-out.
    assert!((9.4..9.6).contains(&(samples.len() as f64 / 8000.0)), "{}", samples.len());
    for beat in [0.0, 1.0, 2.0, 3.0] {
        let click = level(&samples, 0.38 + beat, if beat == 0.0 { 2100.0 } else { 1400.0 });
        assert!(click > 0.005 && level(&samples, 0.7 + beat, 880.0) < 1e-3, "{click}");
        assert!(level(&samples, 4.4 + beat, 880.0) > 0.05 && level(&samples, 4.4 + beat, 110.0) < 0.005);
    }
    let (both, _) = sound(&source, &excerpt);
    assert!(level(&both, 1.0, 110.0) > 0.03);
    assert!([0.5, 5.7].iter().all(|&time_s| level(&both, time_s, 880.0) < 0.003));
    let refusal = source.bars_s(&["3", "9"].map(|bar| Place::parse(bar).unwrap())).unwrap_err();
    assert_eq!(refusal.cause(), "it has no bar 9; its last is bar 4");
}

#[test]
fn webm_and_prores_keep_alpha_and_an_mp4_says_that_it_cannot() {
    let folder = tempdir().unwrap();
    let source = source(|_| 70);
    let look = Look { background: Background::Transparent, shown: Shown::Hands, ..small().picture.look };
    let options = Export::Video(VideoOptions {
        picture: Picture { look, ..small().picture },
        passage: between(1.0, 2.0),
        ..small()
    });
    for (format, decoder) in [(Format::WebM, "-c:v libvpx-vp9"), (Format::ProRes, "")] {
        let path = folder.path().join("a").with_extension(format.extensions()[0]);
        export(&source, &path, format, &options, &[], &Progress::default()).unwrap();
        let (rgba, report) = ffmpeg(decoder, &path, "-frames:v 1 -pix_fmt rgba -f rawvideo -");
        let solid = rgba.chunks(4).filter(|pixel| pixel[3] > 200).count();
        assert!((50..96 * 64 / 3).contains(&solid) && report.contains("Audio:"), "{format:?}: {solid}");
        assert_eq!(warnings(&source, format, &options), [""; 0]);
    }
    assert!(warnings(&source, Format::Mp4, &options)[0].contains("cannot be transparent"));
    let motion = Export::Motion(MotionOptions { passage: between(0.0, 90.0), ..MotionOptions::default() });
    assert!(warnings(&source, Format::Bvh, &motion)[0].contains("past the end"));
}

#[test]
fn a_backdrop_lies_behind_the_hands_and_a_video_fades_in_under_its_title() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("wall.png");
    image::RgbImage::from_pixel(30, 90, [200, 0, 100].into()).save(&path).unwrap();
    let picture = Picture { backdrop: Some(path.clone()), size: [320, 180], ..small().picture };
    let video = Export::Video(VideoOptions { picture, fade_s: 1.0, title: "Hill".into(), ..small() });
    let at =
        |share: f64| preview(&source(|_| 70), Format::Mp4, &video, share, &Progress::default()).map(|image| image.rgba);
    let [first, titled, playing] = [0.0, 0.15, 0.6].map(|share| at(share).unwrap());
    assert!(first.chunks(4).all(|pixel| pixel == [0, 0, 0, 255]));
    let whites = |rgba: &[u8]| rgba[..4 * 320 * 50].chunks(4).filter(|pixel| pixel[1] > 150).count();
    assert!(whites(&titled) > 20 && titled[0] < 100);
    assert!([0, 320 * 180 - 1].iter().any(|at| playing[4 * at..][..4] == [200, 0, 100, 255]));
    let mut jpeg = std::io::Cursor::new(Vec::new());
    let stripes = image::RgbImage::from_fn(90, 90, |x, y| [(x * y) as u8; 3].into());
    stripes.write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    for whole in [std::fs::read(&path).unwrap(), jpeg.into_inner()] {
        std::fs::write(&path, &whole).unwrap();
        assert!(at(0.5).is_ok());
        std::fs::write(&path, &whole[..whole.len() / 2]).unwrap();
        let error = at(0.5).unwrap_err();
        assert!(error.path() == Some(&path) && error.cause().contains("cut short"), "{error}");
    }
    std::fs::write(&path, "no picture").unwrap();
    assert!(at(0.5).unwrap_err().to_string().contains("wall.png: it is not a PNG or JPEG"));
}
