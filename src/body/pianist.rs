//! One body from tick to tick. Its pose is three layers: the music asks for a posture and a face, a tracker replaces as
//! much of those as it sees, and a gesture is added on top.

use std::sync::Arc;

use super::face::{Expression, Face};
use super::feet::LeftFoot;
use super::footwork::Footing;
use super::gesture::{Gesture, GestureLayer};
use super::music_layer::MusicLayer;
use super::room::Place;
use super::seat::{Bearing, Body};
use super::stance::Stance;
use crate::motion::{Arms, Spring, TICK_S, ease};
use crate::piano::{Hand, Pedal, PerHand, Performer};
use crate::rig::{Angles, BodyPart, Joint, Pose, Rotation, Skeleton, Vec3};

/// How long a joint takes to follow a tracker, and how long the head and the trunk take to follow the music.
const TRACKED_LAG_S: f32 = 0.05;
const HEAD_LAG_S: f32 = 0.22;
const TRUNK_LAG_S: f32 = 0.3;

/// What a tracker of any kind saw of one real player, at one time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tracked {
    /// The pianist who mirrors that player.
    pub performer: Performer,
    /// When it was seen, on the engine's clock.
    pub time_s: f64,
    /// Each body joint's rotation against its parent, if it was seen.
    pub rotations: [Option<Rotation>; Joint::IN_BODY],
    /// The player's face, if it was seen.
    pub face: Option<Face>,
}

impl Tracked {
    /// How long it holds. If nothing newer has come by then, the player is lost and the music takes the body back.
    pub const HOLDS_S: f64 = 1.0;
}

/// The state of one body's movement.
pub struct Pianist {
    pub skeleton: Arc<Skeleton>,
    place: Place,
    music: MusicLayer,
    tracked: Option<Tracked>,
    gesture: GestureLayer,
    /// The pedal that the left foot is to hold down.
    pub left_pedal: Option<Pedal>,
    left_foot: LeftFoot,
    /// The angles of the trunk, the head and the collarbones, as they follow the music or the tracker.
    springs: [[Spring; 3]; 10],
}

impl Pianist {
    /// A pianist for each of one or two `skeletons`, the primo first.
    pub fn seat_all(skeletons: &[Arc<Skeleton>]) -> Vec<Self> {
        let seated = |(skeleton, place): (&Arc<Skeleton>, Place)| Self {
            skeleton: Arc::clone(skeleton),
            place,
            music: MusicLayer::new(place, place.seat(&skeleton.seat).x),
            tracked: None,
            gesture: GestureLayer::new(Footing::seated(skeleton, place)),
            left_pedal: None,
            left_foot: LeftFoot::default(),
            springs: Default::default(),
        };
        skeletons.iter().zip(Place::of_players(skeletons.len())).map(seated).collect()
    }

    /// Begins its own part of `gesture`.
    pub fn begin(&mut self, gesture: &Gesture, repeats: bool, time_s: f64) {
        self.gesture.begin(gesture.part_of(self.place.performer), repeats, time_s);
    }

    /// Follows `tracked` from now on, unless that is of the other player or older than what it follows.
    pub fn track(&mut self, tracked: &Tracked) {
        let is_newest = self.tracked.as_ref().is_none_or(|last| last.time_s <= tracked.time_s);
        if is_newest && tracked.performer == self.place.performer {
            self.tracked = Some(tracked.clone());
        }
    }

    pub fn is_gesturing(&self) -> bool {
        self.gesture.is_moving
    }

    /// Where it is on the floor, as X and Z, and how far it has risen.
    pub fn place(&self) -> Vec3 {
        let seat = self.place.seat(&self.skeleton.seat).xz();
        self.gesture.stance.map_or(seat.push(0.0), |stance| seat.lerp(&stance.hips.at, stance.risen).push(stance.risen))
    }

    /// From 0 on the bench to 1 upright.
    fn risen(&self) -> f32 {
        self.gesture.stance.map_or(0.0, |stance| stance.risen)
    }

    /// Moves the posture on by one tick. Only a body that `is_alive` breathes and blinks.
    pub fn step(&mut self, time_s: f64, arms: &Arms, is_alive: bool) {
        // A note puts a standing figure back on its bench.
        let mut played =
            Hand::BOTH.into_iter().flat_map(|hand| arms.arm(hand).strokes.all()).filter(|it| !it.is_expected());
        if self.risen() > 0.0 && played.any(|stroke| stroke.land_s.min(stroke.leave_s) > time_s - TICK_S) {
            self.gesture.begin(Gesture::default(), false, time_s);
        }
        self.gesture.step(time_s);
        self.left_foot.step(time_s, self.left_pedal);
        self.tracked.take_if(|tracked| time_s - tracked.time_s > Tracked::HOLDS_S);
        self.music.listen(time_s, arms, is_alive);
        let playing = self.music.posture(time_s, arms, ease(0.9, 0.2, self.risen()), is_alive);
        for (joint, springs) in Joint::in_body().zip(&mut self.springs) {
            let seen = self.tracked.as_ref().and_then(|tracked| tracked.rotations[joint.number()]);
            let (goal, lag_s) = match (joint.body_part(), seen) {
                // The arms are solved from the wrists, whatever a tracker says.
                (Some(BodyPart::UpperArm), _) => continue,
                (_, Some(rotation)) => (self.skeleton.body.clamp(joint, joint.angles(rotation)), TRACKED_LAG_S),
                (Some(BodyPart::Neck | BodyPart::Head), None) => (playing[joint.number()], HEAD_LAG_S),
                (_, None) => (playing[joint.number()], TRUNK_LAG_S),
            };
            springs.iter_mut().zip(&goal).for_each(|(spring, &goal)| spring.follow(goal, lag_s));
        }
    }

    /// The body for these hands, with the sustain pedal down by `pedal`. It rotates their forearms to meet its elbows.
    pub fn body(&self, pedal: f32, hands: &mut PerHand<Pose>) -> Body {
        const STANDING_SMILE: f32 = 0.55;
        /// The height and the Z at which a seated figure looks, and how far off and how high a standing one does.
        const KEYS_MM: [f32; 2] = [60.0, -110.0];
        const AHEAD_MM: [f32; 2] = [3000.0, 700.0];
        let (mut posture, stance) = (self.gesture.posture, self.gesture.stance);
        for (angles, springs) in posture.iter_mut().zip(self.springs) {
            *angles += Angles::from(springs.map(|spring| spring.value));
        }
        let keys = Vec3::new(self.place.seat(&self.skeleton.seat).x + self.music.gaze_mm.value, KEYS_MM[0], KEYS_MM[1]);
        let ahead = |stance: Stance| {
            let far = stance.hips.at + stance.hips.forward() * AHEAD_MM[0];
            keys.lerp(&Vec3::new(far.x, AHEAD_MM[1], far.y), stance.risen)
        };
        let mut face = self.music.mood.face;
        face.raise(Expression::Joy, STANDING_SMILE * self.risen());
        let bearing = Bearing {
            place: self.place,
            shift_mm: self.music.shift_mm.value,
            pedalling: self.left_foot.pedalling(pedal),
            stance,
            gaze: stance.map_or(keys, ahead),
            face: self.tracked.as_ref().and_then(|tracked| tracked.face).unwrap_or(face),
        };
        Body::new(&self.skeleton, posture, bearing, hands)
    }
}
