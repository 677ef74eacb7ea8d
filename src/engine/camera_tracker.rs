//! Which part of the keyboard to show. A camera that follows every move makes people seasick, so
//! the calm view widens at once when it must, and narrows only after a long while.

use super::frame::Focus;
use crate::motion::{Motion, Spring};
use crate::piano::{Hand, PerHand, size};
use crate::rig::{Vec2, Vec3};

/// Room that is kept outside the outer hand, and the extra that is taken when the view must widen.
const CALM_MARGIN_MM: f32 = 85.0;
const HEADROOM_MM: f32 = 40.0;
const CLOSE_MARGIN_MM: f32 = 100.0;
/// An edge that has not been needed for this long moves in, if that gains more than the headroom.
const NARROWING_TIMEOUT_S: f64 = 8.0;
/// How far outward each edge is before anything is played.
const HOME_MM: f32 = 290.0;
/// The wrist that goes to a key stays about this far inward of it.
const HALF_HAND_MM: f32 = 50.0;
/// The view stops a little beyond the last keys.
const END_MM: f32 = size::WIDTH_MM / 2.0 + 95.0;
/// The lags of the two views. Each widens quickly, so that no hand is lost, and narrows slowly.
const CALM_WIDENING_S: f32 = 0.3;
const CALM_NARROWING_S: f32 = 1.2;
const CLOSE_WIDENING_S: f32 = 0.2;
const CLOSE_NARROWING_S: f32 = 0.9;
/// The view follows a walking figure with this lag, which hides its steps.
const FIGURE_LAG_S: f32 = 0.6;

/// One side of the view, measured outward on that hand's side.
struct Edge {
    goal_mm: f32,
    /// The furthest that has been needed since `since_s`.
    needed_mm: f32,
    since_s: f64,
    calm: Spring,
    close: Spring,
}

/// Follows the hands with the two edges of a [`Focus`].
pub struct CameraTracker {
    edges: PerHand<Edge>,
    /// The figures' X and Z, and how far they have risen.
    figures: Option<[Spring; 3]>,
    /// The same as it really was at the last tick.
    place: Vec3,
}

impl Default for CameraTracker {
    fn default() -> Self {
        let calm = Spring::at(HOME_MM);
        let close = Spring::at(HOME_MM - 50.0);
        let edges = PerHand::from_fn(|_| Edge { goal_mm: HOME_MM, needed_mm: HOME_MM, since_s: f64::MIN, calm, close });
        Self { edges, figures: None, place: Vec3::zeros() }
    }
}

impl CameraTracker {
    pub fn step(&mut self, time_s: f64, motion: &Motion) {
        // The view stays as it is while both hands go to the lap.
        let hands = || motion.arms().filter(|arm| arm.is_at_keyboard());
        let is_empty = hands().next().is_none();
        // Nor does it narrow while a lesson waits, since the pupil may be aiming at a key.
        let is_playing = motion.strokes().any(|stroke| !stroke.is_expected());
        for side in Hand::BOTH {
            let wrists_mm = hands().map(|arm| arm.pose.wrist.x * arm.hand.outward() * side.outward());
            let hands_mm = wrists_mm.fold(-END_MM, f32::max);
            let keys_mm = motion.strokes().map(|stroke| stroke.key.spot(side).x_mm()).reduce(f32::max);
            let outer_mm = hands_mm.max(keys_mm.map_or(hands_mm, |keys_mm| keys_mm - HALF_HAND_MM));

            let edge = &mut self.edges[side];
            let needed_mm = outer_mm + CALM_MARGIN_MM;
            edge.needed_mm = edge.needed_mm.max(needed_mm);
            let is_roomy = edge.needed_mm + 2.5 * HEADROOM_MM < edge.goal_mm;
            let is_due = time_s - edge.since_s > NARROWING_TIMEOUT_S && is_playing;
            if needed_mm > edge.goal_mm || (is_due && is_roomy) {
                edge.goal_mm = (edge.needed_mm + HEADROOM_MM).min(END_MM);
            }
            if is_due {
                edge.needed_mm = needed_mm;
                edge.since_s = time_s;
            }
            let calm_mm = if is_playing { edge.goal_mm } else { edge.goal_mm.max(edge.calm.value) };
            edge.calm.follow(calm_mm, if edge.goal_mm > edge.calm.value { CALM_WIDENING_S } else { CALM_NARROWING_S });
            let close_mm = if is_empty && keys_mm.is_none() { edge.close.value } else { outer_mm + CLOSE_MARGIN_MM };
            edge.close.follow(close_mm, if close_mm > edge.close.value { CLOSE_WIDENING_S } else { CLOSE_NARROWING_S });
        }
    }

    /// Follows figures whose mean place on the floor is `place`, as X and Z and then how far they have risen.
    /// When they are put somewhere else at once, the view cuts with them.
    pub fn follow_figures(&mut self, place: Vec3) {
        /// Nobody walks this far, or rises by this much, in a tick.
        const CUT: Vec3 = Vec3::new(300.0, 300.0, 0.3);
        let moved = (place - std::mem::replace(&mut self.place, place)).abs();
        self.figures.take_if(|_| moved.component_div(&CUT).max() > 1.0);
        for (spring, &goal) in self.figures.get_or_insert(place.map(Spring::at).into()).iter_mut().zip(&place) {
            spring.follow(goal, FIGURE_LAG_S);
        }
    }

    pub fn focus(&self) -> Focus {
        let edges =
            |pick: fn(&Edge) -> f32| Hand::BOTH.map(|side| size::MIRROR_MM + side.outward() * pick(&self.edges[side]));
        let [x, z, risen] = self.figures.map_or([size::MIRROR_MM, 0.0, 0.0], |springs| springs.map(|it| it.value));
        Focus {
            calm_mm: edges(|edge| edge.calm.value),
            close_mm: edges(|edge| edge.close.value),
            figures: Vec2::new(x, z),
            risen,
        }
    }
}
