//! Gives a note to the other hand where a chord is too much for one, or a glissando goes on.
//!
//! The network has learnt from hands of the default size. This step comes before the fingers are
//! judged, so that each hand's line has the notes that it will really play.

use std::ops::Range;

use super::Opinion;
use crate::fingering::strike::{Glissando, Strike};
use crate::piano::{Hand, HandSpan, Key, Reach, size};

/// A small hand is stretched beyond this share of its widest reach, where the default hand is not.
const STRETCHED_SHARE: f32 = 0.85;
/// A hand is idle if it has no note for this long on either side, among this many notes.
const IDLE_S: f64 = 0.3;
const MAX_DISTANCE: usize = 16;

/// Changes `opinions`, which are those of the last `strikes`. The notes before have their hands fixed.
pub fn share(reach: Reach, strikes: &[Strike], opinions: &mut [Opinion]) {
    let first = strikes.len() - opinions.len();
    let mut notes = Notes { strikes, first, opinions, chord: first..first };
    for chord in strikes[first..].chunk_by(Strike::same_chord) {
        notes.chord = notes.chord.end..notes.chord.end + chord.len();
        notes.assign_glissando();
        // Each hand may give away two notes.
        for hand in Hand::BOTH.into_iter().cycle().take(if chord.len() > 1 { 4 } else { 0 }) {
            if let Some(index) = notes.surplus(reach, hand).filter(|&index| strikes[index].fixed_hand().is_none()) {
                notes.opinions[index - first] = Opinion { hand: hand.other(), margin: 0.0 };
            }
        }
    }
}

struct Notes<'a> {
    strikes: &'a [Strike],
    /// The index of the first that has an opinion.
    first: usize,
    opinions: &'a mut [Opinion],
    /// The chord that is being shared.
    chord: Range<usize>,
}

impl Notes<'_> {
    fn hand(&self, index: usize) -> Option<Hand> {
        match index.checked_sub(self.first) {
            Some(pending) => Some(self.opinions[pending].hand),
            None => self.strikes[index].fixed_hand(),
        }
    }

    fn near(&self) -> Range<usize> {
        self.chord.start.saturating_sub(MAX_DISTANCE)..self.strikes.len().min(self.chord.end + MAX_DISTANCE)
    }

    /// Whether `hand` has nothing to do around `onset_s`, besides the notes that are `ignored`.
    fn is_idle(&self, hand: Hand, onset_s: f64, ignored: impl Fn(&Strike) -> bool) -> bool {
        let is_near =
            |other: &Strike| other.onset_s < onset_s + IDLE_S && other.offset_s.max(other.onset_s + IDLE_S) > onset_s;
        !self.near().any(|at| self.hand(at) == Some(hand) && is_near(&self.strikes[at]) && !ignored(&self.strikes[at]))
    }

    /// The network has never met a glissando. It goes to the hand of its register if that is idle, and stays there.
    fn assign_glissando(&mut self) {
        let strike = &self.strikes[self.chord.start];
        let hand = match strike.glissando.filter(|_| strike.fixed_hand().is_none()) {
            Some(Glissando::Continues { from }) => {
                self.near().find(|&at| self.strikes[at].id == from).and_then(|at| self.hand(at))
            }
            Some(Glissando::Begins { .. }) => {
                let keys = self.strikes[self.chord.start..self.near().end].iter().filter(|s| s.glissando.is_some());
                let height: f32 = keys.map(|other| other.key.spot(Hand::Right).x_mm()).sum();
                let hand = if height > 0.0 { Hand::Right } else { Hand::Left };
                self.is_idle(hand, strike.onset_s, |other| other.glissando.is_some()).then_some(hand)
            }
            None => None,
        };
        if let Some(hand) = hand {
            self.opinions[self.chord.start - self.first].hand = hand;
        }
    }

    /// The note of the chord that `hand` should leave to the other, if any.
    fn surplus(&self, reach: Reach, hand: Hand) -> Option<usize> {
        let of = |hand: Hand| self.chord.clone().filter(move |&index| self.hand(index) == Some(hand));
        let inmost = of(hand).min_by_key(|&index| self.strikes[index].key.spot(hand))?;
        let Strike { key, onset_s, .. } = self.strikes[inmost];
        let distance_mm = |index: usize| (self.strikes[index].key.centre_mm() - key.centre_mm()).abs();
        let [width_mm, other_width_mm] = [hand, hand.other()].map(|hand| of(hand).map(distance_mm).fold(0.0, f32::max));

        // A hand that has just helped with this key may do so again.
        let is_idle = || self.is_idle(hand.other(), onset_s, |other| other.key == key);
        let is_helped = if width_mm > reach.widest_mm() {
            is_idle() || ((1..5).contains(&of(hand.other()).count()) && other_width_mm <= reach.widest_mm())
        } else {
            let [own_mm, usual_mm] =
                [reach, Reach::new(HandSpan::DEFAULT)].map(|reach| STRETCHED_SHARE * reach.widest_mm());
            // Four voices around middle C are a chord for two hands, as in a hymn.
            let is_across = key.spot(hand) < Key::MIDDLE_C.spot(hand);
            let is_full = of(hand).count() >= 4 && width_mm > size::OCTAVE_MM - 1.0 && is_across;
            (is_full || (own_mm..usual_mm).contains(&width_mm)) && is_idle()
        };
        is_helped.then_some(inmost)
    }
}
