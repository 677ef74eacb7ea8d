//! The benchmark of every feature. `cargo bench` runs all its parts, and `cargo bench -- NAME` one. `docs/performance.md` has
//! the figures.

mod capture;
mod character;
mod checking;
mod commands;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/plugin/daw.rs"]
mod daw;
mod engine;
#[path = "../../tests/playing/film.rs"]
mod film;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/plugin/host.rs"]
mod host;
mod overhead;
mod plugin;
mod saving;
mod sound;
mod why;

use std::process::Command;

use handoscope::internals::files::demo_piece;
use handoscope::internals::piano::{Note, key_moves};
use handoscope::internals::plugin::clap_entry;
use handoscope::internals::system::settings;

const PARTS: [(&str, fn()); 10] = [
    ("commands", commands::run),
    ("plugin", plugin::run),
    ("saving", saving::run),
    ("engine", engine::run),
    ("sound", sound::run),
    ("checking", checking::run),
    ("why", why::run),
    ("character", character::run),
    ("capture", capture::run),
    ("overhead", overhead::run),
];

fn main() {
    let Some(wanted) = std::env::args().skip(1).find(|word| !word.starts_with('-')) else {
        // Each part has a process of its own, so that its memory can be measured.
        for (name, _) in PARTS {
            println!("\n== {name}");
            assert!(Command::new(std::env::current_exe().unwrap()).arg(name).status().unwrap().success());
        }
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    settings::use_folder(folder.path().into());
    let part = PARTS.into_iter().find(|part| part.0 == wanted);
    part.unwrap_or_else(|| panic!("the parts are {:?}", PARTS.map(|part| part.0))).1();
}

/// A tune in eighth notes that wanders through E flat major, over a triad on every other beat.
fn music(count: usize) -> Vec<Note> {
    let (mut rng, mut tune) = (fastrand::Rng::with_seed(1), 21_u8);
    let pitch = |degree: u8| 39 + 12 * (degree / 7) + [0, 2, 4, 5, 7, 9, 11][usize::from(degree % 7)];
    let eighth = |number: u32| {
        tune = tune.saturating_add_signed([-2, -1, -1, 0, 1, 1, 2][rng.usize(..7)]).clamp(14, 26);
        let (onset_s, root) = (0.25 * f64::from(number), rng.u8(3..9));
        let triad = [0, 2, 4].map(|step| Note::new(onset_s, onset_s + 0.95, pitch(root + step)));
        triad.into_iter().filter(move |_| number.is_multiple_of(4)).chain([Note::new(
            onset_s,
            onset_s + 0.24,
            pitch(tune),
        )])
    };
    (0..).flat_map(eighth).take(count).collect()
}

/// One of this process's figures on Linux. Elsewhere it is not a number.
fn memory_mb(name: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kib = status.split_whitespace().skip_while(|word| *word != name).nth(1).and_then(|word| word.parse().ok());
    kib.unwrap_or(f64::NAN) * 1024.0 / 1e6
}
