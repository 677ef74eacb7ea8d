//! Fingering heard note by note: a fixed-lag decoder.
//!
//! A note's hand and finger are provisional until the look-ahead has passed since its onset, and
//! final from then on. Final choices depend on the events and their times alone, never on when or
//! how often anyone asked.

use std::sync::Arc;

use super::decoder::{Decoder, Effect, Verdict};
use super::strike::{Sight, Strike};
use super::{Foresight, Model, Player};
use crate::piano::{CHORD_S, Finger, Fit, Hand, Handover, Note};

/// The caller's name for a note.
pub type NoteId = usize;

/// More notes than this in the look-ahead are not piano music. The oldest are settled early, which
/// keeps the work for each note bounded.
const MOST_PENDING: usize = 96;

/// News of a note.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Update {
    Chosen {
        hand: Hand,
        finger: Finger,
        confidence: f32,
    },
    Handover(Handover),
    /// The hand left the key for the note `by`.
    LetGo {
        time_s: f64,
        by: NoteId,
        reason: Fit,
    },
}

impl Update {
    pub(super) fn chosen(verdict: &Verdict) -> Self {
        let (hand, finger) = (verdict.ruling.hand, verdict.ruling.finger);
        Self::Chosen { hand, finger, confidence: verdict.confidence }
    }

    pub(super) fn caused(by: NoteId, effect: Effect) -> Self {
        match effect {
            Effect::Handover(handover) => Self::Handover(handover),
            Effect::LetGo { time_s, reason } => Self::LetGo { time_s, by, reason },
        }
    }
}

pub struct Live {
    decoder: Decoder,
    look_ahead_s: f64,
    /// The chords that still have a note to settle, in decoding order.
    pending: Vec<Strike>,
    /// The decoding at the latest deadline, while nothing has been heard since.
    verdicts: Option<Vec<Verdict>>,
    /// Whether the provisional choices have been told since anything changed.
    guessed: bool,
}

impl Live {
    pub fn new(model: Arc<Model>, player: Player, look_ahead_s: f64) -> Self {
        let decoder = Decoder::new(model, player);
        Self { decoder, look_ahead_s, pending: Vec::new(), verdicts: None, guessed: true }
    }

    /// Applies to every note that is not final yet.
    pub fn configure(&mut self, player: Player, look_ahead_s: f64) {
        (self.decoder.player, self.look_ahead_s) = (player, look_ahead_s);
        self.changed();
    }

    /// Hears a key go down. Events come in order of time; the note's offset is not looked at.
    pub fn press(&mut self, id: NoteId, note: &Note, tell: &mut impl FnMut(NoteId, Update)) {
        self.advance(note.onset_s, tell);
        let Some(mut strike) = Strike::new(id, note) else { return };
        if self.pending.len() >= MOST_PENDING {
            self.settle(self.pending[MOST_PENDING / 2].chord_s + CHORD_S, note.onset_s, tell);
        }
        strike.offset_s = f64::INFINITY;
        if let Some(last) = self.pending.last().filter(|last| note.onset_s - last.chord_s <= CHORD_S) {
            strike.chord_s = last.chord_s;
        }
        let place = self.pending.partition_point(|s| !s.same_chord(&strike) || s.key <= strike.key);
        self.pending.insert(place, strike);
        self.changed();
    }

    pub fn release(&mut self, id: NoteId, time_s: f64, tell: &mut impl FnMut(NoteId, Update)) {
        self.advance(time_s, tell);
        match self.pending.iter_mut().find(|strike| strike.id == id) {
            Some(strike) => strike.offset_s = time_s,
            None => self.decoder.release(id, time_s),
        }
        self.changed();
    }

    /// Settles each note whose look-ahead ended before `now_s`.
    pub fn advance(&mut self, now_s: f64, tell: &mut impl FnMut(NoteId, Update)) {
        /// A note that comes exactly at a deadline is still heard, whatever the rounding.
        const GRACE_S: f64 = 2e-5;
        let open =
            |pending: &[Strike]| pending.iter().filter(|s| s.settled.is_none()).map(|s| s.onset_s).reduce(f64::min);
        while let Some(onset_s) = open(&self.pending).filter(|s| s + self.look_ahead_s + GRACE_S < now_s) {
            self.settle(onset_s, onset_s + self.look_ahead_s, tell);
        }
    }

    /// Tells the provisional choice for each note that is not final, if any may have changed.
    pub fn guess(&mut self, now_s: f64, tell: &mut impl FnMut(NoteId, Update)) {
        if !std::mem::replace(&mut self.guessed, true) && !self.pending.is_empty() {
            let verdicts = self.decoder.decode(&self.pending, self.sight(now_s));
            for verdict in verdicts.iter().filter(|verdict| verdict.strike.settled.is_none()) {
                tell(verdict.strike.id, Update::chosen(verdict));
            }
        }
    }

    fn changed(&mut self) {
        (self.verdicts, self.guessed) = (None, false);
    }

    fn sight(&self, now_s: f64) -> Sight {
        Sight { foresight: Foresight::LookAhead(self.look_ahead_s), now_s }
    }

    /// Makes the notes that began by `onset_s` final, on what is known at `now_s`.
    fn settle(&mut self, onset_s: f64, now_s: f64, tell: &mut impl FnMut(NoteId, Update)) {
        // Within a chord, a deadline at which nothing new has been heard needs no new decoding.
        let sight = self.sight(now_s);
        let verdicts = self.verdicts.take().unwrap_or_else(|| self.decoder.decode(&self.pending, sight));
        for verdict in verdicts.iter().filter(|verdict| verdict.strike.onset_s <= onset_s) {
            let is_open = |strike: &&mut Strike| strike.id == verdict.strike.id && strike.settled.is_none();
            if let Some(strike) = self.pending.iter_mut().find(is_open) {
                strike.settled = Some((verdict.ruling.hand, verdict.ruling.finger));
                tell(strike.id, Update::chosen(verdict));
            }
        }
        let chords = self.pending.chunk_by(Strike::same_chord);
        let done: usize = chords.take_while(|c| c.iter().all(|s| s.settled.is_some())).map(<[_]>::len).sum();
        self.decoder.retire(&verdicts[..done], |id, by, effect| tell(id, Update::caused(by, effect)));
        self.pending.drain(..done);
        self.verdicts = (done == 0).then_some(verdicts);
    }
}
