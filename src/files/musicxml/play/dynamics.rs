//! How loud each note is: written dynamics, hairpins and sforzandos.

use super::layout::{PlayedBar, opening_end};
use crate::files::musicxml::written::{Direction, DynamicMark, StaffId, TimedDirection};

/// The velocity before any dynamic.
const USUAL: f64 = 64.0;
/// A hairpin that leads to no dynamic changes the velocity by this much, which is about one step such as p to mp.
const STEP: f64 = 15.0;
const SFORZANDO: f64 = 28.0;
const FORTE_PIANO: f64 = 100.0;
/// A hairpin leads to a dynamic that comes within this many quarter notes of its end.
const LEADS_WITHIN: f64 = 2.0;
/// "Cresc." lasts until the next mark if that comes within this many quarter notes, and otherwise for a quarter of it.
const MAX_WORD_LENGTH: f64 = 32.0;
/// No more staves than this have a dynamic of their own at one place.
const MAX_STAVES: usize = 8;

/// From `start` on the velocity moves evenly, and from `end` on it stays. Both are quarter notes from the beginning.
#[derive(Clone, Copy)]
struct Ramp {
    start: f64,
    end: f64,
    from: f64,
    to: f64,
    staff: Option<StaffId>,
}

impl Ramp {
    fn level(at: f64, velocity: f64, staff: Option<StaffId>) -> Self {
        Self { start: at, end: at, from: velocity, to: velocity, staff }
    }

    fn velocity(&self, at: f64) -> f64 {
        if at >= self.end {
            self.to
        } else {
            self.from + (self.to - self.from) * (at - self.start) / (self.end - self.start)
        }
    }
}

/// The velocity at each place of a performance.
pub struct Dynamics {
    /// In order, from 0.
    ramps: Vec<Ramp>,
    sforzandos: Vec<f64>,
}

impl Dynamics {
    pub fn new(directions: &[TimedDirection], played: &[PlayedBar]) -> Self {
        let dynamic = |timed: &TimedDirection| match timed.direction {
            Direction::Dynamic(mark) => Some((timed.at, mark, timed.staff)),
            _ => None,
        };
        let (sforzandos, mut marks): (Vec<_>, Vec<_>) =
            directions.iter().filter_map(dynamic).partition(|mark| mark.1 == DynamicMark::Accent);
        // At one place a hairpin ends, a dynamic is reached, and then the next hairpin begins.
        let rank = |mark: DynamicMark| (mark != DynamicMark::HairpinEnds, matches!(mark, DynamicMark::Change { .. }));
        marks.sort_by(|a, b| a.0.total_cmp(&b.0).then(rank(a.1).cmp(&rank(b.1))));
        let level = |&(at, mark, _): &(f64, DynamicMark, StaffId)| match mark {
            DynamicMark::Level(velocity) => Some((at, f64::from(velocity))),
            _ => None,
        };
        let opening = marks.first().and_then(level).filter(|&(at, _)| at <= opening_end(played));
        let mut marked = opening.map_or(USUAL, |(_, velocity)| velocity);
        let mut ramps = vec![Ramp::level(0.0, marked, None)];
        for (index, &(at, mark, staff)) in marks.iter().enumerate() {
            match mark {
                DynamicMark::Level(velocity) => {
                    marked = velocity.into();
                    ramps.push(Ramp::level(at, marked, Some(staff)));
                }
                DynamicMark::Change { rises, is_hairpin } => {
                    let from = ramps[ramps.len() - 1].velocity(at);
                    let later = marks[index + 1..].iter().take(MAX_STAVES).filter(|later| later.0 > at);
                    let next = later.clone().map(|next| next.0).next();
                    let end = next.filter(|next| is_hairpin || next - at <= MAX_WORD_LENGTH);
                    let end = end.unwrap_or(at + MAX_WORD_LENGTH / 4.0);
                    let until_next_change = later.take_while(|later| !matches!(later.1, DynamicMark::Change { .. }));
                    let goal = until_next_change.filter_map(level).next();
                    let goal =
                        goal.filter(|&(at, goal)| at <= end + LEADS_WITHIN && goal != from && (goal > from) == rises);
                    let by_step =
                        (from + if rises { STEP } else { -STEP }).clamp(marked - 2.0 * STEP, marked + 2.0 * STEP);
                    let to = goal.map_or(by_step.max(from.min(STEP)), |(_, goal)| goal);
                    ramps.push(Ramp { start: at, end, from, to, staff: None });
                }
                DynamicMark::Accent | DynamicMark::HairpinEnds => {}
            }
        }
        Self { ramps, sforzandos: sforzandos.into_iter().map(|mark| mark.0).collect() }
    }

    /// Of dynamics that stand at one place on several staves, each staff has its own.
    pub fn velocity(&self, at: f64, staff: StaffId) -> u8 {
        let begun = &self.ramps[..self.ramps.partition_point(|ramp| ramp.start <= at)];
        let last = &begun[begun.len() - 1];
        let together =
            begun.iter().rev().take(MAX_STAVES).take_while(|ramp| ramp.start == last.start && last.staff.is_some());
        let ramp = together.into_iter().find(|ramp| ramp.staff == Some(staff)).unwrap_or(last);
        let is_accented = self.sforzandos.binary_search_by(|sforzando| sforzando.total_cmp(&at)).is_ok();
        let velocity = match ramp.velocity(at) {
            // Of "fp" the first chord is loud, and what follows is soft.
            velocity if is_accented && ramp.start == at && ramp.staff.is_some() => {
                (velocity + SFORZANDO).max(FORTE_PIANO)
            }
            velocity if is_accented => velocity + SFORZANDO,
            velocity => velocity,
        };
        velocity.round().clamp(1.0, 127.0) as u8
    }
}
