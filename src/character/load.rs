//! A VRM or glTF file to a [`Character`] of a size that can play the piano.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::document::{Document, damaged};
use super::expressions::{self, FaceRules};
use super::fit_hand::SPANS_MM;
use super::humanoid::Humanoid;
use super::materials::Materials;
use super::model::{Character, Outline, OutlineWidth, Part};
use super::rest_pose::{Landmarks, RestPose};
use super::skinning::{SKIN_BONES, SkinBone, untwisted};
use super::soles::Sole;
use super::terms::Terms;
use super::{avatar_bones, fit_body, fit_hand, fit_shape, geometry, sharing, spring_file};
use crate::error::Error;
use crate::files::read_bytes;
use crate::fingering::CharacterHands;
use crate::piano::{Finger, FingerSet, Hand, HandSpan, PerHand};
use crate::rig::{BodyPart, BodySkeleton, HandSkeleton, Joint, Skeleton, Transform, Vec3};
use crate::system::panic;

/// The extensions of the files that are read.
pub const EXTENSIONS: [&str; 3] = ["vrm", "glb", "gltf"];
/// A character is left at its own size if its height is within these, and its span within [`SPANS_MM`]. The span counts first.
const HEIGHTS_MM: [f32; 2] = [1000.0, 2050.0];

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

/// The measurements of both hands and the body.
struct Fit {
    hands: PerHand<HandSkeleton>,
    body: BodySkeleton,
    /// Each joint's frame in the mesh, by [`Joint::number`].
    binds: [Transform; Joint::COUNT],
    /// From the soles to the crown.
    height_mm: f32,
    /// That of the smaller hand.
    span_mm: f32,
}

impl Fit {
    fn of(landmarks: &Landmarks) -> Result<Self, Error> {
        /// As shares of the figure's height.
        const SOUND_LENGTHS: Range<f32> = 1e-4..10.0;
        let mut binds = [Transform::identity(); Joint::COUNT];
        let (body, height_mm) = fit_body::fit(landmarks, &mut binds);
        let hands = PerHand(Hand::BOTH.map(|side| fit_hand::fit(landmarks, side, &mut binds)));
        let lengths = |side: Hand| {
            let hand = &hands[side];
            let digits = hand.digits.iter().flat_map(|digit| [digit.lengths_mm[0], digit.lengths_mm[1], digit.pad.y]);
            let arm = [hand.forearm_mm, hand.span_mm, hand.wrist_height_mm, body.upper_arm_mm[side]];
            digits.chain(body.leg_mm(side)).chain(arm)
        };
        if !Hand::BOTH.into_iter().flat_map(lengths).all(|length| SOUND_LENGTHS.contains(&(length / height_mm))) {
            return Err(damaged("a bone of its arms, fingers or legs has no length"));
        }
        Ok(Self { span_mm: hands[Hand::Left].span_mm.min(hands[Hand::Right].span_mm), hands, body, binds, height_mm })
    }

    fn bind(&self, joint: Joint) -> Transform {
        self.binds[joint.number()]
    }
}

