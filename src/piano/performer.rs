//! The two players of a duet.

/// Who plays a note. A soloist counts as the primo.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Performer {
    /// The player on the treble side.
    #[default]
    Primo,
    /// The player on the bass side, who works the pedals.
    Secondo,
}

impl Performer {
    pub const BOTH: [Self; 2] = [Self::Primo, Self::Secondo];
    /// Two pianists share one keyboard if their mean pitches are this far apart. Otherwise they are at two pianos.
    pub const APART_SEMITONES: f64 = 7.0;

    /// "Primo" or "Secondo".
    pub fn name(self) -> &'static str {
        ["Primo", "Secondo"][self as usize]
    }

    /// +1 on the treble side, and -1 on the bass side.
    pub fn side(self) -> f32 {
        [1.0, -1.0][self as usize]
    }
}
