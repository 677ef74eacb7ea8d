//! Lays beats and bars over a performance, as they were found and as the user counts them.

use std::ops::Range;

use super::beats::{Anchor, track};
use super::metres::{pulses, stretches};
use super::network::{METRES, costs};
use super::onsets::{Onset, onsets};
use crate::parallel;
use crate::piano::bar_grid::BarGrid;
use crate::piano::counting::Counting;
use crate::piano::note::Note;
use crate::piano::signature::Metre;
use crate::piano::tempo_map::{AtBeat, TempoMap, Timeline};
use crate::piano::timed::Tempo;

/// A marked downbeat means the chord that is this near to it.
const MARK_REACH_S: f64 = 0.15;
/// One that comes within this many bars of the beginning also settles the pickup.
const OPENING_BARS: f64 = 2.0;
/// Beats that differ by less are the same.
const ROUNDING_BEATS: f64 = 1e-6;

/// The beats and bars of `notes` in free time, of which there is at least one. `counting` is in seconds.
pub fn found_grid(notes: &[Note], counting: &Counting) -> BarGrid {
    let onsets = onsets(notes);
    let mut found = Found::in_onsets(&onsets, counting.metre);
    let step = 0.5_f64.powi(counting.doublings.into());
    found.mark(&counting.downbeats, &onsets, step);
    found.grid(step, onsets[onsets.len() - 1].time_s)
}

/// A performance in the beats that were found. Those are what a metronome gives, and no quarter notes.
struct Found {
    /// There are at least two.
    anchors: Vec<Anchor>,
    /// Downbeats from which the bars go on evenly, in order. The first also holds for what comes before it.
    downbeats: Vec<AtBeat<Metre>>,
    /// The median length of a beat.
    beat_s: f64,
}

impl Found {
    fn in_onsets(onsets: &[Onset], chosen: Option<Metre>) -> Self {
        let costs = costs(onsets);
        let (mut anchors, mut downbeats): (Vec<Anchor>, Vec<_>) = Default::default();
        let stretches = stretches(&costs, chosen);
        let tracked = |stretches: &[(Range<usize>, usize)]| -> Vec<_> {
            stretches
                .iter()
                .map(|(it, metre)| (track(&onsets[it.clone()], &costs[it.clone()], *metre), *metre))
                .collect()
        };
        let (early, late) = stretches.split_at(stretches.partition_point(|(it, _)| it.start + it.end < onsets.len()));
        let (early, late) = parallel::join(onsets.len(), || tracked(early), || tracked(late));
        for (own, metre) in early.into_iter().chain(late) {
            let shift = anchors.last().map_or(0.0, |last| (last.beat - own[0].beat + ROUNDING_BEATS).ceil());
            let bar = pulses(METRES[metre]) as f64;
            let beat = shift + (own[0].beat / bar).ceil() * bar;
            downbeats.push(AtBeat { beat, value: chosen.unwrap_or(METRES[metre]) });
            anchors.extend(own.iter().map(|anchor| Anchor { beat: anchor.beat + shift, ..*anchor }));
        }
        let mut beats_s: Vec<f64> =
            anchors.windows(2).map(|pair| (pair[1].time_s - pair[0].time_s) / (pair[1].beat - pair[0].beat)).collect();
        beats_s.sort_by(f64::total_cmp);
        let beat_s = beats_s.get(beats_s.len() / 2).copied().unwrap_or(Tempo::DEFAULT_QUARTER_S);
        let last = anchors[anchors.len() - 1];
        anchors.push(Anchor { beat: last.beat + 1.0, time_s: last.time_s + beat_s, follows_ornament: true });
        Self { anchors, downbeats, beat_s }
    }

    /// Converts between the anchors' beats and seconds. Outside them, a beat has its usual length.
    fn between(&self, at: f64, from: fn(&Anchor) -> f64, to: fn(&Anchor) -> f64, usual_slope: f64) -> f64 {
        let after = self.anchors.partition_point(|anchor| from(anchor) <= at);
        let before = &self.anchors[after.saturating_sub(1)];
        let next = self.anchors.get(after).filter(|_| after > 0);
        let slope = next.map_or(usual_slope, |next| (to(next) - to(before)) / (from(next) - from(before)));
        to(before) + (at - from(before)) * slope
    }

    fn seconds(&self, beat: f64) -> f64 {
        self.between(beat, |anchor| anchor.beat, |anchor| anchor.time_s, self.beat_s)
    }

    fn beat(&self, time_s: f64) -> f64 {
        self.between(time_s, |anchor| anchor.time_s, |anchor| anchor.beat, 1.0 / self.beat_s)
    }

