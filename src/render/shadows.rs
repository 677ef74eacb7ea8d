//! Maps of soft shadows, seen from above. Each capsule paints its own: sharp where it touches and softer the higher it is,
//! which is how the eye reads its height.

use super::capsules::{self, Capsule};
use super::gl::{Blend, Gl, SQUARE, Shader, Texture};
use super::scene::Scene;
use super::target::{Buffers, Target};
use crate::body::room::FLOOR_MM;
use crate::error::Error;
use crate::piano::size;
use crate::rig::{BodyPart, Vec2};

/// Less than a pixel for each millimetre is enough on the keys, and one for each centimetre on the floor.
const KEYS_SIZE: [u32; 2] = [896, 128];
const FLOOR_SIZE: [u32; 2] = [384, 384];
const KEYS_AREA_MM: [f32; 4] = [-90.0, -160.0, size::WIDTH_MM + 180.0, 200.0];
const FLOOR_TEXEL_MM: f32 = 10.0;

/// A map, with its left and far edges, its width and its depth in the world.
#[derive(Clone, Copy)]
pub struct ShadowMap {
    pub texture: Option<Texture>,
    pub area_mm: [f32; 4],
}

pub struct Shadows {
    shader: Shader,
    keys: Target,
    floor: Target,
}

impl Shadows {
    pub fn new(gl: Gl) -> Result<Self, Error> {
        let shader = Shader::new(include_str!("shaders/shadow.glsl"), &[("corner", 4), ("from", 4), ("to", 4)]);
        let [keys, floor] = [KEYS_SIZE, FLOOR_SIZE].map(|size| Target::new(gl, size, Buffers::Texture));
        Ok(Self { shader, keys: keys?, floor: floor? })
    }

    /// The hands' shadows on the white and the black keys.
    pub fn on_keys(&mut self, gl: Gl, scene: &Scene) -> Result<ShadowMap, Error> {
        const LEVELS_MM: [f32; 2] = [-4.0, 9.0];
        self.keys.begin(gl, Some([1.0; 4]));
        self.paint(gl, "", KEYS_AREA_MM, LEVELS_MM, scene.figures().flat_map(capsules::of_hands))?;
        Ok(ShadowMap { texture: self.keys.texture, area_mm: KEYS_AREA_MM })
    }

    /// The figures' shadows on the floor and the bench. The map goes with them by whole texels, so that nothing shimmers.
    pub fn on_floor(&mut self, gl: Gl, scene: &Scene) -> Result<ShadowMap, Error> {
        /// Shadows are taken this far above a surface, so that what rests on it still has one.
        const ABOVE_MM: f32 = 14.0;
        let hips: Vec<Vec2> =
            scene.on_stage().map(|it| it.transforms()[BodyPart::Hips as usize].translation.vector.xz()).collect();
        let size_mm = Vec2::from(FLOOR_SIZE.map(|side| side as f32)) * FLOOR_TEXEL_MM;
        let corner = hips.iter().sum::<Vec2>() / hips.len().max(1) as f32 - size_mm / 2.0;
        let corner = (corner / FLOOR_TEXEL_MM).map(f32::round) * FLOOR_TEXEL_MM;
        let area_mm = [corner.x, corner.y, size_mm.x, size_mm.y];
        self.floor.begin(gl, Some([1.0; 4]));
        let levels_mm = [FLOOR_MM, scene.figure.skeleton.seat.height_mm].map(|level_mm| level_mm + ABOVE_MM);
        self.paint(gl, "", area_mm, levels_mm, scene.on_stage().flat_map(capsules::of_body))?;
        let soles = scene.on_stage().flat_map(|figure| capsules::of_soles(&scene.cast, figure));
        self.paint(gl, "#define SOLE\n", area_mm, [FLOOR_MM; 2], soles)?;
        Ok(ShadowMap { texture: self.floor.texture, area_mm })
    }

    fn paint(
        &mut self,
        gl: Gl,
        defines: &str,
        area_mm: [f32; 4],
        levels_mm: [f32; 2],
        capsules: impl Iterator<Item = Capsule>,
    ) -> Result<(), Error> {
        let quads: Vec<_> = capsules.map(|[from, to]| SQUARE.map(|[x, y]| [[x, y, 0.0, 0.0], from, to])).collect();
        self.shader
            .bind(gl, defines)?
            .set("area", &[area_mm])
            .set("levels", &[levels_mm])
            .draw_quads(&quads, Blend::Darken)
    }
}
