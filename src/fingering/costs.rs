//! What each hand and finger costs the arbiter, for one note.
//!
//! Costs are in nats. Going against the networks costs a few, and so does letting a held key go. An
//! awkward move at speed costs ten or more. What a hand cannot do costs [`IMPOSSIBLE_COST`] or more,
//! and is chosen only when the music leaves nothing else.

use super::grip::{Grip, HANDOVER_S, Hold, MAX_OVERLAP_S};
use super::letting_go::{self, IMPOSSIBLE_COST, LEGATO_OVERLAP_S};
use super::look_ahead::LookAheadWindow;
use super::memory::Recalled;
use super::scorer::NoteScores;
use super::strike::{Assignment, Glissando, REST_S, Strike, Substitution};
use super::written::{BROKEN_ORNAMENT_COST, Connection};
use super::{glissando, rules};
use crate::piano::{Finger, Fit, Hand, HandSpan, Reach, Spot};

// Awkward moves in a melody. In a hop, one finger plays two different keys in a row. In a crossing,
// two fingers are out of order in a way that is no pass of the thumb.

/// The cost of a hop or a crossing that is faster than [`FAST_MOVE_S`], or that breaks a legato scale.
const STUMBLE_COST: f32 = 14.0;
const FAST_MOVE_S: f64 = 0.16;
/// The cost of a slower hop or crossing between near keys in legato, up to [`SLOW_MOVE_S`].
const SLOW_MOVE_COST: f32 = 4.0;
const SLOW_MOVE_S: f64 = 0.85;
/// Keys that are further apart than this are reached by a leap, in which any finger may follow any.
const NEAR_KEY_MM: f32 = 55.0;
/// The cost of a crossing in which one finger is the thumb. It is low because a run that has used up
/// the little finger can go on in no other way.
const THUMB_CROSSING_COST: f32 = 2.0;
/// The same two costs near a given finger, at any speed.
const GIVEN_STUMBLE_COST: f32 = 22.0;
const GIVEN_THUMB_CROSSING_COST: f32 = 7.0;
/// The cost of the little finger next to the thumb or the index, in a legato scale.
const CRAMP_COST: f32 = 4.0;
/// The cost of keeping the finger on a key that is repeated faster than [`FAST_REPEAT_S`].
const FAST_REPEAT_COST: f32 = 8.0;
const FAST_REPEAT_S: f64 = 0.14;
/// A leap is free up to this mean speed, and above it costs in proportion to the excess.
const MAX_FREE_LEAP_MM_S: f32 = 2000.0;
const LEAP_COST_PER_MM_S: f32 = 0.003;

// Conventions that the networks follow only loosely.

/// A key that is repeated more slowly than this keeps its finger.
const SLOW_REPEAT_S: f64 = 0.3;
/// The cost of a bare octave without the little finger.
const OCTAVE_COST: f32 = 2.5;
/// The cost of the thumb on a single note for which the hand leaps over to the other's side. Its arm then lies across
/// the keys, and the thumb points away from them. The leap and the key are at least this far inward.
const CROSSING_THUMB_COST: f32 = 6.0;
const CROSSING_LEAP_MM: f32 = 260.0;
const CROSSING_KEY_MM: f32 = 110.0;
/// The cost of a change of finger in a trill.
const TRILL_COST: f32 = 3.0;
/// The cost of the thumb on two keys, which editions write so seldom that the networks hardly know it.
const THUMB_ON_TWO_KEYS_COST: f32 = 4.5;
/// The cost of a glissando that changes finger, or begins with an unusual one.
const GLISSANDO_COST: f32 = 20.0;
/// Live, the cost of the little finger in an outward run of [`LONG_RUN_NOTES`] or more.
const DEAD_END_COST: f32 = 8.0;
const LONG_RUN_NOTES: u8 = 6;

// A note that is taken from the predicted hand.

/// The cost of reaching past a key that the predicted hand holds.
const CROSSED_HANDS_COST: f32 = 8.0;
/// The cost of reaching more than [`CROSSED_ARMS_MM`] past a key that it strikes at the same time.
const CROSSED_ARMS_COST: f32 = 80.0;
const CROSSED_ARMS_MM: f32 = 80.0;
/// The cost of taking a single note from a hand that holds no key.
const NEEDLESS_HELP_COST: f32 = 12.0;

