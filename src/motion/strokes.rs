//! When each finger is on its key.
//!
//! A note's own times are not always possible. A hand leaves a key early to reach the next in time,
//! lands late when it heard of a leap too late, and rolls a chord that is wider than itself.

use super::contact::ContactArea;
use super::curve::{TICK_S, ease};
use crate::piano::{CHORD_S, Choice, Finger, Fit, Hand, Handover, Key, Note, Performer, Reach, Spot};

/// Strokes that are further ahead than this make no difference yet.
pub const PLANNING_HORIZON_S: f64 = 0.8;
/// Even the shortest note stays down this long, unless the hand is needed elsewhere.
const VISIBLE_S: f64 = 0.045;
/// No key is held for less than this.
const MIN_HOLD_S: f64 = 0.009;
/// A stroke that was known this long before its onset is prepared. A later one is hurried.
const FORESEEN_S: f64 = 0.15;
/// How late a prepared stroke, and a hurried one, may land for the sake of comfort.
const GRACE_S: f64 = 0.01;
const HURRIED_GRACE_S: f64 = 0.042;
/// However far the leap, it lands no later than this after its onset.
const MAX_DELAY_S: f64 = 0.2;
/// A stroke is forgotten this long after its finger has left.
const REMEMBERED_S: f64 = 0.2;
/// More strokes than this in one hand are not piano music, and the surplus is not shown.
const MAX_STROKES: usize = 128;
/// The maximum mean speed of a prepared leap and of a hurried one. The second is beyond a real arm, which would
/// have left earlier.
const PREPARED_LEAP_MM_S: f32 = 2300.0;
const HURRIED_LEAP_MM_S: f32 = 5500.0;
/// The time that landing adds to a leap.
const SETTLE_S: f32 = 0.012;
/// No finger lifts and lands again in less than this.
const MIN_TRAVEL_S: f64 = 0.03;
/// At a steady effort, a leap's time goes with the root of its length.
const COMFORTABLE_S_PER_ROOT_MM: f32 = 0.011;
/// The comfortable time for lifting a finger and putting it down again.
const LIFT_AND_FALL_S: f32 = 0.07;
/// The widest gap between two black keys, and the longest time, that a finger slides over.
const MAX_SLIDE_MM: f32 = 44.0;
const MAX_SLIDE_S: f64 = 0.085;
/// A pass of the thumb that is wider and quicker than this is not joined, as in an arpeggio. The arm carries the hand on.
const MAX_JOINED_PASS_MM: f32 = 55.0;
const QUICK_PASS_S: f64 = 0.2;
/// The share of the time to the next stroke for which a key is held in any case, if it can be.
const KEPT_SHARE: f32 = 0.4;

/// The hand and the finger of a note, as a key or a falling note is labelled with them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark {
    /// The hand.
    pub hand: Hand,
    /// The finger of that hand.
    pub finger: Finger,
    /// How sure the choice is, from 0 to 1.
    pub confidence: f32,
    pub performer: Performer,
}

impl Mark {
    /// The mark of a script's choice, which is never in doubt.
    pub fn scripted(note: &Note, choice: Choice) -> Self {
        Self { hand: choice.hand, finger: choice.finger, confidence: 1.0, performer: note.performer }
    }
}

/// How sure a note is. For one that is only expected, the finger gets ready but does not press.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    Played,
    /// Expected, and at its time: the hand may leave a key that is still down to get there.
    ExpectedOnTime,
    /// Expected, some time soon.
    ExpectedSoon,
}

/// One finger's visit to one key, with the times at which it lands and leaves.
#[derive(Clone, Copy, Debug)]
pub struct Stroke {
    /// The note's own number. Two strokes share it if one finger takes the key over from another.
    pub id: usize,
    pub key: Key,
    pub mark: Mark,
    pub velocity: u8,
    pub certainty: Certainty,
    /// The note's own times. Its offset is infinite until its end is known.
    pub onset_s: f64,
    pub offset_s: f64,
    pub(super) area: ContactArea,
    /// The key is at its bottom from `land_s` to `leave_s`.
    pub land_s: f64,
    pub leave_s: f64,
    /// How far the finger has the key down at this tick, from 0 to 1.
    pub depth: f32,
    /// When the stroke became known, and how far the hand then had to go.
    pub(super) known_s: f64,
    pub(super) distance_mm: f32,
    /// It takes over a key that is already down.
    pub(super) silent: bool,
    /// Its finger slides onto it from the key before, as in a glissando.
    pub(super) slides: bool,
}

