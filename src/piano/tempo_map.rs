//! Musical time. A beat is always a quarter note, as in a DAW, whatever the metre counts in.
//!
//! A [`TempoMap`] holds no seconds, so one stretch of it can be replaced without touching the rest.
//! A [`Timeline`] is derived from it, and converts between beats and seconds.

use std::ops::Range;

use imbl::Vector;

use super::signature::{KeySignature, Metre};
use super::timed::Tempo;

/// A value that holds from a beat on, or an event at that beat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AtBeat<T> {
    pub beat: f64,
    pub value: T,
}

/// The index of the first item at or after `beat`, in a list that is in order of `beat_of`.
pub fn index_at<T: Clone>(items: &Vector<T>, beat: f64, beat_of: impl Fn(&T) -> f64) -> usize {
    let side = |item: &T| if beat_of(item) < beat { std::cmp::Ordering::Less } else { std::cmp::Ordering::Greater };
    items.binary_search_by(side).unwrap_or_else(|index| index)
}

/// The tempos, metres and keys of a piece. Each list is in order of beats, and its first entry also
/// holds for all that comes before it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TempoMap {
    /// The seconds of a beat, which are above 0. With no entry, they are [`Tempo::DEFAULT_QUARTER_S`].
    pub tempos: Vector<AtBeat<f64>>,
    /// With no entry, the metre is 4/4.
    pub metres: Vec<AtBeat<Metre>>,
    pub keys: Vec<AtBeat<KeySignature>>,
}

impl TempoMap {
    /// The seconds of a beat at `beat`.
    pub fn quarter_s_at(&self, beat: f64) -> f64 {
        let after = index_at(&self.tempos, beat.next_up(), |tempo| tempo.beat);
        self.tempos.get(after.saturating_sub(1)).map_or(Tempo::DEFAULT_QUARTER_S, |tempo| tempo.value)
    }

    pub fn metre_at(&self, beat: f64) -> Metre {
        let after = self.metres.partition_point(|metre| metre.beat <= beat);
        self.metres.get(after.saturating_sub(1)).map_or(Metre::COMMON, |metre| metre.value)
    }

    /// The beats of the bar that holds `beat`, among those that [`Self::bar_lines`] gives and any before them.
    pub fn bar_around(&self, beat: f64) -> Range<f64> {
        let next = self.metres.partition_point(|metre| metre.beat <= beat).max(1);
        let origin = if next == 1 { 0.0 } else { self.metres[next - 1].beat };
        let length = self.metre_at(beat).bar_beats();
        let start = origin + ((beat - origin) / length).floor() * length;
        start..self.metres.get(next).map_or(start + length, |change| change.beat.min(start + length))
    }

    /// The metres, with one of its own for each bar that a change of metre cuts short.
    pub fn metres_of_whole_bars(&self) -> Vec<AtBeat<Metre>> {
        const STEPS_PER_BEAT: f64 = 8.0;
        let mut metres = Vec::new();
        for (index, &metre) in self.metres.iter().enumerate() {
            metres.push(metre);
            let Some(next) = self.metres.get(index + 1) else { break };
            let start = if index == 0 { 0.0 } else { metre.beat };
            let rest = ((next.beat - start) * STEPS_PER_BEAT).round() / STEPS_PER_BEAT % metre.value.bar_beats();
            metres
                .extend(Metre::of_length(rest, metre.value.unit).map(|value| AtBeat { beat: next.beat - rest, value }));
        }
        metres
    }

    /// The beats at which bars begin, from beat 0 on and without end. A change of metre begins a bar.
    pub fn bar_lines(&self) -> impl Iterator<Item = f64> {
        /// Hosts give the place of a bar line to within this many beats.
        const TOLERANCE_BEATS: f64 = 2e-3;
        std::iter::successors(Some(0.0), |&start| {
            let next = self.metres.partition_point(|metre| metre.beat <= start + TOLERANCE_BEATS).max(1);
            let metre = self.metres.get(next - 1).map_or(Metre::COMMON, |metre| metre.value);
            let end = start + metre.bar_beats();
            Some(self.metres.get(next).map_or(end, |change| change.beat.min(end)))
        })
    }
}

