//! MusicXML scores, plain or compressed.
//!
//! Reading has three steps. The piano's parts become written bars, in quarter notes. The repeat
//! signs give the order in which bars are played. Playing them gives notes in seconds, each of
//! which remembers the written note that it came from, so that writing can put its finger there.

mod archive;
mod bar;
mod chord_fingers;
mod directions;
mod encoding;
mod fingers;
mod insertion;
mod jumps;
mod marks;
mod marks_in_bar;
mod measure;
mod notate;
mod order;
mod own_marks;
mod page;
mod parts;
mod play;
mod read;
mod score;
mod sheet;
mod signs;
mod staves;
mod words;
mod write;
pub(super) mod xml;

pub use archive::{pack, pack_with};
pub use encoding::{decode, encode, from_format_1};
pub use page::{Heading, for_page};
pub use read::{as_first_released, is_score, read, read_text};
pub use sheet::read_sheet;
pub use write::{fingered, fingered_text};
