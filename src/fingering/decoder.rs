//! Fingers new notes in the light of the past ones.
//!
//! *Decoding* finds hands and fingers for the notes that follow the past: the scorer scores them, and the arbiter
//! searches among the scores. It leaves the decoder as it was, so the same notes can be decoded again when more has
//! been heard. *Retiring* then makes decoded notes part of the past.

use super::arbiter::Arbiter;
use super::decision::{Decision, Update};
use super::fingerer::{Fingerer, Player};
use super::glissando;
use super::grip::Grip;
use super::look_ahead::LookAheadWindow;
use super::memory::{HindsightRevision, PassageMemory};
use super::network_scorer::NetworkScorer;
use super::scorer::{Excerpt, NoteScores, Scorer};
use super::strike::{NoteId, Strike, forget_oldest};
use crate::piano::{Hand, PerHand};

/// The arbiter searches this many notes in the time of one step of the scorer.
const ARBITER_NOTES_PER_STEP: usize = 3;

/// What was known when some notes were decided.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decided {
    /// Only the look-ahead was known. Such fingers are not remembered, or a mistake would be repeated.
    Live,
    /// The music that follows was known.
    InHindsight,
}

/// The work on some pending notes, which can be done all at once or a few steps at a time.
pub struct Decoding<S: Scorer = NetworkScorer> {
    excerpt: Excerpt,
    scoring: S::Scoring,
    /// It is `None` until the scorer is done.
    scores: Option<Vec<NoteScores>>,
    arbiter: Arbiter,
    /// The result, once it is finished: chord by chord, the left hand first, and each hand from its thumb outward.
    pub decisions: Vec<Decision>,
}

/// A scorer and a player, with the notes that they have fingered so far.
pub struct Decoder<S = NetworkScorer> {
    scorer: S,
    pub player: Player,
    /// The latest past notes, in decoding order. Each one's `settled` holds the hand that played it, or the hand
    /// that hindsight has since preferred.
    past: Vec<Strike>,
    grips: PerHand<Grip>,
    pub memory: PassageMemory,
}

impl Decoder {
    pub fn new(fingerer: &Fingerer) -> Self {
        Self {
            scorer: NetworkScorer::new(fingerer.model()),
            player: fingerer.player(),
            past: Vec::new(),
            grips: PerHand::default(),
            memory: PassageMemory::default(),
        }
    }
}

impl<S: Scorer> Decoder<S> {
    /// Fingers the `pending` notes, which follow the past in decoding order.
    pub fn decode(&mut self, pending: &[Strike], window: LookAheadWindow) -> Decoding<S> {
        let mut decoding = self.begin(pending, window);
        self.advance(&mut decoding, usize::MAX);
        self.finish(decoding)
    }

    /// Begins a [`Self::decode`] that is done in parts. The memory holds the pending notes until
    /// [`Self::finish`], so nothing else may be decoded or retired before that.
    pub fn begin(&mut self, pending: &[Strike], window: LookAheadWindow) -> Decoding<S> {
        let only_hand = self.player.hands.only();
        let pending = pending.iter().map(|&strike| Strike { hand: strike.hand.or(only_hand), ..strike });
        let mut strikes: Vec<Strike> = self.past.iter().copied().chain(pending).collect();
        let first_pending = self.past.len();
        glissando::mark(&mut strikes, first_pending, window.now_s);
        let memory_lengths = self.memory.lengths();
        let excerpt = Excerpt { strikes, first_pending, memory_lengths, window, reach: self.player.reach() };
        for strike in excerpt.pending() {
            self.memory.push(strike);
        }
        let scoring = self.scorer.begin(&excerpt);
        Decoding { excerpt, scoring, scores: None, arbiter: Arbiter::new(&self.grips), decisions: Vec::new() }
    }

    /// Does up to `budget` steps, and returns whether the decoding is ready to be finished.
    pub fn advance(&mut self, decoding: &mut Decoding<S>, mut budget: usize) -> bool {
        let Decoding { excerpt, scoring, scores, arbiter, .. } = decoding;
        if scores.is_none() {
            *scores = self.scorer.advance(scoring, excerpt, &mut self.memory, &mut budget);
        }
        let Some(scores) = scores else { return false };
        let limit = scores.len().min(arbiter.done.saturating_add(budget.saturating_mul(ARBITER_NOTES_PER_STEP)));
        while arbiter.done < limit {
            arbiter.step(excerpt.reach, scores, excerpt.window);
        }
        arbiter.done == scores.len()
    }

    /// Takes the pending notes out of the memory again, and fills in their decisions.
    pub fn finish(&mut self, decoding: Decoding<S>) -> Decoding<S> {
        self.memory.truncate(decoding.excerpt.memory_lengths);
        let assigned = decoding.scores.as_deref().unwrap_or_default().iter().zip(decoding.arbiter.assignments());
        let decisions = assigned.map(|(scores, assignment)| scores.decided(assignment)).collect();
        Decoding { decisions, ..decoding }
    }

    /// Makes the first `count` notes of a finished `decoding` part of the past, and reports the keys that change
    /// finger or are let go. Nothing may have been retired since it began. Their decisions are left in decoding
    /// order, which is the order in which the memory has them.
    pub fn retire(
        &mut self,
        decoding: &mut Decoding<S>,
        count: usize,
        decided: Decided,
        on_update: &mut impl FnMut(NoteId, Update),
    ) {
        let decisions = &mut decoding.decisions[..count];
        self.scorer.retire(&decoding.scoring, decisions);
        for chord in decisions.chunk_by_mut(|a, b| a.strike.same_chord(&b.strike)) {
            for decision in chord.iter() {
                decision.play(self.player.reach(), &mut self.grips, on_update);
            }
            chord.sort_by_key(|decision| decision.strike.key);
            let first = self.memory.lengths().both;
            for decision in chord.iter() {
                self.past.push(Strike { settled: Some(decision.assignment), ..decision.strike });
                self.memory.push(&decision.strike);
            }
            match decided {
                Decided::Live => self.memory.assign_hands(first, chord.iter().map(|it| it.assignment.hand)),
                Decided::InHindsight => self.memory.assign_fingers(first, chord),
            }
            forget_oldest(&mut self.past);
            self.memory.forget_oldest();
        }
    }

    /// Replaces the hands and fingers of recent past notes with better ones. The scorer then continues from what the
    /// hands should have done, and does not repeat its mistakes.
    pub fn revise(&mut self, revision: &HindsightRevision) {
        self.memory.revise(revision);
        let HindsightRevision { distance, decisions } = revision;
        let revised = self.past.iter_mut().rev().take(*distance).skip(distance - decisions.len());
        for (strike, decision) in revised.zip(decisions.iter().rev()) {
            strike.settled = Some(decision.assignment);
        }
    }

    /// Records that the key of a past note rose at `time_s`.
    pub fn release(&mut self, id: NoteId, time_s: f64) {
        let mut played_by = None;
        let mut overlap_s = None;
        if let Some(index) = self.past.iter().rposition(|strike| strike.id == id) {
            self.past[index].offset_s = time_s;
            played_by = self.past[index].fixed_hand();
            let is_next = |next: &&Strike| next.fixed_hand() == played_by && !next.same_chord(&self.past[index]);
            overlap_s = self.past[index..].iter().find(is_next).map(|next| time_s - next.onset_s);
        }
        // After a revision, the hand that holds the key may differ from `played_by`, so both are told.
        for hand in Hand::BOTH {
            self.grips[hand].release(id, time_s, overlap_s.filter(|_| played_by == Some(hand)));
        }
        self.scorer.release(id, time_s);
        self.memory.release(id, time_s);
    }
}
