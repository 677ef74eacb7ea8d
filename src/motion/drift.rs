//! Where a hand waits when its next note is not known.
//!
//! In a waltz or a stride bass the hand goes back and forth between two registers. Even if the notes are new, it
//! can start towards where it went from here before. It goes only so far that staying is no dash either.

const REMEMBERED: usize = 16;
/// Two places count as the same if they are about this close.
const SAME_PLACE_MM: f32 = 55.0;
/// Each older move counts this much less.
const FADING: f32 = 0.9;
/// A move that came after the same move as now has a weight of 1. These are the weights of one that came after
/// another, and of staying.
const OTHER_APPROACH_WEIGHT: f32 = 0.25;
const STAYING_WEIGHT: f32 = 0.3;
/// A finger covers the first distance by itself, and the hand can take back the second in time.
const MIN_DRIFT_MM: f32 = 10.0;
const MAX_DRIFT_MM: f32 = 115.0;

/// The places of a hand's latest chords.
#[derive(Default)]
pub struct Drift {
    /// The wrist's x at each, latest first.
    places_mm: [Option<f32>; REMEMBERED],
    /// Where the wrist should go once the keys are up.
    pub goal_mm: Option<f32>,
}

impl Drift {
    /// Records a chord. Only after one that was not foreseen is there a goal.
    pub fn record(&mut self, x_mm: f32, was_foreseen: bool) {
        self.places_mm.rotate_right(1);
        self.places_mm[0] = Some(x_mm);
        let likeness =
            |a: Option<f32>, b: Option<f32>| a.zip(b).map_or(0.0, |(a, b)| (-((a - b) / SAME_PLACE_MM).powi(2)).exp());
        let mut sum_mm = 0.0;
        let mut total = STAYING_WEIGHT;
        let mut age = 1.0;
        for &[next, then, before] in self.places_mm.array_windows() {
            let weight =
                age * likeness(then, Some(x_mm)) * (OTHER_APPROACH_WEIGHT + likeness(before, self.places_mm[1]));
            sum_mm += weight * next.map_or(0.0, |next_mm| next_mm - x_mm);
            total += weight;
            age *= FADING;
        }
        let move_mm = sum_mm / total;
        let drift_mm = (move_mm.abs() - MIN_DRIFT_MM).clamp(0.0, MAX_DRIFT_MM);
        self.goal_mm = (!was_foreseen && drift_mm > 0.0).then_some(x_mm + drift_mm.copysign(move_mm));
    }
}
