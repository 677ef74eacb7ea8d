//! Shares a character's skin among the bones that its file lacks: the twists of a forearm, and the joints of a simple finger.

use std::collections::HashMap;

use super::model::{Part, SkinVertex};
use super::rest_pose::Landmarks;
use super::skinning::SkinBone;
use super::springs::Anchor;
use crate::mesh::Mesh;
use crate::motion::ease;
use crate::piano::{Hand, PerHand};
use crate::rig::{BodyPart, Bone, HandSkeleton, Joint, Transform, Vec3};

/// The share of a forearm's length next to the elbow that does not twist, and the share that each half twist takes.
const UNTWISTED: f32 = 0.15;
const HALF_TWIST: f32 = 0.35;
/// No edge spans more half twists than this. A longer one would cut the corner, and a sleeve would sink into its arm.
const MAX_EDGE_TWIST: f32 = 0.2;
/// A part gains at most this many vertices by that.
const MAX_ADDED: usize = 10_000;

/// `binds` are the joints' frames in the mesh.
pub fn share_out(parts: &mut [Part], hands: &PerHand<HandSkeleton>, binds: &[Transform], landmarks: &Landmarks) {
    // The bone of a hand that a skin bone is, and how far along that a point lies.
    let place = |bone: usize, position: [f32; 3]| {
        let SkinBone::Joint(joint) = SkinBone::at(bone) else { return None };
        Some((joint.hand_bone()?, -binds[bone].inverse_transform_point(&position.into()).z))
    };
    let twist =
        |hand: &HandSkeleton, along_mm: f32| ((along_mm / hand.forearm_mm - UNTWISTED) / HALF_TWIST).clamp(0.0, 2.0);
    let shares = |bone: usize, position: [f32; 3]| {
        let whole = [(bone, 1.0), (bone, 0.0), (bone, 0.0)];
        let Some((own, along_mm)) = place(bone, position) else { return whole };
        let hand = &hands[own.hand];
        let (bones, passed) = match own.bone {
            Bone::Forearm => {
                let twist = twist(hand, along_mm);
                let [none, half] = [SkinBone::Untwisted, SkinBone::HalfTwisted].map(|kind| kind(own.hand).index());
                ([none, half, bone], [twist.min(1.0), (twist - 1.0).max(0.0)])
            }
            Bone::Phalanx { finger, index: index @ 0..2 } if landmarks.joints[bone + 1].is_none() => {
                let lengths_mm = &hand.digit(finger).lengths_mm[index..];
                let past = |count: usize| {
                    lengths_mm.get(..count).map_or(0.0, |it| ease(0.8, 1.2, along_mm / it.iter().sum::<f32>()))
                };
                ([bone, bone + 1, bone + 2 - index], [past(1), past(2)])
            }
            _ => return whole,
        };
        [(bones[0], 1.0 - passed[0]), (bones[1], passed[0] - passed[1]), (bones[2], passed[1])]
    };
    let half_twists = |vertex: &SkinVertex| -> f32 {
        let of_bone = |(bone, share): (usize, f32)| {
            let (own, along_mm) = place(bone, vertex.position)?;
            Some(share * if own.bone == Bone::Forearm { twist(&hands[own.hand], along_mm) } else { 2.0 })
        };
        vertex.shares().filter_map(of_bone).sum()
    };
    for part in parts {
        for side in Hand::BOTH {
            let forearm = Joint::of_hand(side, Bone::Forearm).number();
            for vertex in &mut part.mesh.vertices {
                let along = place(forearm, vertex.position).map_or(0.0, |it| it.1 / hands[side].forearm_mm);
                untie_from_upper_arm(vertex, side, along);
            }
        }
        split_edges(&mut part.mesh, half_twists);
        for vertex in &mut part.mesh.vertices {
            let position = vertex.position;
            let spread = |(anchor, weight): (Anchor, f32)| {
                // A spring joint has one bone that carries it.
                let own = |(bone, share)| {
                    (if anchor.spring.is_some() { anchor } else { Anchor { bone, ..anchor } }, share * weight)
                };
                shares(anchor.bone, position).map(own)
            };
            vertex.tie(vertex.ties().flat_map(spread));
        }
    }
}

