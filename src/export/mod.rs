//! A rendition to a file, in the format that the file's extension names. The command line and the
//! editor both come through here.

mod progress;

use std::io::Write;
use std::path::Path;

pub use progress::Progress;

use crate::engine::Rendition;
use crate::files::{Fault, FileError, bvh, table, write_atomically};
use crate::render::{Image, Look, Offscreen, Scene};

/// Motion goes on for this long after the last note, while the hands come to rest.
const RING_OUT_S: f64 = 1.0;

/// What a format holds, which is also the command that writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Fingering,
    Motion,
    Picture,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Table,
    Csv,
    Bvh,
    Png,
}

impl Format {
    pub const ALL: [(Self, Kind, &'static str); 4] = [
        (Self::Table, Kind::Fingering, "tsv"),
        (Self::Csv, Kind::Fingering, "csv"),
        (Self::Bvh, Kind::Motion, "bvh"),
        (Self::Png, Kind::Picture, "png"),
    ];

    /// The format of `kind` that a file's extension names.
    pub fn of(path: &Path, kind: Kind) -> Result<Self, FileError> {
        let known = Self::ALL.into_iter().filter(|entry| entry.1 == kind);
        let found = known.clone().find(|entry| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(entry.2)));
        let endings: Vec<String> = known.map(|entry| format!(".{}", entry.2)).collect();
        found.map(|entry| entry.0).ok_or_else(|| Fault::whole(format!("the name must end in {}", endings.join(" or "))).in_file(path))
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    pub fps: f64,
    /// The moment of a still picture.
    pub at_s: f64,
    pub size: [u32; 2],
    pub look: Look,
}

impl Default for Options {
    fn default() -> Self {
        Self { fps: 24.0, at_s: 0.0, size: [1280, 720], look: Look::default() }
    }
}

/// Writes the file whole or not at all.
pub fn export(rendition: &Rendition, path: &Path, format: Format, options: &Options, progress: &Progress) -> Result<(), FileError> {
    write_atomically(path, |output| match format {
        Format::Table => write_table(output, rendition, '\t'),
        Format::Csv => write_table(output, rendition, ','),
        Format::Bvh => write_bvh(output, rendition, options.fps, progress),
        Format::Png => {
            let scene = Scene { frame: rendition.performance().frame_at(options.at_s), look: options.look, size: options.size };
            write_png(output, &Offscreen::new().and_then(|mut canvas| canvas.draw(&scene)).map_err(Fault::whole)?)
        }
    })
}

pub fn write_table(output: &mut dyn Write, rendition: &Rendition, separator: char) -> Result<(), Fault> {
    Ok(table::write(output, &rendition.piece.notes, &rendition.fingering().choices, separator)?)
}

fn write_bvh(output: &mut dyn Write, rendition: &Rendition, fps: f64, progress: &Progress) -> Result<(), Fault> {
    let frames = ((rendition.piece.end_s() + RING_OUT_S) * fps).ceil() as usize + 1;
    let mut performance = rendition.performance();
    let mut writer = bvh::Writer::begin(output, &performance.frame_at(0.0), frames, fps)?;
    for index in 0..frames {
        progress.report(index, frames)?;
        writer.frame(output, &performance.frame_at(index as f64 / fps))?;
    }
    Ok(())
}

fn write_png(output: &mut dyn Write, image: &Image) -> Result<(), Fault> {
    let mut encoder = png::Encoder::new(output, image.size[0], image.size[1]);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header().map_err(Fault::whole)?;
    writer.write_image_data(&image.rgba).and_then(|()| writer.finish()).map_err(Fault::whole)
}
