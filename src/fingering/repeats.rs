//! Finds where the latest few notes were last played, as an input for the networks.
//!
//! Music repeats itself, so what followed a figure last time is a fair guess at what follows now. This
//! search is short and fast. The decoder's memory finds passages from much longer ago.

use multiversion::multiversion;

use crate::piano::Key;

/// How many notes back a repeat is looked for.
const MAX_DISTANCE: usize = 120;
/// A repeat of more notes counts as this long.
const MAX_LENGTH: usize = 10;
/// The number of distances that are compared, padded to a whole number of vector registers.
const PADDED_DISTANCES: usize = MAX_DISTANCE.next_multiple_of(64);

/// A value for each of the latest notes, with the last note's first.
pub type RecentValues<V> = [V; PADDED_DISTANCES + MAX_LENGTH + 1];

/// An earlier place where the music led up to a note as it does now.
#[derive(Clone, Copy)]
pub struct Repeat {
    /// The index of the earlier note.
    pub index: usize,
    /// How many notes are alike, counted back from that one. It is from 1 to [`MAX_LENGTH`].
    pub length: usize,
}

/// The `value` of each of the latest `notes`, which must not be empty. If there are too few, the first
/// note's value fills the rest.
pub fn recent_values<T, V: Copy>(notes: &[T], value: impl Fn(&T) -> V) -> RecentValues<V> {
    let mut values = [value(&notes[0]); _];
    for (slot, note) in values.iter_mut().zip(notes.iter().rev()) {
        *slot = value(note);
    }
    values
}

/// The `difference` between each note's value and that of the note before it.
pub fn differences<V: Copy>(values: &RecentValues<V>, difference: impl Fn(V, V) -> i16) -> RecentValues<i16> {
    let mut differences = [0; _];
    for (slot, (&own, &before)) in differences.iter_mut().zip(values.iter().zip(&values[1..])) {
        *slot = difference(own, before);
    }
    differences
}

/// The longest repeat that ends in the last note, and the latest of equally long ones. `index` is the
/// last note's index.
#[multiversion(targets("x86_64+avx2"))]
pub fn find(index: usize, values: &RecentValues<i16>, are_alike: impl Fn(i16, i16) -> bool) -> Option<Repeat> {
    // All distances are compared at once, since a branch for each would be mispredicted half the time.
    // Lane 0 is for the note just before the last.
    let mut lengths = [0_i16; PADDED_DISTANCES];
    let mut longest = 0;
    for back in 0..MAX_LENGTH.min(index) {
        let own = values[back];
        let others = &values[back + 1..][..PADDED_DISTANCES];
        let valid_lanes = MAX_DISTANCE.min(index - back) as i16;
        let mut has_grown = false;
        for ((lane, length), &other) in (0..PADDED_DISTANCES as i16).zip(&mut lengths).zip(others) {
            let grows = (lane < valid_lanes) & (*length == longest) & are_alike(other, own);
            *length += i16::from(grows);
            has_grown |= grows;
        }
        if !has_grown {
            break;
        }
        longest += 1;
    }
    let lanes = (0..PADDED_DISTANCES as i16).zip(lengths);
    let nearest = lanes.map(|(lane, length)| if length == longest { lane } else { i16::MAX }).fold(i16::MAX, i16::min);
    (longest > 0).then(|| Repeat { index: index - 1 - nearest as usize, length: longest as usize })
}

/// For each of `notes` that lies in a figure which is played three times running, the same note of the playing before.
pub fn in_figures(notes: &[Key]) -> Vec<Option<usize>> {
    const MAX_FIGURE_NOTES: usize = 24;
    let mut sources = vec![None; notes.len()];
    for period in (2..=MAX_FIGURE_NOTES).rev() {
        let mut run = 0;
        for index in period..=notes.len() {
            let goes_on = notes.get(index) == Some(&notes[index - period]);
            if !goes_on && run >= 2 * period {
                (index - run..index).for_each(|index| sources[index] = Some(index - period));
            }
            run = (run + 1) * usize::from(goes_on);
        }
    }
    sources
}
