//! One hand strikes one chord: the grips that it can take, and what each asks of a hand that comes from some path.

use super::anatomy::{self, Position, Step, Touch};
use super::beam::{HandBeam, MAX_KEYS, MAX_NOTES, Path, Posture};
use super::figure::{Echo, Figure};
use super::holding::{self, Loss};
use super::terms::{Charge, Term};
use crate::fingering::glissando::MAX_GAP_S;
use crate::fingering::scorer::FingerScores;
use crate::fingering::strike::{Glissando, NoteId, Strike, Update};
use crate::piano::{Finger, Fit, Hand, Handover, Key, Reach};

/// A finger leaves its key this long before it, or the hand, is needed elsewhere.
const LEAVING_S: f64 = 0.02;
/// A finger substitution takes this long, and ends this long before the note that needs it.
pub const HANDOVER_S: f64 = 0.1;
/// What the networks are taken to say of a finger that they have not scored.
const UNSCORED_HABIT: f32 = 0.6;
const UNSCORED_SEQUENCE: f32 = 1.2;
/// A passage that is surely recalled takes this share from mere preferences.
const RECALL_SHARE: f32 = 0.9;
/// The sequence of the thumb on two keys, which editions write so seldom that the networks hardly know it.
const THUMB_ON_TWO_KEYS: f32 = 9.0;

/// What is known of one note of a stroke besides its key.
#[derive(Clone, Copy)]
pub struct Advice<'a> {
    /// Its place among the notes of the search.
    pub index: usize,
    /// It is `None` unless the hand has just the notes of this chord that were predicted for it.
    pub scores: Option<&'a FingerScores>,
    /// Its finger in an earlier playing, and how sure it is that the passage is the same.
    pub recalled: Option<(Finger, f32)>,
    pub figure_chords: Option<usize>,
}

/// A finger for each note of a stroke.
#[derive(Clone, Copy)]
pub struct Grip {
    pub fingers: [Finger; MAX_NOTES],
    /// A bit for each finger that is used.
    pub set: u8,
    position: Position,
}

impl Grip {
    /// Adds to `grips` each way in which a hand can strike all `notes`, which are in outward order.
    pub fn list(reach: Reach, notes: &[Strike], grips: &mut Vec<Self>) {
        fn extend(reach: Reach, notes: &[Strike], mut grip: Grip, done: usize, grips: &mut Vec<Grip>) {
            let Some(note) = notes.get(done) else {
                return grips.push(Grip { position: Position::of(grip.touches(notes)), ..grip });
            };
            let used = grip.set;
            for finger in Finger::ALL.into_iter().skip(done.checked_sub(1).map_or(0, |last| grip.fingers[last].index()))
            {
                let fits = |other: Touch| holding::clash(reach, other, (finger, note.spot), true).is_none();
                if note.fixed_finger().map_or(reach.has(finger), |fixed| fixed == finger)
                    && grip.touches(&notes[..done]).all(fits)
                {
                    grip.fingers[done] = finger;
                    grip.set = used | 1 << finger.index();
                    extend(reach, notes, grip, done + 1, grips);
                }
            }
        }
        if notes.len() <= MAX_NOTES {
            extend(reach, notes, Self { fingers: [Finger::Thumb; _], set: 0, position: Position::ANYWHERE }, 0, grips);
        }
    }

    fn touches(&self, notes: &[Strike]) -> impl Iterator<Item = Touch> + Clone {
        self.fingers.iter().zip(notes).map(|(&finger, note)| (finger, note.spot))
    }
}

/// A key of the hand that is still down when the stroke comes.
pub struct DownKey {
    /// Its place in the hand's keys, and in their postures.
    pub index: usize,
    pub loss: Loss,
    is_one_chord: bool,
    /// Whether it is too close in time for the arm to come over from it.
    is_simultaneous: bool,
    is_struck_again: bool,
}

/// Where a path is after a grip.
pub struct Outcome {
    pub path: Path,
    /// Whether no held key was in the way.
    pub is_free: bool,
    /// Whether a finger was taken from a key that should stay down, or is on the wrong side of one.
    pub is_blocked: bool,
}