impl Stroke {
    /// A stroke of `note` that has not been timed yet. It is `None` if a piano has no such key.
    pub(super) fn new(id: usize, note: &Note, mark: Mark, certainty: Certainty) -> Option<Self> {
        let key = note.key()?;
        Some(Self {
            id,
            key,
            mark,
            velocity: note.velocity,
            certainty,
            onset_s: note.onset_s,
            offset_s: note.offset_s,
            area: ContactArea::new(key.spot(mark.hand), None),
            land_s: f64::INFINITY,
            leave_s: f64::INFINITY,
            depth: 0.0,
            known_s: note.onset_s,
            distance_mm: 0.0,
            silent: false,
            slides: false,
        })
    }

    pub fn is_expected(&self) -> bool {
        self.certainty != Certainty::Played
    }

    /// Whether its finger has come down on the key by `time_s`, which that of an expected note never does.
    pub(super) fn has_landed(&self, time_s: f64) -> bool {
        self.land_s <= time_s && !self.is_expected()
    }

    fn touch(&self) -> (Finger, Spot) {
        (self.mark.finger, self.area.spot)
    }

    /// Whether the hand has had time to prepare for it.
    pub(super) fn is_foreseen(&self) -> bool {
        self.is_expected() || self.onset_s - self.known_s >= FORESEEN_S
    }

    /// Whether its note sounds by the tick at `time_s`, while a finger that heard of it too late is still on its way.
    pub fn is_overdue(&self, time_s: f64) -> bool {
        !self.is_foreseen() && !self.silent && (self.onset_s - TICK_S / 2.0..self.land_s).contains(&time_s)
    }

    /// Whether the hand is rushing to this stroke from afar, or braking after it.
    pub(super) fn is_dash(&self, time_s: f64) -> bool {
        const FAR_MM: f32 = 70.0;
        !self.is_foreseen() && self.distance_mm > FAR_MM && time_s < self.land_s + VISIBLE_S
    }

    /// The least time in which the hand covers `distance_mm`, lifting and landing included.
    fn min_travel_s(&self, distance_mm: f32) -> f64 {
        let mean_mm_s = if self.is_foreseen() { PREPARED_LEAP_MM_S } else { HURRIED_LEAP_MM_S };
        f64::from(SETTLE_S + distance_mm / mean_mm_s).max(MIN_TRAVEL_S)
    }

    /// From 0 for the softest stroke to 1 for the loudest.
    pub(super) fn force(&self) -> f32 {
        if self.silent { 0.0 } else { f32::from(self.velocity) / 127.0 }
    }
}

/// The time in which a hand covers `distance_mm` comfortably.
fn comfortable_s(distance_mm: f32) -> f64 {
    f64::from(COMFORTABLE_S_PER_ROOT_MM * distance_mm.sqrt()).max(f64::from(LIFT_AND_FALL_S))
}

/// One hand's strokes, in order of onset.
pub struct Strokes {
    pub(super) list: Vec<Stroke>,
}

impl Strokes {
    pub(super) fn new() -> Self {
        Self { list: Vec::with_capacity(MAX_STROKES) }
    }

    pub fn all(&self) -> &[Stroke] {
        &self.list
    }

    /// Whether the next notes are known to be quick steps with a pass of the thumb, as in a scale.
    pub(super) fn is_in_run(&self, time_s: f64) -> bool {
        const MAX_STEP_S: f64 = 0.26;
        const MAX_STEP_MM: f32 = 40.0;
        let coming = &self.list[self.list.partition_point(|stroke| stroke.onset_s < time_s)..];
        let is_step = |[a, b]: &[Stroke; 2]| {
            (CHORD_S..MAX_STEP_S).contains(&(b.onset_s - a.onset_s))
                && (b.area.spot.x_mm() - a.area.spot.x_mm()).abs() < MAX_STEP_MM
        };
        let is_pass = |[a, b]: &[Stroke; 2]| {
            let (thumb, other) = if a.mark.finger == Finger::Thumb { (a, b) } else { (b, a) };
            thumb.mark.finger == Finger::Thumb && thumb.area.spot > other.area.spot
        };
        coming.len() > 2 && coming.array_windows().take(3).all(is_step) && self.list.array_windows().any(is_pass)
    }

    /// Takes a note's stroke away, and says whether the note is free to be cued: it is not once its
    /// finger has landed.
    pub fn withdraw(&mut self, id: usize, now_s: f64) -> bool {
        self.list.retain(|stroke| stroke.id != id || stroke.has_landed(now_s));
        self.list.iter().all(|stroke| stroke.id != id)
    }

    /// Takes away the strokes of all notes that were only expected.
    pub fn withdraw_expected(&mut self) {
        self.list.retain(|stroke| !stroke.is_expected());
    }

