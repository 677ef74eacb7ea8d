//! Which heads need an accidental. One holds for its line or space until the bar ends.

use std::collections::HashMap;

use super::sheet::SheetBar;
use crate::piano::KeySignature;

/// Marks the heads whose pitch the key and the bar so far do not give. Those that are marked already stay so.
pub fn add_accidentals(bar: &mut SheetBar) {
    let key = KeySignature { fifths: bar.signature.fifths, is_minor: false };
    let mut chords: Vec<_> = bar.chords.iter_mut().collect();
    chords.sort_by(|a, b| a.at.total_cmp(&b.at).then(b.is_grace.cmp(&a.is_grace)));
    let mut altered = HashMap::new();
    for head in chords.into_iter().flat_map(|chord| &mut chord.heads).filter(|head| head.tied_from.is_none()) {
        let degree = head.spelling.degree();
        let in_force = altered.insert((head.staff, degree), head.spelling.alter).unwrap_or(key.alteration_of(degree));
        head.has_accidental |= in_force != head.spelling.alter;
    }
}
