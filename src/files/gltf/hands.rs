//! The hands as two meshes on one skeleton. The left is mirrored in its vertices, because a
//! negative scale turns a skinned mesh inside out in many programs.

use serde_json::json;

use super::M_PER_MM;
use super::document::Document;
use crate::engine::Frame;
use crate::motion::ease;
use crate::piano::{Hand, PerHand};
use crate::render::SkinTone;
use crate::render::model::{self, Detail, HandVertex};
use crate::rig::{Bone, Placement, Skeleton, Vec2, Vec3, world};

/// In linear light, as the renderer paints them.
const CUFF: [f32; 3] = [0.56, 0.56, 0.58];
const SLEEVE: [f32; 3] = [0.020, 0.022, 0.030];
const NAIL: [f32; 3] = [0.78, 0.52, 0.47];
const FLUSH: [f32; 3] = [1.0, 0.76, 0.76];
const GAMMA: f32 = 2.2;

/// Each bone's node, by [`Bone::index`].
pub type Nodes = PerHand<[usize; Bone::COUNT]>;

/// A bone's place against its parent's, in the file's space.
pub fn local(hand: Hand, skeleton: &Skeleton, bone: Bone) -> Placement {
    let place = |bone: Bone| in_metres(hand, &skeleton.bones[bone.index()]);
    let mut local = bone.parent().map_or(place(bone), |parent| place(parent).inv_mul(&place(bone)));
    local.rotation.renormalize();
    local
}

fn in_metres(hand: Hand, bone: &Placement) -> Placement {
    let mut placement = world::placement(hand, bone);
    placement.translation.vector *= M_PER_MM;
    placement
}

pub fn add(document: &mut Document, first: &Frame, tone: SkinTone) -> Nodes {
    let nodes = PerHand::from_fn(|hand| add_bones(document, hand, &first.hands[hand].skeleton()));
    let arms = nodes.0.map(|nodes| nodes[Bone::Forearm.index()]);
    let root = document.add("nodes", json!({ "name": "Hands", "children": arms }));
    document.roots.push(root);

    let unbind = |hand: Hand, bone: Bone| -> [f32; 16] {
        let mut bind = model::bind_pose(bone);
        bind.translation.vector *= first.hands[hand].scale;
        bytemuck::cast(in_metres(hand, &bind).inverse().to_homogeneous().data.0)
    };
    let matrices: Vec<_> =
        Hand::BOTH.into_iter().flat_map(|hand| Bone::all().map(move |bone| unbind(hand, bone))).collect();
    let skin =
        json!({ "name": "Hands", "joints": nodes.0.as_flattened(), "inverseBindMatrices": document.floats(&matrices) });
    let (skin, material) = (document.add("skins", skin), document.material("Skin", [1.0; 3], 0.6));
    for hand in Hand::BOTH {
        let mesh = add_mesh(document, hand, first.hands[hand].scale, tone, material);
        let node =
            document.add("nodes", json!({ "name": format!("{}HandMesh", hand.name()), "mesh": mesh, "skin": skin }));
        document.roots.push(node);
    }
    nodes
}

fn add_bones(document: &mut Document, hand: Hand, skeleton: &Skeleton) -> [usize; Bone::COUNT] {
    let mut nodes = [0; Bone::COUNT];
    // Children first, since a parent lists them.
    for bone in Bone::all().collect::<Vec<_>>().into_iter().rev() {
        let place = local(hand, skeleton, bone);
        let mut node = json!({
            "name": format!("{}{}", hand.name(), bone.name()),
            "translation": place.translation.vector.as_slice(),
            "rotation": place.rotation.coords.as_slice(),
        });
        let children: Vec<usize> =
            Bone::all().filter(|child| child.parent() == Some(bone)).map(|child| nodes[child.index()]).collect();
        if !children.is_empty() {
            node["children"] = children.into();
        }
        nodes[bone.index()] = document.add("nodes", node);
    }
    nodes
}

fn add_mesh(document: &mut Document, hand: Hand, scale: f32, tone: SkinTone, material: usize) -> usize {
    fn each<T>(value: impl Fn(&HandVertex) -> T) -> Vec<T> {
        model::hand(Detail::Smooth).vertices.iter().map(value).collect()
    }
    let first_joint = hand as u8 * Bone::COUNT as u8;
    let position = |vertex: &HandVertex| (world::point(hand, Vec3::from(vertex.position) * scale) * M_PER_MM).into();
    let joints = |vertex: &HandVertex| {
        std::array::from_fn(|i| if vertex.weights[i] > 0.0 { first_joint + vertex.bones[i] as u8 } else { 0 })
    };
    let attributes = json!({
        "POSITION": document.attribute::<3>(&each(position)),
        "NORMAL": document.attribute::<3>(&each(|vertex| world::direction(hand, vertex.normal.into()).into())),
        "COLOR_0": document.attribute(&each(|vertex| colour(vertex, tone))),
        "JOINTS_0": document.joints(&each(joints)),
        "WEIGHTS_0": document.attribute(&each(|vertex| vertex.weights)),
    });
    let mut triangles = model::hand(Detail::Smooth).triangles.clone();
    if hand == Hand::Left {
        triangles.iter_mut().for_each(|triangle| triangle.reverse());
    }
    let primitive =
        json!({ "attributes": attributes, "indices": document.triangles(&triangles), "material": material });
    document.add("meshes", json!({ "name": format!("{}Hand", hand.name()), "primitives": [primitive] }))
}

/// The renderer's complexion, as far as a colour at each vertex can show it.
fn colour(vertex: &HandVertex, tone: SkinTone) -> [f32; 3] {
    let [redness, palm, material, _] = vertex.complexion;
    if material > 0.5 {
        return if material > 1.5 { SLEEVE } else { CUFF };
    }
    let [back, inside] =
        tone.colours().map(|colour| Vec3::from(colour.map(|channel| (f32::from(channel) / 255.0).powf(GAMMA))));
    let skin = back.lerp(&inside, palm).component_mul(&Vec3::repeat(1.0).lerp(&FLUSH.into(), redness));
    let nail = ease(1.15, 0.9, Vec2::new(vertex.marks[0], vertex.marks[1]).norm()) * ease(0.6, 0.1, palm);
    skin.lerp(&NAIL.into(), nail).map(|channel| channel.clamp(0.0, 1.0)).into()
}