    /// Begins a bar at each of `marks_s`. A counted beat is `step` found ones.
    fn mark(&mut self, marks_s: &[f64], onsets: &[Onset], step: f64) {
        let (first_s, last_s) = (onsets[0].time_s, onsets[onsets.len() - 1].time_s);
        for (index, &mark_s) in marks_s.iter().filter(|&&mark_s| mark_s < last_s + MARK_REACH_S).enumerate() {
            let after = onsets.partition_point(|onset| onset.time_s < mark_s);
            let near = onsets[after.saturating_sub(1)..].iter().take(2).map(|onset| onset.time_s);
            let chord_s = near.min_by(|a, b| (a - mark_s).abs().total_cmp(&(b - mark_s).abs()));
            let chord_s = chord_s.filter(|chord_s| (chord_s - mark_s).abs() < MARK_REACH_S);
            // In a rest it means the nearest beat.
            let beat = chord_s.map_or_else(|| (self.beat(mark_s) / step).round() * step, |time_s| self.beat(time_s));
            let mut end = self.downbeats.partition_point(|other| other.beat < beat + step / 2.0);
            let metre = self.downbeats[end.saturating_sub(1)].value;
            let mut start = self.downbeats.partition_point(|other| other.beat <= beat - step / 2.0);
            if index == 0 && beat - self.beat(first_s) < OPENING_BARS * step * pulses(metre) as f64 {
                (start, end) = (0, end.max(1));
            }
            self.downbeats.splice(start..end, [AtBeat { beat, value: metre }]);
        }
    }

    /// The grid up to the bar that holds `last_s`, in beats that are each `step` found ones.
    fn grid(&self, step: f64, last_s: f64) -> BarGrid {
        // Quarter notes with their times, and the bars.
        let (mut points, mut bars): (Vec<(f64, f64)>, Vec<AtBeat<Metre>>) = Default::default();
        let (mut quarters, mut quarters_s) = (0.0, Vec::new());
        for (index, &AtBeat { beat: downbeat, value: metre }) in self.downbeats.iter().enumerate() {
            let (bar, pulse) = (pulses(metre) as i64, metre.pulse_beats());
            let counted = |beat: f64| (beat - downbeat) / step;
            let next = self.downbeats.get(index + 1).map(|next| next.beat);
            let first = if index == 0 { (counted(self.anchors[0].beat) + ROUNDING_BEATS).floor() as i64 } else { 0 };
            let last_bar = (counted(self.beat(last_s)) + ROUNDING_BEATS).max(0.0) as i64 / bar;
            let end = next.map_or((last_bar + 1) * bar, |next| (counted(next).round() as i64).max(1));
            let end_beat = next.unwrap_or(downbeat + end as f64 * step);
            // A first note that lies after the first downbeat has rests before it.
            for count in first.min(0)..end {
                if count.rem_euclid(bar) == 0 {
                    let units = i64::from(metre.count) * (end - count).min(bar) / bar;
                    bars.push(AtBeat { beat: quarters, value: Metre { count: units as u8, ..metre } });
                }
                let from = downbeat + count as f64 * step;
                let to = if count + 1 == end { end_beat } else { from + step };
                let place = |anchor: &Anchor| (quarters + pulse * (anchor.beat - from) / (to - from), anchor.time_s);
                points.push((quarters, self.seconds(from)));
                // A score can change its tempo only at a thirty-second note.
                let is_written = |point: &(f64, f64)| (8.0 * point.0 - (8.0 * point.0).round()).abs() < ROUNDING_BEATS;
                points.extend(self.within(from, to).iter().map(place).filter(is_written));
                quarters_s.push((self.seconds(to) - self.seconds(from)) / pulse);
                quarters += pulse;
            }
            if next.is_none() {
                points.push((quarters, self.seconds(end_beat)));
            }
        }
        let tempo = |it: &[(f64, f64)]| AtBeat { beat: it[0].0, value: (it[1].1 - it[0].1) / (it[1].0 - it[0].0) };
        let map = TempoMap { tempos: points.windows(2).map(tempo).collect(), ..TempoMap::default() };
        let timeline = Timeline::new(&map, origin_beat(&points));
        quarters_s.sort_by(f64::total_cmp);
        BarGrid::of_found(timeline, &bars, quarters_s[quarters_s.len() / 2])
    }

    /// The anchors inside a beat. One with an ornament or a rare tuplet has none, so that its notes keep their spacing.
    fn within(&self, from: f64, to: f64) -> &[Anchor] {
        let after = |beat: f64| self.anchors.partition_point(|anchor| anchor.beat <= beat);
        let start = after(from + ROUNDING_BEATS);
        let end = after(to - ROUNDING_BEATS).max(start);
        let has_ornament = self.anchors[start..].iter().take(end - start + 1).any(|anchor| anchor.follows_ornament);
        if has_ornament { &[] } else { &self.anchors[start..end] }
    }
}

/// The quarter note at second 0, among at least two `points` of quarter notes and their times.
fn origin_beat(points: &[(f64, f64)]) -> f64 {
    let after = points.partition_point(|point| point.1 <= 0.0).clamp(1, points.len() - 1);
    let (from, to) = (points[after - 1], points[after]);
    from.0 - from.1 * (to.0 - from.0) / (to.1 - from.1)
}
