//! The rows of buttons over the roll or the staff.

use egui::{Label, RichText, Ui};

use super::state::Lane;
use super::{bar_menu, tempo};
use crate::editor::session::Session;
use crate::editor::{theme, widgets};
use crate::notation::Numbers;
use crate::solver::Command;

pub const NUMBERS: [(Numbers, &str, &str); 3] = [
    (Numbers::All, "All numbers", "The finger of every note"),
    (Numbers::Needed, "Needed numbers", "Those that a reader needs: at a start, a change of position or a surprise"),
    (Numbers::Given, "Given numbers", "Only yours and the score's own"),
];

type Group = fn(&mut Lane, &mut Ui, &mut Session);

impl Lane {
    pub(super) fn show_tools(&mut self, ui: &mut Ui, session: &mut Session) {
        /// Two rows are enough from this width on.
        const WIDE_POINTS: f32 = 940.0;
        ui.spacing_mut().button_padding.x = 6.0;
        ui.spacing_mut().item_spacing.x = 4.0;
        let rows: &[&[Group]] = if ui.available_width() >= WIDE_POINTS {
            &[&[Self::playback_group, Self::counting_group], &[Self::correction_group, Self::view_group]]
        } else {
            &[&[Self::playback_group], &[Self::correction_group], &[Self::counting_group, Self::view_group]]
        };
        for row in rows {
            ui.horizontal(|ui| {
                for (index, group) in row.iter().enumerate() {
                    if index > 0 {
                        ui.separator();
                    }
                    group(self, ui, session);
                }
            });
        }
    }

    fn playback_group(&mut self, ui: &mut Ui, session: &mut Session) {
        self.record_button(ui, session);
        ui.add_enabled_ui(!self.script.is_empty(), |ui| {
            self.transport_buttons(ui, session);
            self.playback_options(ui, session);
        });
    }

    fn counting_group(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.add_enabled_ui(!self.script.is_empty(), |ui| {
            tempo::metronome(ui, session);
            let grid = &self.script.grid;
            let current = grid.bar_at(self.options.from_s);
            if let Some(bar) = bar_menu::show(ui, "Bar", "Go to a bar", &self.script, current) {
                self.seek(grid.measure_s(bar).start, session);
            }
            if widgets::action(ui, true, "Assign…", "Name sections to practise, each with its hand, tempo and comment")
            {
                self.open_assignment_window(session);
            }
            self.history_menu(ui, session);
        });
    }

    fn correction_group(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.colored_label(theme::MUTED, "Finger");
        self.editing_buttons(ui, session);
        self.compare_button(ui, session);
    }

    fn view_group(&mut self, ui: &mut Ui, session: &mut Session) {
        let preferences = &mut session.preferences;
        let views = [(false, "Roll", "The notes as a piano roll"), (true, "Staff", "The notes as sheet music")];
        widgets::choose(ui, &mut preferences.shows_staff, &views);
        if preferences.shows_staff {
            let label = NUMBERS.iter().find(|choice| choice.0 == preferences.numbers).map_or("", |choice| choice.1);
            let tip = "Which fingers the staff shows. The score's own are black, yours red and guesses blue";
            widgets::choice_menu(ui, label, tip, &mut preferences.numbers, &NUMBERS);
        }
    }

    /// While the user compares, whether the live guess agrees with each note of the script.
    pub(super) fn agreement<'a>(&self, session: &'a Session) -> Option<&'a [Option<bool>]> {
        let comparison = session.view.as_ref()?.comparison.as_ref()?;
        std::sync::Arc::ptr_eq(&comparison.script, &self.script).then_some(&comparison.agreement)
    }

    fn compare_button(&self, ui: &mut Ui, session: &mut Session) {
        let is_on = session.view.as_ref().is_some_and(|view| view.is_comparing);
        let tip = "Mark with a red dot each note that the live guess would finger otherwise";
        if widgets::switch(ui, is_on, "Compare", tip).clicked() {
            session.send(Command::Compare { is_on: !is_on });
            // The dots are in the roll.
            session.preferences.shows_staff &= is_on;
        }
        if let Some(agreement) = self.agreement(session) {
            let compared = agreement.iter().flatten().count();
            let agreed = agreement.iter().filter(|&&agrees| agrees == Some(true)).count();
            let percent = 100.0 * agreed as f64 / compared.max(1) as f64;
            ui.add(Label::new(RichText::new(format!("{percent:.0}% agree")).color(theme::MUTED)).truncate());
        }
    }
}
