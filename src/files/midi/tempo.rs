//! A file's tempos and signatures. One in any track applies to all.

use crate::files::clock::Clock;
use crate::piano::{KeyChange, KeySignature, MAX_BARS, Metre, MetreChange, Tempo, TimedPiece};

/// How ticks measure time.
#[derive(Clone, Copy)]
pub enum Division {
    PerQuarter(f64),
    PerSecond(f64),
}

/// What the meta events of all tracks set, each with its tick.
#[derive(Default)]
pub struct Conductor {
    /// Each is the microseconds in a quarter note.
    pub tempos: Vec<(u64, u32)>,
    pub metres: Vec<(u64, Metre)>,
    pub keys: Vec<(u64, KeySignature)>,
}

impl Conductor {
    /// The clock of the ticks, and a piece with the tempos, signatures and bars. A file that counts in frames has
    /// neither tempos nor bars.
    pub fn outline(mut self, division: Division, end_tick: u64) -> (Clock, TimedPiece) {
        self.tempos.sort_by_key(|tempo| tempo.0);
        self.metres.sort_by_key(|metre| metre.0);
        self.keys.sort_by_key(|key| key.0);
        self.keys.dedup_by_key(|key| key.1);
        let mut piece = TimedPiece::default();
        let clock = match division {
            Division::PerSecond(ticks) => Clock::new(1.0 / ticks),
            Division::PerQuarter(ticks) => {
                let mut clock = Clock::new(Tempo::DEFAULT_QUARTER_S / ticks);
                for &(tick, quarter_us) in self.tempos.iter().filter(|tempo| tempo.1 > 0) {
                    clock.change(tick as f64, f64::from(quarter_us) / 1e6 / ticks);
                }
                piece.tempos = clock.tempos(ticks);
                let next = |&tick: &u64| Some(self.next_bar(tick, ticks)).filter(|&start| start < end_tick);
                let bars = std::iter::successors(Some(0), next).take(MAX_BARS);
                piece.bars_s = bars.map(|tick| clock.seconds(tick as f64)).collect();
                clock
            }
        };
        let seconds = |tick: u64| clock.seconds(tick as f64);
        piece.metres = self.metres.iter().map(|&(tick, metre)| MetreChange { time_s: seconds(tick), metre }).collect();
        piece.keys = self.keys.iter().map(|&(tick, key)| KeyChange { time_s: seconds(tick), key }).collect();
        (clock, piece)
    }

    /// Where the bar that begins at `tick` ends. A change of metre cuts it short.
    fn next_bar(&self, tick: u64, quarter_ticks: f64) -> u64 {
        let coming = self.metres.partition_point(|change| change.0 <= tick);
        let metre = coming.checked_sub(1).map_or(Metre::COMMON, |current| self.metres[current].1);
        let end = tick + ((metre.bar_beats() * quarter_ticks) as u64).max(1);
        self.metres.get(coming).map_or(end, |change| change.0.min(end))
    }
}
