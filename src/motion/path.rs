//! The wrist's path over the next half second, planned afresh at every tick.
//!
//! The path is the least-squares answer to three wishes: little acceleration; each playing finger
//! near its relaxed place, and firmly within its reach; and the hand at its usual height and angle,
//! clear of the other. Passing the thumb, turning for a tenth and moving in for black keys all
//! follow from these. Each tick takes a Gauss-Newton step or two from the last tick's plan.

use nalgebra::Vector4;

use super::banded::{Banded, Block, Unknowns};
use super::build::{Build, CLEAR_MM, Stance};
use super::curve::ease;
use super::strokes::Stroke;
use super::{TICK_S, forearm, tune};
use crate::piano::{Finger, Hand, size};
use crate::rig::{Vec2, Vec3};

/// The ticks that are planned, and the fewest that are planned when little is known.
const TICKS: usize = 64;
const FEWEST_TICKS: usize = 20;
/// The ticks before the plan, which give it its place and speed.
const PAST: usize = 2;
/// Yaw is planned as the arc that it sweeps at this radius, so that all four unknowns are lengths.
const LEVER_MM: f32 = 100.0;
const HOME_MM: f32 = 135.0;
/// Where a hand that may not play is put down, in front of the keyboard.
pub const LAP_MM: f32 = -330.0;

/// The wrist's x, y, z and yaw at each tick.
#[derive(Clone, Copy)]
pub struct Path([Unknowns; PAST + TICKS]);

/// What a plan needs to know.
pub struct Scene<'a> {
    pub time_s: f64,
    pub build: &'a Build,
    pub strokes: &'a [Stroke],
    pub other: &'a Path,
    /// Whether this hand goes over the other, if they meet.
    pub is_upper: Option<bool>,
    pub may_play: bool,
}

impl Path {
    pub fn at_home(build: &Build) -> Self {
        Self([Vector4::new(HOME_MM, usual_depth_mm(build), build.height_mm, 0.0).cast(); PAST + TICKS])
    }

    pub fn yaw(&self) -> f32 {
        self.0[PAST].w as f32 / LEVER_MM
    }

    /// The stance `ahead_s` from now, or at the plan's end.
    pub fn stance(&self, ahead_s: f64) -> Stance {
        let ticks = (PAST as f64 + ahead_s / TICK_S).clamp(0.0, (PAST + TICKS - 1) as f64 - 1e-9);
        stance(&self.0[ticks as usize].lerp(&self.0[ticks as usize + 1], ticks.fract()))
    }

    /// How far outward the knuckles are at a tick of the plan.
    fn knuckles_mm(&self, tick: usize) -> f32 {
        let knot = self.0[(PAST + tick).min(PAST + TICKS - 1)];
        (knot.x + knot.w) as f32
    }
}

fn stance(knot: &Unknowns) -> Stance {
    Stance::new(knot.xyz().cast(), knot.w as f32 / LEVER_MM)
}

/// Where the wrist is when the middle finger hangs just in front of the black keys.
fn usual_depth_mm(build: &Build) -> f32 {
    CLEAR_MM - 3.0 - build.digit(Finger::Middle).rest.y
}

/// From 0 for hands that are `gap_mm` apart and clear of each other, to 1 for one over the other.
fn overlap(gap_mm: f32) -> f32 {
    ease(tune!("OV0", 130.0), tune!("OV1", 60.0), gap_mm)
}

/// The hand that goes over: the one that reaches further into the other's side. It stays so until
/// they have parted.
pub fn upper_hand(upper: Option<Hand>, left: &Path, right: &Path) -> Option<Hand> {
    let gap_mm = |tick: &usize| left.knuckles_mm(*tick) + right.knuckles_mm(*tick);
    let closest = (0..TICKS).step_by(4).min_by(|a, b| gap_mm(a).total_cmp(&gap_mm(b)))?;
    let travel_mm = |path: &Path| path.knuckles_mm(0) - path.knuckles_mm(closest) - 0.2 * path.knuckles_mm(closest);
    let intruder = if travel_mm(left) > travel_mm(right) { Hand::Left } else { Hand::Right };
    (overlap(gap_mm(&closest)) > 0.0).then_some(upper.unwrap_or(intruder))
}

