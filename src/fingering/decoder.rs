//! Fingers new notes in the light of the past ones.
//!
//! *Decoding* finds hands and fingers for the notes that follow the past. It leaves the decoder as it
//! was, so the same notes can be decoded again when more has been heard. *Retiring* then makes decoded
//! notes part of the past.

use std::sync::Arc;

use super::assignment::Assignment;
use super::decision::Decision;
use super::decoding::Decoding;
use super::fingers::chain::UNIFORM;
use super::look_ahead::LookAheadWindow;
use super::memory::{HindsightRevision, PassageMemory, RememberedChoice};
use super::model::Model;
use super::player::Player;
use super::state::DecoderState;
use super::strike::{HandNote, NoteId, SettledChoice, Strike};
use super::update::Update;
use crate::piano::{Hand, PerHand};

/// What was known when some notes were decided.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decided {
    /// Only the look-ahead was known. Such fingers are not remembered, or a mistake would be repeated.
    Live,
    /// The music that follows was known.
    InHindsight,
}

/// A model and a player, with the notes that they have fingered so far.
pub struct Decoder {
    pub model: Arc<Model>,
    pub player: Player,
    state: DecoderState,
    pub memory: PassageMemory,
}

impl Decoder {
    pub fn new(model: Arc<Model>, player: Player) -> Self {
        Self { model, player, state: DecoderState::default(), memory: PassageMemory::default() }
    }

    /// Fingers the `pending` notes, which follow the past in decoding order. The decisions come chord by
    /// chord, with the left hand first and each hand's notes from its thumb outward.
    pub fn decode(&mut self, pending: &[Strike], window: LookAheadWindow) -> Vec<Decision> {
        let mut decoding = self.begin(pending, window);
        self.advance(&mut decoding, usize::MAX);
        self.finish(decoding)
    }

    /// Begins a [`Self::decode`] that is done in parts. The memory holds the pending notes until
    /// [`Self::finish`], so nothing else may be decoded or retired before that.
    pub fn begin(&mut self, pending: &[Strike], window: LookAheadWindow) -> Decoding {
        let only_hand = self.player.hands.only();
        let pending = pending.iter().map(|&strike| Strike { hand: strike.hand.or(only_hand), ..strike });
        Decoding::new(self.state.clone(), pending, self.player.reach(), window, &mut self.memory)
    }

    /// Does up to `budget` steps, and returns whether the decoding is ready to be finished.
    pub fn advance(&mut self, decoding: &mut Decoding, budget: usize) -> bool {
        decoding.advance(&self.model, &mut self.memory, budget)
    }

    /// Takes the pending notes out of the memory again, and returns their decisions.
    pub fn finish(&mut self, decoding: Decoding) -> Vec<Decision> {
        self.memory.truncate(decoding.memory_lengths);
        decoding.decisions()
    }

    /// Makes `decisions` part of the past, and reports the keys that change finger or are let go.
    ///
    /// They must be whole chords from the start of the latest decoding. They are left in decoding order,
    /// which is the order in which the memory has them.
    pub fn retire(&mut self, decisions: &mut [Decision], decided: Decided, on_update: &mut impl FnMut(NoteId, Update)) {
        for chord in decisions.chunk_by_mut(|a, b| a.strike.same_chord(&b.strike)) {
            self.add_to_hands(chord, on_update);
            chord.sort_by_key(|decision| decision.strike.key);
            self.remember(chord, decided);
            self.state.forget_oldest();
            self.memory.forget_oldest();
        }
    }

    /// Adds a chord, in the arbiter's order, to each hand's grip, finger chain and line.
    fn add_to_hands(&mut self, chord: &[Decision], on_update: &mut impl FnMut(NoteId, Update)) {
        let reach = self.player.reach();
        let DecoderState { lines, beliefs, grips, .. } = &mut self.state;
        let starts = PerHand::from_fn(|hand| lines[hand].len());
        for decision in chord {
            let hand = decision.assignment.hand;
            decision.play(reach, &mut grips[hand], on_update);
            beliefs[hand] = decision.belief.unwrap_or(UNIFORM);
            lines[hand].push(decision.strike.for_hand(hand));
        }
        for hand in Hand::BOTH {
            HandNote::sort_chords_outward(&mut lines[hand][starts[hand]..]);
        }
    }

    /// Adds a chord, from the bass up, to the past notes of both hands and to the memory.
    fn remember(&mut self, chord: &[Decision], decided: Decided) {
        let first = self.memory.lengths().both;
        for decision in chord {
            let Assignment { hand, finger, .. } = decision.assignment;
            self.state.strikes.push(Strike { settled: Some(SettledChoice { hand, finger }), ..decision.strike });
            self.memory.push(&decision.strike);
        }
        let choice = |decision: &Decision| match decided {
            Decided::Live => RememberedChoice::hand_only(decision.assignment.hand),
            Decided::InHindsight => decision.revised_choice().into(),
        };
        self.memory.assign(first, chord.iter().map(choice));
    }

    /// Replaces the hands and fingers of recent past notes with better ones. The hand network then
    /// continues from what the hands should have done, and does not repeat its mistakes.
    pub fn revise(&mut self, revision: &HindsightRevision) {
        self.memory.revise(revision);
        let HindsightRevision { distance, choices } = revision;
        let revised = self.state.strikes.iter_mut().rev().take(*distance).skip(distance - choices.len());
        for (strike, choice) in revised.zip(choices.iter().rev()) {
            strike.settled = Some(SettledChoice { hand: choice.hand, finger: choice.finger.finger });
        }
    }

    /// Records that the key of a past note rose at `time_s`.
    pub fn release(&mut self, id: NoteId, time_s: f64) {
        let DecoderState { strikes, lines, grips, .. } = &mut self.state;
        let mut played_by = None;
        let mut overlap_s = None;
        if let Some(index) = strikes.iter().rposition(|strike| strike.id == id) {
            strikes[index].offset_s = time_s;
            played_by = strikes[index].fixed_hand();
            let is_next = |next: &&Strike| next.fixed_hand() == played_by && !next.same_chord(&strikes[index]);
            overlap_s = strikes[index..].iter().find(is_next).map(|next| time_s - next.onset_s);
        }
        // After a revision, the hand that holds the key may differ from `played_by`, so both are told.
        for hand in Hand::BOTH {
            grips[hand].release(id, time_s, overlap_s.filter(|_| played_by == Some(hand)));
            if let Some(note) = lines[hand].iter_mut().rfind(|note| note.id == id) {
                note.offset_s = time_s;
            }
        }
        self.memory.release(id, time_s);
    }
}
