//! One body from tick to tick. Its pose is three layers: the music asks for a posture and a face, a tracker replaces as
//! much of those as it sees, and a gesture is added on top.

use std::sync::Arc;

use super::arms::ArmBearing;
use super::face::{Expression, Face};
use super::feet::LeftFoot;
use super::following::Following;
use super::footwork::{Footing, Footwork, Stride};
use super::gesture::Gesture;
use super::gesture_layer::GestureLayer;
use super::leeway::Leeway;
use super::music_layer::MusicLayer;
use super::passion::Passion;
use super::room::Place;
use super::seat::{Bearing, Body};
use super::stance::Stance;
use super::tracked::{Tracked, TrackerLayer};
use crate::motion::{Arms, Spring, TICK_S, ease};
use crate::piano::{Hand, Pedal, PerHand};
use crate::rig::{Angles, BodyPart, Joint, Pose, Posture, Skeleton, Vec3};

/// How long a joint takes to follow a tracker, and how long the head and the trunk take to follow the music.
const TRACKED_LAG_S: f32 = 0.06;
const HEAD_LAG_S: f32 = 0.15;
const TRUNK_LAG_S: f32 = 0.18;
/// A hand is free this long after its last note, and the figure may follow a player to their feet after this long.
const FREE_AFTER_S: f64 = 0.3;
const RISES_AFTER_S: f64 = 1.0;
/// Where a guest waits out of sight.
const WINGS: Stride = Stride { forward_mm: -9000.0, right_mm: 1200.0, degrees: 0.0 };

/// The state of one body's movement.
pub struct Pianist {
    pub skeleton: Arc<Skeleton>,
    place: Place,
    music: MusicLayer,
    leeway: Leeway,
    tracker: TrackerLayer,
    following: Following,
    gesture: GestureLayer,
    /// It is `None` while the figure sits.
    stance: Option<Stance>,
    /// For each hand, when it last had a note, and from 0 to 1 how far it is free to leave the keys.
    hands: PerHand<(f64, Spring)>,
    /// How far each hand has sunk to the lap.
    in_lap: PerHand<f32>,
    /// The pedal that the left foot is to hold down.
    pub left_pedal: Option<Pedal>,
    left_foot: LeftFoot,
    /// The angles of the trunk, the head and the collarbones, as they follow the music or the tracker.
    springs: [[Spring; 3]; 10],
}

impl Pianist {
    /// A pianist for each of one or two `skeletons`, the primo first.
    pub fn seat_all(skeletons: &[Arc<Skeleton>]) -> Vec<Self> {
        skeletons
            .iter()
            .zip(Place::of_players(skeletons.len()))
            .map(|(skeleton, place)| Self::new(skeleton, place))
            .collect()
    }

    pub fn new(skeleton: &Arc<Skeleton>, place: Place) -> Self {
        let seated = Footing::seated(skeleton, place);
        Self {
            skeleton: Arc::clone(skeleton),
            place,
            music: MusicLayer::new(place, place.seat(&skeleton.seat).x),
            leeway: Leeway::default(),
            tracker: TrackerLayer::default(),
            following: Following::new(seated),
            gesture: GestureLayer::new(seated.after((place == Place::GUEST).then_some(Footwork::Place(WINGS)))),
            stance: None,
            hands: PerHand([(f64::MIN, Spring::default()); 2]),
            in_lap: PerHand::default(),
            left_pedal: None,
            left_foot: LeftFoot::default(),
            springs: Default::default(),
        }
    }

    /// Begins its own part of `gesture`. A guest has a part only in a dance for two.
    pub fn begin(&mut self, gesture: &Gesture, repeats: bool, time_s: f64) {
        let has_part = self.place != Place::GUEST || gesture.is_for_two();
        let part = if has_part { gesture.part_of(self.place.performer) } else { Gesture::default() };
        self.gesture.begin(part, repeats.then(|| gesture.laps()), time_s);
    }

