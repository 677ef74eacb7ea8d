//! How the body moves with the playing: it leans after the hands, sways with the phrases, looks ahead and breathes.

use std::f64::consts::TAU;
use std::sync::Arc;

use super::face::{Expression, Face};
use super::feet::LeftFoot;
use super::footwork::Footing;
use super::gesture::Gesture;
use super::gesture_layer::GestureLayer;
use super::phrase::Phrase;
use super::room::Place;
use super::seat::{Bearing, Body};
use super::stance::Stance;
use crate::motion::{Arms, Spring, TICK_S, ease};
use crate::piano::{Hand, Pedal, PerHand, Performer};
use crate::rig::{Angles, BodyPart, Joint, Pose, Posture, Rotation, Skeleton, Vec3, world};

/// How the trunk's lean is shared from the hips up, and the gaze between the neck and the head.
const SHARES: [f32; 6] = [0.3, 0.3, 0.22, 0.18, 0.5, 0.5];
/// The trunk's roll and yaw for each millimetre that the hands are off the middle.
const ROLL_DEGREES: f32 = 0.04;
const YAW_DEGREES: f32 = 0.035;
const BREATH_S: f64 = 4.2;
/// The two players of a duet blink this far apart.
const BLINK_APART_S: f64 = 1.9;

/// What a camera sees of the real player.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tracked {
    /// Each body joint's rotation against its parent, if the tracker has sent one.
    pub rotations: [Option<Rotation>; Joint::IN_BODY],
    /// The player's face, if the tracker has sent one.
    pub face: Option<Face>,
}

/// The state of one body's movement from tick to tick.
pub struct Pianist {
    pub skeleton: Arc<Skeleton>,
    place: Place,
    gesture: GestureLayer,
    pub tracked: Tracked,
    /// The pedal that the left foot is to hold down.
    pub left_pedal: Option<Pedal>,
    left_foot: LeftFoot,
    expression: Expression,
    is_alive: bool,
    /// Where the latest notes were, from the middle of the seat.
    attention_mm: f32,
    /// Where the eyes look. They get to a leap's key before the hand does.
    gaze_mm: Spring,
    /// From 0 to 1. A loud note raises it, which dips the head, and it then decays.
    accent: f32,
    phrase: Phrase,
    shift_mm: Spring,
    /// The angles of the trunk, the head and the collarbones.
    springs: [[Spring; 3]; 10],
}

impl Pianist {
    /// A pianist for each of one or two `skeletons`, the primo first.
    pub fn seat_all(skeletons: &[Arc<Skeleton>]) -> Vec<Self> {
        let seated = |(skeleton, performer): (&Arc<Skeleton>, Performer)| {
            let place = Place { performer, is_duet: skeletons.len() > 1 };
            Self {
                skeleton: Arc::clone(skeleton),
                place,
                gesture: GestureLayer::new(Footing::seated(skeleton, place)),
                tracked: Tracked::default(),
                left_pedal: None,
                left_foot: LeftFoot::default(),
                expression: Expression::default(),
                is_alive: false,
                attention_mm: 0.0,
                gaze_mm: Spring::default(),
                accent: 0.0,
                phrase: Phrase::default(),
                shift_mm: Spring::default(),
                springs: Default::default(),
            }
        };
        skeletons.iter().zip(Performer::BOTH).map(seated).collect()
    }

    /// Begins its own part of `gesture`.
    pub fn begin(&mut self, gesture: &Gesture, repeats: bool, time_s: f64) {
        self.gesture.begin(gesture.part_of(self.place.performer), repeats, time_s);
    }

    pub fn is_gesturing(&self) -> bool {
        self.gesture.is_moving
    }

    /// Where it is on the floor, as X and Z, and how far it has risen.
    pub fn place(&self) -> Vec3 {
        let seat = self.place.seat(&self.skeleton.seat).xz();
        self.gesture.stance.map_or(seat.push(0.0), |stance| seat.lerp(&stance.hips.at, stance.risen).push(stance.risen))
    }

    /// Moves the posture on by one tick. Only a body that `is_alive` breathes and blinks.
    pub fn step(&mut self, time_s: f64, arms: &Arms, is_alive: bool) {
        self.is_alive = is_alive;
        self.listen(time_s, arms);
        self.expression.step(time_s + BLINK_APART_S * f64::from(self.place.performer as u8), is_alive);
        self.left_foot.step(time_s, self.left_pedal);
        self.gesture.step(time_s);

        let playing = self.playing_posture(time_s, arms);
        let skeleton = &self.skeleton.body;
        for (joint, springs) in Joint::in_body().zip(&mut self.springs) {
            let tracked = self.tracked.rotations[joint.number()];
            let lag_s = match joint.body_part() {
                // The arms are solved from the wrists, whatever a tracker says.
                Some(BodyPart::UpperArm) => continue,
                _ if tracked.is_some() => 0.05,
                Some(BodyPart::Neck | BodyPart::Head) => 0.22,
                _ => 0.3,
            };
            let goal =
                tracked.map_or(playing[joint.number()], |rotation| skeleton.clamp(joint, joint.angles(rotation)));
            for (spring, &goal) in springs.iter_mut().zip(&goal) {
                spring.follow(goal, lag_s);
            }
        }
    }

