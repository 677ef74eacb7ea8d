//! The piano as a case and 88 keys. Our one mesh holds them all, and glTF wants a mesh for each. A key's node stands on
//! the rail, so it only needs to turn.

use std::collections::BTreeMap;

use gltf_json::mesh::{Primitive, Semantic};
use gltf_json::{Index, Node};

use super::builder::{GltfBuilder, M_PER_MM};
use crate::mesh::{self, CASE_NODE, Material, Mesh, SolidVertex};
use crate::piano::{Key, KeyRange, size};
use crate::rig::Vec3;

/// The materials of the keyboard, each with its name, linear colour and roughness.
const MATERIALS: [(Material, &str, [f32; 3], f32); 4] = [
    (Material::Ivory, "Ivory", [0.86, 0.84, 0.78], 0.3),
    (Material::Ebony, "Ebony", [0.012, 0.012, 0.014], 0.35),
    (Material::Lacquer, "Lacquer", [0.006, 0.006, 0.007], 0.12),
    (Material::Felt, "Felt", [0.24, 0.012, 0.02], 1.0),
];

/// Adds the piano, and returns each key's node, by [`Key::index`].
pub fn add(builder: &mut GltfBuilder) -> Vec<Index<Node>> {
    let piano = mesh::piano(KeyRange::FULL);
    let materials = MATERIALS.map(|(material, name, colour, roughness)| {
        (f32::from(material as u8), builder.material(name, colour, roughness))
    });
    // Adds the vertices of one `SolidVertex::node`, with their origin at `origin_mm`.
    let mut add_node = |name: String, node: f32, origin_mm: Vec3| {
        let primitives = materials.iter().filter_map(|&(material, index)| {
            let is_own = |vertex: &SolidVertex| vertex.node == node && vertex.material == material;
            primitive(builder, &piano, is_own, origin_mm, index)
        });
        let primitives = primitives.collect();
        let (mesh, translation) = (Some(builder.mesh(&name, primitives)), Some((origin_mm * M_PER_MM).into()));
        builder.json.push(Node { name: Some(name), mesh, translation, ..Node::default() })
    };
    let on_rail = |key: Key| Vec3::new(key.centre_mm(), 0.0, -size::PIVOT_MM);
    let keys: Vec<_> = Key::all().map(|key| add_node(format!("Key{key}"), key.index() as f32, on_rail(key))).collect();
    let children = keys.iter().copied().chain([add_node("Case".into(), CASE_NODE, Vec3::zeros())]).collect();
    builder.add_to_scene(Node { name: Some("Piano".into()), children: Some(children), ..Node::default() });
    keys
}

/// The triangles whose vertices pass `is_own`, if there are any.
fn primitive(
    builder: &mut GltfBuilder,
    mesh: &Mesh<SolidVertex>,
    is_own: impl Fn(&SolidVertex) -> bool,
    origin_mm: Vec3,
    material: Index<gltf_json::Material>,
) -> Option<Primitive> {
    let own: Vec<(u32, &SolidVertex)> = (0..).zip(&mesh.vertices).filter(|(_, vertex)| is_own(vertex)).collect();
    let indices: BTreeMap<u32, u32> = own.iter().map(|(index, _)| *index).zip(0..).collect();
    let renumber = |[a, b, c]: &[u32; 3]| Some([*indices.get(a)?, *indices.get(b)?, *indices.get(c)?]);
    let triangles: Vec<[u32; 3]> = mesh.triangles.iter().filter_map(renumber).collect();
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
