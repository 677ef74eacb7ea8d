//! The release build for the system that this runs on.

use std::env::consts::OS;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::MetadataCommand;
use cargo_metadata::semver::Version;

use crate::audio_unit;
use crate::packages::{self, Need};
use crate::shell::{run, target_folder};

/// A Mac's build is for both, since a DAW under Rosetta loads Intel code.
const MAC_TARGETS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-apple-darwin"];

/// What has been built.
pub struct Release {
    pub version: Version,
    /// The VST3, the CLAP and, on a Mac, the Audio Unit.
    pub plugins: Vec<PathBuf>,
    /// The command line and the app.
    pub programs: Vec<PathBuf>,
}

pub fn build() -> Result<Release> {
    let version = MetadataCommand::new().no_deps().exec()?.root_package().context("no package")?.version.clone();
    let built = |path: &str| target_folder().join(path);
    let bundle = |words: &str| bundle(words.split(' ').map(String::from).collect());
    let mut plugins = vec![built("bundled/Handoscope.vst3"), built("bundled/Handoscope.clap")];
    let programs = match OS {
        "macos" => {
            run(Command::new("rustup").args(["target", "add"]).args(MAC_TARGETS))?;
            bundle("bundle-universal handoscope --release --features audio-unit")?;
            let component = built("bundled/Handoscope.component");
            audio_unit::write(&component, &built("bundled/Handoscope.clap/Contents/MacOS/Handoscope"), &version)?;
            // An Arm Mac loads only signed code. This signature needs no certificate.
            run(Command::new("codesign").args(["--force", "--sign", "-"]).arg(&component))?;
            plugins.push(component);
            // These are built again without the feature, so that no CLAP host lists the Audio Unit's class.
            bundle("bundle-universal handoscope --release")?;
            let program = built("bundled/handoscope");
            let halves = MAC_TARGETS.map(|target| built(target).join("release/handoscope"));
            run(Command::new("lipo").arg("-create").args(halves).arg("-output").arg(&program))?;
            let app = built("bundled/Handoscope.app");
            declare_camera(&app.join("Contents/Info.plist"))?;
            run(Command::new("codesign").args(["--force", "--sign", "-"]).arg(&app))?;
            vec![program, app]
        }
        "windows" => {
            bundle("bundle handoscope --release --features windows-app")?;
            vec![built("release/handoscope.exe"), built("release/handoscope-app.exe")]
        }
        _ => {
            bundle("bundle handoscope --release")?;
            vec![built("release/handoscope")]
        }
    };
    Ok(Release { version, plugins, programs })
}

/// macOS ends an app that opens a camera or a microphone without saying why.
fn declare_camera(info: &Path) -> Result<()> {
    let mut entries: plist::Dictionary = plist::Value::from_file(info)?.into_dictionary().context("no dictionary")?;
    entries.insert(
        "NSCameraUsageDescription".into(),
        "The pianist mirrors your face and body. No picture is stored.".into(),
    );
    entries.insert(
        "NSMicrophoneUsageDescription".into(),
        "The pianist's mouth follows your voice. No sound is stored.".into(),
    );
    Ok(plist::Value::from(entries).to_file_xml(info)?)
}

/// Builds the plugin's bundles, with the arguments that the framework's bundler takes.
pub fn bundle(arguments: Vec<String>) -> Result<()> {
    packages::provide(&[Need::Build])?;
    nice_plug_xtask::main_with_args("cargo xtask", arguments)
}
