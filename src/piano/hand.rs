//! Hands, fingers and hand size.

use std::ops::{Index, IndexMut, RangeInclusive};

/// One of a player's two hands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Hand {
    /// The hand on the bass side.
    Left,
    /// The hand on the treble side.
    Right,
}

impl Hand {
    /// Left, then right.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The opposite hand.
    pub fn other(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }

    /// The likelier hand, by the log odds of the right.
    pub(crate) fn by_odds(right_log_odds: f32) -> Self {
        Self::BOTH[usize::from(right_log_odds > 0.0)]
    }

    /// +1 if the little finger is on the treble side, else -1. This sign is the whole difference
    /// between the hands: everything else is written for the right one.
    #[doc(hidden)]
    pub fn outward(self) -> f32 {
        match self {
            Self::Left => -1.0,
            Self::Right => 1.0,
        }
    }

    /// "Left" or "Right".
    pub fn name(self) -> &'static str {
        match self {
            Self::Left => "Left",
            Self::Right => "Right",
        }
    }
}

/// One value for each hand.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PerHand<T>(pub [T; 2]);

impl<T> PerHand<T> {
    /// Calls `make` for the left hand and then for the right.
    pub fn from_fn(make: impl FnMut(Hand) -> T) -> Self {
        Self(Hand::BOTH.map(make))
    }
}

impl<T> Index<Hand> for PerHand<T> {
    type Output = T;

    fn index(&self, hand: Hand) -> &T {
        &self.0[hand as usize]
    }
}

impl<T> IndexMut<Hand> for PerHand<T> {
    fn index_mut(&mut self, hand: Hand) -> &mut T {
        &mut self.0[hand as usize]
    }
}

/// One of a hand's five fingers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Finger {
    /// Finger 1.
    Thumb,
    /// Finger 2.
    Index,
    /// Finger 3.
    Middle,
    /// Finger 4.
    Ring,
    /// Finger 5.
    Little,
}

impl Finger {
    /// From the thumb to the little finger.
    pub const ALL: [Self; 5] = [Self::Thumb, Self::Index, Self::Middle, Self::Ring, Self::Little];

    /// From the number that scores print: 1 is the thumb.
    pub fn from_number(number: u8) -> Option<Self> {
        Self::ALL.get(usize::from(number).checked_sub(1)?).copied()
    }

    /// The number that scores print, from 1 to 5.
    pub fn number(self) -> u8 {
        self as u8 + 1
    }

    /// From 0 for the thumb to 4.
    pub fn index(self) -> usize {
        self as usize
    }

    /// Its English name, such as "Ring".
    pub fn name(self) -> &'static str {
        ["Thumb", "Index", "Middle", "Ring", "Little"][self.index()]
    }
}

/// Some of a hand's fingers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FingerSet(u8);

impl FingerSet {
    pub fn contains(self, finger: Finger) -> bool {
        self.0 & 1 << finger.index() != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Finger> {
        Finger::ALL.into_iter().filter(move |&finger| self.contains(finger))
    }
}

impl FromIterator<Finger> for FingerSet {
    fn from_iter<I: IntoIterator<Item = Finger>>(fingers: I) -> Self {
        Self(fingers.into_iter().fold(0, |bits, finger| bits | 1 << finger.index()))
    }
}

/// The distance from thumb to little finger of a stretched hand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HandSpan(f32);

impl HandSpan {
    /// The spans that Handoscope can finger and draw.
    pub const RANGE_MM: RangeInclusive<f32> = 150.0..=270.0;
    /// Just enough for a tenth. Reach and anatomy are stated for this hand, and scaled.
    pub const DEFAULT: Self = Self(220.0);

    /// The nearest span within [`Self::RANGE_MM`]; the default for NaN.
    pub fn clamped(mm: f32) -> Self {
        if mm.is_nan() {
            return Self::DEFAULT;
        }
        Self(mm.clamp(*Self::RANGE_MM.start(), *Self::RANGE_MM.end()))
    }

    /// The span in millimetres.
    pub fn mm(self) -> f32 {
        self.0
    }

    /// This hand's size as a multiple of the default hand's.
    pub fn scale(self) -> f32 {
        self.0 / Self::DEFAULT.0
    }
}

impl Default for HandSpan {
    fn default() -> Self {
        Self::DEFAULT
    }
}
