//! The side panel for animators and streamers: the user's character, the camera, the rig inspector, gestures and streams. It is closed
//! until they ask for it.

mod camera;
mod character;
mod gestures;
mod inspector;
mod overlay;
mod panel;
mod posing;
mod streams;

pub use camera::show_sign;
pub use inspector::Inspector;
pub use panel::AvatarPanel;

/// Asks about each stream, camera or voice that waits for the user's yes.
pub fn ask_consent(ui: &mut egui::Ui, session: &mut super::session::Session) {
    streams::ask_consent(ui, session);
    camera::ask_consent(ui, session);
}
