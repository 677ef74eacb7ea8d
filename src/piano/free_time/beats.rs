//! Beat tracking. A beam search puts each onset on a tick of the bar, and each of its readings follows the tempo with a
//! Kalman filter. A reading pays for uneven timing, and for places and tempos that the network finds unlikely. All its
//! bars are whole, so a pause stretches the beat. Costs are negative logarithms of probabilities.

use super::metres::pulses;
use super::network::{Costs, METRES, TEMPOS, TICKS, tempo_of};
use super::onsets::{Onset, ends_in_inner_voice};

/// The search keeps at most this many readings, and none that costs so much more than the best.
const BEAM_WIDTH: usize = 48;
const BEAM_COST: f64 = 16.0;
/// Ticks are tried that cost at most this much more than the likeliest.
const TICK_COST: f64 = 9.0;
/// The network says much the same of neighbouring chords, so its costs count only in part.
const PLACE_WEIGHT: f64 = 0.5;
const TEMPO_WEIGHT: f64 = 0.1;
/// What it costs besides to be on no tick, as a grace note is, and how long a reading may go without one.
const ORNAMENT_COST: f64 = 2.0;
const MAX_ORNAMENT_S: f64 = 2.0;
/// What it costs to wait longer than the tempo says, once and for each factor of e. A short wait is no pause.
const PAUSE_COST: f64 = 3.0;
const PAUSE_LENGTH_COST: f64 = 0.7;
const MIN_PAUSE_S: f64 = 0.35;
/// What it costs to have a whole bar in which nothing is struck. A pause is likelier, unless the wait fits the bar.
const SILENT_BAR_COST: f64 = 5.0;
/// A longer silence is a pause, and not more bars of rest.
const MAX_SILENT_BARS: usize = 8;
/// What it costs to pass a beat on which nothing is struck.
const SILENT_BEAT_COST: f64 = 0.8;
/// What it costs to begin a last bar with only an inner voice. More likely the bar before has slowed down.
const INNER_ENDING_COST: f64 = 15.0;
/// How far one length is off the tempo at first, and at least, as variances of logarithms.
const FIRST_LOOSENESS: f64 = 0.01;
const MIN_LOOSENESS: f64 = 0.001;
/// The share of the latest length in that.
const LOOSENESS_RATE: f64 = 0.06;
/// The variance of the tempo's drift in a beat, as a share of that.
const DRIFT: f64 = 0.2;
/// The error that every length has besides.
const TIMING_S: f64 = 0.02;
/// Readings whose tempos differ by less than this, as logarithms, have the same future.
const SAME_TEMPO: f64 = 0.12;

/// An onset that is on a tick.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    pub beat: f64,
    pub time_s: f64,
    /// Whether onsets that are on no tick come right before it.
    pub follows_ornament: bool,
}

/// One way to read the onsets so far.
#[derive(Clone, Copy)]
struct Reading {
    cost: f64,
    /// Its latest onset that is on a tick.
    tick: usize,
    time_s: f64,
    /// The logarithm of the beat's seconds, and its variance.
    tempo: f64,
    variance: f64,
    /// The variance of the logarithms of its lengths. It is small for a player who keeps strict time.
    looseness: f64,
    /// Its index among the readings of the onset before.
    parent: u8,
}

/// A reading as the next onset finds it, with what all its ways of going on share.
struct Waiting {
    reading: Reading,
    time_s: f64,
    /// Its place in the bar, and the ticks that its tempo gives to the wait.
    place: usize,
    expected: f64,
    /// The logarithm of the wait, and the variance that its timing has.
    length: f64,
    timing: f64,
}

impl Waiting {
    fn new(reading: Reading, time_s: f64, bar: usize) -> Self {
        let wait_s = time_s - reading.time_s;
        let (place, expected) = (reading.tick % bar, TICKS as f64 * wait_s / reading.tempo.exp());
        Self { reading, time_s, place, expected, length: wait_s.ln(), timing: (TIMING_S / wait_s).powi(2) }
    }

