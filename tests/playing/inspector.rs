//! The rig inspector and gestures under a simulated mouse.

use egui::{Key, vec2};
use egui_kittest::kittest::Queryable;
use handoscope::internals::animation::timescript;
use handoscope::internals::piano::Hand;
use handoscope::internals::render::View;
use handoscope::internals::rig::{Axis, BodyPart, Joint};

use crate::editor::Window;

fn inspector(view: View) -> Window {
    let mut window = Window::new();
    window.instance.change_preferences(|preferences| preferences.look.view = view);
    ["Settings", "Avatar tools"].into_iter().for_each(|label| window.click(label));
    window.until_shown("Click a joint");
    window
}

fn position(window: &Window, label: &str) -> egui::Pos2 {
    window.harness.get_by_role_and_label(egui::accesskit::Role::Button, label).rect().center()
}

#[test]
fn a_joint_is_picked_and_buttons_and_arrow_keys_walk_the_hierarchy() {
    let mut window = inspector(View::Above);
    window.click("RightIndexIntermediate");
    window.until_shown("Joint 41: RightIndexIntermediate");
    window.until_shown("pitch, 4° to 95°");
    window.click("Parent");
    window.until_shown("Joint 40: RightIndexProximal");
    window.harness.key_press(Key::ArrowRight);
    window.until_shown("Joint 43: RightMiddleProximal");
    window.harness.key_press(Key::ArrowDown);
    window.until_shown("Joint 44: RightMiddleIntermediate");
}

#[test]
fn a_dragged_fingertip_is_followed_until_its_joint_meets_a_limit() {
    let mut window = inspector(View::Above);
    let target = "Right index target";
    let joint = "RightIndexDistal";
    let from = position(&window, target);
    let before = position(&window, joint);
    window.drag(from, from - vec2(12.0, 0.0));
    window.until_shown("RightIndexProximal");
    assert!((4.0..13.0).contains(&(before.x - position(&window, joint).x)));
    assert!(window.harness.query_by_label("yaw, -32° to 20°").is_some());
    window.drag(position(&window, target), from - vec2(150.0, 0.0));
    window.until_shown("yaw, -32° to 20°: at its limit");
    assert!(position(&window, joint).x - position(&window, target).x > 60.0);
    window.click("Back to playing");
    assert!((position(&window, joint) - before).length() < 3.0);
}

#[test]
fn the_fingertips_stay_while_the_wrist_is_dragged() {
    let mut window = inspector(View::Above);
    let [wrist, tip] = ["LeftHand", "LeftMiddleDistal"].map(|label| position(&window, label));
    window.drag(wrist, wrist + vec2(20.0, 0.0));
    assert!(position(&window, "LeftHand").x - wrist.x > 18.0 && position(&window, "LeftMiddleDistal").x - tip.x < 8.0);
}

#[test]
fn a_pose_of_the_body_becomes_a_step_that_is_saved_and_played() {
    let mut window = inspector(View::Pianist);
    let folder = tempfile::tempdir().unwrap();
    window.click("Head");
    window.until_shown("Joint 5: Head");
    let yaw = window.harness.get_all_by_role(egui::accesskit::Role::Slider).nth(1).unwrap().rect();
    window.drag(yaw.center(), yaw.right_center() + vec2(30.0, 0.0));
    window.until_shown("yaw, -40° to 40°: at its limit");
    window.harness.state_mut().picks = Some(folder.path().join("look.ts"));
    for label in ["Add as a step", "Gestures", "Save…"] {
        window.click(label);
    }
    let gesture = timescript::read(&std::fs::read(folder.path().join("look.ts")).unwrap()).unwrap();
    let head = Joint::of(BodyPart::Head, Hand::Right);
    assert_eq!(
        (gesture.steps_s.len(), gesture.moves.len(), gesture.moves[0].joint, gesture.moves[0].axis),
        (1, 1, head, Axis::Yaw)
    );
    ["Continuous", "Own"].into_iter().for_each(|label| window.click(label));
    window.until(|window| head.angles(window.view().unwrap().frame.figure.body.unwrap().rotations[5]).y > 38.0);
}
