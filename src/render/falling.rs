//! The coming notes, as they fall towards their keys.

use crate::engine::Mark;
use crate::piano::Key;
use crate::playback::Flow;

/// A note takes this long to fall from the top. Sixteenths at 120 then keep their numbers apart.
const FALL_S: f64 = 1.4;
const MAX_NOTES: usize = 400;

/// One note on its way down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FallingNote {
    pub key: Key,
    pub mark: Mark,
    /// Its two ends, from 0 at the keys to 1 at the top of the picture.
    pub heights: [f32; 2],
    /// Whether it is the other hand's, while one is played or practised.
    pub is_dimmed: bool,
}

impl FallingNote {
    /// The notes that are in view. As a loop's end comes, its start follows.
    pub fn of(flow: &Flow) -> Vec<Self> {
        /// A note on a bar line belongs to the bar that it begins.
        const ROUNDING_S: f64 = 1e-4;
        let script = &*flow.script;
        let laps = flow
            .lap_s
            .iter()
            .flat_map(|lap_s| (1..).map(move |lap| (lap_s, f64::from(lap) * (lap_s.end - lap_s.start))));
        let stretches =
            [(&flow.span_s, 0.0)].into_iter().chain(laps).map(|(span_s, later_s)| (span_s, flow.position_s - later_s));
        let in_view = stretches.take_while(|(span_s, position_s)| span_s.start < position_s + 1.1 * FALL_S);
        let notes = in_view.flat_map(|(span_s, position_s)| {
            script.sounding(position_s..position_s + 1.1 * FALL_S).filter_map(move |index| {
                let note = Some(script.note(index)).filter(|note| span_s.contains(&(note.onset_s + ROUNDING_S)))?;
                let choice = script.choice(index)?;
                let ends_s = [note.onset_s, note.offset_s.min(span_s.end)];
                let heights = ends_s.map(|time_s| ((time_s - position_s) / FALL_S).min(2.0) as f32);
                Some(Self {
                    key: note.key()?,
                    mark: Mark::scripted(note, choice),
                    heights,
                    is_dimmed: !script.is_for(index, flow.hands),
                })
            })
        });
        notes.take(MAX_NOTES).collect()
    }
}
