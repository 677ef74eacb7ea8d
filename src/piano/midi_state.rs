//! What is down on a MIDI input, so that each message ends only the notes that it names.

use super::input::{Input, LeftPedal};
use super::key::Key;

/// The numbers of the controllers that concern a piano.
pub mod controller {
    pub const SUSTAIN: u8 = 64;
    pub const SOSTENUTO: u8 = 66;
    pub const SOFT: u8 = 67;
    pub const ALL_SOUND_OFF: u8 = 120;
    pub const RESET_ALL: u8 = 121;
    pub const ALL_NOTES_OFF: u8 = 123;
    /// The last of the four changes of mode that follow [`ALL_NOTES_OFF`] and imply it.
    pub const POLY_MODE: u8 = 127;
}

/// Which notes a message is for. What is `None` matches any note, as a CLAP wildcard does.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoteAddress {
    pub channel: Option<u8>,
    pub pitch: Option<u8>,
    /// The host's own number for one note.
    pub id: Option<i32>,
}

impl NoteAddress {
    fn names(self, note: Self) -> bool {
        fn agree<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
            a.is_none() || b.is_none() || a == b
        }
        // A note that began without an ID can still be named by its key, but not by an ID alone.
        let is_unknown_id = self.id.is_some() && note.id.is_none() && self.pitch.is_none();
        agree(self.channel, note.channel) && agree(self.pitch, note.pitch) && agree(self.id, note.id) && !is_unknown_id
    }
}

/// Turns the messages of all channels into the input of one piano. It never allocates.
pub struct MidiState {
    /// The latest note on each key that is down.
    notes: [Option<NoteAddress>; Key::COUNT],
    /// A bit for each channel whose pedal is down.
    pedals: u16,
    /// Whether each [`LeftPedal`] is down.
    left_pedals: [bool; 2],
}

impl Default for MidiState {
    fn default() -> Self {
        Self { notes: [None; Key::COUNT], pedals: 0, left_pedals: [false; 2] }
    }
}

impl MidiState {
    /// Takes the bytes of one MIDI message.
    pub fn message(&mut self, bytes: &[u8], emit: &mut impl FnMut(Input)) {
        let &[status, first, second] = bytes else { return };
        let channel = status & 0x0F;
        let address = NoteAddress { channel: Some(channel), pitch: Some(first), id: None };
        match status & 0xF0 {
            0x80 => self.note_off(address, emit),
            0x90 => self.note_on(address, second, emit),
            0xB0 => self.control(channel, first, second, emit),
            _ => {}
        }
    }

    /// With velocity 0 this is a note-off. Outside the 88 keys it is nothing.
    pub fn note_on(&mut self, address: NoteAddress, velocity: u8, emit: &mut impl FnMut(Input)) {
        let Some(key) = address.pitch.and_then(Key::from_pitch) else { return };
        if velocity == 0 {
            return self.note_off(address, emit);
        }
        self.notes[key.index()] = Some(address);
        emit(Input::Press(key, velocity.min(127)));
    }

    pub fn note_off(&mut self, address: NoteAddress, emit: &mut impl FnMut(Input)) {
        for (key, note) in Key::all().zip(&mut self.notes) {
            if note.take_if(|note| address.names(*note)).is_some() {
                emit(Input::Release(key));
            }
        }
    }

    pub fn control(&mut self, channel: u8, number: u8, value: u8, emit: &mut impl FnMut(Input)) {
        let whole_channel = NoteAddress { channel: Some(channel), ..NoteAddress::default() };
        match number {
            controller::SUSTAIN => self.pedal(channel, value >= 64, emit),
            controller::RESET_ALL => self.pedal(channel, false, emit),
            controller::ALL_NOTES_OFF..=controller::POLY_MODE => self.note_off(whole_channel, emit),
            controller::ALL_SOUND_OFF => {
                self.note_off(whole_channel, emit);
                // The pedal stays down and what it held stops, which on a piano is a change of pedal.
                if self.pedals & channel_bit(channel) != 0 {
                    emit(Input::Pedal(false));
                    emit(Input::Pedal(true));
                }
            }
            _ => {
                if let Some(pedal) = LeftPedal::of_controller(number) {
                    self.left_pedals[pedal as usize] = value >= 64;
                    emit(Input::LeftPedal(LeftPedal::held(self.left_pedals)));
                }
            }
        }
    }

    /// Lets go of the keys and the pedal that this input holds down.
    pub fn release_all(&mut self, emit: &mut impl FnMut(Input)) {
        self.note_off(NoteAddress::default(), emit);
        if std::mem::take(&mut self.pedals) != 0 {
            emit(Input::Pedal(false));
        }
    }

    fn pedal(&mut self, channel: u8, is_down: bool, emit: &mut impl FnMut(Input)) {
        self.pedals = if is_down { self.pedals | channel_bit(channel) } else { self.pedals & !channel_bit(channel) };
        emit(Input::Pedal(self.pedals != 0));
    }
}

fn channel_bit(channel: u8) -> u16 {
    1 << (channel & 0x0F)
}
