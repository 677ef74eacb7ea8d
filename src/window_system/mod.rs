//! What the window library leaves undone on X11, Windows and macOS. Each system's file has the same items:
//!
//! - `NativeLabel` is text in a host's window, drawn by the system itself where OpenGL cannot be had.
//! - `KeyRelay` gives the host a key that the editor has no use for.

mod keystroke;
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(not(any(windows, target_os = "macos")), path = "x11.rs")]
mod native;

use nice_plug_egui::baseview::WindowContext;

pub use keystroke::Keystroke;
pub use native::{KeyRelay, NativeLabel};

/// Says why no window can open on this version of the system, if that is so.
pub fn check_version() -> Result<(), &'static str> {
    // The window library would call `displayLinkWithTarget:selector:`, and so crash.
    #[cfg(target_os = "macos")]
    if !objc2::available!(macos = 14.0) {
        return Err("the window needs macOS 14 or later");
    }
    Ok(())
}

/// The screen's scale where the window library fails to find it, and otherwise 1. The editor is zoomed by this.
pub fn missed_scale() -> f32 {
    #[cfg(windows)]
    return native::missed_scale();
    #[cfg(not(windows))]
    1.0
}

/// Call this at the end of each frame. On macOS the window library stops drawing unless it is asked during a frame,
/// and egui's own request does not count there.
pub fn keep_drawing(window: &WindowContext, context: &egui::Context) {
    if cfg!(target_os = "macos") && context.has_requested_repaint() {
        window.request_redraw();
    }
}
