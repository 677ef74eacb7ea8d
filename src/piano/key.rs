//! The 88 keys and where they lie.
//!
//! A keyboard is symmetric about every D, black keys included. So a [`Spot`], a key as one hand
//! sees it, mirrors the keyboard about D4 for the left hand, and both hands share all other code.

use std::fmt;

use super::hand::Hand;

/// The keyboard's dimensions.
pub mod size {
    /// From one white key to the next.
    pub const WHITE_PITCH_MM: f32 = 23.5;
    pub const OCTAVE_MM: f32 = 7.0 * WHITE_PITCH_MM;
    pub const WIDTH_MM: f32 = 52.0 * WHITE_PITCH_MM;
    /// From a white key's front to the fallboard.
    pub const LENGTH_MM: f32 = 150.0;
    /// The wide part of a white key, in front of the black ones.
    pub const HEAD_MM: f32 = 52.0;
    pub const BLACK_WIDTH_MM: f32 = 13.7;
    /// A black key's top above the white ones.
    pub const BLACK_TOP_MM: f32 = 12.0;
    /// How far a key's front goes down.
    pub const DIP_MM: f32 = 10.0;
    /// From a white key's front to the rail on which all keys rock.
    pub const PIVOT_MM: f32 = 260.0;
    /// From the left edge of A0 to the middle of D4, about which the hands mirror each other.
    pub const MIRROR_MM: f32 = 24.5 * WHITE_PITCH_MM;
}

const MIRROR_PITCH: i32 = 62;
/// The middle of each key from C's left edge. C to E share five equal slots and F to B seven, which
/// puts the black keys off-centre.
const CENTRES_MM: [f32; 12] = [11.75, 21.15, 35.25, 49.35, 58.75, 82.25, 90.64, 105.75, 117.5, 129.25, 144.36, 152.75];
/// Half white keys above C, as if there were black keys between E and F and between B and C.
const HALF_STEPS: [i32; 12] = [0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 11, 12];
/// [`Spot::x_mm`] and [`Spot::half_steps`] of each pitch, which the fingering asks for hundreds of times a note.
static PLACES: [(f32, i32); 128] = {
    let mut places = [(0.0, 0); 128];
    let mut pitch = 0;
    while pitch < places.len() {
        let (octave, class) = (pitch as i32 / 12, pitch % 12);
        let x_mm = (octave - 5) as f32 * size::OCTAVE_MM + CENTRES_MM[class] - CENTRES_MM[2];
        places[pitch] = (x_mm, 14 * octave + HALF_STEPS[class]);
        pitch += 1;
    }
    places
};
const NAMES: [&str; 12] = ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"];

/// One of the 88 keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u8);

impl Key {
    /// The number of keys.
    pub const COUNT: usize = 88;
    /// C4, which is MIDI note 60.
    pub const MIDDLE_C: Self = Self(60);
    const LOWEST_PITCH: u8 = 21;

    /// The key of a MIDI note number, if a piano has it.
    pub fn from_pitch(pitch: u8) -> Option<Self> {
        (usize::from(pitch.checked_sub(Self::LOWEST_PITCH)?) < Self::COUNT).then_some(Self(pitch))
    }

    /// All keys, from bass to treble.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        (Self::LOWEST_PITCH..Self::LOWEST_PITCH + Self::COUNT as u8).map(Self)
    }

    /// The last key on the side of `hand`, as that hand sees it.
    pub(crate) fn outmost(hand: Hand) -> Spot {
        Self(Self::LOWEST_PITCH + u8::from(hand == Hand::Right) * (Self::COUNT as u8 - 1)).spot(hand)
    }

    /// The MIDI note number.
    pub fn pitch(self) -> u8 {
        self.0
    }

    /// 0 for A0, up to 87.
    pub fn index(self) -> usize {
        usize::from(self.0 - Self::LOWEST_PITCH)
    }

    /// Whether it is a black key.
    pub fn is_black(self) -> bool {
        self.spot(Hand::Right).is_black()
    }

    /// The key's middle, from the left edge of A0.
    pub fn centre_mm(self) -> f32 {
        size::MIRROR_MM + self.spot(Hand::Right).x_mm()
    }

    /// This key as `hand` sees it.
    #[doc(hidden)]
    pub fn spot(self, hand: Hand) -> Spot {
        let above = i32::from(self.0) - MIRROR_PITCH;
        Spot((MIRROR_PITCH + above * hand.outward() as i32) as u8)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", NAMES[usize::from(self.0 % 12)], self.0 / 12 - 1)
    }
}

/// A key as one hand sees it: greater is towards the little finger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot(u8);

impl Spot {
    /// The pitch that a right hand would play in the same posture.
    pub fn pitch(self) -> i32 {
        i32::from(self.0)
    }

    pub fn class(self) -> usize {
        usize::from(self.0 % 12)
    }

    pub fn is_black(self) -> bool {
        matches!(self.class(), 1 | 3 | 6 | 8 | 10)
    }

