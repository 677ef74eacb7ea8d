//! Bass patterns for the left hand, and chord patterns for either.
//!
//! A pattern repeats one figure in every bar of a [`Progression`], on that bar's chord. A `floor` is the
//! lowest pitch at which a chord's root or voicing may begin.

use fastrand::Rng;

use super::harmony::{Chord, Tonality};
use super::method_book;
use super::random::{chance, pick, weighted};
use super::score::{FingeredKey, GeneratedScore, fingered, unfingered};
use crate::piano::Hand::{self, Left};

/// A chord progression in a key and a metre.
pub struct Progression {
    pub key: Tonality,
    /// One chord for each bar.
    pub chords: Vec<Chord>,
    /// The number of beats in a bar, which is 3 or 4.
    pub metre: usize,
}

impl Progression {
    /// Four or eight bars in a random key.
    pub fn random(rng: &mut Rng) -> Self {
        let key = Tonality::random(rng);
        Self { key, chords: key.random_chords(pick(rng, &[4, 4, 4, 8]), rng), metre: pick(rng, &[3, 4, 4, 4]) }
    }

    /// Each bar's first beat and its chord.
    pub fn bars(&self) -> impl Iterator<Item = (f64, &Chord)> {
        self.chords.iter().enumerate().map(|(bar, chord)| ((bar * self.metre) as f64, chord))
    }

    /// Fills every bar by repeating the `figure` of its chord. Each element of a figure is the keys that
    /// are struck together, or none for a rest, and lasts `beats`.
    fn fill(
        &self,
        score: &mut GeneratedScore,
        hand: Hand,
        beats: f64,
        mut figure: impl FnMut(&Chord) -> Vec<Vec<FingeredKey>>,
    ) {
        for (start, chord) in self.bars() {
            let count = (self.metre as f64 / beats).ceil() as usize;
            for (index, keys) in figure(chord).iter().cycle().take(count).enumerate() {
                let beat = index as f64 * beats;
                score.add_chord(hand, start + beat, beats.min(self.metre as f64 - beat), keys);
            }
        }
    }

    /// Writes one of the left hand's patterns, with its roots in the octave from `floor`.
    pub fn write_bass(&self, score: &mut GeneratedScore, floor: i32, rng: &mut Rng) {
        type Pattern = fn(&Progression, &mut GeneratedScore, i32, &mut Rng);
        let patterns: [(Pattern, u32); 10] = [
            (Self::held_bass, 5),
            (Self::broken_bass, 7),
            (Self::oom_pah, 4),
            (Self::boogie, 3),
            (Self::shuffle, 1),
            (Self::bass_line, 2),
            (Self::riff, 3),
            (Self::driving_bass, 2),
            (|progression, score, floor, rng| progression.write_block_chords(score, Left, floor + 10, rng), 3),
            (|progression, score, floor, rng| progression.write_broken_chords(score, Left, floor + 8, rng), 3),
        ];
        weighted(rng, &patterns)(self, score, floor, rng);
    }

    /// The root alone or with its fifth, octave or seventh, held or repeated.
    fn held_bass(&self, score: &mut GeneratedScore, floor: i32, rng: &mut Rng) {
        let kind = rng.usize(..8);
        let beats = pick(rng, &[4.0, 4.0, 2.0, 2.0, 1.0, 0.5]);
        self.fill(score, Left, beats, |chord| {
            let fifth = chord.steps[2];
            let top = chord.steps[chord.steps.len() - 1];
            let steps: &[i32] = match kind {
                0 => &[0],
                1 => &[0, fifth],
                2 => &[0, top],
                3 => &[0, fifth, 12],
                _ => &[0, 12],
            };
            let pitches: Vec<i32> = steps.iter().map(|step| chord.root_from(floor) + step).collect();
            vec![method_book::chord(Left, &pitches)]
        });
    }

