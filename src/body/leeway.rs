//! Moves the trunk in good time, so that the arms never have to drag it. It leans after a hand that is about to go out of
//! reach. And it makes room for an arm that plays in front of it: the shoulder comes forward, and the back turns.

use super::clearance::{Obstacles, first_clear};
use super::limbs::Arm;
use super::seat::{Bearing, Body};
use crate::motion::{Arms, Spring, TICK_S};
use crate::piano::{Hand, PerHand};
use crate::rig::{Angles, BodyPart, Joint, Pose, Posture, Skeleton};

/// What the arms need of the trunk, and how far it has come to give that.
#[derive(Default)]
pub struct Leeway {
    /// The room for each arm, from 0 to 1.
    room_needed: PerHand<f32>,
    room: PerHand<Spring>,
    /// The angles that bring the hands into reach.
    lean_needed: Posture,
    lean: [[Spring; 3]; Joint::IN_BODY],
}

impl Leeway {
    /// Moves on by a tick, for a body that would otherwise have `posture` and `bearing`.
    pub fn step(&mut self, time_s: f64, skeleton: &Skeleton, posture: &Posture, bearing: Bearing, arms: &Arms) {
        /// The arms are looked at in turn, one in so many ticks, where they are and where they will be.
        const TICKS: i64 = 6;
        const AHEAD_S: [f64; 3] = [0.0, 0.2, 0.4];
        let tick = (time_s / TICK_S).round() as i64;
        if tick % TICKS == 0 {
            let coming = AHEAD_S.map(|ahead_s| {
                PerHand::from_fn(|hand| {
                    let (path, mut pose) = (&arms.arm(hand).path, arms.arm(hand).pose);
                    pose.wrist += path.wrist_pose(ahead_s).wrist - path.wrist_pose(0.0).wrist;
                    pose
                })
            });
            let side = Hand::BOTH[(tick / TICKS).rem_euclid(2) as usize];
            let rooms = coming.iter().filter(|_| arms.arm(side).is_at_keyboard());
            self.room_needed[side] =
                rooms.map(|hands| self.room_for(side, skeleton, posture, bearing, hands)).fold(0.0, f32::max);
            let leans = coming.iter().map(|hands| self.lean_for(skeleton, posture, bearing, hands));
            let size = |lean: &Posture| lean.iter().map(Angles::norm_squared).sum::<f32>();
            self.lean_needed = leans.max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or_default();
        }
        for (room, needed) in self.room.0.iter_mut().zip(self.room_needed.0) {
            room.follow(needed, if needed > room.value { 0.25 } else { 1.3 });
        }
        for (lean, &needed) in self.lean.as_flattened_mut().iter_mut().zip(self.lean_needed.iter().flatten()) {
            lean.follow(1.1 * needed, if needed.abs() > lean.value.abs() { 0.2 } else { 0.5 });
        }
    }

    /// The room that the arm on one `side` needs for `hands`, where swinging its elbow out is not enough.
    fn room_for(
        &self,
        side: Hand,
        skeleton: &Skeleton,
        posture: &Posture,
        bearing: Bearing,
        hands: &PerHand<Pose>,
    ) -> f32 {
        /// The elbow swings out by this many degrees before the trunk does anything.
        const EASY_SWIVEL: f32 = 46.0;
        first_clear(1.0, 4, |share| {
            let mut posture = *posture;
            make_room(&mut posture, side, share);
            make_room(&mut posture, side.other(), self.room[side.other()].value);
            let joints = Body::reaching(skeleton, posture, bearing, hands).transforms(&skeleton.body);
            let obstacles = Obstacles::new(&skeleton.body.shape, &joints);
            let arm = Arm::to(skeleton, side, &joints, &hands[side]);
            arm.depth_mm(&obstacles).min(arm.swivelled(EASY_SWIVEL).depth_mm(&obstacles))
        })
    }

    fn lean_for(&self, skeleton: &Skeleton, posture: &Posture, bearing: Bearing, hands: &PerHand<Pose>) -> Posture {
        let mut posture = *posture;
        Hand::BOTH.into_iter().for_each(|side| make_room(&mut posture, side, self.room[side].value));
        let (from, to) = (Body::seated(skeleton, posture, bearing), Body::reaching(skeleton, posture, bearing, hands));
        std::array::from_fn(|joint| to.posture[joint] - from.posture[joint])
    }

    /// Adds what has been given to the posture of a figure that is `seated` by that share.
    pub fn add_to(&self, posture: &mut Posture, seated: f32) {
        Hand::BOTH.into_iter().for_each(|side| make_room(posture, side, seated * self.room[side].value));
        for (angles, lean) in posture.iter_mut().zip(self.lean) {
            *angles += Angles::from(lean.map(|spring| spring.value)) * seated;
        }
    }
}

fn make_room(posture: &mut Posture, side: Hand, share: f32) {
    let trunk = Angles::new(-2.5, -8.0 * side.outward(), 0.0) * share;
    posture[..BodyPart::Neck as usize].iter_mut().for_each(|angles| *angles += trunk);
    // The head goes on looking where it did.
    posture[BodyPart::Neck as usize] -= 3.0 * trunk;
    posture[Joint::of(BodyPart::Shoulder, side).number()].y -= 22.0 * share;
}
