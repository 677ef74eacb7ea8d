//! Fingering, kinematics, drawing and the note lane.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use divan::counter::ItemsCount;
use divan::{Bencher, black_box};
use handoscope::internals::editor::{Editor, FileAnswer, FileRequest, Host};
use handoscope::internals::export::{ExportSource, Mode};
use handoscope::internals::files::{Digest, Loaded, demo_piece};
use handoscope::internals::fingering::{Fingerer, Live};
use handoscope::internals::instance::{Instance, Running};
use handoscope::internals::motion::TICK_S;
use handoscope::internals::piano::{Finger, KeyMove, Note, Piece, as_played, key_moves};
use handoscope::internals::render::{Look, Offscreen, Quality, Scene};
use handoscope::internals::rig::{IkSolver, IkTarget, Pose, Skeleton, Vec3};
use handoscope::internals::script::{Correction, Lesson};
use handoscope::internals::solver::Controls;

pub fn run() {
    // Divan gives no percentiles.
    for mode in [Mode::WholePiece, Mode::LiveGuess] {
        let mut performance = source(4000, mode.clone()).performance();
        let time_us = |tick: u32| {
            let began = Instant::now();
            black_box(performance.frame_at(f64::from(tick) * TICK_S));
            began.elapsed().as_secs_f64() * 1e6
        };
        let mut times_us: Vec<f64> = (0..50_000).map(time_us).skip(1).collect();
        times_us.sort_by(f64::total_cmp);
        let mean_us = times_us.iter().sum::<f64>() / times_us.len() as f64;
        println!(
            "two-hand frame, in the mode {mode:?}: mean {mean_us:.0} µs, 99th percentile {:.0} µs",
            times_us[49_500]
        );
    }
    live_for_an_hour();
    divan::Divan::default().run_benches();
}

/// What each note costs the live guess, with all that is done for it until the next note: the provisional
/// and the final choice, the expected notes, and hindsight.
fn live_for_an_hour() {
    let mut notes = notes(40_000);
    notes.retain(|note| note.onset_s < 3600.0);
    let notes = as_played(&notes);
    let mut live = Live::new(Fingerer::default());
    let mut times_us = Vec::<f64>::new();
    let mut on_update = |id, update| _ = black_box((id, update));
    for KeyMove { time_s, index, down } in key_moves(&notes) {
        let began = Instant::now();
        if down {
            times_us.push(0.0);
            live.press(index, &notes[index], &mut on_update);
        } else {
            live.release(index, time_s, &mut on_update);
        }
        live.guess(time_s, &mut on_update);
        *times_us.last_mut().unwrap() += began.elapsed().as_secs_f64() * 1e6;
    }
    let count = times_us.len();
    for (index, times_us) in times_us.chunks_mut(count.div_ceil(6)).enumerate() {
        times_us.sort_by(f64::total_cmp);
        let mean_us = times_us.iter().sum::<f64>() / times_us.len() as f64;
        let p99_us = times_us[times_us.len() * 99 / 100];
        println!("live note, from minute {:2}: mean {mean_us:.0} µs, 99th percentile {p99_us:.0} µs", 10 * index);
    }
    let began = Instant::now();
    black_box(Fingerer::default().finger(&notes));
    println!(
        "that hour's {count} notes as a whole piece: {:.0} times real time",
        3600.0 / began.elapsed().as_secs_f64()
    );
}

/// The demo over and over in changing keys, with no hands given.
fn notes(count: usize) -> Vec<Note> {
    let demo = demo_piece().notes();
    let lap = |lap: u32| {
        let later_s = 24.0 * f64::from(lap);
        let higher = (5 * lap % 12) as u8;
        demo.iter().map(move |n| Note::new(n.onset_s + later_s, n.offset_s + later_s, n.pitch + higher - 6))
    };
    (0..).flat_map(lap).take(count).collect()
}

fn source(count: usize, mode: Mode) -> ExportSource {
    ExportSource::new(&Piece::from_notes(notes(count)), Fingerer::default(), mode)
}

#[divan::bench(args = [1_000, 10_000, 100_000], sample_count = 5)]
fn finger_whole_piece(bencher: Bencher, count: usize) {
    let notes = notes(count);
    bencher.counter(ItemsCount::new(count)).bench(|| Fingerer::default().finger(&notes));
}