// The rest.

const SUBSTITUTION_COST: f32 = 3.0;
/// A note that comes after this much silence in its hand is fingered like the first of a piece.
const OPENING_S: f64 = 3.0;
/// The weight of how well a finger follows the one before. Without it, each note would take its own
/// likeliest finger, and neighbours would fit each other less well.
const TRANSITION_WEIGHT: f32 = 0.5;
/// This is added to the probability of each finger after another, so that none is ruled out.
const MIN_TRANSITION: f32 = 1e-3;
/// The cost of another finger than the note had before, in a passage that is surely the same.
const RECALL_COST: f32 = 6.0;

/// The weights that differ between live and whole-piece fingering. Live, the networks are less sure, so
/// the same difference in probability says more, and nothing ahead is known that could call for a
/// change of finger.
struct CostWeights {
    /// The cost of a finger whose probability is 1 below that of the likeliest.
    unlikely_finger: f32,
    /// A factor on the costs of hops, crossings, cramps and fast repeats.
    awkward_move: f32,
    /// The cost of another finger on a key that is repeated slowly.
    slow_repeat: f32,
    /// The cost of another finger on a key that the hand returns to from its neighbour.
    returning: f32,
    /// The share by which the preferences for a finger are reduced in a passage that is surely a repeat.
    recall_discount: f32,
}

const WHOLE_PIECE: CostWeights =
    CostWeights { unlikely_finger: 4.0, awkward_move: 1.0, slow_repeat: 1.5, returning: 0.0, recall_discount: 0.7 };
const LIVE: CostWeights =
    CostWeights { unlikely_finger: 10.0, awkward_move: 1.5, slow_repeat: 4.0, returning: 3.0, recall_discount: 0.8 };

/// The costs of playing one note from any grip. What does not depend on the grip is computed once.
pub struct CostModel<'a> {
    reach: Reach,
    scores: &'a NoteScores,
    window: LookAheadWindow,
    weights: &'static CostWeights,
    /// The finger with which the predicted hand played this note in an earlier playing.
    recalled: Option<Recalled<Finger>>,
    /// The networks' cost of each finger of the predicted hand.
    finger_costs: [f32; 5],
    /// The networks' cost of each finger of the predicted hand, by the finger before it.
    transition_costs: [[f32; 5]; 5],
}

impl<'a> CostModel<'a> {
    pub fn new(
        reach: Reach,
        scores: &'a NoteScores,
        recalled: Option<Recalled<Finger>>,
        window: LookAheadWindow,
    ) -> Self {
        let weights = if window.is_whole_piece() { &WHOLE_PIECE } else { &LIVE };
        let best = scores.probabilities.into_iter().fold(0.0, f32::max);
        let finger_costs = scores.probabilities.map(|probability| weights.unlikely_finger * (best - probability));
        let transition_cost = |probability: f32| -TRANSITION_WEIGHT * (probability + MIN_TRANSITION).ln().min(0.0);
        let transition_costs = scores.after_finger.map(|row| row.map(transition_cost));
        Self { reach, scores, window, weights, recalled, finger_costs, transition_costs }
    }

