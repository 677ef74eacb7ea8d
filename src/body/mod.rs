//! The pianist around the two hands.
//!
//! The hands are posed first, by the music, and nothing here moves a wrist or a finger of a seated figure. The
//! [`Pianist`] layers a posture from the music, a tracker and gestures, and [`Body::new`] bends that
//! posture as far as the arms need to reach the wrists. A [`Figure`] is the result. Everything is in the
//! world's millimetres, and a body whose joints are not rotated stands in a T-pose, facing the piano.

mod entrance;
mod face;
mod feet;
mod figure;
mod footwork;
mod gesture;
mod limbs;
mod music_layer;
mod pianist;
pub mod room;
mod seat;
mod stance;

pub use entrance::{walk_off, walk_on};
pub use face::{Expression, Face};
pub use figure::Figure;
pub use footwork::{Footing, Footwork, MAX_SITTING_MM, Stride};
pub use gesture::{FootMove, Gesture, Keyframe};
pub use pianist::{Pianist, Tracked};
pub use seat::Body;
