//! What the figures of an export do besides playing: walking on, gestures, and walking off.

use std::sync::Arc;

use super::options::ExportOptions;
use super::source::ExportSource;
use crate::body::{self, Gesture};
use crate::character::Cast;
use crate::engine::{BodyEvent, Event, Performance, Presence};

/// The figures sit for this long before time 0, while their hands go from the lap to the keys.
const SETTLING_S: f64 = 3.2;
/// They rise this long after the last note.
const PAUSE_S: f64 = 1.4;
/// A performance begins this long before its first frame, when a figure that walks on is already on its way.
const HEAD_START_S: f64 = 1.0;

/// The cast of an export, and all its gestures.
#[derive(Clone)]
pub struct Staging {
    /// It is empty if only hands are shown.
    pub cast: Cast,
    presence: Presence,
    gestures: Vec<(f64, Arc<Gesture>)>,
    /// When walking on begins, and when walking off or a late gesture ends.
    pub start_s: Option<f64>,
    pub end_s: Option<f64>,
}

impl Staging {
    pub fn new(source: &ExportSource, options: &ExportOptions, presence: Presence) -> Self {
        let cast = if presence == Presence::HandsOnly { Cast::default() } else { source.cast(options.look.pianist) };
        let mut staging = Self { cast, presence, gestures: options.gestures.clone(), start_s: None, end_s: None };
        // A gesture after the last note is seen to its end.
        let ends_s = options.gestures.iter().map(|(time_s, gesture)| time_s + gesture.duration_s() + PAUSE_S);
        staging.end_s = ends_s.reduce(f64::max).filter(|&end_s| end_s > source.piece.end_s() + options.ring_out_s);
        let skeletons = staging.cast.skeletons();
        if options.walks_on && !skeletons.is_empty() {
            let gesture = body::walk_on(&skeletons);
            let begins_s = -(gesture.duration_s() + SETTLING_S).ceil();
            staging.start_s = Some(begins_s + HEAD_START_S);
            staging.gestures.push((begins_s, Arc::new(gesture)));
        }
        if options.walks_off && !skeletons.is_empty() {
            let gesture = body::walk_off(&skeletons);
            let begins_s = source.piece.end_s() + PAUSE_S;
            staging.end_s = Some(begins_s + gesture.duration_s());
            staging.gestures.push((begins_s, Arc::new(gesture)));
        }
        staging
    }

    /// The motion, of which no frame before `start_s` will be asked for.
    pub fn performance(&self, source: &ExportSource, start_s: f64) -> Performance {
        if self.cast.0.is_empty() {
            return source.performance();
        }
        let mut performance =
            source.performance_of(&self.cast.skeletons(), self.start_s.unwrap_or(start_s).min(start_s));
        performance.send(f64::MIN, Event::Body(BodyEvent::Presence(self.presence)));
        for (time_s, gesture) in &self.gestures {
            performance.send(*time_s, Event::Body(BodyEvent::Gesture { gesture: Arc::clone(gesture), repeats: false }));
        }
        performance
    }
}
