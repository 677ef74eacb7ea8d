//! An open editor, as the host's main thread has it. Where the window cannot open, it shows a message instead.

use std::cell::{Cell, OnceCell};
use std::fmt::Display;
use std::sync::Arc;

use nice_plug::editor::dpi::NativeSize;
use nice_plug::editor::{EditorHandle, SpawnedEditor};
use nice_plug::prelude::ParentWindowHandle;
use nice_plug_egui::{EguiEditorHandle, baseview};

use super::host_link::HostLink;
use crate::solver::SolverHandle;
use crate::system::panic;
use crate::window_system::{self, NativeLabel};

/// The framework's handle, if it has made a window, and the solver that wakes that window.
pub struct Handle(Option<EguiEditorHandle>, Arc<SolverHandle>);

/// The window, or the message that stands in its place.
pub struct OpenWindow {
    inner: Option<baseview::Window>,
    link: HostLink,
    parent: Cell<Option<ParentWindowHandle>>,
    size: NativeSize<u32>,
    /// The lines that say why there is no window.
    failure: OnceCell<Vec<String>>,
    label: OnceCell<NativeLabel>,
}

impl OpenWindow {
    /// `spawn` makes the framework's window, of this `size`.
    pub fn open<E: Display>(
        link: HostLink,
        solver: Arc<SolverHandle>,
        parent: Option<ParentWindowHandle>,
        size: NativeSize<u32>,
        spawn: impl FnOnce() -> Result<SpawnedEditor<EguiEditorHandle>, E>,
    ) -> SpawnedEditor<Handle> {
        let mut window = Self {
            inner: None,
            link,
            parent: Cell::new(parent),
            size,
            failure: OnceCell::new(),
            label: OnceCell::new(),
        };
        if let Err(cause) = window_system::check_version() {
            window.fail(vec![format!("Handoscope cannot show its hands: {cause}.")]);
        }
        let (handle, inner) = window.attempt(spawn).map(|spawned| (spawned.handle, spawned.window)).unzip();
        window.inner = inner;
        SpawnedEditor { handle: Handle(handle, solver), window }
    }

    fn fail(&self, mut lines: Vec<String>) {
        tracing::error!("{}", lines.join(" "));
        lines.push("Your sound and MIDI pass as always, and the take is still recorded.".into());
        self.failure.get_or_init(|| lines);
    }

    /// Runs a step of the opening, unless one has failed. After a failure the message shows, once there is a
    /// parent for it. Which step makes the OpenGL context depends on the system and the format.
    fn attempt<T, E: Display>(&self, step: impl FnOnce() -> Result<T, E>) -> Option<T> {
        if self.failure.get().is_none() {
            let cause = match self.link.while_opening(|| panic::catch("the opening of the window", step)) {
                Some(Ok(value)) => return Some(value),
                Some(Err(error)) => error.to_string(),
                None => "the window system failed".into(),
            };
            self.fail(vec![
                "Handoscope cannot show its hands. It needs OpenGL 3.2, which a current graphics driver has.".into(),
                format!("The cause: {cause}."),
            ]);
        }
        if let (Some(lines), Some(parent), None) = (self.failure.get(), self.parent.get(), self.label.get()) {
            match NativeLabel::show(&parent, [self.size.width, self.size.height], lines) {
                Ok(label) => _ = self.label.set(label),
                Err(error) => tracing::error!("the message cannot be shown either: {error}"),
            }
        }
        None
    }
}

impl Handle {
    /// The framework's handle and window, while they work.
    fn parts<'a>(&'a self, window: &'a OpenWindow) -> Option<(&'a EguiEditorHandle, &'a baseview::Window)> {
        self.0.as_ref().zip(window.inner.as_ref()).filter(|_| window.failure.get().is_none())
    }
}

impl EditorHandle for Handle {
    type Window = OpenWindow;
    type Error = baseview::Error;

    fn host_main_thread_callback(&self, window: &OpenWindow) {
        if let Some((handle, inner)) = self.parts(window) {
            handle.host_main_thread_callback(inner);
            window.link.serve();
        }
    }

    fn run_until_closed(window: OpenWindow) -> Result<(), Self::Error> {
        window.inner.map_or(Ok(()), EguiEditorHandle::run_until_closed)
    }

    fn set_parent(&self, parent: ParentWindowHandle, window: &OpenWindow) -> Result<(), Self::Error> {
        window.parent.set(Some(parent));
        window.attempt(|| self.parts(window).map_or(Ok(()), |(handle, inner)| handle.set_parent(parent, inner)));
        Ok(())
    }

    fn show(&self, window: &OpenWindow) -> Result<(), Self::Error> {
        window.attempt(|| self.parts(window).map_or(Ok(()), |(handle, inner)| handle.show(inner)));
        Ok(())
    }

    fn hide(&self, window: &OpenWindow) -> Result<(), Self::Error> {
        self.parts(window).map_or(Ok(()), |(handle, inner)| handle.hide(inner))
    }

    fn set_size(&self, size: NativeSize<u32>, window: &OpenWindow) -> Result<(), Self::Error> {
        self.parts(window).map_or(Ok(()), |(handle, inner)| handle.set_size(size, inner))
    }

    fn adjust_size(&self, size: NativeSize<u32>, window: &OpenWindow) -> Option<NativeSize<u32>> {
        self.parts(window).map_or(Some(window.size), |(handle, inner)| handle.adjust_size(size, inner))
    }

    fn set_fallback_scale_factor(&self, scale_factor: f64, window: &OpenWindow) -> Result<(), Self::Error> {
        self.parts(window).map_or(Ok(()), |(handle, inner)| handle.set_fallback_scale_factor(scale_factor, inner))
    }

    // The editor reads the parameters in each frame, and asks for its frames itself.
    fn param_value_changed(&self, _: &str, _: f32) {
        self.1.add_news();
    }

    fn param_modulation_changed(&self, _: &str, _: f32) {}
}
