//! Fingers live notes a second time, once the music that follows them is known.
//!
//! A *round* decodes the latest notes as if they were a whole piece. Its oldest notes are then retired,
//! and the others are decoded again in the next round. Each press does one stage of this work, so no note
//! waits for a whole round, and a pause does the rest. The result depends only on the notes.

use super::decoder::{Decided, Decoder, Decoding};
use super::fingerer::Fingerer;
use super::look_ahead::LookAheadWindow;
use super::memory::HindsightRevision;
use super::strike::{NoteId, Strike};

/// A round is due after this many presses.
const PRESSES_PER_ROUND: usize = 16;
/// This many of a round's latest notes are decoded again in the next round.
const OVERLAP_NOTES: usize = 32;
/// The networks take the end of a round for the end of the music, so its last few fingers are not used.
const UNTRUSTED_NOTES: usize = 5;
/// A key that is still down is assumed to rise this soon.
const ASSUMED_HOLD_S: f64 = 0.1;
/// The limit of a round's size, which matters only in a flood of notes.
const MAX_ROUND_NOTES: usize = 256;

/// A second decoder, which runs some notes behind the live one.
pub struct Hindsight {
    decoder: Decoder,
    /// The notes that this decoder has not retired, in decoding order.
    notes: Vec<Strike>,
    presses: usize,
    /// Whether the latest notes have been fingered as the end of a phrase.
    has_caught_up: bool,
    round: Option<Decoding>,
}

impl Hindsight {
    pub fn new(fingerer: &Fingerer) -> Self {
        Self { decoder: Decoder::new(fingerer), notes: Vec::new(), presses: 0, has_caught_up: true, round: None }
    }

    /// Adds the next note that the live decoder has retired, without that decoder's conclusions.
    pub fn push(&mut self, strike: &Strike) {
        self.notes.push(Strike { settled: None, glissando: None, expected_offset_s: f64::INFINITY, ..*strike });
        self.has_caught_up = false;
    }

    /// Records that the key of note `id` rose at `time_s`.
    pub fn release(&mut self, id: NoteId, time_s: f64) {
        match self.notes.iter_mut().rfind(|strike| strike.id == id) {
            Some(strike) => strike.offset_s = time_s,
            None => self.decoder.release(id, time_s),
        }
    }

    /// Does the share of the work for a press at `now_s`, and returns the result if that ends a round.
    pub fn work(&mut self, now_s: f64) -> Option<HindsightRevision> {
        // A pause does not restart the count, so that one pause more or less shifts no later round.
        self.presses += 1;
        if self.round.is_none() && self.presses.is_multiple_of(PRESSES_PER_ROUND) && !self.has_caught_up {
            self.round = Some(self.begin(now_s));
        }
        let round = self.round.take_if(|round| self.decoder.advance(round))?;
        Some(self.finish(round, UNTRUSTED_NOTES))
    }

    /// Does a whole round during a pause, until the notes have been fingered to the end of their phrase.
    pub fn catch_up(&mut self, now_s: f64) -> Option<HindsightRevision> {
        let is_last = self.round.is_none() && self.notes.len() <= MAX_ROUND_NOTES;
        let mut round = self.round.take().or_else(|| (!self.has_caught_up).then(|| self.begin(now_s)))?;
        self.has_caught_up = is_last;
        while !self.decoder.advance(&mut round) {}
        Some(self.finish(round, if is_last { 0 } else { UNTRUSTED_NOTES }))
    }

    fn begin(&mut self, now_s: f64) -> Decoding {
        // A chord is split only if it is so large that the round would otherwise make little progress.
        let count = count_whole_chords(&self.notes, MAX_ROUND_NOTES).max(self.notes.len().min(MAX_ROUND_NOTES / 2));
        let released = |strike: &Strike| Strike { offset_s: strike.offset_s.min(now_s + ASSUMED_HOLD_S), ..*strike };
        let notes: Vec<Strike> = self.notes[..count].iter().map(released).collect();
        self.decoder.begin(&notes, LookAheadWindow::WHOLE_PIECE)
    }

    /// Turns a completed round into a revision of all but its `untrusted` last notes, and retires its oldest.
    fn finish(&mut self, round: Decoding, untrusted: usize) -> HindsightRevision {
        let mut decoding = self.decoder.finish(round);
        let count = decoding.decisions.len();
        let notes = &self.notes[..count];
        // A glissando may have put the decisions in another order, so the search for a note starts `near` it.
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
        decisions.truncate(count.saturating_sub(untrusted));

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
