//! Measures the room that a character's trunk, thighs and arms take up, by cutting its mesh into sections.

use super::model::Part;
use super::rest_pose::Landmarks;
use crate::piano::{Hand, PerHand};
use crate::rig::{BodyPart, BodyShape, BodySkeleton, Bone, Joint, Solid, Transform, Vec3};

/// The shape of the `parts` that are tied to `body`, whose joints have the frames `binds` in the mesh.
pub fn fit(parts: &[Part], landmarks: &Landmarks, body: &BodySkeleton, binds: &[Transform]) -> BodyShape {
    use BodyPart::*;
    /// What lies further from the spine than this many half widths of the shoulders is a wing, a tail or a cape.
    const MAX_TRUNK_WIDTHS: f32 = 1.5;
    /// The same for a thigh, in its own lengths.
    const MAX_THIGH_LENGTHS: f32 = 0.5;
    /// With its knee, a thigh is this many times as long as its bone.
    const KNEE: f32 = 1.06;
    let right = |part: BodyPart| Joint::of(part, Hand::Right);
    let shoulder = body.offset(Shoulder, Hand::Right) + body.offset(UpperArm, Hand::Right);
    let mut of_trunk = [Hips, Spine, Chest, UpperChest, UpperLeg].map(right).to_vec();
    of_trunk.push(Joint::of(UpperLeg, Hand::Left));
    let trunk = std::array::from_fn(|index| {
        let from_mm = if index == Hips as usize { -0.5 * body.hips_height_mm } else { 0.0 };
        let to_mm = if index == UpperChest as usize { shoulder.y } else { body.joints[index + 1].offset.y };
        let plain = Solid::round([from_mm, to_mm.max(from_mm + 1.0)], [0.5 * body.radii.trunk_mm[0]; 2]);
        measured(plain, parts, &of_trunk, binds[index], MAX_TRUNK_WIDTHS * shoulder.x.abs())
    });
    let thighs = PerHand::from_fn(|side| {
        let (joints, [length_mm, _]) = ([UpperLeg, LowerLeg].map(|part| Joint::of(part, side)), body.leg_mm(side));
        let plain = Solid::round([-KNEE * length_mm.max(1.0), 0.0], [body.radii.thigh_mm[1], body.radii.thigh_mm[0]]);
        measured(plain, parts, &joints, binds[joints[0].number()], MAX_THIGH_LENGTHS * length_mm)
    });
    let [elbow, wrist] = [Bone::Forearm, Bone::Hand].map(|bone| Joint::of_hand(Hand::Right, bone));
    let radius_mm = |from: Joint, to: Joint| landmarks.radius_mm(from, landmarks.at(from), landmarks.at(to));
    BodyShape {
        trunk,
        thighs,
        upper_arm_mm: radius_mm(right(UpperArm), elbow).unwrap_or(body.radii.upper_arm_mm[1]),
        forearm_mm: radius_mm(elbow, wrist).unwrap_or(body.radii.forearm_mm[0]),
    }
}

/// `solid` with the outlines of the skin of `joints`, as far as that lies within `max_mm` of the Y axis of `bind`. A
/// section that cuts no skin stays as it is.
fn measured(mut solid: Solid, parts: &[Part], joints: &[Joint], bind: Transform, max_mm: f32) -> Solid {
    let [first_mm, last_mm] = solid.span_mm;
    let mut outlines = [None; Solid::SECTIONS];
    for mesh in parts.iter().map(|part| &part.mesh) {
        let points: Vec<Option<Vec3>> = mesh.each(|vertex| {
            let is_own = joints.iter().any(|joint| joint.number() == vertex.bones[0] as usize);
            is_own.then(|| bind.inverse_transform_point(&vertex.position.into()).coords)
        });
        let edges = mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        for (from, to) in edges.filter_map(|[from, to]| points[from as usize].zip(points[to as usize])) {
            for (index, outline) in outlines.iter_mut().enumerate() {
                let y_mm = first_mm + (last_mm - first_mm) * index as f32 / (Solid::SECTIONS - 1) as f32;
                let share = (y_mm - from.y) / (to.y - from.y);
                let cut = from.lerp(&to, share).xz();
                if (0.0..=1.0).contains(&share) && cut.norm() < max_mm {
                    let [xs, zs] = Solid::normals();
                    for (side, reach_mm) in outline.get_or_insert([0.0_f32; Solid::SIDES]).iter_mut().enumerate() {
                        *reach_mm = reach_mm.max(xs[side] * cut.x + zs[side] * cut.y);
                    }
                }
            }
        }
    }
    for (section, outline) in solid.sections.iter_mut().zip(outlines) {
        *section = outline.unwrap_or(*section);
    }
    solid
}
