//! Which hand played each of the latest notes.

use crate::fingering::strike::Strike;
use crate::piano::Hand;

/// The hands of the latest 128 notes. Bit 0 is the latest note, and a set bit is the right hand.
#[derive(Clone, Copy, Debug, Default)]
pub struct HandHistory(u128);

impl HandHistory {
    /// The history of `strikes`, whose hands should be fixed. A note without one counts as the right hand's.
    pub fn of(strikes: &[Strike]) -> Self {
        let latest = &strikes[strikes.len().saturating_sub(u128::BITS as usize)..];
        latest.iter().fold(Self(0), |history, strike| history.then(strike.fixed_hand().unwrap_or(Hand::Right)))
    }

    /// The history after `hand` has played one more note.
    #[inline]
    pub fn then(self, hand: Hand) -> Self {
        Self(self.0 << 1 | hand as u128)
    }

    /// The bit of the note that lies `back` notes before the latest. `back` must be under 128.
    #[inline]
    pub fn bit(self, back: usize) -> usize {
        (self.0 >> back) as usize & 1
    }

    /// The bits of the latest four notes, as a number from 0 to 15.
    #[inline]
    pub fn last_four(self) -> usize {
        self.0 as usize & 15
    }

    /// The notes of `past` that `hand` played, latest first. `past` must end with the history's latest note.
    #[inline]
    pub fn notes_of(self, hand: Hand, past: &[Strike]) -> impl Iterator<Item = &Strike> + Clone {
        let mut bits = if hand == Hand::Right { self.0 } else { !self.0 };
        std::iter::from_fn(move || {
            let back = (bits != 0).then_some(bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            past.get(past.len().checked_sub(back + 1)?)
        })
    }
}
