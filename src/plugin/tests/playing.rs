//! What the host sends is what the hands play, and nothing leaves a key stuck.

use crate::piano::Hand::{Left, Right};
use crate::playback::{PlaybackCommand, PlaybackOptions};
use crate::solver::Command;
use clack_host::events::event_types::{NoteOffEvent, NoteOnEvent};
use clack_host::prelude::*;

use super::daw::{clip, midi};
use super::host::{EFFECT, INSTRUMENT};
use super::watched::{Plugin, eventually};

fn strike(plugin: &mut Plugin, pitches: &[u8]) {
    plugin.process_events(4800, &midi(&pitches.iter().map(|&pitch| (10, [0x90, pitch, 80])).collect::<Vec<_>>()));
}

#[test]
fn the_solver_fingers_what_the_host_sent() {
    let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
    strike(&mut plugin, &[36, 48, 72, 76, 79]);
    assert_eq!(plugin.holding(&[36, 48, 72, 76, 79]), [(Left, 5), (Left, 1), (Right, 1), (Right, 3), (Right, 5)]);
}

#[test]
fn the_parameters_reach_the_hands() {
    let mut plugin = Plugin::new(EFFECT, 48_000.0);
    let usual = plugin.view(|_| true).frame.figure.hands[Left].scale;
    plugin.set("Hands", c"Left only");
    plugin.set("Hand span", c"165");
    strike(&mut plugin, &[84]);
    assert_eq!(plugin.holding(&[84])[0].0, Left);
    plugin.view(|view| (view.frame.figure.hands[Left].scale / usual - 0.75).abs() < 0.01);
}

#[test]
fn two_instances_do_not_interfere() {
    let mut first = Plugin::new(INSTRUMENT, 48_000.0);
    let mut second = Plugin::new(EFFECT, 96_000.0);
    first.set("Hands", c"Right only");
    strike(&mut first, &[40]);
    strike(&mut second, &[41]);
    assert_eq!((first.holding(&[40])[0].0, second.holding(&[41])[0].0), (Right, Left));
    drop(first);
    strike(&mut second, &[80]);
    assert_eq!(second.holding(&[41, 80])[1].0, Right);
}

#[test]
fn every_way_of_ending_a_note_lifts_its_key() {
    let clap = |event: &dyn AsRef<UnknownEvent>| {
        let mut events = EventBuffer::new();
        events.push(event.as_ref());
        events
    };
    let endings = [
        midi(&[(0, [0x90, 60, 0])]),
        midi(&[(0, [0xB0, 120, 0])]),
        midi(&[(0, [0xB5, 123, 0])]),
        midi(&[(0, [0x90, 60, 70]), (2400, [0x80, 60, 0])]),
        clap(&NoteOnEvent::new(0, Pckn::new(0_u16, 0_u16, 60_u16, 1_u32), 0.0)),
        clap(&NoteOffEvent::new(0, Pckn::match_all(), 0.0)),
    ];
    let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
    for ending in endings.iter().map(Some).chain([None]) {
        strike(&mut plugin, &[60]);
        plugin.holding(&[60]);
        match ending {
            Some(events) => drop(plugin.process_events(4800, events)),
            None => plugin.reset(),
        }
        plugin.holding(&[]);
    }
}

#[test]
fn a_note_in_the_block_of_an_all_notes_off_is_kept_and_odd_keys_are_ignored() {
    let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
    strike(&mut plugin, &[60]);
    let mut events = midi(&[(0, [0xB0, 123, 0]), (0, [0x90, 64, 80]), (1, [0x90, 5, 80]), (1, [0x90, 127, 80])]);
    events.push(&NoteOnEvent::new(2, Pckn::match_all(), 1.0));
    assert_eq!(plugin.process_events(4800, &events).len(), 5);
    plugin.holding(&[64]);
}

