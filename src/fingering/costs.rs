//! What each hand and finger costs the arbiter, for one note.
//!
//! Costs are in nats. The networks' opinions cost a few; letting a key go costs about as much as
//! a surprising finger; and what a hand cannot do costs so much that it is chosen only when the
//! music leaves nothing else, as in a forearm cluster.

use super::arbiter::{Case, Ruling};
use super::fingers::chain::{self, Pairs};
use super::grip::{Grip, HANDOVER_S, Hold};
use super::letting_go::{self, IMPOSSIBLE_COST, OVERLAP_S};
use super::rules;
use super::strike::{Glissando, Sight, Step};
use crate::piano::{Finger, Fit, Hand, HandSpan, Reach, Spot};

/// A hop or a crossing without the thumb, at speed.
const STUMBLE_COST: f32 = 14.0;
const HOP_S: f64 = 0.16;
const CROSSING_S: f64 = 0.85;
const CROSSING_MM: f32 = 55.0;
/// Repeated notes faster than this change fingers.
const REPEAT_S: f64 = 0.14;
const REPEAT_COST: f32 = 8.0;
/// Repeated notes slower than this keep theirs.
const SLOW_REPEAT_S: f64 = 0.3;
/// The thumb on two keys, which editions write so seldom that the network hardly knows it.
const SHARED_COST: f32 = 4.5;
/// A hop this quick that is recalled with this weight is the start of a glissando.
const SLIDE_S: f64 = 0.08;
const SLIDE_WEIGHT: f32 = 0.7;
/// A glissando that changes finger, or begins with an unusual one.
const GLISSANDO_COST: f32 = 20.0;
/// The other hand helps, but across the first: by a finger or two, or with the whole arm.
const CROSSED_HANDS_COST: f32 = 8.0;
const CROSSED_ARMS_MM: f32 = 80.0;
const CROSSED_ARMS_COST: f32 = 80.0;
/// The other hand takes a single note from one that holds no key.
const NEEDLESS_HELP_COST: f32 = 12.0;
const HANDOVER_COST: f32 = 3.0;
/// A note after this much silence in its hand opens a phrase.
const OPENING_S: f64 = 3.0;
/// The mean speed above which a leap becomes unlikely, and what each metre a second more costs.
const LEAP_MM_S: f32 = 2000.0;
const HASTE_COST_PER_MM_S: f32 = 0.003;
/// The weight of how well a finger follows the one before. Without it the fingering would be jerkier.
const COHERENCE: f32 = 0.5;
/// Another finger than the note had before, in a passage that is surely the same.
const RECALL_COST: f32 = 6.0;
/// Live, the little finger in an outward run of this many notes.
const LONG_RUN_NOTES: u8 = 6;
const DEAD_END_COST: f32 = 8.0;
/// A hop or a crossing that there is time for, and the thumb's crossing with the little finger.
const SLIP_COST: f32 = 4.0;
const THUMB_SLIP_COST: f32 = 2.0;
/// The little finger next to the thumb or the index, in a run by steps.
const CRAMP_COST: f32 = 4.0;
/// A bare octave without the little finger, and a change of finger in a trill.
const OCTAVE_COST: f32 = 2.5;
const TRILL_COST: f32 = 3.0;

/// What is weighed differently live. There the networks are less sure, so the same difference in
/// probability says more, and nothing ahead is known that could call for a change of finger.
struct Weights {
    /// The cost of a finger that is sure not to be the pianist's.
    miss: f32,
    /// A factor on every stumble's cost.
    stumble: f32,
    /// The cost of another finger on a key that is slowly repeated, and on one that was left for a neighbour.
    slow_repeat: f32,
    returning: f32,
    /// The share of their say that the networks lose in a passage that has surely been played before.
    recall_discount: f32,
}

const WHOLE_PIECE: Weights =
    Weights { miss: 4.0, stumble: 1.0, slow_repeat: 1.5, returning: 0.0, recall_discount: 0.7 };
