//! The notes that followed last time are expected to follow now.

use super::track::{Entry, Match, Track};
use super::{Memory, PAUSE_S, pace, patterns, search};
use crate::fingering::strike::Sight;
use crate::piano::{Finger, Hand, Key, Note};

/// How many notes of one hand are expected at most.
const MAX_NOTES: usize = 16;
/// A passage must be recalled with this weight before the hands act on it.
const MIN_WEIGHT: f32 = 0.45;
/// A pattern on other keys must have gone on for this long.
const MIN_PATTERN_STRIKES: f32 = 6.0;
/// A note that is this late is no longer waited for.
const LATE_TIMEOUT_S: f64 = 0.3;

/// A note that has not been played, at the time when it is due.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Expectation {
    pub note: Note,
    pub hand: Hand,
    pub finger: Finger,
}

impl Expectation {
    /// Those of one hand's `expected` notes that are due within `horizon_s` of `now_s`. A player who is
    /// a little late is waited for.
    pub fn due(expected: &[Self], now_s: f64, horizon_s: f64) -> impl Iterator<Item = Self> {
        let late_s = expected.iter().map(|first| now_s - first.note.onset_s).fold(0.0, f64::max);
        let delayed = expected.iter().filter(move |_| late_s < LATE_TIMEOUT_S).map(move |&expectation| {
            let Note { onset_s, offset_s, .. } = expectation.note;
            Self {
                note: Note { onset_s: onset_s + late_s, offset_s: offset_s + late_s, ..expectation.note },
                ..expectation
            }
        });
        delayed.filter(move |expectation| expectation.note.onset_s < now_s + horizon_s)
    }
}

impl Memory {
    /// What `hand` played next when the latest notes, of both hands or of its own, were played before.
    pub fn expect(&self, hand: Hand, sight: Sight) -> Vec<Expectation> {
        let last = |track: &Track| track.entries().len().checked_sub(1);
        let own = last(&self.hands[hand]).and_then(|index| search(&self.hands[hand], index, sight));
        let both = last(&self.all).and_then(|index| search(&self.all, index, sight));
        // Of two equals the later wins, and the track of both hands keeps time through one hand's rests.
        let sources = [own.map(|own| (&self.hands[hand], own)), both.map(|both| (&self.all, both))];
        match sources.into_iter().flatten().max_by(|(_, a), (_, b)| a.1.total_cmp(&b.1)) {
            Some((track, (found, weight))) if weight >= MIN_WEIGHT => sequel(track, &found, hand),
            _ => {
                let pattern = patterns::find_last(self.hands[hand].entries());
                let pattern = pattern.filter(|found| found.before.score >= MIN_PATTERN_STRIKES);
                pattern.map_or_else(Vec::new, |found| sequel(&self.hands[hand], &found, hand))
            }
        }
    }
}

/// The notes of `hand` that came after `found`, moved to the time and key of the track's last note.
fn sequel(track: &Track, found: &Match, hand: Hand) -> Vec<Expectation> {
    let entries = track.entries();
    let (last, earlier) = (&entries[entries.len() - 1], &entries[found.index]);
    let pace = pace(track, entries.len() - 1, found);
    let now_s = |then_s: f64| last.onset_s + (then_s - earlier.onset_s) * pace;
    let expectation = |entry: &Entry| {
        let key = Key::from_pitch((entry.key.pitch() + last.key.pitch()).checked_sub(earlier.key.pitch())?)?;
        let note = Note::new(now_s(entry.onset_s), now_s(entry.offset_s), key.pitch());
        Some(Expectation { note: Note { velocity: entry.velocity, ..note }, hand, finger: entry.fingered?.finger })
    };
    let following =
        entries[found.index + 1..].iter().take(4 * MAX_NOTES).take_while(|entry| entry.pause_s < 4.0 * PAUSE_S);
    let own = following.filter(|entry| entry.hand == hand && !entry.is_with(earlier));
    own.map_while(expectation).take(MAX_NOTES).collect()
}
