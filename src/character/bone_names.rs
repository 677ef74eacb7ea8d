//! What a bone's name says, by the conventions of Mixamo, Unreal, Rigify, VRoid, Character Creator, Biped and MakeHuman.

use crate::piano::{Finger, Hand};

/// Words that only say whose rig it is.
const PREFIXES: [&str; 12] = ["def", "mixamorig", "j", "bip", "cc", "base", "c", "f", "adj", "bone", "jnt", "joint"];
/// Words of bones that are not part of the skeleton proper.
const HELPERS: [&str; 14] =
    ["twist", "roll", "ik", "fk", "pole", "target", "end", "nub", "leaf", "share", "mch", "org", "tweak", "tip"];
const FINGERS: [&[&str]; 5] =
    [&["thumb"], &["index"], &["middle", "mid"], &["ring"], &["pinky", "little", "pinkie", "small"]];

/// A name, taken apart.
#[derive(Debug, PartialEq)]
pub struct BoneName {
    pub side: Option<Hand>,
    /// Its other words, in lower case.
    words: Vec<String>,
    /// Its runs of digits, after the first word that counts.
    pub numbers: Vec<String>,
}

impl BoneName {
    /// It is `None` for a helper, such as a twist bone.
    pub fn parse(name: &str) -> Option<Self> {
        let mut parsed = Self { side: None, words: Vec::new(), numbers: Vec::new() };
        for word in words(name.rsplit([':', '|']).next()?) {
            match word.as_str() {
                "l" | "left" => parsed.side = Some(Hand::Left),
                "r" | "right" => parsed.side = Some(Hand::Right),
                word if HELPERS.contains(&word) => return None,
                word if PREFIXES.contains(&word) && parsed.words.is_empty() => {}
                _ if word.starts_with(|c: char| c.is_ascii_digit()) => {
                    parsed.numbers.extend(parsed.words.first().map(|_| word))
                }
                _ => parsed.words.push(word),
            }
        }
        Some(parsed)
    }

    /// Whether its words, run together, are `name`.
    pub fn is(&self, name: &str) -> bool {
        self.words.concat() == name
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    /// The finger that it names in words.
    pub fn finger(&self) -> Option<Finger> {
        let finger =
            Finger::ALL.into_iter().find(|finger| FINGERS[finger.index()].iter().any(|word| self.has(word)))?;
        let is_palm = finger != Finger::Thumb && (self.has("metacarpal") || self.has("palm"));
        (!is_palm && !self.has("toe")).then_some(finger)
    }

    /// The first digit of a name such as `Finger01` or `finger2-1`, which counts the fingers from the thumb.
    pub fn finger_number(&self) -> Option<usize> {
        Some(self.numbers.first().filter(|_| self.is("finger"))?.chars().next()?.to_digit(10)? as usize)
    }
}

/// Splits at other characters, at capitals, and between letters and digits.
fn words(name: &str) -> Vec<String> {
    let characters: Vec<char> = name.chars().collect();
    let mut words = vec![String::new()];
    for (index, &own) in characters.iter().enumerate() {
        let before = characters.get(index.wrapping_sub(1)).copied().unwrap_or(' ');
        let is_capital = own.is_uppercase()
            && (before.is_lowercase() || characters.get(index + 1).is_some_and(|next| next.is_lowercase()));
        if is_capital || !before.is_alphanumeric() || own.is_ascii_digit() != before.is_ascii_digit() {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| own.is_alphanumeric()) {
            word.extend(own.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_convention_names_the_same_bones() {
        for [forearm, index] in [
            ["mixamorig:LeftForeArm", "mixamorig1:LeftHandIndex1"],
            ["mixamorigLeftForeArm", "mixamorig_LeftHandIndex1_024"],
            ["lowerarm_l", "index_01_l"],
            ["DEF-forearm.L", "DEF-f_index.01.L"],
            ["J_Bip_L_LowerArm", "J_Bip_L_Index1"],
            ["CC_Base_L_Forearm", "CC_Base_L_Index1"],
            ["Bip01 L Forearm", "LIndex1"],
        ] {
            let [forearm, index] = [forearm, index].map(|name| BoneName::parse(name).unwrap());
            assert!(forearm.is("forearm") || forearm.is("lowerarm"), "{forearm:?}");
            assert_eq!(
                (forearm.side, index.side, index.finger()),
                (Some(Hand::Left), Some(Hand::Left), Some(Finger::Index))
            );
        }
        assert_eq!(
            ["Bip01 R Finger01", "finger2-1.R"].map(|name| BoneName::parse(name).unwrap().finger_number()),
            [Some(0), Some(2)]
        );
        assert_eq!(BoneName::parse("CC_Base_L_ForearmTwist01"), None);
    }
}