const LIVE: Weights = Weights { miss: 10.0, stumble: 1.5, slow_repeat: 4.0, returning: 3.0, recall_discount: 0.8 };

/// One case, with the costs that all readings share worked out.
pub struct Hearing<'a> {
    reach: Reach,
    case: &'a Case,
    sight: Sight,
    weights: &'static Weights,
    /// The finger that the liked hand had here before, and how sure that is.
    recalled: Option<(Finger, f32)>,
    /// By finger, for the liked hand.
    alone: [f32; 5],
    /// By the finger before and this one, for the liked hand.
    after: Pairs,
}

impl<'a> Hearing<'a> {
    pub fn new(reach: Reach, case: &'a Case, recalled: Option<(Finger, f32)>, sight: Sight) -> Self {
        let marginal = chain::marginal(&case.pairs);
        let best = marginal.into_iter().fold(0.0, f32::max);
        let weights = if sight.is_whole() { &WHOLE_PIECE } else { &LIVE };
        let totals = case.pairs.map(|row| row.iter().sum::<f32>());
        let after = chain::pairs(|b, c| -COHERENCE * (case.pairs[b][c] / totals[b] + 1e-3).ln().min(0.0));
        Self { reach, case, sight, weights, recalled, alone: marginal.map(|p| weights.miss * (best - p)), after }
    }

    /// Offers each finger of `hand` that may take the note, with its cost.
    pub fn options(&self, hand: Hand, grip: &Grip, mut offer: impl FnMut(Ruling, f32)) {
        let step = &self.case.strike.step(hand);
        let fixed = self.case.strike.fixed_finger();
        let may = |finger: &Finger| fixed.is_none_or(|fixed| fixed == *finger);
        let mut slide_cost = [0.0; 5];
        match self.case.strike.glissando {
            Some(Glissando::Continues { from }) => match grip.finger_of(from).filter(may) {
                Some(finger) => return offer(Ruling { hand, finger, handover: None }, 0.0),
                None => slide_cost = [GLISSANDO_COST; 5],
            },
            // The nail leads: the middle finger's outward, and the thumb's inward.
            Some(Glissando::Begins { rises }) => {
                let slider = if rises == (hand == Hand::Right) { Finger::Middle } else { Finger::Thumb };
                slide_cost = Finger::ALL.map(|finger| f32::from(finger != slider) * GLISSANDO_COST);
            }
            None => {}
        }
        let is_in_chord = self.case.accompanied || grip.last.is_some_and(|last| last.is_struck_with(step));
        let losses = letting_go::losses(self.reach, grip, step, is_in_chord);
        let has_free = Finger::ALL.iter().any(|f| may(f) && losses[f.index()].keys == 0);
        for finger in Finger::ALL.into_iter().filter(may) {
            let loss = losses[finger.index()];
            // In a chord, the free finger may be one that leaves none for the other notes.
            if loss.is_tangle && has_free && !is_in_chord {
                continue;
            }
            let preference = self.taste(hand, grip, step, finger) + self.novelty(grip, step, finger);
            let cost = self.with_recall(hand, finger, preference + self.strain(grip, step, finger))
                + self.stumble(hand, grip, step, finger)
                + slide_cost[finger.index()];
            let handover = if has_free || loss.keys != 1 { None } else { self.handover(grip, step, finger) };
            let price = if handover.is_some() { HANDOVER_COST } else { loss.cost };
            // The arbiter tells what is impossible by its cost.
            let total =
                if price < IMPOSSIBLE_COST { (cost + price).min(IMPOSSIBLE_COST - 1.0) } else { cost.max(0.0) + price };
            offer(Ruling { hand, finger, handover }, total);
        }
    }

