//! What a tracker sees of a real player, and the layer that follows it with the face and the arms.

use super::arms::FreeArm;
use super::face::{Expression, Face};
use super::footwork::Stride;
use crate::motion::{Spring, ease};
use crate::piano::{Hand, PerHand, Performer};
use crate::rig::{Joint, Rotation, Vec3};

/// A face's weights, the arms, and the way back to the music follow with these lags.
const FACE_LAG_S: f32 = 0.025;
const ARM_LAG_S: f32 = 0.08;
const FADING_LAG_S: f32 = 0.25;
/// A voice counts as switched off once nothing has come for this long.
const VOICE_HOLDS_S: f64 = 0.5;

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
    /// Each arm that was seen, as a figure that faces the piano would hold it.
    pub arms: PerHand<Option<FreeArm>>,
    pub standing: Option<Standing>,
}

/// A player on their feet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Standing {
    /// How far they are from where they sat.
    pub way: Stride,
    /// From each hip to its ankle, if that was seen, in lengths of the leg and as a figure that faces the piano has it.
    pub feet: PerHand<Option<Vec3>>,
}

impl Tracked {
    /// How long it holds. If nothing newer has come by then, the player is lost and the music takes the body back.
    pub const HOLDS_S: f64 = 1.0;
    /// The figure runs about this far behind what it is told.
    pub const LAG_S: f64 = 0.06;

    /// The same with left and right exchanged.
    pub fn mirror_image(self) -> Self {
        let reflected = |direction: Vec3| Vec3::new(-direction.x, direction.y, direction.z);
        let mut rotations = self.rotations;
        for joint in Joint::in_body() {
            let other = joint.body_part().zip(joint.side()).map_or(joint, |(part, side)| Joint::of(part, side.other()));
            rotations[joint.number()] =
                self.rotations[other.number()].map(|it| Rotation::new(-reflected(it.scaled_axis())));
        }
        let standing = self.standing.map(|Standing { way, feet }| Standing {
            way: Stride { right_mm: -way.right_mm, degrees: -way.degrees, ..way },
            feet: PerHand::from_fn(|side| feet[side.other()].map(reflected)),
        });
        let arms = PerHand::from_fn(|side| self.arms[side.other()].map(|arm| arm.map(reflected)));
        Self { rotations, face: self.face.map(Face::mirror_image), arms, standing, ..self }
    }
}

/// The newest of what has been seen and heard, and how far the figure has come to follow it.
#[derive(Default)]
pub struct TrackerLayer {
    pub tracked: Option<Tracked>,
    /// The voice's mouth, and when it was heard.
    pub voice: Option<(f64, Face)>,
    seen_face: [Spring; Expression::COUNT],
    heard_face: [Spring; Expression::COUNT],
    /// From 0 to 1: how far the face is the player's, and how far the mouth is the voice's.
    pub seen: Spring,
    heard: Spring,
    /// Each arm's directions, and how far it is followed.
    arms: PerHand<([[Spring; 3]; 4], Spring)>,
}

impl TrackerLayer {
    /// Moves on by one tick. A figure that `is_standing` follows an arm wherever it is, and a seated one only if it is raised.
    pub fn step(&mut self, time_s: f64, is_standing: bool) {
        /// A forearm is raised once it points up this steeply, or its elbow is this high.
        const RAISED_FOREARM: [f32; 2] = [0.2, 0.5];
        const RAISED_ELBOW: [f32; 2] = [-0.35, -0.1];
        self.tracked.take_if(|tracked| time_s - tracked.time_s > Tracked::HOLDS_S);
        self.voice.take_if(|voice| time_s - voice.0 > VOICE_HOLDS_S);
        let seen = self.tracked.as_ref().and_then(|tracked| tracked.face);
        let faces = [
            (seen, &mut self.seen_face, &mut self.seen),
            (self.voice.map(|it| it.1), &mut self.heard_face, &mut self.heard),
        ];
        for (face, springs, share) in faces {
            share.follow(f32::from(face.is_some()), if face.is_some() { ARM_LAG_S } else { FADING_LAG_S });
            let weights = face.into_iter().flat_map(Face::weights);
            springs.iter_mut().zip(weights).for_each(|(spring, weight)| spring.follow(weight, FACE_LAG_S));
        }
        for side in Hand::BOTH {
            let (springs, share) = &mut self.arms[side];
            let arm = self.tracked.as_ref().and_then(|tracked| tracked.arms[side]);
            for (springs, goal) in springs.iter_mut().zip(arm.into_iter().flat_map(FreeArm::directions)) {
                for (spring, &goal) in springs.iter_mut().zip(&goal) {
                    if share.value > 1e-3 { spring.follow(goal, ARM_LAG_S) } else { *spring = Spring::at(goal) }
                }
            }
            let raised = |arm: FreeArm| {
                ease(RAISED_FOREARM[0], RAISED_FOREARM[1], arm.lower.y).max(ease(
                    RAISED_ELBOW[0],
                    RAISED_ELBOW[1],
                    arm.upper.y,
                ))
            };
            let goal = arm.map_or(0.0, |arm| if is_standing { 1.0 } else { raised(arm) });
            share.follow(goal, if arm.is_some() { 2.0 * ARM_LAG_S } else { FADING_LAG_S });
        }
    }

    /// The face that the `music` asks for, after all that has been seen and heard.
    pub fn face(&self, music: Face) -> Face {
        let [seen, heard] = [self.seen_face, self.heard_face]
            .map(|springs| Face::of(Expression::ALL.into_iter().zip(springs.map(|it| it.value))));
        // With a voice to follow, the music no longer opens the mouth.
        let music = music.with_mouth(Face::default(), self.heard.value);
        music.blend(seen, self.seen.value).with_voice(Face::default().blend(heard, self.heard.value))
    }

    /// The player's arm, and how far it is followed.
    pub fn arm(&self, side: Hand) -> Option<(FreeArm, f32)> {
        let (springs, share) = self.arms[side];
        let [upper, lower, along, back] = springs.map(|springs| Vec3::from(springs.map(|spring| spring.value)));
        Some((FreeArm::new(upper, lower, along, back)?, share.value.min(1.0))).filter(|_| share.value > 1e-3)
    }
}
