//! What two keys, and the step from one to the next, ask of a hand of some size.

use super::terms::{Charge, Term, fade};
use crate::fingering::strike::{Glissando, QUICK_REPEAT_S, Strike};
use crate::piano::{Finger, Fit, Reach, Spot, size};

/// A finger and the key that it is on.
pub type Touch = (Finger, Spot);

const SEMITONE_MM: f32 = size::OCTAVE_MM / 12.0;
/// The least and the greatest relaxed distance in semitones, by the inner finger and the outer. They are those of
/// Parncutt and others (1997).
const RELAXED: [[[f32; 2]; 5]; 4] = [
    [[0.0; 2], [1.0, 5.0], [3.0, 7.0], [5.0, 9.0], [7.0, 10.0]],
    [[0.0; 2], [0.0; 2], [1.0, 2.0], [3.0, 4.0], [5.0, 6.0]],
    [[0.0; 2], [0.0; 2], [0.0; 2], [1.0, 2.0], [3.0, 4.0]],
    [[0.0; 2], [0.0; 2], [0.0; 2], [0.0; 2], [1.0, 2.0]],
];
/// Where each finger lies without effort, outward from the middle of the hand.
const HOMES_MM: [[f32; 2]; 5] = [[-102.0, -40.0], [-38.0, -20.0], [-6.0, 6.0], [18.0, 32.0], [42.0, 66.0]];
/// What a hand of no size at all would add to a stretch.
const SMALL_HAND_WEIGHT: f32 = 12.0;
/// A leap is charged only for its length up to this mean speed.
const EASY_LEAP_MM_S: f32 = 1500.0;
/// How slow two fingers are in an ornament, by the inner one. 3-4 is slower than 2-3, and 4-5 far slower.
const SLOWNESS: [f32; 5] = [0.0, 0.0, 0.25, 4.0, 0.0];

/// How much smaller than an adult's a hand is, from 0 to 1. The networks have learnt from adults, and so already avoid
/// what is wide for them.
fn smallness(reach: Reach) -> f32 {
    (1.0 - reach.scale()).max(0.0)
}

/// Charges `weight` times the stretch or the cramp of two different fingers that are not crossed.
#[inline]
pub fn spread(reach: Reach, a: Touch, b: Touch, weight: f32, charge: &mut impl Charge) {
    let (inner, outer) = if a.0 < b.0 { (a, b) } else { (b, a) };
    let [least, greatest] = RELAXED[inner.0.index()][outer.0.index()];
    let distance_mm = outer.1.x_mm() - inner.1.x_mm();
    let relaxed_mm = greatest * SEMITONE_MM * reach.scale();
    if distance_mm > relaxed_mm {
        let share = (distance_mm - relaxed_mm) / (reach.range_mm(inner.0, outer.0).1 - relaxed_mm);
        // The thumb and the little finger have no wider pair to turn to.
        let is_widest_pair = inner.0 == Finger::Thumb && outer.0 == Finger::Little;
        let amount = (share.powi(5) + SMALL_HAND_WEIGHT * smallness(reach) * share * share).min(1.0);
        charge(Term::Stretch, weight * amount * if is_widest_pair { 0.2 } else { 1.0 });
    } else {
        charge(Term::Cramp, weight * (least - 1.0 - distance_mm / SEMITONE_MM).max(0.0));
    }
}

/// Where the middle of a hand may be, from its inmost place to its outmost. The hand stays anywhere within
/// it until a key calls for more.
#[derive(Clone, Copy, Debug)]
pub struct Position([f32; 2]);

impl Position {
    pub const ANYWHERE: Self = Self([f32::NEG_INFINITY, f32::INFINITY]);

    /// The places from which all `touches` are reached with the least effort.
    pub fn of(touches: impl Iterator<Item = Touch>) -> Self {
        let of_touch = |(finger, spot): Touch| Self([1, 0].map(|end| spot.x_mm() - HOMES_MM[finger.index()][end]));
        let Self([inmost, outmost]) = touches.map(of_touch).fold(Self::ANYWHERE, Self::overlap);
        Self([inmost.min(outmost), inmost.max(outmost)])
    }

