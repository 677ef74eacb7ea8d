//! The cost terms of the wrist's path at one tick.
//!
//! Each term is a weight times a squared residual in millimetres. It is linearised about the current plan and
//! added to that tick's normal equations.

use nalgebra::Vector4;

use super::banded::{Block, Unknowns};
use super::contact::{Band, CLEAR_DEPTH_MM, EDGE_MM};
use super::curve::{TICK_S, ease};
use super::forearm;
use super::geometry::{HandGeometry, PASSING_LENGTH, WristPose};
use super::path::{LAP_MM, LEVER_MM, Level, OtherPath, TICKS, WristPath, overlap, usual_depth_mm};
use super::rest::Resting;
use super::strokes::Stroke;
use crate::piano::{Finger, size};
use crate::rig::{Vec2, Vec3};

/// The weight of having a finger over its key, for a prepared stroke and for a hurried one.
const COMFORT_WEIGHT: f32 = 1.0;
const HURRIED_COMFORT_WEIGHT: f32 = 5.0;
/// The weight of having a key within reach, likewise.
const REACH_WEIGHT: f32 = 400.0;
const HURRIED_REACH_WEIGHT: f32 = 900.0;
/// The weight of playing a white key in front of the black ones. The thumb lies sideways and does not fit
/// between them, and nor does a sliding finger, so their weight is greater.
const SHALLOW_WEIGHT: f32 = 0.4;
const THUMB_SHALLOW_WEIGHT: f32 = 10.0;
/// The weight of having the idle thumb over the keys, from which a hand that turns inward would draw it back.
const THUMB_OVER_KEYS_WEIGHT: f32 = 2.0;
/// A glissando is played no deeper than this.
const SLIDING_DEPTH_MM: f32 = 24.0;
/// The weights of the hand's usual height, depth and yaw. Depth is cheap, so that black keys draw the hand in.
const HEIGHT_WEIGHT: f32 = 2.0;
const DEPTH_WEIGHT: f32 = 0.08;
const YAW_WEIGHT: f32 = 3.0;
/// The hand keeps this share of its height however far it reaches. Any lower, its idle fingers would have to point up.
const MIN_HEIGHT_SHARE: f32 = 0.78;
const ARCH_WEIGHT: f32 = 200.0;
/// A spread hand is this much firmer: it goes from key to key as a whole, and its fingers do not walk.
const STRETCHED_FIRMNESS: f32 = 14.0;
/// A hand goes to the lap, and comes from it, in about a second.
const LAP_WEIGHT: f32 = 0.3;
/// The weight of drifting towards where the next note is likely to be.
const DRIFT_WEIGHT: f32 = 0.6;
/// How far an idle hand draws back from the keys.
const RELAXED_BACK_MM: f32 = 14.0;
/// How far a hand rises on its way to the lap and back.
const LEAVING_RISE_MM: f32 = 22.0;
/// A spread hand turns outward by this many radians, which brings the short thumb to the keys, and lies this much lower.
const STRETCHED_YAW: f32 = 0.2;
const STRETCHED_DROP_MM: f32 = 2.0;
/// Its little finger reaches sideways, and so less far forward. The hand makes up for that, or it would stand on the key's edge.
const STRETCHED_INSET_MM: f32 = 36.0;
const STRETCHED_INSET_WEIGHT: f32 = 6.0;
/// Its digits lie this much further outward, so that the thumb and the little finger share the stretch.
const STRETCHED_SPREAD_MM: [f32; 5] = [-24.0, -1.0, -1.0, 6.0, 26.0];
/// In a run the hand keeps one angle, turned inward so that the thumb can pass. The arm carries it along.
const GLIDING_YAW: f32 = -0.05;
const GLIDING_YAW_WEIGHT: f32 = 10.0;
/// By this share its middle follows the keys evenly, rather than waiting for each finger to come over its own.
const GLIDING_SHARE: f32 = 0.55;
/// How far the hand may yaw from its most comfortable angle, in radians, and the weight of that limit.
const MAX_YAW: f32 = 0.45;
const MAX_YAW_WEIGHT: f32 = 30.0;
/// The weight of keeping the hand off the fallboard.
const FALLBOARD_WEIGHT: f32 = 50.0;
/// The clearance between the two hands' knuckles. Its weight is low, so it moves only an idle hand.
const CLEARANCE_MM: f32 = 125.0;
const CLEARANCE_WEIGHT: f32 = 0.1;
/// How far the upper and the lower of two hands move up and into the keys. An idle upper hand goes higher.
const UPPER_RAISE_MM: f32 = 30.0;
const UPPER_IDLE_RAISE_MM: f32 = 22.0;
const UPPER_ADVANCE_MM: f32 = 25.0;
const LOWER_RAISE_MM: f32 = -8.0;
const LOWER_ADVANCE_MM: f32 = -10.0;
/// How high the wrist arcs over the fastest leap.
const ARC_MM: f32 = 40.0;
/// The least room for the fingers between the knuckles and the fallboard.
const FALLBOARD_MM: f32 = 55.0;
/// A key must be in reach from this long before the landing to this long after the leaving.
const LANDING_MARGIN_S: f64 = 0.008;
const LEAVING_MARGIN_S: f64 = 0.002;
/// A stroke's comfort fades in over this many ticks, and its reach this many later, by when comfort
/// has brought the hand near.
const FADE_TICKS: f32 = 20.0;
const REACH_LATER_TICKS: f32 = 14.0;
/// The share of its full reach that a digit is asked for at the sides of its fan.
const FAN_SHARE: f32 = 0.92;
/// About the radius of a limit of reach.
const CURVATURE_MM: f32 = 40.0;

