//! The host's events: what they mean for the hands, and how each is passed on.

use std::borrow::{Borrow, BorrowMut};
use std::ptr::NonNull;

use nice_plug::midi::Key;
use nice_plug::prelude::{NoteEvent, SysExMessage};

use crate::piano::Input;

/// The longest SysEx message that passes, with its F0 and F7. It holds a whole MIDI Tuning dump.
/// Each of the host's queued events takes this much room.
pub const LONGEST_SYSEX: usize = 512;
const ARENA_BYTES: usize = 128 * LONGEST_SYSEX;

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

pub fn forwarded(event: NoteEvent<SysEx>, arena: &mut SysExArena) -> NoteEvent<SysEx> {
    match event {
        // The framework cannot send a choke, and without one the piano's note would hang.
        NoteEvent::Choke { timing, voice_id, channel, key } => {
            NoteEvent::NoteOff { timing, voice_id, channel, key, velocity: 0.0 }
        }
        NoteEvent::MidiSysEx { timing, message } => NoteEvent::MidiSysEx { timing, message: arena.keep(message) },
        other => other,
    }
}

/// A SysEx message. The framework hands the host a pointer into a copy on its stack, but a VST3 host
/// may read it only after `process` returns. So an outgoing message points into the arena.
#[derive(Clone, Debug, PartialEq)]
pub struct SysEx {
    bytes: [u8; LONGEST_SYSEX],
    length: usize,
    kept: Option<NonNull<u8>>,
}

// SAFETY: `kept` is set and read only within one call of `process`, on one thread.
unsafe impl Send for SysEx {}
unsafe impl Sync for SysEx {}

impl Borrow<[u8]> for SysEx {
    fn borrow(&self) -> &[u8] {
        // SAFETY: the arena outlives the call, and holds `length` bytes there that nothing writes to.
        self.kept.map_or(&self.bytes[..self.length], |start| unsafe {
            std::slice::from_raw_parts(start.as_ptr(), self.length)
        })
    }
}

impl BorrowMut<[u8]> for SysEx {
    fn borrow_mut(&mut self) -> &mut [u8] {
        self.kept = None;
        &mut self.bytes[..self.length]
    }
}

impl SysExMessage for SysEx {
    type Buffer = Self;

    fn from_buffer(buffer: &[u8]) -> Option<Self> {
        // The framework also offers clock and other system messages here, and would send them as SysEx.
        if matches!(buffer.first(), None | Some(0x80..=0xEF | 0xF1..=0xF6 | 0xF8..)) {
            return None;
        }
        let mut message = Self { bytes: [0; LONGEST_SYSEX], length: buffer.len(), kept: None };
        message.bytes.get_mut(..buffer.len())?.copy_from_slice(buffer);
        Some(message)
    }

    fn as_buffer(&self) -> (Self, usize) {
        (self.clone(), self.length)
    }
}

/// Room for outgoing SysEx. It is used round and round, since one call of the host's can be split
/// into many blocks of ours.
pub struct SysExArena {
    bytes: Box<[u8]>,
    used: usize,
}

impl SysExArena {
    pub fn new() -> Self {
        Self { bytes: vec![0; ARENA_BYTES].into(), used: 0 }
    }

    fn keep(&mut self, message: SysEx) -> SysEx {
        let start = if self.used + message.length > ARENA_BYTES { 0 } else { self.used };
        self.used = start + message.length;
        let room = &mut self.bytes[start..self.used];
        room.copy_from_slice(&message.bytes[..message.length]);
        SysEx { kept: NonNull::new(room.as_mut_ptr()), ..message }
    }
}
