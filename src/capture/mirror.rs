//! From the landmarks of each frame to what a figure should do.

use image::RgbImage;

use super::crop;
use super::face::{self, FaceReader};
use super::finder::Found;
use super::posture::{Posture, PostureReader};
use super::signal::Smoother;
use crate::body::{Face, TRUNK_SHARES, Tracked};
use crate::piano::Hand;
use crate::rig::{Angles, BodyPart, Joint, Rotation};

/// What was last seen of a face or a body holds for this long, so that a missed frame shows no twitch.
const HOLDS_S: f64 = 0.4;
/// Somebody who appears after this long may be somebody else, or sit somewhere else.
const FORGOTTEN_S: f64 = 5.0;

/// Reads one player.
pub struct Mirror {
    face_reader: FaceReader,
    posture_reader: PostureReader,
    head_smoother: Smoother<3>,
    /// The latest of each, with its time. The head is against the camera.
    face: Option<(f64, Face)>,
    posture: Option<(f64, Posture)>,
    head: Option<(f64, Rotation)>,
    /// The head that the user has called neutral.
    neutral: Option<Rotation>,
}

impl Default for Mirror {
    fn default() -> Self {
        let (face_reader, posture_reader) = Default::default();
        let head_smoother = Smoother::new(0.8, 4.0);
        Self { face_reader, posture_reader, head_smoother, face: None, posture: None, head: None, neutral: None }
    }
}

/// The time since `last`, or that of one frame.
fn step_s<T>(last: &Option<(f64, T)>, time_s: f64) -> f32 {
    last.as_ref().map_or(1.0 / 30.0, |last| (time_s - last.0).min(HOLDS_S) as f32)
}

fn held<T: Copy>(last: Option<(f64, T)>, time_s: f64) -> Option<T> {
    last.filter(|last| time_s - last.0 <= HOLDS_S).map(|last| last.1)
}

impl Mirror {
    /// Makes the player's face and pose of this moment those of a pianist who looks straight ahead.
    pub fn set_neutral(&mut self) {
        self.face_reader.set_neutral();
        self.posture_reader.set_neutral();
        self.neutral = self.head.map(|head| head.1);
    }

    /// The pitch, the yaw and the roll of the head, if it is held at `time_s`.
    pub fn head_angles(&self, time_s: f64) -> Option<Angles> {
        let neutral = self.neutral.unwrap_or_default();
        held(self.head, time_s).map(|head| Joint::of(BodyPart::Head, Hand::Right).angles(neutral.inverse() * head))
    }

    /// Takes in what was `found` in the `picture` of `time_s`. The result has nothing once the player is lost.
    pub fn read(&mut self, picture: &RgbImage, found: &Found, time_s: f64) -> Tracked {
        if self.neutral.is_none() && self.head.is_some_and(|head| time_s - head.0 > FORGOTTEN_S) {
            *self = Self::default();
        }
        let head_joint = Joint::of(BodyPart::Head, Hand::Right);
        let mut head = None;
        if let Some(points) = &found.face {
            let rotation = *head.insert(face::head_rotation(points));
            self.face = Some((time_s, self.face_reader.read(picture, points, rotation, step_s(&self.face, time_s))));
        }
        let face = held(self.face, time_s);
        if let Some(pose) = found.pose.as_ref().filter(|_| self.posture.is_none_or(|last| last.0 < found.pose_s)) {
            let posture = self.posture_reader.read(pose, crop::size(picture), step_s(&self.posture, found.pose_s));
            head = head.or(face.is_none().then_some(posture.head));
            self.posture = Some((found.pose_s, posture));
        }
        if let Some(angles) = head.map(|head| head_joint.angles(head)).filter(|angles| angles.sum().is_finite()) {
            let angles = self.head_smoother.follow(angles, step_s(&self.head, time_s));
            self.head = Some((time_s, head_joint.rotation(angles)));
        }

        let mut tracked = Tracked { time_s, face, ..Tracked::default() };
        let mut chest = Rotation::identity();
        if let Some(posture) = held(self.posture, time_s) {
            chest = head_joint.rotation(Angles::y() * posture.standing.map_or(0.0, |standing| standing.way.degrees));
            for (joint, share) in Joint::in_body().zip(TRUNK_SHARES) {
                chest *= *tracked.rotations[joint.number()].insert(joint.rotation(posture.trunk * share));
            }
            for side in Hand::BOTH {
                let joint = Joint::of(BodyPart::Shoulder, side);
                tracked.rotations[joint.number()] = Some(joint.rotation(Angles::z() * -posture.shrugs_degrees[side]));
            }
            (tracked.arms, tracked.standing) = (posture.arms, posture.standing);
        }
        if let Some(angles) = self.head_angles(time_s) {
            let half = (chest.inverse() * head_joint.rotation(angles)).powf(0.5);
            tracked.rotations[BodyPart::Neck as usize..=BodyPart::Head as usize].fill(Some(half));
        }
        tracked
    }
}
