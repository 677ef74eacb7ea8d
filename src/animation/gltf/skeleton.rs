//! A node for each of a figure's bones.

use gltf_json::scene::UnitQuaternion;
use gltf_json::{Index, Node};

use super::builder::{GltfBuilder, in_metres};
use crate::animation::bvh::joint_prefix;
use crate::body::Figure;
use crate::character::{Character, FaceRules, SKIN_BONES, SkinBone, bone_frames};
use crate::rig::{Rig, Transform, Vec3};

/// The bones that a figure has in the file.
pub struct FigureNodes {
    /// What goes before each of its names.
    pub prefix: &'static str,
    /// Each after its parent.
    pub bones: Vec<SkinBone>,
    rig: Rig,
    eyes: [Vec3; 2],
    pub face_rules: FaceRules,
    /// By [`SkinBone::index`]. The entries of other bones mean nothing.
    nodes: [Index<Node>; SKIN_BONES],
}

impl FigureNodes {
    /// Adds the joints of the `figure` at `index` of a frame, in its pose, and any further bones of its `character`.
    pub fn add(builder: &mut GltfBuilder, index: usize, figure: &Figure, character: Option<&Character>) -> Self {
        let rig = figure.rig();
        let mut added = Self {
            prefix: joint_prefix(index),
            bones: character.map_or_else(|| rig.joints().map(SkinBone::Joint).collect(), |_| SkinBone::all().collect()),
            rig,
            eyes: character.map_or([Vec3::zeros(); 2], |character| character.eyes),
            face_rules: character.map(|character| character.face_rules).unwrap_or_default(),
            nodes: [Index::new(0); SKIN_BONES],
        };
        let local = added.local_transforms(figure);
        // Children come first, since a parent lists them.
        for &bone in added.bones.iter().rev() {
            let children = added.children(Some(bone));
            added.nodes[bone.index()] = builder.json.push(Node {
                name: Some(format!("{}{}", added.prefix, bone.name())),
                translation: Some(local[bone.index()].translation.vector.into()),
                rotation: Some(UnitQuaternion(local[bone.index()].rotation.coords.into())),
                children: Some(children).filter(|children| !children.is_empty()),
                ..Node::default()
            });
        }
        let name = format!("{}{}", added.prefix, if rig == Rig::Body { "Pianist" } else { "Hands" });
        builder.add_to_scene(Node { name: Some(name), children: Some(added.children(None)), ..Node::default() });
        added
    }

    pub fn node(&self, bone: SkinBone) -> Index<Node> {
        self.nodes[bone.index()]
    }

    pub fn parent(&self, bone: SkinBone) -> Option<SkinBone> {
        if let SkinBone::Joint(joint) = bone { self.rig.parent(joint) } else { Some(bone.joint()) }.map(SkinBone::Joint)
    }

    fn children(&self, parent: Option<SkinBone>) -> Vec<Index<Node>> {
        self.bones.iter().filter(|&&bone| self.parent(bone) == parent).map(|&bone| self.node(bone)).collect()
    }

    /// Each bone's frame in its parent's, in metres and by [`SkinBone::index`].
    pub fn local_transforms(&self, figure: &Figure) -> [Transform; SKIN_BONES] {
        let frames = bone_frames(figure, self.eyes, &self.face_rules);
        let mut local = frames;
        for &bone in &self.bones {
            let parent = self.parent(bone).map_or(Transform::identity(), |parent| frames[parent.index()]);
            local[bone.index()] = in_metres(parent.inv_mul(&frames[bone.index()]));
        }
        local
    }
}
