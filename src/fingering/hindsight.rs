//! Fingers live notes a second time, once the music that follows them is known.
//!
//! A *round* decodes the latest notes as if they were a whole piece. Its oldest notes are then retired,
//! and the others are decoded again in the next round. Each press does a fixed amount of this work, so no
//! note waits for a whole round, and the result depends only on the notes.

use super::decoder::{Decided, Decoder, Decoding};
use super::fingerer::Fingerer;
use super::look_ahead::LookAheadWindow;
use super::memory::{HindsightRevision, PAUSE_S};
use super::strike::{NoteId, Strike};

/// A round is due after this many presses, and after a pause.
const PRESSES_PER_ROUND: usize = 8;
/// The decoding steps that are done at each press. They finish a round before the next is due.
const STEPS_PER_PRESS: usize = 16;
/// This many of a round's latest notes are decoded again in the next round.
const OVERLAP_NOTES: usize = 40;
/// The networks take the end of a round for the end of the music, so its last few fingers are not used.
const UNTRUSTED_NOTES: usize = 5;
/// A key that is still down is assumed to rise this soon.
const ASSUMED_HOLD_S: f64 = 0.1;
/// The limit of a round's size, which matters only in a flood of notes.
const MAX_ROUND_NOTES: usize = 256;

/// A round in progress.
struct HindsightRound {
    decoding: Decoding,
    /// Whether the player paused after its last note, so that this note really ends a phrase.
    ends_phrase: bool,
}

/// A second decoder, which runs some notes behind the live one.
pub struct Hindsight {
    decoder: Decoder,
    /// The notes that this decoder has not retired, in decoding order.
    notes: Vec<Strike>,
    presses: usize,
    is_round_due: bool,
    round: Option<HindsightRound>,
}

impl Hindsight {
    pub fn new(fingerer: &Fingerer) -> Self {
        Self { decoder: Decoder::new(fingerer), notes: Vec::new(), presses: 0, is_round_due: false, round: None }
    }

    /// Adds the next note that the live decoder has retired, without that decoder's conclusions.
    pub fn push(&mut self, strike: &Strike) {
        self.notes.push(Strike { settled: None, glissando: None, expected_offset_s: f64::INFINITY, ..*strike });
    }

    /// Records that the key of note `id` rose at `time_s`.
    pub fn release(&mut self, id: NoteId, time_s: f64) {
        match self.notes.iter_mut().rfind(|strike| strike.id == id) {
            Some(strike) => strike.offset_s = time_s,
            None => self.decoder.release(id, time_s),
        }
    }

    /// Does the share of the work for a press at `now_s`, and returns the result if that ends a round.
    /// `pause_s` is the silence between the latest note that was pushed and this press.
    pub fn work(&mut self, now_s: f64, pause_s: f64) -> Option<HindsightRevision> {
        let has_paused = pause_s >= PAUSE_S;
        // A pause does not restart the count, so that one pause more or less shifts no later round.
        self.presses += 1;
        self.is_round_due |= has_paused || self.presses.is_multiple_of(PRESSES_PER_ROUND);
        if self.round.is_none() && std::mem::take(&mut self.is_round_due) && !self.notes.is_empty() {
            // A chord is split only if it is so large that the round would otherwise make little progress.
            let count = count_whole_chords(&self.notes, MAX_ROUND_NOTES).max(self.notes.len().min(MAX_ROUND_NOTES / 2));
            let released =
                |strike: &Strike| Strike { offset_s: strike.offset_s.min(now_s + ASSUMED_HOLD_S), ..*strike };
            let notes: Vec<Strike> = self.notes[..count].iter().map(released).collect();
            let decoding = self.decoder.begin(&notes, LookAheadWindow::WHOLE_PIECE);
            self.round = Some(HindsightRound { decoding, ends_phrase: has_paused && count == self.notes.len() });
        }
        let mut round = self.round.take()?;
        if !self.decoder.advance(&mut round.decoding, STEPS_PER_PRESS) {
            self.round = Some(round);
            return None;
        }
        Some(self.finish(round))
    }

    /// Turns a completed round into a revision, and retires its oldest notes.
    fn finish(&mut self, round: HindsightRound) -> HindsightRevision {
        let mut decoding = self.decoder.finish(round.decoding);
        let count = decoding.decisions.len();
        let notes = &self.notes[..count];
        // Decisions have another order only within a chord, so the search for a note starts `near` it.
        let index_of = |near: usize, id: NoteId| {
            let mut nearest_first = (0..count).flat_map(|distance| [near + distance, near.wrapping_sub(distance + 1)]);
            nearest_first.find(|&index| notes.get(index).is_some_and(|note| note.id == id)).unwrap_or(near)
        };
        let mut decisions = decoding.decisions.clone();
        for (near, decision) in decoding.decisions.iter_mut().enumerate() {
            let index = index_of(near, decision.strike.id);
            decisions[index] = *decision;
            // The round may have had an assumed release in place of the true one.
            decision.strike.offset_s = notes[index].offset_s;
        }
        decisions.truncate(if round.ends_phrase { count } else { count.saturating_sub(UNTRUSTED_NOTES) });

        let max_retired = count.saturating_sub(OVERLAP_NOTES);
        let retired = count_whole_chords(notes, max_retired).max(max_retired.saturating_sub(MAX_ROUND_NOTES / 4));
        self.decoder.retire(&mut decoding, retired, Decided::InHindsight, &mut |_, _| ());
        let distance = self.notes.len();
        self.notes.drain(..retired);
        HindsightRevision { distance, decisions }
    }
}

/// The largest number of first notes, up to `max`, that splits no chord.
fn count_whole_chords(notes: &[Strike], max: usize) -> usize {
    let ends = notes.chunk_by(Strike::same_chord).scan(0, |end, chord| {
        *end += chord.len();
        Some(*end)
    });
    ends.take_while(|&end| end <= max).last().unwrap_or(0)
}
