//! The keys that the player has pressed lately, with the fingers that the picture gave them.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::engine::{Engine, Mark};
use crate::piano::Key;
use crate::script::PlayedNote;

const MAX_NOTES: usize = 96;
/// By this long after its onset, the picture has a finger on a key.
const LANDED_S: f64 = 0.07;

#[derive(Default)]
pub struct RecentNotes {
    /// The presses that the picture has yet to reach.
    unseen: VecDeque<(f64, Key)>,
    /// Oldest first.
    pub notes: Arc<[PlayedNote]>,
}

impl RecentNotes {
    pub fn press(&mut self, key: Key, time_s: f64) {
        self.unseen.drain(..(self.unseen.len() + 1).saturating_sub(MAX_NOTES));
        self.unseen.push_back((time_s, key));
    }

    pub fn update(&mut self, engine: &Engine) {
        let count = self.unseen.partition_point(|&(time_s, _)| time_s + LANDED_S <= engine.time_s());
        if count == 0 {
            return;
        }
        let keys = engine.frame().keys;
        let marked = |(time_s, key): (f64, Key)| {
            let Mark { hand, finger, .. } = keys[key.index()].mark?;
            Some(PlayedNote { time_s, key, hand, finger })
        };
        let kept = &self.notes[(self.notes.len() + count).saturating_sub(MAX_NOTES)..];
        self.notes = kept.iter().copied().chain(self.unseen.drain(..count).filter_map(marked)).collect();
    }
}
