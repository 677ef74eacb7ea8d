//! The three steps of fingering, and the memory of the notes that are past.

use std::sync::Arc;

use super::arbiter::{self, Case, Ruling};
use super::fingers::chain::{self, Belief, NO_BELIEF};
use super::fingers::{self, Judge};
use super::grip::{Grip, HANDOVER_S};
use super::strike::{Sight, Step, Strike};
use super::{Model, Player, hands};
use crate::piano::{CHORD_S, Fit, Hand, Handover, PerHand, Reach};

/// The notes kept for the networks to look back on: a little more than they ever do.
const MEMORY_NOTES: usize = 160;
/// From this many notes on, a thread for each hand is worth starting.
const LONG_NOTES: usize = 2000;

/// The decoder's answer for one note.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub strike: Strike,
    pub ruling: Ruling,
    pub confidence: f32,
    /// What the finger chain carries on from, if the arbiter kept the liked hand.
    belief: Option<Belief>,
}

/// What playing a note does to an earlier one.
#[derive(Clone, Copy, Debug)]
pub enum Effect {
    Handover(Handover),
    LetGo { time_s: f64, reason: Fit },
}

pub struct Decoder {
    model: Arc<Model>,
    pub player: Player,
    /// The latest notes of both hands, each with its final hand.
    past: Vec<Strike>,
    lines: PerHand<Vec<Step>>,
    beliefs: PerHand<Belief>,
    grips: PerHand<Grip>,
}

impl Decoder {
    pub fn new(model: Arc<Model>, player: Player) -> Self {
        let (past, lines, grips) = Default::default();
        Self { model, player, past, lines, beliefs: PerHand([NO_BELIEF; 2]), grips }
    }

    /// Verdicts on the notes that follow the past, chord by chord. The decoder stays as it was.
    pub fn decode(&mut self, pending: &[Strike], sight: Sight) -> Vec<Verdict> {
        let (reach, first) = (Reach::new(self.player.span), self.past.len());
        let only = self.player.hands.only();
        self.past.extend(pending.iter().map(|&strike| Strike { hand: strike.hand.or(only), ..strike }));
        let hands = hands::opinions(&self.model.hands, reach, &self.past, first, sight);
        self.past.truncate(first);
        let judge = Judge::Learned(&self.model.fingers);
        let (cases, beliefs) = cases(judge, pending, &hands, &mut self.lines, &self.beliefs, sight);
        let rulings = arbiter::decide(reach, &self.grips, &cases, sight);

        let verdict = |((case, ruling), belief): ((&Case, Ruling), Belief)| {
            let is_liked = ruling.hand == case.hand.hand;
            let margin = if is_liked { case.hand.margin } else { -case.hand.margin };
            let finger = match case.strike.finger {
                Some(_) => 1.0,
                None if is_liked => chain::marginal(&case.pairs)[ruling.finger.index()],
                None => 0.5,
            };
            let confidence = (finger / (1.0 + (-margin).exp())).min(1.0);
            Verdict { strike: case.strike, ruling, confidence, belief: is_liked.then_some(belief) }
        };
        cases.iter().zip(rulings).zip(beliefs).map(verdict).collect()
    }

    /// Makes whole chords, from the start of the last decoding, part of the past. `effect` hears
    /// the name of each note that suffers, the name of the note that is the cause, and what happens.
    pub fn retire(&mut self, verdicts: &[Verdict], mut effect: impl FnMut(usize, usize, Effect)) {
        let reach = Reach::new(self.player.span);
        for chord in verdicts.chunk_by(|a, b| a.strike.same_chord(&b.strike)) {
            let (start, starts) = (self.past.len(), PerHand::from_fn(|hand| self.lines[hand].len()));
            for verdict in chord {
                let Ruling { hand, finger, handover } = verdict.ruling;
                let (step, grip) = (verdict.strike.step(hand), &mut self.grips[hand]);
                if let Some((from, to)) = handover
                    && let Some(hold) = grip.hand_over(from, to)
                {
                    effect(hold.id, step.id, Effect::Handover(Handover { time_s: step.onset_s - HANDOVER_S, to }));
                }
                grip.strike(reach, &step, finger, |hold, reason| {
                    effect(hold.id, step.id, Effect::LetGo { time_s: hold.leaves_s(&step), reason });
                });
                self.beliefs[hand] = verdict.belief.unwrap_or(NO_BELIEF);
                self.lines[hand].push(step);
                self.past.push(Strike { settled: Some((hand, finger)), ..verdict.strike });
            }
            self.past[start..].sort_by_key(|strike| strike.key);
            for hand in Hand::BOTH {
                Step::arrange(&mut self.lines[hand][starts[hand]..]);
                forget_oldest(&mut self.lines[hand]);
            }
            forget_oldest(&mut self.past);
        }
    }

