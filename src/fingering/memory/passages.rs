//! Holds the played notes, and recalls the hand and finger that a note had in an earlier playing.
//!
//! There are three tracks. The track of both hands tells which hand played a note. Each hand's own track
//! finds that hand's passage again, whatever the other hand plays with it.

use super::patterns;
use super::track::{EXACT_SCORE, Match, MatchQuery, MemoryTrack, TrackNote};
use crate::fingering::look_ahead::LookAheadWindow;
use crate::fingering::strike::{Decision, NoteId, Strike};
use crate::parallel;
use crate::piano::{Finger, Hand, PerHand};

/// How many of the latest notes are searched for one that is released.
const MAX_HELD_DISTANCE: usize = 256;

/// How matches are searched for, and how their scores become weights.
struct RecallRules {
    query: MatchQuery,
    /// A match with this score or less has a weight of 0.
    no_weight_score: f32,
    /// A match with this score or more has a weight of 1.
    full_weight_score: f32,
}

const WHOLE_PIECE: RecallRules = RecallRules {
    query: MatchQuery {
        max_score: 8.0,
        min_exact_score: 4.0,
        walked_places: 64,
        is_live: false,
        score: whole_piece_score,
    },
    no_weight_score: 2.0,
    full_weight_score: 4.5,
};
/// Live, matches are followed much further back, to tell one bar of a loop from another that begins alike.
const LIVE: RecallRules = RecallRules {
    query: MatchQuery { max_score: 40.0, min_exact_score: 2.0, walked_places: 16, is_live: true, score: live_score },
    no_weight_score: 1.5,
    full_weight_score: 7.0,
};

/// An earlier playing of a note.
#[derive(Clone, Copy, Debug)]
pub struct Recall {
    pub source: RecallSource,
    /// How sure it is that the passage is the same, above 0 and up to 1.
    pub weight: f32,
    /// Whether the music agrees so far on both sides that the networks would say the same of both notes.
    pub is_exact: bool,
    /// For how long the earlier key was held, scaled to the present tempo.
    pub held_s: f64,
}

#[derive(Clone, Copy, Debug)]
pub enum RecallSource {
    /// The earlier note is past, and this was decided for it in hindsight.
    Known { finger: Finger, right_log_odds: f32 },
    /// The earlier note is being decoded too, and has this index among the pending notes of its track.
    Pending(usize),
}

/// Better hands and fingers for some of the latest notes.
pub struct HindsightRevision {
    /// How many notes before the end the first decision lies. It is at least the number of decisions.
    pub distance: usize,
    /// The decisions for consecutive notes, in decoding order.
    pub decisions: Vec<Decision>,
}

/// The number of notes in each track of a memory.
#[derive(Clone, Copy, Default)]
pub struct TrackLengths {
    pub both: usize,
    pub hands: PerHand<usize>,
}

/// The latest several thousand notes, in decoding order.
#[derive(Default)]
pub struct PassageMemory {
    pub(super) both: MemoryTrack,
    pub(super) hands: PerHand<MemoryTrack>,
}

impl PassageMemory {
    pub fn lengths(&self) -> TrackLengths {
        TrackLengths { both: self.both.notes().len(), hands: PerHand::from_fn(|hand| self.hands[hand].notes().len()) }
    }

    /// Removes the notes that were added since the tracks had these `lengths`.
    pub fn truncate(&mut self, lengths: TrackLengths) {
        self.both.truncate(lengths.both);
        for hand in Hand::BOTH {
            self.hands[hand].truncate(lengths.hands[hand]);
        }
    }

    /// Bounds the tracks' lengths. Indices and [`TrackLengths`] from before are no longer valid.
    pub fn forget_oldest(&mut self) {
        self.both.forget_oldest();
        for hand in Hand::BOTH {
            self.hands[hand].forget_oldest();
        }
    }

    /// For how long none of the latest keys has been down at `time_s`. It is negative while one is down,
    /// and infinite if the memory is empty.
    pub fn pause_s(&self, time_s: f64) -> f64 {
        let latest = self.both.notes().iter().rev().take(8);
        time_s - latest.map(|note| note.offset_s).fold(f64::NEG_INFINITY, f64::max)
    }

    /// Adds a note to the track of both hands. Its hand must then be [assigned](Self::assign_hands).
    pub fn push(&mut self, strike: &Strike) {
        self.both.push(TrackNote::new(strike, self.pause_s(strike.onset_s)));
    }

    /// Gives the notes from index `first` on their `hands`, and adds each to its hand's track.
    pub fn assign_hands(&mut self, first: usize, hands: impl Iterator<Item = Hand>) {
        for (note, hand) in self.both.notes_mut()[first..].iter_mut().zip(hands) {
            note.hand = hand;
        }
        // A pause of both hands is recorded on the next note of each.
        let mut pauses_s = PerHand::from_fn(|hand| {
            let since = self.both.notes()[..first].iter().rev().take(32).take_while(|note| note.hand != hand);
            since.map(|note| note.pause_s).fold(0.0, f64::max)
        });
        for note in &self.both.notes()[first..] {
            pauses_s = PerHand(pauses_s.0.map(|pause_s| pause_s.max(note.pause_s)));
            self.hands[note.hand].push(TrackNote { pause_s: std::mem::take(&mut pauses_s[note.hand]), ..*note });
        }
    }

