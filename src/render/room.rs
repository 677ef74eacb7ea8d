//! Drawing the room: the grand piano around the keyboard, the benches and the floor.

use super::camera::Camera;
use super::capsules;
use super::gl::{Blend, GpuMesh, Pass, Program, Winding};
use super::scene::Scene;
use crate::body::room::Place;
use crate::error::Error;
use crate::mesh::{self, LID_NODE, PEDAL_NODES, ROOM_NODES};
use crate::piano::size;
use crate::rig::{Seat, Transform, Vec3};

/// How far a pedal rocks.
const PEDAL_RADIANS: f32 = 0.14;

/// Draws the room around the figures of a scene.
pub struct RoomRenderer {
    program: Program,
    mesh: GpuMesh,
    /// The seats that the mesh has benches for, once it is filled.
    seats: Option<Vec<(Place, Seat)>>,
}

impl RoomRenderer {
    pub fn new(gl: &glow::Context) -> Result<Self, Error> {
        let program = Program::new(gl, include_str!("shaders/room.glsl"), &["position", "normal", "nodeAndMaterial"])?;
        Ok(Self { program, mesh: GpuMesh::new(gl, &[3, 3, 2])?, seats: None })
    }

    pub fn draw(&mut self, gl: &glow::Context, scene: &Scene, camera: &Camera) {
        let bearings = || scene.figures().filter_map(|figure| Some((figure.body?.bearing, figure.skeleton.seat)));
        let seats: Vec<(Place, Seat)> = bearings().map(|(bearing, seat)| (bearing.place, seat)).collect();
        let benches: Vec<[f32; 4]> =
            seats.iter().cycle().take(2).map(|(place, seat)| mesh::bench_box_mm(*place, seat)).collect();
        if self.seats.as_ref() != Some(&seats) {
            let source = mesh::room(&seats);
            self.mesh.fill(gl, &source.vertices, &source.triangles);
            self.seats = Some(seats);
        }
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
        nodes[LID_NODE] =
            node(Transform::identity(), scene.look.standpoint.is_some() || -from_keys.z < 0.7 * from_keys.x.max(0.0));
        let capsules: Vec<_> = scene.figures().flat_map(capsules::of_body).collect();
        self.program
            .bind(gl)
            .matrix("camera", &camera.matrix)
            .set("eye", &[camera.eye.into()])
            .set("nodes", nodes.as_flattened())
            .set("capsules", capsules.as_flattened())
            .set("capsuleCount", &[[capsules.len() as f32]])
            .set("benches", &benches)
            .set("ground", &[scene.look.background.colour()]);
        self.mesh.draw(gl, Pass { blend: Blend::Replace, front: Some(Winding::Plain) });
    }
}
