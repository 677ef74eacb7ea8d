//! Passages whose fingers the user has settled before, and recognising one as it is played.

use std::cmp::Reverse;
use std::ops::Range;

use crate::piano::{Finger, Hand, HandSpan, Key, KeySet, Note, Sighting};

/// Notes that follow within this time are one chord, in any order.
const TOGETHER_S: f64 = 0.06;
/// A player may begin at a passage's first note, or after this long without an onset.
const BREATH_S: f64 = 1.5;
/// From such a beginning, so many notes tip the guess, and so many settle it. Anywhere else it takes so many.
const TIPPING_NOTES: u32 = 3;
const NOTES_FROM_BEGINNING: u32 = 5;
const NOTES_FROM_ANYWHERE: u32 = 10;
/// Until a passage is recognised, its tempo may change by this factor from one step to the next.
const MAX_TEMPO_CHANGE: f64 = 1.7;
/// A passage serves a hand whose span differs by at most this.
const SAME_SPAN_MM: f32 = 15.0;

/// One of a passage's notes.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Known {
    key: Key,
    hand: Hand,
    finger: Finger,
    /// Whether it is only a guess that surrounds the user's fingers.
    is_context: bool,
}

#[derive(Clone, Debug, PartialEq)]
struct Chord {
    notes: Range<usize>,
    /// The time since the chord before. It is infinite where a passage begins.
    gap_s: f64,
    span: HandSpan,
    /// The number of its passage, from the newest on.
    passage: usize,
}

/// All passages one after the other, the newest first. One for both hands is also there for each hand alone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Repertoire {
    notes: Vec<Known>,
    chords: Vec<Chord>,
    /// For each key, the chords that have it.
    places: Vec<Vec<usize>>,
}

impl Repertoire {
    /// Each passage has the span that it was fingered for, and fingered notes in order of onset. A note whose origin is a hint is a guess.
    pub fn new<'a>(passages: impl IntoIterator<Item = (HandSpan, &'a [Note])>) -> Self {
        let mut repertoire = Self { places: vec![Vec::new(); Key::COUNT], ..Self::default() };
        for (passage, (span, notes)) in passages.into_iter().enumerate() {
            repertoire.add(passage, span, notes);
            for hand in Hand::BOTH {
                let own: Vec<Note> = notes.iter().copied().filter(|note| note.hand == Some(hand)).collect();
                if own.len() < notes.len() {
                    repertoire.add(passage, span, &own);
                }
            }
        }
        repertoire
    }

    fn add(&mut self, passage: usize, span: HandSpan, notes: &[Note]) {
        let mut last_s = f64::NEG_INFINITY;
        for chord in notes.chunk_by(|a, b| b.onset_s - a.onset_s <= TOGETHER_S) {
            let start = self.notes.len();
            self.notes.extend(chord.iter().filter_map(|it| {
                Some(Known { key: it.key()?, hand: it.hand?, finger: it.finger?, is_context: it.origin.is_hint() })
            }));
            self.notes[start..].iter().for_each(|note| self.places[note.key.index()].push(self.chords.len()));
            self.chords.push(Chord { notes: start..self.notes.len(), gap_s: chord[0].onset_s - last_s, span, passage });
            last_s = chord[0].onset_s;
        }
    }

    fn note(&self, chord: usize, key: Key) -> Option<Known> {
        self.notes[self.chords.get(chord)?.notes.clone()].iter().copied().find(|note| note.key == key)
    }
}

/// A place in the repertoire that the latest notes fit.
#[derive(Clone, Copy)]
struct Lead {
    chord: usize,
    /// Those of its keys that have been struck.
    struck: KeySet,
    /// When that chord was reached, and the time that the step to it took, divided by the passage's own.
    reached_s: f64,
    pace: Option<f64>,
    /// How many notes have fitted, and how many must.
    fitted: u32,
    needed: u32,
    /// Whether the latest note did not fit.
    has_slipped: bool,
}

