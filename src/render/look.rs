//! The user's choices about the picture. They are saved with a project, by these names.

use serde::{Deserialize, Serialize};

use super::{Orbit, View};
use crate::piano::Hand;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Look {
    pub view: View,
    pub orbit: Orbit,
    pub skin: SkinTone,
    pub background: Background,
    pub see_through: bool,
    pub finger_numbers: bool,
    pub note_names: bool,
    pub quality: Quality,
}

impl Default for Look {
    fn default() -> Self {
        let (view, orbit, skin, background, quality) = Default::default();
        Self { view, orbit, skin, background, see_through: false, finger_numbers: true, note_names: false, quality }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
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
    pub fn colours(self) -> [[u8; 3]; 2] {
        match self {
            Self::Fair => [[228, 186, 166], [232, 182, 166]],
            Self::Light => [[212, 163, 136], [222, 168, 146]],
            Self::Tan => [[186, 134, 98], [208, 156, 128]],
            Self::Brown => [[140, 92, 64], [190, 138, 110]],
            Self::Dark => [[92, 60, 45], [168, 118, 96]],
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Background {
    #[default]
    Dark,
    /// For keying out in OBS or a video editor
    Green,
    /// Only PNG keeps it
    Transparent,
}

impl Background {
    /// As the framebuffer holds it: sRGB, multiplied by alpha.
    pub(super) fn colour(self) -> [f32; 4] {
        match self {
            Self::Dark => [0.082, 0.084, 0.092, 1.0],
            Self::Green => [0.0, 1.0, 0.0, 1.0],
            Self::Transparent => [0.0; 4],
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Quality {
    /// Fine, or fast without a graphics card
    #[default]
    Automatic,
    /// Smooth edges, and hands that shade each other
    Fine,
    Fast,
}

/// Blue and orange, which every kind of colour vision tells apart. In sRGB.
pub fn hand_colour(hand: Hand) -> [u8; 3] {
    match hand {
        Hand::Left => [86, 180, 233],
        Hand::Right => [245, 166, 35],
    }
}

/// From sRGB to linear light.
pub fn linear(colour: [u8; 3]) -> [f32; 3] {
    colour.map(|channel| (f32::from(channel) / 255.0).powf(2.2))
}