    /// The key's middle, outward from the middle of D4.
    pub fn x_mm(self) -> f32 {
        PLACES[usize::from(self.0) % PLACES.len()].0
    }

    /// The key's place in half white keys: whole numbers that are close to true distances.
    pub fn half_steps(self) -> i32 {
        PLACES[usize::from(self.0) % PLACES.len()].1
    }

    /// The height of the key's top at rest, above the white keys.
    pub fn top_mm(self) -> f32 {
        if self.is_black() { size::BLACK_TOP_MM } else { 0.0 }
    }

    /// The edges of the part of the key that lies behind the white keys' heads.
    pub fn tail_mm(self) -> (f32, f32) {
        let half_black = size::BLACK_WIDTH_MM / 2.0;
        if self.is_black() {
            return (self.x_mm() - half_black, self.x_mm() + half_black);
        }
        let edge = |neighbour: Self, side: f32| {
            if neighbour.is_black() {
                neighbour.x_mm() - side * half_black
            } else {
                self.x_mm() + side * size::WHITE_PITCH_MM / 2.0
            }
        };
        (edge(Self(self.0 - 1), -1.0), edge(Self(self.0 + 1), 1.0))
    }

    /// How far the key goes down at `depth_mm` from the keyboard's front.
    pub fn dip_mm(self, depth_mm: f32) -> f32 {
        let front_mm = if self.is_black() { size::HEAD_MM } else { 0.0 };
        size::DIP_MM * (size::PIVOT_MM - depth_mm) / (size::PIVOT_MM - front_mm)
    }

    /// Whether one fingertip can lie across both keys.
    pub fn is_beside(self, other: Self) -> bool {
        (1..=2).contains(&self.0.abs_diff(other.0)) && self.is_black() == other.is_black()
    }
}

/// A set of keys that needs no allocation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KeySet(u128);

impl KeySet {
    pub fn set(&mut self, key: Key, present: bool) {
        self.0 = self.0 & !(1 << key.index()) | u128::from(present) << key.index();
    }

    pub fn contains(self, key: Key) -> bool {
        self.0 >> key.index() & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = Key> {
        Key::all().filter(move |&key| self.contains(key))
    }
}

/// The keys from a lowest to a highest pitch. It always holds middle C, and ends on white keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyRange([u8; 2]);

impl Default for KeyRange {
    fn default() -> Self {
        Self([Key::MIDDLE_C.pitch(); 2])
    }
}

impl KeyRange {
    pub const FULL: Self = Self([21, 108]);

    /// This range, widened to hold these keys too.
    pub fn with(self, keys: impl IntoIterator<Item = Key>) -> Self {
        keys.into_iter().fold(self, |Self([low, high]), key| {
            let beside = u8::from(key.is_black());
            Self([low.min(key.pitch() - beside), high.max(key.pitch() + beside)])
        })
    }

    pub fn keys(self) -> impl DoubleEndedIterator<Item = Key> + Clone {
        (self.0[0]..=self.0[1]).filter_map(Key::from_pitch)
    }

    /// Its left and right edge in the world.
    pub fn edges_mm(self) -> [f32; 2] {
        let [low, high] = self.0.map(|pitch| Key::from_pitch(pitch).map_or(0.0, Key::centre_mm));
        [low - size::WHITE_PITCH_MM / 2.0, high + size::WHITE_PITCH_MM / 2.0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(pitch: u8) -> Key {
        Key::from_pitch(pitch).unwrap()
    }

    #[test]
    fn there_are_88_keys_from_a0_to_c8() {
        assert_eq!(Key::all().filter(|key| key.is_black()).count(), 36);
        assert_eq!((Key::from_pitch(20), Key::from_pitch(109)), (None, None));
        assert_eq!((key(21).to_string(), key(108).to_string()), ("A0".into(), "C8".into()));
        assert!((key(21).centre_mm() - 11.75).abs() < 1e-3);
        assert!((key(108).centre_mm() - (1222.0 - 11.75)).abs() < 1e-3);
    }

    #[test]
    fn black_keys_lean_away_from_the_middle_of_their_group() {
        for (pitch, shift_mm) in [(61, -2.35), (63, 2.35), (66, -3.36), (68, 0.0), (70, 3.36)] {
            let boundary = (key(pitch - 1).centre_mm() + key(pitch + 1).centre_mm()) / 2.0;
            assert!((key(pitch).centre_mm() - boundary - shift_mm).abs() < 0.01, "{pitch}");
        }
    }

    #[test]
    fn the_left_hand_sees_an_exact_mirror_image() {
        for key in Key::all() {
            let left = key.spot(Hand::Left);
            let right = key.spot(Hand::Right);
            assert!((left.x_mm() + right.x_mm()).abs() < 1e-3);
            assert!((left.tail_mm().0 + right.tail_mm().1).abs() < 1e-3);
            assert_eq!(left.is_black(), right.is_black());
        }
    }
}
