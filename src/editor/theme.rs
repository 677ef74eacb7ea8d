//! Colours, spacing and frames.

use egui::epaint::text::{FontData, FontInsert, FontPriority, InsertFontFamily};
use egui::{Color32, CornerRadius, FontFamily, Frame, Margin, Stroke, Visuals, vec2};

use crate::notation::LELAND;
use crate::piano::Hand;
use crate::render::hand_colour;

pub const BACKGROUND: Color32 = Color32::from_rgb(21, 21, 23);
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

pub fn music_font() -> FontFamily {
    FontFamily::Name("music".into())
}

pub fn apply(context: &egui::Context) {
    let family = InsertFontFamily { family: music_font(), priority: FontPriority::Highest };
    context.add_font(FontInsert::new("Leland", FontData::from_static(LELAND), vec![family]));
    let mut visuals = Visuals::dark();
    visuals.panel_fill = PANEL;
    visuals.window_fill = PANEL;
    visuals.extreme_bg_color = BACKGROUND;
    visuals.selection.bg_fill = Color32::from_rgb(84, 92, 112);
    visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
    visuals.slider_trailing_fill = true;
    let widgets = &mut visuals.widgets;
    widgets.inactive.weak_bg_fill = RAISED;
    widgets.inactive.bg_fill = Color32::from_rgb(62, 64, 72);
    for widget in [
        &mut widgets.noninteractive,
        &mut widgets.inactive,
        &mut widgets.hovered,
        &mut widgets.active,
        &mut widgets.open,
    ] {
        widget.corner_radius = CornerRadius::same(4);
        widget.fg_stroke.color = TEXT;
        widget.expansion = 0.0;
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

/// The frame of the bar and of the other panels at the edges.
pub fn strip() -> Frame {
    Frame::NONE.fill(PANEL).inner_margin(Margin::symmetric(8, 5))
}

/// The frame of what floats over the scene.
pub fn card() -> Frame {
    Frame::NONE
        .fill(PANEL.gamma_multiply(0.95))
        .stroke(Stroke::new(1.0, RAISED))
        .corner_radius(7)
        .inner_margin(Margin::symmetric(11, 6))
}
