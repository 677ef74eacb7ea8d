//! One run of the three steps of fingering over some notes: hands, fingers, and the arbiter.
//!
//! It can be done all at once, or a few steps at a time.

use super::arbiter::{self, Case};
use super::decoder::{Context, Verdict};
use super::fingers::LineScores;
use super::fingers::chain::{self, Belief};
use super::memory::{Lengths, Memory, Recall, Source};
use super::strike::{Sight, Step, Strike};
use super::{Model, glissando, hands};
use crate::piano::{CHORD_S, Finger, Hand, PerHand, Reach};

/// From this many notes on, a thread for each hand is worth starting.
const LONG_NOTES: usize = 2000;
/// The arbiter rules on this many notes in the time that the networks take for one.
const RULINGS_A_STEP: usize = 3;
/// A key is expected to rise when it did before, if its passage is recalled with this weight.
const MIN_RELEASE_WEIGHT: f32 = 0.5;

enum Stage {
    Hands(hands::Search),
    Fingers(Box<PerHand<FingerStage>>),
    Arbiter(arbiter::Search),
}

/// One hand's line, and what is known so far of the fingers for its new notes.
struct FingerStage {
    scores: LineScores,
    /// For each new note of the line, its index among those of the hand's track that are being decoded.
    track_places: Vec<usize>,
    recalls: Vec<Option<Recall<Finger>>>,
}

pub struct Decoding {
    reach: Reach,
    sight: Sight,
    /// The past, with the new notes after it from `first` on.
    context: Context,
    first: usize,
    /// The memory's lengths without the new notes.
    pub lengths: Lengths,
    stage: Stage,
    opinions: Vec<hands::Opinion>,
    /// The new notes' indices in the arbiter's order: chord by chord, the left hand first, each hand
    /// from its thumb outward.
    order: Vec<usize>,
    cases: Vec<Case>,
    beliefs: Vec<Belief>,
}

impl Decoding {
    pub fn new(
        mut context: Context,
        pending: impl Iterator<Item = Strike>,
        reach: Reach,
        sight: Sight,
        memory: &mut Memory,
    ) -> Self {
        let (first, lengths) = (context.past.len(), memory.lengths());
        context.past.extend(pending);
        glissando::mark(&mut context.past, first, sight.now_s);
        context.past[first..].iter().for_each(|strike| memory.push(strike));
        let stage = Stage::Hands(hands::Search::new(&context.past[..first]));
        let (opinions, order, cases, beliefs) = Default::default();
        Self { reach, sight, context, first, lengths, stage, opinions, order, cases, beliefs }
    }

    /// Does up to `budget` steps, each about as much work as asking the networks about one note, and says
    /// whether all are done. `memory` holds the new notes too, until it is cut back to [`Self::lengths`].
    pub fn advance(&mut self, model: &Model, memory: &mut Memory, mut budget: usize) -> bool {
        let (strikes, count) = (&self.context.past, self.context.past.len() - self.first);
        if let Stage::Hands(search) = &mut self.stage {
            while search.done() < count && budget > 0 {
                let (done, first) = (search.done(), self.lengths.all);
                let is_open = strikes[self.first + done].fixed_hand().is_none();
                let recall = is_open.then(|| memory.recall_hand(first + done, first, self.sight)).flatten();
                search.step(&model.hands, self.reach, strikes, recall, self.sight);
                budget -= 1;
            }
            if search.done() < count {
                return false;
            }
            self.opinions = search.opinions();
            hands::share(self.reach, strikes, &mut self.opinions);
            self.stage = Stage::Fingers(Box::new(self.lay_out_lines(memory)));
        }
        if let Stage::Fingers(stages) = &mut self.stage {
            let (memory, sight) = (&*memory, self.sight);
            let work = |hand: Hand, stage: &mut FingerStage, budget: usize| {
                let (line, first) = (&self.context.lines[hand], self.lengths.hands[hand]);
                let steps = budget.min(stage.track_places.len() - stage.recalls.len());
                for _ in 0..steps {
                    let index = first + stage.track_places[stage.recalls.len()];
                    let votes = if sight.is_whole() { [0.0; 5] } else { memory.votes(hand, index) };
                    stage.scores.step(&model.fingers, hand, line, sight, votes);
                    stage.recalls.push(memory.recall_finger(hand, index, first, sight));
                }
                steps
            };
            let [left, right] = &mut stages.0;
            if count >= LONG_NOTES && budget >= count {
                side_by_side(|| work(Hand::Left, left, count), || work(Hand::Right, right, count));
            }
            budget -= work(Hand::Left, left, budget);
            budget -= work(Hand::Right, right, budget);
            if left.recalls.len() + right.recalls.len() < count {
                return false;
            }
            (self.cases, self.beliefs) = lay_out_cases(&self.context, self.first, &self.opinions, &self.order, stages);
            self.stage = Stage::Arbiter(arbiter::Search::new(&self.context.grips));
        }
        let Stage::Arbiter(search) = &mut self.stage else { return false };
        let limit = count.min(search.done().saturating_add(budget.saturating_mul(RULINGS_A_STEP)));
        while search.done() < limit {
            search.step(self.reach, &self.cases, self.sight);
        }
        search.done() == count
    }

