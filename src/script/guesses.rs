//! The model's fingering of a stored piece, and solving a part of it again.

use std::ops::Range;

use imbl::Vector;

use super::splice::splice;
use crate::fingering::{Fingerer, FingererId, Player};
use crate::piano::{AtBeat, Choice, Finger, Given, Hand, Handover, Note, Piece, Timeline};

/// A change affects no note that is more than this many notes away.
const REACH_NOTES: usize = 64;
/// Its effect has ended once this many notes in a row are fingered as they were.
const SETTLED_NOTES: usize = 24;
/// This many notes beyond the reach keep their fingers, and so join the new stretch to the old.
const ANCHOR_NOTES: usize = 24;
/// This many notes are fingered within about a tenth of a second.
pub const QUICK_NOTES: usize = 3000;

/// A [`Choice`] with its times in beats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guess {
    pub hand: Hand,
    pub finger: Finger,
    pub confidence: f32,
    /// Where another finger takes over the held key.
    pub handover: Option<AtBeat<Finger>>,
    pub let_go_beat: Option<f64>,
}

impl Guess {
    pub fn of(choice: Choice, timeline: &Timeline) -> Self {
        Self {
            hand: choice.hand,
            finger: choice.finger,
            confidence: choice.confidence,
            handover: choice
                .handover
                .map(|handover| AtBeat { beat: timeline.beat(handover.time_s), value: handover.to }),
            let_go_beat: choice.let_go_s.map(|time_s| timeline.beat(time_s)),
        }
    }

    pub fn timed(self, timeline: &Timeline) -> Choice {
        Choice {
            hand: self.hand,
            finger: self.finger,
            confidence: self.confidence,
            handover: self.handover.map(|at| Handover { time_s: timeline.seconds(at.beat), to: at.value }),
            let_go_s: self.let_go_beat.map(|beat| timeline.seconds(beat)),
        }
    }
}

/// The fingering of a piece. It is derived from the notes, and stored so that a lesson opens as it was left.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Guesses {
    /// One for each note of the piece. It is `None` until the note is fingered, or if a piano has no such key.
    pub notes: Vector<Option<Guess>>,
    /// The fingerer that made them. It is `None` until the piece has been fingered once.
    pub made_by: Option<FingererId>,
    /// The indices of the notes that have changed since then.
    pub stale: Option<Range<usize>>,
}

impl Guesses {
    /// The guesses for `count` notes that have never been fingered.
    pub fn none(count: usize) -> Self {
        Self { notes: std::iter::repeat_n(None, count).collect(), ..Self::default() }
    }

    /// The player that they were made for.
    pub fn player(&self) -> Option<Player> {
        self.made_by.map(|id| id.player)
    }

    /// Whether every note has an up-to-date guess.
    pub fn are_complete(&self) -> bool {
        self.made_by.is_some() && self.stale.is_none()
    }

    /// The `fingerer`'s guesses for all of `piece`. In a long piece that it has fingered before,
    /// only the stale notes and their neighbours are solved again.
    pub fn updated(&self, piece: &Piece, fingerer: &Fingerer) -> Self {
        if self.made_by == Some(fingerer.id()) && piece.notes.len() > QUICK_NOTES {
            return self.with_stale_solved(piece, fingerer);
        }
        let timeline = piece.timeline();
        let choices = fingerer.finger(&piece.notes_by_onset(&timeline));
        let notes = choices.into_iter().map(|choice| choice.map(|choice| Guess::of(choice, &timeline))).collect();
        Self { notes, made_by: Some(fingerer.id()), stale: None }
    }

    /// Adds `changed` to the stale notes.
    pub fn mark_stale(&mut self, changed: Range<usize>) {
        let stale = self.stale.take().unwrap_or(changed.clone());
        self.stale = Some(stale.start.min(changed.start)..stale.end.max(changed.end));
    }

    /// Makes room for the guesses of `count` new notes in place of those at `replaced`, and marks them stale.
    pub fn replace(&mut self, replaced: Range<usize>, count: usize) {
        let new_end = replaced.start + count;
        let moved =
            |index: usize| if index >= replaced.end { index - replaced.end + new_end } else { index.min(new_end) };
        self.stale = self.stale.take().map(|stale| moved(stale.start)..moved(stale.end));
        self.mark_stale(replaced.start..new_end);
        splice(&mut self.notes, replaced, std::iter::repeat_n(None, count));
    }

    /// Solves the stale notes again, and their neighbours as far as the change reaches.
    pub fn with_stale_solved(&self, piece: &Piece, fingerer: &Fingerer) -> Self {
        let Some(stale) = self.stale.clone() else { return self.clone() };
        let count = piece.notes.len();
        let free = stale.start.saturating_sub(REACH_NOTES)..count.min(stale.end + REACH_NOTES);
        let context = free.start.saturating_sub(ANCHOR_NOTES)..count.min(free.end + ANCHOR_NOTES);
        let timeline = piece.timeline();
        let input_note = |index: usize| {
            let note = piece.timed_note(&piece.notes[index], &timeline);
            match self.notes[index].filter(|_| !free.contains(&index)) {
                Some(anchor) => note.with_given(Given { hand: Some(anchor.hand), finger: Some(anchor.finger) }),
                None => note,
            }
        };
        let notes: Vec<Note> = context.clone().map(input_note).collect();
        let choices = fingerer.finger(&notes);
        let solved = |index: usize| choices[index - context.start].map(|choice| Guess::of(choice, &timeline));

        // Beyond a stretch that has stayed the same, a difference comes from the anchors and not from the change.
        let touch = |guess: Option<Guess>| guess.map(|guess| (guess.hand, guess.finger));
        let is_unchanged = |index: usize| free.contains(&index) && touch(solved(index)) == touch(self.notes[index]);
        let has_settled = |from: &usize| (*from..from + SETTLED_NOTES).all(is_unchanged);
        let settled_before = (free.start..stale.start.saturating_sub(SETTLED_NOTES)).rfind(has_settled);
        let settled_after = (stale.end..free.end).find(has_settled);
        let start = settled_before.map_or(free.start, |from| from + SETTLED_NOTES / 2);
        let end = settled_after.map_or(free.end, |from| from + SETTLED_NOTES / 2);
        let mut guesses = Self { stale: None, ..self.clone() };
        for index in start..end {
            guesses.notes[index] = solved(index);
        }
        guesses
    }
}
