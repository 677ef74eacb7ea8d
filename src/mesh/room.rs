//! What stands around the keyboard in the Pianist view: a grand piano, benches and a floor.

use super::solid::{EggEnd, Material, MeshBuilder, SolidVertex};
use super::triangles::Mesh;
use crate::body::room::{FLOOR_MM, HEEL_MM, PEDAL_PITCH_MM, Place};
use crate::piano::size;
use crate::rig::{Seat, Transform, Vec2, Vec3};

/// The node of all that stands still.
const ROOM_NODE: usize = 0;
/// The node of the lid and its prop, which some views hide.
pub const LID_NODE: usize = 1;
/// The nodes of the three pedals from the left, and then of an extender's three. Each rocks about its origin.
pub const PEDAL_NODES: std::ops::Range<usize> = 2..8;
/// The number of nodes in the room.
pub const ROOM_NODES: usize = PEDAL_NODES.end;

/// Where in the world the pedal at `index` from the left is hinged.
pub fn pedal_hinge(index: usize) -> Vec3 {
    Vec3::new(HEEL_MM.x + PEDAL_PITCH_MM * (index as f32 - 1.0), FLOOR_MM + 52.0, -340.0)
}

/// The least and the greatest X and Z of a player's bench.
pub fn bench_box_mm(place: Place, seat: &Seat) -> [f32; 4] {
    let middle = place.seat(seat);
    let half_mm = if place.is_duet { 290.0 } else { 370.0 };
    [middle.x - half_mm, middle.z - 0.27 * seat.distance_mm, middle.x + half_mm, middle.z + 210.0]
}

const SIDES_MM: [f32; 2] = [-66.0, size::WIDTH_MM + 66.0];
/// The heights of the underside of the case, and of its rim.
const BELLY_MM: f32 = -135.0;
const RIM_MM: f32 = 95.0;

