//! A file's own count of time to seconds and back: a MIDI file's ticks, or a score's quarter notes.

use crate::piano::Tempo;

/// A stretch of one tempo.
#[derive(Clone, Copy)]
pub struct Stretch {
    /// In the file's units.
    pub start: f64,
    pub start_s: f64,
    pub unit_s: f64,
}

/// Its stretches are in order of time, from 0. Each begins where those before it end, so no error adds up.
pub struct Clock {
    pub stretches: Vec<Stretch>,
}

impl Clock {
    pub fn new(unit_s: f64) -> Self {
        Self { stretches: vec![Stretch { start: 0.0, start_s: 0.0, unit_s }] }
    }

    pub fn last(&self) -> Stretch {
        self.stretches[self.stretches.len() - 1]
    }

    /// `start` must not come before the last change.
    pub fn change(&mut self, start: f64, unit_s: f64) {
        self.stretches.push(Stretch { start, start_s: self.seconds(start), unit_s });
    }

    pub fn seconds(&self, units: f64) -> f64 {
        let stretch = self.stretches[self.stretches.partition_point(|it| it.start <= units).saturating_sub(1)];
        stretch.start_s + (units - stretch.start) * stretch.unit_s
    }

    pub fn stretch_at(&self, time_s: f64) -> Stretch {
        self.stretches[self.stretches.partition_point(|it| it.start_s <= time_s).saturating_sub(1)]
    }

    /// The whole unit that is nearest to `time_s`.
    pub fn tick(&self, time_s: f64) -> u64 {
        let stretch = self.stretch_at(time_s);
        stretch.start as u64 + ((time_s - stretch.start_s) / stretch.unit_s).round() as u64
    }

    /// The changes of tempo, if a quarter note has so many units.
    pub fn tempos(&self, quarter_units: f64) -> Vec<Tempo> {
        let tempo = |stretch: &Stretch| Tempo { time_s: stretch.start_s, quarter_s: stretch.unit_s * quarter_units };
        self.stretches[1..].iter().map(tempo).collect()
    }
}
