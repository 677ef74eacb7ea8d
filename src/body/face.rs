//! A face as named expressions, and the mood that the music's loudness, density and pauses give it.

use std::ops::Index;

use crate::motion::{Spring, TICK_S, ease};

/// One thing that a face does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expression {
    Joy,
    Anger,
    Sorrow,
    A,
    /// Both eyes close.
    Blink,
    I,
    U,
    E,
    O,
    /// One eye closes further than the other.
    BlinkLeft,
    BlinkRight,
    /// The brows rise.
    Surprised,
    LookUp,
    LookDown,
    LookLeft,
    LookRight,
}

impl Expression {
    pub const ALL: [Self; 16] = {
        use Expression::*;
        [
            Joy, Anger, Sorrow, A, Blink, I, U, E, O, BlinkLeft, BlinkRight, Surprised, LookUp, LookDown, LookLeft,
            LookRight,
        ]
    };
    pub const COUNT: usize = Self::ALL.len();
    pub const VOWELS: [Self; 5] = [Self::A, Self::I, Self::U, Self::E, Self::O];

    /// Its names in VRM 0 and in VRM 1.
    pub fn names(self) -> [&'static str; 2] {
        match self {
            Self::Joy => ["Joy", "happy"],
            Self::Anger => ["Angry", "angry"],
            Self::Sorrow => ["Sorrow", "sad"],
            Self::A => ["A", "aa"],
            Self::Blink => ["Blink", "blink"],
            Self::I => ["I", "ih"],
            Self::U => ["U", "ou"],
            Self::E => ["E", "ee"],
            Self::O => ["O", "oh"],
            Self::BlinkLeft => ["Blink_L", "blinkLeft"],
            Self::BlinkRight => ["Blink_R", "blinkRight"],
            Self::Surprised => ["Surprised", "surprised"],
            Self::LookUp => ["LookUp", "lookUp"],
            Self::LookDown => ["LookDown", "lookDown"],
            Self::LookLeft => ["LookLeft", "lookLeft"],
            Self::LookRight => ["LookRight", "lookRight"],
        }
    }

    /// Its name in VRM 0, which streams and motion files use too.
    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// Whether that is `name`, in any case.
    pub fn is_named(self, name: &str) -> bool {
        name.eq_ignore_ascii_case(self.name())
    }
}

/// How strongly a face shows each expression, from 0 to 1. At first it shows none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Face([f32; Expression::COUNT]);

impl Face {
    /// A face with these weights, each brought to between 0 and 1.
    pub fn of(weights: impl IntoIterator<Item = (Expression, f32)>) -> Self {
        let mut face = Self::default();
        weights.into_iter().filter(|it| it.1 > 0.0).for_each(|(expression, weight)| face.raise(expression, weight));
        face
    }

    /// The face that lies `share` of the way from this one to `other`.
    pub fn blend(self, other: Self, share: f32) -> Self {
        Self::of(Expression::ALL.map(|it| (it, self[it] + (other[it] - self[it]) * share)))
    }

    /// The same for the vowels alone.
    pub fn with_mouth(mut self, other: Self, share: f32) -> Self {
        let blended = self.blend(other, share);
        Expression::VOWELS.into_iter().for_each(|vowel| self.0[vowel as usize] = blended[vowel]);
        self
    }

    /// This face with the mouth of a `voice`, to which its own gives way as far as that is open.
    pub fn with_voice(self, voice: Self) -> Self {
        let closed = self.with_mouth(Self::default(), Expression::VOWELS.map(|vowel| voice[vowel]).iter().sum());
        Self::of(Expression::ALL.map(|it| (it, closed[it] + voice[it])))
    }

    /// The same with left and right exchanged.
    pub fn mirror_image(mut self) -> Self {
        self.0.swap(Expression::BlinkLeft as usize, Expression::BlinkRight as usize);
        self.0.swap(Expression::LookLeft as usize, Expression::LookRight as usize);
        self
    }

    /// Shows `expression` at least this strongly.
    pub fn raise(&mut self, expression: Expression, weight: f32) {
        self.0[expression as usize] = self[expression].max(weight.min(1.0));
    }