/// The case from above: the straight bass side, the bent treble side and the round tail.
fn outline(front_mm: f32) -> Vec<Vec2> {
    let [left, right] = SIDES_MM;
    let curves = [
        [[right, -520.0], [right, -800.0], [900.0, -760.0], [770.0, -1130.0]],
        [[770.0, -1130.0], [680.0, -1400.0], [600.0, -1560.0], [320.0, -1560.0]],
        [[320.0, -1560.0], [100.0, -1560.0], [left, -1460.0], [left, -1220.0]],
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

/// The grand piano without its keyboard, the floor, and a bench for each of `seats`, in the world.
pub fn room(seats: &[(Place, Seat)]) -> Mesh<SolidVertex> {
    let mut mesh = Mesh::empty();
    add_grand_piano(&mut mesh);
    for (place, seat) in seats {
        add_bench(&mut mesh, *place, seat);
    }
    let floor = [size::MIRROR_MM - 6000.0, size::MIRROR_MM + 6000.0];
    MeshBuilder::new(&mut mesh, ROOM_NODE, Material::Floor).block(floor, [FLOOR_MM - 1.0, FLOOR_MM], [-6000.0, 6000.0]);
    mesh
}

/// A bench, and for short legs a footrest that carries a second set of pedals.
fn add_bench(mesh: &mut Mesh<SolidVertex>, place: Place, seat: &Seat) {
    let [left, front, right, back] = bench_box_mm(place, seat);
    let top = seat.height_mm;
    let mut lacquer = MeshBuilder::new(mesh, ROOM_NODE, Material::Lacquer);
    lacquer.block([left, right], [top - 115.0, top - 45.0], [front, back]);
    for (x, z) in [left + 35.0, right - 35.0].into_iter().flat_map(|x| [(x, front + 35.0), (x, back - 35.0)]) {
        add_leg(&mut lacquer, x, z, top - 80.0, 27.0);
    }
    if seat.extender.y > 0.0 {
        let [height, z] = [FLOOR_MM + seat.extender.y, HEEL_MM.z + seat.extender.z];
        let middle = place.seat(seat).x;
        let sides = if place.works_pedals() {
            [middle.min(HEEL_MM.x) - 190.0, middle.max(HEEL_MM.x) + 190.0]
        } else {
            [middle - 190.0, middle + 190.0]
        };
        lacquer.block(sides, [FLOOR_MM, height], [z - 330.0, z + 25.0]);
        if place.works_pedals() {
            lacquer.block([HEEL_MM.x - 170.0, HEEL_MM.x + 170.0], [height, height + 90.0], [z - 330.0, z - 250.0]);
        }
    }
    let cushion = [left - 15.0, right + 15.0]
        .map(|x| EggEnd::new(Vec3::new(x, top - 36.0, front.midpoint(back)), [(back - front) / 2.0 + 20.0, 42.0]));
    MeshBuilder::new(mesh, ROOM_NODE, Material::Leather).egg(cushion, 14.0);
}

fn add_leg(builder: &mut MeshBuilder, x: f32, z: f32, top_mm: f32, radius_mm: f32) {
    builder.egg(
        [
            EggEnd::new(Vec3::new(x, FLOOR_MM, z), [0.55 * radius_mm; 2]),
            EggEnd::new(Vec3::new(x, top_mm, z), [radius_mm; 2]),
        ],
        30.0,
    );
}

fn add_grand_piano(mesh: &mut Mesh<SolidVertex>) {
    const LID_RADIANS: f32 = 0.5;
    let [left, right] = SIDES_MM;
    let middle = size::MIRROR_MM;
    let identity = Transform::identity();
    let mut lacquer = MeshBuilder::new(mesh, ROOM_NODE, Material::Lacquer);
    lacquer.block(SIDES_MM, [BELLY_MM + 25.0, -59.0], [-340.0, 20.0]);
    lacquer.slab(&outline(-300.0), [BELLY_MM, RIM_MM], identity);
    for (x, z) in [(left + 75.0, -250.0), (right - 75.0, -250.0), (330.0, -1380.0)] {
        add_leg(&mut lacquer, x, z, BELLY_MM + 40.0, 52.0);
    }
    // The lyre, which carries the pedals.
    lacquer.block([middle - 175.0, middle + 175.0], [FLOOR_MM + 25.0, FLOOR_MM + 115.0], [-420.0, -320.0]);
    for x in [middle - 75.0, middle + 75.0] {
        lacquer.block([x - 22.0, x + 22.0], [FLOOR_MM + 115.0, BELLY_MM], [-390.0, -350.0]);
    }
    let inside: Vec<Vec2> =
        outline(-470.0).into_iter().map(|point| point.lerp(&Vec2::new(380.0, -820.0), 0.08)).collect();
    MeshBuilder::new(mesh, ROOM_NODE, Material::Brass).slab(&inside, [RIM_MM, RIM_MM + 1.5], identity);
    let mut lid = MeshBuilder::new(mesh, LID_NODE, Material::Lacquer);
    let hinge = Vec3::new(left, RIM_MM, 0.0);
    let raised = Transform::new(hinge, Vec3::z() * LID_RADIANS) * Transform::from(-hinge);
    lid.slab(&outline(-470.0), [RIM_MM, RIM_MM + 18.0], raised);
    let prop = [
        Vec3::new(right - 40.0, RIM_MM, -540.0),
        raised.transform_point(&[right - 200.0, RIM_MM + 6.0, -540.0].into()).coords,
    ];
    lid.egg(prop.map(|end| EggEnd::new(end, [11.0; 2])), 30.0);
    for node in PEDAL_NODES {
        let ends = [EggEnd::new(Vec3::zeros(), [9.0, 8.0]), EggEnd::new(Vec3::z() * 205.0, [25.0, 7.0])];
        MeshBuilder::new(mesh, node, Material::Brass).egg(ends, 5.0);
    }
}
