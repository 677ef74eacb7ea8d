//! What the staff keeps from one frame to the next, and how its view scrolls.

use egui::{Rect, Ui};

use super::scrollbar;
use super::staff_music::StaffMusic;
use crate::editor::session::Session;
use crate::notation::{Engraving, Position};

/// In Live guess, what was just played stays in the piece's place for this long.
const RECENT_S: f64 = 6.0;

/// What the staff keeps from one frame to the next, for one piece.
#[derive(Default)]
pub struct Staff {
    pub music: StaffMusic,
    pub scroll: Scroll,
    /// The time of the player's latest note, and when that was first seen by egui's clock.
    played_s: Option<(f64, f64)>,
}

#[derive(Default)]
pub struct Scroll {
    /// The place at the left edge.
    pub left: Position,
    /// The left edge that the view is gliding to.
    goal: Option<Position>,
    /// Where the cursor was when the view last followed it.
    pub followed_s: Option<f64>,
}

impl Scroll {
    /// While the music `runs` the view follows every step. Otherwise it moves only if the cursor has left it.
    pub fn follow(&mut self, engraving: &mut Engraving, cursor_s: f64, width: f32, runs: bool) {
        let is_first = self.followed_s.is_none();
        if self.followed_s.replace(cursor_s) != Some(cursor_s) {
            let right = engraving.moved(self.left, 0.95 * (width - engraving.header_width));
            if runs || !(self.left..right).contains(&engraving.position_at(cursor_s)) {
                self.goal = Some(engraving.following(cursor_s, width));
            }
        }
        self.left = self.goal.take_if(|_| is_first).unwrap_or(self.left);
    }

    /// A goal that is more than a few bars away is jumped to.
    pub fn glide(&mut self, ui: &Ui, engraving: &mut Engraving) {
        const MAX_BARS: usize = 3;
        let Some(goal) = self.goal else { return };
        let (from, to) = (self.left.bar, goal.bar);
        let between: Option<f32> = (from.abs_diff(to) <= MAX_BARS && from.max(to) < engraving.music.bar_count())
            .then(|| (from.min(to)..from.max(to)).map(|bar| engraving.bar(bar).width).sum());
        let distance = between.map(|between| goal.x - self.left.x + if to < from { -between } else { between });
        match distance.filter(|distance| distance.abs() > 0.05) {
            Some(distance) => {
                let share = 1.0 - (-10.0 * ui.input(|input| input.stable_dt)).exp();
                self.left = engraving.moved(self.left, share * distance);
                ui.ctx().request_repaint();
            }
            None => (self.left, self.goal) = (goal, None),
        }
    }

    /// Obeys the wheel, which has turned by `slide` staff spaces, and the scrollbar in `rect`.
    pub fn obey_mouse(&mut self, ui: &Ui, engraving: &mut Engraving, rect: Rect, width: f32, slide: f32) {
        let in_bars = |engraving: &mut Engraving, at: Position| at.bar as f32 + at.x / engraving.bar(at.bar).width;
        let count = engraving.music.bar_count();
        let last = engraving.within(Position { bar: count, x: 0.0 }, width);
        let moved = engraving.moved(self.left, -slide);
        self.left = if moved < last { moved } else { last };
        let [left, last] = [self.left, last].map(|at| in_bars(engraving, at));
        let dragged = scrollbar::show(ui, rect, left / last.max(1e-3), 1.0 - last / count as f32);
        if let Some(bars) = dragged.map(|place| place * last) {
            let bar = (bars as usize).min(count - 1);
            self.left = Position { bar, x: (bars - bar as f32) * engraving.bar(bar).width };
        }
        self.goal.take_if(|_| slide != 0.0 || dragged.is_some());
    }
}

impl Staff {
    pub fn has_just_played(&mut self, ui: &Ui, session: &Session) -> bool {
        let now_s = ui.input(|input| input.time);
        let latest_s = session.playback().and_then(|playback| playback.recent.last()).map_or(0.0, |note| note.time_s);
        let (known_s, seen_s) = self.played_s.get_or_insert((latest_s, f64::MIN));
        if std::mem::replace(known_s, latest_s) != latest_s {
            *seen_s = now_s;
        }
        (0.0..RECENT_S).contains(&(now_s - *seen_s))
    }

    /// Gives the piece its place back, because the user has turned to it.
    pub fn forget_playing(&mut self) {
        self.played_s = None;
    }
}
