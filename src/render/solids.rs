//! Drawing what is rigid: the keys with their case, and the room with the grand piano, the benches and the floor.
//!
//! Each material has a program of its own. Without a graphics card, one program for all would run every material's code
//! on every pixel.

use super::defines;
use super::gl::{Blend, Faces, Gl, GpuMesh, Layout, Program, Shader, Texture};
use super::lights::Light;
use super::look::{Background, Shown};
use super::palette::WRONG_COLOUR;
use super::shadows::ShadowMap;
use super::shot::Shot;

use crate::body::room::Place;
use crate::engine::KeyState;
use crate::error::Error;
use crate::mesh::{
    self, Detail, LID_NODE, Mesh, PEDAL_NODES, PEDAL_RADIANS, ROOM_NODES, STAGE_NODE, SolidVertex, linear,
};
use crate::piano::{Key, KeyRange};
use crate::rig::{Seat, Transform, Vec3};

const LAYOUT: Layout = &[("position", 3), ("normal", 3), ("nodeAndMaterial", 2)];

/// A rigid mesh, and the shader that knows its materials by `MATERIAL`. A `Plan` says what the mesh is made for.
pub struct Solids<Plan> {
    shader: Shader,
    plan: Option<Plan>,
    /// The triangles of each surface with its `#define`s, in the order in which the mesh first has them.
    meshes: Vec<(String, GpuMesh)>,
}

/// It is made for some keys, with a case or without.
pub type Piano = Solids<(KeyRange, bool)>;
/// It has a bench for each of some seats.
pub type Room = Solids<Vec<(Place, Seat)>>;

impl<Plan: PartialEq> Solids<Plan> {
    pub fn new(source: &'static str) -> Self {
        Self { shader: Shader::new(source, LAYOUT), plan: None, meshes: Vec::new() }
    }

    /// Takes the mesh that `make` gives for `plan`, unless it has that already.
    fn fill(&mut self, gl: Gl, plan: Plan, make: impl FnOnce(&Plan) -> Mesh<SolidVertex>) -> Result<(), Error> {
        if self.plan.as_ref() == Some(&plan) {
            return Ok(());
        }
        self.meshes.drain(..).for_each(|(_, mesh)| mesh.delete(gl));
        let Mesh { vertices, mut triangles } = make(&plan);
        let corners = |triangle: &[u32; 3]| triangle.map(|corner| &vertices[corner as usize]);
        let surface_of = |triangle: &[u32; 3]| {
            (corners(triangle)[0].material, corners(triangle).into_iter().all(mesh::is_on_fallboard))
        };
        while let Some(surface @ (material, is_fallboard)) = triangles.first().map(surface_of) {
            let mut own: Vec<_> = triangles.extract_if(.., |triangle| surface_of(triangle) == surface).collect();
            // Seen from above, what lies higher hides the rest, which is then never shaded.
            own.sort_by_cached_key(|triangle| {
                -corners(triangle).map(|it| it.position[1]).into_iter().sum::<f32>() as i32
            });
            let defines =
                format!("#define MATERIAL {material:.3}\n{}", if is_fallboard { "#define FALLBOARD\n" } else { "" });
            self.meshes.push((defines, GpuMesh::new(gl, LAYOUT, &vertices, &own)?));
        }
        self.plan = Some(plan);
        Ok(())
    }

    /// `set` gives each program its own uniforms.
    fn paint(&mut self, gl: Gl, shot: &Shot, defines: &str, set: impl Fn(&Program)) -> Result<(), Error> {
        for (surface, mesh) in &self.meshes {
            let program = self.shader.bind(gl, &[surface, defines].concat())?;
            set(program.matrix("camera", &shot.camera.matrix).set("eye", &[shot.camera.eye.into()]));
            program.draw(mesh, Blend::Replace, Faces::Outer { is_mirrored: false });
        }
        Ok(())
    }
}