pub struct Planner {
    system: Banded<TICKS>,
}

impl Planner {
    pub fn new() -> Self {
        Self { system: Banded::new() }
    }

    /// Moves `path` on by a tick, and improves it.
    pub fn step(&mut self, path: &mut Path, scene: &Scene) {
        /// A step that moves the coming ticks by less than this has converged.
        const SETTLED_MM: f64 = 0.7;
        const MOST_STEPS: usize = 5;
        /// Beyond these, the slopes that a step rests on no longer hold.
        const LONGEST_STEP_MM: Unknowns = Unknowns::new(400.0, 80.0, 30.0, 30.0);
        path.0.copy_within(1.., 0);
        let last_s = scene.strokes.iter().map(|stroke| stroke.land_s).fold(scene.time_s, f64::max);
        let count = (((last_s - scene.time_s) / TICK_S) as usize).saturating_add(FEWEST_TICKS).min(TICKS);
        for _ in 0..MOST_STEPS {
            self.smoothness(path, count);
            for tick in 0..count {
                let mut wishes = Wishes { normal: &mut self.system.diagonal[tick], pull: &mut self.system.values[tick] };
                wishes.at_tick(path, tick, scene);
            }
            self.system.solve(count);
            // Wishes that switch on and off can make whole steps swing between two answers.
            let overshoot = self.system.values[..count].iter().map(|change| change.component_div(&LONGEST_STEP_MM).amax());
            let share = tune!("SHARE", 0.5) as f64 / overshoot.fold(1.0, f64::max);
            for (knot, change) in path.0[PAST..].iter_mut().zip(&self.system.values[..count]) {
                *knot += change * share;
            }
            if self.system.values[..FEWEST_TICKS].iter().all(|change| change.amax() < tune!("SETTLED", 2.0) as f64) {
                break;
            }
        }
        let last = path.0[PAST + count - 1];
        path.0[PAST + count..].fill(last);
    }

    /// Begins the system with the costs of acceleration and speed.
    fn smoothness(&mut self, path: &Path, count: usize) {
        let inertia_s = Vector4::new(tune!("IX", 0.085), tune!("IY", 0.085), tune!("IZ", 0.06), tune!("IW", 0.09)).cast::<f64>();
        let drag_s = Vector4::new(tune!("DX", 0.08), tune!("DY", 0.1), tune!("DZ", 0.08), tune!("DW", 0.1)).cast::<f64>();
        let (stiff, slow) = (inertia_s.map(|s| (s / TICK_S).powi(4)), drag_s.map(|s| (s / TICK_S).powi(2)));
        let knots = &path.0;
        let planned = |tick: usize| f64::from(tick < count);
        let speed = |tick: usize| if tick < count { knots[tick + 2] - knots[tick + 1] } else { Unknowns::zeros() };
        let bend = |tick: usize| if tick < count { knots[tick + 2] - 2.0 * knots[tick + 1] + knots[tick] } else { Unknowns::zeros() };
        for tick in 0..count {
            let (next, after) = (planned(tick + 1), planned(tick + 2));
            let own = stiff * (1.0 + 4.0 * next + after) + slow * (1.0 + next);
            self.system.diagonal[tick] = Block::from_diagonal(&own);
            self.system.near[tick] = -stiff * (2.0 + 2.0 * next) - slow;
            self.system.far[tick] = stiff;
            self.system.values[tick] = -stiff.component_mul(&(bend(tick) - 2.0 * bend(tick + 1) + bend(tick + 2)))
                - slow.component_mul(&(speed(tick) - speed(tick + 1)));
        }
    }
}

/// The normal equations of one tick.
struct Wishes<'a> {
    normal: &'a mut Block,
    pull: &'a mut Unknowns,
}

