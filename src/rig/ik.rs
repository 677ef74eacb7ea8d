//! Inverse kinematics of the hand as one tree with five tips, solved by [`Sdls`] within the joint limits.
//!
//! The wrist is part of the tree but stiff. It gives way only where the fingers cannot reach, since its path is
//! planned over time and should stay smooth.

use super::math::{Transform, Vec3};
use super::pose::{Pose, PosedDigit};
use super::sdls::{Jacobian, JointVector, Sdls, TipVector};
use super::skeleton::HandSkeleton;
use crate::piano::Finger;

/// How far the wrist slides and rotates for one unit of the solver's, which for a finger is a radian.
const SLIDE_MM: f32 = 0.3;
const ROTATION_RADIANS: f32 = 0.012;
/// The digits' angles follow the wrist's three translations and three rotations.
const FIRST_DIGIT: usize = 6;
/// Errors are clamped to this length, within which the Jacobian is a fair approximation.
const MAX_ERROR_MM: f32 = 25.0;
const TOLERANCE_MM: f32 = 0.15;

/// The goal of one fingertip.
#[derive(Clone, Copy, Debug)]
pub struct IkTarget {
    /// Where the pad should be, in hand space.
    pub point: Vec3,
    /// It is 1 if the point is fixed, as on a key, and 0 if it moves with the hand and so never pulls it.
    pub anchor: f32,
}

/// Solves one hand from step to step, with no allocation.
#[derive(Clone, Debug, Default)]
pub struct IkSolver {
    sdls: Sdls,
}

impl IkSolver {
    /// Moves `pose` towards the targets for at most `steps`. Returns the largest distance left
    /// before the last step: a target out of reach is a result, not an error.
    pub fn solve(&mut self, skeleton: &HandSkeleton, pose: &mut Pose, targets: &[IkTarget; 5], steps: usize) -> f32 {
        let to_hand = pose.hand().inverse();
        let in_hand = targets.map(|target| to_hand.transform_point(&target.point.into()));
        let mut max_error_mm = f32::INFINITY;
        for _ in 0..steps {
            let hand = pose.hand();
            let (mut jacobian, pads) = jacobian(skeleton, pose, &hand, targets.map(|target| target.anchor));
            let mut errors = TipVector::zeros();
            max_error_mm = 0.0;
            for (tip, target) in targets.iter().enumerate() {
                let error = (hand * in_hand[tip]).coords.lerp(&target.point, target.anchor) - pads[tip];
                errors.fixed_rows_mut::<3>(3 * tip).copy_from(&error.cap_magnitude(MAX_ERROR_MM));
                max_error_mm = max_error_mm.max(error.norm());
            }
            if max_error_mm < TOLERANCE_MM {
                break;
            }
            // A joint that is pressed against its limit is left out, so the others make up for it.
            let gradient = jacobian * errors.fixed_rows::<15>(0);
            each_angle(skeleton, pose, |joint, angle, [min, max], _| {
                if (*angle <= min && gradient[joint] < 0.0) || (*angle >= max && gradient[joint] > 0.0) {
                    jacobian.row_mut(joint).fill(0.0);
                }
            });
            apply(skeleton, pose, &self.sdls.step(&jacobian, &errors));
        }
        max_error_mm
    }
}

/// Visits each angle with its place in the solver's vectors, its limits and its size for one unit.
fn each_angle(skeleton: &HandSkeleton, pose: &mut Pose, mut visit: impl FnMut(usize, &mut f32, [f32; 2], f32)) {
    for (axis, limits) in skeleton.wrist_limits.into_iter().enumerate() {
        visit(3 + axis, &mut pose.wrist_angles[axis], limits, ROTATION_RADIANS);
    }
    for finger in Finger::ALL {
        for (axis, limits) in skeleton.digit(finger).limits.into_iter().enumerate() {
            visit(FIRST_DIGIT + 3 * finger.index() + axis, &mut pose.digits[finger.index()][axis], limits, 1.0);
        }
    }
}

fn apply(skeleton: &HandSkeleton, pose: &mut Pose, change: &JointVector) {
    pose.wrist += change.fixed_rows::<3>(0) * SLIDE_MM;
    each_angle(skeleton, pose, |joint, angle, [min, max], unit| {
        *angle = (*angle + change[joint] * unit).clamp(min, max)
    });
}

