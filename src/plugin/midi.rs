//! The host's events: what they mean for the hands, and how each is passed on.

use nice_plug::midi::Key;
use nice_plug::prelude::NoteEvent;

use super::sysex::SysEx;
use crate::piano::Input;

pub fn input(event: &NoteEvent<SysEx>) -> Option<Input> {
    let seven_bits = |value: f32| (value * 127.0).round().clamp(0.0, 127.0) as u8;
    match *event {
        NoteEvent::NoteOn { key: Key::Number(pitch), velocity, .. } => {
            Input::note(pitch, seven_bits(velocity).max(u8::from(velocity > 0.0)))
        }
        NoteEvent::NoteOff { key, .. } | NoteEvent::Choke { key, .. } => {
            key.number().map_or(Some(Input::ReleaseAll), |pitch| Input::note(pitch, 0))
        }
        NoteEvent::MidiCC { cc, value, .. } => Input::control(cc, seven_bits(value)),
        _ => None,
    }
}

pub fn forwarded(event: NoteEvent<SysEx>) -> NoteEvent<SysEx> {
    match event {
        // The framework cannot send a choke, and without one the piano's note would hang.
        NoteEvent::Choke { timing, voice_id, channel, key } => {
            NoteEvent::NoteOff { timing, voice_id, channel, key, velocity: 0.0 }
        }
        other => other,
    }
}