/// The Jacobian, its decomposition and the limits, with five targets that never stand still.
#[divan::bench(sample_count = 2000)]
fn sdls_step(bencher: Bencher) {
    let hand = &Skeleton::built_in().hands.0[0];
    let mut pose = Pose::relaxed(hand, 1.0);
    let mut solver = IkSolver::default();
    let mut phase = 0.0_f32;
    let pads = pose.apply_to(hand).pads;
    bencher.bench_local(|| {
        phase = (phase + 0.2) % std::f32::consts::TAU;
        let sway = |tip: f32| Vec3::new((phase + tip).sin(), (phase + 2.0 * tip).cos(), (phase - tip).sin()) * 7.0;
        solver.solve(
            hand,
            &mut pose,
            &std::array::from_fn(|tip| IkTarget { point: pads[tip] + sway(tip as f32), anchor: 1.0 }),
            1,
        )
    });
}

/// With reading the pixels back.
#[divan::bench(args = [Quality::Fast, Quality::Fine], sample_count = 40)]
fn draw_1000_by_548(bencher: Bencher, quality: Quality) {
    let mut canvas = Offscreen::new().unwrap();
    let mut performance = source(200, Mode::WholePiece).performance();
    let look = Look { quality, ..Look::default() };
    let frames: Vec<_> = (0..50).map(|index| performance.frame_at(2.0 + 0.1 * f64::from(index))).collect();
    let mut scenes = frames.into_iter().map(|frame| Scene::new(&frame, look, [1000, 548])).cycle();
    bencher.bench_local(|| canvas.draw(&scenes.next().unwrap()));
}

fn with_long_script() -> Running {
    let running = Instance::start();
    let lesson = Lesson::new("Long".into(), Piece::from_notes(notes(50_000))).fingered(&Fingerer::default());
    let loaded = Loaded { lesson, span: None, warnings: Vec::new(), digest: Digest::of(b"") };
    running.instance.solver.edit(|project| project.open(Path::new("Long.mid"), loaded));
    running
}

struct NoHost;

impl Host for NoHost {
    fn controls(&self) -> Controls {
        Controls::default()
    }

    fn set_controls(&mut self, _: Option<Controls>, _: bool) {}

    fn choose_file(&mut self, _: FileRequest) -> FileAnswer {
        Box::pin(std::future::ready(None))
    }

    fn routing_hint(&self) -> String {
        String::new()
    }
}

/// The whole window's layout and triangles, without drawing them.
fn window(running: &Running, view: &str) -> impl FnMut(Vec<egui::Event>) -> Vec<egui::ClippedPrimitive> + use<> {
    let context = egui::Context::default();
    running.instance.change_preferences(|it| {
        (it.lane_open, it.shows_staff, it.shows_page) = (true, view != "roll", view == "page")
    });
    let mut editor = Editor::new(Arc::clone(&running.instance));
    let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1600.0, 900.0)));
    let mut frame = move |events| {
        let input = egui::RawInput { screen_rect, events, ..Default::default() };
        let mut output = context.run_ui(input, |ui| editor.show(ui, &mut NoHost));
        output.textures_delta.clear();
        context.tessellate(output.shapes, 1.0)
    };
    for _ in 0..5 {
        frame(Vec::new());
    }
    frame
}

/// From the click until the window has been laid out with the new fingering.
#[divan::bench(args = ["roll", "staff", "page"], sample_count = 50)]
fn correct_among_50_000_notes(bencher: Bencher, view: &str) {
    let running = with_long_script();
    let mut frame = window(&running, view);
    let solver = &running.instance.solver;
    let mut index = 0;
    bencher.bench_local(|| {
        index = (index + 997) % 50_000;
        solver.edit(|project| {
            let shown = project.document().current().unwrap().clone();
            project.correct(&shown, &[index], Correction::Finger(Finger::Ring))
        });
        while solver.read(|project| project.needs_guesses().is_some()) {
            std::thread::sleep(std::time::Duration::from_micros(100));
        }
        frame(Vec::new())
    });
}

/// Each frame brings more than half a window of music that has not been laid out yet.
#[divan::bench(args = ["roll", "staff", "page"], sample_count = 500)]
fn scroll_50_000_notes(bencher: Bencher, view: &str) {
    let running = with_long_script();
    let mut frame = window(&running, view);
    let unit = egui::MouseWheelUnit::Point;
    let phase = egui::TouchPhase::Move;
    let modifiers = egui::Modifiers::NONE;
    let wheel = egui::Event::MouseWheel {
        unit,
        delta: if view == "page" { egui::vec2(0.0, -300.0) } else { egui::vec2(-900.0, 0.0) },
        phase,
        modifiers,
        source: egui::MouseWheelSource::Trackpad,
    };
    bencher.bench_local(|| frame(vec![egui::Event::PointerMoved(egui::pos2(800.0, 800.0)), wheel.clone()]));
}