    /// Calls `offer` with each way in which `hand` may play the note from `grip`, and with its cost.
    /// The cost is [`IMPOSSIBLE_COST`] or more exactly if no hand could do it.
    pub fn candidates(&self, hand: Hand, grip: &Grip, mut offer: impl FnMut(Assignment, f32)) {
        let note = &self.scores.strike.for_hand(hand);
        let fixed = self.scores.strike.fixed_finger();
        let is_allowed = |finger: &Finger| fixed.map_or(self.reach.has(*finger), |fixed| fixed == *finger);
        let glissando_costs = match self.scores.strike.glissando {
            Some(Glissando::Continues { from }) => match grip.finger_of(from).filter(is_allowed) {
                Some(finger) => return offer(Assignment { hand, finger, substitution: None }, 0.0),
                None => [GLISSANDO_COST; 5],
            },
            Some(Glissando::Begins { rises }) => {
                // A glissando is played on the nail: the middle finger's outward, and the thumb's inward.
                let usual = if rises == (hand == Hand::Right) { Finger::Middle } else { Finger::Thumb };
                Finger::ALL.map(|finger| f32::from(finger != usual) * GLISSANDO_COST)
            }
            None => [0.0; 5],
        };
        let is_in_chord = self.scores.chord_continues || grip.last.is_some_and(|last| last.is_struck_with(note));
        let let_go_costs = letting_go::costs(self.reach, grip, note, is_in_chord);
        let has_free_finger = Finger::ALL.iter().any(|f| is_allowed(f) && let_go_costs[f.index()].keys == 0);
        for finger in Finger::ALL.into_iter().filter(is_allowed) {
            let let_go = let_go_costs[finger.index()];
            // A chord is exempt, because its free finger may be one that leaves none for the other notes.
            if let_go.is_blocked && has_free_finger && !is_in_chord {
                continue;
            }
            let preference = self.prediction_cost(hand, grip, note, finger)
                + self.convention_cost(grip, note, finger)
                + self.hand_size_cost(grip, note, finger);
            let finger_cost = self.blend_with_recall(hand, finger, preference)
                + self.movement_cost(hand, grip, note, finger)
                + glissando_costs[finger.index()];
            let substitution =
                if has_free_finger || let_go.keys != 1 { None } else { self.substitution(grip, note, finger) };
            let clearing_cost = if substitution.is_some() { SUBSTITUTION_COST } else { let_go.cost };
            // The arbiter recognises the impossible by its cost, so no sum may cross that threshold.
            let total = if clearing_cost < IMPOSSIBLE_COST {
                (finger_cost + clearing_cost).min(IMPOSSIBLE_COST - 1.0)
            } else {
                finger_cost.max(0.0) + clearing_cost
            };
            offer(Assignment { hand, finger, substitution }, total);
        }
    }

    /// The cost of `hand` taking a note that was predicted for the other hand, whose grip is `other`.
    /// The arbiter adds the cost of overruling the hand network.
    pub fn helping_cost(&self, hand: Hand, other: &Grip) -> f32 {
        if hand == self.scores.predicted.hand {
            return 0.0;
        }
        let note = self.scores.strike.for_hand(hand.other());
        let is_small_hand = self.reach.widest_mm() < Reach::new(HandSpan::DEFAULT).widest_mm();
        // A small hand would rather roll a chord that is too wide for it than cross the arms to strike it.
        let crossed_arms_cost = if is_small_hand { 4.0 * IMPOSSIBLE_COST } else { CROSSED_ARMS_COST };
        let crossing_cost = |hold: &Hold| match note.spot.x_mm() - hold.spot.x_mm() {
            past_mm if past_mm > CROSSED_ARMS_MM && hold.is_struck_with(&note) => crossed_arms_cost,
            past_mm => f32::from(past_mm > 0.0) * CROSSED_HANDS_COST,
        };
        let needless_cost = f32::from(!self.scores.chord_continues) * NEEDLESS_HELP_COST;
        other.held(&note).map(crossing_cost).reduce(f32::max).unwrap_or(needless_cost)
    }

    /// The surer it is that the passage is a repeat, the more its earlier finger counts, and the less `cost`.
    fn blend_with_recall(&self, hand: Hand, finger: Finger, cost: f32) -> f32 {
        match self.recalled.filter(|_| hand == self.scores.predicted.hand) {
            Some(Recalled { choice, weight }) => {
                (1.0 - self.weights.recall_discount * weight) * cost
                    + weight * RECALL_COST * f32::from(finger != choice)
            }
            None => cost,
        }
    }

    /// How much more `finger` stretches this hand than it would the default hand. It is negative for a
    /// larger hand.
    fn hand_size_cost(&self, grip: &Grip, note: &Strike, finger: Finger) -> f32 {
        let Some(last) = grip.last else { return 0.0 };
        let points = |touch| rules::size_points(self.reach, touch, (finger, note.spot));
        let weight = rules::recency_weight(note.onset_s - last.until_s.min(last.onset_s + SLOW_REPEAT_S));
        weight * (points(last.touch()) + 0.5 * grip.earlier[0].map_or(0.0, points))
    }

