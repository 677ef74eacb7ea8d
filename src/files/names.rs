//! What the name of a track or a part says, in the languages that scores come in.

use std::ops::Range;

use crate::piano::Hand;

/// General MIDI's pianos, electric pianos, harpsichord and clavinet, from 0.
pub const PIANO_PROGRAMS: Range<u8> = 0..8;
const HAND_WORDS: [&str; 8] = ["hand", "main", "mano", "mão", "ręka", "рука", "hånd", "staff"];
const PIANO_WORDS: [&str; 9] =
    ["pian", "klavier", "clavier", "keys", "keyboard", "zongora", "фортеп", "ピアノ", "钢琴"];
#[rustfmt::skip]
const LEFT_WORDS: [&str; 17] = [
    "left", "lh", "links", "linke", "gauche", "sinistra", "izquierda", "esquerda", "lewa", "левая", "linker", "vänster",
    "venstre", "左手", "左", "왼손", "lower",
];
#[rustfmt::skip]
const RIGHT_WORDS: [&str; 17] = [
    "right", "rh", "rechts", "rechte", "droite", "destra", "derecha", "direita", "prawa", "правая", "rechter", "höger",
    "høyre", "右手", "右", "오른손", "upper",
];

fn words(name: &str) -> Vec<String> {
    let name = name.to_lowercase().replace('.', "");
    name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(String::from).collect()
}

/// The hand that a name mentions, if it mentions just one.
pub fn hand(name: &str) -> Option<Hand> {
    let words = words(name);
    let says = |known: &[&str]| words.iter().any(|word| known.contains(&word.as_str()));
    match (says(&LEFT_WORDS), says(&RIGHT_WORDS)) {
        (true, false) => Some(Hand::Left),
        (false, true) => Some(Hand::Right),
        _ => None,
    }
}

pub fn is_piano(name: &str) -> bool {
    let lower = name.to_lowercase();
    hand(name).is_some() || PIANO_WORDS.iter().any(|word| lower.contains(word))
}

/// Whether a name says nothing but which hand plays the piano.
pub fn is_only_a_hand(name: &str) -> bool {
    words(name).iter().all(|word| is_piano(word) || HAND_WORDS.contains(&word.as_str()))
}
