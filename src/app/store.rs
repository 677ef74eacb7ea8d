//! What the app keeps between runs: the state that a DAW's project would hold, and the values that
//! would be its parameters, in two files of the user's settings folder.
//!
//! Several copies of the app may run at once. Each writes only what has changed in it, and never over work that
//! another has stored: its own then goes into a recovery copy, which the next start offers.

use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::setup::Setup;
use crate::document::{Project, state};
use crate::error::Error;
use crate::instance::{Instance, Keeper, Preferences, Progress};
use crate::system::settings;

/// All runs of the app are one project.
const PROJECT_ID: u64 = 0;

/// Keeps the state and the setup in the settings folder. The window and the autosave thread each have a clone.
#[derive(Clone)]
pub struct Store {
    /// The setup as the window last had it.
    setup: Arc<Mutex<Setup>>,
    stored: Arc<Mutex<Stored>>,
}

/// What this copy of the app has last read or stored.
struct Stored {
    /// Where each part is stored. One that could not be read has no place, and so is left alone.
    state_path: Option<PathBuf>,
    setup_path: Option<PathBuf>,
    /// The text of the state's file, which is that of an empty state if there is none.
    state: String,
    progress: Progress,
    preferences: Preferences,
    /// Whether the piece was still being fingered.
    lacks_guesses: bool,
    setup: Setup,
    /// Whether the user has been told that another copy has stored its work first.
    is_kept_apart: bool,
}

impl Store {
    pub fn load(instance: &Instance) -> Self {
        let mut setup = Setup::default();
        let mut state = empty_state();
        let load = |name: &str, restore: &mut dyn FnMut(String) -> Result<(), Error>| {
            let path = settings::path(name)?;
            let outcome = read(&path).and_then(|text| text.map_or(Ok(()), restore));
            let tell = |cause: Error| {
                instance.notify(format!("{} cannot be opened, and is left as it is: {cause}.", path.display()))
            };
            outcome.map_err(tell).ok().map(|()| path.clone())
        };
        let setup_path = load("setup.json", &mut |text| Setup::parse(&text).map(|read| setup = read));
        let state_path = load("state.json", &mut |text| {
            state = text;
            Ok(())
        });
        instance.load_as(Some(PROJECT_ID), state.clone());
        let (progress, preferences) = (instance.progress(), instance.preferences());
        let stored = Stored {
            state_path,
            setup_path,
            state,
            progress,
            preferences,
            lacks_guesses: false,
            setup: setup.clone(),
            is_kept_apart: false,
        };
        Self { setup: Arc::new(Mutex::new(setup)), stored: Arc::new(Mutex::new(stored)) }
    }

    pub fn setup(&self) -> Setup {
        self.setup.lock().clone()
    }

    pub fn set_setup(&self, setup: &Setup) {
        self.setup.lock().clone_from(setup);
    }
}

impl Keeper for Store {
    fn store(&mut self, instance: &Instance) -> Result<(), Error> {
        let mut stored = self.stored.lock();
        let state = stored.store_state(instance);
        let setup = self.setup();
        if let Some(path) = stored.setup_path.as_ref().filter(|_| setup != stored.setup) {
            settings::write(path, &serde_json::json!(setup).to_string())?;
            stored.setup = setup;
        }
        state
    }
}

impl Stored {
    fn store_state(&mut self, instance: &Instance) -> Result<(), Error> {
        let (progress, preferences) = (instance.progress(), instance.preferences());
        let is_fingered = instance.solver.read(|project| project.needs_guesses().is_none());
        if (progress, &preferences) == (self.progress, &self.preferences) && !(self.lacks_guesses && is_fingered) {
            return Ok(());
        }
        if instance.load_error().is_some() || !self.replace_state(instance)? {
            let has_work = instance.keep_copy()?;
            if has_work
                && self.state_path.is_some()
                && instance.load_error().is_none()
                && !std::mem::replace(&mut self.is_kept_apart, true)
            {
                let notice = "Another Handoscope window has stored its work meanwhile. Yours is kept apart, and is \
                              offered at the next start.";
                instance.notify(notice.into());
            }
        }
        (self.progress, self.preferences, self.lacks_guesses) = (progress, preferences, !is_fingered);
        Ok(())
    }

    /// Returns whether it has written the state, which it does not if the file holds work of another copy's.
    fn replace_state(&mut self, instance: &Instance) -> Result<bool, Error> {
        let Some(path) = &self.state_path else { return Ok(false) };
        let _alone = settings::lock(&path.with_extension("lock"));
        if read(path)?.is_some_and(|on_disk| on_disk != self.state && has_other_work(&on_disk, &self.state)) {
            return Ok(false);
        }
        let state = instance.save();
        settings::write(path, &state)?;
        self.state = state;
        Ok(true)
    }
}

fn empty_state() -> String {
    state::encode(&Project::default(), &Preferences::default())
}

/// A file's text, or `None` if there is no such file.
fn read(path: &Path) -> Result<Option<String>, Error> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == NotFound => Ok(None),
        read => Ok(Some(read?)),
    }
}

/// Whether the state `on_disk` has work that the `known` one lacks. Other preferences or guesses are none.
fn has_other_work(on_disk: &str, known: &str) -> bool {
    let [on_disk, known] = [on_disk, known].map(|text| state::decode::<state::Unread>(text).ok());
    on_disk.zip(known).is_none_or(|(on_disk, known)| known.project.document().lacks_work_of(on_disk.project.document()))
}
