//! Gives a note to the other hand where a chord is too much for one, or a glissando goes on.
//!
//! The network has learnt from hands of the default size. This step comes before the fingers are
//! judged, so that each hand's line has the notes that it will really play.

use super::Opinion;
use crate::fingering::strike::{Glissando, Strike};
use crate::piano::{Finger, Hand, HandSpan, Reach};

/// A small hand is stretched beyond this share of its widest reach, where the default hand is not.
const STRETCHED_SHARE: f32 = 0.85;
/// A hand is idle if it has no note for this long on either side, among this many notes.
const IDLE_S: f64 = 0.3;
const MAX_DISTANCE: usize = 16;

/// Changes `opinions`, which are those of the last `strikes`. The notes before have their hands fixed.
pub fn share(reach: Reach, strikes: &[Strike], opinions: &mut [Opinion]) {
    let first = strikes.len() - opinions.len();
    let widest_mm = |reach: Reach| reach.range_mm(Finger::Thumb, Finger::Little).1;
    let stretched_mm = STRETCHED_SHARE * widest_mm(reach)..STRETCHED_SHARE * widest_mm(Reach::new(HandSpan::DEFAULT));
    let mut start = first;
    for chord in strikes[first..].chunk_by(Strike::same_chord) {
        let own = start..start + chord.len();
        let near = own.start.saturating_sub(MAX_DISTANCE)..strikes.len().min(own.end + MAX_DISTANCE);
        start = own.end;
        let hand_of = |opinions: &[Opinion], index: usize| match index.checked_sub(first) {
            Some(pending) => Some(opinions[pending].hand),
            None => strikes[index].fixed_hand(),
        };
        for index in own.clone().filter(|&index| strikes[index].fixed_hand().is_none()) {
            if let Some(Glissando::Continues { from }) = strikes[index].glissando
                && let Some(hand) = near.clone().find(|&at| strikes[at].id == from).and_then(|at| hand_of(opinions, at))
            {
                opinions[index - first].hand = hand;
            }
        }
        for hand in Hand::BOTH.into_iter().cycle().take(if chord.len() > 1 { 4 } else { 0 }) {
            let keys =
                |hand: Hand| own.clone().filter(|&index| opinions[index - first].hand == hand).collect::<Vec<_>>();
            let width_mm = |keys: &[usize]| {
                let places_mm = keys.iter().map(|&index| strikes[index].key.centre_mm());
                places_mm.clone().fold(0.0, f32::max) - places_mm.fold(f32::MAX, f32::min)
            };
            let kept = keys(hand);
            if width_mm(&kept) <= stretched_mm.start {
                continue;
            }
            let inmost = if hand == Hand::Right { kept[0] } else { kept[kept.len() - 1] };
            let taken = [keys(hand.other()), vec![inmost]].concat();
            let is_near = |other: &Strike| {
                other.onset_s < chord[0].onset_s + IDLE_S
                    && other.offset_s.max(other.onset_s + IDLE_S) > chord[0].onset_s
            };
            let is_idle = !near.clone().any(|at| hand_of(opinions, at) == Some(hand.other()) && is_near(&strikes[at]));
            let is_helped = match width_mm(&kept) {
                width if width > widest_mm(reach) => {
                    is_idle || (taken.len() > 1 && taken.len() <= 5 && width_mm(&taken) <= widest_mm(reach))
                }
                width => is_idle && stretched_mm.contains(&width),
            };
            if is_helped && strikes[inmost].fixed_hand().is_none() {
                opinions[inmost - first] = Opinion { hand: hand.other(), margin: 0.0 };
            }
        }
    }
}
