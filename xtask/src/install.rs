//! Putting the bundles in the user's own plugin folders, which needs no administrator.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::shell::copy;

pub fn install() -> Result<()> {
    for (bundle, folder) in crate::release::build()?.plugins.into_iter().zip(plugin_folders()?) {
        let target = folder.join(bundle.file_name().context("no name")?);
        copy(&bundle, &target).with_context(|| format!("{} could not be written", target.display()))?;
        println!("Installed {}", target.display());
    }
    println!("Now let your DAW scan for new plugins.");
    Ok(())
}

/// For VST3, CLAP and the Audio Unit, as their specifications list them.
fn plugin_folders() -> Result<Vec<PathBuf>> {
    let (variable, parent, folders): (_, _, &[&str]) = match env::consts::OS {
        "windows" => ("LOCALAPPDATA", "Programs/Common", &["VST3", "CLAP"]),
        "macos" => ("HOME", "Library/Audio/Plug-Ins", &["VST3", "CLAP", "Components"]),
        _ => ("HOME", "", &[".vst3", ".clap"]),
    };
    let home = PathBuf::from(env::var_os(variable).with_context(|| format!("{variable} is not set"))?);
    Ok(folders.iter().map(|folder| home.join(parent).join(folder)).collect())
}
