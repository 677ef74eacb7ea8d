//! A VRM or glTF file to a [`Character`] of a size that can play the piano.

use std::path::Path;
use std::sync::Arc;

use nalgebra::Matrix4;

use super::document::{Document, damaged};
use super::fit_body::{self, FittedBody};
use super::fit_hand::{self, FittedHand};
use super::geometry;
use super::humanoid::Humanoid;
use super::landmarks::Landmarks;
use super::materials::Materials;
use super::model::{Character, Part};
use super::rest_pose::RestPose;
use super::skinning::{SkinBone, untwisted};
use super::terms::Terms;
use crate::error::Error;
use crate::files::read_bytes;
use crate::fingering::CharacterHands;
use crate::motion::ease;
use crate::piano::{Finger, FingerSet, Hand, HandSpan, PerHand};
use crate::rig::{BodyPart, Bone, Joint, Skeleton, Transform, Vec3};
use crate::system::panic;

/// The extensions of the files that are read.
pub const EXTENSIONS: [&str; 3] = ["vrm", "glb", "gltf"];
/// A character is left at its own size if its height and its span are within these. The span counts first.
const HEIGHTS_MM: [f32; 2] = [1000.0, 2050.0];
const SPANS_MM: [f32; 2] = [155.0, 245.0];

/// Reads a character. Nothing but that one file is opened.
pub fn open(path: &Path) -> Result<Character, Error> {
    let mut character = parse(&read_bytes(path)?).map_err(|error| error.in_file(path))?;
    if character.name.is_empty() {
        character.name = path.file_stem().unwrap_or_default().to_string_lossy().into();
    }
    Ok(character)
}

/// The same for a file that is in memory.
pub fn parse(bytes: &[u8]) -> Result<Character, Error> {
    // The glTF crate panics where an accessor's type or count is not as the format demands.
    panic::catch("reading a character", || read(bytes))
        .unwrap_or_else(|| Err(damaged("an accessor breaks the rules of glTF")))
}

/// Both hands and the body.
struct Fit {
    hands: PerHand<FittedHand>,
    body: FittedBody,
}

impl Fit {
    fn of(landmarks: &Landmarks) -> Result<Self, Error> {
        let fit =
            Self { hands: PerHand::from_fn(|side| fit_hand::fit(landmarks, side)), body: fit_body::fit(landmarks) };
        let body = &fit.body.skeleton;
        let lengths = Hand::BOTH.into_iter().flat_map(|side| {
            let hand = &fit.hands[side].skeleton;
            let digits = hand.digits.iter().flat_map(|digit| [digit.lengths_mm[0], digit.lengths_mm[1], digit.pad.y]);
            digits.chain(body.leg_mm(side)).chain([
                hand.forearm_mm,
                hand.span_mm,
                hand.wrist_height_mm,
                body.upper_arm_mm[side],
            ])
        });
        let is_sound = lengths.into_iter().all(|length| (1e-4..10.0).contains(&(length / fit.body.height_mm)));
        if is_sound { Ok(fit) } else { Err(damaged("a bone of its arms, fingers or legs has no length")) }
    }

    fn span_mm(&self) -> f32 {
        self.hands[Hand::Left].skeleton.span_mm.min(self.hands[Hand::Right].skeleton.span_mm)
    }

    fn bind(&self, joint: Joint) -> Transform {
        joint
            .hand_bone()
            .map_or_else(|| self.body.binds[joint.number()], |own| self.hands[own.hand].binds[own.bone.index()])
    }
}

