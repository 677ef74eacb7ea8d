//! Drawing the keys and the case.

use super::look::Shown;
use super::palette::{TINTS, WRONG_COLOUR};
use super::shadows;
use super::shot::Shot;
use super::solids::Solids;
use crate::error::Error;
use crate::mesh::{self, linear};
use crate::piano::{Finger, Key, KeyRange};

/// Draws the keys, tinted by who plays them, and the case.
pub struct PianoRenderer {
    /// By [`Detail`](mesh::Detail). A mesh is for some keys, with a case or without.
    levels: [Solids<(KeyRange, bool)>; 2],
}

impl Default for PianoRenderer {
    fn default() -> Self {
        Self { levels: ["", "#define FINE\n"].map(|define| Solids::new(define, include_str!("shaders/piano.glsl"))) }
    }
}

impl PianoRenderer {
    /// `mirrored` is the picture of the hands in the fallboard, if there is one.
    pub fn draw(
        &mut self,
        gl: &glow::Context,
        &Shot { scene, camera, detail, .. }: &Shot,
        shadow_map: glow::Texture,
        mirrored: Option<glow::Texture>,
    ) -> Result<(), Error> {
        /// How strongly a key is tinted while the pedal holds it, and while a lesson waits for it.
        const RINGING: f32 = 0.12;
        const PROMPTED: f32 = 0.7;
        let (keyboard, has_case) = (scene.keyboard(), scene.look.shown == Shown::Piano);
        let solids = &mut self.levels[detail as usize];
        solids.fill(
            gl,
            (keyboard, has_case),
            |_| if has_case { mesh::piano(keyboard) } else { mesh::keys(keyboard) },
        )?;
        let tints: Vec<[f32; 3]> = scene.look.palette.colours().into_iter().chain([WRONG_COLOUR]).map(linear).collect();
        let state = |key: Key| {
            let state = scene.keys[key.index()];
            let mark = state.prompt.or(state.mark);
            let own = mark.map_or(0, |mark| mark.hand as usize * Finger::ALL.len() + mark.finger.index());
            let (strength, tint) = match state.prompt {
                Some(_) => (PROMPTED, own),
                None if state.is_wrong => (state.mark_opacity, TINTS - 1),
                None if scene.look.key_tint => (state.mark_opacity.powi(3).max(RINGING * state.ringing), own),
                None => (0.0, 0),
            };
            [mesh::key_angle(key, state.depth), strength, tint as f32, key.centre_mm()]
        };
        let keys: Vec<_> = Key::all().map(state).collect();
        let [width, height] = scene.size.map(|side| side as f32);
        solids.draw(gl, |uniforms| {
            uniforms
                .matrix("camera", &camera.matrix)
                .set("eye", &[camera.eye.into()])
                .set("keys", &keys)
                .set("tints", &tints)
                .set("ends", &[keyboard.edges_mm()])
                .set("area", &[shadows::AREA_MM])
                .set("middleC", &[[Key::MIDDLE_C.centre_mm(), f32::from(scene.look.middle_c && !scene.is_wide())]])
                .set("picture", &[[width, height, f32::from(mirrored.is_some())]])
                .textures(&[("shadows", shadow_map), ("mirrored", mirrored.unwrap_or(shadow_map))]);
        });
        Ok(())
    }
}
