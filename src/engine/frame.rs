//! One instant of the performance: all that a picture, a file or a stream needs.

use crate::body::Figure;
use crate::motion::Mark;
use crate::piano::Key;
use crate::rig::Vec2;

/// One instant of a performance: the pianist, the keys and the pedal. Cloning it allocates nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// The time that it shows, on the engine's clock.
    pub time_s: f64,
    /// The pianist: the pose of the hands and the body, and the skeleton that they were solved on.
    pub figure: Figure,
    /// The secondo of a duet, whose primo is `figure`, or a soloist's partner in a dance.
    pub partner: Option<Figure>,
    /// The 88 keys from the bass up, by [`Key::index`].
    pub keys: [KeyState; Key::COUNT],
    /// How far the sustain pedal is down, from 0 to 1.
    pub pedal: f32,
    /// The part of the keyboard that a camera should show.
    pub focus: Focus,
}

/// The position of one key, and what to show on it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct KeyState {
    /// How far it is down, from 0 at rest to 1 at the bottom.
    pub depth: f32,
    /// Who played it last. It is `None` until the key has been played.
    pub mark: Option<Mark>,
    /// How strongly to show the mark. It is 1 while a finger has the key down, and fades to 0 as the key rises. A note
    /// that is heard live has it from its onset, even if its finger comes later.
    pub mark_opacity: f32,
    /// It is 1 while the pedal keeps the key's note sounding, and then fades to 0.
    pub ringing: f32,
    /// Who should play it now, as the last `Event::Highlight` said.
    pub prompt: Option<Mark>,
    /// Whether it was last played by mistake, as the last `Event::Highlight` said.
    pub is_wrong: bool,
}

/// The stretches of keyboard that a camera should show, as left and right edges in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Focus {
    /// Where the hands have been lately. It seldom moves.
    pub calm_mm: [f32; 2],
    /// Where they are now.
    pub close_mm: [f32; 2],
    /// Where the figures are on the floor, as the world's X and Z.
    pub figures: Vec2,
    /// From 0 while they sit to 1 while they stand.
    pub risen: f32,
}

impl Frame {
    /// The soloist, or the primo and then the secondo.
    pub fn figures(&self) -> impl Iterator<Item = &Figure> + Clone {
        std::iter::once(&self.figure).chain(&self.partner)
    }

    /// The frame that lies `share` of the way from this one to `other`, for a `share` from 0 to 1. The time,
    /// the pose, the keys' depths and the focus are interpolated. The rest is that of the nearer frame.
    pub fn blend(&self, other: &Self, share: f32) -> Self {
        let mix = |a: f32, b: f32| a + (b - a) * share;
        let edges = |a: [f32; 2], b: [f32; 2]| [mix(a[0], b[0]), mix(a[1], b[1])];
        let nearer = if share < 0.5 { self } else { other };
        let key = |index: usize| KeyState {
            depth: mix(self.keys[index].depth, other.keys[index].depth),
            ..nearer.keys[index]
        };
        Self {
            time_s: self.time_s + (other.time_s - self.time_s) * f64::from(share),
            figure: self.figure.blend(&other.figure, share),
            partner: self.partner.as_ref().zip(other.partner.as_ref()).map(|(a, b)| a.blend(b, share)),
            keys: std::array::from_fn(key),
            pedal: nearer.pedal,
            focus: Focus {
                calm_mm: edges(self.focus.calm_mm, other.focus.calm_mm),
                close_mm: edges(self.focus.close_mm, other.focus.close_mm),
                figures: self.focus.figures.lerp(&other.focus.figures, share),
                risen: mix(self.focus.risen, other.focus.risen),
            },
        }
    }
}
