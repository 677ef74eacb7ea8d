//! Rigid meshes, built from superellipsoids and slabs.

use std::f32::consts::{PI, TAU};

use bytemuck::{Pod, Zeroable};

use super::triangles::Mesh;
use crate::rig::{Transform, Vec2, Vec3};

/// A vertex of a rigid mesh, laid out as the shaders read it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct SolidVertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    /// The node that it moves with: a key's index, or one of the `_NODE` constants.
    pub node: f32,
    /// The discriminant of its [`Material`].
    pub material: f32,
}

/// What a rigid surface is made of.
#[derive(Clone, Copy)]
pub enum Material {
    Ivory,
    Ebony,
    Lacquer,
    Felt,
    Leather,
    Brass,
    Floor,
    /// The inside of the grand: its tuning pins, strings and dampers.
    Strings,
    Curtain,
}

/// Adds shapes of one node and one material to a mesh.
pub struct MeshBuilder<'a> {
    pub mesh: &'a mut Mesh<SolidVertex>,
    pub node: f32,
    pub material: Material,
}

impl Mesh<SolidVertex> {
    pub(super) fn builder(&mut self, node: usize, material: Material) -> MeshBuilder<'_> {
        MeshBuilder { mesh: self, node: node as f32, material }
    }
}

impl MeshBuilder<'_> {
    pub fn vertex(&self, position: Vec3, normal: Vec3) -> SolidVertex {
        let material = f32::from(self.material as u8);
        SolidVertex { position: position.into(), normal: normal.into(), node: self.node, material }
    }

    /// Adds a tapered superellipsoid. Each end has its position, and half the width and the depth that the shape
    /// tends to there. `fullness` is 2 for an ellipsoid, and more for blunter ends.
    pub fn egg(&mut self, [(from, first), (to, last)]: [(Vec3, [f32; 2]); 2], fullness: f32) {
        const RINGS: usize = 20;
        const SIDES: usize = 24;
        let along = (to - from).normalize();
        let wide = if along.x.abs() > 0.9 { Vec3::z() } else { (Vec3::x() - along * along.x).normalize() };
        let at = |ring: f32, side: f32| {
            let height = -(PI * (ring / RINGS as f32).clamp(0.0, 1.0)).cos();
            let share = 0.5 + 0.5 * height;
            let angle = TAU * side / SIDES as f32;
            let half = Vec2::from(first).lerp(&last.into(), share)
                * (1.0 - height.abs().powf(fullness)).powf(1.0 / fullness).max(1e-3);
            from.lerp(&to, share) + wide * half.x * angle.cos() + along.cross(&wide) * half.y * angle.sin()
        };
        let vertex = |ring: f32, side: f32| {
            let normal =
                (at(ring, side + 0.5) - at(ring, side - 0.5)).cross(&(at(ring + 0.5, side) - at(ring - 0.5, side)));
            self.vertex(at(ring, side), normal.normalize())
        };
        let rings: Vec<[SolidVertex; SIDES]> =
            (0..=RINGS).map(|ring| std::array::from_fn(|side| vertex(ring as f32, side as f32))).collect();
        self.mesh.loft(rings);
    }

    /// An upright slab. Its outline, in x and z, runs counter-clockwise from above, and all of it can
    /// be seen from its first point.
    pub fn slab(&mut self, outline: &[Vec2], heights_mm: [f32; 2], transform: Transform) {
        /// Sides that meet at less than this cosine keep their edge.
        const SMOOTH: f32 = 0.85;
        let count = outline.len();
        let outward = |from: usize| {
            let side = (outline[(from + 1) % count] - outline[from % count]).normalize();
            Vec3::new(-side.y, 0.0, side.x)
        };
        let mut face = |corners: &mut dyn Iterator<Item = (usize, usize, Vec3)>| {
            let first = self.mesh.vertices.len() as u32;
            for (index, level, normal) in corners {
                let point = Vec3::new(outline[index % count].x, heights_mm[level], outline[index % count].y);
                let vertex = self.vertex(transform.transform_point(&point.into()).coords, transform * normal);
                self.mesh.vertices.push(vertex);
            }
            let last = self.mesh.vertices.len() as u32 - 1;
            self.mesh.triangles.extend((first + 1..last).map(|corner| [first, corner, corner + 1]));
        };
        face(&mut (0..count).map(|index| (index, 1, Vec3::y())));
        face(&mut (0..count).map(|index| (count - index, 0, -Vec3::y())));
        for side in 0..count {
            let own = outward(side);
            let [start, end] = [side + count - 1, side + 1]
                .map(outward)
                .map(|other| if own.dot(&other) > SMOOTH { (own + other).normalize() } else { own });
            face(&mut [(side, 0, start), (side + 1, 0, end), (side + 1, 1, end), (side, 1, start)].into_iter());
        }
    }

    /// A wall with a bevelled top along `path`, which has the outside on its right when seen from above.
    pub fn wall(&mut self, path: &[Vec2], thickness_mm: f32, [bottom, top]: [f32; 2]) {
        const BEVEL_MM: f32 = 5.0;
        // Each is a distance inward, a height, and a normal's outward and upward parts.
        let section = [
            (0.0, bottom, 1.0, 0.0),
            (0.0, top - BEVEL_MM, 1.0, 0.0),
            (BEVEL_MM, top, 0.0, 1.0),
            (thickness_mm - BEVEL_MM, top, 0.0, 1.0),
            (thickness_mm, top - BEVEL_MM, -1.0, 0.0),
            (thickness_mm, bottom, -1.0, 0.0),
        ];
        let first = self.mesh.vertices.len() as u32;
        for (index, point) in path.iter().enumerate() {
            let side =
                |from: usize| path.get(from).zip(path.get(from.wrapping_add(1))).map(|(a, b)| (b - a).normalize());
            let along = [index.wrapping_sub(1), index].into_iter().filter_map(side).sum::<Vec2>().normalize();
            let outward = Vec3::new(-along.y, 0.0, along.x);
            for (inward_mm, y, out, up) in section {
                let vertex =
                    self.vertex(Vec3::new(point.x, y, point.y) - outward * inward_mm, outward * out + Vec3::y() * up);
                self.mesh.vertices.push(vertex);
            }
        }
        let count = section.len() as u32;
        let starts =
            (0..path.len() as u32 - 1).flat_map(|ring| (0..count - 1).map(move |at| first + ring * count + at));
        self.mesh
            .triangles
            .extend(starts.flat_map(|at| [[at, at + count, at + count + 1], [at, at + count + 1, at + 1]]));
    }

    /// Adds a box between these bounds in x, y and z.
    pub fn block(&mut self, [left, right]: [f32; 2], heights_mm: [f32; 2], [back, front]: [f32; 2]) {
        let outline = [[left, front], [right, front], [right, back], [left, back]].map(Vec2::from);
        self.slab(&outline, heights_mm, Transform::identity());
    }
}
