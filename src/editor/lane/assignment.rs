//! The assignment's row in the status strip: the section that is being practised, with the teacher's comment.

use egui::text::LayoutJob;
use egui::{Label, RichText, TextStyle, Ui};

use super::transport::{part_name, set_loop};
use super::{bar_menu, tempo};
use crate::editor::session::Session;
use crate::editor::{theme, widgets};
use crate::playback::Practice;
use crate::script::Section;

/// A longer comment is cut off, so that it leaves room for the hands.
const MAX_COMMENT_ROWS: usize = 3;

/// Shows nothing if the lesson has no assignment.
pub fn show(ui: &mut Ui, practice: &mut Practice, session: &mut Session) {
    let lesson = practice.lesson.clone();
    if lesson.sections.is_empty() {
        return;
    }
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
        let mut chosen = practice.section_index().or(practice.options().loop_s.as_ref().map(|_| usize::MAX));
        let label = choices.iter().find(|choice| choice.0 == chosen).map_or("Choose a section", |choice| choice.1);
        let tip = "A section sets the loop, the hands and the tempo. It has a tick once it is played cleanly in time";
        if widgets::choice_menu(ui, label, tip, &mut chosen, &choices) {
            if chosen.is_none() {
                set_loop(None, practice, session);
            }
            practice.choose_section(chosen);
        }
        let Some(section) = practice.section() else { return };
        let (grid, span_s) = (&practice.script.grid, lesson.seconds_of(&section.beats));
        let (bars, part) = (bar_menu::describe(grid, &span_s), part_name(section.hands).to_lowercase());
        let what = format!("{bars}, {part}, tempo {}", tempo::describe(grid, span_s.start, section.speed));
        ui.add(Label::new(RichText::new(what).color(theme::MUTED)).truncate());
    });
    if let Some(comment) = practice.section().map(|section| section.comment.trim()).filter(|it| !it.is_empty()) {
        let mut text = LayoutJob::simple(comment.into(), TextStyle::Body.resolve(ui.style()), theme::TEXT, 0.0);
        text.wrap.max_rows = MAX_COMMENT_ROWS;
        ui.add(Label::new(text).wrap());
    }
}
