//! A hand's build as the planner sees it: where each digit likes to be, how far it reaches, and so
//! where on a key it lands.

use super::curve::ease;
use crate::piano::{Finger, Spot, size};
use crate::rig::{Pose, Vec2, Vec3, anatomy};

/// A playing hand's knuckles stand above its wrist, and it slopes a little to the little finger.
pub const PITCH: f32 = 9_f32.to_radians();
pub const ROLL: f32 = 3_f32.to_radians();
/// The wrist's usual height above the white keys, at the anatomy's size.
const HEIGHT_MM: f32 = 47.0;
/// Where a pad touches a key: no nearer the front or the fallboard than this.
const EDGE_MM: f32 = 7.0;
pub const DEEPEST_MM: f32 = size::LENGTH_MM - 16.0;
/// A fingertip this deep on a white key still clears the black keys' fronts.
pub const CLEAR_MM: f32 = size::HEAD_MM - 9.0;
/// A digit is never asked for more than this share of its length.
const STRAIGHTEST: f32 = 0.98;
/// How far a finger, and the thumb, curl back to stay in front of the black keys.
const RETREAT_MM: [f32; 2] = [8.0, 18.0];

/// Where the wrist is and which way the hand points.
#[derive(Clone, Copy, Debug)]
pub struct Stance {
    pub wrist: Vec3,
    /// The hand's forward direction, of unit length.
    pub forward: Vec2,
}

impl Stance {
    pub fn new(wrist: Vec3, yaw: f32) -> Self {
        let (sine, cosine) = yaw.sin_cos();
        Self { wrist, forward: Vec2::new(sine, cosine) }
    }

    /// From a direction (outward, forward) in the hand to hand space.
    pub fn turned(&self, local: Vec2) -> Vec2 {
        Vec2::new(self.forward.y, -self.forward.x) * local.x + self.forward * local.y
    }

    pub fn to_space(self, local: Vec2) -> Vec2 {
        self.wrist.xy() + self.turned(local)
    }

    pub fn to_hand(self, point: Vec2) -> Vec2 {
        let from_wrist = point - self.wrist.xy();
        Vec2::new(from_wrist.perp(&self.forward), from_wrist.dot(&self.forward))
    }
}

/// One digit, from the wrist, in the frame of a [`Stance`].
#[derive(Clone, Copy, Debug)]
pub struct DigitBuild {
    pub base: Vec3,
    /// Where its pad hangs when it has nothing to do.
    pub rest: Vec2,
    /// How far that is from its base.
    pub resting_mm: f32,
    /// The most that it is asked to reach from its base.
    pub longest_mm: f32,
    /// The outward normals of the two sides of the fan that it sweeps, the thumb's side first.
    pub sides: [Vec2; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct Build {
    pub scale: f32,
    pub height_mm: f32,
    digits: [DigitBuild; 5],
}

/// The part of a key, or of the join of two, that a stroke may touch.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    pub spot: Spot,
    /// The middle of the head and of the tail, and how far from each a pad may land.
    head: (f32, f32),
    tail: (f32, f32),
    pub nearest_mm: f32,
}

impl Patch {
    pub fn new(spot: Spot, shared_with: Option<Spot>) -> Self {
        /// About half the width of the part of a pad that touches.
        const PAD_MM: f32 = 4.5;
        let (inner, outer) = spot.tail_mm();
        let mut tail = ((inner + outer) / 2.0, (outer - inner) / 2.0 - PAD_MM);
        let mut head = if spot.is_black() { tail } else { (spot.x_mm(), size::WHITE_PITCH_MM / 2.0 - PAD_MM) };
        if let Some(other) = shared_with {
            head = ((spot.x_mm() + other.x_mm()) / 2.0, 0.5);
            tail = head;
        }
        Self { spot, head, tail, nearest_mm: EDGE_MM + if spot.is_black() { size::HEAD_MM } else { 0.0 } }
    }

    /// The middle at `depth_mm`, and the leeway to either side.
    pub fn lane(&self, depth_mm: f32) -> (f32, f32) {
        let share = ease(CLEAR_MM - 14.0, size::HEAD_MM - 3.0, depth_mm);
        let mix = |head: f32, tail: f32| head + (tail - head) * share;
        (mix(self.head.0, self.tail.0), mix(self.head.1, self.tail.1))
    }

