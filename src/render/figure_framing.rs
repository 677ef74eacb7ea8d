//! What each view of the figures shows: all of them, their faces, or their feet.

use super::camera::Subject;
use super::scene::Scene;
use crate::body::Figure;
use crate::body::room::{FLOOR_MM, HEEL_MM, Place};
use crate::mesh::TAIL_MM;
use crate::piano::size;
use crate::rig::{BodyPart, Vec2, Vec3};

impl Scene {
    /// The figures, without a dancing partner who waits in the wings while the pianist sits.
    pub(super) fn on_stage(&self) -> impl Iterator<Item = &Figure> {
        let is_seated = self.figure.body.is_none_or(|body| body.bearing.stance.is_none());
        self.figures().filter(move |it| !(is_seated && it.body.is_some_and(|body| body.bearing.place == Place::GUEST)))
    }

    /// The figures, whom the camera follows when they rise, and as much of the grand as there is room for.
    pub(super) fn whole_figures(&self) -> Subject {
        /// The camera stays behind when a figure goes further than this into the wings. A narrow picture, which would
        /// lose it sooner, follows further.
        const MAX_FOLLOWED_Z_MM: [f32; 2] = [900.0, 2300.0];
        /// Where the camera stands for the whole piano, and when zoomed in as far as it goes.
        const DISTANCES_MM: [f32; 2] = [4400.0, 2600.0];
        /// How much taller a figure is on its feet.
        const RISE_MM: f32 = 470.0;
        /// Room for a foot that steps towards the audience before the focus has followed.
        const STEP_MM: f32 = 500.0;
        let zoom = self.orbit().zoom * if self.falling.is_some() { 2.0 } else { 1.0 };
        let (place, risen) = (self.focus.figures, self.focus.risen);
        let crown_mm = |figure: &Figure| figure.skeleton.body.seated_height_mm() + figure.skeleton.seat.height_mm;
        let top_mm = self.on_stage().map(crown_mm).fold(450.0, f32::max) + RISE_MM * risen + 30.0;
        // The focus lags behind a figure that rises, and its head must not be cut off meanwhile.
        let head_mm =
            |figure: &Figure| figure.transforms()[BodyPart::Head as usize].translation.y + figure.skeleton.body.crown.y;
        let top_mm = self.on_stage().map(head_mm).fold(top_mm, f32::max);
        let seat_mm = self.on_stage().map(|figure| figure.skeleton.seat.distance_mm).fold(0.0, f32::max);
        let half_mm = if self.is_duet() { 560.0 + 250.0 * risen } else { 380.0 };
        let tail_mm = (300.0 + 1200.0 * (self.aspect() - 0.56)).clamp(300.0, -TAIL_MM);
        let [hands_left, hands_right] = self.hands_mm();

        let middle = size::MIRROR_MM;
        let whole = corners(
            [middle - half_mm, middle + half_mm.max(0.4 * tail_mm)],
            [FLOOR_MM, top_mm],
            [-tail_mm, seat_mm + 240.0],
        );
        let across = [hands_left.min(middle - 0.6 * half_mm), hands_right.max(middle + 0.6 * half_mm)];
        let near = corners(across, [-40.0, top_mm], [-200.0, seat_mm + 150.0]);
        let (x, z) = (place.x, place.y.min(MAX_FOLLOWED_Z_MM[usize::from(self.is_upright())]));
        let standing =
            corners([x - half_mm, x + half_mm + STEP_MM], [FLOOR_MM, top_mm], [z - 0.7 * tail_mm, z + 500.0]);
        let standing_near = corners([x - half_mm, x + half_mm], [0.0, top_mm], [z - 400.0, z + 400.0]);
        let nearer = (1.0 - zoom.powi(-2)).max(0.0);
        let point =
            |at: usize| whole[at].lerp(&near[at], nearer).lerp(&standing[at].lerp(&standing_near[at], nearer), risen);
        let bottom = if self.is_upright() { 0.93 } else { 1.0 };
        let area = [Vec2::new(0.02, 0.05), Vec2::new(0.98, bottom)];
        let distance_mm = DISTANCES_MM[0] - (DISTANCES_MM[0] - DISTANCES_MM[1]) * nearer;
        Subject {
            points: (0..8).map(point).collect(),
            area,
            spare_before: Vec2::new(0.5, 0.6),
            fill: zoom.min(1.0),
            distance_mm,
        }
    }