    /// It is inside out if the two do not meet.
    fn overlap(self, other: Self) -> Self {
        Self([self.0[0].max(other.0[0]), self.0[1].min(other.0[1])])
    }

    /// How far the little finger would hang over the keyboard's end, in white keys.
    pub fn overhang(self, end: Spot) -> f32 {
        ((self.0[0] + HOMES_MM[4][0] - end.x_mm()) / size::WHITE_PITCH_MM).max(0.0)
    }

    /// Charges the move to `next` over a `step`, and returns where the hand may then be.
    #[inline]
    pub fn move_to(self, next: Self, step: &Step, charge: &mut impl Charge) -> Self {
        let both = self.overlap(next);
        let distance_mm = both.0[0] - both.0[1];
        if distance_mm <= 0.0 {
            return both;
        }
        let keys = distance_mm / size::WHITE_PITCH_MM;
        let haste = (distance_mm * step.per_s / EASY_LEAP_MM_S - 1.0).max(0.0);
        charge(Term::Move, step.lingering * (keys.min(1.0) + 0.15 * keys.min(8.0)) + 8.0 * haste);
        next
    }
}

/// The way from one key of a hand to its next, whichever fingers play them.
#[derive(Clone, Copy, Default)]
pub struct Step {
    /// How firmly the two must be joined. It is 1 in legato and at speed, and more where a score asks for it.
    joined: f32,
    /// How much the first finger still matters, from 1 down to 0 after a long rest.
    pub lingering: f32,
    /// One over the time between them.
    per_s: f32,
    /// Whether it is too quick for one finger to strike a key twice, from 0 to 1.
    pub quickness: f32,
    is_ornament: bool,
    is_slide: bool,
}

impl Step {
    /// `has_given` says whether either has a given finger.
    pub fn between(last: &Strike, note: &Strike, has_given: bool) -> Self {
        let is_slide = note.glissando == Some(Glissando::Continues { from: last.id });
        if is_slide || last.is_struck_with(note) {
            return Self { lingering: 1.0, is_slide, ..Self::default() };
        }
        let gap_s = note.onset_s - last.onset_s;
        let rest_s = note.onset_s - last.offset_s;
        let is_written_legato = rest_s < 0.075 && (last.is_slurred || note.continues_ornament);
        // Pianists are freer in a slow line, and the networks know where. They do not know what a given finger asks for.
        let strictness = if has_given { 1.0 } else { 0.2 + 0.8 * fade(gap_s, 0.65, 1.2) };
        let legato = strictness * (0.25 * fade(rest_s, 0.1, 0.4) + 0.75 * fade(rest_s, 0.05, 0.11));
        Self {
            joined: if is_written_legato { 1.5 } else { legato.max(fade(gap_s, 0.16, 0.3)) },
            lingering: 0.7 * fade(gap_s, 0.6, 1.5) + 0.3 * fade(rest_s, 0.5, 3.0),
            per_s: (1.0 / gap_s) as f32,
            quickness: fade(gap_s, 0.16, QUICK_REPEAT_S),
            is_ornament: is_written_legato && note.continues_ornament,
            is_slide,
        }
    }

