//! Keeping a player's place in the script.
//!
//! The follower holds many hypotheses of where the player is, each with a cost in nats. Under each
//! hypothesis, a played note is either one of the script's notes near that place or a slip. Every
//! script note of the same pitch also starts a new hypothesis at a high cost, so a player who starts
//! again anywhere is found within a few notes. The hypothesis with the lowest cost gives the position.
//!
//! A hypothesis also has an octave, since a small keyboard may lack the script's own.
//!
//! All indices here are those of the script's required notes. A key of an ornament is neither a match nor a slip.

use std::ops::Range;
use std::sync::Arc;

use super::fingered::{Script, TOGETHER_S};
use super::outline::ORNAMENT_GAP_S;
use crate::piano::{Choice, Hand, Key, Note, PerHand};

/// How far before and after its place a hypothesis looks for a played note.
const BEHIND: usize = 14;
const AHEAD: usize = 26;
/// The cost of a played note that the script does not have.
const SLIP_COST: f32 = 4.5;
/// The cost of a played note that may belong to an ornament. A written note that comes on time costs less.
const ORNAMENT_COST: f32 = 0.3;
/// The cost of taking a key that comes alone for an ornament's, or one in a quick run for a written note that is not
/// due for `EARLY_S`.
const UNLIKELY_COST: f32 = 1.0;
const EARLY_S: f64 = 0.06;
/// The cost of skipping a note of a hand that is playing. A resting hand's notes cost nearly nothing.
const SKIP_COST: f32 = 2.2;
/// The cost of going on at another place in the script.
const JUMP_COST: f32 = 13.0;
/// The lower cost of such a jump after a pause of `PAUSE_S`.
const RESTART_COST: f32 = 5.0;
const PAUSE_S: f64 = 1.2;
/// A note that costs less than this leaves no doubt that the player has gone on.
const FITTING_COST: f32 = 0.5;
/// The semitones by which a player may be from the script.
const SHIFTS: [i8; 5] = [0, -12, 12, -24, 24];
/// The cost of going on in another octave, and the lower one after a pause, which is less than that of a slip.
const SHIFT_COST: f32 = 11.0;
const PAUSED_SHIFT_COST: f32 = 4.0;
/// The cost of each matched note that lies more than `ON_TIME_S` from the song position.
const OFF_SONG_COST: f32 = 1.0;
const ON_TIME_S: f64 = 0.12;
const MAX_HYPOTHESES: usize = 192;
/// A note starts hypotheses at this many of its key's nearest occurrences, and at as many others. That
/// bounds its cost, however often the script has the key.
const NEAR_OCCURRENCES: usize = 80;
/// A passage is recognised once this many of its notes have been played in a row.
const RECOGNISED_NOTES: usize = 4;
/// The player counts as lost after this many slips in a row.
const LOST_SLIPS: u8 = 4;
/// A hand's presence at a fresh start, and that above which it counts as playing.
const FIRST_PRESENCE: f32 = 0.9;
const PLAYING_PRESENCE: f32 = 0.25;
/// A hypothesis is dropped once it costs this much more than a jump from the best.
const COST_MARGIN: f32 = 3.5;
/// A host's song position may lie this far after a note that is still to come.
const LOCATING_TOLERANCE_S: f64 = 1e-3;
/// In the live guess, a correction brings the script's fingers for this many notes on each side, which lead to it.
const CORRECTION_REACH_NOTES: usize = 12;

/// One guess at where the player is and how fast they play.
#[derive(Clone, Copy, Debug)]
struct Hypothesis {
    /// The index after the furthest note that has been played.
    next: usize,
    /// Which of the notes before that have been played: bit 0 is the index `next - 1`.
    played: u32,
    cost: f32,
    /// When the latest matched chord was heard.
    heard_s: f64,
    /// Where that chord is in the script.
    script_s: f64,
    elapsed: Elapsed,
    /// How much of each hand's part has lately been played, from 0 to 1.
    presence: PerHand<f32>,
    /// The index of the script note that the latest played note was, unless it was a slip.
    matched: Option<usize>,
    /// The hand and finger of the latest played note, if it was one of an ornament's.
    ornament: Option<Choice>,
    /// How many slips there have been in a row.
    slips: u8,
    /// How many notes in a row have been matched.
    run: u8,
    /// How many semitones above the script they play.
    shift: i8,
}

/// Decaying sums of the time between matched notes. Their ratio is the player's tempo.
#[derive(Clone, Copy, Debug)]
struct Elapsed {
    heard_s: f32,
    script_s: f32,
}

