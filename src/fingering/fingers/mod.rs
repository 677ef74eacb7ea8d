//! Opinions on the finger for each note of one hand's line.
//!
//! The network reads a note's surroundings, as far ahead as it may see, and scores each finger in
//! the light of the two fingers before. The [`chain`] turns those scores into probabilities.

pub mod chain;
mod surroundings;

pub use surroundings::{Reading, describe, input_count};

use super::features::Features;
use super::network::{Network, Scratch};
use super::rules;
use super::strike::{Sight, Step};
use crate::piano::{Hand, Reach};
use chain::{Belief, Link, Pairs};

/// The network's outputs: 25 for a finger after the last, 25 after the last but one, 5 for the
/// finger alone, and padding.
pub const OUTPUTS: usize = 64;

/// Where the scores come from.
#[derive(Clone, Copy)]
pub enum Judge<'a> {
    Learned(&'a Network),
    /// The ergonomic rules, which teach the network the notes that editions leave unmarked.
    Rules(Reach),
}

/// What is thought of one note.
#[derive(Clone, Copy, Debug)]
pub struct Opinion {
    /// The probability of each pair of the previous note's finger and this one's.
    pub pairs: Pairs,
    /// What to carry on from once this note is past.
    pub belief: Belief,
}

/// An opinion on each of `line[first..]`, given the `belief` left by the notes before.
pub fn opinions(judge: Judge, hand: Hand, line: &[Step], first: usize, belief: &Belief, sight: Sight) -> Vec<Opinion> {
    let (mut features, mut scratch) = (Features::default(), Scratch::default());
    let reading = Reading { hand, sight, backwards: false };
    let link = |index: usize| match judge {
        Judge::Learned(network) => {
            describe(line, index, reading, &mut features);
            Link::new(network.run(&features.inputs, &mut scratch), !sight.is_whole())
        }
        Judge::Rules(reach) => Link::new(&rules::scores(reach, line, index), false),
    };
    let links: Vec<Link> = (first..line.len()).map(link).collect();
    let given: Vec<_> = line[first..].iter().map(|step| step.finger).collect();
    let beliefs = chain::forward(belief, &links, &given);
    let outlooks = chain::backward(&links, &given);
    let opine =
        |(belief, outlook): (&Belief, &Pairs)| Opinion { pairs: chain::combine(belief, outlook), belief: *belief };
    beliefs[1..].iter().zip(&outlooks[1..]).map(opine).collect()
}
