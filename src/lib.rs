//! Two lifelike hands that play your MIDI: a VST3 and CLAP plugin, an app and a command line.
//!
//! The product's interfaces are its plugin, its commands and its files, which the README and `docs/`
//! describe. As a library it offers only [`run`].

/// Declares modules that only the crate's own tests and benchmarks may see into.
macro_rules! internal {
    ($($name:ident),*) => {$(
        #[cfg(feature = "unstable-internals")]
        #[doc(hidden)]
        pub mod $name;
        #[cfg(not(feature = "unstable-internals"))]
        mod $name;
    )*};
}

internal!(
    editor, engine, export, files, fingering, motion, piano, plugin, render, rig, script, solver
);
mod app;
mod cli;

pub use cli::run;