/// A chord for one hand, with all that is the same for each path and grip.
pub struct Stroke<'a> {
    reach: Reach,
    hand: Hand,
    before: &'a HandBeam,
    /// In outward order.
    notes: &'a [Strike],
    advice: &'a [Advice<'a>],
    pub down: Vec<DownKey>,
    pub figure: Figure,
    step: Step,
    echo: Echo,
    /// The factor on mere preferences, which count for less the surer it is that the passage is a repeat.
    preference: f32,
    /// The factor on each note's recall.
    trust: f32,
    may_substitute: bool,
}

impl<'a> Stroke<'a> {
    pub fn new(
        reach: Reach,
        hand: Hand,
        before: &'a HandBeam,
        notes: &'a [Strike],
        advice: &'a [Advice],
        look_ahead_s: f64,
    ) -> Self {
        let first = notes.iter().fold(&notes[0], |first, note| if note.onset_s < first.onset_s { note } else { first });
        let last = before.keys.last();
        let step =
            last.map_or(Step::default(), |last| Step::between(last, first, last.finger.or(first.finger).is_some()));
        let mut figure = before.figure;
        let rest_s = first.onset_s - before.keys.iter().map(|key| key.offset_s).fold(f64::MIN, f64::max);
        let offered = advice.iter().filter_map(|it| Some(it.recalled?.1)).sum::<f32>() / notes.len() as f32;
        let echo = figure.push(notes, &step, rest_s, offered, advice[0].figure_chords, look_ahead_s.is_finite());
        let down_key = |(index, key): (usize, &Strike)| {
            let is_simultaneous = notes.iter().any(|note| key.is_simultaneous(note) && note.glissando.is_none());
            let is_one_chord = is_simultaneous || key.same_chord(first);
            let is_held = (is_one_chord || key.is_down_at(first.onset_s))
                && before.paths.iter().any(|path| path.posture[index].is_some());
            is_held.then(|| DownKey {
                index,
                loss: Loss::of(key, notes, index >= before.latest_chord, before.short_overlap_share),
                is_one_chord,
                is_simultaneous,
                is_struck_again: notes.iter().any(|note| note.spot == key.spot),
            })
        };
        let has_time = last.is_some_and(|last| last.onset_s <= first.onset_s - 2.0 * HANDOVER_S);
        Self {
            reach,
            hand,
            before,
            notes,
            advice,
            down: before.keys.iter().enumerate().filter_map(down_key).collect(),
            figure,
            step,
            echo,
            preference: 1.0 - RECALL_SHARE * echo.recall,
            trust: echo.recall / offered.max(f32::MIN_POSITIVE),
            may_substitute: has_time && look_ahead_s >= 2.0 * HANDOVER_S,
        }
    }

