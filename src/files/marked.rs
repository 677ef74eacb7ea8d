//! A file that Handoscope has written says which of its fingers are guesses and which are corrections.

use crate::fingering::Fingerer;
use crate::piano::{Given, Piece};
use crate::script::{Guesses, Lesson};

/// What an export has said of one note.
#[derive(Clone, Copy, Debug)]
pub struct OwnMark {
    /// The hand and the finger that it shows.
    pub shown: Given,
    pub correction: Option<Given>,
}

impl OwnMark {
    /// The mark for a stroke that an ornament adds to the note.
    pub fn for_hand_alone(self) -> Self {
        let hand_of = |given: Given| Given { finger: None, ..given };
        Self {
            shown: hand_of(self.shown),
            correction: self.correction.filter(|given| given.finger.is_none()).map(hand_of),
        }
    }
}

/// A piece as a file gives it, and what an export has added to that file.
pub struct MarkedPiece {
    pub piece: Piece,
    /// One for each of the piece's notes, or none at all.
    pub marks: Vec<Option<OwnMark>>,
}

impl MarkedPiece {
    /// `marks` come in the order of the piece's source.
    pub fn in_source_order(piece: Piece, marks: Vec<Option<OwnMark>>) -> Self {
        let mut by_onset = marks.clone();
        for (&index, mark) in piece.source_order.iter().flat_map(|order| order.iter()).zip(marks) {
            by_onset[index as usize] = mark;
        }
        Self { piece, marks: by_onset }
    }

    /// The lesson with the marked corrections. The marked guesses stay as they are until it is fingered anew.
    pub fn into_lesson(self) -> Lesson {
        let Self { mut piece, marks } = self;
        if marks.iter().all(Option::is_none) {
            return Lesson::new(String::new(), piece);
        }
        let mut shown = piece.clone();
        for (index, mark) in marks.into_iter().enumerate().filter_map(|(index, mark)| Some((index, mark?))) {
            piece.notes[index].correction = mark.correction;
            shown.notes[index].correction = Some(mark.shown);
        }
        // An export does not say whom its guesses were for, so they count as the usual fingerer's.
        let guesses = Guesses::none(shown.notes.len()).updated(&shown, &Fingerer::default());
        Lesson { guesses, ..Lesson::new(String::new(), piece) }
    }
}
