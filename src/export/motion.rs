//! A reel to a motion file.

use std::io::Write;

use super::reel::Reel;
use crate::files::{Fault, bvh, gltf};
use crate::render::SkinTone;

pub fn write_bvh(output: &mut dyn Write, reel: Reel) -> Result<(), Fault> {
    let mut frames = reel.frames();
    let Some(first) = frames.next().transpose()? else { return Ok(()) };
    let mut writer = bvh::Writer::begin(output, &first, reel.count, reel.fps)?;
    [Ok(first)].into_iter().chain(frames).try_for_each(|frame| Ok(writer.frame(output, &frame?)?))
}

pub fn write_gltf(output: &mut dyn Write, reel: Reel, skin: SkinTone, title: &str) -> Result<(), Fault> {
    let mut frames = reel.frames();
    let Some(first) = frames.next().transpose()? else { return Ok(()) };
    let mut writer = gltf::Writer::begin(&first, reel.count, reel.fps, skin)?;
    [Ok(first)].into_iter().chain(frames).try_for_each(|frame| writer.frame(&frame?))?;
    writer.finish(output, title)
}
