//! The one slim bar: mode, view, hand size and menus.

use egui::{Align, Layout, Role, Sense, Slider, Ui, Vec2, WidgetInfo};

use super::files::Files;
use super::look_rows::VIEWS;
use super::session::Session;
use super::{avatar, settings, theme, widgets};
use crate::piano::HandSpan;
use crate::render::{Standpoint, View};
use crate::solver::ModeSetting;

/// A word for each size, and the span that it stands for.
const SIZES: [(&str, f32); 5] =
    [("Child", 165.0), ("Small", 190.0), ("Medium", 205.0), ("Large", 220.0), ("Very large", 245.0)];

/// Returns what the user has asked for in the settings menu.
pub fn show(ui: &mut Ui, session: &mut Session, files: &mut Files, lamp: &mut MidiLamp) -> Option<settings::Request> {
    let mut request = None;
    ui.horizontal(|ui| {
        if ui.available_width() > 830.0 {
            ui.label(egui::RichText::new("HANDOSCOPE").extra_letter_spacing(2.0).color(theme::MUTED));
            ui.add_space(8.0);
        }
        let modes = [
            (ModeSetting::LiveGuess, "Live guess", "Guess each finger as the note comes, and remember the take"),
            (ModeSetting::Script, "Script", "Follow the take or an opened file, so that the hands can prepare"),
        ];
        widgets::choose(ui, &mut session.controls.mode, &modes);
        view(ui, session);
        hand_size(ui, session);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            widgets::panel_menu(ui, "Settings", "Look-ahead, which hands play, and the picture", |ui| {
                request = settings::show(ui, session);
            });
            files.menu(ui, session);
            let is_open = &mut session.preferences.lane_open;
            *is_open ^=
                widgets::switch(ui, *is_open, "Notes", "Fold out the note lane, to record, correct and practise")
                    .clicked();
            lamp.show(ui, session.view.as_ref().map(|view| view.midi_presses));
            if avatar::show_sign(ui, session) {
                request = Some(settings::Request::Camera);
            }
        });
    });
    request
}

fn view(ui: &mut Ui, session: &mut Session) {
    let look = &mut session.preferences.look;
    let tip = "Choose the view. Drag the scene to turn it, scroll to zoom, and double-click beside the keys to go back";
    let mut view = Some(look.view).filter(|_| look.standpoint.is_none());
    if widgets::choice_menu(ui, "View", tip, &mut view, &VIEWS) {
        look.set_view(view.unwrap_or(View::Pianist));
        look.standpoint = view.is_none().then(Standpoint::default);
    }
}

fn hand_size(ui: &mut Ui, session: &mut Session) {
    if session.character().is_some() {
        let label = format!("Its own hand, {:.0} mm", session.fingerer().player().span.mm());
        widgets::action(ui, false, &label, "Your character's hands set the span");
        return;
    }
    let span = session.controls.settings.player.span;
    let mut is_dragging_on = false;
    let mut mm = span.mm();
    let word = SIZES.iter().min_by(|a, b| (a.1 - mm).abs().total_cmp(&(b.1 - mm).abs())).map_or("", |size| size.0);
    let tip = "Hand span: from thumb to little finger, stretched. 175 mm reaches an octave, 220 mm a tenth";
    widgets::panel_menu(ui, &format!("{word} hand, {mm:.0} mm"), tip, |ui| {
        ui.horizontal(|ui| widgets::choose(ui, &mut mm, &SIZES.map(|(word, mm)| (mm, word, tip))));
        ui.spacing_mut().slider_width = 230.0;
        let slider = ui.add(Slider::new(&mut mm, HandSpan::RANGE_MM).integer().suffix(" mm")).on_hover_text(tip);
        // Only the first change of a drag is a new step of undo.
        let is_held = slider.is_pointer_button_down_on();
        is_dragging_on = ui.data(|data| data.get_temp(slider.id)).unwrap_or(false);
        ui.data_mut(|data| data.insert_temp(slider.id, is_held && (is_dragging_on || slider.changed())));
    });
    if HandSpan::clamped(mm) != span {
        session.edit(|project| project.resize(HandSpan::clamped(mm), is_dragging_on));
        session.controls.settings.player.span = HandSpan::clamped(mm);
    }
}

/// The lamp that flashes when MIDI arrives.
#[derive(Default)]
pub struct MidiLamp {
    /// The count of presses that was last seen, and when it rose, by egui's clock.
    presses: Option<u64>,
    lit_s: Option<f64>,
}

impl MidiLamp {
    fn show(&mut self, ui: &mut Ui, presses: Option<u64>) {
        const FADE_S: f64 = 0.4;
        let now_s = ui.input(|input| input.time);
        if self.presses.is_some() && presses > self.presses {
            self.lit_s = Some(now_s);
        }
        self.presses = presses;
        self.lit_s.take_if(|lit_s| !(0.0..FADE_S).contains(&(now_s - *lit_s)));
        let brightness = self.lit_s.map_or(0.0, |lit_s| 1.0 - (now_s - lit_s) / FADE_S) as f32;

        let (rect, response) = ui.allocate_exact_size(Vec2::new(42.0, 16.0), Sense::hover());
        let colour = theme::MUTED.gamma_multiply(0.35).lerp_to_gamma(theme::GOOD, brightness);
        ui.painter().circle_filled(rect.left_center() + Vec2::new(5.0, 0.0), 3.5, colour);
        let font = egui::FontId::proportional(11.0);
        ui.painter().text(
            rect.left_center() + Vec2::new(13.0, 0.0),
            egui::Align2::LEFT_CENTER,
            "MIDI",
            font,
            theme::MUTED,
        );
        let label = if self.lit_s.is_some() { "MIDI is arriving" } else { "No MIDI is arriving" };
        response.widget_info(|| WidgetInfo::labeled(Role::Label, true, label));
        response.on_hover_text("Flashes when a note or the pedal arrives by MIDI");
    }
}
