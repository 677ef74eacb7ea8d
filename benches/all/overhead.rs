//! Seeing fingers live, with a 720p film in place of a camera.
//!
//! `OVERHEAD_NOTES` names a fully fingered note table and `OVERHEAD_FILM` a film of it that begins a second earlier. Without them
//! it films the demo.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use handoscope::internals::capture::{KeysCapture, Source};
use handoscope::internals::document;
use handoscope::internals::piano::{Input, Note, Sighting, key_moves};

const FILMING: &str = "demo -o demo.mid|finger demo.mid -o demo.txt|render demo.txt -o demo.mp4 --view above --keys 88 \
                       --quality fast --no-numbers --no-hints --no-finger-tint --no-key-tint --no-middle-c --no-sound";
/// The notes come this long before their pictures, as with a camera.
const LAG_S: f64 = 0.08;

/// The processor time of this process, and of its children that have ended.
fn cpu_s() -> Option<[f64; 2]> {
    let stat = std::fs::read_to_string("/proc/self/stat").ok()?;
    let ticks: Vec<f64> = stat.rsplit_once(')')?.1.split(' ').skip(12).take(4).flat_map(str::parse).collect();
    Some([0, 2].map(|at| (ticks[at] + ticks[at + 1]) / 100.0))
}

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let [notes, film] = [("OVERHEAD_NOTES", "demo.txt"), ("OVERHEAD_FILM", "demo.mp4")]
        .map(|(name, usual)| std::env::var_os(name).map_or(folder.path().join(usual), PathBuf::from));
    for arguments in FILMING.split('|').take_while(|_| !film.exists()) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_handoscope"));
        assert!(command.current_dir(&folder).args(arguments.split_whitespace()).status().unwrap().success());
    }
    let notes = document::open(&notes, &Default::default()).unwrap().lesson.piece.notes();
    let is_right = |note: &Note, seen: Sighting| (note.hand, note.finger) == (Some(seen.hand), Some(seen.finger));
    let (before_s, capture) = (cpu_s(), KeysCapture::start(Source::Film(film)));
    // ffmpeg takes a moment to send its first frame.
    let began = Instant::now() + Duration::from_millis(100);
    let (mut moves, mut tips, mut seen, mut fps) =
        (key_moves(&notes).into_iter().peekable(), Vec::new(), Vec::new(), 0.0);
    let mut hands = Vec::new();
    let end_s = notes.iter().map(|note| note.offset_s).fold(0.0, f64::max) + 0.5;
    while let now_s = began.elapsed().as_secs_f64() - 1.0 + LAG_S
        && now_s < end_s
    {
        while let Some(moved) = moves.next_if(|moved| moved.time_s <= now_s) {
            let note = &notes[moved.index];
            let tip = capture.hear(Input::note(note.pitch, 80 * u8::from(moved.down)).unwrap(), moved.time_s);
            hands.extend(tip.map(|(_, tip)| tip.hand == note.hand));
            tips.extend(tip.and_then(|(_, tip)| tip.finger).map(|finger| Some(finger) == note.finger));
        }
        for press in capture.take(None, now_s).into_iter().filter(|press| press.sighting.is_sure) {
            let note = notes.iter().find(|note| (note.onset_s, note.key()) == (press.time_s, Some(press.key))).unwrap();
            seen.push((now_s - press.time_s, is_right(note, press.sighting)));
        }
        fps = capture.view().fps;
        std::thread::sleep(Duration::from_millis(4));
    }
    drop(capture.watching.stop());
    seen.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (name, verdicts) in
        [("seen", seen.iter().map(|it| it.1).collect()), ("hand tipped", hands), ("finger tipped", tips)]
    {
        let right = verdicts.iter().filter(|&&it| it).count();
        println!("{name}: {} of {} notes, and {right} of those are right", verdicts.len(), notes.len());
    }
    println!(
        "{fps:.0} frames a second; the median finger comes after {:.2?} s",
        seen.get(seen.len() / 2).map(|it| it.0)
    );
    if let Some((before_s, after_s)) = before_s.zip(cpu_s()) {
        let [own, ffmpeg] = [0, 1].map(|at| 100.0 * (after_s[at] - before_s[at]) / began.elapsed().as_secs_f64());
        println!("{own:.0}% of a core, and {ffmpeg:.0}% in ffmpeg");
    }
}
