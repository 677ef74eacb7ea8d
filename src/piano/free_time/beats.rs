//! Beat tracking. A beam search puts each onset on a tick of a beat, and each of its readings follows the tempo with a
//! Kalman filter. A reading pays for uneven timing, for a rhythm that is rare, and for accents off the beat.
//! Costs are negative logarithms of probabilities.

use super::onsets::Onset;

const TICKS: i64 = 12;
/// The search keeps at most this many readings, and none that costs so much more than the best.
const BEAM_WIDTH: usize = 48;
const BEAM_COST: f64 = 14.0;
const MIN_BEAT_S: f64 = 0.3;
const MAX_BEAT_S: f64 = 1.6;
/// After a silence of this length the player may go on in any tempo.
const BREAK_S: f64 = 4.0;
/// What each second costs at a tempo that is e times the usual one.
const SLOWNESS_COST: f64 = 1.5;
const ORNAMENT_S: f64 = 0.13;
const ORNAMENT_COST: f64 = 4.5;
/// How far the tempo drifts in a beat, and how far one length is off it, as variances of logarithms.
const TEMPO_VARIANCE: f64 = 0.003;
const TIMING_VARIANCE: f64 = 0.005;
/// The error that every length has besides.
const TIMING_S: f64 = 0.02;

/// How a beat is divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Division {
    /// In two, as a quarter note is.
    Simple,
    /// In three, as the dotted quarter of 6/8 is.
    Compound,
}

impl Division {
    /// For each tick, how likely an onset is there, and how much accent is expected.
    fn ticks(self) -> [(f64, f64); TICKS as usize] {
        let (none, beat, half) = ((0.0, 0.0), (0.85, 1.0), (0.45, 0.13));
        let (quarter, triplet, sextuplet) = ((0.15, -0.27), (0.03, -0.1), (0.004, -0.4));
        match self {
            Self::Simple => {
                [beat, none, sextuplet, quarter, triplet, none, half, none, triplet, quarter, sextuplet, none]
            }
            Self::Compound => [beat, none, quarter, none, half, none, quarter, none, half, none, quarter, none],
        }
    }

    fn usual_beat_s(self) -> f64 {
        if self == Self::Simple { 0.62 } else { 0.85 }
    }
}

/// One way to read the onsets so far.
#[derive(Clone, Copy)]
struct Reading {
    cost: f64,
    /// Its latest onset that is on a tick, and the ticks since the one before.
    tick: i64,
    time_s: f64,
    step: i64,
    /// The logarithm of the beat's seconds, and its variance.
    tempo: f64,
    variance: f64,
    /// Its index among the readings of the onset before.
    parent: u8,
}

impl Reading {
    /// Adds the readings that go on to `onset`.
    fn extend(&self, onset: &Onset, division: Division, rhythm: &Rhythm, readings: &mut Vec<Self>) {
        let wait_s = onset.time_s - self.time_s;
        let beats = wait_s / self.tempo.exp();
        let slowness = (self.tempo - division.usual_beat_s().ln()).powi(2);
        let cost = self.cost + SLOWNESS_COST * slowness * wait_s.min(2.0);
        // A grace note, or a part of a trill or of a rolled chord, has no tick of its own.
        if wait_s < ORNAMENT_S {
            readings.push(Self { cost: self.cost + ORNAMENT_COST, ..*self });
        }
        if wait_s > BREAK_S {
            let tick = TICKS * ((self.tick / TICKS) + (beats.round() as i64).max(1));
            let after = |(offset, tempo): (i64, f64)| Self {
                cost: cost + rhythm.landing(offset) + (tempo - self.tempo).abs(),
                tick: tick + offset,
                time_s: onset.time_s,
                step: 0,
                tempo,
                ..*self
            };
            return readings.extend(beginnings(rhythm).map(after));
        }
        let variance = self.variance + TEMPO_VARIANCE * beats;
        let noise = TIMING_VARIANCE + (TIMING_S / wait_s).powi(2);
        let ticks = beats * TICKS as f64;
        for step in ((0.6 * ticks) as i64).max(2)..=((1.5 * ticks).ceil() as i64).max(2) {
            let Some(rarity) = rhythm.rarity(self.tick, step, self.step) else { continue };
            let miss = (ticks / step as f64).ln();
            // The tails are heavy, since a player may pause or stumble.
            let timing = 3.0 * (1.0 + miss * miss / (5.0 * (variance + noise))).ln();
            let gain = variance / (variance + noise + miss * miss / 4.0);
            let accent = onset.accent * rhythm.ticks[((self.tick + step) % TICKS) as usize].1;
            readings.push(Self {
                cost: cost + rarity + timing - accent,
                tick: self.tick + step,
                time_s: onset.time_s,
                step,
                tempo: (self.tempo + gain * miss).clamp(MIN_BEAT_S.ln(), MAX_BEAT_S.ln()),
                variance: (1.0 - gain) * variance,
                parent: self.parent,
            });
        }
    }
}

