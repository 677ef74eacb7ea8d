//! The editor itself: it lays the panels out, and passes their changes on.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egui::{CentralPanel, Panel, Ui};

use super::dozing::Dozing;
use super::files::{Leave, Question};
use super::host::Host;
use super::session::Session;
use super::settings::Request;
use super::{avatar, bar, checking, files, grip, lane, log, remembered, scene, seeing, status, theme, tools, why};
use crate::document::Project;
use crate::error::Error;
use crate::instance::{Instance, Workspace};
use crate::solver::{Command, Controls};
use crate::system::panic;

/// A redraw that is asked for before the window is mapped leaves it black for good on X11. So the
/// framework's timer is put off, and the editor asks for its frames itself.
pub const REPAINT_POLL: Duration = Duration::from_secs(3600);

/// From this width on, the status line fits into the bar.
const WIDE_POINTS: f32 = 900.0;
const CHECK_POINTS: f32 = 290.0;
const MIN_LANE_POINTS: f32 = 135.0;

/// The whole window. It outlives each opening of the window, so that an export goes on.
pub struct Editor {
    instance: Arc<Instance>,
    is_themed: bool,
    has_modal: bool,
    /// The controls that the solver was last told of.
    offered_controls: Option<Controls>,
    scene: scene::SceneView,
    lane: lane::Lane,
    files: files::Files,
    status: status::StatusStrip,
    avatar: avatar::AvatarPanel,
    seeing: seeing::SeeingPanel,
    checking: checking::CheckPanel,
    why: why::WhyPanel,
    /// The text in the log's window, while that is open.
    log: Option<String>,
    remembered: remembered::RememberedWindow,
    lamp: bar::MidiLamp,
    dozing: Dozing,
}

impl Editor {
    pub fn new(instance: Arc<Instance>) -> Self {
        Self {
            instance,
            is_themed: false,
            has_modal: false,
            offered_controls: None,
            scene: scene::SceneView::default(),
            lane: lane::Lane::default(),
            files: files::Files::default(),
            status: status::StatusStrip::default(),
            avatar: avatar::AvatarPanel::default(),
            seeing: seeing::SeeingPanel::default(),
            checking: checking::CheckPanel::default(),
            why: why::WhyPanel::default(),
            log: None,
            remembered: remembered::RememberedWindow::default(),
            lamp: bar::MidiLamp::default(),
            dozing: Dozing::default(),
        }
    }

    /// Gets ready for a new window, which has a new egui context and a new OpenGL context.
    pub fn reopen(&mut self) {
        self.is_themed = false;
        self.scene = scene::SceneView::default();
        self.lamp = bar::MidiLamp::default();
        self.dozing = Dozing::default();
        self.instance.solver.set_alarm(None);
    }

    /// Has the next frame open a file, as the File menu would.
    pub fn open(&mut self, path: PathBuf) {
        self.files.to_open = Some(path);
    }

    /// Returns whether there is unsaved work. If so, the next frame asks what to do with it.
    pub fn ask_before_closing(&mut self) -> bool {
        let has_unsaved_work = self.instance.solver.read(Project::has_unsaved_work);
        if has_unsaved_work {
            self.files.question = Some(Question::Unsaved(Leave::CloseWindow));
        }
        has_unsaved_work
    }

    /// Has the next frame ask whether to close the window although the work could not be stored.
    pub fn ask_about_unstored(&mut self, error: Error) {
        self.files.question = Some(Question::Unstored(error));
    }

    /// Whether the keys for correcting and closing should come here, and not go to the host.
    pub fn wants_keys(&self) -> bool {
        let has_panel = self.has_modal || self.seeing.is_open || self.avatar.is_open();
        has_panel || self.lane.wants_keys(self.instance.preferences().has_lane())
    }

    /// Whether Ctrl+S is ours. The take is saved by the host, whose key that then stays.
    pub fn wants_save_key(&self) -> bool {
        self.instance.solver.read(|project| project.document().opened.is_some())
    }

    /// The same for the keys that walk the camera about.
    pub fn is_walking(&self) -> bool {
        self.instance.preferences().look.standpoint.is_some()
    }

