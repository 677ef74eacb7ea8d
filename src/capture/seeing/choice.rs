//! Picks each note's finger: the one whose tip stays nearest to the key just after the onset.

use super::alignment::{Alignment, Candidate, candidates};
use super::distance::NEAR_MM;
use super::footage::Footage;
use crate::piano::{Finger, Fit, Hand, HandSpan, Note, Reach, Sighting, rows_by_onset};

/// A tip that is further from a key than this is ruled out.
const POSSIBLE_MM: f32 = 25.0;
/// The nearest tip is sure within this distance, if each other is this much further away or is busy.
const SURE_MM: f32 = 12.0;
const MARGIN_MM: f32 = 7.0;
/// Nothing is seen where, of this many notes on each side, less than that share has a tip near. The film then shows something else.
const NEIGHBOURS: usize = 10;
const MIN_NEAR_SHARE: f32 = 0.55;

pub fn choose(footage: &Footage, alignment: &Alignment, notes: &[Note]) -> Vec<Option<Sighting>> {
    let rows = rows_by_onset(notes);
    let mut possible: Vec<Vec<Candidate>> =
        rows.iter().map(|&row| candidates(footage, alignment, &notes[row])).collect();
    let is_near: Vec<Option<bool>> = possible.iter().map(|it| Some(it.first()?.0 < NEAR_MM)).collect();
    let around = |place: usize| place.saturating_sub(NEIGHBOURS)..rows.len().min(place + NEIGHBOURS + 1);
    for (place, own) in possible.iter_mut().enumerate() {
        let filmed = is_near[around(place)].iter().flatten();
        let is_this_music = filmed.clone().filter(|&&it| it).count() as f32 >= MIN_NEAR_SHARE * filmed.count() as f32;
        let best_mm = own.first().map_or(0.0, |best| best.0);
        own.retain(|it| is_this_music && best_mm < POSSIBLE_MM && it.0 < best_mm + MARGIN_MM);
    }
    let mut sightings = vec![None; notes.len()];
    for (place, &row) in rows.iter().enumerate() {
        let is_free = |&(_, hand, finger): &Candidate| {
            around(place).all(|other| match possible[other][..] {
                [(_, its_hand, its_finger)] if its_hand == hand => {
                    !clash(hand, (&notes[row], finger), (&notes[rows[other]], its_finger))
                }
                _ => true,
            })
        };
        let mut free: Vec<Candidate> = possible[place].iter().copied().filter(is_free).collect();
        if free.is_empty() {
            free.clone_from(&possible[place]);
        }
        let is_sure = |best_mm: f32| free.len() == 1 && best_mm < SURE_MM;
        sightings[row] =
            free.first().map(|&(best_mm, hand, finger)| Sighting { hand, finger, is_sure: is_sure(best_mm) });
        possible[place] = free;
    }
    sightings
}

/// Whether two fingers of `hand` cannot have played these two notes, which are down together or joined.
fn clash(hand: Hand, (a, first): (&Note, Finger), (b, second): (&Note, Finger)) -> bool {
    const JOINED_S: f64 = 0.05;
    let fit = a
        .key()
        .zip(b.key())
        .map(|(a, b)| Reach::new(HandSpan::DEFAULT).fit((first, a.spot(hand)), (second, b.spot(hand))));
    a.pitch != b.pitch
        && a.onset_s.max(b.onset_s) < a.offset_s.min(b.offset_s) + JOINED_S
        && matches!(fit, Some(Fit::SameFinger | Fit::Shared | Fit::Crossed))
}
