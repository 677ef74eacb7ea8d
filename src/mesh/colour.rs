//! The colours of skin.

use serde::{Deserialize, Serialize};

/// The colour of the hands. It is saved with a project, by these names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each name says all")]
#[non_exhaustive]
pub enum SkinTone {
    Fair,
    #[default]
    Light,
    Tan,
    Brown,
    Dark,
}

impl SkinTone {
    /// The back of the hand and the palm, in sRGB.
    pub(crate) fn colours(self) -> [[u8; 3]; 2] {
        match self {
            Self::Fair => [[228, 186, 166], [232, 182, 166]],
            Self::Light => [[212, 163, 136], [222, 168, 146]],
            Self::Tan => [[186, 134, 98], [208, 156, 128]],
            Self::Brown => [[140, 92, 64], [190, 138, 110]],
            Self::Dark => [[92, 60, 45], [168, 118, 96]],
        }
    }
}

/// From sRGB to linear light.
pub fn linear(colour: [u8; 3]) -> [f32; 3] {
    colour.map(|channel| (f32::from(channel) / 255.0).powf(2.2))
}
