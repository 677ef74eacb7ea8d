//! A song with tempos, a metre and a loop, played as different hosts play it.

use std::ops::Range;

use clack_host::events::event_types::{TransportEvent, TransportFlags};
use clack_host::prelude::EventBuffer;
use clack_host::utils::BeatTime;

use super::daw::{midi, transport};
use super::host::ClapHost;
use crate::piano::{AtBeat, TempoMap, Timeline};

/// How a host shows that its loop wraps.
#[derive(Clone, Copy, Debug)]
pub enum Wrapping {
    /// It ends a block there.
    AtBlock,
    /// Its position jumps this long after the notes do, and so in the next block at the earliest.
    After(f64),
}

#[derive(Clone)]
pub struct Song {
    /// Each note's beat and pitch.
    pub notes: Vec<(f64, u8)>,
    /// The beats that each of the first notes lasts. The others last 0.9.
    pub lengths: Vec<f64>,
    /// A beat, a controller and its value, in order.
    pub controls: Vec<(f64, u8, u8)>,
    /// Whether the host sends the notes and controllers that hold where it begins to play.
    pub chases: bool,
    /// A beat, and the beats a minute from there on.
    pub tempos: Vec<(f64, f64)>,
    pub beats_a_bar: u16,
    pub block: u64,
}

impl Song {
    /// A tune that never repeats itself, with a note on each of `beats`.
    pub fn new(beats: usize) -> Self {
        let mut rng = fastrand::Rng::with_seed(9);
        let notes = (0..beats).map(|beat| (beat as f64, [60, 62, 64, 65, 67, 69][rng.usize(..6)])).collect();
        Self {
            notes,
            lengths: Vec::new(),
            controls: Vec::new(),
            chases: false,
            tempos: vec![(0.0, 120.0)],
            beats_a_bar: 4,
            block: 1024,
        }
    }

    fn map(&self) -> TempoMap {
        TempoMap {
            tempos: self.tempos.iter().map(|&(beat, bpm)| AtBeat { beat, value: 60.0 / bpm }).collect(),
            ..TempoMap::default()
        }
    }

    fn transport_at(&self, beat: f64, is_playing: bool) -> TransportEvent {
        let map = self.map();
        let bar = (beat / f64::from(self.beats_a_bar)).floor();
        TransportEvent {
            song_pos_beats: BeatTime::from_float(beat),
            bar_start: BeatTime::from_float(bar * f64::from(self.beats_a_bar)),
            bar_number: bar as i32,
            time_signature_numerator: self.beats_a_bar,
            ..transport(Timeline::new(&map, 0.0).seconds(beat), 60.0 / map.quarter_s_at(beat), is_playing)
        }
    }

    /// Plays `beats`, and stops at their end.
    pub fn play(&self, host: &mut ClapHost, beats: Range<f64>) {
        self.play_laps(host, std::slice::from_ref(&beats), None);
        self.stand_at(host, beats.end);
    }

    /// Plays from `from` into the loop, goes round twice, and stops at `until` in the third lap.
    pub fn play_loop(&self, host: &mut ClapHost, from: f64, looped: Range<f64>, until: f64, wrapping: Wrapping) {
        let laps = [from..looped.end, looped.clone(), looped.clone(), looped.start..until];
        self.play_laps(host, &laps, Some((looped, wrapping)));
        self.stand_at(host, until);
    }

    pub fn stand_at(&self, host: &mut ClapHost, beat: f64) {
        host.process([vec![0.0; 64], vec![0.0; 64]], &EventBuffer::new(), Some(&self.transport_at(beat, false)));
    }

    pub fn play_laps(&self, host: &mut ClapHost, laps: &[Range<f64>], looping: Option<(Range<f64>, Wrapping)>) {
        let timeline = Timeline::new(&self.map(), 0.0);
        let rate = host.sample_rate;
        let sample = |beat: f64| (timeline.seconds(beat) * rate).round() as i64;
        // Each lap's first sample, counted from the start of playing.
        let mut starts = vec![0];
        let mut messages = Vec::new();
        for lap in laps {
            let shift = starts[starts.len() - 1] - sample(lap.start);
            let mut due = Vec::new();
            for &(beat, number, value) in &self.controls {
                let is_held =
                    self.controls.iter().rfind(|it| it.1 == number && it.0 < lap.start).is_some_and(|it| it.0 == beat);
                if lap.contains(&beat) || (self.chases && is_held) {
                    due.push((sample(beat.max(lap.start)), [0xB0, number, value]));
                }
            }
            for (index, &(beat, pitch)) in self.notes.iter().enumerate() {
                let end = beat + self.lengths.get(index).unwrap_or(&0.9);
                if lap.contains(&beat) || (self.chases && beat < lap.start && end > lap.start) {
                    due.push((sample(beat.max(lap.start)), [0x90, pitch, 80]));
                    due.push((sample(end), [0x80, pitch, 0]));
                }
            }
            // At the end of a lap the host ends its notes and lifts the pedal.
            due.extend(self.controls.first().map(|_| (sample(lap.end), [0xB0, 64, 0])));
            due.sort_by_key(|message| message.0);
            messages.extend(due.into_iter().map(|(time, bytes)| (shift + time.min(sample(lap.end) - 1), bytes)));
            starts.push(shift + sample(lap.end));
        }
        let (splits, delay) = match looping {
            Some((_, Wrapping::After(delay_s))) => (&starts[laps.len()..], (delay_s * rate) as i64),
            _ => (&starts[1..], 0),
        };
        let mut now = 0;
        while let Some(&split) = splits.iter().find(|&&split| split > now) {
            let end = split.min(now + self.block as i64);
            let lap = starts[1..laps.len()].partition_point(|&start| start + delay <= now);
            let song_s = (sample(laps[lap].start) + now - starts[lap]) as f64 / rate;
            let mut transport = self.transport_at(timeline.beat(song_s), true);
            if let Some((looped, _)) = &looping {
                transport.flags |= TransportFlags::IS_LOOP_ACTIVE;
                transport.loop_start_beats = BeatTime::from_float(looped.start);
                transport.loop_end_beats = BeatTime::from_float(looped.end);
            }
            let due = messages.iter().filter(|message| (now..end).contains(&message.0));
            let events = midi(&due.map(|&(time, bytes)| ((time - now) as u32, bytes)).collect::<Vec<_>>());
            let silence = vec![0.0; (end - now) as usize];
            host.process([silence.clone(), silence], &events, Some(&transport));
            now = end;
        }
    }
}
