//! Keeping the work in a DAW. A host notices changed parameters but not changed state, so a hidden parameter is
//! flipped after each change. The framework allows that only once the editor has been opened, and a host may ignore
//! it, so the work also goes into a recovery copy.

use std::sync::Arc;

use super::params::Parameters;
use crate::error::Error;
use crate::instance::{Instance, Keeper, Progress};

pub struct DawKeeper {
    params: Arc<Parameters>,
    /// Has the host's main thread call [`Parameters::mark_edited`].
    mark: Box<dyn Fn() + Send>,
    /// What the host has been told of.
    marked: Changes,
    /// The progress at the last store, and whether a pass was changing the take then.
    stored: Progress,
    was_pass_changing: bool,
}

/// How far the work has come. A pass that is under way comes after all the edits before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Changes {
    edits: u64,
    is_pass_changing: bool,
}

impl DawKeeper {
    pub fn new(params: Arc<Parameters>, mark: impl Fn() + Send + 'static) -> Self {
        let (marked, stored) = Default::default();
        Self { params, mark: Box::new(mark), marked, stored, was_pass_changing: false }
    }
}

impl Keeper for DawKeeper {
    fn look(&mut self, instance: &Instance) {
        // Some hosts make a step of their own undo of each mark, so a pass gets one as it begins and one at its end.
        let at_store = Changes { edits: self.stored.edits, is_pass_changing: self.was_pass_changing };
        let now = at_store.max(Changes { edits: instance.progress().edits, is_pass_changing: false });
        if now > self.marked && self.params.context.lock().is_some() {
            self.marked = now;
            (self.mark)();
        }
    }

    fn store(&mut self, instance: &Instance) -> Result<(), Error> {
        let progress = instance.progress();
        if progress != self.stored {
            // A clip that plays as it did before costs no writing.
            let is_changing = instance.solver.is_pass_changing_take();
            if is_changing || progress.edits != self.stored.edits {
                instance.keep_copy()?;
            }
            (self.stored, self.was_pass_changing) = (progress, is_changing);
        }
        Ok(())
    }
}
