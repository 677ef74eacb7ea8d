//! Collision avoidance for fingers. Idle ones follow their neighbours, and all keep clear of each other and of
//! the other hand.

use super::geometry::{HandGeometry, WristPose};
use super::path::Level;
use super::tips::{HOVER_MM, Tip, floor_mm};
use crate::piano::Finger;
use crate::rig::{PosedHand, Vec2, Vec3, world};

/// The most that an idle finger hangs above the others.
const MAX_RAISE_MM: f32 = 9.0;
/// The clearance that a finger keeps from the other hand's, and the share of a shortfall that it corrects in a
/// tick.
const CLEARANCE_MM: f32 = 22.0;
const PUSH_SHARE: f32 = 0.4;

/// Where each tip rests for now, in the hand's frame, with a height to add. Tendons are shared, so a
/// finger spreads and dips a little with those beside it that are `engaged`, each from 0 to 1.
pub fn idle_positions(
    geometry: &HandGeometry,
    wrist_pose: &WristPose,
    tips: &[Tip; 5],
    engaged: [f32; 5],
    stretch: f32,
) -> [Vec3; 5] {
    /// How much of each digit's spread (the column) an idle one (the row) takes on.
    const COUPLING: [[f32; 5]; 5] = [
        [0.0, 0.6, 0.2, 0.0, 0.0],
        [0.12, 0.0, 0.8, 0.3, 0.05],
        [0.03, 0.5, 0.0, 0.6, 0.25],
        [0.0, 0.15, 0.6, 0.0, 0.55],
        [0.0, 0.05, 0.3, 0.9, 0.0],
    ];
    Finger::ALL.map(|finger| {
        let mut shift = Vec3::zeros();
        let mut weight = 0.0;
        for other in Finger::ALL {
            let tip = &tips[other.index()];
            let share = COUPLING[finger.index()][other.index()] * engaged[other.index()];
            let moved = tip.position() - geometry.digit(other).rest;
            // A thumb that passes under does not push the fingers along.
            let sideways_mm = if other == Finger::Thumb { moved.x.min(0.0) } else { moved.x };
            shift += Vec3::new(sideways_mm, 0.4 * moved.y + 0.25 * sideways_mm.abs(), -2.5 * tip.anchor) * share;
            weight += share;
        }
        let shift = shift / weight.max(1.0);
        // A finger that must stay high, under a low hand, lies further out instead of clawing.
        let digit = geometry.digit(finger);
        let drop_mm =
            wrist_pose.wrist.z + digit.base.z - floor_mm(wrist_pose.to_hand_space(digit.rest).y + 8.0) - HOVER_MM;
        // In a bare octave it lies a little longer. In a full chord it keeps the curve of its neighbours.
        let stretch = stretch * (1.0 - 0.8 * engaged[1..4].iter().copied().fold(0.0, f32::max));
        let length_mm = digit.resting_mm + 0.2 * stretch * (digit.max_reach_mm - digit.resting_mm);
        let flat_mm = (length_mm.powi(2) - drop_mm.powi(2)).max(0.0).sqrt();
        let reach = digit.rest - digit.base.xy();
        let longer = if finger == Finger::Thumb { 1.0 } else { (flat_mm / reach.norm()).max(1.0) };
        // And a short one hangs higher instead of going stiff.
        let hanging_mm = (digit.resting_mm.powi(2) - reach.norm_squared()).sqrt();
        let higher_mm =
            if finger == Finger::Thumb { 0.0 } else { (drop_mm - hanging_mm - 1.0).clamp(0.0, MAX_RAISE_MM) };
        geometry.within_fan(finger, digit.base.xy() + reach * longer + shift.xy(), 0.0).push(shift.z + higher_mm)
    })
}

