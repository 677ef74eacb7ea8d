//! Explaining a phrase of a long piece, with its other fingerings.

use std::time::Instant;

use handoscope::internals::fingering::Fingerer;
use handoscope::internals::piano::Piece;
use handoscope::internals::script::Lesson;

use crate::music;

const NOTES: usize = 50_000;
const PLACES: usize = 40;
const MAX_MS: f64 = 100.0;

pub fn run() {
    let fingerer = Fingerer::default();
    let script = Lesson::new(String::new(), Piece::from_notes(music(NOTES))).fingered(&fingerer).script();
    for (name, length) in [("one note", 1), ("a phrase of 24 notes", 24), ("all that follows", NOTES)] {
        let mut ways = 0;
        let time = |place: usize| {
            let selected: Vec<usize> = (place * NOTES / PLACES..NOTES).take(length).collect();
            let began = Instant::now();
            ways += script.explain(&selected, &fingerer).iter().map(|answer| answer.ways.len()).sum::<usize>();
            began.elapsed().as_secs_f64() * 1e3
        };
        let mut times_ms: Vec<f64> = (0..PLACES).map(time).collect();
        times_ms.sort_by(f64::total_cmp);
        let (median_ms, slowest_ms) = (times_ms[PLACES / 2], times_ms[PLACES - 1]);
        println!(
            "{name} among {NOTES}: {median_ms:.0} ms, and {slowest_ms:.0} ms at most, for {ways} ways at {PLACES} places"
        );
        assert!(ways > 0 && slowest_ms < MAX_MS, "that is no way, or more than {MAX_MS} ms");
    }
}