    /// A substitution that keeps the one key in the way of `finger` down. There is none unless the key
    /// stays down long enough to be missed, and the look-ahead shows the need in time.
    fn substitution(&self, grip: &Grip, note: &Strike, finger: Finger) -> Option<Substitution> {
        let hold = grip.first_clashing(self.reach, note, finger)?;
        let is_known_in_time = self.window.look_ahead_s >= 2.0 * HANDOVER_S;
        let is_on_two_keys = grip.held(note).filter(|other| other.finger == hold.finger).count() > 1;
        let is_worth_keeping = hold.until_s - note.onset_s > 2.0 * LEGATO_OVERLAP_S;
        let to = grip.find_substitute(self.reach, hold, note, finger)?;
        (is_known_in_time && is_worth_keeping && !is_on_two_keys).then_some(Substitution { from: hold.finger, to })
    }

    /// How unlikely the networks find this finger. The ergonomic rules stand in for them where they
    /// have not seen the note in this hand, or after this hand's last note.
    fn prediction_cost(&self, hand: Hand, grip: &Grip, note: &Strike, finger: Finger) -> f32 {
        let scores = self.scores;
        let rule_cost = |last: Hold| {
            let points = rules::pair_points(self.reach, last.touch(), (finger, note.spot));
            rules::NATS_PER_POINT * 0.5 * points.min(10.0) * rules::recency_weight(note.onset_s - last.until_s)
        };
        if hand != scores.predicted.hand {
            return rules::single_points(finger, note.spot) + grip.last.map_or(0.0, rule_cost);
        }
        let is_opening = grip.last.is_none_or(|last| note.onset_s - last.until_s > OPENING_S);
        let transition_cost = match grip.last {
            _ if is_opening && !scores.has_next => rules::opening_points(finger, scores.strike.key, note.spot),
            Some(last) if last.finger == finger && last.is_struck_with(note) => THUMB_ON_TWO_KEYS_COST,
            Some(last) if Some(last.id) == scores.previous => {
                self.transition_costs[last.finger.index()][finger.index()]
            }
            last => last.map_or(0.0, rule_cost),
        };
        // A run cannot go on from the little finger, and live it is not known whether this note ends it.
        let may_run_on = !self.window.is_whole_piece() && !scores.has_next && grip.outward_run(note) >= LONG_RUN_NOTES;
        let dead_end_cost = f32::from(may_run_on && finger == Finger::Little) * DEAD_END_COST;
        self.finger_costs[finger.index()] + transition_cost + dead_end_cost
    }

    /// The cost of getting from the hand's last note to this one in the time between them.
    fn movement_cost(&self, hand: Hand, grip: &Grip, note: &Strike, finger: Finger) -> f32 {
        let Some(last) = &grip.last else { return 0.0 };
        if last.is_struck_with(note) || glissando::is_recalled_slide(self.recalled, last, note, finger) {
            return 0.0;
        }
        let gap_s = note.onset_s - last.onset_s;
        let speed_mm_s = self.reach.excess_mm(last.touch(), (finger, note.spot)) / gap_s as f32;
        let leap_cost = LEAP_COST_PER_MM_S * (speed_mm_s - MAX_FREE_LEAP_MM_S).max(0.0);
        let is_melody = grip.last_begins_chord && !(hand == self.scores.predicted.hand && self.scores.chord_continues);
        let awkward_cost = if is_melody { self.awkward_move_cost(grip, last, note, finger) } else { 0.0 };
        let written_cost = if is_melody { self.written_cost(grip, last, note, finger) } else { 0.0 };
        leap_cost + self.weights.awkward_move * awkward_cost + written_cost
    }

    /// The cost of not playing what the score joins, from the single note `last` to `note`.
    fn written_cost(&self, grip: &Grip, last: &Hold, note: &Strike, finger: Finger) -> f32 {
        let connection = Connection::between(last.is_slurred, note.continues_ornament);
        let Some(connection) = connection.filter(|_| note.onset_s - last.until_s < LEGATO_OVERLAP_S) else {
            return 0.0;
        };
        let changes_finger = connection == Connection::Ornament
            && last.spot != note.spot
            && grip.earlier[0].is_some_and(|(earlier, spot)| spot == note.spot && earlier != finger);
        connection.cost(self.reach, last.touch(), (finger, note.spot))
            + f32::from(changes_finger) * BROKEN_ORNAMENT_COST
    }

