//! Bars, beats, and the steps within a beat on which notes may stand.

use crate::piano::{Hand, MAX_BARS, Metre, Performer};
use crate::script::Script;

/// Steps in a quarter note: three for a thirty-second, four for a sixteenth of a triplet.
pub const QUARTER_STEPS: i64 = 24;
pub const THIRTY_SECOND: i64 = 3;
/// The spacings that a beat's notes may have, each with what it costs a reader.
const SPACINGS: [(i64, f64); 7] = [(36, 0.0), (24, 0.0), (12, 0.4), (6, 1.4), (8, 3.2), (3, 5.5), (4, 6.5)];
/// A triplet costs this much less after another.
const CONTINUED_TRIPLET: f64 = 2.2;
/// The usual error of a player's timing.
const TIMING_S: f64 = 0.035;
/// Onsets further apart than this are no chord, and it costs this much to write them as one.
const CHORD_SPREAD_S: f64 = 0.055;
const FALSE_CHORD: f64 = 3.0;
/// The cost of putting two strikes of one key on one step, which loses a note.
const LOST_NOTE: f64 = 100.0;

/// A time that is closer than this to a step was entered on it.
pub const EXACT_STEPS: f64 = 0.03;
/// Rounding may leave an onset this little before its beat.
const ROUNDING_STEPS: f64 = 1e-3;

/// A bar, in steps from the beginning of the piece.
pub struct GridBar {
    pub beat: f64,
    pub start: i64,
    pub end: i64,
    /// Where its first beat is. In a pickup, that is before it begins.
    pub downbeat: i64,
    pub metre: Metre,
}

impl GridBar {
    /// The steps of a beat: a dotted quarter in 6/8 and its kin, and else a quarter.
    pub fn beat_steps(&self) -> i64 {
        if self.metre.unit == 8 && self.metre.count.is_multiple_of(3) { QUARTER_STEPS * 3 / 2 } else { QUARTER_STEPS }
    }

    /// Where the beat that holds `step` begins and ends.
    pub fn beat_around(&self, step: i64) -> [i64; 2] {
        let start = step - (step - self.downbeat).rem_euclid(self.beat_steps());
        [start.max(self.start), (start + self.beat_steps()).min(self.end)]
    }
}

/// A note on the grid.
#[derive(Clone, Copy)]
pub struct Placed {
    /// Its index in the script.
    pub index: usize,
    pub pitch: u8,
    pub start: i64,
    pub end: i64,
    /// Where its key was let go, in steps.
    pub release: f64,
    /// The spacing of the beat in which it starts.
    pub spacing: i64,
    pub is_lower_voice: bool,
}

/// The step of the thirty-second note that is nearest to so many quarter notes.
pub fn nearest_thirty_second(quarters: f64) -> i64 {
    (quarters * (QUARTER_STEPS / THIRTY_SECOND) as f64).round() as i64 * THIRTY_SECOND
}

/// The script's bars, and more in its last metre if its notes go on.
pub fn bars(script: &Script) -> Vec<GridBar> {
    /// A key that is let go this many beats after a bar line needs no further bar.
    const OVERHANG_BEATS: f64 = 0.2;
    let timeline = &script.grid.timeline;
    let last_onset = script.notes().last().map_or(0.0, |last| timeline.beat(last.onset_s));
    let end_beat = (timeline.beat(script.end_s()) - OVERHANG_BEATS).max(last_onset + 0.06);
    let mut bars: Vec<GridBar> = Vec::new();
    for measure in script.grid.measures().take(MAX_BARS + 1) {
        let start = bars.last().map_or(0, |last| last.end);
        if !bars.is_empty() && measure.start >= end_beat {
            break;
        }
        let end = start + nearest_thirty_second(measure.length).clamp(THIRTY_SECOND, 1024 * QUARTER_STEPS);
        let downbeat = start - nearest_thirty_second(measure.start - measure.downbeat);
        bars.push(GridBar { beat: measure.start, start, end, downbeat, metre: measure.metre });
    }
    bars
}

pub fn bar_at(bars: &[GridBar], step: i64) -> &GridBar {
    &bars[bars.partition_point(|bar| bar.start <= step).saturating_sub(1)]
}

/// A note as it was played.
struct Played {
    index: usize,
    pitch: usize,
    step: f64,
    onset_s: f64,
    /// The step at which its key is struck next.
    again: Option<f64>,
}

