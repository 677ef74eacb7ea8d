//! Deriving the script of a long fingered part, naming its chords, and checking whether it can be played.

use std::time::Instant;

use handoscope::internals::fingering::Fingerer;
use handoscope::internals::piano::{Note, Piece};
use handoscope::internals::script::{Lesson, Severity};

const NOTES: usize = 50_000;
const MAX_MS: f64 = 1000.0;

pub fn run() {
    let fingerer = Fingerer::default();
    for (name, octaves) in [("a piano part", 1..2), ("a sequenced part", 0..3)] {
        let bars = (0..).flat_map(|bar| bar_of(bar, octaves.clone()));
        let lesson = Lesson::new(name.into(), Piece::from_notes(bars.take(NOTES).collect())).fingered(&fingerer);
        let (script, script_ms) = timed(|| lesson.script());
        let (problems, check_ms) = timed(|| script.problems());
        let (_, naming_ms) = timed(|| script.chords().len());
        let count = problems.len();
        println!(
            "{name} of {NOTES} notes: {script_ms:.0} ms for its script, {naming_ms:.0} ms for its chords, {check_ms:.0} ms for {count} problems"
        );
        assert!(script_ms + naming_ms + check_ms < MAX_MS, "that is more than {MAX_MS} ms");
        if let Some(mend) = problems.into_iter().find_map(|problem| problem.mend) {
            let (_, one_ms) = timed(|| lesson.mended(&[mend], &fingerer));
            let (_, all_ms) = timed(|| lesson.playable(&fingerer, Severity::Cannot, &Default::default()).unwrap());
            println!("  {one_ms:.0} ms to take one mend, {all_ms:.0} ms to take all");
        }
    }
}

/// Two seconds of a tune in eighth notes, over two chords that are doubled in these `octaves`.
fn bar_of(bar: u32, octaves: std::ops::Range<u8>) -> Vec<Note> {
    let (root, third) = [(36, 4), (33, 3), (41, 4), (43, 4), (38, 3)][bar as usize % 5];
    let triad = [0, third, 7].map(|step| root + step);
    let note = |eighth: u32, eighths: u32, pitch: u8| {
        let onset_s = 0.25 * f64::from(8 * bar + eighth);
        Note::new(onset_s, onset_s + 0.25 * f64::from(eighths), pitch)
    };
    let keys = octaves.flat_map(|octave| triad.map(|pitch| pitch + 12 * octave));
    let chords = keys.flat_map(|pitch| [note(0, 4, pitch), note(4, 4, pitch)]);
    chords.chain((0..8).map(|eighth| note(eighth, 1, triad[(bar + eighth) as usize % 3] + 36))).collect()
}

fn timed<T>(job: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (job(), began.elapsed().as_secs_f64() * 1e3)
}
