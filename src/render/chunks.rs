//! A character's triangles in runs that move together, so that those which a picture lacks cost nothing.

use std::collections::BTreeMap;
use std::ops::Range;

use super::camera::Camera;
use crate::character::{Deformation, SkinBone, SkinVertex};
use crate::mesh::Mesh;
use crate::rig::{BodyPart, Vec3};

/// Expressions and outlines take a surface no further than this from where its bones put it.
const MARGIN_MM: f32 = 25.0;

/// The triangles that one bone moves most.
pub struct Chunk {
    pub triangles: Range<usize>,
    /// Whether the bones of the arms, taken together, move a corner of each more than the rest do.
    pub is_of_arm: bool,
    /// Whether the head or the neck is that bone.
    pub is_of_head: bool,
    /// Whether a spring bends it, and may so take it anywhere.
    swings: bool,
    /// Each bone that moves it at all, with the least and the greatest corner of the box that holds what it moves.
    boxes: BTreeMap<usize, [Vec3; 2]>,
}

/// What a picture has of a chunk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sight {
    Nothing,
    /// It is a forearm or a hand, or lies below the keys.
    Solid,
    /// It may give way to the camera.
    MayFade,
}

/// The triangles of `mesh` in the order of their chunks, and those.
pub fn of(mesh: &Mesh<SkinVertex>) -> (Vec<[u32; 3]>, Vec<Chunk>) {
    let parts: Vec<Option<BodyPart>> = SkinBone::all().map(|bone| bone.joint().body_part()).collect();
    let is_of_arm = |corner: u32| {
        let shares = mesh.vertices[corner as usize].shares();
        shares.filter(|it| matches!(parts[it.0], None | Some(BodyPart::UpperArm))).map(|it| it.1).sum::<f32>() > 0.5
    };
    let key = |triangle: &[u32; 3]| {
        (triangle.iter().copied().any(is_of_arm), mesh.vertices[triangle[0] as usize].bones[0] as usize)
    };
    let mut triangles = mesh.triangles.clone();
    triangles.sort_by_cached_key(key);
    let mut chunks: Vec<Chunk> = Vec::new();
    for own in triangles.chunk_by(|a, b| key(a) == key(b)) {
        let ((is_of_arm, bone), first) = (key(&own[0]), chunks.last().map_or(0, |last| last.triangles.end));
        let (mut boxes, mut swings) = (BTreeMap::new(), false);
        for vertex in own.as_flattened().iter().map(|&corner| &mesh.vertices[corner as usize]) {
            let at = Vec3::from(vertex.position);
            for (anchor, _) in vertex.ties().filter(|tie| tie.1 > 0.0) {
                let [least, greatest]: &mut [Vec3; 2] = boxes.entry(anchor.bone).or_insert([at; 2]);
                (*least, *greatest) = (least.inf(&at), greatest.sup(&at));
                swings |= anchor.spring.is_some();
            }
        }
        let is_of_head = matches!(parts[bone], Some(BodyPart::Head | BodyPart::Neck));
        chunks.push(Chunk { triangles: first..first + own.len(), is_of_arm, is_of_head, swings, boxes });
    }
    (triangles, chunks)
}

impl Chunk {
    /// A vertex lies between the places that its bones would each take it to, and so among the corners of their boxes.
    pub fn sight(&self, palette: &[Deformation], camera: &Camera) -> Sight {
        if self.swings {
            return Sight::MayFade;
        }
        // Whether any corner lies on the picture's side of each of its four edges.
        let (mut is_within, mut may_fade) = ([false; 4], false);
        for (&bone, [least, greatest]) in &self.boxes {
            let ends = [least.add_scalar(-MARGIN_MM), greatest.add_scalar(MARGIN_MM)];
            let is_of_body = SkinBone::at(bone).joint().body_part().is_some();
            for corner in 0..8 {
                let point = palette[bone].moved(Vec3::from_fn(|axis, _| ends[corner >> axis & 1][axis]));
                let clip = camera.matrix * point.push(1.0);
                is_within.iter_mut().zip([clip.x, -clip.x, clip.y, -clip.y]).for_each(|(it, out)| *it |= out <= clip.w);
                may_fade |= is_of_body && point.y > 0.0;
            }
        }
        match (is_within == [true; 4], may_fade) {
            (false, _) => Sight::Nothing,
            (true, false) => Sight::Solid,
            (true, true) => Sight::MayFade,
        }
    }
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;
    use nalgebra::UnitDualQuaternion;

    use super::*;
    use crate::character::SKIN_BONES;
    use crate::render::Standpoint;
    use crate::rig::{Joint, Vec2};

    /// A small triangle at `place`, whose corners are shared evenly among `bones`.
    fn chunk(place: Vec3, bones: [usize; 4]) -> Chunk {
        let (bones, weights) = (bones.map(|bone| bone as f32), [0.25; 4]);
        let corner = |axis| SkinVertex {
            position: (place + Vec3::ith(axis, 9.0)).into(),
            bones,
            weights,
            ..SkinVertex::zeroed()
        };
        of(&Mesh { vertices: (0..3).map(corner).collect(), triangles: vec![[0, 1, 2]] }).1.remove(0)
    }

    #[test]
    fn an_arm_has_no_holes_where_no_one_bone_leads() {
        assert!(chunk(Vec3::zeros(), [0, 1, 2, 3].map(|it| Joint::IN_BODY + it)).is_of_arm);
        assert!(!chunk(Vec3::zeros(), [0, 1, 2, Joint::IN_BODY]).is_of_arm);
    }

    #[test]
    fn a_chunk_is_left_out_only_if_all_its_bones_take_it_beyond_one_edge() {
        let standpoint = Standpoint::default();
        let camera = Camera::standing_at(standpoint, Vec2::repeat(100.0));
        let (ahead, aside) =
            (Vec3::from(standpoint.eye_mm) + 900.0 * standpoint.forward(), standpoint.forward().cross(&Vec3::y()));
        let sight = |shifts_mm: [f32; 2]| {
            let shifted = |bone: usize| Deformation {
                motion: UnitDualQuaternion::identity(),
                scale: 1.0,
                shift: aside * shifts_mm[bone % 2],
            };
            chunk(ahead, [0, 1, 0, 1]).sight(&(0..SKIN_BONES).map(shifted).collect::<Vec<_>>(), &camera)
                != Sight::Nothing
        };
        assert_eq!([[0.0, 0.0], [-2000.0, 2000.0], [2000.0, 2000.0]].map(sight), [true, true, false]);
    }
}
