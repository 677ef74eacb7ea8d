//! The rig inspector's panel: the selected joint with its angles and limits, and buttons that walk the
//! hierarchy.

use egui::{DragValue, Key, Modifiers, RichText, Slider, Ui};

use super::gestures;
use super::posing::{self, Dof, ManualPose};
use crate::body::Figure;
use crate::editor::session::Session;
use crate::editor::{theme, widgets};
use crate::engine::Frame;
use crate::render::{Look, Scene, View};
use crate::rig::{Joint, Rig};
use crate::system::message::counted;

/// The state of the rig inspector, which its panel and its overlay share.
pub struct Inspector {
    pub(super) selected: Option<Joint>,
    /// The user's pose. While there is one, the picture stands still.
    posed: Option<ManualPose>,
    /// The duration of the next step that is added to the user's gesture.
    step_s: f64,
}

impl Default for Inspector {
    fn default() -> Self {
        Self { selected: None, posed: None, step_s: 0.5 }
    }
}

/// The other joints that are as deep in the hierarchy, from the next one round to the previous one.
fn peers(joint: Joint, rig: Rig) -> Vec<Joint> {
    let depth = |joint: Joint| std::iter::successors(Some(joint), |&joint| rig.parent(joint)).count();
    let (before, after): (Vec<Joint>, Vec<Joint>) =
        rig.joints().filter(|&other| other != joint && depth(other) == depth(joint)).partition(|&other| other < joint);
    [after, before].concat()
}

impl Inspector {
    /// The scene to draw for the `playing` frame: the user's pose if there is one, with see-through hands.
    pub fn scene(&mut self, playing: &Frame, look: Look, size: [u32; 2]) -> Scene {
        let figure = self.figure(playing).clone();
        let frame = self.posed.as_ref().map_or(playing, ManualPose::base);
        Scene { figure, ..Scene::new(frame, Look { see_through: true, ..look }, size) }
    }

    /// The figure that is shown. The user's pose is dropped when the body comes or goes.
    fn figure<'a>(&'a mut self, playing: &'a Frame) -> &'a Figure {
        self.posed.take_if(|posed| posed.figure().rig() != playing.figure.rig());
        self.posed.as_ref().map_or(&playing.figure, ManualPose::figure)
    }

    /// The user's pose, which starts from the `playing` frame if there is none yet.
    pub(super) fn posed(&mut self, playing: &Frame) -> &mut ManualPose {
        self.posed.get_or_insert_with(|| ManualPose::new(playing))
    }

    /// Shows the panel.
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(frame) = session.playback().map(|playback| &playback.frame) else { return };
        let has_body = self.figure(frame).body.is_some() && session.preferences.look.view == View::Pianist;
        self.selected.take_if(|joint| joint.body_part().is_some() && !has_body);
        match self.selected {
            Some(joint) => self.show_joint(ui, frame, joint, if has_body { Rig::Body } else { Rig::Hands }),
            None => {
                let hint = "Click a joint to see its angles. Drag a red target or a wrist, and the fingers follow. \
                            The view Whole pianist shows the body too.";
                ui.colored_label(theme::MUTED, hint);
            }
        }
        ui.separator();
        if widgets::action(ui, self.posed.is_some(), "Back to playing", "Drop this pose, and follow the music again") {
            self.posed = None;
        }
        ui.horizontal(|ui| {
            let tip = "Add what you have turned of the body to your own gesture. It needs the view Whole pianist";
            if widgets::action(ui, has_body, "Add as a step", tip) {
                gestures::add_step(
                    session,
                    self.step_s,
                    &self.posed.as_ref().map(ManualPose::added).unwrap_or_default(),
                );
            }
            ui.add(DragValue::new(&mut self.step_s).range(0.05..=60.0).speed(0.02).max_decimals(2).suffix(" s"))
                .on_hover_text("How long the step takes");
        });
        if has_body {
            ui.colored_label(
                theme::MUTED,
                format!("Your own gesture has {}.", counted(gestures::steps(session), "step")),
            );
        }
    }

    fn show_joint(&mut self, ui: &mut Ui, frame: &Frame, joint: Joint, rig: Rig) {
        ui.label(RichText::new(format!("Joint {}: {}", joint.number(), joint.name())).strong());
        let peers = peers(joint, rig);
        let walks = [
            (rig.parent(joint), "Parent", Key::ArrowUp),
            (joint.children().next(), "Child", Key::ArrowDown),
            (peers.last().copied(), "⏴", Key::ArrowLeft),
            (peers.first().copied(), "⏵", Key::ArrowRight),
        ];
        ui.horizontal(|ui| {
            for (goal, label, key) in walks {
                let tip = goal.map_or("There is none".into(), |goal| {
                    format!("Go to {}. The {} arrow key does too", goal.name(), key.name().to_lowercase())
                });
                let is_typed =
                    !ui.ctx().text_edit_focused() && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
                if widgets::action(ui, goal.is_some(), label, &tip) || is_typed {
                    self.selected = goal.or(self.selected);
                }
            }
        });
        let dofs = posing::dofs(self.figure(frame), joint);
        if dofs.is_empty() {
            ui.colored_label(theme::MUTED, "The elbow follows the wrist.");
        }
        ui.spacing_mut().slider_width = 160.0;
        for Dof { axis, mut angle, limits: [min, max], .. } in dofs {
            let is_at_limit = angle < min + 0.05 || angle > max - 0.05;
            let words =
                format!("{}, {min:.0}° to {max:.0}°{}", axis.name(), if is_at_limit { ": at its limit" } else { "" });
            ui.colored_label(if is_at_limit { theme::ALERT } else { theme::MUTED }, words);
            let slider =
                Slider::new(&mut angle, min..=max).clamping(egui::SliderClamping::Edits).fixed_decimals(0).suffix("°");
            if ui.add(slider).on_hover_text("Turn the joint within its limits").changed() {
                self.posed(frame).rotate(joint, axis, angle);
            }
        }
    }
}
