//! Fingering as an editor prints it. The staff and the export both take their labels from here, and so agree.
//!
//! A reader keeps the hand where it is, with a finger to each key, and plays a figure that returns as they did
//! before. A number is needed wherever that would lead them wrong.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::piano::{Finger, Given, Hand, Origin, Performer};
use crate::script::{Script, TOGETHER_S};

/// After a rest of this length the hand has no position.
const NEW_START_S: f64 = 1.5;
/// A reader remembers this many strikes of a hand.
const REMEMBERED_STRIKES: usize = 12;
/// A key keeps its finger for this many strikes.
const POSITION_STRIKES: usize = 4;
/// Those strikes are looked for among this many notes.
const SEARCHED_NOTES: usize = 160;
/// The rest of a note's chord is looked for among this many after it.
const MAX_CHORD_NOTES: usize = 16;
/// A hand is not named again within this many of its strikes.
const NAMED_STRIKES: usize = 3;

/// Which fingers are printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Numbers {
    /// Every note's.
    #[default]
    All,
    /// Those that a reader needs: at a start, a change of position or a surprise.
    Needed,
    /// Only yours and the score's own.
    Given,
}

/// Where a finger comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelKind {
    /// It is upright and black.
    Printed,
    /// It is red, in a box.
    Corrected,
    /// The user has chosen the hand, and the finger is a guess. On the staff it looks like a correction.
    HandCorrected,
    /// It is green, and a camera has seen it.
    Seen,
    /// It is italic and blue.
    Guessed,
}

/// What is said of one head.
#[derive(Clone, Copy, Debug)]
pub struct Label {
    pub performer: Performer,
    pub hand: Hand,
    /// It is `None` if the number is not printed.
    pub finger: Option<Finger>,
    /// The finger that takes the held key over.
    pub changed_to: Option<Finger>,
    pub kind: LabelKind,
    /// Whether it says "l.h." or "r.h.".
    pub names_hand: bool,
    pub is_out_of_reach: bool,
}

impl Label {
    /// A number and nothing else.
    pub fn new(hand: Hand, finger: Option<Finger>, kind: LabelKind) -> Self {
        let performer = Performer::Primo;
        Self { performer, hand, finger, changed_to: None, kind, names_hand: false, is_out_of_reach: false }
    }

    pub fn hand_words(self) -> Option<&'static str> {
        self.names_hand.then_some(if self.hand == Hand::Left { "l.h." } else { "r.h." })
    }
}

/// The notes that one hand strikes together.
#[derive(Default)]
struct Strike {
    indices: Vec<usize>,
    /// Each pitch, outward from the thumb's side, with its finger.
    touches: Vec<(i32, Finger)>,
    onset_s: f64,
    offset_s: f64,
}

/// Somebody who reads a script's notes, and has to be told some of its fingers.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub script: &'a Script,
    pub numbers: Numbers,
    /// If there is a score, the hand and the finger that it gives each written note, by its id.
    pub given: Option<&'a HashMap<u32, Given>>,
}

