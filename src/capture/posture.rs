//! The trunk, the arms and the legs, from the landmarks of a pose.
//!
//! The model invents the hips and the legs that a piano hides. So a seated player's trunk is read from the shoulders
//! alone, and a player stands only while both thighs are in view and upright.

use super::face::facing;
use super::landmarks::{NOSE, Part, PoseLandmarks};
use super::signal::{Range, Scale, Smoother};
use crate::body::{FreeArm, Standing, Stride};
use crate::piano::{Hand, PerHand};
use crate::rig::{Angles, BodyPart, Joint, Rotation, Vec2, Vec3, from_axes};

/// A webcam's focal length, in widths of its picture.
const FOCAL_LENGTH: f32 = 0.8;
/// From the bench to the shoulders.
const TRUNK_M: f32 = 0.5;
/// The height of the shoulders against the ears, in metres.
const SHRUG: Scale =
    Scale { noise: 0.015, least_width: 0.05, drift_s: [10.0, 20.0], rests: Scale::ANY_REST, is_quick: false };
const SHRUG_DEGREES: f32 = 18.0;
/// Unless the user has set it, the seat is wherever the player has been for about this long.
const SETTLING_S: f32 = 20.0;
/// Nobody leans further than this, so a player who has gone further has moved their seat, and it follows in this time.
const MAX_LEAN_M: f32 = 0.25;
const MOVING_S: f32 = 0.3;
/// The model's own measures of a body waver, which would pass for leaning. These are an adult's: the shoulders' width, and
/// the way from there to the hips.
const SHOULDERS_M: f32 = 0.34;
const SHOULDERS_TO_HIPS_M: f32 = 0.48;
/// Thighs must be upright for this long before the player stands, and not so for this long before they sit.
const RISING_S: f32 = 0.3;
const SITTING_S: f32 = 1.0;

/// What one pose says. Directions are those of a figure that faces the way the player's hips do.
#[derive(Clone, Copy, Debug)]
pub struct Posture {
    pub trunk: Angles,
    /// How far each collarbone is raised.
    pub shrugs_degrees: PerHand<f32>,
    pub arms: PerHand<Option<FreeArm>>,
    pub standing: Option<Standing>,
    /// Against the camera. It is coarser than what a face gives.
    pub head: Rotation,
}

pub struct PostureReader {
    /// Where the shoulders are and where they rest, in metres from the camera along a figure's axes.
    place: Smoother<3>,
    seat: Option<Vec3>,
    /// For how long the seat has been where it is, up to [`SETTLING_S`].
    settled_s: f32,
    is_pinned: bool,
    /// How far the shoulders are turned and tilted, and the same at rest.
    turn: Smoother<2>,
    neutral: Vec2,
    latest: Option<(Vec3, Vec2)>,
    shrug: Range,
    /// How far a standing player seems to lean on average, in radians, and over how long. That is the camera's tilt.
    tilt: (f32, f32),
    is_standing: bool,
    /// For how long the thighs have said otherwise.
    doubt_s: f32,
}

impl Default for PostureReader {
    fn default() -> Self {
        Self {
            place: Smoother::new(0.6, 0.06),
            seat: None,
            settled_s: SETTLING_S,
            is_pinned: false,
            turn: Smoother::new(0.6, 8.0),
            neutral: Vec2::zeros(),
            latest: None,
            shrug: Range::new(SHRUG),
            tilt: (0.0, 0.0),
            is_standing: false,
            doubt_s: 0.0,
        }
    }
}

impl PostureReader {
    /// Makes the latest pose the upright one that faces the piano.
    pub fn set_neutral(&mut self) {
        if let Some((place, turn)) = self.latest {
            (self.seat, self.neutral, self.is_pinned) = (Some(place), turn, true);
            self.shrug.pin();
        }
    }

