//! One arm, from its strokes to its pose.
//!
//! At each tick it times the strokes, plans the wrist, steers the fingertips, adds the arm's weight, solves the
//! joint angles and moves the elbow, in that order.

use super::banded::Banded;
use super::clearance::{self, Obstacles};
use super::costs::PlanInput;
use super::curve::{Spring, TICK_S, ease};
use super::drift::Drift;
use super::forearm::{ElbowLead, Forearm};
use super::geometry::{HandGeometry, PITCH};
use super::path::{LAP_MM, Level, OtherPath, TICKS, WristPath};
use super::planner;
use super::rest::Resting;
use super::strokes::{PLANNING_HORIZON_S, Stroke, Strokes};
use super::tips::{FingerStrokes, Tip, TipContext};
use super::weight::{ArmWeight, WeightInput};
use crate::piano::{Finger, Hand, HandSpan, Hands, Reach, size};
use crate::rig::{IkSolver, Pose, PosedHand, Skeleton, Vec2, Vec3};

const IK_STEPS: usize = 4;
/// The elbow aims at where the wrist will be after this time, and so sets out before it.
const ELBOW_LEAD_S: f64 = 0.2;
/// The share of the correction to the wrist's plan that is left after a tick.
const CORRECTION_KEPT: f32 = 0.85;
/// From the thumb's key to the little finger's: a sixth needs no stretch yet, and an octave needs all of it.
const EASY_SPREAD_MM: f32 = 110.0;
const FULL_SPREAD_MM: f32 = 155.0;

/// The state of one arm from tick to tick.
pub struct Arm {
    pub hand: Hand,
    /// How far outward the player sits.
    seat_mm: f32,
    /// Where the wrist lies on the thigh, from the middle of the seat.
    lap: Vec3,
    pub strokes: Strokes,
    pub path: WristPath,
    pub pose: Pose,
    scale: Spring,
    geometry: HandGeometry,
    plan_system: Banded<TICKS>,
    pub resting: Resting,
    drift: Drift,
    weight: ArmWeight,
    /// From 0 to 1, how far the hand is spread.
    stretch: Spring,
    /// From 0 to 1, how far it is in a run.
    glide: Spring,
    forearm: Forearm,
    tips: [Tip; 5],
    solver: IkSolver,
    /// How far inverse kinematics has moved and rotated the wrist from its plan. Both decay.
    position_correction: Vec3,
    angle_correction: Vec3,
}

/// What one arm knows of the hand that is nearest to it, as it was at the last tick.
pub struct Neighbour {
    path: OtherPath,
    /// Where its fingers are, while the hands meet.
    obstacles: Option<Obstacles>,
}

impl Arm {
    pub fn new(hand: Hand, figure: &Skeleton, span: HandSpan, seat_x_mm: f32) -> Self {
        let skeleton = &figure.hands[hand];
        let seat_mm = seat_x_mm * hand.outward();
        let geometry = HandGeometry::new(skeleton, skeleton.scale_for(span));
        let path = WristPath::at_home(&geometry, seat_mm);
        let pose = Pose {
            wrist: path.wrist_pose(0.0).wrist,
            wrist_angles: Vec3::new(path.yaw(), PITCH, 0.0),
            ..Pose::relaxed(skeleton, geometry.scale)
        };
        Self {
            hand,
            seat_mm,
            lap: figure.seat.lap,
            strokes: Strokes::new(),
            path,
            pose,
            scale: Spring::at(geometry.scale),
            geometry,
            plan_system: Banded::new(),
            resting: Resting::default(),
            drift: Drift::default(),
            weight: ArmWeight::default(),
            stretch: Spring::default(),
            glide: Spring::default(),
            forearm: Forearm::new(skeleton, pose.wrist - Vec3::x() * seat_mm),
            tips: Finger::ALL.map(|finger| Tip::new(&geometry, finger)),
            solver: IkSolver::default(),
            position_correction: Vec3::zeros(),
            angle_correction: Vec3::zeros(),
        }
    }

    /// Adds a stroke, with the distance that the hand now is from its key.
    pub fn cue(&mut self, mut stroke: Stroke, now_s: f64) {
        /// A finger covers this distance without the wrist moving.
        const FINGER_MM: f32 = 15.0;
        let tip = self.path.wrist_pose(0.0).to_hand_space(self.tips[stroke.mark.finger.index()].position());
        stroke.distance_mm = ((tip.x - stroke.area.spot.x_mm()).hypot(tip.y.min(0.0)) - FINGER_MM).max(0.0);
        if stroke.is_expected() {
            // An expected stroke is cued afresh at every tick, and has been on its way all along.
            stroke.known_s = now_s - PLANNING_HORIZON_S;
        } else {
            stroke.known_s = now_s;
            self.resting.hear(stroke.onset_s);
        }
        self.strokes.add(stroke, now_s);
    }

    /// Whether the hand is at the keys, and not put down in the lap.
    pub fn is_at_keyboard(&self) -> bool {
        self.path.in_lap() == 0.0
    }

