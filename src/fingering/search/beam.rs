//! The ways in which one hand may have fingered its notes so far.

use super::anatomy::Position;
use super::figure::Figure;
use super::holding::MAX_OVERLAP_S;
use super::trail::{NodeId, Trail};
use crate::fingering::strike::{NoteId, Strike};
use crate::piano::Finger;

/// The most notes that a hand strikes at once: six keys, and some of them in two voices.
pub const MAX_NOTES: usize = 8;
/// The most keys that all paths together hold.
pub const MAX_KEYS: usize = 2 * MAX_NOTES;
/// The weight of the latest overlap in the moving average [`HandBeam::short_overlap_share`].
const OVERLAP_LEARNING_RATE: f32 = 0.35;

/// The finger on each of a hand's keys, or `None` where it has been let go.
pub type Posture = [Option<Finger>; MAX_KEYS];

/// One fingering of a hand's notes, and the state in which it leaves the hand.
#[derive(Clone, Copy)]
pub struct Path {
    pub posture: Posture,
    /// A bit for each key that has changed finger. It does so once at most.
    pub handed_over: u16,
    pub position: Position,
    /// The fingers of the latest chords, as a byte for each.
    pub chords: u64,
    /// The cost above that of the best path.
    pub cost: f32,
    pub node: NodeId,
}

/// One hand after some notes, with the cheapest fingerings that leave it in different states.
#[derive(Clone)]
pub struct HandBeam {
    /// The keys that were down at its latest chord, and then that chord's, in outward order.
    pub keys: Vec<Strike>,
    /// The index of the latest chord's first key.
    pub latest_chord: usize,
    pub figure: Figure,
    /// Of the keys that lately stayed down into the hand's next note, the share that rose soon after.
    /// It is near 1 for a sequencer whose notes overlap, and near 0 for a player who holds voices.
    pub short_overlap_share: f32,
    /// The cheapest comes first.
    pub paths: Vec<Path>,
}

impl Default for HandBeam {
    fn default() -> Self {
        let path = Path {
            posture: [None; _],
            handed_over: 0,
            position: Position::ANYWHERE,
            chords: 0,
            cost: 0.0,
            node: Trail::ROOT,
        };
        Self {
            keys: Vec::new(),
            latest_chord: 0,
            figure: Figure::default(),
            short_overlap_share: 0.0,
            paths: vec![path],
        }
    }
}

impl HandBeam {
    /// Records that the key of note `id` rose at `time_s`. If this hand has played another note since,
    /// `overlap_s` is the time from that note's onset to the release.
    pub fn release(&mut self, id: NoteId, time_s: f64, overlap_s: Option<f64>) {
        if let Some(overlap_s) = overlap_s {
            let is_short = overlap_s < MAX_OVERLAP_S;
            self.short_overlap_share += OVERLAP_LEARNING_RATE * (f32::from(is_short) - self.short_overlap_share);
        }
        for key in self.keys.iter_mut().filter(|key| key.id == id) {
            key.offset_s = time_s;
        }
    }
}
