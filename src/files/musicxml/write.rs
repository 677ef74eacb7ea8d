//! Adding fingers to a score. The text is never rebuilt from a tree: numbers are spliced into it,
//! so all that we do not understand stays exactly as it was.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::fingers::InsertionPoint;
use super::notate::notate;
use super::score::{Score, Staves};
use super::sheet::{sheet_of, shown_staves};
use super::written::ScoreNote;
use super::xml::{self, with_edits};
use super::{fingers, own_marks, page_numbers, pencil, symbols};
use crate::error::Error;
use crate::notation::{Label, LabelKind, Music, Needed, Numbers, Reader, Sign};
use crate::piano::{ChordNames, Origin, TimedPiece};
use crate::script::Script;

/// The piece's score, with the chosen `numbers` on its written notes and the chords' `names`, as the staff shows them for
/// its `script`. A piece that came from no score gets a new one.
pub fn fingered_text(piece: &TimedPiece, script: Script, numbers: Numbers, names: ChordNames) -> Result<String, Error> {
    written(piece, Arc::new(script), numbers, names, false)
}

/// The same for printing. It has just the numbers that the staff shows, the score's own among them, in their stacks.
pub fn page_text(piece: &TimedPiece, script: Script, numbers: Numbers, names: ChordNames) -> Result<String, Error> {
    page_numbers::stacked(&written(piece, Arc::new(script), numbers, names, true)?)
}

fn written(
    piece: &TimedPiece,
    script: Arc<Script>,
    numbers: Numbers,
    names: ChordNames,
    is_page: bool,
) -> Result<String, Error> {
    let Some(text) = piece.score.as_deref() else {
        return notate(&script, &piece.title, numbers, names);
    };
    let mut passes: HashMap<u32, Vec<usize>> = HashMap::new();
    for index in (0..script.len()).filter(|&index| script.choice(index).is_some()) {
        if let Some(written) = script.written(index).filter(|written| !written.is_added) {
            passes.entry(written.id).or_default().push(index);
        }
    }
    let score = Score::read(text, Staves::All)?;
    let music = || Music::new(Arc::clone(&script), Some(Arc::new(sheet_of(&score, &script))));
    let needed = Needed::everywhere(numbers, music);
    let reader = Reader { script: &script, numbers, given: Some(&score.given()), needed: &needed };
    let mut edits = if names == ChordNames::Off { Vec::new() } else { symbols::edits(&score, &script, names) };
    if let Some(&top) = script.remarks.first().map(|_| shown_staves(&score, &script)).unwrap_or_default().first() {
        let music = music();
        for (index, bar) in score.bars.iter().enumerate() {
            let remark = music.remark(index).and_then(|text| Some((symbols::anchor(bar, top, 0.0)?.id as usize, text)));
            edits.extend(remark.map(|(byte, text)| (byte..byte, pencil::direction(&text))));
        }
    }
    let named = if is_page { erase_numbers(text, &score, &mut edits)? } else { HashSet::new() };
    for written in score.notes() {
        let passes = reader.by_precedence(passes.remove(&written.id).into_iter().flatten());
        if passes.iter().any(|&index| script.note(index).is_rolled) && !written.look.signs.contains(&Sign::Roll) {
            edits.push(insertion(written, "", "<arpeggiate/>"));
        }
        if !is_page {
            add_edits(text, written, &passes, &reader, &mut edits);
        } else if let Some(label) = reader.on_head(written.id, passes.first().copied()) {
            let label = Label { names_hand: label.names_hand || named.contains(&written.id), ..label };
            edits.extend(numbering(written, String::new(), own_marks::fingering(label)));
        }
    }
    if !passes.is_empty() {
        return Err(Error::invalid("the notes are no longer those of the score that they came from"));
    }
    Ok(with_edits(text, edits))
}

/// Adds the edits that take the score's own numbers out. Returns the ids of the notes that lose a hand's name so.
fn erase_numbers(text: &str, score: &Score, edits: &mut Vec<(Range<usize>, String)>) -> Result<HashSet<u32>, Error> {
    let typed: HashSet<usize> = score.notes().flat_map(|note| &note.printed).map(|it| it.element_byte).collect();
    let mut named = HashSet::new();
    for node in xml::parse(text)?.descendants() {
        let is_number = node.has_tag_name("fingering") && !fingers::digits(node).is_empty();
        if is_number || node.is_element() && typed.contains(&node.range().start) {
            edits.push((node.range(), String::new()));
            let note = node.ancestors().find(|it| it.has_tag_name("note"));
            named.extend(node.text().and_then(fingers::hand).and(note).map(|note| note.range().start as u32));
        }
    }
    Ok(named)
}

/// Each edit is a range of `text` and what takes its place. `passes` are the note's indices in the script, with the
/// one that is shown first.
fn add_edits(
    text: &str,
    written: &ScoreNote,
    passes: &[usize],
    reader: &Reader,
    edits: &mut Vec<(Range<usize>, String)>,
) {
    let script = reader.script;
    let Some((shown, label)) = passes.first().and_then(|&shown| Some((shown, reader.label(shown)?))) else { return };
    let marks = pencil::instructions(script, shown, label);
    let is_change_own = label.change_kind == LabelKind::Corrected;
    if let Some(&printed) = written.printed.first() {
        edits.extend(label.finger.is_none().then(|| pencil::hiding(text, printed.byte..printed.byte + printed.bytes)));
        edits.extend(pencil::hiding_change(text, printed).filter(|_| label.finger.is_none() || is_change_own));
    }
    let Some(finger) = label.finger.filter(|_| label.kind != LabelKind::Printed || written.printed.is_empty()) else {
        return edits.extend(numbering(written, marks, String::new()));
    };
    let corrections = passes.iter().filter(|&&index| script.note(index).origin == Origin::User);
    let other =
        corrections.filter_map(|&index| script.choice(index)).find(|it| (it.hand, it.finger) != (label.hand, finger));
    let (instruction, fingering) = match written.printed.first() {
        Some(&printed) => {
            if printed.finger != finger {
                edits.push((printed.element_byte..printed.element_byte, own_marks::replacement(text, printed)));
                edits.push((printed.byte..printed.byte + printed.bytes, finger.number().to_string()));
            }
            let (instruction, name) = own_marks::over_printed(label, finger);
            (instruction, if is_change_own { name + &own_marks::change(label) } else { name })
        }
        None => (String::new(), own_marks::fingering(label)),
    };
    let elements = fingering + &other.map(own_marks::alternative).unwrap_or_default();
    edits.extend(numbering(written, marks + &instruction, elements));
}

/// The edit that gives a note which is printed its processing `instructions` and `<fingering>` `elements`.
fn numbering(written: &ScoreNote, instructions: String, elements: String) -> Option<(Range<usize>, String)> {
    let markup = match elements {
        elements if elements.is_empty() => elements,
        elements => format!("<technical>{elements}</technical>"),
    };
    (!written.look.is_hidden).then(|| insertion(written, &instructions, &markup))
}

/// The edit that adds an `instruction` to a note, and `markup` to its notations.
fn insertion(written: &ScoreNote, instruction: &str, markup: &str) -> (Range<usize>, String) {
    let InsertionPoint { byte, in_notations } = written.insertion;
    let [opening, closing] = if in_notations || markup.is_empty() { ["", ""] } else { ["<notations>", "</notations>"] };
    (byte..byte, [instruction, opening, markup, closing].concat())
}