#[test]
fn all_88_keys_and_a_flood_that_fills_the_queue_stick_nothing() {
    let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
    let all = |status: u8| (21..=108).map(move |pitch| (0, [status, pitch, 90]));
    plugin.process_events(4800, &midi(&all(0x90).collect::<Vec<_>>()));
    plugin.view(|view| view.frame.keys.iter().any(|key| key.depth == 1.0));
    // Every press costs a guess, so most of the flood is releases.
    let flood = midi(&(0..80).flat_map(|round| all(if round % 20 == 0 { 0x90 } else { 0x80 })).collect::<Vec<_>>());
    for _ in 0..30 {
        assert_eq!(plugin.process_events(64, &flood).len(), flood.len());
    }
    plugin.process_events(8000, &EventBuffer::new());
    strike(&mut plugin, &[60]);
    eventually("the key that is really down", || {
        plugin.process_events(480, &EventBuffer::new());
        let keys = plugin.solver.view()?.frame.keys;
        (keys[39].depth == 1.0 && keys.iter().filter(|key| key.depth > 0.0).count() == 1).then_some(())
    });
    assert!(plugin.solver.notices.list().iter().all(|notice| !notice.text.contains("fault")));
}

#[test]
fn a_panic_in_the_solver_leaves_the_sound_running_the_take_saved_and_its_cause_in_the_log() {
    let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
    plugin.roll(&clip(), 0.0..4.0, 120.0);
    let cause = format!("the port of process {} has failed", std::process::id());
    let mut once = Some(cause.clone());
    let port = move |_: &[u8]| assert!(once.take().is_none_or(|cause| panic!("{cause}")));
    plugin.solver.send(Command::SetMidiOut(Some(Box::new(port))));
    plugin.solver.send(Command::PlayDemo);
    eventually("the notice", || plugin.solver.notices.list().pop());
    let log = crate::system::log::read();
    let line = log.lines().find(|line| line.contains(&cause)).unwrap();
    assert!(line.contains("panic in the solver") && line.contains("playing.rs:"), "{line}");
    plugin.play_clip(&clip(), 4.0..25.0);
    assert_eq!(plugin.take_script().len(), clip().len());
    strike(&mut plugin, &[60]);
    plugin.holding(&[60]);
}

#[test]
fn the_gesture_parameter_makes_the_body_bow() {
    let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
    plugin.shared.change_preferences(|preferences| preferences.look.view = crate::render::View::Pianist);
    plugin.view(|view| view.frame.figure.body.is_some_and(|body| body.posture[0].x < 4.0));
    plugin.set("Gesture", c"Bow");
    plugin.view(|view| view.frame.figure.body.is_some_and(|body| body.posture[0].x > 8.0));
}

#[test]
fn the_metronome_is_heard_only_through_the_instruments_monitor() {
    for (id, has_monitor) in [(EFFECT, false), (INSTRUMENT, false), (INSTRUMENT, true)] {
        let mut plugin = Plugin::new(id, 48_000.0);
        if has_monitor {
            plugin.set("Monitor", c"On");
        }
        plugin.play_clip(&clip(), 0.0..4.0);
        plugin.take();
        plugin.reset();
        let options = PlaybackOptions { has_metronome: true, ..PlaybackOptions::default() };
        plugin.solver.send(Command::Playback(PlaybackCommand::PlayAlong(options)));
        let input = if id == EFFECT { 0.25 } else { 0.0 };
        let mut is_heard = false;
        let mut beats = std::collections::BTreeSet::new();
        while beats.len() < 3 {
            let (audio, events) = plugin.process([vec![input; 480], vec![input; 480]], &EventBuffer::new(), None);
            assert!(events.is_empty());
            is_heard |= !beats.is_empty()
                && audio.concat().iter().any(|sample| (sample - input).abs() > 0.1 * f32::from(has_monitor));
            beats.extend(plugin.solver.view().and_then(|view| view.playback.beat).map(|beat| beat.count));
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        assert_eq!(is_heard, has_monitor);
    }
}
