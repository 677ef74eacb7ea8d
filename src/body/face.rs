//! A simple face that follows the music's loudness, density and pauses.

use crate::motion::{Spring, TICK_S, ease};

/// Blend weights from 0 to 1, in the order of [`Face::NAMES`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Face(pub [f32; Face::COUNT]);

impl Face {
    pub const COUNT: usize = 5;
    /// The weights' names in VRM 0. `A` is an open mouth.
    pub const NAMES: [&str; Self::COUNT] = ["Joy", "Angry", "Sorrow", "A", "Blink"];
}

/// A measure of the music, scaled between its running least and greatest, then smoothed.
struct Normaliser {
    range: Option<[f32; 2]>,
    /// A narrower range than this is not stretched to the full scale, so even playing gives a calm face.
    min_range: f32,
    scaled: Spring,
}

impl Normaliser {
    fn follow(&mut self, value: f32) -> f32 {
        /// The extremes are forgotten over about this time, so that one outburst does not flatten the rest.
        const MEMORY_S: f32 = 90.0;
        const LAG_S: f32 = 0.6;
        let [min, max] = self.range.unwrap_or([value; 2]).map(|edge| edge + (value - edge) * TICK_S as f32 / MEMORY_S);
        let [min, max] = *self.range.insert([min.min(value), max.max(value)]);
        self.scaled.follow(0.5 + (value - (min + max) / 2.0) / (max - min).max(self.min_range), LAG_S);
        self.scaled.value.clamp(0.0, 1.0)
    }
}

/// Derives a [`Face`] from the notes that are played.
pub struct Expression {
    /// The recent velocity from 0 to 1, once there has been a note.
    force: Option<f32>,
    /// Recent notes a second.
    rate: f32,
    /// The time since the last note.
    silent_s: f32,
    normalisers: [Normaliser; 3],
    /// It rises to 1 while a piece is being played, and scales every weight.
    presence: Spring,
    /// How loud the playing is for this piece, from 0 to 1.
    pub loudness: f32,
    pub face: Face,
}

impl Default for Expression {
    fn default() -> Self {
        let normalisers =
            [0.25, 4.0, 1.0].map(|min_range| Normaliser { range: None, min_range, scaled: Spring::at(0.5) });

        Self {
            force: None,
            rate: 0.0,
            silent_s: 0.0,
            normalisers,
            presence: Spring::default(),
            loudness: 0.0,
            face: Face::default(),
        }
    }
}

/// The time over which the rate of notes is averaged.
const RATE_MEMORY_S: f32 = 1.5;
/// After this long the piece is over, and the face relaxes.
const MAX_PAUSE_S: f32 = 3.0;

impl Expression {
    pub fn hear(&mut self, velocity: u8) {
        let force = f32::from(velocity) / 127.0;
        self.force = Some(self.force.map_or(force, |recent| recent + 0.25 * (force - recent)));
        self.rate += 1.0 / RATE_MEMORY_S;
        self.silent_s = 0.0;
    }

    pub fn step(&mut self, time_s: f64, blinks: bool) {
        /// Two periods that never fall into step, so that blinking has no beat.
        const BLINK_EVERY_S: [f64; 2] = [5.3, 8.9];
        self.rate *= 1.0 - TICK_S as f32 / RATE_MEMORY_S;
        self.silent_s = (self.silent_s + TICK_S as f32).min(MAX_PAUSE_S);
        let values = self.force.map(|force| [force, self.rate, self.silent_s]);
        let [loud, dense, paused] =
            values.map_or([0.0; 3], |values| [0, 1, 2].map(|i| self.normalisers[i].follow(values[i])));
        self.presence.follow(f32::from(values.is_some() && self.silent_s < MAX_PAUSE_S), 0.7);
        let weights = [
            dense * (1.0 - 0.6 * loud) * (1.0 - 0.5 * paused),
            0.8 * ease(0.5, 1.0, loud) * (1.0 - paused),
            0.9 * (1.0 - loud) * (1.0 - dense),
            0.45 * ease(0.4, 1.0, loud * dense),
            0.7 * ease(0.55, 1.0, paused),
        ];
        self.face = Face(weights.map(|weight| weight * self.presence.value.clamp(0.0, 1.0)));
        let lids = BLINK_EVERY_S
            .map(|every_s| ease(0.11, 0.02, ((time_s / every_s).rem_euclid(1.0) - 0.5).abs() as f32 * every_s as f32));
        self.face.0[4] = lids.into_iter().filter(|_| blinks).fold(self.face.0[4], f32::max);
        self.loudness = loud * self.presence.value;
    }
}
