//! The skeleton over the scene: joints as spheres, bones as lines, axes in yellow, targets in red.

use egui::{Color32, Id, Painter, Pos2, Rect, Response, Role, Sense, Stroke, Ui, WidgetInfo, vec2};

use super::inspector::Inspector;
use super::posing;
use crate::editor::theme;
use crate::engine::Frame;
use crate::piano::{Finger, Hand};
use crate::render::{Camera, Shot};
use crate::rig::{Bone, HandBone, Joint, Rig, Vec2, Vec3, world};

const BONE: Color32 = Color32::from_rgb(235, 238, 245);
const JOINT: Color32 = Color32::from_rgb(92, 132, 190);
const AXIS: Color32 = Color32::from_rgb(255, 221, 0);
const TARGET: Color32 = Color32::from_rgb(238, 32, 40);
/// The radii of the spheres. With the whole body in sight, all but the fingers' are larger.
const KNUCKLE_MM: f32 = 3.8;
const WRIST_MM: f32 = 7.0;
const BODY_JOINT_MM: f32 = 15.0;
const TARGET_MM: f32 = 3.4;

struct Canvas<'a> {
    ui: &'a Ui,
    painter: Painter,
    rect: Rect,
    camera: &'a Camera,
}

impl Canvas<'_> {
    /// Where a point is shown, and the points that a millimetre takes there.
    fn project(&self, point: Vec3) -> Option<(Pos2, f32)> {
        self.camera.project(point).map(|at| (self.rect.min + vec2(at.pixel.x, at.pixel.y), at.px_per_mm))
    }

    fn line(&self, ends: [Vec3; 2], width: f32, colour: Color32) {
        if let [Some((from, _)), Some((to, _))] = ends.map(|end| self.project(end)) {
            self.painter.line_segment([from, to], Stroke::new(width + 1.5, Color32::from_black_alpha(150)));
            self.painter.line_segment([from, to], Stroke::new(width, colour));
        }
    }

    /// A sphere that the mouse can take hold of.
    fn handle(&self, name: String, point: Vec3, radius_mm: f32, colour: Color32, sense: Sense) -> Option<Response> {
        let (middle, per_mm) = self.project(point).filter(|(middle, _)| self.rect.contains(*middle))?;
        let radius = (radius_mm * per_mm).clamp(1.8, 9.0);
        let area = Rect::from_center_size(middle, egui::Vec2::splat(2.0 * radius + 2.0));
        let response = self.ui.interact(area, Id::unique(&name), sense);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
        let (radius, colour) = if response.hovered() {
            (radius + 2.5, colour.lerp_to_gamma(Color32::WHITE, 0.55))
        } else {
            (radius, colour)
        };
        self.painter.circle(middle, radius, colour, Stroke::new(1.0, Color32::from_black_alpha(200)));
        let glint = middle - egui::Vec2::splat(0.3 * radius);
        self.painter.circle_filled(glint, 0.35 * radius, Color32::from_white_alpha(130));
        Some(response.on_hover_text(name))
    }

    /// How far a drag has moved `point`, keeping its distance from the eye.
    fn step(&self, response: &Response, point: Vec3) -> Option<Vec3> {
        let pointer = response.interact_pointer_pos().filter(|_| response.dragged())? - self.rect.min;
        let ray = self.camera.ray(Vec2::new(pointer.x, pointer.y))?;
        Some(self.camera.eye + ray * (point - self.camera.eye).norm() - point)
    }
}

impl Inspector {
    /// Draws the skeleton of `shot` over `rect`, and handles clicks and drags on it. A first drag starts the
    /// user's pose from the `playing` frame.
    pub fn overlay(&mut self, ui: &Ui, rect: Rect, shot: &Shot, playing: &Frame) {
        let canvas = Canvas { ui, painter: ui.painter_at(rect), rect, camera: &shot.camera };
        let (figure, rig) = (&shot.scene.figure, shot.rig);
        let transforms = figure.transforms();
        let at = |joint: Joint| transforms[joint.number()].translation.vector;
        let large_mm = if rig == Rig::Body { BODY_JOINT_MM } else { WRIST_MM };
        let size_mm = |joint: Joint| if joint.finger().is_some() { KNUCKLE_MM } else { large_mm };
        for joint in rig.joints() {
            if let Some(parent) = rig.parent(joint) {
                canvas.line([at(parent), at(joint)], 1.5, BONE);
            }
            if let Some(HandBone { hand, bone: Bone::Phalanx { finger, index: 2 } }) = joint.hand_bone() {
                canvas.line([at(joint), world::point(hand, figure.posed_hand(hand).pads[finger.index()])], 1.5, BONE);
            }
        }
        for joint in rig.joints() {
            let (radii, width) = if self.selected == Some(joint) { (6.0, 2.0) } else { (2.4, 1.0) };
            for dof in posing::dofs(figure, joint) {
                let half = transforms[joint.number()].rotation * dof.direction * size_mm(joint) * radii;
                canvas.line([at(joint) - half, at(joint) + half], width, AXIS);
            }
        }
        for joint in rig.joints() {
            let wrist = joint.hand_bone().filter(|own| own.bone == Bone::Hand);
            let sense = if wrist.is_some() { Sense::click_and_drag() } else { Sense::click() };
            let (scale, colour) = if self.selected == Some(joint) { (1.4, theme::GOOD) } else { (1.0, JOINT) };
            let radius_mm = scale * size_mm(joint);
            let Some(response) = canvas.handle(joint.name(), at(joint), radius_mm, colour, sense) else { continue };
            if response.clicked() || response.drag_started() {
                self.selected = Some(joint);
            }
            if let Some(HandBone { hand, .. }) = wrist
                && let Some(step) = canvas.step(&response, at(joint))
            {
                self.posed(playing).drag(hand, None, step);
            }
        }
        for (hand, finger) in Hand::BOTH.into_iter().flat_map(|hand| Finger::ALL.map(|finger| (hand, finger))) {
            let name = format!("{} {} target", hand.name(), finger.name().to_lowercase());
            let point = world::point(hand, figure.targets[hand][finger.index()]);
            let handle = canvas.handle(name, point, TARGET_MM, TARGET, Sense::drag());
            if let Some(step) = handle.and_then(|response| canvas.step(&response, point)) {
                self.selected.take_if(|joint| (joint.side(), joint.finger()) != (Some(hand), Some(finger)));
                self.selected.get_or_insert(Joint::of_hand(hand, Bone::Phalanx { finger, index: 0 }));
                self.posed(playing).drag(hand, Some(finger), step);
            }
        }
    }
}
