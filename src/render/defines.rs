//! The counts and measurements that the shaders share with Rust, as GLSL `#define`s.
//!
//! A skeleton's measurements are not among them. They can change from one frame to the next, and reach
//! the shaders within the uniforms of bones and capsules.

use super::lights::{MAP_MM, MAP_WHITE};
use super::look::Look;
use crate::character::{self, Deformation, SKIN_BONES, Shading, SkinBone};
use crate::mesh::{Detail, Material, ROOM_NODES};
use crate::piano::{Hand, Key, size};
use crate::rig::{BodyPart, Bone, Joint};

/// The line that tells a shader to spend time on what only a fine picture has.
pub fn of_detail(detail: Detail) -> &'static str {
    if detail == Detail::Smooth { "#define FINE\n" } else { "" }
}

/// The lines that dim the lamp near the keys, and let glowing notes light a surface.
pub fn of_light(look: &Look) -> &'static str {
    match (look.glows(), look.view.is_of_figure()) {
        (false, _) => "",
        (true, false) => "#define GLOW\n#define DIMMED\n",
        (true, true) => "#define GLOW\n",
    }
}

/// The lines that say how a character's material takes light, and which maps it has.
pub fn of_material(material: &character::Material) -> String {
    let shading = match material.shading {
        Shading::Lit { .. } => "LIT",
        Shading::Skin => "SKIN",
        Shading::Unlit => "UNLIT",
        Shading::Toon { .. } => "TOON",
    };
    let maps = [material.texture.map(|_| "BASE_MAP"), material.emission_texture.map(|_| "EMISSION_MAP")];
    maps.into_iter().flatten().chain([shading]).map(|name| format!("#define {name}\n")).collect()
}

/// The lines that go before every shader's source.
pub fn defines() -> String {
    let counts = [
        ("BONE_COUNT", Bone::COUNT),
        ("HAND_BONE", Bone::Hand.index()),
        ("NODE_COUNT", ROOM_NODES),
        ("SKIN_BONE_COUNT", SKIN_BONES),
        ("BODY_JOINT_COUNT", Joint::IN_BODY),
        ("FIRST_EYE_BONE", SkinBone::Eye(Hand::Left).index()),
        ("FIRST_UNTWISTED_BONE", SkinBone::Untwisted(Hand::Left).index()),
        ("LEFT_UPPER_ARM_BONE", Joint::of(BodyPart::UpperArm, Hand::Left).number()),
        ("RIGHT_UPPER_ARM_BONE", Joint::of(BodyPart::UpperArm, Hand::Right).number()),
        ("HEAD_BONE", BodyPart::Head as usize),
        ("KEY_COUNT", Key::COUNT),
    ];
    let materials = [
        ("IVORY", Material::Ivory),
        ("EBONY", Material::Ebony),
        ("LACQUER", Material::Lacquer),
        ("FELT", Material::Felt),
        ("LEATHER", Material::Leather),
        ("BRASS", Material::Brass),
        ("FLOOR", Material::Floor),
        ("STRINGS", Material::Strings),
        ("CURTAIN", Material::Curtain),
    ];
    // The lowest C has A0 and B0 to its left.
    let first_c_mm = 2.0 * size::WHITE_PITCH_MM;
    let measures = [
        ("KNUCKLE_WEIGHT", Deformation::KNUCKLE_WEIGHT),
        ("KEY_PIVOT_MM", size::PIVOT_MM),
        ("KEYBOARD_MIDDLE_MM", size::MIRROR_MM),
        ("KEY_HEAD_MM", size::HEAD_MM),
        ("KEY_LENGTH_MM", size::LENGTH_MM),
        ("LIGHT_MAP_LEFT_MM", MAP_MM[0]),
        ("LIGHT_MAP_WIDTH_MM", MAP_MM[1]),
        ("LIGHT_MAP_REACH_MM", MAP_MM[2]),
        ("LIGHT_MAP_WHITE", MAP_WHITE),
        ("BLACK_HALF_WIDTH_MM", size::BLACK_WIDTH_MM / 2.0),
        ("OCTAVE_MM", size::OCTAVE_MM),
        ("FIRST_C_MM", first_c_mm),
    ];
    let black_keys = Key::all().filter(|key| key.is_black() && key.centre_mm() > first_c_mm);
    let black_centres_mm = ["C_SHARP_MM", "D_SHARP_MM", "F_SHARP_MM", "G_SHARP_MM", "A_SHARP_MM"]
        .into_iter()
        .zip(black_keys.map(|key| key.centre_mm() - first_c_mm));

    let floats = materials
        .into_iter()
        .map(|(name, material)| (name, f32::from(material as u8)))
        .chain(measures)
        .chain(black_centres_mm);
    let integer_lines = counts.into_iter().map(|(name, count)| format!("#define {name} {count}\n"));
    integer_lines.chain(floats.map(|(name, value)| format!("#define {name} {value:.3}\n"))).collect()
}
