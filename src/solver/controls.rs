//! The values of the host's parameters. The host owns them, and everybody else reads a copy.

use crate::engine::Settings;
use crate::playback::ModeSetting;

/// The Gesture parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NamedGesture {
    #[default]
    None,
    Nod,
    Sway,
    Bow,
    /// The user's own timescript.
    Own,
}

/// The values that a host can automate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    pub mode: ModeSetting,
    pub settings: Settings,
    /// A gesture begins when this changes to it.
    pub gesture: NamedGesture,
}