    /// Charges what `grip` asks wherever the hand comes from.
    pub fn charge_grip(&self, grip: &Grip, charge: &mut impl Charge) {
        let touches = grip.touches(self.notes);
        for (place, ((finger, spot), advice)) in touches.clone().zip(self.advice).enumerate() {
            if let Some((earlier, weight)) = advice.recalled {
                charge(Term::Passage, self.trust * weight * f32::from(finger != earlier));
            }
            if let Some(seen) = self.notes[place].seen {
                charge(Term::Seen, f32::from((seen.hand, seen.finger) != (self.hand, finger)));
            }
            if let Some(Glissando::Begins { rises }) = self.notes[place].glissando {
                // A glissando is played on the nail: the middle finger's outward, and the thumb's inward.
                let usual = if rises == (self.hand == Hand::Right) { Finger::Middle } else { Finger::Thumb };
                charge(Term::Awkward, 5.0 * f32::from(finger != usual));
            }
            if self.notes[place].glissando.is_some() {
                continue;
            }
            let mut charge = |term, amount| charge(term, self.preference * amount);
            if let Some(scores) = advice.scores {
                charge(Term::Habit, 1.0 - scores.probabilities[finger.index()]);
                // After a rest nothing says where the line will go, and the regrets then only ever favour the thumb.
                charge(Term::WayOn, self.step.lingering * scores.regrets[finger.index()] / self.preference.sqrt());
            } else {
                charge(Term::Habit, UNSCORED_HABIT);
                charge(
                    Term::Awkward,
                    0.1 * f32::from(finger == Finger::Ring || finger == Finger::Thumb && spot.is_black()),
                );
            }
            for (inner, other) in touches.clone().take(place).enumerate().filter(|(_, other)| other.0 != finger) {
                let weight = if inner + 1 == place { 1.4 } else { 0.4 };
                anatomy::spread(self.reach, other, (finger, spot), weight, &mut charge);
            }
            match place.checked_sub(1).map(|inner| (grip.fingers[inner], self.notes[inner].spot)) {
                Some((inner, inner_spot)) if inner == finger => {
                    charge(Term::Sequence, THUMB_ON_TWO_KEYS * f32::from(inner_spot != spot))
                }
                Some((inner, _)) => charge(
                    Term::Sequence,
                    advice.scores.map_or(UNSCORED_SEQUENCE, |it| it.after_finger[inner.index()][finger.index()]),
                ),
                None => {}
            }
        }
        charge(Term::Awkward, grip.position.overhang(Key::outmost(self.hand)));
    }

    /// Charges the way from `path` to `grip`, and reports each key that changes finger or is let go for it.
    #[inline]
    pub fn follow(
        &self,
        path: &Path,
        grip: &Grip,
        charge: &mut impl Charge,
        on_update: &mut impl FnMut(NoteId, Update),
    ) -> Outcome {
        let chords = path.chords << 8 | u64::from(grip.set);
        let position = path
            .position
            .move_to(grip.position, &self.step, &mut |term, amount| charge(term, self.preference * amount));
        let mut outcome = Outcome {
            path: Path { posture: [None; MAX_KEYS], handed_over: 0, position, chords, ..*path },
            is_free: true,
            is_blocked: false,
        };
        let changed_fingers = ((path.chords >> (8 * self.echo.between)) as u8 & !grip.set).count_ones();
        charge(Term::Figure, self.echo.weight * changed_fingers as f32);
        self.charge_step(path, grip, charge);
        for (slot, key) in self.down.iter().enumerate() {
            if let Some(finger) = path.posture[key.index] {
                let kept = self.keep(key, finger, path, grip, &mut outcome, charge, on_update);
                outcome.path.posture[slot] = kept;
                outcome.path.handed_over |=
                    u16::from(kept != Some(finger) || path.handed_over >> key.index & 1 == 1) << slot;
            }
        }
        for (place, note) in self.notes.iter().enumerate() {
            // Of two notes on one key, the one that ends later holds it.
            let outlasts = |(at, other): (usize, &Strike)| (other.offset_s, at) > (note.offset_s, place);
            let is_doubled = self.notes.iter().enumerate().filter(|it| it.1.spot == note.spot).any(outlasts);
            outcome.path.posture[self.down.len() + place] = Some(grip.fingers[place]).filter(|_| !is_doubled);
        }
        outcome
    }

    /// Charges the step from the outmost key of the last chord to the inmost of this one.
    #[inline]
    fn charge_step(&self, path: &Path, grip: &Grip, charge: &mut impl Charge) {
        let index = self.before.keys.len().wrapping_sub(1);
        let (Some(last), Some(&Some(from))) = (self.before.keys.get(index), path.posture.get(index)) else { return };
        let (note, to) = (&self.notes[0], grip.fingers[0]);
        if note.glissando.is_none() {
            let scores = self.advice[0].scores.filter(|scores| scores.previous == Some(last.id));
            charge(
                Term::Sequence,
                self.preference * scores.map_or(UNSCORED_SEQUENCE, |it| it.after_finger[from.index()][to.index()]),
            );
        }
        // Live, a glissando that returns is known by its finger before it has enough keys to be marked.
        let slides_again = note.onset_s - last.onset_s < MAX_GAP_S
            && from == to
            && self.advice[0].recalled.is_some_and(|(finger, weight)| finger == to && weight > 0.3);
        if self.notes.len() == 1 && index == self.before.latest_chord && !slides_again {
            let mut charge =
                |term, amount| charge(term, if term == Term::Break { amount } else { self.preference * amount });
            self.step.charge(self.reach, (from, last.spot), (to, note.spot), &mut charge);
        }
    }

