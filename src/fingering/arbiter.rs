//! The last word on hand and finger: a beam search for the best-liked choices that can be played.
//!
//! Costs are in nats. The networks' opinions cost a few; letting a key go costs about as much as
//! a surprising finger; and what a hand cannot do costs so much that it is chosen only when the
//! music leaves nothing else, as in a forearm cluster.

use super::fingers::chain::{self, Pairs};
use super::grip::{Grip, HANDOVER_S, Hold};
use super::strike::{Sight, Step, Strike};
use super::{hands, rules, tune};
use crate::piano::{CHORD_S, Finger, Fit, Hand, PerHand, Reach, Spot};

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
const LEAP_MM_S: f32 = 1500.0;
const HASTE_COST_PER_MM_S: f32 = 0.003;

/// A note, and what the networks think of it.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub strike: Strike,
    pub hand: hands::Opinion,
    /// For that hand: the probability of each finger of the note `after` with each of this one.
    pub pairs: Pairs,
    pub after: Option<usize>,
    /// Whether a later note of that hand is struck together with this one.
    pub accompanied: bool,
    /// Whether that hand's next note has been heard.
    pub followed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ruling {
    pub hand: Hand,
    pub finger: Finger,
    /// A silent change, from one finger to another, that comes first.
    pub handover: Option<(Finger, Finger)>,
}

#[derive(Clone, Copy)]
struct Reading {
    grips: PerHand<Grip>,
    signatures: PerHand<u64>,
    cost: f32,
    node: usize,
}

struct Offer {
    cost: f32,
    reading: usize,
    ruling: Ruling,
}

/// A ruling on each case, in order, starting from `grips`.
pub fn decide(reach: Reach, grips: &PerHand<Grip>, cases: &[Case], sight: Sight) -> Vec<Ruling> {
    let mut trail: Vec<(usize, Ruling)> = Vec::new();
    let mut beam = vec![Reading { grips: *grips, signatures: PerHand::default(), cost: 0.0, node: 0 }];
    let (mut next, mut offers) = (Vec::<Reading>::new(), Vec::new());
    let (width, spread) = (tune!("BEAM", 10.0) as usize, tune!("SPREAD", 9.0));
    for case in cases {
        let hearing = Hearing::new(reach, case, sight);
        let liked = case.hand.hand;
        let switch_cost = tune!("SWITCH", 2.0) + tune!("SWITCHW", 1.0) * case.hand.margin.max(0.0);
        let mut least = f32::INFINITY;
        for (hand, toll) in [(liked, 0.0), (liked.other(), switch_cost)] {
            for (index, reading) in beam.iter().enumerate() {
                if reading.cost + toll < least + spread {
                    hearing.options(hand, &reading.grips[hand], |ruling, cost| {
                        let cost = reading.cost + toll + cost;
                        least = least.min(cost);
                        if cost < least + spread {
                            offers.push(Offer { cost, reading: index, ruling });
                        }
                    });
                }
            }
        }
        offers.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        for offer in offers.drain(..).take_while(|offer| offer.cost < least + spread) {
            let (mut reading, hand) = (beam[offer.reading], offer.ruling.hand);
            let grip = &mut reading.grips[hand];
            if let Some((from, to)) = offer.ruling.handover {
                grip.hand_over(from, to);
            }
            grip.strike(reach, &case.strike.step(hand), offer.ruling.finger, |_, _| ());
            reading.signatures[hand] = grip.signature(case.strike.chord_s);
            if !next.iter().any(|kept| kept.signatures == reading.signatures) {
                trail.push((reading.node, offer.ruling));
                next.push(Reading { cost: offer.cost - least, node: trail.len() - 1, ..reading });
                if next.len() == width {
                    break;
                }
            }
        }
        std::mem::swap(&mut beam, &mut next);
        next.clear();
    }
    retrace(&trail, beam[0].node, cases.len())
}

/// The last `count` values on the way to `node`, in a trail where each names the node before it.
pub fn retrace<T: Copy>(trail: &[(usize, T)], mut node: usize, count: usize) -> Vec<T> {
    let step_back = |_| {
        let (before, value) = trail[node];
        node = before;
        value
    };
    let mut path: Vec<T> = (0..count).map(step_back).collect();
    path.reverse();
    path
}

