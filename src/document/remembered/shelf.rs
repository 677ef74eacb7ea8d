//! The files of the remembered passages, and of the model that has been learnt from them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::passage::KnownPassage;
use crate::document::open::open_model;
use crate::error::{Error, ErrorKind};
use crate::files::read_bytes;
use crate::fingering::{Learnt, Model, Repertoire};
use crate::system::atomic::save_atomically;
use crate::system::message::{counted, one_line};
use crate::system::settings;

const FORMAT: u32 = 1;
/// Beyond this many notes the oldest passages are forgotten, and kept pieces last.
const MAX_NOTES: usize = 20_000;

/// It is saved by these names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Remembered {
    /// While it is, nothing is added or used.
    pub is_off: bool,
    /// The newest comes first.
    pub passages: Vec<KnownPassage>,
}

#[derive(Serialize, Deserialize)]
struct Saved<T> {
    format: u32,
    remembered: T,
}

impl Remembered {
    /// Puts `passage` first, in place of any that it supersedes. It fails if that alone has too many notes.
    pub fn add(&mut self, passage: KnownPassage) -> Result<(), Error> {
        if passage.note_count() > MAX_NOTES {
            return Err(Error::invalid(format!(
                "it has {} notes, and at most {MAX_NOTES} are remembered",
                passage.note_count()
            )));
        }
        self.passages.retain(|other| !passage.supersedes(other));
        self.passages.insert(0, passage);
        while self.passages.iter().map(KnownPassage::note_count).sum::<usize>() > MAX_NOTES {
            let oldest = self.passages.iter().rposition(|it| !it.is_kept).unwrap_or(self.passages.len() - 1);
            self.passages.remove(oldest);
        }
        Ok(())
    }

    /// The name of each piece, the newest first, with a line that says what is remembered of it.
    pub fn list(&self) -> Vec<(String, String)> {
        const MAX_CHARACTERS: usize = 40;
        let is_first =
            |&(index, it): &(usize, &KnownPassage)| self.passages[..index].iter().all(|other| other.name != it.name);
        let describe = |(_, first): (usize, &KnownPassage)| {
            let own = self.passages.iter().filter(|it| it.name == first.name);
            let what = if own.clone().any(|it| it.is_kept) {
                "the whole piece".into()
            } else {
                counted(own.clone().count(), "passage")
            };
            let fingers = counted(own.flat_map(KnownPassage::own_fingers).count(), "chosen finger");
            (first.name.clone(), format!("{}: {what}, {fingers}", one_line(&first.name, MAX_CHARACTERS)))
        };
        self.passages.iter().enumerate().filter(is_first).map(describe).collect()
    }
}

/// The folder that they lie in.
#[derive(Clone, Debug)]
pub struct Shelf(PathBuf);

impl Shelf {
    /// It is `None` on a system that has no folder for settings.
    pub fn of_user() -> Option<Self> {
        settings::path("remembered").map(Self)
    }

    #[cfg(feature = "unstable-internals")]
    pub fn in_folder(folder: PathBuf) -> Self {
        Self(folder)
    }

    fn passages_path(&self) -> PathBuf {
        self.0.join("passages.json")
    }

    fn model_path(&self) -> PathBuf {
        self.0.join("learnt.model")
    }

    /// It changes whenever a file does.
    pub fn stamp(&self) -> [Option<(SystemTime, u64)>; 2] {
        [self.passages_path(), self.model_path()]
            .map(|path| path.metadata().and_then(|it| Ok((it.modified()?, it.len()))).ok())
    }

    pub fn read(&self) -> Result<Remembered, Error> {
        let path = self.passages_path();
        if !path.exists() {
            return Ok(Remembered::default());
        }
        let bytes = read_bytes(&path)?;
        let damaged = |error: serde_json::Error| Error::invalid(format!("it is damaged: {error}")).in_file(&path);
        if serde_json::from_slice::<Saved<serde::de::IgnoredAny>>(&bytes).map_err(damaged)?.format > FORMAT {
            return Err(Error::new(ErrorKind::NewerFormat, "a newer Handoscope has written it").in_file(&path));
        }
        Ok(serde_json::from_slice::<Saved<Remembered>>(&bytes).map_err(damaged)?.remembered)
    }

    /// Reads, changes and writes the passages, while other instances wait. A file that cannot be read is left as it is.
    pub fn change(&self, change: impl FnOnce(&mut Remembered) -> Result<(), Error>) -> Result<(), Error> {
        let _lock = settings::lock(&self.0.join("lock"));
        let mut remembered = self.read()?;
        change(&mut remembered)?;
        let text = serde_json::to_string(&Saved { format: FORMAT, remembered }).map_err(std::io::Error::from)?;
        settings::write(&self.passages_path(), &text)
    }

    /// Forgets every passage, even if their file is damaged, and what has been learnt from them.
    pub fn clear(&self) -> Result<(), Error> {
        self.set_model(None)?;
        match self.read() {
            Ok(_) => self.change(|remembered| {
                remembered.passages.clear();
                Ok(())
            }),
            Err(_) => remove(&self.passages_path()),
        }
    }

    pub fn has_model(&self) -> bool {
        self.model_path().exists()
    }

    pub fn set_model(&self, model: Option<&Model>) -> Result<(), Error> {
        match model {
            Some(model) => save_atomically(&self.model_path(), |output| Ok(output.write_all(&model.to_bytes())?)),
            None => remove(&self.model_path()),
        }
    }

    /// What a fingerer takes from here. It is nothing while remembering is off.
    pub fn learnt(&self) -> Result<Learnt, Error> {
        let remembered = self.read()?;
        if remembered.is_off {
            return Ok(Learnt::default());
        }
        let passages: Vec<_> = remembered.passages.iter().map(|it| (it.span(), it.notes())).collect();
        let repertoire = Repertoire::new(passages.iter().map(|(span, notes)| (*span, &notes[..])));
        let model = self.has_model().then(|| open_model(&self.model_path())).transpose()?;
        Ok(Learnt { model, repertoire: (!passages.is_empty()).then(|| Arc::new(repertoire)) })
    }
}

fn remove(path: &Path) -> Result<(), Error> {
    if path.exists() { std::fs::remove_file(path).map_err(|error| Error::from(error).in_file(path)) } else { Ok(()) }
}