    /// Whether a finger has lately landed or left, or will, or the hand has yet to come to rest.
    pub fn is_moving(&self, time_s: f64) -> bool {
        let is_active = |it: &Stroke| !it.is_expected() && (it.land_s > time_s || it.leave_s.is_finite());
        self.strokes.all().iter().any(is_active) || !self.resting.has_settled() && self.strokes.all().is_empty()
    }

    /// What the other arm needs to know of this one. `upper` is the hand on top, if the hands meet, and `way` is
    /// that of an [`OtherPath`].
    pub fn as_neighbour(&self, upper: Option<Hand>, way: f32) -> Neighbour {
        let other_level = |upper: Hand| if self.hand == upper { Level::Lower } else { Level::Upper };
        Neighbour {
            path: OtherPath { path: self.path, way },
            obstacles: upper.map(|upper| Obstacles::of_other(&self.posed(), other_level(upper))),
        }
    }

    fn posed(&self) -> PosedHand {
        self.pose.apply_to(&self.geometry.skeleton)
    }

    /// Moves on by one tick. A change of `span` resizes the hand gradually. `other` is the player's other hand.
    pub fn step(&mut self, time_s: f64, span: HandSpan, hands: Hands, neighbour: &Neighbour, other: &Resting) {
        let scale = self.geometry.skeleton.scale_for(span);
        if (self.scale.value - scale).abs() > 1e-4 {
            self.scale.follow(scale, 0.1);
            self.geometry = HandGeometry::new(&self.geometry.skeleton, self.scale.value);
        }
        self.strokes.schedule(Reach::new(span), time_s - TICK_S);
        let level = neighbour.obstacles.as_ref().map(|obstacles| obstacles.level);
        self.resting.step(time_s, self.strokes.all(), hands.include(self.hand), other);
        self.plan_wrist(time_s, neighbour, level);
        self.add_weight(time_s, neighbour, level);
        self.steer_tips(time_s, neighbour);
        self.solve_pose();
        let over = level
            .map_or(0.0, |level| self.path.crossing(&neighbour.path) * if level == Level::Upper { 1.0 } else { -1.0 });
        let coming_x_mm = self.path.wrist_pose(ELBOW_LEAD_S).wrist.x - self.seat_mm;
        let lead = ElbowLead { coming_x_mm, outward_mm: self.weight.elbow_mm(), over };
        let from_seat = self.pose.wrist - Vec3::x() * self.seat_mm;
        self.pose.forearm = self.forearm.follow(&self.geometry, from_seat, self.pose.wrist_angles.x, &lead);
        self.press_keys(time_s);
    }

    fn plan_wrist(&mut self, time_s: f64, neighbour: &Neighbour, level: Option<Level>) {
        let strokes = self.strokes.all();
        let near = |finger: Finger| {
            let is_near = |stroke: &&Stroke| stroke.mark.finger == finger && stroke.land_s < time_s + 0.3;
            strokes.iter().rfind(is_near).map(|stroke| stroke.area.spot.x_mm())
        };
        let span_mm = near(Finger::Little).zip(near(Finger::Thumb)).map_or(0.0, |(little, thumb)| little - thumb);
        self.stretch.follow(ease(EASY_SPREAD_MM, FULL_SPREAD_MM, span_mm / self.geometry.scale), 0.2);
        self.glide.follow(f32::from(self.strokes.is_in_run(time_s)), 0.1);

        let has_next = strokes.iter().any(|stroke| stroke.land_s > time_s || stroke.is_expected());
        let returns_to = self.resting.next_key();
        let from_middle_mm =
            |finger: Finger| (finger.index() as f32 - 2.0) * size::WHITE_PITCH_MM * self.geometry.scale;
        let idle_x_mm = returns_to
            .map(|(key, finger)| key.spot(self.hand).x_mm() - from_middle_mm(finger))
            .or(self.drift.goal_mm)
            .filter(|_| !has_next);
        let input = PlanInput {
            time_s,
            geometry: &self.geometry,
            strokes,
            other: &neighbour.path,
            seat_mm: self.seat_mm,
            level,
            resting: &self.resting,
            idle_x_mm,
            stretch: self.stretch.value,
            glide: self.glide.value,
        };
        planner::step(&mut self.plan_system, &mut self.path, &input);
    }

    fn add_weight(&mut self, time_s: f64, neighbour: &Neighbour, level: Option<Level>) {
        let wrist = self.path.wrist_pose(0.0).wrist;
        let thumb = self.geometry.digit(Finger::Thumb);
        let reach = self.tips[0].position().push(self.tips[0].height.value - wrist.z) - thumb.base;
        let covered = level.filter(|&level| level == Level::Lower).map_or(0.0, |_| self.path.overlap(&neighbour.path));
        let thumb_headroom_mm = 2.0 + 2.0 * (thumb.max_reach_mm - reach.norm()).max(0.0);
        let input = WeightInput {
            time_s,
            strokes: self.strokes.all(),
            speed_mm_s: (self.path.wrist_pose(0.1).wrist.x - wrist.x) / 0.1,
            raised_mm: (wrist.z - self.geometry.height_mm - 3.0).max(0.0),
            headroom_mm: (thumb_headroom_mm + 20.0 * (1.0 - self.tips[0].anchor)) * (1.0 - covered),
            covered,
            crossing: if level == Some(Level::Upper) { self.path.crossing(&neighbour.path) } else { 0.0 },
            relaxed: self.resting.relaxed.value * (1.0 - self.resting.withdrawn.value),
        };
        if let Some(attack) = self.weight.step(&input) {
            self.drift.record(self.path.wrist_pose(0.05).wrist.x, attack.is_foreseen);
        }
    }

