//! Training examples for the hand network: excerpts of both hands, with a logistic loss on each note.
//!
//! The network's inputs include the hands of the earlier notes. With the whole piece known, these are
//! mostly the true hands (teacher forcing). Live there is
//! no second chance, so they are mostly the network's own predictions, and it learns to recover from
//! its mistakes.

use fastrand::Rng;

use super::augment;
use super::backprop::{Activations, Backprop};
use super::dataset::{self, Dataset, NotePool};
use crate::fingering::features::Features;
use crate::fingering::hands::{self, HandHistory, Orientation};
use crate::fingering::network::LANES;
use crate::fingering::strike::Strike;
use crate::piano::{Hand, Note};

const EXCERPTS_PER_BATCH: usize = 24;
/// This many notes count in an excerpt's loss. Those before and after them are only context.
const LOSS_NOTES: usize = 32;
const NOTES_BEFORE: usize = 128;
const NOTES_AFTER: usize = 36;
/// The indices of the three sources. Scores get fewer excerpts than performances, since their labels are
/// staves, and a note's staff is not always its hand.
const SCORES: usize = 0;
const PERFORMANCES: usize = 1;
const SYNTHETIC: usize = 2;
const SOURCE_SHARES: [f32; 3] = [0.24, 0.58, 0.18];
/// The shares of the real excerpts that keep only one hand, and that are mirrored.
const SOLO_SHARE: f32 = 0.04;
const MIRRORED_SHARE: f32 = 0.15;
/// The shares of the excerpts in which the earlier notes have the hands that the network predicted.
const WHOLE_PIECE_PREDICTED_HISTORY_SHARE: f32 = 0.3;
const LIVE_PREDICTED_HISTORY_SHARE: f32 = 0.9;
/// Until this share of the training is done, the predictions are too poor to serve as history.
const TRUE_HISTORY_PROGRESS: f32 = 0.1;
/// A note with a smaller error gets no backward pass. Most notes are that easy, so this saves much time.
const MIN_ERROR: f32 = 1e-3;

/// An augmented excerpt of one piece.
pub struct HandExcerpt {
    pub notes: Vec<Note>,
    /// The number of notes that come before those that count in the loss.
    pub notes_before: usize,
    pub orientation: Orientation,
}

/// The real pieces that have both hands, and the synthetic ones.
pub struct HandDataset {
    pieces: Vec<Vec<Note>>,
    /// For each source, the notes at which an excerpt's loss may begin.
    starts: [NotePool; 3],
    /// The number of notes in the real pieces.
    pub label_count: usize,
}

impl HandDataset {
    /// Returns `None` if none of the real `pieces` has notes for both hands.
    pub fn new(pieces: &[Vec<Note>], synthetic: &[Vec<Note>]) -> Option<Self> {
        let has_both_hands = |notes: &Vec<Note>| notes.iter().any(|note| note.hand != notes[0].hand);
        let mut pieces: Vec<_> =
            pieces.iter().map(|piece| dataset::usable_notes(piece)).filter(has_both_hands).collect();
        if pieces.is_empty() {
            return None;
        }
        let real_count = pieces.len();
        let label_count = pieces.iter().map(Vec::len).sum();
        pieces.extend_from_slice(synthetic);
        let mut starts: [NotePool; 3] = Default::default();
        for (list, notes) in pieces.iter().enumerate() {
            let every_fourth_note = (0..notes.len()).step_by(4);
            if list < real_count {
                let source = if dataset::is_performed(notes) { PERFORMANCES } else { SCORES };
                for note in every_fourth_note {
                    starts[source].add(list, note, 1.0);
                }
            } else {
                // All synthetic pieces weigh about the same. Their first notes get extra weight, because
                // they are the hardest: neither hand has a position yet.
                starts[SYNTHETIC].add(list, 0, 0.5);
                for note in every_fourth_note {
                    starts[SYNTHETIC].add(list, note, 4.0 / notes.len() as f64);
                }
            }
        }
        Some(Self { pieces, starts, label_count })
    }

