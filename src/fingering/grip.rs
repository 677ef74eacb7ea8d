//! The hard limits of one hand: which keys its fingers hold, and which of them it must let go to
//! strike one more.

use super::strike::{NoteId, REST_S, Strike, Substitution};
use crate::piano::{CHORD_S, Finger, Fit, Reach, Spot};

/// A key that rises within this time after the next onset was not held over it.
const RELEASE_TOLERANCE_S: f64 = 0.005;
/// A finger leaves its key this long before it, or the hand, is needed elsewhere.
const LEAVING_S: f64 = 0.02;
/// A finger substitution takes this long, and ends this long before the note that needs it.
pub const HANDOVER_S: f64 = 0.1;
/// A key that stays down for longer than this into the next note is held on purpose.
pub const MAX_OVERLAP_S: f64 = 0.17;
/// The weight of the latest overlap in the moving average [`Grip::short_overlap_share`].
const OVERLAP_LEARNING_RATE: f32 = 0.35;
/// The indices in [`Grip::holds`] of the thumb's two keys.
const THUMB_SLOT: usize = 0;
const SECOND_THUMB_SLOT: usize = 5;

/// A finger and the key that it is on, as [`Reach`] takes them.
pub type FingerOnKey = (Finger, Spot);

/// A note that a finger has struck, and may still hold.
#[derive(Clone, Copy, Debug)]
pub struct Hold {
    pub id: NoteId,
    pub finger: Finger,
    pub spot: Spot,
    pub onset_s: f64,
    chord_s: f64,
    /// When the key is let go. It is infinite until that is known.
    pub until_s: f64,
    /// When the key should rise, going by an earlier playing of the passage. Infinite if there was none.
    pub expected_until_s: f64,
    /// Whether this finger took the key over from another. A key changes finger once at most.
    is_substituted: bool,
    /// Whether a slur leads on from it.
    pub is_slurred: bool,
}

impl Hold {
    fn new(note: &Strike, finger: Finger) -> Self {
        let &Strike { id, spot, onset_s, chord_s, offset_s, expected_offset_s, .. } = note;
        Self {
            id,
            finger,
            spot,
            onset_s,
            chord_s,
            until_s: offset_s,
            expected_until_s: expected_offset_s,
            is_substituted: false,
            is_slurred: note.is_slurred,
        }
    }

    pub fn touch(&self) -> FingerOnKey {
        (self.finger, self.spot)
    }

    /// Whether the two are in one chord, which may be spread, or are simultaneous.
    pub fn is_struck_with(&self, note: &Strike) -> bool {
        self.chord_s == note.chord_s || self.is_simultaneous(note)
    }

    /// Whether the two onsets are too close for the arm to roll from one key to the other.
    pub fn is_simultaneous(&self, note: &Strike) -> bool {
        (self.onset_s - note.onset_s).abs() <= CHORD_S
    }

    /// Whether the key is down, or is being struck, when `note` is struck.
    fn is_down_during(&self, note: &Strike) -> bool {
        self.until_s > note.onset_s + RELEASE_TOLERANCE_S || self.is_struck_with(note)
    }

    /// When the finger leaves this key, if it must make way for `next`.
    fn leaves_s(&self, next: &Self) -> f64 {
        (next.onset_s - LEAVING_S).max(self.onset_s)
    }
}

/// The keys that one hand holds, and the little that the costs need to know of its latest notes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Grip {
    /// The latest key of each finger, then the thumb's second key. A key stays listed after it has risen.
    holds: [Option<Hold>; 6],
    /// The hand's latest note.
    pub last: Option<Hold>,
    /// Whether `last` is a single note or the first of its chord.
    pub last_begins_chord: bool,
    /// The two notes before `last`, latest first.
    pub earlier: [Option<FingerOnKey>; 2],
    /// How many single notes in a row have led outward, up to and including `last`.
    outward_run: u8,
    /// The `chord_s` of the hand's chord before that of `last`.
    previous_chord_s: f64,
    /// Of the keys that lately stayed down into the hand's next note, the share that rose soon after.
    /// It is near 1 for a sequencer whose notes overlap, and near 0 for a player who holds voices.
    pub short_overlap_share: f32,
}

