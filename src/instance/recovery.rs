//! Recovery copies: work that its project may never have saved, kept in the settings folder.
//!
//! A copy is a whole state, named after the project that was opened and after that opening, its run. A run that has
//! changed anything saves the project under its own name. So a project finds the copies of its last runs, and a song
//! that was made from a template no longer finds those of the template's other songs.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::document::{Document, Project, state};
use crate::error::Error;
use crate::system::settings;

const FOLDER: &str = "recovery";
/// Beyond either limit the oldest copies are deleted.
const MAX_COPIES: usize = 200;
const MAX_BYTES: u64 = 256 << 20;

/// Which project an instance has opened, and which opening this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity {
    pub project: u64,
    pub run: u64,
}

impl Identity {
    pub fn opening(project: u64) -> Self {
        Self { project, run: fastrand::u64(..) }
    }

    fn file_name(self) -> String {
        format!("{:016x}-{:016x}.json", self.project, self.run)
    }

    fn of_file(path: &Path) -> Option<Self> {
        let (project, run) = path.file_stem()?.to_str()?.split_once('-')?;
        Some(Self { project: u64::from_str_radix(project, 16).ok()?, run: u64::from_str_radix(run, 16).ok()? })
    }
}

/// Writes the copy of one run.
pub struct CopyWriter {
    pub identity: Identity,
    path: PathBuf,
    /// While this file is locked, no other instance offers or deletes the copy.
    lock: Option<File>,
}

impl CopyWriter {
    pub fn new(identity: Identity) -> Result<Self, Error> {
        let folder = settings::path(FOLDER).ok_or_else(|| Error::invalid("there is no settings folder"))?;
        let path = folder.join(identity.file_name());
        prune(&folder);
        Ok(Self { identity, lock: settings::lock(&lock_path(&path)), path })
    }

    pub fn write(&self, state: &str) -> Result<(), Error> {
        settings::write(&self.path, state)
    }
}

impl Drop for CopyWriter {
    fn drop(&mut self) {
        self.lock = None;
        let _ = fs::remove_file(lock_path(&self.path));
    }
}

/// A copy with work that the opened project lacks.
pub struct Offer {
    path: PathBuf,
    pub written: SystemTime,
    pub project: Project,
}

impl Offer {
    /// The copies for `identity` that have work which `opened` lacks, the newest last. The others have served their
    /// purpose, and are deleted.
    pub fn find(identity: Identity, opened: &Document) -> Vec<Self> {
        let is_for_project = |of: Identity| [of.project, of.run].contains(&identity.project) && of.run != identity.run;
        let copies = settings::path(FOLDER).map(|folder| list(&folder)).unwrap_or_default().into_iter();
        let read = |(path, written, _): (PathBuf, SystemTime, u64)| {
            Identity::of_file(&path).filter(|&of| is_for_project(of) && !is_in_use(&path))?;
            let text = fs::read_to_string(&path).ok()?;
            let project = state::decode::<state::Unread>(&text).ok()?.project;
            if !opened.lacks_work_of(project.document()) {
                delete(&path);
                return None;
            }
            Some(Self { path, written, project })
        };
        copies.filter_map(read).collect()
    }

    /// Ends the offer. The file stays under another name, until newer copies need its room.
    pub fn withdraw(&self) {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        // If this fails, the copy is only offered once more.
        let _ = fs::rename(&self.path, self.path.with_file_name(format!("answered-{name}")));
        let _ = fs::remove_file(lock_path(&self.path));
    }
}

/// Each copy with its time and size, the newest last.
fn list(folder: &Path) -> Vec<(PathBuf, SystemTime, u64)> {
    let described = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((entry.path(), metadata.modified().ok()?, metadata.len()))
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut copies: Vec<_> =
        entries.filter(|entry| entry.path().extension().is_none_or(|it| it != "lock")).filter_map(described).collect();
    copies.sort_by_key(|&(_, written, _)| written);
    copies
}

/// Makes room for one more copy.
fn prune(folder: &Path) {
    let mut bytes = 0;
    for (rank, (path, _, size)) in list(folder).into_iter().rev().enumerate() {
        bytes += size;
        if (rank + 1 >= MAX_COPIES || (bytes > MAX_BYTES && rank > 0)) && !is_in_use(&path) {
            delete(&path);
        }
    }
}

fn lock_path(copy: &Path) -> PathBuf {
    copy.with_extension("lock")
}

fn is_in_use(copy: &Path) -> bool {
    File::open(lock_path(copy)).is_ok_and(|lock| matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)))
}

/// Another instance may be doing the same, so a failure means nothing.
fn delete(copy: &Path) {
    let _ = fs::remove_file(copy);
    let _ = fs::remove_file(lock_path(copy));
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_oldest_copies_go_beyond_the_count_and_the_size_but_never_one_in_use() {
        for (count, bytes, left) in [(MAX_COPIES + 10, 1, MAX_COPIES - 1), (8, MAX_BYTES / 4, 4)] {
            let folder = tempfile::tempdir().unwrap();
            let path = |run: usize| folder.path().join(Identity { project: 1, run: run as u64 }.file_name());
            for run in 0..count {
                let file = File::create(path(run)).unwrap();
                file.set_len(bytes).unwrap();
                file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(run as u64)).unwrap();
            }
            let _in_use = settings::lock(&lock_path(&path(0)));
            prune(folder.path());
            let kept: Vec<usize> = (0..count).filter(|&run| path(run).exists()).collect();
            assert_eq!(kept, [0].into_iter().chain(count - left..count).collect::<Vec<_>>());
        }
    }
}
