//! MusicXML scores, plain or compressed.
//!
//! The XML is interpreted once, by [`measure`], into the types of [`written`]. [`score`] gives each note its player
//! and its hand. Three things come from that one score: [`play`] gives notes in seconds, each of which remembers the
//! id of its written note; [`sheet`] gives the staff; and [`write`](mod@write) puts the fingers back into the text.

mod archive;
mod chords;
mod directions;
mod encoding;
mod fingers;
mod harmony;
mod jumps;
mod marks;
mod measure;
mod metronome;
mod notate;
mod note_words;
mod own_marks;
mod page;
mod page_numbers;
mod parts;
mod pedal_simile;
mod pencil;
mod play;
mod read;
mod repeats;
mod score;
mod sheet;
mod sheet_lines;
mod sheet_ties;
mod staves;
mod symbols;
mod words;
mod write;
mod written;
pub(super) mod xml;

pub use archive::pack_with;
pub use encoding::{decode, encode, from_format_1};
pub use page::{Heading, for_page, printed_title};
pub use page_numbers::{BELOW, NEAR_SLUR};
pub use pencil::WORD_JOINER;
pub use read::{as_first_released, is_score, read, read_text, written_chords};
pub use sheet::read_sheet;
pub use write::{fingered_text, page_text};
