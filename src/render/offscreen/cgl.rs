//! A context through macOS's CGL, which needs no window.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null_mut;

const OPENGL_PROFILE: c_int = 99;
const VERSION_3_2_CORE: c_int = 0x3200;
const RTLD_DEFAULT: *mut c_void = -2_isize as *mut c_void;

#[link(name = "OpenGL", kind = "framework")]
unsafe extern "C" {
    fn CGLChoosePixelFormat(attributes: *const c_int, format: *mut *mut c_void, count: *mut c_int) -> c_int;
    fn CGLDestroyPixelFormat(format: *mut c_void) -> c_int;
    fn CGLCreateContext(format: *mut c_void, share: *mut c_void, context: *mut *mut c_void) -> c_int;
    fn CGLSetCurrentContext(context: *mut c_void) -> c_int;
    fn CGLDestroyContext(context: *mut c_void) -> c_int;
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
}

fn check(code: c_int) -> Result<(), String> {
    if code == 0 { Ok(()) } else { Err(format!("CGL error {code}")) }
}

/// An OpenGL context. A new one is current, until another is made current or dropped on its thread.
pub struct Context(*mut c_void);

impl Context {
    pub fn new() -> Result<Self, String> {
        let mut format = null_mut();
        let mut count = 0;
        let mut context = null_mut();
        // SAFETY: the attribute list ends in 0, and each handle is used only after it was made.
        unsafe {
            check(CGLChoosePixelFormat([OPENGL_PROFILE, VERSION_3_2_CORE, 0].as_ptr(), &mut format, &mut count))?;
            let created = check(CGLCreateContext(format, null_mut(), &mut context));
            CGLDestroyPixelFormat(format);
            let own = created.map(|()| Self(context))?;
            own.make_current().map(|()| own)
        }
    }

    pub fn make_current(&self) -> Result<(), String> {
        // SAFETY: the context is ours, and has not been destroyed.
        check(unsafe { CGLSetCurrentContext(self.0) })
    }

    /// The address of an OpenGL function, or null if the driver lacks it.
    pub fn function(&self, name: &CStr) -> *const c_void {
        // SAFETY: the name ends in a zero, and the framework is linked.
        unsafe { dlsym(RTLD_DEFAULT, name.as_ptr()) }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: the context is ours, and is not used again.
        unsafe {
            CGLSetCurrentContext(null_mut());
            CGLDestroyContext(self.0);
        }
    }
}
