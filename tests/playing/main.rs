//! The music: fingering, motion, following, pictures and the editor, on small pieces of our own.

mod editor;
mod following;
mod idioms;
mod lessons;
mod limits;
mod motion;
mod music;
mod pictures;
mod sound;
