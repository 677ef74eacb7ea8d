//! The editor in the host's window.

use std::error::Error;
use std::sync::Arc;

use nice_plug::context::gui::GuiContext;
use nice_plug::editor::dpi::{LogicalSize, NativeSize};
use nice_plug::editor::{HostMethods, SpawnedEditor};
use nice_plug::plugin::TrackInfo;
use nice_plug::prelude::{ParentWindowHandle, PluginApi, ResizeHint};
use nice_plug_egui::baseview::{HandlerError, WindowSize};
use nice_plug_egui::{EguiEditorState, EguiNiceSettings, Frame, NiceEguiApp, RepaintNotifier};
use parking_lot::Mutex;

use super::audio_unit::Edits;
use super::daw::Daw;
use super::handle::{Handle, OpenWindow};
use super::host_link::{HostLink, SizeRequests};
use super::keys::SharedKeys;
use super::params::Parameters;
use crate::editor::{Editor, REPAINT_POLL};
use crate::instance::Preferences;
use crate::window_system;

/// A window that the host may have given another size asks for its saved one for this long.
const OPENING_S: f64 = 2.0;

/// The framework fixes an editor's size when the plugin is made, before its state is loaded. So a
/// new one is made for each opening, at the saved size.
pub struct Window {
    params: Arc<Parameters>,
    /// The state of the latest opening, which knows its size in points while it lasts.
    state: Mutex<Option<Arc<EguiEditorState>>>,
    /// The pixels to a point in the latest opening. The framework learns that only at a resize.
    scale_factor: Arc<Mutex<f64>>,
    /// It outlives each opening, and so does an export that it has begun.
    contents: Arc<Mutex<Editor>>,
    /// Only the Audio Unit has these.
    edits: Option<Edits>,
}

impl Window {
    pub fn new(params: Arc<Parameters>, edits: Option<Edits>) -> Self {
        let contents = Arc::new(Mutex::new(Editor::new(Arc::clone(params.instance()))));
        Self { params, state: Mutex::new(None), scale_factor: Arc::new(Mutex::new(1.0)), contents, edits }
    }

    fn saved_size(&self) -> [f32; 2] {
        self.params.instance().preferences().window()
    }
}

fn resize_hint() -> ResizeHint {
    ResizeHint::resizable().with_min_logical_size(Preferences::MIN_WINDOW.into())
}

impl nice_plug::prelude::Editor for Window {
    type Handle = Handle;

    fn spawn(
        &self,
        parent: Option<ParentWindowHandle>,
        wait_for_parent: bool,
        fallback_scale_factor: Option<f64>,
        context: GuiContext,
        host: Option<HostMethods>,
    ) -> Result<SpawnedEditor<Self::Handle>, Box<dyn Error>> {
        // On X11 the framework's window thread ends a moment after the window has closed.
        crate::system::unload::keep_code_loaded();
        let context = self.edits.as_ref().map_or(context.clone(), |edits| edits.context(context));
        *self.params.context.lock() = Some(context.clone());
        let full_size = self.size();
        // Ardour on Linux takes a VST3's first size for its least. So that one opens small, and then grows.
        let opens_small = cfg!(target_os = "linux") && context.plugin_api() == PluginApi::Vst3;
        let size = if opens_small { Preferences::MIN_WINDOW } else { self.saved_size() };
        let state = EguiEditorState::from_size(LogicalSize::<f32>::from(size), window_system::missed_scale());
        *self.state.lock() = Some(Arc::clone(&state));
        let requests = SizeRequests::default();
        let link = HostLink::new(host, requests.clone());
        let pane = Pane {
            params: Arc::clone(&self.params),
            editor: Arc::clone(&self.contents),
            scale_factor: Arc::clone(&self.scale_factor),
            daw: None,
            keys: SharedKeys::default(),
            requests,
            // On Windows the host has sized its window before anybody knew the scale.
            opening_size: (opens_small || cfg!(windows)).then(|| self.saved_size()),
        };
        let settings = EguiNiceSettings::new()
            .with_tile("Handoscope")
            .with_resize_hint(resize_hint())
            .with_repaint_poll_interval(REPAINT_POLL);
        let editor = nice_plug_egui::create_egui_editor(state, RepaintNotifier::new(), settings, pane);
        let editor = editor.ok_or("the editor could not be made")?;
        let host = Some(link.methods());
        let spawn = || editor.spawn(parent, wait_for_parent, fallback_scale_factor, context, host);
        Ok(OpenWindow::open(link, Arc::clone(&self.params.instance().solver), parent, full_size, spawn))
    }

    fn size(&self) -> NativeSize<u32> {
        let state = self.state.lock().clone().filter(|state| state.is_open());
        let points = state.map_or_else(|| self.saved_size().into(), |state| state.logical_size());
        NativeSize::from_size(points.into(), *self.scale_factor.lock())
    }

    fn resize_hint(&self) -> ResizeHint {
        resize_hint()
    }

    fn track_info_updated(&self, info: TrackInfo) {
        self.params.instance().solver.edit(|project| project.set_track_name(info.name()));
    }
}

/// One opening of the window.
struct Pane {
    params: Arc<Parameters>,
    editor: Arc<Mutex<Editor>>,
    scale_factor: Arc<Mutex<f64>>,
    daw: Option<Daw>,
    keys: SharedKeys,
    requests: SizeRequests,
    /// The size that a window which has just opened is to have.
    opening_size: Option<[f32; 2]>,
}

impl NiceEguiApp for Pane {
    fn build(&mut self, _: egui::Context, context: GuiContext, frame: &mut Frame) -> Result<(), HandlerError> {
        *self.scale_factor.lock() = frame.baseview_window().scale_factor() * f64::from(window_system::missed_scale());
        let dialog = rfd::AsyncFileDialog::new().set_parent(frame.baseview_window());
        self.daw = Some(Daw::new(Arc::clone(&self.params), context, dialog));
        self.editor.lock().reopen();
        Ok(())
    }

    fn resized(&mut self, size: WindowSize) {
        *self.scale_factor.lock() = size.scale_factor;
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut Frame) {
        let Some(daw) = &mut self.daw else { return };
        let mut editor = self.editor.lock();
        editor.show(ui, daw);
        // Elsewhere the framework's own resize reaches the host.
        let mut wanted_size = daw.wanted_size.take().filter(|_| cfg!(target_os = "linux"));
        if let Some(size) = self.opening_size {
            self.params.instance().change_preferences(|preferences| preferences.set_window(size));
            if ui.ctx().cumulative_frame_nr() == 0 || (ui.max_rect().size() - egui::Vec2::from(size)).length() > 2.0 {
                wanted_size = Some(size);
            }
            self.opening_size.take_if(|_| ui.input(|input| input.time) > OPENING_S);
        }
        if let Some(size) = wanted_size {
            self.requests.ask(size, ui.ctx().pixels_per_point().into());
        }
        self.keys.share(ui, frame, &editor);
        window_system::keep_drawing(frame.baseview_window(), ui.ctx());
    }
}

impl Drop for Pane {
    fn drop(&mut self) {
        // This lets go of a key that the mouse holds.
        self.editor.lock().reopen();
    }
}