    /// Reads a `pose` in a picture of `size`.
    pub fn read(&mut self, pose: &PoseLandmarks, size: Vec2, step_s: f32) -> Posture {
        self.decide_standing(pose, step_s);
        let level = self.level(pose, step_s);
        let at = |part: Part, side: Hand| level * facing(pose.point(part, side).metres);
        let across = |part: Part| at(part, Hand::Right) - at(part, Hand::Left);
        let [shoulders, hips, ears] = [Part::Shoulder, Part::Hip, Part::Ear].map(|part| pose.middle(part));
        let [left, right] = Hand::BOTH.map(|side| pose.point(Part::Shoulder, side).pixel);

        // The picture's scale comes from the shoulders' width, and from the trunk's length too if that is seen.
        let share = f32::from(self.is_standing);
        let in_picture = |way: Vec3| way.xy().norm() / way.norm().max(f32::EPSILON);
        let metres = SHOULDERS_M * in_picture(across(Part::Shoulder))
            + share * SHOULDERS_TO_HIPS_M * in_picture(shoulders.metres - hips.metres);
        let metres_per_pixel =
            metres / ((right - left).norm() + share * (shoulders.pixel - hips.pixel).norm()).max(1.0);
        let seen = if self.is_standing { hips.pixel } else { shoulders.pixel } - size / 2.0;
        let place = self.place.follow(facing(seen.push(FOCAL_LENGTH * size.x)) * metres_per_pixel, step_s);
        let seat = self.seat.get_or_insert(place);
        if !self.is_pinned && !self.is_standing {
            let has_moved = (place - *seat).xz().norm() > MAX_LEAN_M;
            self.settled_s = if has_moved { MOVING_S } else { (self.settled_s + step_s).min(SETTLING_S) };
            *seat = seat.lerp(&place, (step_s / self.settled_s).min(1.0));
        }
        let moved = level * (place - *seat);

        let line = across(Part::Shoulder);
        let tilt = (right.y - left.y).atan2((left.x - right.x).abs().max(line.z.abs() / metres_per_pixel));
        let turn = Vec2::new(line.z.atan2(line.x), tilt).map(f32::to_degrees);
        // A turn past the back is taken the short way.
        let last = self.latest.map_or(0.0, |it| it.1.x);
        let turn =
            self.turn.follow(Vec2::new(last + (turn.x - last + 180.0).rem_euclid(360.0) - 180.0, turn.y), step_s);
        self.latest = Some((place, turn));
        let [yaw, tilt] = (turn - self.neutral).into();
        let heading = if self.is_standing { yaw } else { 0.0 };
        let unturn = |degrees: f32| Joint::of(BodyPart::Hips, Hand::Right).rotation(Angles::y() * -degrees);
        let own = unturn(self.neutral.x + heading);
        let lean = match self.is_standing {
            true => own * level * facing(shoulders.metres - hips.metres),
            false => own * Vec3::new(moved.x, TRUNK_M, moved.z),
        };
        let trunk = Angles::new((-lean.z).atan2(lean.y).to_degrees(), yaw - heading, lean.x.atan2(lean.y).to_degrees());
        let shrug = self.shrug.follow((ears.pixel.y - shoulders.pixel.y) * metres_per_pixel, step_s).max(0.0);

        let arm = |side: Hand| {
            let way = |from: Part, to: Part| own * (at(to, side) - at(from, side));
            let along = way(Part::Wrist, Part::Index) + way(Part::Wrist, Part::Little);
            let back = way(Part::Index, Part::Little).cross(&along) * side.outward();
            let arm = FreeArm::new(way(Part::Shoulder, Part::Elbow), way(Part::Elbow, Part::Wrist), along, back);
            arm.filter(|_| pose.point(Part::Wrist, side).is_visible)
        };
        let foot = |side: Hand| {
            let [thigh, shin] =
                [(Part::Hip, Part::Knee), (Part::Knee, Part::Ankle)].map(|it| at(it.1, side) - at(it.0, side));
            pose.point(Part::Ankle, side).is_visible.then(|| own * (thigh + shin) / (thigh.norm() + shin.norm()))
        };
        let moved_mm = unturn(self.neutral.x) * moved * 1000.0;
        let way = Stride { forward_mm: -moved_mm.z, right_mm: moved_mm.x, degrees: heading };
        let right = across(Part::Ear).normalize();
        let up = right.cross(&(level * facing(pose.0[NOSE].metres - ears.metres))).normalize();
        Posture {
            trunk,
            shrugs_degrees: PerHand::from_fn(|side| SHRUG_DEGREES * shrug - (tilt - trunk.z) * side.outward()),
            arms: PerHand::from_fn(arm),
            standing: self.is_standing.then(|| Standing { way, feet: PerHand::from_fn(foot) }),
            head: from_axes([right, up, right.cross(&up)]),
        }
    }

    /// The rotation that takes out the camera's tilt. Only a player who stands shows where up is.
    fn level(&mut self, pose: &PoseLandmarks, step_s: f32) -> Rotation {
        if !self.is_standing {
            return Rotation::identity();
        }
        let lowest = if pose.shows_both(Part::Ankle) { Part::Ankle } else { Part::Knee };
        let up = facing(pose.middle(Part::Shoulder).metres - pose.middle(lowest).metres);
        let (tilt, seen_s) = &mut self.tilt;
        *seen_s = (*seen_s + step_s).min(SETTLING_S);
        *tilt += (up.z.atan2(up.y) - *tilt) * step_s / seen_s.max(f32::EPSILON);
        Rotation::new(Vec3::x() * -*tilt)
    }

    fn decide_standing(&mut self, pose: &PoseLandmarks, step_s: f32) {
        /// The cosine between the more upright thigh and the vertical.
        const UPRIGHT: f32 = 0.8;
        let thigh = |side: Hand| (pose.point(Part::Knee, side).metres - pose.point(Part::Hip, side).metres).normalize();
        let is_upright =
            Hand::BOTH.into_iter().any(|side| pose.point(Part::Knee, side).is_visible && thigh(side).y > UPRIGHT);
        let stands = is_upright && pose.shows_both(Part::Hip);
        self.doubt_s = if stands == self.is_standing { 0.0 } else { self.doubt_s + step_s };
        if self.doubt_s >= if stands { RISING_S } else { SITTING_S } {
            (self.is_standing, self.doubt_s) = (stands, 0.0);
        }
    }
}
