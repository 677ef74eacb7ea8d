//! Music repeats itself, so what followed a figure last time is a fair guess at what follows now.

use multiversion::multiversion;

/// How far back a likeness is looked for, and the longest that counts, in notes.
const FURTHEST: usize = 120;
const LONGEST: usize = 10;
/// Those places, padded to a whole number of vector registers.
const LANES: usize = FURTHEST.next_multiple_of(64);

/// A value for each of the latest notes, by its distance back from the last.
pub type Recent<V> = [V; LANES + LONGEST + 1];

/// The first note's value stands in for those before it.
pub fn recent<T, V: Copy>(notes: &[T], value: impl Fn(&T) -> V) -> Recent<V> {
    let mut values = [value(&notes[0]); _];
    values.iter_mut().zip(notes.iter().rev()).for_each(|(slot, note)| *slot = value(note));
    values
}

/// What `step` makes of each value and the one before it.
pub fn steps<V: Copy>(values: &Recent<V>, step: impl Fn(V, V) -> i16) -> Recent<i16> {
    let mut steps = [0; _];
    steps.iter_mut().zip(values.iter().zip(&values[1..])).for_each(|(slot, (&own, &before))| *slot = step(own, before));
    steps
}

/// The latest place before `index`, the last note's, whose run-up of values is most like that note's,
/// and the length of the likeness.
#[multiversion(targets("x86_64+avx2"))]
pub fn find(index: usize, values: &Recent<i16>, alike: impl Fn(i16, i16) -> bool) -> Option<(usize, usize)> {
    // All places are compared at once, since a branch for each would be guessed wrong half the time.
    let (mut lengths, mut longest) = ([0_i16; LANES], 0);
    for back in 0..LONGEST.min(index) {
        let (own, others) = (values[back], &values[back + 1..][..LANES]);
        let (places, mut has_grown) = (FURTHEST.min(index - back) as i16, false);
        for ((far, length), &other) in (0..LANES as i16).zip(&mut lengths).zip(others) {
            let grows = (far < places) & (*length == longest) & alike(other, own);
            (*length, has_grown) = (*length + i16::from(grows), has_grown | grows);
        }
        if !has_grown {
            break;
        }
        longest += 1;
    }
    let distances = (0..LANES as i16).zip(lengths).map(|(far, length)| if length == longest { far } else { i16::MAX });
    let nearest = distances.fold(i16::MAX, i16::min) as usize;
    (longest > 0).then(|| (index - 1 - nearest, longest as usize))
}
