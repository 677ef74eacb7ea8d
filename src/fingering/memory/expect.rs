//! Predicts the next notes of a passage that returns: they are the notes that followed last time.
//!
//! The hands use them to get ready. An expected note never presses a key.

use super::passages::{PassageMemory, best_match};
use super::patterns;
use super::track::{Match, MemoryTrack, PAUSE_S, TrackNote};
use crate::fingering::look_ahead::LookAheadWindow;
use crate::piano::{Finger, Hand, Key, Note};

/// How many notes of one hand are expected at most.
const MAX_NOTES: usize = 16;
/// A passage must be recalled with this weight before the hands act on it.
const MIN_WEIGHT: f32 = 0.45;
/// A pattern on other keys must have matched for this many chords or single notes.
const MIN_PATTERN_SCORE: f32 = 6.0;
/// When an expected note is this late, nothing is expected any longer.
const LATE_TIMEOUT_S: f64 = 0.3;

/// A note that has not been played yet, with the hand and finger that it had last time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Expectation {
    /// The note, at the time when it is due.
    pub note: Note,
    pub hand: Hand,
    pub finger: Finger,
}

impl Expectation {
    /// Those of one hand's `expected` notes that are due within `horizon_s` of `now_s`. If the player is
    /// a little late, all of them are delayed by that much.
    pub(crate) fn due(expected: &[Self], now_s: f64, horizon_s: f64) -> impl Iterator<Item = Self> {
        let late_s = expected.iter().map(|expectation| now_s - expectation.note.onset_s).fold(0.0, f64::max);
        let delayed = expected.iter().filter(move |_| late_s < LATE_TIMEOUT_S).map(move |&(mut expectation)| {
            expectation.note.onset_s += late_s;
            expectation.note.offset_s += late_s;
            expectation
        });
        delayed.filter(move |expectation| expectation.note.onset_s < now_s + horizon_s)
    }
}

/// What `hand` played next when the latest notes, of both hands or of its own, were played before.
/// If they were not, a figure of the same shape on other keys may serve.
pub fn expected_notes(memory: &PassageMemory, hand: Hand, window: LookAheadWindow) -> Vec<Expectation> {
    let own_track = &memory.hands[hand];
    // Of equal matches the last wins. That is the track of both hands, which keeps time through one hand's rests.
    let matches = [own_track, &memory.both].into_iter().filter_map(|track| {
        let last = track.notes().len().checked_sub(1)?;
        Some((track, best_match(track, last, None, window)?))
    });
    if let Some((track, (found, weight))) = matches.max_by(|(_, (_, a)), (_, (_, b))| a.total_cmp(b))
        && weight >= MIN_WEIGHT
    {
        return continuation(track, &found, hand);
    }
    let pattern = patterns::find_last(own_track.notes()).filter(|found| found.before.score >= MIN_PATTERN_SCORE);
    pattern.map_or_else(Vec::new, |found| continuation(own_track, &found, hand))
}

/// The notes of `hand` that came after `found`, moved to the time, tempo and key of the track's last note.
/// They end at a long pause, and at a note that has no finger from hindsight or would leave the keyboard.
fn continuation(track: &MemoryTrack, found: &Match, hand: Hand) -> Vec<Expectation> {
    let notes = track.notes();
    let last = &notes[notes.len() - 1];
    let earlier = &notes[found.index];
    let time_ratio = track.time_ratio(notes.len() - 1, found);
    let moved_s = |time_s: f64| last.onset_s + (time_s - earlier.onset_s) * time_ratio;
    let expectation = |next: &TrackNote| {
        let key = Key::from_pitch((next.key.pitch() + last.key.pitch()).checked_sub(earlier.key.pitch())?)?;
        let note = Note::new(moved_s(next.onset_s), moved_s(next.offset_s), key.pitch());
        Some(Expectation { note: Note { velocity: next.velocity, ..note }, hand, finger: next.finger? })
    };
    let following = notes[found.index + 1..].iter().take(4 * MAX_NOTES).take_while(|next| next.pause_s < 4.0 * PAUSE_S);
    let own = following.filter(|next| next.hand == hand && !next.is_struck_with(earlier));
    own.map_while(expectation).take(MAX_NOTES).collect()
}