impl Hypothesis {
    fn before(script: &Script, index: usize, heard_s: f64, cost: f32) -> Self {
        let script_s = if index < script.len() { script.note(index).onset_s } else { 0.0 };
        Self {
            next: index,
            played: !0,
            cost,
            heard_s,
            script_s,
            elapsed: Elapsed { heard_s: 0.5, script_s: 0.5 },
            presence: PerHand([FIRST_PRESENCE; 2]),
            matched: None,
            ornament: None,
            slips: 0,
            run: 0,
            shift: 0,
        }
    }

    /// The player's seconds for one of the script's.
    fn pace(&self) -> f64 {
        f64::from((self.elapsed.heard_s / self.elapsed.script_s).clamp(0.2, 8.0))
    }

    fn is_playing(&self, hand: Hand) -> bool {
        self.presence[hand] > PLAYING_PRESENCE || self.presence[hand] >= self.presence[hand.other()]
    }

    /// The stretch of the script from the latest matched chord to the next that a playing hand has.
    fn stretch_s(&self, script: &Script) -> Range<f64> {
        let is_later = |&index: &usize| {
            script.note(index).onset_s > self.script_s + TOGETHER_S
                && script.choice(index).is_none_or(|choice| self.is_playing(choice.hand))
        };
        let next = (self.next..script.len()).take(AHEAD).find(is_later);
        self.script_s + 1e-3..next.map_or(f64::INFINITY, |index| script.note(index).onset_s + TOGETHER_S)
    }

    /// Whether the note at `index` has yet to be played.
    fn is_open(&self, index: usize) -> bool {
        index >= self.next || self.played >> (self.next - 1 - index).min(31) & 1 == 0
    }

    /// This hypothesis after the note at `index` was played at `time_s`.
    fn matching(mut self, script: &Script, index: usize, time_s: f64) -> Self {
        let onset_s = script.note(index).onset_s;
        let hand_of = |index: usize| script.choice(index).map(|choice| choice.hand);
        let is_passed = |earlier: &usize| {
            (self.script_s - TOGETHER_S..onset_s - TOGETHER_S).contains(&script.note(*earlier).onset_s)
        };
        let passed =
            (self.next.saturating_sub(BEHIND)..index).filter(|&earlier| self.is_open(earlier)).filter(is_passed);
        let mut presence = self.presence;
        let mut cost = self.cost;
        for hand in passed.filter_map(hand_of) {
            cost += 0.1 + SKIP_COST * presence[hand];
            presence[hand] *= 0.75;
        }
        if let Some(hand) = hand_of(index) {
            presence[hand] += 0.3 * (1.0 - presence[hand]);
        }
        self.presence = presence;
        self.cost = cost;

        let taken_s = time_s - self.heard_s;
        let written_s = onset_s - self.script_s;
        let surprise = ((taken_s + 0.08) / (written_s.max(0.0) * self.pace() + 0.08)).ln().abs() as f32;
        self.cost += (1.5 * surprise * surprise).min(2.5) + if written_s < -TOGETHER_S { 1.5 } else { 0.0 };
        if written_s > 0.0 {
            if taken_s < PAUSE_S + 4.0 * written_s * self.pace() {
                let kept = 0.9_f32.powf(1.0 + 3.0 * written_s as f32);
                self.elapsed.heard_s = kept * self.elapsed.heard_s + taken_s as f32;
                self.elapsed.script_s = kept * self.elapsed.script_s + written_s as f32;
            }
            self.script_s = onset_s;
        }
        if written_s > -TOGETHER_S {
            self.heard_s = time_s;
        }
        if index >= self.next {
            self.played = self.played.unbounded_shl((index + 1 - self.next) as u32);
            self.next = index + 1;
        }
        self.played |= 1 << (self.next - 1 - index);
        Self { matched: Some(index), ornament: None, slips: 0, run: self.run.saturating_add(1), ..self }
    }
}

/// A note of the script that should come soon, at the player's tempo.
#[derive(Clone, Copy, Debug)]
pub struct Expected {
    pub index: usize,
    pub note: Note,
    pub choice: Choice,
}

/// What is taken from a script.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Use {
    /// Every finger, and the notes that come next.
    #[default]
    Everything,
    /// Only the fingers around the user's corrections.
    Corrections,
}

/// A heard note, after it has been looked up in the script.
#[derive(Clone, Copy, Debug)]
pub struct Followed {
    /// It has the script's hand and finger as given ones, unless it came with others. In a recognised passage it
    /// has the script's performer.
    pub note: Note,
    /// Its index in the script, if its passage has been recognised: by the notes before it, or by the song position.
    pub index: Option<usize>,
}

