use std::cell::RefCell;
use std::sync::{Arc, Weak, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::app::devices::live::{EchoFilter, LiveNotes};
use crate::app::devices::midi_in::{self, InputChoice, InputState, MidiIn};
use crate::app::devices::midi_out::OutputPort;
use crate::app::devices::midi_system::{MidiSystem, OnMessage, PortError, SendMessage};
use crate::app::devices::port::{Port, labels};
use crate::piano::Input;
use crate::playback::MidiOut;

const C4: [u8; 3] = [0x90, 60, 100];

fn port(name: &str, id: &str) -> Port {
    Port { name: name.into(), id: id.into() }
}

/// A computer whose every port is both an input and an output.
#[derive(Default)]
struct Computer {
    is_exclusive: bool,
    ports: Vec<Port>,
    /// The ports that another program holds.
    busy: Vec<Port>,
    listeners: RefCell<Vec<(Port, Weak<Mutex<OnMessage>>)>>,
    sent: Arc<Mutex<Vec<Port>>>,
    /// Each connection fails once this has changed, as when its device was away for a moment.
    replugs: Arc<Mutex<u32>>,
}

impl Computer {
    fn with(ports: &[Port]) -> Self {
        Self { ports: ports.to_vec(), ..Self::default() }
    }

    fn play(&self, from: &Port, bytes: &[u8]) {
        let listeners = self.listeners.borrow();
        for listener in listeners.iter().filter(|(port, _)| port == from).filter_map(|(_, own)| own.upgrade()) {
            listener.lock()(0, bytes);
        }
    }

    /// The ports that the app has open.
    fn held(&self) -> Vec<Port> {
        self.listeners.borrow().iter().filter(|(_, own)| own.strong_count() > 0).map(|(port, _)| port.clone()).collect()
    }
}

impl MidiSystem for Computer {
    type Connection = Arc<Mutex<OnMessage>>;

    fn has_exclusive_ports(&self) -> bool {
        self.is_exclusive
    }

    fn inputs(&self) -> Vec<Port> {
        self.ports.clone()
    }

    fn outputs(&self) -> Vec<Port> {
        self.ports.clone()
    }

    fn open_input(&self, port: &Port, on_message: OnMessage) -> Result<Self::Connection, PortError> {
        if self.busy.contains(port) {
            return Err(PortError::Busy);
        }
        let listener = Arc::new(Mutex::new(on_message));
        self.listeners.borrow_mut().push((port.clone(), Arc::downgrade(&listener)));
        Ok(listener)
    }

    fn open_output(&self, port: &Port) -> Result<SendMessage, PortError> {
        if self.busy.contains(port) {
            return Err(PortError::Busy);
        }
        let (port, sent, replugs) = (port.clone(), Arc::clone(&self.sent), Arc::clone(&self.replugs));
        let opened_at = *replugs.lock();
        Ok(Box::new(move |_| (*replugs.lock() == opened_at).then(|| sent.lock().push(port.clone())).is_some()))
    }
}

/// The app's ports, with the solver's ends.
struct App {
    midi_in: MidiIn<Computer>,
    midi_out: OutputPort,
    heard: mpsc::Receiver<Input>,
    output: Option<MidiOut>,
}

impl App {
    fn new() -> Self {
        let (live, heard) = LiveNotes::new();
        Self { midi_in: MidiIn::new(Arc::clone(&live)), midi_out: OutputPort::new(live), heard, output: None }
    }

    fn heard(&self) -> Vec<Input> {
        self.heard.try_iter().collect()
    }

    /// Looks at the output twice, sends a note, and returns where that went.
    fn send_to(&mut self, computer: &Computer, chosen: &Port) -> Result<Option<Port>, String> {
        for _ in 0..2 {
            self.midi_out.update(computer, Some(chosen), |output| self.output = output)?;
        }
        self.output.iter_mut().for_each(|send| send(&C4));
        Ok(computer.sent.lock().pop())
    }
}

#[test]
fn a_saved_port_is_found_again_whatever_the_plug_order() {
    let cases = [
        // ALSA numbers its clients as they come. The first is saved as format 1 did, with no ID.
        (port("P-45:P-45 MIDI 1 24:0", ""), [port("Pads:Pads 24:0", "24:0"), port("P-45:P-45 MIDI 1 28:0", "28:0")]),
        (
            port("P-45:P-45 MIDI 1 24:0", "24:0"),
            [port("Pads:Pads 24:0", "24:0"), port("P-45:P-45 MIDI 1 28:0", "28:0")],
        ),
        // Windows gives a device's ports one ID, and another socket changes the ID and the names.
        (port("MIDIIN2 (Keylab)", "usb#1"), [port("Keylab", "usb#1"), port("MIDIIN2 (Keylab)", "usb#1")]),
        (port("MIDIIN2 (Keylab)", "usb#1"), [port("2- Keylab", "usb#2"), port("MIDIIN2 (2- Keylab)", "usb#2")]),
        (port("Keylab", "usb#1"), [port("MIDIIN2 (2- Keylab)", "usb#2"), port("2- Keylab", "usb#2")]),
        // CoreMIDI gives two keyboards of one model one name.
        (port("Digital Piano", "902"), [port("Digital Piano", "-17"), port("Digital Piano", "902")]),
    ];
    for (saved, ports) in cases {
        let computer = Computer::with(&ports);
        let mut app = App::new();
        app.midi_in.update(&computer, &InputChoice::Only(saved.clone()), true);
        assert_eq!(computer.held(), [ports[1].clone()], "{saved:?}");
        assert_eq!(app.send_to(&computer, &saved), Ok(Some(ports[1].clone())));
    }
}

#[test]
fn every_port_has_a_label_of_its_own() {
    let ports =
        [port("2- Piano", "b"), port("Piano", "a"), port("P-45:P-45 MIDI 1 24:0", "24:0"), port("88-key 1:x", "c")];
    assert_eq!(labels(&ports), ["Piano #2", "Piano", "P-45:P-45 MIDI 1", "88-key 1:x"]);
}

#[test]
fn a_keyboard_is_heard_when_plugged_in_later_and_only_its_own_keys_rise_when_it_is_pulled_out() {
    let [through, piano, pads] = ["Midi Through:Port-0 14:0", "Piano", "Pads"].map(|name| port(name, name));
    let mut computer = Computer::with(&[through, pads.clone()]);
    let mut app = App::new();
    app.midi_in.update(&computer, &InputChoice::All, false);
    computer.ports.push(piano.clone());
    app.midi_in.update(&computer, &InputChoice::All, false);
    assert_eq!(computer.held(), [pads.clone(), piano.clone()]);
    computer.play(&pads, &[0x90, 36, 100]);
    computer.play(&piano, &C4);
    computer.play(&piano, &[0xB0, 64, 127]);
    assert_eq!(app.heard().len(), 3);

    computer.ports.pop();
    app.midi_in.update(&computer, &InputChoice::All, false);
    assert_eq!(app.heard(), [Input::note(60, 0).unwrap(), Input::sustain(false)]);
    app.midi_in.update(&computer, &InputChoice::None, true);
    assert_eq!(computer.held(), []);
}

#[test]
fn on_windows_a_port_that_was_neither_played_nor_chosen_is_left_to_the_daw() {
    let [piano, faders] = ["Piano", "Faders"].map(|name| port(name, name));
    let computer = Computer { is_exclusive: true, ..Computer::with(&[piano.clone(), faders.clone()]) };
    let mut app = App::new();
    app.midi_in.update(&computer, &InputChoice::All, true);
    computer.play(&piano, &C4);
    computer.play(&faders, &[0xB0, 7, 100]);
    app.midi_in.update(&computer, &InputChoice::All, false);
    assert_eq!(computer.held(), [piano]);
    app.midi_in.update(&computer, &InputChoice::Only(faders.clone()), false);
    assert_eq!(computer.held(), [faders]);
}

#[test]
fn a_busy_port_is_named_and_is_opened_once_it_is_free() {
    let piano = port("2- Piano", "usb#1");
    let mut computer = Computer { busy: vec![piano.clone()], ..Computer::with(std::slice::from_ref(&piano)) };
    let mut app = App::new();
    let problem = midi_in::problem(&app.midi_in.update(&computer, &InputChoice::All, true));
    assert!(problem.unwrap().starts_with("The MIDI input Piano is in use by another program."));
    assert_eq!(app.send_to(&computer, &piano), Err("The MIDI output Piano is in use by another program.".into()));

    computer.busy.clear();
    let inputs = app.midi_in.update(&computer, &InputChoice::All, true);
    assert_eq!((midi_in::problem(&inputs), &inputs[0].1), (None, &InputState::Listening));
    assert_eq!(app.send_to(&computer, &piano), Ok(Some(piano)));
}

#[test]
fn midi_out_opens_late_and_again_after_it_was_unplugged_or_has_failed() {
    let [first, second] = [port("Synth 24:0", "24:0"), port("Synth 32:0", "32:0")];
    let mut computer = Computer::default();
    let mut app = App::new();
    for present in [None, Some(&first), None, Some(&second)] {
        computer.ports = present.into_iter().cloned().collect();
        assert_eq!(app.send_to(&computer, &first), Ok(present.cloned()));
    }
    *computer.replugs.lock() += 1;
    assert_eq!(app.send_to(&computer, &first), Ok(None));
    assert_eq!(app.send_to(&computer, &first), Ok(Some(second)));
}

#[test]
fn what_the_app_sends_is_not_heard_as_the_player() {
    let loopback = port("IAC Driver Bus 1", "5");
    let computer = Computer::with(std::slice::from_ref(&loopback));
    let mut app = App::new();
    app.midi_in.update(&computer, &InputChoice::All, true);
    app.send_to(&computer, &loopback).unwrap();
    for bytes in [[0x93, 60, 100], [0x83, 60, 64], [0x90, 60, 71]] {
        computer.play(&loopback, &bytes);
    }
    assert_eq!(app.heard(), [Input::note(60, 71).unwrap()]);
}

#[test]
fn the_same_note_a_moment_later_is_the_players_and_so_is_every_release() {
    let filter = EchoFilter::default();
    let now = Instant::now();
    let messages = [C4, [0xB0, 64, 127], [0x80, 60, 64], [0xB0, 64, 0]];
    messages.iter().for_each(|bytes| filter.note_sent(bytes, now));
    let echoes = |ms: u64| messages.map(|bytes| filter.is_echo(&bytes, now + Duration::from_millis(ms)));
    assert_eq!([echoes(30), echoes(150)], [[true, true, false, false], [false; 4]]);
}