    /// What it costs for `hand` to take a note that the network gave to the `other`, beyond overruling it.
    pub fn helping(&self, hand: Hand, other: &Grip) -> f32 {
        if hand == self.case.hand.hand {
            return 0.0;
        }
        let step = self.case.strike.step(hand.other());
        let [own_mm, usual_mm] = [self.reach, Reach::new(HandSpan::DEFAULT)].map(Reach::widest_mm);
        // A small hand rolls a chord that is too wide for it, sooner than cross the arms to strike it.
        let crossed_arms = if own_mm < usual_mm { 4.0 * IMPOSSIBLE_COST } else { CROSSED_ARMS_COST };
        let cost = |hold: &Hold| match step.spot.x_mm() - hold.spot.x_mm() {
            past_mm if past_mm > CROSSED_ARMS_MM && hold.is_struck_with(&step) => crossed_arms,
            past_mm => f32::from(past_mm > 0.0) * CROSSED_HANDS_COST,
        };
        let needless = f32::from(!self.case.accompanied) * NEEDLESS_HELP_COST;
        other.held(&step).map(cost).reduce(f32::max).unwrap_or(needless)
    }

    /// The more surely the passage has been played before, the more its finger then counts, and the less all else.
    fn with_recall(&self, hand: Hand, finger: Finger, cost: f32) -> f32 {
        match self.recalled.filter(|_| hand == self.case.hand.hand) {
            Some((recalled, weight)) => {
                (1.0 - self.weights.recall_discount * weight) * cost
                    + weight * RECALL_COST * f32::from(finger != recalled)
            }
            None => cost,
        }
    }

    /// How much more, or less, this hand is stretched by `finger` than the default hand would be.
    fn strain(&self, grip: &Grip, step: &Step, finger: Finger) -> f32 {
        let Some(last) = grip.last else { return 0.0 };
        let points = |touch| rules::size_points(self.reach, touch, (finger, step.spot));
        let weight = rules::memory(step.onset_s - last.until_s.min(last.onset_s + SLOW_REPEAT_S));
        weight * (points(last.touch()) + 0.5 * grip.earlier[0].map_or(0.0, points))
    }

    /// A silent change that saves the one key in the way, if it is worth saving and there is time.
    fn handover(&self, grip: &Grip, step: &Step, finger: Finger) -> Option<(Finger, Finger)> {
        let (hold, _) = grip.clashes(self.reach, step, finger).next()?;
        let foreseen = self.sight.foresight.seconds() >= 2.0 * HANDOVER_S;
        let shared = grip.held(step).filter(|other| other.finger == hold.finger).count() > 1;
        let is_worth = hold.until_s - step.onset_s > 2.0 * OVERLAP_S;
        let heir = grip.successor(self.reach, hold, step, finger)?;
        (foreseen && is_worth && !shared).then_some((hold.finger, heir))
    }

    /// How little the network, or failing that the rules, like this finger.
    fn taste(&self, hand: Hand, grip: &Grip, step: &Step, finger: Finger) -> f32 {
        let case = self.case;
        let by_rules = |last: Hold| {
            let points = rules::pair_points(self.reach, last.touch(), (finger, step.spot));
            rules::NATS_PER_POINT * 0.5 * points.min(10.0) * rules::memory(step.onset_s - last.until_s)
        };
        if hand != case.hand.hand {
            return rules::alone_points((finger, step.spot)) + grip.last.map_or(0.0, by_rules);
        }
        let opens = grip.last.is_none_or(|last| step.onset_s - last.until_s > OPENING_S);
        let context = match grip.last {
            _ if opens && !case.followed => rules::opening_points(finger, case.strike.key, step.spot),
            Some(last) if last.finger == finger && last.is_struck_with(step) => SHARED_COST,
            Some(last) if Some(last.id) == case.after => self.after[last.finger.index()][finger.index()],
            last => last.map_or(0.0, by_rules),
        };
        // A long run that ends on the little finger cannot go on, and live nobody knows that it ends.
        let is_dead_end = !self.sight.is_whole() && !case.followed && grip.outward_notes(step) >= LONG_RUN_NOTES;
        self.alone[finger.index()] + context + f32::from(is_dead_end && finger == Finger::Little) * DEAD_END_COST
    }

