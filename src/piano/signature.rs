//! Time signatures and key signatures.

/// A time signature, such as 6/8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metre {
    /// The upper number, from 1.
    pub count: u8,
    /// The lower number. It is a power of two.
    pub unit: u8,
}

impl Metre {
    /// 4/4.
    pub const COMMON: Self = Self { count: 4, unit: 4 };

    /// The length of a bar in quarter notes.
    pub fn bar_beats(self) -> f64 {
        4.0 * f64::from(self.count) / f64::from(self.unit)
    }

    /// The length of the note that the metre counts, in quarter notes.
    pub fn unit_beats(self) -> f64 {
        4.0 / f64::from(self.unit)
    }

    /// The length of the beat that a metronome gives, in quarter notes. In 6/8 and its kin it is a dotted note.
    pub fn pulse_beats(self) -> f64 {
        self.unit_beats() * if self.count > 3 && self.count.is_multiple_of(3) && self.unit >= 8 { 3.0 } else { 1.0 }
    }

    /// The metre of a bar of `bar_beats` quarter notes, with the coarsest unit from `unit` on that
    /// counts it exactly.
    pub fn of_length(bar_beats: f64, unit: u8) -> Option<Self> {
        let units = std::iter::successors(Some(unit), |unit| unit.checked_mul(2));
        let mut counts = units.map(|unit| (bar_beats * f64::from(unit) / 4.0, unit));
        let exact = counts.find(|(count, _)| count.fract() == 0.0 && (1.0..=255.0).contains(count));
        exact.map(|(count, unit)| Self { count: count as u8, unit })
    }
}

/// A key signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeySignature {
    /// The number of sharps, or minus the number of flats.
    pub fifths: i8,
    pub is_minor: bool,
}

impl KeySignature {
    pub const C_MAJOR: Self = Self { fifths: 0, is_minor: false };

    /// The semitones by which it raises the letter of a [degree](super::Spelling::degree).
    pub fn alteration_of(self, degree: i32) -> i8 {
        // F is the first letter to get a sharp, and the last to get a flat.
        let order = [1, 3, 5, 0, 2, 4, 6][degree.rem_euclid(7) as usize];
        (i32::from(self.fifths) + 6 - order).div_euclid(7) as i8
    }
}