    /// Charges what it takes to play the single note `to` after the single note `from`.
    #[inline]
    pub fn charge(&self, reach: Reach, from: Touch, to: Touch, charge: &mut impl Charge) {
        /// Keys within this distance are neighbours. Between others, the hand may jump.
        const NEAR_MM: f32 = 62.0;
        /// After a leap of this length inward, past the middle of the body, the thumb points away from the keys.
        const CROSSING_LEAP_MM: f32 = 260.0;
        const CROSSING_KEY_MM: f32 = -110.0;
        if self.is_slide {
            return charge(Term::Break, 4.0 * f32::from(from.0 != to.0));
        }
        if from == to {
            return charge(Term::Awkward, 3.0 * self.quickness);
        } else if from.1 == to.1 {
            // Fingers that share a repeated key run towards the thumb, and start again from a strong one.
            charge(Term::Awkward, 2.0 * self.quickness * f32::from(to.0 == Finger::Little));
            return spread(reach, from, to, self.lingering, charge);
        }
        let (inner, outer) = if from.0 < to.0 { (from, to) } else { (to, from) };
        let outward_mm = to.1.x_mm() - from.1.x_mm();
        let crosses_over = outward_mm < -CROSSING_LEAP_MM && to.1.x_mm() < CROSSING_KEY_MM;
        charge(Term::Awkward, 1.5 * f32::from(crosses_over && to.0 == Finger::Thumb));
        match reach.fit(from, to) {
            Fit::Easy => {
                spread(reach, from, to, self.joined.max(0.5 * self.lingering), charge);
                charge(Term::Awkward, f32::from(self.is_ornament) * SLOWNESS[inner.0.index()]);
            }
            Fit::Passing => {
                let depth = outward_mm.abs() / reach.range_mm(outer.0, inner.0).1;
                let is_uphill = inner.1.is_black() && !outer.1.is_black();
                charge(Term::Pass, self.lingering * (0.5 + depth * depth));
                charge(Term::Awkward, self.lingering * 0.6 * f32::from(is_uphill));
                charge(Term::Break, f32::from(self.is_ornament) * self.joined);
            }
            Fit::TooWide if inner.1 > outer.1 => {
                charge(Term::Pass, 2.0 * self.lingering);
                charge(Term::Break, smallness(reach) * self.joined);
            }
            Fit::TooWide => {
                let could_join = outward_mm.abs() <= reach.widest_mm();
                charge(Term::Stretch, self.joined.max(0.5 * self.lingering) * if could_join { 1.1 } else { 0.2 });
                charge(Term::Break, f32::from(could_join) * (self.joined - 1.0).max(0.0));
            }
            fit => {
                let slips_off = from.0 == to.0 && from.1.is_black() && (to.1.pitch() - from.1.pitch()).abs() == 1;
                let is_hop_at_speed = fit != Fit::Crossed && self.per_s > 6.0;
                let share = match outward_mm.abs() {
                    _ if is_hop_at_speed => 1.3,
                    _ if slips_off => 0.6,
                    // Only the thumb can begin again beyond the little finger.
                    ..NEAR_MM if fit == Fit::Crossed && inner.0 != Finger::Thumb => 5.0,
                    ..NEAR_MM if fit == Fit::Crossed && inner.1.is_black() => 1.3,
                    ..NEAR_MM => 1.0,
                    _ => 0.3,
                };
                charge(Term::Break, share * self.joined);
            }
        }
    }
}

/// For each note of a line and each finger, how much harder the best way on from it is than from the best finger.
/// A broken legato at the next note is 1. The networks learn to foresee this, and so keep fingers in hand.
pub fn regrets(reach: Reach, line: &[Strike]) -> Vec<[f32; 5]> {
    /// The weight of what lies one note further on.
    const DISCOUNT: f32 = 0.85;
    let mut regrets = vec![[0.0; 5]; line.len()];
    let is_single = |index: usize| {
        line[index.saturating_sub(1)..].iter().take(3).filter(|other| other.same_chord(&line[index])).count() == 1
    };
    for index in (1..line.len()).rev().filter(|&index| is_single(index - 1) && is_single(index)) {
        let (last, note) = (&line[index - 1], &line[index]);
        let step = Step::between(last, note, false);
        let cost = |from: Finger, to: Finger| {
            let mut cost = DISCOUNT * regrets[index][to.index()];
            step.charge(reach, (from, last.spot), (to, note.spot), &mut |term, amount| match term {
                Term::Break => cost += amount,
                Term::Stretch => cost += 0.7 * amount,
                Term::Pass => cost += 0.15 * amount,
                Term::Cramp => cost += 0.05 * amount,
                _ => {}
            });
            cost
        };
        let best = Finger::ALL.map(|from| Finger::ALL.map(|to| cost(from, to)).into_iter().fold(f32::MAX, f32::min));
        regrets[index - 1] = best.map(|cost| cost - best.into_iter().fold(f32::MAX, f32::min));
    }
    regrets
}
