//! The way of a voice from an audio thread, which only copies its samples, to the thread that listens.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rtrb::{Consumer, Producer, RingBuffer};

use super::voice::Voice;
use crate::body::Face;

/// The queue holds this much sound. What does not fit is dropped.
const CAPACITY_S: f32 = 0.25;

/// The audio thread's end.
pub struct VoiceTap {
    samples: Producer<f32>,
    is_on: Arc<AtomicBool>,
}

pub struct VoiceListener {
    samples: Consumer<f32>,
    is_on: Arc<AtomicBool>,
    voice: Voice,
}

/// Both ends of a queue, which takes nothing until its listener is on.
pub fn voice_queue(sample_rate: f32) -> (VoiceTap, VoiceListener) {
    let (producer, consumer) = RingBuffer::new((CAPACITY_S * sample_rate) as usize);
    let is_on = Arc::<AtomicBool>::default();
    let tap = VoiceTap { samples: producer, is_on: Arc::clone(&is_on) };
    (tap, VoiceListener { samples: consumer, is_on, voice: Voice::new(sample_rate) })
}

impl VoiceTap {
    /// It neither allocates nor waits.
    pub fn push(&mut self, samples: impl Iterator<Item = f32>) {
        if self.is_on.load(Relaxed) {
            samples.take(self.samples.slots()).for_each(|sample| _ = self.samples.push(sample));
        }
    }
}

impl VoiceListener {
    /// The mouth, if it `is_on` and any sound has come since the last call.
    pub fn listen(&mut self, is_on: bool) -> Option<Face> {
        self.is_on.store(is_on, Relaxed);
        let samples = self.samples.read_chunk(self.samples.slots()).ok().filter(|samples| !samples.is_empty())?;
        self.voice.hear(samples.into_iter());
        is_on.then(|| self.voice.mouth())
    }
}
