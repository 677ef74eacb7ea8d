//! Which finger a film shows on each note.
//!
//! The film is read once, into the fingertips of each frame and the [`attacks`] in its sound. [`alignment`] lines those up
//! with the notes, and [`choice`] picks the finger.

mod alignment;
mod attacks;
mod choice;
mod distance;
mod footage;

use std::fmt;
use std::path::Path;

use alignment::Alignment;
use footage::Footage;

use crate::error::Error;
use crate::piano::{Choice, Note, Performer, Piece, Sighting};
use crate::system::message::counted;
use crate::system::progress::Progress;

/// What a film shows of a piece.
#[derive(Clone, Debug, PartialEq)]
pub struct Seen {
    /// One for each note, in order of onset.
    pub sightings: Vec<Option<Sighting>>,
    /// The time in the piece at which the film begins.
    pub offset_s: f64,
    /// Of the notes that are surely seen, how many get that finger from the notes alone.
    guessed: usize,
}

impl Seen {
    /// Reads the film at `path`, of hands that play `piece`. It fails if it shows no keys, no hands, or other music.
    /// What is seen is compared with what `guess` makes of the notes alone.
    pub fn in_film(
        path: &Path,
        piece: &Piece,
        guess: impl FnOnce(&[Note]) -> Vec<Option<Choice>>,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let notes = piece.notes_by_onset(&piece.timeline());
        if Performer::of(&notes).len() > 1 {
            return Err(
                Error::invalid("the piece is a duet, and only one player's hands can be followed").in_file(path)
            );
        }
        let footage = Footage::read(path, notes.last().map_or(0.0, |last| last.offset_s), progress)?;
        let other_music =
            || Error::invalid("its hands do not play these notes; it must be a film of this very performance");
        let alignment = Alignment::find(&footage, &notes).ok_or_else(|| other_music().in_file(path))?;
        let sightings = choice::choose(&footage, &alignment, &notes);
        let guesses = guess(&notes.into_iter().map(Note::as_heard).collect::<Vec<_>>());
        let pairs = sightings.iter().zip(guesses).filter_map(|(seen, guess)| seen.zip(guess));
        let guessed = pairs
            .filter(|(seen, guess)| seen.is_sure && (seen.hand, seen.finger) == (guess.hand, guess.finger))
            .count();
        Ok(Self { sightings, offset_s: alignment.offset_s, guessed })
    }
}

impl fmt::Display for Seen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sure = self.sightings.iter().flatten().filter(|seen| seen.is_sure).count();
        let (notes, side) =
            (counted(self.sightings.len(), "note"), if self.offset_s < 0.0 { "before" } else { "after" });
        write!(
            f,
            "the fingers of {sure} of {notes} are seen, of which {} would have been guessed without the film; ",
            self.guessed
        )?;
        write!(f, "the film begins {:.2} s {side} the piece", self.offset_s.abs())
    }
}
