//! Finds glissandi: keys of one colour in a row, faster than fingers could play them.

use super::strike::{Glissando, Strike};
use crate::piano::Key;

/// The limits of the time from one key to the next. Anything closer is a cluster.
const MIN_GAP_S: f64 = 0.012;
pub const MAX_GAP_S: f64 = 0.08;
/// A glissando has about 18 keys a second or more.
const MAX_MEAN_GAP_S: f64 = 0.056;
/// A run with fewer keys is an ornament.
const MIN_KEYS: usize = 7;
/// Live, a run that may still go on counts from this many keys.
const MIN_LIVE_KEYS: usize = 3;
/// How many notes may lie from one key of a run to the next, since the other hand may play meanwhile.
const MAX_DISTANCE: usize = 8;
/// How many past notes are searched for the beginning of a run.
const MAX_PAST_NOTES: usize = 24;

/// The run of neighbouring keys that ends in one note.
#[derive(Clone, Copy)]
struct KeyRun {
    /// The run's note before this one, as an index into the notes in order of time.
    previous: Option<usize>,
    rises: bool,
    keys: usize,
    start_s: f64,
}

/// Marks the glissandi among `strikes[first..]`, as far as they are heard by `now_s`. Each of their
/// notes becomes a chord of its own, and the notes are put back into decoding order.
pub fn mark(strikes: &mut [Strike], first: usize, now_s: f64) {
    let mut by_time: Vec<usize> = (first.saturating_sub(MAX_PAST_NOTES)..strikes.len()).collect();
    by_time.sort_by(|&a, &b| strikes[a].onset_s.total_cmp(&strikes[b].onset_s));
    let runs = find_runs(strikes, &by_time);

    // A run is judged at its last note, and then marked backwards.
    let mut is_in_glissando = vec![false; by_time.len()];
    for (place, run) in runs.iter().enumerate().rev() {
        let onset_s = strikes[by_time[place]].onset_s;
        let is_fast = onset_s - run.start_s <= MAX_MEAN_GAP_S * (run.keys - 1) as f64;
        // A spread chord keeps its keys down, and a glissando leaves them.
        let two_back = run.previous.and_then(|previous| runs[previous].previous);
        let leaves_keys = two_back.is_some_and(|back| strikes[by_time[back]].offset_s <= now_s);
        let may_go_on = now_s - onset_s <= MAX_GAP_S && run.keys >= MIN_LIVE_KEYS && leaves_keys;
        if !is_in_glissando[place] && !(is_fast && (run.keys >= MIN_KEYS || may_go_on)) {
            continue;
        }
        let Some(previous) = run.previous else { continue };
        let from = strikes[by_time[previous]].id;
        let mut set_role = |index: usize, role: Glissando| {
            if index >= first {
                strikes[index].glissando = Some(role);
                strikes[index].chord_s = strikes[index].onset_s;
            }
        };
        is_in_glissando[previous] = run.keys > 2;
        if run.keys == 2 {
            set_role(by_time[previous], Glissando::Begins { rises: run.rises });
        }
        set_role(by_time[place], Glissando::Continues { from });
    }
    if strikes[first..].iter().any(|strike| strike.glissando.is_some()) {
        strikes[first..].sort_by(|a, b| a.chord_s.total_cmp(&b.chord_s).then(a.key.cmp(&b.key)));
    }
}

/// The run that ends in each note of `by_time`, which holds indices into `strikes` in order of time.
fn find_runs(strikes: &[Strike], by_time: &[usize]) -> Vec<KeyRun> {
    let mut runs: Vec<KeyRun> = Vec::with_capacity(by_time.len());
    for (place, strike) in by_time.iter().map(|&index| &strikes[index]).enumerate() {
        let gap_s = |before: usize| strike.onset_s - strikes[by_time[before]].onset_s;
        let near = (place.saturating_sub(MAX_DISTANCE)..place).rev().take_while(|&before| gap_s(before) <= MAX_GAP_S);
        let continued = near.filter(|&before| gap_s(before) >= MIN_GAP_S).find_map(|before| {
            let earlier = &strikes[by_time[before]];
            let run = runs[before];
            let rises = strike.key > earlier.key;
            let pair = KeyRun { previous: Some(before), rises, keys: 2, start_s: earlier.onset_s };
            let longer = KeyRun { keys: run.keys + 1, start_s: run.start_s, ..pair };
            (earlier.may_slide && are_neighbours(earlier.key, strike.key)).then_some(if run.rises == rises {
                longer
            } else {
                pair
            })
        });
        runs.push(continued.unwrap_or(KeyRun { previous: None, rises: true, keys: 1, start_s: strike.onset_s }));
    }
    runs
}

/// Whether two keys have one colour, with no key of that colour between them.
fn are_neighbours(a: Key, b: Key) -> bool {
    let low = a.min(b);
    let high = a.max(b);
    let mut above = (low.pitch() + 1..=high.pitch()).filter_map(Key::from_pitch);
    above.find(|key| key.is_black() == low.is_black()) == Some(high)
}