/// Finds each played note in a script.
pub struct Follower {
    script: Arc<Script>,
    /// The indices of each key's notes.
    by_key: Vec<Vec<u32>>,
    /// In order of cost. There is always at least one.
    hypotheses: Vec<Hypothesis>,
    /// When the latest note was heard.
    last_s: f64,
    /// How many notes have been heard.
    heard: usize,
}

impl Follower {
    /// A follower that expects the script's beginning.
    pub fn new(script: Arc<Script>) -> Self {
        let mut by_key = vec![Vec::new(); Key::COUNT];
        for index in 0..script.required().len() {
            if let Some(key) = script.required().note(index).key() {
                by_key[key.index()].push(index as u32);
            }
        }
        let hypotheses = vec![Hypothesis::before(script.required(), 0, f64::MIN, 0.0)];
        Self { script, by_key, hypotheses, last_s: f64::MIN, heard: 0 }
    }

    pub fn script(&self) -> &Arc<Script> {
        &self.script
    }

    /// Goes on in a corrected or newly planned script. With other notes it starts from the beginning.
    pub fn set_script(&mut self, script: Arc<Script>) {
        if script.has_notes_of(&self.script) {
            self.script = script;
        } else {
            *self = Self::new(script);
        }
    }

    /// Takes the player to be at `script_s` at `time_s`.
    pub fn locate(&mut self, script_s: f64, time_s: f64) {
        let script = self.script.required();
        let index = script.index_at(script_s - LOCATING_TOLERANCE_S);
        let shift = self.shift();
        self.hypotheses = vec![Hypothesis { script_s, shift, ..Hypothesis::before(script, index, time_s, 0.0) }];
        self.last_s = f64::MIN;
    }

    /// Hears the next note, and gives it what is `used` of the script. `song_s` is where the song position lies in
    /// the script, if that is known.
    pub fn follow(&mut self, mut note: Note, song_s: Option<f64>, used: Use) -> Followed {
        let Some(key) = note.key() else { return Followed { note, index: None } };
        let choice = self.hear(key, note.onset_s, song_s);
        let index = self.recognised(song_s);
        let is_corrected = index.is_some_and(|index| self.script.is_near_correction(index, CORRECTION_REACH_NOTES));
        let is_open = |hand: Hand| note.finger.is_none() && (note.origin.is_hint() || note.hand != Some(hand.other()));
        if let Some(choice) = choice.filter(|choice| is_open(choice.hand) && (used == Use::Everything || is_corrected))
        {
            note = note.with_given(choice.given());
        }
        let performer = index.map_or(note.performer, |index| self.script.note(index).performer);
        Followed { note: Note { performer, ..note }, index }
    }

