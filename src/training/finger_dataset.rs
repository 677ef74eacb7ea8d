//! Training examples for the finger networks: excerpts of one hand's line, around a labelled note.
//!
//! Editions print the surprising fingers and leave the obvious ones blank. Synthetic music supplies the
//! obvious ones, with a method book's finger on every note. Live, the networks also learn each finger's regret, for
//! which the notes that follow are the only label that is needed.

use std::ops::Range;

use fastrand::Rng;

use super::backprop::{Activations, Backprop};
use super::dataset::{self, Dataset, NotePool};
use super::{augment, finger_loss};
use crate::fingering::features::{Features, SparseInput};
use crate::fingering::fingers::chain::{Normalisation, REGRETS, Transition};
use crate::fingering::fingers::{self, LineOptions, OUTPUTS};
use crate::fingering::network::{self, Network, Scratch};
use crate::fingering::search;
use crate::fingering::strike::Strike;
use crate::piano::{Hand, HandSpan, Note, Reach};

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

/// The indices of the first two sources: the fingers of real pieces and of synthetic music. The third is any real notes.
const REAL: usize = 0;
const SYNTHETIC: usize = 1;
/// Each source's share of the teachers' excerpts, and the weight of its fingers. With more synthetic music,
/// exercises would be right more often at first hearing, but the model would agree less with editions.
const SOURCE_SHARES: [f32; 3] = [0.65, 0.35, 0.0];
const SOURCE_WEIGHTS: [f32; 3] = [1.0, 0.3, 0.0];
/// Each source's share of the pupil's excerpts.
const PUPIL_SHARES: [f32; 3] = [0.35, 0.3, 0.35];
/// The weight of a synthetic piece's first notes. They are the hardest, since nothing has been heard that could return.
const OPENING_WEIGHT: f64 = 3.0;
/// Regrets look this many notes ahead.
const REGRET_NOTES: usize = 8;
/// The weight of the squared error in a regret.
const REGRET_WEIGHT: f32 = 0.6;
/// Synthetic music is soon learnt with the whole piece known, so this further share of it is heard live.
const EXTRA_LIVE_SHARE: f32 = 0.5;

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

    /// Adds the gradient for the `scored` notes: that of their regrets, and what `loss` makes of their transitions and
    /// of what `teach` says to each one's inputs.
    fn learn<T>(
        &self,
        scored: Range<usize>,
        backprop: &mut Backprop,
        mut teach: impl FnMut(&[SparseInput]) -> T,
        loss: impl FnOnce(&[Transition], Normalisation, &[T]) -> Vec<[f32; OUTPUTS]>,
    ) {
        let normalisation = Normalisation::for_window(self.options.window);
        let mut features = Features::default();
        let mut activations = vec![Activations::default(); scored.len()];
        let (mut transitions, mut foreseen, mut taught) = (Vec::new(), Vec::new(), Vec::new());
        for (index, activations) in scored.clone().zip(&mut activations) {
            fingers::encode(&self.line, index, self.options, &mut features);
            let outputs = backprop.forward(backprop.layers(), &features.inputs, activations);
            transitions.push(Transition::new(outputs, normalisation));
            foreseen.push(std::array::from_fn::<_, 5, _>(|finger| outputs[REGRETS + finger]));
            taught.push(teach(&features.inputs));
        }
        let ahead = scored.start.saturating_sub(1)..self.line.len().min(scored.end + REGRET_NOTES);
        let is_live = normalisation == Normalisation::Local;
        let regrets =
            search::regrets(Reach::new(HandSpan::DEFAULT), if is_live { &self.line[ahead.clone()] } else { &[] });
        for (index, mut gradient) in loss(&transitions, normalisation, &taught).into_iter().enumerate() {
            for (finger, regret) in regrets.get(scored.start - ahead.start + index).into_iter().flatten().enumerate() {
                gradient[REGRETS + finger] = REGRET_WEIGHT * (foreseen[index][finger] - regret);
            }
            backprop.backward(backprop.layers(), &activations[index], &gradient);
        }
    }
}

/// The real and the synthetic pieces, split by hand.
pub struct FingerDataset {
    /// The real parts and the synthetic ones.
    parts: [Vec<HandPart>; 2],
    /// The labelled notes of each source.
    pools: [NotePool; 3],
}