    /// Adds a stroke, or updates the note's stroke if it has not landed.
    pub(super) fn add(&mut self, new: Stroke, now_s: f64) {
        if let Some(known) = self.list.iter_mut().find(|it| (it.id, it.mark.finger) == (new.id, new.mark.finger)) {
            known.mark.confidence = new.mark.confidence;
        } else if self.withdraw(new.id, now_s) {
            self.insert(new);
        }
    }

    fn insert(&mut self, new: Stroke) {
        // When the list is full, a note that is over makes room for one that may be held.
        if self.list.len() == MAX_STROKES
            && let Some(over) = self.list.iter().position(|stroke| stroke.offset_s <= new.onset_s)
        {
            self.list.remove(over);
        }
        // A chord that must be rolled goes from the bass up.
        let index = self.list.partition_point(|s| (s.onset_s, s.key) <= (new.onset_s, new.key));
        if self.list.len() < MAX_STROKES {
            self.list.insert(index, new);
        }
    }

    /// Ends note `id` no later than `offset_s`.
    pub fn end(&mut self, id: usize, offset_s: f64) {
        for stroke in self.list.iter_mut().filter(|stroke| stroke.id == id) {
            stroke.offset_s = stroke.offset_s.min(offset_s);
        }
    }

    /// Drops the notes that would begin after `time_s`.
    pub fn withdraw_after(&mut self, time_s: f64) {
        self.list.retain(|stroke| stroke.onset_s <= time_s && !stroke.is_expected());
    }

    /// Ends every note no later than `time_s`.
    pub fn end_all(&mut self, time_s: f64) {
        for stroke in &mut self.list {
            stroke.offset_s = stroke.offset_s.min(time_s);
        }
    }

    /// Drops the notes that are over, without playing them.
    pub fn forget_ended(&mut self, now_s: f64) {
        self.list.retain(|stroke| stroke.offset_s.min(stroke.leave_s) > now_s);
    }

    /// Adds a silent stroke by which another finger takes over the key of note `id`.
    pub(super) fn hand_over(&mut self, id: usize, handover: Handover, now_s: f64) {
        /// Both fingers are on the key for this long.
        const TOGETHER_S: f64 = 0.02;
        let Some(&held) = self.list.iter().find(|stroke| stroke.id == id) else { return };
        let onset_s = (handover.time_s - TOGETHER_S).max(now_s + VISIBLE_S);
        self.end(id, onset_s + TOGETHER_S);
        let note = Note { velocity: held.velocity, ..Note::new(onset_s, held.offset_s, held.key.pitch()) };
        if let Some(stroke) = Stroke::new(id, &note, Mark { finger: handover.to, ..held.mark }, held.certainty) {
            self.insert(Stroke { known_s: now_s, silent: true, ..stroke });
        }
    }

    /// Times every landing and leaving that has not happened by `now_s`, and forgets old strokes.
    pub(super) fn schedule(&mut self, reach: Reach, now_s: f64) {
        self.list.retain(|stroke| stroke.leave_s + REMEMBERED_S > now_s);
        for index in 0..self.list.len() {
            let (earlier, [stroke, ..]) = self.list.split_at_mut(index) else { break };
            // An expected stroke waits over its key for as long as it takes.
            if stroke.land_s > now_s || stroke.is_expected() {
                stroke.land_s = landing_s(earlier, stroke, reach, now_s).max(now_s + 1e-6);
            }
            if stroke.leave_s > now_s {
                stroke.leave_s = stroke.offset_s.max(stroke.land_s + VISIBLE_S).max(now_s);
            }
            stroke.area = ContactArea::new(stroke.area.spot, None);
            let slide = earlier.iter().rposition(|other| is_slide(other, stroke));
            let earlier = &mut earlier[slide.unwrap_or(0)..];
            for other in earlier.iter_mut().filter(|other| other.leave_s > now_s) {
                if stroke.silent && other.id == stroke.id {
                    // The old finger makes room at one edge of the key, and the new one lands at the other.
                    let side = if stroke.mark.finger > other.mark.finger { 1.0 } else { -1.0 };
                    let room = ease(0.2, 0.05, (stroke.land_s - now_s) as f32);
                    other.area = other.area.towards_edge(-side * room);
                    stroke.area = stroke.area.towards_edge(side);
                } else if is_slide(other, stroke) {
                    stroke.slides = true;
                    other.leave_s = stroke.land_s;
                } else if shares_thumb(other, stroke, reach) {
                    other.area = ContactArea::new(other.area.spot, Some(stroke.area.spot));
                    stroke.area = ContactArea::new(stroke.area.spot, Some(other.area.spot));
                } else if let Some(distance_mm) = travel_mm(other, stroke, reach) {
                    // A comfortable move shortens the note by a share at most. Only a dash takes more.
                    let kept_s = other.land_s + f64::from(KEPT_SHARE) * (stroke.land_s - other.land_s);
                    let preferred_s = (stroke.land_s - comfortable_s(distance_mm)).max(kept_s);
                    let leave_s = preferred_s.min(stroke.land_s - stroke.min_travel_s(distance_mm));
                    other.leave_s = other.leave_s.min(leave_s.max(free_s(other, stroke, now_s)).max(now_s));
                }
            }
        }
    }
}

