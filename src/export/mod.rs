//! A piece to a file: its fingering, its motion or its picture. The library, the command line and the editor all
//! call [`export`].

mod clip;
mod codec;
mod container;
mod director;
mod drawing;
mod finishing;
mod format;
mod frame_range;
mod gif;
mod lettering;
mod motion;
mod options;
mod pictures;
mod source;
mod staff;
mod staging;
mod synthesia;
mod video;
mod warnings;
mod write;

pub use drawing::preview;
pub use format::{Format, FormatKind};
pub use options::{
    Direction, ExportOptions, MOTION_FPS, PICTURE_FPS, Preset, Recording, SIDE_PIXELS, SPEEDS, Soundtrack, TIMES_S,
};
pub use source::{ExportSource, Mode};
pub use video::Ffmpeg;
pub use warnings::warnings;
pub use write::export;
