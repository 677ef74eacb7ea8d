//! Colours and spacing, and the few widgets that all panels share.

use egui::{Button, Color32, CornerRadius, Frame, Margin, Response, Stroke, Ui, Visuals, WidgetText, vec2};

use crate::piano::Hand;
use crate::render::hand_colour;

pub const GROUND: Color32 = Color32::from_rgb(21, 21, 23);
pub const PANEL: Color32 = Color32::from_rgb(30, 31, 35);
pub const RAISED: Color32 = Color32::from_rgb(46, 48, 54);
pub const TEXT: Color32 = Color32::from_rgb(226, 224, 219);
pub const MUTED: Color32 = Color32::from_rgb(150, 151, 156);
pub const ALERT: Color32 = Color32::from_rgb(240, 98, 88);
pub const GOOD: Color32 = Color32::from_rgb(120, 205, 150);

pub fn of_hand(hand: Hand) -> Color32 {
    let [red, green, blue] = hand_colour(hand);
    Color32::from_rgb(red, green, blue)
}

pub fn apply(context: &egui::Context) {
    let mut visuals = Visuals::dark();
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, GROUND);
    visuals.selection.bg_fill = Color32::from_rgb(84, 92, 112);
    visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
    visuals.slider_trailing_fill = true;
    let widgets = &mut visuals.widgets;
    (widgets.inactive.weak_bg_fill, widgets.inactive.bg_fill) = (RAISED, Color32::from_rgb(62, 64, 72));
    for widget in [
        &mut widgets.noninteractive,
        &mut widgets.inactive,
        &mut widgets.hovered,
        &mut widgets.active,
        &mut widgets.open,
    ] {
        (widget.corner_radius, widget.fg_stroke.color, widget.expansion) = (CornerRadius::same(4), TEXT, 0.0);
    }
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        style.visuals = visuals;
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.interact_size.y = 22.0;
        style.interaction.selectable_labels = false;
    });
}

pub fn strip() -> Frame {
    Frame::NONE.fill(PANEL).inner_margin(Margin::symmetric(8, 5))
}

pub fn card() -> Frame {
    Frame::NONE
        .fill(PANEL.gamma_multiply(0.95))
        .stroke(Stroke::new(1.0, RAISED))
        .corner_radius(7)
        .inner_margin(Margin::symmetric(11, 6))
}

/// A button that stays lit while `on`.
pub fn switch(ui: &mut Ui, on: bool, label: impl Into<WidgetText>, tip: &str) -> Response {
    ui.add(Button::new(label).selected(on)).on_hover_text(tip).on_disabled_hover_text(tip)
}

/// A button that can be pressed only if `enabled`. Returns whether it was.
pub fn action(ui: &mut Ui, enabled: bool, label: &str, tip: &str) -> bool {
    ui.add_enabled(enabled, Button::new(label)).on_hover_text(tip).on_disabled_hover_text(tip).clicked()
}

/// Buttons side by side, one of which is lit: each has a value, a label and a tooltip.
pub fn choose<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, options: &[(T, &str, &str)]) -> bool {
    let (before, gap) = (*value, std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 1.0));
    for (rank, &(option, label, tip)) in options.iter().enumerate() {
        if rank + 1 == options.len() {
            ui.spacing_mut().item_spacing.x = gap;
        }
        if switch(ui, before == option, label, tip).clicked() {
            *value = option;
        }
    }
    *value != before
}

/// A menu that stays open while its controls are used.
pub fn panel_menu(ui: &mut Ui, label: &str, tip: &str, contents: impl FnOnce(&mut Ui)) {
    let config = egui::containers::menu::MenuConfig::new()
        .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
        .style(egui::style::StyleModifier::default());
    let height = ui.ctx().content_rect().height() - 56.0;
    let scrolled =
        |ui: &mut Ui| egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, contents);
    egui::containers::menu::MenuButton::new(label).config(config).ui(ui, scrolled).0.on_hover_text(tip);
}

/// A window in the middle, which must be answered first.
pub fn modal<R>(ui: &Ui, title: &str, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = card().fill(PANEL).inner_margin(Margin::same(16));
    let titled = |ui: &mut Ui| {
        ui.set_width(430.0);
        ui.label(egui::RichText::new(title).size(16.0).color(Color32::WHITE));
        ui.add_space(6.0);
        contents(ui)
    };
    egui::Modal::new(egui::Id::unique(title)).frame(frame).show(ui.ctx(), titled).inner
}

/// A row of [`action`]s. Returns which was clicked.
pub fn answers(ui: &mut Ui, buttons: &[(bool, &str, &str)]) -> Option<usize> {
    ui.add_space(8.0);
    let clicks = ui.horizontal(|ui| {
        buttons.iter().map(|&(enabled, label, tip)| action(ui, enabled, label, tip)).collect::<Vec<_>>()
    });
    clicks.inner.iter().position(|&clicked| clicked)
}
