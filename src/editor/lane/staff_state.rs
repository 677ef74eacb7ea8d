//! What the staff keeps from one frame to the next: its engraving, and how its view scrolls.

use std::sync::Arc;

use egui::{Rect, Ui};

use super::scrollbar;
use crate::document::Entry;
use crate::editor::session::Session;
use crate::editor::task::Task;
use crate::files::musicxml;
use crate::notation::{Engraving, Music, Position, Sheet};
use crate::script::Script;

/// In Live guess, what was just played stays in the piece's place for this long.
const RECENT_S: f64 = 6.0;

/// What the staff keeps from one frame to the next, for one piece.
#[derive(Default)]
pub struct StaffView {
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
        /// The view has arrived within this many staff spaces, and until then covers the rest at this rate.
        const ARRIVED: f32 = 0.05;
        const RATE_HZ: f32 = 10.0;
        let Some(goal) = self.goal else { return };
        let (from, to) = (self.left.bar, goal.bar);
        let between: Option<f32> = (from.abs_diff(to) <= MAX_BARS && from.max(to) < engraving.music.bar_count())
            .then(|| (from.min(to)..from.max(to)).map(|bar| engraving.bar(bar).width).sum());
        let distance = between.map(|between| goal.x - self.left.x + if to < from { -between } else { between });
        match distance.filter(|distance| distance.abs() > ARRIVED) {
            Some(distance) => {
                let share = 1.0 - (-RATE_HZ * ui.input(|input| input.stable_dt)).exp();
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

impl StaffView {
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

/// The reading of a score, for the notes of one script.
struct Reading {
    score: Arc<str>,
    script: Arc<Script>,
    task: Option<Task<Sheet>>,
    /// It stays `None` if the score cannot be read. The notes are then transcribed.
    sheet: Option<Arc<Sheet>>,
}

/// The engraving of the piece, kept up to date as that is corrected.
#[derive(Default)]
pub struct StaffMusic {
    reading: Option<Reading>,
    engraving: Option<Engraving>,
}

impl StaffMusic {
    /// The engraving of `script`, which is `entry`'s and has notes. There is none while a score is being read.
    pub fn engraving(&mut self, entry: &Entry, script: &Arc<Script>, session: &Session) -> Option<&mut Engraving> {
        let numbers = session.preferences.numbers;
        if self.engraving.as_ref().is_some_and(|it| Arc::ptr_eq(&it.music.script, script) && it.numbers == numbers) {
            return self.engraving.as_mut();
        }
        let sheet = match &entry.lesson.piece.score {
            Some(score) => self.read(score, script, session)?.sheet.clone(),
            None => None,
        };
        // The staves stay where they are through a correction, and while a take grows.
        let stays = |old: &&Engraving| old.numbers == numbers && old.music.script.is_fingered;
        let spacing = self.engraving.as_ref().filter(stays).map(|old| old.spacing);
        Some(self.engraving.insert(Engraving::new(Music::new(Arc::clone(script), sheet), numbers, spacing)))
    }

    /// Returns the reading once it is over.
    fn read(&mut self, score: &Arc<str>, script: &Arc<Script>, session: &Session) -> Option<&Reading> {
        self.reading.take_if(|reading| !Arc::ptr_eq(&reading.score, score) || !reading.script.has_notes_of(script));
        let reading = self.reading.get_or_insert_with(|| {
            let (text, notes) = (Arc::clone(score), Arc::clone(script));
            let task = Task::start("Reading the score".into(), move |_| musicxml::read_sheet(&text, &notes));
            self.engraving = None;
            Reading { score: Arc::clone(score), script: Arc::clone(script), task: Some(task), sheet: None }
        });
        match reading.task.take_if(|task| task.is_finished()).map(Task::result) {
            Some(Ok(sheet)) => reading.sheet = Some(Arc::new(sheet)),
            Some(Err(error)) => session.instance.notify(format!("The staff is made from the notes alone: {error}.")),
            None => {}
        }
        reading.task.is_none().then_some(reading)
    }
}