/// Keeps the four fingers in their order, and the thumb behind or beside them.
pub fn keep_apart(geometry: &HandGeometry, tips: &mut [Tip; 5]) {
    let width_mm = geometry.skeleton.finger_width_mm * geometry.scale;
    for _ in 0..3 {
        for pair in Finger::ALL[1..].windows(2) {
            let [inner, outer] = [pair[0], pair[1]];
            // Compared where the shorter one ends, since the longer one passes by there.
            let depth_mm = tips[inner.index()].position().y.min(tips[outer.index()].position().y);
            let x_at = |finger: Finger| {
                let base = geometry.digit(finger).base;
                let tip = tips[finger.index()].position();
                base.x + (tip.x - base.x) * ((depth_mm - base.y) / (tip.y - base.y).max(10.0)).clamp(0.3, 1.0)
            };
            let overlap_mm = (width_mm - x_at(outer) + x_at(inner)).max(0.0);
            separate(tips, inner, outer, Vec2::x() * overlap_mm);
        }
        for &finger in &Finger::ALL[1..] {
            // The finger's last two bones hang between its tip and a point a little behind it.
            let thumb = tips[0].position();
            let tip = tips[finger.index()].position();
            let apart = Vec2::new(tip.x, thumb.y.clamp(tip.y - 6.0, tip.y)) - thumb;
            let apart = Vec2::new(apart.x, apart.y.max(2.0));
            separate(tips, Finger::Thumb, finger, apart.normalize() * (1.25 * width_mm - apart.norm()).max(0.0));
        }
    }
}

/// Moves `b` from `a` by `push`. Each gives way as far as it is free to.
fn separate(tips: &mut [Tip; 5], a: Finger, b: Finger, push: Vec2) {
    let [free_a, free_b] = [a, b].map(|finger| (1.0 - tips[finger.index()].anchor).powi(2));
    let push = push * 0.5 / (free_a + free_b).max(0.3);
    for axis in 0..2 {
        tips[a.index()].local[axis].value -= push[axis] * free_a;
        tips[b.index()].local[axis].value += push[axis] * free_b;
    }
}

/// Points along the other hand's fingers, in this hand's space.
pub struct Obstacles {
    points: [Vec3; 25],
    /// Whether this hand lies over that one or under it.
    pub level: Level,
}

impl Obstacles {
    /// Samples the other hand, which is `posed` in its own hand space. `level` is this hand's.
    pub fn of_other(posed: &PosedHand, level: Level) -> Self {
        let points = Finger::ALL.map(|finger| posed.chain(finger)).map(|[base, middle, last, pad]| {
            [base.lerp(&middle, 0.6), middle, middle.lerp(&last, 0.6), last.lerp(&pad, 0.3), pad]
                .map(world::to_other_hand)
        });
        Self { points: std::array::from_fn(|index| points[index / 5][index % 5]), level }
    }

    /// Steers the free tips away. The upper hand's fingers go over, the lower hand's aside.
    pub fn repel(&self, tips: &mut [Tip; 5], own: &PosedHand, wrist_pose: &WristPose, scale: f32) {
        let clearance_mm = CLEARANCE_MM * scale;
        for (finger, tip) in Finger::ALL.into_iter().zip(tips) {
            let [_, middle, last, pad] = own.chain(finger);
            let mut push = Vec3::zeros();
            for point in [middle.lerp(&last, 0.3), last, pad] {
                for apart in self.points.iter().map(|obstacle| point - obstacle) {
                    let square = apart.norm_squared();
                    if square < clearance_mm * clearance_mm {
                        let away = (apart + Vec3::new(2.0, 0.0, if self.level == Level::Upper { 6.0 } else { 0.0 }))
                            .try_normalize(1e-3)
                            .unwrap_or_else(Vec3::x);
                        push += away * (clearance_mm - square.sqrt());
                    }
                }
            }
            let push = push.cap_magnitude(0.5 * clearance_mm) * PUSH_SHARE * (1.0 - tip.anchor);
            let local = wrist_pose.to_local(wrist_pose.wrist.xy() + push.xy());
            for axis in 0..2 {
                tip.local[axis].value += local[axis];
            }
            tip.height.value += push.z;
        }
    }
}