    /// The height of the key's top when it is down.
    pub fn bottom_mm(&self, depth_mm: f32) -> f32 {
        self.spot.top_mm() - self.spot.dip_mm(depth_mm)
    }
}

/// Where a digit would touch a patch from some stance.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    pub point: Vec3,
    /// How deep into the key the digit could be from there.
    pub deepest_mm: f32,
}

impl Build {
    pub fn new(scale: f32) -> Self {
        /// By digit: the fan's sides in degrees, a little inside the joints' limits.
        const FANS: [[f32; 2]; 5] = [[-72.0, 26.0], [-29.0, 15.0], [-20.0, 20.0], [-14.0, 26.0], [-9.0, 41.0]];
        let pose = Pose { turn: Vec3::new(0.0, PITCH, ROLL), ..Pose::relaxed(scale) };
        let skeleton = pose.skeleton();
        let digits = Finger::ALL.map(|finger| {
            let (anatomy, [base, _, _, pad]) = (anatomy::digit(finger), skeleton.chain(finger));
            let length_mm = (anatomy.lengths_mm[0] + anatomy.lengths_mm[1] + anatomy.pad.y) * scale;
            let [inner, outer] = FANS[finger.index()];
            let normal = |degrees: f32| Vec2::new(degrees.to_radians().cos(), -degrees.to_radians().sin());
            let sides = [-normal(inner), normal(outer)];
            DigitBuild {
                base,
                rest: pad.xy(),
                resting_mm: (pad - base).norm(),
                longest_mm: STRAIGHTEST * length_mm,
                sides,
            }
        });
        Self { scale, height_mm: HEIGHT_MM * scale, digits }
    }

    pub fn digit(&self, finger: Finger) -> &DigitBuild {
        &self.digits[finger.index()]
    }

    pub fn aim(&self, stance: &Stance, finger: Finger, patch: &Patch) -> Aim {
        /// A finger lands this share of the way from the key's middle to where it hangs.
        const LAZINESS: f32 = 0.25;
        let digit = self.digit(finger);
        let (base, rest) = (stance.to_space(digit.base.xy()), stance.to_space(digit.rest));
        let lane_x = |depth_mm: f32| {
            let (middle, leeway) = patch.lane(depth_mm);
            middle + (LAZINESS * (rest.x - middle)).clamp(-leeway, leeway)
        };
        let x = lane_x(rest.y);
        let drop_mm = stance.wrist.z + digit.base.z - patch.bottom_mm(rest.y.clamp(0.0, DEEPEST_MM));
        let depth_at = |square_mm: f32| base.y + (square_mm - (x - base.x).powi(2)).max(100.0).sqrt();
        let farthest = depth_at(digit.longest_mm.powi(2) - drop_mm.powi(2));

        // A digit that reaches sideways straightens, which keeps it within its fan.
        let mut depth = depth_at((digit.rest - digit.base.xy()).norm_squared());
        for side in digit.sides.map(|side| stance.turned(side)).iter().filter(|side| side.y < -0.05) {
            depth = depth.max(base.y - (side.x * (x - base.x) + 3.0) / side.y);
        }
        // It curls a little more to stay in front of the black keys, if that is enough.
        if !patch.spot.is_black() {
            depth -= (depth - CLEAR_MM).clamp(0.0, RETREAT_MM[usize::from(finger == Finger::Thumb)] * self.scale);
        }
        let on_key = |depth_mm: f32| depth_mm.clamp(patch.nearest_mm, DEEPEST_MM);
        let y = on_key(depth.min(farthest));
        Aim { point: Vec3::new(lane_x(y), y, patch.bottom_mm(y)), deepest_mm: on_key(farthest) }
    }

    /// The point nearest to `local` that the digit's fan covers, in the frame of a stance.
    pub fn within_fan(&self, finger: Finger, local: Vec2, slack_mm: f32) -> Vec2 {
        let digit = self.digit(finger);
        let mut reach = local - digit.base.xy();
        for side in &digit.sides {
            reach -= side * (side.dot(&reach) - slack_mm).max(0.0);
        }
        digit.base.xy() + reach.cap_magnitude(digit.longest_mm + slack_mm)
    }
}
