//! What each hand and finger costs the arbiter, for one note.
//!
//! Costs are in nats. The networks' opinions cost a few; letting a key go costs about as much as
//! a surprising finger; and what a hand cannot do costs so much that it is chosen only when the
//! music leaves nothing else, as in a forearm cluster.

use super::arbiter::{Case, Ruling};
use super::fingers::chain::{self, Pairs};
use super::grip::{Grip, HANDOVER_S, Hold};
use super::rules;
use super::strike::{Sight, Step};
use crate::piano::{CHORD_S, Finger, Fit, Hand, Reach, Spot};

/// Keys struck together that no hand can strike together.
const IMPOSSIBLE_COST: f32 = 60.0;
/// A hop or a crossing without the thumb, at speed.
const STUMBLE_COST: f32 = 14.0;
const HOP_S: f64 = 0.16;
const CROSSING_S: f64 = 0.55;
const CROSSING_MM: f32 = 40.0;
/// Repeated notes faster than this change fingers.
const REPEAT_S: f64 = 0.14;
const REPEAT_COST: f32 = 5.0;
/// The thumb on two keys, which editions write so seldom that the network hardly knows it.
const SHARED_COST: f32 = 2.5;
/// Legato overlaps are shorter than this, and nobody misses them.
const OVERLAP_S: f64 = 0.075;
const HANDOVER_COST: f32 = 3.0;
/// A note after this much silence in its hand opens a phrase.
const OPENING_S: f64 = 3.0;
/// The mean speed above which a leap becomes unlikely, and what each metre a second more costs.
const LEAP_MM_S: f32 = 2000.0;
const HASTE_COST_PER_MM_S: f32 = 0.003;
/// What a finger costs that is sure not to be the pianist's, and the weight of how well it follows
/// the finger before. The first alone would agree a little more often, with jerkier fingering.
const MISS_COST: f32 = 4.0;
const COHERENCE: f32 = 0.5;
/// Cutting a legato overlap, and letting go of a key that is known to be held on.
const OVERLAP_COST: f32 = 0.7;
const LET_GO_COST: f32 = 4.0;
/// Letting go of a key whose end is not heard yet: the hand's latest while it is young, or another.
const YOUNG_S: f64 = 0.3;
const YOUNG_COST: f32 = 1.5;
const OLD_COST: f32 = 8.0;
const OUTER_COST: f32 = 1.0;
/// A hop or a crossing that there is time for.
const SLIP_COST: f32 = 2.0;
/// The little finger next to the thumb or the index, in a run by steps.
const CRAMP_COST: f32 = 4.0;
/// A bare octave without the little finger; a change of finger in a trill, or live on a key just left.
const OCTAVE_COST: f32 = 5.0;
const TRILL_COST: f32 = 3.0;
const RETURN_COST: f32 = 0.5;

/// One case, with the costs that all readings share worked out.
pub struct Hearing<'a> {
    reach: Reach,
    case: &'a Case,
    sight: Sight,
    /// By finger, for the liked hand.
    alone: [f32; 5],
    /// By the finger before and this one, for the liked hand.
    after: Pairs,
}

impl<'a> Hearing<'a> {
    pub fn new(reach: Reach, case: &'a Case, sight: Sight) -> Self {
        let marginal = chain::marginal(&case.pairs);
        let best = marginal.into_iter().fold(0.0, f32::max);

        let totals = case.pairs.map(|row| row.iter().sum::<f32>());
        let after = chain::pairs(|b, c| -COHERENCE * (case.pairs[b][c] / totals[b] + 1e-3).ln().min(0.0));
        Self { reach, case, sight, alone: marginal.map(|p| MISS_COST * (best - p)), after }
    }

    /// Offers each finger of `hand` that may take the note, with its cost.
    pub fn options(&self, hand: Hand, grip: &Grip, mut offer: impl FnMut(Ruling, f32)) {
        let step = &self.case.strike.step(hand);
        let fixed = self.case.strike.fixed_finger();
        let may = |finger: &Finger| fixed.is_none_or(|fixed| fixed == *finger);
        let mut losses = [Loss::default(); 5];
        if grip.held(step).next().is_some() {
            losses = Finger::ALL.map(|finger| self.loss(grip, step, finger));
        }
        let has_free = Finger::ALL.iter().any(|f| may(f) && losses[f.index()].keys == 0);
        for finger in Finger::ALL.into_iter().filter(may) {
            let loss = losses[finger.index()];
            if loss.is_tangle && has_free {
                continue;
            }
            let cost = self.taste(hand, grip, step, finger)
                + self.stumble(hand, grip, step, finger)
                + self.novelty(grip, step, finger);
            let handover = if has_free || loss.keys != 1 { None } else { self.handover(grip, step, finger) };
            let price = if handover.is_some() { HANDOVER_COST } else { loss.cost };
            offer(Ruling { hand, finger, handover }, cost + price);
        }
    }

