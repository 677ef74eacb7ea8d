//! A [`Scene`] to pixels, with OpenGL 3.2. The editor and the exports share this one renderer.
//!
//! The hands' bones cast soft shadows into a small map of the keyboard, and their mirror image goes into another.
//! Then the piano, the falling notes and the skinned figures are drawn into a target, whose edges are smoothed, and the labels on top of everything.

mod badge;
mod camera;
mod capsules;
mod character;
mod defines;
mod edges;
mod error;
mod falling;
mod framing;
mod gl;
mod glyphs;
mod hands;
mod labels;
mod look;
mod numbers;
mod offscreen;
mod palette;
mod piano;
mod renderer;
mod room;
mod scene;
mod shadows;
mod shot;
mod solids;
mod sprites;
mod standpoint;
mod target;
mod upcoming;

pub use camera::Camera;
pub use error::driver_error;
pub use look::{Background, DISTANCES_MM, FALL_TIMES_S, Keyboard, Look, Orbit, Quality, Shown, View};
pub use offscreen::{Image, Offscreen};
pub use palette::{Palette, hand_colour};
pub use renderer::Renderer;
pub use scene::Scene;
pub use standpoint::Standpoint;

pub use crate::mesh::SkinTone;