    /// Follows `tracked` from now on, unless that is of the other player or older than what it follows.
    pub fn track(&mut self, tracked: &Tracked) {
        let is_newest = self.tracker.tracked.as_ref().is_none_or(|last| last.time_s <= tracked.time_s);
        if is_newest && tracked.performer == self.place.performer {
            self.tracker.tracked = Some(tracked.clone());
        }
    }

    /// Takes the `mouth` of a voice that is heard at `time_s`.
    pub fn sing(&mut self, mouth: Face, time_s: f64) {
        self.tracker.voice = Some((time_s, mouth));
    }

    /// Whether it is on the stage. Only a guest is ever not.
    pub fn is_present(&self) -> bool {
        self.place != Place::GUEST || self.gesture.stands_after_dance()
    }

    pub fn is_gesturing(&self) -> bool {
        self.gesture.is_moving
    }

    /// Where it is on the floor, as X and Z, and how far it has risen.
    pub fn place(&self) -> Vec3 {
        let seat = self.place.seat(&self.skeleton.seat).xz();
        self.stance.map_or(seat.push(0.0), |stance| seat.lerp(&stance.hips.at, stance.risen).push(stance.risen))
    }

    /// From 0 on the bench to 1 upright.
    fn risen(&self) -> f32 {
        self.stance.map_or(0.0, |stance| stance.risen)
    }

    /// Moves the posture on by one tick. Only a body that `is_alive` breathes and blinks.
    pub fn step(&mut self, time_s: f64, arms: &Arms, passion: Passion, is_alive: bool) {
        self.in_lap = PerHand::from_fn(|hand| arms.arm(hand).path.in_lap());
        for (hand, (played_s, free)) in Hand::BOTH.into_iter().zip(&mut self.hands.0) {
            let strokes =
                arms.arm(hand).strokes.all().iter().filter(|it| !it.is_expected() && it.leave_s > time_s - TICK_S);
            match strokes.map(|stroke| stroke.land_s).reduce(f64::min) {
                Some(landing_s) => {
                    *played_s = time_s;
                    free.arrive(Spring::at(0.0), 0.6 * (landing_s - time_s));
                }
                None => free.follow(f32::from(time_s - *played_s > FREE_AFTER_S), 0.15),
            }
            free.value = free.value.clamp(0.0, 1.0);
        }
        let idle_s = time_s - self.hands[Hand::Left].0.max(self.hands[Hand::Right].0);
        // A note puts a standing figure back on its bench.
        let mut played =
            Hand::BOTH.into_iter().flat_map(|hand| arms.arm(hand).strokes.all()).filter(|it| !it.is_expected());
        if self.risen() > 0.0
            && !self.gesture.is_dancing()
            && played.any(|stroke| stroke.land_s.min(stroke.leave_s) > time_s - TICK_S)
        {
            self.gesture.begin(Gesture::default(), None, time_s);
            self.following.sit();
        }
        self.gesture.step(time_s);
        self.tracker.step(time_s, self.risen() > 0.5);
        let standing = self.tracker.tracked.as_ref().and_then(|it| it.standing).filter(|_| idle_s > RISES_AFTER_S);
        let leg_mm = self.skeleton.body.leg_mm(Hand::Right).iter().sum();
        self.stance = self.gesture.stance.or(self.following.step(standing, leg_mm));
        self.left_foot.step(time_s, self.left_pedal);
        self.music.listen(time_s, arms, passion, is_alive);
        let playing = self.music.posture(time_s, ease(0.9, 0.2, self.risen()), is_alive);
        for (joint, springs) in Joint::in_body().zip(&mut self.springs) {
            let seen = self.tracker.tracked.as_ref().and_then(|tracked| tracked.rotations[joint.number()]);
            let (goal, lag_s) = match (joint.body_part(), seen) {
                // The arms are solved from the wrists, whatever a tracker says.
                (Some(BodyPart::UpperArm), _) => continue,
                (_, Some(rotation)) => (self.skeleton.body.clamp(joint, joint.angles(rotation)), TRACKED_LAG_S),
                (Some(BodyPart::Neck | BodyPart::Head), None) => (playing[joint.number()], HEAD_LAG_S),
                (_, None) => (playing[joint.number()], TRUNK_LAG_S),
            };
            springs.iter_mut().zip(&goal).for_each(|(spring, &goal)| spring.follow(goal, lag_s));
        }
        let bearing = Bearing { place: self.place, shift: self.music.shift(), ..Bearing::default() };
        self.leeway.step(time_s, &self.skeleton, &self.posture(), bearing, arms);
    }

