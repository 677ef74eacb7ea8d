//! Finds glissandi: keys of one colour in a row, faster than fingers could play them.

use super::strike::{Glissando, Strike};
use crate::piano::Key;

/// The time from key to key. Anything closer is a cluster.
const MIN_GAP_S: f64 = 0.012;
const MAX_GAP_S: f64 = 0.08;
const MAX_MEAN_GAP_S: f64 = 0.056;
/// A shorter run is an ornament. Live, a run that may still go on is believed sooner.
const MIN_KEYS: usize = 7;
const MIN_LIVE_KEYS: usize = 3;
/// How many notes before a key its neighbour is looked for, and how many past notes count.
const MAX_DISTANCE: usize = 8;
const MAX_PAST: usize = 24;

/// A run of neighbouring keys, as seen from its last.
#[derive(Clone, Copy)]
struct Run {
    /// The place of the key before, in order of time.
    previous: Option<usize>,
    rises: bool,
    keys: usize,
    start_s: f64,
}

/// Marks the glissandi among `strikes[first..]`, as far as they are heard by `now_s`. Each of their
/// notes becomes a chord of its own.
pub fn mark(strikes: &mut [Strike], first: usize, now_s: f64) {
    let mut order: Vec<usize> = (first.saturating_sub(MAX_PAST)..strikes.len()).collect();
    order.sort_by(|&a, &b| strikes[a].onset_s.total_cmp(&strikes[b].onset_s));
    let mut runs: Vec<Run> = Vec::with_capacity(order.len());
    for (place, strike) in order.iter().map(|&index| &strikes[index]).enumerate() {
        let gap_s = |before: usize| strike.onset_s - strikes[order[before]].onset_s;
        let near = (place.saturating_sub(MAX_DISTANCE)..place).rev().take_while(|&before| gap_s(before) <= MAX_GAP_S);
        let continued = near.filter(|&before| gap_s(before) >= MIN_GAP_S).find_map(|before| {
            let (run, key) = (runs[before], strikes[order[before]].key);
            let rises = strike.key > key;
            let start = Run { previous: Some(before), rises, keys: 2, start_s: strikes[order[before]].onset_s };
            let longer = Run { keys: run.keys + 1, start_s: run.start_s, ..start };
            are_neighbours(key, strike.key).then_some(if run.rises == rises { longer } else { start })
        });
        runs.push(continued.unwrap_or(Run { previous: None, rises: true, keys: 1, start_s: strike.onset_s }));
    }

    let mut is_marked = vec![false; order.len()];
    for (place, run) in runs.iter().enumerate().rev() {
        let strike = strikes[order[place]];
        let is_fast = strike.onset_s - run.start_s <= MAX_MEAN_GAP_S * (run.keys - 1) as f64;
        // A chord that is spread keeps its keys down, and a glissando leaves them.
        let two_back = run.previous.and_then(|previous| runs[previous].previous);
        let has_left = two_back.is_some_and(|back| strikes[order[back]].offset_s <= now_s);
        let may_go_on = now_s - strike.onset_s <= MAX_GAP_S && run.keys >= MIN_LIVE_KEYS && has_left;
        if !is_marked[place] && !(is_fast && (run.keys >= MIN_KEYS || may_go_on)) {
            continue;
        }
        let Some(previous) = run.previous else { continue };
        let from = strikes[order[previous]].id;
        is_marked[previous] = run.keys > 2;
        let start = (run.keys == 2).then_some((order[previous], Glissando::Begins { rises: run.rises }));
        for (index, part) in start.into_iter().chain([(order[place], Glissando::Continues { from })]) {
            if index >= first {
                strikes[index].glissando = Some(part);
                strikes[index].chord_s = strikes[index].onset_s;
            }
        }
    }
    if strikes[first..].iter().any(|strike| strike.glissando.is_some()) {
        strikes[first..].sort_by(|a, b| a.chord_s.total_cmp(&b.chord_s).then(a.key.cmp(&b.key)));
    }
}

/// Whether two keys have one colour, with no key of that colour between them.
fn are_neighbours(a: Key, b: Key) -> bool {
    let (low, high) = (a.min(b), a.max(b));
    let mut above = (low.pitch() + 1..=high.pitch()).filter_map(Key::from_pitch);
    above.find(|key| key.is_black() == low.is_black()) == Some(high)
}
