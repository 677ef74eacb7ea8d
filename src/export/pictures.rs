//! PNG files: one picture, or a numbered one for each frame.

use std::fs;
use std::io::Write;
use std::path::Path;

use super::clip::Clip;
use super::drawing::draw;
use crate::error::Error;
use crate::render::Image;
use crate::system::atomic::{DRAFT_PREFIX, fill, folder_of, sync};

pub fn write_png(output: &mut dyn Write, image: &Image, compression: png::Compression) -> Result<(), Error> {
    let mut encoder = png::Encoder::new(output, image.size[0], image.size[1]);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(compression);
    let mut writer = encoder.write_header().map_err(Error::of_encoder)?;
    writer.write_image_data(&image.rgba).and_then(|()| writer.finish()).map_err(Error::of_encoder)
}

/// For `hands.png`, writes `hands-00000.png` and so on, and makes their folder. They are
/// drawn into a temporary folder, and moved out once all are there.
pub fn write_sequence(path: &Path, clip: &Clip) -> Result<(), Error> {
    let new_folders: Vec<&Path> = path.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
    write_frames(path, clip).inspect_err(|_| new_folders.iter().for_each(|folder| _ = fs::remove_dir(folder)))
}

fn write_frames(path: &Path, clip: &Clip) -> Result<(), Error> {
    const MIN_DIGITS: usize = 5;
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let (folder, count) = (folder_of(path)?, clip.range.count);
    let digits = MIN_DIGITS.max((count - 1).to_string().len());
    let name = |index: usize| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{index:0digits$}.png"));
        name
    };
    // A video editor would take the rest of a longer, older sequence for part of this one.
    if folder.join(name(count)).exists() {
        return Err(Error::bad_options(
            "a longer sequence of this name is in the folder; remove it or choose another name",
        ));
    }
    let drafts = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(folder)?;
    draw(clip, clip.range, |index, image| {
        fill(&drafts.path().join(name(index)), |output| write_png(output, &image, png::Compression::Fast))
    })?;
    (0..count).try_for_each(|index| sync(&drafts.path().join(name(index))))?;
    // Only a new name needs room in the folder, so those go first, while they can still be taken back.
    let (old, new): (Vec<_>, Vec<_>) = (0..count).map(name).partition(|name| folder.join(name).exists());
    let moved = new.iter().chain(&old).try_for_each(|name| fs::rename(drafts.path().join(name), folder.join(name)));
    Ok(moved.inspect_err(|_| new.iter().for_each(|name| _ = fs::remove_file(folder.join(name))))?)
}
