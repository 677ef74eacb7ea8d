//! Dense playing through eight instances, under all that a host can do to them.

use clack_host::events::event_types::MidiEvent;
use clack_host::prelude::*;

use super::daw::as_midi;
use super::daw::transport;
use super::host::{EFFECT, INSTRUMENT, LONGEST_BLOCK};
use super::watched::Plugin;

const NOTES_PER_S: f64 = 25.0;
const LOOP_S: f64 = 40.0;

struct Track {
    plugin: Plugin,
    rng: fastrand::Rng,
    song_s: f64,
    tempo: f64,
    down: Vec<u8>,
}

impl Track {
    fn play(&mut self, seconds: f64) {
        let rng = &mut self.rng;
        let mut played_s = 0.0;
        while played_s < seconds {
            let samples = (LONGEST_BLOCK as f64).powf(rng.f64().sqrt()).round() as usize;
            let block_s = samples as f64 / self.plugin.sample_rate;
            let mut events = EventBuffer::new();
            if rng.f64() < block_s / 3.0 {
                let settings = [
                    ("Mode", c"Script"),
                    ("Mode", c"Live guess"),
                    ("Hand span", c"150"),
                    ("Hand span", c"270"),
                    ("Look-ahead", c"0"),
                    ("Look-ahead", c"1000"),
                    ("Hands", c"Left only"),
                    ("Hands", c"Both"),
                    ("Monitor", c"On"),
                    ("Monitor", c"Off"),
                ];
                let (name, value) = settings[rng.usize(..settings.len())];
                events.push(&self.plugin.setting(0, name, value));
            }
            if rng.f64() < block_s / 15.0 || self.song_s > LOOP_S {
                self.song_s = LOOP_S * rng.f64() * rng.f64();
                self.tempo = 100.0 + 40.0 * rng.f64();
            }
            let mut times: Vec<u32> =
                (0..(2.0 * NOTES_PER_S * block_s + rng.f64()) as usize).map(|_| rng.u32(..samples as u32)).collect();
            times.sort_unstable();
            for time in times {
                let data = match rng.usize(..12) {
                    0 => [0xB0, 64, rng.u8(..128)],
                    luck if luck <= self.down.len() => [0x80, self.down.swap_remove(luck - 1), 64],
                    _ => [0x90, rng.u8(15..115), rng.u8(1..128)],
                };
                self.down.extend((data[0] == 0x90).then_some(data[1]));
                events.push(&MidiEvent::new(time, 0, data));
            }
            let audio = [vec![0.0; samples], vec![0.0; samples]];
            let (_, sent) = self.plugin.process(audio, &events, Some(&transport(self.song_s, self.tempo, true)));
            assert_eq!(as_midi(&sent), as_midi(&events));
            self.song_s += block_s;
            played_s += block_s;
        }
    }
}

/// `after_round` is told of each tenth of the run.
fn soak(seconds: f64, mut after_round: impl FnMut(usize)) {
    let track = |index: usize| Track {
        plugin: Plugin::new([INSTRUMENT, EFFECT][index % 2], [44_100.0, 48_000.0, 96_000.0, 192_000.0][index / 2]),
        rng: fastrand::Rng::with_seed(index as u64),
        song_s: 0.0,
        tempo: 120.0,
        down: Vec::new(),
    };
    let mut tracks: Vec<Track> = (0..8).map(track).collect();
    for round in 0..10 {
        for (index, track) in tracks.iter_mut().enumerate() {
            #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
            let opens_editor = index == round % 8 && round % 3 == 0;
            #[cfg(target_os = "linux")]
            let screen = opens_editor.then(|| {
                track.plugin.shared.change_preferences(|preferences| preferences.lane_open = true);
                super::screen::Screen::open(&mut track.plugin)
            });
            track.play(seconds / 10.0);
            assert!(track.plugin.shared.save().starts_with("{\"format\""));
            #[cfg(target_os = "linux")]
            screen.into_iter().for_each(|screen| screen.close(&mut track.plugin));
        }
        after_round(round);
    }
    for track in &mut tracks {
        track.plugin.stop();
        track.plugin.holding(&[]);
        assert!(track.plugin.solver.notices.list().is_empty(), "{:?}", track.plugin.solver.notices.list());
        assert!(track.plugin.take_script().len() < (2.0 * LOOP_S * NOTES_PER_S) as usize);
    }
}

#[test]
fn a_short_soak_loses_no_midi_and_sticks_no_key() {
    soak(40.0, |_| ());
}

/// This host processes on its main thread, so the editor is told of each change inside the block, where allocating aborts.
#[test]
#[cfg(target_os = "linux")]
fn automation_allocates_nothing_while_the_editor_is_open() {
    let mut plugin = Plugin::new(INSTRUMENT, 48_000.0);
    let screen = super::screen::Screen::open(&mut plugin);
    for span in [c"150", c"270"].repeat(100) {
        plugin.set("Hand span", span);
    }
    assert_eq!(plugin.shown("Hand span"), "270 mm");
    screen.close(&mut plugin);
}

/// Run it alone, since it measures the whole process: `cargo xtask test an_hour -- --ignored --nocapture`.
#[test]
#[ignore = "takes minutes"]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn an_hour_leaves_no_growth_and_no_thread() {
    // Not the resident size, which also counts what the allocator keeps of each closed editor's heap.
    let allocated_mb = || {
        // SAFETY: it takes nothing, and only reads the allocator's counts.
        let heap = unsafe { libc::mallinfo() };
        (heap.uordblks + heap.hblkhd) >> 20
    };
    let mut sizes = Vec::new();
    soak(3600.0, |_| sizes.push(allocated_mb()));
    println!("allocated MB after each tenth: {sizes:?}");
    // Undo has filled up by the seventh tenth.
    assert!(sizes[9] < sizes[6] + 8, "{sizes:?}");
    // The main thread has the name of the test program, which begins as those of our threads do.
    let tasks = std::fs::read_dir("/proc/self/task").unwrap().map(|task| task.unwrap().path());
    let others = tasks.filter(|task| !task.ends_with(std::process::id().to_string()));
    let names: Vec<String> = others.map(|task| std::fs::read_to_string(task.join("comm")).unwrap()).collect();
    assert!(!names.iter().any(|name| name.starts_with("handoscope-")), "{names:?}");
}