    /// Open figures on the root, fifth, octave and tenth.
    fn broken_bass(&self, score: &mut GeneratedScore, floor: i32, rng: &mut Rng) {
        const NINTH: i32 = -1;
        /// Each pair is a tone of the chord (0 for its root, 3 for the octave) and its finger.
        const FIGURES: [&[(i32, u8)]; 12] = [
            &[(0, 5), (3, 1)],
            &[(0, 5), (2, 1)],
            &[(0, 5), (2, 2), (NINTH, 1), (2, 2)],
            &[(0, 5), (2, 2), (NINTH, 1), (4, 2)],
            &[(0, 5), (2, 3), (3, 1), (NINTH, 2)],
            &[(0, 5), (2, 2), (3, 1), (2, 2)],
            &[(0, 5), (2, 2), (3, 1)],
            &[(0, 5), (2, 2), (4, 1), (2, 2)],
            &[(0, 5), (2, 2), (4, 1)],
            &[(0, 5), (3, 1), (2, 2), (3, 1)],
            &[(0, 5), (2, 2), (3, 1), (4, 2)],
            &[(0, 5), (2, 2), (3, 1), (4, 2), (3, 1), (2, 2)],
        ];
        let figure = pick(rng, &FIGURES);
        let beats = pick(rng, &[1.0, 0.5]);
        let holds_last = figure.len() == 3 && (self.metre == 4 || rng.bool());
        let keys = |chord: &Chord| -> Vec<FingeredKey> {
            let root = chord.root_from(floor);
            let pitch = |tone: i32| {
                if tone == NINTH { root + 14 } else { method_book::degree_pitch(root, &chord.steps[..3], tone) }
            };
            figure.iter().map(|&(tone, finger)| fingered(pitch(tone), finger)).collect()
        };
        if !holds_last {
            return self.fill(score, Left, beats, |chord| keys(chord).into_iter().map(|key| vec![key]).collect());
        }
        for (start, chord) in self.bars() {
            score.add_melody(Left, start, beats, &keys(chord)[..2]);
            score.add_chord(Left, start + 2.0 * beats, self.metre as f64 - 2.0 * beats, &keys(chord)[2..]);
        }
    }

    /// A waltz, a march or a stride: a bass note, then a chord above it.
    fn oom_pah(&self, score: &mut GeneratedScore, floor: i32, rng: &mut Rng) {
        let in_octaves = chance(rng, 0.2);
        let size = pick(rng, &[2, 3, 3, 3]);
        let chord_floor = (floor + rng.i32(12..=19)).min(57);
        let beats = if self.metre == 4 { pick(rng, &[1.0, 1.0, 0.5]) } else { 1.0 };
        let holds_chord = self.metre == 3 && chance(rng, 0.3);
        let figure = |chord: &Chord| {
            let bass = |pitch: i32| {
                if in_octaves { vec![fingered(pitch - 12, 5), fingered(pitch, 1)] } else { vec![fingered(pitch, 5)] }
            };
            let root = chord.root_from(floor);
            let fifth = floor + (root + chord.steps[2] - floor) % 12;
            let mut upper = method_book::chord(Left, &chord.close_voicing(chord_floor, size));
            // A close chord leaves the little finger to the bass.
            if let [lowest, middle, highest] = &mut upper[..]
                && highest.pitch - lowest.pitch <= 7
                && middle.finger == 3
            {
                lowest.finger = 4;
                middle.finger = 2;
            }
            match self.metre {
                3 => vec![bass(root), upper.clone(), upper],
                _ => vec![bass(root), upper.clone(), bass(fifth), upper],
            }
        };
        if !holds_chord {
            return self.fill(score, Left, beats, figure);
        }
        for (start, chord) in self.bars() {
            score.add_chord(Left, start, 1.0, &figure(chord)[0]);
            score.add_chord(Left, start + 1.0, 2.0, &figure(chord)[1]);
        }
    }

    /// Up the chord to its sixth, and perhaps over the thumb to the seventh or the octave.
    fn boogie(&self, score: &mut GeneratedScore, floor: i32, rng: &mut Rng) {
        // Each pair is the semitones above the root and a finger.
        let top = pick(rng, &[(10, 2), (12, 2), (7, 2), (9, 1)]);
        self.fill(score, Left, 0.5, |chord| {
            let rising = [(0, 5), (chord.steps[1], 3), (7, 2), (9, 1)];
            let figure = rising.into_iter().chain([top]).chain(rising[1..].iter().copied().rev());
            figure.map(|(step, finger)| vec![fingered(chord.root_from(floor) + step, finger)]).collect()
        });
    }

    /// The root under its fifth and its sixth in turn.
    fn shuffle(&self, score: &mut GeneratedScore, floor: i32, rng: &mut Rng) {
        let uppers: [&[i32]; 4] = [&[7, 7, 9, 9], &[7, 9], &[7, 7, 9, 7], &[7, 9, 10, 9]];
        let uppers = pick(rng, &uppers);
        let beats = pick(rng, &[1.0, 0.5]);
        self.fill(score, Left, beats, |chord| {
            let root = chord.root_from(floor);
            uppers.iter().map(|&step| vec![fingered(root, 5), fingered(root + step, 1 + u8::from(step == 7))]).collect()
        });
    }

    /// A walking bass or a riff, from each root along the scale.
    fn bass_line(&self, score: &mut GeneratedScore, floor: i32, rng: &mut Rng) {
        let beats = pick(rng, &[1.0, 0.5]);
        let is_riff = rng.bool();
        let mut riff: Vec<i32> = Vec::new();
        self.fill(score, Left, beats, |chord| {
            if riff.is_empty() || !is_riff {
                riff = vec![0];
                for index in 0..7 {
                    riff.push((riff[index] + pick(rng, &[-2, -1, -1, 0, 1, 1, 2, 2])).clamp(-2, 5));
                }
            }
            let root = self.key.degree_from(chord.root_from(floor));
            riff.iter().map(|step| vec![unfingered(self.key.pitch(root + step))]).collect()
        });
    }

