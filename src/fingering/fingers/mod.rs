//! Opinions on the finger for each note of one hand's line.
//!
//! The network reads a note's surroundings, as far ahead as it may see, and scores each finger in
//! the light of the two fingers before. The [`chain`] turns those scores into probabilities.

pub mod chain;
mod habits;
mod phrase;
mod surroundings;

pub use surroundings::{Reading, describe, input_count};

use super::features::Features;
use super::network::{Network, Scratch};
use super::strike::{Sight, Step};
use crate::piano::Hand;
use chain::{Belief, Link, Pairs};

/// The network's outputs: 25 for a finger after the last, 25 after the last but one, 5 for the
/// finger alone, and padding.
pub const OUTPUTS: usize = 64;
/// The inputs that a model of format 1 has.
pub const FORMAT_1_INPUTS: usize = 1315;

/// What is thought of one note.
#[derive(Clone, Copy, Debug)]
pub struct Opinion {
    /// The probability of each pair of the previous note's finger and this one's.
    pub pairs: Pairs,
    /// What to carry on from once this note is past.
    pub belief: Belief,
}

/// The scores of a line's notes from `first` on, as far as they have been judged.
pub struct LineScores {
    first: usize,
    links: Vec<Link>,
    features: Features,
    scratch: Scratch,
}

impl LineScores {
    pub fn new(first: usize) -> Self {
        Self { first, links: Vec::new(), features: Features::default(), scratch: Scratch::default() }
    }

    /// Judges the next note, with `votes` for each finger on top, in nats.
    pub fn step(&mut self, networks: &[Network], hand: Hand, line: &[Step], sight: Sight, votes: [f32; 5]) {
        let index = self.first + self.links.len();
        let mut scores = [0.0; OUTPUTS];
        describe(line, index, Reading { hand, sight, backwards: false }, &mut self.features);
        for network in networks {
            let own = network.run(&self.features.inputs, &mut self.scratch);
            scores.iter_mut().zip(own).for_each(|(mean, score)| *mean += score / networks.len() as f32);
        }
        scores[chain::ALONE_AT..].iter_mut().zip(votes).for_each(|(score, vote)| *score += vote);
        self.links.push(Link::new(&scores, !sight.is_whole()));
    }

    /// An opinion on each judged note, given the `belief` left by the notes before.
    pub fn opinions(&self, line: &[Step], belief: &Belief) -> Vec<Opinion> {
        let given: Vec<_> = line[self.first..].iter().map(|step| step.finger).collect();
        let beliefs = chain::forward(belief, &self.links, &given);
        let outlooks = chain::backward(&self.links, &given);
        let opine =
            |(belief, outlook): (&Belief, &Pairs)| Opinion { pairs: chain::combine(belief, outlook), belief: *belief };
        beliefs[1..].iter().zip(&outlooks[1..]).map(opine).collect()
    }
}
