//! What the instrument needs in order to be an Audio Unit, through the crate `clap-wrapper` 0.3.1.
//!
//! That wrapper copies each note to a plugin's MIDI output itself, and sends all output at the start of the
//! block. So the Audio Unit is a class of its own, which has no MIDI output.
//!
//! The wrapper also ignores a request to flush the parameters, and the framework applies the editor's changes
//! only in a flush or after a block. Logic renders no blocks for an idle track. So [`Edits`] applies each change
//! at once, and the host hears of it with the next block.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use atomic_float::AtomicF32;
use nice_plug::context::gui::{GuiContext, GuiContextInner};
use nice_plug::prelude::{ParamPtr, Params, PluginApi, PluginState};

use super::params::Parameters;

#[cfg(test)]
thread_local! {
    /// What the Audio Unit's editor that this thread opened last was given.
    pub static LATEST_EDITOR: std::cell::Cell<Option<(Arc<Parameters>, GuiContext)>> = const { std::cell::Cell::new(None) };
}

/// The editor's latest changes to the parameters.
#[derive(Clone)]
pub struct Edits {
    edits: Arc<[Edit]>,
    /// It keeps each edit's pointer valid.
    params: Arc<Parameters>,
}

/// One parameter's latest change. The values are normalised, and NaN where there is none.
struct Edit {
    param: ParamPtr,
    /// What the editor has set since the latest block began.
    new: AtomicF32,
    /// What it had set before that block.
    due: AtomicF32,
}

impl Edits {
    pub fn new(params: &Arc<Parameters>) -> Self {
        let edit = |(_, param, _)| Edit { param, new: f32::NAN.into(), due: f32::NAN.into() };
        Self { edits: params.param_map().into_iter().map(edit).collect(), params: Arc::clone(params) }
    }

    /// The context that the editor is given in place of the framework's own.
    pub fn context(&self, framework: GuiContext) -> GuiContext {
        let context = GuiContext::new(Arc::new(Immediate { framework, edits: self.clone() }));
        #[cfg(test)]
        LATEST_EDITOR.set(Some((Arc::clone(&self.params), context.clone())));
        context
    }

    /// The framework replays its queue of changes after a block. If the queue filled up while the track was idle,
    /// that ends on an old value. So the next block begins by setting the latest value again.
    pub fn begin_block(&self) {
        self.follow_load();
        for Edit { param, new, due } in self.edits.iter() {
            let value = due.swap(new.swap(f32::NAN, Relaxed), Relaxed);
            if !value.is_nan() {
                // SAFETY: `params` keeps the parameter alive, and its value is an atomic.
                unsafe { param._internal_set_normalized_value(value) };
            }
        }
    }

    /// A loaded preset is newer than the changes that wait in the queue, so its values become the latest.
    fn follow_load(&self) {
        if self.params.take_loaded() {
            for Edit { param, new, due } in self.edits.iter() {
                due.store(f32::NAN, Relaxed);
                if !new.load(Relaxed).is_nan() {
                    // SAFETY: `params` keeps the parameter alive.
                    new.store(unsafe { param.unmodulated_normalized_value() }, Relaxed);
                }
            }
        }
    }
}

/// The framework's context, except that a parameter has its new value at once.
struct Immediate {
    framework: GuiContext,
    edits: Edits,
}

// SAFETY: each unsafe method needs a pointer to a live parameter, which its own caller has promised.
impl GuiContextInner for Immediate {
    unsafe fn raw_set_parameter_normalized(&self, param: ParamPtr, normalized: f32) {
        self.edits.follow_load();
        if let Some(edit) = self.edits.edits.iter().find(|edit| edit.param == param) {
            edit.due.store(f32::NAN, Relaxed);
            edit.new.store(normalized, Relaxed);
        }
        unsafe {
            param._internal_set_normalized_value(normalized);
            self.framework.raw_set_parameter_normalized(param, normalized);
        }
    }

    unsafe fn raw_begin_set_parameter(&self, param: ParamPtr) {
        unsafe { self.framework.raw_begin_set_parameter(param) }
    }

    unsafe fn raw_end_set_parameter(&self, param: ParamPtr) {
        unsafe { self.framework.raw_end_set_parameter(param) }
    }

    fn plugin_api(&self) -> PluginApi {
        self.framework.plugin_api()
    }

    fn get_state(&self) -> PluginState {
        self.framework.get_state()
    }

    fn set_state(&self, state: PluginState) {
        self.framework.set_state(state);
    }

    fn request_restart(&self) {
        self.framework.request_restart();
    }
}