/// How each pad moves against its target for each degree of freedom, and where the pads are.
fn jacobian(skeleton: &HandSkeleton, pose: &Pose, hand: &Transform, anchors: [f32; 5]) -> (Jacobian, [Vec3; 5]) {
    let (sine, cosine) = pose.wrist_angles.x.sin_cos();
    let wrist_axes = [-Vec3::z(), Vec3::new(cosine, -sine, 0.0), hand.rotation * Vec3::y()];
    let mut jacobian = Jacobian::zeros();
    let pads = Finger::ALL.map(|finger| {
        let tip = finger.index();
        let digit = skeleton.digit(finger);
        let PosedDigit { bones, pad } = pose.digit(skeleton, hand, finger);
        let mut set =
            |joint: usize, motion: Vec3| jacobian.fixed_view_mut::<1, 3>(joint, 3 * tip).tr_copy_from(&motion);
        for (axis, rotation_axis) in wrist_axes.iter().enumerate() {
            set(axis, Vec3::ith(axis, SLIDE_MM * anchors[tip]));
            set(3 + axis, rotation_axis.cross(&(pad - pose.wrist)) * ROTATION_RADIANS * anchors[tip]);
        }
        let swing = |index: usize, axis: Vec3| axis.cross(&(pad - bones[index].translation.vector));
        let (sine, cosine) = pose.digits[tip][0].sin_cos();
        let spread_axis = hand.rotation * -Vec3::z() + bones[0].rotation * Vec3::y() * digit.twist_per_spread;
        let hinge = bones[0].rotation * -Vec3::x();
        set(FIRST_DIGIT + 3 * tip, swing(0, spread_axis));
        set(FIRST_DIGIT + 3 * tip + 1, swing(0, hand.rotation * Vec3::new(-cosine, sine, 0.0)));
        set(FIRST_DIGIT + 3 * tip + 2, swing(1, hinge) * digit.coupling[0] + swing(2, hinge) * digit.coupling[1]);
        pad
    });
    (jacobian, pads)
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use super::*;
    use crate::piano::Hand;
    use crate::rig::Skeleton;
    use crate::rig::sdls::DOFS;

    static HAND: LazyLock<HandSkeleton> = LazyLock::new(|| Skeleton::built_in().hands[Hand::Right]);

    fn random_pose(rng: &mut fastrand::Rng) -> Pose {
        let mut pose = Pose::relaxed(&HAND, 0.8 + 0.4 * rng.f32());
        each_angle(&HAND, &mut pose, |_, angle, [min, max], _| *angle = min + (max - min) * (0.1 + 0.8 * rng.f32()));
        pose
    }

    fn fixed(points: [Vec3; 5]) -> [IkTarget; 5] {
        points.map(|point| IkTarget { point, anchor: 1.0 })
    }

    fn largest_swing(a: &Pose, b: &Pose) -> f32 {
        let pairs = a.digits.as_flattened().iter().zip(b.digits.as_flattened());
        pairs.map(|(a, b)| (a - b).abs().to_degrees()).fold(0.0, f32::max)
    }

    #[test]
    fn the_jacobian_matches_finite_differences() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20 {
            let pose = random_pose(&mut rng);
            let (jacobian, _) = jacobian(&HAND, &pose, &pose.hand(), [1.0; 5]);
            for joint in 0..DOFS {
                let nudged = |by: f32| {
                    let mut pose = pose;
                    apply(&HAND, &mut pose, &JointVector::ith(joint, by));
                    pose.apply_to(&HAND).pads
                };
                for (tip, (more, less)) in nudged(0.01).iter().zip(nudged(-0.01)).enumerate() {
                    let found = jacobian.fixed_view::<1, 3>(joint, 3 * tip).transpose();
                    assert!((found - (more - less) / 0.02).norm() < 0.02, "joint {joint}, tip {tip}");
                }
            }
        }
    }

    #[test]
    fn reachable_targets_are_reached_from_rest() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..200 {
            let wanted = random_pose(&mut rng);
            let mut pose = Pose { digits: Pose::relaxed(&HAND, 1.0).digits, ..wanted };
            let left_mm = IkSolver::default().solve(&HAND, &mut pose, &fixed(wanted.apply_to(&HAND).pads), 40);
            assert!(left_mm < 0.5, "{left_mm}");
        }
    }

    #[test]
    fn targets_out_of_reach_leave_the_hand_calm_and_within_its_limits() {
        for away in [Vec3::y(), Vec3::z(), -Vec3::z(), Vec3::x(), -Vec3::x()] {
            let mut pose = Pose::relaxed(&HAND, 1.0);
            let mut solver = IkSolver::default();
            let targets = pose.apply_to(&HAND).pads.map(|pad| IkTarget { point: pad + 400.0 * away, anchor: 0.0 });
            solver.solve(&HAND, &mut pose, &targets, 200);
            let before = pose;
            solver.solve(&HAND, &mut pose, &targets, 1);
            assert!(largest_swing(&before, &pose) < 0.5, "{away:?}: {}", largest_swing(&before, &pose));
            assert_eq!(pose.wrist, Vec3::zeros());
            each_angle(&HAND, &mut pose, |_, angle, [min, max], _| assert!((min..=max).contains(angle)));
        }
    }

    #[test]
    fn straight_fingers_pulled_along_themselves_do_not_flail_and_can_bend_again() {
        let mut pose = Pose::relaxed(&HAND, 1.0);
        let relaxed = pose.apply_to(&HAND).pads;
        for finger in Finger::ALL {
            pose.digits[finger.index()][2] = HAND.digit(finger).limits[2][0].max(0.0);
        }
        let posed = pose.apply_to(&HAND);
        let beyond = Finger::ALL.map(|finger| posed.chain(finger)).map(|[base, _, _, pad]| base + (pad - base) * 1.1);
        let mut solver = IkSolver::default();
        for _ in 0..50 {
            let before = pose;
            solver.solve(&HAND, &mut pose, &fixed(beyond), 1);
            assert!(largest_swing(&before, &pose) < 10.0, "{}", largest_swing(&before, &pose));
        }
        assert!(solver.solve(&HAND, &mut pose, &fixed(relaxed), 60) < 0.5);
    }

    #[test]
    fn the_stretched_hand_has_the_span_that_its_skeleton_states() {
        assert!((1.0..1.025).contains(&(HAND.widest_mm() / HAND.span_mm)), "{}", HAND.widest_mm());
    }
}
