//! The standalone app: the editor in a window of its own, fed by MIDI ports.

mod desktop;
mod device_rows;
mod devices;
mod quit;
mod setup;
mod store;
#[cfg(test)]
mod tests;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use nice_plug_egui::baseview::HandlerError;
use nice_plug_egui::baseview::dpi::LogicalSize;
use nice_plug_egui::{App, EguiWindow, EguiWindowSettings, Frame};
use parking_lot::Mutex;

use crate::document::remembered::Shelf;
use crate::editor::{Dialog, Editor, FileRequest};
use crate::error::{Error, ErrorKind};
use crate::instance::{Autosave, Instance, Keeper, Preferences};
use crate::playback::PlaybackCommand;
use crate::solver::Command;
use crate::system::panic;
use crate::window_system;
use desktop::Desktop;
use store::Store;

/// What the window shows when it opens.
pub enum Start {
    /// The work and the settings of the last run.
    AsLeft,
    Demo,
    /// This file.
    With(PathBuf),
}

/// Opens the window, and returns when it has been closed.
pub fn run(start: Start) -> Result<(), Error> {
    quit::leave_own_console();
    run_window(start).inspect_err(|error| {
        tracing::error!("the app stopped: {:?}", error.to_string());
        // Somebody who started the app from the desktop would never see its error output.
        if !std::io::stderr().is_terminal() {
            let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title("Handoscope");
            dialog.set_description(format!("Handoscope has stopped: {error}.")).show();
        }
    })
}

fn run_window(start: Start) -> Result<(), Error> {
    let running = Instance::start();
    let instance = &running.instance;
    window_system::check_version().map_err(|cause| Error::new(ErrorKind::Graphics, cause))?;
    let mut store = Store::load(instance);
    let _autosave = Autosave::start(Arc::clone(instance), store.clone(), Shelf::of_user());
    let desktop = Desktop::new(instance, store.clone());
    let mut editor = Editor::new(Arc::clone(instance));
    match start {
        Start::AsLeft => {}
        Start::Demo => instance.solver.send(Command::PlayDemo),
        Start::With(path) if crate::pieces::at_path(&path).is_some() => editor.open(path),
        Start::With(path) => editor.open(std::path::absolute(path)?),
    }
    let contents = Contents { instance: Arc::clone(instance), editor, desktop, soundfont_dialog: Dialog::default() };
    let window = Window(Arc::new(Mutex::new(contents)));
    let work = Arc::new(Work { instance: Arc::clone(instance), store: store.clone(), window: window.clone() });
    // SAFETY: this process is ours, and has no other user of the window system.
    unsafe { nice_plug_egui::baseview::assume_standalone_in_process() };
    quit::watch(Arc::<Work>::downgrade(&work));
    // The window cannot refuse to close, so it opens again to ask about unsaved work.
    loop {
        let outcome = window.clone().run(instance);
        let Contents { editor, desktop, .. } = &mut *window.0.lock();
        let stored = store.store(instance);
        outcome?;
        match stored {
            Err(error) if !desktop.is_leaving => editor.ask_about_unstored(error),
            Ok(()) if !desktop.is_leaving && editor.ask_before_closing() => {}
            _ => return stored,
        }
        editor.reopen();
    }
}

/// What outlives one opening of the window.
struct Contents {
    instance: Arc<Instance>,
    editor: Editor,
    desktop: Desktop,
    soundfont_dialog: Dialog<()>,
}

/// What a system's callbacks reach when they end the app.
struct Work {
    instance: Arc<Instance>,
    store: Store,
    window: Window,
}

impl quit::Work for Work {
    fn store(&self, is_leaving: bool) {
        if is_leaving {
            // A hidden window does not end the app in order, and no key may stay lit or sounding.
            self.instance.solver.send(Command::Playback(PlaybackCommand::Stop));
        }
        // The window's thread holds the lock only during a frame. If that hangs, the work is stored all the same.
        if let Some(mut contents) = self.window.0.try_lock_for(Duration::from_secs(1)) {
            contents.desktop.is_leaving |= is_leaving;
        }
        if let Err(error) = self.store.clone().store(&self.instance) {
            tracing::error!("the work could not be stored: {:?}", error.to_string());
        }
    }

    #[cfg(target_os = "macos")]
    fn ask_before_closing(&self) -> bool {
        self.window.0.try_lock().is_some_and(|mut contents| contents.editor.ask_before_closing())
    }
}

#[derive(Clone)]
struct Window(Arc<Mutex<Contents>>);

impl Window {
    fn run(self, instance: &Instance) -> Result<(), Error> {
        let size = |size: [f32; 2]| LogicalSize::<f32>::from(size);
        let settings = EguiWindowSettings::new()
            .with_title("Handoscope")
            .with_zoom_factor(window_system::missed_scale())
            .with_size(size(instance.preferences().window()))
            .with_min_size(Some(size(Preferences::MIN_WINDOW)))
            .with_repaint_poll_interval(crate::editor::REPAINT_POLL);
        let run = || EguiWindow::create(settings, self).and_then(|window| window.run_until_closed());
        let cause = match panic::catch("the window", run) {
            Some(Ok(())) => return Ok(()),
            Some(Err(cause)) => cause.to_string(),
            None => "the window system failed".into(),
        };
        let advice = "it needs a display with OpenGL 3.2; `handoscope render` draws without one";
        Err(Error::new(ErrorKind::Graphics, format!("the window cannot open ({cause}); {advice}")))
    }
}

impl App for Window {
    fn build(&mut self, _: egui::Context, frame: &mut Frame) -> Result<(), HandlerError> {
        quit::watch_window(frame.baseview_window());
        self.0.lock().desktop.dialog = rfd::AsyncFileDialog::new().set_parent(frame.baseview_window());
        Ok(())
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut Frame) {
        let Contents { instance, editor, desktop, soundfont_dialog } = &mut *self.0.lock();
        editor.show(ui, desktop);
        if std::mem::take(&mut desktop.wants_soundfont) {
            soundfont_dialog.ask((), FileRequest::open("Choose a SoundFont", &["sf2", "sf3"]), desktop);
        }
        if let Some(((), path)) = soundfont_dialog.poll(ui.ctx(), instance) {
            desktop.setup.output.choose_soundfont(&path);
        }
        desktop.microphone.want(instance.senses().listens);
        desktop.end_frame(ui.input(|input| input.focused));
        if desktop.is_leaving {
            ui.send_viewport_cmd(egui::ViewportCommand::Close);
        }
        window_system::keep_drawing(frame.baseview_window(), ui.ctx());
    }
}