    /// The angles of all three layers.
    fn posture(&self) -> Posture {
        let mut posture = self.gesture.pose.posture;
        for (angles, springs) in posture.iter_mut().zip(self.springs) {
            *angles += Angles::from(springs.map(|spring| spring.value));
        }
        posture
    }

    /// The body for these hands, with the sustain pedal down by `pedal`. It rotates their forearms to meet its elbows.
    pub fn body(&self, pedal: f32, hands: &mut PerHand<Pose>) -> Body {
        const STANDING_SMILE: f32 = 0.85;
        /// How high a loud ending throws the hands, as a share of the upper arm.
        const THROW: f32 = 0.5;
        /// The tangent of the angle by which a full look turns the eyes.
        const LOOK_SLOPE: f32 = 0.25;
        /// The height and the Z at which a seated figure looks, and how far off and how high a standing one does.
        const KEYS_MM: [f32; 2] = [60.0, -110.0];
        const AHEAD_MM: [f32; 2] = [3000.0, 700.0];
        let (mut posture, stance) = (self.posture(), self.stance);
        self.leeway.add_to(&mut posture, ease(0.5, 0.0, self.risen()));
        let keys = Vec3::new(self.place.seat(&self.skeleton.seat).x + self.music.gaze_mm.value, KEYS_MM[0], KEYS_MM[1]);
        let ahead = |stance: Stance| {
            let far = stance.hips.at + stance.hips.forward() * AHEAD_MM[0];
            keys.lerp(&Vec3::new(far.x, AHEAD_MM[1], far.y), stance.risen)
        };
        let mut face = self.music.face;
        face.raise(Expression::Joy, STANDING_SMILE * self.risen());
        let face = self.tracker.face(face);
        let arm = |side: Hand| {
            let (mut gestured, free) = (self.gesture.pose.arms[side], self.hands[side].1.value);
            gestured.share *= free;
            ArmBearing {
                gestured,
                in_lap: self.in_lap[side],
                tracked: self.tracker.arm(side).map(|(arm, share)| (arm, share * free)).filter(|it| it.1 > 0.0),
            }
        };
        let bearing = Bearing {
            place: self.place,
            shift: self.music.shift(),
            pedalling: self.left_foot.pedalling(pedal),
            stance,
            gaze: stance.map_or(keys, ahead),
            face,
            arms: PerHand::from_fn(arm),
        };
        for side in Hand::BOTH {
            let height_mm = THROW * self.music.gain.value * self.skeleton.body.upper_arm_mm[side];
            self.music.ending.throw(side, &self.skeleton.hands[side], height_mm, &mut hands[side]);
        }
        let mut body = Body::new(&self.skeleton, posture, bearing, hands);
        if self.tracker.seen.value > 1e-3 {
            let aside = face[Expression::LookRight] - face[Expression::LookLeft];
            let look =
                Vec3::new(aside, face[Expression::LookUp] - face[Expression::LookDown], 0.0) * LOOK_SLOPE - Vec3::z();
            let head = body.transforms(&self.skeleton.body)[BodyPart::Head as usize];
            let seen = head.translation.vector + head.rotation * look * AHEAD_MM[0];
            body.bearing.gaze = bearing.gaze.lerp(&seen, self.tracker.seen.value.powi(2));
        }
        body
    }
}
