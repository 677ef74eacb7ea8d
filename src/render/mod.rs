//! A [`Scene`] to pixels, with OpenGL 3.2. The editor and the exports share this one renderer.
//!
//! A [`Shot`] says how the scene is seen. The hands' bones cast soft shadows into a small map of the keyboard, and
//! their mirror image goes into another. Then the piano, the falling notes and the skinned figures are drawn into a
//! target, whose edges are smoothed, and the labels on top of everything. A glow lights all this from the keys, and its bloom
//! goes under the labels.

mod bloom;
mod camera;
mod capsules;
mod chunks;
mod defines;
mod edges;
mod falling;
mod figure_framing;
mod figures;
mod framing;
mod gl;
mod glyphs;
mod labels;
mod lights;
mod look;
mod numbers;
mod offscreen;
mod palette;
mod plane;
mod radiance;
mod renderer;
mod scene;
mod shadows;
mod shot;
mod solids;
mod sparks;
mod sprites;
mod strikes;
mod target;
mod upcoming;
mod uploaded;

pub use camera::Camera;
pub use gl::{Gl, driver_error};
pub use look::{
    Background, DISTANCES_MM, FALL_TIMES_S, Keyboard, Look, Orbit, Quality, Shown, Standpoint, View, ZOOMS,
};
pub use offscreen::{Image, Offscreen};
pub use palette::{Palette, hand_colour};
pub use renderer::Renderer;
pub use scene::Scene;
pub use shot::Shot;

pub use crate::mesh::SkinTone;
