//! The gestures of walking on and off: the way from the wings to the bench and back, with a bow to the audience,
//! who sit on the treble side.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

use super::footwork::{Footing, Footprint, Footwork};
use super::gesture::{FootMove, Gesture};
use super::room::Place;
use crate::piano::{Hand, Performer, size};
use crate::rig::{Angles, Posture, Skeleton, Vec2};

const STEP_S: f64 = 0.58;
const RISING_S: f64 = 1.9;
/// A step is at most this share of the leg's length, or turns by this many radians.
const STRIDE_SHARE: f32 = 0.66;
const MAX_TURN: f32 = 0.85;
/// The line along which the players come and go, beside the treble end, and how far back it begins.
const AISLE_X_MM: f32 = size::WIDTH_MM + 560.0;
const WINGS_Z_MM: f32 = 3200.0;
/// The players of a duet bow this far to either side of the secondo's way to the bench.
const ASIDE_MM: f32 = 330.0;
/// How far a bow bends each joint from the hips to the head.
const BOW_DEGREES: [f32; 6] = [24.0, 9.0, 6.0, 0.0, 10.0, 6.0];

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
    fn new(skeletons: &[Arc<Skeleton>]) -> Self {
        let places = || Place::of_players(skeletons.len());
        let footings: Vec<_> = skeletons.iter().zip(places()).map(|(it, place)| Footing::seated(it, place)).collect();
        // Both take the stride of the shorter legs, so that neither catches up with the other.
        let legs_mm = skeletons.iter().map(|skeleton| skeleton.body.leg_mm(Hand::Right).iter().sum());
        let stride_mm = STRIDE_SHARE * legs_mm.fold(f32::MAX, f32::min);
        let middle_mm = footings.last().map_or(0.0, |footing| footing.spot.at.y);
        let walker = |(footing, place): (Footing, Place)| {
            let z_mm = middle_mm - if place.is_duet { ASIDE_MM * place.performer.side() } else { 0.0 };
            Walker { footing, stride_mm, way: vec![footing.spot], mark: Vec2::new(AISLE_X_MM, z_mm) }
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

    fn bow(&mut self) {
        let upright = Posture::default();
        let bowed = std::array::from_fn(|joint| Angles::x() * *BOW_DEGREES.get(joint).unwrap_or(&0.0));
        for (duration_s, posture) in [(0.4, upright), (0.9, bowed), (0.6, bowed), (1.0, upright), (0.3, upright)] {
            self.gesture.push(duration_s, &posture);
        }
    }
}

/// The figures of `skeletons` come in, bow together and sit down. The primo enters first, and the secondo sits first.
pub fn walk_on(skeletons: &[Arc<Skeleton>]) -> Gesture {
    let mut staging = Staging::new(skeletons);
    staging.all(0.2, |walker| {
        let wings = Footprint { at: walker.mark + Vec2::y() * WINGS_Z_MM, heading: 0.0 };
        Footwork::Start(walker.footing.spot.stride_to(wings))
    });
    staging.walk([0, 0], |walker| walker.go_to(walker.mark).turn_to(FRAC_PI_2));
    staging.bow();
    staging.walk([3, 0], |walker| {
        let (gate, spot) = (walker.gate(), walker.footing.spot.at);
        walker.go_to(gate).go_to(spot).turn_to(0.0)
    });
    staging.all(RISING_S, |_| Footwork::Sit);
    staging.gesture
}

/// The figures of `skeletons` rise, bow together and leave.
pub fn walk_off(skeletons: &[Arc<Skeleton>]) -> Gesture {
    let mut staging = Staging::new(skeletons);
    staging.all(RISING_S, |_| Footwork::Stand);
    staging.walk([0, 1], |walker| {
        let (gate, mark) = (walker.gate(), walker.mark);
        walker.go_to(gate).go_to(mark).turn_to(FRAC_PI_2)
    });
    staging.bow();
    staging.walk([0, 0], |walker| walker.go_to(walker.mark + Vec2::y() * WINGS_Z_MM));
    staging.gesture
}
