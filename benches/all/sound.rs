//! The built-in piano, as an audio thread plays it.

use std::time::{Duration, Instant};

use handoscope::internals::piano::Input;
use handoscope::internals::sound::Instrument;

use crate::memory_mb;

const RATE: usize = 48_000;
const BLOCK: usize = 64;
const SECONDS: usize = 60;

pub fn run() {
    let (before_mb, began) = (memory_mb("VmRSS:"), Instant::now());
    let mut piano = Instrument::live(RATE as f32);
    piano.play(Input::note(60, 80).unwrap());
    while render(&mut piano) < 1e-3 {
        std::thread::sleep(Duration::from_micros(100));
    }
    println!("the very first note: {:.1?}", began.elapsed());
    piano.unpacker().unwrap().finish();
    println!("unpacking everything: {:.2?}, {:.0} MB", began.elapsed(), memory_mb("VmRSS:") - before_mb);
    for (name, notes_a_second, pitches, pedal_s) in [
        ("silence", 0, 0..1, SECONDS),
        ("12 notes a second, with the pedal changed every 2 s", 12, 40..85, 2),
        ("30 notes a second over all keys, with the pedal never lifted", 30, 21..109, SECONDS),
    ] {
        piano.clear();
        let (mut rng, began, mut struck) = (fastrand::Rng::with_seed(1), Instant::now(), 0);
        for frame in (0..SECONDS * RATE).step_by(BLOCK) {
            if frame.is_multiple_of(pedal_s * RATE) {
                [false, true].into_iter().for_each(|is_down| piano.play(Input::sustain(is_down)));
            }
            if struck < frame * notes_a_second / RATE {
                let pitch = rng.u8(pitches.clone());
                [rng.u8(30..120), 0].into_iter().for_each(|velocity| piano.play(Input::note(pitch, velocity).unwrap()));
                struck += 1;
            }
            std::hint::black_box(render(&mut piano));
        }
        println!("{name}: {:.1}% of a core", 100.0 * began.elapsed().as_secs_f64() / SECONDS as f64);
    }
}

/// Renders a block, and returns its peak.
fn render(piano: &mut Instrument) -> f32 {
    let [mut left, mut right] = [[0.0; BLOCK]; 2];
    piano.render(&mut left, &mut right);
    left.into_iter().map(f32::abs).fold(0.0, f32::max)
}
