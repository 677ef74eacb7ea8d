//! A disk that fills up at the beginning, in the middle and at the last byte of every kind of file.
//!
//! A limit on the size of files stands in for the disk, and needs no privileges. It holds for a whole process and the
//! programs that it starts, so each test runs again in a process of its own.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use handoscope::Error;
use handoscope::internals::document::Project;
use handoscope::internals::export::{
    ExportSource, Format, Job, Mode, Passage, Picture, Soundtrack, VideoOptions, export,
};
use handoscope::internals::files::{self, ReadOptions};
use handoscope::internals::fingering::Fingerer;
use handoscope::internals::piano::{Note, Piece};
use handoscope::internals::render::{Look, Quality};
use handoscope::internals::system::progress::Progress;
use tempfile::tempdir;

use crate::export::job_of;

/// What each file holds beforehand. Synthesia's hints are written only over a file of this kind.
const OLD: &[u8] = b"<SynthesiaMetadata><Songs/></SynthesiaMetadata>";
/// Like the real one, this MuseScore ends with success whatever became of its output, which is larger than its input.
const MUSESCORE: &str = r#"#!/bin/sh
case "$4" in *.pdf) { cat "$5" "$5" "$5"; printf %s %%EOF; } > "$4";; *) cp "$5" "$4";; esac
exit 0
"#;

/// Runs `test` in a process that runs no other.
fn alone(test: impl FnOnce()) {
    const IS_ALONE: &str = "HANDOSCOPE_TEST_IS_ALONE";
    if std::env::var_os(IS_ALONE).is_some() {
        // SAFETY: ignoring a signal runs no code. A write past the limit then fails, and does not end the process.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
        return test();
    }
    let folder = tempdir().unwrap();
    let musescore = folder.path().join("musescore");
    fs::write(&musescore, MUSESCORE).unwrap();
    fs::set_permissions(&musescore, fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap()]);
    command.env(IS_ALONE, "1").env("HANDOSCOPE_MUSESCORE", musescore);
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && said.contains("1 passed"), "{said}{}", String::from_utf8_lossy(&output.stderr));
}

/// What `write` returns while no file can grow past `bytes`.
fn with_room<T>(bytes: usize, write: impl FnOnce() -> T) -> T {
    let mut usual = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: each call is given a valid `rlimit`, and keeps no pointer to it.
    assert_eq!(unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut usual) }, 0);
    // SAFETY: as above.
    let set = |limit: libc::rlimit| assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &limit) }, 0);
    set(libc::rlimit { rlim_cur: bytes as libc::rlim_t, ..usual });
    let outcome = write();
    set(usual);
    outcome
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

/// Holds that `write` says why it fails and changes nothing, wherever the largest of its files is cut.
fn assert_loses_nothing(name: &str, write: impl Fn(&Path) -> Result<(), Error>) {
    let folder = tempdir().unwrap();
    let path = folder.path().join(name);
    write(&path).unwrap();
    let written = contents(folder.path());
    let largest = written.values().map(Vec::len).max().unwrap();
    for other in written.keys() {
        // Hints for a song that is there would leave that song alone.
        let is_brought_along = name.ends_with(".synthesia") && *other != path;
        if is_brought_along { fs::remove_file(other) } else { fs::write(other, OLD) }.unwrap();
    }
    let before = contents(folder.path());
    for room in [0, largest / 2, largest - 1] {
        let error = with_room(room, || write(&path)).expect_err(&format!("{name} in {room} of {largest} bytes"));
        let is_named = error.path().is_some_and(|named| named == path || written.contains_key(named));
        assert!(is_named && error.cause().contains("File too large"), "{name}, {room}: {error}");
        assert!(contents(folder.path()) == before, "{name} in {room} of {largest} bytes");
    }
}

/// It has enough notes that its MIDI file is larger than its hints.
fn source() -> ExportSource {
    let note = |index: u8| Note::new(0.25 * f64::from(index), 0.25 * f64::from(index) + 0.2, 60 + index % 8);
    let piece = Piece::from_notes((0..100).map(note).collect());
    ExportSource::new(&piece, Fingerer::default(), Mode::WholePiece)
}

fn brief(soundtrack: Soundtrack) -> VideoOptions {
    let look = Look { quality: Quality::Fast, ..Look::default() };
    let picture = Picture { size: [64, 48], look, ..Picture::default() };
    let passage = Passage { from_s: Some(0.0), to_s: Some(1.0), ..Passage::default() };
    VideoOptions { picture, passage, fps: 2.0, soundtrack, ..Default::default() }
}

#[test]
fn an_export_of_any_format_fails_and_leaves_the_old_files() {
    alone(|| {
        let (source, options) = (source(), brief(Soundtrack::Silence));
        for format in Format::all(&Job::ALL) {
            let name = format!("{format:?}.{}", format.extensions()[0]);
            assert_loses_nothing(&name, |path| {
                export(&source, path, format, &job_of(format, &options), &[], &Progress::default())
            });
        }
    });
}

#[test]
fn a_sound_without_room_names_the_temporary_folder_and_a_sequence_takes_its_new_folder_back() {
    alone(|| {
        let (folder, source, options) = (tempdir().unwrap(), source(), brief(Soundtrack::Piano(None)));
        let fail = |name: &str, format| {
            with_room(100, || {
                export(&source, &folder.path().join(name), format, &job_of(format, &options), &[], &Progress::default())
            })
            .unwrap_err()
        };
        assert!(fail("a.mp4", Format::Mp4).place().unwrap().starts_with("the temporary folder"));
        assert!(fail("new/frames/a.png", Format::PngSequence).cause().contains("File too large"));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    });
}

#[test]
fn saving_a_lesson_fails_and_leaves_the_old_file() {
    alone(|| {
        let mut project = Project::default();
        project.open(Path::new("a.tsv"), files::parse(b"pitch\nC4\n", &ReadOptions::default()).unwrap());
        let draft = project.draft().unwrap();
        assert_loses_nothing("a.handoscope", |path| draft.save_as(path).map(drop));
    });
}
