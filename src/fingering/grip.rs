//! The hard limits: what one hand holds, and what it must give up to strike one more key.

use super::strike::{REST_S, Step};
use crate::piano::{CHORD_S, Finger, Fit, Reach, Spot};

/// A key that rises within this time of the next onset was not held over it.
const TOUCHING_S: f64 = 0.005;
/// A finger leaves its key this long before it, or the hand, is needed elsewhere.
const LEAVING_S: f64 = 0.02;
/// A silent change of finger ends this long before the note that needs it, and takes as long.
pub const HANDOVER_S: f64 = 0.1;
/// A key that stays down for longer than this into the next note is held on purpose.
pub const MAX_OVERLAP_S: f64 = 0.17;
/// How much the latest overlap counts in what is expected of the next.
const OVERLAP_LEARNING_RATE: f32 = 0.35;
/// The slot of the thumb's second key.
const SPARE: usize = 5;

/// A finger on a key.
#[derive(Clone, Copy, Debug)]
pub struct Hold {
    pub id: usize,
    pub finger: Finger,
    pub spot: Spot,
    pub onset_s: f64,
    chord_s: f64,
    /// When the key is let go; infinite until that is known.
    pub until_s: f64,
    /// When it should be let go, going by an earlier playing.
    pub expected_until_s: f64,
    /// Whether this finger took the key over from another.
    pub inherited: bool,
}

impl Hold {
    fn new(step: &Step, finger: Finger) -> Self {
        let &Step { id, spot, onset_s, chord_s, offset_s, expected_offset_s, .. } = step;
        Self {
            id,
            finger,
            spot,
            onset_s,
            chord_s,
            until_s: offset_s,
            expected_until_s: expected_offset_s,
            inherited: false,
        }
    }

    pub fn touch(&self) -> (Finger, Spot) {
        (self.finger, self.spot)
    }

    pub fn is_struck_with(&self, step: &Step) -> bool {
        self.chord_s == step.chord_s || self.is_simultaneous(step)
    }

    /// Whether the two are too close for the arm to roll from one to the other.
    pub fn is_simultaneous(&self, step: &Step) -> bool {
        (self.onset_s - step.onset_s).abs() <= CHORD_S
    }

    fn binds(&self, step: &Step) -> bool {
        self.until_s > step.onset_s + TOUCHING_S || self.is_struck_with(step)
    }

    /// When the finger leaves to make way for `next`.
    pub fn leaves_s(&self, next: &Self) -> f64 {
        (next.onset_s - LEAVING_S).max(self.onset_s)
    }
}

/// One hand's keys.
#[derive(Clone, Copy, Debug, Default)]
pub struct Grip {
    /// The latest key of each finger, and the thumb's second. A key that has risen stays listed.
    holds: [Option<Hold>; 6],
    /// The hand's latest note.
    pub last: Option<Hold>,
    /// Whether that note was struck by itself.
    pub last_alone: bool,
    /// The two notes before it, latest first.
    pub earlier: [Option<(Finger, Spot)>; 2],
    /// How many single notes in a row have led outward, up to the latest.
    outward_notes: u8,
    /// The onset of the note or chord before the latest.
    previous_chord_s: f64,
    /// Of the keys that lately stayed down into the hand's next note, the share that rose soon after.
    /// It is near 1 for a sequencer whose notes overlap, and near 0 for a player who holds voices.
    pub overlap_share: f32,
}

impl Grip {
    /// The keys that are down, or being struck, when `step` is.
    pub fn held(&self, step: &Step) -> impl Iterator<Item = &Hold> {
        self.holds.iter().flatten().filter(move |hold| hold.binds(step))
    }

    /// The finger that is, or last was, on the key of note `id`.
    pub fn finger_of(&self, id: usize) -> Option<Finger> {
        self.holds.iter().flatten().find(|hold| hold.id == id).map(|hold| hold.finger)
    }

    /// Whether `hold` is of the hand's note or chord just before that of `step`.
    pub fn is_latest_before(&self, hold: &Hold, step: &Step) -> bool {
        let chord_s =
            self.last.map(|last| if last.is_struck_with(step) { self.previous_chord_s } else { last.chord_s });
        chord_s == Some(hold.chord_s)
    }

    /// How many single notes in a row lead outward, up to and including `step`.
    pub fn outward_notes(&self, step: &Step) -> u8 {
        let leads_on =
            |last: Hold| !last.is_struck_with(step) && last.spot < step.spot && step.onset_s - last.until_s < REST_S;
        if self.last.is_some_and(leads_on) { self.outward_notes.saturating_add(1) } else { 1 }
    }

    /// The same key in the hand's note or chord just before `step`.
    pub fn repeated(&self, step: &Step) -> Option<&Hold> {
        self.holds.iter().flatten().find(|hold| hold.spot == step.spot && self.is_latest_before(hold, step))
    }