    /// The reading that goes on by a `step`.
    fn after(&self, step: &Step) -> Reading {
        let Self { reading: last, time_s, .. } = *self;
        let miss = self.length - step.length - last.tempo;
        let variance = last.variance + DRIFT * last.looseness * step.beats;
        let spread = variance + last.looseness + self.timing;
        let surprise = miss * miss / spread;
        // The tails are heavy, since a player may stumble.
        let timing = 0.5 * ((1.0 + surprise / 4.0).powi(5) * spread / FIRST_LOOSENESS).ln();
        let pause = PAUSE_COST + PAUSE_LENGTH_COST * miss;
        let passed = (last.tick % TICKS + step.ticks - 1) / TICKS;
        let cost = last.cost + step.cost + SILENT_BEAT_COST * passed as f64;
        let next = Reading { tick: last.tick + step.ticks, time_s, ..last };
        if miss > 0.0 && time_s - last.time_s > MIN_PAUSE_S && pause < timing {
            return Reading { cost: cost + pause, variance: variance.max(FIRST_LOOSENESS), ..next };
        }
        let gain = variance / (spread + miss * miss / 4.0);
        Reading {
            cost: cost + timing,
            tempo: (last.tempo + gain * miss).clamp(tempo_of(0), tempo_of(TEMPOS - 1)),
            variance: (1.0 - gain) * variance,
            looseness: (last.looseness * (1.0 + LOOSENESS_RATE * (surprise.min(6.0) - 1.0))).max(MIN_LOOSENESS),
            ..next
        }
    }

    /// The shortest step to `tick` of a `bar` of so many ticks, and those that come nearest to the onset.
    fn steps_to(&self, tick: usize, bar: usize) -> impl Iterator<Item = usize> {
        let least = if tick > self.place { tick - self.place } else { tick + bar - self.place };
        let below = least + bar * (((self.expected - least as f64) / bar as f64) as usize).min(MAX_SILENT_BARS);
        let above = Some(below + bar).filter(|&above| (above as f64) < 2.0 * self.expected);
        std::iter::once(least).chain((below > least).then_some(below)).chain(above)
    }
}

/// A way from one onset to the next.
struct Step {
    ticks: usize,
    /// Its beats, and their logarithm.
    beats: f64,
    length: f64,
    /// That of its silent bars.
    cost: f64,
}

impl Step {
    fn new(ticks: usize, bar: usize) -> Self {
        let beats = ticks as f64 / TICKS as f64;
        Self { ticks, beats, length: beats.ln(), cost: SILENT_BAR_COST * (((ticks - 1) / bar) as f64).sqrt() }
    }
}