impl Grip {
    /// The keys that are down, or are being struck, when `note` is struck.
    pub fn held(&self, note: &Strike) -> impl Iterator<Item = &Hold> {
        self.holds.iter().flatten().filter(move |hold| hold.is_down_during(note))
    }

    /// The finger that is on the key of note `id`, or has left it and played nothing since.
    pub fn finger_of(&self, id: NoteId) -> Option<Finger> {
        self.holds.iter().flatten().find(|hold| hold.id == id).map(|hold| hold.finger)
    }

    /// Whether `hold` is in the hand's chord just before that of `note`.
    pub fn is_in_previous_chord(&self, hold: &Hold, note: &Strike) -> bool {
        let chord_s =
            self.last.map(|last| if last.is_struck_with(note) { self.previous_chord_s } else { last.chord_s });
        chord_s == Some(hold.chord_s)
    }

    /// How many single notes in a row lead outward without a rest, up to and including `note`.
    pub fn outward_run(&self, note: &Strike) -> u8 {
        let leads_outward =
            |last: Hold| !last.is_struck_with(note) && last.spot < note.spot && note.onset_s - last.until_s < REST_S;
        if self.last.is_some_and(leads_outward) { self.outward_run.saturating_add(1) } else { 1 }
    }

    /// The hold that `note` repeats: the same key, in the hand's previous chord.
    pub fn repeated(&self, note: &Strike) -> Option<&Hold> {
        self.holds.iter().flatten().find(|hold| hold.spot == note.spot && self.is_in_previous_chord(hold, note))
    }

    /// Why the hand cannot keep `hold` while `finger` strikes `note`, or `None` if it can.
    pub fn clash(&self, reach: Reach, hold: &Hold, note: &Strike, finger: Finger) -> Option<Fit> {
        if hold.spot == note.spot {
            // A key that is struck again has risen, and any finger may take it. A key that is written
            // twice in a chord is a single stroke, and so has one finger.
            return (hold.is_struck_with(note) && hold.finger != finger).then_some(Fit::Crossed);
        }
        let is_one_chord = hold.is_struck_with(note);
        match reach.fit(hold.touch(), (finger, note.spot)) {
            Fit::Easy => None,
            // The thumb can strike two keys at once, but cannot add one to a key that it holds.
            Fit::Shared => (!is_one_chord).then_some(Fit::SameFinger),
            Fit::Passing if !is_one_chord => None,
            fit => Some(fit),
        }
    }

    /// The first held key that the hand cannot keep while `finger` strikes `note`.
    pub fn first_clashing(&self, reach: Reach, note: &Strike, finger: Finger) -> Option<&Hold> {
        self.held(note).find(|hold| self.clash(reach, hold, note, finger).is_some())
    }

    /// The nearest free finger that could take over `hold` in time for `finger` to strike `note`.
    pub fn find_substitute(&self, reach: Reach, hold: &Hold, note: &Strike, finger: Finger) -> Option<Finger> {
        let begins_s = note.onset_s - 2.0 * HANDOVER_S;
        if hold.is_substituted || self.last.is_some_and(|last| last.onset_s > begins_s) {
            return None;
        }
        let can_take = |&substitute: &Finger| {
            let fits = |touch| reach.fit((substitute, hold.spot), touch) == Fit::Easy;
            let mut others =
                self.holds.iter().flatten().filter(|other| other.id != hold.id && other.until_s > begins_s);
            fits((finger, note.spot)) && others.all(|other| fits(other.touch()))
        };
        let distance = |substitute: &Finger| substitute.index().abs_diff(hold.finger.index());
        let is_near = |substitute: &Finger| (1..=2).contains(&distance(substitute)) && reach.has(*substitute);
        Finger::ALL.into_iter().filter(is_near).filter(can_take).min_by_key(distance)
    }

