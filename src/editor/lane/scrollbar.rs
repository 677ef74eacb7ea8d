//! The scrollbar under the roll and the staff.

use egui::{Rect, Sense, Ui, pos2, vec2};

pub const SCROLLBAR_POINTS: f32 = 9.0;

/// `place` is how far the view has scrolled and `shown` how much of the piece it holds, both from 0 to 1. Returns the
/// place that the user drags it to.
pub fn show(ui: &Ui, rect: Rect, place: f32, shown: f32) -> Option<f32> {
    let thumb_points = (rect.width() * shown.min(1.0)).max(24.0);
    let travel = rect.x_range().shrink(thumb_points / 2.0);
    let response = ui
        .interact(rect, ui.scope_id().with("scrollbar"), Sense::click_and_drag())
        .on_hover_text("Drag to move through the piece");
    let dragged =
        response.interact_pointer_pos().map(|at| ((at.x - travel.min) / travel.span().max(1.0)).clamp(0.0, 1.0));
    let middle = travel.min + travel.span() * dragged.unwrap_or(place).clamp(0.0, 1.0);
    let thumb = Rect::from_center_size(pos2(middle, rect.center().y + 1.0), vec2(thumb_points, 5.0));
    ui.painter().rect_filled(thumb, 2.5, ui.style().interact(&response).bg_fill);
    dragged
}
