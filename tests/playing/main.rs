//! The music: fingering, motion, following, pictures, sound, streams and the editor, on small pieces of our own.

mod blunders;
mod body;
mod characters;
mod editor;
mod everyday;
mod following;
mod framing;
mod idioms;
mod inspector;
mod lessons;
mod life;
mod limits;
mod memory;
mod motion;
mod music;
mod pictures;
mod practice;
mod results;
mod sound;
mod stage;
mod streams;
mod teaching;
mod window;
