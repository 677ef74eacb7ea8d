//! The seated pianist around the two hands.
//!
//! The hands are posed first, by the music, and nothing here moves a wrist or a finger. The
//! [`Pianist`] chooses a posture from the playing, a tracker and gestures; [`Body::seat`] bends that
//! posture as far as the arms need to reach the wrists. Everything is in the world's millimetres, and
//! a body joint that is not turned stands in a T-pose, facing the piano.

mod face;
mod gesture;
mod joint;
mod pianist;
mod seat;

pub use face::Face;
pub use gesture::{Gesture, Move};
pub use joint::{Angles, Axis, Joint, Part, Posture};
pub use pianist::{Pianist, Tracked};
pub use seat::{Body, placements, room};