/// A stretch of one tempo, and where it begins.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Segment {
    beat: f64,
    time_s: f64,
    quarter_s: f64,
}

impl Segment {
    fn seconds(&self, beat: f64) -> f64 {
        self.time_s + (beat - self.beat) * self.quarter_s
    }
}

/// Converts between beats and seconds. Neither direction ever reverses the order of two times. With
/// no tempo change both are exact, so a file that has only seconds gets them back unchanged.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeline {
    /// They are in order, and there is at least one.
    segments: Vec<Segment>,
}

impl Timeline {
    /// The timeline of `map` whose second 0 is at `origin_beat`.
    pub fn new(map: &TempoMap, origin_beat: f64) -> Self {
        let mut last = Segment { beat: origin_beat, time_s: 0.0, quarter_s: map.quarter_s_at(origin_beat) };
        let mut segments = vec![last];
        for tempo in map.tempos.iter().filter(|tempo| tempo.beat > origin_beat) {
            if tempo.value != last.quarter_s {
                last = Segment { beat: tempo.beat, time_s: last.seconds(tempo.beat), quarter_s: tempo.value };
                segments.push(last);
            }
        }
        Self { segments }
    }

    /// The time of `beat`. It is negative before the origin.
    pub fn seconds(&self, beat: f64) -> f64 {
        let after = self.segments.partition_point(|segment| segment.beat <= beat);
        self.segments[after.saturating_sub(1)].seconds(beat)
    }

    /// The beat at `time_s`.
    pub fn beat(&self, time_s: f64) -> f64 {
        let after = self.segments.partition_point(|segment| segment.time_s <= time_s).max(1);
        let segment = &self.segments[after - 1];
        let beat = segment.beat + (time_s - segment.time_s) / segment.quarter_s;
        self.segments.get(after).map_or(beat, |next| beat.min(next.beat))
    }

    /// The changes of tempo, with the first at second 0.
    pub fn tempos(&self) -> Vec<Tempo> {
        self.segments.iter().map(|segment| Tempo { time_s: segment.time_s, quarter_s: segment.quarter_s }).collect()
    }
}

impl Default for Timeline {
    fn default() -> Self {
        Self::new(&TempoMap::default(), 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn map(tempos: &[(f64, f64)]) -> TempoMap {
        TempoMap { tempos: tempos.iter().map(|&(beat, value)| AtBeat { beat, value }).collect(), ..TempoMap::default() }
    }

    #[test]
    fn a_plain_map_gives_seconds_back_exactly() {
        let timeline = Timeline::default();
        let mut rng = fastrand::Rng::with_seed(1);
        for time_s in std::iter::repeat_with(|| 86_400.0 * rng.f64()).take(1000) {
            assert_eq!(timeline.seconds(timeline.beat(time_s)), time_s);
        }
    }

    #[test]
    fn the_first_tempo_holds_before_its_beat_and_each_other_from_its_own() {
        let timeline = Timeline::new(&map(&[(4.0, 1.0), (6.0, 0.25)]), -1.0);
        assert_eq!([-2.0, -1.0, 4.0, 6.0, 10.0].map(|beat| timeline.seconds(beat)), [-1.0, 0.0, 5.0, 7.0, 8.0]);
        assert_eq!([-1.0, 5.0, 7.5].map(|time_s| timeline.beat(time_s)), [-2.0, 4.0, 8.0]);
    }

    #[test]
    fn a_change_of_metre_begins_a_bar() {
        let metres = [(3.0, 3, 4), (7.0, 6, 8)];
        let metres = metres.map(|(beat, count, unit)| AtBeat { beat, value: Metre { count, unit } }).into();
        let lines: Vec<f64> = TempoMap { metres, ..TempoMap::default() }.bar_lines().take(5).collect();
        assert_eq!(lines, [0.0, 3.0, 6.0, 7.0, 10.0]);
    }
}