/// When `stroke` lands, given the `earlier` ones that the hand must leave first.
fn landing_s(earlier: &[Stroke], stroke: &Stroke, reach: Reach, now_s: f64) -> f64 {
    let onset_s = stroke.onset_s;
    let mut preferred_s =
        stroke.known_s + comfortable_s(stroke.distance_mm).min(0.04 + f64::from(stroke.distance_mm) / 1000.0);
    let mut possible_s = stroke.known_s + stroke.min_travel_s(stroke.distance_mm);
    // In a glissando, the keys before the last are behind the finger already.
    let slide = earlier.iter().rposition(|other| is_slide(other, stroke));
    let earlier = &earlier[slide.unwrap_or(0)..];
    for other in earlier.iter().filter(|other| free_s(other, stroke, now_s) + 2.0 * MAX_DELAY_S > onset_s) {
        if let Some(distance_mm) = travel_mm(other, stroke, reach) {
            preferred_s = preferred_s.max(free_s(other, stroke, now_s) + comfortable_s(distance_mm));
            possible_s = possible_s.max(free_s(other, stroke, now_s) + stroke.min_travel_s(distance_mm));
        } else if onset_s - other.onset_s <= CHORD_S {
            preferred_s = preferred_s.max(other.land_s);
        }
    }
    let grace_s = if stroke.is_foreseen() { GRACE_S } else { HURRIED_GRACE_S };
    if stroke.certainty == Certainty::ExpectedSoon {
        return preferred_s.max(onset_s);
    }
    preferred_s.min(onset_s + grace_s).max(possible_s).clamp(onset_s, onset_s + MAX_DELAY_S)
}

/// The earliest that `held` may be left for `next`. A guess is no reason to leave a key that is down.
fn free_s(held: &Stroke, next: &Stroke, now_s: f64) -> f64 {
    let stays = next.certainty == Certainty::ExpectedSoon && !held.is_expected() && held.leave_s > now_s;
    (held.land_s + MIN_HOLD_S).max(if stays { held.offset_s.min(now_s + VISIBLE_S) } else { f64::MIN })
}

/// Whether one finger goes from `a` to the next key of that colour faster than it could lift and fall.
fn is_slide(a: &Stroke, b: &Stroke) -> bool {
    let [from, to] = [a.area.spot, b.area.spot];
    let is_neighbour = from != to && from.is_black() == to.is_black() && (to.x_mm() - from.x_mm()).abs() < MAX_SLIDE_MM;
    a.mark.finger == b.mark.finger && is_neighbour && (CHORD_S..MAX_SLIDE_S).contains(&(b.onset_s - a.onset_s))
}

fn shares_thumb(a: &Stroke, b: &Stroke, reach: Reach) -> bool {
    b.onset_s - a.onset_s <= CHORD_S && reach.fit(a.touch(), b.touch()) == Fit::Shared
}

/// How far the hand travels from `a` to the later `b`, if it cannot hold both.
fn travel_mm(a: &Stroke, b: &Stroke, reach: Reach) -> Option<f32> {
    /// A hand moves this much further than it must, so as not to stop at the edge of its reach.
    const MARGIN_MM: f32 = 20.0;
    let together = b.onset_s - a.onset_s <= CHORD_S;
    if a.key == b.key {
        return (!together && !b.silent).then_some(0.0);
    }
    let is_wide = (b.area.spot.x_mm() - a.area.spot.x_mm()).abs() > MAX_JOINED_PASS_MM;
    match reach.fit(a.touch(), b.touch()) {
        Fit::Passing if is_wide && !together && b.onset_s - a.onset_s < QUICK_PASS_S => Some(0.0),
        Fit::Easy | Fit::Passing => None,
        Fit::Shared if together => None,
        _ if is_slide(a, b) => None,
        _ => Some(reach.excess_mm(a.touch(), b.touch()) + MARGIN_MM),
    }
}