/// What a plan needs to know.
pub struct PlanInput<'a> {
    pub time_s: f64,
    pub geometry: &'a HandGeometry,
    pub strokes: &'a [Stroke],
    pub other: &'a OtherPath,
    /// How far outward the player sits.
    pub seat_mm: f32,
    /// Whether this hand goes over or under the other, if they meet.
    pub level: Option<Level>,
    pub resting: &'a Resting,
    /// Where the wrist should be while it has no stroke.
    pub idle_x_mm: Option<f32>,
    /// From 0 to 1, how far the hand is spread, as for an octave.
    pub stretch: f32,
    /// From 0 to 1, how far it is in a run, through which the arm glides.
    pub glide: f32,
}

/// The normal equations of one tick, to which terms are added.
#[derive(Default)]
pub struct CostTerms {
    /// By columns.
    normal: [Vector4<f32>; 4],
    right_side: Vector4<f32>,
}

impl CostTerms {
    /// Adds every term of `tick` but those of smoothness to that tick's equations.
    pub fn add(path: &WristPath, tick: usize, input: &PlanInput, normal: &mut Block, right_side: &mut Unknowns) {
        let mut terms = Self::default();
        terms.add_all(path, tick, input);
        normal.iter_mut().zip(terms.normal).for_each(|(column, own)| *column += own.cast());
        *right_side += terms.right_side.cast();
    }

    /// Adds a term that drives `excess_mm` to zero, given its gradient in the four unknowns.
    #[inline(always)]
    fn add_equality(&mut self, weight: f32, excess_mm: f32, gradient: Vector4<f32>) {
        let weighted = gradient * weight;
        for axis in 0..4 {
            self.normal[axis] += weighted * gradient[axis];
        }
        self.right_side -= weighted * excess_mm;
    }