    /// The cost of a hop, a crossing, a cramp or a fast repeat, from the single note `last` to `note`.
    fn awkward_move_cost(&self, grip: &Grip, last: &Hold, note: &Strike, finger: Finger) -> f32 {
        let gap_s = note.onset_s - last.onset_s;
        let is_near = (note.spot.x_mm() - last.spot.x_mm()).abs() < NEAR_KEY_MM;
        let is_legato = note.onset_s - last.until_s < LEGATO_OVERLAP_S;
        let is_connected = gap_s < SLOW_MOVE_S && is_near && is_legato;
        let direction = (note.spot.pitch() - last.spot.pitch()).signum();
        let is_scale_step = |from: Spot, to: Spot| (1..=2).contains(&((to.pitch() - from.pitch()) * direction));
        let is_scale = is_scale_step(last.spot, note.spot)
            && grip.earlier[0].is_some_and(|(_, spot)| is_scale_step(spot, last.spot));
        let skips_fingers = finger.max(last.finger) == Finger::Little && finger.min(last.finger) < Finger::Middle;
        let has_thumb = finger == Finger::Thumb || last.finger == Finger::Thumb;
        // The networks know only usual fingerings, and go back to those by a hop after an unusual finger.
        let is_next_in_line = (-MAX_OVERLAP_S..REST_S).contains(&(note.onset_s - last.until_s));
        let is_step_near_given = self.scores.strike.is_near_given && is_near && is_next_in_line;
        match self.reach.fit(last.touch(), (finger, note.spot)) {
            fit if last.spot == note.spot => {
                f32::from(fit == Fit::SameFinger && gap_s < FAST_REPEAT_S) * FAST_REPEAT_COST
            }
            Fit::SameFinger | Fit::Shared if gap_s < FAST_MOVE_S => STUMBLE_COST,
            Fit::Crossed if has_thumb && is_step_near_given => GIVEN_THUMB_CROSSING_COST,
            Fit::SameFinger | Fit::Shared | Fit::Crossed if is_step_near_given => GIVEN_STUMBLE_COST,
            Fit::Crossed if has_thumb => THUMB_CROSSING_COST,
            Fit::Crossed if gap_s < FAST_MOVE_S && is_near => STUMBLE_COST,
            Fit::SameFinger | Fit::Shared | Fit::Crossed if is_connected && is_scale => STUMBLE_COST,
            Fit::SameFinger | Fit::Shared | Fit::Crossed if is_connected => SLOW_MOVE_COST,
            Fit::Easy if is_scale && is_legato && skips_fingers => CRAMP_COST,
            _ => 0.0,
        }
    }

    /// The cost of breaking one of these conventions: a slowly repeated key keeps its finger, a bare
    /// octave ends on the little finger, a hand crosses over to a long finger, and a key that the hand returns to keeps its finger.
    fn convention_cost(&self, grip: &Grip, note: &Strike, finger: Finger) -> f32 {
        let Some(last) = grip.last else { return 0.0 };
        if let Some(hold) = grip.repeated(note).filter(|hold| note.onset_s - hold.onset_s > SLOW_REPEAT_S) {
            return f32::from(hold.finger != finger) * self.weights.slow_repeat;
        }
        if last.is_struck_with(note) {
            let is_two_keys = grip.last_begins_chord && !self.scores.chord_continues;
            let is_octave = is_two_keys && note.spot.pitch() - last.spot.pitch() == 12;
            return f32::from(is_octave && finger != Finger::Little) * OCTAVE_COST;
        }
        let crosses_over =
            last.spot.x_mm() - note.spot.x_mm() > CROSSING_LEAP_MM && -note.spot.x_mm() > CROSSING_KEY_MM;
        if crosses_over && !self.scores.chord_continues && finger == Finger::Thumb {
            return CROSSING_THUMB_COST;
        }
        let [Some((earlier_finger, earlier_spot)), third_last] = grip.earlier else { return 0.0 };
        let is_return = earlier_spot == note.spot && earlier_spot != last.spot;
        if !is_return || earlier_finger == finger {
            return 0.0;
        }
        let is_trill = third_last.is_some_and(|(_, spot)| spot == last.spot);
        let is_from_neighbour = (note.spot.pitch() - last.spot.pitch()).abs() <= 2;
        let cost = if is_trill {
            TRILL_COST
        } else if is_from_neighbour {
            self.weights.returning
        } else {
            0.0
        };
        cost * rules::recency_weight(note.onset_s - last.onset_s)
    }
}
