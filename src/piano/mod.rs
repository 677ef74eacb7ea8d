//! The types that every other module shares: keys, hands, fingers, notes, pieces, and how far fingers reach.

mod arrangement;
mod bar_grid;
mod free_time;
mod hand;
mod input;
mod key;
mod key_finding;
mod key_range;
mod midi_state;
mod note;
mod piece;
mod reach;
mod signature;
mod spelling;
mod tempo_map;
mod timed;
mod written;

pub use arrangement::{Arrangement, MidiSource, Omission, Part, PlayedBy, UnusedCorrection};
pub use bar_grid::{BarGrid, Place, Pulse};
pub use free_time::{found_grid, is_in_free_time};
pub use hand::{Finger, Hand, HandSpan, Hands, PerHand};
pub use input::Input;
pub use key::{Key, KeySet, Spot, size};
pub use key_finding::{estimate_key, find_keys};
pub use key_range::KeyRange;
pub use midi_state::{MidiState, NoteAddress, controller};
pub use note::{CHORD_S, Choice, Given, Handover, KeyMove, Note, Origin, as_played, key_moves, key_strokes};
pub use piece::{Bar, EARLY_START_BEATS, MAX_BARS, Piece, PieceNote, rows_by_onset};
pub use reach::{Fit, Reach};
pub use signature::{KeySignature, Metre};
pub use spelling::Spelling;
pub use tempo_map::{AtBeat, TempoMap, Timeline, index_at};
pub use timed::{Control, KeyChange, MetreChange, Pedal, Tempo, TimedControl, TimedPiece};
pub use written::{Ornament, WrittenNote, written_rows};
