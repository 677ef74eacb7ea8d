//! Drawing the room: the grand piano around the keyboard, the benches and the floor.

use super::capsules;
use super::look::Background;
use super::shot::Shot;
use super::solids::Solids;
use crate::body::room::Place;
use crate::error::Error;
use crate::mesh::{self, Detail, LID_NODE, PEDAL_NODES, ROOM_NODES, STAGE_NODE};
use crate::piano::size;
use crate::rig::{Seat, Transform, Vec3};

/// How far a pedal rocks.
const PEDAL_RADIANS: f32 = 0.14;

/// Draws the room around the figures of a scene.
pub struct RoomRenderer {
    /// Near the keys, and with the figures' shadows for a view of the whole room.
    /// A mesh has benches for some seats.
    levels: [Solids<Vec<(Place, Seat)>>; 2],
}

impl Default for RoomRenderer {
    fn default() -> Self {
        Self { levels: ["", "#define WIDE\n"].map(|define| Solids::new(define, include_str!("shaders/room.glsl"))) }
    }
}

impl RoomRenderer {
    pub fn draw(&mut self, gl: &glow::Context, shot: &Shot) -> Result<(), Error> {
        /// Seen from higher than this, the lid and the desk would hide the keys.
        const MAX_LID_PITCH_DEGREES: f32 = 36.0;
        let Shot { scene, camera, detail, .. } = *shot;
        let level = &mut self.levels[usize::from(scene.is_wide())];
        let bearings = || scene.figures().filter_map(|figure| Some((figure.body?.bearing, figure.skeleton.seat)));
        let seats: Vec<(Place, Seat)> = bearings().map(|(bearing, seat)| (bearing.place, seat)).collect();
        let benches: Vec<[f32; 4]> =
            seats.iter().cycle().take(2).map(|(place, seat)| mesh::bench_box_mm(*place, seat)).collect();
        level.fill(gl, seats, |seats| mesh::room(seats))?;
        // Each node has a rotation, and then a position and a scale. What is not to be seen is scaled to nothing.
        let node = |transform: Transform, is_seen: bool| -> [[f32; 4]; 2] {
            [transform.rotation.coords.into(), transform.translation.vector.push(f32::from(is_seen)).into()]
        };
        let mut nodes = [node(Transform::identity(), true); ROOM_NODES];
        let pedaller = bearings().find(|(bearing, _)| bearing.place.works_pedals());
        let (depths, extender) =
            pedaller.map_or(([0.0; 3], Vec3::zeros()), |(it, seat)| (it.pedalling.depths, seat.extender));
        for (index, own) in nodes[PEDAL_NODES].iter_mut().enumerate() {
            let hinge = mesh::pedal_hinge(index % 3) + if index < 3 { Vec3::zeros() } else { extender };
            *own = node(
                Transform::new(hinge, Vec3::x() * PEDAL_RADIANS * depths[index % 3]),
                index < 3 || extender.y > 0.0,
            );
        }
        // Seen from the tail, the lid would hide the face.
        let from_keys = camera.eye - Vec3::x() * size::MIRROR_MM;
        let is_low = scene.is_wide() || scene.angles()[1] < MAX_LID_PITCH_DEGREES;
        let has_lid = scene.look.standpoint.is_some() || is_low && -from_keys.z < 0.7 * from_keys.x.max(0.0);
        nodes[LID_NODE] = node(Transform::identity(), has_lid);
        let is_lit = scene.is_wide() || matches!(detail, Detail::Smooth);
        nodes[STAGE_NODE] = node(Transform::identity(), is_lit && scene.look.background == Background::Dark);
        let capsules: Vec<_> = scene.figures().flat_map(capsules::of_body).collect();
        level.draw(gl, |uniforms| {
            uniforms
                .matrix("camera", &camera.matrix)
                .set("eye", &[camera.eye.into()])
                .set("nodes", nodes.as_flattened())
                .set("capsules", capsules.as_flattened())
                .set("capsuleCount", &[[capsules.len() as f32]])
                .set("benches", &benches);
        });
        Ok(())
    }
}
