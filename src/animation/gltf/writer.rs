//! Puts the parts of a glTF file together.

use std::io::Write;

use super::animation::AnimationRecorder;
use super::builder::GltfBuilder;
use super::skeleton::FigureNodes;
use super::{character, hands, piano};
use crate::character::Cast;
use crate::engine::Frame;
use crate::error::Error;
use crate::mesh::SkinTone;

/// Takes the frames one by one, and writes the file when it has them all.
pub struct GltfWriter {
    builder: GltfBuilder,
    animation: AnimationRecorder,
}

impl GltfWriter {
    /// Starts a file of `frames` frames. The figures have the skeletons, the sizes and at rest the poses that they have
    /// in `first`, and those with a body are their characters in `cast`. It fails if the motion would not fit in a
    /// glTF file.
    pub fn begin(first: &Frame, cast: &Cast, frames: usize, fps: f64, skin: SkinTone) -> Result<Self, Error> {
        let mut builder = GltfBuilder::default();
        let mut figures = Vec::new();
        for (index, figure) in first.figures().enumerate() {
            let character = cast.character_of(figure).map(|character| &**character);
            let nodes = FigureNodes::add(&mut builder, index, figure, character);
            let own = character.filter(|character| character.hands.is_some());
            match own {
                Some(own) => builder.json.asset.copyright = Some(format!("{}. {}", own.name, own.terms.summary())),
                None => hands::add(&mut builder, figure, &nodes, skin),
            }
            let faces = character.map(|it| character::add(&mut builder, it, figure, &nodes, skin)).transpose()?;
            figures.push((nodes, faces.unwrap_or_default()));
        }
        let keys = piano::add(&mut builder);
        Ok(Self {
            builder,
            animation: AnimationRecorder::new(figures, keys, frames, fps).map_err(Error::in_temporary_folder)?,
        })
    }

    /// Adds the next frame.
    pub fn frame(&mut self, frame: &Frame) -> Result<(), Error> {
        self.animation.add(frame).map_err(of_spool)
    }

    /// Writes the whole file. `title` names its animation.
    pub fn finish(mut self, output: &mut dyn Write, title: &str) -> Result<(), Error> {
        let mut tail = self
            .animation
            .finish(&mut self.builder, if title.is_empty() { "Performance" } else { title })
            .map_err(of_spool)?;
        self.builder.write(output, &mut tail)
    }
}

/// The motion waits in a temporary file until the description before it is known.
fn of_spool(error: std::io::Error) -> Error {
    Error::from(error).in_temporary_folder()
}