/// Automatic weights often tie a little of a wrist to the upper arm, which pulls it through its sleeve once the elbow bends. So
/// the forearm takes that share of its own skin, which lies `along` it by a share of its length.
fn untie_from_upper_arm(vertex: &mut SkinVertex, side: Hand, along: f32) {
    let [upper_arm, forearm] =
        [Joint::of(BodyPart::UpperArm, side), Joint::of_hand(side, Bone::Forearm)].map(Joint::number);
    let share_of = |bone: usize| vertex.shares().filter(|it| it.0 == bone).map(|it| it.1).sum::<f32>();
    let taken = ease(0.25, 0.6, along);
    if taken > 0.0 && share_of(upper_arm) > 0.0 && share_of(forearm) > share_of(upper_arm) {
        vertex.tie(vertex.ties().flat_map(|(anchor, weight)| {
            let taken = if anchor.bone == upper_arm && anchor.spring.is_none() { taken * weight } else { 0.0 };
            [(anchor, weight - taken), (Anchor { bone: forearm, spring: None }, taken)]
        }));
    }
}

/// Halves each edge whose ends differ too much in their `twist`. Its two triangles halve it alike, so no crack opens.
fn split_edges(mesh: &mut Mesh<SkinVertex>, twist: impl Fn(&SkinVertex) -> f32) {
    let mut twists: Vec<f32> = mesh.vertices.iter().map(&twist).collect();
    let mut middles: HashMap<[u32; 2], u32> = HashMap::new();
    let mut index = 0;
    while index < mesh.triangles.len() && middles.len() < MAX_ADDED {
        let [a, b, c] = mesh.triangles[index];
        let span = |[from, to, _]: &[u32; 3]| (twists[*from as usize] - twists[*to as usize]).abs();
        let widest =
            [[a, b, c], [b, c, a], [c, a, b]].into_iter().max_by(|one, other| span(one).total_cmp(&span(other)));
        let Some([from, to, apex]) = widest.filter(|it| span(it) > MAX_EDGE_TWIST) else {
            index += 1;
            continue;
        };
        let middle = *middles.entry([from.min(to), from.max(to)]).or_insert_with(|| {
            let vertex = halfway(&mesh.vertices[from as usize], &mesh.vertices[to as usize]);
            twists.push(twist(&vertex));
            mesh.vertices.push(vertex);
            twists.len() as u32 - 1
        });
        mesh.triangles[index] = [from, middle, apex];
        mesh.triangles.push([middle, to, apex]);
    }
}

fn halfway(from: &SkinVertex, to: &SkinVertex) -> SkinVertex {
    let mut middle = *from;
    for (own, other) in
        bytemuck::cast_slice_mut(std::slice::from_mut(&mut middle)).iter_mut().zip(bytemuck::cast_slice(&[*to]))
    {
        *own = f32::midpoint(*own, *other);
    }
    middle.normal = Vec3::from(middle.normal).try_normalize(1e-6).map_or(from.normal, Into::into);
    middle.tie(from.ties().chain(to.ties()).map(|(anchor, share)| (anchor, share / 2.0)));
    middle
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;

    #[test]
    fn long_edges_are_halved_without_a_crack_or_a_change_of_area() {
        let vertex = |[x, y]: [f32; 2]| SkinVertex {
            position: [x, y, 0.0],
            weights: [1.0, 0.0, 0.0, 0.0],
            ..SkinVertex::zeroed()
        };
        let vertices = [[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [0.0, 1.0]].map(vertex).into();
        let mut mesh = Mesh { vertices, triangles: vec![[0, 1, 2], [0, 2, 3]] };
        split_edges(&mut mesh, |vertex| vertex.position[0]);
        let at = |corner: u32| Vec3::from(mesh.vertices[corner as usize].position);
        let edges: Vec<[u32; 2]> = mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
        assert!(edges.iter().all(|&[a, b]| (at(a).x - at(b).x).abs() <= MAX_EDGE_TWIST));
        let open = edges.iter().filter(|&&[a, b]| !edges.contains(&[b, a]));
        assert_eq!(open.map(|&[a, b]| (at(a) - at(b)).norm()).sum::<f32>(), 6.0);
        assert_eq!(mesh.triangles.iter().map(|&[a, b, c]| (at(b) - at(a)).cross(&(at(c) - at(a))).z).sum::<f32>(), 4.0);
    }

    #[test]
    fn a_wrist_is_untied_from_the_upper_arm_and_an_elbow_is_not() {
        let bones =
            [Joint::of_hand(Hand::Left, Bone::Forearm), Joint::of(BodyPart::UpperArm, Hand::Left)].map(Joint::number);
        let upper_share = |along: f32| {
            let mut vertex: SkinVertex = bytemuck::Zeroable::zeroed();
            vertex.tie(bones.map(|bone| Anchor { bone, spring: None }).into_iter().zip([0.75, 0.25]));
            untie_from_upper_arm(&mut vertex, Hand::Left, along);
            vertex.shares().filter(|it| it.0 == bones[1]).map(|it| it.1).sum::<f32>()
        };
        assert_eq!([0.1, 0.85].map(upper_share), [0.25, 0.0]);
    }
}