impl Piano {
    /// Draws the keys, tinted by who plays them, and the case. `mirrored` is the hands' picture in the fallboard.
    pub fn draw(
        &mut self,
        gl: Gl,
        shot: &Shot,
        detail: Detail,
        shadows: ShadowMap,
        mirrored: Option<Texture>,
        lights: &[Light],
    ) -> Result<(), Error> {
        /// How strongly a key is tinted while the pedal holds it, and while a lesson waits for it.
        const RINGING: f32 = 0.12;
        const PROMPTED: f32 = 0.7;
        let Shot { scene, keyboard, .. } = *shot;
        let has_case = scene.look.shown == Shown::Piano;
        self.fill(gl, (keyboard, has_case), |_| if has_case { mesh::piano(keyboard) } else { mesh::keys(keyboard) })?;
        let tint = |state: KeyState| -> [f32; 4] {
            let own = state.prompt.or(state.mark).map(|mark| scene.look.palette.colour(mark));
            let (strength, colour) = match state.prompt {
                Some(_) => (PROMPTED, own),
                None if state.is_wrong => (state.mark_opacity, Some(WRONG_COLOUR)),
                None if scene.look.key_tint => (state.mark_opacity.powi(3).max(RINGING * state.ringing), own),
                None => (0.0, own),
            };
            Vec3::from(linear(colour.unwrap_or_default())).push(strength).into()
        };
        let glow = |key: Key| lights.iter().find(|it| it.key == key).map_or(0.0, |it| it.brightness + 0.6 * it.flash);
        let place = |key: Key| {
            let state = scene.keys[key.index()];
            [mesh::key_angle(key, state.depth), key.centre_mm(), state.mark.map_or(0.0, |_| glow(key))]
        };
        let (keys, tints): (Vec<_>, _) = (Key::all().map(place).collect(), scene.keys.map(tint));
        self.paint(gl, shot, &[defines::of_detail(detail), defines::of_light(&scene.look)].concat(), |program| {
            program.set("keys", &keys).set("tints", &tints).set("ends", &[keyboard.edges_mm()]);
            program.set("middleC", &[[Key::MIDDLE_C.centre_mm(), f32::from(scene.look.middle_c && shot.has_marks)]]);
            program.set("picture", &[scene.size_px().push(f32::from(mirrored.is_some())).into()]);
            program
                .set("area", &[shadows.area_mm])
                .textures(&[("shadows", shadows.texture), ("mirrored", mirrored.or(shadows.texture))]);
        })
    }
}

impl Room {
    /// Draws the room around the figures.
    pub fn draw(&mut self, gl: Gl, shot: &Shot, detail: Detail, shadows: ShadowMap) -> Result<(), Error> {
        let scene = shot.scene;
        let bearings = || scene.figures().filter_map(|figure| Some((figure.body?.bearing, figure.skeleton.seat)));
        let seats: Vec<(Place, Seat)> =
            bearings().map(|(bearing, seat)| (bearing.place, seat)).filter(|it| it.0 != Place::GUEST).collect();
        let benches: Vec<[f32; 4]> =
            seats.iter().cycle().take(2).map(|(place, seat)| mesh::bench_box_mm(*place, seat)).collect();
        self.fill(gl, seats, |seats| mesh::room(seats))?;
        // Each node has a rotation, and then a position and a scale. What is not to be seen is scaled to nothing.
        let node = |transform: Transform, is_seen: bool| -> [[f32; 4]; 2] {
            [transform.rotation.coords.into(), transform.translation.vector.push(f32::from(is_seen)).into()]
        };
        let mut nodes = [node(Transform::identity(), true); ROOM_NODES];
        let pedaller = bearings().find(|(bearing, _)| bearing.place.works_pedals());
        let (depths, extender) =
            pedaller.map_or(([0.0; 3], Vec3::zeros()), |(it, seat)| (it.pedalling.depths, seat.extender));
        let sets = [(Vec3::zeros(), true), (extender, extender.y > 0.0)];
        for (nodes, (offset, is_seen)) in nodes[PEDAL_NODES].chunks_mut(depths.len()).zip(sets) {
            for (pedal, (own, depth)) in nodes.iter_mut().zip(depths).enumerate() {
                *own =
                    node(Transform::new(mesh::pedal_hinge(pedal) + offset, Vec3::x() * PEDAL_RADIANS * depth), is_seen);
            }
        }
        nodes[LID_NODE] = node(Transform::identity(), shot.has_lid);
        // A fast picture saves itself a stage that is dark anyway.
        let has_stage = shot.has_stage_light || detail == Detail::Smooth;
        nodes[STAGE_NODE] = node(Transform::identity(), has_stage && scene.look.background == Background::Dark);
        let light = if shot.has_stage_light { "#define STAGE_LIGHT\n" } else { "" };
        self.paint(gl, shot, &[defines::of_detail(detail), light].concat(), |program| {
            program.set("nodes", nodes.as_flattened()).set("area", &[shadows.area_mm]);
            ["bench", "otherBench"]
                .into_iter()
                .zip(&benches)
                .for_each(|(name, &bench)| _ = program.set(name, &[bench]));
            program.textures(&[("shadows", shadows.texture)]);
        })
    }
}