    /// Adds each new note to its liked hand's line and track.
    fn lay_out_lines(&mut self, memory: &mut Memory) -> PerHand<FingerStage> {
        let (pending, opinions) = (&self.context.past[self.first..], &self.opinions);
        memory.assign(self.lengths.all, opinions.iter().map(|opinion| (opinion.hand, None)));
        let mut counts = PerHand([0; 2]);
        let track_place = |opinion: &hands::Opinion| {
            counts[opinion.hand] += 1;
            counts[opinion.hand] - 1
        };
        let track_places: Vec<usize> = opinions.iter().map(track_place).collect();

        self.order = (0..pending.len()).collect();
        for chord in self.order.chunk_by_mut(|&a, &b| pending[a].same_chord(&pending[b])) {
            chord.sort_by_key(|&index| (opinions[index].hand, pending[index].key.spot(opinions[index].hand)));
        }
        PerHand::from_fn(|hand| {
            let own = self.order.iter().filter(|&&index| opinions[index].hand == hand);
            let scores = LineScores::new(self.context.lines[hand].len());
            self.context.lines[hand].extend(own.clone().map(|&index| pending[index].step(hand)));
            FingerStage { scores, track_places: own.map(|&index| track_places[index]).collect(), recalls: Vec::new() }
        })
    }

    /// A verdict on each new note, in the arbiter's order, once all steps are done.
    pub fn verdicts(&self) -> Vec<Verdict> {
        let Stage::Arbiter(search) = &self.stage else { return Vec::new() };
        let verdict = |((case, ruling), &belief): ((&Case, arbiter::Ruling), &Belief)| {
            let is_liked = ruling.hand == case.hand.hand;
            let margin = if is_liked { case.hand.margin } else { -case.hand.margin };
            let only = |share: f32| {
                Finger::ALL.map(|finger| if finger == ruling.finger { share } else { (1.0 - share) / 4.0 })
            };
            let probabilities = match case.strike.finger {
                Some(_) => only(1.0),
                None if is_liked => chain::marginal(&case.pairs),
                None => only(0.5),
            };
            let finger = probabilities[ruling.finger.index()];
            let confidence = (finger / (1.0 + (-margin).exp())).min(1.0);
            Verdict { strike: case.strike, ruling, confidence, probabilities, belief: is_liked.then_some(belief) }
        };
        self.cases.iter().zip(search.rulings()).zip(&self.beliefs).map(verdict).collect()
    }
}

/// The arbiter's case for each new note, in its `order`, and what the finger chain carries on from it.
fn lay_out_cases(
    context: &Context,
    first: usize,
    hands: &[hands::Opinion],
    order: &[usize],
    stages: &PerHand<FingerStage>,
) -> (Vec<Case>, Vec<Belief>) {
    let opinions = PerHand::from_fn(|hand| stages[hand].scores.opinions(&context.lines[hand], &context.beliefs[hand]));
    // For each hand, the case of each note of its track.
    let mut case_indices = PerHand::from_fn(|hand| vec![0; opinions[hand].len()]);
    let mut counts = PerHand([0; 2]);
    let case = |(case_index, &index): (usize, &usize)| {
        let (mut strike, liked) = (context.past[first + index], hands[index]);
        let (line, stage, new): (&[Step], _, _) = (&context.lines[liked.hand], &stages[liked.hand], counts[liked.hand]);
        counts[liked.hand] += 1;
        case_indices[liked.hand][stage.track_places[new]] = case_index;
        let place = line.len() - stage.track_places.len() + new;
        let recall = stage.recalls[new].map(|recall| match recall.source {
            Source::Pending(earlier) => Recall { source: Source::Pending(case_indices[liked.hand][earlier]), ..recall },
            Source::Known(_) => recall,
        });
        if let Some(recall) = recall.filter(|recall| recall.weight >= MIN_RELEASE_WEIGHT) {
            strike.expected_offset_s = strike.onset_s + recall.held_s;
        }
        let (opinion, next) = (opinions[liked.hand][new], line.get(place + 1));
        let case = Case {
            strike,
            hand: liked,
            pairs: opinion.pairs,
            recall,
            after: place.checked_sub(1).map(|before| line[before].id),
            accompanied: next
                .is_some_and(|next| next.chord_s == strike.chord_s || next.onset_s - strike.onset_s <= CHORD_S),
            followed: next.is_some(),
        };
        (case, opinion.belief)
    };
    order.iter().enumerate().map(case).unzip()
}

/// Does `second` here and `first` on another thread. If the system has none to spare, `first` is left undone.
fn side_by_side<T: Send>(first: impl FnOnce() -> T + Send, second: impl FnOnce() -> T) {
    std::thread::scope(|scope| {
        let helper = std::thread::Builder::new().spawn_scoped(scope, first);
        second();
        if let Ok(Err(panic)) = helper.map(|helper| helper.join()) {
            std::panic::resume_unwind(panic);
        }
    });
}
