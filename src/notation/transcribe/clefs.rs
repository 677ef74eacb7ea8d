//! The clef of each bar. A staff keeps its own unless the other saves enough ledger lines to be worth the change.

use super::grid::{GridBar, Placed};
use crate::notation::sheet::Clef;
use crate::piano::Hand;

/// What a change of clef costs, and a bar in the other hand's clef, in ledger lines.
const CHANGE_COST: f32 = 4.0;
const OTHER_CLEF_COST: f32 = 0.4;

/// How one bar of a staff is written.
#[derive(Clone, Copy)]
pub struct Register {
    pub clef: Clef,
    /// It is 1 under 8va, and -1 over 8vb.
    pub octaves: i8,
}

pub fn choose(notes: &[Placed], bars: &[GridBar], hand: Hand) -> Vec<Register> {
    let clefs = if hand == Hand::Right { [Clef::TREBLE, Clef::BASS] } else { [Clef::BASS, Clef::TREBLE] };
    let mut rest = notes;
    let range_of = |bar: &GridBar| {
        let count = rest.iter().take_while(|note| note.start < bar.end).count();
        let pitches = rest.split_off(..count).unwrap_or_default().iter().map(|note| note.pitch);
        pitches.clone().min().zip(pitches.max())
    };
    let ranges: Vec<Option<(u8, u8)>> = bars.iter().map(range_of).collect();
    // The cheapest way to each clef, and for each bar whether that way changes clef there.
    let mut costs = [0.0, CHANGE_COST / 2.0];
    let mut changes = Vec::with_capacity(bars.len());
    for &range in &ranges {
        let changed = [0, 1].map(|clef| costs[1 - clef] + CHANGE_COST < costs[clef]);
        costs = [0, 1].map(|clef| {
            let own = range.map_or(0.0, |range| ledger_cost(range, clefs[clef])) + OTHER_CLEF_COST * clef as f32;
            own + costs[clef].min(costs[1 - clef] + CHANGE_COST)
        });
        costs = costs.map(|cost| cost - costs[0].min(costs[1]));
        changes.push(changed);
    }
    let mut clef = usize::from(costs[1] < costs[0]);
    let register = |(range, changed): (&Option<(u8, u8)>, &[bool; 2])| {
        // An octave sign is for a bar that goes up to G6 and stays above G sharp 4, or down to E1 and stays below D sharp 3.
        let octaves = match *range {
            Some((69.., 91..)) if clefs[clef] == Clef::TREBLE => 1,
            Some((..=28, ..=50)) if clefs[clef] == Clef::BASS => -1,
            _ => 0,
        };
        let register = Register { clef: clefs[clef], octaves };
        clef ^= usize::from(changed[clef]);
        register
    };
    let mut registers: Vec<Register> = ranges.iter().zip(&changes).rev().map(register).collect();
    registers.reverse();
    registers
}

/// Only the lines towards the other staff count, since the other clef would need more of the rest.
fn ledger_cost((lowest, highest): (u8, u8), clef: Clef) -> f32 {
    const SEMITONES_A_LINE: f32 = 3.43;
    // B flat 3 and E flat 4, which need one ledger line and cost nothing.
    const LOWEST_IN_TREBLE: i32 = 58;
    const HIGHEST_IN_BASS: i32 = 63;
    let beyond =
        if clef == Clef::TREBLE { LOWEST_IN_TREBLE - i32::from(lowest) } else { i32::from(highest) - HIGHEST_IN_BASS };
    (beyond.max(0) as f32 / SEMITONES_A_LINE).powf(1.5)
}
