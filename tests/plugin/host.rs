//! A CLAP host with one plugin in it.

use std::ffi::CStr;
use std::time::{Duration, Instant};

use clack_extensions::gui::{GuiSize, HostGui, HostGuiImpl};
use clack_extensions::params::{ParamInfoBuffer, PluginParams};
use clack_extensions::state::PluginState;
use clack_host::events::event_types::{ParamValueEvent, TransportEvent};
use clack_host::prelude::*;
use parking_lot::Mutex;

use super::clap_entry;

pub const INSTRUMENT: &CStr = c"org.handoscope.instrument";
pub const EFFECT: &CStr = c"org.handoscope.fx";
pub const LONGEST_BLOCK: usize = 8192;

pub struct Handlers;

#[derive(Default)]
pub struct Shared {
    /// The size that the editor has last asked for.
    pub wanted_size: Mutex<Option<GuiSize>>,
}

impl HostHandlers for Handlers {
    type Shared<'a> = Shared;
    type MainThread<'a> = ();
    type AudioProcessor<'a> = ();

    fn declare_extensions(builder: &mut HostExtensions<Self>, _: &Shared) {
        builder.register::<HostGui>();
    }
}

impl SharedHandler<'_> for Shared {
    fn request_restart(&self) {}
    fn request_process(&self) {}
    fn request_callback(&self) {}
}

impl HostGuiImpl for Shared {
    fn resize_hints_changed(&self) {}
    fn request_resize(&self, size: GuiSize) -> Result<(), HostError> {
        *self.wanted_size.lock() = Some(size);
        Ok(())
    }
    fn request_show(&self) -> Result<(), HostError> {
        Ok(())
    }
    fn request_hide(&self) -> Result<(), HostError> {
        Ok(())
    }
    fn closed(&self, _: bool) {}
}

pub struct ClapHost {
    processor: Option<StartedPluginAudioProcessor<Handlers>>,
    pub instance: PluginInstance<Handlers>,
    pub sample_rate: f64,
    has_input: bool,
    /// How long the plugin took over the last block.
    pub took: Duration,
}

impl ClapHost {
    pub fn new(id: &CStr, sample_rate: f64) -> Self {
        // SAFETY: both crates describe the same C struct, and the entry is a static.
        let entry = unsafe { PluginEntry::load_from_raw(&*std::ptr::from_ref(&clap_entry).cast(), c"Handoscope.clap") }
            .unwrap();
        let info = HostInfo::new("Tests", "Handoscope", "", "1").unwrap();
        let mut instance = PluginInstance::<Handlers>::new(|_| Shared::default(), |_| (), &entry, id, &info).unwrap();
        let config =
            PluginAudioConfiguration { sample_rate, min_frames_count: 1, max_frames_count: LONGEST_BLOCK as u32 };
        let processor = instance.activate(|_, _| (), config).unwrap().start_processing().unwrap();
        Self { processor: Some(processor), instance, sample_rate, has_input: id == EFFECT, took: Duration::ZERO }
    }

    /// Returns the audio and the events that come out. The outputs hold rubbish beforehand.
    pub fn process(
        &mut self,
        audio: [Vec<f32>; 2],
        events: &EventBuffer,
        transport: Option<&TransportEvent>,
    ) -> ([Vec<f32>; 2], EventBuffer) {
        self.process_into(audio, events, transport, EventBuffer::with_capacity(events.len() as usize + 64))
    }

    pub fn process_into(
        &mut self,
        mut audio: [Vec<f32>; 2],
        events: &EventBuffer,
        transport: Option<&TransportEvent>,
        mut sent: EventBuffer,
    ) -> ([Vec<f32>; 2], EventBuffer) {
        let mut output = audio.clone().map(|channel| vec![0.123; channel.len()]);
        let mut input_ports = AudioPorts::with_capacity(4, 2);
        let mut output_ports = AudioPorts::with_capacity(2, 1);
        // None of the side chain may come out.
        let mut side_chain = audio.clone().map(|channel| vec![0.456; channel.len()]);
        let ports = [&mut audio, &mut side_chain].into_iter().take(2 * usize::from(self.has_input)).map(|port| {
            AudioPortBuffer {
                latency: 0,
                channels: AudioPortBufferType::f32_input_only(port.iter_mut().map(InputChannel::variable)),
            }
        });
        let inputs = input_ports.with_input_buffers(ports);
        let channels = AudioPortBufferType::f32_output_only(output.iter_mut().map(Vec::as_mut_slice));
        let mut outputs = output_ports.with_output_buffers([AudioPortBuffer { latency: 0, channels }]);
        let began = Instant::now();
        let status = self.processor.as_mut().unwrap().process(
            &inputs,
            &mut outputs,
            &events.as_input(),
            &mut sent.as_output(),
            None,
            transport,
        );
        self.took = began.elapsed();
        assert_eq!(status.unwrap(), ProcessStatus::Continue);
        (output, sent)
    }

    pub fn process_events(&mut self, samples: usize, events: &EventBuffer) -> EventBuffer {
        self.process([vec![0.0; samples], vec![0.0; samples]], events, None).1
    }

    pub fn reset(&mut self) {
        self.processor.as_mut().unwrap().reset();
    }

    fn params(&self) -> PluginParams {
        self.instance.plugin_shared_handle().get_extension().unwrap()
    }

    pub fn param_id(&mut self, name: &str) -> ClapId {
        let params = self.params();
        let plugin = self.instance.plugin_handle();
        let named = |index| {
            params
                .get_info(&plugin, index, &mut ParamInfoBuffer::new())
                .filter(|info| info.name == name.as_bytes())
                .map(|info| info.id)
        };
        (0..params.count(&plugin)).find_map(named).unwrap()
    }

    /// An event that sets a parameter to what a user would type.
    pub fn setting(&mut self, time: u32, name: &str, text: &CStr) -> ParamValueEvent {
        let id = self.param_id(name);
        let value = self.params().text_to_value(&self.instance.plugin_handle(), id, text).unwrap();
        ParamValueEvent::new(time, id, Pckn::match_all(), value)
    }

    pub fn set(&mut self, name: &str, text: &CStr) {
        let mut events = EventBuffer::new();
        events.push(&self.setting(0, name, text));
        self.process_events(16, &events);
    }

    pub fn shown(&mut self, name: &str) -> String {
        let id = self.param_id(name);
        let params = self.params();
        let plugin = self.instance.plugin_handle();
        let value = params.get_value(&plugin, id).unwrap();
        String::from_utf8_lossy(params.value_to_text(&plugin, id, value, &mut [0; 64]).unwrap()).into()
    }

    pub fn save(&mut self) -> Vec<u8> {
        let state = self.instance.plugin_shared_handle().get_extension::<PluginState>().unwrap();
        let mut bytes = Vec::new();
        state.save(&self.instance.plugin_handle(), &mut bytes).unwrap();
        bytes
    }

    pub fn load(&mut self, mut bytes: &[u8]) {
        let state = self.instance.plugin_shared_handle().get_extension::<PluginState>().unwrap();
        state.load(&self.instance.plugin_handle(), &mut bytes).unwrap();
    }
}

impl Drop for ClapHost {
    fn drop(&mut self) {
        self.instance.deactivate(self.processor.take().unwrap().stop_processing());
    }
}

/// Waits for another thread. The limit only turns a hang into a failure.
#[track_caller]
pub fn eventually<T>(what: &str, mut ready: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(value) = ready() {
            return value;
        }
        assert!(began.elapsed() < Duration::from_secs(60), "{what} never came");
        std::thread::sleep(Duration::from_millis(3));
    }
}
