//! The assignment's row in the status strip: the section that is being practised, with the teacher's comment.

use std::ops::Range;

use egui::{Label, RichText, Ui};

use super::state::Lane;
use super::transport::part_name;
use super::{bar_menu, tempo};
use crate::editor::session::Session;
use crate::editor::{theme, widgets};
use crate::piano::Hands;
use crate::script::Section;

impl Lane {
    pub fn show_assignment(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(lesson) = self.entry.as_ref().map(|entry| entry.lesson.clone()).filter(|it| !it.sections.is_empty())
        else {
            return;
        };
        let name =
            |section: &Section| format!("{}{}", section.name, if section.is_done(&lesson.history) { " ✔" } else { "" });
        let names: Vec<String> = lesson.sections.iter().map(name).collect();
        let sections = names.iter().zip(lesson.sections.iter()).enumerate();
        let choices: Vec<(Option<usize>, &str, &str)> = sections
            .map(|(index, (name, section))| (Some(index), name.as_str(), section.comment.as_str()))
            .chain([(None, "The whole piece", "Both hands, in the piece's own tempo")])
            .collect();
        ui.horizontal(|ui| {
            ui.colored_label(theme::MUTED, "Assignment");
            // With a loop of the user's own, neither a section nor the whole piece is chosen.
            let mut chosen =
                self.section.filter(|&index| index < names.len()).or(self.options.loop_s.as_ref().map(|_| usize::MAX));
            let label = choices.iter().find(|choice| choice.0 == chosen).map_or("Choose a section", |choice| choice.1);
            let tip =
                "A section sets the loop, the hands and the tempo. It has a tick once it is played cleanly in time";
            if widgets::choice_menu(ui, label, tip, &mut chosen, &choices) {
                if chosen.is_none() {
                    self.set_loop(None, session);
                }
                self.choose_section(chosen, session);
            }
            let Some(section) = chosen.and_then(|index| lesson.sections.get(index)) else { return };
            let (grid, span_s) = (&self.script.grid, lesson.seconds_of(&section.beats));
            let tempo = tempo::describe(grid, span_s.start, section.speed);
            let what = format!(
                "{}, {}, tempo {tempo}",
                bar_menu::describe(grid, &span_s),
                part_name(section.hands).to_lowercase()
            );
            ui.add(Label::new(RichText::new(what).color(theme::MUTED)).truncate());
        });
        let comment =
            self.section.and_then(|index| lesson.sections.get(index)).map_or("", |section| section.comment.trim());
        if !comment.is_empty() {
            let mut text = egui::text::LayoutJob::simple(
                comment.into(),
                egui::TextStyle::Body.resolve(ui.style()),
                theme::TEXT,
                0.0,
            );
            text.wrap.max_rows = 3;
            ui.add(Label::new(text).wrap());
        }
    }

    /// When the section that is being practised begins and ends.
    pub(super) fn section_s(&self) -> Option<Range<f64>> {
        let lesson = &self.entry.as_ref()?.lesson;
        Some(lesson.seconds_of(&lesson.sections.get(self.section?)?.beats))
    }

    /// Goes to the first section that is not done yet, if there is an assignment.
    pub(super) fn choose_next_section(&mut self, session: &Session) {
        if let Some(lesson) = self.entry.as_ref().map(|entry| &entry.lesson).filter(|it| !it.sections.is_empty()) {
            let next = lesson.sections.iter().position(|section| !section.is_done(&lesson.history));
            self.choose_section(next.or(Some(0)), session);
        }
    }

    pub(super) fn choose_section(&mut self, index: Option<usize>, session: &Session) {
        let Some(lesson) = self.entry.as_ref().map(|entry| &entry.lesson) else { return };
        let section = index.and_then(|index| lesson.sections.get(index));
        (self.options.hands, self.options.speed) = section.map_or((Hands::Both, 1.0), |it| (it.hands, it.speed));
        self.options.loop_s = section.map(|section| lesson.seconds_of(&section.beats));
        self.section = index;
        self.results = None;
        self.seek(self.options.loop_s.as_ref().map_or(0.0, |loop_s| loop_s.start), session);
    }
}
