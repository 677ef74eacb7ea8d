//! What the user's choice of view makes of a scene. There are two kinds of shot: one near the keys, and a wide one on
//! the lit stage. All in which they differ is decided here, and what draws the scene only reads the result.

use super::camera::{Camera, Subject};
use super::look::{Background, Shown, View};
use super::scene::Scene;
use crate::motion::ease;
use crate::piano::{KeyRange, size};
use crate::rig::{Rig, Vec3};

/// A scene as a camera sees it.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    pub scene: &'a Scene,
    pub camera: Camera,
    /// The keys that are drawn.
    pub keyboard: KeyRange,
    /// The first figure's joints that are in sight.
    pub rig: Rig,
    /// Whether the audience's side has a light of its own. Without it, all but the keys recedes from the one lamp.
    pub has_stage_light: bool,
    /// Whether it has numbers, names, signs, lines and tinted fingers. From across the room they would hide the hands.
    pub has_marks: bool,
    /// Whether the grand piano and its room are drawn, and whether that has its lid and its desk.
    pub has_grand: bool,
    pub has_lid: bool,
    /// Whether the fallboard mirrors the hands, where there is time for that.
    pub has_reflection: bool,
    /// Whether all of a character but its arms is left out.
    pub has_arms_alone: bool,
    /// From 0 to 1, how far the camera looks over the pianist's shoulders, which then give way.
    pub over_shoulder: f32,
}

impl<'a> Shot<'a> {
    pub fn of(scene: &'a Scene) -> Self {
        match scene.look.view {
            View::Pianist => Self::wide(scene, scene.whole_figures()),
            View::Face => Self::wide(scene, scene.faces()),
            View::Pedals => Self::wide(scene, scene.feet()),
            View::Player | View::Above | View::Side | View::CloseUp => Self::near(scene),
        }
    }

    fn wide(scene: &'a Scene, subject: Subject) -> Self {
        let walked = scene.look.standpoint.map(|it| Camera::standing_at(it.limited(), scene.size_px()));
        let camera = walked.unwrap_or_else(|| scene.camera_on(subject));
        Self {
            scene,
            camera,
            keyboard: KeyRange::FULL,
            rig: scene.figure.rig(),
            has_stage_light: true,
            has_marks: false,
            has_grand: scene.look.shown == Shown::Piano,
            has_lid: walked.is_some() || scene.look.view != View::Face && !is_at_tail(&camera),
            has_reflection: false,
            has_arms_alone: false,
            over_shoulder: 0.0,
        }
    }

    fn near(scene: &'a Scene) -> Self {
        /// Seen from higher than this, the lid and the desk would hide the keys.
        const MAX_LID_PITCH_DEGREES: f32 = 36.0;
        /// The camera comes behind the pianist through these yaws.
        const BEHIND_DEGREES: [f32; 2] = [54.0, 48.0];
        let (look, [yaw, pitch]) = (&scene.look, scene.angles());
        let keyboard = look.keyboard.key_range(scene.played);
        let camera = scene.camera_on(scene.keys_and_hands(keyboard));
        // A picture that goes over another keeps its background free.
        let is_overlay = look.background != Background::Dark || look.shown != Shown::Piano;
        Self {
            scene,
            camera,
            keyboard,
            rig: Rig::Hands,
            has_stage_light: false,
            has_marks: true,
            // Falling notes need the room.
            has_grand: !is_overlay && scene.falling.is_none() && keyboard == KeyRange::FULL,
            has_lid: look.standpoint.is_some() || pitch < MAX_LID_PITCH_DEGREES && !is_at_tail(&camera),
            has_reflection: look.shown == Shown::Piano,
            has_arms_alone: is_overlay,
            over_shoulder: ease(BEHIND_DEGREES[0], BEHIND_DEGREES[1], yaw.abs()),
        }
    }
}

/// Whether the camera is so far round towards the piano's tail that the lid would hide the face.
fn is_at_tail(camera: &Camera) -> bool {
    /// The tangent of the angle behind the line of the keys at which that begins.
    const SLOPE: f32 = 0.7;
    let from_keys = camera.eye - Vec3::x() * size::MIRROR_MM;
    -from_keys.z >= SLOPE * from_keys.x.max(0.0)
}
