//! Synthetic training data: the everyday music that concert editions leave out.
//!
//! Random generators write exercises, tunes, accompaniments and hymns in every key, register and
//! tempo, and [`performance`] plays them as a person or a sequencer would. The music is
//! model-labelled. Every note has a hand. A note has a finger where [`method_book`] or its generator
//! has a rule for one.

mod accompaniment;
mod harmony;
mod method_book;
mod performance;
mod random;
mod score;
mod songs;
mod technique;
mod textures;
mod tunes;

use fastrand::Rng;

use crate::piano::Note;
use random::weighted;
use score::GeneratedScore;

/// Writes one random piece of some kind. The piece may be too wide for the keyboard.
type Generator = fn(&mut Rng) -> GeneratedScore;

/// Each generator, with its weight in the number of the pieces.
const GENERATORS: [(Generator, u32); 22] = [
    (technique::scale, 18),
    (technique::arpeggio, 14),
    (technique::chromatic_scale, 2),
    (technique::sequence, 5),
    (technique::broken_chords, 5),
    (technique::double_notes, 3),
    (technique::repeated_keys, 2),
    (songs::lone_tune, 22),
    (songs::lone_accompaniment, 14),
    (songs::tune_with_bass, 11),
    (songs::chords_with_bass, 11),
    (songs::shared_arpeggios, 4),
    (songs::tune_over_voicings, 3),
    (songs::hymn, 2),
    (songs::crossing_hands, 1),
    (songs::tune_in_unison, 2),
    (textures::tune_in_octaves, 5),
    (textures::two_lines, 7),
    (textures::open_voicings, 8),
    (textures::changing_positions, 6),
    (textures::arpeggiator, 4),
    (textures::sections, 4),
];

/// Generates and performs `count` pieces. Each has its notes in order of time, and all on the keyboard.
/// The seed is fixed, so the same `count` gives the same pieces.
pub fn pieces(count: usize) -> Vec<Vec<Note>> {
    let mut rng = Rng::with_seed(1);
    let scores = std::iter::repeat_with(|| {
        let score = weighted(&mut rng, &GENERATORS)(&mut rng);
        score.fits_keyboard().then(|| performance::perform(&score, &mut rng))
    });
    scores.flatten().take(count).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::piano::{Fit, HandSpan, Key, Reach};

    #[test]
    fn the_labelled_fingers_of_a_chord_fit_a_large_hand() {
        let mut rng = Rng::with_seed(7);
        let reach = Reach::new(HandSpan::clamped(250.0));
        for (number, (generate, _)) in GENERATORS.into_iter().enumerate() {
            let mut checked = 0;
            for score in std::iter::repeat_with(|| generate(&mut rng)).filter(GeneratedScore::fits_keyboard).take(60) {
                let touch = |note: &score::GeneratedNote| {
                    Some((note.finger?, Key::from_pitch(note.pitch as u8)?.spot(note.hand)))
                };
                for (index, a) in score.notes.iter().enumerate() {
                    let is_with = |b: &&score::GeneratedNote| b.hand == a.hand && b.beat == a.beat;
                    // Five keys leave no choice of fingers.
                    let has_choice = score.notes.iter().filter(is_with).count() < 5;
                    for b in score.notes[..index].iter().filter(is_with).filter(|_| has_choice) {
                        let fit = touch(a).zip(touch(b)).map(|(a, b)| reach.fit(a, b));
                        assert!(
                            fit.is_none_or(|fit| fit == Fit::Easy || (a.pitch - b.pitch).abs() > 14),
                            "generator {number}: {a:?} and {b:?}"
                        );
                    }
                    checked += 1;
                }
            }
            assert!(checked > 300);
        }
    }

    #[test]
    fn every_pitch_class_is_played_by_both_hands() {
        let notes = pieces(300).concat();
        for hand in crate::piano::Hand::BOTH {
            let has = |class: u8| notes.iter().any(|note| note.hand == Some(hand) && note.pitch % 12 == class);
            assert!((0..12).all(has));
        }
    }
}
