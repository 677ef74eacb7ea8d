//! What the fingering knows of the notes that are past, and the way from there to the next ones.

use std::sync::Arc;

use super::arbiter::Ruling;
use super::decoding::Decoding;
use super::fingers::chain::{Belief, NO_BELIEF};
use super::grip::{Grip, HANDOVER_S};
use super::memory::{Fingered, Memory};
use super::strike::{Sight, Step, Strike};
use super::{Model, Player};
use crate::piano::{Fit, Hand, Handover, PerHand, Reach};

/// The notes kept for the networks to look back on: a little more than they ever do.
const CONTEXT_NOTES: usize = 160;

/// The decoder's answer for one note.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub strike: Strike,
    pub ruling: Ruling,
    pub confidence: f32,
    /// Of each finger, in the hand that plays the note.
    pub probabilities: [f32; 5],
    /// What the finger chain carries on from, if the arbiter kept the liked hand.
    pub belief: Option<Belief>,
}

impl Verdict {
    pub fn fingered(&self) -> Fingered {
        Fingered { finger: self.ruling.finger, probabilities: self.probabilities }
    }
}

/// What playing a note does to an earlier one.
#[derive(Clone, Copy, Debug)]
pub enum Effect {
    Handover(Handover),
    LetGo { time_s: f64, reason: Fit },
}

/// The latest notes, and how they have left the hands.
#[derive(Clone)]
pub struct Context {
    /// Of both hands, each with its final hand.
    pub past: Vec<Strike>,
    pub lines: PerHand<Vec<Step>>,
    pub beliefs: PerHand<Belief>,
    pub grips: PerHand<Grip>,
}

impl Default for Context {
    fn default() -> Self {
        let (past, lines, grips) = Default::default();
        Self { past, lines, beliefs: PerHand([NO_BELIEF; 2]), grips }
    }
}

pub struct Decoder {
    pub model: Arc<Model>,
    pub player: Player,
    context: Context,
    pub memory: Memory,
}

impl Decoder {
    pub fn new(model: Arc<Model>, player: Player) -> Self {
        Self { model, player, context: Context::default(), memory: Memory::default() }
    }

    /// Verdicts on the notes that follow the past, chord by chord. The decoder stays as it was.
    pub fn decode(&mut self, pending: &[Strike], sight: Sight) -> Vec<Verdict> {
        let mut decoding = self.begin(pending, sight);
        self.advance(&mut decoding, usize::MAX);
        self.finish(decoding)
    }

    /// Like [`Self::decode`], but in parts. Nothing else is decoded or retired until it is finished.
    pub fn begin(&mut self, pending: &[Strike], sight: Sight) -> Decoding {
        let only = self.player.hands.only();
        let pending = pending.iter().map(|&strike| Strike { hand: strike.hand.or(only), ..strike });
        Decoding::new(self.context.clone(), pending, Reach::new(self.player.span), sight, &mut self.memory)
    }

    /// Does up to `budget` steps, and says whether the decoding is ready to be finished.
    pub fn advance(&mut self, decoding: &mut Decoding, budget: usize) -> bool {
        decoding.advance(&self.model, &mut self.memory, budget)
    }

    pub fn finish(&mut self, decoding: Decoding) -> Vec<Verdict> {
        self.memory.truncate(decoding.lengths);
        decoding.verdicts()
    }

    /// Makes whole chords, from the start of the last decoding, part of the past. Their fingers are
    /// remembered if they were chosen `in_hindsight`. `effect` hears the name of each note that
    /// suffers, the name of the note that is the cause, and what happens.
    pub fn retire(&mut self, verdicts: &[Verdict], in_hindsight: bool, mut effect: impl FnMut(usize, usize, Effect)) {
        let reach = Reach::new(self.player.span);
        let Context { past, lines, beliefs, grips } = &mut self.context;
        for chord in verdicts.chunk_by(|a, b| a.strike.same_chord(&b.strike)) {
            let starts = PerHand::from_fn(|hand| lines[hand].len());
            for verdict in chord {
                let Ruling { hand, finger, handover } = verdict.ruling;
                let (step, grip) = (verdict.strike.step(hand), &mut grips[hand]);
                if let Some((from, to)) = handover
                    && let Some(hold) = grip.hand_over(from, to)
                {
                    effect(hold.id, step.id, Effect::Handover(Handover { time_s: step.onset_s - HANDOVER_S, to }));
                }
                grip.strike(reach, &step, finger, |left, next, reason| {
                    effect(left.id, next.id, Effect::LetGo { time_s: left.leaves_s(next), reason });
                });
                beliefs[hand] = verdict.belief.unwrap_or(NO_BELIEF);
                lines[hand].push(step);
            }
            let first = self.memory.lengths().all;
            let mut rising: Vec<&Verdict> = chord.iter().collect();
            rising.sort_by_key(|verdict| verdict.strike.key);
            for Verdict { strike, ruling, .. } in &rising {
                past.push(Strike { settled: Some((ruling.hand, ruling.finger)), ..*strike });
                self.memory.push(strike);
            }
            let choice = |verdict: &Verdict| (verdict.ruling.hand, in_hindsight.then(|| verdict.fingered()));
            self.memory.assign(first, rising.into_iter().map(choice));
            self.memory.forget_oldest();
            for hand in Hand::BOTH {
                Step::arrange(&mut lines[hand][starts[hand]..]);
                forget_oldest(&mut lines[hand]);
            }
            forget_oldest(past);
        }
    }

    /// Takes on better hands and fingers for the latest notes, from `distance` before the end. The hand
    /// network then goes on from what the hands should have done, and does not repeat its mistakes.
    pub fn revise(&mut self, distance: usize, choices: &[(Hand, Fingered)]) {
        self.memory.revise(distance, choices);
        let revised = self.context.past.iter_mut().rev().take(distance).skip(distance - choices.len());
        for (strike, &(hand, fingered)) in revised.zip(choices.iter().rev()) {
            strike.settled = Some((hand, fingered.finger));
        }
    }

    /// Notes that the key of a past note has risen.
    pub fn release(&mut self, id: usize, time_s: f64) {
        let Context { past, lines, grips, .. } = &mut self.context;
        let (mut played_by, mut overlap_s) = (None, None);
        if let Some(index) = past.iter().rposition(|strike| strike.id == id) {
            (past[index].offset_s, played_by) = (time_s, past[index].fixed_hand());
            let is_next = |next: &&Strike| next.fixed_hand() == played_by && !next.same_chord(&past[index]);
            overlap_s = past[index..].iter().find(is_next).map(|next| time_s - next.onset_s);
        }
        // After a revision, the hand that has the key need not be the one that should have played it.
        for hand in Hand::BOTH {
            grips[hand].release(id, time_s, overlap_s.filter(|_| played_by == Some(hand)));
            if let Some(step) = lines[hand].iter_mut().rfind(|step| step.id == id) {
                step.offset_s = time_s;
            }
        }
        self.memory.release(id, time_s);
    }
}

fn forget_oldest<T>(notes: &mut Vec<T>) {
    if notes.len() >= 2 * CONTEXT_NOTES {
        notes.drain(..notes.len() - CONTEXT_NOTES);
    }
}
