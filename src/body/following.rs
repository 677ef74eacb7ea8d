//! The legs of a figure that follows a player on their feet. A foot stays planted until the player's is far from it, and
//! then takes a step.

use std::f32::consts::{PI, TAU};

use super::footwork::{Footing, Footprint, Footwork};
use super::room;
use super::stance::{FootPose, Stance, StanceStep};
use super::tracked::Standing;
use crate::motion::{Spring, TICK_S, ease};
use crate::piano::{Hand, PerHand};
use crate::rig::{Vec2, Vec3};

const RISING_S: f32 = 1.3;
const STEP_S: f32 = 0.3;
/// Before a step both feet are down, for this share of its time.
const BOTH_DOWN_SHARE: f32 = 0.12;
/// A foot steps once it is this far from where it should be. A radian counts as the second.
const STEPPING_MM: f32 = 120.0;
const RADIAN_MM: f32 = 260.0;
/// An ankle that is higher than the other by this share of the leg is off the floor.
const LIFTED_SHARE: f32 = 0.1;
/// The hips stay this near to the middle between the feet.
const BALANCE_MM: f32 = 240.0;
/// The lags with which the figure follows the player, and goes back to the bench.
const LAGS_S: [f32; 2] = [0.12, 0.7];
/// It walks and turns no faster than this, in millimetres and in radians a second, however far off the player is.
const MAX_SPEEDS: [f32; 2] = [800.0, 2.0];
/// A leg that reaches down by this share of its length counts as straight.
const STRAIGHT_SHARE: f32 = 0.88;

#[derive(Clone, Copy)]
pub struct Following {
    seated: Footing,
    /// From 0 on the bench to 1 on its feet.
    rising: f32,
    /// Where the hips should be, as the world's X and Z and a heading.
    hips: [Spring; 3],
    sunk_mm: Spring,
    /// Where each foot last stood, and how high it is held.
    feet: PerHand<Footprint>,
    lifts_mm: PerHand<Spring>,
    /// The foot that is off the floor, and how far its step has come.
    swing: Option<(Hand, f32)>,
}

impl Following {
    pub fn new(seated: Footing) -> Self {
        let (feet, spot) = (seated.after(Some(Footwork::Stand)).feet, seated.spot.at);
        let (sunk_mm, lifts_mm) = Default::default();
        Self { seated, rising: 0.0, hips: [spot.x, spot.y, 0.0].map(Spring::at), sunk_mm, feet, lifts_mm, swing: None }
    }

    /// Puts the figure back on its bench at once.
    pub fn sit(&mut self) {
        *self = Self::new(self.seated);
    }

    /// Moves on by one tick, with legs of `leg_mm`. The result is `None` while the figure sits.
    pub fn step(&mut self, player: Option<Standing>, leg_mm: f32) -> Option<Stance> {
        let standing = Footing { feet: self.feet, is_standing: true, ..self.seated };
        let is_back = self.swing.is_none() && standing.can_sit() && self.hips.iter().all(|it| it.speed.abs() < 80.0);
        if self.rising == 1.0 && (player.is_some() || !is_back) {
            return Some(self.walk(player, leg_mm));
        }
        self.rising =
            (self.rising + TICK_S as f32 / if player.is_some() { RISING_S } else { -RISING_S }).clamp(0.0, 1.0);
        if self.rising == 0.0 {
            self.sit();
            return None;
        }
        StanceStep { footings: [self.seated, self.seated, standing, standing], durations_s: [RISING_S; 3] }
            .at(self.rising)
    }

    fn walk(&mut self, player: Option<Standing>, leg_mm: f32) -> Stance {
        let Standing { way, feet: ankles } = player.unwrap_or_default();
        let (goal, lag_s) = (self.seated.spot.after(way), LAGS_S[usize::from(player.is_none())]);
        let [max_mm, max_turn] = MAX_SPEEDS.map(|speed| speed * lag_s);
        let now = Vec3::from(self.hips.map(|spring| spring.value));
        let turn = ((goal.heading - now.z + PI).rem_euclid(TAU) - PI).clamp(-max_turn, max_turn);
        let goal = now + (goal.at - now.xy()).cap_magnitude(max_mm).push(turn);
        self.hips.iter_mut().zip(&goal).for_each(|(spring, &goal)| spring.follow(goal, lag_s));
        let after = |time_s: f32| {
            let [x, z, heading] = self.hips.map(|spring| spring.value + spring.speed * time_s);
            Footprint { at: room::clear_of_furniture(Vec2::new(x, z), self.seated.spot.at), heading }
        };
        // A foot lands where the hips will be in the middle of the next step.
        let (hips, ahead) = (after(0.0), after(0.5 * STEP_S));
        let ankles = PerHand::from_fn(|side| ankles[side].unwrap_or(-Vec3::y()));
        let lowest = ankles[Hand::Left].y.min(ankles[Hand::Right].y);
        self.sunk_mm.follow(leg_mm * (lowest + STRAIGHT_SHARE).clamp(0.0, 0.4), LAGS_S[0]);
        let lift_mm = |side: Hand| leg_mm * (ankles[side].y - lowest - LIFTED_SHARE).max(0.0);
        let goals = PerHand::from_fn(|side| {
            let beside = ahead.aside(side.outward() * self.seated.half_stance_mm);
            // How far ahead a foot is can hardly be seen, unless it is raised.
            let reach = Vec3::new(ankles[side].x, 0.0, ankles[side].z * ease(0.0, 100.0, lift_mm(side))) * leg_mm;
            Footprint { at: beside.at + (hips.rotation() * reach).xz(), ..beside }
        });
        let need_mm = |side: Hand| {
            let (foot, goal) = (self.feet[side], goals[side]);
            (goal.at - foot.at).norm() + RADIAN_MM * (goal.heading - foot.heading).abs() + 3.0 * lift_mm(side)
        };
        let neediest = if need_mm(Hand::Left) > need_mm(Hand::Right) { Hand::Left } else { Hand::Right };
        self.swing = self.swing.or((need_mm(neediest) > STEPPING_MM).then_some((neediest, -BOTH_DOWN_SHARE)));

        let mut feet = PerHand::from_fn(|side| FootPose::flat(self.feet[side]));
        if let Some((side, share)) = self.swing {
            let share = (share + TICK_S as f32 / STEP_S).min(1.0);
            self.lifts_mm[side].follow(lift_mm(side), LAGS_S[0]);
            let held = FootPose { lift_mm: self.lifts_mm[side].value.max(0.0), ..FootPose::flat(goals[side]) };
            feet[side] = feet[side].towards(held, ease(0.0, 1.0, share));
            self.swing = Some((side, share)).filter(|_| share < 1.0 || held.lift_mm > 3.0);
            if self.swing.is_none() {
                (self.feet[side], self.lifts_mm[side]) = (held.print, Spring::default());
            }
        }
        let middle = feet[Hand::Left].print.lerp(feet[Hand::Right].print, 0.5);
        // On the way back to the bench, the weight comes to where sitting down begins.
        let lead = f32::from(player.is_some()).max(ease(
            80.0,
            300.0,
            Vec2::new(self.hips[0].speed, self.hips[1].speed).norm(),
        ));
        let at = middle.at + (hips.at - middle.at).cap_magnitude(BALANCE_MM * lead);
        let hips = Footprint { at, heading: middle.heading.midpoint(hips.heading) };
        Stance { risen: 1.0, tucked: PerHand([1.0; 2]), feet, hips, sunk_mm: self.sunk_mm.value }
    }
}
