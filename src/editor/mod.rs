//! The window's contents, the same in a DAW and in the app: one slim bar, the scene, and the note
//! lane that folds out. All of it works by mouse alone, because hosts swallow keystrokes.

mod avatar;
mod bar;
mod diagnostics;
mod dialog;
mod file_request;
mod files;
mod grip;
mod host;
mod lamp;
mod lane;
mod log;
mod look_rows;
mod recovery;
mod root;
mod scene;
mod session;
mod settings;
mod status;
mod task;
mod theme;
mod walking;
mod widgets;

pub use dialog::Dialog;
pub use file_request::{FileAnswer, FileRequest};
pub use host::Host;
pub use root::{Editor, REPAINT_POLL};
pub use widgets::row as settings_row;
