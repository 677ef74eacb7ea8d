//! The note lane: the script as a piano roll or on a staff, to correct its fingering and to practise from.

mod assignment;
mod assignment_window;
mod axes;
mod bar_menu;
mod correct;
mod describe;
mod glyphs;
mod paint;
mod results;
mod roll;
mod scrollbar;
mod select;
mod shortcuts;
mod staff;
mod staff_paint;
mod staff_state;
mod state;
mod tempo;
mod tools;
mod transport;

pub use state::Lane;
pub use tools::NUMBERS;
