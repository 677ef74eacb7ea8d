//! How much of the music after a note may be used to finger it.

/// The music that one decoding may use: a look-ahead, cut short at the present time.
#[derive(Clone, Copy, Debug)]
pub struct LookAheadWindow {
    /// Only the presses and releases up to this long after a note's onset are known when its finger becomes final.
    /// A longer time agrees more often with a pianist. Under 0.03 s, the rest of a chord may not have been heard.
    pub look_ahead_s: f64,
    /// Nothing after this time has been heard yet. It is infinite for recorded notes.
    pub now_s: f64,
}

impl LookAheadWindow {
    /// All notes are known in advance, as they are to a pianist who has studied the piece.
    pub const WHOLE_PIECE: Self = Self::offline(f64::INFINITY);

    /// The window for recorded notes, where every note gets its full look-ahead.
    pub const fn offline(look_ahead_s: f64) -> Self {
        Self { look_ahead_s, now_s: f64::INFINITY }
    }

    pub fn is_whole_piece(self) -> bool {
        self.look_ahead_s.is_infinite()
    }

    /// For how long after `onset_s` the music is known to a note that begins then.
    pub fn horizon_s(self, onset_s: f64) -> f64 {
        /// An event exactly on the horizon counts as known, whatever the rounding.
        const TOLERANCE_S: f64 = 1e-6;
        self.look_ahead_s.min(self.now_s - onset_s) + TOLERANCE_S
    }
}