    /// Notes that the key of a past note has risen.
    pub fn release(&mut self, id: usize, time_s: f64) {
        let mut played_by = None;
        if let Some(strike) = self.past.iter_mut().rfind(|strike| strike.id == id) {
            (strike.offset_s, played_by) = (time_s, strike.fixed_hand());
        }
        for hand in Hand::BOTH.into_iter().filter(|&hand| played_by != Some(hand.other())) {
            self.grips[hand].release(id, time_s);
            if let Some(step) = self.lines[hand].iter_mut().rfind(|step| step.id == id) {
                step.offset_s = time_s;
            }
        }
    }
}

fn forget_oldest<T>(notes: &mut Vec<T>) {
    if notes.len() >= 2 * MEMORY_NOTES {
        notes.drain(..notes.len() - MEMORY_NOTES);
    }
}

/// Works on both hands at once, or in turn if the system has no thread to spare.
fn side_by_side<T: Send>(work: impl Fn(Hand) -> T + Sync) -> PerHand<T> {
    std::thread::scope(|scope| {
        let helper = std::thread::Builder::new().spawn_scoped(scope, || work(Hand::Left));
        let right = work(Hand::Right);
        let left = match helper {
            Ok(helper) => helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => work(Hand::Left),
        };
        PerHand([left, right])
    })
}

/// Asks `judge` about each note in its liked hand, and lays the cases out for the arbiter: chord by
/// chord, the left hand first, each hand from its thumb outward. `lines` are left as they were.
pub fn cases(
    judge: Judge,
    pending: &[Strike],
    hands: &[hands::Opinion],
    lines: &mut PerHand<Vec<Step>>,
    beliefs: &PerHand<Belief>,
    sight: Sight,
) -> (Vec<Case>, Vec<Belief>) {
    let mut order: Vec<_> = pending.iter().zip(hands).collect();
    for chord in order.chunk_by_mut(|a, b| a.0.same_chord(b.0)) {
        chord.sort_by_key(|(strike, liked)| (liked.hand, strike.key.spot(liked.hand)));
    }
    let firsts = PerHand::from_fn(|hand| lines[hand].len());
    for (strike, liked) in &order {
        lines[liked.hand].push(strike.step(liked.hand));
    }
    let opine = |hand| fingers::opinions(judge, hand, &lines[hand], firsts[hand], &beliefs[hand], sight);
    let opinions = if pending.len() < LONG_NOTES { PerHand::from_fn(opine) } else { side_by_side(opine) };

    let mut places = firsts;
    let case = |(&strike, &liked): (&Strike, &hands::Opinion)| {
        let (line, place) = (&lines[liked.hand], places[liked.hand]);
        places[liked.hand] += 1;
        let opinion = opinions[liked.hand][place - firsts[liked.hand]];
        let next = line.get(place + 1);
        let case = Case {
            strike,
            hand: liked,
            pairs: opinion.pairs,
            after: place.checked_sub(1).map(|before| line[before].id),
            accompanied: next.is_some_and(|next| next.onset_s - strike.onset_s <= CHORD_S),
            followed: next.is_some(),
        };
        (case, opinion.belief)
    };
    let laid_out = order.into_iter().map(case).unzip();
    for hand in Hand::BOTH {
        lines[hand].truncate(firsts[hand]);
    }
    laid_out
}
