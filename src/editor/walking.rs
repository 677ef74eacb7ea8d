//! Walking the camera about the room, with W, A, S, D and the mouse.

use egui::{Key, Response, Ui};

use crate::render::Standpoint;

/// The keys that go forward, back, left and right.
const KEYS: [Key; 4] = [Key::W, Key::S, Key::A, Key::D];
const SPEED_MM_S: f32 = 1400.0;
const MM_PER_POINT: f32 = 4.0;
const DEGREES_PER_POINT: f32 = 0.15;

/// Where the user's input takes `standpoint`. A drag looks around, and the wheel walks too, since hosts swallow keys.
pub fn walked(ui: &Ui, response: &Response, standpoint: Standpoint) -> Standpoint {
    let takes_keys = !ui.ctx().text_edit_focused();
    let (forward_mm, right_mm) = ui.input(|input| {
        let step_mm = f32::from(takes_keys && input.modifiers.is_none()) * SPEED_MM_S * input.stable_dt.min(0.1);
        let [forward, back, left, right] = KEYS.map(|key| f32::from(input.key_down(key)) * step_mm);
        let wheel = input.smooth_scroll_delta * MM_PER_POINT * f32::from(response.hovered());
        (forward - back + wheel.y, right - left - wheel.x)
    });
    let turn = response.drag_delta() * DEGREES_PER_POINT;
    standpoint.moved(forward_mm, right_mm, [-turn.x, turn.y])
}
