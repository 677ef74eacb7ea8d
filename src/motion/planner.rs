//! Plans the wrist's path afresh at every tick.
//!
//! The path minimises a sum of squared costs: for acceleration; for each playing finger's distance from
//! its relaxed position, and far more steeply for a key beyond its reach; and for the hand leaving its
//! usual height and angle or coming near the other. Passing the thumb, turning for a tenth and moving in
//! for black keys all follow from these. Each tick takes a few Gauss-Newton steps from the last plan.

use super::banded::{Banded, Unknowns};
use super::costs::{CostTerms, PlanInput};
use super::curve::TICK_S;
use super::path::{PAST, TICKS, WristPath};

/// The number of ticks that are planned beyond the last known landing.
const MIN_TICKS: usize = 20;
/// For x, y, z and yaw: the time over which a cost of weight 1 overcomes inertia, and the same for drag.
const INERTIA_S: Unknowns = Unknowns::new(0.075, 0.085, 0.06, 0.09);
const DRAG_S: Unknowns = Unknowns::new(0.08, 0.1, 0.08, 0.1);
/// A hand that dashes to a key is this much lighter, so that it can rise in time and stop there.
const DASHING_INERTIA: f64 = 0.7;

/// Moves `path` on by a tick, and improves it. The caller keeps `system`, so that a tick allocates nothing.
pub fn step(system: &mut Banded<TICKS>, path: &mut WristPath, input: &PlanInput) {
    /// A step that moves the coming ticks by less than this has converged.
    const TOLERANCE_MM: f64 = 2.0;
    const MAX_STEPS: usize = 5;
    /// In a run the arm has this share less inertia along the keys. With all of it, it falls behind and catches up by turns.
    const GLIDING_EASE: f64 = 0.3;
    /// The linearisation holds only for steps up to this size.
    const MAX_STEP_MM: Unknowns = Unknowns::new(400.0, 80.0, 30.0, 30.0);
    path.0.copy_within(1.., 0);
    let is_hurried = input.strokes.iter().any(|stroke| !stroke.is_foreseen() && stroke.land_s > input.time_s);
    if !is_hurried && (input.time_s / TICK_S).round() as i64 % 2 != 0 {
        return;
    }
    let last_s = input.strokes.iter().map(|stroke| stroke.land_s).fold(input.time_s, f64::max);
    let count = (((last_s - input.time_s) / TICK_S) as usize).saturating_add(MIN_TICKS).min(TICKS);
    let is_dashing = input.strokes.iter().any(|stroke| stroke.is_dash(input.time_s));
    let mut inertia_s = INERTIA_S * if is_dashing { DASHING_INERTIA } else { 1.0 };
    inertia_s.x *= 1.0 - GLIDING_EASE * f64::from(input.glide);
    for _ in 0..MAX_STEPS {
        begin_with_smoothness(system, path, count, inertia_s);
        for tick in 0..count {
            CostTerms::add(path, tick, input, &mut system.diagonal[tick], &mut system.values[tick]);
        }
        system.solve(count);
        // Cost terms that switch on and off can make whole steps swing between two answers.
        let overshoot = system.values[..count].iter().map(|change| change.component_div(&MAX_STEP_MM).amax());
        let share = 0.5 / overshoot.fold(1.0, f64::max);
        for (knot, change) in path.0[PAST..].iter_mut().zip(&system.values[..count]) {
            *knot += change * share;
        }
        if system.values[..MIN_TICKS].iter().all(|change| change.amax() < TOLERANCE_MM) {
            break;
        }
    }
    let last = path.0[PAST + count - 1];
    path.0[PAST + count..].fill(last);
}

/// Begins the system with the costs of acceleration and speed.
fn begin_with_smoothness(system: &mut Banded<TICKS>, path: &WristPath, count: usize, inertia_s: Unknowns) {
    let inertia = inertia_s.map(|s| (s / TICK_S).powi(4));
    let drag = DRAG_S.map(|s| (s / TICK_S).powi(2));
    let knots = &path.0;
    let planned = |tick: usize| f64::from(tick < count);
    let speed = |tick: usize| if tick < count { knots[tick + 2] - knots[tick + 1] } else { Unknowns::zeros() };
    let acceleration = |tick: usize| {
        if tick < count { knots[tick + 2] - 2.0 * knots[tick + 1] + knots[tick] } else { Unknowns::zeros() }
    };
    for tick in 0..count {
        let next = planned(tick + 1);
        let after = planned(tick + 2);
        let own = inertia * (1.0 + 4.0 * next + after) + drag * (1.0 + next);
        system.diagonal[tick] = [0, 1, 2, 3].map(|axis| Unknowns::ith(axis, own[axis]));
        system.near[tick] = -inertia * (2.0 + 2.0 * next) - drag;
        system.far[tick] = inertia;
        system.values[tick] = -inertia
            .component_mul(&(acceleration(tick) - 2.0 * acceleration(tick + 1) + acceleration(tick + 2)))
            - drag.component_mul(&(speed(tick) - speed(tick + 1)));
    }
}
