//! What a score asks of two single notes in a row: legato under a slur, and an easy position in an ornament.
//!
//! The finger chain weighs this, so that earlier notes prepare for it, and the arbiter holds to it.

use super::grip::FingerOnKey;
use crate::piano::{Fit, Reach};

/// The cost of breaking a slur, by a hop, a crossing or a leap that other fingers could have joined.
const BROKEN_SLUR_COST: f32 = 7.0;
/// The cost of a hop, a crossing or a pass of the thumb within an ornament, or of a change of finger in a trill.
pub const BROKEN_ORNAMENT_COST: f32 = 12.0;
/// The cost of two fingers in an ornament, by the inner one. 3-4 is slower than 2-3, and 4-5 far slower.
const WEAK_ORNAMENT_COSTS: [f32; 5] = [0.0, 0.0, 1.0, 7.0, 0.0];

/// How a score joins a note to the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Connection {
    Slur,
    Ornament,
}

impl Connection {
    pub fn between(is_first_slurred: bool, continues_ornament: bool) -> Option<Self> {
        if continues_ornament { Some(Self::Ornament) } else { is_first_slurred.then_some(Self::Slur) }
    }

    /// In nats.
    pub fn cost(self, reach: Reach, from: FingerOnKey, to: FingerOnKey) -> f32 {
        if from.1 == to.1 || (to.1.x_mm() - from.1.x_mm()).abs() > reach.widest_mm() {
            return 0.0;
        }
        match (self, reach.fit(from, to)) {
            (Self::Slur, Fit::Easy | Fit::Passing) => 0.0,
            (Self::Slur, _) => BROKEN_SLUR_COST,
            (Self::Ornament, Fit::Easy) => WEAK_ORNAMENT_COSTS[from.0.min(to.0).index()],
            (Self::Ornament, _) => BROKEN_ORNAMENT_COST,
        }
    }
}
