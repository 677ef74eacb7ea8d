//! Notices a key, a chord or a short figure that a hand plays again straight away.

use super::anatomy::Step;
use crate::fingering::strike::Strike;

/// The longest figure, in chords.
const MAX_PERIOD: usize = 8;
/// After a rest of this length the player begins anew.
const RESTART_S: f64 = 0.9;
/// Live, a figure that began as a guess keeps it for this many notes, although hindsight may know better by then.
const YOUNG_NOTES: u8 = 18;
/// The weight of a figure that is known to come round once more.
const KNOWN_WEIGHT: f32 = 4.0;

/// A hand's latest chords. Each list begins with the latest, or with a period of one chord.
#[derive(Clone, Copy, Default)]
pub struct Figure {
    /// The keys of each, as a bit for each pitch within a span that no hand covers.
    chords: [u64; MAX_PERIOD],
    /// For each period, how many notes in a row have been the same as one period before.
    runs: [u8; MAX_PERIOD],
    /// How surely each was recalled from an earlier playing.
    recalls: [f32; MAX_PERIOD],
}

/// The earlier chord whose fingers a chord should keep.
#[derive(Clone, Copy)]
pub struct Echo {
    /// How many chords lie between the two.
    pub between: usize,
    /// How sure it is that this is the same figure.
    pub weight: f32,
    /// How far the chord's recall counts beside that.
    pub recall: f32,
}

impl Figure {
    /// Adds a chord that comes by `step` after `rest_s` of silence, and returns what it repeats. `recall` is the
    /// weight of its earlier playing, and `known_chords` the length of a figure that is known to go on.
    pub fn push(
        &mut self,
        notes: &[Strike],
        step: &Step,
        rest_s: f64,
        recall: f32,
        known_chords: Option<usize>,
        is_live: bool,
    ) -> Echo {
        if rest_s > RESTART_S {
            self.chords[1..].fill(0);
            (self.runs, self.recalls) = Default::default();
        }
        let keys = notes.iter().fold(0, |keys, note| keys | 1 << (note.key.pitch() % 64));
        for (run, earlier) in self.runs.iter_mut().zip(self.chords) {
            *run = if earlier == keys { run.saturating_add(notes.len() as u8) } else { 0 };
        }
        // A key that is repeated quickly changes its finger, and keeps a pair.
        let shortest = usize::from(notes.len() == 1 && step.quickness > 0.0);
        let between = (shortest..MAX_PERIOD).rev().max_by_key(|&between| self.runs[between]).unwrap_or(0);
        let run = self.runs[between];
        // Live, a short likeness more often turns out to be chance.
        let [whole, live] = match (run, between) {
            (0, _) => [0.0; 2],
            (1, 0) => [0.5, 0.15],
            (1, 1) => [0.2, 0.04],
            (1, _) => [0.05, 0.01],
            (2, _) => [0.6, 0.3],
            _ => [1.0, 0.95],
        };
        let weight = if is_live { live } else { whole };
        let doubt = if is_live && run < YOUNG_NOTES { weight * (recall - self.recalls[between]).max(0.0) } else { 0.0 };
        let recall = recall - doubt;
        self.chords.rotate_right(1);
        self.recalls.rotate_right(1);
        (self.chords[0], self.recalls[0]) = (keys, recall);
        match known_chords {
            Some(chords @ 1..=MAX_PERIOD) => Echo { between: chords - 1, weight: KNOWN_WEIGHT, recall },
            _ => Echo { between, weight: weight * (1.0 - 0.6 * recall), recall },
        }
    }
}