/// How likely each step from one onset to the next is.
struct Rhythm {
    ticks: [(f64, f64); TICKS as usize],
    /// For each tick, the cost of each step of up to [`Self::LONGEST`] ticks that is not the same as the last.
    costs: Vec<Vec<Option<f64>>>,
}

impl Rhythm {
    const LONGEST: i64 = 24 * TICKS;

    fn new(division: Division) -> Self {
        let ticks = division.ticks();
        let from = |tick: i64| {
            let mut silent = 1.0;
            let cost = |step: i64| {
                let chance = ticks[((tick + step) % TICKS) as usize].0;
                // A note on a weak tick leads to the next strong one.
                let is_anchored = step <= 4 || ticks[tick as usize].0 > 0.3;
                let share = if is_anchored { 1.0 } else { 0.4 };
                let cost = (chance > 0.0).then(|| -(share * chance * silent).ln());
                silent = (silent * (1.0 - chance)).max(0.01);
                cost
            };
            (1..=Self::LONGEST).map(cost).collect()
        };
        Self { ticks, costs: (0..TICKS).map(from).collect() }
    }

    fn landing(&self, tick: i64) -> f64 {
        -self.ticks[(tick % TICKS) as usize].0.ln()
    }

    /// Music mostly goes on in the values that it has.
    fn rarity(&self, tick: i64, step: i64, last_step: i64) -> Option<f64> {
        let cost = (*self.costs[(tick % TICKS) as usize].get(step as usize - 1)?)?;
        let is_even = step == last_step && (TICKS % step == 0 && tick % step == 0 || step % TICKS == 0);
        Some(if is_even { 0.2 * cost } else { cost + 0.47 })
    }
}

/// The ticks and tempos with which a player may begin.
fn beginnings(rhythm: &Rhythm) -> impl Iterator<Item = (i64, f64)> {
    const TEMPOS: u8 = 12;
    let tempo = |index: u8| MIN_BEAT_S.ln() + (MAX_BEAT_S / MIN_BEAT_S).ln() * f64::from(index) / f64::from(TEMPOS - 1);
    let ticks = (0..TICKS).filter(|&tick| rhythm.ticks[tick as usize].0 > 0.1);
    ticks.flat_map(move |tick| (0..TEMPOS).map(move |index| (tick, tempo(index))))
}

/// The time of each beat, from the one that holds the first onset to one after the last, and the cost of that reading.
pub fn track(onsets: &[Onset], division: Division) -> (Vec<f64>, f64) {
    let rhythm = Rhythm::new(division);
    let time_s = onsets[0].time_s;
    let first =
        |(tick, tempo)| Reading { cost: rhythm.landing(tick), tick, time_s, step: 0, tempo, variance: 0.01, parent: 0 };
    let mut beam: Vec<Reading> = beginnings(&rhythm).map(first).collect();
    let mut steps: Vec<Vec<(u8, i32)>> = vec![beam.iter().map(|reading| (0, reading.tick as i32)).collect()];
    let mut next = Vec::new();
    for onset in &onsets[1..] {
        for (parent, reading) in (0..).zip(&beam) {
            Reading { parent, ..*reading }.extend(onset, division, &rhythm, &mut next);
        }
        let least = next.iter().map(|reading| reading.cost).fold(f64::INFINITY, f64::min);
        next.retain(|reading| reading.cost <= least + BEAM_COST);
        next.sort_unstable_by(|a, b| a.cost.total_cmp(&b.cost));
        // Of the readings that are alike from here on, only the best can win.
        beam.clear();
        for reading in next.drain(..) {
            let is_alike = |kept: &Reading| {
                (kept.tick - reading.tick) % TICKS == 0
                    && (kept.tempo - reading.tempo).abs() < 0.1
                    && kept.time_s == reading.time_s
            };
            if beam.len() < BEAM_WIDTH && !beam.iter().any(is_alike) {
                beam.push(reading);
            }
        }
        steps.push(beam.iter().map(|reading| (reading.parent, reading.tick as i32)).collect());
    }
    let mut index = 0;
    let mut anchors: Vec<(f64, f64)> = Vec::new();
    for (onset, readings) in onsets.iter().zip(&steps).rev() {
        let (parent, tick) = readings[index];
        anchors.push((f64::from(tick) / TICKS as f64, onset.time_s));
        index = parent.into();
    }
    anchors.reverse();
    anchors.dedup_by_key(|anchor| anchor.0);
    (beats_s(&anchors, beam[0].tempo.exp()), beam[0].cost)
}

/// `anchors` are the onsets' beats and times.
fn beats_s(anchors: &[(f64, f64)], last_beat_s: f64) -> Vec<f64> {
    let last = anchors[anchors.len() - 1];
    let beat_s = |beat: u32| {
        let beat = f64::from(beat);
        let after = anchors.partition_point(|anchor| anchor.0 <= beat).max(1);
        let (from, to) = (anchors[after - 1], anchors.get(after));
        from.1 + (beat - from.0) * to.map_or(last_beat_s, |to| (to.1 - from.1) / (to.0 - from.0))
    };
    (0..=last.0 as u32 + 2).map(beat_s).collect()
}
