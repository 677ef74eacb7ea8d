//! What stands around the keyboard: a grand piano and its benches, on a stage with a curtain.

use super::piano::{CASE_BACK_MM, CHEEK_MM};
use super::solid::{Material, MeshBuilder, SolidVertex};
use super::triangles::Mesh;
use crate::body::room::{FLOOR_MM, HEEL_MM, PEDAL_PITCH_MM, Place};
use crate::piano::size;
use crate::rig::{Seat, Transform, Vec2, Vec3};

/// The node of all that stands still.
pub const ROOM_NODE: usize = 0;
/// The node of the lid, its prop and the music desk.
pub const LID_NODE: usize = 1;
/// The node of the floor and the curtain.
pub const STAGE_NODE: usize = 2;
/// The nodes of the three pedals from the left, and then of an extender's three. Each rocks about its origin.
pub const PEDAL_NODES: std::ops::Range<usize> = 3..9;
/// How far a pedal rocks.
pub const PEDAL_RADIANS: f32 = 0.14;
/// The number of nodes in the room.
pub const ROOM_NODES: usize = PEDAL_NODES.end;

/// The Z of the case's far end.
pub const TAIL_MM: f32 = -1560.0;
const SIDES_MM: [f32; 2] = [-66.0, size::WIDTH_MM + 66.0];
/// The heights of the underside of the case, of the strings, and of the rim.
const BELLY_MM: f32 = -135.0;
const PLATE_MM: f32 = 42.0;
const RIM_MM: f32 = 95.0;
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
    let mut mesh = Mesh::default();
    add_grand_piano(&mut mesh);
    for (place, seat) in seats {
        add_bench(&mut mesh, *place, seat);
    }
    let floor = [size::MIRROR_MM - STAGE_MM, size::MIRROR_MM + STAGE_MM];
    mesh.builder(STAGE_NODE, Material::Floor).block(floor, [FLOOR_MM - 1.0, FLOOR_MM], [-STAGE_MM, STAGE_MM]);
    add_curtain(&mut mesh);
    mesh
}

/// Where in the world the pedal at `index` from the left is hinged.
pub fn pedal_hinge(index: usize) -> Vec3 {
    Vec3::new(HEEL_MM.x + PEDAL_PITCH_MM * (index as f32 - 1.0), FLOOR_MM + 52.0, -340.0)
}

/// The case from above: the straight bass side, the bent treble side and the round tail.
fn outline(front_mm: f32) -> Vec<Vec2> {
    let [left, right] = SIDES_MM;
    let curves = [
        [[right, -520.0], [right, -800.0], [900.0, -760.0], [770.0, -1130.0]],
        [[770.0, -1130.0], [680.0, -1400.0], [600.0, TAIL_MM], [320.0, TAIL_MM]],
        [[320.0, TAIL_MM], [100.0, TAIL_MM], [left, -1460.0], [left, -1220.0]],
    ];
    let along = |curve: [[f32; 2]; 4], t: f32| {
        let weights = [(1.0 - t).powi(3), 3.0 * t * (1.0 - t).powi(2), 3.0 * t * t * (1.0 - t), t.powi(3)];
        curve.into_iter().zip(weights).map(|(point, weight)| Vec2::from(point) * weight).sum()
    };
    let bent = curves.into_iter().flat_map(|curve| (0..12).map(move |step| along(curve, step as f32 / 12.0)));
    [Vec2::new(left, front_mm), Vec2::new(right, front_mm)]
        .into_iter()
        .chain(bent)
        .chain([Vec2::new(left, -1220.0)])
        .collect()
}

fn add_leg(builder: &mut MeshBuilder, x: f32, z: f32, top_mm: f32, radius_mm: f32) {
    let [foot, top] = [FLOOR_MM, top_mm].map(|y| Vec3::new(x, y, z));
    builder.egg([(foot, [0.55 * radius_mm; 2]), (top, [radius_mm; 2])], 30.0);
}