    /// Moves a held key to another finger, and returns the hold as it was. If the thumb has two keys,
    /// the one that stays down longer is moved.
    pub fn substitute(&mut self, Substitution { from, to }: Substitution) -> Option<Hold> {
        let until_s = |slot: usize| self.holds[slot].map_or(f64::MIN, |hold| hold.until_s);
        let is_second_key = from == Finger::Thumb && until_s(SECOND_THUMB_SLOT) > until_s(THUMB_SLOT);
        let hold = self.holds[if is_second_key { SECOND_THUMB_SLOT } else { from.index() }].take()?;
        self.holds[to.index()] = Some(Hold { finger: to, is_substituted: true, ..hold });
        Some(hold)
    }

    /// Strikes `note` with `finger`, and lets go of the keys that clash with it.
    ///
    /// `on_let_go` is called with each note whose key is left, and the time of that. A
    /// rolled chord's notes do not come in order of time, so the key that is left may be that of `note`.
    pub fn strike(&mut self, reach: Reach, note: &Strike, finger: Finger, mut on_let_go: impl FnMut(NoteId, f64)) {
        let mut new = Hold::new(note, finger);
        for slot in 0..self.holds.len() {
            let Some(hold) = self.holds[slot].filter(|hold| hold.is_down_during(note)) else { continue };
            match self.clash(reach, &hold, note, finger) {
                Some(_) if hold.onset_s > note.onset_s && !hold.is_simultaneous(note) => {
                    new.until_s = new.leaves_s(&hold);
                    on_let_go(new.id, new.until_s);
                }
                Some(_) => {
                    on_let_go(hold.id, hold.leaves_s(&new));
                    // The key stays listed, since the rest of a rolled chord must fit the keys that
                    // it is struck with.
                    let is_rolled = hold.is_struck_with(note) && !hold.is_simultaneous(note);
                    self.holds[slot] = is_rolled.then_some(Hold { until_s: hold.leaves_s(&new), ..hold });
                }
                None if hold.spot == note.spot => self.holds[slot] = None,
                None => {}
            }
        }
        let is_second_key =
            finger == Finger::Thumb && self.holds[THUMB_SLOT].is_some_and(|hold| hold.is_down_during(note));
        self.holds[if is_second_key { SECOND_THUMB_SLOT } else { finger.index() }] = Some(new);
        self.outward_run = self.outward_run(note);
        self.last_begins_chord = self.last.is_none_or(|last| !last.is_struck_with(note));
        if let Some(last) = self.last.filter(|_| self.last_begins_chord) {
            self.previous_chord_s = last.chord_s;
        }
        self.earlier = [self.last.map(|last| last.touch()), self.earlier[0]];
        self.last = Some(new);
    }

    /// Records that the key of note `id` rose at `time_s`. If this hand has played another note since,
    /// `overlap_s` is the time from that note's onset to the release.
    pub fn release(&mut self, id: NoteId, time_s: f64, overlap_s: Option<f64>) {
        if let Some(overlap_s) = overlap_s {
            let is_short = overlap_s < MAX_OVERLAP_S;
            self.short_overlap_share += OVERLAP_LEARNING_RATE * (f32::from(is_short) - self.short_overlap_share);
        }
        for hold in self.holds.iter_mut().flatten().chain(&mut self.last).filter(|hold| hold.id == id) {
            hold.until_s = time_s;
        }
    }

    /// Packs the latest note, and each finger's key that is still down at `time_s`, into one number.
    /// Two grips with the same signature leave the same choices open from then on.
    pub fn signature(&self, time_s: f64) -> u64 {
        let code = |hold: &Option<Hold>| match hold {
            Some(hold) if hold.until_s.max(hold.onset_s + CHORD_S) > time_s => hold.spot.pitch() as u64,
            _ => 0,
        };
        let last = self.last.map_or(0, |last| (last.spot.pitch() as u64) << 3 | last.finger as u64);
        self.holds.iter().fold(last, |signature, hold| signature << 7 | code(hold))
    }
}
