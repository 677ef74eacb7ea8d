//! What the tasks share: running programs, and finding and copying what they build.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};

pub fn target_folder() -> PathBuf {
    env::var_os("CARGO_TARGET_DIR").map_or_else(|| "target".into(), PathBuf::from)
}

pub fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// Builds and runs the program, with the arguments that are added.
pub fn handoscope() -> Command {
    let mut command = cargo();
    command.args(["run", "--release", "--"]);
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    let name = command.get_program().to_string_lossy().into_owned();
    let status = command.status().with_context(|| format!("{name} could not be started"))?;
    ensure!(status.success(), "{name} failed ({status})");
    Ok(())
}

/// Copies a file or a folder. A file is replaced and never overwritten, since a running DAW may have it mapped.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() {
        return fs::read_dir(from)?
            .try_for_each(|entry| entry.and_then(|entry| copy(&entry.path(), &to.join(entry.file_name()))));
    }
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    let draft = to.with_extension("new");
    fs::copy(from, &draft).and_then(|_| fs::rename(&draft, to))
}
