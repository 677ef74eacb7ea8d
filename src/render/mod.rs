//! A [`Scene`] to pixels, with OpenGL 3.2. The editor and the exports share this one renderer.
//!
//! The hands' bones cast soft shadows into a small map of the keyboard. Then the piano and the
//! skinned figures are drawn into a multisampled target, and the labels on top of everything.

mod badge;
mod camera;
mod capsules;
mod character;
mod defines;
mod error;
mod falling;
mod gl;
mod glyphs;
mod hands;
mod labels;
mod look;
mod offscreen;
mod piano;
mod renderer;
mod room;
mod scene;
mod shadows;
mod sprites;
mod standpoint;

pub use camera::Camera;
pub use error::driver_error;
pub use look::{Background, Keyboard, Look, Orbit, Quality, View, hand_colour};
pub use offscreen::{Image, Offscreen};
pub use renderer::Renderer;
pub use scene::Scene;
pub use standpoint::Standpoint;

pub use crate::mesh::SkinTone;