    /// Hears a key go down, and returns the script's choice if the script has that note here.
    pub fn hear(&mut self, key: Key, time_s: f64, song_s: Option<f64>) -> Option<Choice> {
        let script = self.script.required();
        let written = |shift: i8| Key::from_pitch(key.pitch().wrapping_add_signed(-shift));
        let occurrences_at = |shift: i8| written(shift).map_or(&[][..], |key| &self.by_key[key.index()]);
        let is_off_song = |index: usize| song_s.map(|song_s| (script.note(index).onset_s - song_s).abs() > ON_TIME_S);
        let song_cost = |index: usize| if is_off_song(index) == Some(true) { OFF_SONG_COST } else { 0.0 };
        let best = self.hypotheses[0];
        let is_quick = time_s - self.last_s <= ORNAMENT_GAP_S;
        let has_ornaments = !std::ptr::eq(script, &*self.script);
        let mut candidates = Vec::with_capacity(2 * (self.hypotheses.len() + NEAR_OCCURRENCES));
        let has_paused = time_s - self.last_s > PAUSE_S;
        let other_shifts = || SHIFTS.into_iter().filter(|&shift| shift != best.shift);
        let shift_cost = if has_paused { PAUSED_SHIFT_COST } else { SHIFT_COST };
        let shifted = other_shifts().map(|shift| Hypothesis { shift, cost: shift_cost, run: 0, ..best });
        for hypothesis in self.hypotheses.iter().copied().chain(shifted) {
            let (hypothesis, occurrences) = (&hypothesis, occurrences_at(hypothesis.shift));
            let key = written(hypothesis.shift).unwrap_or(key);
            let stretch_s = has_ornaments.then(|| hypothesis.stretch_s(script));
            let free = stretch_s.and_then(|stretch_s| self.script.ornament_with(key, stretch_s));
            let begun = free.filter(|free| !free.is_grace && free.span_s.start <= hypothesis.script_s + TOGETHER_S);
            let unmatched =
                Hypothesis { matched: None, ornament: free.and_then(|free| free.choice(key)), ..*hypothesis };
            candidates.push(match free {
                Some(_) if begun.is_some() && !is_quick => {
                    Hypothesis { cost: unmatched.cost + UNLIKELY_COST, ..unmatched }
                }
                Some(_) => Hypothesis { cost: unmatched.cost + ORNAMENT_COST, ..unmatched },
                None => Hypothesis {
                    cost: unmatched.cost + SLIP_COST,
                    slips: unmatched.slips.saturating_add(1),
                    run: 0,
                    ..unmatched
                },
            });
            let first = occurrences.partition_point(|&index| (index as usize) + BEHIND < hypothesis.next);
            let near = occurrences[first..]
                .iter()
                .map(|&index| index as usize)
                .take_while(|&index| index < hypothesis.next + AHEAD);
            for index in near.filter(|&index| hypothesis.is_open(index)).take(4) {
                let written_s = script.note(index).onset_s - hypothesis.script_s;
                let is_early = time_s < hypothesis.heard_s + written_s * hypothesis.pace() - EARLY_S;
                let early_cost = f32::from(begun.is_some() && is_quick && is_early) * UNLIKELY_COST;
                // An ornament may begin on another key, so its written one is never late for its chord.
                let time_s = if begun.is_some() && written_s <= 0.0 { hypothesis.heard_s } else { time_s };
                let cost = hypothesis.cost + song_cost(index) + early_cost;
                candidates.push(Hypothesis { cost, ..*hypothesis }.matching(script, index, time_s));
            }
        }
        let jump_cost = if has_paused { RESTART_COST } else { JUMP_COST };
        // Other octaves are searched only when the notes stop fitting. The script's own is always searched.
        let shifts = other_shifts().filter(|&shift| shift == 0 || best.slips > 0).chain([best.shift]);
        // While the notes fit, a jump can wait: the first note that does not fit begins it at the same cost.
        let fits = |it: &Hypothesis| {
            it.cost < FITTING_COST
                && usize::from(it.run) > RECOGNISED_NOTES
                && it.matched.and_then(is_off_song) != Some(true)
        };
        let may_have_jumped = has_paused || !candidates.iter().any(fits);
        let shifts = shifts.filter(|_| may_have_jumped);
        let restarts =
            |shift: i8| self.restarts(occurrences_at(shift), song_s).into_iter().map(move |index| (index, shift));
        for (index, shift) in shifts.flat_map(restarts) {
            // Players go back more than forward, near more than far, and most of all to the start.
            let first = script.index_at(script.note(index).onset_s - TOGETHER_S).max(index.saturating_sub(BEHIND));
            let distance = if first == 0 {
                0.0
            } else {
                0.15 * (index.abs_diff(best.next) as f32).ln_1p() + 0.7 * f32::from(index > best.next)
            };
            let cost = if is_off_song(index) == Some(false) {
                0.5 * SLIP_COST
            } else {
                jump_cost + distance + song_cost(index)
            };
            let cost = cost + if shift == 0 || shift == best.shift { 0.0 } else { PAUSED_SHIFT_COST };
            let fresh = Hypothesis { elapsed: best.elapsed, shift, ..Hypothesis::before(script, first, time_s, cost) };
            candidates.push(fresh.matching(script, index, time_s));
        }

        let min_cost = candidates.iter().map(|candidate| candidate.cost).fold(f32::MAX, f32::min);
        candidates.retain(|candidate| candidate.cost < min_cost + JUMP_COST + COST_MARGIN);
        candidates.sort_by(|a, b| (a.next, a.shift).cmp(&(b.next, b.shift)).then(a.cost.total_cmp(&b.cost)));
        candidates.dedup_by_key(|candidate| (candidate.next, candidate.shift));
        candidates.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        candidates.truncate(MAX_HYPOTHESES);
        for candidate in &mut candidates {
            candidate.cost -= min_cost;
        }
        self.hypotheses = candidates;
        self.last_s = time_s;
        self.heard += 1;
        let best = &self.hypotheses[0];
        best.matched.map_or(best.ornament, |index| script.choice(index))
    }