    /// Shows one frame. A panic in it closes the panels, and never reaches the caller.
    pub fn show(&mut self, ui: &mut Ui, host: &mut dyn Host) {
        if panic::catch("the editor", || self.lay_out(ui, host)).is_none() {
            self.lane = lane::Lane::default();
            self.avatar = avatar::AvatarPanel::default();
            self.seeing = seeing::SeeingPanel::default();
            self.checking = checking::CheckPanel::default();
            self.why = why::WhyPanel::default();
            self.instance.change_preferences(|preferences| preferences.set_workspace(Workspace::Play));
            self.instance.notify("A fault in Handoscope closed the panels. Your sound and your take are safe.".into());
            ui.ctx().request_repaint_after(Duration::from_millis(200));
        }
    }

    fn show_check(&mut self, ui: &mut Ui, session: &mut Session) {
        let panel = Panel::right("check").frame(theme::strip()).resizable(false).exact_size(CHECK_POINTS);
        if self.checking.is_open {
            panel.show(ui, |ui| self.checking.show(ui, session, &mut self.lane, &mut self.files));
        } else {
            panel.show(ui, |ui| self.why.show(ui, session, &mut self.lane));
        }
    }

    /// Opens and closes "Why?". It shares its place with "Can it be played?", and the later takes it.
    fn place_why(&mut self, session: &mut Session) {
        if session.asks_why {
            (self.why.is_open, self.checking.is_open) = (true, false);
            session.preferences.set_workspace(Workspace::Fingering);
        }
        if !self.why.is_open || self.checking.is_open || session.preferences.workspace() != Workspace::Fingering {
            self.why.close(session, &mut self.lane);
        }
    }