/// One case, with the costs that all readings share worked out.
struct Hearing<'a> {
    reach: Reach,
    case: &'a Case,
    sight: Sight,
    /// By finger, for the liked hand.
    alone: [f32; 5],
    /// By the finger before and this one, for the liked hand.
    after: Pairs,
}

impl<'a> Hearing<'a> {
    fn new(reach: Reach, case: &'a Case, sight: Sight) -> Self {
        let marginal = chain::marginal(&case.pairs);
        let best = marginal.into_iter().fold(0.0, f32::max);
        let (w, coherence) = if sight.is_whole() { (tune!("MW", 4.0), tune!("COH", 0.5)) } else { (tune!("LMW", 4.0), tune!("LCOH", 0.5)) };
        let totals = case.pairs.map(|row| row.iter().sum::<f32>());
        let after = chain::pairs(|b, c| -coherence * (case.pairs[b][c] / totals[b] + 1e-3).ln().min(0.0));
        Self { reach, case, sight, alone: marginal.map(|p| w * (best - p)), after }
    }

    /// Offers each finger of `hand` that may take the note, with its cost.
    fn options(&self, hand: Hand, grip: &Grip, mut offer: impl FnMut(Ruling, f32)) {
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
            let cost = self.taste(hand, grip, step, finger) + self.stumble(hand, grip, step, finger) + self.novelty(grip, step, finger);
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
                    tune!("OVERLAP", 0.7)
                } else if cut_s.is_finite() {
                    tune!("LETGO", 4.0)
                } else {
                    tune!("LETGOU", 2.5)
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
        self.alone[finger.index()] + context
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
        let haste = tune!("HASTE", HASTE_COST_PER_MM_S) * (speed_mm_s - tune!("LEAP", LEAP_MM_S)).max(0.0);
        let is_melody = grip.last_alone && !(hand == self.case.hand.hand && self.case.accompanied);
        let is_near = (step.spot.x_mm() - last.spot.x_mm()).abs() < CROSSING_MM;
        let is_legato = step.onset_s - last.until_s < OVERLAP_S;
        let slow_slip = gap_s < CROSSING_S && is_near && is_legato;
        let is_step = |from: Spot, to: Spot| (1..=2).contains(&((to.pitch() - from.pitch()) * (step.spot.pitch() - last.spot.pitch()).signum()));
        let runs_on = is_step(last.spot, step.spot) && grip.earlier[0].is_some_and(|(_, spot)| is_step(spot, last.spot));
        haste + match self.reach.fit(last.touch(), touch) {
            _ if !is_melody => 0.0,
            fit if last.spot == step.spot => f32::from(fit == Fit::SameFinger && gap_s < REPEAT_S) * REPEAT_COST,
            Fit::SameFinger | Fit::Shared if gap_s < HOP_S => STUMBLE_COST,
            Fit::Crossed if gap_s < HOP_S && is_near => STUMBLE_COST,
            Fit::SameFinger | Fit::Shared | Fit::Crossed if slow_slip && runs_on => STUMBLE_COST,
            Fit::SameFinger | Fit::Shared | Fit::Crossed if slow_slip => tune!("SLIP", 2.0),
            _ => 0.0,
        }
    }

    /// The cost of breaking a habit that the network only leans to: a trill keeps its two fingers,
    /// and a bare octave is the thumb's and the little finger's.
    fn novelty(&self, grip: &Grip, step: &Step, finger: Finger) -> f32 {
        let Some(last) = grip.last else { return 0.0 };
        if last.is_struck_with(step) {
            let is_octave = grip.last_alone && !self.case.accompanied && step.spot.pitch() - last.spot.pitch() == 12;
            return f32::from(is_octave && finger != Finger::Little) * tune!("OCTAVE", 5.0);
        }
        match grip.earlier {
            [Some((before, spot)), third] if spot == step.spot && spot != last.spot && before != finger => {
                let is_trill = third.is_some_and(|(_, spot)| spot == last.spot);
                rules::memory(step.onset_s - last.onset_s) * if is_trill { tune!("TRILL", 3.0) } else if self.sight.is_whole() { 0.0 } else { tune!("RETURN", 1.5) }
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