    /// The same with the hands and fingers of `decisions` that were made in hindsight. Later notes keep theirs.
    pub fn assign_fingers(&mut self, first: usize, decisions: &[Decision]) {
        for (note, decision) in self.both.notes_mut()[first..].iter_mut().zip(decisions) {
            note.finger = Some(decision.assignment.finger);
            note.probabilities = decision.probabilities;
            note.right_log_odds = decision.right_log_odds;
        }
        self.assign_hands(first, decisions.iter().map(|decision| decision.assignment.hand));
    }

    /// Replaces the hands and fingers of recent notes, and rebuilds the hands' tracks from there on.
    pub fn revise(&mut self, revision: &HindsightRevision) {
        let first = self.both.notes().len() - revision.distance;
        for hand in Hand::BOTH {
            let revised = self.both.notes()[first..].iter().filter(|note| note.hand == hand).count();
            let kept = self.hands[hand].notes().len() - revised;
            self.hands[hand].truncate(kept);
        }
        self.assign_fingers(first, &revision.decisions);
    }

    /// Records that the key of note `id` rose at `time_s`.
    pub fn release(&mut self, id: NoteId, time_s: f64) {
        let release = |track: &mut MemoryTrack| {
            let note = track.notes_mut().iter_mut().rev().take(MAX_HELD_DISTANCE).find(|note| note.id == id)?;
            note.offset_s = time_s;
            Some(note.hand)
        };
        release(&mut self.both).and_then(|hand| release(&mut self.hands[hand]));
    }

    /// An earlier playing of each pending note that `is_wanted`, in the track of `hand` or else of both. `past` are the
    /// tracks' lengths without the pending notes.
    pub fn recall(
        &self,
        hand: Option<Hand>,
        past: TrackLengths,
        window: LookAheadWindow,
        is_wanted: impl Fn(usize) -> bool + Sync,
    ) -> Vec<Option<Recall>> {
        let (track, first_pending) = hand.map_or((&self.both, past.both), |hand| (&self.hands[hand], past.hands[hand]));
        parallel::map(track.notes().len() - first_pending, |distance: &mut Option<usize>, pending| {
            let index = first_pending + pending;
            // Which thread has done the run before must make no difference.
            distance.take_if(|_| pending % parallel::RUN == 0);
            let led_to = distance.map(|distance| index - distance);
            let found = is_wanted(pending)
                .then(|| best_match(track, index, led_to.filter(|_| window.is_whole_piece()), window))?;
            *distance = found.map(|(found, _)| index - found.index);
            let (found, weight) = found.filter(|&(_, weight)| weight > 0.0)?;
            let earlier = &track.notes()[found.index];
            let source = match found.index.checked_sub(first_pending) {
                Some(pending) => RecallSource::Pending(pending),
                None => RecallSource::Known { finger: earlier.finger?, right_log_odds: earlier.right_log_odds },
            };
            let held_s = (earlier.offset_s - earlier.onset_s) * track.time_ratio(index, &found);
            Some(Recall { source, weight, is_exact: found.before.score.min(found.after.score) >= EXACT_SCORE, held_s })
        })
    }

    /// A score for each finger, in nats, from figures shaped like the one at `index` of `hand`'s track.
    pub fn pattern_votes(&self, hand: Hand, index: usize) -> [f32; 5] {
        patterns::votes(self.hands[hand].notes(), index)
    }
}

/// The best earlier place for the note at `index` of `track`, and how sure it is, from 0 to 1, that the passage is
/// the same.
pub fn best_match(
    track: &MemoryTrack,
    index: usize,
    led_to: Option<usize>,
    window: LookAheadWindow,
) -> Option<(Match, f32)> {
    let RecallRules { query, no_weight_score, full_weight_score } =
        if window.is_whole_piece() { &WHOLE_PIECE } else { &LIVE };
    let found = track.find(index, led_to, query)?;
    let weight = ((query.score)(&found) - no_weight_score) / (full_weight_score - no_weight_score);
    Some((found, weight.clamp(0.0, 1.0)))
}

/// The shorter side counts most, since a finger depends both on what leads up to it and on what follows.
fn whole_piece_score(found: &Match) -> f32 {
    let before = found.before.score;
    let after = found.after.score;
    before.min(after) + 0.1 * before.max(after)
}

/// Both sides count, unless the notes in the look-ahead are heard to go another way. Then what led up
/// to the note only breaks ties.
fn live_score(found: &Match) -> f32 {
    let before = found.before.score;
    let after = found.after.score;
    if found.after.diverges { (before + after).min(1.0 + 1.2 * after + 0.01 * before) } else { before + after }
}
