//! The system's default microphone, which is open only while the mouth follows it.

use std::sync::Arc;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{FromSample, SampleFormat, SizedSample, StreamConfig};

use super::audio_system::{Failure, StreamHealth};
use super::watcher::Watcher;
use crate::capture::{VoiceTap, voice_queue};
use crate::solver::{Command, SolverHandle};

/// It is told whether it should be on.
pub type Microphone = Watcher<bool, ()>;

/// A microphone that is off. Once on, it is tried again whenever it has gone.
pub fn watch_microphone(solver: &Arc<SolverHandle>) -> Microphone {
    let listening = Arc::clone(solver);
    Watcher::start(Arc::clone(solver), false, move || {
        let mut running: Option<(cpal::Stream, StreamHealth)> = None;
        move |&is_on: &bool| {
            running.take_if(|(_, health)| !is_on || health.has_ended());
            let opened = (is_on && running.is_none()).then(|| open(&listening).map(|opened| running = Some(opened)));
            (
                (),
                opened
                    .and_then(Result::err)
                    .iter()
                    .map(|cause| {
                        format!("The microphone cannot be opened: {}.", cause.to_string().trim_end_matches('.'))
                    })
                    .collect(),
            )
        }
    })
}

fn open(solver: &SolverHandle) -> Result<(cpal::Stream, StreamHealth), Failure> {
    let device = cpal::default_host().default_input_device().ok_or("none is connected")?;
    let supported = device.default_input_config()?;
    let build = match supported.sample_format() {
        SampleFormat::I16 => build::<i16>,
        SampleFormat::I24 => build::<cpal::I24>,
        SampleFormat::I32 => build::<i32>,
        SampleFormat::U16 => build::<u16>,
        _ => build::<f32>,
    };
    let (health, (tap, listener)) = (StreamHealth::default(), voice_queue(supported.sample_rate() as f32));
    let stream = build(&device, supported.config(), tap, health.clone())?;
    stream.play()?;
    solver.send(Command::SetVoice(Box::new(listener)));
    Ok((stream, health))
}

fn build<T: SizedSample>(
    device: &cpal::Device,
    config: StreamConfig,
    mut tap: VoiceTap,
    health: StreamHealth,
) -> Result<cpal::Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let channels = usize::from(config.channels).max(1);
    // An interface may have the microphone on any of its inputs.
    let copy = move |input: &[T], _: &cpal::InputCallbackInfo| {
        tap.push(input.chunks(channels).map(|frame| frame.iter().map(|sample| sample.to_sample::<f32>()).sum()));
    };
    device.build_input_stream(config, copy, move |error| health.report(error.kind()), None)
}
