//! Training examples for the finger networks: excerpts of one hand's line, around a labelled note.
//!
//! Editions print the surprising fingers and leave the obvious ones blank. Synthetic music supplies the
//! obvious ones, with a method book's finger on every note.

use std::ops::Range;

use fastrand::Rng;

use super::backprop::{Activations, Backprop, Dropout};
use super::dataset::{self, Dataset, NotePool};
use super::{augment, finger_loss};
use crate::fingering::features::Features;
use crate::fingering::fingers::chain::{Normalisation, Transition};
use crate::fingering::fingers::{self, LineOptions};
use crate::fingering::strike::Strike;
use crate::piano::{Hand, Note};

const EXCERPTS_PER_BATCH: usize = 32;
/// The labels within a range of this many notes count in an excerpt's loss.
const LOSS_NOTES: usize = 20;
/// This many notes beyond the outermost of those labels are scored too, for the chain to lead up to them.
const MARGIN_NOTES: usize = 3;
/// An excerpt has this many notes before and after the drawn note, which is about as far as the inputs reach.
const NOTES_BEFORE: usize = 130;
const NOTES_AFTER: usize = LOSS_NOTES + 34;
/// The shares of the excerpts of scores that are played backwards, and that get a player's timing.
const REVERSED_SHARE: f32 = 0.35;
const HUMANISED_SHARE: f32 = 0.2;

/// The indices of the two sources of labels: real pieces, and the rules of the synthetic music.
const REAL: usize = 0;
const SYNTHETIC: usize = 1;
/// Each source's share of the excerpts, and the weight of its labels. With more synthetic music,
/// exercises would be right more often at first hearing, but the model would agree less with editions.
const SOURCE_SHARES: [f32; 2] = [0.75, 0.25];
const SOURCE_WEIGHTS: [f32; 2] = [1.0, 0.2];
/// Synthetic music is soon learnt with the whole piece known, so this further share of it is heard live.
const EXTRA_LIVE_SHARE: f32 = 0.3;

/// One hand's notes in one piece, in order of time.
struct HandPart {
    hand: Hand,
    notes: Vec<Note>,
    is_performed: bool,
}

impl HandPart {
    fn split(notes: &[Note]) -> [Self; 2] {
        let is_performed = dataset::is_performed(notes);
        let notes_of = |hand| notes.iter().copied().filter(|note| note.hand == Some(hand)).collect();
        Hand::BOTH.map(|hand| Self { hand, notes: notes_of(hand), is_performed })
    }
}

/// An augmented excerpt of one part.
struct FingerExcerpt {
    line: Vec<Strike>,
    /// The index in `line` of the labelled note that was drawn.
    drawn: usize,
    options: LineOptions,
}

impl FingerExcerpt {
    /// The notes to score: those from the first to the last label in a random range around the drawn
    /// note, with their margins. Live, the notes after the last label cannot affect it, and are left out.
    fn scored_range(&self, rng: &mut Rng) -> Range<usize> {
        let line = &self.line;
        let start = self.drawn.saturating_sub(rng.usize(..LOSS_NOTES));
        let mut labelled = (start..line.len().min(start + LOSS_NOTES)).filter(|&index| line[index].finger.is_some());
        let first = labelled.next().unwrap_or(self.drawn);
        let last = labelled.next_back().unwrap_or(first);
        let margin_after = if self.options.window.is_whole_piece() { MARGIN_NOTES } else { 0 };
        first.saturating_sub(MARGIN_NOTES)..line.len().min(last + 1 + margin_after)
    }
}

/// The real and the synthetic pieces, split by hand.
pub struct FingerDataset {
    /// The parts of each source.
    parts: [Vec<HandPart>; 2],
    /// The labelled notes of each source.
    pools: [NotePool; 2],
}

impl FingerDataset {
    /// Returns `None` if no note of the real `pieces` has both a hand and a finger.
    pub fn new(pieces: &[Vec<Note>], synthetic: &[Vec<Note>]) -> Option<Self> {
        let parts: [Vec<HandPart>; 2] = [
            pieces.iter().flat_map(|piece| HandPart::split(&dataset::usable_notes(piece))).collect(),
            synthetic.iter().flat_map(|piece| HandPart::split(piece)).collect(),
        ];
        let dataset = Self { pools: parts.each_ref().map(|parts| labelled_notes(parts)), parts };
        (dataset.label_count() > 0).then_some(dataset)
    }

