//! A note in words, for its tooltip and for screen readers.

use super::state::Lane;
use crate::piano::{Choice, PieceNote};

impl Lane {
    /// Such as "C#4 at bar 2, beat 1.5: right 2, corrected". Further lines say why it cannot be played, and
    /// its ornament.
    pub(super) fn describe(&self, index: usize) -> String {
        let Some(piece) = self.entry.as_ref().map(|entry| &entry.lesson.piece) else { return String::new() };
        let note = self.script.note(index);
        let stored = &piece.notes[index];
        let name =
            note.key().map_or_else(|| format!("Pitch {}", note.pitch), |_| self.script.spelling(index).to_string());
        let fingering = self.script.choice(index).map_or("no finger".into(), |choice| {
            format!("{} {}, {}", choice.hand.name().to_lowercase(), choice.finger.number(), origin(choice, stored))
        });
        let mut lines = vec![format!("{name} at {}: {fingering}", self.script.grid.describe(note.onset_s))];
        lines.extend(self.script.why_unplayable(index).map(|reason| format!("No hand can play this: {reason}")));
        let too_far = self.script.out_of_reach_of(index).map(|other| self.script.spelling(other));
        lines.extend(too_far.map(|other| format!("A hand of this span cannot reach it together with {other}")));
        lines.extend(
            stored
                .written
                .and_then(|written| written.ornament)
                .map(|ornament| format!("Ornament: {}", ornament.name())),
        );
        lines.join("\n")
    }
}

fn origin(choice: Choice, stored: &PieceNote) -> String {
    let sure = format!("{:.0}% sure", 100.0 * choice.confidence);
    match (stored.given().finger, stored.correction) {
        (Some(_), Some(_)) => "corrected".into(),
        (Some(_), None) => "from the file".into(),
        (None, Some(_)) => format!("hand corrected, finger {sure}"),
        (None, None) => sure,
    }
}