    /// Those of a key's `occurrences` at which the player may have started again. If there are too
    /// many, each note tries another sample of the far ones.
    fn restarts(&self, occurrences: &[u32], song_s: Option<f64>) -> Vec<usize> {
        const FEW: usize = 4;
        let count = occurrences.len();
        let around = |index: usize, length: usize| {
            let middle = occurrences.partition_point(|&occurrence| (occurrence as usize) < index);
            let first = middle.saturating_sub(length / 2).min(count.saturating_sub(length));
            first..count.min(first + length)
        };
        let near = around(self.hypotheses[0].next, NEAR_OCCURRENCES);
        let step = (count - near.len()).div_ceil(NEAR_OCCURRENCES).max(1);
        let far = (self.heard % step..count).step_by(step);
        let on_song = song_s.into_iter().flat_map(|song_s| around(self.script.required().index_at(song_s), FEW));
        let mut chosen: Vec<usize> = near.chain(far).chain(around(0, FEW)).chain(on_song).collect();
        chosen.sort_unstable();
        chosen.dedup();
        chosen.into_iter().map(|position| occurrences[position] as usize).collect()
    }

    /// The [index](Followed::index) of the latest note.
    fn recognised(&self, song_s: Option<f64>) -> Option<usize> {
        let best = &self.hypotheses[0];
        let is_on_song = |index: usize| {
            song_s.is_some_and(|song_s| (self.script.required().note(index).onset_s - song_s).abs() <= ON_TIME_S)
        };
        let index =
            best.matched.filter(|&index| is_on_song(index) || usize::from(best.run) >= RECOGNISED_NOTES.min(index + 1));
        index.map(|index| self.script.index_of_required(index))
    }

    /// How many semitones above the script the player is.
    pub fn shift(&self) -> i8 {
        self.hypotheses[0].shift
    }

    /// Where the player is in the script, unless they are playing something else.
    pub fn position_s(&self) -> Option<f64> {
        Some(self.hypotheses[0]).filter(|best| best.slips < LOST_SLIPS).map(|best| best.script_s)
    }

    /// The place at `now_s`, moving on at the player's tempo up to the next note that they have yet to play.
    pub fn smoothed_position_s(&self, now_s: f64) -> f64 {
        let script = self.script.required();
        let best = &self.hypotheses[0];
        let is_pending = |&index: &usize| script.choice(index).is_some_and(|choice| best.is_playing(choice.hand));
        let pending_s = (best.next..script.len()).take(AHEAD).find(is_pending).map(|index| script.note(index).onset_s);
        let flowing_s = best.script_s + (now_s - best.heard_s).min(60.0) / best.pace();
        flowing_s.min(pending_s.unwrap_or(f64::INFINITY))
    }

    /// The notes that should come within `horizon_s` of `now_s`, and always the next chord. A player
    /// who is late is waited for: nothing is expected before `now_s`.
    pub fn expected(&self, now_s: f64, horizon_s: f64) -> Vec<Expected> {
        const MAX_NOTES: usize = 32;
        const MAX_LATE_S: f64 = 0.25;
        let script = self.script.required();
        let best = &self.hypotheses[0];
        let may_come =
            |&index: &usize| index >= best.next || (best.is_open(index) && now_s - best.heard_s < TOGETHER_S);
        let indices = (best.next.saturating_sub(BEHIND)..script.len()).take(BEHIND + 2 * MAX_NOTES).filter(may_come);
        let due = indices
            .filter_map(|index| Some(Expected { index, note: *script.note(index), choice: script.choice(index)? }));
        let due = due.filter(|due| best.is_playing(due.choice.hand) && due.note.onset_s > best.script_s - TOGETHER_S);
        let mut due: Vec<Expected> = due.take(if self.position_s().is_some() { MAX_NOTES } else { 0 }).collect();
        let Some(first_s) = due.first().map(|first| first.note.onset_s) else { return due };

        let wait_s = best.heard_s + (first_s - best.script_s) * best.pace() - now_s;
        let horizon_s = if wait_s < -MAX_LATE_S { 0.0 } else { (horizon_s - wait_s.max(0.0)) / best.pace() };
        due.retain(|due| due.note.onset_s - first_s <= horizon_s.max(TOGETHER_S));
        let at = |script_s: f64| now_s + wait_s.max(0.0) + (script_s - first_s) * best.pace();
        for Expected { note, .. } in &mut due {
            note.pitch = note.pitch.saturating_add_signed(best.shift);
            note.onset_s = at(note.onset_s);
            note.offset_s = at(note.offset_s);
        }
        due
    }
}