    /// Takes in the notes that land now, and looks to the next leap. A note puts a standing figure back on its bench.
    fn listen(&mut self, time_s: f64, arms: &Arms) {
        /// A key that is this far from its hand's knuckles is looked at beforehand.
        const LEAP_MM: f32 = 150.0;
        let seat_mm = self.place.seat(&self.skeleton.seat).x;
        self.accent *= 1.0 - 5.0 * TICK_S as f32;
        let mut leap: Option<(f64, f32)> = None;
        for hand in Hand::BOTH {
            let wrist_mm = world::point(hand, arms.arm(hand).pose.wrist).x;
            for stroke in arms.arm(hand).strokes.all() {
                let key_mm = stroke.key.centre_mm();
                if stroke.land_s > time_s && (key_mm - wrist_mm).abs() > LEAP_MM {
                    leap = leap.filter(|sooner| sooner.0 < stroke.land_s).or(Some((stroke.land_s, key_mm - seat_mm)));
                }
                if stroke.is_expected() || stroke.leave_s < time_s - TICK_S {
                    continue;
                }
                if self.gesture.stance.is_some_and(|stance| stance.risen > 0.0) && stroke.land_s > time_s - TICK_S {
                    self.gesture.begin(Gesture::default(), false, time_s);
                }
                if (time_s - TICK_S..time_s).contains(&stroke.land_s) {
                    self.expression.hear(stroke.velocity);
                    self.phrase.hear(key_mm, hand);
                    self.attention_mm += 0.2 * (key_mm - seat_mm - self.attention_mm);
                    self.accent = self.accent.max((f32::from(stroke.velocity) / 127.0).powi(3));
                }
            }
        }
        let is_held =
            |hand: Hand| arms.arm(hand).strokes.all().iter().any(|it| (it.land_s..it.leave_s).contains(&time_s));
        self.phrase.step(Hand::BOTH.into_iter().any(is_held));
        self.gaze_mm.follow(leap.map_or(self.attention_mm, |leap| leap.1), 0.07);
    }

    fn playing_posture(&mut self, time_s: f64, arms: &Arms) -> Posture {
        let seat_mm = self.place.seat(&self.skeleton.seat).x;
        let from_seat = |hand: Hand| (world::point(hand, arms.arm(hand).pose.wrist).x - seat_mm) * hand.outward();
        let [left, right] =
            Hand::BOTH.map(|hand| if arms.arm(hand).is_at_keyboard() { from_seat(hand) } else { 135.0 });
        let middle_mm = (right - left) / 2.0;
        // Nobody leans into their partner.
        let is_to_partner = self.place.is_duet && middle_mm * self.place.performer.side() < 0.0;
        let lean_mm = if is_to_partner { 0.3 * middle_mm } else { middle_mm };
        self.shift_mm.follow(0.2 * (lean_mm - lean_mm.clamp(-200.0, 200.0)), 0.7);
        let apart_mm = (right + left - 450.0).max(0.0);
        let breath = f32::from(self.is_alive) * (TAU * time_s / BREATH_S).sin() as f32;
        let forward = 6.0 + 7.0 * self.expression.loudness + 0.02 * (apart_mm + middle_mm.abs()) + 3.0 * self.accent;
        let trunk = Angles::new(forward, YAW_DEGREES * middle_mm, ROLL_DEGREES * lean_mm) + self.phrase.sway();
        // The eyes do a part of the looking, and the head stays more level than the trunk.
        let looked_mm = self.attention_mm.midpoint(self.gaze_mm.value);
        let gaze = Angles::new(17.0 + 9.0 * self.accent, 0.7 * (looked_mm / 450.0).atan().to_degrees(), 0.0);
        let seated = self.gesture.stance.map_or(1.0, |stance| ease(0.9, 0.2, stance.risen));
        let mut posture = Posture::default();
        for (number, share) in SHARES.into_iter().enumerate() {
            let own = if number < BodyPart::Neck as usize { trunk } else { gaze - 0.6 * trunk };
            posture[number] = own * share * seated;
        }
        posture[BodyPart::UpperChest as usize].x -= 0.7 * breath;
        posture[BodyPart::Neck as usize].x += 0.6 * breath;
        for side in Hand::BOTH {
            posture[Joint::of(BodyPart::Shoulder, side).number()] = Angles::new(0.0, -5.0 * seated, 3.0 - 0.8 * breath);
        }
        posture
    }

    /// The body for these hands, with the sustain pedal down by `pedal`. It rotates their forearms to meet its elbows.
    pub fn body(&self, pedal: f32, hands: &mut PerHand<Pose>) -> Body {
        let mut posture = self.gesture.posture;
        for (angles, springs) in posture.iter_mut().zip(self.springs) {
            *angles += Angles::from(springs.map(|spring| spring.value));
        }
        let stance = self.gesture.stance;
        let keys = Vec3::new(self.place.seat(&self.skeleton.seat).x + self.gaze_mm.value, 60.0, -110.0);
        let ahead = |stance: Stance| {
            let far = stance.hips.at + stance.hips.forward() * 3000.0;
            keys.lerp(&Vec3::new(far.x, 700.0, far.y), stance.risen)
        };
        let mut face = self.expression.face;
        // A figure on its feet smiles.
        face.0[0] = face.0[0].max(stance.map_or(0.0, |stance| 0.55 * stance.risen));
        let bearing = Bearing {
            place: self.place,
            shift_mm: self.shift_mm.value,
            pedalling: self.left_foot.pedalling(pedal),
            stance,
            gaze: stance.map_or(keys, ahead),
            face: self.tracked.face.unwrap_or(face),
        };
        Body::new(&self.skeleton, posture, bearing, hands)
    }
}
