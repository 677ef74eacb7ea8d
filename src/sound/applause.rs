//! An audience's applause, of any length, from one short recording.

use std::f32::consts::PI;
use std::ops::Range;

use super::vorbis;
use crate::error::Error;
use crate::motion::ease;

const RECORDING: &[u8] = include_bytes!("../../assets/applause.ogg");
/// The recording's rate.
pub const SAMPLE_RATE: u32 = 48_000;
/// Each channel fades from one stretch of the recording into the next, so that no loop is heard. They have this length.
const GRAIN: usize = 24_000;
/// It swells within the first time, and dies away within the second.
const EDGES_S: [f32; 2] = [0.9, 2.5];
/// It is somewhat softer than the piano.
const GAIN: f32 = 0.15 / 32_768.0;

pub struct Applause {
    recording: Vec<i16>,
    /// When it sounds.
    spans_s: Vec<Range<f64>>,
}

impl Applause {
    pub fn new(spans_s: Vec<Range<f64>>) -> Result<Self, Error> {
        let recording = if spans_s.is_empty() { Ok(Vec::new()) } else { vorbis::decode(RECORDING, usize::MAX) };
        Ok(Self { recording: recording.map_err(Error::of_encoder)?, spans_s })
    }

    /// The left and the right sample at `time_s`.
    pub fn at(&self, time_s: f64) -> [f32; 2] {
        let Some(span_s) = self.spans_s.iter().find(|span_s| span_s.contains(&time_s)) else { return [0.0; 2] };
        let [since_s, until_s] = [time_s - span_s.start, span_s.end - time_s];
        let level = GAIN * ease(0.0, EDGES_S[0], since_s as f32) * ease(0.0, EDGES_S[1], until_s as f32);
        let frame = (since_s * f64::from(SAMPLE_RATE)).round() as usize;
        let grain = |channel: usize, layer: usize| {
            let frame = frame + (channel + 2 * layer) * GRAIN / 4;
            let seed = 4 * (frame / GRAIN) + 2 * layer + channel;
            let start = fastrand::Rng::with_seed(seed as u64).usize(..self.recording.len() - GRAIN);
            f32::from(self.recording[start + frame % GRAIN]) * (PI * (frame % GRAIN) as f32 / GRAIN as f32).sin()
        };
        [0, 1].map(|channel| level * (grain(channel, 0) + grain(channel, 1)))
    }
}