    fn loss(&self, grip: &Grip, step: &Step, finger: Finger) -> Loss {
        let mut loss = Loss::default();
        for (hold, fit) in grip.clashes(self.reach, step, finger) {
            let is_tangle = matches!(fit, Fit::SameFinger | Fit::Crossed);
            let cut_s = hold.until_s - step.onset_s;
            loss.keys += 1;
            loss.is_tangle |= is_tangle;
            loss.cost += f32::from(is_tangle)
                + if hold.is_struck_with(step) {
                    // The arm can roll a chord that is too wide, if the fingers are in order.
                    let excess_mm = self.reach.excess_mm(hold.touch(), (finger, step.spot));
                    IMPOSSIBLE_COST * (1.0 + f32::from(is_tangle)) + 0.1 * excess_mm
                } else if cut_s < OVERLAP_S {
                    OVERLAP_COST
                } else if cut_s.is_finite() {
                    LET_GO_COST
                } else if grip.last.is_some_and(|last| last.onset_s - hold.onset_s <= CHORD_S)
                    && step.onset_s - hold.onset_s < YOUNG_S
                {
                    // Most likely legato, and about to rise anyway.
                    YOUNG_COST
                } else {
                    OLD_COST
                };
        }
        loss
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
            let points = rules::pair_points(self.reach, last.touch(), (finger, step.spot), false);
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
        // With the next note unheard, an outer finger on a single note leaves no room beyond it.
        let is_blind =
            !self.sight.is_whole() && !case.followed && grip.last.is_none_or(|last| !last.is_struck_with(step));
        self.alone[finger.index()]
            + context
            + f32::from(is_blind && matches!(finger, Finger::Thumb | Finger::Little)) * OUTER_COST
    }

    /// The cost of getting there from the hand's last note, if that is awkward at this speed.
    fn stumble(&self, hand: Hand, grip: &Grip, step: &Step, finger: Finger) -> f32 {
        let Some(last) = grip.last else { return 0.0 };
        let gap_s = step.onset_s - last.onset_s;
        if gap_s <= CHORD_S {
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
            + match self.reach.fit(last.touch(), touch) {
                _ if !is_melody => 0.0,
                fit if last.spot == step.spot => f32::from(fit == Fit::SameFinger && gap_s < REPEAT_S) * REPEAT_COST,
                Fit::SameFinger | Fit::Shared if gap_s < HOP_S => STUMBLE_COST,
                // A run that has used up the little finger can only go on with the thumb.
                Fit::Crossed if finger == Finger::Thumb || last.finger == Finger::Thumb => SLIP_COST,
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

    /// The cost of breaking a habit that the network only leans to: a trill keeps its two fingers,
    /// and a bare octave is the thumb's and the little finger's.
    fn novelty(&self, grip: &Grip, step: &Step, finger: Finger) -> f32 {
        let Some(last) = grip.last else { return 0.0 };
        if last.is_struck_with(step) {
            let is_octave = grip.last_alone && !self.case.accompanied && step.spot.pitch() - last.spot.pitch() == 12;
            return f32::from(is_octave && finger != Finger::Little) * OCTAVE_COST;
        }
        match grip.earlier {
            [Some((before, spot)), third] if spot == step.spot && spot != last.spot && before != finger => {
                let is_quick_step =
                    step.onset_s - last.onset_s < REPEAT_S && (spot.pitch() - last.spot.pitch()).abs() <= 2;
                let is_trill =
                    third.is_some_and(|(_, spot)| spot == last.spot) || (is_quick_step && !self.sight.is_whole());
                rules::memory(step.onset_s - last.onset_s)
                    * if is_trill {
                        TRILL_COST
                    } else if self.sight.is_whole() {
                        0.0
                    } else {
                        RETURN_COST
                    }
            }
            _ => 0.0,
        }
    }
}

/// What a hand gives up to use one finger.
#[derive(Clone, Copy, Default)]
struct Loss {
    keys: u8,
    cost: f32,
    /// Whether the finger is busy, or on the wrong side of a busy one. Never while one is free.
    is_tangle: bool,
}