impl Lead {
    fn is_sure(&self) -> bool {
        self.fitted >= self.needed
    }

    /// The lead after `key` is struck at `time_s`, unless that rules it out.
    fn then(self, repertoire: &Repertoire, key: Key, time_s: f64) -> Option<Self> {
        let fitted = Self { struck: with(self.struck, key), fitted: self.fitted + 1, has_slipped: false, ..self };
        let gap_s = time_s - self.reached_s;
        let next = repertoire.chords.get(self.chord + 1).filter(|next| next.gap_s.is_finite());
        let is_early = next.is_none_or(|next| gap_s < next.gap_s * self.pace.unwrap_or(1.0) / 2.0);
        let has_key = |chord: usize| repertoire.note(chord, key).is_some();
        if has_key(self.chord) && !self.struck.contains(key) && is_early {
            return Some(fitted);
        }
        let pace = gap_s / next?.gap_s;
        let is_steady = self.pace.is_none_or(|before| (pace / before).max(before / pace) < MAX_TEMPO_CHANGE);
        let moved = |chord: usize| Self {
            chord,
            struck: with(KeySet::default(), key),
            reached_s: time_s,
            pace: Some(pace),
            ..fitted
        };
        if has_key(self.chord + 1) && (is_steady || self.is_sure()) {
            return Some(moved(self.chord + 1));
        }
        // A passage that is recognised survives one wrong note, whether that was added or took another's place.
        let has_second = repertoire.chords.get(self.chord + 2).is_some_and(|it| it.gap_s.is_finite());
        match self.has_slipped {
            true => (has_second && has_key(self.chord + 2)).then(|| Self { pace: self.pace, ..moved(self.chord + 2) }),
            false => self.is_sure().then_some(Self { has_slipped: true, ..self }),
        }
    }
}

fn with(mut keys: KeySet, key: Key) -> KeySet {
    keys.set(key, true);
    keys
}

/// Listens for the passages of a repertoire.
#[derive(Default)]
pub struct Recogniser {
    leads: Vec<Lead>,
}

impl Recogniser {
    /// Hears the next `note` of a hand of `span`. Returns its finger in a passage, which is sure once that is recognised.
    pub fn hear(&mut self, repertoire: &Repertoire, span: HandSpan, note: &Note) -> Option<Sighting> {
        let (key, reached_s) = (note.key()?, note.onset_s);
        self.leads.retain_mut(|lead| lead.then(repertoire, key, reached_s).map(|next| *lead = next).is_some());
        for &chord in repertoire.places.get(key.index())? {
            let own = &repertoire.chords[chord];
            if (own.span.mm() - span.mm()).abs() <= SAME_SPAN_MM {
                let needed = if own.gap_s >= BREATH_S { NOTES_FROM_BEGINNING } else { NOTES_FROM_ANYWHERE };
                let struck = with(KeySet::default(), key);
                self.leads.push(Lead { chord, struck, reached_s, pace: None, fitted: 1, needed, has_slipped: false });
            }
        }
        let missing = |lead: &Lead| lead.needed.saturating_sub(lead.fitted);
        self.leads.sort_by_key(|lead| (lead.chord, lead.has_slipped, missing(lead)));
        self.leads.dedup_by_key(|lead| (lead.chord, lead.has_slipped));
        // The user's own finger wins over a guess, then the newest passage, and within that the longest fit.
        let rank = |lead: &&Lead| {
            let is_context = repertoire.note(lead.chord, key).is_none_or(|note| note.is_context);
            (missing(lead), is_context, repertoire.chords[lead.chord].passage, Reverse(lead.fitted))
        };
        let best = self.leads.iter().filter(|lead| !lead.has_slipped).min_by_key(rank)?;
        let Known { hand, finger, .. } = repertoire.note(best.chord, key)?;
        (missing(best) <= NOTES_FROM_BEGINNING - TIPPING_NOTES).then_some(Sighting {
            hand,
            finger,
            is_sure: best.is_sure(),
        })
    }
}