impl FingerDataset {
    /// Returns `None` if no note of the real `pieces` has both a hand and a finger.
    pub fn new(pieces: &[Vec<Note>], synthetic: &[Vec<Note>]) -> Option<Self> {
        let parts: [Vec<HandPart>; 2] = [
            pieces.iter().flat_map(|piece| HandPart::split(&dataset::usable_notes(piece))).collect(),
            synthetic.iter().flat_map(|piece| HandPart::split(piece)).collect(),
        ];
        let mut unlabelled = NotePool::default();
        for (list, part) in parts[REAL].iter().enumerate() {
            (0..part.notes.len())
                .step_by(4)
                .for_each(|note| unlabelled.add(list, note, if part.is_performed { 3.0 } else { 1.0 }));
        }
        let dataset = Self {
            pools: [labelled_notes(&parts[REAL], 1.0), labelled_notes(&parts[SYNTHETIC], OPENING_WEIGHT), unlabelled],
            parts,
        };
        (dataset.label_count() > 0).then_some(dataset)
    }

    /// The number of fingers in the real pieces.
    pub fn label_count(&self) -> usize {
        self.pools[REAL].len()
    }

    fn random_excerpt(&self, source: usize, rng: &mut Rng) -> FingerExcerpt {
        let (list, drawn) = self.pools[source].draw(rng);
        let is_real = source != SYNTHETIC;
        let part = &self.parts[if is_real { REAL } else { SYNTHETIC }][list];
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

/// A pool of the notes of `parts` that have a finger. The first of each part count `opening_weight` times.
fn labelled_notes(parts: &[HandPart], opening_weight: f64) -> NotePool {
    let count_labels = |notes: &[Note]| notes.iter().filter(|note| note.finger.is_some()).count();
    let mut pool = NotePool::default();
    for (list, HandPart { notes, .. }) in parts.iter().enumerate() {
        // A part with many labels counts for more than one with few, but not in proportion.
        let weight = (count_labels(notes) as f64 + 15.0).powf(-0.6);
        for note in (0..notes.len()).filter(|&note| notes[note].finger.is_some()) {
            // A label also counts when one near it is drawn, so dense labels are each drawn less often.
            let near = &notes[note.saturating_sub(LOSS_NOTES / 2)..notes.len().min(note + LOSS_NOTES / 2)];
            let weight = weight * if note < LOSS_NOTES / 2 { opening_weight } else { 1.0 };
            pool.add(list, note, weight / count_labels(near) as f64);
        }
    }
    pool
}

impl Dataset for FingerDataset {
    const DROPOUT: &[f32] = &[0.3, 0.2];

    fn run_batch(&self, backprop: &mut Backprop, _progress: f32) {
        for _ in 0..EXCERPTS_PER_BATCH {
            let source = dataset::choose_pool(&self.pools, SOURCE_SHARES, &mut backprop.rng);
            let excerpt = self.random_excerpt(source, &mut backprop.rng);
            let scored = excerpt.scored_range(&mut backprop.rng);
            let labels: Vec<_> = excerpt.line[scored.clone()].iter().map(|note| note.finger).collect();
            excerpt.learn(
                scored,
                backprop,
                |_| (),
                |transitions, normalisation, _| {
                    let gradients = finger_loss::gradients(transitions, &labels, normalisation).into_iter();
                    gradients.map(|gradient| gradient.map(|derivative| derivative * SOURCE_WEIGHTS[source])).collect()
                },
            );
        }
    }
}

/// All the music, as an ensemble of teachers would finger it. One pupil that learns this is as good as all of them.
pub struct Imitation<'a> {
    pub music: &'a FingerDataset,
    pub teachers: &'a [Network],
}

impl Dataset for Imitation<'_> {
    const DROPOUT: &'static [f32] = &[];

    fn run_batch(&self, backprop: &mut Backprop, _progress: f32) {
        let mut scratch = Scratch::default();
        for _ in 0..EXCERPTS_PER_BATCH / 2 {
            let source = dataset::choose_pool(&self.music.pools, PUPIL_SHARES, &mut backprop.rng);
            let excerpt = self.music.random_excerpt(source, &mut backprop.rng);
            let start = excerpt.drawn.saturating_sub(LOSS_NOTES / 2);
            let teach = |inputs: &[SparseInput]| {
                let outputs = network::mean::<OUTPUTS>(self.teachers, inputs, &mut scratch);
                Transition::new(&outputs, Normalisation::for_window(excerpt.options.window))
            };
            excerpt.learn(
                start..excerpt.line.len().min(start + LOSS_NOTES),
                backprop,
                teach,
                |transitions, normalisation, taught| {
                    finger_loss::imitation_gradients(transitions, taught, normalisation)
                },
            );
        }
    }
}
