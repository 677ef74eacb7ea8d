//! A camera above the keys: where the keys are, and where each fingertip is on them.

use image::RgbImage;

use super::hands::{HandFinder, HandLandmarks, KNUCKLES, TIPS};
use super::keyboard::KeyboardView;
use crate::error::Error;
use crate::piano::size::OCTAVE_MM;
use crate::piano::{Hand, PerHand};
use crate::rig::Vec2;

/// Keys are looked for this often until they are found, and then that often, in case the camera has moved.
const SEARCHING_S: f64 = 1.0;
const CHECKING_S: f64 = 20.0;

/// The [places](super::keyboard) of each hand's fingertips, from the thumb on. The sides are those of a picture that is no mirror image.
pub type Fingertips = PerHand<Option<[Vec2; 5]>>;

#[derive(Default)]
pub struct Overhead {
    keys: Option<KeyboardView>,
    /// Where the D of those keys lies from that of the first that were found, from which all places count.
    origin_mm: f32,
    next_search_s: f64,
    finder: HandFinder,
}

impl Overhead {
    /// The keys as of the `picture` of `time_s`. Times must rise.
    pub fn find_keys(&mut self, picture: &RgbImage, time_s: f64) -> Option<&KeyboardView> {
        if time_s >= self.next_search_s {
            if let Some(found) = KeyboardView::find(picture) {
                let moved_mm = self.keys.as_ref().map_or(0.0, |keys| keys.place(found.pixel(Vec2::zeros())).x);
                self.origin_mm += (moved_mm / OCTAVE_MM).round() * OCTAVE_MM;
                self.keys = Some(found);
            }
            // A film without keys is searched ever more seldom.
            self.next_search_s = time_s + if self.keys.is_some() { CHECKING_S } else { SEARCHING_S.max(time_s / 4.0) };
        }
        self.keys.as_ref()
    }

    pub fn find_hands(&mut self, picture: &RgbImage, time_s: f64) -> Result<&[HandLandmarks], Error> {
        self.finder.find(picture, self.keys.as_ref(), time_s)
    }

    /// It is `None` until the keys have been found.
    pub fn fingertips(&mut self, picture: &RgbImage, time_s: f64) -> Result<Option<Fingertips>, Error> {
        self.find_keys(picture, time_s);
        let Some(keys) = &self.keys else { return Ok(None) };
        let mut tips = Fingertips::default();
        for hand in self.finder.find(picture, Some(keys), time_s)? {
            let place = |index: usize| keys.place(hand.points[index]) + Vec2::x() * self.origin_mm;
            let side = if place(KNUCKLES[3]).x > place(KNUCKLES[0]).x { Hand::Right } else { Hand::Left };
            // Of two that look like one side's, the inner has its thumb taken for its little finger.
            let own = TIPS.map(place);
            if tips[side].is_none_or(|other| (own[2].x - other[2].x) * side.outward() > 0.0) {
                tips[side] = Some(own);
            }
        }
        Ok(Some(tips))
    }
}