    fn steer_tips(&mut self, time_s: f64, neighbour: &Neighbour) {
        let geometry = &self.geometry;
        let wrist_pose = self.path.wrist_pose(0.0);
        let context = TipContext { time_s, geometry, path: &self.path, wrist_pose, weight: &self.weight };
        let finger_strokes = Finger::ALL.map(|finger| FingerStrokes::new(finger, self.strokes.all(), time_s));
        let engaged = std::array::from_fn(|digit| {
            let preparing =
                finger_strokes[digit].next.map_or(0.0, |next| ease(0.3, 0.1, (next.land_s - time_s) as f32));
            self.tips[digit].anchor.max(preparing)
        });
        let idle = clearance::idle_positions(geometry, &wrist_pose, &self.tips, engaged, self.stretch.value);
        for ((tip, own), idle) in self.tips.iter_mut().zip(&finger_strokes).zip(idle) {
            tip.step(own, &context, idle);
        }
        if let Some(obstacles) = &neighbour.obstacles {
            let posed = self.posed();
            obstacles.repel(&mut self.tips, &posed, &wrist_pose, geometry.scale);
        }
        clearance::keep_apart(geometry, &mut self.tips);
        for (tip, own) in self.tips.iter_mut().zip(&finger_strokes) {
            tip.confine(own, &context);
        }
    }

    fn solve_pose(&mut self) {
        let geometry = &self.geometry;
        let wrist_pose = self.path.wrist_pose(0.0);
        // The hand pitches about its knuckles, so they stay where the plan has them.
        let knuckle_mm = geometry.knuckle_mm();
        let flexion_mm = self.weight.flexion_mm() * geometry.scale;
        let pitch = (PITCH.sin() - flexion_mm / knuckle_mm).clamp(-0.35, 0.45).asin();
        let wrist = wrist_pose.to_hand_space(Vec2::y() * knuckle_mm * (PITCH.cos() - pitch.cos()));
        let wrist = wrist.push(wrist_pose.wrist.z + self.weight.lift_mm.value + flexion_mm);
        let angles = Vec3::new(self.path.yaw(), pitch, self.weight.roll.value);
        self.pose.wrist = wrist + self.position_correction * CORRECTION_KEPT;
        self.pose.wrist_angles = angles + self.angle_correction * CORRECTION_KEPT;
        self.pose.scale = geometry.scale;
        let targets = self.tips.map(|tip| tip.target(&self.geometry, &wrist_pose, &self.weight));
        self.solver.solve(&geometry.skeleton, &mut self.pose, &targets, IK_STEPS);
        self.position_correction = self.pose.wrist - wrist;
        self.angle_correction = self.pose.wrist_angles - angles;
        self.pose.wrist += self.lap_offset();
    }

    /// How far the hand has sunk from its planned height towards the lap.
    fn lap_offset(&self) -> Vec3 {
        (self.lap - LAP_MM.push(0.0)) * self.path.in_lap()
    }

    /// Where inverse kinematics was asked to put the pads, in hand space.
    pub fn targets(&self) -> [Vec3; 5] {
        self.tips
            .map(|tip| tip.target(&self.geometry, &self.path.wrist_pose(0.0), &self.weight).point + self.lap_offset())
    }

    /// Sets how far each stroke has its key down. A key moves with the fingertip that is on it.
    fn press_keys(&mut self, time_s: f64) {
        /// A fingertip moves a key only this near to its stroke, in time and across the keys.
        const NEAR_S: f64 = 0.1;
        const NEAR_MM: f32 = 16.0;
        let wrist_pose = self.path.wrist_pose(0.0);
        for stroke in &mut self.strokes.list {
            let point = self.tips[stroke.mark.finger.index()].target(&self.geometry, &wrist_pose, &self.weight).point;
            let spot = stroke.area.spot;
            let is_near = (stroke.land_s - NEAR_S..stroke.leave_s + NEAR_S).contains(&time_s)
                && (point.x - spot.x_mm()).abs() < NEAR_MM;
            let depth = if stroke.is_expected() {
                0.0
            } else if (stroke.land_s..=stroke.leave_s).contains(&time_s) {
                1.0
            } else if is_near {
                (spot.top_mm() - point.z) / spot.dip_mm(point.y)
            } else {
                0.0
            };
            stroke.depth = depth.clamp(0.0, 1.0);
        }
    }
}
