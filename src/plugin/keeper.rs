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
    /// The count of edits that the host has been told of, and whether a pass was changing the take then.
    marked: (u64, bool),
    /// The progress at the last store, and whether a pass was changing the take then.
    stored: (Progress, bool),
}

impl DawKeeper {
    pub fn new(params: Arc<Parameters>, mark: impl Fn() + Send + 'static) -> Self {
        Self { params, mark: Box::new(mark), marked: (0, false), stored: Default::default() }
    }
}

impl Keeper for DawKeeper {
    fn look(&mut self, instance: &Instance) {
        // Some hosts make a step of their own undo of each mark, so a pass gets one as it begins and one at its end.
        let now = (instance.progress().edits, false).max((self.stored.0.edits, self.stored.1));
        if now > self.marked && self.params.context.lock().is_some() {
            self.marked = now;
            (self.mark)();
        }
    }

    fn store(&mut self, instance: &Instance) -> Result<(), Error> {
        let progress = instance.progress();
        if progress != self.stored.0 {
            // A clip that plays as it did before costs no writing.
            let is_changing = instance.solver.is_pass_changing_take();
            if is_changing || progress.edits != self.stored.0.edits {
                instance.keep_copy()?;
            }
            self.stored = (progress, is_changing);
        }
        Ok(())
    }
}