    /// The finger that has `key` after the grip, if any does.
    #[inline]
    #[expect(clippy::too_many_arguments)]
    fn keep(
        &self,
        key: &DownKey,
        finger: Finger,
        path: &Path,
        grip: &Grip,
        outcome: &mut Outcome,
        charge: &mut impl Charge,
        on_update: &mut impl FnMut(NoteId, Update),
    ) -> Option<Finger> {
        let held = &self.before.keys[key.index];
        let touches = grip.touches(self.notes);
        let clashes = touches
            .clone()
            .filter_map(|touch| holding::clash(self.reach, (finger, held.spot), touch, key.is_one_chord));
        let Some(is_tangled) = clashes.map(|fit| fit != Fit::TooWide).reduce(|a, b| a | b) else {
            if key.loss.would_stay && key.index < self.before.latest_chord && !key.is_struck_again {
                for touch in touches.filter(|touch| touch.0 != finger && (touch.0 > finger) == (touch.1 > held.spot)) {
                    anatomy::spread(self.reach, (finger, held.spot), touch, 0.2 * self.preference, charge);
                }
            }
            return (!key.is_struck_again).then_some(finger);
        };
        let onset_s = self.notes.iter().map(|note| note.onset_s).fold(f64::MAX, f64::min);
        let let_go = Update::LetGo { time_s: (onset_s - LEAVING_S).max(held.onset_s) };
        if key.is_struck_again && !key.is_one_chord {
            on_update(held.id, let_go);
            return None;
        }
        outcome.is_free = false;
        outcome.is_blocked |= is_tangled && key.loss.would_stay;
        if self.may_substitute
            && key.loss.would_stay
            && let Some(to) = self.substitute(key, finger, onset_s, path, grip, &outcome.path.posture)
        {
            charge(Term::Substitution, 1.0);
            on_update(held.id, Update::Handover(Handover { time_s: onset_s - HANDOVER_S, to }));
            return Some(to);
        }
        if key.is_simultaneous || key.is_one_chord && is_tangled {
            charge(Term::Roll, 1.0 + 0.1 * f32::from(is_tangled));
        } else {
            charge(Term::LetGo, key.loss.amount + 0.25 * f32::from(is_tangled && key.loss.would_stay));
        }
        on_update(held.id, let_go);
        None
    }

    /// The nearest free finger that could take `key` over in time. It must still be the one that struck it, and
    /// fit the hand's other keys both before and `after` their changes.
    fn substitute(
        &self,
        key: &DownKey,
        from: Finger,
        onset_s: f64,
        path: &Path,
        grip: &Grip,
        after: &Posture,
    ) -> Option<Finger> {
        let held = &self.before.keys[key.index];
        let earlier = self
            .before
            .keys
            .iter()
            .zip(path.posture)
            .filter(|(other, _)| other.id != held.id && other.offset_s > onset_s - 2.0 * HANDOVER_S);
        let changed = self.down.iter().map(|other| &self.before.keys[other.index]).zip(*after);
        let others = earlier
            .chain(changed)
            .filter_map(|(other, finger)| Some((finger?, other.spot)))
            .chain(grip.touches(self.notes));
        let distance = |to: &Finger| to.index().abs_diff(from.index());
        let can_take = |&to: &Finger| {
            (1..=2).contains(&distance(&to))
                && self.reach.has(to)
                && others.clone().all(|other| self.reach.fit((to, held.spot), other) == Fit::Easy)
        };
        let is_worth_it = held.offset_s - onset_s > 1.5 * HANDOVER_S && path.handed_over >> key.index & 1 == 0;
        Finger::ALL.into_iter().filter(|_| is_worth_it).filter(can_take).min_by_key(distance)
    }
}
