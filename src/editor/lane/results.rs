//! How a pass went: its row in the status strip, and the history of the passes before it.

use std::time::UNIX_EPOCH;

use egui::{Label, RichText, ScrollArea, Ui};

use super::state::Lane;
use super::transport::part_name;
use super::{bar_menu, tempo};
use crate::document::Entry;
use crate::editor::session::Session;
use crate::editor::{theme, widgets};
use crate::script::{Attempt, AttemptKind, MAX_SLIPS, SlipKind};
use crate::system::message::{ago, counted};

/// So many of the weakest bars are offered.
const WEAK_BARS: usize = 3;
const LEGEND: &str = "On the staff, a red cross is a wrong key and a red ring a missed note. A purple arrowhead before \
                      a note means early, and after it late. Which finger you used cannot be seen, so it is not marked";

impl Lane {
    /// Shows a pass that has ended since the piece was as `before`.
    pub(super) fn follow_history(&mut self, before: Option<&Entry>) {
        let latest = self.entry.as_ref().and_then(|entry| entry.lesson.history.last());
        let is_same = |(a, b): (&Entry, &Entry)| a.lesson.history == b.lesson.history;
        if latest.is_some() && !before.zip(self.entry.as_ref()).is_some_and(is_same) {
            self.results = latest.cloned();
        }
    }

    pub fn show_results(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(attempt) = self.results.clone() else { return };
        let script = self.script.clone();
        ui.horizontal_wrapped(|ui| {
            let colour = if attempt.is_clean() { theme::GOOD } else { theme::TEXT };
            ui.add(Label::new(RichText::new(summary(&attempt)).color(colour)))
                .on_hover_text(format!("{}.\n{LEGEND}", self.what(&attempt)));
            for bar in attempt.weakest_bars(&script).into_iter().take(WEAK_BARS) {
                let label = format!("Loop bar {}", bar_menu::number(&script.grid, bar));
                if widgets::action(ui, true, &label, "One of the weakest bars. Repeat it") {
                    let span_s = script.grid.measure_s(bar);
                    self.set_loop(Some(span_s.clone()), session);
                    self.seek(span_s.start, session);
                }
            }
            if !attempt.slips.is_empty() && !session.preferences.shows_staff {
                session.preferences.shows_staff = widgets::action(ui, true, "Show on the staff", LEGEND);
            }
            if widgets::action(ui, true, "Hide", "Take the marks off the staff. History brings them back") {
                self.results = None;
            }
        });
    }

    pub(super) fn history_menu(&mut self, ui: &mut Ui, session: &Session) {
        let history = self.entry.as_ref().map(|entry| entry.lesson.history.clone()).unwrap_or_default();
        let now_s = UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs());
        let mut chosen = None;
        let rows = |ui: &mut Ui| {
            for attempt in history.iter().rev() {
                let label = format!(
                    "{}, {}. {}",
                    self.what(attempt),
                    ago(now_s.saturating_sub(attempt.unix_s)),
                    summary(attempt)
                );
                let row = ui.selectable_label(self.results.as_ref() == Some(attempt), label);
                chosen = chosen.or(row.on_hover_text("Mark this attempt on the staff").clicked().then_some(attempt));
            }
        };
        let list = |ui: &mut Ui| {
            ui.set_max_width(ui.ctx().content_rect().width() - 40.0);
            ScrollArea::vertical().max_height(220.0).show(ui, rows)
        };
        let tip = "Your earlier attempts at this piece";
        ui.add_enabled_ui(!history.is_empty(), |ui| {
            ui.menu_button("History", list).response.on_hover_text(tip).on_disabled_hover_text(tip)
        });
        if let Some(attempt) = chosen {
            self.results = Some(attempt.clone());
            self.seek(self.script.song.seconds(attempt.beats.start), session);
        }
    }

    /// Such as "Play along, bars 1 to 4, left part, tempo 72".
    fn what(&self, attempt: &Attempt) -> String {
        let grid = &self.script.grid;
        let span_s = self.script.song.seconds(attempt.beats.start)..self.script.song.seconds(attempt.beats.end);
        let tempo = format!(", tempo {}", tempo::describe(grid, span_s.start, attempt.speed));
        let (kind, tempo) = match attempt.kind {
            AttemptKind::Waiting => ("Wait for me", ""),
            AttemptKind::InTime => ("Play along", tempo.as_str()),
            AttemptKind::Recording => ("A performance", tempo.as_str()),
        };
        format!("{kind}, {}, {}{tempo}", bar_menu::describe(grid, &span_s), part_name(attempt.hands).to_lowercase())
    }
}

/// Such as "24 notes: 2 wrong keys, 1 late".
fn summary(attempt: &Attempt) -> String {
    let word = |kind: SlipKind| match kind {
        SlipKind::Wrong { .. } => "wrong",
        SlipKind::Missed => "missed",
        SlipKind::Early => "early",
        SlipKind::Late => "late",
    };
    let counts = ["wrong", "missed", "early", "late"]
        .map(|kind| (attempt.slips.iter().filter(|slip| word(slip.kind) == kind).count(), kind));
    let said = |&(count, kind): &(usize, &str)| {
        if kind == "wrong" { counted(count, "wrong key") } else { format!("{count} {kind}") }
    };
    let counts: Vec<String> = counts.iter().filter(|it| it.0 > 0).map(said).collect();
    let slips = if counts.is_empty() { "no slips".into() } else { counts.join(", ") };
    let more = if attempt.slips.len() == MAX_SLIPS { ", and more that are not kept" } else { "" };
    format!("{}: {slips}{more}", counted(attempt.notes, "note"))
}
