//! The staff under the mouse: drawing it, scrubbing and selecting.

use egui::{Align2, FontId, Sense, Ui};

use super::notes::{Notes, Target};
use super::scrollbar::SCROLLBAR_POINTS;
use super::staff_paint::{Paper, colour};
use super::staff_state::StaffView;
use crate::editor::session::Session;
use crate::notation::{Highlights, Ink, Numbers, Picture, Position, RULER, Spacing, recent_picture};
use crate::playback::{Activity, Practice};
use crate::solver::ModeSetting;

impl StaffView {
    pub fn show(&mut self, ui: &mut Ui, notes: &mut Notes, practice: &mut Practice, session: &Session) {
        let (all, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        let (rect, scrollbar) = all.split_top_bottom_at_y(all.bottom() - SCROLLBAR_POINTS);
        let painter = ui.painter_at(rect);
        painter.rect_filled(rect, 0.0, colour(Ink::Paper));
        let is_rolling = session.view.as_ref().is_some_and(|view| view.song_beat.is_some());
        let is_live = session.controls.mode == ModeSetting::LiveGuess && session.activity() == Activity::Listening;
        let has_just_played = self.has_just_played(ui, session);
        // The bars of a take in free time are not known until it ends.
        let has_bars = (is_rolling || notes.is_preview) && !(notes.is_preview && notes.script.is_in_free_time);
        if notes.script.is_empty() || (has_just_played && is_live && !has_bars) {
            let paper = Paper::fitting(ui, rect, Spacing::USUAL);
            let played = session.playback().map_or(&[][..], |playback| &playback.recent);
            let shows_fingers = session.preferences.numbers != Numbers::Given;
            return paper.paint(&painter, &recent_picture(played, rect.width() / paper.scale, shows_fingers));
        }
        let StaffView { music, scroll, .. } = self;
        let Some(engraving) = notes.entry.as_ref().and_then(|entry| music.engraving(entry, &notes.script, session))
        else {
            let font = FontId::proportional(14.0);
            painter.text(rect.center(), Align2::CENTER_CENTER, "Reading the score…", font, colour(Ink::Faint));
            return;
        };
        let paper = Paper::fitting(ui, rect, engraving.spacing);
        let width = rect.width() / paper.scale;
        let music_rect = rect.with_min_x(paper.origin.x + engraving.header_width * paper.scale);
        let (ruler, ground) = music_rect.split_top_bottom_at_y(paper.origin.y + RULER * paper.scale);
        let on_ruler = ui
            .interact(ruler, ui.scope_id().with("ruler"), Sense::click_and_drag())
            .on_hover_text("Click or drag to move the hands here");
        let on_ground = ui.interact(ground, ui.scope_id().with("staff"), Sense::click_and_drag());

        let cursor_s = practice.cursor_s();
        if !on_ruler.dragged() {
            let runs = is_rolling || notes.is_preview || has_just_played || session.activity() != Activity::Listening;
            scroll.follow(engraving, cursor_s, width, runs);
        }
        let wheel = ui.input(|input| input.smooth_scroll_delta);
        let slide = if ui.rect_contains_pointer(rect) { (wheel.x + wheel.y) / paper.scale } else { 0.0 };
        scroll.glide(ui, engraving);
        scroll.obey_mouse(ui, engraving, scrollbar, width, slide);

        let pixel = 1.0 / (paper.scale * ui.pixels_per_point());
        let left = Position { x: (scroll.left.x / pixel).round() * pixel, ..scroll.left };
        let highlights = Highlights {
            cursor_s: Some(cursor_s),
            selection: notes.selected_list(),
            loop_s: practice.options().loop_s.clone(),
            slips: practice.results.as_ref().map_or(&[], |attempt| &attempt.slips),
        };
        let picture = engraving.picture(left, width, &highlights);
        paper.paint(&painter, &picture);
        let pointer = on_ruler.interact_pointer_pos().filter(|_| on_ruler.clicked() || on_ruler.dragged());
        let pointed = pointer.map(|pointer| engraving.moved(left, (pointer.x - ruler.left()) / paper.scale - 0.6));
        if let Some(time_s) = pointed.and_then(|pointed| engraving.time_at(pointed, cursor_s)) {
            let time_s = notes.script.nearest_chord_s(time_s).unwrap_or(time_s);
            scroll.followed_s = Some(time_s);
            if time_s != cursor_s || on_ruler.clicked() {
                practice.seek(time_s);
            }
        }
        notes.select(ui, &on_ground, &targets(&picture, paper), practice);
    }
}

/// A head is easier to hit than it is large, but never at the cost of another head.
fn targets(picture: &Picture, paper: Paper) -> Vec<Target> {
    let heads = || picture.heads.iter();
    let target = |index, bounds, is_named| Target { index, rect: paper.rect(bounds), is_named };
    let margins = heads().map(|head| target(head.index, head.bounds.grown(0.6), false));
    let labels = heads().filter_map(|head| Some(target(head.index, head.label?.grown(0.15), false)));
    margins.chain(labels).chain(heads().map(|head| target(head.index, head.bounds, head.is_struck))).collect()
}
