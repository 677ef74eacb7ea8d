//! A context through WGL, on a window that is never shown.

use std::ffi::{CStr, c_void};
use std::io;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::Graphics::Gdi::{GetDC, HDC, ReleaseDC};
use windows_sys::Win32::Graphics::OpenGL::{
    ChoosePixelFormat, HGLRC, PFD_DRAW_TO_WINDOW, PFD_SUPPORT_OPENGL, PIXELFORMATDESCRIPTOR, SetPixelFormat,
    wglCreateContext, wglDeleteContext, wglGetProcAddress, wglMakeCurrent,
};
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};
use windows_sys::Win32::UI::WindowsAndMessaging::{CreateWindowExA, DestroyWindow, WS_POPUP};
use windows_sys::core::s;

/// An OpenGL context. A new one is current, until another is made current or dropped on its thread.
pub struct Context {
    window: HWND,
    device: HDC,
    context: HGLRC,
}

impl Context {
    /// Drivers give a plain context the newest version that they have.
    pub fn new() -> Result<Self, String> {
        let wanted = PIXELFORMATDESCRIPTOR {
            nSize: size_of::<PIXELFORMATDESCRIPTOR>() as u16,
            nVersion: 1,
            dwFlags: PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL,
            cColorBits: 32,
            ..Default::default()
        };
        // SAFETY: each of these calls refuses a null handle, so one check at the end covers them all.
        unsafe {
            let (class, none) = (s!("STATIC"), null_mut());
            let window = CreateWindowExA(0, class, null(), WS_POPUP, 0, 0, 1, 1, none, none, none, null());
            let device = if window.is_null() { null_mut() } else { GetDC(window) };
            SetPixelFormat(device, ChoosePixelFormat(device, &wanted), &wanted);
            let own = Self { window, device, context: wglCreateContext(device) };
            own.make_current().map(|()| own)
        }
    }

    pub fn make_current(&self) -> Result<(), String> {
        // SAFETY: both handles are ours, and have not been released.
        let is_current = !self.context.is_null() && unsafe { wglMakeCurrent(self.device, self.context) } != 0;
        if is_current { Ok(()) } else { Err(io::Error::last_os_error().to_string()) }
    }

    /// The address of an OpenGL function, or null if the driver lacks it.
    pub fn function(&self, name: &CStr) -> *const c_void {
        // SAFETY: the name ends in a zero. The functions of OpenGL 1.1 are only in the library itself.
        let function = unsafe {
            let name = name.as_ptr().cast();
            wglGetProcAddress(name).or_else(|| GetProcAddress(GetModuleHandleA(s!("opengl32.dll")), name))
        };
        function.map_or(null(), |function| function as *const c_void)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: the handles are ours or null, and are not used again.
        unsafe {
            wglMakeCurrent(null_mut(), null_mut());
            wglDeleteContext(self.context);
            ReleaseDC(self.window, self.device);
            DestroyWindow(self.window);
        }
    }
}
