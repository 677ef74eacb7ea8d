//! Two lifelike hands that play your MIDI. From the notes alone, Handoscope chooses the hand and finger for each,
//! and moves two hands to play them.
//!
//! The crate is a VST3 and CLAP plugin, an app, a command line, and this library:
//!
//! - [`Piece`] opens a MIDI file, a score or a note table, and [`Piece::finger`] fingers it for a [`Player`].
//! - [`Fingerer`] fingers it live or against a script, with your own model or for a character.
//! - [`Fingering`] has the result with its reasons and [`Alternative`]s, and exports it as a table, a score, a motion file or a video.
//!   An [`Export`] has every option of one of those jobs.
//! - [`Engine`] turns key presses into [`Frame`]s of moving hands, live or for a fingered piece.
//! - [`Error`] has a kind, a place and a cause.
//!
//! ```
//! use handoscope::{Hand, Note, Piece, Player};
//!
//! let scale = [60, 62, 64, 65, 67, 69, 71, 72];
//! let notes = (0..).zip(scale).map(|(beat, pitch)| Note::new(0.5 * f64::from(beat), 0.5 * f64::from(beat + 1), pitch));
//! let fingering = Piece::from_notes(notes)?.finger(Player::default().with_only_hand(Hand::Right));
//!
//! let fingers: Vec<u8> = fingering.notes().iter().filter_map(|note| Some(note.finger?.number())).collect();
//! assert_eq!(fingers, [1, 2, 3, 1, 2, 3, 4, 5]);
//! # Ok::<(), handoscope::Error>(())
//! ```
//!
//! # Features
//!
//! `gui`, which is on by default, builds the plugin and the app's window, with their audio and MIDI ports. With
//! `default-features = false` the library and the commands that open no window remain, and no system package is
//! needed to build them.

// With `unstable-internals` the lint would also cover all that the tests see.
#![cfg_attr(not(feature = "unstable-internals"), deny(missing_docs))]
// The plugin and the app are the only users of some code in the modules that remain.
#![cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports))]

mod animation;
mod api;
#[cfg(feature = "gui")]
mod app;
mod body;
mod capture;
mod character;
mod cli;
mod document;
#[cfg(feature = "gui")]
mod editor;
mod engine;
mod error;
mod export;
mod files;
mod fingering;
#[cfg(feature = "gui")]
mod instance;
mod mesh;
mod motion;
mod notation;
mod parallel;
mod piano;
mod pieces;
mod playback;
#[cfg(feature = "gui")]
mod plugin;
mod render;
mod rig;
mod script;
#[cfg(feature = "gui")]
mod solver;
mod sound;
#[cfg(feature = "gui")]
mod stream;
mod system;
mod training;
#[cfg(feature = "gui")]
mod window_system;

pub use api::{Engine, ExportOptions, Fingerer, Fingering, Frame, Joint, KeyState, Note, Piece, Player, ReadOptions};
pub use character::Sex;
pub use cli::run;
pub use error::{Error, ErrorKind};
pub use export::{
    Cut, Direction, Export, Mirroring, MotionOptions, Passage, Picture, Preset, ScoreOptions, Soundtrack, Stage,
    StillOptions, VideoOptions,
};
pub use files::musicxml::Heading;
pub use fingering::{Alternative, Term};
pub use notation::Numbers;
pub use piano::{ChordNames, Finger, Hand};
pub use render::{Background, Keyboard, Look, Orbit, Palette, Quality, Shown, SkinTone, View};
pub use rig::Rig;

/// The modules as the crate's own tests and benchmarks see them. Nothing here is stable.
#[cfg(feature = "unstable-internals")]
#[doc(hidden)]
pub mod internals {
    macro_rules! open {
        ($($name:ident),*) => {$(pub mod $name { pub use crate::$name::*; })*};
    }
    open!(animation, body, document, engine, export, files, fingering, mesh, motion, piano, playback, render, rig);
    open!(capture, character, notation, pieces, script, sound, system, training);
    #[cfg(feature = "gui")]
    open!(editor, instance, plugin, solver, stream);
}
