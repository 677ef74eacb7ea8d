//! What the finger network is told about the hand's habits in this piece: which keys it uses, and
//! where it has gone from here before. Live, that is the best guide to where it will go now.

use crate::fingering::features::Features;
use crate::fingering::strike::Step;

/// How many past notes count.
const MAX_NOTES: usize = 120;
/// The half white keys to either side whose use is counted.
const MAX_DISTANCE: i32 = 14;
/// How many notes after an earlier place count as its sequel, and how many before it are compared.
const SEQUEL_NOTES: usize = 4;
const CONTEXT_NOTES: usize = 4;
const RATIO_KNOTS: [f32; 5] = [0.2, 0.35, 0.5, 0.65, 0.8];

/// Describes the habits that lead up to `line[index]`. The line has only what is heard.
pub fn describe(line: &[Step], index: usize, is_live: bool, out: &mut Features) {
    let (note, past) = (&line[index], &line[index.saturating_sub(MAX_NOTES)..=index]);
    let mut places = [0; MAX_NOTES + 1];
    let places = &mut places[..past.len()];
    places.iter_mut().zip(past).for_each(|(place, step)| *place = step.spot.half_steps() - note.spot.half_steps());

    let (mut keys, mut classes, mut weight) = ([0.0_f32; 2 * MAX_DISTANCE as usize + 1], [0.0_f32; 12], 0.5);
    for (step, place) in past.iter().zip(&*places).rev().skip(1).take(48) {
        if let Some(key) = keys.get_mut((place + MAX_DISTANCE) as usize) {
            *key += weight * (1.0 - *key);
        }
        let class = &mut classes[(step.spot.class() + 12 - note.spot.class()) % 12];
        *class += weight * (0.7 - *class);
        weight *= 0.97;
    }
    out.values(&keys);
    out.values(&classes);

    // The rhythm, whatever the tempo: each gap's share of itself and the one before.
    let mut onsets_s = past.chunk_by(Step::same_chord).rev().map(|chord| chord[0].chord_s);
    let onsets_s: [Option<f64>; 5] = std::array::from_fn(|_| onsets_s.next());
    for &[a, b, c] in onsets_s.array_windows() {
        out.soft(&RATIO_KNOTS, a.zip(b).zip(c).map(|((a, b), c)| ((a - b) / (a - c)) as f32));
    }

    let last = places.len() - 1;
    let likeness = |earlier: usize, is_alike: &dyn Fn(usize, usize) -> bool| {
        (0..=CONTEXT_NOTES.min(earlier)).take_while(|&back| is_alike(earlier - back, last - back)).count()
    };
    let on_same_keys = |earlier| likeness(earlier, &|a, b| places[a] == places[b]);
    let step =
        |at: usize| at.checked_sub(1).map(|before| (places[at] - places[before], past[at].same_chord(&past[before])));
    let is_like_step = |a, b| {
        step(a).zip(step(b)).is_some_and(|(a, b)| a.1 == b.1 && (a.0 - b.0).abs() <= 1 && a.0.signum() == b.0.signum())
    };
    let in_same_shape = |earlier| likeness(earlier, &is_like_step);
    let count = if is_live { last } else { 0 };
    sequels(places, (0..count).map(on_same_keys), out);
    sequels(places, (0..count).map(in_same_shape), out);
}

/// Sums up what followed the earlier places, each weighted by its `likeness` to the last.
fn sequels(places: &[i32], likenesses: impl Iterator<Item = usize>, out: &mut Features) {
    let (mut next, mut inward, mut outward, mut total) = ([0.0; 13], [0.0; 7], [0.0; 7], 0.0);
    let white_keys = |half_steps: i32| ((half_steps + half_steps.signum()) / 2).clamp(-6, 6);
    for (earlier, likeness) in likenesses.enumerate().filter(|&(_, likeness)| likeness > 0) {
        let weight = 3_u32.pow(likeness as u32 - 1) as f32;
        let sequel = places[earlier + 1..].iter().take(SEQUEL_NOTES).map(|place| white_keys(place - places[earlier]));
        let (least, most) = sequel.fold((0, 0), |(least, most), keys| (keys.min(least), keys.max(most)));
        next[(white_keys(places[earlier + 1] - places[earlier]) + 6) as usize] += weight;
        inward[-least as usize] += weight;
        outward[most as usize] += weight;
        total += weight;
    }
    for shares in [&mut next[..], &mut inward, &mut outward] {
        // Small shares say little, and each input costs time.
        shares
            .iter_mut()
            .for_each(|share| *share = if *share > 0.08 * total { 1.5 * *share / (total + 1.0) } else { 0.0 });
        out.values(shares);
    }
    out.soft(&[1.0, 5.0, 20.0, 80.0, 300.0], (total > 0.0).then_some(total));
}
