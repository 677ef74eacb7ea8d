//! What the plugin costs a host, in real time. Processor time and memory are read on Linux.

use std::time::{Duration, Instant};

use handoscope::internals::instance::{Instance, Running};
use handoscope::internals::piano::{Input, KeyMove, Note, key_moves};
use handoscope::internals::solver::{Controls, SolverHandle};

use crate::host::{ClapHost, INSTRUMENT};
use crate::{daw, memory_mb};

const RATE: f64 = 48_000.0;
const BLOCK: usize = 64;

pub fn run() {
    in_a_host();

    // A host cannot see the frames, so the rest drives the plugin's instance as `process` does.
    let began = Instant::now();
    let mut running = Instance::start();
    while running.instance.solver.view().is_none() {
        std::thread::yield_now();
    }
    println!("from the start of an instance to its first frame: {:.1?}", began.elapsed());
    let clip = daw::clip();
    for (name, notes, is_watched) in [
        ("playing, watched", &clip[..], true),
        ("playing, unwatched", &clip[..], false),
        ("idle, watched", &[], true),
        ("idle, unwatched", &[], false),
    ] {
        let watch = |solver: &SolverHandle, _| _ = is_watched.then(|| solver.view());
        play(&mut running, &[], 5.0, watch);
        let before_s = solver_s();
        play(&mut running, notes, 25.0, watch);
        println!("solver, {name}: {:.2}% of a core", 100.0 * (solver_s() - before_s) / 25.0);
    }
    latency(&mut running);
    flood(&mut running);
}

fn in_a_host() {
    let parts = ["RssAnon:", "RssFile:"];
    let before_mb = parts.map(memory_mb);
    let began = Instant::now();
    let mut plugin = ClapHost::new(INSTRUMENT, RATE);
    println!("load and activate: {:.1?}", began.elapsed());
    plugin.roll(&daw::clip(), 0.0..25.0, 120.0);
    plugin.stop();
    // The solver fingers the take meanwhile.
    std::thread::sleep(Duration::from_secs(1));
    let [own_mb, code_mb] = [0, 1].map(|part| memory_mb(parts[part]) - before_mb[part]);
    println!(
        "memory of the first instance, with a short take: {own_mb:.1} MB, and {code_mb:.1} MB of the program's file"
    );
    // With a real block's pause before each call, the caches are cold.
    for (count, pause_us) in [(10, 0), (10, 1333), (0, 1333)] {
        process(&mut plugin, count, pause_us);
    }
}

/// Plays in real time, and calls `after` with the song's time after each block.
fn play(running: &mut Running, notes: &[Note], seconds: f64, mut after: impl FnMut(&SolverHandle, f64)) {
    let began = Instant::now();
    let mut moves = key_moves(notes).into_iter().peekable();
    for block in 0..(seconds * RATE) as usize / BLOCK {
        let start_s = (block * BLOCK) as f64 / RATE;
        std::thread::sleep(Duration::from_secs_f64(start_s).saturating_sub(began.elapsed()));
        running.events.begin_block(Controls::default(), None);
        while let Some(KeyMove { index, down, .. }) = moves.next_if(|key_move| key_move.time_s <= start_s) {
            running.events.push_input(0, Input::note(notes[index].pitch, if down { 70 } else { 0 }).unwrap());
        }
        running.events.end_block(BLOCK);
        after(&running.instance.solver, began.elapsed().as_secs_f64());
    }
}

/// The time until a published frame shows a note's key lit, and until it shows it down.
fn latency(running: &mut Running) {
    const EVERY_S: f64 = 0.403;
    const NOTES: u8 = 120;
    let (mut rng, mut pitch) = (fastrand::Rng::with_seed(1), 72_u8);
    let note = |index: u8| {
        pitch = pitch.saturating_add_signed(rng.i8(-7..=7)).clamp(60, 90);
        Note::new(f64::from(index) * EVERY_S, f64::from(index) * EVERY_S + 0.2, pitch)
    };
    let notes: Vec<Note> = (0..NOTES).map(note).collect();
    let mut late_ms = [vec![f64::INFINITY; notes.len()], vec![f64::INFINITY; notes.len()]];
    play(running, &notes, f64::from(NOTES) * EVERY_S, |solver, time_s| {
        let index = notes.partition_point(|note| note.onset_s <= time_s) - 1;
        let key = solver.view().unwrap().frame.keys[notes[index].key().unwrap().index()];
        for (late_ms, is_shown) in late_ms.iter_mut().zip([key.mark_opacity == 1.0, key.depth > 0.5]) {
            if is_shown {
                late_ms[index] = late_ms[index].min(1e3 * (time_s - notes[index].onset_s));
            }
        }
    });
    for (name, late_ms) in ["lit", "down"].into_iter().zip(&mut late_ms) {
        // The first notes bring the hand from the lap.
        let late_ms = &mut late_ms[5..];
        late_ms.sort_by(f64::total_cmp);
        let [median, high, worst] = [50, 95, 100].map(|percent| late_ms[(late_ms.len() - 1) * percent / 100]);
        println!(
            "note-on to a frame with its key {name}: median {median:.1} ms, 95th percentile {high:.1} ms, worst {worst:.1} ms"
        );
    }
}

/// How far the picture falls behind a thousand notes a second, on keys and of lengths that no hand could play.
fn flood(running: &mut Running) {
    const SECONDS: u32 = 20;
    let mut rng = fastrand::Rng::with_seed(1);
    let note = |onset_s: f64| Note::new(onset_s, onset_s + 0.01 + 0.05 * rng.f64(), rng.u8(21..109));
    let notes: Vec<Note> = (0..1000 * SECONDS).map(|count| 1e-3 * f64::from(count)).map(note).collect();
    let (before_s, mut origin_s, mut most_s) = (solver_s(), None, 0.0_f64);
    play(running, &notes, SECONDS.into(), |solver, time_s| {
        let shown_s = solver.view().unwrap().frame.time_s;
        most_s = most_s.max(time_s - shown_s - *origin_s.get_or_insert(time_s - shown_s));
    });
    let percent = 100.0 * (solver_s() - before_s) / f64::from(SECONDS);
    println!(
        "a thousand notes a second: the picture is at most {:.0} ms later than usual; {percent:.0}% of a core",
        1e3 * most_s
    );
}

fn process(plugin: &mut ClapHost, count: u32, pause_us: u64) {
    let events = daw::midi(
        &(0..count)
            .map(|index| (6 * index, [if index < 5 { 0x90 } else { 0x80 }, 60 + index as u8 % 5, 70]))
            .collect::<Vec<_>>(),
    );
    let time_us = |_| {
        std::thread::sleep(Duration::from_micros(pause_us));
        plugin.process_events(BLOCK, &events);
        plugin.took.as_secs_f64() * 1e6
    };
    let mut times_us: Vec<f64> = (0..3000).map(time_us).collect();
    times_us.sort_by(f64::total_cmp);
    println!(
        "process, 64 samples and {count} events, {pause_us} µs apart: median {:.1} µs, 99th percentile {:.1} µs",
        times_us[1500], times_us[2970]
    );
}

fn solver_s() -> f64 {
    let mut tasks = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten().map(|task| task.path());
    let solver = tasks
        .find(|task| std::fs::read_to_string(task.join("comm")).is_ok_and(|name| name.starts_with("handoscope-solv")));
    let times = solver.and_then(|task| std::fs::read_to_string(task.join("schedstat")).ok()).unwrap_or_default();
    times.split(' ').next().and_then(|word| word.parse().ok()).unwrap_or(f64::NAN) / 1e9
}