fn read(bytes: &[u8]) -> Result<Character, Error> {
    let document = Document::parse(bytes)?;
    let rest = RestPose::of(&document, Humanoid::find(&document)?)?;
    let mut materials = Materials::new(&document);
    let (mut springs, anchors, spring_remark) = spring_file::read(&document, &rest);
    let mut parts = geometry::read(&document, &rest, &anchors, &mut materials)?;
    let own = Fit::of(&Landmarks::of(&rest, 1.0, &parts))?;
    let within = |value: f32, [min, max]: [f32; 2]| value.clamp(min, max) / value;
    let scale = within(own.height_mm, HEIGHTS_MM);
    let scale = scale * within(own.span_mm * scale, SPANS_MM);
    parts.iter_mut().for_each(|part| resize(part, scale));
    springs.resize(scale);
    let landmarks = Landmarks::of(&rest, scale, &parts);
    let mut fit = Fit::of(&landmarks)?;
    if rest.humanoid.has_body() {
        fit.body.shape = fit_shape::fit(&parts, &landmarks, &fit.body, &fit.binds);
    }
    sharing::share_out(&mut parts, &fit.hands, &fit.binds, &landmarks);

    let (fingered, whole): (Vec<Hand>, Vec<Hand>) =
        Hand::BOTH.into_iter().partition(|&it| rest.humanoid.has_fingers(it));
    let lacks = |&finger: &Finger| fingered.iter().any(|&side| !rest.humanoid.has(side, finger));
    let missing: FingerSet = Finger::ALL.into_iter().filter(lacks).collect();
    let mut remarks = Vec::from_iter(document.remark.clone().into_iter().chain(spring_remark));
    if !rest.humanoid.has_body() {
        remarks.push("it holds only hands, so no body is drawn; export with the rig Body for a whole pianist".into());
    }
    if (scale - 1.0).abs() > 0.005 {
        let [from, to] = [&own, &fit].map(|it| (it.height_mm / 1000.0, it.span_mm));
        let (was, is) = if rest.humanoid.has_body() {
            (format!("is {:.2} m tall with", from.0), format!("{:.2} m and ", to.0))
        } else {
            ("has".into(), String::new())
        };
        remarks.push(format!(
            "it {was} a span of {:.0} mm, so it is scaled to {is}{:.0} mm to fit the piano",
            from.1, to.1
        ));
    }
    let names: Vec<String> = missing.iter().map(|finger| finger.name().to_lowercase()).collect();
    if !names.is_empty() {
        remarks.push(format!("it has no {} finger, and plays with the others", names.join(" or ")));
    }
    match whole[..] {
        [] => {}
        [side] => {
            remarks.push(format!("its {} hand has no finger bones, so it plays as a whole", side.name().to_lowercase()))
        }
        _ => remarks.push("it has no finger bones, so it plays with whole hands".into()),
    }

    let hands = PerHand::from_fn(|side| HandSkeleton { span_mm: fit.span_mm, ..fit.hands[side] });
    let (mut body, mut avatar_bones) = (fit.body.clone(), Vec::new());
    if document.vrm().is_some() {
        avatar_bones = avatar_bones::of(&document, &rest, &fit.binds, scale);
        avatar_bones::lock_absent(&mut body, &avatar_bones);
    }
    let head = fit.bind(Joint::of(BodyPart::Head, Hand::Right)).translation.vector;
    let eye = |side| landmarks.joints[SkinBone::Eye(side).index()].map_or(Vec3::zeros(), |eye| eye - head);
    let eyes = Hand::BOTH.map(eye);
    let faces = parts.iter_mut().filter(|part| part.has_morphs());
    expressions::complete(
        &mut faces.map(|it| (&mut it.morphs, it.mesh.each(|vertex| vertex.position[0] - head.x))).collect::<Vec<_>>(),
    );
    let (terms, seat) = (Terms::of(&document), fit_body::seat(&fit.body, &hands[Hand::Right], 1.0));
    Ok(Character {
        name: terms.title.clone(),
        hands: Some(CharacterHands { span: HandSpan::clamped(fit.span_mm), missing }),
        binds: SkinBone::each(|bone| bind(&fit, bone, eyes)),
        stretches: [1.0; SKIN_BONES],
        skeleton: Arc::new(Skeleton { hands, body, seat, avatar_bones }),
        textures: materials.into_textures()?,
        parts,
        eyes,
        face_rules: FaceRules::of(&document),
        springs,
        soles: PerHand::from_fn(|side| Sole::measure(&landmarks.skin, &fit.binds, side)),
        terms,
        remarks,
    })
}

/// A bone's frame in the mesh.
fn bind(fit: &Fit, bone: SkinBone, eyes: [Vec3; 2]) -> Transform {
    let mut bind = fit.bind(bone.joint());
    let straight = |side: Hand| untwisted(side, fit.bind(Joint::of(BodyPart::UpperArm, side)).rotation, bind.rotation);
    match bone {
        SkinBone::Joint(_) => {}
        SkinBone::Untwisted(side) => bind.rotation = straight(side),
        SkinBone::HalfTwisted(side) => bind.rotation = straight(side).slerp(&bind.rotation, 0.5),
        SkinBone::Eye(side) => bind.translation.vector += eyes[side as usize],
    }
    bind
}

fn resize(part: &mut Part, scale: f32) {
    for vertex in &mut part.mesh.vertices {
        vertex.position = vertex.position.map(|coordinate| coordinate * scale);
    }
    part.morphs.iter_mut().flatten().for_each(|(_, offset)| *offset *= scale);
    if let Some(Outline { width: OutlineWidth::Millimetres(width_mm), .. }) = &mut part.material.outline {
        *width_mm *= scale;
    }
}
