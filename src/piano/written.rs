//! The written note behind a played one.

use std::collections::HashMap;

use super::note::{Choice, Note};
use super::spelling::Spelling;

/// How a score writes a note. A repeat or an ornament gives several played notes for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WrittenNote {
    /// The same for every pass of one written note, and different for all others in the piece.
    pub id: u32,
    /// An index into the piece's bars, each of which has its number as printed.
    pub bar: u32,
    /// From 0, in the order in which the voices first sound.
    pub voice: u16,
    pub spelling: Spelling,
    pub ornament: Option<Ornament>,
    /// Whether the ornament has added this stroke. The one that stands for the written note is the first on its key.
    pub is_added: bool,
    /// As in [`Note`].
    pub continues_ornament: bool,
    pub is_slurred: bool,
}

/// A written note, and the strokes that play it. All are indices into one list of notes.
#[derive(Clone, Debug, PartialEq)]
pub struct WrittenRow {
    /// It lasts from the first stroke to the end of the last.
    pub note: Note,
    /// The stroke that stands for the written note.
    pub index: usize,
    /// The strokes that its ornament adds, in order.
    pub added: Vec<usize>,
}

impl WrittenRow {
    /// The finger of the written note, which is let go when the last stroke is.
    pub fn choice(&self, choices: &[Option<Choice>]) -> Option<Choice> {
        let choice = choices[self.index]?;
        let Some(&last) = self.added.last() else { return Some(choice) };
        Some(Choice {
            handover: None,
            let_go_s: choices[last.max(self.index)].and_then(|last| last.let_go_s),
            ..choice
        })
    }
}

/// Gathers the strokes of each ornament in one row. Rows keep the order of `notes`, unless there are such
/// strokes: then they come by onset and pitch. `written` has an item for each note, or is empty.
pub fn written_rows(notes: &[Note], written: &[Option<WrittenNote>]) -> Vec<WrittenRow> {
    let written = |index: usize| written.get(index).copied().flatten();
    let mut added: HashMap<(u32, u32), Vec<usize>> = HashMap::new();
    let mut rows = Vec::with_capacity(notes.len());
    for (index, &note) in notes.iter().enumerate() {
        match written(index).filter(|written| written.is_added) {
            Some(written) => added.entry((written.id, written.bar)).or_default().push(index),
            None => rows.push(WrittenRow { note, index, added: Vec::new() }),
        }
    }
    if added.is_empty() {
        return rows;
    }
    for row in &mut rows {
        row.added = written(row.index).and_then(|written| added.remove(&(written.id, written.bar))).unwrap_or_default();
        for &stroke in &row.added {
            row.note.onset_s = row.note.onset_s.min(notes[stroke].onset_s);
            row.note.offset_s = row.note.offset_s.max(notes[stroke].offset_s);
        }
    }
    rows.sort_by(|a, b| a.note.onset_s.total_cmp(&b.note.onset_s).then(a.note.pitch.cmp(&b.note.pitch)));
    rows
}

/// An ornament that a written note is, or carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ornament {
    Grace,
    Trill,
    /// The one with a stroke through it, which goes to the lower neighbour.
    Mordent,
    InvertedMordent,
    Turn,
    InvertedTurn,
    Tremolo,
    Arpeggio,
    Glissando,
}

impl Ornament {
    /// Saved files hold a position in this list, so new kinds go at its end.
    pub const ALL: [Self; 9] = [
        Self::Grace,
        Self::Trill,
        Self::Mordent,
        Self::InvertedMordent,
        Self::Turn,
        Self::InvertedTurn,
        Self::Tremolo,
        Self::Arpeggio,
        Self::Glissando,
    ];

    /// Whether it is played on the note's own key and those next to it.
    pub fn uses_neighbours(self) -> bool {
        matches!(self, Self::Trill | Self::Mordent | Self::InvertedMordent | Self::Turn | Self::InvertedTurn)
    }

    /// Its name within a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Self::Grace => "grace note",
            Self::Trill => "trill",
            Self::Mordent => "mordent",
            Self::InvertedMordent => "inverted mordent",
            Self::Turn => "turn",
            Self::InvertedTurn => "inverted turn",
            Self::Tremolo => "tremolo",
            Self::Arpeggio => "arpeggio",
            Self::Glissando => "glissando",
        }
    }
}
