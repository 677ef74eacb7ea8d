//! The standalone app: the editor in a window of its own, fed by MIDI ports.

mod audio;
mod memory;
mod output;
mod ports;

use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;

use nice_plug_egui::baseview::dpi::LogicalSize;
use nice_plug_egui::{App, EguiWindow, EguiWindowSettings, Frame};
use parking_lot::Mutex;

use crate::editor::{Editor, Host};
use crate::solver::{Command, Controls, Link, Preferences, Solver};
use memory::Memory;
use output::Outputs;
use ports::Ports;

pub enum Start {
    AsLeft,
    Demo,
    With(PathBuf),
}

/// Opens the window, and returns when it has been closed.
pub fn run(start: Start) -> Result<(), Box<dyn Error + Send + Sync>> {
    let (solver, _feed) = Solver::start();
    let link = solver.link();
    let memory = Memory::recall(Arc::clone(link));
    let (ports, outputs) = (Ports::watch(Arc::clone(link), memory.setup.port.clone()), Outputs::new(Arc::clone(link)));
    let desktop = Desktop { memory, ports, outputs, is_leaving: false };
    let window = Window(Arc::new(Mutex::new((Editor::new(Arc::clone(link)), desktop))));
    match start {
        Start::AsLeft => {}
        Start::Demo => link.send(Command::PlayDemo),
        Start::With(path) => window.0.lock().0.open(std::path::absolute(path)?),
    }
    // SAFETY: this process is ours, and has no other user of the window system.
    unsafe { nice_plug_egui::baseview::assume_standalone_in_process() };
    // The window cannot refuse to close, so it opens again to ask about unsaved work.
    loop {
        window.clone().run(link)?;
        let (editor, desktop) = &mut *window.0.lock();
        let stored = desktop.memory.store();
        if desktop.is_leaving || !editor.ask_before_closing(desktop) {
            return Ok(stored?);
        }
        editor.reopen();
    }
}

#[derive(Clone)]
struct Window(Arc<Mutex<(Editor, Desktop)>>);

impl Window {
    fn run(self, link: &Link) -> Result<(), String> {
        let size = |size: [f32; 2]| LogicalSize::<f32>::from(size);
        let settings = EguiWindowSettings::new()
            .with_title("Handoscope")
            .with_size(size(link.preferences.lock().window()))
            .with_min_size(Some(size(Preferences::SMALLEST_WINDOW)))
            .with_repaint_poll_interval(crate::editor::REPAINT_POLL);
        let advice = "it needs a display with OpenGL 3.2; `handoscope render` draws without one";
        let outcome = EguiWindow::create(settings, self).and_then(|window| window.run_until_closed());
        outcome.map_err(|cause| format!("the window cannot open ({cause}); {advice}"))
    }
}

impl App for Window {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut Frame) {
        let (editor, desktop) = &mut *self.0.lock();
        editor.show(ui, desktop);
        desktop.outputs.follow(&mut desktop.memory.setup.output);
        desktop.memory.store_if_due();
        if desktop.is_leaving {
            ui.send_viewport_cmd(egui::ViewportCommand::Close);
        }
    }
}

/// What a DAW would be to the plugin.
struct Desktop {
    memory: Memory,
    ports: Ports,
    outputs: Outputs,
    is_leaving: bool,
}

impl Host for Desktop {
    fn controls(&self) -> Controls {
        self.memory.setup.controls()
    }

    fn set_controls(&mut self, controls: Option<Controls>, _: bool) {
        if let Some(controls) = controls {
            self.memory.setup.set_controls(controls);
        }
    }

    fn mark_edited(&mut self) {
        self.memory.mark_edited();
    }

    fn routing_hint(&self) -> String {
        match self.ports.listing().connected.as_slice() {
            [] => "Plug in a MIDI keyboard, or click the keys.".into(),
            names => format!("Listening to {}. Play something!", names.join(", ")),
        }
    }

    fn settings(&mut self, ui: &mut egui::Ui) {
        let (listing, chosen) = (self.ports.listing(), &mut self.memory.setup.port);
        crate::editor::settings_row(ui, "MIDI in", |ui| {
            if let Some(fault) = &listing.fault {
                ui.label("None on this computer").on_hover_text(fault);
                return;
            }
            let absent = chosen.clone().filter(|name| !listing.names.contains(name));
            ui.vertical(|ui| {
                ui.radio_value(chosen, None, "All ports")
                    .on_hover_text("Listen to every keyboard, also those that are plugged in later");
                for name in listing.names.iter().chain(&absent) {
                    let label =
                        if absent.as_ref() == Some(name) { format!("{name} (unplugged)") } else { name.clone() };
                    ui.radio_value(chosen, Some(name.clone()), label).on_hover_text("Listen to this port alone");
                }
            });
        });
        self.ports.choose(chosen.clone());
        self.outputs.settings(ui, &mut self.memory.setup.output);
    }

    fn soundfont(&self) -> Option<PathBuf> {
        self.memory.setup.output.soundfont()
    }

    fn close(&mut self) {
        self.is_leaving = true;
    }
}