    /// Adds a one-sided term, which costs only as `excess_mm` becomes positive.
    #[inline(always)]
    fn add_limit(&mut self, weight: f32, excess_mm: f32, gradient: Vector4<f32>) {
        // The limit sets in gradually: a sharp one makes the steps swing from side to side of it.
        const SOFT_MM: f32 = 3.0;
        if excess_mm > -SOFT_MM {
            let onset = ((excess_mm + SOFT_MM) / (2.0 * SOFT_MM)).min(1.0);
            let force_mm = excess_mm.max(SOFT_MM * onset * onset);
            self.add_equality(weight * onset, force_mm / onset.max(1e-6), gradient);
            // The limits are curved, and one that pulls hard also resists sliding along it.
            let curvature = weight * force_mm.min(10.0) / CURVATURE_MM;
            for axis in 2..4 {
                self.add_axis(axis, curvature, 0.0);
            }
            self.add_axis(1, curvature * gradient.y.abs(), 0.0);
        }
    }

    /// Adds a term that lowers one unknown by `excess_mm`.
    #[inline(always)]
    fn add_axis(&mut self, axis: usize, weight: f32, excess_mm: f32) {
        self.normal[axis] += Vector4::ith(axis, weight);
        self.right_side -= Vector4::ith(axis, weight * excess_mm);
    }

    #[inline(always)]
    fn add_all(&mut self, path: &WristPath, tick: usize, input: &PlanInput) {
        let knot = path.knot(tick).cast::<f32>();
        let geometry = input.geometry;
        let wrist_pose = WristPose::new(knot.xyz(), knot.w / LEVER_MM);
        let time_s = input.time_s + tick as f64 * TICK_S;
        // Strokes fade in at the far end of the plan, or the hand would start with a jerk.
        let nearness = [0.0, REACH_LATER_TICKS]
            .map(|later| ease(TICKS as f32 - later, TICKS as f32 - later - FADE_TICKS, tick as f32).powi(3));
        let mut busy = 0.0_f32;
        let mut rise_mm = 0.0_f32;

        for stroke in input.strokes {
            let inside_s = (time_s - stroke.land_s + LANDING_MARGIN_S).min(stroke.leave_s + LEAVING_MARGIN_S - time_s);
            let contact = (inside_s / TICK_S + 1.0).min(1.0) as f32;
            if contact > 0.0 {
                self.add_stroke(&wrist_pose, input, stroke, nearness.map(|nearness| contact * nearness));
                busy = busy.max(contact);
                rise_mm = rise_mm.max(0.6 * stroke.area.spot.top_mm() + if stroke.slides { 6.0 } else { 0.0 });
            }
        }

        let gap_mm = path.gap_mm(input.other, [tick, tick + 1]);
        let (raise_mm, advance_mm) = match input.level {
            Some(Level::Upper) => (UPPER_RAISE_MM + UPPER_IDLE_RAISE_MM * (1.0 - busy), UPPER_ADVANCE_MM),
            Some(Level::Lower) => (LOWER_RAISE_MM, LOWER_ADVANCE_MM),
            None => (0.0, 0.0),
        };
        let overlap_share = overlap(gap_mm / geometry.scale) * geometry.scale;
        let clearance_mm = CLEARANCE_MM * geometry.scale;
        if gap_mm > -0.3 * clearance_mm && !input.resting.is_leaving() && input.other.path.in_lap() == 0.0 {
            let inward = Vector4::new(-1.0, 0.0, 0.0, -1.0) * input.other.way;
            self.add_limit(CLEARANCE_WEIGHT, clearance_mm - gap_mm, inward);
        }

        // The arm arcs over a leap, and sinks into the keys that it holds.
        let speed_mm_s = (path.knuckles_mm(tick + 1) - path.knuckles_mm(tick)).abs() / TICK_S as f32;
        let arc_mm = ARC_MM * ease(150.0, 1600.0, speed_mm_s) * (1.0 - busy);
        let withdrawn = input.resting.withdrawn.value;
        let height_mm = geometry.height_mm + rise_mm - STRETCHED_DROP_MM * input.stretch
            + LEAVING_RISE_MM * ease(0.0, 0.15, withdrawn) * ease(0.9, 0.4, withdrawn)
            + 3.0 * (1.0 - busy)
            + arc_mm.max(overlap_share * raise_mm)
            + (overlap_share * raise_mm).min(0.0);
        self.add_axis(2, HEIGHT_WEIGHT * (1.0 + overlap_share * (2.0 + 25.0 * (1.0 - busy))), knot.z - height_mm);
        self.add_limit(ARCH_WEIGHT, MIN_HEIGHT_SHARE * geometry.height_mm - knot.z, -Vector4::z());
        let away = ease(0.0, 0.1, withdrawn).max(path.in_lap());
        let depth_mm =
            usual_depth_mm(geometry) + overlap_share * advance_mm - RELAXED_BACK_MM * input.resting.relaxed.value;
        let depth_weight = DEPTH_WEIGHT * (1.0 + 4.0 * overlap_share) + LAP_WEIGHT * away;
        // A hand that is across the body goes back to its own side before it comes nearer.
        let across = ease(40.0, -60.0, knot.x - input.seat_mm);
        self.add_axis(1, depth_weight, knot.y - (depth_mm + (LAP_MM.y - depth_mm) * withdrawn * (1.0 - across)));
        if input.resting.is_leaving() {
            let homing = ease(0.2, 1.0, withdrawn).powi(2).max(across * ease(0.0, 0.6, withdrawn).powi(2));
            self.add_axis(0, LAP_WEIGHT * homing, knot.x - input.seat_mm - LAP_MM.x);
        } else if let Some(x_mm) = input.idle_x_mm {
            self.add_axis(0, DRIFT_WEIGHT * (1.0 - busy) * (1.0 - 0.95 * away), knot.x - x_mm);
        }
        let thumb = wrist_pose.rotate(geometry.digit(Finger::Thumb).rest);
        let thumb_weight = THUMB_OVER_KEYS_WEIGHT * (1.0 - away) * (1.0 - input.resting.relaxed.value).max(0.0);
        self.add_limit(thumb_weight, EDGE_MM - knot.y - thumb.y, -Vector4::y());
        let fingers_mm = knot.y + geometry.knuckle_mm() + FALLBOARD_MM * geometry.scale;
        self.add_limit(FALLBOARD_WEIGHT, fingers_mm - size::LENGTH_MM, Vector4::y());
        let yaw = forearm::comfortable_yaw(&geometry.skeleton, knot.x - input.seat_mm)
            + STRETCHED_YAW * input.stretch
            + GLIDING_YAW * input.glide;
        let yaw_mm = knot.w - yaw * LEVER_MM;
        self.add_axis(3, YAW_WEIGHT + GLIDING_YAW_WEIGHT * input.glide, yaw_mm);
        self.add_limit(MAX_YAW_WEIGHT, yaw_mm.abs() - MAX_YAW * LEVER_MM, Vector4::w() * yaw_mm.signum());
    }

