//! All that one picture shows.

use super::camera::{Camera, Framing};
use super::falling::FallingNote;
use super::look::{Keyboard, Look, View};
use crate::body::Figure;
use crate::character::Cast;
use crate::engine::{Focus, Frame, KeyState};
use crate::piano::{Key, KeyRange, KeySignature, Spelling};
use crate::playback::Flow;

/// Everything that decides the pixels of a picture, and nothing else. Equal scenes give equal pictures, so it
/// does not hold the frame's time.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    /// The pianist. It is the frame's, unless the user is posing another.
    pub figure: Figure,
    /// The secondo of a duet.
    pub partner: Option<Figure>,
    /// The characters of the figures. A figure that has none is drawn as two hands.
    pub cast: Cast,
    /// By [`Key::index`].
    pub keys: [KeyState; Key::COUNT],
    /// How far the sustain pedal is down, from 0 to 1.
    pub pedal: f32,
    pub focus: Focus,
    pub look: Look,
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// The keys that the piece uses.
    pub played: KeyRange,
    /// `None` if no notes fall, and so need no room.
    pub falling: Option<Vec<FallingNote>>,
    /// The key in which the notes are named, and the spellings that go before that, latest first.
    pub key: KeySignature,
    pub spellings: Vec<Spelling>,
}

impl Scene {
    /// The scene of `frame`, with no falling notes.
    pub fn new(frame: &Frame, look: Look, size: [u32; 2]) -> Self {
        let Frame { keys, pedal, focus, .. } = *frame;
        Self {
            figure: frame.figure.clone(),
            partner: frame.partner.clone(),
            cast: Cast::default(),
            keys,
            pedal,
            focus,
            look,
            size,
            played: KeyRange::default(),
            falling: None,
            key: KeySignature::C_MAJOR,
            spellings: Vec::new(),
        }
    }

    /// This scene as part of a piece: one that uses the `played` keys, and is at a place in a script.
    pub fn with_music(mut self, played: KeyRange, flow: Option<&Flow>) -> Self {
        /// A key's label is still shown this long after its note, and may be this long before.
        const LABEL_S: f64 = 0.5;
        if let Some(Flow { script, position_s, .. }) = flow.filter(|_| self.look.note_names) {
            self.key = script.key_at(*position_s);
            let mut near: Vec<usize> = script.sounding(position_s - LABEL_S..position_s + 0.2 * LABEL_S).collect();
            near.reverse();
            self.spellings = near.into_iter().map(|index| script.spelling(index)).collect();
        }
        let flow = flow.filter(|_| self.look.falling_notes && self.look.view != View::Pianist);
        Self { played, falling: flow.map(FallingNote::of), ..self }
    }

    /// The name on the label of `key`.
    pub fn name_of(&self, key: Key) -> String {
        let spelling = self.spellings.iter().find(|spelling| spelling.pitch() == i32::from(key.pitch()));
        spelling.copied().unwrap_or_else(|| Spelling::in_key(key.pitch(), self.key)).name()
    }

    /// The keys that are drawn.
    pub fn keyboard(&self) -> KeyRange {
        if self.look.view == View::Pianist { KeyRange::FULL } else { self.look.keyboard.key_range(self.played) }
    }

    /// Whether it shows the whole room, and not just the keys.
    pub fn is_wide(&self) -> bool {
        self.look.view == View::Pianist
    }

    /// The soloist, or the primo and then the secondo.
    pub fn figures(&self) -> impl Iterator<Item = &Figure> + Clone {
        std::iter::once(&self.figure).chain(&self.partner)
    }

    /// The camera that frames this scene.
    pub fn camera(&self) -> Camera {
        const MARGIN_MM: f32 = 30.0;
        let size = self.size.map(|side| side as f32);
        if self.is_wide() {
            let top_mm = |figure: &Figure| figure.skeleton.body.seated_height_mm() + figure.skeleton.seat.height_mm;
            let top_mm = self.figures().map(top_mm).fold(450.0, f32::max);
            return Camera::of_room(&self.look, &self.focus, top_mm, self.partner.is_some(), size);
        }
        let whole = |keys: KeyRange| [keys.edges_mm()[0] - MARGIN_MM, keys.edges_mm()[1] + MARGIN_MM];
        let edges_mm = match (self.look.view, self.look.keyboard, &self.falling) {
            (View::CloseUp | View::Side, ..) => self.focus.close_mm,
            (_, Keyboard::Follow, None) => self.focus.calm_mm,
            // A note must be seen falling before a hand is near it.
            (_, Keyboard::Follow, Some(_)) => whole(Keyboard::Fit.key_range(self.played)),
            _ => whole(self.keyboard()),
        };
        let framing = if self.falling.is_some() { Framing::Low } else { Framing::Centred };
        Camera::of_keys(&self.look, edges_mm, framing, size)
    }
}