    /// The cost of getting there from the hand's last note, if that is awkward at this speed.
    fn stumble(&self, hand: Hand, grip: &Grip, step: &Step, finger: Finger) -> f32 {
        let Some(last) = grip.last else { return 0.0 };
        let gap_s = step.onset_s - last.onset_s;
        let is_recalled = self.recalled.is_some_and(|(recalled, weight)| recalled == finger && weight >= SLIDE_WEIGHT);
        if last.is_struck_with(step) || (is_recalled && finger == last.finger && gap_s < SLIDE_S) {
            return 0.0;
        }
        let touch = (finger, step.spot);
        let speed_mm_s = self.reach.excess_mm(last.touch(), touch) / gap_s as f32;
        let haste = HASTE_COST_PER_MM_S * (speed_mm_s - LEAP_MM_S).max(0.0);
        let is_melody = grip.last_alone && !(hand == self.case.hand.hand && self.case.accompanied);
        let is_near = (step.spot.x_mm() - last.spot.x_mm()).abs() < CROSSING_MM;
        let is_legato = step.onset_s - last.until_s < OVERLAP_S;
        let slow_slip = gap_s < CROSSING_S && is_near && is_legato;
        let is_step = |from: Spot, to: Spot| {
            (1..=2).contains(&((to.pitch() - from.pitch()) * (step.spot.pitch() - last.spot.pitch()).signum()))
        };
        let runs_on =
            is_step(last.spot, step.spot) && grip.earlier[0].is_some_and(|(_, spot)| is_step(spot, last.spot));
        haste
            + self.weights.stumble
                * match self.reach.fit(last.touch(), touch) {
                    _ if !is_melody => 0.0,
                    fit if last.spot == step.spot => {
                        f32::from(fit == Fit::SameFinger && gap_s < REPEAT_S) * REPEAT_COST
                    }
                    Fit::SameFinger | Fit::Shared if gap_s < HOP_S => STUMBLE_COST,
                    // A run that has used up the little finger can only go on with the thumb.
                    Fit::Crossed if finger == Finger::Thumb || last.finger == Finger::Thumb => THUMB_SLIP_COST,
                    Fit::Crossed if gap_s < HOP_S && is_near => STUMBLE_COST,
                    Fit::SameFinger | Fit::Shared | Fit::Crossed if slow_slip && runs_on => STUMBLE_COST,
                    Fit::SameFinger | Fit::Shared | Fit::Crossed if slow_slip => SLIP_COST,
                    Fit::Easy
                        if runs_on
                            && is_legato
                            && finger.max(last.finger) == Finger::Little
                            && finger.min(last.finger) < Finger::Middle =>
                    {
                        CRAMP_COST
                    }
                    _ => 0.0,
                }
    }

    /// The cost of breaking a habit that the network only leans to: a repeated key keeps its finger,
    /// a trill keeps its two, and a bare octave is the thumb's and the little finger's.
    fn novelty(&self, grip: &Grip, step: &Step, finger: Finger) -> f32 {
        let Some(last) = grip.last else { return 0.0 };
        if let Some(hold) = grip.repeated(step).filter(|hold| step.onset_s - hold.onset_s > SLOW_REPEAT_S) {
            return f32::from(hold.finger != finger) * self.weights.slow_repeat;
        }
        if last.is_struck_with(step) {
            let is_octave = grip.last_alone && !self.case.accompanied && step.spot.pitch() - last.spot.pitch() == 12;
            return f32::from(is_octave && finger != Finger::Little) * OCTAVE_COST;
        }
        match grip.earlier {
            [Some((before, spot)), third] if spot == step.spot && spot != last.spot && before != finger => {
                let is_step = (spot.pitch() - last.spot.pitch()).abs() <= 2;
                let is_trill = third.is_some_and(|(_, spot)| spot == last.spot);
                let cost = match () {
                    () if is_trill => TRILL_COST,
                    () if is_step => self.weights.returning,
                    () => 0.0,
                };
                cost * rules::memory(step.onset_s - last.onset_s)
            }
            _ => 0.0,
        }
    }
}
