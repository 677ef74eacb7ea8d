//! The Assignment window, in which a teacher names the sections to practise.

use std::ops::Range;

use egui::{ScrollArea, TextEdit, Ui};

use super::state::Lane;
use super::transport::parts_of;
use super::{bar_menu, tempo};
use crate::editor::session::Session;
use crate::editor::theme;
use crate::editor::widgets::{self, Action};
use crate::script::{MAX_SECTIONS, Script, Section};
use crate::solver::Command;

const MAX_NAME_CHARACTERS: usize = 60;
const MAX_COMMENT_CHARACTERS: usize = 1000;
/// A new section has this many bars, unless notes are selected or there is a loop.
const USUAL_BARS: usize = 4;

enum Answer {
    Add,
    Keep,
    Cancel,
}

impl Lane {
    pub(super) fn open_assignment_window(&mut self, session: &Session) {
        session.send(Command::Stop);
        let sections = self.entry.as_ref().map(|entry| entry.lesson.sections.to_vec()).unwrap_or_default();
        self.assigned = Some(if sections.is_empty() { vec![self.new_section(&[])] } else { sections });
    }

    pub fn show_assignment_window(&mut self, ui: &Ui, session: &mut Session) {
        let Some(mut sections) = self.assigned.take() else { return };
        let answer = widgets::modal(ui.ctx(), "Assignment", |ui| {
            let height = ui.ctx().content_rect().height() - 140.0;
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).stick_to_bottom(true).show(
                ui,
                |ui| {
                    let mut ids = 0..;
                    sections.retain_mut(|section| {
                        ui.push_id(ids.next(), |ui| edit_section(ui, section, &self.script)).inner
                    });
                },
            );
            ui.colored_label(theme::MUTED, "File, Save lesson puts the assignment into the file for the pupil.");
            let add = Action::new("Add a section", "It begins where the last one ends")
                .enabled(sections.len() < MAX_SECTIONS);
            let keep = Action::new("OK", "Keep these sections with the piece");
            widgets::answers(
                ui,
                [(Answer::Add, add), (Answer::Keep, keep), (Answer::Cancel, Action::new("Cancel", "Change nothing"))],
            )
        });
        match answer {
            Some(Answer::Cancel) => return,
            Some(Answer::Keep) => return self.assign(sections, session),
            Some(Answer::Add) => sections.push(self.new_section(&sections)),
            None => {}
        }
        self.assigned = Some(sections);
    }

    fn assign(&mut self, mut sections: Vec<Section>, session: &mut Session) {
        for (number, section) in (1..).zip(&mut sections) {
            section.name = Some(section.name.trim())
                .filter(|name| !name.is_empty())
                .map_or(format!("Section {number}"), String::from);
        }
        let chosen = (!sections.is_empty()).then(|| self.section.filter(|&index| index < sections.len()).unwrap_or(0));
        self.entry = session.edit(|project| {
            project.assign(sections.into());
            project.document().current().cloned()
        });
        self.choose_section(chosen, session);
    }

    /// The selected bars or the loop, or else some bars after the `others`, with the lane's part and tempo.
    fn new_section(&self, others: &[Section]) -> Section {
        let (script, grid) = (&*self.script, &self.script.grid);
        let last_bar = *bar_menu::bars_of(grid, &(0.0..self.script.end_s())).end();
        let is_new = |beats: &Range<f64>| others.iter().all(|other| other.beats != *beats);
        let marked_s = (self.selection.len() > 1).then(|| self.selected_bars_s()).or(self.options.loop_s.clone());
        let marked = marked_s
            .map(|span_s| bar_menu::bars_of(grid, &span_s))
            .map(|bars| beats_of(script, *bars.start(), *bars.end()));
        let beats = marked.filter(is_new).unwrap_or_else(|| {
            let first = others
                .last()
                .map_or(grid.bar_at(self.options.from_s), |last| grid.bar_at(script.song.seconds(last.beats.end)));
            beats_of(script, first.min(last_bar), (first + USUAL_BARS - 1).min(last_bar))
        });
        let name = format!("Section {}", others.len() + 1);
        Section { name, beats, hands: self.options.hands, speed: self.options.speed, comment: String::new() }
    }
}

fn beats_of(script: &Script, first: usize, last: usize) -> Range<f64> {
    script.song.beat(script.grid.measure_s(first).start)..script.song.beat(script.grid.measure_s(last).end)
}

/// Returns whether the section stays.
fn edit_section(ui: &mut Ui, section: &mut Section, script: &Script) -> bool {
    let grid = &script.grid;
    let span_s = script.song.seconds(section.beats.start)..script.song.seconds(section.beats.end);
    let (first, last) = bar_menu::bars_of(grid, &span_s).into_inner();
    let first_row = |ui: &mut Ui| {
        ui.add(
            TextEdit::singleline(&mut section.name)
                .char_limit(MAX_NAME_CHARACTERS)
                .desired_width(170.0)
                .hint_text("Name"),
        )
        .on_hover_text("The section's name");
        if let Some(first) = bar_menu::show(ui, "From bar", "The section's first bar", script, first) {
            section.beats = beats_of(script, first, last.max(first));
        }
        if let Some(last) = bar_menu::show(ui, "to bar", "The section's last bar", script, last) {
            section.beats = beats_of(script, first.min(last), last);
        }
        !widgets::action(ui, true, "Remove", "Take this section out of the assignment")
    };
    let stays = ui.horizontal(first_row).inner;
    ui.horizontal(|ui| {
        widgets::choose(ui, &mut section.hands, parts_of(script));
        ui.colored_label(theme::MUTED, "Tempo");
        ui.spacing_mut().slider_width = 90.0;
        tempo::slider(ui, &mut section.speed, tempo::written_tempo(grid, span_s.start));
    });
    let comment = TextEdit::multiline(&mut section.comment).char_limit(MAX_COMMENT_CHARACTERS).desired_rows(1);
    ui.add(comment.desired_width(f32::INFINITY).hint_text("A comment for the pupil"))
        .on_hover_text("The pupil reads it over the hands");
    ui.separator();
    stays
}