    /// Adds the terms of one stroke. `contact` scales those of comfort and `firmness` those of reach, from 0 to
    /// 1.
    fn add_stroke(
        &mut self,
        wrist_pose: &WristPose,
        input: &PlanInput,
        stroke: &Stroke,
        [contact, firmness]: [f32; 2],
    ) {
        let geometry = input.geometry;
        let finger = stroke.mark.finger;
        let area = &stroke.area;
        let digit = geometry.digit(finger);
        // The slope of how far a point of the hand, `arm` from the wrist, lies along `direction`.
        let along = |direction: Vec3, arm: Vec2| direction.push(direction.xy().perp(&arm) / LEVER_MM);

        let arm = wrist_pose.rotate(digit.rest);
        let rest = wrist_pose.wrist.xy() + arm;
        // A hand that has dashed to a key would fly on past it, if nothing but reach held it back.
        let comfort_weight = contact * if stroke.is_foreseen() { COMFORT_WEIGHT } else { HURRIED_COMFORT_WEIGHT };
        let comfort_weight = comfort_weight * if finger == Finger::Thumb { 0.4 } else { 1.0 };
        let comfort_weight = comfort_weight * (1.0 + STRETCHED_FIRMNESS * input.stretch);
        let centre_mm = geometry.digit(Finger::Index).rest.x.midpoint(geometry.digit(Finger::Middle).rest.x);
        let gliding_mm = GLIDING_SHARE * input.glide * (centre_mm - digit.rest.x);
        let spread_mm = STRETCHED_SPREAD_MM[finger.index()] * geometry.scale * input.stretch;
        self.add_equality(
            comfort_weight,
            rest.x + gliding_mm + spread_mm - area.band(rest.y).middle,
            along(Vec3::x(), arm),
        );
        let stretch = if finger == Finger::Little && !area.spot.is_black() { input.stretch } else { 0.0 };
        let (weight, inset_mm) =
            (COMFORT_WEIGHT + STRETCHED_INSET_WEIGHT * stretch, 3.0 + STRETCHED_INSET_MM * stretch);
        self.add_limit(contact * weight, area.min_depth_mm + inset_mm - rest.y, along(-Vec3::y(), arm));
        if !area.spot.is_black() {
            let weight = if finger == Finger::Thumb || stroke.slides { THUMB_SHALLOW_WEIGHT } else { SHALLOW_WEIGHT };
            // A long finger must lie deeper, or it would draw the thumb off the keys.
            let beside_thumb_mm = digit.rest.y - geometry.digit(Finger::Thumb).rest.y + EDGE_MM + 5.0;
            let max_depth_mm = if stroke.slides { SLIDING_DEPTH_MM } else { beside_thumb_mm.max(CLEAR_DEPTH_MM + 5.0) };
            self.add_limit(contact * weight, rest.y - max_depth_mm, along(Vec3::y(), arm));
        }

        if firmness == 0.0 {
            return;
        }
        let reach_weight = firmness * if stroke.is_foreseen() { REACH_WEIGHT } else { HURRIED_REACH_WEIGHT };
        let arm = wrist_pose.rotate(digit.base.xy());
        let base = wrist_pose.wrist + arm.push(digit.base.z);
        // The key's nearest point must be within the digit's length.
        let depth_mm = base.y.max(area.min_depth_mm);
        let Band { middle, leeway } = area.band(depth_mm);
        let reach =
            Vec3::new(base.x.clamp(middle - leeway, middle + leeway), depth_mm, area.bottom_mm(depth_mm)) - base;
        // A key that is far to the side is no reason to dive at it: the fan brings the hand there.
        let aside_mm = if finger == Finger::Thumb { 0.9 } else { 0.55 } * digit.max_reach_mm;
        let length_mm = Vec3::new(reach.x.abs().min(aside_mm), reach.y, reach.z).norm().max(1.0);
        self.add_limit(reach_weight, length_mm - digit.max_reach_mm, along(-reach / reach.norm().max(1.0), arm));
        // And the key must pass between the two corners of the digit's fan.
        let radius_mm = (digit.max_reach_mm.powi(2) - reach.z.powi(2)).max((0.45 * digit.max_reach_mm).powi(2)).sqrt();
        for (side, sign) in digit.sides.into_iter().zip([1.0, -1.0]) {
            let edge = wrist_pose.rotate(Vec2::new(side.y, -side.x)) * sign;
            let share = if finger == Finger::Thumb && sign < 0.0 { PASSING_LENGTH } else { FAN_SHARE };
            let corner = base.xy() + edge * radius_mm * share;
            let Band { middle, leeway } = area.band(corner.y);
            let excess_mm = sign * (corner.x - middle) - leeway;
            let lowering = sign * edge.x * reach.z / radius_mm * ease(25.0, 5.0, excess_mm);
            self.add_limit(
                reach_weight,
                excess_mm,
                along(Vec3::new(sign, 0.0, lowering), corner - wrist_pose.wrist.xy()),
            );
        }
    }
}