/// The notes of `hand`, each on the plainest grid that fits its beat. Their ends are yet to be settled.
pub fn place(script: &Script, performer: Performer, hand: Hand, bars: &[GridBar]) -> Vec<Placed> {
    let timeline = &script.grid.timeline;
    let step_at = |time_s: f64| {
        let beat = timeline.beat(time_s);
        let bar = &bars[bars.partition_point(|bar| bar.beat <= beat).saturating_sub(1)];
        (bar.start as f64 + (beat - bar.beat) * QUARTER_STEPS as f64).max(0.0)
    };
    let is_own = |&index: &usize| {
        let note = script.note(index);
        note.key().is_some() && note.performer == performer && note.written_hand(script.choice(index)) == hand
    };
    let mut played: Vec<Played> = Vec::new();
    for index in (0..script.len()).filter(is_own) {
        let onset_s = script.note(index).onset_s;
        // The keys of a chord count as struck with its first.
        let chord = played.last().filter(|last| onset_s - last.onset_s <= CHORD_SPREAD_S / 2.0);
        let (step, onset_s) = chord.map_or_else(|| (step_at(onset_s), onset_s), |chord| (chord.step, chord.onset_s));
        played.push(Played { index, pitch: script.note(index).pitch.into(), step, onset_s, again: None });
    }
    let mut next_steps = [None; 128];
    for note in played.iter_mut().rev() {
        note.again = next_steps[note.pitch].replace(note.step).filter(|&next| next > note.step);
    }

    let last_step = bars[bars.len() - 1].end;
    let mut placed = Vec::with_capacity(played.len());
    let mut rest = played.as_slice();
    let mut last_spacing = QUARTER_STEPS;
    let mut last_starts = [None; 128];
    while let Some(first) = rest.first() {
        let step = ((first.step + ROUNDING_STEPS) as i64).min(last_step - 1);
        let bar = bar_at(bars, step);
        let beat = bar.beat_around(step);
        let count = rest.iter().take_while(|note| note.step + ROUNDING_STEPS < beat[1] as f64).count().max(1);
        let own = rest.split_off(..count).unwrap_or_default();
        let step_s = (timeline.seconds(timeline.beat(first.onset_s) + 1.0) - first.onset_s) / QUARTER_STEPS as f64;
        let spacing = best_spacing(own, beat, step_s, last_spacing, &last_starts);
        last_spacing = spacing;
        own.iter().for_each(|note| last_starts[note.pitch] = Some(nearest(note.step, beat, spacing)));
        placed.extend(own.iter().map(|note| Placed {
            index: note.index,
            pitch: script.note(note.index).pitch,
            start: nearest(note.step, beat, spacing).min(last_step - spacing),
            end: 0,
            release: step_at(script.note(note.index).offset_s),
            spacing,
            is_lower_voice: false,
        }));
    }
    placed.sort_by(|a, b| (a.start, a.pitch).cmp(&(b.start, b.pitch)).then(b.release.total_cmp(&a.release)));
    placed.dedup_by_key(|note| (note.start, note.pitch));
    placed
}

pub fn nearest(step: f64, [start, end]: [i64; 2], spacing: i64) -> i64 {
    (start + spacing * ((step - start as f64) / spacing as f64).round() as i64).min(end)
}

/// `last_starts` has the step on which each pitch stood last in the beats before.
fn best_spacing(notes: &[Played], beat: [i64; 2], step_s: f64, last_spacing: i64, last_starts: &[Option<i64>]) -> i64 {
    let length = beat[1] - beat[0];
    let is_triplet = |spacing: i64| spacing % THIRTY_SECOND != 0;
    let possible = SPACINGS
        .into_iter()
        .filter(|&(spacing, _)| length % spacing == 0 && (!is_triplet(spacing) || length == QUARTER_STEPS));
    let miss = |note: &Played, spacing: i64| nearest(note.step, beat, spacing) as f64 - note.step;
    // Music that was entered on a grid is on it exactly, however fast it goes.
    let exact = possible.clone().find(|&(spacing, _)| notes.iter().all(|note| miss(note, spacing).abs() < EXACT_STEPS));
    let cost = |&(spacing, cost): &(i64, f64)| {
        let chords = notes.chunk_by(|a, b| a.step == b.step);
        let errors: f64 = chords.map(|chord| (miss(&chord[0], spacing) * step_s / TIMING_S).powi(2)).sum();
        let is_false_chord = |pair: &&[Played]| {
            pair[1].onset_s - pair[0].onset_s > CHORD_SPREAD_S
                && nearest(pair[0].step, beat, spacing) == nearest(pair[1].step, beat, spacing)
        };
        let continued = f64::from(is_triplet(spacing) && is_triplet(last_spacing)) * CONTINUED_TRIPLET;
        let is_lost = |note: &&Played| {
            let start = nearest(note.step, beat, spacing);
            let is_merged = |again: f64| match again < beat[1] as f64 {
                true => nearest(again, beat, spacing) == start,
                false => again - (start as f64) < THIRTY_SECOND as f64 / 2.0,
            };
            last_starts[note.pitch] == Some(start) || note.again.is_some_and(is_merged)
        };
        let false_chords = FALSE_CHORD * notes.windows(2).filter(is_false_chord).count() as f64;
        cost - continued + errors + false_chords + LOST_NOTE * notes.iter().filter(is_lost).count() as f64
    };
    let best = || possible.map(|choice| (choice, cost(&choice))).min_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0);
    exact.or_else(best).map_or(THIRTY_SECOND, |best| best.0)
}