/// All of the grand but the keyboard and its case.
pub fn add_grand_piano(mesh: &mut Mesh<SolidVertex>) {
    const LID_RADIANS: f32 = 0.5;
    let [left, right] = SIDES_MM;
    let middle = size::MIRROR_MM;
    let legs = [(left + 75.0, -250.0), (right - 75.0, -250.0), (330.0, -1380.0)];
    let (identity, first) = (Transform::identity(), mesh.vertices.len() as u32);
    let mut lacquer = mesh.builder(ROOM_NODE, Material::Lacquer);
    // The key bed has no top, which the keyboard's case would hide.
    lacquer.block([-CHEEK_MM, size::WIDTH_MM + CHEEK_MM], [BELLY_MM + 25.0, -59.0], [-340.0, 20.0]);
    let Mesh { vertices, triangles } = &mut *lacquer.mesh;
    triangles.retain(|&[corner, ..]| corner < first || vertices[corner as usize].normal[1] < 1.0);
    let case = outline(CASE_BACK_MM);
    lacquer.wall(&[&case[1..], &case[..1]].concat(), 34.0, [BELLY_MM, RIM_MM]);
    lacquer.block(SIDES_MM, [BELLY_MM, RIM_MM - 14.0], [CASE_BACK_MM - 14.0, CASE_BACK_MM]);
    for cheek in [[left, left + 40.0], [right - 40.0, right]] {
        lacquer.block(cheek, [BELLY_MM, RIM_MM], [CASE_BACK_MM - 1.0, -140.0]);
    }
    for (x, z) in legs {
        add_leg(&mut lacquer, x, z, BELLY_MM + 40.0, 52.0);
    }
    // The lyre, which carries the pedals.
    lacquer.block([middle - 175.0, middle + 175.0], [FLOOR_MM + 25.0, FLOOR_MM + 115.0], [-420.0, -320.0]);
    for x in [middle - 75.0, middle + 75.0] {
        lacquer.block([x - 22.0, x + 22.0], [FLOOR_MM + 115.0, BELLY_MM], [-390.0, -350.0]);
    }
    for (x, z) in legs {
        let castor = [FLOOR_MM, FLOOR_MM + 60.0].map(|y| (Vec3::new(x, y, z), [35.0; 2]));
        mesh.builder(ROOM_NODE, Material::Brass).egg(castor, 5.0);
    }
    // The iron frame's struts, each from the tuning pins to the rim.
    for [x, end_x, end_z] in
        [[20.0, 40.0, -1380.0], [345.0, 420.0, -1510.0], [690.0, 700.0, -1220.0], [960.0, 950.0, -815.0]]
    {
        let strut = [[x - 13.0, -250.0], [x + 13.0, -250.0], [end_x + 11.0, end_z], [end_x - 11.0, end_z]];
        mesh.builder(ROOM_NODE, Material::Brass).slab(&strut.map(Vec2::from), [PLATE_MM, PLATE_MM + 26.0], identity);
    }
    let inside: Vec<Vec2> = case.into_iter().map(|point| point.lerp(&Vec2::new(380.0, -820.0), 0.01)).collect();
    mesh.builder(ROOM_NODE, Material::Strings).slab(&inside, [BELLY_MM + 5.0, PLATE_MM], identity);
    let mut lid = mesh.builder(LID_NODE, Material::Lacquer);
    let desk = Transform::new(Vec3::new(middle, RIM_MM, -300.0), -Vec3::x() * 0.3);
    let board = [[-310.0, 7.0], [310.0, 7.0], [310.0, -7.0], [-310.0, -7.0]].map(Vec2::from);
    lid.slab(&board, [0.0, 225.0], desk);
    lid.block([left + 30.0, right - 30.0], [RIM_MM - 14.0, RIM_MM], [-440.0, CASE_BACK_MM - 14.0]);
    let hinge = Vec3::new(left, RIM_MM, 0.0);
    let raised = Transform::new(hinge, Vec3::z() * LID_RADIANS) * Transform::from(-hinge);
    lid.slab(&outline(-470.0), [RIM_MM, RIM_MM + 18.0], raised);
    let prop = [
        Vec3::new(right - 40.0, RIM_MM, -540.0),
        raised.transform_point(&[right - 200.0, RIM_MM + 6.0, -540.0].into()).coords,
    ];
    lid.egg(prop.map(|end| (end, [11.0; 2])), 30.0);
    for node in PEDAL_NODES {
        let ends = [(Vec3::zeros(), [9.0, 8.0]), (Vec3::z() * 205.0, [25.0, 7.0])];
        mesh.builder(node, Material::Brass).egg(ends, 5.0);
    }
}

/// A bench, and for short legs a footrest that carries a second set of pedals.
pub fn add_bench(mesh: &mut Mesh<SolidVertex>, place: Place, seat: &Seat) {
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
