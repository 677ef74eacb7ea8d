//! The window's contents, the same in a DAW and in the app: one slim bar, the scene, and the note
//! lane that folds out. All of it works by mouse alone, because hosts swallow keystrokes.

mod avatar;
mod bar;
mod cards;
mod dialog;
mod files;
mod lane;
mod scene;
mod settings;
mod theme;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egui::{CentralPanel, Panel, Ui};

use crate::solver::{Command, Controls, Edit, Link, Picture, Preferences, Show, Snapshot};

pub use dialog::{Dialog, FileAnswer, FileRequest};
pub use settings::row as settings_row;

/// A redraw that is asked for before the window is mapped leaves it black for good on X11. So the
/// framework's timer is put off, and the editor asks for each frame itself.
pub const REPAINT_POLL: Duration = Duration::from_secs(3600);

/// What the editor needs from whatever it is in.
pub trait Host {
    fn controls(&self) -> Controls;

    /// Called at every frame, with the new values if the user has changed any.
    fn set_controls(&mut self, controls: Option<Controls>, dragging: bool);

    /// The user has changed something that is saved, and that the host cannot see.
    fn mark_edited(&mut self) {}

    /// How to get notes here, for a window that has had none.
    fn routing_hint(&self) -> String;

    /// The host's own part of the settings menu.
    fn settings(&mut self, _ui: &mut Ui) {}

    fn choose_file(&mut self, request: FileRequest) -> FileAnswer {
        request.ask_system()
    }

    /// The SoundFont that the host plays on, which an export then offers too.
    fn soundfont(&self) -> Option<PathBuf> {
        None
    }

    /// The user has answered [`Editor::ask_before_closing`], and wants to go.
    fn close(&mut self) {}
}

/// One frame's view of the solver, and what the user does to it.
pub struct Session<'a> {
    link: &'a Arc<Link>,
    host: &'a mut dyn Host,
    picture: Option<Picture>,
    snapshot: Snapshot,
    controls: Controls,
    preferences: Preferences,
}

impl<'a> Session<'a> {
    fn new(link: &'a Arc<Link>, host: &'a mut dyn Host) -> Self {
        let (controls, preferences) = (host.controls(), link.preferences.lock().clone());
        Self { link, host, picture: link.picture(), snapshot: link.snapshot(), controls, preferences }
    }

    fn show(&self) -> Show {
        self.picture.as_ref().map_or(Show::Player, |picture| picture.show)
    }

    fn edit(&mut self, edit: Edit) {
        self.link.send(Command::Edit(edit));
        self.host.mark_edited();
    }
}

pub struct Editor {
    link: Arc<Link>,
    is_themed: bool,
    /// The controls that the solver was last told of.
    told: Option<Controls>,
    scene: scene::SceneView,
    lane: lane::Lane,
    files: files::Files,
    cards: cards::Cards,
    avatar: avatar::AvatarPanel,
}

impl Editor {
    pub fn new(link: Arc<Link>) -> Self {
        let (scene, lane, files, cards, avatar) = Default::default();
        Self { link, is_themed: false, told: None, scene, lane, files, cards, avatar }
    }

    /// Gets ready for a new window. An export goes on from one window to the next.
    pub fn reopen(&mut self) {
        (self.is_themed, self.scene) = (false, scene::SceneView::default());
    }

    /// Has the next frame open a file, as the File menu would.
    pub fn open(&mut self, path: PathBuf) {
        self.files.to_open = Some(path);
    }

    /// If there is unsaved work, has the next window ask what to do with it, and says so.
    pub fn ask_before_closing(&mut self, host: &mut dyn Host) -> bool {
        let has_unsaved_work = Session::new(&self.link, host).has_unsaved_work();
        if has_unsaved_work {
            self.files.ask_before_closing();
        }
        has_unsaved_work
    }

    pub fn show(&mut self, ui: &mut Ui, host: &mut dyn Host) {
        if catch_unwind(AssertUnwindSafe(|| self.lay_out(ui, host))).is_err() {
            (self.lane, self.avatar) = Default::default();
            self.link.preferences.lock().lane_open = false;
            self.link.notify("The window stumbled on a fault in Handoscope. Your sound and your take are safe.".into());
            ui.ctx().request_repaint_after(Duration::from_millis(200));
        }
    }

    fn lay_out(&mut self, ui: &mut Ui, host: &mut dyn Host) {
        /// A still picture is checked for news this often.
        const IDLE: Duration = Duration::from_millis(33);
        if !std::mem::replace(&mut self.is_themed, true) {
            theme::apply(ui.ctx());
            ui.set_style(ui.ctx().global_style());
        }
        let mut session = Session::new(&self.link, host);
        let (link, controls, preferences) = (session.link, session.controls, session.preferences.clone());
        if self.told.replace(controls) != Some(controls) {
            link.send(Command::Controls(controls));
        }
        let window = ui.max_rect();
        session.preferences.set_window(window.size().into());

        Panel::top("bar")
            .frame(theme::strip())
            .show(ui, |ui| bar::show(ui, &mut session, &mut self.files, &mut self.avatar));
        if session.preferences.lane_open {
            let height = (0.4 * window.height()).clamp(170.0, 340.0);
            Panel::bottom("lane")
                .frame(theme::strip())
                .resizable(true)
                .default_size(height)
                .size_range(170.0..=(0.7 * window.height()).max(170.0))
                .show(ui, |ui| self.lane.show(ui, &mut session));
        }
        if self.avatar.is_open() {
            Panel::right("avatar")
                .frame(theme::strip())
                .resizable(false)
                .exact_size(250.0)
                .show(ui, |ui| self.avatar.show(ui, &mut session));
        }
        let stage = CentralPanel::default().frame(egui::Frame::NONE.fill(theme::GROUND)).show(ui, |ui| {
            let is_moving = self.scene.show(ui, &mut session, self.avatar.inspector());
            self.cards.show(ui, &mut session, &self.files, self.scene.failure());
            is_moving
        });
        self.files.update(ui, &mut session);
        cards::resize_corner(ui, window);

        let dragging = ui.input(|input| input.pointer.any_down());
        session.host.set_controls(Some(session.controls).filter(|wanted| *wanted != controls), dragging);
        // A project that was loaded during this frame has the last word.
        let shared = &mut *link.preferences.lock();
        if *shared == preferences {
            *shared = session.preferences;
        }
        ui.ctx().request_repaint_after(if stage.inner { Duration::ZERO } else { IDLE });
    }
}
