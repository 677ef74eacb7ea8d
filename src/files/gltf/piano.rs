//! The piano as a case and 88 keys. A key's node stands on the rail, so it only needs to turn.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::M_PER_MM;
use super::document::Document;
use crate::piano::{Compass, Key, size};
use crate::render::model::{self, PianoVertex, Shape};
use crate::rig::Vec3;

/// Name, colour in linear light and roughness, in the order of [`PianoVertex::material`].
const MATERIALS: [(&str, [f32; 3], f32); 4] = [
    ("Ivory", [0.86, 0.84, 0.78], 0.3),
    ("Ebony", [0.012, 0.012, 0.014], 0.35),
    ("Lacquer", [0.006, 0.006, 0.007], 0.12),
    ("Felt", [0.24, 0.012, 0.02], 1.0),
];

/// Gives each key's node, by [`Key::index`].
pub fn add(document: &mut Document) -> Vec<usize> {
    let materials = MATERIALS.map(|(name, colour, roughness)| document.material(name, colour, roughness));
    let shape = model::piano(Compass::FULL);
    let mut add_part = |name: String, key: f32, origin_mm: Vec3| {
        let made_of = |(index, &material): (usize, &usize)| {
            let is_own = |vertex: &PianoVertex| vertex.key == key && vertex.material == index as f32;
            primitive(document, &shape, is_own, origin_mm, material)
        };
        let primitives: Vec<Value> = materials.iter().enumerate().filter_map(made_of).collect();
        let mesh = document.add("meshes", json!({ "name": name, "primitives": primitives }));
        document.add("nodes", json!({ "name": name, "mesh": mesh, "translation": (origin_mm * M_PER_MM).as_slice() }))
    };
    let on_rail = |key: Key| Vec3::new(key.centre_mm(), 0.0, -size::PIVOT_MM);
    let keys: Vec<usize> =
        Key::all().map(|key| add_part(format!("Key{key}"), key.index() as f32, on_rail(key))).collect();
    let children = [keys.as_slice(), &[add_part("Case".into(), -1.0, Vec3::zeros())]].concat();
    let root = document.add("nodes", json!({ "name": "Piano", "children": children }));
    document.roots.push(root);
    keys
}

/// The triangles whose vertices are `is_own`, if there are any.
fn primitive(
    document: &mut Document,
    shape: &Shape<PianoVertex>,
    is_own: impl Fn(&PianoVertex) -> bool,
    origin_mm: Vec3,
    material: usize,
) -> Option<Value> {
    let own: Vec<(u32, &PianoVertex)> = (0..).zip(&shape.vertices).filter(|(_, vertex)| is_own(vertex)).collect();
    let places: BTreeMap<u32, u32> = own.iter().map(|(index, _)| *index).zip(0..).collect();
    let renumber = |[a, b, c]: &[u32; 3]| Some([*places.get(a)?, *places.get(b)?, *places.get(c)?]);
    let triangles: Vec<[u32; 3]> = shape.triangles.iter().filter_map(renumber).collect();
    triangles.first()?;
    let place = |(_, vertex): &(u32, &PianoVertex)| {
        (<[f32; 3]>::from((Vec3::from(vertex.position) - origin_mm) * M_PER_MM), vertex.normal)
    };
    let (positions, normals): (Vec<[f32; 3]>, Vec<[f32; 3]>) = own.iter().map(place).unzip();
    let attributes = json!({ "POSITION": document.attribute(&positions), "NORMAL": document.attribute(&normals) });
    Some(json!({ "attributes": attributes, "indices": document.triangles(&triangles), "material": material }))
}
