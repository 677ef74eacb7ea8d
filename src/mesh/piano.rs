//! The keys and the case around them, as bevelled blocks in the world.

use super::solid::{Material, MeshBuilder, SolidVertex};
use super::triangles::Mesh;
use crate::piano::{Hand, Key, KeyRange, size};
use crate::rig::Vec3;

/// The node of the case, which does not move. Each key's node is its index.
pub const CASE_NODE: f32 = -1.0;
/// The foot and the top of the fallboard's face. It leans back, so that a camera above the player sees the hands in it.
pub const FALLBOARD_FACE_MM: [Vec3; 2] = [Vec3::new(0.0, 0.0, BACK_MM - 0.5), Vec3::new(0.0, 66.0, BACK_MM - 28.0)];
/// Where the keys end, and where their case does.
const BACK_MM: f32 = -size::LENGTH_MM;
pub(super) const CASE_BACK_MM: f32 = -218.0;
/// How far the case reaches beyond the keys at each side.
pub(super) const CHEEK_MM: f32 = 62.0;

/// A block's outline at one height: the height, how far its sides and its front are drawn in, and
/// how far its surface there faces up, from 0 to 1.
type Section = [f32; 4];

/// Whether a vertex is one of the fallboard's face.
pub fn is_on_fallboard(vertex: &SolidVertex) -> bool {
    vertex.node == CASE_NODE
        && vertex.normal[2] > 0.9
        && FALLBOARD_FACE_MM.iter().any(|it| it.yz() == Vec3::from(vertex.position).yz())
}

/// How far a key has rocked about its rail, in radians.
pub fn key_angle(key: Key, depth: f32) -> f32 {
    depth * key.spot(Hand::Right).dip_mm(0.0) / size::PIVOT_MM
}

/// The keys of `keyboard` at rest.
pub fn keys(keyboard: KeyRange) -> Mesh<SolidVertex> {
    const TOP: f32 = size::BLACK_TOP_MM;
    const BLACK: &[Section] =
        &[[-12.0, 0.0, 0.0, 0.1], [1.0, 0.3, 0.0, 0.15], [TOP - 1.1, 1.6, 4.0, 0.3], [TOP, 2.6, 5.6, 1.0]];
    const WHITE: &[Section] = &[[-24.0, 0.0, 1.8, 0.0], [-0.7, 0.0, 1.8, 0.15], [0.0, 0.7, 1.8, 1.0]];
    /// Its top overhangs its front. As a block of its own, that adds no long slivers, which are slow to draw.
    const LIP: &[Section] = &[[-2.3, 0.0, 0.0, 0.0], [-0.7, 0.0, 0.0, 0.15], [0.0, 0.7, 0.7, 1.0]];
    const GAP_MM: f32 = 0.8;
    let mut mesh = Mesh::default();
    // Black keys first: they hide part of the white ones, which then need no shading there.
    for key in keyboard.keys().filter(|key| key.is_black()).chain(keyboard.keys().filter(|key| !key.is_black())) {
        let (material, width_mm, front_mm, corner_mm, sections) = if key.is_black() {
            (Material::Ebony, size::BLACK_WIDTH_MM, -size::HEAD_MM, 1.4, BLACK)
        } else {
            (Material::Ivory, size::WHITE_PITCH_MM - GAP_MM, 0.0, 1.6, WHITE)
        };
        let across = [key.centre_mm() - width_mm / 2.0, key.centre_mm() + width_mm / 2.0];
        let mut builder = mesh.builder(key.index(), material);
        builder.rounded(across, [BACK_MM - 6.0, front_mm], corner_mm, sections);
        if !key.is_black() {
            builder.rounded(across, [-6.0, front_mm], corner_mm, LIP);
        }
    }
    // The felt behind the keys, and a bed that closes the gaps between them.
    let across = [keyboard.edges_mm()[0] - 1.0, keyboard.edges_mm()[1] + 1.0];
    let mut case = MeshBuilder { mesh: &mut mesh, node: CASE_NODE, material: Material::Felt };
    case.rounded(across, [BACK_MM - 7.0, BACK_MM + 2.5], 0.5, &bevelled(-12.0, 2.5, 1.0));
    case.material = Material::Lacquer;
    case.rounded(across, [BACK_MM - 7.0, 3.0], 1.0, &bevelled(-30.0, -23.0, 1.0));
    mesh
}

