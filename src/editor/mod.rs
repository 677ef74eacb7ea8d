//! The window's contents, the same in a DAW and in the app: one slim bar, the scene, and the controls and
//! the note lane of the current workspace. All of it works by mouse alone, because hosts swallow keystrokes.

mod avatar;
mod bar;
mod checking;
mod dialog;
mod dozing;
mod files;
mod grip;
mod hands;
mod host;
mod lane;
mod log;
mod look_rows;
mod remembered;
mod root;
mod scene;
mod seeing;
mod session;
mod settings;
mod sources;
mod status;
mod task;
mod theme;
mod tools;
mod why;
mod widgets;

pub use dialog::Dialog;
pub use host::{FileAnswer, FileRequest, Host};
pub use root::{Editor, REPAINT_POLL};
pub use widgets::row as settings_row;