fn read(bytes: &[u8]) -> Result<Character, Error> {
    let document = Document::parse(bytes)?;
    let humanoid = Humanoid::find(&document)?;
    let rest = RestPose::of(&document, &humanoid)?;
    let mut materials = Materials::new(&document);
    let mut parts = geometry::read(&document, &humanoid, &rest, &mut materials)?;
    let own = Fit::of(&Landmarks::of(&humanoid, &rest, 1.0, &parts))?;
    let within = |value: f32, [min, max]: [f32; 2]| value.clamp(min, max) / value;
    let scale = within(own.body.height_mm, HEIGHTS_MM);
    let scale = scale * within(own.span_mm() * scale, SPANS_MM);
    parts.iter_mut().for_each(|part| resize(part, scale));
    let landmarks = Landmarks::of(&humanoid, &rest, scale, &parts);
    let fit = Fit::of(&landmarks)?;
    share_out(&mut parts, &fit, &landmarks);

    let lacks = |&finger: &Finger| Hand::BOTH.into_iter().any(|side| !humanoid.has(side, finger));
    let missing: FingerSet = Finger::ALL.into_iter().filter(lacks).collect();
    let mut remarks = Vec::new();
    if (scale - 1.0).abs() > 0.005 {
        let sizes = format!("it is {:.2} m tall with a span of {:.0} mm", own.body.height_mm / 1000.0, own.span_mm());
        remarks.push(format!(
            "{sizes}, so it is scaled to {:.2} m and {:.0} mm to fit the piano",
            fit.body.height_mm / 1000.0,
            fit.span_mm()
        ));
    }
    let numbers: Vec<String> = missing.iter().map(|finger| finger.number().to_string()).collect();
    remarks.extend(
        (!numbers.is_empty()).then(|| format!("it has no finger {}, and plays with the others", numbers.join(", no "))),
    );

    let hands =
        PerHand::from_fn(|side| crate::rig::HandSkeleton { span_mm: fit.span_mm(), ..fit.hands[side].skeleton });
    let t_pose = document.vrm().map(|_| std::array::from_fn(|index| fit.bind(SkinBone::at(index).joint()).rotation));
    let head = fit.bind(Joint::of(BodyPart::Head, Hand::Right)).translation.vector;
    let eyes =
        Hand::BOTH.map(|side| landmarks.joints[SkinBone::Eye(side).index()].map_or(Vec3::zeros(), |eye| eye - head));
    let terms = Terms::of(&document);
    Ok(Character {
        name: terms.title.clone(),
        hands: Some(CharacterHands { span: HandSpan::clamped(fit.span_mm()), missing }),
        inverse_binds: std::array::from_fn(|index| inverse_bind(&fit, SkinBone::at(index), eyes)),
        skeleton: Arc::new(Skeleton {
            seat: fit_body::seat(&fit.body.skeleton, &hands[Hand::Right], 1.0),
            hands,
            body: fit.body.skeleton,
            t_pose,
        }),
        textures: materials.into_textures()?,
        parts,
        eyes,
        terms,
        remarks,
    })
}

fn inverse_bind(fit: &Fit, bone: SkinBone, eyes: [Vec3; 2]) -> Matrix4<f32> {
    let mut bind = fit.bind(bone.joint());
    let straight = |side: Hand| untwisted(side, fit.bind(Joint::of(BodyPart::UpperArm, side)).rotation, bind.rotation);
    match bone {
        SkinBone::Joint(_) => {}
        SkinBone::Untwisted(side) => bind.rotation = straight(side),
        SkinBone::HalfTwisted(side) => bind.rotation = straight(side).slerp(&bind.rotation, 0.5),
        SkinBone::Eye(side) => bind.translation.vector += eyes[side as usize],
    }
    bind.inverse().to_homogeneous()
}

fn resize(part: &mut Part, scale: f32) {
    for vertex in &mut part.mesh.vertices {
        vertex.position = vertex.position.map(|coordinate| coordinate * scale);
    }
    part.morphs.iter_mut().flatten().for_each(|(_, offset)| *offset *= scale);
}

/// Shares a forearm's skin among its twists, and that of a finger with too few bones among three.
fn share_out(parts: &mut [Part], fit: &Fit, landmarks: &Landmarks) {
    let joints: Vec<SkinBone> = SkinBone::all().collect();
    let shares = |bone: usize, position: Vec3| {
        let mut shares = [(bone, 1.0), (bone, 0.0), (bone, 0.0)];
        let SkinBone::Joint(joint) = joints[bone] else { return shares };
        let Some(own) = joint.hand_bone() else { return shares };
        let along_mm = -fit.bind(joint).inverse_transform_point(&position.into()).z;
        let hand = &fit.hands[own.hand].skeleton;
        let (bones, passed) = match own.bone {
            Bone::Forearm => {
                let twist = ((along_mm / hand.forearm_mm - 0.15) / 0.35).clamp(0.0, 2.0);
                (
                    [SkinBone::Untwisted(own.hand).index(), SkinBone::HalfTwisted(own.hand).index(), bone],
                    [twist.min(1.0), (twist - 1.0).max(0.0)],
                )
            }
            Bone::Phalanx { finger, index: index @ 0..2 } if landmarks.joints[bone + 1].is_none() => {
                let lengths_mm = &hand.digit(finger).lengths_mm[index..];
                let past = |count: usize| {
                    lengths_mm.get(..count).map_or(0.0, |it| ease(0.8, 1.2, along_mm / it.iter().sum::<f32>()))
                };
                ([bone, bone + 1, bone + 2 - index], [past(1), past(2)])
            }
            _ => return shares,
        };
        shares = [(bones[0], 1.0 - passed[0]), (bones[1], passed[0] - passed[1]), (bones[2], passed[1])];
        shares
    };
    for vertex in parts.iter_mut().flat_map(|part| &mut part.mesh.vertices) {
        let position = vertex.position.into();
        vertex.set_weights(
            vertex
                .shares()
                .flat_map(|(bone, weight)| shares(bone, position).map(|(bone, share)| (bone, share * weight))),
        );
    }
}
