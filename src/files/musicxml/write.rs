//! Adding fingers to a score. The text is never rebuilt from a tree: numbers are spliced into it,
//! so all that we do not understand stays exactly as it was.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::bar::ScoreNote;
use super::insertion::InsertionPoint;
use super::notate::notate;
use super::score::{Score, Staves};
use super::xml::with_edits;
use super::{encoding, own_marks};
use crate::error::Error;
use crate::notation::{Numbers, Reader};
use crate::piano::{Choice, HandSpan, Note, Origin, TimedPiece};
use crate::script::Script;

/// The [fingered score](fingered_text), in the encoding that it declares.
pub fn fingered(piece: &TimedPiece, choices: &[Option<Choice>], numbers: Numbers) -> Result<Vec<u8>, Error> {
    fingered_text(piece, choices, numbers).map(encoding::encode)
}

/// The piece's score, with the chosen `numbers` on its written notes. A note that is played twice gets the finger of
/// the pass that was corrected, or else of its first. A piece that came from no score gets a new one.
pub fn fingered_text(piece: &TimedPiece, choices: &[Option<Choice>], numbers: Numbers) -> Result<String, Error> {
    let script = Arc::new(Script::of_timed(piece, choices, HandSpan::DEFAULT));
    let Some(text) = piece.score.as_deref() else {
        return notate(&script, &piece.title, numbers);
    };
    let mut passes: HashMap<usize, Vec<(usize, Note, Choice)>> = HashMap::new();
    for (index, &note) in script.notes().iter().enumerate() {
        if let Some((written, choice)) = script.written(index).filter(|it| !it.is_added).zip(script.choice(index)) {
            passes.entry(written.id as usize).or_default().push((index, note, choice));
        }
    }
    let score = Score::read(text, Staves::All)?;
    let written_notes = || score.bars.iter().flat_map(|bar| &bar.notes);
    let hands: HashMap<usize, _> = written_notes().map(|written| (written.byte, written.hand)).collect();
    let written_hand = |index: usize| *hands.get(&(script.written(index)?.id as usize))?;
    let reader = Reader { script: &script, numbers, written_hand: &written_hand };
    let mut edits = Vec::new();
    for written in written_notes() {
        let Some(mut passes) = passes.remove(&written.byte) else { continue };
        passes.sort_by_key(|(_, note, _)| (note.origin != Origin::User, note.finger.is_none()));
        if reader.shows(passes[0].0) {
            add_edits(text, written, &passes, &reader, &mut edits);
        }
    }
    if !passes.is_empty() {
        return Err(Error::invalid("the notes are no longer those of the score that they came from"));
    }
    Ok(with_edits(text, edits))
}

/// Each edit is a range of `text` and what takes its place. `passes` are the note's indices in the script, of which
/// the first is the one to show.
fn add_edits(
    text: &str,
    written: &ScoreNote,
    passes: &[(usize, Note, Choice)],
    reader: &Reader,
    edits: &mut Vec<(Range<usize>, String)>,
) {
    let (index, note, choice) = passes[0];
    let choice = reader.printed(choice);
    let names_hand = reader.names_hand(index);
    let differs =
        |(_, other, its): &&(usize, Note, Choice)| other.origin == Origin::User && its.given() != choice.given();
    let alternative =
        passes.iter().find(differs).map(|&(.., choice)| own_marks::alternative(choice)).unwrap_or_default();
    let (instruction, fingering) = match written.printed.first() {
        // Only the user's own correction changes a number of the score's.
        Some(_) if note.origin != Origin::User => return,
        Some(&printed) => {
            if printed.finger != choice.finger {
                edits.push((printed.element_byte..printed.element_byte, own_marks::replacement(text, printed)));
                edits.push((printed.byte..printed.byte + printed.bytes, choice.finger.number().to_string()));
            }
            own_marks::corrected(&note, choice, names_hand)
        }
        None => (String::new(), own_marks::fingering(&note, choice, names_hand)),
    };
    let Some(InsertionPoint { byte, in_notations }) = written.insertion else { return };
    let markup = match fingering + &alternative {
        elements if elements.is_empty() => elements,
        elements if in_notations => format!("<technical>{elements}</technical>"),
        elements => format!("<notations><technical>{elements}</technical></notations>"),
    };
    edits.push((byte..byte, instruction + &markup));
}
