//! The side panel for animators and streamers: the user's character, the rig inspector, gestures and streams. It is closed
//! until they ask for it.

mod character;
mod gestures;
mod inspector;
mod overlay;
mod panel;
mod posing;
mod streams;

pub use inspector::Inspector;
pub use panel::AvatarPanel;
pub use streams::ask_consent;
