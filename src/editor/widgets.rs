//! The widgets that all panels share. Each has a tooltip.

use egui::{Button, Color32, Margin, Response, RichText, Ui, WidgetText};

use super::theme;

/// A button's label and tooltip, and whether it can be pressed.
#[derive(Clone, Copy)]
pub struct Action<'a> {
    label: &'a str,
    tip: &'a str,
    is_enabled: bool,
}

impl<'a> Action<'a> {
    pub fn new(label: &'a str, tip: &'a str) -> Self {
        Self { label, tip, is_enabled: true }
    }

    pub fn enabled(self, is_enabled: bool) -> Self {
        Self { is_enabled, ..self }
    }
}

/// A button that stays lit while `on`.
pub fn switch(ui: &mut Ui, on: bool, label: impl Into<WidgetText>, tip: &str) -> Response {
    ui.add(Button::new(label).selected(on)).on_hover_text(tip).on_disabled_hover_text(tip)
}

/// A button that can be pressed only if `enabled`. Returns whether it was.
pub fn action(ui: &mut Ui, enabled: bool, label: &str, tip: &str) -> bool {
    ui.add_enabled(enabled, Button::new(label)).on_hover_text(tip).on_disabled_hover_text(tip).clicked()
}

/// Buttons side by side, one of which is lit: each has a value, a label and a tooltip. Returns whether
/// the value has changed.
pub fn choose<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, options: &[(T, &str, &str)]) -> bool {
    let before = *value;
    let gap = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 1.0);
    for (index, &(option, label, tip)) in options.iter().enumerate() {
        if index + 1 == options.len() {
            ui.spacing_mut().item_spacing.x = gap;
        }
        if switch(ui, before == option, label, tip).clicked() {
            *value = option;
        }
    }
    *value != before
}

/// A button that opens a list, from which one value is chosen. Returns whether that has changed.
pub fn choice_menu<T: PartialEq + Copy>(
    ui: &mut Ui,
    label: &str,
    tip: &str,
    value: &mut T,
    options: &[(T, &str, &str)],
) -> bool {
    let before = *value;
    let list = |ui: &mut Ui| {
        for &(option, label, tip) in options {
            ui.selectable_value(value, option, label).on_hover_text(tip);
        }
    };
    ui.menu_button(format!("{label} ⏷"), list).response.on_hover_text(tip);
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
pub fn modal<R>(context: &egui::Context, title: &str, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = theme::card().fill(theme::PANEL).inner_margin(Margin::symmetric(16, 12));
    let titled = |ui: &mut Ui| {
        ui.set_width(500.0);
        ui.label(RichText::new(title).size(16.0).color(Color32::WHITE));
        ui.add_space(6.0);
        contents(ui)
    };
    egui::Modal::new(egui::Id::unique(title)).frame(frame).show(context, titled).inner
}

/// The row of buttons at the foot of a [`modal`]. Returns the value of the one that was clicked.
pub fn answers<'a, T>(ui: &mut Ui, answers: impl IntoIterator<Item = (T, Action<'a>)>) -> Option<T> {
    ui.add_space(8.0);
    ui.horizontal(|ui| buttons(ui, answers)).inner
}

/// A line of text with its buttons, in a frame. Returns the value of the one that was clicked.
pub fn card<'a, T>(
    ui: &mut Ui,
    text: &str,
    colour: Color32,
    answers: impl IntoIterator<Item = (T, Action<'a>)>,
) -> Option<T> {
    let contents = |ui: &mut Ui| {
        ui.label(RichText::new(text).color(colour));
        buttons(ui, answers)
    };
    theme::card().show(ui, |ui| ui.horizontal_wrapped(contents).inner).inner
}

/// A [`card`] with one button. Returns whether that was clicked.
pub fn prompt(ui: &mut Ui, text: &str, colour: Color32, button: Action) -> bool {
    card(ui, text, colour, [((), button)]).is_some()
}

/// Returns the value of the one that was clicked.
pub fn buttons<'a, T>(ui: &mut Ui, answers: impl IntoIterator<Item = (T, Action<'a>)>) -> Option<T> {
    let mut clicked = None;
    for (value, Action { label, tip, is_enabled }) in answers {
        if action(ui, is_enabled, label, tip) {
            clicked = Some(value);
        }
    }
    clicked
}

/// One row of a two-column grid: a name, and its controls.
pub fn row(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    ui.colored_label(theme::MUTED, name);
    ui.horizontal(contents);
    ui.end_row();
}

/// A [`row`] that has nothing but a choice.
pub fn choice_row<T: PartialEq + Copy>(ui: &mut Ui, name: &str, value: &mut T, options: &[(T, &str, &str)]) {
    row(ui, name, |ui| _ = choose(ui, value, options));
}
