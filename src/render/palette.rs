//! The colours that tell hands and fingers apart, in sRGB.

use serde::{Deserialize, Serialize};

use crate::engine::Mark;
use crate::piano::{Finger, Hand};

/// The colour of outlines, and of text on a coloured ground.
pub const DARK: [u8; 3] = [16, 17, 20];
/// The colour of a wrong note. Its key also gets a cross.
pub const WRONG_COLOUR: [u8; 3] = [226, 44, 54];

/// The colours of playing fingers, their numbers, their keys and falling notes. It is saved with a project, by these names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Palette {
    /// For the left hand and the right. Every kind of colour vision tells them apart.
    #[default]
    BlueOrange,
    /// These differ in lightness too.
    VioletYellow,
    /// One for each finger, the same in both hands, after Okabe and Ito's palette for colour-blind readers.
    Fingers,
}

impl Palette {
    pub(crate) fn colour(self, mark: Mark) -> [u8; 3] {
        self.of(mark.hand, mark.finger)
    }

    /// Those of the left hand's fingers from the thumb on, and then the right's.
    pub(crate) fn colours(self) -> Vec<[u8; 3]> {
        Hand::BOTH.map(|hand| Finger::ALL.map(|finger| self.of(hand, finger))).concat()
    }

    fn of(self, hand: Hand, finger: Finger) -> [u8; 3] {
        match self {
            Self::BlueOrange => hand_colour(hand),
            Self::VioletYellow => [[165, 125, 255], [245, 225, 60]][hand as usize],
            Self::Fingers => {
                [[240, 228, 66], [86, 180, 233], [235, 120, 20], [20, 180, 135], [215, 125, 190]][finger.index()]
            }
        }
    }
}

/// The colours of [`Palette::BlueOrange`], which the note lane always has.
pub fn hand_colour(hand: Hand) -> [u8; 3] {
    match hand {
        Hand::Left => [86, 180, 233],
        Hand::Right => [245, 166, 35],
    }
}
