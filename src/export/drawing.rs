//! A clip's pictures. One thread solves the frames, two take turns to draw them, and the caller's finishes and encodes them.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use super::clip::Clip;
use super::director::Director;
use super::finishing::Finishing;
use super::format::Format;
use super::options::{Export, StillOptions};
use super::scout::Scout;
use super::source::ExportSource;
use super::staging::FrameRange;
use crate::engine::Frame;
use crate::error::Error;
use crate::piano::{ChordNames, Hands};
use crate::playback::Flow;
use crate::render::{Background, Camera, Image, Look, Offscreen, Scene, Shot};
use crate::system::progress::Progress;

/// A driver shades on all cores, but places the vertices on one. A second painter fills that gap, and pays from this length on.
const FRAMES_FOR_TWO: usize = 30;

/// Draws each frame of `range`, and hands it to `receive` with its index.
pub fn draw(
    clip: &Clip,
    range: FrameRange,
    mut receive: impl FnMut(usize, Image) -> Result<(), Error>,
) -> Result<(), Error> {
    with_images(clip, range, |images| images.enumerate().try_for_each(|(index, image)| receive(index, image?)))
}

/// Hands the frames of `range` to `receive`. The first are being drawn while it gets ready for them.
pub fn with_images<T>(
    clip: &Clip,
    range: FrameRange,
    receive: impl FnOnce(&mut dyn Iterator<Item = Result<Image, Error>>) -> Result<T, Error>,
) -> Result<T, Error> {
    let (picture, staging) = (&clip.options.picture, &clip.staging);
    let shows_bars = picture.look.falling_notes || picture.staff.is_some() || picture.chords != ChordNames::Off;
    let script = Arc::new(if shows_bars { clip.whole.script() } else { clip.whole.script_in_own_bars() });
    let mut finishing = Finishing::new(clip, &script)?;
    let size = finishing.scene_size;
    let has_own_ground = picture.backdrop.is_some() || picture.film.is_some();
    let background = if has_own_ground { Background::Transparent } else { picture.look.background };
    let look = Look { background, hints: picture.look.hints && clip.whole.is_foreseen(), ..picture.look };
    let (director, headroom) = (director(clip, look), finishing.headroom);
    let played = staging.source.piece.key_range();
    let scene_of = |frame: &Frame| {
        let flow = Flow {
            span_s: clip.played_s.clone(),
            hands: picture.only.map_or(Hands::Both, Hands::Only),
            is_alone: picture.only.is_some(),
            ..Flow::new(Arc::clone(&script), frame.time_s * picture.speed)
        };
        let is_afoot =
            frame.figure.body.is_some_and(|body| body.bearing.stance.is_some_and(|stance| stance.risen > 0.5));
        let mut scene =
            Scene::new(frame, director.look_at(frame.time_s, is_afoot), size).with_music(played, Some(&flow));
        scene.headroom = headroom.at(&scene, frame.time_s - staging.span_s.start);
        scene.keys.iter_mut().filter_map(|key| key.mark.as_mut()).for_each(|mark| mark.confidence = 1.0);
        Scene { cast: staging.cast.clone(), shows_figures: picture.film.is_none(), ..scene.framed_ahead(&flow) }
    };

    // A stage ends when the next one has stopped listening.
    let painters = if range.count < FRAMES_FOR_TWO { 1 } else { 2 };
    let (scene_senders, scenes): (Vec<_>, Vec<_>) = (0..painters).map(|_| sync_channel(1)).unzip();
    let (image_senders, images): (Vec<_>, Vec<_>) = (0..painters).map(|_| sync_channel(1)).unzip();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut scout = Scout::new(staging, range.start_s);
            let frames = staging.frames(range, clip.progress).map(|frame| frame.map(|frame| scout.lead(frame)));
            let scenes = frames.map(|frame| frame.map(|frame| (frame.time_s, scene_of(&frame))));
            scenes.zip(scene_senders.iter().cycle()).all(|(scene, sender)| sender.send(scene).is_ok())
        });
        for (scenes, sender) in scenes.into_iter().zip(image_senders) {
            scope.spawn(move || paint(scenes, &sender));
        }
        let images = { images };
        let drawn = images.iter().cycle().map_while(|images| images.recv().ok());
        receive(&mut drawn.map(|it| it.and_then(|(time_s, camera, image)| finishing.finish(image, &camera, time_s))))
    })
}

/// Draws each of `scenes`, which comes with its time.
fn paint(
    scenes: Receiver<Result<(f64, Scene), Error>>,
    images: &SyncSender<Result<(f64, Camera, Image), Error>>,
) -> bool {
    match Offscreen::new() {
        Ok(mut canvas) => scenes.into_iter().all(|scene| {
            let image = scene.and_then(|(time_s, scene)| Ok((time_s, Shot::of(&scene).camera, canvas.draw(&scene)?)));
            images.send(image).is_ok()
        }),
        Err(error) => images.send(Err(error)).is_ok(),
    }
}

fn director(clip: &Clip, look: Look) -> Director {
    let Clip { options, staging, .. } = clip;
    let (piece, speed) = (&staging.source.piece, options.picture.speed);
    let first_s = piece.notes.iter().map(|note| note.onset_s).fold(f64::INFINITY, f64::min);
    // A shot list is overruled only for a figure that leaves the bench.
    let gestures_s = staging.gestures_s().filter(|(_, leaves_bench)| *leaves_bench || options.cuts.is_empty());
    Director::new(options.direction, look, piece, || clip.whole.counted_bars(), speed, staging.span_s.clone())
        .with_cuts(&options.cuts, speed, first_s)
        .with_gestures(gestures_s.map(|(span_s, _)| span_s), staging.span_s.end)
}

/// The one picture of `clip` at `time_s` on its clock.
fn draw_one(clip: &Clip, time_s: f64) -> Result<Image, Error> {
    let mut drawn = Image { size: [0; 2], rgba: Vec::new() };
    draw(clip, FrameRange { start_s: time_s, count: 1, ..clip.range }, |_, image| {
        drawn = image;
        Ok(())
    })?;
    Ok(drawn)
}

pub fn still(source: &ExportSource, format: Format, still: &StillOptions, progress: &Progress) -> Result<Image, Error> {
    draw_one(&Clip::new(source, format, still.video(), progress)?, still.at_s / still.picture.speed)
}

/// The picture of a still, or the one that a video has at `share` of its length. It fails for any other job.
pub fn preview(
    source: &ExportSource,
    format: Format,
    export: &Export,
    share: f64,
    progress: &Progress,
) -> Result<Image, Error> {
    match export {
        Export::Still(options) => still(source, format, options, progress),
        Export::Video(video) => {
            let clip = Clip::new(source, format, video.clone(), progress)?;
            draw_one(&clip, clip.range.start_s + share * clip.range.duration_s())
        }
        Export::Score(_) | Export::Motion(_) => Err(Error::bad_options("only pictures have a preview")),
    }
}
