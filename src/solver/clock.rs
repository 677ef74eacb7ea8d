//! The solver's clock: a smooth wall clock that is locked to the audio's.
//!
//! Audio time comes in blocks, which may be long and early or late. This clock trails the latest
//! block by about its length, never passes its end while the host is running, and runs on by itself
//! when the host stops.

/// With no block for this long, plus a few blocks' length, the host has stopped.
const STALL_S: f64 = 0.25;
/// The clock runs at most this much fast or slow to stay locked.
const MAX_PULL: f64 = 0.1;
/// How much faster it runs for each second that it is behind.
const PULL_PER_S: f64 = 2.0;
/// When it is further behind than this, as in a bounce, it jumps.
const MAX_BEHIND_S: f64 = 0.4;

/// The time that the engine follows.
#[derive(Default)]
pub struct Clock {
    pub now_s: f64,
    /// What is added to an audio time to give this clock's.
    shift_s: f64,
    /// The latest block's end in audio time.
    end_s: f64,
    /// The wall time since that block was first seen.
    age_s: f64,
    /// Whether the host is sending blocks.
    pub is_locked: bool,
}

impl Clock {
    /// Converts an audio time to this clock's.
    pub fn own_time_s(&self, audio_s: f64) -> f64 {
        audio_s + self.shift_s
    }

    /// Moves on by `wall_s`, given where the latest block ended and its length. Returns how much
    /// later audio times now fall, because the host has stalled and come back.
    pub fn advance(&mut self, wall_s: f64, end_s: f64, block_s: f64) -> f64 {
        let before_s = self.shift_s;
        self.age_s += wall_s;
        if end_s != self.end_s {
            if !self.is_locked {
                self.shift_s = self.now_s - self.end_s;
            }
            self.end_s = end_s;
            self.age_s = 0.0;
            self.is_locked = true;
        }
        self.is_locked &= self.age_s < STALL_S + 2.0 * block_s;
        if !self.is_locked {
            self.now_s += wall_s;
            return self.shift_s - before_s;
        }
        let end_s = self.own_time_s(end_s);
        let behind_s = end_s - block_s + self.age_s - (self.now_s + wall_s);
        let step_s = wall_s * (1.0 + (PULL_PER_S * behind_s).clamp(-MAX_PULL, MAX_PULL));
        self.now_s = (self.now_s + if behind_s > MAX_BEHIND_S { behind_s } else { step_s }).min(end_s).max(self.now_s);
        self.shift_s - before_s
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_blocks_give_an_even_clock_that_runs_on_when_they_stop() {
        let mut clock = Clock::default();
        let block_s = 0.186;
        let mut uneven = 0;
        for turn in 1..=2500 {
            let wall_s = f64::from(turn) * 0.004;
            let before_s = clock.now_s;
            let end_s = (wall_s.min(8.0) / block_s).ceil() * block_s;
            clock.advance(0.004, end_s, block_s);
            assert!(!clock.is_locked || clock.now_s <= clock.own_time_s(end_s));
            uneven += usize::from(wall_s < 8.0 && (clock.now_s - before_s - 0.004).abs() > 0.001);
        }
        assert!(uneven < 40, "{uneven}");
        assert!(!clock.is_locked && clock.now_s > 9.0);
    }

    #[test]
    fn a_bounce_leaves_no_backlog() {
        let mut clock = Clock::default();
        clock.advance(0.004, 600.0, 0.02);
        assert!(clock.now_s > 599.9);
    }
}
