//! The piano as a case and 88 keys. A key's node stands on the rail, so it only needs to turn.

use gltf_json::{Index, Node};

use super::builder::GltfBuilder;
use super::solid::Solids;
use crate::mesh::{self, CASE_NODE};
use crate::piano::{Key, KeyRange, size};
use crate::rig::Vec3;

/// Adds the piano, and returns each key's node, by [`Key::index`].
pub fn add(builder: &mut GltfBuilder) -> Vec<Index<Node>> {
    let solids = Solids::new(builder, mesh::piano(KeyRange::FULL));
    let on_rail = |key: Key| Vec3::new(key.centre_mm(), 0.0, -size::PIVOT_MM);
    let keys: Vec<_> = Key::all()
        .filter_map(|key| solids.add(builder, &format!("Key{key}"), key.index() as f32, on_rail(key)))
        .collect();
    let children = keys.iter().copied().chain(solids.add(builder, "Case", CASE_NODE, Vec3::zeros())).collect();
    builder.add_to_scene(Node { name: Some("Piano".into()), children: Some(children), ..Node::default() });
    keys
}