    fn lay_out(&mut self, ui: &mut Ui, host: &mut dyn Host) {
        if !std::mem::replace(&mut self.is_themed, true) {
            theme::apply(ui.ctx());
            ui.set_style(ui.ctx().global_style());
        }
        let instance = Arc::clone(&self.instance);
        let mut session = Session::new(&instance, host);
        let controls = session.controls;
        let preferences = session.preferences.clone();
        let numbers = session.document.current().and_then(|it| it.lesson.numbers).unwrap_or(preferences.numbers);
        session.preferences.numbers = numbers;
        if self.offered_controls.replace(controls) != Some(controls) {
            self.instance.solver.offer_controls(controls);
        }
        let window = ui.max_rect();
        session.preferences.set_window(window.size().into());
        self.lane.update(&session, self.checking.tried(&session).or(self.why.tried(&session)));
        // A text field, a question and the rig inspector have their own use for keys.
        self.has_modal = ui.memory(|memory| memory.top_modal_layer().is_some());
        if !ui.ctx().text_edit_focused() && !self.has_modal && self.avatar.inspector().is_none() {
            self.lane.obey_shortcuts(ui, &mut session);
            self.files.obey_shortcuts(ui, &mut session);
        }

        // In a narrow window the status line has a row of its own.
        let is_narrow = window.width() < WIDE_POINTS;
        let bar = Panel::top("bar").frame(theme::strip()).show(ui, |ui| {
            let (status, lane) = (&mut self.status, &mut self.lane);
            let request = bar::show(ui, &mut session, &mut self.files, &mut self.lamp, |ui, session, files| {
                status::name(ui, session);
                if !is_narrow {
                    status.show_line(ui, session, files, lane);
                }
            });
            if is_narrow {
                ui.horizontal(|ui| status.show_line(ui, &mut session, &mut self.files, lane));
            }
            status::show_cards(ui, &mut session, &mut self.files, lane);
            request
        });
        match bar.inner {
            Some(Request::Demo) => session.send(Command::PlayDemo),
            Some(Request::AvatarTools) => self.avatar.open(),
            Some(Request::Character) => self.avatar.open_character(&mut session),
            Some(Request::Camera) if self.instance.senses().overhead.is_some() && !self.seeing.is_open => {
                self.seeing.is_open = true;
            }
            Some(Request::Camera) => self.avatar.open_camera(),
            Some(Request::Remembered) => self.remembered.open(),
            Some(Request::Log) => self.log = Some(crate::system::log::read()),
            Some(Request::Diagnostics) => {
                ui.ctx().copy_text(log::diagnostics(session.host, self.scene.driver()));
                session.announce("The diagnostics are on the clipboard".into());
            }
            None => {}
        }
        let is_checking =
            (self.checking.is_open || self.why.is_open) && session.preferences.workspace() == Workspace::Fingering;
        // In a narrow window the controls below need all of the width.
        if is_checking && !is_narrow {
            self.show_check(ui, &mut session);
        }
        if session.preferences.has_lane() {
            // The staff needs more height than the roll, and each keeps the height that the user gives it.
            let (id, height) = if session.preferences.has_staff() && session.preferences.shows_page {
                ("page", 0.64 * window.height())
            } else if session.preferences.has_staff() {
                ("staff", (0.47 * window.height()).clamp(180.0, 420.0))
            } else {
                ("lane", (0.325 * window.height()).clamp(MIN_LANE_POINTS, 320.0))
            };
            Panel::bottom(egui::Id::unique((id, (window.height() / 100.0) as u32)))
                .frame(theme::strip())
                .resizable(true)
                .default_size(height)
                .size_range(MIN_LANE_POINTS..=(0.8 * window.height()).max(MIN_LANE_POINTS))
                .show(ui, |ui| {
                    tools::show(ui, &mut session, &mut self.lane, &mut self.files, &mut self.checking.is_open);
                    let area = ui.available_rect_before_wrap();
                    self.lane.show(ui, &mut session);
                    if session.script.is_none() && session.preview().is_none() {
                        self.files.picker.offer(ui, area);
                    }
                });
        } else {
            let frame = theme::strip().inner_margin(egui::Margin { right: 20, ..theme::strip().inner_margin });
            Panel::bottom("tools").frame(frame).show(ui, |ui| {
                tools::show(ui, &mut session, &mut self.lane, &mut self.files, &mut self.checking.is_open)
            });
        }
        if is_checking && is_narrow {
            self.show_check(ui, &mut session);
        }
        if self.lane.has_details() && session.preferences.workspace() == Workspace::Practise {
            let panel = Panel::right("details").frame(theme::strip()).resizable(false).exact_size(CHECK_POINTS);
            panel.show(ui, |ui| self.lane.show_details(ui));
        }
        if self.avatar.is_open() {
            Panel::right("avatar")
                .frame(theme::strip())
                .resizable(false)
                .exact_size(335.0)
                .show(ui, |ui| self.avatar.show(ui, &mut session));
        }
        self.seeing.is_open |= std::mem::take(&mut self.files.wants_seeing);
        if self.seeing.is_open && !self.avatar.is_open() {
            let film = self.files.film(&session);
            Panel::right("seeing")
                .frame(theme::strip())
                .resizable(true)
                .default_size(0.38 * window.width())
                .size_range(260.0..=0.65 * window.width().max(400.0))
                .show(ui, |ui| self.seeing.show(ui, &mut session, &mut self.lane, film.as_ref()));
        } else {
            self.seeing.rest();
        }
        self.lane.show_windows(ui, &mut session);
        let central = CentralPanel::default()
            .frame(egui::Frame::NONE.fill(theme::BACKGROUND))
            .show(ui, |ui| self.scene.show(ui, &mut session, self.avatar.inspector(), &mut self.lane));
        self.place_why(&mut session);
        self.lane.send_commands(&session);
        self.files.update(ui, &mut session);
        self.remembered.show(ui, &mut session);
        log::show(ui, &mut self.log);
        grip::show(ui, window, session.host);

        if let Some(chosen) = Some(session.preferences.numbers).filter(|&chosen| chosen != numbers) {
            session.edit(|project| project.choose_numbers(numbers, chosen));
        }
        let has_panel = self.has_modal || self.seeing.is_open || self.avatar.is_open() || self.log.is_some();
        self.dozing.plan(ui.ctx(), &session, central.inner, has_panel || ui.ctx().any_popup_open());
        let dragging = ui.input(|input| input.pointer.any_down());
        session.host.set_controls(Some(session.controls).filter(|wanted| *wanted != controls), dragging);
        self.instance.change_preferences(|shared| {
            // If the host has loaded a project during this frame, its preferences stay.
            if *shared == preferences {
                *shared = session.preferences;
            }
        });
    }
}