/// The anchors of `onsets`, of which there is at least one, in a `metre` of [`METRES`]. A bar begins at beat 0.
pub fn track(onsets: &[Onset], costs: &[Costs], metre: usize) -> Vec<Anchor> {
    let bar = TICKS * pulses(METRES[metre]);
    let ways: Vec<Step> = (1..=bar * (MAX_SILENT_BARS + 2)).map(|ticks| Step::new(ticks, bar)).collect();
    let (mut beam, mut next): (Vec<Reading>, Vec<Reading>) = Default::default();
    // For each onset and reading, its parent and its step, which is 0 if it is on no tick.
    let mut steps: Vec<Vec<(u8, u16)>> = Vec::with_capacity(onsets.len());
    for (&Onset { time_s, .. }, costs) in onsets.iter().zip(costs) {
        let is_inner_ending = steps.len() + 1 == onsets.len() && ends_in_inner_voice(onsets);
        let place = |tick| {
            costs.of_place(metre, tick) + if is_inner_ending && tick == Some(0) { INNER_ENDING_COST } else { 0.0 }
        };
        let least = (0..bar).map(|tick| place(Some(tick))).fold(f64::INFINITY, f64::min);
        let mut bound = f64::INFINITY;
        let mut add = |reading: Reading, place: f64| {
            let cost = reading.cost + PLACE_WEIGHT * place + TEMPO_WEIGHT * costs.of_tempo(metre, reading.tempo);
            bound = bound.min(cost + BEAM_COST);
            next.extend((cost <= bound).then_some(Reading { cost, ..reading }));
        };
        let waiting = |(parent, &reading)| Waiting::new(Reading { parent, ..reading }, time_s, bar);
        let waiting: Vec<Waiting> = (0..).zip(&beam).map(waiting).collect();
        for tick in (0..bar).filter(|&tick| place(Some(tick)) <= least + TICK_COST) {
            for tempo in (0..TEMPOS).filter(|_| beam.is_empty()).map(tempo_of) {
                let (variance, looseness) = (FIRST_LOOSENESS, FIRST_LOOSENESS);
                add(Reading { cost: 0.0, tick, time_s, tempo, variance, looseness, parent: 0 }, place(Some(tick)));
            }
            let room = BEAM_COST - PLACE_WEIGHT * (place(Some(tick)) - least);
            let cost = place(Some(tick));
            for waiting in waiting.iter().take_while(|it| it.reading.cost - beam[0].cost <= room.max(0.0)) {
                waiting.steps_to(tick, bar).for_each(|ticks| add(waiting.after(&ways[ticks - 1]), cost));
            }
        }
        for (parent, reading) in (0..).zip(&beam).filter(|(_, reading)| time_s - reading.time_s < MAX_ORNAMENT_S) {
            add(Reading { parent, cost: reading.cost + ORNAMENT_COST, ..*reading }, place(None));
        }
        let kept = best_of(&mut next, bar);
        let step = |it: &Reading| (it.tick - beam.get(usize::from(it.parent)).map_or(0, |parent| parent.tick)) as u16;
        steps.push(kept.iter().map(|reading| (reading.parent, step(reading))).collect());
        beam = kept;
    }
    anchors(onsets, &steps, beam[0].tick)
}

/// Takes out all `readings`, and gives the best in order. Of those that are alike from here on, only one can win.
fn best_of(readings: &mut Vec<Reading>, bar: usize) -> Vec<Reading> {
    const MAX_SORTED: usize = 3 * BEAM_WIDTH;
    let least = readings.iter().map(|reading| reading.cost).fold(f64::INFINITY, f64::min);
    readings.retain(|reading| reading.cost <= least + BEAM_COST);
    let by_cost = |a: &Reading, b: &Reading| a.cost.total_cmp(&b.cost);
    if readings.len() > MAX_SORTED {
        readings.select_nth_unstable_by(MAX_SORTED, by_cost);
        readings.truncate(MAX_SORTED);
    }
    readings.sort_unstable_by(by_cost);
    let mut best: Vec<(usize, Reading)> = Vec::with_capacity(BEAM_WIDTH);
    for reading in readings.drain(..) {
        let place = reading.tick % bar;
        let is_alike = |(own, kept): &(usize, Reading)| {
            *own == place && (kept.tempo - reading.tempo).abs() < SAME_TEMPO && kept.time_s == reading.time_s
        };
        if best.len() < BEAM_WIDTH && !best.iter().any(is_alike) {
            best.push((place, reading));
        }
    }
    best.into_iter().map(|(_, reading)| reading).collect()
}

/// Follows the best reading back from its last `tick`.
fn anchors(onsets: &[Onset], steps: &[Vec<(u8, u16)>], mut tick: usize) -> Vec<Anchor> {
    let mut anchors: Vec<Anchor> = Vec::new();
    let mut reading = 0;
    for (index, (onset, steps)) in onsets.iter().zip(steps).enumerate().rev() {
        let (parent, step) = steps[reading];
        if step > 0 || index == 0 {
            anchors.push(Anchor { beat: tick as f64 / TICKS as f64, time_s: onset.time_s, follows_ornament: false });
        } else if let Some(later) = anchors.last_mut() {
            later.follows_ornament = true;
        }
        (reading, tick) = (parent.into(), tick - usize::from(step));
    }
    anchors.reverse();
    anchors
}
