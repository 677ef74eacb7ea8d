//! A clip's pictures. One thread solves the frames, one draws them, and the caller's finishes and encodes them.

use std::sync::Arc;
use std::sync::mpsc::sync_channel;

use super::clip::Clip;
use super::director::Director;
use super::finishing::Finishing;
use super::frame_range::FrameRange;
use super::options::ExportOptions;
use super::source::ExportSource;
use crate::engine::Frame;
use crate::error::Error;
use crate::piano::Hands;
use crate::playback::Flow;
use crate::render::{Background, Image, Look, Offscreen, Scene};
use crate::system::progress::Progress;

/// Draws each frame of `range`, and hands it to `take` with its index.
pub fn draw(
    clip: &Clip,
    range: FrameRange,
    mut take: impl FnMut(usize, Image) -> Result<(), Error>,
) -> Result<(), Error> {
    let options = &clip.options;
    let script = Arc::new(clip.whole.script());
    let mut finishing = Finishing::new(clip, &script, range.whole_s.clone())?;
    let size = finishing.scene_size;
    let background = if options.backdrop.is_some() { Background::Transparent } else { options.look.background };
    let look = Look { background, hints: options.look.hints && clip.whole.is_foreseen(), ..options.look };
    let (notes, bars) = (&clip.played.piece.notes, clip.whole.counted_bars());
    let director = Director::new(options.direction, look, notes, &bars, options.speed, range.whole_s.clone());
    let (played, cast) = (clip.played.piece.key_range(), range.staging.cast.clone());
    let scene_of = |frame: &Frame| {
        let flow = Flow {
            span_s: clip.span_s.clone(),
            hands: options.only.map_or(Hands::Both, Hands::Only),
            is_alone: true,
            ..Flow::new(Arc::clone(&script), frame.time_s * options.speed)
        };
        let mut scene = Scene::new(frame, director.look_at(frame.time_s), size).with_music(played, Some(&flow));
        scene.keys.iter_mut().filter_map(|key| key.mark.as_mut()).for_each(|mark| mark.confidence = 1.0);
        Scene { cast: cast.clone(), ..scene.framed_ahead(&flow) }
    };

    // A stage ends when the next one has stopped listening.
    let (scene_sender, scenes) = sync_channel::<Result<(f64, Scene), Error>>(2);
    let (image_sender, images) = sync_channel::<Result<(f64, Image), Error>>(2);
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut solved = range.frames().map(|frame| frame.map(|frame| (frame.time_s, scene_of(&frame))));
            solved.all(|scene| scene_sender.send(scene).is_ok())
        });
        scope.spawn(move || match Offscreen::new() {
            Ok(mut canvas) => scenes.into_iter().all(|scene| {
                image_sender.send(scene.and_then(|(time_s, scene)| Ok((time_s, canvas.draw(&scene)?)))).is_ok()
            }),
            Err(error) => image_sender.send(Err(error)).is_ok(),
        });
        images.into_iter().enumerate().try_for_each(|(index, image)| {
            image.and_then(|(time_s, image)| take(index, finishing.finish(image, time_s)))
        })
    })
}

/// The one picture of `clip` at `time_s` on its clock.
pub fn still(clip: &Clip, range: FrameRange, time_s: f64) -> Result<Image, Error> {
    let mut still = Image { size: [0; 2], rgba: Vec::new() };
    draw(clip, range.only_at(time_s), |_, image| {
        still = image;
        Ok(())
    })?;
    Ok(still)
}

/// The picture that an export with `options` has at `share` of its length, or without a share at its moment.
pub fn preview(
    source: &ExportSource,
    options: &ExportOptions,
    share: Option<f64>,
    progress: &Progress,
) -> Result<Image, Error> {
    let clip = Clip::new(source, options);
    let range = FrameRange::of_pictures(&clip, progress)?;
    let time_s = share.map_or(clip.options.at_s, |share| range.start_s + share * range.duration_s());
    still(&clip, range, time_s)
}
