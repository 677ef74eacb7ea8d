//! The Audio Unit's class, in a host that never flushes the parameters, as the wrapper does not.

use std::ffi::CStr;

use clack_extensions::note_ports::PluginNotePorts;

use super::daw::midi;
use super::host::{EFFECT, INSTRUMENT};
use super::watched::Plugin;

const AUDIO_UNIT: &CStr = c"org.handoscope.audio-unit";

#[test]
fn the_first_class_is_the_audio_unit_which_the_bundle_asks_for() {
    // SAFETY: both crates describe the same C struct, and the entry is a static.
    let entry = unsafe {
        clack_host::prelude::PluginEntry::load_from_raw(&*std::ptr::from_ref(&super::clap_entry).cast(), c"")
    }
    .unwrap();
    let ids: Vec<_> =
        entry.get_plugin_factory().unwrap().plugin_descriptors().map(|class| class.id().unwrap()).collect();
    assert_eq!(ids, [AUDIO_UNIT, INSTRUMENT, EFFECT]);
}

#[test]
fn it_hears_notes_and_has_no_midi_output_for_the_wrapper_to_copy_them_to() {
    let mut plugin = Plugin::new(AUDIO_UNIT, 48_000.0);
    let ports: PluginNotePorts = plugin.instance.plugin_shared_handle().get_extension().unwrap();
    assert_eq!([true, false].map(|is_input| ports.count(&plugin.instance.plugin_handle(), is_input)), [1, 0]);
    let events = midi(&[(3, [0x90, 60, 100]), (4, [0xB0, 64, 127])]);
    let (audio, sent) = plugin.process([vec![0.0; 64], vec![0.0; 64]], &events, None);
    assert_eq!((audio.concat(), sent.len()), (vec![0.0; 128], 0));
    plugin.holding(&[60]);
}

#[test]
fn it_opens_what_the_instrument_saved() {
    let mut instrument = Plugin::new(INSTRUMENT, 48_000.0);
    instrument.set("Hand span", c"195");
    instrument.play_clip(&super::daw::clip(), 0.0..2.0);
    let notes = instrument.take_script().len();
    let mut plugin = Plugin::new(AUDIO_UNIT, 48_000.0);
    plugin.load(&instrument.save());
    assert_eq!((plugin.shown("Hand span"), plugin.take_script().len()), ("195 mm".into(), notes));
}

#[cfg(target_os = "linux")]
#[test]
fn controls_respond_on_an_idle_track_and_keep_their_values_when_it_plays_again() {
    use clack_host::events::event_types::ParamValueEvent;

    use crate::piano::HandSpan;
    use crate::plugin::audio_unit::LATEST_EDITOR;
    use crate::solver::ModeSetting;

    let mut plugin = Plugin::new(AUDIO_UNIT, 48_000.0);
    super::screen::Screen::open(&mut plugin).close(&mut plugin);
    let (params, context) = LATEST_EDITOR.take().unwrap();
    let set_span = |mm: f32| {
        let mut wanted = params.controls();
        wanted.mode = ModeSetting::Script;
        wanted.settings.player.span = HandSpan::clamped(mm);
        params.change(&context.param_setter(), wanted, false, &mut Vec::new());
    };
    let shown = |plugin: &mut Plugin| ["Mode", "Hand span"].map(|name| plugin.shown(name));
    // The number of values that the host is told of.
    let render = |plugin: &mut Plugin| {
        let room = clack_host::prelude::EventBuffer::with_capacity(4096);
        let (_, sent) = plugin.process_into([vec![0.0; 64], vec![0.0; 64]], &midi(&[]), None, room);
        sent.iter().filter_map(|event| event.as_event::<ParamValueEvent>()).count()
    };

    set_span(180.0);
    assert_eq!(shown(&mut plugin), ["Script", "180 mm"]);
    let mut reopened = Plugin::new(AUDIO_UNIT, 48_000.0);
    reopened.load(&plugin.save());
    assert_eq!(shown(&mut reopened), ["Script", "180 mm"]);
    assert_eq!(render(&mut plugin), 2);

    // These are more than the framework's queue holds.
    (0..1000).for_each(|step| set_span(200.0 + (step % 2) as f32));
    set_span(250.0);
    render(&mut plugin);
    render(&mut plugin);
    assert_eq!(shown(&mut plugin), ["Script", "250 mm"]);

    set_span(230.0);
    plugin.load(&reopened.save());
    render(&mut plugin);
    render(&mut plugin);
    assert_eq!(shown(&mut plugin), ["Script", "180 mm"]);

    plugin.set("Hand span", c"160");
    render(&mut plugin);
    assert_eq!(plugin.shown("Hand span"), "160 mm");
}
