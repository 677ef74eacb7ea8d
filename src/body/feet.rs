//! The feet of a seated player, at the pedals or flat on the floor.

use super::footwork::Footprint;
use super::room::{FLOOR_MM, FOOT_DEGREES, HEEL_MM, PEDAL_PITCH_MM, Place};
use super::stance::FootPose;
use crate::motion::{Spring, ease};
use crate::piano::{Hand, Pedal, PerHand};
use crate::rig::{BodyPart, Skeleton, Vec2};

/// The left foot stays at its pedal for this long after it has let it up.
const LINGER_S: f64 = 4.0;

/// What the feet do at the pedals. Each value is from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pedalling {
    /// How far the soft, the sostenuto and the sustain pedal are down.
    pub depths: [f32; 3],
    /// How far the left foot has come from the floor to the pedals, and from the soft to the sostenuto.
    left_at_pedals: f32,
    left_at_sostenuto: f32,
}

/// The left foot's state from tick to tick.
#[derive(Default)]
pub struct LeftFoot {
    used_s: Option<f64>,
    last: Option<Pedal>,
    springs: [Spring; 3],
}

impl LeftFoot {
    pub fn step(&mut self, time_s: f64, held: Option<Pedal>) {
        self.used_s = held.map(|_| time_s).or(self.used_s.filter(|used_s| time_s - used_s < LINGER_S));
        self.last = held.or(self.last);
        let [at_pedals, at_sostenuto, down] = &mut self.springs;
        at_pedals.follow(f32::from(self.used_s.is_some()), if held.is_some() { 0.09 } else { 0.3 });
        at_sostenuto.follow(f32::from(self.last == Some(Pedal::Sostenuto)), 0.07);
        down.follow(f32::from(held.is_some()) * ease(0.6, 0.9, at_pedals.value), 0.04);
    }

    /// Both feet, with the sustain pedal down by `sustain`.
    pub fn pedalling(&self, sustain: f32) -> Pedalling {
        let [left_at_pedals, left_at_sostenuto, down] = self.springs.map(|spring| spring.value.clamp(0.0, 1.0));
        let depths = [down * (1.0 - left_at_sostenuto), down * left_at_sostenuto, sustain];
        Pedalling { depths, left_at_pedals, left_at_sostenuto }
    }
}

impl Pedalling {
    /// Each foot rocks on its heel with its pedal, or stands flat.
    pub fn feet(&self, skeleton: &Skeleton, place: Place) -> PerHand<FootPose> {
        let seat = place.seat(&skeleton.seat);
        let extender = skeleton.seat.extender;
        let ankle_z = HEEL_MM.z + extender.z + skeleton.body.ankle.z;
        let at_pedal = |pedals_right: f32, depth: f32| FootPose {
            print: Footprint { at: Vec2::new(HEEL_MM.x + PEDAL_PITCH_MM * pedals_right, ankle_z), heading: 0.0 },
            pitch: -(FOOT_DEGREES[0] + (FOOT_DEGREES[1] - FOOT_DEGREES[0]) * depth).to_radians(),
            lift_mm: extender.y,
        };
        let flat = |side: Hand| {
            let x_mm = seat.x + 1.5 * skeleton.body.offset(BodyPart::UpperLeg, side).x;
            let back_mm = if extender.y > 0.0 { 20.0 } else { 0.25 * (seat.y - FLOOR_MM) };
            FootPose {
                lift_mm: extender.y,
                ..FootPose::flat(Footprint { at: Vec2::new(x_mm, ankle_z + back_mm), heading: 0.0 })
            }
        };
        if !place.works_pedals() {
            return PerHand::from_fn(flat);
        }
        let [soft, sostenuto, sustain] = self.depths;
        let left = at_pedal(self.left_at_sostenuto - 1.0, soft + sostenuto);
        PerHand([flat(Hand::Left).towards(left, self.left_at_pedals), at_pedal(1.0, sustain)])
    }
}