impl Reader<'_> {
    /// The `passes` of one written note, with the one whose finger is printed first: that which was corrected, or else
    /// the earliest.
    pub fn by_precedence(&self, passes: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut passes: Vec<usize> = passes.collect();
        passes.sort_by_key(|&index| {
            let note = self.script.note(index);
            (note.origin != Origin::User, note.finger.is_none())
        });
        passes
    }

    /// What is printed on the note at `index`. It is `None` if nobody plays that.
    pub fn label(&self, index: usize) -> Option<Label> {
        let (note, choice) = (self.script.note(index), self.script.choice(index)?);
        let kind = match (note.origin == Origin::User, note.finger.is_some()) {
            (true, true) => LabelKind::Corrected,
            (true, false) => LabelKind::HandCorrected,
            (false, true) if note.origin == Origin::Seen => LabelKind::Seen,
            (false, true) => LabelKind::Printed,
            (false, false) => LabelKind::Guessed,
        };
        // A number of the score's stays as it is, unless the user has corrected it or it is meant for the other hand.
        let printed = self.given_to(index).finger;
        let stays = kind == LabelKind::Printed || kind == LabelKind::Guessed && !self.is_in_other_hand(index);
        if printed.is_some() && stays {
            return Some(Label { performer: note.performer, ..Label::new(choice.hand, printed, LabelKind::Printed) });
        }
        // A change of finger is always a guess, and is not added to a number that the score prints.
        let handover = choice.handover.filter(|_| printed.is_none() && self.numbers != Numbers::Given);
        Some(Label {
            performer: note.performer,
            changed_to: handover.map(|handover| handover.to),
            names_hand: self.names_hand(index),
            ..Label::new(choice.hand, self.shows(index).then_some(choice.finger), kind)
        })
    }

    fn given_to(&self, index: usize) -> Given {
        let written = self.given.zip(self.script.written(index));
        written.and_then(|(given, written)| given.get(&written.id).copied()).unwrap_or_default()
    }

    /// Whether the finger of the note at `index` is printed.
    fn shows(&self, index: usize) -> bool {
        let note = self.script.note(index);
        let Some(choice) = self.script.choice(index) else { return false };
        match self.numbers {
            // A camera sees nearly every note, and a reader needs no more of those numbers than of guesses.
            _ if note.finger.is_some() && note.origin != Origin::Seen || note.origin == Origin::User => true,
            Numbers::All => true,
            _ if self.given_to(index).finger.is_some() => true,
            Numbers::Given => note.origin == Origin::Seen,
            Numbers::Needed => {
                let strikes = self.strikes_up_to(index, choice.hand);
                choice.handover.is_some() || self.is_in_other_hand(index) || !is_foreseen(&strikes)
            }
        }
    }

    /// Whether it gets "l.h." or "r.h.", as the first printed note of a run in the other staff's hand.
    fn names_hand(&self, index: usize) -> bool {
        let is_marked = |index: usize| {
            self.is_in_other_hand(index)
                && self.script.written(index).is_none_or(|it| !it.is_added)
                && self.shows(index)
        };
        let Some(choice) = self.script.choice(index).filter(|_| is_marked(index)) else { return false };
        let strikes = self.strikes_up_to(index, choice.hand);
        let earlier =
            strikes.iter().take(NAMED_STRIKES).flat_map(|strike| &strike.indices).filter(|&&other| other < index);
        !earlier.copied().any(is_marked)
    }

    fn is_in_other_hand(&self, index: usize) -> bool {
        self.script.choice(index).is_some_and(|choice| self.given_to(index).hand == Some(choice.hand.other()))
    }

    /// The strike that has the note at `index`, and those before it back to a rest, latest first.
    fn strikes_up_to(&self, index: usize, hand: Hand) -> Vec<Strike> {
        let script = self.script;
        let end =
            script.index_at(script.note(index).onset_s + TOGETHER_S / 2.0).clamp(index + 1, index + MAX_CHORD_NOTES);
        let mut strikes: Vec<Strike> = Vec::new();
        for other in (index.saturating_sub(SEARCHED_NOTES)..end).rev() {
            let Some(choice) = script.choice(other).filter(|_| script.are_in_one_hand(index, other)) else { continue };
            let note = script.note(other);
            let later_s = strikes.last().map(|later| later.onset_s);
            if other < index && later_s.is_some_and(|later_s| later_s - note.onset_s > TOGETHER_S / 2.0) {
                if strikes.len() > REMEMBERED_STRIKES {
                    break;
                }
                strikes.push(Strike::default());
            } else if later_s.is_none() {
                strikes.push(Strike::default());
            }
            let Some(strike) = strikes.last_mut() else { continue };
            strike.indices.push(other);
            strike.touches.push((i32::from(note.pitch) * hand.outward() as i32, choice.finger));
            strike.touches.sort_unstable();
            strike.touches.dedup();
            strike.onset_s = note.onset_s;
            strike.offset_s = strike.offset_s.max(note.offset_s);
        }
        let rest = strikes.windows(2).position(|pair| pair[0].onset_s - pair[1].offset_s > NEW_START_S);
        strikes.truncate(rest.map_or(usize::MAX, |rest| rest + 1));
        strikes
    }
}

/// Whether a reader would take the fingers of the first of `strikes` without being told.
fn is_foreseen(strikes: &[Strike]) -> bool {
    let [now, earlier @ ..] = strikes else { return false };
    let Some(last) = earlier.first() else { return false };
    if let [(low, Finger::Thumb), (high, Finger::Little)] = now.touches[..]
        && high - low >= 12
    {
        return true;
    }
    let has_keys = |strike: &&Strike| strike.touches.iter().map(|it| it.0).eq(now.touches.iter().map(|it| it.0));
    if let Some(place) = earlier.iter().position(|strike| has_keys(&strike)) {
        let is_as_before = earlier[place].touches == now.touches;
        let comes_as_before = earlier.get(place + 1).is_some_and(|before| before.touches == last.touches);
        let stays = place < POSITION_STRIKES && earlier[..place].iter().all(|between| is_in_order(between, now));
        if is_as_before && (stays || comes_as_before || now.touches.len() > 1) {
            return true;
        }
    }
    let lies_under_its_finger = |&(pitch, finger): &(i32, Finger)| {
        let Some(&(from, by)) = last.touches.iter().min_by_key(|touch| (touch.0 - pitch).abs()) else { return false };
        let steps: &[i32] = match (pitch - from).abs() {
            0 => &[0],
            1 | 2 => &[1],
            3 | 4 => &[2],
            5 => &[3],
            6 => &[3, 4],
            7 => &[4],
            12.. if matches!(last.touches[..], [_]) => &[4],
            _ => &[],
        };
        steps.contains(&((finger.index() as i32 - by.index() as i32) * (pitch - from).signum()))
            && (pitch != from || finger == by)
    };
    now.touches.iter().all(lies_under_its_finger)
}

/// Whether one position of the hand could hold both strikes.
fn is_in_order(a: &Strike, b: &Strike) -> bool {
    a.touches.iter().all(|a| b.touches.iter().all(|b| a.0.cmp(&b.0) == a.1.cmp(&b.1)))
}