    /// An excerpt with up to `max_before` notes before those that count.
    pub fn random_excerpt(&self, max_before: usize, rng: &mut Rng) -> HandExcerpt {
        let source = dataset::choose_pool(&self.starts, SOURCE_SHARES, rng);
        let (list, start) = self.starts[source].draw(rng);
        let piece = &self.pieces[list];
        let is_real = source != SYNTHETIC;
        let is_solo = is_real && rng.f32() < SOLO_SHARE;
        // Now and then nothing comes before, as when a player starts in the middle of a piece.
        let has_no_past = is_real && rng.u8(..if is_solo { 2 } else { 16 }) == 0;
        let notes_before = if has_no_past { 0 } else { start.min(max_before) };
        let mut notes = piece[start - notes_before..piece.len().min(start + LOSS_NOTES + NOTES_AFTER)].to_vec();
        augment::change_tempo(&mut notes, if is_real { 1.4 } else { 1.1 }, rng);
        if !is_real {
            return HandExcerpt { notes, notes_before, orientation: Orientation::Normal };
        }
        augment::transpose(&mut notes, rng.i8(-4..=4));
        if source == PERFORMANCES {
            augment::jitter(&mut notes, rng);
        } else if rng.u8(..3) > 0 {
            augment::humanise(&mut notes, rng);
        }
        // Some keyboards and files have one velocity for all notes.
        if rng.u8(..8) == 0 {
            for note in &mut notes {
                note.velocity = 80;
            }
        }
        if is_solo {
            keep_one_hand(&mut notes, piece[start].hand);
        }
        let orientation = if rng.f32() < MIRRORED_SHARE { Orientation::Mirrored } else { Orientation::Normal };
        if orientation == Orientation::Mirrored {
            augment::mirror(&mut notes);
        }
        HandExcerpt { notes, notes_before, orientation }
    }
}

impl Dataset for HandDataset {
    const DROPOUT: &[f32] = &[0.05, 0.1];

    fn run_batch(&self, backprop: &mut Backprop, progress: f32) {
        let mut features = Features::default();
        let mut activations = Activations::default();
        for _ in 0..EXCERPTS_PER_BATCH {
            let rng = &mut backprop.rng;
            let HandExcerpt { notes, notes_before, orientation } = self.random_excerpt(NOTES_BEFORE, rng);
            let strikes = Strike::sequence(&notes);
            let window = augment::random_window(rng);
            let predicted_share = if window.is_whole_piece() {
                WHOLE_PIECE_PREDICTED_HISTORY_SHARE
            } else {
                LIVE_PREDICTED_HISTORY_SHARE
            };
            let uses_predictions = progress > TRUE_HISTORY_PROGRESS && rng.f32() < predicted_share;
            let first = notes_before.min(strikes.len().saturating_sub(LOSS_NOTES));
            let mut history = HandHistory::of(&strikes[..first]);
            for (index, strike) in strikes.iter().enumerate().skip(first).take(LOSS_NOTES) {
                hands::encode(&strikes, index, history, window, orientation, &mut features);
                let right_log_odds = backprop.forward(backprop.layers(), &features.inputs, &mut activations)[0];
                if let Some(gradient) = loss_gradient(right_log_odds, strike) {
                    backprop.backward(backprop.layers(), &activations, &gradient);
                }
                let (predicted, label) = (Hand::by_odds(right_log_odds), strike.hand.unwrap_or(Hand::Right));
                history = history.then(if uses_predictions { predicted } else { label });
            }
        }
    }
}

/// The logistic loss's derivative in a network's outputs, if it is worth a backward pass. Only the first output is
/// used, and the others pad the layer to a whole vector register.
pub fn loss_gradient(right_log_odds: f32, note: &Strike) -> Option<[f32; LANES]> {
    let mut gradient = [0.0; LANES];
    gradient[0] = 1.0 / (1.0 + (-right_log_odds).exp()) - f32::from(note.hand == Some(Hand::Right));
    (gradient[0].abs() > MIN_ERROR).then_some(gradient)
}

/// Leaves `hand` playing alone, as in practice or in a melody. With nothing else to go by, such a part
/// belongs to the hand on whose side of middle C it begins, so it is moved to that side.
fn keep_one_hand(notes: &mut Vec<Note>, hand: Option<Hand>) {
    notes.retain(|note| note.hand == hand);
    let opening = &notes[..notes.len().min(6)];
    let is_high = opening.iter().map(|note| i32::from(note.pitch) - 59).sum::<i32>() > 0;
    if is_high != (hand == Some(Hand::Right)) {
        augment::transpose(notes, if is_high { -24 } else { 12 });
    }
}