impl Wishes<'_> {
    /// Wishes `excess_mm` to be zero, given its slope in the four unknowns.
    #[inline]
    fn zero(&mut self, weight: f32, excess_mm: f32, slope: Vector4<f32>) {
        let (slope, weighted) = (slope.cast::<f64>(), (slope * weight).cast::<f64>());
        *self.normal += weighted * slope.transpose();
        *self.pull -= weighted * f64::from(excess_mm);
    }

    #[inline]
    fn at_most_zero(&mut self, weight: f32, excess_mm: f32, slope: Vector4<f32>) {
        // The limit sets in gradually: a sharp one makes the steps swing from side to side of it.
        let soft_mm = tune!("SOFTEN", 3.0);
        if excess_mm > -soft_mm {
            let onset = ((excess_mm + soft_mm) / (2.0 * soft_mm)).min(1.0);
            let force_mm = excess_mm.max(soft_mm * onset * onset);
            self.zero(weight * onset, force_mm / onset.max(1e-6), slope);
            // The limits are curved, and one that pulls hard also resists sliding along it.
            let curvature = weight * force_mm.min(10.0) / tune!("CURVE", 40.0);
            (2..4).for_each(|axis| self.axis(axis, curvature, 0.0));
            self.axis(1, curvature * slope.y.abs().min(tune!("CY", 1.0)), 0.0);
        }
    }

    /// Wishes one unknown to be `excess_mm` less.
    #[inline]
    fn axis(&mut self, axis: usize, weight: f32, excess_mm: f32) {
        self.normal[(axis, axis)] += f64::from(weight);
        self.pull[axis] -= f64::from(weight * excess_mm);
    }

    fn at_tick(&mut self, path: &Path, tick: usize, scene: &Scene) {
        let (knot, build) = (path.0[PAST + tick].cast::<f32>(), scene.build);
        let stance = stance(&path.0[PAST + tick]);
        let time_s = scene.time_s + tick as f64 * TICK_S;
        // Strokes fade in at the far end of the plan, or the hand would start with a jerk.
        let nearness = [0.0, tune!("FAR", 14.0)].map(|later| ease(TICKS as f32 - later, TICKS as f32 - later - tune!("FADEIN", 20.0), tick as f32).powi(3));
        let (mut busy, mut rise_mm) = (0.0_f32, 0.0_f32);
        let (before, after) = (tune!("BEFORE", 0.008) as f64, tune!("AFTER", 0.01) as f64);
        for stroke in scene.strokes {
            let inside_s = (time_s - stroke.land_s + before).min(stroke.leave_s + after - time_s);
            let contact = (inside_s / TICK_S + 1.0).min(1.0) as f32;
            if contact > 0.0 {
                self.stroke(&stance, build, stroke, nearness.map(|nearness| contact * nearness));
                busy = busy.max(contact);
                rise_mm = rise_mm.max(0.6 * stroke.patch.spot.top_mm());
            }
        }

        let gap_mm = path.knuckles_mm(tick) + scene.other.knuckles_mm(tick + 1);
        let (raise_mm, advance_mm) = match scene.is_upper {
            Some(true) => (tune!("UPZ", 30.0) + tune!("UPZI", 18.0) * (1.0 - busy), tune!("UPY", 25.0)),
            Some(false) => (-tune!("LOZ", 8.0), -tune!("LOY", 10.0)),
            None => (0.0, 0.0),
        };
        let met = overlap(gap_mm / build.scale) * build.scale;
        let room_mm = tune!("ROOM", 125.0) * build.scale;
        if gap_mm > -0.3 * room_mm {
            self.at_most_zero(tune!("ROOMW", 0.1), room_mm - gap_mm, Vector4::new(-1.0, 0.0, 0.0, -1.0));
        }

        // The arm arcs over a leap, and sinks into the keys that it holds.
        let speed_mm_s = (path.knuckles_mm(tick + 1) - path.knuckles_mm(tick)).abs() / TICK_S as f32;
        let arc_mm = tune!("ARC", 40.0) * ease(150.0, 1600.0, speed_mm_s) * (1.0 - busy);
        let height_mm = build.height_mm + rise_mm + 3.0 * (1.0 - busy) + arc_mm.max(met * raise_mm) + (met * raise_mm).min(0.0);
        self.axis(2, tune!("WZ", 2.0) * (1.0 + 2.0 * met), knot.z - height_mm);
        self.at_most_zero(50.0, 0.6 * build.height_mm - knot.z, -Vector4::z());
        let depth_mm = if scene.may_play { usual_depth_mm(build) + met * advance_mm } else { LAP_MM };
        self.axis(1, tune!("WY", 0.08) + tune!("WYM", 0.3) * met, knot.y - depth_mm);
        self.at_most_zero(50.0, knot.y + build.digit(Finger::Middle).base.y + tune!("FALL", 55.0) * build.scale - size::LENGTH_MM, Vector4::y());
        let yaw_mm = knot.w - forearm::easy_yaw(knot.x) * LEVER_MM;
        self.axis(3, tune!("WW", 3.0), yaw_mm);
        self.at_most_zero(30.0, yaw_mm.abs() - tune!("MAXYAW", 0.45) * LEVER_MM, Vector4::w() * yaw_mm.signum());
    }

    fn stroke(&mut self, stance: &Stance, build: &Build, stroke: &Stroke, [contact, firmness]: [f32; 2]) {
        let (finger, patch) = (stroke.cue.finger, &stroke.patch);
        let digit = build.digit(finger);
        // The slope of how far a point of the hand, `arm` from the wrist, lies along `direction`.
        let along = |direction: Vec3, arm: Vec2| direction.push(direction.xy().perp(&arm) / LEVER_MM);

        let arm = stance.turned(digit.rest);
        let rest = stance.wrist.xy() + arm;
        let ease_weight = contact * if finger == Finger::Thumb { tune!("WTH", 0.4) } else { tune!("WF", 1.0) };
        self.zero(ease_weight, rest.x - patch.lane(rest.y).0, along(Vec3::x(), arm));
        self.at_most_zero(contact * tune!("WNEAR", 1.0), patch.nearest_mm + 3.0 - rest.y, along(-Vec3::y(), arm));
        if !patch.spot.is_black() {
            self.at_most_zero(contact * if finger == Finger::Thumb { tune!("TDEEP", 3.0) } else { tune!("WDEEP", 0.15) }, rest.y - CLEAR_MM - 5.0, along(Vec3::y(), arm));
        }

        if firmness == 0.0 {
            return;
        }
        let firm = firmness * if stroke.is_foreseen() { tune!("FIRM", 150.0) } else { tune!("LFIRM", 900.0) };
        let arm = stance.turned(digit.base.xy());
        let base = stance.wrist + arm.push(digit.base.z);
        // The key's nearest point must be within the digit's length.
        let depth_mm = base.y.max(patch.nearest_mm);
        let (middle, leeway) = patch.lane(depth_mm);
        let reach = Vec3::new(base.x.clamp(middle - leeway, middle + leeway), depth_mm, patch.bottom_mm(depth_mm)) - base;
        // A key that is far to the side is no reason to dive at it: the fan brings the hand there.
        let aside_mm = if finger == Finger::Thumb { 0.9 } else { 0.55 } * digit.longest_mm;
        let length_mm = Vec3::new(reach.x.abs().min(aside_mm), reach.y, reach.z).norm().max(1.0);
        self.at_most_zero(firm, length_mm - digit.longest_mm, along(-reach / reach.norm().max(1.0), arm));
        // And the key must pass between the two corners of the digit's fan.
        let radius_mm = (digit.longest_mm.powi(2) - reach.z.powi(2)).max((0.45 * digit.longest_mm).powi(2)).sqrt();
        for (side, sign) in digit.sides.into_iter().zip([1.0, -1.0]) {
            let edge = stance.turned(Vec2::new(side.y, -side.x)) * sign;
            let corner = base.xy() + edge * radius_mm * tune!("FANR", 0.92);
            let (middle, leeway) = patch.lane(corner.y);
            let excess_mm = sign * (corner.x - middle) - leeway;
            let lowering = sign * edge.x * reach.z / radius_mm * ease(25.0, 5.0, excess_mm);
            self.at_most_zero(firm, excess_mm, along(Vec3::new(sign, 0.0, lowering), corner - stance.wrist.xy()));
        }
    }
}
