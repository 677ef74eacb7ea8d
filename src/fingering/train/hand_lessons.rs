//! Lessons for the hand network.
//!
//! With the whole piece known it is shown the true hands of the past, as the best reading of the
//! beam will have them. Live it has no second chance, so it is shown its own guesses, and learns to
//! recover from its mistakes.

use super::descent::{Lessons, Pupil, Trace};
use super::{excerpt, primer};
use crate::fingering::features::Features;
use crate::fingering::hands::{History, describe_hands, describe_music, echoes};
use crate::fingering::network::LANES;
use crate::fingering::strike::Strike;
use crate::piano::{Hand, Note, Piece};

const EXCERPTS_A_STEP: usize = 16;
/// An excerpt's notes: those that are only remembered, those that are taught, and those foreseen.
const BEFORE: usize = 128;
const TAUGHT: usize = 32;
const AFTER: usize = 36;
/// The shares of excerpts that come from scores (whose staff is only nearly the hand), that have one
/// hand alone, and that are mirrored.
const SCORE_SHARE: f32 = 0.3;
const SOLO_SHARE: f32 = 0.08;
const MIRRORED_SHARE: f32 = 0.15;
/// How often the past is the network's own guesses, with the whole piece known and live.
const OWN_HISTORY_SHARES: [f32; 2] = [0.3, 0.9];

pub struct HandLessons {
    pieces: Vec<Vec<Note>>,
    /// The piece and note at which an excerpt may begin, in scores and in performances.
    starts: [Vec<(u32, u32)>; 2],
}

impl HandLessons {
    pub fn new(pieces: &[Piece]) -> Option<Self> {
        let has_both = |notes: &Vec<Note>| notes.iter().any(|note| note.hand != notes[0].hand);
        let mut pieces: Vec<_> = pieces.iter().map(excerpt::handed_notes).filter(has_both).collect();
        pieces.first()?;
        pieces.extend(primer::crossings().iter().map(excerpt::handed_notes));
        let mut starts = [Vec::new(), Vec::new()];
        for (index, notes) in (0..).zip(&pieces) {
            let pool = &mut starts[usize::from(excerpt::is_performed(notes))];
            pool.extend((0..notes.len() as u32).step_by(4).map(|note| (index, note)));
        }
        Some(Self { pieces, starts })
    }

    pub fn labels(&self) -> usize {
        self.pieces.iter().map(Vec::len).sum()
    }
}

impl Lessons for HandLessons {
    fn dropout(&self) -> [f32; 2] {
        [0.05, 0.1]
    }

    fn teach(&self, pupil: &mut Pupil, progress: f32) {
        let (mut features, mut trace) = (Features::default(), Trace::default());
        for _ in 0..EXCERPTS_A_STEP {
            let rng = &mut pupil.rng;
            let wanted = usize::from(rng.f32() >= SCORE_SHARE);
            let pool = if self.starts[wanted].is_empty() { 1 - wanted } else { wanted };
            let (piece, start) = self.starts[pool][rng.usize(..self.starts[pool].len())];
            let (piece, start) = (&self.pieces[piece as usize], start as usize);
            // Now and then the music begins here, as it does when a player starts anywhere.
            let solo = rng.f32() < SOLO_SHARE;
            let before = if rng.u8(..if solo { 2 } else { 16 }) == 0 { 0 } else { start.min(BEFORE) };
            let mut notes = piece[start - before..piece.len().min(start + TAUGHT + AFTER)].to_vec();
            excerpt::change_tempo(&mut notes, 1.3, rng);
            excerpt::transpose(&mut notes, rng.i8(-4..=4));
            if pool == 0 && rng.bool() {
                excerpt::humanise(&mut notes, rng);
            }
            if rng.u8(..8) == 0 {
                notes.iter_mut().for_each(|note| note.velocity = 80);
            }
            if solo {
                keep_one_hand(&mut notes, piece[start].hand);
            }
            let mirrored = rng.f32() < MIRRORED_SHARE;
            if mirrored {
                for note in &mut notes {
                    (note.pitch, note.hand) = (124 - note.pitch, note.hand.map(Hand::other));
                }
            }
            let strikes = Strike::sequence(&notes);
            let sight = excerpt::random_sight(rng);
            let trusts_itself = progress > 0.1 && rng.f32() < OWN_HISTORY_SHARES[usize::from(!sight.is_whole())];
            let first = before.min(strikes.len().saturating_sub(TAUGHT));
            let mut history = History::of(&strikes[..first]);
            for (index, strike) in strikes.iter().enumerate().skip(first).take(TAUGHT) {
                let truth = strike.hand.unwrap_or(Hand::Right);
                describe_music(&strikes, index, sight, mirrored, &mut features);
                describe_hands(&strikes, index, echoes(&strikes, index), history, sight, &mut features);
                let rightness = pupil.answer(&features.inputs, &mut trace)[0];
                let mut slopes = [0.0; LANES];
                slopes[0] = 1.0 / (1.0 + (-rightness).exp()) - f32::from(truth == Hand::Right);
                // Most notes are plain, and teach next to nothing.
                if slopes[0].abs() > 1e-3 {
                    pupil.correct(&trace, &slopes);
                }
                let guess = if rightness > 0.0 { Hand::Right } else { Hand::Left };
                history = history.then(if trusts_itself { guess } else { truth });
            }
        }
    }
}

/// Leaves one hand playing alone, as in practice or a melody. With nothing else to go by, such a
/// part belongs to the hand on whose side it begins.
fn keep_one_hand(notes: &mut Vec<Note>, hand: Option<Hand>) {
    notes.retain(|note| note.hand == hand);
    let opening = &notes[..notes.len().min(6)];
    let is_high = opening.iter().map(|note| i32::from(note.pitch) - 60).sum::<i32>() >= 0;
    if is_high != (hand == Some(Hand::Right)) {
        excerpt::transpose(notes, if is_high { -24 } else { 12 });
    }
}
