//! Corrects the predicted hands where a chord is too wide for one hand, and in a glissando.
//!
//! The network has learnt from hands of the default size, and has never met a glissando. The correction
//! comes before the finger phase, so that each hand's line has the notes that it will really play.

use std::ops::Range;

use crate::fingering::scorer::HandPrediction;
use crate::fingering::strike::{Glissando, Strike};
use crate::piano::{Hand, HandSpan, Key, Reach, size};

/// A chord that fills more than this share of a hand's widest reach stretches it.
const STRETCHED_SHARE: f32 = 0.85;
/// A hand is idle if it holds no key, and strikes none within this time before or after.
const IDLE_S: f64 = 0.3;
/// How many notes on either side of a chord are looked at.
const MAX_DISTANCE: usize = 16;
/// How many notes of one chord a hand may give away.
const MAX_MOVED_NOTES: usize = 2;

/// Corrects `predictions`, which are for the last notes of `strikes`. The notes before must have fixed hands.
pub fn redistribute(reach: Reach, strikes: &[Strike], predictions: &mut [HandPrediction]) {
    let first_pending = strikes.len() - predictions.len();
    let mut sharing = ChordSharing { strikes, first_pending, predictions, chord: first_pending..first_pending };
    for chord in strikes[first_pending..].chunk_by(Strike::same_chord) {
        sharing.chord = sharing.chord.end..sharing.chord.end + chord.len();
        sharing.assign_glissando();
        if chord.len() == 1 {
            continue;
        }
        for hand in Hand::BOTH.into_iter().cycle().take(2 * MAX_MOVED_NOTES) {
            if let Some(index) = sharing.note_to_give_away(reach, hand)
                && strikes[index].fixed_hand().is_none()
            {
                sharing.predictions[index - first_pending] = HandPrediction { hand: hand.other(), log_odds: 0.0 };
            }
        }
    }
}

/// One chord among the notes around it. All indices are into `strikes`.
struct ChordSharing<'a> {
    strikes: &'a [Strike],
    first_pending: usize,
    predictions: &'a mut [HandPrediction],
    chord: Range<usize>,
}

impl ChordSharing<'_> {
    fn hand(&self, index: usize) -> Option<Hand> {
        match index.checked_sub(self.first_pending) {
            Some(pending) => Some(self.predictions[pending].hand),
            None => self.strikes[index].fixed_hand(),
        }
    }

    fn nearby(&self) -> Range<usize> {
        self.chord.start.saturating_sub(MAX_DISTANCE)..self.strikes.len().min(self.chord.end + MAX_DISTANCE)
    }

    /// Whether `hand` has nothing to play around `onset_s`, besides the notes that are ignored.
    fn is_idle(&self, hand: Hand, onset_s: f64, is_ignored: impl Fn(&Strike) -> bool) -> bool {
        let is_close =
            |other: &Strike| other.onset_s < onset_s + IDLE_S && other.offset_s.max(other.onset_s + IDLE_S) > onset_s;
        let mut own_notes = self.nearby().filter(|&at| self.hand(at) == Some(hand)).map(|at| &self.strikes[at]);
        !own_notes.any(|other| is_close(other) && !is_ignored(other))
    }

    /// A glissando goes to the hand on its side of the keyboard if that hand is idle, and stays in one hand.
    fn assign_glissando(&mut self) {
        let strike = &self.strikes[self.chord.start];
        let hand = match strike.glissando.filter(|_| strike.fixed_hand().is_none()) {
            Some(Glissando::Continues { from }) => {
                self.nearby().find(|&at| self.strikes[at].id == from).and_then(|at| self.hand(at))
            }
            Some(Glissando::Begins { .. }) => {
                let is_in_glissando = |other: &Strike| other.glissando.is_some();
                let notes =
                    self.strikes[self.chord.start..self.nearby().end].iter().filter(|other| is_in_glissando(other));
                let sum_x_mm: f32 = notes.map(|other| other.key.spot(Hand::Right).x_mm()).sum();
                let hand = if sum_x_mm > 0.0 { Hand::Right } else { Hand::Left };
                self.is_idle(hand, strike.onset_s, is_in_glissando).then_some(hand)
            }
            None => None,
        };
        if let Some(hand) = hand {
            self.predictions[self.chord.start - self.first_pending].hand = hand;
        }
    }

    /// The innermost of `hand`'s notes in the chord, if the other hand should take it.
    fn note_to_give_away(&self, reach: Reach, hand: Hand) -> Option<usize> {
        let notes_of = |hand: Hand| self.chord.clone().filter(move |&index| self.hand(index) == Some(hand));
        let innermost = notes_of(hand).min_by_key(|&index| self.strikes[index].key.spot(hand))?;
        let Strike { key, onset_s, .. } = self.strikes[innermost];
        let distance_mm = |index: usize| (self.strikes[index].key.centre_mm() - key.centre_mm()).abs();
        let width_with_key_mm = |hand: Hand| notes_of(hand).map(distance_mm).fold(0.0, f32::max);
        let width_mm = width_with_key_mm(hand);

        // A hand that has just helped with this key may do so again.
        let is_other_idle = || self.is_idle(hand.other(), onset_s, |other| other.key == key);
        let should_move = if width_mm > reach.widest_mm() {
            let fits_other_chord = (1..5).contains(&notes_of(hand.other()).count())
                && width_with_key_mm(hand.other()) <= reach.widest_mm();
            fits_other_chord || is_other_idle()
        } else {
            let stretched_mm = |reach: Reach| STRETCHED_SHARE * reach.widest_mm();
            let stretches_only_small_hand =
                (stretched_mm(reach)..stretched_mm(Reach::new(HandSpan::DEFAULT))).contains(&width_mm);
            // Four voices that fill an octave and pass middle C are a chord for two hands, as in a hymn.
            let passes_middle_c = key.spot(hand) < Key::MIDDLE_C.spot(hand);
            let is_four_part = notes_of(hand).count() >= 4 && width_mm > size::OCTAVE_MM - 1.0 && passes_middle_c;
            (is_four_part || stretches_only_small_hand) && is_other_idle()
        };
        should_move.then_some(innermost)
    }
}
