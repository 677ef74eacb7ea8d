//! A piece to a file: its fingering, its motion or its picture. The library, the command line and the editor all
//! call [`export`].

mod format;
mod frame_range;
mod gif;
mod motion;
mod options;
mod pictures;
mod source;
mod staff;
mod staging;
mod synthesia;
mod video;
mod write;

pub use format::{Format, FormatKind};
pub use options::{ExportOptions, MOTION_FPS, PICTURE_FPS, Preset, Recording, SIDE_PIXELS, Soundtrack, TIMES_S};
pub use source::{ExportSource, Mode};
pub use video::Ffmpeg;
pub use write::export;
