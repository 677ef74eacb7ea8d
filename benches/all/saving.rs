//! What a host's save and a pass cost with a long take.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use handoscope::internals::document::{Project, state};
use handoscope::internals::piano::{Key, Note};
use handoscope::internals::script::{MAX_TAKE_NOTES, Pass, Recorder, SongPosition};

use crate::host::{ClapHost, INSTRUMENT};

const NOTES_A_SECOND: f64 = 10.0;

pub fn run() {
    for (name, pass_count, busy_threads) in
        [("one pass", 1, 0), ("200 passes", 200, 0), ("200 passes, with every core busy", 200, core_count())]
    {
        with_busy_threads(busy_threads, || bounce_and_save(name, pass_count));
    }
    for take_notes in [10_000, MAX_TAKE_NOTES] {
        let times = [100, 1000, 10_000].map(|pass_notes| format!("{:.2?}", pass_time(take_notes, pass_notes)));
        println!("a pass of 100, 1,000 and 10,000 notes into a take of {take_notes}: {}", times.join(", "));
    }
}

fn core_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn with_busy_threads(count: usize, work: impl FnOnce()) {
    /// Stops the threads, also if `work` panics.
    struct StopOnDrop<'a>(&'a AtomicBool);
    impl Drop for StopOnDrop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for _ in 0..count {
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    std::hint::spin_loop();
                }
            });
        }
        let _stop = StopOnDrop(&is_done);
        work();
    });
}

fn pitch(index: usize) -> u8 {
    40 + (index * index % 47) as u8
}

/// Bounces a full take through the real plugin, and saves at once and then twice a second. In that time the solver
/// works off its backlog, fingers the take, and comes to rest.
fn bounce_and_save(name: &str, pass_count: usize) {
    let note = |index: usize| {
        let onset_s = (index as f64 + 0.25) / NOTES_A_SECOND;
        Note::new(onset_s, onset_s + 0.05, pitch(index))
    };
    let notes: Vec<Note> = (0..MAX_TAKE_NOTES).map(note).collect();
    let mut plugin = ClapHost::new(INSTRUMENT, 8000.0);
    let pass_notes = notes.len() / pass_count;
    for (index, clip) in notes.chunks(pass_notes).enumerate() {
        let [start_s, end_s] = [index, index + 1].map(|pass| (pass * pass_notes) as f64 / NOTES_A_SECOND);
        plugin.roll(clip, start_s..end_s, 120.0);
        plugin.stop();
    }
    let mut times = Vec::new();
    let mut saves_without_fingers = 0;
    while times.len() < saves_without_fingers + 5 {
        let began = Instant::now();
        let bytes = plugin.save();
        times.push(began.elapsed());
        let take = saved_project(&bytes).document().take.clone().expect("the save has a take");
        assert_eq!(take.lesson.piece.notes.len(), notes.len(), "the save lacks notes");
        saves_without_fingers += usize::from(!take.lesson.guesses.are_complete());
        std::thread::sleep(Duration::from_millis(500));
    }
    let first = times[0];
    times.sort();
    println!(
        "{} saves of {} notes in {name}, all complete: first {first:.0?}, median {:.0?}, worst {:.0?}",
        times.len(),
        notes.len(),
        times[times.len() / 2],
        times[times.len() - 1]
    );
}

/// A CLAP state is its length in eight bytes and then the framework's JSON, which has ours as a string.
fn saved_project(bytes: &[u8]) -> Project {
    let outer: serde_json::Value = serde_json::from_slice(&bytes[8..]).unwrap();
    let field = outer["fields"]["state"].as_str().unwrap();
    state::decode::<serde_json::Value>(&serde_json::from_str::<String>(field).unwrap()).unwrap().project
}

fn pass(first: usize, count: usize, transposition: u8) -> Arc<Pass> {
    let mut recorder = Recorder::begin(SongPosition::START.after(0.5 * first as f64));
    for index in first..first + count {
        let key = Key::from_pitch(pitch(index) + transposition).unwrap();
        recorder.press(index as f64, key, 64);
        recorder.release(index as f64 + 0.5, key);
    }
    Arc::new(recorder.so_far((first + count) as f64, true))
}

/// The median time to write a pass over the middle of a take.
fn pass_time(take_notes: usize, pass_notes: usize) -> Duration {
    let mut project = Project::default();
    project.record(pass(0, take_notes, 0));
    let time = |transposition: u8| {
        let pass = pass((take_notes - pass_notes) / 2, pass_notes, transposition);
        let began = Instant::now();
        project.record(pass);
        began.elapsed()
    };
    let mut times: Vec<Duration> = (1..=21).map(time).collect();
    times.sort();
    times[times.len() / 2]
}
