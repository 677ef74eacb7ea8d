//! Runs the finger networks along a line, one note at a time.

use super::chain::{self, Belief, Normalisation, OUTPUTS, Pairs, Transition};
use super::inputs::{LineOptions, encode};
use crate::fingering::features::Features;
use crate::fingering::look_ahead::LookAheadWindow;
use crate::fingering::network::{Network, Scratch};
use crate::fingering::strike::Strike;
use crate::fingering::written::Connection;
use crate::piano::{CHORD_S, Finger, Hand, HandSpan, Reach};

/// One hand's line, and the scores of its pending notes as far as they have been computed.
pub struct LineScorer {
    hand: Hand,
    /// The past notes, to which the caller adds the pending ones before the first step.
    pub notes: Vec<Strike>,
    first_pending: usize,
    transitions: Vec<Transition>,
    features: Features,
    scratch: Scratch,
}

impl LineScorer {
    pub fn new(hand: Hand, past: Vec<Strike>) -> Self {
        let (features, scratch) = Default::default();
        Self { hand, first_pending: past.len(), notes: past, transitions: Vec::new(), features, scratch }
    }

    /// Scores the next note, and adds each finger's `votes`, in nats, to the networks' mean.
    pub fn step(&mut self, networks: &[Network], window: LookAheadWindow, votes: [f32; 5]) {
        let index = self.first_pending + self.transitions.len();
        encode(&self.notes, index, LineOptions { hand: self.hand, window, is_reversed: false }, &mut self.features);
        let mut scores = [0.0; OUTPUTS];
        for network in networks {
            let outputs = network.run(&self.features.inputs, &mut self.scratch);
            for (mean, output) in scores.iter_mut().zip(outputs) {
                *mean += output / networks.len() as f32;
            }
        }
        for (score, vote) in scores[chain::UNARY_SCORES..].iter_mut().zip(votes) {
            *score += vote;
        }
        weigh_connection(&self.notes, index, &mut scores[chain::ADJACENT_SCORES..chain::SKIP_SCORES]);
        self.transitions.push(Transition::new(&scores, Normalisation::for_window(window)));
    }

    /// For each scored note, the joint probability of the previous finger and its own given all of them, and the
    /// belief after it. `start` is the belief that the past notes have left.
    pub fn predictions(&self, start: &Belief) -> Vec<(Pairs, Belief)> {
        let given: Vec<_> = self.notes[self.first_pending..].iter().map(|note| note.finger).collect();
        let beliefs = chain::forward(start, &self.transitions, &given);
        let messages = chain::backward(&self.transitions, &given);
        let predict = |(&belief, message)| (chain::posterior(&belief, message), belief);
        beliefs[1..].iter().zip(&messages[1..]).map(predict).collect()
    }
}

/// Lowers the `scores` of the pairs of fingers that would not join the note at `index` to the last as the score does.
fn weigh_connection(line: &[Strike], index: usize, scores: &mut [f32]) {
    let [.., last, note] = &line[..=index] else { return };
    let Some(connection) = Connection::between(last.is_slurred, note.continues_ornament) else { return };
    let around = &line[index.saturating_sub(2)..line.len().min(index + 2)];
    if around.array_windows().any(|[a, b]| a.same_chord(b)) || note.onset_s > last.offset_s + CHORD_S {
        return;
    }
    for (pair, score) in scores.iter_mut().enumerate() {
        let [from, to] = [pair / 5, pair % 5].map(|finger| Finger::ALL[finger]);
        *score -= connection.cost(Reach::new(HandSpan::DEFAULT), (from, last.spot), (to, note.spot));
    }
}
