//! Each job of the command line on a small input and on one of ten times the size, by the clock and with its peak memory.
//!
//! `NOTES` names a note table of at least 20,000 rows in order of time, in place of made-up music. `BESIDE` names another build
//! of the program, which then takes turns with this one. `ONLY` keeps the jobs that have this text.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::music;

const OWN: &str = env!("CARGO_BIN_EXE_handoscope");
/// A job is run again until it has had this many turns, or this much time. Its best turn counts.
const TURNS: usize = 3;
const ENOUGH_S: f64 = 4.0;

/// Each job with its small size. That stands for `#`, and a file of that name has so many notes.
const JOBS: [(&str, usize); 26] = [
    ("finger #.tsv -o out.tsv", 2000),
    ("finger #.tsv -o out.tsv --mode live", 2000),
    ("finger #.tsv -o out.tsv --script #.tsv", 2000),
    ("finger #.mid -o out.mid", 2000),
    ("finger #.mid -o out.musicxml", 2000),
    ("finger #.mxl -o out.mxl", 2000),
    ("finger #.mxl -o out.pdf", 200),
    ("check #.tsv", 2000),
    ("check #.tsv -o out.mid", 200),
    ("animate #.tsv -o out.bvh", 200),
    ("animate #.tsv -o out.bvh --mode live", 200),
    ("animate #.tsv -o out.bvh --rig body", 200),
    ("animate #.tsv -o out.glb --fps 24", 200),
    ("animate #.tsv -o out.vrma", 200),
    ("animate 20000.tsv -o out.bvh --mode live --to #", 5),
    ("render 20000.tsv -o out.png --at #", 180),
    ("render 20000.tsv -o out.png --mode live --at #", 180),
    ("render 200.tsv -o out.mp4 --to #", 2),
    ("render 200.tsv -o out.mp4 --quality fast --to #", 2),
    ("render 200.tsv -o out.mp4 --view pianist --fps 6 --to #", 2),
    ("render 200.tsv -o out.mp4 --falling-notes --staff --fps 6 --to #", 2),
    ("render 200.tsv -o out.mp4 --falling-notes --glow --view above --fps 6 --to #", 2),
    ("render 200.tsv -o out.webm --background transparent --fps 6 --to #", 2),
    ("render 200.tsv -o out.gif --fps 6 --to #", 2),
    ("render 2000.tsv -o out.mp4 --size 64x64 --fps 1 --to #", 20),
    ("eval labelled#", 2000),
];

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    write_inputs(folder.path());
    let beside = std::env::var_os("BESIDE").map(|path| std::path::absolute(path).unwrap());
    let programs: Vec<PathBuf> = [OWN.into()].into_iter().chain(beside).collect();
    let only = std::env::var("ONLY").unwrap_or_default();
    println!("| Job | # | Small | Ten times that |{}", " Beside it | |".repeat(programs.len() - 1));
    for (job, size) in JOBS.into_iter().filter(|job| job.0.contains(&only)) {
        let [small, large] =
            [size, 10 * size].map(|size| best(&programs, folder.path(), &job.replace('#', &size.to_string())));
        let cell =
            |cost: &Option<[f64; 2]>| cost.map_or("fails".into(), |[time_s, mb]| format!("{time_s:.2} s, {mb:.0} MB"));
        let cells: Vec<String> =
            small.iter().zip(&large).flat_map(|(small, large)| [cell(small), cell(large)]).collect();
        println!("| `{job}` | {size} | {} |", cells.join(" | "));
    }
}

fn write_inputs(folder: &Path) {
    let made_up = || {
        let rows =
            music(20_000).into_iter().map(|note| format!("{}\t{}\t{}\n", note.onset_s, note.offset_s, note.pitch));
        rows.fold("onset\toffset\tpitch\n".to_owned(), |table, row| table + &row)
    };
    let table = std::env::var_os("NOTES").map_or_else(made_up, |path| std::fs::read_to_string(path).unwrap());
    for size in [200, 2000, 20_000] {
        let rows: String = table.split_inclusive('\n').take(1 + size).collect();
        std::fs::write(folder.join(format!("{size}.tsv")), rows).unwrap();
        std::fs::create_dir(folder.join(format!("labelled{size}"))).unwrap();
        for output in [format!("{size}.mid"), format!("{size}.mxl"), format!("labelled{size}/notes.tsv")] {
            cost(OWN.as_ref(), folder, &format!("finger {size}.tsv -o {output}")).unwrap();
        }
    }
}

/// Each program's least cost for a job.
fn best(programs: &[PathBuf], folder: &Path, job: &str) -> Vec<Option<[f64; 2]>> {
    let (mut least, began) = (vec![None::<[f64; 2]>; programs.len()], Instant::now());
    for _ in (0..TURNS).take_while(|_| began.elapsed().as_secs_f64() < ENOUGH_S) {
        for (least, program) in least.iter_mut().zip(programs) {
            *least = least.iter().copied().chain(cost(program, folder, job)).min_by(|a, b| a[0].total_cmp(&b[0]));
        }
    }
    least
}

/// The seconds and the megabytes of a job, unless it fails. The memory is that of its largest process.
fn cost(program: &Path, folder: &Path, job: &str) -> Option<[f64; 2]> {
    let (mut command, began) = (Command::new(program), Instant::now());
    command.current_dir(folder).args(job.split(' ')).stdout(Stdio::null()).stderr(Stdio::null());
    let (is_done, mb) = wait(&mut command);
    is_done.then_some([began.elapsed().as_secs_f64(), mb])
}

#[cfg(target_os = "linux")]
fn wait(command: &mut Command) -> (bool, f64) {
    #[allow(clippy::zombie_processes, reason = "only the system's own wait tells the memory")]
    let child = command.spawn().unwrap();
    // SAFETY: zeros are a valid `rusage`, and the call writes only to the two values that it is given.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed());
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        (status, usage)
    };
    (status == 0, usage.ru_maxrss as f64 * 1024.0 / 1e6)
}

#[cfg(not(target_os = "linux"))]
fn wait(command: &mut Command) -> (bool, f64) {
    (command.status().unwrap().success(), f64::NAN)
}