    /// In the order of [`Expression::ALL`].
    pub fn weights(self) -> [f32; Expression::COUNT] {
        self.0
    }
}

impl Index<Expression> for Face {
    type Output = f32;

    fn index(&self, expression: Expression) -> &f32 {
        &self.0[expression as usize]
    }
}

/// A measure of the music, scaled between its running least and greatest, then smoothed.
#[derive(Default)]
struct Normaliser(Option<([f32; 2], Spring)>);

impl Normaliser {
    /// A range narrower than `min_range` is not stretched to the full scale, so even playing gives a calm face.
    fn follow(&mut self, value: f32, min_range: f32) -> f32 {
        /// The extremes are forgotten over about this time, so that one outburst does not flatten the rest.
        const MEMORY_S: f32 = 90.0;
        const LAG_S: f32 = 0.6;
        let (range, scaled) = self.0.get_or_insert(([value; 2], Spring::at(0.5)));
        let [min, max] = range.map(|edge| edge + (value - edge) * TICK_S as f32 / MEMORY_S);
        let [min, max] = [min.min(value), max.max(value)];
        *range = [min, max];
        scaled.follow(0.5 + (value - (min + max) / 2.0) / (max - min).max(min_range), LAG_S);
        scaled.value.clamp(0.0, 1.0)
    }
}

/// Derives a [`Face`] from the notes that are played.
#[derive(Default)]
pub struct Mood {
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

/// The time over which the rate of notes is averaged.
const RATE_MEMORY_S: f32 = 1.5;
/// After this long the piece is over, and the face relaxes.
const MAX_PAUSE_S: f32 = 3.0;

impl Mood {
    pub fn hear(&mut self, velocity: u8) {
        let force = f32::from(velocity) / 127.0;
        self.force = Some(self.force.map_or(force, |recent| recent + 0.25 * (force - recent)));
        self.rate += 1.0 / RATE_MEMORY_S;
        self.silent_s = 0.0;
    }

    pub fn step(&mut self, time_s: f64, blinks: bool) {
        /// Two periods that never fall into step, so that blinking has no beat.
        const BLINK_EVERY_S: [f64; 2] = [5.3, 8.9];
        /// The eyes are open, and shut, at these times from the middle of a blink.
        const OPEN_S: f32 = 0.11;
        const SHUT_S: f32 = 0.02;
        /// Those of the force, the rate and the silence.
        const MIN_RANGES: [f32; 3] = [0.25, 4.0, 1.0];
        self.rate *= 1.0 - TICK_S as f32 / RATE_MEMORY_S;
        self.silent_s = (self.silent_s + TICK_S as f32).min(MAX_PAUSE_S);
        let values = self.force.map(|force| [force, self.rate, self.silent_s]);
        let [loud, dense, paused] =
            values.map_or([0.0; 3], |values| [0, 1, 2].map(|i| self.normalisers[i].follow(values[i], MIN_RANGES[i])));
        self.presence.follow(f32::from(values.is_some() && self.silent_s < MAX_PAUSE_S), 0.7);
        self.face = Face::default();
        for (expression, weight) in [
            (Expression::Joy, dense * (1.0 - 0.6 * loud) * (1.0 - 0.5 * paused)),
            (Expression::Anger, 0.8 * ease(0.5, 1.0, loud) * (1.0 - paused)),
            (Expression::Sorrow, 0.9 * (1.0 - loud) * (1.0 - dense)),
            (Expression::A, 0.45 * ease(0.4, 1.0, loud * dense)),
            (Expression::Blink, 0.7 * ease(0.55, 1.0, paused)),
        ] {
            self.face.raise(expression, weight * self.presence.value.clamp(0.0, 1.0));
        }
        for every_s in BLINK_EVERY_S.into_iter().filter(|_| blinks) {
            let apart_s = ((time_s / every_s).rem_euclid(1.0) - 0.5).abs() as f32 * every_s as f32;
            self.face.raise(Expression::Blink, ease(OPEN_S, SHUT_S, apart_s));
        }
        self.loudness = loud * self.presence.value;
    }
}
