//! A score's text to the [`Sheet`] that is drawn of it.
//!
//! The text has been read for its notes already, so nothing here is an error: what makes no sense is left out.

mod chord;
mod part;

use std::collections::{BTreeMap, HashSet};

use roxmltree::Node;

use super::parts::{self, ScorePart};
use super::xml::{self, Element};
use crate::error::Error;
use crate::notation::{Sheet, SheetBar, add_accidentals, beam_by_pulse};
use crate::piano::Hand;
use crate::script::Script;
use part::PartReader;

const MAX_STAVES: usize = 6;

/// The staves of `text` that `script` has notes on.
pub fn read_sheet(text: &str, script: &Script) -> Result<Sheet, Error> {
    let document = xml::parse(text)?;
    let parts = parts::list(document.root_element())?;
    let played: HashSet<u32> = (0..script.len()).filter_map(|index| Some(script.written(index)?.id)).collect();
    let staves =
        parts.iter().enumerate().flat_map(|(index, part)| shown_staves(part, &played).map(move |staff| (index, staff)));
    let staves: Vec<(usize, u8)> = staves.take(MAX_STAVES).collect();
    let count = parts.iter().map(|part| part.measures.len()).max().filter(|_| !staves.is_empty()).unwrap_or(0);
    let mut bars = vec![SheetBar::default(); count];
    for (index, part) in parts.iter().enumerate() {
        let own = staves.iter().enumerate().filter(|(_, staff)| staff.0 == index);
        let mut reader = PartReader::new(index, own.map(|(place, staff)| (staff.1, place)).collect());
        for (place, bar) in bars.iter_mut().enumerate() {
            reader.read(part.measures.get(place).copied(), bar);
        }
    }
    let has_beams = bars.iter().flat_map(|bar| &bar.chords).any(|chord| chord.beam.is_some());
    let mut before = None;
    for bar in &mut bars {
        bar.clef_changes.sort_by(|a, b| a.at.total_cmp(&b.at));
        bar.chords.sort_by_key(|chord| chord.voice);
        if bar.length == 0.0 {
            bar.length = bar.signature.metre.map_or(4.0, |metre| metre.bar_beats());
        }
        // A clef at a bar's very end is drawn with the next bar.
        let end = bar.length;
        bar.clef_changes.retain(|change| change.at < end);
        bar.before = before.replace(bar.signature_at(end));
        add_accidentals(bar);
        if !has_beams {
            beam_by_pulse(bar);
        }
    }
    Ok(Sheet { hands: usual_hands(&bars, staves.len()).into_iter().collect(), bars })
}

/// The numbers of a part's staves that are played, and with them any that is empty throughout.
fn shown_staves(part: &ScorePart, played: &HashSet<u32>) -> impl Iterator<Item = u8> {
    let mut is_played: BTreeMap<u8, bool> = BTreeMap::new();
    for note in
        part.measures.iter().flat_map(|measure| measure.all("note")).filter(|note| note.child("pitch").is_some())
    {
        *is_played.entry(staff_number(note)).or_default() |= played.contains(&(note.range().start as u32));
    }
    let stated =
        part.measures.iter().flat_map(|measure| measure.all("attributes")).find_map(|it| it.number_of("staves"));
    if is_played.values().any(|&is_played| is_played) {
        for number in 1..=stated.unwrap_or(1_u8).min(2) {
            is_played.entry(number).or_insert(true);
        }
    }
    is_played.into_iter().filter(|staff| staff.1).map(|staff| staff.0)
}

fn staff_number(element: Node) -> u8 {
    element.number_of("staff").unwrap_or(1).max(1)
}

/// The top staff is the right hand's and the bottom one the left's. A voice that visits the other may be either's.
fn usual_hands(bars: &[SheetBar], staves: usize) -> Vec<(u32, Hand)> {
    let chords = || bars.iter().flat_map(|bar| &bar.chords);
    let mut counts: BTreeMap<(u16, usize), usize> = BTreeMap::new();
    for chord in chords() {
        *counts.entry((chord.voice, chord.staff)).or_default() += chord.heads.len();
    }
    let home =
        |voice: u16| counts.range((voice, 0)..=(voice, staves)).max_by_key(|count| count.1).map(|count| count.0.1);
    let hand_of = |staff: usize| match staff {
        _ if staves < 2 => None,
        0 => Some(Hand::Right),
        _ => (staff + 1 == staves).then_some(Hand::Left),
    };
    let at_home = chords().flat_map(|chord| chord.heads.iter().filter(|head| Some(head.staff) == home(chord.voice)));
    at_home.filter_map(|head| Some((head.id, hand_of(head.staff)?))).collect()
}