    /// How `hold` stands in the way of `finger` on `step`, if it does.
    pub fn clash(&self, reach: Reach, hold: &Hold, step: &Step, finger: Finger) -> Option<Fit> {
        if hold.spot == step.spot {
            // A key that is struck again has risen, and any finger may take it. One that is written
            // twice in a chord is a single stroke.
            return (hold.is_struck_with(step) && hold.finger != finger).then_some(Fit::Crossed);
        }
        match (reach.fit(hold.touch(), (finger, step.spot)), hold.is_struck_with(step)) {
            (Fit::Easy, _) | (Fit::Shared, true) | (Fit::Passing, false) => None,
            (Fit::Shared, false) => Some(Fit::SameFinger),
            (fit, _) => Some(fit),
        }
    }

    /// The held keys that rule out `finger` on `step`, each with the reason.
    pub fn clashes(&self, reach: Reach, step: &Step, finger: Finger) -> impl Iterator<Item = (&Hold, Fit)> {
        self.held(step).filter_map(move |hold| Some((hold, self.clash(reach, hold, step, finger)?)))
    }

    /// A free finger that could take over `hold` in time, and so clear the way for `finger`.
    pub fn successor(&self, reach: Reach, hold: &Hold, step: &Step, finger: Finger) -> Option<Finger> {
        let begins_s = step.onset_s - 2.0 * HANDOVER_S;
        if hold.inherited || self.last.is_some_and(|last| last.onset_s > begins_s) {
            return None;
        }
        let can_take = |&heir: &Finger| {
            let fits = |touch| reach.fit((heir, hold.spot), touch) == Fit::Easy;
            let mut others = self.holds.iter().flatten().filter(|h| h.id != hold.id && h.until_s > begins_s);
            fits((finger, step.spot)) && others.all(|other| fits(other.touch()))
        };
        let apart = |heir: &Finger| heir.index().abs_diff(hold.finger.index());
        let near = |heir: &Finger| (1..=2).contains(&apart(heir));
        Finger::ALL.into_iter().filter(near).filter(can_take).min_by_key(apart)
    }

    /// Moves the key that `from` holds to `to`, and returns it. Of the thumb's two, the one that stays longer.
    pub fn hand_over(&mut self, from: Finger, to: Finger) -> Option<Hold> {
        let until_s = |slot: usize| self.holds[slot].map_or(f64::MIN, |hold| hold.until_s);
        let slot = if from == Finger::Thumb && until_s(SPARE) > until_s(0) { SPARE } else { from.index() };
        let hold = self.holds[slot].take()?;
        self.holds[to.index()] = Some(Hold { finger: to, inherited: true, ..hold });
        Some(hold)
    }

    /// Strikes `step`. `let_go` hears of each key that the hand gives up, the key that it does so for,
    /// and why. In a chord that is rolled, the key given up may be that of `step`.
    pub fn strike(&mut self, reach: Reach, step: &Step, finger: Finger, mut let_go: impl FnMut(&Hold, &Hold, Fit)) {
        let mut new = Hold::new(step, finger);
        for slot in 0..self.holds.len() {
            let Some(hold) = self.holds[slot].filter(|hold| hold.binds(step)) else { continue };
            match self.clash(reach, &hold, step, finger) {
                Some(fit) if hold.onset_s > step.onset_s && !hold.is_simultaneous(step) => {
                    let_go(&new, &hold, fit);
                    new.until_s = new.leaves_s(&hold);
                }
                Some(fit) => {
                    let_go(&hold, &new, fit);
                    // The rest of a rolled chord must still fit the keys that it is struck with.
                    let is_rolled = hold.is_struck_with(step) && !hold.is_simultaneous(step);
                    self.holds[slot] = is_rolled.then_some(Hold { until_s: hold.leaves_s(&new), ..hold });
                }
                None if hold.spot == step.spot => self.holds[slot] = None,
                None => {}
            }
        }
        let shares = finger == Finger::Thumb && self.holds[0].is_some_and(|hold| hold.binds(step));
        self.holds[if shares { SPARE } else { finger.index() }] = Some(new);
        self.outward_notes = self.outward_notes(step);
        self.last_alone = self.last.is_none_or(|last| !last.is_struck_with(step));
        if let Some(last) = self.last.filter(|_| self.last_alone) {
            self.previous_chord_s = last.chord_s;
        }
        self.earlier = [self.last.map(|last| last.touch()), self.earlier[0]];
        self.last = Some(new);
    }

    /// Notes that the key of note `id` has risen, `overlap_s` after the hand's next note if it has had one.
    pub fn release(&mut self, id: usize, time_s: f64, overlap_s: Option<f64>) {
        if let Some(overlap_s) = overlap_s {
            self.overlap_share += OVERLAP_LEARNING_RATE * (f32::from(overlap_s < MAX_OVERLAP_S) - self.overlap_share);
        }
        for hold in self.holds.iter_mut().flatten().chain(&mut self.last).filter(|h| h.id == id) {
            hold.until_s = time_s;
        }
    }

    /// Equal for two grips that leave the same choices open from `time_s` on.
    pub fn signature(&self, time_s: f64) -> u64 {
        let code = |hold: &Option<Hold>| match hold {
            Some(hold) if hold.until_s.max(hold.onset_s + CHORD_S) > time_s => hold.spot.pitch() as u64,
            _ => 0,
        };
        let last = self.last.map_or(0, |last| (last.spot.pitch() as u64) << 3 | last.finger as u64);
        self.holds.iter().fold(last, |signature, hold| signature << 7 | code(hold))
    }
}
