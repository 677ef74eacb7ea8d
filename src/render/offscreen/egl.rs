//! A context through EGL, which needs no display.

use std::ffi::{CStr, c_void};
use std::sync::LazyLock;

use khronos_egl as egl;

const PLATFORM_SURFACELESS_MESA: egl::Enum = 0x31DD;

type Egl = egl::DynamicInstance<egl::EGL1_5>;

/// Never unloaded: drivers leave threads and handlers behind that would then point at nothing.
// SAFETY: the system's libEGL is what its name says.
static EGL: LazyLock<Result<Egl, String>> =
    LazyLock::new(|| unsafe { Egl::load_required() }.map_err(|error| error.to_string()));

/// An OpenGL context. A new one is current, until another is made current or dropped on its thread.
pub struct Context {
    egl: &'static Egl,
    display: egl::Display,
    context: egl::Context,
}

impl Context {
    pub fn new() -> Result<Self, String> {
        let advice = "on Debian or Ubuntu, install libegl1 and libgl1-mesa-dri";
        let egl = EGL.as_ref().map_err(|cause| format!("{cause}; {advice}"))?;
        // SAFETY: the default display is always valid.
        let surfaceless =
            unsafe { egl.get_platform_display(PLATFORM_SURFACELESS_MESA, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE]) };
        // SAFETY: as above.
        let fallback = |error| Self::on(egl, unsafe { egl.get_display(egl::DEFAULT_DISPLAY) }.ok_or(error)?);
        surfaceless
            .and_then(|display| Self::on(egl, display))
            .or_else(fallback)
            .map_err(|cause| format!("{cause}; {advice}"))
    }

    fn on(egl: &'static Egl, display: egl::Display) -> Result<Self, egl::Error> {
        egl.initialize(display)?;
        egl.bind_api(egl::OPENGL_API)?;
        let wanted = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
        let config = egl.choose_first_config(display, &wanted)?.ok_or(egl::Error::BadConfig)?;
        let version = [[egl::CONTEXT_MAJOR_VERSION, 3], [egl::CONTEXT_MINOR_VERSION, 2], [egl::NONE; 2]];
        let own = Self { egl, display, context: egl.create_context(display, config, None, version.as_flattened())? };
        own.make_current().map(|()| own)
    }

    pub fn make_current(&self) -> Result<(), egl::Error> {
        self.egl.make_current(self.display, None, None, Some(self.context))
    }

    /// The address of an OpenGL function, or null if the driver lacks it.
    pub fn function(&self, name: &CStr) -> *const c_void {
        self.egl
            .get_proc_address(&name.to_string_lossy())
            .map_or(std::ptr::null(), |function| function as *const c_void)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // The display is shared by the whole process, so it stays. A failure leaves nothing to do.
        let _ = self.egl.make_current(self.display, None, None, None);
        let _ = self.egl.destroy_context(self.display, self.context);
    }
}
