//! The player for whom fingers are chosen.

use crate::error::Error;
use crate::fingering;
use crate::piano::{Hand, HandSpan, Hands};

/// The size of a player's hands, and which of them play. The default is both hands with a span of 220 mm.
///
/// ```
/// use handoscope::{Hand, Player};
///
/// let child = Player::default().with_hand_span_mm(165.0)?.with_only_hand(Hand::Right);
/// assert_eq!(child.hand_span_mm(), 165.0);
/// assert!(child.with_hand_span_mm(16.5).is_err());
/// # Ok::<(), handoscope::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Player(pub(super) fingering::Player);

impl Player {
    /// This player with another span, which is the distance from thumb to little finger of the stretched hand.
    ///
    /// # Errors
    ///
    /// Fails unless `span_mm` is from 150 to 270.
    pub fn with_hand_span_mm(self, span_mm: f32) -> Result<Self, Error> {
        if !HandSpan::RANGE_MM.contains(&span_mm) {
            let (min, max) = HandSpan::RANGE_MM.into_inner();
            return Err(Error::bad_options(format!("the hand span, {span_mm} mm, is not from {min} to {max} mm")));
        }
        Ok(Self(fingering::Player { span: HandSpan::clamped(span_mm), ..self.0 }))
    }

    /// This player with one hand, which takes every note that the piece gives to neither.
    pub fn with_only_hand(self, hand: Hand) -> Self {
        Self(fingering::Player { hands: Hands::Only(hand), ..self.0 })
    }

    /// The hand span in millimetres.
    pub fn hand_span_mm(self) -> f32 {
        self.0.span.mm()
    }
}
