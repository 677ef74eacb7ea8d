//! The decoder's result for one note, and how it is reported.

use super::grip::{Grip, HANDOVER_S};
use super::strike::{Assignment, NoteId, Strike};
use crate::piano::{Finger, Hand, Handover, PerHand, Reach};

/// A change in how one note is played. It is always reported together with that note's [`NoteId`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Update {
    /// The note's hand and finger, which replace any that were reported for it before, and their probability.
    Chosen { hand: Hand, finger: Finger, confidence: f32 },
    /// Another finger takes over the held key without striking it.
    Handover(Handover),
    /// The hand leaves the key to play another note.
    LetGo { time_s: f64 },
}

/// A note with its hand and finger, and how sure the scorer is of them.
#[derive(Clone, Copy, Debug)]
pub struct Decision {
    pub strike: Strike,
    pub assignment: Assignment,
    /// The probability of the assigned hand times that of the assigned finger.
    pub confidence: f32,
    /// The probability of each finger of the assigned hand.
    pub probabilities: [f32; 5],
}

impl Decision {
    /// The update that reports this hand and finger.
    pub fn chosen(&self) -> Update {
        Update::Chosen { hand: self.assignment.hand, finger: self.assignment.finger, confidence: self.confidence }
    }

    /// Plays the note in the assigned hand's grip. Each key that changes finger or is let go as a result is
    /// reported to `on_update`.
    pub fn play(&self, reach: Reach, grips: &mut PerHand<Grip>, on_update: &mut impl FnMut(NoteId, Update)) {
        let Assignment { hand, finger, substitution } = self.assignment;
        let note = self.strike.for_hand(hand);
        if let Some(substitution) = substitution
            && let Some(hold) = grips[hand].substitute(substitution)
        {
            on_update(hold.id, Update::Handover(Handover { time_s: note.onset_s - HANDOVER_S, to: substitution.to }));
        }
        grips[hand].strike(reach, &note, finger, |id, time_s| on_update(id, Update::LetGo { time_s }));
    }
}
