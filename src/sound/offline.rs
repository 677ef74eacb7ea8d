//! A piece's sound as a WAV file, for a video.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, Write};
use std::ops::Range;
use std::path::Path;

use super::applause::{Applause, SAMPLE_RATE};
use super::click::Click;
use super::font::Font;
use super::instrument::Instrument;
use super::mastering::{BLOCK, Meter};
use crate::error::Error;
use crate::motion::ease;
use crate::piano::{Input, KeyMove, Note, Pulse, TimedPiece, key_moves, key_strokes};

/// A WAV file counts its bytes in 32 bits.
const MAX_LENGTH_S: f64 = 6.0 * 3600.0;
/// Whatever still sounds at the end dies away within this time.
const ENDING_S: f64 = 0.3;
/// A note on the first sample may begin this much before it.
const ROUNDING_S: f64 = 1e-3;
/// More gain is limited more, so a shortfall is made up for this many times over.
const OVERCORRECTION: f64 = 1.2;

/// What sounds besides the piano.
#[derive(Default)]
pub struct Additions<'a> {
    pub clicks: &'a [Pulse],
    pub applause_s: Vec<Range<f64>>,
}

/// Writes the notes that begin within `span_s` at a steady loudness, with the `additions`. `check` is called
/// now and then, and may stop the work with an error.
pub fn write_wav(
    path: &Path,
    piece: &TimedPiece,
    span_s: Range<f64>,
    additions: Additions,
    font: Option<&Font>,
    check: impl Fn() -> Result<(), Error>,
) -> Result<(), Error> {
    if span_s.end - span_s.start > MAX_LENGTH_S {
        return Err(Error::over_limit("sound is made for at most six hours; choose a range, or no sound"));
    }
    let frame_at = |time_s: f64| ((time_s - span_s.start) * f64::from(SAMPLE_RATE)).round().max(0.0) as usize;
    let inputs = inputs(piece, span_s.start).into_iter().map(|(time_s, input)| (frame_at(time_s), input));
    let instrument = match font {
        Some(font) => Instrument::of_font(font, SAMPLE_RATE as f32)?,
        None => Instrument::built_in(SAMPLE_RATE as f32),
    };
    let raw = RawSound::play(instrument, inputs, frame_at(span_s.end), &check)?;

    // The limiter takes a little loudness away, which a second try makes up for.
    let mut limited = Meter::new(SAMPLE_RATE)?;
    raw.replay(&raw.meter.gains(raw.meter.shortfall_db()), |_, block| check().and_then(|()| limited.add(block)))?;
    let gains = raw.meter.gains(raw.meter.shortfall_db() + OVERCORRECTION * limited.shortfall_db());

    let spec = hound::WavSpec {
        channels: 2,
        sample_rate: SAMPLE_RATE,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut writer = hound::WavWriter::create(path, spec).map_err(Error::of_encoder)?;
    let applause = Applause::new(additions.applause_s)?;
    let mut clicks = additions.clicks.iter().peekable();
    let mut click = Click::default();
    raw.replay(&gains, |first, block| {
        for (at, &[left, right]) in (first..).zip(block) {
            if let Some(pulse) = clicks.next_if(|pulse| frame_at(pulse.time_s) <= at) {
                click = Click::new(pulse.count == 1, SAMPLE_RATE as f32);
            }
            let claps = applause.at(span_s.start + at as f64 / f64::from(SAMPLE_RATE));
            let (mut left, mut right) = ([left + claps[0]], [right + claps[1]]);
            click.add_to(&mut left, &mut right);
            for value in [left[0], right[0]] {
                writer.write_sample((value * f32::from(i16::MAX)).round() as i16).map_err(Error::of_encoder)?;
            }
        }
        check()
    })?;
    writer.finalize().map_err(Error::of_encoder)
}

/// The moves of the pedals, and of the keys that are struck from `start_s` on, in order of time.
fn inputs(piece: &TimedPiece, start_s: f64) -> Vec<(f64, Input)> {
    let strokes = key_strokes(&piece.notes).into_iter();
    let notes: Vec<Note> = strokes.filter(|note| note.onset_s > start_s - ROUNDING_S).collect();
    let keys = key_moves(&notes).into_iter().filter_map(|KeyMove { time_s, index, down }| {
        Some((time_s, Input::note(notes[index].pitch, if down { notes[index].velocity } else { 0 })?))
    });
    let mut inputs: Vec<(f64, Input)> =
        keys.chain(piece.pedal_depths().into_iter().map(|moved| (moved.time_s, moved.input()))).collect();
    inputs.sort_by(|a, b| a.0.total_cmp(&b.0));
    inputs
}

/// A sound as it was played, before any gain, in a temporary file, and its measurements.
struct RawSound {
    file: File,
    frames: usize,
    meter: Meter,
}

impl RawSound {
    /// Each of `inputs` comes with its frame.
    fn play(
        mut instrument: Instrument,
        inputs: impl Iterator<Item = (usize, Input)>,
        frames: usize,
        check: impl Fn() -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let mut output = BufWriter::new(tempfile::tempfile()?);
        let mut meter = Meter::new(SAMPLE_RATE)?;
        let mut inputs = inputs.peekable();
        let ending = (ENDING_S as f32 * SAMPLE_RATE as f32).min(frames as f32 / 4.0);
        for first in (0..frames).step_by(BLOCK) {
            check()?;
            let (mut left, mut right) = ([0.0; BLOCK], [0.0; BLOCK]);
            let (mut at, count) = (0, BLOCK.min(frames - first));
            while at < count {
                while let Some((_, input)) = inputs.next_if(|&(frame, _)| frame <= first + at) {
                    instrument.play(input);
                }
                let end = inputs.peek().map_or(count, |&(frame, _)| count.min(frame - first));
                instrument.render_unlimited(&mut left[at..end], &mut right[at..end]);
                at = end;
            }
            let faded =
                |at: usize| [left[at], right[at]].map(|it| it * ease(0.0, ending, (frames - first - at) as f32));
            let block: Vec<[f32; 2]> = (0..count).map(faded).collect();
            meter.add(&block)?;
            output.write_all(bytemuck::cast_slice(&block))?;
        }
        Ok(Self { file: output.into_inner().map_err(|failure| failure.into_error())?, frames, meter })
    }

    /// Hands each block to `receive` with the number of its first frame, after the `gains` at the blocks' edges.
    fn replay(
        &self,
        gains: &[f32],
        mut receive: impl FnMut(usize, &[[f32; 2]]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut input = BufReader::new(&self.file);
        input.rewind()?;
        for (first, &[from, to]) in (0..self.frames).step_by(BLOCK).zip(gains.array_windows()) {
            let block = &mut [[0.0_f32; 2]; BLOCK][..BLOCK.min(self.frames - first)];
            input.read_exact(bytemuck::cast_slice_mut(block))?;
            for (at, frame) in block.iter_mut().enumerate() {
                *frame = frame.map(|it| it * (from + (to - from) * at as f32 / BLOCK as f32));
            }
            receive(first, block)?;
        }
        Ok(())
    }
}