/// The same, and a case that fits them.
pub fn piano(keyboard: KeyRange) -> Mesh<SolidVertex> {
    let mut mesh = keys(keyboard);
    let [left, right] = keyboard.edges_mm();
    let between = [left - 1.0, right + 1.0];
    let case = [left - CHEEK_MM, right + CHEEK_MM];
    let mut lacquer = MeshBuilder { mesh: &mut mesh, node: CASE_NODE, material: Material::Lacquer };
    let [foot, top] = FALLBOARD_FACE_MM;
    let lean = (foot.z - top.z) / (top - foot).norm();
    let fallboard = [
        [-60.0, 0.0, 0.0, 0.0],
        [foot.y, 0.0, 0.0, lean],
        [top.y, 0.0, foot.z - top.z, lean],
        [top.y + 5.0, 1.0, foot.z - top.z + 4.0, 0.8],
        [top.y + 7.0, 3.0, foot.z - top.z + 11.0, 1.0],
    ];
    lacquer.rounded(case, [CASE_BACK_MM, foot.z], 3.0, &fallboard);
    for cheek in [[case[0], between[0]], [between[1], case[1]]] {
        lacquer.rounded(cheek, [BACK_MM - 12.0, 20.0], 4.0, &bevelled(-60.0, 13.0, 4.0));
    }
    lacquer.rounded(between, [2.0, 20.0], 1.0, &bevelled(-60.0, -14.0, 3.0));
    mesh
}

impl MeshBuilder<'_> {
    /// Adds a block between these bounds in x and z, with rounded corners, through `sections` from the bottom up.
    fn rounded(&mut self, x: [f32; 2], z: [f32; 2], corner_mm: f32, sections: &[Section]) {
        let ring = |&section: &Section| ring(x, z, corner_mm, section).map(|(at, normal)| self.vertex(at, normal));
        let rings: Vec<_> = sections.iter().map(ring).collect();
        self.mesh.loft(rings);
    }
}

fn bevelled(bottom: f32, top: f32, bevel: f32) -> [Section; 4] {
    [
        [bottom, 0.0, 0.0, 0.0],
        [top - bevel, 0.0, 0.0, 0.0],
        [top - 0.3 * bevel, 0.3 * bevel, 0.3 * bevel, 0.7],
        [top, bevel, bevel, 1.0],
    ]
}

/// A rectangle with rounded corners, and its normals.
fn ring(x: [f32; 2], z: [f32; 2], corner_mm: f32, [y, side_mm, front_mm, up]: Section) -> [(Vec3, Vec3); 8] {
    let [left, right] = [x[0] + side_mm, x[1] - side_mm];
    let [back, front] = [z[0] + side_mm, z[1] - front_mm];
    let level = (1.0 - up * up).sqrt();
    [
        (left + corner_mm, front, 0.0, 1.0),
        (right - corner_mm, front, 0.0, 1.0),
        (right, front - corner_mm, 1.0, 0.0),
        (right, back + corner_mm, 1.0, 0.0),
        (right - corner_mm, back, 0.0, -1.0),
        (left + corner_mm, back, 0.0, -1.0),
        (left, back + corner_mm, -1.0, 0.0),
        (left, front - corner_mm, -1.0, 0.0),
    ]
    .map(|(x, z, out_x, out_z)| (Vec3::new(x, y, z), Vec3::new(out_x * level, up, out_z * level)))
}
