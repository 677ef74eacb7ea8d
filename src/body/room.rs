//! Where the floor, the pedals and each player's seat are in the world.

use crate::motion::{ease, seat_x_mm};
use crate::piano::{Performer, size};
use crate::rig::{Seat, Vec2, Vec3};

/// The floor's height, which is below the white keys' tops.
pub const FLOOR_MM: f32 = -720.0;
/// Where a heel stands behind the middle pedal, and how far apart the pedals are.
pub const HEEL_MM: Vec3 = Vec3::new(size::MIRROR_MM, FLOOR_MM, 10.0);
pub const PEDAL_PITCH_MM: f32 = 115.0;
/// How far the toes are raised with a pedal up, and down.
pub const FOOT_DEGREES: [f32; 2] = [19.0, 10.0];

/// Whose place at the piano a figure has.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    pub performer: Performer,
    pub is_duet: bool,
}

/// The nearest place to `at` that is clear of the piano and the bench, for a figure that stood up at `spot`. Both are X and Z.
pub fn clear_of_furniture(at: Vec2, spot: Vec2) -> Vec2 {
    /// Between these distances from the keyboard's middle, a figure comes clear of the piano, and of the bench.
    const PIANO_MM: [f32; 2] = [1000.0, 1500.0];
    const BENCH_MM: [f32; 2] = [650.0, 1150.0];
    const FREE_MM: f32 = 900.0;
    let [ahead_mm, back_mm] =
        [PIANO_MM, BENCH_MM].map(|[from, to]| FREE_MM * ease(from, to, (at.x - size::MIRROR_MM).abs()));
    Vec2::new(at.x, at.y.clamp(spot.y - ahead_mm, spot.y + back_mm))
}

impl Place {
    /// That of a soloist's partner in a dance, who has no seat.
    pub const GUEST: Self = Self { performer: Performer::Secondo, is_duet: false };

    /// Those of one player or two, the primo's first.
    pub fn of_players(count: usize) -> impl Iterator<Item = Self> {
        Performer::BOTH.map(|performer| Self { performer, is_duet: count > 1 }).into_iter().take(count)
    }

    /// The point of the bench's top that the hips are over.
    pub fn seat(self, seat: &Seat) -> Vec3 {
        /// The secondo sits further back, so that the primo's elbow can pass in front.
        const SECONDO_BACK_MM: f32 = 40.0;
        let back_mm = if self.performer == Performer::Secondo { SECONDO_BACK_MM } else { 0.0 };
        Vec3::new(size::MIRROR_MM + seat_x_mm(self.performer, self.is_duet), seat.height_mm, seat.distance_mm + back_mm)
    }

    /// Where the ankles are when the figure has stood up, between the bench and the keys, as X and Z.
    pub fn standing_spot(self, seat: &Seat) -> Vec2 {
        let seat = self.seat(seat);
        Vec2::new(seat.x, (seat.z - 215.0).max(0.55 * seat.z))
    }

    pub fn works_pedals(self) -> bool {
        !self.is_duet || self.performer == Performer::Secondo
    }
}
