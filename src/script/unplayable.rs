//! Finds the corrections that no hand can play, and says why.

use super::fingered::{Obstacle, Script, Unplayable};
use crate::piano::{CHORD_S, Finger, Fit, Hand, HandSpan, Reach};

/// Keys that overlap for less than this are played legato, and need not be held together.
const MAX_LEGATO_OVERLAP_S: f64 = 0.08;
/// A corrected note is compared with this many notes on each side.
const SEARCHED_NOTES: usize = 32;

/// The corrected notes of `script` that a hand of `span` cannot play, each with the first note in its way.
pub fn find(script: &Script, span: HandSpan) -> Vec<Unplayable> {
    let reach = Reach::new(span);
    let first_obstacle = |&index: &usize| {
        around(script, index).find_map(|other| {
            let obstacle = clash(script, reach, index.min(other), index.max(other))
                .map(Obstacle::Fingers)
                .or_else(|| is_pushed_out(script, index, other)?.then_some(Obstacle::CrossedArms))?;
            Some(Unplayable { index, other, obstacle })
        })
    };
    script.corrected.iter().filter_map(first_obstacle).collect()
}

fn around(script: &Script, index: usize) -> impl Iterator<Item = usize> {
    (index.saturating_sub(SEARCHED_NOTES)..script.len().min(index + SEARCHED_NOTES))
        .filter(move |&other| other != index && script.note(other).performer == script.note(index).performer)
}

/// Whether the note at `other` lies where the hand of the `corrected` note of its chord plays, and is guessed
/// for the other hand, beyond that note. A hand that crosses to where it plays anyway is no obstacle.
fn is_pushed_out(script: &Script, corrected: usize, other: usize) -> Option<bool> {
    let note = script.note(other);
    let hand = script.choice(corrected)?.hand;
    let is_beyond = note.key()?.spot(hand) > script.note(corrected).key()?.spot(hand);
    let is_in_chord = (note.onset_s - script.note(corrected).onset_s).abs() <= CHORD_S;
    if !is_beyond || !is_in_chord || note.hand.is_some() || script.choice(other)?.hand == hand {
        return Some(false);
    }
    let distance_from = |hand: Hand| {
        let own = around(script, other).filter(|&index| script.choice(index).is_some_and(|choice| choice.hand == hand));
        let mut distances: Vec<u8> = own.map(|index| script.note(index).pitch.abs_diff(note.pitch)).collect();
        distances.sort_unstable();
        distances.get(distances.len() / 2).copied().unwrap_or(u8::MAX)
    };
    Some(distance_from(hand) < distance_from(hand.other()))
}

/// Why one hand cannot play the `later` note with or over the `earlier` one, if that is so.
fn clash(script: &Script, reach: Reach, earlier: usize, later: usize) -> Option<Fit> {
    let [held, struck] = [earlier, later].map(|index| script.note(index));
    let held_by = script.choice(earlier)?;
    let struck_by = script.choice(later).filter(|choice| choice.hand == held_by.hand && held.pitch != struck.pitch)?;
    let is_chord = struck.onset_s - held.onset_s <= CHORD_S;
    // A hand may leave a key early for a finger that it has chosen itself.
    let is_held_on_purpose = held.finger.is_some()
        && struck.finger.is_some()
        && held_by.handover.is_none()
        && held.offset_s > struck.onset_s + MAX_LEGATO_OVERLAP_S;
    let spots = [held.key()?.spot(held_by.hand), struck.key()?.spot(held_by.hand)];
    match reach.fit((held_by.finger, spots[0]), (struck_by.finger, spots[1])) {
        Fit::Easy | Fit::Shared => None,
        Fit::SameFinger if held_by.finger == Finger::Little && is_chord && spots[0].is_beside(spots[1]) => None,
        Fit::Passing => is_chord.then_some(Fit::Crossed),
        fit => (is_chord || is_held_on_purpose).then_some(fit),
    }
}

impl Script {
    pub fn is_unplayable(&self, index: usize) -> bool {
        self.unplayable.binary_search_by_key(&index, |unplayable| unplayable.index).is_ok()
    }

    /// Why the note at `index` cannot be played as it has been corrected, if that is so.
    pub fn why_unplayable(&self, index: usize) -> Option<String> {
        let position = self.unplayable.binary_search_by_key(&index, |unplayable| unplayable.index).ok()?;
        let Unplayable { other, obstacle, .. } = self.unplayable[position];
        let Obstacle::Fingers(fit) = obstacle else {
            let hand = self.choice(index)?.hand.name().to_lowercase();
            let key = self.note(other).key()?;
            return Some(format!("the {hand} hand has no finger left for {key}, so the other would have to cross it"));
        };
        let mut pair = [index, other];
        pair.sort_by_key(|&index| self.note(index).pitch);
        let [low, high] = [self.note(pair[0]).key()?, self.note(pair[1]).key()?];
        let [a, b] = [self.choice(pair[0])?.finger.number(), self.choice(pair[1])?.finger.number()];
        let semitones = high.pitch() - low.pitch();
        Some(match fit {
            Fit::SameFinger => format!("finger {a} cannot hold {low} and {high} at once"),
            Fit::TooWide => {
                format!("{low} to {high} is {semitones} semitones, too wide for fingers {a} and {b} of this hand")
            }
            _ => format!("fingers {a} and {b} would cross on {low} and {high}"),
        })
    }
}