    /// A riff between the root and its octave, under a hand that stays open.
    fn riff(&self, score: &mut GeneratedScore, floor: i32, rng: &mut Rng) {
        // Each pair is the semitones above the root and a finger, or `None` for a rest.
        let tones = [(Some((0, 5)), 6), (Some((12, 1)), 5), (Some((10, 2)), 2), (Some((7, 3)), 1), (None, 2)];
        let mut riff = [Some((0, 5)); 8];
        riff[1..].fill_with(|| weighted(rng, &tones));
        riff[rng.usize(1..4)] = Some((12, 1));
        self.fill(score, Left, 0.5, |chord| {
            let keys = |tone: &Option<(i32, u8)>| {
                tone.iter().map(|&(step, finger)| fingered(chord.root_from(floor) + step, finger)).collect()
            };
            riff.iter().map(keys).collect()
        });
    }

    /// The root in sixteenths, on strong fingers that take turns.
    fn driving_bass(&self, score: &mut GeneratedScore, floor: i32, rng: &mut Rng) {
        (score.min_beat_s, score.max_beat_s) = (0.36, 0.68);
        let fingers: &[u8] = pick(rng, &[&[3, 2], &[3, 2], &[3, 1], &[2, 1]]);
        self.fill(score, Left, 0.25, |chord| {
            fingers.iter().map(|&finger| vec![fingered(chord.root_from(floor), finger)]).collect()
        });
    }

    /// Chooses one way to voice and finger every chord, from about `floor` up.
    fn voicing(hand: Hand, floor: i32, rng: &mut Rng) -> impl Fn(&Chord) -> Vec<FingeredKey> + use<> {
        let in_root_position = chance(rng, 0.3);
        let fills_octave = chance(rng, 0.3);
        type Variation = fn(&Chord) -> Chord;
        let variations: [Variation; 4] = [Chord::clone, Chord::clone, Chord::rootless, Chord::rootless_with_ninth];
        let vary_seventh = pick(rng, &variations);
        move |chord| {
            let chord = if chord.steps.len() == 4 && !in_root_position { vary_seventh(chord) } else { chord.clone() };
            let floor = if in_root_position { chord.root_from(floor - 3) } else { floor };
            method_book::chord(hand, &chord.close_voicing(floor, chord.steps.len() + usize::from(fills_octave)))
        }
    }

    /// Writes close chords of four notes around middle C, as a jazz player's left hand has them under a line.
    pub fn write_left_voicings(&self, score: &mut GeneratedScore, rng: &mut Rng) {
        let floor = rng.i32(48..=56);
        self.fill(score, Left, 4.0, |chord| {
            let seventh = self.key.chord(self.key.degree_from(chord.root_from(60)), 4);
            vec![method_book::chord(
                Left,
                &pick(rng, &[Chord::clone, Chord::rootless_with_ninth])(&seventh).close_voicing(floor, 4),
            )]
        });
    }

    /// Writes chords that are held, repeated, or struck between rests.
    pub fn write_block_chords(&self, score: &mut GeneratedScore, hand: Hand, floor: i32, rng: &mut Rng) {
        let voicing = Self::voicing(hand, floor, rng);
        // A rhythm has slots of `beats` each, and says which of them have a chord.
        let (beats, rhythm): (f64, &[bool]) = pick(
            rng,
            &[
                (4.0, &[true]),
                (4.0, &[true]),
                (2.0, &[true]),
                (2.0, &[true]),
                (1.0, &[true]),
                (0.5, &[true]),
                (1.5, &[true]),
                (1.5, &[true, true, false]),
                (1.0, &[false, true]),
                (0.5, &[false, true]),
            ],
        );
        let strike = |chord: &Chord, is_struck: bool| if is_struck { voicing(chord) } else { Vec::new() };
        self.fill(score, hand, beats, |chord| rhythm.iter().map(|&is_struck| strike(chord, is_struck)).collect());
    }

    /// Writes chords that are broken in one order, each within one position of the hand.
    pub fn write_broken_chords(&self, score: &mut GeneratedScore, hand: Hand, floor: i32, rng: &mut Rng) {
        let voicing = Self::voicing(hand, floor, rng);
        let order = rng.usize(..6);
        let beats = pick(rng, &[1.0, 0.5, 0.5, 1.0 / 3.0]);
        self.fill(score, hand, beats, |chord| {
            let keys = voicing(chord);
            let top = keys.len() - 1;
            let places: Vec<usize> = match order {
                0 => (0..=top).collect(),
                1 => (0..=top).rev().collect(),
                2 | 3 => (0..top).chain((1..=top).rev()).collect(),
                // The Alberti bass.
                _ => vec![0, top, top - 1, top],
            };
            places.into_iter().map(|place| vec![keys[place]]).collect()
        });
    }
}
