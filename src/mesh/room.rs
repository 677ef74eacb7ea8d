//! What stands around the keyboard: a grand piano and its benches, on a stage with a curtain.

use super::grand::{ROOM_NODE, STAGE_NODE, add_grand_piano, add_leg};
use super::solid::{Material, SolidVertex};
use super::triangles::Mesh;
use crate::body::room::{FLOOR_MM, HEEL_MM, Place};
use crate::piano::size;
use crate::rig::{Seat, Vec3};

/// How far the floor reaches from the piano, and where the curtain hangs.
const STAGE_MM: f32 = 9000.0;
const CURTAIN_MM: f32 = 4300.0;

/// The least and the greatest X and Z of a player's bench.
pub fn bench_box_mm(place: Place, seat: &Seat) -> [f32; 4] {
    let middle = place.seat(seat);
    let half_mm = if place.is_duet { 290.0 } else { 370.0 };
    [middle.x - half_mm, middle.z - 0.27 * seat.distance_mm, middle.x + half_mm, middle.z + 210.0]
}

/// The grand piano without its keyboard, the floor, and a bench for each of `seats`, in the world.
pub fn room(seats: &[(Place, Seat)]) -> Mesh<SolidVertex> {
    let mut mesh = Mesh::empty();
    add_grand_piano(&mut mesh);
    for (place, seat) in seats {
        add_bench(&mut mesh, *place, seat);
    }
    let floor = [size::MIRROR_MM - STAGE_MM, size::MIRROR_MM + STAGE_MM];
    mesh.builder(STAGE_NODE, Material::Floor).block(floor, [FLOOR_MM - 1.0, FLOOR_MM], [-STAGE_MM, STAGE_MM]);
    add_curtain(&mut mesh);
    mesh
}

/// A bench, and for short legs a footrest that carries a second set of pedals.
fn add_bench(mesh: &mut Mesh<SolidVertex>, place: Place, seat: &Seat) {
    let [left, front, right, back] = bench_box_mm(place, seat);
    let top = seat.height_mm;
    let mut lacquer = mesh.builder(ROOM_NODE, Material::Lacquer);
    lacquer.block([left, right], [top - 115.0, top - 45.0], [front, back]);
    for (x, z) in [left + 35.0, right - 35.0].into_iter().flat_map(|x| [(x, front + 35.0), (x, back - 35.0)]) {
        add_leg(&mut lacquer, x, z, top - 80.0, 27.0);
    }
    if seat.extender.y > 0.0 {
        let [height, z] = [FLOOR_MM + seat.extender.y, HEEL_MM.z + seat.extender.z];
        let middle = place.seat(seat).x;
        let reached = if place.works_pedals() { HEEL_MM.x } else { middle };
        let sides = [middle.min(reached) - 190.0, middle.max(reached) + 190.0];
        lacquer.block(sides, [FLOOR_MM, height], [z - 330.0, z + 25.0]);
        if place.works_pedals() {
            lacquer.block([HEEL_MM.x - 170.0, HEEL_MM.x + 170.0], [height, height + 90.0], [z - 330.0, z - 250.0]);
        }
    }
    let cushion = [left - 15.0, right + 15.0]
        .map(|x| (Vec3::new(x, top - 36.0, front.midpoint(back)), [(back - front) / 2.0 + 20.0, 42.0]));
    mesh.builder(ROOM_NODE, Material::Leather).egg(cushion, 14.0);
}

/// A ring that shows only its inside, so that a camera can stand beyond it.
fn add_curtain(mesh: &mut Mesh<SolidVertex>) {
    const PANELS: u32 = 48;
    const HEIGHT_MM: f32 = 7000.0;
    let first = mesh.vertices.len() as u32;
    for panel in 0..=PANELS {
        let (sine, cosine) = (std::f32::consts::TAU * panel as f32 / PANELS as f32).sin_cos();
        let ends =
            [FLOOR_MM, HEIGHT_MM].map(|y| Vec3::new(size::MIRROR_MM + CURTAIN_MM * cosine, y, CURTAIN_MM * sine));
        let ends =
            ends.map(|end| mesh.builder(STAGE_NODE, Material::Curtain).vertex(end, Vec3::new(-cosine, 0.0, -sine)));
        mesh.vertices.extend(ends);
    }
    let starts = (0..PANELS).map(|panel| first + 2 * panel);
    mesh.triangles.extend(starts.flat_map(|at| [[at, at + 2, at + 3], [at, at + 3, at + 1]]));
}
