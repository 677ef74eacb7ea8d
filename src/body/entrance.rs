//! The gestures of walking on and off: the way from the wings to the bench and back, with a bow to the audience,
//! who sit on the treble side.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

use super::footwork::{Footing, Footprint, Footwork};
use super::gesture::{FootMove, Gesture, Keyframe};
use super::room::Place;
use crate::piano::{Hand, Performer, size};
use crate::rig::{Angles, Axis, BodyPart, Bone, Joint, Posture, Skeleton, Vec2};

const STEP_S: f64 = 0.55;
const RISING_S: f64 = 1.9;
/// A step is at most this share of the leg's length, or turns by this many radians.
const STRIDE_SHARE: f32 = 0.63;
const MAX_TURN: f32 = 0.85;
/// The line along which the players come and go, beside the treble end, and how far back it begins.
const AISLE_X_MM: f32 = size::WIDTH_MM + 560.0;
const WINGS_Z_MM: f32 = 3200.0;
/// The players of a duet bow this far to either side of the secondo's way to the bench.
const ASIDE_MM: f32 = 330.0;
/// How far a bow bends each joint from the hips to the head.
const BOW_DEGREES: [f32; 6] = [24.0, 9.0, 6.0, 0.0, 10.0, 6.0];
/// The angles of the right arm that lay its hand on the heart.
const HEART_SHOULDER: Angles = Angles::new(-24.0, -82.0, -28.0);
const HEART_ARM: [(Bone, Axis, f32); 3] =
    [(Bone::Forearm, Axis::Pitch, 108.0), (Bone::Forearm, Axis::Roll, 25.0), (Bone::Hand, Axis::Pitch, 8.0)];
/// A figure that begins beside the piano stands for this long, most of which is before the first frame.
const WAITING_S: f64 = 1.2;
/// A short bow goes this share of the way.
const SHORT_BOW: f32 = 0.55;
/// In a short walk, a soloist bows this far beyond the treble end.
const BESIDE_MM: f32 = 260.0;

/// How much time the players take over coming and going.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ceremony {
    /// They begin and end beside the piano, and not in the wings.
    pub has_short_walk: bool,
    pub has_short_bow: bool,
}

/// One figure's way over the floor, and the steps that it takes along it.
struct Walker {
    footing: Footing,
    stride_mm: f32,
    /// The way since the last steps were taken. It begins where the figure stands.
    way: Vec<Footprint>,
    /// Where it bows.
    mark: Vec2,
}

impl Walker {
    fn end(&self) -> Footprint {
        self.way[self.way.len() - 1]
    }

    fn turn_to(&mut self, heading: f32) -> &mut Self {
        let end = self.end();
        self.way.push(Footprint { heading: end.heading + (heading - end.heading + PI).rem_euclid(TAU) - PI, ..end });
        self
    }

    fn go_to(&mut self, at: Vec2) -> &mut Self {
        let way = at - self.end().at;
        let heading = self.turn_to(way.x.atan2(-way.y)).end().heading;
        self.way.push(Footprint { at, heading });
        self
    }

    /// The end of the gap between the bench and the keys.
    fn gate(&self) -> Vec2 {
        Vec2::new(size::WIDTH_MM + 130.0, self.footing.spot.at.y)
    }

    /// The steps along the way, which end with the feet side by side.
    fn steps(&mut self) -> Vec<Option<Footwork>> {
        let way = std::mem::take(&mut self.way);
        let cost =
            |[a, b]: &[Footprint; 2]| (b.at - a.at).norm() / self.stride_mm + (b.heading - a.heading).abs() / MAX_TURN;
        let costs: Vec<f32> = way.array_windows().map(cost).collect();
        let total: f32 = costs.iter().sum();
        let count = total.ceil() as usize;
        let along = |step: usize| {
            let mut left = total * step.min(count) as f32 / count as f32;
            for ([from, to], &cost) in way.array_windows().zip(&costs) {
                if left < cost {
                    return from.lerp(*to, left / cost);
                }
                left -= cost;
            }
            way[way.len() - 1]
        };
        // The foot on the inside of a turn leads.
        let mut side = if along(1).heading < way[0].heading { Hand::Right } else { Hand::Left };
        self.way.push(along(count));
        let step = |number: usize| {
            side = side.other();
            let step = Some(Footwork::Step(side, self.footing.closed(side).stride_to(along(number))));
            self.footing = self.footing.after(step);
            step
        };
        (1..=count + 1).map(step).collect()
    }
}

/// A gesture that is being put together, with a walker for each figure.
struct Staging {
    gesture: Gesture,
    walkers: Vec<Walker>,
}

impl Staging {
    fn new(skeletons: &[Arc<Skeleton>], ceremony: Ceremony) -> Self {
        let places = || Place::of_players(skeletons.len());
        let footings: Vec<_> = skeletons.iter().zip(places()).map(|(it, place)| Footing::seated(it, place)).collect();
        // Both take the stride of the shorter legs, so that neither catches up with the other.
        let legs_mm = skeletons.iter().map(|skeleton| skeleton.body.leg_mm(Hand::Right).iter().sum());
        let stride_mm = STRIDE_SHARE * legs_mm.fold(f32::MAX, f32::min);
        let middle_mm = footings.last().map_or(0.0, |footing| footing.spot.at.y);
        let walker = |(footing, place): (Footing, Place)| {
            let z_mm = middle_mm - if place.is_duet { ASIDE_MM * place.performer.side() } else { 0.0 };
            let x_mm = if ceremony.has_short_walk && !place.is_duet { size::WIDTH_MM + BESIDE_MM } else { AISLE_X_MM };
            Walker { footing, stride_mm, way: vec![footing.spot], mark: Vec2::new(x_mm, z_mm) }
        };
        let walkers = footings.into_iter().zip(places()).map(walker).collect();
        Self { gesture: Gesture::default(), walkers }
    }

