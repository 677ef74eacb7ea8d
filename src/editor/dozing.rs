//! When the next frame is drawn: at once while the picture moves, now and then while anything else may change, and otherwise
//! not until the solver has news or the user does something.

use std::time::Duration;

use super::session::Session;
use super::task;

/// How often a window is drawn that waits for something.
pub const POLL: Duration = Duration::from_millis(33);
/// All that shows for a while after an event has gone within this time.
const AWAKE_S: f64 = 6.5;

#[derive(Default)]
pub struct Dozing {
    /// The solver's latest news, and when that or the user's latest input came, by egui's clock.
    news: u64,
    stirred_s: f64,
}

impl Dozing {
    /// Call this at the end of a frame. A window that `has_panel` shows what may change without news.
    pub fn plan(&mut self, context: &egui::Context, session: &Session, is_moving: bool, has_panel: bool) {
        let Some(view) = session.view.as_ref().filter(|_| !is_moving) else { return context.request_repaint() };
        let (now_s, has_input) = context.input(|input| (input.time, !input.events.is_empty()));
        if std::mem::replace(&mut self.news, view.news) != view.news || has_input {
            self.stirred_s = now_s;
        }
        let follows_song = view.song_beat.is_some() && session.preferences.has_lane();
        if now_s - self.stirred_s < AWAKE_S || has_panel || follows_song || task::is_any_under_way() {
            context.request_repaint_after(POLL);
        }
        let context = context.clone();
        session.instance.solver.set_alarm(Some((view.news, Box::new(move || context.request_repaint()))));
    }
}
