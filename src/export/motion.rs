//! A range of frames to a motion file.

use std::io::Write;
use std::iter::once;

use super::frame_range::FrameRange;
use crate::animation::bvh::BvhWriter;
use crate::animation::gltf::GltfWriter;
use crate::error::Error;
use crate::mesh::SkinTone;

/// Writes the figure's motion as BVH.
pub fn write_bvh(output: &mut dyn Write, range: FrameRange) -> Result<(), Error> {
    let mut frames = range.clone().frames();
    let Some(first) = frames.next().transpose()? else { return Ok(()) };
    let mut writer = BvhWriter::begin(output, first.figures(), range.count, range.fps)?;
    for frame in once(Ok(first)).chain(frames) {
        writer.frame(output, frame?.figures())?;
    }
    Ok(())
}

/// Writes the figure and the piano as binary glTF, with an animation named `title`.
pub fn write_gltf(output: &mut dyn Write, range: FrameRange, skin: SkinTone, title: &str) -> Result<(), Error> {
    let mut frames = range.clone().frames();
    let Some(first) = frames.next().transpose()? else { return Ok(()) };
    let mut writer = GltfWriter::begin(&first, &range.staging.cast, range.count, range.fps, skin)?;
    for frame in once(Ok(first)).chain(frames) {
        writer.frame(&frame?)?;
    }
    writer.finish(output, title)
}