    /// Adds a step in which each figure does what `footwork` gives for it.
    fn add(&mut self, duration_s: f64, mut footwork: impl FnMut(&mut Walker, usize) -> Option<Footwork>) {
        let step = self.gesture.steps_s.len();
        self.gesture.steps_s.push(duration_s);
        for (walker, performer) in self.walkers.iter_mut().zip(Performer::BOTH) {
            let moved = |footwork| FootMove { step, performer: Some(performer), footwork };
            self.gesture.footwork.extend(footwork(walker, performer as usize).map(moved));
        }
    }

    /// Has all do the same.
    fn all(&mut self, duration_s: f64, footwork: impl Fn(&Walker) -> Footwork) {
        self.add(duration_s, |walker, _| {
            let own = Some(footwork(walker));
            walker.footing = walker.footing.after(own);
            walker.way = vec![walker.footing.middle()];
            own
        });
    }

    /// Walks each figure along the way that `plan` lays, after so many `waits` of one step.
    fn walk(&mut self, waits: [usize; 2], plan: impl Fn(&mut Walker) -> &mut Walker) {
        let planned = |(walker, waits): (&mut Walker, usize)| [vec![None; waits], plan(walker).steps()].concat();
        let waits = if self.walkers.len() > 1 { waits } else { [0; 2] };
        let steps: Vec<Vec<Option<Footwork>>> = self.walkers.iter_mut().zip(waits).map(planned).collect();
        for index in 0..steps.iter().map(Vec::len).max().unwrap_or(0) {
            self.add(STEP_S, |_, who| steps[who].get(index).copied().flatten());
        }
    }

    /// The right hand goes to the heart, the left arm stays by the side, and the back bends.
    fn bow(&mut self, is_short: bool) {
        // The times to raise the hand, to go down, to stay and to come up, and how far down each of those ends.
        let steps = if is_short {
            [(0.45, 0.1), (0.45, SHORT_BOW), (0.15, SHORT_BOW), (0.65, 0.0)]
        } else {
            [(0.7, 0.0), (0.9, 1.0), (0.6, 1.0), (1.1, 0.0)]
        };
        for (index, (duration_s, depth)) in steps.into_iter().enumerate() {
            let mut posture: Posture =
                std::array::from_fn(|joint| Angles::x() * depth * *BOW_DEGREES.get(joint).unwrap_or(&0.0));
            let bent: f32 = posture[..BodyPart::Neck as usize].iter().map(|angles| angles.x).sum();
            let raised = f32::from(index + 1 < steps.len());
            // An arm hangs straight down unless it is turned, so each is turned to go with the chest.
            let [left, right] = Hand::BOTH.map(|side| Joint::of(BodyPart::UpperArm, side));
            let [forward, inward, out]: [f32; 3] = (HEART_SHOULDER * raised).into();
            let carried = right.rotation(Angles::new(bent + forward, 0.0, out)) * right.rotation(Angles::y() * inward);
            posture[right.number()] = right.angles(carried);
            posture[left.number()].x = 0.55 * bent;
            let step = self.gesture.steps_s.len();
            self.gesture.push(duration_s, &posture);
            self.gesture.moves.extend(HEART_ARM.map(|(bone, axis, degrees)| {
                let joint = Joint::of_hand(Hand::Right, bone);
                Keyframe { step, performer: None, joint, axis, degrees: degrees * raised }
            }));
        }
    }
}

/// The figures of `skeletons` come in, bow together and sit down. The primo enters first, and the secondo sits first.
pub fn walk_on(skeletons: &[Arc<Skeleton>], ceremony: Ceremony) -> Gesture {
    let mut staging = Staging::new(skeletons, ceremony);
    let start =
        |walker: &Walker, at, heading| Footwork::Start(walker.footing.spot.stride_to(Footprint { at, heading }));
    if ceremony.has_short_walk {
        staging.all(WAITING_S, |walker| start(walker, walker.mark, FRAC_PI_2));
    } else {
        staging.all(0.2, |walker| start(walker, walker.mark + Vec2::y() * WINGS_Z_MM, 0.0));
        staging.walk([0, 0], |walker| walker.go_to(walker.mark).turn_to(FRAC_PI_2));
    }
    staging.bow(ceremony.has_short_bow);
    staging.walk([3, 0], |walker| {
        let (gate, spot) = (walker.gate(), walker.footing.spot.at);
        walker.go_to(gate).go_to(spot).turn_to(0.0)
    });
    staging.all(RISING_S, |_| Footwork::Sit);
    staging.gesture
}

/// The figures of `skeletons` rise, bow together and leave.
pub fn walk_off(skeletons: &[Arc<Skeleton>], ceremony: Ceremony) -> Gesture {
    let mut staging = Staging::new(skeletons, ceremony);
    staging.all(RISING_S, |_| Footwork::Stand);
    staging.walk([0, 1], |walker| {
        let (gate, mark) = (walker.gate(), walker.mark);
        walker.go_to(gate).go_to(mark).turn_to(FRAC_PI_2)
    });
    staging.bow(ceremony.has_short_bow);
    if ceremony.has_short_walk {
        staging.add(0.5, |_, _| None);
    } else {
        staging.walk([0, 0], |walker| walker.go_to(walker.mark + Vec2::y() * WINGS_Z_MM));
    }
    staging.gesture
}
