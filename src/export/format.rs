//! The formats that can be written, and their names.

use std::path::Path;

use super::options::ExportOptions;
use crate::error::Error;
use crate::files::midi::synthesia;
use crate::render::{Background, Quality};

/// What a format holds, which is also the command that writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormatKind {
    Fingering,
    Motion,
    Picture,
}

/// A format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Table,
    Csv,
    Pig,
    Midi,
    /// MIDI with a channel for each finger.
    FingerChannels,
    /// The file of finger hints that goes beside a MIDI file.
    Synthesia,
    MusicXml,
    Mxl,
    /// Pages that MuseScore engraves.
    Pdf,
    Bvh,
    Gltf,
    Png,
    /// Numbered files beside the path that is given.
    PngSequence,
    Gif,
    Mp4,
    /// VP9, which can have alpha.
    WebM,
    /// ProRes 4444, in a QuickTime file.
    ProRes,
}

impl Format {
    /// Every format. Of two with one extension, the first is the usual.
    pub const ALL: [Self; 17] = [
        Self::Table,
        Self::Csv,
        Self::Pig,
        Self::Midi,
        Self::FingerChannels,
        Self::Synthesia,
        Self::MusicXml,
        Self::Mxl,
        Self::Pdf,
        Self::Bvh,
        Self::Gltf,
        Self::Png,
        Self::PngSequence,
        Self::Gif,
        Self::Mp4,
        Self::WebM,
        Self::ProRes,
    ];

    /// The format that a file's extension names, among those of the given kinds.
    pub fn of(path: &Path, kinds: &[FormatKind]) -> Result<Self, Error> {
        let candidates = Self::ALL.into_iter().filter(|format| kinds.contains(&format.kind()));
        let is_extension = |known: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known));
        if let Some(format) = candidates.clone().find(|format| format.extensions().iter().any(is_extension)) {
            return Ok(format);
        }
        let mut endings: Vec<&[&str]> = candidates.map(Self::extensions).collect();
        endings.dedup();
        Err(Error::bad_options(format!("the name must end in one of .{}", endings.concat().join(", ."))).in_file(path))
    }

    pub fn kind(self) -> FormatKind {
        match self {
            Self::Table
            | Self::Csv
            | Self::Pig
            | Self::Midi
            | Self::FingerChannels
            | Self::Synthesia
            | Self::MusicXml
            | Self::Mxl
            | Self::Pdf => FormatKind::Fingering,
            Self::Bvh | Self::Gltf => FormatKind::Motion,
            Self::Png | Self::PngSequence | Self::Gif | Self::Mp4 | Self::WebM | Self::ProRes => FormatKind::Picture,
        }
    }

    /// Whether ffmpeg writes it, with sound.
    pub fn is_video(self) -> bool {
        matches!(self, Self::Mp4 | Self::WebM | Self::ProRes)
    }

    /// `options` without what this format cannot hold. A single picture has time for the finest edges.
    pub fn fitted(self, mut options: ExportOptions) -> ExportOptions {
        if self == Self::Mp4 && options.look.background == Background::Transparent {
            options.look.background = Background::Dark;
        }
        if self == Self::Png {
            if options.look.quality == Quality::Fine {
                options.look.quality = Quality::Finest;
            }
            options = ExportOptions {
                from_s: None,
                to_s: None,
                has_count_in: false,
                title: String::new(),
                fade_s: 0.0,
                lead_in_s: 1.0,
                direction: Default::default(),
                ..options
            };
        }
        options
    }

    /// The extension that a new file gets.
    pub fn extension(self) -> &'static str {
        self.extensions()[0]
    }

    /// Those that a file may have.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Table => &["tsv"],
            Self::Csv => &["csv"],
            Self::Pig => &["txt"],
            Self::Midi | Self::FingerChannels => &["mid", "midi"],
            Self::Synthesia => &[synthesia::EXTENSION],
            Self::MusicXml => &["musicxml", "xml"],
            Self::Mxl => &["mxl"],
            Self::Pdf => &["pdf"],
            Self::Bvh => &["bvh"],
            Self::Gltf => &["glb"],
            Self::Png | Self::PngSequence => &["png"],
            Self::Gif => &["gif"],
            Self::Mp4 => &["mp4"],
            Self::WebM => &["webm"],
            Self::ProRes => &["mov"],
        }
    }

    /// Its name in a menu.
    pub fn label(self) -> &'static str {
        match self {
            Self::Table => "Note table",
            Self::Csv => "Note table for spreadsheets",
            Self::Pig => "PIG text",
            Self::Midi => "MIDI, a track a hand",
            Self::FingerChannels => "MIDI, a channel a finger",
            Self::Synthesia => "Finger hints for Synthesia",
            Self::MusicXml => "MusicXML score",
            Self::Mxl => "Compressed MusicXML score",
            Self::Pdf => "Printed pages",
            Self::Bvh => "BVH motion",
            Self::Gltf => "glTF hands and piano",
            Self::Png => "PNG picture",
            Self::PngSequence => "PNG sequence",
            Self::Gif => "GIF animation",
            Self::Mp4 => "MP4 video",
            Self::WebM => "WebM video",
            Self::ProRes => "ProRes 4444 video",
        }
    }
}
