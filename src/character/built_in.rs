//! The four built-in pianists, which `xtask/pianists` makes. They are loaded like any character, and then get the
//! built-in hands.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::fit_body;
use super::load::parse;
use super::model::{Character, Shading};
use super::skinning::SkinBone;
use crate::piano::{Hand, HandSpan};
use crate::rig::{Bone, HandBone, Skeleton};

/// Below this span the pianist is a child.
const ADULT_SPAN_MM: f32 = 178.0;

/// Whether the built-in pianist is a man or a woman. It is saved with a project, by these names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each name says all")]
pub enum Sex {
    #[default]
    Man,
    Woman,
}

/// One of the built-in pianists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Build {
    pub sex: Sex,
    pub is_child: bool,
}

/// Each pianist's name, file, and the span that their bench is set for.
const PIANISTS: [(&str, &[u8], f32); 4] = [
    ("Man", include_bytes!("../../assets/pianists/man.glb"), 220.0),
    ("Woman", include_bytes!("../../assets/pianists/woman.glb"), 210.0),
    ("Boy", include_bytes!("../../assets/pianists/boy.glb"), 165.0),
    ("Girl", include_bytes!("../../assets/pianists/girl.glb"), 165.0),
];

static LOADED: [OnceLock<Arc<Character>>; 4] = [const { OnceLock::new() }; 4];

impl Build {
    pub fn new(sex: Sex, span: HandSpan) -> Self {
        Self { sex, is_child: span.mm() < ADULT_SPAN_MM }
    }

    /// Who joins this pianist for a duet.
    pub fn partner(self) -> Self {
        Self { sex: if self.sex == Sex::Man { Sex::Woman } else { Sex::Man }, ..self }
    }

    /// It is loaded when it is first asked for, and then shared by all.
    pub fn character(self) -> Arc<Character> {
        let index = self.sex as usize + 2 * usize::from(self.is_child);
        Arc::clone(LOADED[index].get_or_init(|| Arc::new(load(PIANISTS[index]))))
    }
}

fn load((name, bytes, span_mm): (&str, &[u8], f32)) -> Character {
    let mut character = parse(bytes).expect("the embedded pianists are valid");
    let hands = Skeleton::built_in().hands;
    for bone in SkinBone::all() {
        if let Some(HandBone { hand, bone: Bone::Forearm }) = bone.joint().hand_bone() {
            character.inverse_binds[bone.index()]
                .append_scaling_mut(hands[hand].forearm_mm / character.skeleton.hands[hand].forearm_mm);
        }
    }
    for part in character.parts.iter_mut().filter(|part| part.material.name == "Skin") {
        part.material.shading = Shading::Skin;
    }
    let body = character.skeleton.body.clone();
    let seat = fit_body::seat(&body, &hands[Hand::Right], hands[Hand::Right].scale_for(HandSpan::clamped(span_mm)));
    Character {
        name: name.into(),
        skeleton: Arc::new(Skeleton { hands, body, seat, t_pose: None }),
        hands: None,
        remarks: Vec::new(),
        ..character
    }
}