    /// The heads and the shoulders. The camera goes only part of the way with a head, so that it is seen to move.
    pub(super) fn faces(&self) -> Subject {
        const FOLLOWED: f32 = 0.6;
        /// A player's head is about this far ahead of the hips.
        const LEAN_MM: f32 = 90.0;
        /// Zooming in leaves less of the chest, down to the last of these.
        const CHESTS_MM: [f32; 2] = [240.0, 60.0];
        let zoom = self.orbit().zoom;
        let chest_mm = CHESTS_MM[1] + (CHESTS_MM[0] - CHESTS_MM[1]) / zoom.max(1.0).powi(2);
        let bust = |figure: &Figure| {
            let (skeleton, seat) = (&figure.skeleton.body, &figure.skeleton.seat);
            let bearing = figure.body.map(|body| body.bearing);
            let height_mm = skeleton.seated_height_mm() - skeleton.crown.y;
            let place = bearing.map(|it| it.place).unwrap_or_default();
            let usual = place.seat(seat) + Vec3::new(0.0, height_mm, -LEAN_MM);
            let risen = bearing.and_then(|it| it.stance).map_or(0.0, |stance| stance.risen);
            let head = bearing.map_or(usual, |_| figure.transforms()[BodyPart::Head as usize].translation.vector);
            let at = usual.lerp(&head, FOLLOWED + (1.0 - FOLLOWED) * risen);
            let half_mm = 0.55 * skeleton.crown.y + 0.25 * chest_mm;
            let heights = [at.y - chest_mm, at.y + 1.15 * skeleton.crown.y];
            corners([at.x - half_mm, at.x + half_mm], heights, [at.z - half_mm - 40.0, at.z + half_mm])
        };
        let area = [Vec2::new(0.02, 0.05), Vec2::new(0.98, 1.0)];
        // There is more room on the side that they look to.
        let (points, spare_before) = (self.on_stage().flat_map(bust).collect(), Vec2::new(0.36, 0.35));
        Subject { points, area, spare_before, fill: zoom.min(1.0), distance_mm: 1900.0 }
    }

    /// The pedals, or those of an extender, with the heels and the shins.
    pub(super) fn feet(&self) -> Subject {
        let works_pedals = |figure: &&Figure| figure.body.is_some_and(|body| body.bearing.place.works_pedals());
        let heel = HEEL_MM + self.figures().find(works_pedals).unwrap_or(&self.figure).skeleton.seat.extender;
        let zoom = self.orbit().zoom;
        let spare_mm = 110.0 / zoom.max(1.0);
        let points = corners(
            [heel.x - 150.0, heel.x + 150.0 + spare_mm],
            [heel.y, heel.y + 150.0 + 1.5 * spare_mm],
            [heel.z - 310.0 - spare_mm, heel.z + 20.0 + spare_mm],
        );
        let area = [Vec2::new(0.02, 0.02), Vec2::new(0.98, if self.is_upright() { 0.84 } else { 0.96 })];
        let spare_before = Vec2::new(0.5, 0.85);
        Subject { points: points.into(), area, spare_before, fill: zoom.min(1.0), distance_mm: 1500.0 }
    }
}

/// The corners of a box.
fn corners(x: [f32; 2], y: [f32; 2], z: [f32; 2]) -> [Vec3; 8] {
    std::array::from_fn(|corner| Vec3::new(x[corner & 1], y[corner >> 1 & 1], z[corner >> 2]))
}
