//! Rigid meshes. One of ours holds many nodes, and glTF wants a mesh for each.

use std::collections::BTreeMap;

use gltf_json::mesh::{Primitive, Semantic};
use gltf_json::{Index, Node};

use super::builder::GltfBuilder;
use super::units::M_PER_MM;
use crate::mesh::{Material, Mesh, SolidVertex};
use crate::rig::Vec3;

/// The materials of the keyboard, each with its name, linear colour and roughness.
const MATERIALS: [(Material, &str, [f32; 3], f32); 4] = [
    (Material::Ivory, "Ivory", [0.86, 0.84, 0.78], 0.3),
    (Material::Ebony, "Ebony", [0.012, 0.012, 0.014], 0.35),
    (Material::Lacquer, "Lacquer", [0.006, 0.006, 0.007], 0.12),
    (Material::Felt, "Felt", [0.24, 0.012, 0.02], 1.0),
];

/// A rigid mesh whose nodes are added to the file one at a time.
pub struct Solids {
    mesh: Mesh<SolidVertex>,
    /// Each [`SolidVertex::material`] that the mesh uses, with its index in the file.
    materials: Vec<(f32, Index<gltf_json::Material>)>,
}

impl Solids {
    /// Adds the materials that `mesh` uses.
    pub fn new(builder: &mut GltfBuilder, mesh: Mesh<SolidVertex>) -> Self {
        let mut materials = Vec::new();
        for (material, name, colour, roughness) in MATERIALS {
            let material = f32::from(material as u8);
            if mesh.vertices.iter().any(|vertex| vertex.material == material) {
                materials.push((material, builder.material(name, colour, roughness)));
            }
        }
        Self { mesh, materials }
    }

    /// Adds the vertices of one [`SolidVertex::node`], with their origin at `origin_mm`, if there are any.
    pub fn add(&self, builder: &mut GltfBuilder, name: &str, node: f32, origin_mm: Vec3) -> Option<Index<Node>> {
        let mut primitives = Vec::new();
        for &(material, index) in &self.materials {
            let is_own = |vertex: &SolidVertex| vertex.node == node && vertex.material == material;
            primitives.extend(self.primitive(builder, is_own, origin_mm, index));
        }
        if primitives.is_empty() {
            return None;
        }
        let mesh = builder.mesh(name, primitives);
        Some(builder.json.push(Node {
            name: Some(name.into()),
            mesh: Some(mesh),
            translation: Some((origin_mm * M_PER_MM).into()),
            ..Node::default()
        }))
    }

    /// The triangles whose vertices pass `is_own`, if there are any.
    fn primitive(
        &self,
        builder: &mut GltfBuilder,
        is_own: impl Fn(&SolidVertex) -> bool,
        origin_mm: Vec3,
        material: Index<gltf_json::Material>,
    ) -> Option<Primitive> {
        let own: Vec<(u32, &SolidVertex)> =
            (0..).zip(&self.mesh.vertices).filter(|(_, vertex)| is_own(vertex)).collect();
        let indices: BTreeMap<u32, u32> = own.iter().map(|(index, _)| *index).zip(0..).collect();
        let renumber = |[a, b, c]: &[u32; 3]| Some([*indices.get(a)?, *indices.get(b)?, *indices.get(c)?]);
        let triangles: Vec<[u32; 3]> = self.mesh.triangles.iter().filter_map(renumber).collect();
        if triangles.is_empty() {
            return None;
        }
        let positions: Vec<[f32; 3]> =
            own.iter().map(|(_, vertex)| ((Vec3::from(vertex.position) - origin_mm) * M_PER_MM).into()).collect();
        let normals: Vec<[f32; 3]> = own.iter().map(|(_, vertex)| vertex.normal).collect();
        let attributes =
            [(Semantic::Positions, builder.attribute(&positions)), (Semantic::Normals, builder.attribute(&normals))];
        Some(builder.primitive(attributes, &triangles, material))
    }
}