    /// The number of fingers in the real pieces.
    pub fn label_count(&self) -> usize {
        self.pools[REAL].len()
    }

    fn random_excerpt(&self, source: usize, rng: &mut Rng) -> FingerExcerpt {
        let (list, drawn) = self.pools[source].draw(rng);
        let part = &self.parts[source][list];
        let is_real = source != SYNTHETIC;
        // A player's keys do not rise together, so only a score keeps its chords when it is reversed.
        let is_reversed = is_real && !part.is_performed && rng.f32() < REVERSED_SHARE;
        let start = drawn.saturating_sub(if is_reversed { NOTES_AFTER } else { NOTES_BEFORE });
        let end = part.notes.len().min(drawn + if is_reversed { NOTES_BEFORE } else { NOTES_AFTER });
        let mut notes = part.notes[start..end].to_vec();
        augment::change_tempo(&mut notes, if is_real { 1.5 } else { 1.1 }, rng);
        if is_real {
            // Only whole octaves keep the black and white keys, and with them the fingering.
            augment::transpose(&mut notes, [-12, 0, 0, 12][rng.usize(..4)]);
            if is_reversed {
                augment::reverse(&mut notes);
            }
            if part.is_performed {
                augment::jitter(&mut notes, rng);
            } else if rng.f32() < HUMANISED_SHARE {
                augment::humanise(&mut notes, rng);
            }
        }
        let mut line: Vec<Strike> = Strike::sequence(&notes).iter().map(|strike| strike.for_hand(part.hand)).collect();
        Strike::sort_chords_outward(&mut line);
        let mut window = augment::random_window(rng);
        if !is_real && rng.f32() < EXTRA_LIVE_SHARE {
            window = augment::DEFAULT_LIVE;
        }
        FingerExcerpt {
            drawn: line.iter().position(|note| note.id == drawn - start).unwrap_or(0),
            line,
            options: LineOptions { hand: part.hand, window, is_reversed },
        }
    }
}

/// A pool of the notes of `parts` that have a finger.
fn labelled_notes(parts: &[HandPart]) -> NotePool {
    let count_labels = |notes: &[Note]| notes.iter().filter(|note| note.finger.is_some()).count();
    let mut pool = NotePool::default();
    for (list, HandPart { notes, .. }) in parts.iter().enumerate() {
        // A part with many labels counts for more than one with few, but not in proportion.
        let weight = (count_labels(notes) as f64 + 15.0).powf(-0.6);
        for note in (0..notes.len()).filter(|&note| notes[note].finger.is_some()) {
            // A label also counts when one near it is drawn, so dense labels are each drawn less often.
            let near = &notes[note.saturating_sub(LOSS_NOTES / 2)..notes.len().min(note + LOSS_NOTES / 2)];
            pool.add(list, note, weight / count_labels(near) as f64);
        }
    }
    pool
}

impl Dataset for FingerDataset {
    const DROPOUT: Dropout = Dropout { inputs: 0.3, first_hidden_layer: 0.2 };

    fn run_batch(&self, backprop: &mut Backprop, _progress: f32) {
        let mut features = Features::default();
        let mut activations = vec![Activations::default(); LOSS_NOTES + 2 * MARGIN_NOTES];
        for _ in 0..EXCERPTS_PER_BATCH {
            let source = dataset::choose_pool(&self.pools, SOURCE_SHARES, &mut backprop.rng);
            let excerpt = self.random_excerpt(source, &mut backprop.rng);
            let scored = excerpt.scored_range(&mut backprop.rng);
            let normalisation = Normalisation::for_window(excerpt.options.window);
            let mut transitions = Vec::with_capacity(scored.len());
            for (index, activations) in scored.clone().zip(&mut activations) {
                fingers::encode(&excerpt.line, index, excerpt.options, &mut features);
                transitions.push(Transition::new(backprop.forward(&features.inputs, activations), normalisation));
            }
            let labels: Vec<_> = excerpt.line[scored].iter().map(|note| note.finger).collect();
            let gradients = finger_loss::gradients(&transitions, &labels, normalisation);
            for (activations, gradient) in activations.iter().zip(gradients) {
                backprop.backward(activations, &gradient.map(|derivative| derivative * SOURCE_WEIGHTS[source]));
            }
        }
    }
}
