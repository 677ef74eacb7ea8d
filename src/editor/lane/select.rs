//! Selecting notes with the mouse, in the roll and on the staff.

use std::collections::HashMap;

use egui::{Rect, Response, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo};

use super::state::Lane;
use crate::editor::session::Session;
use crate::editor::theme;

/// A part of a note that can be clicked. Of two that overlap, the later is.
pub struct Target {
    pub index: usize,
    pub rect: Rect,
    /// Whether it is the note as far as a screen reader is concerned.
    pub is_named: bool,
}

impl Lane {
    /// A click picks a note and puts the hands on it, a drag over the `ground` picks all that it touches, and Shift adds.
    pub(super) fn select(&mut self, ui: &Ui, ground: &Response, targets: &[Target], session: &Session) {
        let adds = ui.input(|input| input.modifiers.shift || input.modifiers.command);
        let mut clicked = None;
        let mut parts: HashMap<usize, u32> = HashMap::new();
        for &Target { index, rect, is_named } in targets.iter().filter(|target| target.rect.intersects(ground.rect)) {
            let part = parts.entry(index).and_modify(|part| *part += 1).or_default();
            let response = ui.interact(rect.intersect(ground.rect), ground.id.with((index, *part)), Sense::click());
            if is_named {
                response.widget_info(|| WidgetInfo::labeled(Role::Button, true, self.describe(index)));
            }
            clicked =
                clicked.or(response.on_hover_ui(|ui| _ = ui.label(self.describe(index))).clicked().then_some(index));
        }
        if !adds && (clicked.is_some() || ground.clicked() || ground.drag_started()) {
            self.selection.clear();
        }
        if let Some(index) = clicked.filter(|index| !self.selection.remove(index)) {
            self.selection.insert(index);
            self.show_hands_on(index, session);
        }
        if ground.drag_started() {
            self.band_from = ui.input(|input| input.pointer.press_origin());
        }
        let Some((from, to)) = self.band_from.zip(ground.interact_pointer_pos()) else { return };
        let band = Rect::from_two_pos(from, to);
        let fill = theme::GOOD.gamma_multiply(0.12);
        ui.painter_at(ground.rect).rect(band, 0.0, fill, Stroke::new(1.0, theme::GOOD), StrokeKind::Inside);
        if ground.drag_stopped() {
            self.selection
                .extend(targets.iter().filter(|target| target.rect.intersects(band)).map(|target| target.index));
            self.band_from = None;
        }
    }
}
